//! What one work-item surely does to memory that others can reach, and between which barriers.
//!
//! Data is unknown, but it is followed far enough to tell three things: whether a value that was
//! read is ever used, whether two stores surely differ, and whether they may well be alike.

use std::collections::HashMap;

use crate::analyse::prove::Subject;
use crate::analyse::races::Memory;
use crate::analyse::slice::{Act, Check, Flow, Loop, Op, Part, Real, Step, Temp, Touch, Var, walk};
use crate::ir::{BinaryOp, ExprId, Scalar};

/// One number that a work-item reads or writes.
#[derive(Clone, Copy)]
pub struct Event {
    pub site: ExprId,
    pub place: Place,
    pub size: u64,
    pub ty: Scalar,
    /// A read counts only once its value is used.
    pub reads: bool,
    pub writes: bool,
    pub is_atomic: bool,
    /// Equal for two work-items of a group if they have passed the same barriers.
    pub interval: u64,
    pub stored: Stored,
    /// The digest of what a write stores, or of what the reader itself last stored there.
    pub digest: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub window: usize,
    pub memory: Memory,
    /// In bytes from the start of the memory, or the coordinates of a pixel side by side.
    pub address: i128,
    /// The same, from the start of the window.
    pub offset: i128,
}

#[derive(Clone, Copy)]
pub enum Stored {
    Unknown,
    Integer(i128),
    /// The first lane.
    Real(f64),
}

/// What is known of a value that depends on data.
#[derive(Clone, Copy, Default)]
struct Term {
    /// Equal for values that are computed alike from the same memory.
    digest: u64,
    real: Option<f64>,
    /// The reads that it comes from, as a position in [`Trace::sources`].
    source: Option<usize>,
}

enum Source {
    Read(usize),
    Both(usize, usize),
    Used,
}

pub struct Trace<'a> {
    flow: &'a Flow,
    reals: &'a [Option<(Real, Scalar)>],
    /// Whether any work-item may wait for another in a loop, and so bring news to a barrier.
    may_wait: bool,
    temps: Vec<Term>,
    vars: Vec<Term>,
    sources: Vec<Source>,
    stored: HashMap<(Memory, i128), u64>,
    /// The digest of all that has gone to private memory, or to places that are not known.
    elsewhere: u64,
    interval: u64,
    /// Whether atomics may have ordered it after another work-item, or after another group.
    has_waited: bool,
    has_heard: bool,
    pub events: Vec<Event>,
}

pub fn mix(digest: u64, more: u64) -> u64 {
    let product = (digest.rotate_left(23) ^ more)
        .wrapping_add(1)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 32
}

/// Whether the steps have a loop in which a work-item may watch for what another does.
pub fn waits(steps: &[Step], flow: &Flow) -> bool {
    steps.iter().any(|step| match step {
        Step::If(_, then, otherwise) => waits(then, flow) || waits(otherwise, flow),
        Step::Block(_, body) => waits(body, flow),
        Step::Loop(repeat) => {
            let mut watches = false;
            walk(&repeat.body, &mut |step| {
                if let Step::Check(_, Check::Touch(touch)) = step {
                    watches |= touch.is_atomic || (touch.is_volatile && touch.act == Act::Read);
                }
            });
            watches && may_end_on_data(repeat, flow)
        }
        _ => false,
    })
}

/// Whether a loop tests data anywhere, and so may end on it, if only through a flag.
fn may_end_on_data(repeat: &Loop, flow: &Flow) -> bool {
    let mut found = false;
    walk(&repeat.body, &mut |step| {
        if let Step::If(condition, ..) = step {
            found |= flow[*condition].is_data;
        }
    });
    found
}

impl<'a> Trace<'a> {
    pub fn new(subject: Subject<'a>, may_wait: bool) -> Self {
        Self {
            flow: subject.flow,
            reals: &subject.slice.reals,
            may_wait,
            temps: vec![Term::default(); subject.slice.temps.len()],
            vars: vec![Term::default(); subject.slice.vars.len()],
            sources: Vec::new(),
            stored: HashMap::new(),
            elsewhere: 0,
            interval: 0,
            has_waited: false,
            has_heard: false,
            events: Vec::new(),
        }
    }

