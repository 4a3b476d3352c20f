//! Integer arithmetic with a result for all operands.
//!
//! A compiler may assume that what C leaves undefined never happens, and delete a bounds test on
//! that ground. So where no proof covers an operation, signed arithmetic wraps and division is total.

use super::code::Code;
use super::printer::Printer;
use super::types::number;
use crate::ir::{BinaryOp, ExprId, ExprKind, Scalar, TypeId, Unit};

/// A number of exactly this type.
pub(super) fn literal(value: i128, scalar: Scalar) -> Code {
    let suffix = match scalar {
        Scalar::Int => "",
        Scalar::UInt => "u",
        Scalar::Long => "l",
        Scalar::ULong => "ul",
        _ => return literal(value, Scalar::Int).cast(&number(scalar, 1)),
    };
    match value {
        0.. => Code::atom(format!("{value}{suffix}")),
        // Without its sign, the least value would not fit the type.
        _ if value == scalar.range().0 => Code::atom(format!("({}{suffix} - 1)", value + 1)),
        _ => literal(-value, scalar).prefix("-"),
    }
}

/// A signed integer type, scalar or vector, whose arithmetic is done in its unsigned kin.
#[derive(Clone, Copy)]
pub(super) struct Wrapping {
    signed: Scalar,
    unsigned: Scalar,
    lanes: u8,
}

impl Wrapping {
    pub fn of(unit: &Unit, ty: TypeId) -> Option<Self> {
        let (signed, lanes) = unit.types.lanes(ty)?;
        signed.is_signed().then(|| Wrapping {
            signed,
            unsigned: Scalar::integer(signed.size(), false),
            lanes,
        })
    }

    pub fn to_unsigned(self, value: Code) -> Code {
        self.reinterpret(value, self.unsigned)
    }

    pub fn to_signed(self, value: Code) -> Code {
        self.reinterpret(value, self.signed)
    }

    fn reinterpret(self, value: Code, scalar: Scalar) -> Code {
        let name = number(scalar, self.lanes);
        match self.lanes {
            1 => value.cast(&name),
            _ => Code::call(&format!("as_{name}"), &[value]),
        }
    }
}

/// What makes an operation defined.
pub(super) enum Remedy {
    Wrap(Wrapping),
    Divide,
}

impl Printer<'_> {
    /// What the operation `id`, in the type `ty`, needs.
    pub fn remedy(&self, id: ExprId, op: BinaryOp, ty: TypeId, right: ExprId) -> Option<Remedy> {
        let (scalar, _) = self.unit.types.lanes(ty)?;
        let remedy = match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => {
                Remedy::Wrap(Wrapping::of(self.unit, ty)?)
            }
            BinaryOp::Divide | BinaryOp::Remainder
                if !scalar.is_float()
                    && matches!(self.unit.literal(right), None | Some(0 | -1)) =>
            {
                Remedy::Divide
            }
            _ => return None,
        };
        self.must_define(id).then_some(remedy)
    }

    pub fn binary(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Code {
        let ty = self.unit[id].ty;
        match self.remedy(id, op, ty, right) {
            Some(Remedy::Wrap(wrapping)) => wrapping.to_signed(self.unsigned(id, wrapping)),
            remedy => {
                let (left, right) = (self.expr(left), self.expr(right));
                self.apply(remedy, op, ty, left, right)
            }
        }
    }

    /// `left op right` in the type `ty`.
    pub fn apply(
        &mut self,
        remedy: Option<Remedy>,
        op: BinaryOp,
        ty: TypeId,
        left: Code,
        right: Code,
    ) -> Code {
        match remedy {
            None => left.binary(op, right),
            Some(Remedy::Wrap(wrapping)) => {
                let [left, right] = [left, right].map(|value| wrapping.to_unsigned(value));
                wrapping.to_signed(left.binary(op, right))
            }
            Some(Remedy::Divide) => Code::call(&self.total_division(op, ty), &[left, right]),
        }
    }

    pub fn negate(&mut self, id: ExprId, operand: ExprId) -> Code {
        let is_safe = self.unit.literal(operand).is_some_and(|value| value >= 0);
        match Wrapping::of(self.unit, self.unit[id].ty) {
            Some(wrapping) if !is_safe && self.must_define(id) => {
                wrapping.to_signed(self.unsigned(operand, wrapping).prefix("-"))
            }
            _ => self.expr(operand).prefix("-"),
        }
    }

    /// The bits of a signed expression. A chain of operations stays unsigned, and so stays flat.
    fn unsigned(&mut self, id: ExprId, wrapping: Wrapping) -> Code {
        match self.unit[id].kind {
            ExprKind::Binary(
                op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply),
                a,
                b,
            ) => {
                let left = self.unsigned(a, wrapping);
                left.binary(op, self.unsigned(b, wrapping))
            }
            ExprKind::Int(value @ 0..) if wrapping.lanes == 1 => literal(value, wrapping.unsigned),
            _ => wrapping.to_unsigned(self.expr(id)),
        }
    }

    /// The name of a function that divides: by zero it gives zero, and `MIN / -1` wraps.
    fn total_division(&mut self, op: BinaryOp, ty: TypeId) -> String {
        let what = if op == BinaryOp::Divide {
            "quotient"
        } else {
            "remainder"
        };
        let type_name = self.type_name(ty);
        let name = format!("clasp_{what}_{type_name}");
        self.require(&name, |printer| {
            let overflows = Wrapping::of(printer.unit, ty).map(|Wrapping { signed, .. }| {
                let least = literal(signed.range().0, signed);
                format!(" || (a == (TYPE)({least}) && b == (TYPE)(-1))")
            });
            let mask = type_name.trim_start_matches('u');
            include_str!("support/division.cl")
                .replace("MASK", mask)
                .replace("OVERFLOWS", &overflows.unwrap_or_default())
                .replace("OPERATOR", op.name())
                .replace("TYPE", &type_name)
                .replace("NAME", &name)
        });
        name
    }
}
