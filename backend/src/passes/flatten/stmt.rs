//! Statements.

use std::mem;

use clasp_frontend::ir::{self, BinaryOp, Scalar, Space, Type, VariableId};

use super::Flatten;
use super::pragma::{self, Pragma};
use crate::lir::{Block, Home, Label, Loop, Stmt, StmtKind};

impl<'a> Flatten<'a> {
    pub(super) fn block(&mut self, body: &'a [ir::Stmt]) -> Block {
        self.nested(|this| this.statements_and(body, &mut |_| {})).0
    }

    /// Adds `body`, and then what `last` adds in the same scope.
    pub(super) fn statements_and(&mut self, body: &'a [ir::Stmt], last: &mut dyn FnMut(&mut Self)) {
        let mut hints = Vec::new();
        for (index, stmt) in body.iter().enumerate() {
            let ir::StmtKind::Pragma(text) = &stmt.kind else {
                self.statement(stmt, mem::take(&mut hints));
                continue;
            };
            match pragma::classify(text) {
                Pragma::Loop => hints.extend(pragma::resolve(self.unit, text, stmt.span)),
                Pragma::Extension(name) => self.enable(name),
                // It must open a scope, whatever the passes put before it.
                Pragma::FloatingPoint => {
                    let rest = &body[index + 1..];
                    let (rest, ()) = self.nested(|this| this.statements_and(rest, last));
                    self.push(StmtKind::Block(vec![text.clone()], rest));
                    return;
                }
                Pragma::Other => {}
            }
        }
        last(self);
    }

    fn statement(&mut self, stmt: &'a ir::Stmt, mut hints: Vec<String>) {
        self.release_temporaries();
        self.frame.span = Some(stmt.span);
        let kind = match &stmt.kind {
            &ir::StmtKind::Declare(variable) => return self.declare(variable),
            &ir::StmtKind::Expr(expr) => return self.effect(expr),
            ir::StmtKind::Block(body) => StmtKind::Block(Vec::new(), self.block(body)),
            ir::StmtKind::If(test, then, otherwise) => {
                let kind = StmtKind::If(
                    self.condition(*test),
                    self.block(then),
                    self.block(otherwise),
                );
                self.push(kind).is_uniform = self.is_uniform(*test);
                return;
            }
            ir::StmtKind::Loop(repeat) if repeat.start.is_empty() => {
                return self.repeat(repeat, hints);
            }
            ir::StmtKind::Loop(repeat) => {
                let (scope, ()) = self.nested(|this| {
                    this.statements_and(&repeat.start, &mut |this| {
                        this.frame.span = Some(stmt.span);
                        this.repeat(repeat, mem::take(&mut hints));
                    });
                });
                StmtKind::Block(Vec::new(), scope)
            }
            ir::StmtKind::Switch(value, body) => {
                StmtKind::Switch(self.expr(*value), self.block(body))
            }
            &ir::StmtKind::Case(values) => StmtKind::Case(values),
            ir::StmtKind::Label(name) => StmtKind::Label(self.label(name)),
            ir::StmtKind::Goto(name) => StmtKind::Goto(self.label(name)),
            ir::StmtKind::Break => StmtKind::Break,
            ir::StmtKind::Continue => StmtKind::Continue,
            ir::StmtKind::Return(value) => {
                let value = value.map(|value| self.expr(value));
                StmtKind::Return(value.filter(|_| self.frame.has_result))
            }
            ir::StmtKind::Assembly(assembly) => return self.assembly(assembly),
            ir::StmtKind::Pragma(_) => return,
        };
        self.push(kind);
    }

    fn label(&mut self, name: &'a str) -> Label {
        *self
            .frame
            .labels
            .entry(name)
            .or_insert_with(|| self.module.label())
    }

    fn declare(&mut self, id: VariableId) {
        let variable = &self.unit[id];
        if variable.ty.space != Space::Private || self.unit.types[variable.ty.ty] == Type::Sampler {
            return;
        }
        let var = self.var(id);
        let initializer = variable.initializer.as_ref();
        if initializer.is_some_and(|value| self.names(value, id)) {
            // It is unset while its initializer runs, and does not keep the value of an earlier round.
            self.module[var].home = Home::Function;
            self.push(StmtKind::Declare(var, None));
        }
        let value = initializer.map(|value| self.initializer(variable.ty.ty, value));
        self.push(StmtKind::Declare(var, value));
    }

    fn repeat(&mut self, source: &'a ir::Loop, mut hints: Vec<String>) {
        match source.unroll_hint.filter(|_| hints.is_empty()) {
            Some(0) => hints.push("unroll".to_owned()),
            Some(count) => hints.push(format!("unroll {count}")),
            None => {}
        }
        let (head, test) = self.nested(|this| source.condition.map(|test| this.condition(test)));
        let mut body = match self.unit.limits_rounds(source) {
            true => self.limit_rounds(),
            false => Block::new(),
        };
        body.extend(self.block(&source.body));
        let repeat = Loop {
            head,
            test,
            body,
            step: self
                .nested(|this| source.step.map(|step| this.effect(step)))
                .0,
            tests_last: source.tests_last,
            hints,
            survives_faults: false,
            is_slow_path: false,
        };
        let is_uniform = source.condition.is_none_or(|test| self.is_uniform(test));
        self.push(StmtKind::Loop(Box::new(repeat))).is_uniform = is_uniform;
    }

    /// Starts a count of a loop's rounds, and gives the statements that leave it once that wraps.
    fn limit_rounds(&mut self) -> Block {
        let [zero, one] = [0, 1].map(|value| self.module.int(value, Scalar::ULong));
        let rounds = self.module.register("rounds", one.ty, Home::Function);
        self.push(StmtKind::Assign(rounds, zero));
        let next = self.module.read(rounds).binary(BinaryOp::Add, one);
        let has_wrapped = self.module.not(self.module.read(rounds));
        let (statements, ()) = self.nested(|this| {
            this.push(StmtKind::Assign(rounds, next));
            this.push(Stmt::when(has_wrapped, [StmtKind::Break.into()]));
        });
        statements
    }
}
