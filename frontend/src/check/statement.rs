//! Statements.

use std::mem;

use super::jump::Switch;
use super::{Checked, Checker, Reported};
use crate::ir::{ExprId, ExprKind, Loop, Stmt, StmtKind, Type};
use crate::lex::Symbol;
use crate::limits;
use crate::parse::ast;
use crate::source::Span;

impl Checker<'_> {
    /// Checks statements in the current scope, leaving out those with errors.
    pub(super) fn statements(&mut self, statements: &[ast::Stmt]) -> Vec<Stmt> {
        let mut body = Vec::with_capacity(statements.len());
        for (position, statement) in statements.iter().enumerate() {
            if self.errors >= limits::ERRORS {
                break;
            }
            let span = statement.span;
            match &statement.kind {
                ast::StmtKind::Declaration(declaration) => self.declaration(declaration, &mut body),
                ast::StmtKind::Pragma(text) => {
                    self.require_loop_after(*text, span, statements.get(position + 1));
                    body.extend(self.pragma(*text).map(|text| Stmt {
                        kind: StmtKind::Pragma(text),
                        span,
                    }));
                }
                kind => body.extend(
                    self.statement(kind, span)
                        .ok()
                        .flatten()
                        .map(|kind| Stmt { kind, span }),
                ),
            }
        }
        body
    }

    fn block(&mut self, statements: &[ast::Stmt]) -> Vec<Stmt> {
        self.scoped(|checker| checker.statements(statements))
    }

    fn statement(&mut self, kind: &ast::StmtKind, span: Span) -> Checked<Option<StmtKind>> {
        use ast::StmtKind as Written;
        Ok(Some(match kind {
            Written::Expr(expr) => StmtKind::Expr(self.value(expr)?),
            Written::Block(body) => StmtKind::Block(self.block(body)),
            Written::If(condition, then, otherwise) => {
                let condition = self.condition(condition);
                let (then, otherwise) = (self.block(then), self.block(otherwise));
                StmtKind::If(condition?, then, otherwise)
            }
            Written::Loop(repeat) => {
                StmtKind::Loop(self.scoped(|checker| checker.repetition(repeat))?)
            }
            Written::Switch(value, body) => self.switch(value, body)?,
            Written::Case(first, last) => self.case(first, last.as_deref(), span)?,
            Written::Default => self.default_case(span)?,
            Written::Label(name) => self.label(*name)?,
            Written::Goto(name) => self.goto(*name),
            Written::Break if self.body().loops + self.body().switches.len() > 0 => StmtKind::Break,
            Written::Break => {
                return Err(self.error(span, "this `break` is not within a loop or a `switch`"));
            }
            Written::Continue if self.body().loops > 0 => StmtKind::Continue,
            Written::Continue => {
                return Err(self.advise(
                    span,
                    "this `continue` is not within a loop",
                    "to end a work-item, write `return`",
                ));
            }
            Written::Return(value) => self.return_statement(value.as_ref(), span)?,
            Written::Assembly(assembly) => StmtKind::Assembly(self.assembly(assembly)?),
            Written::Assertion(assertion) => return self.assertion(assertion).map(|()| None),
            Written::Declaration(_) | Written::Pragma(_) | Written::Empty | Written::Skipped => {
                return Ok(None);
            }
        }))
    }

    fn require_loop_after(&mut self, pragma: Symbol, span: Span, next: Option<&ast::Stmt>) {
        use ast::StmtKind::{Loop, Pragma, Skipped};
        if matches!(
            self.text(pragma).split([' ', '(']).next(),
            Some("unroll" | "nounroll")
        ) && !matches!(
            next.map(|next| &next.kind),
            Some(Loop(_) | Pragma(_) | Skipped)
        ) {
            self.advise(
                span,
                "no loop follows this pragma",
                "put it right before a `for`, `while` or `do`",
            );
        }
    }

    fn condition(&mut self, condition: &ast::Expr) -> Checked<ExprId> {
        let value = self.value(condition)?;
        self.truth(value)
    }

    fn repetition(&mut self, repeat: &ast::Loop) -> Checked<Box<Loop>> {
        let unroll_hint = self.unroll_hint(&repeat.attributes);
        // Compilers disagree on where a `break` in the head leads, so none may stand there.
        let around = (
            mem::take(&mut self.body().loops),
            mem::take(&mut self.body().switches),
        );
        let start = self.statements(repeat.start.as_slice());
        let condition = repeat
            .condition
            .as_ref()
            .map(|it| self.condition(it))
            .transpose();
        let step = repeat.step.as_ref().map(|it| self.value(it)).transpose();
        (self.body().loops, self.body().switches) = around;
        self.body().loops += 1;
        let body = self.block(&repeat.body);
        self.body().loops -= 1;
        Ok(Box::new(Loop {
            start,
            condition: condition?,
            step: step?,
            body,
            tests_last: repeat.tests_last,
            unroll_hint: unroll_hint?,
        }))
    }

    fn switch(&mut self, value: &ast::Expr, body: &[ast::Stmt]) -> Checked<StmtKind> {
        let value = self.integer(value, "the value of a `switch`");
        let scalar = value
            .ok()
            .and_then(|value| self.lanes_of(value))
            .map(|(scalar, _)| scalar);
        self.body().switches.push(Switch::new(scalar));
        let body = self.block(body);
        self.body().switches.pop();
        Ok(StmtKind::Switch(value?, body))
    }

    /// `({ … })`.
    pub(super) fn statement_expression(
        &mut self,
        statements: &[ast::Stmt],
        span: Span,
    ) -> Checked<ExprId> {
        if self.body.is_none() {
            return Err(self.error(span, "a statement expression can only stand in a function"));
        }
        let mut written = statements
            .iter()
            .map(|statement| &statement.kind)
            .enumerate();
        let last = written.rfind(|(_, kind)| !matches!(kind, ast::StmtKind::Empty));
        let (body, value) = self.sealed(|checker| {
            checker.scoped(|checker| match last {
                Some((at, ast::StmtKind::Expr(value))) => (
                    checker.statements(&statements[..at]),
                    checker.value(value).map(Some),
                ),
                Some((_, ast::StmtKind::Skipped)) => {
                    (checker.statements(statements), Err(Reported))
                }
                _ => (checker.statements(statements), Ok(None)),
            })
        });
        let value = value?;
        let ty = match value {
            Some(value) => self.unit[value].ty,
            None => self.intern(Type::Void),
        };
        Ok(self.push(ExprKind::Statements(body, value), ty, span))
    }

    pub(super) fn as_written(&self, strings: &[Symbol]) -> String {
        self.texts(strings).join(" ")
    }
}
