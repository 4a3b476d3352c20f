//! Intervals of floating-point values, and the operations on them.
//!
//! A bound is a `float`, rounded outward, so it holds however a device rounds, fuses or flushes,
//! and for `double` too. It is kept as a *key*: an integer that is ordered as the floats are.

use super::atoms::Range;
use super::num::Num;
use super::tape::Operation;
use crate::ir::{BinaryOp, CompareOp, Rounding};

pub const INFINITY: i128 = f32::INFINITY.to_bits() as i128;

/// Beyond this magnitude, or below its reciprocal, some devices divide by scaling first.
const MAX_DIVISOR: f32 = 1e30;

/// PoCL rounds by way of an `int`, and has no result for a constant that this cannot hold.
const MAX_ROUNDED: f32 = 2e9;

/// Far more than the 2.5 units in the last place by which a quotient may be off.
const DIVISION_ERROR: f64 = 1e-6;

/// Far more than the relative error that is allowed for any other function that is followed. The
/// worst is that of `distance`, with 11 units in the last place.
pub const FUNCTION_ERROR: f64 = 4e-6;

/// `mix` may also be off by this much, however small its operands are.
const MIX_ERROR: f64 = 1e-3;

/// Below this magnitude, no step within a function overflows, and drivers reduce an angle well.
const MAX_MODEST: f32 = 1e6;

/// Every integer below this magnitude is a `float`.
pub const EXACT_INTEGERS: f32 = 16_777_216.0;

/// A step from keys, or integers, to one end of an interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Endpoint {
    OfInteger,
    /// From the bits of a `float`, or of a `double`.
    OfBits {
        is_double: bool,
    },
    Binary(BinaryOp),
    Sqrt,
    Round(Rounding),
    /// To the next `float` above, or else below.
    Next {
        is_above: bool,
    },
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
pub fn outward(value: f64, error: f64, is_upper: bool) -> i128 {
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
            Self::Sqrt => (x.max(0.0).sqrt() * (1.0 + side * FUNCTION_ERROR), 0.0),
            Self::Round(Rounding::Down) => (x.floor(), 0.0),
            Self::Round(Rounding::Up) => (x.ceil(), 0.0),
            Self::Round(Rounding::TowardZero) => (x.trunc(), 0.0),
            // A tie may go either way.
            Self::Round(Rounding::NearestEven) => (side * (side * x + 0.5).floor(), 0.0),
            Self::Next { is_above } => (value_of(if is_above { a + 1 } else { a - 1 }), 0.0),
            Self::ToInteger => return x.clamp(-1e30, 1e30) as i128,
        };
        outward(value, error, is_upper)
    }
}

/// Which NaNs a value may be. `fmin` may turn a signalling one into a quiet one, not pass it over.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nan {
    None,
    Quiet,
    Any,
}

/// What each lane of a value may be.
#[derive(Clone, Copy)]
pub struct Interval {
    pub keys: Range,
    pub nan: Nan,
}

impl Interval {
    pub fn any() -> Self {
        Self {
            keys: Range::new(-INFINITY, INFINITY),
            nan: Nan::Any,
        }
    }

    pub fn of(keys: Range) -> Self {
        Self {
            keys,
            nan: Nan::None,
        }
    }

    /// The numbers between these two.
    pub fn between(least: f64, greatest: f64) -> Self {
        Self::of(Range::new(
            outward(least, 0.0, false),
            outward(greatest, 0.0, true),
        ))
    }

    pub fn hull(self, other: Self) -> Self {
        Self {
            keys: self.keys.hull(other.keys),
            nan: self.nan.max(other.nan),
        }
    }

    pub fn contains(self, other: Self) -> bool {
        let (own, keys) = (self.keys, other.keys);
        other.nan <= self.nan && own.least <= keys.least && keys.greatest <= own.greatest
    }

    /// The same, without an end on each side on which `other` reaches further.
    pub fn opened_for(mut self, other: Self) -> Self {
        if other.keys.least < self.keys.least {
            self.keys.least = (-INFINITY).into();
        }
        if other.keys.greatest > self.keys.greatest {
            self.keys.greatest = INFINITY.into();
        }
        self
    }

    pub fn negated(self) -> Self {
        let keys = Range::new(-self.keys.greatest, -self.keys.least);
        Self { keys, ..self }
    }

    pub fn is_finite(self) -> bool {
        self.is_within(INFINITY)
    }

