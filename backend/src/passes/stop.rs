//! Ends the loops that a fault could make endless.
//!
//! A bad read gives zero, so a search that runs past the end of its buffer may never find what it
//! looks for. Each loop whose end depends on such a value therefore polls, now and then, whether
//! this work-item or any other has faulted. If so, the work-item *stops*: it leaves the loop, which
//! breaks what proofs took to hold there, and so runs on to its end without touching memory.

use std::collections::HashSet;
use std::mem;

use clasp_frontend::ir::{BinaryOp, CompareOp, Effect, Scalar, Space, Type};

use super::guard::{fault_site, only_if};
use crate::lir::{
    Block, CallGraph, Expr, ExprKind, Flow, FuncId, Function, Home, Label, Loop, Module, Node,
    Place, Role, Routine, State, Stmt, StmtKind, VarId, contains, walk, walk_mut,
};
use crate::{Job, fault};

/// A loop polls once in so many rounds, which is a power of two.
const ROUNDS: u32 = 1024;

/// A loop that counts to a literal below this is over soon enough, whatever else ends it.
const MOST_FIXED_ROUNDS: i128 = 1 << 16;

pub fn run(module: &mut Module, job: &Job<'_>) {
    if let Some(site) = fault_site(module) {
        let effects = FaultEffects::new(module, job);
        if !effects.stopping.is_empty() {
            module.edit(&mut |module, id, function| {
                Stop::new(module, &effects, &site, id, function).function(function)
            });
        }
    }
    for function in &mut module.functions {
        walk_mut(&mut function.body, &mut |stmt| {
            if let StmtKind::Loop(repeat) = &mut stmt.kind {
                repeat.survives_faults = true;
            }
        });
    }
}

/// When a loop must poll.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Polls {
    Never,
    /// It counts to a bound that it cannot miss, but a fault may have made that huge.
    AtStart,
    InRounds,
}

struct FaultEffects {
    /// What a fault can change.
    after_fault: HashSet<Node>,
    /// What can change once a work-item has stopped.
    after_stop: HashSet<Node>,
    /// Whether work-items have a way to hand values to each other.
    communicates: bool,
    /// The functions that may stop, that may wait, and that may touch memory.
    stopping: HashSet<FuncId>,
    waiting: HashSet<FuncId>,
    touching: HashSet<FuncId>,
}

impl FaultEffects {
    fn new(module: &Module, job: &Job<'_>) -> Self {
        let (calls, flow) = (CallGraph::new(module), Flow::with_control(module));
        let touching = calls.reaching(module, &Stmt::is_access);
        let written = Flow::of_data(module).downstream(written_parameters(module, job));
        let (mut by_fault, mut by_stop) = (Vec::new(), vec![Node::PrivateMemory]);
        let mut communicates = false;
        for function in &module.functions {
            function.walk(&mut |stmt| {
                let effect = stmt.builtin().map(|builtin| builtin.effect);
                let is_collective = matches!(
                    effect,
                    Some(Effect::Atomic | Effect::WorkGroup | Effect::SubGroup)
                );
                communicates |= is_collective;
                let (mut is_shared, mut is_dropped) = (is_collective, false);
                stmt.places(&mut |place| is_shared |= place.ty.space == Space::Local);
                stmt.walk_exprs(&mut |expr| {
                    is_shared |= module.fat_pointer(Space::Local) == Some(expr.ty)
                        || expr.register().is_some_and(|var| {
                            written.contains(&Node::Register(var))
                                && module.types.holds_pointer(expr.ty)
                        });
                    is_dropped |= [Space::Private, Space::Generic]
                        .map(|space| module.fat_pointer(space))
                        .contains(&Some(expr.ty));
                });
                let is_checked = !stmt.only_if.is_empty();
                let result = stmt.target().map(|var| module.node(var));
                let is_read = matches!(stmt.kind, StmtKind::Load(..)) || effect.is_some();
                by_fault.extend(result.filter(|_| is_checked || (is_read && is_shared)));
                by_fault.extend(
                    (is_checked && stmt.is_access() && is_dropped).then_some(Node::PrivateMemory),
                );
                let is_skipped =
                    stmt.is_access() || stmt.function().is_some_and(|id| touching.contains(&id));
                by_stop.extend(result.filter(|_| is_skipped));
            });
        }
        by_stop.extend(&by_fault);
        let mut effects = FaultEffects {
            after_fault: flow.downstream(by_fault),
            after_stop: flow.downstream(by_stop),
            communicates,
            stopping: HashSet::new(),
            waiting: calls.reaching(module, &Stmt::is_barrier),
            touching,
        };
        let stops = |&id: &FuncId| {
            let is_loop =
                |stmt: &Stmt| effects.polls(module, stmt, &effects.after_fault) != Polls::Never;
            contains(&module[id].body, &is_loop) || !effects.jumps_back(id, &module[id]).is_empty()
        };
        let stopping = calls.with_callers((0..module.functions.len()).map(FuncId).filter(stops));
        effects.stopping = stopping;
        effects
    }

