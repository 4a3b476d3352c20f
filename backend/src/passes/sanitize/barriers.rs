//! What orders the accesses of work-items: barriers, and fences beside atomics.

use std::collections::HashSet;
use std::{mem, slice};

use clasp_frontend::ir::{BinaryOp, BuiltinId, Effect, Scalar, Type};
use clasp_frontend::lint::Lint;

use super::Sanitizer;
use super::objects::Objects;
use crate::lir::{
    Block, CallGraph, Callee, Expr, ExprKind, FuncId, Home, Probe, Routine, Stmt, StmtKind,
    contains,
};
use crate::shadow::how;

/// How a kernel synchronises, and which of that must be followed.
#[derive(Default)]
pub struct Synchronisation {
    has_barriers: bool,
    has_sub_group_barriers: bool,
    has_copies: bool,
    /// Whether it both releases memory and reads atomics.
    hands_over: bool,
    /// Whether work-items can tell each other of a handover by other means than a barrier of the
    /// group. Then it counts for the whole group, and for the whole time between two barriers.
    has_collectives: bool,
    /// Whether anything is watched for races, which needs a clock.
    keeps_time: bool,
    /// The functions that lead to a barrier, if part of a group may miss one.
    waiting: HashSet<FuncId>,
}

fn calls(stmt: &Stmt, ids: &[BuiltinId]) -> bool {
    stmt.builtin().is_some_and(|it| ids.contains(&it.id))
}

fn has_effect(stmt: &Stmt, effect: Effect) -> bool {
    stmt.builtin().is_some_and(|it| it.effect == effect)
}

fn is_group_barrier(stmt: &Stmt) -> bool {
    calls(stmt, &[BuiltinId::barrier, BuiltinId::work_group_barrier])
}

/// Whether it is inline assembly with one of these instructions.
fn has_instruction(stmt: &Stmt, names: &[&str]) -> bool {
    matches!(&stmt.kind, StmtKind::Assembly(it) if names.iter().any(|name| it.template.contains(name)))
}

/// If `stmt` is a vendor's own barrier for a sub-group, the most work-items that one has there.
fn vendors_barrier(stmt: &Stmt) -> Option<u32> {
    let of_amd = calls(stmt, &[BuiltinId::__builtin_amdgcn_wave_barrier]).then_some(64);
    of_amd.or(has_instruction(stmt, &["bar.warp.sync"]).then_some(32))
}

fn fences_writes(stmt: &Stmt) -> bool {
    stmt.is_fence() && !calls(stmt, &[BuiltinId::read_mem_fence])
}

impl Synchronisation {
    pub(super) fn new(sanitizer: &Sanitizer<'_>) -> Self {
        let (module, mut sync) = (&*sanitizer.module, Self::default());
        let (mut releases, mut acquires) = (false, false);
        for function in &module.functions {
            function.walk(&mut |stmt| {
                sync.has_barriers |= has_effect(stmt, Effect::WorkGroup);
                sync.has_sub_group_barriers |=
                    calls(stmt, &[BuiltinId::sub_group_barrier]) || vendors_barrier(stmt).is_some();
                sync.has_collectives |= has_effect(stmt, Effect::SubGroup)
                    || (has_effect(stmt, Effect::WorkGroup) && !is_group_barrier(stmt))
                    || has_instruction(stmt, &["shfl", "vote"])
                    || vendors_barrier(stmt).is_some();
                releases |= sanitizer.releases(stmt);
                acquires |= sanitizer.acquires(stmt);
            });
        }
        sync.has_copies = sanitizer.has_copies;
        sync.hands_over = releases && acquires;
        if module.may_diverge && sanitizer.checks(Lint::DivergentBarrier) {
            let waits = |stmt: &Stmt| has_effect(stmt, Effect::WorkGroup);
            sync.waiting = CallGraph::new(module).reaching(module, &waits);
        }
        sync
    }

