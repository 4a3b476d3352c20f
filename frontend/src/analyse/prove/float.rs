//! Bounds on floating-point values, worked out when one is converted to an integer.
//!
//! A bound is a `float`, rounded outward, so it holds however a device rounds, fuses or flushes,
//! and for `double` too. It is kept as a *key*: an integer that is ordered as the floats are.

use super::atoms::{Budget, Meaning, Range};
use super::knowledge::Knowledge;
use super::linear::Linear;
use super::num::Num;
use super::tape::Operation;
use super::{Proof, Value};
use crate::analyse::launch::Input;
use crate::analyse::slice::{FloatOp, Temp};
use crate::ir::{BinaryOp, Rounding, Scalar};

/// The most operations that are looked at in one attempt to bound a value.
const MAX_OPERATIONS: usize = 96;

/// How deep each attempt looks. A long computation under a clamp can use up the first attempt
/// before the clamp's own limits are seen.
const DEPTHS: [usize; 3] = [MAX_OPERATIONS, 6, 4];

const INFINITY: i128 = f32::INFINITY.to_bits() as i128;

/// Beyond this magnitude, or below its reciprocal, some devices divide by scaling first.
const MAX_DIVISOR: f32 = 1e30;

/// PoCL rounds by way of an `int`, and has no result for a constant that this cannot hold.
const MAX_ROUNDED: f32 = 2e9;

/// Far more than the 2.5 units in the last place by which a quotient may be off.
const DIVISION_ERROR: f64 = 1e-6;

/// A step from keys, or integers, to one end of an interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Endpoint {
    OfInteger,
    /// From the bits of a `float`, or of a `double`.
    OfBits {
        is_double: bool,
    },
    Binary(BinaryOp),
    Round(Rounding),
    /// The integer that a whole number is.
    ToInteger,
}

fn key(value: f32) -> i128 {
    let magnitude = i128::from(value.abs().to_bits());
    if value < 0.0 { -magnitude } else { magnitude }
}

fn value_of(key: i128) -> f64 {
    let magnitude = f32::from_bits(key.abs().min(INFINITY) as u32);
    f64::from(magnitude).copysign(key as f64)
}

/// The key of the nearest `float` on one side of `value + error`, where `error` is far smaller.
/// It is never subnormal, since a device may take those for zero.
fn outward(value: f64, error: f64, is_upper: bool) -> i128 {
    if !is_upper {
        return -outward(-value, -error, true);
    }
    let nearest = value as f32;
    let is_below = (f64::from(nearest), 0.0) < (value, error);
    let above = if is_below { nearest.next_up() } else { nearest };
    match above.is_subnormal() {
        true if above > 0.0 => key(f32::MIN_POSITIVE),
        true => 0,
        false => key(above),
    }
}

impl Endpoint {
    pub fn apply(self, is_upper: bool, a: i128, b: i128) -> i128 {
        let (x, y) = (value_of(a), value_of(b));
        let side = if is_upper { 1.0 } else { -1.0 };
        let (value, error) = match self {
            Self::OfInteger => (a as f64, a.saturating_sub(a as f64 as i128) as f64),
            Self::OfBits { is_double: true } => (f64::from_bits(a as u64), 0.0),
            Self::OfBits { .. } => (f32::from_bits(a as u32).into(), 0.0),
            // A product of two floats is exact, and what a sum loses can be recovered.
            Self::Binary(BinaryOp::Multiply) => (x * y, 0.0),
            Self::Binary(BinaryOp::Divide) => (x / y + side * (x / y).abs() * DIVISION_ERROR, 0.0),
            Self::Binary(_) => {
                let (sum, part) = (x + y, x + y - x);
                (sum, (x - (sum - part)) + (y - part))
            }
            Self::Round(Rounding::Down) => (x.floor(), 0.0),
            Self::Round(Rounding::Up) => (x.ceil(), 0.0),
            Self::Round(Rounding::TowardZero) => (x.trunc(), 0.0),
            // A tie may go either way.
            Self::Round(Rounding::NearestEven) => (side * (side * x + 0.5).floor(), 0.0),
            Self::ToInteger => return x.clamp(-1e30, 1e30) as i128,
        };
        outward(value, error, is_upper)
    }
}

