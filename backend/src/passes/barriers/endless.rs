//! Gives a way out to each loop that an optimiser may find to have none.
//!
//! If an optimiser sees that no round changes a loop's test, it makes the test once, and then enters
//! a loop without an exit. PoCL aborts on that between two barriers, even if it would never run.
//! The way out depends on the round, so it stays in the loop, and it folds away once PoCL has placed
//! its own loops. Intel's driver does not vectorise a kernel with such a loop, and so loses its sub-groups.
//!
//! On PoCL, a loop with a barrier must keep a single exit, so it gets a way around it. That gives its function a
//! path to the end, which is all that the drivers need.

use std::collections::HashSet;

use clasp_frontend::ir::{BinaryOp, Type};

use super::BarrierPlan;
use crate::lir::{
    Block, Callee, Expr, Function, Home, Loop, Module, Routine, State, Stmt, StmtKind, VarId,
    backward_targets, contains, rewrite,
};
use crate::passes::stop::counter_and_bound;

/// The loops with a barrier get one only if the function `must_end`.
pub(super) fn run(module: &mut Module, plan: &BarrierPlan, body: &mut Block, must_end: bool) {
    let mut passed = HashSet::new();
    rewrite(body, &mut |mut stmt, out| {
        match &mut stmt.kind {
            StmtKind::Label(label) => _ = passed.insert(*label),
            StmtKind::Goto(label) if passed.contains(label) => {
                let (_, count, leaves) = way_out(module, plan);
                return out.extend([count, Stmt::when(module.not(leaves), [stmt])]);
            }
            // A predicated loop ends by a vote, whose result no optimiser knows.
            StmtKind::Loop(repeat) if plainly_ends(module, repeat) || has(repeat, &is_vote) => {}
            StmtKind::Loop(repeat)
                if plan.needs_fences && has(repeat, &|stmt| plan.is_wait(stmt)) =>
            {
                if !must_end {
                    return out.push(stmt);
                }
                let zero = Routine::LateZero.call(Vec::new(), module.size_t());
                return out.push(Stmt::when(module.not(zero), [stmt]));
            }
            StmtKind::Loop(repeat) => {
                let (rounds, count, leaves) = way_out(module, plan);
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

/// Gives a function a way to return, unless it plainly has one. An optimiser marks the code after a call
/// of one that has none as unreachable, and drivers that run work-items as loops or lanes trip on that.
pub(super) fn let_return(module: &mut Module, plan: &BarrierPlan, function: &mut Function) {
    let may_not_end =
        |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Loop(repeat) if !plainly_ends(module, repeat));
    if contains(&function.body, &may_not_end) || !backward_targets(&function.body).is_empty() {
        let has_result = module.types[function.result] != Type::Void;
        let leave = StmtKind::Return(has_result.then(|| Expr::zero(function.result)));
        let never = match plan.needs_fences {
            // This costs nothing in the end. PoCL would inline a helper that made its own.
            true => {
                let size_t = module.size_t();
                let zero = module.state(State::LateZero, size_t);
                module.read(zero)
            }
            false => module.unknown_zero(),
        };
        function.body.insert(0, Stmt::when(never, [leave.into()]));
    }
}

/// A register for the rounds, the statement that counts one, and a test of them that never holds.
fn way_out(module: &mut Module, plan: &BarrierPlan) -> (VarId, Stmt, Expr) {
    let size_t = module.size_t();
    let rounds = module.register("rounds", size_t, Home::Function);
    let next = module.read(rounds).binary(BinaryOp::Add, module.size(1));
    let zero = match plan.needs_fences {
        true => Routine::LateZero.call(Vec::new(), size_t),
        false => module.unknown_zero().convert(size_t),
    };
    let leaves = module.read(rounds).binary(BinaryOp::And, zero);
    (rounds, StmtKind::Assign(rounds, next).into(), leaves)
}

/// Whether a loop counts up or down to its end, or is a `do … while (0)`, which only groups statements.
fn plainly_ends(module: &Module, repeat: &Loop) -> bool {
    repeat.test.as_ref().and_then(Expr::literal) == Some(0)
        || counter_and_bound(module, repeat).is_some()
}

fn has(repeat: &Loop, test: &dyn Fn(&Stmt) -> bool) -> bool {
    let parts = [&repeat.head, &repeat.body, &repeat.step];
    parts.into_iter().any(|part| contains(part, test))
}

fn is_vote(stmt: &Stmt) -> bool {
    matches!(&stmt.kind, StmtKind::Call(call) if matches!(call.callee, Callee::Routine(Routine::Any)))
}
