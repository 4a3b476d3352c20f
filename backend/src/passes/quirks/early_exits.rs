//! Keeps a driver from turning a test of a work-item's id into wrong bounds of its loop over a group.
//!
//! It does that to the tests at the very start of a kernel, up to the first effect. Where its
//! arithmetic overflows, it runs work-items that fail the test or do not exist. A kernel can be
//! three times as fast for it, so the tests that it gets right stay first, and an effect goes before
//! any other.

use std::collections::HashSet;

use clasp_frontend::ir::{BinaryOp, BuiltinId, CompareOp, Scalar, UnaryOp};

use super::varying::Varying;
use crate::Job;
use crate::lir::{Block, Expr, ExprKind, Module, State, Stmt, StmtKind, VarId, contains, walk};

pub fn run(module: &mut Module, job: &Job<'_>, varying: &Varying) {
    module.edit(&mut |module, _, function| {
        if !function.is_entry() {
            return;
        }
        let effect = super::branch_never_taken(module);
        match super::ids::are_small(function, job) {
            true => Start::new(module, varying).insert_after_exits(effect, &mut function.body),
            false => function.body.insert(0, effect),
        }
    });
}

/// A walk over the statements at the start of a kernel.
struct Start<'a> {
    module: &'a Module,
    varying: &'a Varying,
    /// The registers that hold the global or the local id, here.
    ids: HashSet<VarId>,
}

impl<'a> Start<'a> {
    fn new(module: &'a Module, varying: &'a Varying) -> Self {
        Start {
            module,
            varying,
            ids: HashSet::new(),
        }
    }

    fn insert_after_exits(&mut self, effect: Stmt, block: &mut Block) {
        for at in 0..block.len() {
            // The effect costs a short kernel up to a tenth, so code that tests no id goes without it.
            if self.is_uniform(&block[at]) {
                walk(&block[at..=at], &mut |it| self.forget(it.target()));
                continue;
            }
            let is_last = at + 1 == block.len();
            let mut clamps = false;
            block[at].walk_exprs(&mut |expr| clamps |= self.clamps(expr));
            let (target, leaves) = (block[at].target(), block[at].is_early_exit());
            match &mut block[at].kind {
                _ if clamps => return block.insert(at, effect),
                StmtKind::Declare(var, Some(value)) | StmtKind::Assign(var, value)
                    if self.id(value).is_some() =>
                {
                    self.ids.insert(*var);
                }
                StmtKind::Declare(_, Some(_))
                | StmtKind::Assign(..)
                | StmtKind::Load(..)
                | StmtKind::Store(..) => self.forget(target),
                StmtKind::If(test, then, otherwise) if otherwise.is_empty() => {
                    match (leaves || is_last) && self.is_handled(test, !leaves) {
                        true if leaves => {}
                        true => return self.insert_after_exits(effect, then),
                        false => return block.insert(at, effect),
                    }
                }
                _ => return block.insert(at, effect),
            }
        }
    }

    fn forget(&mut self, changed: Option<VarId>) {
        if let Some(var) = changed {
            self.ids.remove(&var);
        }
    }

    /// Whether it is a loop or a block in which all work-items make the same choices, so that no
    /// optimiser can move a test of an id out of it.
    fn is_uniform(&self, stmt: &Stmt) -> bool {
        let may_differ = |stmt: &Stmt| {
            let mut found = self.varying.parts_at(stmt)
                || matches!(
                    stmt.kind,
                    StmtKind::Call(_) | StmtKind::Goto(_) | StmtKind::Label(_)
                );
            stmt.walk_exprs(&mut |expr| {
                let is_test = matches!(expr.kind, ExprKind::Compare(..)) || chooses(expr);
                found |= is_test && self.varies(expr);
            });
            found
        };
        matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::Block(..))
            && !contains(std::slice::from_ref(stmt), &may_differ)
    }

    fn varies(&self, expr: &Expr) -> bool {
        self.varying.has(self.module, expr)
    }

    /// The type of `expr`, if it is the global or the local id with all its bits.
    fn id(&self, expr: &Expr) -> Option<Scalar> {
        use BuiltinId::{get_global_id, get_local_id};
        let is_id = match &expr.kind {
            ExprKind::Builtin(builtin, _) => matches!(builtin.id, get_global_id | get_local_id),
            ExprKind::Convert(operand) => self.id(operand).is_some(),
            // This entry point runs no grid that has an offset.
            ExprKind::Binary(BinaryOp::Add, _, sides) if self.is_offset(&sides[1]) => {
                self.id(&sides[0]).is_some()
            }
            _ => expr.register().is_some_and(|var| self.ids.contains(&var)),
        };
        let (scalar, lanes) = self.module.types.lanes(expr.ty)?;
        (is_id && lanes == 1 && !scalar.is_float() && scalar.size() >= 4).then_some(scalar)
    }

    fn is_offset(&self, expr: &Expr) -> bool {
        let offsets = (0..3).filter_map(|axis| self.module.find_state(State::GlobalOffset(axis)));
        offsets.map(Some).any(|offset| offset == expr.register())
    }

    /// Whether it may be the `min` or `max` of an id, of which the driver also makes a bound.
    fn clamps(&self, expr: &Expr) -> bool {
        chooses(expr) && self.varies(expr)
    }

    /// Whether the driver is right for any arguments, if a work-item goes on where `test` is `goes_on`.
    fn is_handled(&self, test: &Expr, goes_on: bool) -> bool {
        use CompareOp::{Greater, GreaterEqual, Less, LessEqual};
        match &test.kind {
            _ if !self.varies(test) => true,
            ExprKind::Unary(UnaryOp::Not, _, operand) => self.is_handled(operand, !goes_on),
            ExprKind::Logical(_, sides) => sides.iter().all(|it| self.is_handled(it, goes_on)),
            ExprKind::Compare(op, sides) => {
                let (id, bound, is_first) = match sides.each_ref().map(|it| self.id(it)) {
                    [Some(id), _] if !self.varies(&sides[1]) => (id, &sides[1], true),
                    [_, Some(id)] if !self.varies(&sides[0]) => (id, &sides[0], false),
                    _ => return false,
                };
                let is_upper = match op {
                    Less | LessEqual => is_first == goes_on,
                    Greater | GreaterEqual => is_first != goes_on,
                    _ => false,
                };
                let literal = bound.without_conversions().literal();
                id.size() == 4
                    || (is_upper && !id.is_signed())
                    || literal.is_some_and(|it| (0..=i32::MAX.into()).contains(&it))
            }
            _ => false,
        }
    }
}

fn chooses(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Builtin(builtin, _) => matches!(builtin.id, BuiltinId::min | BuiltinId::max),
        kind => matches!(kind, ExprKind::Select(_)),
    }
}
