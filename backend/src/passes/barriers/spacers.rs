//! Keeps a statement between each barrier and the branch that may follow it.
//!
//! An optimiser moves a test that no round changes out of its loop, so only the branch remains. If
//! that comes straight after a barrier, PoCL can take it for one on which the group agrees. It then
//! sends all work-items the first one's way, or aborts. A store to a variable whose address has
//! escaped cannot be moved away. The store and the escape go once the group's size is known.
//!
//! PoCL also puts a barrier of its own at the start of the body of a loop that has one.

use clasp_frontend::ir::{Qualified, Scalar, Space};

use super::BarrierPlan;
use crate::lir::{Block, Callee, Home, Module, Routine, Stmt, StmtKind, contains, rewrite};
use crate::passes::share::escape;

pub(super) fn run(module: &mut Module, plan: &BarrierPlan, body: &mut Block) {
    // A helper's own last store is dead, so a call of it needs one too.
    let waits = |stmt: &Stmt| {
        plan.is_wait(stmt)
            || matches!(&stmt.kind, StmtKind::Call(call) if matches!(call.callee, Callee::Routine(Routine::Fence)))
    };
    if !contains(body, &waits) {
        return;
    }
    let uint = Qualified::new(module.scalar(Scalar::UInt), Space::Private);
    let spacer = module.memory("spacer", uint, Home::Function);
    let mut store = || {
        let number = module.unique();
        Stmt::from(StmtKind::Store(module.place(spacer), module.uint(number)))
    };
    rewrite(body, &mut |mut stmt, out| {
        if let StmtKind::Loop(repeat) = &mut stmt.kind
            && contains(&repeat.body, &waits)
        {
            repeat.body.insert(0, store());
        }
        let after = waits(&stmt).then(&mut store);
        out.push(stmt);
        out.extend(after);
    });
    body.insert(0, escape(module, spacer));
}