    /// About how wide it is. This is not recorded, so it may only choose among sound steps.
    pub fn width(self) -> f64 {
        value_of(self.keys.greatest.peek()) - value_of(self.keys.least.peek())
    }

    pub fn is_modest(self) -> bool {
        self.is_below(MAX_MODEST)
    }

    /// Whether it is a number whose magnitude is less than `limit`.
    pub fn is_below(self, limit: f32) -> bool {
        self.is_within(key(limit))
    }

    fn is_within(self, limit: i128) -> bool {
        self.nan == Nan::None && self.keys.least > -limit && self.keys.greatest < limit
    }

    pub fn max(self, other: Self, skips_nan: bool) -> Self {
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

    pub fn abs(self) -> Self {
        let Range { least, greatest } = self.keys;
        let keys = Range::new(
            least.greatest(-greatest).greatest(Num::ZERO),
            greatest.greatest(-least),
        );
        Self { keys, ..self }
    }

    pub fn rounded(self, rounding: Rounding) -> Self {
        match self.is_within(key(MAX_ROUNDED)) {
            true => Self::of(ends_of_one(Endpoint::Round(rounding), self.keys)),
            false => Self::any(),
        }
    }

    pub fn sqrt(self) -> Self {
        match self.is_finite() && self.keys.least >= 0 {
            true => Self::of(ends_of_one(Endpoint::Sqrt, self.keys)),
            false => Self::any(),
        }
    }

    /// The errors of at most this share of its magnitude, in either direction.
    pub fn error(self, share: f64) -> Self {
        self.binary(BinaryOp::Multiply, Self::between(-share, share))
    }

    /// The sum of the products of these pairs. Its error may be a share of the greatest square.
    pub fn dot(pairs: &[[Self; 2]], is_square: bool) -> Self {
        let all = pairs.concat().into_iter().reduce(Self::hull);
        let Some(all) = all.filter(|it| it.is_modest()) else {
            return Self::any();
        };
        let error = all.binary(BinaryOp::Multiply, all).error(FUNCTION_ERROR);
        pairs.iter().fold(error, |sum, [a, b]| {
            sum.binary(BinaryOp::Add, a.times(*b, is_square))
        })
    }

    /// The product. That of a value with itself is never negative.
    pub fn times(self, other: Self, is_square: bool) -> Self {
        match is_square {
            true => self.abs().binary(BinaryOp::Multiply, other.abs()),
            false => self.binary(BinaryOp::Multiply, other),
        }
    }

    /// What `mix` makes of this and `other`. It has a result only for a share from 0 to 1.
    pub fn mix(self, other: Self, share: Self) -> Self {
        let ends = self.hull(other);
        let is_defined =
            share.nan == Nan::None && share.keys.least >= 0 && share.keys.greatest <= key(1.0);
        match is_defined && ends.is_modest() {
            true => (ends.binary(BinaryOp::Add, ends.error(FUNCTION_ERROR)))
                .binary(BinaryOp::Add, Self::between(-MIX_ERROR, MIX_ERROR)),
            false => Self::any(),
        }
    }

    /// The values that may stand in the relation `op` to one of these. A `float` that is below
    /// another is at most the one before it, but a `double` may lie between the two.
    pub fn compared(self, op: CompareOp, is_single: bool) -> Range {
        let next = |is_above| ends_of_one(Endpoint::Next { is_above }, self.keys);
        match op {
            CompareOp::Less if is_single => Range::new(-INFINITY, next(false).greatest),
            CompareOp::Greater if is_single => Range::new(next(true).least, INFINITY),
            CompareOp::Less | CompareOp::LessEqual => Range::new(-INFINITY, self.keys.greatest),
            CompareOp::Greater | CompareOp::GreaterEqual => Range::new(self.keys.least, INFINITY),
            CompareOp::Equal => self.keys,
            CompareOp::NotEqual => Self::any().keys,
        }
    }

    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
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

pub fn ends_of_one(step: Endpoint, a: Range) -> Range {
    ends(step, a, Range::new(0, 0))
}

/// The keys with the subnormal numbers beyond an end that is zero.
pub fn with_subnormals(keys: Range) -> Range {
    let wider = widened(keys);
    let end = |own: Num, wider| if own == 0 { wider } else { own };
    Range::new(
        end(keys.least, wider.least),
        end(keys.greatest, wider.greatest),
    )
}

/// The keys with one more `float` at each end.
pub fn widened(keys: Range) -> Range {
    let next = |is_above| ends_of_one(Endpoint::Next { is_above }, keys);
    Range::new(next(false).least, next(true).greatest)
}
