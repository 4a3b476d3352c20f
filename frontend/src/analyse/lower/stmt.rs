//! Lowers statements. `break`, `continue` and `return` become exits from blocks.

use super::Lowering;
use crate::analyse::slice::{self, Step, Var};
use crate::ir::{
    Assembly, BinaryOp, ExprId, ExprKind, Loop, Node, Root, Scalar, Stmt, StmtKind, Unit,
};

impl<'a> Lowering<'a> {
    pub(super) fn scoped(&mut self, build: impl FnOnce(&mut Self)) {
        let outer = (self.scope, self.may_skip_declarations);
        self.scope = Var(self.out.slice.vars.len());
        build(self);
        (self.scope, self.may_skip_declarations) = outer;
    }

    pub(super) fn scope_of(&mut self, body: &'a [Stmt]) {
        self.scoped(|this| this.statements(body, &|_| {}));
    }

    pub(super) fn statement(&mut self, stmt: &'a Stmt) {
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
                let condition = self.takes_first(stmt, *condition, then);
                self.branch(
                    condition,
                    |this| this.scope_of(then),
                    |this| this.scope_of(otherwise),
                );
            }
            StmtKind::Loop(repeat) => self.scoped(|this| this.repeat(stmt, repeat)),
            StmtKind::Switch(value, body) => {
                let (subject, end) = (self.vars_for(self.unit[*value].ty), self.label());
                self.forget(&subject);
                self.unless_entered(stmt, |this| {
                    let value = this.expr(*value);
                    this.write(&subject, &value);
                });
                let dispatch = |this: &mut Self| {
                    let value = this.read(&subject)[0];
                    this.dispatch(stmt, value, end);
                };
                let outer = self.jumps.on_break.replace(end);
                self.block(end, |this| {
                    this.scoped(|this| this.statements(body, &dispatch))
                });
                self.jumps.on_break = outer;
            }
            StmtKind::Goto(name) => self.goto(name),
            StmtKind::Break => self.exit(self.jumps.on_break),
            StmtKind::Continue => self.exit(self.jumps.on_continue),
            StmtKind::Return(value) => {
                let value = value.map(|value| self.expr(value));
                let target = self.jumps.on_return.clone();
                if let (Some((_, result)), Some(value)) = (&target, value) {
                    self.write(result, &value);
                }
                self.exit(target.map(|(end, _)| end));
            }
            StmtKind::Assembly(assembly) => self.assembly(assembly),
            StmtKind::Case(_) | StmtKind::Label(_) => self.seek(0),
            StmtKind::Pragma(_) => {}
        }
    }

    fn assembly(&mut self, assembly: &'a Assembly) {
        let unit = self.unit;
        if assembly.hazard.is_some() {
            return self.abandon();
        }
        if assembly.template.contains(".sync") {
            // Such a barrier is never reported, so any expression can stand for it.
            self.vendors_barrier(ExprId(0));
        }
        let mut targets = Vec::new();
        for (constraint, output) in &assembly.outputs {
            let place = unit[*output].kind.place().expect("an output is a place");
            targets.push((constraint, place.ty.ty, self.lvalue(*output, place, true)));
        }
        for (_, input) in &assembly.inputs {
            self.expr(*input);
        }
        for (constraint, ty, target) in &mut targets {
            self.check(target);
            if Assembly::is_read(constraint) {
                self.load(target);
            }
            let mut value = self.unknown(*ty);
            if assembly.is_lane_id && matches!(self.integer(*ty), Some(Scalar::Int | Scalar::UInt))
            {
                value[0] = self.wrapping_with(BinaryOp::And, value[0], 31);
            }
            self.store(target, &value);
        }
    }

    fn repeat(&mut self, stmt: &Stmt, repeat: &'a Loop) {
        self.unless_entered(stmt, |this| this.statements(&repeat.start, &|_| {}));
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
                // A jump into the body passes over the test.
                let is_entered = this.is_entered(stmt);
                let test_if = |this: &mut Self, is_due: bool| {
                    if is_due && !repeat.tests_last {
                        test(this);
                    }
                };
                test_if(this, !is_entered);
                let outer = (
                    this.jumps.on_break.replace(end),
                    this.jumps.on_continue.replace(next),
                );
                this.block(next, |this| {
                    this.scoped(|this| {
                        this.statements(&repeat.body, &|this| test_if(this, is_entered))
                    })
                });
                (this.jumps.on_break, this.jumps.on_continue) = outer;
                if let Some(step) = repeat.step {
                    this.expr(step);
                }
                if repeat.tests_last {
                    test(this);
                }
            });
            let is_short = is_geometric(this.unit, repeat);
            this.steps.push(Step::Loop(slice::Loop {
                body,
                end,
                is_short,
                is_counted: false,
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
