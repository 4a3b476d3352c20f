//! Which values are the same throughout a work-group, and which barriers whole groups reach.
//!
//! This holds for every launch. It runs on the slice, where vectors and structs are
//! split, and follows the order of the steps. The warnings and the back end read its
//! answers by expression. The prover starts from them, and adds what only the numbers of a launch
//! show, such as that `id < n` splits no group if `n` is a multiple of its size.

use std::collections::HashMap;
use std::ops::{BitOr, BitOrAssign};

use super::Checks;
use super::slice::{
    Check, Flow, Label, Loop, Op, Pointer, Slice, Step, SubGroupQuery, Temp, Var, WindowKind,
};
use crate::ir::{ExprId, Query};
use crate::sort;

/// The reasons why work-items of one group, running in step, may differ in a value or a path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Divergence(u8);

impl Divergence {
    const NONE: Self = Self(0);
    /// Their ids.
    const ID: Self = Self(1);
    /// Their sub-groups.
    const SUB_GROUP: Self = Self(2);
    /// Memory, or anything else that the slice does not follow.
    const DATA: Self = Self(4);

    fn is_within(self, allowed: Self) -> bool {
        self | allowed == allowed
    }
}

impl BitOr for Divergence {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Divergence {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// What is known of the launches in question.
#[derive(Clone, Copy)]
pub(super) struct Assumptions {
    /// The dimensions along which a group has one work-item.
    pub is_flat: [bool; 3],
    /// Whether no argument overlaps one that may be written.
    pub are_buffers_apart: bool,
}

/// What the work-items of a group have in common in one kernel. An expression in a function that
/// is called from many places has the worst answer of them all.
#[derive(Debug, Default)]
pub struct Uniformity {
    temps: Vec<Divergence>,
    /// The uniform expressions, in order.
    uniform: Vec<ExprId>,
    /// The barriers that some work-items may miss, with the reasons.
    split: HashMap<ExprId, Divergence>,
    /// Whether the slice follows the kernel. If not, nothing is known to be uniform.
    is_exact: bool,
}

impl Uniformity {
    /// `values` has the temporaries that make up each copy of each expression.
    pub(super) fn new(
        slice: &Slice,
        flow: &Flow,
        values: &[(ExprId, Temp)],
        is_exact: bool,
        given: Assumptions,
    ) -> Self {
        let mut run = Pass {
            given,
            slice,
            flow,
            temps: vec![Divergence::NONE; slice.temps.len()],
            vars: Vec::new(),
            log: Vec::new(),
            clock: 0,
            frames: Vec::new(),
            loops: HashMap::new(),
            split: HashMap::new(),
            passed_vars: vec![Divergence::NONE; slice.vars.len()],
            passed_windows: vec![Divergence::NONE; slice.windows.len()],
            changed: true,
        };
        while std::mem::take(&mut run.changed) {
            // A variable without a value is zero.
            run.vars = vec![Divergence::NONE; slice.vars.len()];
            run.log.clear();
            run.steps(&slice.steps);
        }
        let is_uniform = |(_, temp): &(ExprId, Temp)| run.temps[temp.0] == Divergence::NONE;
        let mut values = if is_exact {
            values.to_vec()
        } else {
            Vec::new()
        };
        sort::by_key(&mut values, |(expr, _)| *expr);
        let uniform = (values.chunk_by(|a, b| a.0 == b.0))
            .filter_map(|copies| copies.iter().all(is_uniform).then_some(copies[0].0))
            .collect();
        Self {
            temps: run.temps,
            uniform,
            split: run.split,
            is_exact,
        }
    }

    /// Whether the work-items of a group that evaluate `expr` together get one value, which is also
    /// true or false for all. It is never so for a value that is loaded from an argument.
    pub fn is_uniform(&self, expr: ExprId) -> bool {
        self.uniform.binary_search(&expr).is_ok()
    }

    /// Whether every work-item that must reach a call of a group or sub-group function does.
    pub fn is_met(&self, barrier: ExprId) -> bool {
        self.is_exact && !self.split.contains_key(&barrier)
    }

    /// Whether [`Self::is_met`] holds for all such calls, whatever the launch.
    pub fn groups_are_whole(&self) -> bool {
        self.is_exact && self.split.is_empty()
    }

    /// Whether a twin with these checks may run launches in which part of a group misses a barrier.
    pub fn may_split(&self, checks: &Checks) -> bool {
        !self.is_exact || self.split.keys().any(|barrier| checks.contains(*barrier))
    }

