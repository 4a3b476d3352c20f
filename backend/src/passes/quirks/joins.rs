//! Keeps a vectoriser from overlooking the place where the sides of a branch on the work-item meet.
//!
//! It follows the sides only as far as their first blocks lead. If both have branches of their own, it
//! may stop short of the join, and take a value that is uniform on each side to be uniform after it.
//! All lanes then get the first one's. So such a side starts with a jump to its end, which is never taken.
//!
//! The optimiser would make new such branches, by threading jumps and unswitching loops. It does
//! neither where a condition is *anchored*.

use clasp_frontend::ir::{Scalar, Type};

use super::varying::Varying;
use crate::lir::{Block, Callee, Expr, ExprKind, Module, Routine, Stmt, StmtKind, contains};

pub fn run(module: &mut Module, varying: &Varying) {
    module.edit(&mut |module, _, function| {
        let mut joins = Joins { module, varying };
        let is_entry = function.is_entry();
        joins.block(&mut function.body, is_entry);
    });
}

struct Joins<'a> {
    module: &'a mut Module,
    varying: &'a Varying,
}

impl Joins<'_> {
    /// If the block `is_first`, no branch comes before it, and the kernel ends after it.
    fn block(&mut self, block: &mut Block, mut is_first: bool) {
        let count = block.len();
        for (at, mut stmt) in std::mem::take(block).into_iter().enumerate() {
            // The driver makes these tests into the bounds of its loop, which an anchor would prevent.
            let is_bound = is_first
                && (stmt.is_early_exit()
                    || at + 1 == count
                        && matches!(&stmt.kind, StmtKind::If(.., otherwise) if otherwise.is_empty()));
            let parts = self.varying.parts_at(&stmt) && !is_bound;
            let check = matches!(&stmt.kind, StmtKind::Call(call) if matches!(call.callee, Callee::Check(_)));
            let check = stmt.target().filter(|_| check);
            if !is_bound {
                stmt.exprs_mut(&mut |expr| expr.rewrite(&mut |expr| self.choice(expr)));
            }
            stmt.blocks_mut(&mut |inner| self.block(inner, is_bound));
            is_first &= is_bound || !parts;
            let mut end = None;
            match &mut stmt.kind {
                StmtKind::If(condition, then, otherwise) if parts => {
                    let has_two_sides = !otherwise.is_empty();
                    for side in [then, otherwise]
                        .into_iter()
                        .filter(|side| has_branch(side))
                    {
                        let jump = side.last().and_then(repeated_jump).or_else(|| {
                            let end = has_two_sides
                                .then(|| *end.get_or_insert_with(|| self.module.label()));
                            end.map(StmtKind::Goto)
                        });
                        side.splice(..0, jump.map(|jump| self.never(jump)));
                    }
                    self.anchor(condition);
                }
                StmtKind::Switch(value, body) if parts => {
                    if has_branch(body) {
                        self.cases(body);
                    }
                    let zero = self.module.int(0, Scalar::Int);
                    let zero = Routine::Anchor.call(vec![zero], self.module.scalar(Scalar::UInt));
                    let ty = value.ty;
                    *value = value
                        .take()
                        .binary(clasp_frontend::ir::BinaryOp::Or, zero.convert(ty));
                }
                _ => {}
            }
            block.push(stmt);
            block.extend(end.map(|end| StmtKind::Label(end).into()));
            if let Some(var) = check {
                let mut value = self.module.read(var);
                self.anchor(&mut value);
                block.push(StmtKind::Assign(var, value.convert(self.module[var].ty.ty)).into());
            }
        }
    }

    /// An expression has no room for a jump, so one of its sides is made to vary.
    fn choice(&mut self, mut expr: Expr) -> Expr {
        let module = &mut *self.module;
        let ty = expr.ty;
        let (condition, sides) = match &mut expr.kind {
            ExprKind::Select(all) => all.split_first_mut(),
            ExprKind::Logical(_, both) => both.split_first_mut(),
            _ => None,
        }
        .unzip();
        let (Some(condition), Some(sides)) = (condition, sides) else {
            return expr;
        };
        if matches!(module.types[condition.ty], Type::Vector(..))
            || !self.varying.has(module, condition)
        {
            return expr;
        }
        if let [then, otherwise] = sides
            && module
                .types
                .lanes(ty)
                .is_some_and(|(scalar, _)| scalar != Scalar::Bool)
            && then.contains(&chooses)
            && otherwise.contains(&chooses)
        {
            let zero = Routine::VaryingZero.call(Vec::new(), module.size_t());
            *then = Routine::Opaque.call(
                vec![then.take(), zero.convert(module.scalar(Scalar::UInt))],
                ty,
            );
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

    fn cases(&mut self, body: &mut Block) {
        let is_case = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Case(_));
        let mut follows_case = false;
        for stmt in std::mem::take(body) {
            if std::mem::replace(&mut follows_case, is_case(&stmt)) && !is_case(&stmt) {
                body.push(self.never(StmtKind::Break));
            }
            body.push(stmt);
        }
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
