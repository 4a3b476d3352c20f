//! Keeps a vectoriser from overlooking the place where the sides of a branch on the work-item meet.
//!
//! It follows the sides only as far as their first blocks lead. If both have branches of their own, it
//! may stop short of the join, and take a value that is uniform on each side to be uniform after it.
//! All lanes then get the first one's. So such a side starts with a jump to its end, which is never taken.
//!
//! The optimiser would make new such branches, by threading jumps and unswitching loops. It does
//! neither where a condition is *anchored*.

use clasp_frontend::ir::{BinaryOp, Scalar, Type};

use super::varying::Varying;
use crate::lir::{Block, Callee, Expr, ExprKind, Label, Module, Routine, Stmt, StmtKind, contains};

pub fn run(module: &mut Module, varying: &Varying) {
    module.edit(&mut |module, _, function| {
        let is_entry = function.is_entry();
        Joins { module, varying }.block(&mut function.body, is_entry);
    });
}

struct Joins<'a> {
    module: &'a mut Module,
    varying: &'a Varying,
}

impl Joins<'_> {
    /// If the block `is_first`, no work-items have parted before it, and the kernel ends after it.
    fn block(&mut self, block: &mut Block, mut is_first: bool) {
        let count = block.len();
        for (at, mut stmt) in std::mem::take(block).into_iter().enumerate() {
            // The driver makes these tests into the bounds of its loop, which an anchor would prevent.
            let has_one_side =
                matches!(&stmt.kind, StmtKind::If(.., otherwise) if otherwise.is_empty());
            let is_bound = is_first && (stmt.is_early_exit() || has_one_side && at + 1 == count);
            stmt.blocks_mut(&mut |inner| self.block(inner, is_bound));
            let mut after = None;
            if !is_bound {
                // One side of a loop's test leads straight to the join.
                if !matches!(stmt.kind, StmtKind::Loop(_)) {
                    stmt.exprs_mut(&mut |expr| expr.rewrite(&mut |expr| self.choice(expr)));
                }
                is_first &= !self.varying.parts_at(&stmt);
                after = self.statement(&mut stmt);
            }
            block.push(stmt);
            block.extend(after.map(Stmt::from));
        }
    }

    /// Gives what must follow `stmt`.
    fn statement(&mut self, stmt: &mut Stmt) -> Option<StmtKind> {
        let parts = self.varying.parts_at(stmt);
        match &mut stmt.kind {
            StmtKind::If(condition, then, otherwise) if parts => {
                self.anchor(condition);
                self.sides(then, otherwise).map(StmtKind::Label)
            }
            StmtKind::Switch(value, body) if parts => {
                let (mut zero, ty) = (self.module.uint(0), value.ty);
                self.anchor(&mut zero);
                *value = value.take().binary(BinaryOp::Or, zero.convert(ty));
                self.cases(body);
                None
            }
            StmtKind::Call(call) if matches!(call.callee, Callee::Check(_)) => {
                let passed = call.to?;
                let mut value = self.module.read(passed);
                self.anchor(&mut value);
                let ty = self.module[passed].ty.ty;
                Some(StmtKind::Assign(passed, value.convert(ty)))
            }
            _ => None,
        }
    }

    /// Gives the label of the join, if a side now jumps there.
    fn sides(&mut self, then: &mut Block, otherwise: &mut Block) -> Option<Label> {
        let (has_two, mut end) = (!otherwise.is_empty(), None);
        for side in [then, otherwise].into_iter().filter(|it| has_branch(it)) {
            let jump = match side.last().and_then(repeated_jump) {
                Some(jump) => jump,
                None if has_two => StmtKind::Goto(*end.get_or_insert_with(|| self.module.label())),
                None => continue,
            };
            side.insert(0, self.never(jump));
        }
        end
    }

    fn cases(&mut self, body: &mut Block) {
        let is_case = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Case(_));
        let (is_deep, mut follows_case) = (has_branch(body), false);
        for stmt in std::mem::take(body) {
            if is_deep && follows_case && !is_case(&stmt) {
                body.push(self.never(StmtKind::Break));
            }
            follows_case = is_case(&stmt);
            body.push(stmt);
        }
    }

    fn choice(&mut self, mut expr: Expr) -> Expr {
        let (module, ty) = (&mut *self.module, expr.ty);
        let (condition, sides) = match &mut expr.kind {
            ExprKind::Select(all) => all.split_at_mut(1),
            ExprKind::Logical(_, both) => both.split_at_mut(1),
            _ => return expr,
        };
        let condition = &mut condition[0];
        if matches!(module.types[condition.ty], Type::Vector(..))
            || !self.varying.has(module, condition)
        {
            return expr;
        }
        // An expression has no room for a jump, so one of its sides is made to vary.
        if let [then, otherwise] = sides
            && (module.types.lanes(ty)).is_some_and(|(scalar, _)| scalar != Scalar::Bool)
            && then.contains(&chooses)
            && otherwise.contains(&chooses)
        {
            let zero = Routine::VaryingZero.call(Vec::new(), module.size_t());
            let zero = zero.convert(module.scalar(Scalar::UInt));
            *then = Routine::Opaque.call(vec![then.take(), zero], ty);
        }
        self.anchor(condition);
        expr
    }

    fn anchor(&mut self, condition: &mut Expr) {
        if let ExprKind::Routine(Routine::Rarely, arguments) = &mut condition.kind {
            return self.anchor(&mut arguments[0]);
        }
        let holds = self.module.is_set(condition.take());
        *condition = Routine::Anchor.call(vec![holds], self.module.scalar(Scalar::UInt));
    }

    fn never(&mut self, jump: StmtKind) -> Stmt {
        let mut never = super::run_time_zero(self.module);
        self.anchor(&mut never);
        Stmt::when(never, [jump.into()])
    }
}

/// A jump to the same place, if `stmt` is one.
fn repeated_jump(stmt: &Stmt) -> Option<StmtKind> {
    match &stmt.kind {
        StmtKind::Return(value) => {
            Some(StmtKind::Return(value.as_ref().map(|it| Expr::zero(it.ty))))
        }
        StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue => Some(stmt.kind.clone()),
        StmtKind::Block(_, body) => body.last().and_then(repeated_jump),
        _ => None,
    }
}

fn has_branch(block: &[Stmt]) -> bool {
    contains(block, &|stmt| {
        let mut found = !stmt.only_if.is_empty();
        stmt.walk_exprs(&mut |expr| found |= chooses(expr));
        found
            || match &stmt.kind {
                StmtKind::If(..) | StmtKind::Loop(_) | StmtKind::Switch(..) => true,
                StmtKind::Call(call) => !matches!(call.callee, Callee::Builtin(_)),
                _ => false,
            }
    })
}

fn chooses(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Select(_) | ExprKind::Logical(..))
}
