//! Gives the driver only the image functions and the samplers that it has, and mends what it misreads.

use clasp_frontend::ir::{BuiltinId, Effect, ImageKind, Scalar, Type, Types};

use crate::Job;
use crate::lir::{Call, Expr, ExprKind, Module, Routine, Stmt, StmtKind};

pub fn run(module: &mut Module, job: &Job<'_>) {
    let quirks = job.quirks;
    if quirks.normalises_layers || quirks.omits_default_alpha {
        module.rewrite(&mut |module, mut stmt, out| {
            let reads =
                (stmt.builtin()).is_some_and(|it| matches!(it.effect, Effect::ReadImage(_)));
            let mut after = None;
            if let (true, StmtKind::Call(read)) = (reads, &mut stmt.kind) {
                if quirks.normalises_layers {
                    choose_layer(module, read);
                }
                if quirks.omits_default_alpha {
                    // A read that fails its check gives only zeros.
                    after = default_alpha(module, read).map(|kind| Stmt {
                        only_if: stmt.only_if.clone(),
                        ..kind.into()
                    });
                }
            }
            out.extend([stmt].into_iter().chain(after));
        });
    }
    if quirks.lacks_image_buffer_queries {
        module.rewrite_exprs(&mut |module, expr| replace_query(&module.types, expr));
    }
    if quirks.aborts_on_later_samplers {
        let mut parameters = module.functions.iter().flat_map(|it| &it.parameters);
        module.leads_with_sampler =
            parameters.any(|&var| matches!(module.types[module[var].ty.ty], Type::Sampler));
    }
    if quirks.needs_whole_samplers {
        module.rewrite_exprs(&mut |_, expr| complete_sampler(expr));
        for (_, value) in &mut module.globals {
            value.rewrite(&mut complete_sampler);
        }
    }
}

/// Corrects the coordinate of the layer, if `read` samples an array at floating-point coordinates.
fn choose_layer(module: &mut Module, read: &mut Call) {
    let [image, sampler, point] = &mut read.arguments[..] else {
        return;
    };
    let (
        Type::Image(kind @ (ImageKind::Image1dArray | ImageKind::Image2dArray), _),
        Type::Vector(Scalar::Float, width),
    ) = (&module.types[image.ty], &module.types[point.ty])
    else {
        return;
    };
    let (axis, width, size_t) = (kind.axes() - 1, *width, module.size_t());
    let layers = module.builtin(BuiltinId::get_image_array_size, vec![image.clone()], size_t);
    let mut lanes = Vec::from_iter((0..width).map(|lane| module.lanes(point.clone(), &[lane])));
    let arguments = vec![lanes[axis].take(), sampler.clone(), layers];
    lanes[axis] = Routine::Layer.call(arguments, lanes[axis].ty);
    point.kind = ExprKind::Vector(lanes);
}

/// The statement that corrects the alpha of what `read` gives.
fn default_alpha(module: &mut Module, read: &Call) -> Option<StmtKind> {
    let (to, image, int) = (
        read.to?,
        read.arguments[0].clone(),
        module.scalar(Scalar::Int),
    );
    let order = module.builtin(BuiltinId::get_image_channel_order, vec![image], int);
    let color = Routine::DefaultAlpha.call(vec![module.read(to), order], module[to].ty.ty);
    Some(StmtKind::Assign(to, color))
}

fn replace_query(types: &Types, mut expr: Expr) -> Expr {
    use BuiltinId::{get_image_channel_data_type, get_image_channel_order, get_image_width};
    if let ExprKind::Builtin(builtin, arguments) = &mut expr.kind
        && let get_image_width | get_image_channel_order | get_image_channel_data_type = builtin.id
        && let Type::Image(ImageKind::Image1dBuffer, _) = types[arguments[0].ty]
    {
        return Routine::QueryImageBuffer(builtin.id).call(std::mem::take(arguments), expr.ty);
    }
    expr
}

fn complete_sampler(mut expr: Expr) -> Expr {
    if let ExprKind::Routine(Routine::Sampler, flags) = &mut expr.kind {
        *flags = vec![Routine::WholeSampler.call(std::mem::take(flags), expr.ty)];
    }
    expr
}
