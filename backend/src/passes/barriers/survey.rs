//! Finds the barriers and loops of a function that only part of a group may come to.
//!
//! A group agrees on a condition if that is uniform, or if a barrier of the whole group surely
//! follows on one side of it: only whole groups meet those.

use std::slice;

use clasp_frontend::ir::{Effect, Type};

use super::{BarrierPlan, exits};
use crate::lir::{Expr, ExprKind, Loop, Module, Stmt, StmtKind, contains};

/// Each fenced branch doubles the code that PoCL makes of what follows it; predication does not.
const MOST_FENCED_BRANCHES: usize = 4;

/// What is wrong with some code, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    None,
    /// It has a loop that only part of a group may come to.
    DivergentLoop,
    /// It has such a barrier, or one that fences cannot protect.
    DivergentBarrier,
}

/// The flaw of a function, which whole groups enter if `is_whole`. Adds its fences to `plan`.
pub(super) fn run(module: &Module, plan: &mut BarrierPlan, body: &[Stmt], is_whole: bool) -> Flaw {
    let mut survey = FlawSearch {
        module,
        plan,
        is_whole,
        branches: 0,
    };
    survey.until_end(body)
}

struct FlawSearch<'a> {
    module: &'a Module,
    plan: &'a mut BarrierPlan,
    /// Whether whole groups come this far.
    is_whole: bool,
    /// How many branches are fenced, other than on constants.
    branches: usize,
}

fn has_far_jump(stmt: &Stmt) -> bool {
    use StmtKind::{Goto, Label, Return};
    contains(slice::from_ref(stmt), &|inner| {
        matches!(inner.kind, Return(_) | Goto(_) | Label(_))
    })
}

fn has_loop(block: &[Stmt]) -> bool {
    contains(block, &|stmt| {
        matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::Label(_))
    })
}

