//! Unary and binary operators.

use super::convert::{common, promoted};
use super::expression::Operand;
use super::{Checked, Checker, Reported};
use crate::diagnostic::Diagnostic;
use crate::ir::{BinaryOp, CompareOp, ExprId, ExprKind, LogicalOp, Scalar, Type, TypeId, UnaryOp};
use crate::lint::Lint;
use crate::parse::ast::{self, Infix, Prefix};
use crate::source::Span;

/// An operator where it was written.
#[derive(Clone, Copy)]
pub struct Operator {
    pub name: &'static str,
    pub span: Span,
}

impl Checker<'_> {
    pub(super) fn prefix(
        &mut self,
        operator: Prefix,
        operand: &ast::Expr,
        span: Span,
    ) -> Checked<Operand> {
        let operand = self.operand(operand)?;
        let value = match operator {
            Prefix::Address => self.address(operand, span),
            Prefix::Step(op) => self.increment(operand, op, false, span),
            Prefix::Deref => {
                return self
                    .load(operand)
                    .and_then(|pointer| self.dereference(pointer, span));
            }
            Prefix::Plus => self
                .load(operand)
                .and_then(|value| self.unary(None, value, span)),
            Prefix::Arithmetic(op) => self
                .load(operand)
                .and_then(|value| self.unary(Some(op), value, span)),
        };
        value.map(Operand::Value)
    }

    /// `None` is `+`.
    fn unary(&mut self, op: Option<UnaryOp>, value: ExprId, span: Span) -> Checked<ExprId> {
        let value = self.promote(value);
        let ty = match (op, self.lanes_of(value)) {
            (None, Some(_)) => return Ok(value),
            (Some(UnaryOp::Not), Some((scalar, lanes))) => self.truth_type(scalar, lanes),
            (Some(UnaryOp::Not), None) if self.is_pointer(value) => self.scalar(Scalar::Int),
            (Some(op), Some((scalar, _))) if op == UnaryOp::Negate || !scalar.is_float() => {
                self.unit[value].ty
            }
            _ => {
                return Err(self.undefined_on(
                    op.map_or("+", UnaryOp::name),
                    self.unit[value].ty,
                    span,
                ));
            }
        };
        Ok(self.push(
            ExprKind::Unary(op.unwrap_or(UnaryOp::Negate), value),
            ty,
            span,
        ))
    }

    pub(super) fn undefined_on(&mut self, operator: &str, ty: TypeId, span: Span) -> Reported {
        self.error(
            span,
            format!("`{operator}` cannot be applied to `{}`", self.describe(ty)),
        )
    }

    pub(super) fn infix(
        &mut self,
        infix: Infix,
        at: Span,
        [left, right]: &[ast::Expr; 2],
        span: Span,
    ) -> Checked<ExprId> {
        let (left, right) = (self.operand(left), self.value(right));
        match infix {
            Infix::Assign => self.assign(left?, right, span),
            Infix::Update(op) => {
                let place = self.writable(left?)?;
                self.update(place, op, right?, at, span)
            }
            Infix::Arithmetic(op) => self
                .load(left?)
                .and_then(|left| self.arithmetic(op, left, right?, at, span)),
            Infix::Compare(op) => self
                .load(left?)
                .and_then(|left| self.compare(op, left, right?, at, span)),
            Infix::Logical(op) => self
                .load(left?)
                .and_then(|left| self.logical(op, left, right?, at, span)),
        }
    }

    fn arithmetic(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        at: Span,
        span: Span,
    ) -> Checked<ExprId> {
        match (op, self.unit.type_of(left), self.unit.type_of(right)) {
            (BinaryOp::Add | BinaryOp::Subtract, Type::Pointer(_), _) if self.is_integer(right) => {
                self.offset(op, left, right, span)
            }
            (BinaryOp::Add, _, Type::Pointer(_)) if self.is_integer(left) => {
                self.offset(op, right, left, span)
            }
            (BinaryOp::Subtract, Type::Pointer(a), Type::Pointer(b)) if a.ty == b.ty => {
                self.require_stride(self.unit[left].ty, span)?;
                let (left, right) = self.unite_pointers(
                    left,
                    right,
                    Operator {
                        name: "-",
                        span: at,
                    },
                )?;
                let ty = self.scalar(Scalar::integer(self.unit.types.size_t.size(), true));
                Ok(self.push(ExprKind::Difference(left, right), ty, span))
            }
            _ => {
                let (ty, right) = self.operation(op, self.unit[left].ty, right, at)?;
                let left = self.convert(left, ty);
                Ok(self.push(ExprKind::Binary(op, left, right), ty, span))
            }
        }
    }

    /// The type that `op` works in, and the right operand converted for it.
    pub(super) fn operation(
        &mut self,
        op: BinaryOp,
        left: TypeId,
        right: ExprId,
        span: Span,
    ) -> Checked<(TypeId, ExprId)> {
        let operator = Operator {
            name: op.name(),
            span,
        };
        let types = [left, self.unit[right].ty];
        let (Some(a), Some(b)) = (self.unit.types.lanes(left), self.lanes_of(right)) else {
            return Err(self.bad_operands(operator, types, None));
        };
        let takes_floats = matches!(
            op,
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide
        );
        if !takes_floats && (a.0.is_float() || b.0.is_float()) {
            let help = if op == BinaryOp::Remainder {
                "use `fmod`"
            } else {
                "it takes integers; `as_int` and its kin give the bits of a float"
            };
            return Err(self.bad_operands(operator, types, Some(help.into())));
        }
        if !matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) {
            let (scalar, lanes) = self.common_type(types, operator)?;
            let ty = self.intern(Type::number(scalar, lanes));
            return Ok((ty, self.convert(right, ty)));
        }
        if b.1 != 1 && b.1 != a.1 {
            return Err(self.bad_operands(
                operator,
                types,
                Some("the count must be a scalar, or have as many lanes".into()),
            ));
        }
        if a.1 == 1 {
            return Ok((self.scalar(promoted(a.0)), self.promote(right)));
        }
        // Only the low bits of a count matter, so a scalar may take the type of the lanes.
        Ok((
            left,
            if b.1 == 1 {
                self.convert(right, left)
            } else {
                right
            },
        ))
    }

    /// The type in which two numbers or vectors meet. A scalar must fit the lanes beside it.
    pub(super) fn common_type(
        &mut self,
        types: [TypeId; 2],
        operator: Operator,
    ) -> Checked<(Scalar, u8)> {
        let (Some(a), Some(b)) = (
            self.unit.types.lanes(types[0]),
            self.unit.types.lanes(types[1]),
        ) else {
            return Err(self.bad_operands(operator, types, None));
        };
        let (wide, narrow) = if a.1 >= b.1 { (a, b) } else { (b, a) };
        let lane = wide.0.name();
        let help = match narrow.1 {
            1 if wide.1 == 1 => return Ok((common(a.0, b.0), 1)),
            1 if narrow.0 <= wide.0 => return Ok(wide),
            _ if a == b => return Ok(a),
            1 if (narrow.0, wide.0) == (Scalar::Double, Scalar::Float) => {
                "cast the scalar to `float`; a `float` literal ends in `f`, as `2.0f` does".into()
            }
            1 => format!(
                "a scalar may not outrank the lanes; cast it to `{lane}`, or convert the vector"
            ),
            lanes if lanes == wide.1 => {
                format!("convert one of them, as with `convert_{lane}{lanes}(…)`")
            }
            _ => "vectors must have the same number of lanes".into(),
        };
        Err(self.bad_operands(operator, types, Some(help)))
    }

    pub(super) fn bad_operands(
        &mut self,
        operator: Operator,
        [left, right]: [TypeId; 2],
        help: Option<String>,
    ) -> Reported {
        let message = format!(
            "`{}` cannot be applied to `{}` and `{}`",
            operator.name,
            self.describe(left),
            self.describe(right)
        );
        self.report(Diagnostic {
            help,
            ..Diagnostic::error(operator.span, message)
        })
    }

    /// The type of a comparison of such values.
    fn truth_type(&mut self, scalar: Scalar, lanes: u8) -> TypeId {
        self.intern(match lanes {
            1 => Type::Scalar(Scalar::Int),
            _ => Type::Vector(Scalar::integer(scalar.size(), true), lanes),
        })
    }

    fn compare(
        &mut self,
        op: CompareOp,
        mut left: ExprId,
        mut right: ExprId,
        at: Span,
        span: Span,
    ) -> Checked<ExprId> {
        let operator = Operator {
            name: op.name(),
            span: at,
        };
        if self.are_pointers(left, right) {
            let (left, right) = self.unite_pointers(left, right, operator)?;
            let ty = self.scalar(Scalar::Int);
            return Ok(self.push(ExprKind::Compare(op, left, right), ty, span));
        }
        if self.is_pointer(left) && self.is_integer(right)
            || self.is_integer(left) && self.is_pointer(right)
        {
            self.warn(
                Lint::PointerTypes,
                at,
                "this compares a pointer with an integer",
            );
            left = self.convert_to(left, self.unit.types.size_t, 1);
            right = self.convert_to(right, self.unit.types.size_t, 1);
        }
        let (left, right, ty) = self.lane_by_lane(left, right, operator)?;
        Ok(self.push(ExprKind::Compare(op, left, right), ty, span))
    }

    /// Both operands in their common type, and the type of a test on them.
    fn lane_by_lane(
        &mut self,
        left: ExprId,
        right: ExprId,
        operator: Operator,
    ) -> Checked<(ExprId, ExprId, TypeId)> {
        let (scalar, lanes) =
            self.common_type([self.unit[left].ty, self.unit[right].ty], operator)?;
        Ok((
            self.convert_to(left, scalar, lanes),
            self.convert_to(right, scalar, lanes),
            self.truth_type(scalar, lanes),
        ))
    }

    fn logical(
        &mut self,
        op: LogicalOp,
        left: ExprId,
        right: ExprId,
        at: Span,
        span: Span,
    ) -> Checked<ExprId> {
        let (left, right, ty) = if [left, right]
            .iter()
            .any(|value| matches!(self.unit.type_of(*value), Type::Vector(..)))
        {
            self.lane_by_lane(
                left,
                right,
                Operator {
                    name: op.name(),
                    span: at,
                },
            )?
        } else {
            (
                self.truth(left)?,
                self.truth(right)?,
                self.scalar(Scalar::Int),
            )
        };
        Ok(self.push(ExprKind::Logical(op, left, right), ty, span))
    }
}