    /// The labels to which a `goto` leads back, if faults can change where those of `function` lead.
    fn jumps_back(&self, id: FuncId, function: &Function) -> HashSet<Label> {
        let (mut passed, mut found) = (HashSet::new(), HashSet::new());
        if self.after_stop.contains(&Node::Jumps(id)) {
            walk(&function.body, &mut |stmt| match stmt.kind {
                StmtKind::Label(label) => _ = passed.insert(label),
                StmtKind::Goto(label) if passed.contains(&label) => _ = found.insert(label),
                _ => {}
            });
        }
        found
    }

    /// When `stmt`, if it is a loop, must poll, given the values that may have `changed`.
    fn polls(&self, module: &Module, stmt: &Stmt, changed: &HashSet<Node>) -> Polls {
        let StmtKind::Loop(repeat) = &stmt.kind else {
            return Polls::Never;
        };
        if !changed.contains(&Node::Choice(stmt.id)) {
            return Polls::Never;
        }
        let Some((counter, bound)) = counter_and_bound(module, repeat) else {
            return Polls::InRounds;
        };
        let is_narrow = module.types.layout(module[counter].ty.ty).size <= 4;
        let is_fixed = bound
            .literal()
            .is_some_and(|bound| bound.abs() < MOST_FIXED_ROUNDS);
        let leaves = |stmt: &Stmt| {
            matches!(
                stmt.kind,
                StmtKind::Break | StmtKind::Return(_) | StmtKind::Goto(_)
            )
        };
        if is_fixed && is_narrow {
            Polls::Never
        } else if contains(&repeat.body, &leaves)
            || contains(&repeat.head, &|stmt| !stmt.only_if.is_empty())
        {
            Polls::InRounds
        } else if is_narrow || !self.communicates {
            Polls::AtStart
        } else {
            Polls::InRounds
        }
    }
}

/// The parameters of entry points through which a kernel may write.
fn written_parameters(module: &Module, job: &Job<'_>) -> Vec<Node> {
    let mut written = Vec::new();
    for function in &module.functions {
        if let Role::Entry(index) = function.role {
            let uses = function
                .parameters
                .iter()
                .zip(&job.kernels[index].parameters);
            written.extend(
                uses.filter(|(_, usage)| usage.may_write)
                    .map(|(&var, _)| module.node(var)),
            );
        }
    }
    written
}

/// The counter of a loop that steps by one towards a bound which it cannot pass, and that bound.
fn counter_and_bound<'a>(module: &Module, repeat: &'a Loop) -> Option<(VarId, &'a Expr)> {
    let ExprKind::Compare(comparison, sides) = &repeat.test.as_ref()?.kind else {
        return None;
    };
    let (counter, bound) = (sides[0].register()?, &sides[1]);
    let sets_counter = |stmt: &Stmt| stmt.target() == Some(counter);
    let mut steps = repeat
        .step
        .iter()
        .filter(|stmt| contains(std::slice::from_ref(stmt), &sets_counter));
    let (StmtKind::Assign(_, next), None) = (&steps.next()?.kind, steps.next()) else {
        return None;
    };
    let ExprKind::Binary(op, _, terms) = &next.kind else {
        return None;
    };
    let Type::Scalar(scalar) = module.types[next.ty] else {
        return None;
    };
    let (least, most) = scalar.range();
    let ends = match (op, comparison) {
        (BinaryOp::Add, CompareOp::Less) | (BinaryOp::Subtract, CompareOp::Greater) => true,
        (BinaryOp::Add, CompareOp::LessEqual) => bound.literal().is_some_and(|last| last < most),
        (BinaryOp::Subtract, CompareOp::GreaterEqual) => {
            bound.literal().is_some_and(|last| last > least)
        }
        _ => false,
    };
    let is_counted = terms[0].register() == Some(counter) && terms[1].literal() == Some(1);
    let is_left_alone =
        !contains(&repeat.head, &sets_counter) && !contains(&repeat.body, &sets_counter);
    (ends && is_counted && is_left_alone && !repeat.tests_last).then_some((counter, bound))
}

