//! Which loops the driver gets with a limit on their rounds.
//!
//! A compiler may assume that a loop ends, and so drop any test within it that decides whether it
//! does. In `do { for (i = 0; i < n; i++) e += x[i]; } while (e > 1)` that includes `i < n`. If the
//! outer loop also ends after 2^64 rounds, which no launch lives to see, nothing is left to assume.
//! The slice and the back end must agree on these loops, in a helper too, so only the source counts.

use std::collections::HashSet;

use super::{BinaryOp, Effect, ExprKind, Loop, Node, Root, StmtKind, Unit};

impl Unit {
    /// Whether the loop gets a limit: it has no counter, and has a loop within it. One with a
    /// barrier gets none, since a further exit would slow it on CPUs.
    pub fn limits_rounds(&self, repeat: &Loop) -> bool {
        if self.has_counter(repeat) {
            return false;
        }
        let (mut has_loop, mut waits) = (false, false);
        let (mut called, mut bodies) = (HashSet::new(), Vec::new());
        let mut visit = |node, bodies: &mut Vec<_>| match node {
            Node::Stmt(stmt) => {
                has_loop |= matches!(stmt.kind, StmtKind::Loop(_));
                waits |= matches!(stmt.kind, StmtKind::Assembly(_));
            }
            Node::Expr(expr) => match &self[expr].kind {
                ExprKind::Call(id, _) if called.insert(*id) => bodies.extend(&self[*id].body),
                ExprKind::Builtin(builtin, _) => {
                    waits |= matches!(builtin.effect, Effect::WorkGroup | Effect::SubGroup)
                }
                _ => {}
            },
        };
        self.walk_round(repeat, &mut |node| visit(node, &mut bodies));
        while let Some(body) = bodies.pop() {
            self.walk(body, &mut |node| visit(node, &mut bodies));
        }
        has_loop && !waits
    }

    /// Whether the loop is `do { … } while (0)`, or steps an integer or a pointer that it tests.
    fn has_counter(&self, repeat: &Loop) -> bool {
        let Some(condition) = repeat.condition else {
            return false;
        };
        let mut tested = Vec::new();
        self.walk_expr(condition, &mut |node| {
            if let Node::Expr(expr) = node
                && let Some(place) = self[expr].kind.place()
                && let Root::Variable(variable) = place.root
                && (self.types.lanes(place.ty.ty)).is_none_or(|(scalar, _)| !scalar.is_float())
            {
                tested.push(variable);
            }
        });
        let mut found = self.literal(condition) == Some(0);
        self.walk_round(repeat, &mut |node| {
            let Node::Expr(expr) = node else { return };
            let (place, op) = match &self[expr].kind {
                ExprKind::Update(update) => (&update.place, update.op),
                ExprKind::Assign(place, to) => match self[self.without_conversions(*to)].kind {
                    ExprKind::Binary(op, ..) | ExprKind::Offset(op, ..) => (place, op),
                    _ => return,
                },
                _ => return,
            };
            found |= !matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
                && matches!(place.root, Root::Variable(it) if tested.contains(&it));
        });
        found
    }
}