    /// The flags of [`how`] for local or global memory.
    pub fn how(&self, is_local: bool) -> u32 {
        let keeps_earlier =
            self.has_sub_group_barriers || self.hands_over || (self.has_barriers && !is_local);
        (u32::from(is_local) * how::IS_LOCAL)
            | (u32::from(keeps_earlier) * how::KEEPS_EARLIER)
            | (u32::from(self.hands_over) * how::HANDS_OVER)
            | (u32::from(self.has_sub_group_barriers) * how::HAS_SUB_GROUPS)
            | (u32::from(self.has_copies) * how::HAS_COPIES)
    }

    /// Leaves out what the `objects` do not need, and notes the rest in the plan.
    pub(super) fn settle(&mut self, sanitizer: &mut Sanitizer<'_>, objects: &Objects) {
        self.keeps_time = objects.all.iter().any(|object| object.has_cells);
        self.hands_over &= self.keeps_time;
        let plan = &mut sanitizer.plan;
        plan.has_barriers = self.has_barriers;
        plan.has_sub_group_barriers = self.has_sub_group_barriers;
        plan.counts_releases = self.hands_over && !self.has_collectives;
        plan.has_rows = self.hands_over || !self.waiting.is_empty();
        if !self.waiting.is_empty() {
            let end = sanitizer.site(None, None);
            let arrive = sanitizer.arrive(end, true);
            sanitizer.epilogue.push(arrive);
        }
    }
}