/// Rewrites one function.
struct Stop<'a> {
    module: &'a mut Module,
    effects: &'a FaultEffects,
    /// The place that is not zero after a fault, and the one that is not after a stop.
    site: &'a Place,
    stopped: Place,
    /// The register that counts the rounds of all of the function's loops.
    rounds: VarId,
    jumps_back: HashSet<Label>,
    result: Option<Expr>,
    /// Whether a work-item may have stopped by the time that it comes here.
    is_late: bool,
}

impl<'a> Stop<'a> {
    fn new(
        module: &'a mut Module,
        effects: &'a FaultEffects,
        site: &'a Place,
        id: FuncId,
        function: &Function,
    ) -> Self {
        let uint = module.scalar(Scalar::UInt);
        let stopped = module.state(State::Stopped, uint);
        let has_labels = contains(&function.body, &|stmt| {
            matches!(stmt.kind, StmtKind::Label(_))
        });
        Stop {
            stopped: module.place(stopped),
            rounds: module.register("rounds", uint, Home::Function),
            jumps_back: effects.jumps_back(id, function),
            result: (module.types[function.result] != Type::Void)
                .then(|| Expr::zero(function.result)),
            // A work-item that has stopped skips calls, but not those that lead to a barrier.
            is_late: (!function.is_entry() && effects.waiting.contains(&id))
                || (has_labels && effects.stopping.contains(&id)),
            module,
            effects,
            site,
        }
    }

    fn function(mut self, function: &mut Function) {
        self.block(&mut function.body);
        if function.is_entry() {
            self.raise_alarm(&mut function.epilogue);
        }
    }

    fn load(&mut self, place: Place, out: &mut Block) -> Expr {
        let value = self.module.temporary(place.ty.ty);
        out.push(StmtKind::Load(value, place).into());
        self.module.read(value)
    }

    /// Tells the other work-items if this one has faulted. They may be waiting for it.
    fn raise_alarm(&mut self, out: &mut Block) {
        let (site, record) = (
            self.load(self.site.clone(), out),
            fault::record(self.module),
        );
        out.push(Stmt::when(
            site,
            [Routine::Alarm.run(None, vec![self.module.read(record)])],
        ));
    }

    /// Whether the work-item has faulted or stopped.
    fn has_failed(&mut self, out: &mut Block) -> Expr {
        let site = self.load(self.site.clone(), out);
        site.binary(BinaryOp::Or, self.load(self.stopped.clone(), out))
    }

    fn stop(&mut self) -> Stmt {
        StmtKind::Store(self.stopped.clone(), self.module.uint(1)).into()
    }

    /// Counts a round, and now and then stops and takes `leave` if the launch has failed.
    fn poll(&mut self, leave: StmtKind, out: &mut Block) {
        let (rounds, last) = (self.module.read(self.rounds), self.module.uint(ROUNDS - 1));
        let next = rounds.clone().binary(BinaryOp::Add, self.module.uint(1));
        out.push(StmtKind::Assign(self.rounds, next).into());

        let (alarm, record) = (self.module.temporary(last.ty), fault::record(self.module));
        let mut polling = vec![Routine::IsAlarmed.run(Some(alarm), vec![self.module.read(record)])];
        let has_failed = self
            .has_failed(&mut polling)
            .binary(BinaryOp::Or, self.module.read(alarm));
        // The loops around this one then poll in their next round.
        let at_once = StmtKind::Assign(self.rounds, last.clone());
        polling.push(Stmt::when(
            has_failed,
            [self.stop(), at_once.into(), leave.into()],
        ));
        let is_due = self.module.not(rounds.binary(BinaryOp::And, last));
        out.push(Stmt::when(is_due, polling));
    }

