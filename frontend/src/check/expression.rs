//! Expressions: the dispatch by kind, and names.

use super::names::{Entity, Wanted};
use super::types::Declared;
use super::{Checked, Checker, Reported};
use crate::builtins::{self, Needs};
use crate::ir::{ExprId, ExprKind, Place, Root, Scalar, Space, VariableId};
use crate::options::Standard;
use crate::parse::ast::{self, Name, Suffix, SuffixKind, TypeName};
use crate::source::Span;

/// A checked expression, before its context says whether it is read, written or pointed to.
pub enum Operand {
    Value(ExprId),
    Place(Place, Span),
}

impl Checker<'_> {
    /// Checks an expression whose value is wanted.
    pub(super) fn value(&mut self, expr: &ast::Expr) -> Checked<ExprId> {
        let operand = self.operand(expr)?;
        self.load(operand)
    }

    /// Checks all of `exprs`, even after one has failed.
    pub(super) fn values(&mut self, exprs: &[ast::Expr]) -> Checked<Vec<ExprId>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.extend(self.value(expr));
        }
        if values.len() == exprs.len() {
            Ok(values)
        } else {
            Err(Reported)
        }
    }

    /// Checks an expression that `what` needs to be an integer, and promotes it.
    pub(super) fn integer(&mut self, expr: &ast::Expr, what: &str) -> Checked<ExprId> {
        let value = self.value(expr)?;
        self.require_integer(value, what)
    }

    pub(super) fn require_integer(&mut self, value: ExprId, what: &str) -> Checked<ExprId> {
        if !self.is_integer(value) {
            let message = format!(
                "{what} must be an integer, but this is `{}`",
                self.describe_value(value)
            );
            return Err(self.error(self.unit[value].span, message));
        }
        Ok(self.promote(value))
    }

    pub(super) fn operand(&mut self, expr: &ast::Expr) -> Checked<Operand> {
        use ast::ExprKind as Written;
        let span = expr.span;
        let value = match &expr.kind {
            Written::Name(symbol) => {
                return self.named_operand(Name {
                    symbol: *symbol,
                    span,
                });
            }
            Written::Parenthesized(inner) => return self.operand(inner),
            Written::Postfix(base, suffixes) => return self.postfix(base, suffixes),
            Written::Prefix(operator, operand) => return self.prefix(*operator, operand, span),
            Written::Cast(ty, operand) => return self.cast(ty, operand, span),
            Written::Literal(ty, list) => return self.compound_literal(ty, list, span),
            Written::Selection(subject, choices) => return self.selection(subject, choices),
            Written::Special(special, operands) => return self.special(*special, operands, span),
            Written::String(parts) => {
                return self
                    .string_bytes(parts, span)
                    .and_then(|bytes| self.string(bytes, span));
            }
            Written::Number(text) => self.number(self.text(*text), span),
            Written::Char(text) => self.character(self.text(*text), span),
            Written::Bool(value) => Ok(self.int((*value).into(), Scalar::Bool, span)),
            Written::Infix(operator, at, operands) => self.infix(*operator, *at, operands, span),
            Written::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then.as_deref(), otherwise, span)
            }
            Written::Comma(operands) => self.comma(operands),
            Written::Measure(measure, operand) => self.measure(*measure, operand, span),
            Written::OffsetOf(ty, path) => self.offset_of(ty, path, span),
            Written::Statements(body) => self.statement_expression(body, span),
        };
        value.map(Operand::Value)
    }

    fn named_operand(&mut self, name: Name) -> Checked<Operand> {
        let span = name.span;
        match self.lookup(name) {
            Some(Entity::Variable(id)) => Ok(self.variable_operand(id, span)),
            Some(Entity::Constant(value, scalar)) => {
                Ok(Operand::Value(self.int(value, scalar, span)))
            }
            Some(Entity::Broken) => Err(Reported),
            Some(Entity::Type(_)) => Err(self.error(
                span,
                format!("`{}` is a type, not a value", self.text(name.symbol)),
            )),
            Some(Entity::Function) => Err(self.uncalled(name)),
            None => self.predeclared_operand(name),
        }
    }

    pub(super) fn variable_operand(&self, id: VariableId, span: Span) -> Operand {
        Operand::Place(
            Place {
                root: Root::Variable(id),
                path: Vec::new(),
                ty: self.unit[id].ty,
            },
            span,
        )
    }

    fn predeclared_operand(&mut self, name: Name) -> Checked<Operand> {
        let text = self.text(name.symbol);
        if let Some((text, scalar, _)) = builtins::constant_named(text) {
            if text.starts_with("memory_") && self.options.standard < Standard::Cl20 {
                return Err(self.unavailable(name, Needs::Version(Standard::Cl20)));
            }
            let (text, scalar) = if self.features.has(scalar) {
                (text, scalar)
            } else {
                ("HUGE_VALF", Scalar::Float)
            };
            let ty = self.scalar(scalar);
            return Ok(Operand::Value(self.push(
                ExprKind::Named(text),
                ty,
                name.span,
            )));
        }
        if matches!(text, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") {
            let function = self.current_function().map(|id| self.unit[id].name.clone());
            return self.string(function.unwrap_or_default().into_bytes(), name.span);
        }
        if self.builtin(name).is_some() && !self.excused[name.symbol.index()] {
            return Err(self.uncalled(name));
        }
        Err(self.undeclared(name, Wanted::Value))
    }

    fn uncalled(&mut self, name: Name) -> Reported {
        let text = self.text(name.symbol);
        self.advise(
            name.span,
            format!("`{text}` is a function, not a value"),
            format!("call it: `{text}(…)`"),
        )
    }

    fn postfix(&mut self, base: &ast::Expr, suffixes: &[Suffix]) -> Checked<Operand> {
        let mut callee = base;
        while let ast::ExprKind::Parenthesized(inner) = &callee.kind {
            callee = inner;
        }
        match (&callee.kind, suffixes) {
            (
                &ast::ExprKind::Name(symbol),
                [
                    Suffix {
                        kind: SuffixKind::Call(arguments),
                        span,
                    },
                    rest @ ..,
                ],
            ) => {
                let span = base.span.to(*span);
                let result = self.call(
                    Name {
                        symbol,
                        span: callee.span,
                    },
                    arguments,
                    span,
                );
                self.suffixes(result.map(Operand::Value), span, rest)
            }
            _ => {
                let operand = self.operand(base);
                self.suffixes(operand, base.span, suffixes)
            }
        }
    }

    /// Applies `suffixes` to an operand that was written at `start`.
    pub(super) fn suffixes(
        &mut self,
        mut operand: Checked<Operand>,
        start: Span,
        suffixes: &[Suffix],
    ) -> Checked<Operand> {
        for suffix in suffixes {
            let span = start.to(suffix.span);
            operand = match &suffix.kind {
                SuffixKind::Index(index) => {
                    let index = self.value(index);
                    operand.and_then(|base| self.index(base, index?, span))
                }
                SuffixKind::Dot(name) => operand.and_then(|base| self.member(base, *name, span)),
                SuffixKind::Arrow(name) => operand.and_then(|base| self.arrow(base, *name, span)),
                SuffixKind::Step(op) => operand
                    .and_then(|target| self.increment(target, *op, true, span))
                    .map(Operand::Value),
                SuffixKind::Call(_) => operand.and_then(|_| Err(self.not_callable(start))),
            };
        }
        operand
    }

    fn comma(&mut self, operands: &[ast::Expr]) -> Checked<ExprId> {
        let values = self.values(operands)?.into_iter();
        let joined = values.reduce(|left, right| {
            let (ty, span) = (
                self.unit[right].ty,
                self.unit[left].span.to(self.unit[right].span),
            );
            self.push(ExprKind::Comma(left, right), ty, span)
        });
        joined.ok_or(Reported)
    }

    fn compound_literal(
        &mut self,
        ty: &TypeName,
        list: &ast::InitializerList,
        span: Span,
    ) -> Checked<Operand> {
        let declared = self.type_name(ty)?;
        self.require_complete(declared.ty, ty.span)?;
        if self.body.is_some() && declared.space.is_some_and(|space| space != Space::Private) {
            return Err(self.error(
                ty.span,
                "a compound literal in a function lies in private memory",
            ));
        }
        let (initializer, ty) = self.initializer_list(declared.ty, declared.is_unsized, list)?;
        let root = Root::Literal(ty, Box::new(initializer));
        let ty = Declared {
            ty,
            space: None,
            ..declared
        }
        .in_space(Space::Private);
        Ok(Operand::Place(
            Place {
                root,
                path: Vec::new(),
                ty,
            },
            span,
        ))
    }
}
