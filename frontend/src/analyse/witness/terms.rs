//! What a trace knows of the values that depend on data, and which reads they come from.

use std::rc::Rc;

use super::trace::mix;
use crate::analyse::slice::{Lanes, Op, Real, Slice, Temp, Var};
use crate::ir::{BinaryOp, Scalar};

/// What is known of one number.
#[derive(Clone, Copy, Default)]
pub struct Term {
    /// Equal for numbers that are computed alike from the same memory.
    pub digest: u64,
    pub real: Option<f64>,
    /// The reads that it comes from, as a position in [`Terms::sources`].
    pub source: Option<usize>,
    /// The event that has read it, if it is unchanged since.
    pub copy_of: Option<usize>,
    /// Whether data may well make it one of its operands, as with `min` or `|`.
    pub may_be_operand: bool,
}

#[derive(Clone)]
enum Value {
    /// A number, or what holds for each lane of a vector.
    One(Term),
    /// The slice has one cell for a floating-point vector, but a kernel may use only some lanes.
    Lanes(Rc<[Term]>),
}

impl Value {
    fn terms(&self) -> &[Term] {
        match self {
            Self::One(term) => std::slice::from_ref(term),
            Self::Lanes(lanes) => lanes,
        }
    }

    fn lane(&self, lane: usize) -> Term {
        match self {
            Self::One(term) => *term,
            Self::Lanes(lanes) => lanes.get(lane).copied().unwrap_or_default(),
        }
    }

    fn of(terms: impl Iterator<Item = Term>) -> Self {
        let terms: Rc<[Term]> = terms.collect();
        match *terms {
            [only] => Self::One(only),
            _ => Self::Lanes(terms),
        }
    }
}

enum Source {
    Read(usize),
    Both(usize, usize),
    Used,
}

pub struct Terms<'a> {
    slice: &'a Slice,
    temps: Vec<Value>,
    vars: Vec<Value>,
    sources: Vec<Source>,
}

impl<'a> Terms<'a> {
    pub fn new(slice: &'a Slice) -> Self {
        let unknown = Value::One(Term::default());
        Self {
            slice,
            temps: vec![unknown.clone(); slice.temps.len()],
            vars: vec![unknown; slice.vars.len()],
            sources: Vec::new(),
        }
    }

    /// Notes a new temporary, and its value if that does not depend on data.
    pub fn follow(&mut self, temp: Temp, op: &Op, known: Option<i128>) {
        self.temps[temp.0] = match (known, op) {
            (Some(value), _) => Value::One(Term {
                digest: value as u64,
                real: Some(value as f64),
                ..Term::default()
            }),
            (None, Op::Read(var)) => self.vars[var.0].clone(),
            (None, _) => self.compute(temp, op),
        };
    }

    fn compute(&mut self, temp: Temp, op: &Op) -> Value {
        let (Op::Opaque(operands), Some(lanes)) = (op, self.slice.lanes.get(&temp.0)) else {
            let mut operands = Vec::new();
            op.for_each_operand(|operand| operands.push(self.get(operand, None)));
            let kept = match (op, &operands[..]) {
                (Op::Binary(op, ..), &[a, b]) => identity(*op, self.slice.temps[temp.0], a, b),
                // Arithmetic on a small integer widens it, and narrows the result.
                (Op::Convert(_), &[a]) => Some(Term {
                    real: a.real.filter(|real| *real == 0.0),
                    ..a
                }),
                _ => None,
            };
            let mut term = kept.unwrap_or_else(|| self.apply(temp, &operands));
            term.may_be_operand |= matches!(op, Op::Binary(BinaryOp::Or | BinaryOp::And, ..));
            return Value::One(term);
        };
        let operand = |position: usize| &self.temps[operands[position].0];
        match *lanes {
            Lanes::Picked(ref picked) => {
                Value::of(picked.iter().map(|lane| operand(0).lane((*lane).into())))
            }
            Lanes::Replaced(count, ref replaced) => {
                Value::of(
                    (0..count).map(|lane| match replaced.iter().position(|it| *it == lane) {
                        Some(position) => operand(1).lane(position),
                        None => operand(0).lane(lane.into()),
                    }),
                )
            }
            Lanes::Joined(ref widths) => {
                Value::of(widths.iter().enumerate().flat_map(|(position, width)| {
                    (0..*width).map(move |lane| operand(position).lane(lane.into()))
                }))
            }
            Lanes::Chosen => match operand(0).lane(0) {
                Term {
                    real: Some(index), ..
                } => operand(1 + index as usize).clone(),
                // Data decides, so no choice is sure to be used.
                index => {
                    let all = Vec::from_iter(operands.iter().map(|it| self.get(*it, None)));
                    Value::One(Term {
                        source: index.source,
                        may_be_operand: true,
                        ..self.merge(&all)
                    })
                }
            },
            Lanes::Each(count) => {
                // An integer vector has a cell for each lane.
                let is_converted = matches!(self.slice.reals[temp.0], Some((Real::First, _)))
                    && operands.len() == usize::from(count);
                Value::of((0..count).map(|lane| {
                    let own = match is_converted {
                        true => &operands[lane.into()..=lane.into()],
                        false => &operands[..],
                    };
                    let terms = Vec::from_iter(own.iter().map(|operand| {
                        let is_alike = self.temps[operand.0].terms().len() == count.into();
                        self.get(*operand, is_alike.then_some(lane))
                    }));
                    self.apply(temp, &terms)
                }))
            }
        }
    }