/// Which NaNs a value may be. `fmin` may turn a signalling one into a quiet one, not pass it over.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nan {
    None,
    Quiet,
    Any,
}

/// What each lane of a value may be.
#[derive(Clone, Copy)]
struct Interval {
    keys: Range,
    nan: Nan,
}

impl Interval {
    fn any() -> Self {
        Self {
            keys: Range::new(-INFINITY, INFINITY),
            nan: Nan::Any,
        }
    }

    fn of(keys: Range) -> Self {
        Self {
            keys,
            nan: Nan::None,
        }
    }

    fn hull(self, other: Self) -> Self {
        Self {
            keys: self.keys.hull(other.keys),
            nan: self.nan.max(other.nan),
        }
    }

    fn negated(self) -> Self {
        let keys = Range::new(-self.keys.greatest, -self.keys.least);
        Self { keys, ..self }
    }

    fn is_finite(self) -> bool {
        self.is_within(INFINITY)
    }

    fn is_within(self, limit: i128) -> bool {
        self.nan == Nan::None && self.keys.least > -limit && self.keys.greatest < limit
    }

    fn max(self, other: Self, skips_nan: bool) -> Self {
        let (a, b) = (self.keys, other.keys);
        let mut keys = Range::new(a.least.greatest(b.least), a.greatest.greatest(b.greatest));
        for (one, rest) in [(self, b), (other, a)] {
            if one.nan != Nan::None {
                keys = keys.hull(rest);
            }
        }
        let nan = match (self.nan.min(other.nan), self.nan.max(other.nan)) {
            _ if !(skips_nan || (self.is_finite() && other.is_finite())) => return Self::any(),
            (Nan::None, Nan::Any) => Nan::Quiet,
            (Nan::None, _) => Nan::None,
            (_, worse) => worse,
        };
        Self { keys, nan }
    }

    fn binary(self, op: BinaryOp, other: Self) -> Self {
        let (a, b) = (self.keys, other.keys);
        let may_divide =
            |b: Range| b.least >= key(1.0 / MAX_DIVISOR) && b.greatest <= key(MAX_DIVISOR);
        let at = |a, b| ends(Endpoint::Binary(op), Range::new(a, a), Range::new(b, b));
        Self::of(match op {
            _ if !self.is_finite() || !other.is_finite() => return Self::any(),
            BinaryOp::Add => ends(Endpoint::Binary(op), a, b),
            BinaryOp::Subtract => return self.binary(BinaryOp::Add, other.negated()),
            BinaryOp::Divide if !may_divide(b) && !may_divide(other.negated().keys) => {
                return Self::any();
            }
            _ => (at(a.least, b.least).hull(at(a.least, b.greatest)))
                .hull(at(a.greatest, b.least).hull(at(a.greatest, b.greatest))),
        })
    }
}

/// Both ends of a step that never falls as its operands rise.
fn ends(step: Endpoint, a: Range, b: Range) -> Range {
    Range::new(
        a.least.apply(Operation::Float(step, false), b.least),
        a.greatest.apply(Operation::Float(step, true), b.greatest),
    )
}

fn ends_of_one(step: Endpoint, a: Range) -> Range {
    ends(step, a, Range::new(0, 0))
}

