//! What looks like a call, but takes types or does not evaluate all its operands.

use super::expression::Operand;
use super::{Checked, Checker, counted};
use crate::ir::{self, ExprId, Qualified, Scalar, Type};
use crate::lint::Lint;
use crate::parse::ast::{self, Designator, Measure, Special, TypeName, TypeOrExpr};
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn measure(
        &mut self,
        measure: Measure,
        operand: &TypeOrExpr,
        span: Span,
    ) -> Checked<ExprId> {
        let first = self.unit.exprs.len();
        let declared = self.type_of_either(operand)?;
        let changes = |expr: &ir::Expr| {
            matches!(
                expr.kind,
                ir::ExprKind::Assign(..) | ir::ExprKind::Update(_)
            )
        };
        if let Some(change) = self.unit.exprs[first..]
            .iter()
            .find(|it| changes(it) && it.span != span)
        {
            let message = "only the type of this is used, so it changes nothing";
            self.warn(Lint::NoEffect, change.span, message);
        }
        let ty = self.unit.types[declared.ty];
        if (measure, ty) != (Measure::VecStep, Type::Void) {
            self.require_sized(declared, span)?;
        }
        let amount = match (measure, ty) {
            (Measure::Size, _) => self.unit.types.layout(declared.ty).size,
            (Measure::Alignment, _) => self.alignment(declared),
            (Measure::VecStep, Type::Vector(_, lanes)) => lanes.next_power_of_two().into(),
            (Measure::VecStep, Type::Scalar(_) | Type::Enum(_) | Type::Void) => 1,
            (Measure::VecStep, _) => {
                return Err(self.error(span, "`vec_step` takes a number or a vector"));
            }
        };
        Ok(self.int(amount.into(), self.unit.types.size_t, span))
    }

    pub(super) fn offset_of(
        &mut self,
        name: &TypeName,
        path: &[Designator],
        span: Span,
    ) -> Checked<ExprId> {
        let mut ty = self.type_name(name)?.ty;
        self.require_complete(ty, name.span)?;
        let mut offset = 0_i128;
        for step in path {
            match (step, self.unit.types[ty]) {
                (Designator::Member(name), Type::Record(id)) => {
                    for (record, position) in self.member_path(id, *name)? {
                        let member = &self.unit.types[record].members[position];
                        (offset, ty) = (offset + i128::from(member.offset), member.ty);
                    }
                }
                (Designator::Index(index, None), Type::Array(element, _)) => {
                    offset += self.integer_constant(index, "a position")?
                        * i128::from(self.unit.types.layout(element).size);
                    ty = element;
                }
                _ => {
                    return Err(
                        self.error(span, format!("`{}` has no such part", self.describe(ty)))
                    );
                }
            }
        }
        Ok(self.int(offset, self.unit.types.size_t, span))
    }

    /// `_Generic`.
    pub(super) fn selection(
        &mut self,
        subject: &ast::Expr,
        choices: &[(Option<TypeName>, ast::Expr)],
    ) -> Checked<Operand> {
        let value = self.value(subject)?;
        let mut chosen = None;
        for (name, expr) in choices {
            let declared = name.as_ref().map(|name| self.type_name(name)).transpose()?;
            let operand = self.operand(expr)?;
            if declared.map_or(chosen.is_none(), |it| {
                it.ty == self.unit[value].ty && !it.is_const && !it.is_volatile
            }) {
                chosen = Some(operand);
            }
        }
        chosen.ok_or_else(|| {
            self.advise(
                subject.span,
                format!("no choice is for `{}`", self.describe_value(value)),
                "add one, or a `default`",
            )
        })
    }

    pub(super) fn special(
        &mut self,
        special: Special,
        operands: &[TypeOrExpr],
        span: Span,
    ) -> Checked<Operand> {
        use TypeOrExpr::{Expr, Type};
        let value = match (special, operands) {
            (Special::AsType, [Expr(value), Type(name)])
            | (Special::BitCast, [Type(name), Expr(value)]) => {
                let (value, ty) = (self.value(value)?, self.type_name(name)?.ty);
                self.reinterpret(value, ty, span)?
            }
            (Special::ConvertVector, [Expr(value), Type(name)]) => {
                let (value, ty) = (self.value(value)?, self.type_name(name)?.ty);
                self.call_builtin_named(
                    &format!("convert_{}", self.describe(ty)),
                    vec![value],
                    span,
                )?
            }
            (Special::Shuffle, [Expr(first), Expr(second), lanes @ ..]) => {
                self.shuffle([first, second], lanes, span)?
            }
            (Special::Load, [Expr(pointer)]) => {
                let pointer = self.value(pointer)?;
                return self.dereference(pointer, span);
            }
            (Special::Store, [Expr(value), Expr(pointer)]) => {
                let (value, pointer) = (self.value(value)?, self.value(pointer)?);
                let target = self.dereference(pointer, span)?;
                self.assign(target, Ok(value), span)?
            }
            (Special::TypesCompatible, [Type(a), Type(b)]) => {
                let are_same = self.type_name(a)?.ty == self.type_name(b)?.ty;
                self.int(are_same.into(), Scalar::Int, span)
            }
            (Special::Choose, [Expr(condition), Expr(first), Expr(second)]) => {
                let is_first = self.integer_constant(condition, "the condition")? != 0;
                let (first, second) = (self.operand(first)?, self.operand(second)?);
                return Ok(if is_first { first } else { second });
            }
            (Special::IsConstant, [Expr(value)]) => {
                let value = self.value(value)?;
                self.int(self.evaluate(value).is_some().into(), Scalar::Int, span)
            }
            (Special::Expect | Special::AssumeAligned, [Expr(value), hints @ ..]) => {
                hints
                    .iter()
                    .try_for_each(|hint| self.type_of_either(hint).map(drop))?;
                let value = self.value(value)?;
                let ty = match self.unit.types.pointee(self.unit[value].ty) {
                    Some(pointee) if special == Special::AssumeAligned => {
                        let ty = self.intern(ir::Type::Void);
                        self.intern(ir::Type::Pointer(Qualified { ty, ..pointee }))
                    }
                    _ => self.scalar(Scalar::Long),
                };
                self.convert_implicitly(value, ty)?
            }
            _ => {
                return Err(self.error(
                    span,
                    format!(
                        "this built-in does not take these {}",
                        counted(operands.len(), "operand")
                    ),
                ));
            }
        };
        Ok(Operand::Value(value))
    }

    /// `__builtin_shufflevector`, as a call of `shuffle2`.
    fn shuffle(
        &mut self,
        sources: [&ast::Expr; 2],
        lanes: &[TypeOrExpr],
        span: Span,
    ) -> Checked<ExprId> {
        let mut arguments = vec![self.value(sources[0])?, self.value(sources[1])?];
        let (Some((scalar, _)), 2 | 4 | 8 | 16) = (self.lanes_of(arguments[0]), lanes.len()) else {
            return Err(self.error(span, "a shuffle takes two vectors and 2, 4, 8 or 16 lanes"));
        };
        let index = Scalar::integer(scalar.size(), false);
        let mut mask = Vec::new();
        for lane in lanes {
            let TypeOrExpr::Expr(lane) = lane else {
                return Err(self.error(span, "a lane must be a constant"));
            };
            let number = self.integer_constant(lane, "a lane")?;
            mask.push(self.int(number, index, lane.span));
        }
        let ty = self.intern(Type::Vector(index, lanes.len() as u8));
        arguments.push(self.vector_of(ty, mask, span)?);
        self.call_builtin_named("shuffle2", arguments, span)
    }
}
