//! Statements that are laid out as if they belonged elsewhere.

use clasp_frontend::ir::{ExprId, Stmt, StmtKind};
use clasp_frontend::lint::Lint;
use clasp_frontend::source::Span;

use crate::Linter;

impl Linter<'_> {
    pub(super) fn check_if(
        &mut self,
        stmt: &Stmt,
        condition: ExprId,
        then: &[Stmt],
        otherwise: &[Stmt],
    ) {
        if !otherwise.is_empty() || self.sources.text(stmt.span) != "if" {
            return;
        }
        match then {
            [] if self.has_stray_semicolon(condition) => self.stray_semicolon(stmt, "if"),
            [
                inner @ Stmt {
                    kind: StmtKind::If(_, _, last),
                    ..
                },
            ] if !last.is_empty() && self.lacks_braces(inner) => {
                let message = "the `else` belongs to this inner `if`";
                self.warn(
                    Lint::MisleadingLayout,
                    inner.span,
                    message,
                    "add braces to the outer one",
                );
            }
            _ => {}
        }
    }

    /// Checks a statement that follows another in one block.
    pub(super) fn check_successor(&mut self, mut stmt: &Stmt, next: &Stmt) {
        let start = stmt.span;
        let body = loop {
            match &stmt.kind {
                StmtKind::If(_, then, otherwise) => match &otherwise[..] {
                    [] => break then,
                    [
                        chained @ Stmt {
                            kind: StmtKind::If(..),
                            ..
                        },
                    ] => stmt = chained,
                    _ => break otherwise,
                },
                StmtKind::Loop(repeat) if !repeat.tests_last => {
                    if repeat.body.is_empty()
                        && matches!(next.kind, StmtKind::Block(_))
                        && (repeat.step.or(repeat.condition))
                            .is_some_and(|last| self.has_stray_semicolon(last))
                    {
                        self.stray_semicolon(stmt, "loop");
                    }
                    break &repeat.body;
                }
                _ => return,
            }
        };
        if let [only] = &body[..]
            && !matches!(next.kind, StmtKind::Label(_) | StmtKind::Case(_))
            && self.lacks_braces(only)
            && self.before(next.span).ends_with(';')
            && let (Some(outer), Some(inner)) = (self.indent(start), self.indent(only.span))
            && inner.len() > outer.len()
            && inner.starts_with(outer)
            && only.span != next.span
            && self.indent(next.span) == Some(inner)
        {
            let message = "this is indented as if the statement above governed it, but it does not";
            self.warn(
                Lint::MisleadingLayout,
                next.span,
                message,
                "add braces, or indent it less",
            );
        }
    }

    fn stray_semicolon(&mut self, stmt: &Stmt, what: &str) {
        let message = format!("this {what} governs only the `;` after it");
        self.warn(
            Lint::MisleadingLayout,
            stmt.span,
            message,
            "remove the `;`, or write `{}`",
        );
    }

    /// Whether `);` follows the last expression in the head of a statement, on one line.
    fn has_stray_semicolon(&self, last: ExprId) -> bool {
        let rest = self.after(self.unit[last].span).strip_prefix(')');
        rest.is_some_and(|rest| rest.trim_start_matches(' ').starts_with(';'))
    }

    fn lacks_braces(&self, body: &Stmt) -> bool {
        let before = self.before(body.span);
        !matches!(body.kind, StmtKind::Block(_))
            && (before.ends_with(')') || before.ends_with("else"))
            && !before
                .rsplit('\n')
                .next()
                .is_some_and(|line| line.contains("//") || line.contains('#'))
    }

    /// The white space before a token that is the first of its line.
    fn indent(&self, token: Span) -> Option<&str> {
        let line = self.sources.line_of(token);
        let indent = self.sources.text(Span {
            end: token.start,
            ..line
        });
        indent.trim_start().is_empty().then_some(indent)
    }
}