impl Proof<'_> {
    pub(super) fn float(
        &mut self,
        known: &mut Knowledge,
        ty: Scalar,
        op: FloatOp,
        operands: &[Temp],
    ) -> Value {
        let is_uniform = self.are_uniform(operands);
        let forms: Vec<Linear> = operands.iter().map(|it| self.exact(known, *it)).collect();
        let FloatOp::ToInteger(rounding) = op else {
            let meaning = Meaning::Float(op, forms);
            return Value::exact(self.atoms.with_meaning(Range::of(ty), is_uniform, meaning));
        };
        // Drivers differ on a NaN and on a number that they must saturate, so those leave no bound.
        let widest = Range::of(ty);
        for depth in DEPTHS {
            let budget = Budget::new(MAX_OPERATIONS);
            let interval = self.interval(known, &forms[0], &budget, depth);
            let whole = ends_of_one(Endpoint::Round(rounding), interval.keys);
            let range @ Range { least, greatest } = ends_of_one(Endpoint::ToInteger, whole);
            if interval.nan == Nan::None && least >= widest.least && greatest <= widest.greatest {
                return match least.peek() == greatest.peek() && least == greatest {
                    true => Value::exact(least),
                    false => Value::exact(self.atoms.fresh(range, is_uniform)),
                };
            }
            if depth == MAX_OPERATIONS && budget.left() > 0 {
                break;
            }
        }
        self.unknown(ty, is_uniform)
    }

    fn interval(
        &self,
        known: &Knowledge,
        form: &Linear,
        budget: &Budget,
        depth: usize,
    ) -> Interval {
        let hull = |all: &mut dyn Iterator<Item = Interval>| {
            all.reduce(Interval::hull).unwrap_or(Interval::any())
        };
        let of = |form: &Linear| self.interval(known, form, budget, depth - 1);
        let (op, operands) = match &form.terms[..] {
            [(atom, _)] if depth > 0 && budget.spend(1) => match &self.atoms[*atom].meaning {
                Meaning::Float(op, operands) => (*op, operands),
                Meaning::Phi(phi, at) => {
                    return hull(
                        &mut phi
                            .predecessors
                            .iter()
                            .map(|predecessor| of(&predecessor.values[*at].0)),
                    );
                }
                _ => return Interval::any(),
            },
            _ => return Interval::any(),
        };
        match op {
            FloatOp::Literal(value) => Interval::of(Range::new(
                outward(value, 0.0, false),
                outward(value, 0.0, true),
            )),
            FloatOp::Argument(input) => self.float_argument(input),
            FloatOp::FromIntegers => hull(&mut operands.iter().map(|form| {
                Interval::of(ends_of_one(
                    Endpoint::OfInteger,
                    known.bounds(&self.atoms, form),
                ))
            })),
            FloatOp::OneOf => hull(&mut operands.iter().map(of)),
            FloatOp::Negate => of(&operands[0]).negated(),
            FloatOp::Abs => {
                let value = of(&operands[0]);
                let Range { least, greatest } = value.keys;
                let keys = Range::new(
                    least.greatest(-greatest).greatest(Num::ZERO),
                    greatest.greatest(-least),
                );
                Interval { keys, ..value }
            }
            FloatOp::Binary(op) => of(&operands[0]).binary(op, of(&operands[1])),
            FloatOp::Max { skips_nan } => of(&operands[0]).max(of(&operands[1]), skips_nan),
            FloatOp::Min { skips_nan } => {
                let [a, b] = [0, 1].map(|at| of(&operands[at]).negated());
                a.max(b, skips_nan).negated()
            }
            FloatOp::Round(rounding) => match of(&operands[0]) {
                value if value.is_within(key(MAX_ROUNDED)) => {
                    Interval::of(ends_of_one(Endpoint::Round(rounding), value.keys))
                }
                _ => Interval::any(),
            },
            FloatOp::ToInteger(_) => Interval::any(),
        }
    }

    fn float_argument(&self, input: Input) -> Interval {
        let is_double = matches!(input, Input::Value { size: 8, .. });
        let (magnitude, infinity) = match is_double {
            true => (i64::MAX.into(), f64::INFINITY.to_bits().into()),
            false => (i128::from(i32::MAX), INFINITY),
        };
        let bits = self.input(input);
        match bits & magnitude > infinity {
            true => Interval::any(),
            false => Interval::of(ends_of_one(
                Endpoint::OfBits { is_double },
                Range::new(bits, bits),
            )),
        }
    }
}
