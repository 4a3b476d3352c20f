//! Hides the casts of pointers that Rusticl's optimiser gets wrong.

use clasp_frontend::ir::{Scalar, Type};

use super::{as_unknown_integer, run_time_zero};
use crate::lir::{Expr, ExprKind, Module, Root, Routine, Stmt, StmtKind};
use crate::passes::alias::may_be_private;

/// Keeps an access through a cast from being taken for a plain copy.
pub fn hide_copy(module: &mut Module, stmt: &mut Stmt) {
    stmt.places_mut(&mut |place| {
        let is_record = matches!(module.types[place.ty.ty], Type::Record(_));
        if let Root::Deref { may_alias, .. } = &mut place.root {
            // Such an access goes through a struct of its own.
            *may_alias |= is_record;
        }
    });
    if let StmtKind::Store(place, value) = &mut stmt.kind
        && let Root::Deref { pointer, .. } = &place.root
        && may_be_private(place.ty)
        && pointer.contains(&|part| {
            matches!(part.kind, ExprKind::Convert(_)) && module.types.pointee(part.ty).is_some()
        })
        && (module.types.lanes(value.ty)).is_some_and(|(scalar, _)| scalar != Scalar::Bool)
    {
        let ty = value.ty;
        *value = Routine::Opaque.call(vec![value.take(), run_time_zero(module)], ty);
    }
}

/// Hides from the compiler that a pointer was cast from one to a struct.
pub fn through_integer(module: &mut Module, mut expr: Expr) -> Expr {
    if let ExprKind::Convert(pointer) = &mut expr.kind
        && let (Some(from), Some(to)) = (
            module.types.pointee(pointer.ty),
            module.types.pointee(expr.ty),
        )
        && matches!(module.types[from.ty], Type::Record(_))
        && from.ty != to.ty
        && from.space == to.space
    {
        **pointer = as_unknown_integer(module, pointer.take());
    }
    expr
}