impl FlawSearch<'_> {
    /// Statements that end their function. What follows an early exit is its `else`.
    fn until_end(&mut self, body: &[Stmt]) -> Flaw {
        let mut flaw = Flaw::None;
        for (index, stmt) in body.iter().enumerate() {
            let rest = &body[index + 1..];
            if stmt.is_early_exit()
                && self.is_whole
                && self.plan.waits(rest)
                && self.fences(stmt, &[rest])
            {
                flaw = flaw.max(self.until_end(rest));
                // Any other jump would miss the fence that closes the `else`.
                return if self.is_whole {
                    flaw
                } else {
                    Flaw::DivergentBarrier
                };
            }
            flaw = flaw.max(match &stmt.kind {
                StmtKind::Block(_, last) if rest.is_empty() => self.until_end(last),
                _ => self.statement(stmt, body[..index].last()),
            });
        }
        flaw
    }

    fn statements(&mut self, body: &[Stmt]) -> Flaw {
        let flaws = body
            .iter()
            .enumerate()
            .map(|(index, stmt)| self.statement(stmt, body[..index].last()));
        flaws.max().unwrap_or(Flaw::None)
    }

    fn statement(&mut self, stmt: &Stmt, before: Option<&Stmt>) -> Flaw {
        let (all, leaves) = (slice::from_ref(stmt), has_far_jump(stmt));
        let flaw = match &stmt.kind {
            StmtKind::Block(_, body) => return self.statements(body),
            _ if !self.is_whole => self.divergent(all),
            StmtKind::Loop(repeat) if !leaves => self.repeat(stmt, repeat, before),
            StmtKind::If(_, then, otherwise)
                if !leaves && self.plan.waits(all) && self.fences(stmt, &[then, otherwise]) =>
            {
                self.statements(then).max(self.statements(otherwise))
            }
            StmtKind::Call(_) => Flaw::None,
            _ => self.divergent(all),
        };
        self.is_whole &= !leaves;
        flaw
    }

    /// The flaw of code that only part of a group may come to.
    fn divergent(&self, body: &[Stmt]) -> Flaw {
        if self.plan.waits(body) {
            Flaw::DivergentBarrier
        } else if has_loop(body) {
            Flaw::DivergentLoop
        } else {
            Flaw::None
        }
    }

    /// Fences an `if` with a barrier, which whole groups come to, unless that would not be enough.
    fn fences(&mut self, stmt: &Stmt, sides: &[&[Stmt]]) -> bool {
        let is_constant =
            matches!(&stmt.kind, StmtKind::If(condition, ..) if condition.is_constant());
        self.branches += usize::from(!is_constant);
        let is_agreed = stmt.is_uniform
            || is_constant
            || sides.iter().any(|side| self.surely_waits(side, true));
        is_agreed && self.branches <= MOST_FENCED_BRANCHES && self.plan.fenced.insert(stmt.id)
    }

    /// A loop that whole groups come to and come out of.
    fn repeat(&mut self, stmt: &Stmt, repeat: &Loop, before: Option<&Stmt>) -> Flaw {
        if !self.plan.waits(slice::from_ref(stmt)) {
            if self.is_straight(stmt, before) {
                return Flaw::None;
            } else if [&repeat.head, &repeat.body, &repeat.step]
                .into_iter()
                .any(|part| has_loop(part))
            {
                return Flaw::DivergentLoop;
            }
            self.plan.fenced.insert(stmt.id);
            return Flaw::None;
        }
        let is_agreed = stmt.is_uniform || self.surely_waits(&repeat.body, true);
        let mut clauses = repeat.head.iter().chain(&repeat.step);
        let mut has_one_exit = !self.chooses(stmt)
            && clauses.all(|clause| self.is_plain(clause) && !self.plan.is_wait(clause));
        exits(&repeat.body, &mut |_| has_one_exit = false);
        if !is_agreed || !has_one_exit {
            return Flaw::DivergentBarrier;
        }
        self.plan.fenced.insert(stmt.id);
        self.statements(&repeat.body)
    }

    /// Whether an expression of `stmt` evaluates an operand only under a condition.
    fn chooses(&self, stmt: &Stmt) -> bool {
        let is_scalar = |first: &Expr| !matches!(self.module.types[first.ty], Type::Vector(..));
        let mut found = false;
        stmt.walk_exprs(&mut |expr| {
            found |= match &expr.kind {
                ExprKind::Select(all) => is_scalar(&all[0]),
                ExprKind::Logical(_, both) => is_scalar(&both[0]),
                _ => false,
            }
        });
        found
    }

    /// Whether `stmt` has no branch of its own.
    fn is_plain(&self, stmt: &Stmt) -> bool {
        use StmtKind::{Assign, Call, Declare, Load, Store};
        matches!(
            stmt.kind,
            Declare(..) | Assign(..) | Load(..) | Store(..) | Call(_)
        ) && !self.chooses(stmt)
    }

    /// Whether `stmt` has no branches but those of loops that count between constants.
    fn is_straight(&self, stmt: &Stmt, before: Option<&Stmt>) -> bool {
        let all = |body: &[Stmt]| {
            (0..body.len()).all(|at| self.is_straight(&body[at], body[..at].last()))
        };
        match (&stmt.kind, before.map(|before| &before.kind)) {
            (StmtKind::Block(_, body), _) => all(body),
            (StmtKind::Loop(repeat), Some(StmtKind::Declare(counter, Some(first)))) => {
                let counts = |expr: &Expr| {
                    !expr.contains(&|part| match &part.kind {
                        ExprKind::Read(_) => part.register() != Some(*counter),
                        kind => matches!(kind, ExprKind::Builtin(..) | ExprKind::Routine(..)),
                    })
                };
                let is_step = |step: &Stmt| matches!(&step.kind, StmtKind::Assign(to, next) if to == counter && counts(next));
                first.is_constant()
                    && repeat.head.is_empty()
                    && repeat.test.as_ref().is_some_and(counts)
                    && matches!(&repeat.step[..], [step] if is_step(step) && !self.chooses(step))
                    && !self.chooses(stmt)
                    && !contains(&repeat.body, &|inner| inner.target() == Some(*counter))
                    && all(&repeat.body)
            }
            _ => self.is_plain(stmt) && stmt.function().is_none(),
        }
    }

    /// Whether `body` has a barrier of the whole group outside all loops and branches.
    fn surely_waits(&self, body: &[Stmt], may_call: bool) -> bool {
        let mut reached = body.iter().take_while(|stmt| !has_far_jump(stmt));
        reached.any(|stmt| match (&stmt.kind, stmt.function(), stmt.builtin()) {
            (StmtKind::Block(_, body), ..) => self.surely_waits(body, may_call),
            (_, Some(callee), _) => may_call && self.surely_waits(&self.module[callee].body, false),
            (.., Some(builtin)) => builtin.effect == Effect::WorkGroup && stmt.is_barrier(),
            _ => false,
        })
    }
}
