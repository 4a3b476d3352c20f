//! Gives the driver only the image functions and the samplers that it has.

use clasp_frontend::ir::{BuiltinId, ImageKind, Type, Types};

use crate::Job;
use crate::lir::{Expr, ExprKind, Module, Routine};

pub fn run(module: &mut Module, job: &Job<'_>) {
    if job.quirks.lacks_image_buffer_queries {
        module.rewrite_exprs(&mut |module, expr| replace_query(&module.types, expr));
    }
    if job.quirks.aborts_on_later_samplers {
        let mut parameters = module.functions.iter().flat_map(|it| &it.parameters);
        module.leads_with_sampler =
            parameters.any(|&var| matches!(module.types[module[var].ty.ty], Type::Sampler));
    }
    if job.quirks.needs_whole_samplers {
        module.rewrite_exprs(&mut |_, expr| complete_sampler(expr));
        for (_, value) in &mut module.globals {
            value.rewrite(&mut complete_sampler);
        }
    }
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