    /// Notes a new temporary. `known` has the values of those that do not depend on data.
    pub fn follow(&mut self, temp: Temp, op: &Op, known: &[Option<i128>]) {
        self.temps[temp.0] = match (known[temp.0], op) {
            (Some(value), _) => Term {
                digest: value as u64,
                ..Term::default()
            },
            (None, Op::Read(var)) => self.vars[var.0],
            (None, _) => {
                let mut term = Term {
                    digest: temp.0 as u64,
                    ..Term::default()
                };
                op.for_each_operand(|operand| {
                    let operand = self.temps[operand.0];
                    term.digest = mix(term.digest, operand.digest);
                    term.source = match (term.source, operand.source) {
                        (Some(a), Some(b)) if a != b => Some(self.add(Source::Both(a, b))),
                        (a, b) => a.or(b),
                    };
                });
                term.real = self.real(temp, op, known);
                term.digest = term.real.map_or(term.digest, f64::to_bits);
                term
            }
        };
    }

    fn real(&self, temp: Temp, op: &Op, known: &[Option<i128>]) -> Option<f64> {
        let (Op::Opaque(operands), (real, ty)) = (op, self.reals[temp.0]?) else {
            return None;
        };
        let operand = |position: usize| {
            let temp: &Temp = operands.get(position)?;
            known[temp.0]
                .map(|value| value as f64)
                .or(self.temps[temp.0].real)
        };
        let value = match real {
            Real::Literal(value) => value,
            Real::First => operand(0)?,
            Real::Negated => -operand(0)?,
            Real::Binary(BinaryOp::Add) => operand(0)? + operand(1)?,
            Real::Binary(BinaryOp::Subtract) => operand(0)? - operand(1)?,
            Real::Binary(BinaryOp::Multiply) => operand(0)? * operand(1)?,
            Real::Binary(_) => operand(0)? / operand(1)?,
        };
        let value = if ty == Scalar::Float {
            f64::from(value as f32)
        } else {
            value
        };
        // A device may flush the smallest numbers to zero.
        (value == 0.0 || (value as f32).is_normal()).then_some(value)
    }

    fn add(&mut self, source: Source) -> usize {
        self.sources.push(source);
        self.sources.len() - 1
    }

    pub fn set(&mut self, var: Var, temp: Temp) {
        self.vars[var.0] = self.temps[temp.0];
    }

    pub fn forget(&mut self, var: Var) {
        self.vars[var.0] = Term::default();
    }

    pub fn use_temp(&mut self, temp: Temp) {
        self.use_source(self.temps[temp.0].source);
    }

    fn use_source(&mut self, source: Option<usize>) {
        let mut pending = Vec::from_iter(source);
        while let Some(source) = pending.pop() {
            match std::mem::replace(&mut self.sources[source], Source::Used) {
                Source::Read(event) => self.events[event].reads = true,
                Source::Both(a, b) => pending.extend([a, b]),
                Source::Used => {}
            }
        }
    }

    /// Takes all that the variables hold to be used, since the rest of the run is not seen.
    pub fn break_off(&mut self) {
        for var in 0..self.vars.len() {
            self.use_source(self.vars[var].source);
        }
    }

    pub fn pass_barrier(&mut self, digest: u64) {
        self.interval = mix(self.interval, digest);
        self.has_heard |= self.may_wait;
    }

    /// Notes a call of an outlined function, in which it may have waited for another work-item.
    pub fn pass_call(&mut self) {
        self.has_waited |= self.may_wait;
    }

    /// Notes steps that may or may not have run.
    pub fn skip(&mut self, steps: &[Step]) {
        self.pass_over(steps, 0);
    }

    /// Notes rounds of a loop that ran unseen.
    pub fn skip_rounds(&mut self, repeat: &Loop, rounds: u64) {
        self.pass_over(&repeat.body, rounds);
    }

