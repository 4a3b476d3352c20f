//! Built-in functions whose arguments name another work-item.
//!
//! A driver may use such an argument as an index, or take the result for poison if there is no such
//! work-item. So one that names none is replaced by zero, which names the first or the caller.

use clasp_frontend::ir::{BinaryOp, BuiltinId, CompareOp, Effect, Limit, Peer, Scalar};

use crate::lir::{Block, Callee, Expr, Module, Stmt, StmtKind};

/// Adds the call `stmt`, with such arguments within range and, where they must be, shared.
pub fn define(module: &mut Module, mut stmt: Stmt, out: &mut Block) {
    let (span, is_uniform) = (stmt.span, stmt.is_uniform);
    if let StmtKind::Call(call) = &mut stmt.kind
        && let Callee::Builtin(builtin) = &mut call.callee
    {
        for limit in builtin.domain.clone() {
            let (Limit::Peer(at, _) | Limit::LocalId(at, _) | Limit::BallotBit(at)) = limit else {
                continue;
            };
            let ty = call.arguments[at].ty;
            let named = module.temporary(ty);
            let mut push = |stmt: Stmt| out.push(stmt.at(span));
            push(StmtKind::Assign(named, call.arguments[at].take()).into());
            if builtin.domain.contains(&Limit::Uniform(at)) && !is_uniform {
                let agree = match builtin.effect {
                    Effect::WorkGroup => BuiltinId::work_group_reduce_min,
                    _ if builtin.id == BuiltinId::sub_group_non_uniform_broadcast => {
                        BuiltinId::sub_group_broadcast_first
                    }
                    _ => BuiltinId::sub_group_reduce_min,
                };
                let arguments = vec![module.read(named)];
                let agreed = Callee::Builtin(module.overload(agree, &arguments));
                let result = module.temporary(ty);
                push(Stmt::call(Some(result), agreed, arguments));
                push(StmtKind::Assign(named, module.read(result)).into());
            }
            let value = module.read(named);
            call.arguments[at] = match is_within(module, limit, value.clone()) {
                Some(test) => test.select(value, Expr::zero(ty)),
                None => value,
            };
            // A work-item that exists may still not make the call, which `freeze` sees to.
            builtin.domain.retain(|&other| {
                other != Limit::Uniform(at) && (other != limit || matches!(limit, Limit::Peer(..)))
            });
        }
    }
    out.push(stmt);
}

/// The test that `value` keeps to `limit`, unless every value does.
fn is_within(module: &mut Module, limit: Limit, value: Expr) -> Option<Expr> {
    use BinaryOp::{Add, Subtract, Xor};
    let uint = module.scalar(Scalar::UInt);
    let ask = |id| module.builtin(id, Vec::new(), uint);
    let own = ask(BuiltinId::get_sub_group_local_id);
    let (size, most) = (
        ask(BuiltinId::get_sub_group_size),
        ask(BuiltinId::get_max_sub_group_size),
    );
    let (left, op, right) = match limit {
        Limit::LocalId(_, axis) => (
            value,
            CompareOp::Less,
            module.query(BuiltinId::get_local_size, axis),
        ),
        Limit::BallotBit(_) => (value, CompareOp::Less, most),
        Limit::Peer(_, Peer::Id) => (value, CompareOp::Less, size),
        Limit::Peer(_, Peer::Xor) => (own.binary(Xor, value), CompareOp::Less, size),
        Limit::Peer(_, Peer::Up) => (value, CompareOp::LessEqual, own),
        Limit::Peer(_, Peer::Down) => (value, CompareOp::Less, size.binary(Subtract, own)),
        Limit::Peer(_, Peer::UpInRing) => (value, CompareOp::LessEqual, own.binary(Add, most)),
        Limit::Peer(_, Peer::DownInRing) => (
            value,
            CompareOp::Less,
            most.clone().binary(Add, most).binary(Subtract, own),
        ),
        _ => return None,
    };
    Some(module.compare(left, op, right))
}
