//! Ends the loops that a fault could make endless.
//!
//! A bad read gives zero, so a search that runs past the end of its buffer may never find what it
//! looks for. Each loop whose end depends on such a value therefore polls, now and then, whether
//! this work-item or any other has faulted. If so, the work-item *stops*: it leaves the loop, which
//! breaks what proofs took to hold there, and so runs on to its end without touching memory.

mod effects;

use std::collections::HashSet;
use std::mem;

use clasp_frontend::ir::{BinaryOp, BuiltinId, CompareOp, Scalar, Type};

pub(super) use self::effects::counter_and_bound;
use self::effects::{FaultEffects, MOST_FIXED_ROUNDS, Polls, touches_memory};
use super::guard::{fault_site, only_if};
use crate::lir::{
    Block, Expr, FuncId, Function, Home, Label, Loop, Module, Node, Place, Routine, State, Stmt,
    StmtKind, VarId, cases, contains, walk_mut,
};
use crate::{Job, fault};

/// A loop polls once in so many rounds, which is a power of two.
const ROUNDS: u32 = 1024;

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

/// What can make a loop endless.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Fault,
    /// Only an earlier stop. Such a loop must not stop a work-item that has merely faulted, since
    /// its callers do not expect that, and would go on to touch memory.
    Stop,
}

/// Whether a `goto` or a `switch` may lead into the middle of a loop.
fn is_entered(repeat: &Loop) -> bool {
    let mut found = contains(&repeat.body, &|it| matches!(it.kind, StmtKind::Label(_)));
    cases(&repeat.body, &mut |_| found = true);
    found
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

    /// Whether the work-item has stopped, or has faulted if that is the `cause`.
    fn has_failed(&mut self, cause: Cause, out: &mut Block) -> Expr {
        let site = (cause == Cause::Fault).then(|| self.load(self.site.clone(), out));
        let stopped = self.load(self.stopped.clone(), out);
        match site {
            Some(site) => site.binary(BinaryOp::Or, stopped),
            None => stopped,
        }
    }

    fn stop(&mut self) -> Stmt {
        StmtKind::Store(self.stopped.clone(), self.module.uint(1)).into()
    }

    /// Counts a round, and now and then stops and takes `leave` if the launch has failed.
    fn poll(&mut self, cause: Cause, leave: StmtKind, out: &mut Block) {
        let (rounds, last) = (self.module.read(self.rounds), self.module.uint(ROUNDS - 1));
        let next = rounds.clone().binary(BinaryOp::Add, self.module.uint(1));
        out.push(StmtKind::Assign(self.rounds, next).into());

        let mut polling = Vec::new();
        let alarm = (cause == Cause::Fault).then(|| {
            let (alarm, record) = (self.module.temporary(last.ty), fault::record(self.module));
            polling.push(Routine::IsAlarmed.run(Some(alarm), vec![self.module.read(record)]));
            self.module.read(alarm)
        });
        let has_failed = (alarm.into_iter())
            .fold(self.has_failed(cause, &mut polling), |own, alarm| {
                own.binary(BinaryOp::Or, alarm)
            });
        // The loops around this one then poll in their next round.
        let at_once = StmtKind::Assign(self.rounds, last.clone());
        polling.push(Stmt::when(
            has_failed,
            [self.stop(), at_once.into(), leave.into()],
        ));
        let is_due = self.module.not(rounds.binary(BinaryOp::And, last));
        out.push(Stmt::when(is_due, polling));
    }

    /// Whether another work-item's fault may have made a counted loop long. Only a long one pays
    /// for the atomic read.
    fn alarm_if_long(&mut self, repeat: &Loop, out: &mut Block) -> Expr {
        let module = &mut *self.module;
        let (counter, bound) = counter_and_bound(module, repeat).expect("the loop is counted");
        let most = module.uint(MOST_FIXED_ROUNDS as u32);
        let (uint, ends) = (most.ty, vec![module.read(counter), bound.clone()]);
        // Of a choice between two differences, LLVM makes an instruction that Oclgrind lacks.
        let [upper, lower] = [BuiltinId::max, BuiltinId::min]
            .map(|id| module.builtin(id, ends.clone(), bound.ty).convert(uint));
        let rounds = upper.binary(BinaryOp::Subtract, lower);
        let is_long = module.compare(rounds, CompareOp::Greater, most);
        let (alarm, record) = (module.temporary(uint), fault::record(module));
        let read = Routine::IsAlarmed.run(Some(alarm), vec![module.read(record)]);
        let clear = StmtKind::Assign(alarm, module.uint(0));
        out.extend([clear.into(), Stmt::when(is_long, [read])]);
        module.read(alarm)
    }

    fn polls(&self, stmt: &Stmt) -> (Polls, Cause) {
        let polls = |changed| self.effects.polls(self.module, stmt, changed);
        match polls(&self.effects.after_fault) {
            Polls::Never if self.is_late && polls(&self.effects.after_stop) != Polls::Never => {
                (Polls::AtStart, Cause::Stop)
            }
            polls => (polls, Cause::Fault),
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
        let is_skipped = touches_memory(&stmt) || (!waits && calls(&effects.skipped));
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
                self.poll(Cause::Fault, StmtKind::Return(self.result.clone()), out);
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
        let (mut polls, cause) = self.polls(&stmt);
        // A test at the start misses a stop within the loop, and a work-item that jumps into it.
        if polls == Polls::AtStart
            && (stops_within || matches!(&stmt.kind, StmtKind::Loop(it) if is_entered(it)))
        {
            polls = Polls::InRounds;
        }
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
                self.poll(cause, StmtKind::Break, &mut head);
                repeat.head.splice(..0, head);
            }
            (Polls::AtStart, StmtKind::Loop(repeat)) => {
                let (mut has_failed, span) = (self.has_failed(cause, out), stmt.span);
                if cause == Cause::Fault && self.effects.communicates {
                    let alarm = self.alarm_if_long(repeat, out);
                    has_failed = has_failed.binary(BinaryOp::Or, alarm);
                }
                stmt = Stmt::from(StmtKind::If(has_failed, vec![self.stop()], vec![stmt])).at(span);
            }
            _ => {}
        }
        out.push(stmt);
    }
}
