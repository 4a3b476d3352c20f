//! The operator `?:`.

use super::constant::Value;
use super::operator::Operator;
use super::types::Declared;
use super::{Checked, Checker};
use crate::ir::{ExprId, ExprKind, Initializer, Scalar, Scope, Space, Stmt, StmtKind, Type};
use crate::lint::Lint;
use crate::parse::ast;
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn conditional(
        &mut self,
        condition: &ast::Expr,
        then: Option<&ast::Expr>,
        otherwise: &ast::Expr,
        span: Span,
    ) -> Checked<ExprId> {
        let condition = self.value(condition);
        let then = then.map(|then| self.value(then));
        let otherwise = self.value(otherwise);
        match then {
            Some(then) => self.choose(condition?, then?, otherwise?, span),
            None => self.first_or_else(condition?, otherwise?, span),
        }
    }

    /// `first ?: otherwise`, which evaluates `first` once.
    fn first_or_else(&mut self, first: ExprId, otherwise: ExprId, span: Span) -> Checked<ExprId> {
        let ty = self.unit[first].ty;
        if let Some(Value::Int(value)) = self.evaluate(first) {
            let holds = self.int((value != 0).into(), Scalar::Int, span);
            return self.choose(holds, first, otherwise, span);
        }
        let declared = Declared::plain(ty);
        let kept = self.add_variable(
            None,
            declared,
            declared.in_space(Space::Private),
            Scope::Block,
        );
        let variable = &mut self.unit[kept];
        (variable.name, variable.span, variable.declaration) =
            (format!("clasp_first_{}", kept.0), span, span);
        variable.initializer = Some(Initializer::Value(first));
        let condition = self.load(self.variable_operand(kept, span))?;
        let then = self.load(self.variable_operand(kept, span))?;
        let value = self.choose(condition, then, otherwise, span)?;
        let body = vec![Stmt {
            kind: StmtKind::Declare(kept),
            span,
        }];
        Ok(self.push(
            ExprKind::Statements(body, Some(value)),
            self.unit[value].ty,
            span,
        ))
    }

    fn choose(
        &mut self,
        mut condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let operator = Operator { name: "?:", span };
        let (then, otherwise) = match self.lanes_of(condition) {
            Some((scalar, _)) if scalar.is_float() => {
                let message = format!(
                    "the condition of `?:` cannot be `{}`",
                    self.describe_value(condition)
                );
                return Err(self.advise(
                    self.unit[condition].span,
                    message,
                    "compare it with zero",
                ));
            }
            Some((scalar, lanes @ 2..)) => {
                self.branches_by_lane((scalar, lanes), then, otherwise, operator)?
            }
            _ => {
                condition = self.truth(condition)?;
                self.branches(then, otherwise, operator)?
            }
        };
        Ok(self.push(
            ExprKind::Conditional(condition, then, otherwise),
            self.unit[then].ty,
            span,
        ))
    }

    /// Converts both branches to the type of the result.
    fn branches(
        &mut self,
        then: ExprId,
        otherwise: ExprId,
        operator: Operator,
    ) -> Checked<(ExprId, ExprId)> {
        if self.are_pointers(then, otherwise) {
            return self.unite_pointers(then, otherwise, operator);
        }
        let types = [self.unit[then].ty, self.unit[otherwise].ty];
        let ty = match [self.unit.type_of(then), self.unit.type_of(otherwise)] {
            [Type::Void, _] | [_, Type::Void] => self.intern(Type::Void),
            [Type::Record(_) | Type::Event, _] if types[0] == types[1] => types[0],
            [Type::Pointer(_), _] | [_, Type::Pointer(_)]
                if self.is_integer(then) || self.is_integer(otherwise) =>
            {
                self.warn(
                    Lint::PointerTypes,
                    operator.span,
                    "one branch is a pointer and the other an integer",
                );
                types[usize::from(self.is_integer(then))]
            }
            _ => {
                let (scalar, lanes) = self.common_type(types, operator)?;
                self.intern(Type::number(scalar, lanes))
            }
        };
        Ok((self.convert(then, ty), self.convert(otherwise, ty)))
    }

    /// The same under a vector condition, where scalars are widened but not promoted.
    fn branches_by_lane(
        &mut self,
        (mask, lanes): (Scalar, u8),
        then: ExprId,
        otherwise: ExprId,
        operator: Operator,
    ) -> Checked<(ExprId, ExprId)> {
        let (scalar, width) = match (self.lanes_of(then), self.lanes_of(otherwise)) {
            (Some((a, 1)), Some((b, 1))) => (a.max(b), lanes),
            _ => self.common_type([self.unit[then].ty, self.unit[otherwise].ty], operator)?,
        };
        if width != lanes || scalar.size() != mask.size() || scalar == Scalar::Bool {
            let message = format!(
                "a condition of type `{}{lanes}` cannot select from `{}{width}`",
                mask.name(),
                scalar.name()
            );
            return Err(self.advise(
                operator.span,
                message,
                "their lanes must be as many and as wide",
            ));
        }
        Ok((
            self.convert_to(then, scalar, lanes),
            self.convert_to(otherwise, scalar, lanes),
        ))
    }
}
