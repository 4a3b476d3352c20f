//! Pointers as operands.

use super::convert::encloses;
use super::operator::Operator;
use super::{Checked, Checker};
use crate::ir::{BinaryOp, ExprId, ExprKind, Qualified, Type, TypeId};
use crate::lint::Lint;
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn offset(
        &mut self,
        op: BinaryOp,
        pointer: ExprId,
        count: ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let ty = self.unit[pointer].ty;
        self.require_stride(ty, span)?;
        let count = self.promote(count);
        Ok(self.push(ExprKind::Offset(op, pointer, count), ty, span))
    }

    /// Reports a pointer to something of unknown size. `void` counts as a byte, as in GNU C.
    pub(super) fn require_stride(&mut self, pointer: TypeId, span: Span) -> Checked<()> {
        match self.unit.types.pointee(pointer) {
            Some(pointee) if matches!(self.unit.types[pointee.ty], Type::Record(_)) => {
                self.require_complete(pointee.ty, span)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn is_pointer(&self, value: ExprId) -> bool {
        matches!(self.unit.type_of(value), Type::Pointer(_))
    }

    /// Whether one is a pointer, and the other one too or null.
    pub(super) fn are_pointers(&self, a: ExprId, b: ExprId) -> bool {
        self.is_pointer(a) && (self.is_pointer(b) || self.is_null(b))
            || self.is_pointer(b) && self.is_null(a)
    }

    /// Converts two pointers to one type that can hold both.
    pub(super) fn unite_pointers(
        &mut self,
        left: ExprId,
        right: ExprId,
        operator: Operator,
    ) -> Checked<(ExprId, ExprId)> {
        let types = [self.unit[left].ty, self.unit[right].ty];
        let ty = match [
            self.unit.types.pointee(types[0]),
            self.unit.types.pointee(types[1]),
        ] {
            [Some(_), _] if self.is_null(right) => types[0],
            [Some(a), Some(b)] if !self.is_null(left) => {
                if !encloses(a.space, b.space) && !encloses(b.space, a.space) {
                    return Err(self.bad_operands(
                        operator,
                        types,
                        Some("they point to different address spaces".into()),
                    ));
                }
                if !self.are_compatible(self.unit.types[a.ty], self.unit.types[b.ty]) {
                    self.warn(
                        Lint::PointerTypes,
                        operator.span,
                        format!(
                            "`{}` and `{}` point to different types",
                            self.describe(types[0]),
                            self.describe(types[1])
                        ),
                    );
                }
                let pointee = Qualified {
                    ty: if a.ty == b.ty {
                        a.ty
                    } else {
                        self.intern(Type::Void)
                    },
                    space: if encloses(a.space, b.space) {
                        a.space
                    } else {
                        b.space
                    },
                    is_const: a.is_const || b.is_const,
                    is_volatile: a.is_volatile || b.is_volatile,
                    align: a.align.into_iter().chain(b.align).min(),
                };
                self.intern(Type::Pointer(pointee))
            }
            _ => types[1],
        };
        Ok((self.convert(left, ty), self.convert(right, ty)))
    }
}
