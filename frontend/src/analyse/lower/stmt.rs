//! Lowers statements. `break`, `continue`, `return`, `switch` and forward `goto` all become exits
//! from blocks.

use super::{Lowering, MAX_DEPTH};
use crate::analyse::slice::{self, Label, Step, Temp, Var};
use crate::ir::{BinaryOp, CompareOp, ExprKind, Loop, Node, Root, Stmt, StmtKind, Unit};

const UNSTRUCTURED: &str = "this jump goes backward, or into or out of the middle of something";

impl<'a> Lowering<'a> {
    pub(super) fn scoped(&mut self, build: impl FnOnce(&mut Self)) {
        let outer = (self.scope, self.may_skip_declarations);
        self.scope = Var(self.out.slice.vars.len());
        build(self);
        (self.scope, self.may_skip_declarations) = outer;
    }

    /// Lowers a list of statements, or the body of a `switch` on the given value. All that comes
    /// before a label or case is a block, whose exit is the jump there.
    pub(super) fn statements(&mut self, body: &'a [Stmt], switch: Option<(Temp, Label)>) {
        let is_mark = |stmt: &&Stmt| matches!(stmt.kind, StmtKind::Label(_) | StmtKind::Case(_));
        let mut marks: Vec<(&Stmt, Label)> = body
            .iter()
            .rev()
            .filter(is_mark)
            .map(|stmt| (stmt, self.label()))
            .collect();
        let depth = self.depth;
        if depth + marks.len() > MAX_DEPTH {
            return self.abandon();
        }
        self.depth += marks.len();
        self.may_skip_declarations |= !marks.is_empty();
        for (stmt, label) in &marks {
            if let StmtKind::Label(name) = &stmt.kind {
                self.jumps.ahead.push((name, *label));
            }
        }
        let first = self.steps.len();
        if let Some((value, end)) = switch {
            self.dispatch(value, &marks, end);
        }
        for stmt in body {
            let Some((_, label)) = marks.pop_if(|(mark, _)| std::ptr::eq(*mark, stmt)) else {
                self.statement(stmt);
                continue;
            };
            match stmt.kind {
                StmtKind::Label(_) => drop(self.jumps.ahead.pop()),
                _ if switch.is_none() => self.give_up(UNSTRUCTURED),
                _ => {}
            }
            let before = self.steps.split_off(first);
            self.steps.push(Step::Block(label, before));
        }
        self.depth = depth;
    }

    fn dispatch(&mut self, value: Temp, marks: &[(&Stmt, Label)], end: Label) {
        let mut default = end;
        for (mark, label) in marks {
            let matches = match mark.kind {
                StmtKind::Case(Some((first, last))) if first == last => {
                    self.compare_with(CompareOp::Equal, value, first)
                }
                StmtKind::Case(Some((first, last))) => {
                    let from = self.compare_with(CompareOp::GreaterEqual, value, first);
                    let to = self.compare_with(CompareOp::LessEqual, value, last);
                    self.wrapping(BinaryOp::And, from, to)
                }
                StmtKind::Case(None) => {
                    default = *label;
                    continue;
                }
                _ => continue,
            };
            self.steps
                .push(Step::If(matches, vec![Step::Exit(*label)], Vec::new()));
        }
        self.steps.push(Step::Exit(default));
    }

