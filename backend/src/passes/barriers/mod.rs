//! Gives barriers the shapes that the driver runs safely.
//!
//! A CPU driver runs the code between two barriers as a loop over the group. If part of a group
//! misses a barrier, it runs on with the stale values of others. PoCL goes wrong even where whole
//! groups agree: wherever code that has passed a barrier meets code that has not, it copies the rest
//! of the kernel for each way in, and sends all work-items into the copy that the first one took.
//! So in `if (n) { barrier(…); if (l > 1) return; } y[l] = 1;` it writes for every `l`. It also adds
//! barriers of its own to loops, which does the same harm to a loop under a condition. On a GPU, the
//! parts of a warp that wait at different barriers can hang, or share registers that each takes for its own.
//!
//! There are two remedies. *Fences* are extra barriers around a loop or a branch that whole groups
//! enter and leave. A function for which those are not enough is *predicated*: every work-item goes
//! through every barrier, and skips the code between them that is not on its way.

mod copies;
mod cycles;
mod endless;
mod fences;
mod irreducible;
mod predicate;
mod sizes;
mod spacers;
mod survey;

use std::collections::HashSet;

use clasp_frontend::ir::Scalar;

use crate::Job;
use crate::lir::{
    CallGraph, Expr, FuncId, Module, Role, Routine, Stmt, StmtId, StmtKind, contains, walk,
    walk_mut,
};
use survey::Flaw;

#[derive(Default)]
struct BarrierPlan {
    needs_fences: bool,
    /// The functions that have a barrier, also in what they call.
    waiting: HashSet<FuncId>,
    /// The labels and `case`s of functions with an irreducible loop. They count as barriers, so that
    /// no jump to them stays one.
    jump_targets: HashSet<StmtId>,
    predicated: HashSet<FuncId>,
    /// The functions that reach a loop to which the driver must add no barrier.
    with_divergent_loops: HashSet<FuncId>,
    /// The loops and branches that get fences, unless their function is predicated.
    fenced: HashSet<StmtId>,
    /// The functions that the driver must be able to vectorise, since its vectors are their sub-groups.
    vectorised: HashSet<FuncId>,
}

pub fn run(module: &mut Module, job: &Job<'_>) {
    if job.quirks.breaks_at_divergent_copies || copies::are_unreliable(job) {
        copies::run(module, job);
    }
    let plan = BarrierPlan::new(module, job);
    let near_barriers = CallGraph::new(module).with_callees(plan.waiting.iter().copied());
    module.edit(&mut |module, id, function| {
        if plan.predicated.contains(&id) {
            let may_end = function.is_entry() && !job.quirks.breaks_at_divergent_barriers;
            predicate::run(module, &plan, function, may_end);
        } else if plan.waiting.contains(&id) {
            fences::run(module, &plan, &mut function.body);
            walk_mut(&mut function.body, &mut |stmt| {
                if let (true, StmtKind::Call(call)) = (plan.calls_predicated(stmt), &mut stmt.kind)
                {
                    call.arguments.push(Expr::zero(module.scalar(Scalar::UInt)));
                }
            });
        }
        if plan.vectorised.contains(&id) {
            endless::run(module, &plan, &mut function.body, false);
        }
        let must_end = match function.is_entry() {
            true => job.quirks.crashes_on_endless_kernels,
            false => job.quirks.breaks_on_endless_helpers,
        };
        if plan.needs_fences && near_barriers.contains(&id) {
            sizes::run(module, &mut function.body);
            endless::run(module, &plan, &mut function.body, must_end);
            spacers::run(module, &plan, &mut function.body);
        } else if must_end && !(plan.needs_fences && function.is_entry()) {
            // A driver that needs fences minds an endless kernel only if that has a barrier.
            endless::let_return(module, &plan, function);
        }
        let has_divergent_loop =
            job.quirks.adds_barriers_to_any_loop || plan.with_divergent_loops.contains(&id);
        if function.is_entry() && has_divergent_loop {
            let numbers = [(); 2]
                .map(|()| module.unique())
                .map(|number| module.uint(number));
            function
                .body
                .insert(0, Routine::Diverge.run(None, numbers.into()));
        }
    });
    module.may_diverge = false;
}

