//! Keeps a large angle in one lane of a vector from spoiling the sines of the other lanes.

use clasp_frontend::ir::BuiltinId::{cos, sin, sincos, tan};
use clasp_frontend::ir::{Scalar, Type};

use crate::lir::{Expr, ExprKind, Module, Routine, Stmt, StmtKind};

pub fn run(module: &mut Module) {
    module.rewrite_exprs(&mut |module, mut expr| match &mut expr.kind {
        ExprKind::Builtin(builtin, arguments)
            if matches!(builtin.id, sin | cos | tan) && is_affected(module, &arguments[0]) =>
        {
            Routine::OfAngles(builtin.id).call(std::mem::take(arguments), expr.ty)
        }
        _ => expr,
    });
    module.rewrite(&mut |module, stmt, out| match &stmt.kind {
        StmtKind::Call(call)
            if stmt.builtin().is_some_and(|it| it.id == sincos)
                && is_affected(module, &call.arguments[0]) =>
        {
            let ty = call.arguments[0].ty;
            let angles = module.temporary(ty);
            let [sines, cosines] =
                [sin, cos].map(|id| Routine::OfAngles(id).call(vec![module.read(angles)], ty));
            let steps = [
                StmtKind::Assign(angles, call.arguments[0].clone()),
                StmtKind::Store(module.deref(call.arguments[1].clone()), cosines),
            ];
            let result = call.to.map(|to| StmtKind::Assign(to, sines));
            // They depend on the same checks as the call.
            out.extend(steps.into_iter().chain(result).map(|kind| Stmt {
                kind,
                ..stmt.clone()
            }));
        }
        _ => out.push(stmt),
    });
}

fn is_affected(module: &Module, angles: &Expr) -> bool {
    matches!(module.types[angles.ty], Type::Vector(Scalar::Float, _))
}
