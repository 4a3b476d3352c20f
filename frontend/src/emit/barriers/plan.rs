//! Which functions must be printed in steps, and which statements need only fences.

use std::collections::HashSet;
use std::ptr;

use super::shape::{contains, expr_contains, outside};
use super::survey::{Flaw, survey};
use super::tangle::is_tangled;
use crate::emit::reached::Reached;
use crate::ir::{Effect, ExprId, ExprKind, FunctionId, Node, Stmt, StmtKind, Type, Unit};

/// The default leaves everything as it is written.
#[derive(Default)]
pub struct Plan {
    /// The functions that have a barrier, also in what they call.
    waiting: HashSet<FunctionId>,
    /// The labels and `case`s of tangled functions. They count as barriers, so that no jump to
    /// them is printed as one.
    knots: HashSet<*const Stmt>,
    pub stepped: HashSet<FunctionId>,
    /// Those and their callers, which lend them local memory to vote in.
    pub voting: HashSet<FunctionId>,
    /// The waiting functions that reach a loop to which PoCL must add no barrier.
    pub with_stray_loops: HashSet<FunctionId>,
    /// The loops and branches that get fences, unless their function is stepped.
    pub fenced: HashSet<*const Stmt>,
}

impl Plan {
    /// Checks are branches, so in a twin any loop may stray. Unless groups are known to be whole at
    /// each barrier, so may any barrier.
    pub fn new(unit: &Unit, reached: &Reached, is_twin: bool, groups_are_whole: bool) -> Self {
        let mut plan = Plan::default();
        if !reached.has_barrier {
            return plan;
        }
        plan.waiting = reached.with_callers(&|id| plan.waits(unit, unit[id].statements()));
        for id in reached.with_callees(&plan.waiting) {
            if is_tangled(unit, unit[id].statements()) {
                for stmt in outside(unit, unit[id].statements(), &|_| false) {
                    if let StmtKind::Label(_) | StmtKind::Case(_) = stmt.kind {
                        plan.knots.insert(stmt);
                    }
                }
            }
        }
        if !plan.knots.is_empty() {
            plan.waiting = reached.with_callers(&|id| plan.waits(unit, unit[id].statements()));
        }

        let mut flaws = vec![Flaw::None; unit.functions.len()];
        for (id, body) in reached.functions() {
            // Nothing is known of the places that call a function without a barrier.
            let is_whole = groups_are_whole && plan.waiting.contains(&id);
            flaws[id.0 as usize] = survey(unit, &mut plan, &unit[id], body.is_called(), is_whole);
        }
        let reaching = |flaw| reached.with_callers(&|id| flaws[id.0 as usize] >= flaw);
        plan.with_stray_loops = reaching(if is_twin { Flaw::None } else { Flaw::StrayLoop });
        plan.with_stray_loops.retain(|id| plan.waiting.contains(id));

        plan.stepped = reached.with_callees(&reaching(Flaw::StrayBarrier));
        plan.stepped.retain(|id| plan.waiting.contains(id));
        plan.voting = reached.with_callers(&|id| plan.stepped.contains(&id));
        plan
    }

    /// Whether `node` itself is a barrier, or a call that leads to one.
    pub fn is_wait(&self, unit: &Unit, node: Node<'_>) -> bool {
        let expr = match node {
            Node::Stmt(stmt) => return self.knots.contains(&ptr::from_ref(stmt)),
            Node::Expr(expr) => expr,
        };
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
        contains(unit, body, &|node| self.is_wait(unit, node))
    }

    pub fn expr_waits(&self, unit: &Unit, expr: ExprId) -> bool {
        expr_contains(unit, expr, &|node| self.is_wait(unit, node))
    }
}