impl Sanitizer<'_> {
    /// Whether `stmt` makes earlier accesses visible to whoever sees a later atomic.
    fn releases(&self, stmt: &Stmt) -> bool {
        let (StmtKind::Call(call), Some(builtin)) = (&stmt.kind, stmt.builtin()) else {
            return has_instruction(stmt, &["membar", "fence."]);
        };
        let types = &self.module.types;
        let object = call.arguments.first().and_then(|it| types.pointee(it.ty));
        let has_order = builtin.accesses.first().is_some_and(|it| it.writes)
            && object.is_some_and(|it| matches!(types[it.ty], Type::Atomic(_) | Type::AtomicFlag));
        let named = |prefix| call.arguments.iter().find_map(|it| it.name_after(prefix));
        let is_weak = matches!(named("memory_order_"), Some("relaxed" | "acquire"));
        let is_wide = named("memory_scope_").is_some_and(|scope| scope.contains("device"));
        ((fences_writes(stmt) || has_order) && !is_weak) || (is_group_barrier(stmt) && is_wide)
    }

    fn acquires(&self, stmt: &Stmt) -> bool {
        has_effect(stmt, Effect::Atomic) && self.is_used(stmt)
    }

    fn arrive(&mut self, site: u32, ends: bool) -> Stmt {
        let arguments = vec![self.module.uint(site), self.module.int(ends, Scalar::Int)];
        self.probe(Probe::Arrive, None, arguments)
    }

    /// Makes the calls and the rounds of loops that lead to a barrier a part of each arrival there.
    /// `rounds` stands for those of the loops around `block`.
    pub(super) fn tell_arrivals_apart(
        &mut self,
        sync: &Synchronisation,
        block: &mut Block,
        rounds: Option<&Expr>,
    ) {
        let is_call = |stmt: &Stmt| stmt.function().is_some_and(|id| sync.waiting.contains(&id));
        let waits = |stmt: &Stmt| is_call(stmt) || has_effect(stmt, Effect::WorkGroup);
        if sync.waiting.is_empty() || !contains(block, &waits) {
            return;
        }
        for mut stmt in mem::take(block) {
            let mut context = rounds.cloned();
            let mut add = |step: Expr| {
                let sum = context.take().into_iter();
                context = Some(sum.fold(step, |a, b| a.binary(BinaryOp::Add, b)));
            };
            if is_call(&stmt) {
                add(self.step(&stmt));
            } else if matches!(stmt.kind, StmtKind::Loop(_))
                && contains(slice::from_ref(&stmt), &waits)
            {
                let step = self.step(&stmt);
                let counter = self.module.register("rounds", step.ty, Home::Function);
                add(self.module.read(counter));
                block.push(StmtKind::Assign(counter, self.module.uint(0)).into());
                if let StmtKind::Loop(repeat) = &mut stmt.kind {
                    let next = self.module.read(counter).binary(BinaryOp::Add, step);
                    repeat.step.push(StmtKind::Assign(counter, next).into());
                }
            }
            stmt.blocks_mut(&mut |inner| self.tell_arrivals_apart(sync, inner, context.as_ref()));
            // The context is moved back at once, so that no jump can pass over that.
            match context.filter(|_| waits(&stmt)) {
                Some(step) => {
                    let back = self.module.uint(0).binary(BinaryOp::Subtract, step.clone());
                    let [enter, leave] =
                        [step, back].map(|it| self.probe(Probe::MoveContext, None, vec![it]));
                    block.extend([enter, stmt, leave]);
                }
                None => block.push(stmt),
            }
        }
    }

    /// An odd number for `stmt`. The multiplier keeps the sums of different ones apart.
    fn step(&mut self, stmt: &Stmt) -> Expr {
        let site = self.site(Some(stmt), None);
        self.module.uint(site.wrapping_mul(0x9e37_79b9) >> 16 | 1)
    }

    /// A barrier that orders all memory.
    pub(super) fn barrier(&mut self) -> Stmt {
        let arguments = vec![self.both_fences()];
        let barrier = self.module.overload(BuiltinId::barrier, &arguments);
        Stmt::call(None, Callee::Builtin(barrier), arguments)
    }

    fn both_fences(&mut self) -> Expr {
        let (int, uint) = (
            self.module.scalar(Scalar::Int),
            self.module.scalar(Scalar::UInt),
        );
        let [local, global] = ["CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"]
            .map(|name| Expr::new(ExprKind::Named(name), int));
        local.binary(BinaryOp::Or, global).convert(uint)
    }

    /// Adds `stmt`, with what follows its part in ordering work-items.
    pub(super) fn synchronise(&mut self, sync: &Synchronisation, mut stmt: Stmt, out: &mut Block) {
        for (probe, applies) in [
            (Probe::Release, self.releases(&stmt)),
            (Probe::Acquire, self.acquires(&stmt)),
        ] {
            if sync.hands_over && applies {
                let is_own = self.module.int(self.plan.counts_releases, Scalar::Int);
                out.push(self.probe(probe, None, vec![is_own]));
            }
        }
        let is_of_sub_group = calls(&stmt, &[BuiltinId::sub_group_barrier]);
        let mut flags = None;
        if (is_group_barrier(&stmt) || is_of_sub_group || fences_writes(&stmt))
            && let StmtKind::Call(call) = &mut stmt.kind
        {
            // The shadow of local memory is global, so it needs both fences.
            let written = flags.insert(call.arguments[0].take());
            call.arguments[0] = written.clone().binary(BinaryOp::Or, self.both_fences());
        }
        if has_effect(&stmt, Effect::WorkGroup) && !(sync.waiting.is_empty() && flags.is_none()) {
            let site = self.site(Some(&stmt), None);
            if !sync.waiting.is_empty() {
                out.push(self.arrive(site, false));
                // The other functions of a group need not hold anyone back.
                out.extend(flags.is_none().then(|| self.barrier()));
            }
            if let Some(flags) = flags.filter(|_| sync.keeps_time) {
                let site = self.module.uint(site);
                out.push(self.probe(Probe::Pass, None, vec![site, flags]));
            }
        } else if let Some(flags) = flags.filter(|_| sync.keeps_time && is_of_sub_group) {
            let [position, size] = [
                BuiltinId::get_sub_group_local_id,
                BuiltinId::get_sub_group_size,
            ]
            .map(|id| self.module.builtin(id, Vec::new(), flags.ty));
            out.push(self.probe(Probe::PassSubGroup, None, vec![flags, position, size]));
        } else if let Some(size) = vendors_barrier(&stmt).filter(|_| sync.keeps_time) {
            let size = self.module.uint(size);
            let item = Routine::Probe(Probe::Item).call(Vec::new(), self.ulong());
            let position = item
                .convert(size.ty)
                .binary(BinaryOp::Remainder, size.clone());
            let arguments = vec![self.both_fences(), position, size];
            out.push(self.probe(Probe::PassSubGroup, None, arguments));
        }
        out.push(stmt);
    }
}
