//! What one work-item surely does to memory that others can reach, and between which barriers.
//!
//! Data is unknown, but it is followed far enough to tell three things: whether a value that was
//! read is ever used, whether two stores surely differ, and whether they may well be alike.

use std::collections::HashMap;

use super::terms::{Term, Terms};
use crate::analyse::prove::Subject;
use crate::analyse::races::Memory;
use crate::analyse::slice::{Act, Check, Flow, Loop, Op, Part, Step, Temp, Touch, Var, walk};
use crate::ir::{ExprId, Scalar};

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
    /// The read of a buffer that a write to local memory only copies. That read is used if the copy is.
    pub copies: Option<usize>,
}

/// Where an access goes.
#[derive(Clone, Copy)]
pub enum Destination {
    Shared(Place),
    /// An offset in a window of private memory.
    Private(usize, i128),
    /// Anywhere else, or a place that is not known.
    Other,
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
    Real(f64),
}

pub struct Trace<'a> {
    flow: &'a Flow,
    /// Whether any work-item may wait for another in a loop, and so bring news to a barrier.
    may_wait: bool,
    terms: Terms<'a>,
    stored: HashMap<(Memory, i128), u64>,
    /// How often each place has been read since the last barrier, and the last store to it.
    reads: HashMap<(Memory, i128), u64>,
    private: HashMap<(usize, i128), Term>,
    /// The digest of all that has gone to places that are not known.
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

/// Whether the steps do no more than to read, and to set variables.
fn only_computes(steps: &[Step]) -> bool {
    steps.iter().all(|step| match step {
        Step::Let(..) | Step::Set(..) | Step::Forget(_) => true,
        Step::If(_, then, otherwise) => only_computes(then) && only_computes(otherwise),
        Step::Check(_, Check::Touch(touch)) => !touch.may_write(),
        Step::Check(_, check) => matches!(check, Check::Memory(_) | Check::Move(_)),
        _ => false,
    })
}

impl<'a> Trace<'a> {
    pub fn new(subject: Subject<'a>, may_wait: bool) -> Self {
        Self {
            flow: subject.flow,
            may_wait,
            terms: Terms::new(subject.slice),
            private: HashMap::new(),
            stored: HashMap::new(),
            reads: HashMap::new(),
            elsewhere: 0,
            interval: 0,
            has_waited: false,
            has_heard: false,
            events: Vec::new(),
        }
    }

    /// Notes a new temporary. `known` has the values of those that do not depend on data.
    pub fn follow(&mut self, temp: Temp, op: &Op, known: &[Option<i128>]) {
        self.terms.follow(temp, op, known[temp.0]);
    }

    pub fn set(&mut self, var: Var, temp: Temp) {
        self.terms.set(var, temp);
    }

    pub fn forget(&mut self, var: Var) {
        self.terms.forget(var);
    }

    pub fn use_temp(&mut self, temp: Temp) {
        let term = self.terms.get(temp, None);
        self.use_term(term);
    }

    fn use_term(&mut self, term: Term) {
        (self.terms).take_reads(term, |event| self.events[event].reads = true);
    }

