//! The results of the built-in functions that indices are made of.

use super::{Lowering, Purpose, Value};
use crate::analyse::slice::{Op, Temp};
use crate::ir::BuiltinId::{self, *};
use crate::ir::{BinaryOp, Builtin, CompareOp, ExprId, ImageKind, Limit, Scalar, Type, TypeId};

impl Lowering<'_> {
    /// The result of a pure function from integers or an image to integers, if it is one that
    /// the slice follows.
    pub(super) fn integer_function(
        &mut self,
        ty: TypeId,
        builtin: &Builtin,
        arguments: &[ExprId],
        values: &[Value],
    ) -> Option<Value> {
        let (scalar, (_, lanes)) = (self.integer(ty)?, self.unit.types.lanes(ty)?);
        if let Type::Image(kind, _) = self.unit.type_of(*arguments.first()?) {
            return self.image_size(scalar, builtin.id, kind, values[0][0]);
        }
        if arguments
            .iter()
            .any(|argument| self.integer(self.unit[*argument].ty).is_none())
        {
            return None;
        }
        match builtin.id {
            select if lanes > 1 => Some(self.select_lanes(ty, &values[2], &values[1], &values[0])),
            any | all => {
                let op = if builtin.id == any {
                    BinaryOp::Or
                } else {
                    BinaryOp::And
                };
                let signs: Vec<Temp> = values[0]
                    .iter()
                    .map(|lane| self.compare_with(CompareOp::Less, *lane, 0))
                    .collect();
                Some(vec![
                    signs
                        .into_iter()
                        .reduce(|so_far, next| self.wrapping(op, so_far, next))?,
                ])
            }
            as_T if values[0].len() != usize::from(lanes) => None,
            _ => (0..usize::from(lanes))
                .map(|lane| {
                    let operands: Vec<Temp> = values
                        .iter()
                        .map(|value| value[lane % value.len()])
                        .collect();
                    let result = self.lane_function(scalar, builtin, &operands)?;
                    let result = self.repeatable(builtin.id, &operands, result);
                    let mut limits = builtin.domain.iter();
                    limits.try_fold(result, |result, limit| {
                        self.limited(*limit, &operands, result)
                    })
                })
                .collect(),
        }
    }

    /// Lets a proof see that two calls agree, if the function has one result for any operands.
    fn repeatable(&mut self, function: BuiltinId, operands: &[Temp], result: Temp) -> Temp {
        match function {
            abs | abs_diff | clz | ctz | popcount if self.purpose == Purpose::Bounds => {
                let operands = [operands[0], operands[operands.len() - 1]];
                self.temp(
                    self.type_of(result),
                    Op::Repeatable(result, function, operands),
                )
            }
            _ => result,
        }
    }

    fn image_size(
        &mut self,
        ty: Scalar,
        id: BuiltinId,
        kind: ImageKind,
        image: Temp,
    ) -> Option<Value> {
        let mut extent = |axis| self.temp(ty, Op::ImageExtent(image, axis));
        Some(match id {
            get_image_width => vec![extent(0)],
            get_image_height => vec![extent(1)],
            get_image_depth => vec![extent(2)],
            get_image_array_size => vec![extent(kind.axes() as u8 - 1)],
            get_image_dim if kind == ImageKind::Image3d => {
                vec![extent(0), extent(1), extent(2), self.constant(ty, 0)]
            }
            get_image_dim => vec![extent(0), extent(1)],
            _ => return None,
        })
    }

    /// What a function gives within its domain.
    fn lane_function(&mut self, ty: Scalar, builtin: &Builtin, operands: &[Temp]) -> Option<Temp> {
        Some(match (builtin.id, operands) {
            (min, &[a, b]) => self.extreme(CompareOp::Less, a, b),
            (max, &[a, b]) => self.extreme(CompareOp::Greater, a, b),
            (clamp, &[value, least, greatest]) => {
                let raised = self.extreme(CompareOp::Greater, value, least);
                self.extreme(CompareOp::Less, raised, greatest)
            }
            (select, &[otherwise, then, condition]) => self.select(condition, then, otherwise),
            (abs, &[value]) => {
                let zero = self.constant(self.type_of(value), 0);
                self.difference(ty, value, zero)
            }
            (abs_diff, &[a, b]) => self.difference(ty, a, b),
            (hadd, &[a, b]) if ty.size() < 8 => self.high_part(BinaryOp::Add, a, b, 1),
            (mul_hi, &[a, b]) if ty.size() < 8 => {
                self.high_part(BinaryOp::Multiply, a, b, 8 * ty.size())
            }
            // A product of this width is too large to follow, but its high half is below each factor
            // other than zero.
            (mul_hi, &[a, b]) if ty == Scalar::ULong && self.purpose == Purpose::Bounds => {
                let (high, one) = (self.temp(ty, Op::Opaque(vec![a, b])), self.constant(ty, 1));
                [a, b].into_iter().fold(high, |high, factor| {
                    let above = self.extreme(CompareOp::Greater, factor, one);
                    let most = self.wrapping(BinaryOp::Subtract, above, one);
                    self.extreme(CompareOp::Less, high, most)
                })
            }
            (mul24, &[a, b]) => self.wrapping(BinaryOp::Multiply, a, b),
            (mad24, &[a, b, c]) => {
                let product = self.wrapping(BinaryOp::Multiply, a, b);
                self.wrapping(BinaryOp::Add, product, c)
            }
            (sub_sat, &[a, b]) if !ty.is_signed() => {
                let taken = self.extreme(CompareOp::Less, a, b);
                self.wrapping(BinaryOp::Subtract, a, taken)
            }
            (add_sat | sub_sat, &[a, b]) if ty.size() < 8 && self.purpose == Purpose::Bounds => {
                let [a, b] = [a, b].map(|value| self.convert(Scalar::Long, value));
                let whole = match builtin.id {
                    add_sat => self.wrapping(BinaryOp::Add, a, b),
                    _ => self.wrapping(BinaryOp::Subtract, a, b),
                };
                self.saturated(ty, whole)
            }
            (clz, &[value]) => self.temp(ty, Op::LeadingZeros(value)),
            (popcount | ctz, &[value]) if self.purpose == Purpose::Bounds => {
                self.bit_count(builtin.id, value)
            }
            (upsample, &[high, low]) => {
                let [high, low] = [high, low].map(|half| self.convert(ty, half));
                let high = self.wrapping_with(BinaryOp::ShiftLeft, high, (4 * ty.size()).into());
                self.wrapping(BinaryOp::Add, high, low)
            }
            (bitselect, &[a, b, mask]) => {
                let ones = self.constant(ty, -1);
                let inverse = self.wrapping(BinaryOp::Subtract, ones, mask);
                let [a, b] = [(a, inverse), (b, mask)]
                    .map(|(value, mask)| self.wrapping(BinaryOp::And, value, mask));
                self.wrapping(BinaryOp::Or, a, b)
            }
            // Like a shift, these take the offset and the width modulo 32.
            (amd_bfe | __builtin_amdgcn_ubfe, &[value, offset, width]) if ty == Scalar::UInt => {
                let one = self.constant(ty, 1);
                let above = self.wrapping(BinaryOp::ShiftLeft, one, width);
                let mask = self.wrapping(BinaryOp::Subtract, above, one);
                let shifted = self.wrapping(BinaryOp::ShiftRight, value, offset);
                self.wrapping(BinaryOp::And, shifted, mask)
            }
            (convert_T, &[value]) if builtin.saturates => self.saturated(ty, value),
            (convert_T | as_T, &[value]) => self.convert(ty, value),
            _ => return None,
        })
    }

    /// The result of `popcount` or `ctz`, which the place of the highest one bounds.
    fn bit_count(&mut self, function: BuiltinId, value: Temp) -> Temp {
        let ty = self.type_of(value);
        let width = self.constant(ty, (8 * ty.size()).into());
        let zeros = self.temp(ty, Op::LeadingZeros(value));
        let mut most = self.wrapping(BinaryOp::Subtract, width, zeros);
        if function == ctz {
            let one = self.constant(ty, 1);
            let used = self.extreme(CompareOp::Greater, most, one);
            let highest = self.wrapping(BinaryOp::Subtract, used, one);
            most = self.select(value, highest, width);
        }
        let count = self.temp(Scalar::UChar, Op::Opaque(vec![value]));
        let most = self.convert(Scalar::UChar, most);
        let count = self.extreme(CompareOp::Less, count, most);
        self.convert(ty, count)
    }

    /// The nearest value of type `ty`.
    fn saturated(&mut self, ty: Scalar, value: Temp) -> Temp {
        let from = self.type_of(value);
        let least = self.constant(from, from.range().0.max(ty.range().0));
        let greatest = self.constant(from, from.range().1.min(ty.range().1));
        let raised = self.extreme(CompareOp::Greater, value, least);
        let nearest = self.extreme(CompareOp::Less, raised, greatest);
        self.convert(ty, nearest)
    }

    /// `a` if it compares so to `b`, else `b`.
    fn extreme(&mut self, op: CompareOp, a: Temp, b: Temp) -> Temp {
        let wins = self.compare(op, a, b);
        self.select(wins, a, b)
    }

    /// How far apart two values are, as the unsigned type `ty`.
    fn difference(&mut self, ty: Scalar, a: Temp, b: Temp) -> Temp {
        let is_less = self.compare(CompareOp::Less, a, b);
        let (a, b) = (self.convert(ty, a), self.convert(ty, b));
        let (up, down) = (
            self.wrapping(BinaryOp::Subtract, b, a),
            self.wrapping(BinaryOp::Subtract, a, b),
        );
        self.select(is_less, up, down)
    }

    /// The whole result of an operator on values of at most 32 bits, less its low bits.
    fn high_part(&mut self, op: BinaryOp, a: Temp, b: Temp, low_bits: u64) -> Temp {
        let ty = self.type_of(a);
        let [a, b] = [a, b].map(|value| self.convert(Scalar::integer(8, ty.is_signed()), value));
        let whole = self.wrapping(op, a, b);
        let high = self.wrapping_with(BinaryOp::ShiftRight, whole, low_bits.into());
        self.convert(ty, high)
    }

    /// `result` where the operands meet a limit of the function's domain. `None` if the slice
    /// cannot tell where that is.
    fn limited(&mut self, limit: Limit, operands: &[Temp], result: Temp) -> Option<Temp> {
        let conditions = match limit {
            Limit::AtMost(low, high) => {
                vec![self.compare(CompareOp::LessEqual, operands[low], operands[high])]
            }
            Limit::Fits24Bits(at) => {
                let least = if self.type_of(operands[at]).is_signed() {
                    -1 << 23
                } else {
                    0
                };
                vec![
                    self.compare_with(CompareOp::GreaterEqual, operands[at], least),
                    self.compare_with(CompareOp::Less, operands[at], least + (1 << 24)),
                ]
            }
            // The driver gets a formula that wraps, as the slice's does.
            Limit::NoOverflow | Limit::NotLeast(_) => Vec::new(),
            _ => return None,
        };
        let within = |result, holds| self.defined_if(holds, result);
        Some(conditions.into_iter().fold(result, within))
    }

    /// `value` where the condition holds; elsewhere the driver chooses.
    fn defined_if(&mut self, condition: Temp, value: Temp) -> Temp {
        let anything = self.temp(self.type_of(value), Op::Undefined);
        self.select(condition, value, anything)
    }
}