    fn polls(&self, stmt: &Stmt) -> Polls {
        match self
            .effects
            .polls(self.module, stmt, &self.effects.after_fault)
        {
            Polls::Never
                if self.is_late
                    && self
                        .effects
                        .polls(self.module, stmt, &self.effects.after_stop)
                        != Polls::Never =>
            {
                Polls::AtStart
            }
            polls => polls,
        }
    }

    fn may_stop(&self, stmt: &Stmt) -> bool {
        stmt.function()
            .is_some_and(|id| self.effects.stopping.contains(&id))
            || self
                .effects
                .polls(self.module, stmt, &self.effects.after_fault)
                != Polls::Never
    }

    fn block(&mut self, block: &mut Block) {
        for stmt in mem::take(block) {
            self.statement(stmt, block);
        }
    }

    fn statement(&mut self, mut stmt: Stmt, out: &mut Block) {
        let effects = self.effects;
        let calls =
            |functions: &HashSet<FuncId>| stmt.function().is_some_and(|id| functions.contains(&id));
        let waits = stmt.is_barrier() || calls(&effects.waiting);
        let is_skipped = stmt.is_access()
            || (!waits
                && stmt.function().is_some()
                && (calls(&effects.touching) || calls(&effects.stopping)));
        let may_stop = calls(&effects.stopping);
        if waits {
            let changed = if self.is_late {
                &effects.after_stop
            } else {
                &effects.after_fault
            };
            self.module.may_diverge |= changed.contains(&Node::Reached(stmt.id));
            self.raise_alarm(out);
        }
        if is_skipped && self.is_late {
            let stopped = self.load(self.stopped.clone(), out);
            let runs = self.module.not(stopped);
            let register = self.module.register("runs", runs.ty, Home::Temporary);
            out.push(StmtKind::Assign(register, runs).into());
            only_if(self.module, &mut stmt, vec![register]);
        }
        self.is_late |= may_stop;
        match &mut stmt.kind {
            StmtKind::Loop(_) => return self.repeat(stmt, out),
            StmtKind::Goto(label) if self.jumps_back.contains(label) => {
                self.poll(StmtKind::Return(self.result.clone()), out);
                self.module.may_diverge = true;
            }
            _ => stmt.blocks_mut(&mut |inner| self.block(inner)),
        }
        out.push(stmt);
    }

    fn repeat(&mut self, mut stmt: Stmt, out: &mut Block) {
        let mut stops_within = false;
        stmt.blocks(&mut |inner| stops_within |= contains(inner, &|stmt| self.may_stop(stmt)));
        self.is_late |= stops_within;
        let polls = match self.polls(&stmt) {
            // It may then have started before the stop that makes it endless.
            Polls::AtStart if stops_within => Polls::InRounds,
            polls => polls,
        };
        let was_late = self.is_late;
        self.is_late &= polls != Polls::AtStart;
        stmt.blocks_mut(&mut |inner| self.block(inner));
        self.is_late |= was_late || polls != Polls::Never;
        let waits = |stmt: &Stmt| {
            stmt.is_barrier()
                || stmt
                    .function()
                    .is_some_and(|id| self.effects.waiting.contains(&id))
        };
        self.module.may_diverge |=
            polls != Polls::Never && contains(std::slice::from_ref(&stmt), &waits);
        match (polls, &mut stmt.kind) {
            (Polls::InRounds, StmtKind::Loop(repeat)) => {
                let mut head = Vec::new();
                self.poll(StmtKind::Break, &mut head);
                repeat.head.splice(..0, head);
            }
            (Polls::AtStart, _) => {
                let (has_failed, span) = (self.has_failed(out), stmt.span);
                stmt = Stmt::from(StmtKind::If(has_failed, vec![self.stop()], vec![stmt])).at(span);
            }
            _ => {}
        }
        out.push(stmt);
    }
}
