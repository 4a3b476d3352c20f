//! How an expression was written, which the IR does not keep.
//!
//! Tokens from a macro's body have the span of its use. Checks of style ask here first, so that
//! they do not blame a user for what a macro expands to.

use clasp_frontend::ir::{ExprId, ExprKind, Place, Root, Step, VariableId};
use clasp_frontend::source::Span;

use crate::Linter;

impl<'a> Linter<'a> {
    pub(super) fn text(&self, expr: ExprId) -> &'a str {
        self.sources.text(self.unit[expr].span)
    }

    /// The text up to a span, without the white space at its end.
    pub(super) fn before(&self, span: Span) -> &'a str {
        let end = span.start;
        (self.sources.text(Span {
            start: 0,
            end,
            ..span
        }))
        .trim_end()
    }

    /// The text after a span, without the white space at its start.
    pub(super) fn after(&self, span: Span) -> &'a str {
        self.sources.text_after(span).trim_start()
    }

    /// The expression under the conversions that are only implied.
    pub(super) fn written(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Convert(operand) = self.unit[expr].kind
            && self.unit[operand].span == self.unit[expr].span
        {
            expr = operand;
        }
        expr
    }

    /// Whether `operator` stands between the two operands in the text.
    pub(super) fn has_operator(&self, a: ExprId, operator: &str, b: ExprId) -> bool {
        let (a, b) = (self.unit[a].span, self.unit[b].span);
        let between = self.sources.text(Span {
            start: a.end,
            end: b.start,
            ..a
        });
        let is_filler = |it: char| it.is_whitespace() || it == '(' || it == ')';
        a.file == b.file && between.trim_matches(is_filler) == operator
    }

    /// The operator of an operand of `parent` that is written out, and has no parentheses.
    pub(super) fn bare_operator(&self, parent: ExprId, operand: ExprId) -> Option<&'static str> {
        let operand = &self.unit[self.written(operand)];
        let (name, a, b) = match operand.kind {
            ExprKind::Binary(op, a, b) => (op.name(), a, b),
            ExprKind::Compare(op, a, b) => (op.name(), a, b),
            ExprKind::Logical(op, a, b) => (op.name(), a, b),
            _ => return None,
        };
        let (inner, outer) = (operand.span, self.unit[parent].span);
        let is_bare = inner.start == outer.start || inner.end == outer.end;
        (is_bare && self.has_operator(a, name, b)).then_some(name)
    }

    /// Whether a number is written out here, and not the value of a macro or a constant.
    pub(super) fn is_written_number(&self, expr: ExprId) -> bool {
        let is_number = |it: char| it.is_ascii_digit() || it == '.';
        let text = self.text(expr).trim_start_matches('-');
        text.starts_with(is_number) && !text.contains([' ', '*', '<', '(', '/'])
    }

    /// The variable whose whole value an expression is.
    pub(super) fn variable_read(&self, expr: ExprId) -> Option<VariableId> {
        match &self.unit[expr].kind {
            ExprKind::Load(place) => whole_variable(place),
            _ => None,
        }
    }

    /// Whether two expressions are written alike and surely have one value.
    pub(super) fn are_same(&self, a: ExprId, b: ExprId) -> bool {
        let (a, b) = (self.written(a), self.written(b));
        match (&self.unit[a].kind, &self.unit[b].kind) {
            (ExprKind::Load(a), ExprKind::Load(b)) => self.are_same_place(a, b),
            (ExprKind::Address(a), ExprKind::Address(b)) => self.are_same_place(a, b),
            (ExprKind::Int(a), ExprKind::Int(b)) => a == b,
            (&ExprKind::Offset(op, a, i), &ExprKind::Offset(other, b, j))
            | (&ExprKind::Binary(op, a, i), &ExprKind::Binary(other, b, j)) => {
                op == other && self.are_same(a, b) && self.are_same(i, j)
            }
            _ => false,
        }
    }

    pub(super) fn are_same_place(&self, a: &Place, b: &Place) -> bool {
        let same_root = match (&a.root, &b.root) {
            (Root::Variable(a), Root::Variable(b)) => a == b,
            (Root::Deref(a), Root::Deref(b)) => self.are_same(*a, *b),
            _ => false,
        };
        let same_step = |steps| match steps {
            (&Step::Member(_, a), &Step::Member(_, b)) => a == b,
            (Step::Lanes(a), Step::Lanes(b)) => a == b,
            _ => false,
        };
        same_root
            && !a.ty.is_volatile
            && a.path.len() == b.path.len()
            && a.path.iter().zip(&b.path).all(same_step)
    }
}

pub fn whole_variable(place: &Place) -> Option<VariableId> {
    match place.root {
        Root::Variable(variable) if place.path.is_empty() => Some(variable),
        _ => None,
    }
}