    fn scope_of(&mut self, body: &'a [Stmt]) {
        self.scoped(|this| this.statements(body, None));
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        match &stmt.kind {
            StmtKind::Declare(variable) => {
                self.declare(*variable);
                let declared = &self.unit[*variable];
                if let Some(initializer) = &declared.initializer {
                    let value = self.initializer(declared.ty.ty, initializer);
                    self.initialise(*variable, &value);
                }
            }
            StmtKind::Expr(expr) => drop(self.expr(*expr)),
            StmtKind::Block(body) => self.scope_of(body),
            StmtKind::If(condition, then, otherwise) => {
                let condition = self.condition(*condition);
                self.branch(
                    condition,
                    |this| this.scope_of(then),
                    |this| this.scope_of(otherwise),
                );
            }
            StmtKind::Loop(repeat) => self.scoped(|this| this.repeat(repeat)),
            StmtKind::Switch(value, body) => {
                let (value, end) = (self.expr(*value)[0], self.label());
                let outer = self.jumps.on_break.replace(end);
                self.block(end, |this| {
                    this.scoped(|this| this.statements(body, Some((value, end))))
                });
                self.jumps.on_break = outer;
            }
            StmtKind::Goto(name) => {
                let target = self.jumps.ahead.iter().find(|(ahead, _)| ahead == name);
                self.exit(target.map(|(_, label)| *label));
            }
            StmtKind::Break => self.exit(self.jumps.on_break),
            StmtKind::Continue => self.exit(self.jumps.on_continue),
            StmtKind::Return(value) => {
                let value = value.map(|value| self.expr(value));
                let target = self.jumps.on_return.clone();
                match (&target, value) {
                    (Some((_, result)), Some(value)) => self.write(result, &value),
                    (None, Some(_)) => self.out.is_complete = false,
                    (_, None) => {}
                }
                self.exit(target.map(|(end, _)| end));
            }
            StmtKind::Assembly(_) => self.abandon(),
            StmtKind::Case(_) | StmtKind::Label(_) | StmtKind::Pragma(_) => {}
        }
    }

    fn exit(&mut self, target: Option<Label>) {
        match target {
            Some(label) => self.steps.push(Step::Exit(label)),
            None => self.give_up(UNSTRUCTURED),
        }
    }

    fn repeat(&mut self, repeat: &'a Loop) {
        self.statements(&repeat.start, None);
        let (end, next) = (self.label(), self.label());
        let test = |this: &mut Self| {
            if let Some(condition) = repeat.condition {
                let holds = this.condition(condition);
                this.steps
                    .push(Step::If(holds, Vec::new(), vec![Step::Exit(end)]));
            }
        };
        self.block(end, |this| {
            let body = this.nested(|this| {
                if !repeat.tests_last {
                    test(this);
                }
                let outer = (
                    this.jumps.on_break.replace(end),
                    this.jumps.on_continue.replace(next),
                );
                this.block(next, |this| this.scope_of(&repeat.body));
                (this.jumps.on_break, this.jumps.on_continue) = outer;
                if let Some(step) = repeat.step {
                    this.expr(step);
                }
                if repeat.tests_last {
                    test(this);
                }
            });
            let is_geometric = is_geometric(this.unit, repeat);
            this.steps.push(Step::Loop(slice::Loop {
                body,
                end,
                is_geometric,
            }));
        });
    }
}

/// Whether the loop scales a variable that its condition tests. Only a hint for the prover.
fn is_geometric(unit: &Unit, repeat: &Loop) -> bool {
    let Some(condition) = repeat.condition else {
        return false;
    };
    let mut tested = Vec::new();
    unit.walk_expr(condition, &mut |node| {
        if let Node::Expr(expr) = node
            && let Some(Root::Variable(variable)) = unit[expr].kind.place().map(|place| &place.root)
        {
            tested.push(*variable);
        }
    });
    let scales = |op| {
        matches!(
            op,
            BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::ShiftLeft | BinaryOp::ShiftRight
        )
    };
    let mut found = false;
    let mut visit = |node| {
        let Node::Expr(expr) = node else { return };
        let (place, op) = match &unit[expr].kind {
            ExprKind::Update(update) => (&update.place, update.op),
            ExprKind::Assign(place, value) => match unit[unit.without_conversions(*value)].kind {
                ExprKind::Binary(op, ..) => (place, op),
                _ => return,
            },
            _ => return,
        };
        found |= scales(op)
            && matches!(place.root, Root::Variable(variable) if tested.contains(&variable));
    };
    unit.walk(&repeat.body, &mut visit);
    for expr in [condition].into_iter().chain(repeat.step) {
        unit.walk_expr(expr, &mut visit);
    }
    found
}