    pub fn pass_barrier(&mut self, digest: u64) {
        self.interval = mix(self.interval, digest);
        self.reads.clear();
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

    /// A read is used only if its value can get to memory, or to a condition on more than a value.
    fn pass_over(&mut self, steps: &[Step], rounds: u64) {
        let mut has_barrier = false;
        let mut context = Term {
            digest: rounds,
            ..Term::default()
        };
        walk(steps, &mut |step| match step {
            Step::Let(temp, Op::Constant(value)) => {
                self.terms.follow(*temp, &Op::Unknown, Some(*value))
            }
            Step::Let(temp, op) => self.terms.follow(*temp, op, None),
            Step::Set(var, temp) => self.terms.may_set(*var, *temp, context),
            Step::If(condition, then, otherwise) => {
                let mut term = self.terms.get(*condition, None);
                // A condition that only chooses a value, as in `min`, is used if that value is.
                if !(only_computes(then) && only_computes(otherwise)) {
                    self.use_term(term);
                    term.source = None;
                }
                context = self.terms.merge(&[context, term]);
            }
            Step::Check(_, Check::Barrier { .. }) => has_barrier = true,
            Step::Check(_, Check::Call(_)) => self.pass_call(),
            Step::Check(_, Check::Touch(touch)) => {
                let values = touch.parts.iter().filter_map(|part| part.value);
                values
                    .chain(touch.operands())
                    .for_each(|it| self.use_temp(it));
            }
            Step::Check(_, check) => check.operands().iter().for_each(|it| self.use_temp(*it)),
            _ => {}
        });
        if has_barrier {
            self.pass_barrier(rounds);
        }
        self.has_waited |= self.may_wait && waits(steps, self.flow);
    }

    /// Notes an access.
    pub fn touch(
        &mut self,
        site: ExprId,
        touch: &Touch,
        destination: Destination,
        known: &[Option<i128>],
    ) {
        for operand in touch.operands() {
            self.use_temp(operand);
        }
        for part in &touch.parts {
            let shift = i128::from(part.offset);
            match destination {
                Destination::Shared(mut place) => {
                    (place.address, place.offset) = (place.address + shift, place.offset + shift);
                    self.touch_shared(site, touch, part, place, known);
                }
                Destination::Private(window, offset) => {
                    self.touch_private(touch.act, part, (window, offset + shift))
                }
                Destination::Other => self.touch_elsewhere(touch.act, part),
            }
        }
    }

    fn touch_private(&mut self, act: Act, part: &Part, key: (usize, i128)) {
        let Some(value) = part.value else { return };
        if act != Act::Read {
            // Steps that are passed over may change it, so its value is not kept.
            let term = self.terms.get(value, part.lane);
            self.private.insert(key, Term { real: None, ..term });
        } else if let Some(term) = self.private.get(&key) {
            // Of some arrays, the slice itself knows the values.
            let real = self.terms.get(value, part.lane).real;
            self.terms.load(value, part.lane, Term { real, ..*term });
        }
    }

    fn touch_elsewhere(&mut self, act: Act, part: &Part) {
        let Some(value) = part.value else { return };
        let term = self.terms.get(value, part.lane);
        let digest = mix(self.elsewhere, term.digest);
        if act == Act::Read {
            self.terms.load(value, part.lane, Term { digest, ..term });
        } else {
            self.use_term(term);
            self.elsewhere = digest;
        }
    }

    fn touch_shared(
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
            copies: None,
        };
        let is_local = |memory| matches!(memory, Memory::Local(_));
        // OpenCL C 1.2 has no atomic load or store, so a flag that others wait for is `volatile`.
        let may_be_flag = self.may_wait && touch.is_volatile;
        let is_sure =
            !(self.has_waited || may_be_flag) && (!self.has_heard || is_local(place.memory));
        match (touch.act, part.value) {
            (Act::Read, Some(value)) => {
                *self.reads.entry(key).or_default() += 1;
                event.digest = self.stored.get(&key).copied();
                let digest =
                    (event.digest).unwrap_or(mix(place.window as u64, place.address as u64));
                let term = match is_sure {
                    true => self.terms.read_by(self.events.len(), digest),
                    false => Term {
                        digest,
                        ..Term::default()
                    },
                };
                self.terms.load(value, part.lane, term);
            }
            (Act::Write, Some(value)) => {
                let term = self.terms.get(value, part.lane);
                let read = term.copy_of.map(|read| self.events[read]);
                let before = self.stored.insert(key, term.digest);
                // To store a whole struct or vector puts back the parts that were not changed.
                let puts_back = read.is_some_and(|read| {
                    (read.place.memory, read.place.address) == key
                        && (read.size, read.digest) == (part.size, before)
                });
                // Each round of a loop may store one value anew. Digests tell that only of plain ones.
                let is_plain =
                    term.real.is_some() || read.is_some_and(|it| !is_local(it.place.memory));
                let repeats = is_plain && before == Some(term.digest);
                // In `d[i][j] = min(d[i][j], d[i][k] + d[k][j])`, row and column `k` are their own
                // input. They stay as they are if the data is as Floyd's algorithm needs it.
                let is_pivot = self.reads.remove(&key).is_some_and(|count| count > 1);
                event.writes = !(puts_back || repeats || (is_pivot && term.may_be_operand));
                match read {
                    Some(read) if is_local(place.memory) && !is_local(read.place.memory) => {
                        event.copies = term.copy_of
                    }
                    _ => self.use_term(term),
                }
                let real = term.real.filter(|_| part.ty.is_float()).map(Stored::Real);
                event.stored =
                    (known[value.0].map(Stored::Integer).or(real)).unwrap_or(Stored::Unknown);
                event.digest = Some(term.digest);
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
