//! Spells barriers, fences and atomic operations in the ways that a driver gets right.

use clasp_frontend::ir::{BinaryOp, Builtin, BuiltinId, Limit, Scalar};
use clasp_frontend::options::Standard;

use crate::Job;
use crate::lir::{Block, Callee, Expr, ExprKind, Module, Stmt, StmtKind};

/// The value of `memory_order_seq_cst`, which serves for every order. Not all drivers have the name.
const SEQ_CST: u8 = 5;

pub fn run(module: &mut Module, job: &Job<'_>) {
    if job.quirks.needs_constant_barriers {
        module.rewrite(&mut |module, mut stmt, out| {
            widen(module, job, &mut stmt);
            out.push(stmt);
        });
    }
    if job.quirks.shares_results_of_sync {
        module.rewrite(&mut replace_sync);
    }
    if job.quirks.confuses_address_spaces {
        module.rewrite_exprs(&mut |module, expr| match &expr.kind {
            ExprKind::Builtin(it, _) if it.id == BuiltinId::get_fence => buffer_memory(module),
            _ => expr,
        });
    }
}

fn flag(module: &mut Module, name: &'static str) -> Expr {
    Expr::new(ExprKind::Named(name), module.scalar(Scalar::UInt))
}

/// The flags of a fence for all that a pointer can reach.
fn buffer_memory(module: &mut Module) -> Expr {
    flag(module, "CLK_LOCAL_MEM_FENCE").binary(BinaryOp::Or, flag(module, "CLK_GLOBAL_MEM_FENCE"))
}

fn all_memory(module: &mut Module, job: &Job<'_>) -> Expr {
    let flags = buffer_memory(module);
    match job.source.options.standard >= Standard::Cl20 {
        true => flags.binary(BinaryOp::Or, flag(module, "CLK_IMAGE_MEM_FENCE")),
        false => flags,
    }
}

fn names_an_order(order: &Expr) -> bool {
    order.name_after("memory_order_").is_some() || matches!(order.literal(), Some(0 | 2..=5))
}

/// Gives `stmt` the strongest flags, scope and order in place of those that are computed or unknown.
fn widen(module: &mut Module, job: &Job<'_>, stmt: &mut Stmt) {
    let StmtKind::Call(call) = &mut stmt.kind else {
        return;
    };
    let Callee::Builtin(builtin) = &call.callee else {
        return;
    };
    // Earlier passes have taken limits from the call's own list.
    let types = Vec::from_iter(call.arguments.iter().map(|it| module.types.lanes(it.ty)));
    for limit in Builtin::plain(builtin.id, &types).domain {
        match limit {
            Limit::FenceFlags(at) if !call.arguments[at].is_constant() => {
                call.arguments[at] = all_memory(module, job);
            }
            Limit::Scope(at) if call.arguments[at].name_after("memory_scope_").is_none() => {
                call.arguments[at].kind = ExprKind::Named("memory_scope_device");
            }
            Limit::Order(at, _) if !names_an_order(&call.arguments[at]) => {
                let order = &mut call.arguments[at];
                *order = module.int(SEQ_CST, Scalar::Int).convert(order.ty);
            }
            _ => {}
        }
    }
}

/// Calls OpenCL's own atomic function in place of clang's.
fn replace_sync(module: &mut Module, mut stmt: Stmt, out: &mut Block) {
    use BuiltinId::*;
    let StmtKind::Call(call) = &mut stmt.kind else {
        return out.push(stmt);
    };
    let Callee::Builtin(builtin) = &mut call.callee else {
        return out.push(stmt);
    };
    let (id, step_to_new) = match builtin.id {
        __sync_fetch_and_add => (atom_add, None),
        __sync_fetch_and_sub => (atom_sub, None),
        __sync_fetch_and_and => (atom_and, None),
        __sync_fetch_and_or => (atom_or, None),
        __sync_fetch_and_xor => (atom_xor, None),
        __sync_add_and_fetch => (atom_add, Some(BinaryOp::Add)),
        __sync_sub_and_fetch => (atom_sub, Some(BinaryOp::Subtract)),
        __sync_lock_test_and_set => (atom_xchg, None),
        __sync_val_compare_and_swap => (atom_cmpxchg, None),
        _ => return out.push(stmt),
    };
    (builtin.id, builtin.name) = (id, id.name().to_owned());
    let (Some(op), Some(to)) = (step_to_new, call.to) else {
        return out.push(stmt);
    };
    let old = module.temporary(module[to].ty.ty);
    let new = module.read(old).binary(op, call.arguments[1].clone());
    call.to = Some(old);
    // It depends on the same checks as the call.
    let result = Stmt {
        kind: StmtKind::Assign(to, new),
        ..stmt.clone()
    };
    out.extend([stmt, result]);
}
