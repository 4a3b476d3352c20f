//! Shifts and bitwise operators on forms.

use super::atoms::Range;
use super::knowledge::{DefinitionKind, Knowledge};
use super::linear::{Constraint, Linear, MAX_FACTOR};
use super::num::Num;
use super::tape::Operation;
use super::{Proof, Value};
use crate::analyse::slice::Temp;
use crate::ir::{BinaryOp, Scalar};

/// The most ends of runs of ones in a constant that is followed bit by bit.
const MAX_EDGES: u32 = 8;

fn power_of_two(exponent: Num) -> Num {
    Num::ONE.apply(
        Operation::Binary(BinaryOp::ShiftLeft, Scalar::ULong),
        exponent,
    )
}

/// The least power of two above every integer from zero up to a bound.
fn power_above(value: Num) -> Num {
    if value <= 0 {
        return Num::ONE;
    }
    let value = value.least(Scalar::ULong.range().1.into());
    power_of_two(Num::from(63) - value.apply(Operation::LeadingZeros(Scalar::ULong), Num::ZERO)) * 2
}

impl Proof<'_> {
    pub(super) fn shift(
        &mut self,
        known: &mut Knowledge,
        op: BinaryOp,
        a: Temp,
        count: Temp,
    ) -> Option<Value> {
        let (ty, count) = (self.type_of(a), self.exact(known, count));
        // OpenCL takes the count modulo the width.
        let (_, count) = self.divide_down(known, count, (8 * i128::from(ty.size())).into());
        let factor: Linear = match count.as_constant() {
            Some(count) => power_of_two(count).into(),
            None => {
                let range = known.bounds(&self.atoms, &count);
                let range = Range::new(
                    power_of_two(range.least.greatest(Num::ZERO)),
                    power_of_two(range.greatest.least(63.into())),
                );
                self.define(
                    known,
                    DefinitionKind::PowerOfTwo,
                    [count, 0.into()],
                    &[range],
                )
                .0
                .into()
            }
        };
        match (op, factor.as_constant()) {
            (BinaryOp::ShiftLeft, constant) => {
                let x = if constant.is_some() {
                    self.congruent(known, a)
                } else {
                    self.exact(known, a)
                };
                self.product(known, x, factor).map(Value::wrapped)
            }
            (_, Some(factor)) => {
                let x = self.exact(known, a);
                Some(Value::exact(self.divide_down(known, x, factor).0))
            }
            (_, None) => {
                let x = self.exact(known, a);
                known
                    .proves(&self.atoms, &x)
                    .then(|| Value::exact(self.divide(known, x, factor, ty).0))
            }
        }
    }

    /// The count falls as a value rises from zero, and is zero for a negative one.
    pub(super) fn leading_zeros(&mut self, known: &mut Knowledge, value: Temp) -> Value {
        let (ty, form) = (self.type_of(value), self.exact(known, value));
        let range = self.bounds_in(known, &form, ty);
        let count = |of: Num| of.apply(Operation::LeadingZeros(ty), Num::ZERO);
        let counts = match range.least >= 0 {
            true => Range::new(count(range.greatest), count(range.least)),
            false => Range::new(0, count(Num::ZERO)),
        };
        Value::exact(self.atoms.fresh(counts, self.atoms.is_uniform(&form)))
    }

    pub(super) fn bitwise(
        &mut self,
        known: &mut Knowledge,
        op: BinaryOp,
        a: Temp,
        b: Temp,
    ) -> Option<Value> {
        let ty = self.type_of(a);
        let [is_a_constant, is_b_constant] =
            [a, b].map(|temp| self.value(temp).form.terms.is_empty());
        if is_a_constant && is_b_constant {
            let [x, y] = [a, b].map(|temp| self.exact(known, temp).constant);
            return Some(Value::exact(x.apply(Operation::Binary(op, ty), y)));
        }
        let (a, b) = if is_a_constant { (b, a) } else { (a, b) };
        if op == BinaryOp::And
            && (is_a_constant || is_b_constant)
            && let Some(masked) = self.mask(known, a, b)
        {
            return Some(masked);
        }
        let (x, y) = (self.exact(known, a), self.exact(known, b));
        if let (Some(bits), Some(_)) = (y.as_constant(), &self.log)
            && let Some(both) = self.common_bits(known, &x, bits)
        {
            return Some(Value::exact(match op {
                BinaryOp::And => both,
                BinaryOp::Or => x + y - both,
                _ => x + y - both * Num::from(2),
            }));
        }
        let (x_range, y_range) = (self.bounds_in(known, &x, ty), self.bounds_in(known, &y, ty));

        // Truth values, which are 1 in scalars and -1 in vectors.
        for sign in [1, -1] {
            if op != BinaryOp::Xor
                && [x_range, y_range]
                    .iter()
                    .all(|range| range.least >= sign.min(0) && range.greatest <= sign.max(0))
            {
                let needed = if op == BinaryOp::And { 2 } else { 1 };
                let holds = self.test(
                    known,
                    Constraint::NonNegative((x + y) * sign.into() - needed),
                );
                return Some(Value::exact(Linear::clone(&holds.form) * sign.into()));
            }
        }
        let naturals: Vec<(&Linear, Num)> = [(&x, x_range), (&y, y_range)]
            .into_iter()
            .filter(|(_, range)| range.least >= 0)
            .map(|(form, range)| (form, range.greatest))
            .collect();
        let operands = [x.clone(), y.clone()];
        if op == BinaryOp::And {
            let greatest = naturals
                .iter()
                .map(|(_, greatest)| *greatest)
                .reduce(Num::least)?;
            // `x & -x` keeps the lowest one of `x`.
            let sum = Linear::clone(&self.value(a).form) + &*self.value(b).form;
            let keeps_one = sum.as_constant().is_some_and(|sum| sum == 0)
                && (x_range.least >= 1 || y_range.least >= 1);
            let range = Range::new(i128::from(keeps_one), greatest);
            let (atom, is_new) = self.define(known, DefinitionKind::And, operands, &[range]);
            for (form, _) in naturals
                .into_iter()
                .filter(|(form, _)| is_new && !form.terms.is_empty())
            {
                known.note(form.clone() - atom);
            }
            return Some(Value::exact(atom));
        }
        let [(_, x_greatest), (_, y_greatest)] = naturals[..] else {
            return None;
        };
        if [(&x, y_greatest), (&y, x_greatest)]
            .iter()
            .any(|(high, low)| is_multiple(high, power_above(*low)))
        {
            return Some(Value::exact(x + y));
        }
        let kind = if op == BinaryOp::Or {
            DefinitionKind::Or
        } else {
            DefinitionKind::Xor
        };
        let (atom, is_new) = self.define(
            known,
            kind,
            operands,
            &[Range::new(
                0,
                power_above(x_greatest.greatest(y_greatest)) - 1,
            )],
        );
        if is_new {
            known.note(x.clone() + &y - atom);
            for (one, other) in [(&x, &y), (&y, &x)] {
                let cleared = if op == BinaryOp::Or {
                    &Linear::from(0)
                } else {
                    other
                };
                known.note(Linear::from(atom) + cleared - one);
            }
            // As in `i ^ 8`: the bits above the smaller operand are those of the larger.
            let (larger, smaller) = match x_greatest.peek() > y_greatest.peek() {
                true => (x, y_greatest),
                false => (y, x_greatest),
            };
            let block = power_above(smaller);
            if block.peek() <= x_greatest.peek().max(y_greatest.peek()).min(1 << 30) {
                let start = self.divide_down(known, larger, block).0 * block;
                known.note(Linear::from(atom) - &start);
                known.note(start + (block - 1) - atom);
            }
        }
        Some(Value::exact(atom))
    }

    /// `x & bits` as a sum of remainders, one for each end of a run of ones. Bounds gain nothing
    /// by it, but it shows that two work-items get different results.
    fn common_bits(&mut self, known: &mut Knowledge, x: &Linear, bits: Num) -> Option<Linear> {
        let edges = bits.peek() ^ (bits.peek() << 1);
        if edges.count_ones() > MAX_EDGES || edges.unsigned_abs() > MAX_FACTOR {
            return None;
        }
        bits.pin();
        let mut sum = if bits.peek() < 0 { x.clone() } else { 0.into() };
        for power in (1..64)
            .map(|bit| 1 << bit)
            .filter(|power| edges & power != 0)
        {
            let (_, below) = self.divide_down(known, x.clone(), power.into());
            sum = if bits.peek() & power == 0 {
                sum + below
            } else {
                sum - below
            };
        }
        Some(sum)
    }

    /// `a & mask`, if the mask's ones are adjacent: a division, a remainder, or both.
    fn mask(&mut self, known: &mut Knowledge, a: Temp, mask: Temp) -> Option<Value> {
        let mask = self.congruent(known, mask).constant;
        if mask == 0 {
            return Some(Value::exact(0));
        }
        let lowest = mask & -mask;
        let above = mask + lowest;
        if above & (above - 1) != 0 || lowest.peek().unsigned_abs() > MAX_FACTOR {
            return None;
        }
        if above == 0 {
            let x = self.exact(known, a);
            return Some(Value::exact(self.divide_down(known, x, lowest).0 * lowest));
        }
        if above < 0 {
            return None;
        }
        // The low bits do not depend on wrapping around.
        let x = self.congruent(known, a);
        let (_, low) = self.divide_down(known, x, above);
        Some(Value::exact(
            self.divide_down(known, low, lowest).0 * lowest,
        ))
    }
}

/// Whether a form is a multiple of a power of two, whatever its atoms are.
pub fn is_multiple(form: &Linear, power: Num) -> bool {
    form.terms
        .iter()
        .map(|(_, factor)| *factor)
        .chain([form.constant])
        .all(|number| number & (power - 1) == 0)
}
