//! Keeps a kernel's own tests from telling the optimiser the size of a group.
//!
//! The remedies for PoCL are branches on that size, which must last until PoCL has placed its loops.
//! Under `if (get_local_size(0) > 1)`, an optimiser would fold them at once. So the kernel gets a sum
//! instead, from which nothing follows for either part, and whose second part later folds to zero.

use clasp_frontend::ir::{BinaryOp, BuiltinId, Effect, Query};

use crate::lir::{Block, Expr, ExprKind, Module, walk_mut};

/// No group is so large that its size has more bits. A sum of 32 bits still has some of the rest.
const SIZE_BITS: u32 = 24;

pub(super) fn run(module: &mut Module, body: &mut Block) {
    walk_mut(body, &mut |stmt| {
        stmt.exprs_mut(&mut |expr| expr.rewrite(&mut |expr| hide(module, expr)));
    });
}

fn hide(module: &mut Module, expr: Expr) -> Expr {
    let ExprKind::Builtin(builtin, arguments) = &expr.kind else {
        return expr;
    };
    let Effect::Query(Query::LocalSize | Query::Dimensions) = builtin.effect else {
        return expr;
    };
    let is_second = arguments.first().and_then(Expr::literal) == Some(1);
    let other = module.query(BuiltinId::get_local_size, if is_second { 2 } else { 1 });
    let zero = other.binary(BinaryOp::ShiftRight, module.size(SIZE_BITS.into()));
    let ty = expr.ty;
    expr.binary(BinaryOp::Add, zero.convert(ty))
}
