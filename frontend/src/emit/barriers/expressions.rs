//! Expressions in steps.
//!
//! A part that waits is evaluated ahead of its statement, into a variable that then stands for it.
//! C allows that order, except around `,`, `?:`, `&&` and `||`, which therefore move as a whole.

use super::shape::{is_choice, is_constant};
use crate::emit::code::Code;
use crate::emit::printer::Printer;
use crate::ir::{ExprId, ExprKind, LogicalOp, Node, Type, TypeId};

impl Printer<'_> {
    /// What stands for `expr`, if it has been evaluated ahead.
    pub fn evaluated(&self, expr: ExprId) -> Option<Code> {
        self.frame.steps.as_ref()?.values.get(&expr).cloned()
    }

    /// A variable that keeps its value across barriers, and has one where nothing has run.
    pub(super) fn lasting_variable(&mut self, ty: TypeId) -> Code {
        let name = format!("t{}", self.frame.declarations.len());
        let declaration = format!(
            "{} = {};",
            self.declare(ty, &name),
            self.zero_initializer(ty)
        );
        self.frame.declarations.push(declaration);
        Code::atom(name)
    }

    pub(super) fn effect_in_steps(&mut self, expr: ExprId) {
        self.evaluate_waits_in(expr);
        if self.evaluated(expr).is_none() {
            self.run(|printer| {
                let effect = printer.effect(expr);
                printer.push_effect(effect);
            });
        }
    }

    pub(super) fn evaluate_waits_in(&mut self, expr: ExprId) {
        let mut nodes = Vec::new();
        self.unit.walk_expr(expr, &mut |node| nodes.push(node));
        self.evaluate_waits(nodes);
    }

    /// Evaluates those of `nodes` that wait, or order a part that does. Parents come first.
    pub(super) fn evaluate_waits(&mut self, nodes: Vec<Node<'_>>) {
        let unit = self.unit;
        for node in nodes {
            let Node::Expr(expr) = node else { continue };
            let has_order = is_choice(unit, node)
                || matches!(
                    unit[expr].kind,
                    ExprKind::Comma(..) | ExprKind::Statements(..)
                );
            if self.evaluated(expr).is_none()
                && (self.plan.is_wait(unit, node) || has_order && self.plan.expr_waits(unit, expr))
            {
                self.evaluate(expr);
            }
        }
    }

    fn evaluate(&mut self, expr: ExprId) {
        let (unit, ty) = (self.unit, self.unit[expr].ty);
        let variable = (unit.types[ty] != Type::Void).then(|| self.lasting_variable(ty));
        let give = |printer: &mut Self, value| printer.evaluate_into(variable.clone(), value);
        match &unit[expr].kind {
            &ExprKind::Comma(first, second) => {
                self.effect_in_steps(first);
                give(self, second);
            }
            ExprKind::Statements(body, value) => {
                self.in_steps(body);
                value.iter().for_each(|&value| give(self, value));
            }
            &ExprKind::Conditional(condition, then, otherwise) => {
                self.fork(condition, &|printer| give(printer, then), &|printer| {
                    give(printer, otherwise)
                })
            }
            &ExprKind::Logical(op, left, right) => {
                let set = |printer: &mut Self, truth: &str| {
                    let store = assigned(variable.clone(), Code::atom(truth));
                    printer.run(|printer| printer.push_effect(store));
                };
                let (yes, no) = (|p: &mut Self| set(p, "1"), |p: &mut Self| set(p, "0"));
                let ask_right = |printer: &mut Self| printer.fork(right, &yes, &no);
                match op {
                    LogicalOp::And => self.fork(left, &ask_right, &no),
                    LogicalOp::Or => self.fork(left, &yes, &ask_right),
                }
            }
            ExprKind::Call(_, arguments) | ExprKind::Builtin(_, arguments) => {
                arguments.iter().for_each(|&id| self.evaluate_argument(id));
                let call = self.expr(expr);
                self.push_effect(assigned(variable.clone(), call));
            }
            other => unreachable!("{other:?} neither waits nor orders its operands"),
        }
        let value = variable.unwrap_or_else(|| self.zero(ty));
        self.steps().values.insert(expr, value);
    }

    /// All work-items make a call that waits, but only those that run may evaluate its arguments.
    fn evaluate_argument(&mut self, argument: ExprId) {
        let ty = self.unit[argument].ty;
        let is_assignable = !matches!(self.unit.types[ty], Type::Image(..) | Type::Sampler);
        if is_assignable && !is_constant(self.unit, argument) {
            let variable = self.lasting_variable(ty);
            self.evaluate_into(Some(variable.clone()), argument);
            self.steps().values.insert(argument, variable);
        }
    }

    fn evaluate_into(&mut self, variable: Option<Code>, value: ExprId) {
        self.evaluate_waits_in(value);
        self.run(|printer| {
            let value = printer.expr(value);
            printer.push_effect(assigned(variable, value));
        });
    }

    fn push_effect(&mut self, effect: Code) {
        self.frame.lines.push(&(effect.whole() + ";"));
    }
}

fn assigned(variable: Option<Code>, value: Code) -> Code {
    match variable {
        Some(variable) => variable.assign(value),
        None => value,
    }
}