    fn pass_over(&mut self, steps: &[Step], rounds: u64) {
        let (mut digest, mut changed, mut has_barrier) = (rounds, Vec::new(), false);
        walk(steps, &mut |step| {
            let mut read = |this: &mut Self, term: Term| {
                digest = mix(digest, term.digest);
                this.use_source(term.source);
            };
            let mut operands = Vec::new();
            match step {
                Step::Let(temp, op) => {
                    self.temps[temp.0] = Term::default();
                    if let Op::Read(var) = op {
                        read(self, self.vars[var.0]);
                    }
                    op.for_each_operand(|operand| operands.push(operand));
                }
                Step::Set(var, temp) => {
                    changed.push(*var);
                    operands.push(*temp);
                }
                Step::If(condition, ..) => operands.push(*condition),
                Step::Check(_, Check::Barrier { .. }) => has_barrier = true,
                Step::Check(_, Check::Call(_)) => self.pass_call(),
                Step::Check(_, Check::Touch(touch)) => {
                    operands.extend(touch.parts.iter().filter_map(|part| part.value));
                }
                Step::Check(_, check) => operands = check.operands(),
                _ => {}
            }
            for operand in operands {
                read(self, self.temps[operand.0]);
            }
        });
        for var in changed {
            let old = self.vars[var.0];
            self.vars[var.0] = Term {
                digest: mix(digest, old.digest),
                real: None,
                ..old
            };
        }
        if has_barrier {
            self.pass_barrier(rounds);
        }
        self.has_waited |= self.may_wait && waits(steps, self.flow);
    }

    /// Notes an access, which has a place if that is known and others can reach it.
    pub fn touch(
        &mut self,
        site: ExprId,
        touch: &Touch,
        place: Option<Place>,
        known: &[Option<i128>],
    ) {
        for operand in touch.operands() {
            self.use_temp(operand);
        }
        for part in &touch.parts {
            let shift = i128::from(part.offset);
            match place {
                Some(place) => {
                    let (address, offset) = (place.address + shift, place.offset + shift);
                    self.touch_part(
                        site,
                        touch,
                        part,
                        Place {
                            address,
                            offset,
                            ..place
                        },
                        known,
                    );
                }
                None => self.touch_elsewhere(touch.act, part),
            }
        }
    }

    fn touch_elsewhere(&mut self, act: Act, part: &Part) {
        let Some(value) = part.value else { return };
        let digest = mix(self.elsewhere, self.temps[value.0].digest);
        if act == Act::Read {
            self.temps[value.0].digest = digest;
        } else {
            self.use_temp(value);
            self.elsewhere = digest;
        }
    }

    fn touch_part(
        &mut self,
        site: ExprId,
        touch: &Touch,
        part: &Part,
        place: Place,
        known: &[Option<i128>],
    ) {
        let key = (place.memory, place.address);
        let mut event = Event {
            site,
            place,
            size: part.size,
            ty: part.ty,
            reads: matches!(touch.act, Act::Update | Act::CompareExchange),
            writes: matches!(touch.act, Act::Write | Act::Update),
            is_atomic: touch.is_atomic,
            interval: self.interval,
            stored: Stored::Unknown,
            digest: None,
        };
        let is_sure =
            !self.has_waited && (!self.has_heard || matches!(place.memory, Memory::Local(_)));
        match (touch.act, part.value) {
            (Act::Read, Some(value)) => {
                event.digest = self.stored.get(&key).copied();
                let mut term = self.temps[value.0];
                term.digest = event
                    .digest
                    .unwrap_or(mix(place.window as u64, place.address as u64));
                if is_sure {
                    let read = self.add(Source::Read(self.events.len()));
                    term.source = Some(
                        term.source
                            .map_or(read, |it| self.add(Source::Both(it, read))),
                    );
                }
                self.temps[value.0] = term;
            }
            (Act::Write, Some(value)) => {
                self.use_temp(value);
                let term = self.temps[value.0];
                let integer = known[value.0].map(Stored::Integer);
                event.stored = integer
                    .or(term.real.map(Stored::Real))
                    .unwrap_or(Stored::Unknown);
                event.digest = Some(term.digest);
                self.stored.insert(key, term.digest);
            }
            // What is stored has no cell, so it may be the same for all.
            (Act::Write, None) => {
                event.digest = Some(0);
                self.stored.insert(key, 0);
            }
            _ => drop(self.stored.remove(&key)),
        }
        self.events.extend(is_sure.then_some(event));
    }
}
