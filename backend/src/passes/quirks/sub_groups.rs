//! Computes the functions of a sub-group that a driver aborts on from ones that it can build.

use clasp_frontend::ir::{BinaryOp, BuiltinId, CompareOp, Scalar};

use crate::lir::{Callee, Expr, Module, Routine, StmtKind};

pub fn run(module: &mut Module) {
    use BuiltinId::*;
    module.rewrite(&mut |module, mut stmt, out| {
        if let StmtKind::Call(call) = &mut stmt.kind
            && let Callee::Builtin(builtin) = &call.callee
        {
            match (builtin.id, &mut call.arguments[..]) {
                (sub_group_rotate | sub_group_clustered_rotate, [value, delta, cluster @ ..]) => {
                    let from = rotated(module, delta.take(), cluster.first().cloned());
                    call.arguments = vec![value.take(), from];
                    let overload = module.overload(sub_group_shuffle, &call.arguments);
                    call.callee = Callee::Builtin(overload);
                }
                (sub_group_ballot_bit_count, _) => {
                    call.callee = Callee::Routine(Routine::CountVotes);
                }
                _ => {}
            }
        }
        out.push(stmt);
    });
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
