//! Statements.

use std::mem;

use super::arithmetic::literal;
use super::barriers::early_exit;
use super::code::{Code, list};
use super::lines::Lines;
use super::names::label;
use super::pragma::{self, Pragma};
use super::printer::Printer;
use crate::ir::{Assembly, ExprId, ExprKind, Loop, Scalar, Stmt, StmtKind};
use crate::source::Span;

impl Printer<'_> {
    pub fn statements(&mut self, body: &[Stmt]) {
        let mut loop_pragmas = Vec::new();
        for (index, stmt) in body.iter().enumerate() {
            if let Some(condition) = early_exit(stmt).filter(|_| self.is_fenced(stmt)) {
                return self.fenced_branches(stmt.span, condition, [&[], &body[index + 1..]]);
            }
            match &stmt.kind {
                StmtKind::Pragma(text) => match pragma::classify(text) {
                    Pragma::Loop => {
                        loop_pragmas.extend(pragma::resolve(self.unit, text, stmt.span))
                    }
                    Pragma::Other => self.frame.lines.push(&format!("#pragma {text}")),
                    Pragma::Extension(name) => self.enable(name),
                    Pragma::Dropped => {}
                },
                _ => self.statement(stmt, mem::take(&mut loop_pragmas)),
            }
        }
    }

    fn statement(&mut self, stmt: &Stmt, loop_pragmas: Vec<String>) {
        self.release_temporaries();
        let line = match &stmt.kind {
            StmtKind::Block(body) => return self.block(stmt.span, "{", body, "}"),
            StmtKind::If(condition, then, otherwise) if self.is_fenced(stmt) => {
                return self.fenced_branches(stmt.span, *condition, [then, otherwise]);
            }
            StmtKind::If(condition, then, otherwise) => {
                return self.branches(stmt.span, *condition, then, otherwise);
            }
            StmtKind::Loop(repeat) => {
                return self.repeat(stmt.span, repeat, loop_pragmas, self.is_fenced(stmt));
            }
            StmtKind::Switch(value, body) => {
                let head = format!("switch ({}) {{", self.condition(*value).whole());
                return self.block(stmt.span, &head, body, "}");
            }
            StmtKind::Declare(id) if self.stays_unset(*id) => Some(self.unset_definition(*id)),
            StmtKind::Declare(_) | StmtKind::Expr(_) => self.clause(stmt),
            StmtKind::Case(values) => Some(case_label(*values)),
            StmtKind::Label(name) => Some(format!("{}:", label(name))),
            StmtKind::Goto(name) => Some(format!("goto {}", label(name))),
            StmtKind::Break => Some("break".to_owned()),
            StmtKind::Continue => Some("continue".to_owned()),
            StmtKind::Return(value) => Some(self.leave(*value)),
            StmtKind::Assembly(assembly) => Some(self.assembly(assembly)),
            StmtKind::Pragma(_) => None,
        };
        if let Some(line) = self.detour(stmt).or(line) {
            self.frame.lines.mark(self.sources, stmt.span);
            self.frame.lines.push(&(line + ";"));
        }
    }

    /// A statement that can also be the first clause of a `for`, without its semicolon.
    fn clause(&mut self, stmt: &Stmt) -> Option<String> {
        match stmt.kind {
            StmtKind::Declare(variable) => self.declaration(variable),
            StmtKind::Expr(expr) => Some(self.effect(expr).whole()),
            _ => None,
        }
    }

    pub fn block(&mut self, span: Span, head: &str, body: &[Stmt], tail: &str) {
        self.frame.lines.mark(self.sources, span);
        self.frame.lines.open(head);
        self.statements(body);
        self.frame.lines.close(tail);
    }

    fn branches(&mut self, span: Span, condition: ExprId, then: &[Stmt], mut otherwise: &[Stmt]) {
        let head = format!("if ({}) {{", self.condition(condition).whole());
        self.frame.lines.mark(self.sources, span);
        self.frame.lines.open(&head);
        self.statements(then);
        // A long chain of `else if` must stay flat: drivers limit the depth of braces.
        while let [next] = otherwise
            && let StmtKind::If(condition, then, rest) = &next.kind
        {
            let head = format!("}} else if ({}) {{", self.condition(*condition).whole());
            self.frame.lines.mark(self.sources, next.span);
            self.frame.lines.reopen(&head);
            self.statements(then);
            otherwise = rest;
        }
        if !otherwise.is_empty() {
            self.frame.lines.reopen("} else {");
            self.statements(otherwise);
        }
        self.frame.lines.close("}");
    }

    fn repeat(&mut self, span: Span, repeat: &Loop, mut pragmas: Vec<String>, is_fenced: bool) {
        if pragmas.is_empty() && self.needs_unrolling(repeat) {
            return self.unrolled(span, repeat);
        }
        if is_fenced {
            self.fence();
        }
        let needs_scope = repeat.start.len() > 1;
        let start = match &repeat.start[..] {
            [] => None,
            [only] => self.clause(only),
            several => {
                self.frame.lines.open("{");
                self.statements(several);
                None
            }
        };
        let condition = repeat.condition.map(|test| self.condition(test).whole());
        let step = repeat.step.map(|step| self.effect(step).whole());

        match repeat.unroll_hint.filter(|_| pragmas.is_empty()) {
            Some(0) => pragmas.push("unroll".to_owned()),
            Some(count) => pragmas.push(format!("unroll {count}")),
            None => {}
        }
        for pragma in pragmas {
            self.frame.lines.mark(self.sources, span);
            self.frame.lines.push(&format!("#pragma {pragma}"));
        }
        let (head, tail) = match (start, condition, step) {
            (_, Some(test), _) if repeat.tests_last => {
                ("do {".into(), format!("}} while ({test});"))
            }
            (None, Some(test), None) => (format!("while ({test}) {{"), "}".into()),
            (start, test, step) => {
                let clauses = [start, test, step].map(Option::unwrap_or_default);
                (format!("for ({}) {{", clauses.join("; ")), "}".into())
            }
        };
        self.frame.lines.mark(self.sources, span);
        self.frame.lines.open(&head);
        self.statements(&repeat.body);
        if is_fenced && self.plan.waits(self.unit, &repeat.body) {
            self.fence();
        }
        self.frame.lines.close(&tail);
        if needs_scope {
            self.frame.lines.close("}");
        }
        if is_fenced {
            self.fence();
        }
    }

    /// A loop with its test at the bottom. The driver unrolls only those, and does not move a test
    /// there that the twin's pointers make look long.
    fn unrolled(&mut self, span: Span, repeat: &Loop) {
        let test = |printer: &mut Self| match repeat.condition {
            Some(test) => printer.condition(test),
            None => Code::atom("1"),
        };
        self.frame.lines.open("{");
        self.statements(&repeat.start);
        let head = match repeat.tests_last {
            true => "{".to_owned(),
            false => format!("if ({}) {{", test(self).whole()),
        };
        let step = Vec::from_iter(repeat.step.map(|step| self.effect(step)));
        let tail = format!("}} while ({});", test(self).after(step).whole());
        self.frame.lines.mark(self.sources, span);
        self.frame.lines.open(&head);
        self.frame.lines.push("#pragma unroll 4");
        self.block(span, "do {", &repeat.body, &tail);
        self.frame.lines.close("}");
        self.frame.lines.close("}");
    }

    /// A `return`, without its semicolon.
    pub fn leave(&mut self, value: Option<ExprId>) -> String {
        let (effect, value) = match (value, self.result()) {
            (Some(value), Some(_)) => (None, Some(self.expr(value))),
            (None, Some(ty)) => (None, Some(self.zero(ty))),
            (nothing, None) => (nothing.map(|nothing| self.effect(nothing)), None),
        };
        let leave = match (&self.frame.steps, value) {
            (Some(steps), value) => steps.leave(value),
            (None, Some(value)) => format!("return {}", value.whole()),
            (None, None) if self.frame.is_entry && self.is_twin() => "goto clasp_end".to_owned(),
            (None, None) => "return".to_owned(),
        };
        match effect {
            Some(effect) => format!("{}; {leave}", effect.whole()),
            None => leave,
        }
    }

    /// `({ statements; value; })`.
    pub fn statement_expression(&mut self, body: &[Stmt], value: Option<ExprId>) -> Code {
        let inner = Lines::within(self.frame.lines.depth() + 1);
        let outer = mem::replace(&mut self.frame.lines, inner);
        let was_in_expression = mem::replace(&mut self.frame.is_in_expression, true);
        self.statements(body);
        let value = value.map_or("(void)0".to_owned(), |value| self.expr(value).whole());
        self.frame.lines.push(&format!("{value}; }})"));
        self.frame.is_in_expression = was_in_expression;
        let inner = mem::replace(&mut self.frame.lines, outer).finish();
        Code::atom(format!("({{\n{}", inner.trim_end()))
    }

    fn assembly(&mut self, assembly: &Assembly) -> String {
        let mut operands = |operands: &[(String, ExprId)], are_written: bool| {
            let operands = operands.iter().map(|(constraint, operand)| {
                let operand = match &self.unit[*operand].kind {
                    ExprKind::Load(place) if are_written => self.lvalue(place),
                    _ => self.expr(*operand),
                };
                format!("{constraint}({})", operand.whole())
            });
            list(&operands.collect::<Vec<_>>())
        };
        let sections = [
            assembly.template.clone(),
            operands(&assembly.outputs, true),
            operands(&assembly.inputs, false),
            list(&assembly.clobbers),
        ];
        // Without any colon, a `%` in the template means itself.
        let used = sections.iter().rposition(|section| !section.is_empty());
        let volatile = if assembly.is_volatile {
            " volatile"
        } else {
            ""
        };
        let sections = sections[..=used.unwrap_or(0)].join(" : ");
        format!("__asm__{volatile}({sections})")
    }
}

/// `case` with a range of values, or `default`.
pub(super) fn case_label(values: Option<(i128, i128)>) -> String {
    match values {
        None => "default:".to_owned(),
        Some((first, last)) if first == last => format!("case {}:", case(first)),
        Some((first, last)) => format!("case {} ... {}:", case(first), case(last)),
    }
}

/// The value of a `case`, in the first type that holds it.
fn case(value: i128) -> Code {
    let holds = |scalar: &Scalar| scalar.wrap(value) == value;
    let scalar = [Scalar::Int, Scalar::Long].into_iter().find(holds);
    literal(value, scalar.unwrap_or(Scalar::ULong))
}
