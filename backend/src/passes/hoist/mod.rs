//! Replaces the checks in a loop by one test before it, which is known as loop versioning.
//!
//! Where an address moves by the same amount in each round, its first and last values show whether
//! all are in bounds. If they are, a copy of the loop without those checks runs. If not, the loop
//! runs as it was, so a fault still names the first bad access.

mod affine;
mod invariant;
mod round;

use std::collections::HashSet;

use clasp_frontend::ir::Effect;

use self::round::Round;
pub use self::round::targets;
use crate::Job;
use crate::lir::{
    Block, CallGraph, Expr, ExprKind, FuncId, Loop, Module, Stmt, StmtKind, contains, walk,
};

/// The most statements in a loop that is copied, and in all copies together. A driver's time to
/// build grows with them, and a long loop spends little of its time on checks.
const MAX_LOOP_STATEMENTS: usize = 128;
const MAX_COPIED_STATEMENTS: usize = 2048;

/// A loop that is tested against a literal up to this costs no more to check round by round.
const FEW_ROUNDS: i128 = 4;

pub fn run(module: &mut Module, job: &Job<'_>) {
    // The sanitizer must see every load, and is too slow for this to matter.
    let (Some(checks), None) = (job.checks, job.watch) else {
        return;
    };
    let convergent = convergent_functions(module);
    let mut budget = MAX_COPIED_STATEMENTS;
    module.rewrite(&mut |module, mut stmt, out| {
        if let StmtKind::Loop(repeat) = &mut stmt.kind
            && let Some(size) = size_if_copyable(repeat, &convergent).filter(|it| *it <= budget)
            && let Some(version) = Round::version(module, checks, repeat)
        {
            budget -= size;
            repeat.is_slow_path = true;
            let fast = Stmt {
                kind: StmtKind::Loop(Box::new(version.fast)),
                ..stmt.clone()
            };
            let span = stmt.span;
            let choice = StmtKind::If(version.is_safe, vec![fast], vec![stmt]);
            let all = version.before.into_iter().chain([choice.into()]);
            return out.extend(all.map(|stmt| stmt.at(span)));
        }
        out.push(stmt);
    });
}

/// A loop without some of its checks, and when it may run.
struct Version {
    before: Block,
    is_safe: Expr,
    fast: Loop,
}

/// The functions that have a statement which work-items must run together, also in what they call.
pub fn convergent_functions(module: &Module) -> HashSet<FuncId> {
    CallGraph::new(module).reaching(module, &is_convergent)
}

/// Whether it matters which work-items run a statement together. They may choose different copies.
fn is_convergent(stmt: &Stmt) -> bool {
    use clasp_frontend::ir::Query::SubGroup;
    let mut found = matches!(stmt.kind, StmtKind::Assembly(_));
    let mut note = |effect| {
        found |= matches!(
            effect,
            Effect::WorkGroup | Effect::SubGroup | Effect::Query(SubGroup)
        )
    };
    stmt.builtin().inspect(|builtin| note(builtin.effect));
    stmt.walk_exprs(&mut |expr| {
        if let ExprKind::Builtin(builtin, _) = &expr.kind {
            note(builtin.effect);
        }
    });
    found
}

/// The statements of an innermost loop that is entered only at its start and is worth a copy.
pub fn size_if_copyable(repeat: &Loop, convergent: &HashSet<FuncId>) -> Option<usize> {
    let ExprKind::Compare(_, sides) = &repeat.test.as_ref()?.kind else {
        return None;
    };
    let bound = sides[1].without_conversions().literal();
    if repeat.tests_last || bound.is_some_and(|bound| (1..=FEW_ROUNDS).contains(&bound)) {
        return None;
    }
    let is_obstacle = |stmt: &Stmt| {
        use StmtKind::{Case, Label, Loop};
        matches!(stmt.kind, Loop(_) | Label(_) | Case(_))
            || is_convergent(stmt)
            || stmt.function().is_some_and(|id| convergent.contains(&id))
    };
    let mut size = 0;
    for block in [&repeat.head, &repeat.body, &repeat.step] {
        if contains(block, &is_obstacle) {
            return None;
        }
        walk(block, &mut |_| size += 1);
    }
    (size <= MAX_LOOP_STATEMENTS).then_some(size)
}
