//! Lowers statements. `break`, `continue` and `return` become exits from blocks.

use super::rounds::{is_geometric, synchronisation};
use super::{Lowering, Purpose};
use crate::analyse::slice::{self, Op, Step, Var};
use crate::ir::{Assembly, BinaryOp, ExprId, ExprKind, LogicalOp, Loop, Scalar, Stmt, StmtKind};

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
            StmtKind::If(condition, then, otherwise) if self.is_way_out(stmt, then) => {
                self.leave_if(*condition, true, &|this| this.scope_of(then));
                self.scope_of(otherwise);
            }
            StmtKind::If(condition, then, otherwise) if self.is_way_out(stmt, otherwise) => {
                self.leave_if(*condition, false, &|this| this.scope_of(otherwise));
                self.scope_of(then);
            }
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

    /// Whether one side of the `if` that is `stmt` only leaves a loop, so that it can be lowered twice.
    fn is_way_out(&self, stmt: &Stmt, side: &[Stmt]) -> bool {
        match side {
            _ if self.purpose == Purpose::Races || self.jumps.on_continue.is_none() => false,
            [only] => match &only.kind {
                StmtKind::Block(inner) => self.is_way_out(stmt, inner),
                StmtKind::Break | StmtKind::Return(None) => !self.is_entered(stmt),
                _ => false,
            },
            _ => false,
        }
    }

    /// Takes `leave` if a condition comes out as `outcome`. Each part of `a && b` gets a branch of
    /// its own, so that a proof sees which tests lead straight out of a loop.
    fn leave_if(&mut self, condition: ExprId, outcome: bool, leave: &dyn Fn(&mut Self)) {
        let (mut parts, mut wholes, mut all) = (vec![(condition, outcome)], Vec::new(), None);
        while let Some((part, outcome)) = parts.pop() {
            match self.unit[part].kind {
                ExprKind::Logical(op, a, b)
                    if self.purpose == Purpose::Bounds && outcome == (op == LogicalOp::Or) =>
                {
                    parts.extend([(b, outcome), (a, outcome)]);
                    wholes.push(part);
                }
                _ => {
                    let holds = self.condition(part);
                    match outcome {
                        true => self.branch(holds, leave, |_| {}),
                        false => self.branch(holds, |_| {}, leave),
                    }
                    // A whole is uniform if all parts are, and this value is just then.
                    all = Some(match all {
                        Some(so_far) => self.temp(Scalar::Bool, Op::Opaque(vec![so_far, holds])),
                        None => holds,
                    });
                }
            }
        }
        let values = wholes.into_iter().filter_map(|whole| Some((whole, all?)));
        self.out.values.extend(values);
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
                this.leave_if(condition, false, &|this| this.steps.push(Step::Exit(end)));
            }
        };
        let limit = (self.purpose == Purpose::Bounds && self.unit.limits_rounds(repeat))
            .then(|| self.constant(Scalar::Int, 0));
        self.block(end, |this| {
            let body = this.nested(|this| {
                // A jump into the body passes over the test.
                let is_entered = this.is_entered(stmt);
                let test_if = |this: &mut Self, is_due: bool| {
                    if is_due && !repeat.tests_last {
                        test(this);
                    }
                    if let Some(is_reached) = limit.filter(|_| is_due) {
                        this.branch(is_reached, |this| this.steps.push(Step::Exit(end)), |_| {});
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
            this.steps.push(Step::Loop(slice::Loop {
                is_short: is_geometric(this.unit, repeat),
                limit,
                synchronisation: synchronisation(this.unit, repeat)
                    .filter(|_| !this.is_entered(stmt)),
                ..slice::Loop::new(body, end)
            }));
        });
    }
}
