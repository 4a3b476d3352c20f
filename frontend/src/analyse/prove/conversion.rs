//! Where floating-point values meet integers: conversions, and comparisons with an integer.

use super::atoms::{Meaning, Range};
use super::float::{Lane, mirrored};
use super::interval::{EXACT_INTEGERS, Endpoint, Interval, ends_of_one};
use super::knowledge::{Definition, DefinitionKind, Knowledge};
use super::linear::{Atom, Constraint, Linear};
use super::{Proof, Value};
use crate::analyse::slice::{FloatOp, Temp};
use crate::ir::{BinaryOp, CompareOp, Rounding};

/// The most sums and roundings between a float and an integer that is related to it.
const MAX_OFFSETS: usize = 3;

/// The most integers that are related through one float.
const MAX_RELATED: i128 = 4;

/// Twice the share of a `float` that any rounding may change it by.
const ROUNDING_ERROR: f64 = 2.0 * f32::EPSILON as f64;

fn integers(interval: Interval, rounding: Rounding) -> Range {
    let whole = ends_of_one(Endpoint::Round(rounding), interval.keys);
    ends_of_one(Endpoint::ToInteger, whole)
}

/// What rounding adds to a number. The margin is for a subnormal one that is taken for zero.
fn rounding_offset(rounding: Rounding) -> Interval {
    const MARGIN: f64 = 1e-30;
    match rounding {
        Rounding::Down => Interval::between(-1.0, MARGIN),
        Rounding::Up => Interval::between(-MARGIN, 1.0),
        Rounding::NearestEven => Interval::between(-0.5, 0.5),
        Rounding::TowardZero => Interval::between(-1.0, 1.0),
    }
}