    pub(super) fn is_uniform_temp(&self, temp: Temp) -> bool {
        self.temps[temp.0] == Divergence::NONE
    }

    /// The barriers that some work-items may miss because of their ids, in order.
    pub(super) fn split_by_ids(&self) -> Vec<ExprId> {
        let split = self.split.iter();
        let by_ids = split.filter(|(_, why)| Divergence::ID.is_within(**why));
        super::decide::sorted(by_ids.map(|(site, _)| *site))
    }
}

/// A pass over the slice. Passes repeat until no loop brings anything new to its start.
///
/// One state serves all paths, so that no branch has to copy it. A log records each change, and
/// where paths meet, a variable gets the divergence of every value that it has had since they
/// split.
struct Pass<'a> {
    given: Assumptions,
    slice: &'a Slice,
    flow: &'a Flow,
    temps: Vec<Divergence>,
    vars: Vec<Divergence>,
    log: Vec<Change>,
    clock: usize,
    /// The branches and blocks around the current step.
    frames: Vec<Enclosing>,
    /// By the label of each loop's end.
    loops: HashMap<usize, BackEdge>,
    split: HashMap<ExprId, Divergence>,
    /// What the calls of outlined functions give them.
    passed_vars: Vec<Divergence>,
    passed_windows: Vec<Divergence>,
    changed: bool,
}

#[derive(Clone, Copy)]
struct Change {
    var: Var,
    old: Divergence,
    time: usize,
}

struct Enclosing {
    /// `None` for a branch.
    label: Option<Label>,
    /// Why work-items may take different paths until its end.
    apart: Divergence,
    /// The time at which they first may.
    since: usize,
    has_exit: bool,
}

/// The divergence that one round of a loop passes to the next.
#[derive(Default)]
struct BackEdge {
    vars: HashMap<usize, Divergence>,
    /// Why work-items may take different paths, for each branch and block around the loop.
    apart: Vec<Divergence>,
}

impl Pass<'_> {
    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Let(temp, op) => self.temps[temp.0] = self.evaluate(op),
                Step::Set(var, temp) => self.set(*var, self.temps[temp.0]),
                Step::Check(site, Check::Barrier { whole_group }) => {
                    let apart = self.apart_from(0);
                    if *whole_group && apart != Divergence::NONE {
                        *self.split.entry(*site).or_default() |= apart;
                    } else if !apart.is_within(Divergence::SUB_GROUP) {
                        // Ids need not split a sub-group, so they are not given as a reason.
                        self.split.insert(*site, Divergence::DATA);
                    }
                }
                Step::Check(_, Check::Call(call)) => {
                    for var in &call.vars {
                        self.passed_vars[var.0] |= self.vars[var.0];
                    }
                    for (window, pointer) in &call.pointers {
                        self.passed_windows[*window] |=
                            self.temps[pointer.window.0] | self.temps[pointer.offset.0];
                    }
                }
                Step::If(condition, then, otherwise) => {
                    self.branch(self.temps[condition.0], [then, otherwise]);
                }
                Step::Block(label, body) => self.block(*label, body),
                Step::Exit(label) => self.exit(*label),
                Step::Loop(repeat) => self.repeat(repeat),
                Step::Forget(_) | Step::Check(..) => {}
                Step::Escape(_) | Step::Transfer(_) | Step::Local(_) => {}
            }
        }
    }

    fn evaluate(&self, op: &Op) -> Divergence {
        let mut divergence = match *op {
            Op::Read(var) => self.vars[var.0] | self.passed_vars[var.0],
            Op::Passed(window) => self.passed_windows[window],
            Op::Query(Query::GlobalId | Query::LocalId, axis) if !self.is_flat(axis) => {
                Divergence::ID
            }
            Op::Shared { whole_group: false }
            | Op::SubGroup(SubGroupQuery::Id | SubGroupQuery::Size) => Divergence::SUB_GROUP,
            Op::SubGroup(SubGroupQuery::Lane) => Divergence::DATA,
            Op::Unknown | Op::Escaped => Divergence::DATA,
            Op::Load(pointer) if !self.is_constant(pointer) => Divergence::DATA,
            Op::NonNull(pointer) if self.is_private(pointer) => Divergence::DATA,
            Op::Distance(a, b, _) if self.is_private(a) || self.is_private(b) => Divergence::DATA,
            _ => Divergence::NONE,
        };
        op.for_each_operand(|operand| divergence |= self.temps[operand.0]);
        divergence
    }

    fn is_flat(&self, axis: Temp) -> bool {
        let is_flat = |axis: i64| self.given.is_flat.get(axis as usize) != Some(&false);
        self.flow[axis].literal().is_some_and(is_flat)
    }

    /// Whether nothing ever changes what a pointer leads to.
    fn is_constant(&self, pointer: Pointer) -> bool {
        let objects = (self.flow).objects(&self.flow[pointer.window].windows);
        let mut objects = objects.iter().map(|object| &self.slice.windows[*object]);
        objects.all(|object| {
            let is_apart = object.kind == WindowKind::Buffer && self.given.are_buffers_apart;
            (object.kind == WindowKind::Static || is_apart) && !object.is_written
        })
    }

    /// Whether a pointer may lead to memory that has another address for each work-item.
    fn is_private(&self, pointer: Pointer) -> bool {
        let objects = (self.flow).objects(&self.flow[pointer.window].windows);
        (objects.iter()).any(|object| self.slice.windows[*object].kind == WindowKind::Private)
    }

    fn set(&mut self, var: Var, divergence: Divergence) {
        let old = std::mem::replace(&mut self.vars[var.0], divergence);
        self.clock += 1;
        let time = self.clock;
        self.log.push(Change { var, old, time });
    }

    fn apart_from(&self, frame: usize) -> Divergence {
        let frames = self.frames[frame..].iter();
        frames.fold(Divergence::NONE, |apart, frame| apart | frame.apart)
    }

    /// Notes that work-items may take different paths from now until the end of a branch or block.
    fn part(&mut self, frame: usize, why: Divergence) {
        let frame = &mut self.frames[frame];
        if frame.apart == Divergence::NONE {
            frame.since = self.clock;
        }
        frame.apart |= why;
    }

    fn enter(&mut self, label: Option<Label>, apart: Divergence) {
        self.frames.push(Enclosing {
            label,
            apart,
            since: self.clock,
            has_exit: false,
        });
    }

    fn branch(&mut self, condition: Divergence, sides: [&[Step]; 2]) {
        let (start, mut taken) = (self.log.len(), Vec::new());
        self.enter(None, condition);
        for side in sides {
            self.steps(side);
            for Change { var, old, .. } in self.log.drain(start..).rev() {
                taken.push((var, std::mem::replace(&mut self.vars[var.0], old)));
            }
        }
        self.frames.pop();
        sort::by_key(&mut taken, |(var, _)| *var);
        for changes in taken.chunk_by(|a, b| a.0 == b.0) {
            let var = changes[0].0;
            let all = (changes.iter()).fold(condition, |all, (_, value)| all | *value);
            self.set(var, self.vars[var.0] | all);
        }
    }

    fn block(&mut self, label: Label, body: &[Step]) {
        let start = self.log.len();
        self.enter(Some(label), Divergence::NONE);
        self.steps(body);
        let Some(frame) = self.frames.pop().filter(|frame| frame.has_exit) else {
            return;
        };
        for change in &self.log[start..] {
            self.vars[change.var.0] |= change.old;
            if change.time > frame.since {
                self.vars[change.var.0] |= frame.apart;
            }
        }
    }

    fn exit(&mut self, label: Label) {
        let is_target = |frame: &Enclosing| frame.label == Some(label);
        if let Some(target) = self.frames.iter().rposition(is_target) {
            self.frames[target].has_exit = true;
            self.part(target, self.apart_from(target));
        }
    }

    fn repeat(&mut self, repeat: &Loop) {
        let mut carried = self.loops.remove(&repeat.end.0).unwrap_or_default();
        carried.apart.resize(self.frames.len(), Divergence::NONE);
        for (frame, apart) in carried.apart.iter().enumerate() {
            self.part(frame, *apart);
        }
        for (&var, &divergence) in &carried.vars {
            self.set(Var(var), self.vars[var] | divergence);
        }
        let start = self.log.len();
        self.steps(&repeat.body);
        let mut carry = |known: &mut Divergence, found: Divergence| {
            self.changed |= !found.is_within(*known);
            *known |= found;
        };
        for Change { var, .. } in &self.log[start..] {
            carry(carried.vars.entry(var.0).or_default(), self.vars[var.0]);
        }
        for (known, frame) in carried.apart.iter_mut().zip(&self.frames) {
            carry(known, frame.apart);
        }
        self.loops.insert(repeat.end.0, carried);
    }
}
