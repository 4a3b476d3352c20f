//! Marks that keep PoCL from miscompiling the code after a conditional barrier.
//!
//! Where that code meets code that did not pass the barrier, PoCL copies the rest of the kernel for
//! each way in, and sends all work-items into the copy that the first one took. If a bounds test
//! leads to two ways in, it is then ignored: `if (!n) return; barrier(…); if (l < n && c) y[l] = 1;`
//! writes for every `l`. A mark is a statement that does nothing but cannot be removed, so all ways
//! meet at it first.

use std::slice;

use super::code::Code;
use super::printer::Printer;
use crate::ir::{Effect, ExprKind, FunctionId, Node, Stmt, StmtKind, Type, TypeId};

impl Printer<'_> {
    /// Whether `body` has a barrier, also in what it calls.
    pub fn waits(&self, body: &[Stmt]) -> bool {
        if !self.reached.has_barrier {
            return false;
        }
        let mut waits = false;
        self.unit.walk(body, &mut |node| {
            let Node::Expr(expr) = node else { return };
            waits |= match &self.unit[expr].kind {
                ExprKind::Builtin(builtin, _) => builtin.effect == Effect::WorkGroup,
                ExprKind::Call(callee, _) => self.waiting.contains(callee),
                _ => false,
            };
        });
        waits
    }

    fn join(&mut self) -> Code {
        self.require("clasp_join", |_| include_str!("support/join.cl").into());
        Code::call("clasp_join", &[])
    }

    pub fn mark_join(&mut self) {
        let join = self.join();
        self.frame.lines.push(&format!("{join};"));
    }

    /// `choice`, a check and its access, after which both of its ways meet. It has a value if `ty`.
    pub fn joined(&mut self, choice: Code, ty: Option<TypeId>) -> Code {
        if !self.reached.has_barrier || self.is_for_nvidia() {
            return choice;
        }
        let Some(ty) = ty else {
            return choice.then(self.join());
        };
        let mut steps = Vec::new();
        let value = self.keep(ty, choice, &mut steps);
        steps.push(self.join());
        value.after(steps)
    }

    /// One side of an `if`, or the body of a `switch`.
    pub fn branch(&mut self, body: &[Stmt]) {
        self.statements(body);
        if self.waits(body) {
            self.mark_join();
        }
    }

    /// Whether `stmt`, which follows `previous`, is a way out of code that may have passed a barrier.
    pub fn needs_join_before(&self, previous: &Stmt, stmt: &Stmt) -> bool {
        use StmtKind::*;
        self.frame
            .function
            .is_some_and(|id| self.waiting.contains(&id))
            && matches!(
                stmt.kind,
                Break | Continue | Goto(_) | Label(_) | Case(_) | Return(None)
            )
            && matches!(
                previous.kind,
                If(..) | Loop(_) | Switch(..) | Block(_) | Expr(_) | Declare(_)
            )
    }

    /// The body of a function. If it may return before its last barrier, all returns after that
    /// barrier go through one mark.
    pub fn function_body(&mut self, id: FunctionId, body: &[Stmt]) {
        let last = body
            .iter()
            .rposition(|stmt| self.waits(slice::from_ref(stmt)));
        let (before, after) = body.split_at(last.map_or(0, |last| last + 1));
        let mut may_return = false;
        self.unit.walk(before, &mut |node| {
            may_return |= matches!(
                node,
                Node::Stmt(Stmt {
                    kind: StmtKind::Return(_),
                    ..
                })
            );
        });
        if !may_return || self.unit.types[self.unit[id].result] != Type::Void {
            return self.statements(body);
        }
        self.statements(before);
        self.frame.is_past_barriers = true;
        self.statements(after);
        self.frame.lines.push("clasp_past_barriers:");
        self.mark_join();
    }
}