impl Proof<'_> {
    /// Drivers differ on a NaN and on a number that they must saturate, so those leave no bound.
    /// But each driver gives the same for the same float.
    pub(super) fn convert_float(
        &mut self,
        known: &mut Knowledge,
        temp: Temp,
        value @ (form, lane): (&Linear, u8),
        rounding: Rounding,
    ) -> Value {
        let ty = self.type_of(temp);
        let fits = |interval| {
            let (range, widest) = (integers(interval, rounding), Range::of(ty));
            range.least >= widest.least && range.greatest <= widest.greatest
        };
        let interval = self.find_interval(known, value, false, &fits);
        let range @ Range { least, greatest } =
            interval.map_or(Range::of(ty), |it| integers(it, rounding));
        if least.peek() == greatest.peek() && least == greatest {
            return Value::exact(least);
        }
        // The type counts, since a NaN may convert differently as a `float` and as a `double`.
        let from = self.subject.slice.repeatable.get(&temp.0).copied();
        let (atom, is_new) = match self.source(form, lane).zip(from) {
            Some(((float, lane), from)) => {
                let kind = DefinitionKind::Converted(lane, rounding, ty);
                let operands = [float.into(), i128::from(from.0).into()];
                self.define(known, kind, operands, &[range])
            }
            _ => (self.atoms.fresh(range, self.atoms.is_uniform(form)), true),
        };
        // Under fast math, a compiler may compute a shared base differently for each use.
        let Some(interval) = interval.filter(|_| is_new && from.is_some()) else {
            return Value::exact(atom);
        };
        let rounding = match rounding {
            Rounding::TowardZero if interval.keys.least >= 0 => Rounding::Down,
            _ => rounding,
        };
        if let Some((base, offset)) = self.base_and_offset(known, value, rounding) {
            self.relate(known, atom, base, offset);
        }
        Value::exact(atom)
    }

    /// The float that a value comes from by sums and roundings, and how far the value lies above it
    /// once it is rounded. Of the two sides of a sum, the narrower counts as the offset.
    fn base_and_offset(
        &self,
        known: &Knowledge,
        (form, lane): (&Linear, u8),
        rounding: Rounding,
    ) -> Option<(Lane, Interval)> {
        let mut base = self.source(form, lane)?;
        let mut offset = match self.atoms[base.0].meaning {
            Meaning::Float(FloatOp::Round(_), _) => Interval::between(0.0, 0.0),
            _ => rounding_offset(rounding),
        };
        for _ in 0..MAX_OFFSETS {
            let (Meaning::Float(op, operands), lane) = (&self.atoms[base.0].meaning, base.1) else {
                break;
            };
            let of = |at| self.find_interval(known, (&operands[at], lane), true, &|_| true);
            let (from, more) = match *op {
                FloatOp::Round(rounding) => {
                    of(0).filter(|it| it.is_modest())?;
                    (0, rounding_offset(rounding))
                }
                FloatOp::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract)) => {
                    let (a, b) = (of(0)?, of(1)?);
                    let magnitude = a.abs().binary(BinaryOp::Add, b.abs());
                    let (from, other) = match op {
                        BinaryOp::Subtract => (0, b.negated()),
                        _ if a.width() >= b.width() => (0, b),
                        _ => (1, a),
                    };
                    (
                        from,
                        other.binary(BinaryOp::Add, magnitude.error(ROUNDING_ERROR)),
                    )
                }
                _ => break,
            };
            base = self.source(&operands[from], lane)?;
            offset = offset.binary(BinaryOp::Add, more);
        }
        offset.is_modest().then_some((base, offset))
    }

    /// Bounds the distance of an integer from those that this path has made of the same float.
    fn relate(&mut self, known: &mut Knowledge, atom: Atom, base: Lane, offset: Interval) {
        let kind = DefinitionKind::Rounded(base.1);
        for position in 0..MAX_RELATED {
            let operands = [base.0.into(), position.into()];
            let Some(earlier) = known.defined(kind, &operands) else {
                self.offsets.insert(atom, offset);
                return known.define(Definition {
                    kind,
                    operands,
                    atom,
                });
            };
            let distance = offset.binary(BinaryOp::Subtract, self.offsets[&earlier]);
            let gap = Linear::from(atom) - earlier;
            known.note(gap.clone() - integers(distance, Rounding::Up).least);
            known.note(-gap + integers(distance, Rounding::Down).greatest);
        }
    }

    /// The test of an integer that a comparison amounts to, if one side is that integer and the
    /// other is known closely enough. A large integer is rounded, but never past such a limit.
    pub(super) fn integer_test(
        &self,
        known: &Knowledge,
        op: CompareOp,
        sides: &[Linear],
        lane: u8,
    ) -> Option<Constraint> {
        [(0, op), (1, mirrored(op))]
            .into_iter()
            .find_map(|(own, op)| {
                let (atom, from) = self.source(&sides[own], lane)?;
                let Meaning::Float(FloatOp::FromIntegers, lanes) = &self.atoms[atom].meaning else {
                    return None;
                };
                let integer = Some(&lanes[usize::from(from) % lanes.len()]);
                let integer = integer.filter(|it| !it.terms.is_empty())?;
                let rounding = match op {
                    CompareOp::Less | CompareOp::GreaterEqual => Rounding::Up,
                    CompareOp::Greater | CompareOp::LessEqual => Rounding::Down,
                    CompareOp::Equal | CompareOp::NotEqual => return None,
                };
                let is_exact = |it: Interval| it.is_below(EXACT_INTEGERS);
                let limit = self.find_interval(known, (&sides[1 - own], lane), false, &is_exact)?;
                let Range { least, greatest } = integers(limit, rounding);
                let gap = integer.clone() - least;
                (least.peek() == greatest.peek() && least == greatest).then(|| {
                    Constraint::NonNegative(match op {
                        CompareOp::GreaterEqual => gap,
                        CompareOp::Greater => gap - 1,
                        CompareOp::LessEqual => -gap,
                        _ => -gap - 1,
                    })
                })
            })
    }
}
