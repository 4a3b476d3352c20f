//! Gives a way out to each loop that an optimiser may find to have none.
//!
//! If a loop changes nothing that its test reads, the optimiser makes the test once, and then enters
//! a loop without an exit. PoCL aborts on that between two barriers, even if it would never run.

use std::collections::HashSet;

use super::BarrierPlan;
use crate::lir::{
    Block, Callee, Expr, Home, Loop, Module, Routine, Stmt, StmtKind, contains, walk, walk_mut,
};

pub(super) fn run(module: &mut Module, plan: &BarrierPlan, body: &mut Block) {
    walk_mut(body, &mut |stmt| {
        if let StmtKind::Loop(repeat) = &mut stmt.kind
            && may_be_stuck(module, plan, repeat)
        {
            let never = module.uint(0).frozen();
            (repeat.body).insert(0, Stmt::when(never, [StmtKind::Break.into()]));
        }
    });
}

/// Whether a loop has no barrier, and a test that reads no variable which the rounds set.
fn may_be_stuck(module: &Module, plan: &BarrierPlan, repeat: &Loop) -> bool {
    // `do … while (0)` only groups statements.
    if repeat.test.as_ref().and_then(Expr::literal) == Some(0) {
        return false;
    }
    let mut tested = HashSet::new();
    let mut note = |var| _ = tested.insert(var);
    repeat.test.iter().for_each(|test| test.vars(&mut note));
    walk(&repeat.head, &mut |stmt| stmt.vars(&mut note));
    tested.retain(|&var| module[var].home != Home::Temporary);
    let is_exempt = |stmt: &Stmt| {
        // A predicated loop has a vote in its head, which waits too.
        let votes = matches!(&stmt.kind, StmtKind::Call(call) if matches!(call.callee, Callee::Routine(Routine::Any)));
        votes || plan.is_wait(stmt) || stmt.target().is_some_and(|var| tested.contains(&var))
    };
    let parts = [&repeat.head, &repeat.body, &repeat.step];
    !parts.into_iter().any(|part| contains(part, &is_exempt))
}
