//! Computes global ids from group and local ids, for a driver that would cut them to 32 bits.

use clasp_frontend::ir::{BinaryOp, BuiltinId};

use crate::Job;
use crate::abi::{self, Variant, has_masked_entry};
use crate::lir::{Expr, ExprKind, Module, Role, walk_mut};

pub fn run(module: &mut Module, job: &Job<'_>) {
    let (unit, target) = (job.source.unit, &job.source.options.target);
    module.edit(&mut |module, _, function| {
        let has_small_ids = matches!(function.role, Role::Entry(index)
            if has_masked_entry(target, job.kernels[index])
                && function.name == abi::entry(unit, target, job.kernels[index], Variant::Plain).name);
        for block in [&mut function.body, &mut function.epilogue] {
            walk_mut(block, &mut |stmt| {
                stmt.exprs_mut(&mut |expr| replace(module, expr, has_small_ids));
            });
        }
    });
}

/// An id below 2³¹ that the source cuts itself is left as it is. The driver vectorises the accesses
/// that follow from it, and else takes up to four times as long.
fn replace(module: &mut Module, expr: &mut Expr, has_small_ids: bool) {
    if let Some(axis) = axis_of_id(expr) {
        use BuiltinId::{get_group_id, get_local_id, get_local_size};
        let [group, size, id] =
            [get_group_id, get_local_size, get_local_id].map(|id| module.query(id, axis));
        *expr = (group.binary(BinaryOp::Multiply, size)).binary(BinaryOp::Add, id);
    } else if !(has_small_ids && is_id_in_32_bits(module, expr)) {
        expr.operands_mut(&mut |operand| replace(module, operand, has_small_ids));
    }
}

fn axis_of_id(expr: &Expr) -> Option<u8> {
    match &expr.kind {
        ExprKind::Builtin(builtin, arguments) if builtin.id == BuiltinId::get_global_id => {
            Some(arguments.first()?.literal()? as u8)
        }
        _ => None,
    }
}

/// Whether `expr` converts an id, with its offset, to `int` or `uint`.
fn is_id_in_32_bits(module: &Module, expr: &Expr) -> bool {
    let ExprKind::Convert(operand) = &expr.kind else {
        return false;
    };
    let ExprKind::Binary(BinaryOp::Add, _, sides) = &operand.kind else {
        return false;
    };
    let lanes = module.types.lanes(expr.ty);
    lanes.is_some_and(|(scalar, _)| !scalar.is_float() && scalar.size() == 4)
        && axis_of_id(&sides[0]).is_some()
        && sides[1].register().is_some()
}
