//! Gives arithmetic, conversions and built-in functions a result for all operands.
//!
//! A compiler may assume that what C leaves undefined never happens, and delete a bounds test on
//! that ground. So where no proof covers an operation, signed arithmetic wraps, division is total
//! and conversions saturate.

mod builtin;
mod group;

use clasp_frontend::analyse::Analysis;
use clasp_frontend::ir::{BinaryOp, BuiltinId, Scalar, Type, UnaryOp};

use crate::Job;
use crate::lir::{Arithmetic, Block, Expr, ExprKind, Module, Routine, Stmt, StmtKind, rewrite};

pub fn run(module: &mut Module, job: &Job<'_>) {
    module.edit(&mut |module, _, function| {
        // A twin runs where proofs have failed.
        let provers = (!job.is_twin()).then(|| job.reaching(function.origin, &function.role));
        rewrite(&mut function.body, &mut |mut stmt, out| {
            stmt.exprs_mut(&mut |expr| expr.rewrite(&mut |expr| define(module, provers, expr)));
            statement(module, stmt, out);
        });
    });
    for (_, value) in &mut module.globals {
        value.rewrite(&mut |expr| match module.types[expr.ty] {
            Type::Sampler => sampler(expr),
            _ => expr,
        });
    }
}

/// A driver may loop over all the elements that a kernel asks it to prefetch.
const MOST_PREFETCHED: u64 = 4096;

fn statement(module: &mut Module, mut stmt: Stmt, out: &mut Block) {
    let id = stmt.builtin().map(|builtin| builtin.id);
    match stmt.kind {
        StmtKind::Call(ref mut call) if id == Some(BuiltinId::prefetch) => {
            let both = vec![call.arguments[1].take(), module.size(MOST_PREFETCHED)];
            let ty = module.size_t();
            call.arguments[1] = module.builtin(BuiltinId::min, both, ty);
            out.push(stmt);
        }
        StmtKind::Call(_) => group::define(module, stmt, out),
        StmtKind::Load(to, _) if is_bool(module, &module.read(to)) => {
            let truth = StmtKind::Assign(to, truth(module.read(to)));
            let truth = Stmt::from(truth).at(stmt.span);
            out.extend([stmt, truth]);
        }
        _ => out.push(stmt),
    }
}

fn is_bool(module: &Module, value: &Expr) -> bool {
    module.types[value.ty] == Type::Scalar(Scalar::Bool)
}

/// A `bool` as 0 or 1, whatever its byte holds.
fn truth(value: Expr) -> Expr {
    let ty = value.ty;
    Expr::new(ExprKind::Convert(Box::new(value)), ty)
}

/// `expr`, whose operands are defined already.
fn define(module: &mut Module, provers: Option<&[&Analysis]>, mut expr: Expr) -> Expr {
    let (ty, lanes) = (expr.ty, module.types.lanes(expr.ty));
    let is_integer = lanes.is_some_and(|(scalar, _)| !scalar.is_float());
    let is_proved = |arithmetic: Arithmetic| match arithmetic {
        Arithmetic::Unproved(site) => {
            provers.is_some_and(|all| all.iter().all(|kernel| !kernel.must_define(site)))
        }
        _ => true,
    };
    let settle = |arithmetic: &mut Arithmetic| {
        *arithmetic = match is_proved(*arithmetic) {
            true => Arithmetic::Proved,
            false => Arithmetic::Wrapping,
        }
    };
    match &mut expr.kind {
        ExprKind::Binary(op @ (BinaryOp::Divide | BinaryOp::Remainder), arithmetic, both)
            if is_integer =>
        {
            let may_fail = match both[1].literal() {
                Some(0) => true,
                None | Some(-1) => !is_proved(*arithmetic),
                Some(_) => false,
            };
            if may_fail {
                return Routine::Divide(*op).call(both.each_mut().map(Expr::take).into(), ty);
            }
            *arithmetic = Arithmetic::Proved;
        }
        ExprKind::Binary(_, arithmetic, _) | ExprKind::Unary(UnaryOp::Negate, arithmetic, _) => {
            settle(arithmetic);
        }
        ExprKind::Convert(_) if module.types[ty] == Type::Sampler => return sampler(expr),
        ExprKind::Convert(operand)
            if is_integer && module.types[ty] != Type::Scalar(Scalar::Bool) =>
        {
            if let (Some((from, _)), Some((to, _))) = (module.types.lanes(operand.ty), lanes)
                && from.is_float()
            {
                let arguments = vec![operand.take()];
                let mut saturate = module.overload(BuiltinId::convert_T, &arguments);
                (saturate.name, saturate.saturates) = (format!("convert_{}_sat", to.name()), true);
                expr.kind = ExprKind::Builtin(saturate, arguments);
            }
        }
        ExprKind::Difference(both) => {
            return difference(module, both.each_mut().map(Expr::take), expr);
        }
        ExprKind::Read(place)
            if !place.members.is_empty() && module.types[ty] == Type::Scalar(Scalar::Bool) =>
        {
            return truth(expr);
        }
        ExprKind::Builtin(..) => return builtin::define(module, expr),
        _ => {}
    }
    expr
}

/// The sampler with the same flags, but with an addressing mode that stays inside the image.
fn sampler(mut expr: Expr) -> Expr {
    if let ExprKind::Convert(flags) = &mut expr.kind {
        let ty = flags.ty;
        **flags = Routine::Sampler.call(vec![flags.take()], ty);
    }
    expr
}

/// `left - right`. C's own has no result if they are not a whole number of elements apart.
fn difference(module: &mut Module, both: [Expr; 2], mut expr: Expr) -> Expr {
    let to = module.types.pointee(both[0].ty).expect("they are pointers");
    let bytes = module.bytes(to.space);
    expr.kind = ExprKind::Difference(both.map(|pointer| pointer.convert(bytes)).into());
    if module.types.layout(to.ty).size <= 1 {
        return expr;
    }
    let size = Expr::new(ExprKind::SizeOf(to.ty), module.size_t()).convert(expr.ty);
    expr.binary(BinaryOp::Divide, size)
}
