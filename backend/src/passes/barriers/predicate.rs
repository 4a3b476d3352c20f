//! Predicates a function, so that every work-item meets every barrier.
//!
//! A work-item that runs has a `skip` of zero. One that jumps across a barrier sets it to the number
//! of the *stop* where it wants to go on, and passes all before that. The code between two barriers
//! is a *run*, and stays as it is. A loop goes round until no work-item runs.

use std::collections::{HashMap, HashSet};
use std::mem;

use clasp_frontend::ir::{BinaryOp, BuiltinId, CompareOp, Scalar, Type};

use super::cycles::{self, Part};
use super::fences::fence;
use super::{BarrierPlan, exits};
use crate::lir::{
    Block, Callee, Expr, Function, Home, Label, Loop, Module, Routine, State, Stmt, StmtId,
    StmtKind, VarId, cases, rewrite, walk,
};

/// The stop at the end of the function. A stop's number is one more than its label's.
const RETURNED: Label = Label(0);

/// If a work-item `may_end`, a `return` stays. To skip to the next barrier would hold up the shuffles
/// of its warp, which wait for all that have not ended.
pub(super) fn run(module: &mut Module, plan: &BarrierPlan, function: &mut Function, may_end: bool) {
    let uint = module.scalar(Scalar::UInt);
    let home = if function.is_entry() {
        Home::Function
    } else {
        Home::Parameter
    };
    let skip = module.register("skip", uint, home);
    function
        .parameters
        .extend((home == Home::Parameter).then_some(skip));
    let has_result = module.types[function.result] != Type::Void;
    let mut this = Predicate {
        result: has_result.then(|| module.register("result", function.result, Home::Function)),
        module,
        plan,
        skip,
        may_end,
        stops: HashMap::new(),
        gotos: HashMap::new(),
        out: Vec::new(),
    };
    walk(&function.body, &mut |stmt| {
        if let StmtKind::Goto(label) = stmt.kind {
            *this.gotos.entry(label).or_default() += 1;
        }
    });
    let body = mem::take(&mut function.body);
    this.block(body);
    let result = this
        .result
        .map(|result| StmtKind::Return(Some(this.module.read(result))));
    this.out.extend(result.map(Stmt::from));
    function.body = this.out;
}

struct Predicate<'a> {
    module: &'a mut Module,
    plan: &'a BarrierPlan,
    skip: VarId,
    may_end: bool,
    result: Option<VarId>,
    /// The stop of each `break`, `continue` and `case` of a statement that waits.
    stops: HashMap<StmtId, Label>,
    /// How many `goto`s lead to each label.
    gotos: HashMap<Label, usize>,
    out: Block,
}

