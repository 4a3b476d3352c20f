//! Computes the functions of a group or sub-group that a driver gets wrong from ones that it gets right.

use clasp_frontend::ir::{BinaryOp, BuiltinId, CompareOp, Scalar};

use crate::Job;
use crate::lir::{Call, Callee, Expr, ExprKind, Module, Routine, StmtKind};

pub fn run(module: &mut Module, job: &Job<'_>) {
    use BuiltinId::*;
    let quirks = job.quirks;
    if !(quirks.aborts_on_scalar_sub_groups
        || quirks.combines_predicates_bitwise
        || quirks.fails_work_group_all
        || quirks.miscounts_sub_groups)
    {
        return;
    }
    module.rewrite(&mut |module, mut stmt, out| {
        if let (Some(id), StmtKind::Call(call)) = (stmt.builtin().map(|it| it.id), &mut stmt.kind) {
            if quirks.combines_predicates_bitwise && takes_predicate(id) {
                call.arguments[0] = module.is_set(call.arguments[0].take());
                // Its scans of `logical_xor` are wrong even for 0 and 1.
                if let Callee::Builtin(builtin) = &mut call.callee {
                    builtin.name = builtin.name.replace("logical_xor", "xor");
                }
            }
            if quirks.fails_work_group_all && id == work_group_all {
                call.arguments[0] = module.is_set(call.arguments[0].take());
                call.callee =
                    Callee::Builtin(module.overload(work_group_reduce_min, &call.arguments));
            }
            if quirks.aborts_on_scalar_sub_groups {
                replace_call(module, id, call);
            }
        }
        out.push(stmt);
    });
    module.rewrite_exprs(&mut |module, expr| match &expr.kind {
        ExprKind::Builtin(builtin, _) => match builtin.id {
            get_sub_group_eq_mask
            | get_sub_group_ge_mask
            | get_sub_group_gt_mask
            | get_sub_group_le_mask
            | get_sub_group_lt_mask
                if quirks.aborts_on_scalar_sub_groups =>
            {
                Routine::Ballot(builtin.id).call(Vec::new(), expr.ty)
            }
            // All groups of a launch have one size.
            get_enqueued_num_sub_groups if quirks.miscounts_sub_groups => {
                module.builtin(get_num_sub_groups, Vec::new(), expr.ty)
            }
            _ => expr,
        },
        _ => expr,
    });
}

fn takes_predicate(id: BuiltinId) -> bool {
    let name = id.name();
    name.ends_with("_all") || name.ends_with("_any") || name.contains("_logical_")
}

fn replace_call(module: &mut Module, id: BuiltinId, call: &mut Call) {
    use BuiltinId::*;
    match (id, &mut call.arguments[..]) {
        (sub_group_rotate | sub_group_clustered_rotate, [value, delta, cluster @ ..]) => {
            let from = rotated(module, delta.take(), cluster.first().cloned());
            call.arguments = vec![value.take(), from];
            call.callee = Callee::Builtin(module.overload(sub_group_shuffle, &call.arguments));
        }
        (
            sub_group_ballot
            | sub_group_ballot_bit_count
            | sub_group_ballot_inclusive_scan
            | sub_group_ballot_exclusive_scan
            | sub_group_ballot_find_lsb
            | sub_group_ballot_find_msb
            | sub_group_elect
            | sub_group_broadcast_first
            | sub_group_non_uniform_all_equal,
            _,
        ) => call.callee = Callee::Routine(Routine::Ballot(id)),
        _ if id.name().contains("clustered_reduce") => {
            call.callee = Callee::Routine(Routine::ClusteredReduce(id));
        }
        _ => {}
    }
}

/// The work-item that is `delta` places on in a cluster, or the caller if there is no such one.
fn rotated(module: &mut Module, delta: Expr, cluster: Option<Expr>) -> Expr {
    use BinaryOp::{Add, And, Subtract, Xor};
    use BuiltinId::{get_max_sub_group_size, get_sub_group_local_id, get_sub_group_size};
    let uint = module.scalar(Scalar::UInt);
    let [own, size, most] = [
        get_sub_group_local_id,
        get_sub_group_size,
        get_max_sub_group_size,
    ]
    .map(|id| module.builtin(id, Vec::new(), uint));
    // Both sizes are powers of two, so only the bits of this mask change.
    let mask = cluster.unwrap_or(most).binary(Subtract, module.uint(1));
    let moved = own.clone().binary(Add, delta.convert(uint));
    let from = (moved.binary(Xor, own.clone()).binary(And, mask)).binary(Xor, own.clone());
    (module.compare(from.clone(), CompareOp::Less, size)).select(from, own)
}
