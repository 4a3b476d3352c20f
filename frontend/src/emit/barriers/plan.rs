//! Which functions must be printed in steps, and which loops need a barrier on either side.

use std::collections::HashSet;
use std::slice;

use super::shape::{
    body_of, contains, exits, expr_contains, is_choice, is_counted, is_far_jump, is_loop,
    is_straight, statement,
};
use crate::emit::reached::Reached;
use crate::ir::{Effect, ExprId, ExprKind, FunctionId, Loop, Node, Stmt, StmtKind, Type, Unit};

/// The default leaves everything as it is written.
#[derive(Default)]
pub struct Plan {
    /// The functions that have a barrier, also in what they call.
    pub waiting: HashSet<FunctionId>,
    pub stepped: HashSet<FunctionId>,
    /// Those and their callers, which lend them local memory to vote in.
    pub voting: HashSet<FunctionId>,
    /// The waiting functions that reach a loop to which PoCL must add no barrier.
    pub with_stray_loops: HashSet<FunctionId>,
    /// The loops that get a barrier on either side, in functions that are not stepped.
    pub fenced: HashSet<*const Loop>,
}

/// What is wrong with some code, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flaw {
    None,
    /// It has a loop that not every work-item may come to.
    StrayLoop,
    /// It has such a barrier.
    StrayBarrier,
}

impl Plan {
    /// Checks are branches, so in a twin any loop may stray. Unless groups are known to be whole at
    /// each barrier, so may any barrier.
    pub fn new(unit: &Unit, reached: &Reached, is_twin: bool, groups_are_whole: bool) -> Self {
        let mut plan = Plan::default();
        plan.waiting = reached.with_callers(|id, _| {
            contains(unit, body_of(unit, id), |node| plan.is_wait(unit, node))
        });
        if plan.waiting.is_empty() {
            return plan;
        }
        let (mut with_loops, mut with_barriers) = (HashSet::new(), HashSet::new());
        for &id in reached.functions.keys() {
            let is_waiting = plan.waiting.contains(&id);
            let mut survey = Survey {
                unit,
                plan: &mut plan,
                // Nothing is known of the places that call a function without a barrier.
                has_parted: !is_waiting || !groups_are_whole,
            };
            let flaw = survey.statements(body_of(unit, id));
            with_loops.extend((flaw >= Flaw::StrayLoop || is_twin).then_some(id));
            with_barriers.extend((flaw == Flaw::StrayBarrier).then_some(id));
        }
        plan.with_stray_loops =
            &reached.with_callers(|id, _| with_loops.contains(&id)) & &plan.waiting;

        let mut pending = Vec::from_iter(reached.with_callers(|id, _| with_barriers.contains(&id)));
        while let Some(id) = pending.pop() {
            if plan.waiting.contains(&id) && plan.stepped.insert(id) {
                pending.extend(&reached.functions[&id].callees);
            }
        }
        plan.voting = reached.with_callers(|id, _| plan.stepped.contains(&id));
        plan
    }

    /// Whether `node` itself is a barrier, or a call that leads to one.
    pub fn is_wait(&self, unit: &Unit, node: Node<'_>) -> bool {
        let Node::Expr(expr) = node else { return false };
        match &unit[expr].kind {
            // To start a copy, nobody waits.
            ExprKind::Builtin(builtin, _) => {
                builtin.effect == Effect::WorkGroup && unit.type_of(expr) != Type::Event
            }
            ExprKind::Call(callee, _) => self.waiting.contains(callee),
            _ => false,
        }
    }

    pub fn waits(&self, unit: &Unit, body: &[Stmt]) -> bool {
        contains(unit, body, |node| self.is_wait(unit, node))
    }

    pub fn expr_waits(&self, unit: &Unit, expr: ExprId) -> bool {
        expr_contains(unit, expr, |node| self.is_wait(unit, node))
    }
}

/// Goes through one function, in order.
struct Survey<'a> {
    unit: &'a Unit,
    plan: &'a mut Plan,
    /// Whether some work-items may not have come this far.
    has_parted: bool,
}

impl Survey<'_> {
    fn statements(&mut self, body: &[Stmt]) -> Flaw {
        let flaws = body.iter().map(|stmt| self.statement(stmt));
        flaws.max().unwrap_or(Flaw::None)
    }

    fn statement(&mut self, stmt: &Stmt) -> Flaw {
        let (unit, whole) = (self.unit, slice::from_ref(stmt));
        let leaves = contains(unit, whole, is_far_jump);
        let flaw = match &stmt.kind {
            StmtKind::Block(body) => return self.statements(body),
            _ if self.has_parted => self.stray(whole),
            StmtKind::Loop(repeat) if !leaves => self.repeat(whole, repeat),
            StmtKind::Declare(_) | StmtKind::Expr(_) | StmtKind::Return(_)
                if !contains(unit, whole, |node| self.is_stray_expression(node)) =>
            {
                Flaw::None
            }
            _ => self.stray(whole),
        };
        self.has_parted |= leaves;
        flaw
    }

    /// The flaw of code that not every work-item may come to.
    fn stray(&self, body: &[Stmt]) -> Flaw {
        let may_loop = |node: Node<'_>| {
            matches!(
                statement(node),
                Some(StmtKind::Loop(_) | StmtKind::Label(_))
            )
        };
        match () {
            () if self.plan.waits(self.unit, body) => Flaw::StrayBarrier,
            () if contains(self.unit, body, may_loop) => Flaw::StrayLoop,
            () => Flaw::None,
        }
    }

    fn is_stray_expression(&self, node: Node<'_>) -> bool {
        let Node::Expr(expr) = node else { return false };
        matches!(self.unit[expr].kind, ExprKind::Statements(..))
            || (is_choice(self.unit, node) && self.plan.expr_waits(self.unit, expr))
    }

    /// A loop that every work-item comes to, and comes out of.
    fn repeat(&mut self, whole: &[Stmt], repeat: &Loop) -> Flaw {
        let (unit, plan) = (self.unit, &*self.plan);
        if !plan.waits(unit, whole) {
            if is_straight(unit, whole) {
                return Flaw::None;
            } else if contains(unit, &repeat.body, is_loop) {
                return Flaw::StrayLoop;
            }
            self.plan.fenced.insert(repeat);
            return Flaw::None;
        }
        let head_waits = plan.waits(unit, &repeat.start)
            || (repeat.condition.iter().chain(&repeat.step)).any(|&e| plan.expr_waits(unit, e));
        // A group that meets a barrier in each round must agree on the number of rounds.
        let is_uniform = self.surely_waits(&repeat.body, true) || is_counted(unit, repeat);
        if head_waits || !is_uniform || !exits(unit, &repeat.body).is_empty() {
            return Flaw::StrayBarrier;
        }
        self.plan.fenced.insert(repeat);
        self.statements(&repeat.body)
    }

    /// Whether `body` has a barrier outside all loops, given that it has no stray one.
    fn surely_waits(&self, body: &[Stmt], may_call: bool) -> bool {
        body.iter().any(|stmt| match &stmt.kind {
            StmtKind::Block(body) => self.surely_waits(body, may_call),
            StmtKind::Loop(_) => false,
            _ => contains(self.unit, slice::from_ref(stmt), |node| match node {
                Node::Expr(expr) => match self.unit[expr].kind {
                    ExprKind::Call(callee, _) => {
                        may_call && self.surely_waits(body_of(self.unit, callee), false)
                    }
                    _ => self.plan.is_wait(self.unit, node),
                },
                Node::Stmt(_) => false,
            }),
        })
    }
}
