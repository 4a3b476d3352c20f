//! Operators that bind otherwise than they seem to, or stand for another by a slip.

use clasp_frontend::ir::{BinaryOp, CompareOp, ExprId, ExprKind, LogicalOp, Scalar, Type, UnaryOp};
use clasp_frontend::lint::Lint;

use crate::Linter;

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

impl Linter<'_> {
    fn binds_first(&mut self, operand: ExprId, inner: &str, outer: &str) {
        self.warn(
            Lint::Precedence,
            self.unit[operand].span,
            format!("this `{inner}` is applied before the `{outer}` beside it"),
            "add parentheses to say which is meant to come first",
        );
    }

    /// Warns of an operand of `id` whose operator is among the `surprising` ones.
    fn check_operands(
        &mut self,
        id: ExprId,
        outer: &str,
        [a, b]: [ExprId; 2],
        surprising: &[&str],
    ) {
        for operand in [a, b] {
            if let Some(inner) = self.bare_operator(id, operand)
                && surprising.contains(&inner)
                && self.has_operator(a, outer, b)
            {
                return self.binds_first(operand, inner, outer);
            }
        }
    }

    pub(super) fn check_operands_of_arithmetic(
        &mut self,
        id: ExprId,
        op: BinaryOp,
        a: ExprId,
        b: ExprId,
    ) {
        let surprising: &[&str] = match op {
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => &["+", "-"],
            BinaryOp::And => &[],
            BinaryOp::Xor => &["&"],
            BinaryOp::Or => &["&", "^"],
            _ => return,
        };
        self.check_operands(id, op.name(), [a, b], surprising);
        if op == BinaryOp::And {
            self.check_negated_operand(id, op.name(), a, b);
        }
        // `a < b & c < d` is a way to join tests without a branch.
        let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        if !is_shift && self.is_truth(a) != self.is_truth(b) {
            self.check_operands(id, op.name(), [a, b], &COMPARISONS);
        }
    }

    pub(super) fn check_operands_of_logical(
        &mut self,
        id: ExprId,
        op: LogicalOp,
        a: ExprId,
        b: ExprId,
    ) {
        if op == LogicalOp::Or {
            self.check_operands(id, "||", [a, b], &["&&"]);
        }
    }

    pub(super) fn check_operands_of_comparison(
        &mut self,
        id: ExprId,
        op: CompareOp,
        a: ExprId,
        b: ExprId,
    ) {
        let (left, span) = (&self.unit[self.written(a)], self.unit[id].span);
        match left.kind {
            ExprKind::Compare(..)
                if !matches!(op, CompareOp::Equal | CompareOp::NotEqual)
                    && self.bare_operator(id, a).is_some()
                    && self.has_operator(a, op.name(), b) =>
            {
                let message = "this compares the result of the first comparison, 0 or 1";
                self.warn(
                    Lint::Precedence,
                    span,
                    message,
                    "join two comparisons with `&&`",
                );
            }
            _ => self.check_negated_operand(id, op.name(), a, b),
        }
    }

    /// `!a == b` and `!a & b`, where neither is a truth value.
    fn check_negated_operand(&mut self, id: ExprId, outer: &str, a: ExprId, b: ExprId) {
        let left = &self.unit[self.written(a)];
        if let ExprKind::Unary(UnaryOp::Not, negated) = left.kind
            && left.span.start == self.unit[id].span.start
            && self.text(a).starts_with('!')
            && !self.is_truth(negated)
            && !self.is_truth(b)
            && self.has_operator(a, outer, b)
        {
            self.binds_first(a, "!", outer);
        }
    }

    /// `a + b < c ? x : y` is plain enough, but `a + (b < c) ? x : y` seldom tests the sum.
    pub(super) fn check_condition_of_choice(&mut self, id: ExprId, condition: ExprId) {
        if let ExprKind::Binary(op, a, b) = self.unit[condition].kind
            && !matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
            && self.is_truth(b)
            && !self.is_truth(a)
            && self.bare_operator(id, condition).is_some()
        {
            self.binds_first(condition, op.name(), "?:");
        }
    }

    fn is_truth(&self, expr: ExprId) -> bool {
        let expr = self.written(expr);
        match self.unit[expr].kind {
            ExprKind::Compare(..) | ExprKind::Logical(..) | ExprKind::Unary(UnaryOp::Not, _) => {
                true
            }
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, _, b) => {
                self.is_truth(b)
            }
            ExprKind::Builtin(ref builtin, _) => builtin.name.starts_with("is"),
            _ => self.unit.type_of(expr) == Type::Scalar(Scalar::Bool),
        }
    }

    pub(super) fn check_assignment_as_test(&mut self, condition: ExprId) {
        let expr = &self.unit[self.written(condition)];
        let (value, operator, meant) = match &expr.kind {
            ExprKind::Assign(_, value) => (*value, "=", "=="),
            ExprKind::Update(update) if update.op == BinaryOp::Or => (update.operand, "|=", "!="),
            _ => return,
        };
        let before = self.before(expr.span);
        let is_bare = before.ends_with(';')
            || (before.strip_suffix('(').map(str::trim_end))
                .is_some_and(|rest| rest.ends_with("if") || rest.ends_with("while"));
        if is_bare && self.unit[value].span != expr.span {
            self.warn(
                Lint::AssignmentAsTest,
                expr.span,
                format!("this test assigns with `{operator}`"),
                format!(
                    "write `{meant}` to compare, or put the assignment in parentheses of its own"
                ),
            );
        }
    }
}