impl BarrierPlan {
    fn new(module: &Module, job: &Job<'_>) -> Self {
        let calls = CallGraph::new(module);
        let mut plan = BarrierPlan {
            needs_fences: job.quirks.follows_first_work_item,
            waiting: calls.reaching(module, &Stmt::is_barrier),
            ..BarrierPlan::default()
        };
        if !plan.needs_fences {
            let needs_vectors = |id: &FuncId| {
                job.quirks.aborts_on_scalar_sub_groups
                    && matches!(module[*id].role, Role::Entry(at) if job.kernels[at].reach.has_sub_groups)
            };
            let entries = (0..module.functions.len()).map(FuncId);
            plan.vectorised = calls.with_callees(entries.filter(needs_vectors));
            plan.find_jump_targets(module, &calls, plan.vectorised.clone());
            if module.may_diverge || !plan.jump_targets.is_empty() {
                plan.predicated.clone_from(&plan.waiting);
            }
            return plan;
        }
        plan.find_jump_targets(module, &calls, plan.waiting.clone());
        if plan.waiting.is_empty() {
            return plan;
        }

        let ids = (0..module.functions.len()).map(FuncId);
        let flaws: Vec<_> = (ids.clone())
            .map(|id| {
                // Nothing is known of the places that call a function without a barrier.
                let is_whole = !module.may_diverge && plan.waiting.contains(&id);
                survey::run(module, &mut plan, &module[id].body, is_whole)
            })
            .collect();
        let reaching = |flaw| calls.with_callers(ids.clone().filter(|id| flaws[id.0] >= flaw));
        // A check is a branch, so in a twin only part of a group may come to any loop.
        let looping = reaching(if job.is_twin() {
            Flaw::None
        } else {
            Flaw::DivergentLoop
        });
        plan.with_divergent_loops = &looping & &plan.waiting;
        plan.predicated = &calls.with_callees(reaching(Flaw::DivergentBarrier)) & &plan.waiting;
        plan
    }

    /// Has the irreducible loops in these functions and their callees count as waiting.
    fn find_jump_targets(&mut self, module: &Module, calls: &CallGraph, within: HashSet<FuncId>) {
        for id in calls.with_callees(within) {
            if irreducible::is_irreducible(&module[id].body) {
                walk(&module[id].body, &mut |stmt| {
                    if let StmtKind::Label(_) | StmtKind::Case(_) = stmt.kind {
                        self.jump_targets.insert(stmt.id);
                    }
                });
            }
        }
        if !self.jump_targets.is_empty() {
            self.waiting = calls.reaching(module, &|stmt| self.is_wait(stmt));
        }
    }

    /// Whether `stmt` itself is a barrier, or a call that leads to one.
    fn is_wait(&self, stmt: &Stmt) -> bool {
        let is_target = matches!(stmt.kind, StmtKind::Label(_) | StmtKind::Case(_))
            && self.jump_targets.contains(&stmt.id);
        is_target
            || stmt.is_barrier()
            || stmt.function().is_some_and(|id| self.waiting.contains(&id))
    }

    fn waits(&self, block: &[Stmt]) -> bool {
        contains(block, &|stmt| self.is_wait(stmt))
    }

    fn calls_predicated(&self, stmt: &Stmt) -> bool {
        stmt.function()
            .is_some_and(|id| self.predicated.contains(&id))
    }
}

/// Calls `visit` on the `break`s and `continue`s that lead out of `block`.
fn exits(block: &[Stmt], visit: &mut dyn FnMut(&Stmt)) {
    fn within(block: &[Stmt], is_in_switch: bool, visit: &mut dyn FnMut(&Stmt)) {
        for stmt in block {
            match stmt.kind {
                StmtKind::Break if is_in_switch => {}
                StmtKind::Break | StmtKind::Continue => visit(stmt),
                StmtKind::Loop(_) => {}
                StmtKind::Switch(_, ref body) => within(body, true, visit),
                _ => stmt.blocks(&mut |inner| within(inner, is_in_switch, visit)),
            }
        }
    }
    within(block, false, visit);
}
