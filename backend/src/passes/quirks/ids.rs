//! Computes global ids from group and local ids, for a driver that would cut them to 32 bits, or whose
//! own take longer since they add an offset that clasp never gives it.

use clasp_frontend::ir::{BinaryOp, BuiltinId};

use crate::Job;
use crate::abi::{self, Variant, has_masked_entry};
use crate::lir::{Expr, ExprKind, Function, Module, Role, walk_mut};

pub fn run(module: &mut Module, job: &Job<'_>) {
    module.edit(&mut |module, _, function| {
        // Intel's driver vectorises accesses by its own ids, and else takes up to four times as long.
        if are_small(function, job) {
            return;
        }
        for block in [&mut function.body, &mut function.epilogue] {
            walk_mut(block, &mut |stmt| {
                stmt.exprs_mut(&mut |expr| expr.rewrite(&mut |expr| replace(module, expr)));
            });
        }
    });
}

/// Whether `function` is an entry point for grids with no offset, and with ids below 2³¹.
pub fn are_small(function: &Function, job: &Job<'_>) -> bool {
    let (unit, target) = (job.source.unit, &job.source.options.target);
    matches!(function.role, Role::Entry(index)
        if has_masked_entry(target, job.kernels[index])
            && function.name == abi::entry(unit, target, job.kernels[index], Variant::Plain).name)
}

fn replace(module: &mut Module, expr: Expr) -> Expr {
    use BuiltinId::{get_global_id, get_group_id, get_local_id, get_local_size};
    if let ExprKind::Builtin(builtin, arguments) = &expr.kind
        && builtin.id == get_global_id
        && let Some(axis) = arguments[0].literal()
    {
        let [group, size, id] =
            [get_group_id, get_local_size, get_local_id].map(|id| module.query(id, axis as u8));
        return (group.binary(BinaryOp::Multiply, size)).binary(BinaryOp::Add, id);
    }
    expr
}
