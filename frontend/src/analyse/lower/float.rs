//! The floating-point operations that a proof can put bounds on. The rest are opaque.

use std::f64::consts::PI;

use super::cells::TOKEN;
use super::{Lowering, Purpose, Value};
use crate::analyse::launch::Input;
use crate::analyse::slice::{FloatOp, Op, Real, Temp};
use crate::ir::{
    BinaryOp, Builtin, BuiltinId, CompareOp, ExprId, ExprKind, Place, Rounding, Scalar, TypeId,
};

/// The operation that takes each lane from an operand and a lane of it. A single one fills all.
fn shuffle_of(sources: &[(u8, u8)]) -> FloatOp {
    FloatOp::Shuffle(std::array::from_fn(|lane| sources[lane % sources.len()]))
}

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
            Some(op) => vec![self.float_step(TOKEN, ty, op, operands)],
            None => self.opaque(ty, operands),
        }
    }

    /// A sum is not repeatable, since only one of two may be fused with a product. Nor is anything
    /// if subnormals may be flushed, which a compiler does not do when it folds constants.
    fn float_step(&mut self, cell: Scalar, ty: TypeId, op: FloatOp, operands: &[Temp]) -> Temp {
        use FloatOp::*;
        let temp = self.temp(cell, Op::Float(op, operands.to_vec()));
        let is_repeatable = match op {
            // Midway between two floats, the digits that a `double` has lost decide.
            Literal(value) => value.to_bits().trailing_zeros() != 28,
            // This stands for both `rint` and `round`.
            Round(rounding) => rounding != Rounding::NearestEven,
            Binary(op) => op == BinaryOp::Multiply,
            _ => matches!(op, FromIntegers | Shuffle(_) | Negate | Abs | ToInteger(..)),
        };
        if is_repeatable && !self.unit.has_loose_floats && !self.unit.flushes_subnormals {
            self.out.slice.repeatable.insert(temp.0, ty);
        }
        temp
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
        let lanes = Vec::from_iter(lanes);
        let sources = Vec::from_iter((0..lanes.len() as u8).map(|at| (at, 0)));
        self.temp(TOKEN, Op::Float(shuffle_of(&sources), lanes))
    }

    /// A vector of type `ty`, from the values of its parts.
    pub(super) fn float_vector(&mut self, ty: TypeId, parts: &[ExprId], values: &[Temp]) -> Value {
        let mut sources = Vec::new();
        for (at, part) in (0..).zip(parts) {
            sources.extend((0..self.width(self.unit[*part].ty)).map(|lane| (at, lane)));
        }
        let is_whole = sources.len() == 1 || sources.len() == self.width(ty).into();
        self.float(ty, is_whole.then(|| shuffle_of(&sources)), values)
    }

    /// The lanes that a place picks of the vector `whole`.
    pub(super) fn picked_floats(&mut self, root: TypeId, place: &Place, whole: &[Temp]) -> Value {
        let picked = self.existing_lanes(root, place);
        let sources = picked.map(|(_, lanes)| Vec::from_iter(lanes.iter().map(|lane| (0, *lane))));
        self.float(place.ty.ty, sources.map(|it| shuffle_of(&it)), whole)
    }

    /// What makes a vector from its old value and from what is stored to some of its lanes.
    pub(super) fn replaced_floats(&self, root: TypeId, place: &Place) -> Option<FloatOp> {
        let (count, picked) = self.existing_lanes(root, place)?;
        let mut sources = Vec::from_iter((0..count).map(|lane| (0, lane)));
        for (from, lane) in (0..).zip(picked) {
            sources[usize::from(lane)] = (1, from);
        }
        self.follows_floats(place.ty.ty)
            .then(|| shuffle_of(&sources))
    }

    /// The fourth lane of three is padding, so no bound holds for a place that has it.
    fn existing_lanes(&self, root: TypeId, place: &Place) -> Option<(u8, Vec<u8>)> {
        self.float_lanes(root, place).filter(|(count, picked)| {
            picked.len() == self.width(place.ty.ty).into() && picked.iter().all(|it| it < count)
        })
    }

    fn width(&self, ty: TypeId) -> u8 {
        self.unit.types.lanes(ty).map_or(1, |(_, lanes)| lanes)
    }

    /// 1 for each lane of two floating-point operands that compares so. `None` if that bounds nothing.
    pub(super) fn float_comparison(
        &mut self,
        op: CompareOp,
        sides: [ExprId; 2],
        values: &[Temp],
    ) -> Option<Vec<Temp>> {
        let unit = self.unit;
        let ty = unit[sides[0]].ty;
        (self.follows_floats(ty) && !unit.has_loose_floats).then_some(())?;
        let is_float =
            |id: ExprId| matches!(unit.types.lanes(unit[id].ty), Some((Scalar::Float, _)));
        let is_single = sides.map(|side| {
            is_float(side) || matches!(unit[side].kind, ExprKind::Convert(from) if is_float(from))
        });
        let has_integer = sides.iter().any(|side| {
            matches!(unit[*side].kind, ExprKind::Convert(from)
                if self.integer(unit[from].ty).is_some() && unit.literal(from).is_none())
        });
        let ones = (0..self.width(ty)).map(|lane| {
            let op = FloatOp::Compare {
                op,
                lane,
                is_single,
                has_integer,
            };
            self.temp(Scalar::Bool, Op::Float(op, values.to_vec()))
        });
        Some(ones.collect())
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
            (None, Some(scalar)) if self.follows_floats(from) => {
                let rounding = rounding.unwrap_or(Rounding::TowardZero);
                let lanes = (0..self.width(to)).map(|lane| FloatOp::ToInteger(rounding, lane));
                lanes
                    .map(|op| self.float_step(scalar, from, op, value))
                    .collect()
            }
            (Some(_), None) => {
                let float = self.float(to, Some(FloatOp::FromIntegers), value);
                // The slice does not say how it is rounded.
                if let (Some(_), Some(temp)) = (rounding, float.first()) {
                    self.out.slice.repeatable.remove(&temp.0);
                }
                float
            }
            _ => {
                let size = |ty| self.unit.types.lanes(ty).map(|(scalar, _)| scalar.size());
                let op = match size(to) < size(from) {
                    true => FloatOp::Narrow,
                    false => shuffle_of(&Vec::from_iter((0..self.width(from)).map(|it| (0, it)))),
                };
                self.float(to, self.follows_floats(from).then_some(op), value)
            }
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
        let (is_scalar, is_exact) = (self.width(ty) == 1, !self.unit.has_loose_floats);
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
            // A bound holds whether or not the product is rounded.
            mad | fma if self.follows_floats(ty) => {
                let product = self.float_operator(ty, BinaryOp::Multiply, &operands[..2]);
                return self.float_operator(ty, BinaryOp::Add, &[product[0], operands[2]]);
            }
            isnan => {
                let (sides, values) = ([arguments[0]; 2], [operands[0]; 2]);
                match self.float_comparison(CompareOp::NotEqual, sides, &values) {
                    Some(ones) => return self.truth_values(ty, ones),
                    None => None,
                }
            }
            select if is_scalar && self.follows_floats(ty) => {
                return vec![self.select(operands[2], operands[1], operands[0])];
            }
            length | distance if is_exact && self.follows_floats(ty) => {
                let vector = self.unit[arguments[0]].ty;
                let difference = match builtin.id {
                    distance => self.float_operator(vector, BinaryOp::Subtract, &operands)[0],
                    _ => operands[0],
                };
                let squares = Some(FloatOp::Dot(self.width(vector)));
                let sum = self.float(ty, squares, &[difference; 2]);
                let sum = self.float(ty, Some(FloatOp::Abs), &sum);
                return self.float(ty, Some(FloatOp::Sqrt), &sum);
            }
            hypot if is_exact && self.follows_floats(ty) => {
                let [a, b] = [operands[0], operands[1]]
                    .map(|side| self.float_operator(ty, BinaryOp::Multiply, &[side; 2])[0]);
                let sum = self.float_operator(ty, BinaryOp::Add, &[a, b]);
                return self.float(ty, Some(FloatOp::Sqrt), &sum);
            }
            // Fast math leaves these without a bound on their error.
            sqrt if is_exact => Some(FloatOp::Sqrt),
            dot if is_exact => Some(FloatOp::Dot(self.width(self.unit[arguments[0]].ty))),
            mix if is_exact => Some(FloatOp::Mix),
            sin | cos if is_exact => Some(FloatOp::Bounded(1.0)),
            atan2 if is_exact => Some(FloatOp::Bounded(PI)),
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
