//! Gives a way out to each loop that an optimiser may find to have none.
//!
//! If an optimiser sees that no round changes a loop's test, it makes the test once, and then enters
//! a loop without an exit. PoCL aborts on that between two barriers, even if it would never run.
//! The way out depends on the round, so it stays in the loop, and it folds away once PoCL has placed
//! its own loops.

use std::collections::HashSet;

use clasp_frontend::ir::BinaryOp;

use super::BarrierPlan;
use crate::lir::{
    Block, Callee, Expr, Home, Loop, Module, Routine, Stmt, StmtKind, VarId, contains, rewrite,
};
use crate::passes::stop::counter_and_bound;

pub(super) fn run(module: &mut Module, plan: &BarrierPlan, body: &mut Block) {
    let mut passed = HashSet::new();
    rewrite(body, &mut |mut stmt, out| {
        match &mut stmt.kind {
            StmtKind::Label(label) => _ = passed.insert(*label),
            StmtKind::Goto(label) if passed.contains(label) => {
                let (_, count, leaves) = way_out(module);
                return out.extend([count, Stmt::when(module.not(leaves), [stmt])]);
            }
            StmtKind::Loop(repeat) if may_be_stuck(module, plan, repeat) => {
                let (rounds, count, leaves) = way_out(module);
                // So the count need not be kept across barriers.
                out.push(StmtKind::Assign(rounds, module.size(0)).into());
                let leave = Stmt::when(leaves, [StmtKind::Break.into()]);
                repeat.body.splice(..0, [count, leave]);
            }
            _ => {}
        }
        out.push(stmt);
    });
}

/// A register for the rounds, the statement that counts one, and a test of them that never holds.
fn way_out(module: &mut Module) -> (VarId, Stmt, Expr) {
    let size_t = module.size_t();
    let rounds = module.register("rounds", size_t, Home::Function);
    let next = module.read(rounds).binary(BinaryOp::Add, module.size(1));
    let zero = Routine::LateZero.call(Vec::new(), size_t);
    let leaves = module.read(rounds).binary(BinaryOp::And, zero);
    (rounds, StmtKind::Assign(rounds, next).into(), leaves)
}

/// Whether a loop has no barrier, and does not plainly count up or down to its end.
fn may_be_stuck(module: &Module, plan: &BarrierPlan, repeat: &Loop) -> bool {
    let waits = |stmt: &Stmt| {
        // A predicated loop has a vote in its head, which waits too.
        let votes = matches!(&stmt.kind, StmtKind::Call(call) if matches!(call.callee, Callee::Routine(Routine::Any)));
        votes || plan.is_wait(stmt)
    };
    let parts = [&repeat.head, &repeat.body, &repeat.step];
    // `do … while (0)` only groups statements.
    repeat.test.as_ref().and_then(Expr::literal) != Some(0)
        && counter_and_bound(module, repeat).is_none()
        && !parts.into_iter().any(|part| contains(part, &waits))
}
