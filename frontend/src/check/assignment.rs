//! `=`, `+=`, `++` and their kin.

use super::expression::Operand;
use super::{Checked, Checker};
use crate::ir::{BinaryOp, ExprId, ExprKind, Place, Scalar, Type, Update};
use crate::source::Span;

impl Checker<'_> {
    /// A bad target is reported even if the value is bad too.
    pub(super) fn assign(
        &mut self,
        target: Operand,
        value: Checked<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let place = self.writable(target)?;
        let ty = place.ty.ty;
        let value = value?;
        // Only an initializer or an argument can make an event of 0.
        if self.unit.types[ty] == Type::Event && self.unit[value].ty != ty {
            return Err(self.mismatch(value, ty));
        }
        let value = self.convert_implicitly(value, ty)?;
        Ok(self.push(ExprKind::Assign(place, value), ty, span))
    }

    pub(super) fn update(
        &mut self,
        place: Place,
        op: BinaryOp,
        operand: ExprId,
        at: Span,
        span: Span,
    ) -> Checked<ExprId> {
        let ty = place.ty.ty;
        let (works_in, operand) = match (self.unit.types[ty], op) {
            (Type::Pointer(_), BinaryOp::Add | BinaryOp::Subtract) if self.is_integer(operand) => {
                self.require_stride(ty, span)?;
                (ty, self.promote(operand))
            }
            (Type::Scalar(_) | Type::Enum(_), _)
                if matches!(self.unit.type_of(operand), Type::Vector(..)) =>
            {
                return Err(self.mismatch(operand, ty));
            }
            _ => self.operation(op, ty, operand, at)?,
        };
        Ok(self.push(
            ExprKind::Update(Update {
                place,
                op,
                operand,
                works_in,
                is_postfix: false,
            }),
            ty,
            span,
        ))
    }

    /// `++` or `--`.
    pub(super) fn increment(
        &mut self,
        target: Operand,
        op: BinaryOp,
        is_postfix: bool,
        span: Span,
    ) -> Checked<ExprId> {
        let place = self.writable(target)?;
        let one = match self.unit.types[place.ty.ty] {
            Type::Vector(scalar, _) if !scalar.is_float() => self.int(1, scalar, span),
            Type::Scalar(_) | Type::Enum(_) | Type::Pointer(_) => self.int(1, Scalar::Int, span),
            _ => return Err(self.undefined_on(&op.name().repeat(2), place.ty.ty, span)),
        };
        let stepped = self.update(place, op, one, span, span)?;
        if let ExprKind::Update(update) = &mut self.unit[stepped].kind {
            update.is_postfix = is_postfix;
        }
        Ok(stepped)
    }
}