impl Predicate<'_> {
    fn nested(&mut self, add: impl FnOnce(&mut Self)) -> Block {
        let outer = mem::take(&mut self.out);
        add(self);
        mem::replace(&mut self.out, outer)
    }

    fn set_skip(&mut self, stop: Option<Label>) -> Stmt {
        StmtKind::Assign(
            self.skip,
            self.module.uint(stop.map_or(0, |stop| stop.0 + 1)),
        )
        .into()
    }

    fn compare_skip(&mut self, op: CompareOp, stop: Label) -> Expr {
        let number = self.module.uint(stop.0 + 1);
        self.module.compare(self.module.read(self.skip), op, number)
    }

    fn runs(&mut self) -> Expr {
        self.module.not(self.module.read(self.skip))
    }

    /// Lets each work-item that runs skip to `stop`.
    fn leave_for(&mut self, stop: Label) {
        let stmt = Stmt::when(self.runs(), [self.set_skip(Some(stop))]);
        self.out.push(stmt);
    }

    /// Lets each work-item that skips to `stop` run again.
    fn arrive(&mut self, stop: Label) {
        let stmt = Stmt::when(
            self.compare_skip(CompareOp::Equal, stop),
            [self.set_skip(None)],
        );
        self.out.push(stmt);
    }

    fn skip_unless(&mut self, condition: Expr, stop: Label) {
        let leave = vec![self.set_skip(Some(stop))];
        self.run(vec![StmtKind::If(condition, Vec::new(), leave).into()]);
    }

    fn block(&mut self, block: Block) {
        self.parts(cycles::group(block, self.plan));
    }

    fn parts(&mut self, parts: Vec<Part>) {
        let mut run = Vec::new();
        for part in parts {
            match part {
                Part::Plain(stmt) => run.push(stmt),
                Part::Waiting(stmt) => {
                    self.run(mem::take(&mut run));
                    self.step(stmt);
                }
                Part::Cycle(labels, parts) => {
                    self.run(mem::take(&mut run));
                    self.cycle(labels, parts);
                }
            }
        }
        self.run(run);
    }

    /// A work-item that jumps back to one of `labels` finds it in the next round.
    fn cycle(&mut self, labels: Vec<Label>, mut parts: Vec<Part>) {
        // The rounds are a scope, which the variables must outlast.
        for part in &mut parts {
            if let Part::Plain(stmt) = part
                && let StmtKind::Declare(var, _) = stmt.kind
                && self.module[var].home == Home::Block
            {
                if self.module.types[self.module[var].ty.ty] == Type::Sampler {
                    // It cannot be assigned, and never changes.
                    let nothing = StmtKind::Block(Vec::new(), Vec::new());
                    self.out.push(mem::replace(stmt, nothing.into()));
                } else {
                    self.module[var].home = Home::Function;
                }
            }
        }
        let mut goes_on = self.compare_skip(CompareOp::Equal, labels[0]);
        for &label in &labels[1..] {
            goes_on = goes_on.binary(BinaryOp::Or, self.compare_skip(CompareOp::Equal, label));
        }
        let end = self.module.label();
        self.rounds(goes_on, |this| {
            this.parts(parts);
            this.leave_for(end);
        });
        self.arrive(end);
    }

    /// Statements with no barrier in them, for the work-items that run or that skip to one of them.
    fn run(&mut self, mut body: Block) {
        if body.is_empty() {
            return;
        }
        let (mut within, mut gotos) = (Vec::new(), HashMap::<Label, usize>::new());
        walk(&body, &mut |stmt| match stmt.kind {
            StmtKind::Label(label) => within.push(label),
            StmtKind::Case(_) => within.extend(self.stops.get(&stmt.id)),
            StmtKind::Goto(label) => *gotos.entry(label).or_default() += 1,
            _ => {}
        });
        for &label in &within {
            // A needless way into a loop would make it irreducible.
            if self.gotos.get(&label) != gotos.get(&label) {
                let enter = [self.set_skip(None), StmtKind::Goto(label).into()];
                let stmt = Stmt::when(self.compare_skip(CompareOp::Equal, label), enter);
                self.out.push(stmt);
            }
        }
        // A jump keeps the run's declarations in the scope of what follows it.
        let (next, within) = (self.module.label(), HashSet::<Label>::from_iter(within));
        self.out.push(Stmt::when(
            self.module.read(self.skip),
            [StmtKind::Goto(next).into()],
        ));
        rewrite(&mut body, &mut |stmt, out| {
            let (span, own) = (stmt.span, self.stops.get(&stmt.id).copied());
            let stop = match (stmt.kind, own) {
                (StmtKind::Case(_), Some(stop)) => return out.push(StmtKind::Label(stop).into()),
                (StmtKind::Break | StmtKind::Continue, Some(stop)) => stop,
                (StmtKind::Goto(label), _) if !within.contains(&label) => label,
                (StmtKind::Return(value), _) if !self.may_end => {
                    let keep = self
                        .result
                        .zip(value)
                        .map(|(result, value)| StmtKind::Assign(result, value));
                    out.extend(keep.map(|keep| Stmt::from(keep).at(span)));
                    RETURNED
                }
                (kind, _) => return out.push(Stmt { kind, ..stmt }),
            };
            out.extend([self.set_skip(Some(stop)), StmtKind::Goto(next).into()]);
        });
        self.out.append(&mut body);
        self.out.push(StmtKind::Label(next).into());
    }

    /// A statement that waits.
    fn step(&mut self, stmt: Stmt) {
        match stmt.kind {
            // Names are unique, so only pragmas need a scope.
            StmtKind::Block(pragmas, body) if pragmas.is_empty() => self.block(body),
            StmtKind::Block(pragmas, body) => {
                let body = self.nested(|this| this.block(body));
                self.out.push(StmtKind::Block(pragmas, body).into());
            }
            StmtKind::If(condition, then, otherwise) => {
                let (middle, end) = (self.module.label(), self.module.label());
                self.skip_unless(condition, middle);
                self.block(then);
                self.leave_for(end);
                self.arrive(middle);
                self.block(otherwise);
                self.arrive(end);
            }
            StmtKind::Loop(repeat) => self.repeat(*repeat),
            StmtKind::Switch(value, body) => self.switch(value, body),
            StmtKind::Label(label) => self.arrive(label),
            StmtKind::Case(_) => self.arrive(self.stops[&stmt.id]),
            _ => self.call(stmt),
        }
    }

    /// All work-items make a call that waits, but only those that run may evaluate its arguments.
    /// The others pass zeros, and enter a helper as if they had returned from it.
    fn call(&mut self, mut stmt: Stmt) {
        let (span, mut evaluate) = (stmt.span, Vec::new());
        // Part of a sub-group may hold a ballot, in which the others must not vote.
        let is_ballot = (stmt.builtin()).is_some_and(|it| it.id == BuiltinId::sub_group_ballot);
        if let StmtKind::Call(call) = &mut stmt.kind {
            for argument in &mut call.arguments {
                let ty = argument.ty;
                if !matches!(self.module.types[ty], Type::Image(..) | Type::Sampler)
                    && (is_ballot || !argument.is_constant())
                {
                    let var = self.module.temporary(ty);
                    self.out.push(StmtKind::Assign(var, Expr::zero(ty)).into());
                    let value = mem::replace(argument, self.module.read(var));
                    evaluate.push(Stmt::from(StmtKind::Assign(var, value)).at(span));
                }
            }
            if let Callee::Function(_) = call.callee {
                let skip = self.module.read(self.skip);
                let ty = skip.ty;
                call.arguments.push(self.module.is_set(skip).convert(ty));
            }
        }
        self.run(evaluate);
        self.out.push(stmt);
    }

    /// Repeats what `add` adds, until `goes_on` holds for no work-item.
    fn rounds(&mut self, goes_on: Expr, add: impl FnOnce(&mut Self)) {
        let uint = self.module.scalar(Scalar::UInt);
        let (votes, any) = (
            self.module.state(State::Votes, uint),
            self.module.temporary(uint),
        );
        let repeat = Loop {
            body: self.nested(add),
            head: vec![Routine::Any.run(Some(any), vec![self.module.address(votes), goes_on])],
            test: Some(self.module.read(any)),
            tests_last: true,
            survives_faults: true,
            ..Loop::default()
        };
        let [before, after] = [(); 2].map(|()| self.plan.needs_fences.then(|| fence(self.module)));
        let repeat = StmtKind::Loop(Box::new(repeat)).into();
        self.out
            .extend(before.into_iter().chain([repeat]).chain(after));
    }

    fn repeat(&mut self, repeat: Loop) {
        let (next, end) = (self.module.label(), self.module.label());
        for part in [&repeat.head, &repeat.body, &repeat.step] {
            exits(part, &mut |exit| {
                let stop = if matches!(exit.kind, StmtKind::Break) {
                    end
                } else {
                    next
                };
                self.stops.insert(exit.id, stop);
            });
        }
        let mut test = Some((repeat.head, repeat.test));
        let mut test = |this: &mut Self, is_last: bool| {
            if let Some((head, condition)) = test.take_if(|_| repeat.tests_last == is_last) {
                this.block(head);
                condition
                    .into_iter()
                    .for_each(|condition| this.skip_unless(condition, end));
            }
        };
        let goes_on = self.runs();
        self.rounds(goes_on, |this| {
            test(this, false);
            this.block(repeat.body);
            this.arrive(next);
            this.block(repeat.step);
            test(this, true);
        });
        self.arrive(end);
    }

    fn switch(&mut self, value: Expr, body: Block) {
        let (end, mut dispatch) = (self.module.label(), Vec::new());
        exits(&body, &mut |exit| {
            if let StmtKind::Break = exit.kind {
                self.stops.insert(exit.id, end);
            }
        });
        cases(&body, &mut |case| {
            let stop = self.module.label();
            self.stops.insert(case.id, stop);
            self.gotos.insert(stop, 1);
            dispatch.extend([
                case.kind.clone().into(),
                self.set_skip(Some(stop)),
                StmtKind::Break.into(),
            ]);
        });
        self.run(vec![StmtKind::Switch(value, dispatch).into()]);
        self.leave_for(end);
        self.block(body);
        self.arrive(end);
    }
}