    /// The result of the operation behind `temp`. Its digest leaves out which operation that is, so
    /// that two copies of one expression agree.
    fn apply(&mut self, temp: Temp, operands: &[Term]) -> Term {
        let operation = self.slice.reals[temp.0];
        if let (Some((Real::Binary(op), ty)), &[a, b]) = (operation, operands)
            && let Some(kept) = identity(op, ty, a, b)
        {
            return kept;
        }
        let real = operation.and_then(|(real, ty)| evaluate(real, ty, operands));
        let term = self.merge(operands);
        let digest = match real {
            Some(real) => real.to_bits(),
            None if operands.is_empty() => temp.0 as u64,
            None => term.digest,
        };
        Term {
            digest,
            real,
            ..term
        }
    }

    /// A number that depends on all of `terms`.
    pub fn merge(&mut self, terms: &[Term]) -> Term {
        terms.iter().fold(Term::default(), |all, term| Term {
            digest: mix(all.digest, term.digest),
            source: match (all.source, term.source) {
                (Some(a), Some(b)) if a != b => Some(self.add(Source::Both(a, b))),
                (a, b) => a.or(b),
            },
            ..all
        })
    }

    fn add(&mut self, source: Source) -> usize {
        self.sources.push(source);
        self.sources.len() - 1
    }

    /// One lane of a temporary, or all of it.
    pub fn get(&mut self, temp: Temp, lane: Option<u8>) -> Term {
        match (self.temps[temp.0].clone(), lane) {
            (Value::Lanes(lanes), None) => self.merge(&lanes),
            (value, lane) => value.lane(lane.unwrap_or(0).into()),
        }
    }

    /// Sets what has been loaded into a temporary, or into one lane of it.
    pub fn load(&mut self, temp: Temp, lane: Option<u8>, term: Term) {
        let old = &self.temps[temp.0];
        self.temps[temp.0] = match lane {
            Some(lane) => {
                let lane = usize::from(lane);
                let lanes = 0..old.terms().len().max(lane + 1);
                Value::of(lanes.map(|it| if it == lane { term } else { old.lane(it) }))
            }
            None => Value::One(term),
        };
    }

    /// The number that the read at this position among the events gives.
    pub fn read_by(&mut self, event: usize, digest: u64) -> Term {
        Term {
            digest,
            real: None,
            source: Some(self.add(Source::Read(event))),
            copy_of: Some(event),
            may_be_operand: false,
        }
    }

    pub fn set(&mut self, var: Var, temp: Temp) {
        self.vars[var.0] = self.temps[temp.0].clone();
    }

    /// Notes an assignment that may or may not have run. `context` is what decides that.
    pub fn may_set(&mut self, var: Var, temp: Temp, context: Term) {
        let (old, new) = (self.vars[var.0].clone(), self.temps[temp.0].clone());
        let count = old.terms().len().max(new.terms().len());
        self.vars[var.0] = Value::of((0..count).map(|lane| {
            let (old, new) = (old.lane(lane), new.lane(lane));
            if old.copy_of.is_some() && old.copy_of == new.copy_of {
                return old;
            }
            Term {
                may_be_operand: true,
                ..self.merge(&[context, old, new])
            }
        }));
    }

    pub fn forget(&mut self, var: Var) {
        self.vars[var.0] = Value::One(Term::default());
    }

    /// Shows `visit` the reads that `term` comes from, but for those that it was shown before.
    pub fn take_reads(&mut self, term: Term, mut visit: impl FnMut(usize)) {
        let mut pending = Vec::from_iter(term.source);
        while let Some(source) = pending.pop() {
            match std::mem::replace(&mut self.sources[source], Source::Used) {
                Source::Read(event) => visit(event),
                Source::Both(a, b) => pending.extend([a, b]),
                Source::Used => {}
            }
        }
    }
}

/// The operand that is the result too, as in `a + 0` and `a * 0`. Code without branches relies on those.
fn identity(op: BinaryOp, ty: Scalar, a: Term, b: Term) -> Option<Term> {
    use BinaryOp::*;
    let is = |term: Term, value: f64| term.real == Some(value);
    // An `f64` cannot tell the greatest `ulong` from its neighbours.
    let is_full = |term| {
        is(term, -1.0) || (ty.size() < 8 && !ty.is_signed() && is(term, ty.range().1 as f64))
    };
    let with = |a: Term, b: Term| match op {
        Add | Subtract | Or | Xor | ShiftLeft | ShiftRight if is(b, 0.0) => Some(a),
        Multiply | And if is(b, 0.0) => Some(b),
        Multiply | Divide if is(b, 1.0) => Some(a),
        And if is_full(b) => Some(a),
        _ => None,
    };
    let commutes = matches!(op, Add | Multiply | And | Or | Xor);
    with(a, b).or_else(|| with(b, a).filter(|_| commutes))
}

fn evaluate(real: Real, ty: Scalar, operands: &[Term]) -> Option<f64> {
    let operand = |position: usize| operands.get(position)?.real;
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
    // A device may flush the smallest numbers to zero, and a `half` holds only the plainest exactly.
    let is_sure = match ty {
        Scalar::Half => value == 1.0,
        _ => (value as f32).is_normal(),
    };
    (value == 0.0 || is_sure).then_some(value)
}
