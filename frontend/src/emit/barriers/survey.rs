//! Finds the barriers and loops of a function that only part of a group may come to.
//!
//! A group agrees on a condition if that is made of uniform values, or if a barrier surely follows
//! on one side of it: only whole groups meet barriers.

use std::collections::HashSet;
use std::slice;

use super::Plan;
use super::shape::{
    changed, contains, counter, early_exit, exits, expr_contains, is_choice, is_constant,
    is_constant_operation, is_far_jump, is_loop, is_made_of, is_straight, statement,
};
use crate::emit::lifetime::named;
use crate::ir::{
    Effect, ExprId, ExprKind, Function, Initializer, Loop, Node, Query, Stmt, StmtKind, Unit,
    VariableId,
};

/// Each fenced branch doubles the code that PoCL makes of what follows it; steps do not.
const MOST_FENCED_BRANCHES: usize = 4;

/// What is wrong with some code, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    None,
    /// It has a loop that only part of a group may come to.
    StrayLoop,
    /// It has such a barrier, or one that fences cannot protect.
    StrayBarrier,
}

/// The flaw of `function`, which whole groups enter if `is_whole`. Adds its fences to `plan`.
pub fn survey(
    unit: &Unit,
    plan: &mut Plan,
    function: &Function,
    is_called: bool,
    is_whole: bool,
) -> Flaw {
    let mut survey = Survey {
        unit,
        plan,
        is_whole,
        changed: changed(unit, function.statements()),
        uniform: HashSet::new(),
        branches: 0,
    };
    for &parameter in &function.parameters {
        if !is_called && !survey.changed.contains(&parameter) {
            survey.uniform.insert(parameter);
        }
    }
    survey.until_end(function.statements())
}

struct Survey<'a> {
    unit: &'a Unit,
    plan: &'a mut Plan,
    /// Whether whole groups come this far.
    is_whole: bool,
    changed: HashSet<VariableId>,
    /// The variables that have one value throughout a group.
    uniform: HashSet<VariableId>,
    /// How many branches are fenced, other than on constants.
    branches: usize,
}

