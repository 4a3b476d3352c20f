//! Pure built-in functions, for arguments outside their domain.

use clasp_frontend::ir::{BinaryOp, BuiltinId, Effect, Limit, Scalar};

use crate::lir::{Expr, ExprKind, Module, Routine};

/// A call that has a result for all arguments, and the same one within the domain. It keeps the
/// limits that are harmless or that `freeze` sees to.
pub fn define(module: &mut Module, mut expr: Expr) -> Expr {
    use BuiltinId::*;
    let ty = expr.ty;
    let ExprKind::Builtin(builtin, arguments) = &mut expr.kind else {
        return expr;
    };
    let Some(&limit) = builtin.domain.first() else {
        return expr;
    };
    let mut take = |at: usize| arguments[at].take();
    match (builtin.id, limit) {
        (clamp, _) => {
            let [raise, lower] = match module.types.lanes(ty) {
                Some((scalar, _)) if scalar.is_float() => [fmax, fmin],
                _ => [max, min],
            };
            let raised = module.builtin(raise, vec![take(0), take(1)], ty);
            module.builtin(lower, vec![raised, take(2)], ty)
        }
        (mul24, _) => take(0).binary(BinaryOp::Multiply, take(1)),
        (mad24, _) => take(0)
            .binary(BinaryOp::Multiply, take(1))
            .binary(BinaryOp::Add, take(2)),
        (abs, _) => Routine::Abs.call(vec![take(0)], ty),
        (__builtin_abs, _) => {
            let unsigned = module.scalar(Scalar::UInt);
            Routine::Abs.call(vec![take(0)], unsigned).convert(ty)
        }
        (abs_diff, _) => Routine::AbsDiff.call(vec![take(0), take(1)], ty),
        (mad_hi, _) => Routine::MadHi.call(vec![take(0), take(1), take(2)], ty),
        (__builtin_clz | __builtin_clzl | __builtin_clzll, _) => {
            let value = take(0);
            let counted = value.ty;
            module.builtin(clz, vec![value], counted).convert(ty)
        }
        (__builtin_ctz | __builtin_ctzl | __builtin_ctzll, _) => {
            Routine::TrailingZeros.call(vec![take(0)], ty)
        }
        (_, Limit::Representable) => {
            let rounding = builtin.rounding.map_or("", |rounding| rounding.suffix());
            builtin.name = format!("convert_{}_sat{rounding}", module.types.describe(ty));
            (builtin.saturates, builtin.domain) = (true, Vec::new());
            expr
        }
        (_, Limit::NoFourthLane) => {
            arguments[0] = module.lanes(arguments[0].take(), &[0, 1, 2, 2]);
            builtin.domain.clear();
            expr
        }
        (id, Limit::Dimension(_)) => {
            let Effect::Query(query) = builtin.effect else {
                return expr;
            };
            let beyond = module.size(query.beyond_grid());
            match arguments[0].literal() {
                Some(axis @ 0..3) => module.query(id, axis as u8),
                Some(_) => beyond,
                None => {
                    let [x, y, z] = [0, 1, 2].map(|axis| module.query(id, axis));
                    Routine::PickAxis.call(vec![arguments[0].take(), x, y, z, beyond], ty)
                }
            }
        }
        _ => expr,
    }
}
