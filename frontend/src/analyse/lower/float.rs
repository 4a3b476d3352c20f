//! The floating-point operations that a proof can put bounds on. The rest are opaque.

use super::cells::TOKEN;
use super::{Lowering, Purpose, Value};
use crate::analyse::launch::Input;
use crate::analyse::slice::{FloatOp, Op, Real, Temp};
use crate::ir::{BinaryOp, Builtin, BuiltinId, ExprId, Rounding, Scalar, TypeId};

impl Lowering<'_> {
    /// The search for races follows floats in its own way, by their opaque values.
    fn follows_floats(&self, ty: TypeId) -> bool {
        let lanes = self.unit.types.lanes(ty);
        self.purpose == Purpose::Bounds
            && matches!(lanes, Some((Scalar::Float | Scalar::Double, _)))
    }

    /// A value of type `ty`, which `op` makes of the operands.
    pub(super) fn float(&mut self, ty: TypeId, op: Option<FloatOp>, operands: &[Temp]) -> Value {
        match op.filter(|_| self.follows_floats(ty)) {
            Some(op) => vec![self.temp(TOKEN, Op::Float(op, operands.to_vec()))],
            None => self.opaque(ty, operands),
        }
    }

    /// The floating-point numbers that start `offset` bytes into an argument.
    pub(super) fn float_argument(
        &mut self,
        parameter: u16,
        offset: u64,
        number: (Scalar, u8),
    ) -> Temp {
        let (scalar, lanes) = number;
        if self.purpose != Purpose::Bounds || scalar == Scalar::Half {
            return self.temp(TOKEN, Op::Opaque(Vec::new()));
        }
        let lanes = (0..u64::from(lanes)).map(|lane| {
            let input = Input::Value {
                parameter,
                offset: (offset + lane * scalar.size()) as u32,
                size: scalar.size() as u8,
            };
            self.temp(TOKEN, Op::Float(FloatOp::Argument(input), Vec::new()))
        });
        let lanes = lanes.collect();
        self.temp(TOKEN, Op::Float(FloatOp::OneOf, lanes))
    }

    pub(super) fn float_operator(&mut self, ty: TypeId, op: BinaryOp, operands: &[Temp]) -> Value {
        let is_exact = !self.unit.has_loose_floats;
        let value = self.float(ty, is_exact.then_some(FloatOp::Binary(op)), operands);
        if let (Purpose::Races, Some(lanes)) = (self.purpose, self.unit.types.lanes(ty)) {
            self.note_real(value[0], Real::Binary(op), lanes);
        }
        value
    }

    /// A conversion of numbers in which either side is floating-point.
    pub(super) fn float_conversion(
        &mut self,
        [from, to]: [TypeId; 2],
        rounding: Option<Rounding>,
        value: &[Temp],
    ) -> Value {
        match (self.integer(from), self.integer(to)) {
            (None, Some(_)) if self.follows_floats(from) => {
                let op = FloatOp::ToInteger(rounding.unwrap_or(Rounding::TowardZero));
                self.untracked(to, || Op::Float(op, value.to_vec()))
            }
            (Some(_), None) => self.float(to, Some(FloatOp::FromIntegers), value),
            _ => self.float(
                to,
                self.follows_floats(from).then_some(FloatOp::OneOf),
                value,
            ),
        }
    }

    /// The result of a pure built-in function that is not one of integers alone.
    pub(super) fn float_function(
        &mut self,
        ty: TypeId,
        builtin: &Builtin,
        arguments: &[ExprId],
        values: &[Value],
    ) -> Value {
        use BuiltinId::*;
        let operands = values.concat();
        let op = match builtin.id {
            convert_T => {
                let types = [self.unit[arguments[0]].ty, ty];
                return self.float_conversion(types, builtin.rounding, &operands);
            }
            // The back end makes it of `fmax` and `fmin`.
            clamp if self.follows_floats(ty) => {
                let raised = self.float(ty, Some(FloatOp::Max { skips_nan: true }), &operands[..2]);
                let least = Some(FloatOp::Min { skips_nan: true });
                return self.float(ty, least, &[raised[0], operands[2]]);
            }
            fmin | min => Some(FloatOp::Min {
                skips_nan: builtin.id == fmin,
            }),
            fmax | max => Some(FloatOp::Max {
                skips_nan: builtin.id == fmax,
            }),
            fabs => Some(FloatOp::Abs),
            floor => Some(FloatOp::Round(Rounding::Down)),
            ceil => Some(FloatOp::Round(Rounding::Up)),
            trunc => Some(FloatOp::Round(Rounding::TowardZero)),
            rint | round => Some(FloatOp::Round(Rounding::NearestEven)),
            _ => None,
        };
        self.float(ty, op, &operands)
    }
}