impl Survey<'_> {
    /// Statements that end their function. What follows an early exit is its `else`.
    fn until_end(&mut self, body: &[Stmt]) -> Flaw {
        let mut flaw = Flaw::None;
        for (index, stmt) in body.iter().enumerate() {
            let rest = &body[index + 1..];
            if let Some(condition) = early_exit(stmt)
                && self.is_whole
                && self.plan.waits(self.unit, rest)
                && self.fences(stmt, condition, &[rest])
            {
                flaw = flaw.max(self.until_end(rest));
                // Any other jump would miss the fence that closes the `else`.
                return if self.is_whole {
                    flaw
                } else {
                    Flaw::StrayBarrier
                };
            }
            flaw = flaw.max(self.statement(stmt));
        }
        flaw
    }

    fn statements(&mut self, body: &[Stmt]) -> Flaw {
        let flaws = body.iter().map(|stmt| self.statement(stmt));
        flaws.max().unwrap_or(Flaw::None)
    }

    fn statement(&mut self, stmt: &Stmt) -> Flaw {
        let (unit, all) = (self.unit, slice::from_ref(stmt));
        let leaves = contains(unit, all, &is_far_jump);
        let flaw = match &stmt.kind {
            StmtKind::Block(body) => return self.statements(body),
            _ if !self.is_whole => self.stray(all),
            StmtKind::Loop(repeat) if !leaves => self.repeat(stmt, repeat),
            StmtKind::If(condition, then, otherwise)
                if !leaves
                    && self.plan.waits(unit, all)
                    && self.fences(stmt, *condition, &[then, otherwise]) =>
            {
                self.statements(then).max(self.statements(otherwise))
            }
            StmtKind::Declare(_) | StmtKind::Expr(_) | StmtKind::Return(_)
                if !contains(unit, all, &|node| self.is_stray_expression(node)) =>
            {
                Flaw::None
            }
            _ => self.stray(all),
        };
        if let StmtKind::Declare(variable) = stmt.kind
            && let Some(Initializer::Value(value)) = unit[variable].initializer
            && !self.changed.contains(&variable)
            && self.is_uniform(value)
        {
            self.uniform.insert(variable);
        }
        self.is_whole &= !leaves;
        flaw
    }

    /// The flaw of code that only part of a group may come to.
    fn stray(&self, body: &[Stmt]) -> Flaw {
        let may_loop =
            |node: Node<'_>| is_loop(node) || matches!(statement(node), Some(StmtKind::Label(_)));
        if self.plan.waits(self.unit, body) {
            Flaw::StrayBarrier
        } else if contains(self.unit, body, &may_loop) {
            Flaw::StrayLoop
        } else {
            Flaw::None
        }
    }

    fn is_stray_expression(&self, node: Node<'_>) -> bool {
        let Node::Expr(expr) = node else { return false };
        matches!(self.unit[expr].kind, ExprKind::Statements(..))
            || (is_choice(self.unit, node) && self.plan.expr_waits(self.unit, expr))
    }

    /// Whether `expr` holds no statement and no barrier.
    fn is_plain(&self, expr: ExprId) -> bool {
        let is_more =
            |node: Node<'_>| statement(node).is_some() || self.plan.is_wait(self.unit, node);
        !expr_contains(self.unit, expr, &is_more)
    }

    /// Fences an `if` with a barrier, which whole groups come to, unless that would not be enough.
    fn fences(&mut self, stmt: &Stmt, condition: ExprId, sides: &[&[Stmt]]) -> bool {
        self.branches += usize::from(!is_constant(self.unit, condition));
        let is_agreed =
            self.is_uniform(condition) || sides.iter().any(|side| self.surely_waits(side, true));
        is_agreed
            && self.is_plain(condition)
            && self.branches <= MOST_FENCED_BRANCHES
            && self.plan.fenced.insert(stmt)
    }

    /// A loop that whole groups come to and come out of.
    fn repeat(&mut self, stmt: &Stmt, repeat: &Loop) -> Flaw {
        let (unit, all) = (self.unit, slice::from_ref(stmt));
        if !self.plan.waits(unit, all) {
            if is_straight(unit, all) {
                return Flaw::None;
            } else if contains(unit, &repeat.body, &is_loop) {
                return Flaw::StrayLoop;
            }
            self.plan.fenced.insert(stmt);
            return Flaw::None;
        }
        let counter = counter(unit, repeat, &|part| self.is_uniform_operation(part));
        let is_agreed = counter.is_some() || self.surely_waits(&repeat.body, true);
        let is_simple = |&expr: &ExprId| {
            self.is_plain(expr) && !expr_contains(unit, expr, &|node| is_choice(unit, node))
        };
        let has_one_exit = repeat.condition.iter().chain(&repeat.step).all(is_simple)
            && exits(unit, &repeat.body).is_empty();
        if !is_agreed || !has_one_exit || self.stray(&repeat.start) != Flaw::None {
            return Flaw::StrayBarrier;
        }
        self.uniform.extend(counter);
        self.plan.fenced.insert(stmt);
        self.statements(&repeat.body)
    }

    fn is_uniform(&self, expr: ExprId) -> bool {
        is_made_of(self.unit, expr, &|part| self.is_uniform_operation(part))
    }

    fn is_uniform_operation(&self, expr: ExprId) -> bool {
        use Query::{GlobalSize, GroupCount, GroupId, LocalSize};
        match &self.unit[expr].kind {
            ExprKind::Load(_) => {
                named(self.unit, expr).is_some_and(|id| self.uniform.contains(&id))
            }
            ExprKind::Builtin(builtin, _) => match builtin.effect {
                Effect::Query(query) => {
                    matches!(query, GlobalSize | GroupCount | GroupId | LocalSize)
                }
                effect => effect == Effect::Pure && builtin.accesses.is_empty(),
            },
            ExprKind::Binary(..) | ExprKind::Logical(..) | ExprKind::Conditional(..) => true,
            _ => is_constant_operation(self.unit, expr),
        }
    }

    /// Whether `body` has a barrier outside all loops and branches, given that it has no stray one.
    fn surely_waits(&self, body: &[Stmt], may_call: bool) -> bool {
        let stays = |stmt: &&Stmt| !contains(self.unit, slice::from_ref(stmt), &is_far_jump);
        body.iter().take_while(stays).any(|stmt| match &stmt.kind {
            StmtKind::Block(body) => self.surely_waits(body, may_call),
            StmtKind::Loop(_) | StmtKind::If(..) => false,
            _ => contains(self.unit, slice::from_ref(stmt), &|node| match node {
                Node::Expr(expr) => match self.unit[expr].kind {
                    ExprKind::Call(callee, _) => {
                        may_call && self.surely_waits(self.unit[callee].statements(), false)
                    }
                    _ => self.plan.is_wait(self.unit, node),
                },
                Node::Stmt(_) => false,
            }),
        })
    }
}
