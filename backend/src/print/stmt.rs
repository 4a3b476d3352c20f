//! Statements.

use std::mem;

use clasp_frontend::ir::{LogicalOp, Scalar, Type};

use super::Printer;
use super::code::{Code, list};
use super::expr::literal;
use crate::lir::{Assembly, Call, Callee, Expr, Home, Label, Loop, Stmt, StmtKind};

/// Drivers allow 256 braces within one another. From this depth on, an `else` takes none.
const DEEPEST_ELSE: usize = 32;

impl Printer<'_> {
    pub(super) fn statements(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn mark(&mut self, stmt: &Stmt) {
        if let Some(span) = stmt.span {
            self.frame.lines.mark(self.sources, span);
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        self.frame
            .slots
            .iter_mut()
            .for_each(|slot| slot.is_busy = false);
        let line = match &stmt.kind {
            StmtKind::Block(pragmas, body) => return self.scope(stmt, pragmas, body),
            StmtKind::If(..) => return self.branches(stmt),
            StmtKind::Loop(repeat) => return self.repeat(stmt, repeat, String::new()),
            StmtKind::Switch(value, body) => {
                let head = format!("switch ({}) {{", self.expr(value).whole());
                self.mark(stmt);
                self.frame.lines.open(&head);
                self.statements(body);
                return self.frame.lines.close("}");
            }
            StmtKind::Declare(..) => self.declaration(stmt),
            StmtKind::Assign(..) | StmtKind::Load(..) | StmtKind::Store(..) | StmtKind::Call(_) => {
                self.effect(stmt).whole()
            }
            StmtKind::Case(None) => "default:".to_owned(),
            &StmtKind::Case(Some((first, last))) if first == last => {
                format!("case {}:", case(first))
            }
            &StmtKind::Case(Some((first, last))) => {
                format!("case {} ... {}:", case(first), case(last))
            }
            StmtKind::Label(Label(number)) => format!("label{number}:"),
            StmtKind::Goto(Label(number)) => format!("goto label{number}"),
            StmtKind::Break => "break".to_owned(),
            StmtKind::Continue => match self.frame.next_round {
                Some(Label(number)) => format!("goto label{number}"),
                None => "continue".to_owned(),
            },
            StmtKind::Return(None) => "return".to_owned(),
            StmtKind::Return(Some(value)) => format!("return {}", self.expr(value).whole()),
            StmtKind::Assembly(assembly) => self.assembly(assembly),
        };
        let is_unguarded = stmt.is_access() && !stmt.is_proved && stmt.only_if.is_empty();
        let note = if self.marks_unguarded && is_unguarded {
            " // unguarded"
        } else {
            ""
        };
        self.mark(stmt);
        self.frame.lines.push(&format!("{line};{note}"));
    }

    fn declaration(&mut self, stmt: &Stmt) -> String {
        match &stmt.kind {
            StmtKind::Declare(var, value) if self.module[*var].home != Home::Block => {
                let zero = Expr::zero(self.module[*var].ty.ty);
                self.var(*var)
                    .assign(self.expr(value.as_ref().unwrap_or(&zero)))
                    .whole()
            }
            StmtKind::Declare(var, Some(value)) => {
                format!("{} = {}", self.declare_var(*var), self.initializer(value))
            }
            StmtKind::Declare(var, None) => self.declare_var(*var),
            _ => self.effect(stmt).whole(),
        }
    }

    /// A statement that is an expression in C.
    fn effect(&mut self, stmt: &Stmt) -> Code {
        let (to, value) = match &stmt.kind {
            StmtKind::Assign(to, value) => (Some(*to), self.expr(value)),
            StmtKind::Load(to, place) => (Some(*to), self.place(place)),
            StmtKind::Store(place, value) => (None, self.place(place).assign(self.expr(value))),
            StmtKind::Call(call) => (call.to, self.call(call)),
            _ => unreachable!("this statement is no expression"),
        };
        let conditions = stmt.only_if.iter().map(|&var| self.var(var));
        let condition = conditions.reduce(|a, b| a.binary(LogicalOp::And, b));
        let only_if = |condition: Code, effect: Code| {
            condition.choose(effect.cast("void"), Code::atom("0").cast("void"))
        };
        let Some(to) = to else {
            return condition
                .into_iter()
                .fold(value, |value, test| only_if(test, value));
        };
        let (ty, to) = (self.module[to].ty.ty, self.var(to));
        match condition {
            None => to.assign(value),
            // `?:` takes no events.
            Some(test) if self.module.types[ty] == Type::Event => {
                (to.clone().assign(self.zero(ty))).then(only_if(test, to.assign(value)))
            }
            Some(test) => to.assign(test.choose(value, self.zero(ty))),
        }
    }

    fn call(&mut self, call: &Call) -> Code {
        match &call.callee {
            &Callee::Function(id) => {
                let arguments = self.exprs(&call.arguments);
                Code::call(self.names.function(id), &arguments)
            }
            Callee::Builtin(builtin) => Code::call(&builtin.name, &self.exprs(&call.arguments)),
            &Callee::Routine(routine) => self.routine(routine, &call.arguments),
            &Callee::Check(check) => self.check(check, &call.arguments),
        }
    }

    /// The statements as one expression, if they can be one.
    fn clause(&mut self, block: &[Stmt]) -> Option<Vec<Code>> {
        use StmtKind::{Assign, Call, Load, Store};
        let is_effect =
            |stmt: &Stmt| matches!(stmt.kind, Assign(..) | Load(..) | Store(..) | Call(_));
        (block.iter().all(is_effect)).then(|| block.iter().map(|stmt| self.effect(stmt)).collect())
    }

    fn scope(&mut self, stmt: &Stmt, pragmas: &[String], body: &[Stmt]) {
        if let ([], [start, last]) = (pragmas, body)
            && let (StmtKind::Declare(..), StmtKind::Loop(repeat)) = (&start.kind, &last.kind)
            && !repeat.tests_last
        {
            let start = self.declaration(start);
            return self.repeat(last, repeat, start);
        }
        self.mark(stmt);
        self.frame.lines.open("{");
        for text in pragmas {
            self.frame.lines.push(&format!("#pragma {text}"));
        }
        self.statements(body);
        self.frame.lines.close("}");
    }

    fn new_label(&mut self) -> Label {
        self.frame.labels += 1;
        Label(self.frame.labels)
    }

    fn branches(&mut self, first: &Stmt) {
        let mut stmt = first;
        while let StmtKind::If(condition, then, otherwise) = &stmt.kind {
            let condition = self.expr(condition).whole();
            self.mark(stmt);
            match std::ptr::eq(stmt, first) {
                true => self.frame.lines.open(&format!("if ({condition}) {{")),
                false => self
                    .frame
                    .lines
                    .reopen(&format!("}} else if ({condition}) {{")),
            }
            match &otherwise[..] {
                [] => self.statements(then),
                _ if self.frame.lines.depth() > DEEPEST_ELSE && std::ptr::eq(stmt, first) => {
                    let end = self.new_label();
                    self.statements(then);
                    self.statement(&StmtKind::Goto(end).into());
                    self.frame.lines.close("}");
                    self.statements(otherwise);
                    return self.statement(&StmtKind::Label(end).into());
                }
                [next] if matches!(next.kind, StmtKind::If(..)) => {
                    self.statements(then);
                    stmt = next;
                    continue;
                }
                _ => {
                    self.statements(then);
                    self.frame.lines.reopen("} else {");
                    self.statements(otherwise);
                }
            }
            break;
        }
        self.frame.lines.close("}");
    }

    /// A loop. What C's clauses cannot hold goes into its body.
    fn repeat(&mut self, stmt: &Stmt, repeat: &Loop, start: String) {
        let mut head = self.clause(&repeat.head);
        let step = match head.is_none() && repeat.tests_last {
            true => None,
            false => self.clause(&repeat.step),
        };
        if step.is_none() && repeat.tests_last {
            head = None;
        }
        let test = repeat
            .test
            .as_ref()
            .map_or(Code::atom("1"), |test| self.expr(test));
        let (opening, closing) = if repeat.tests_last {
            let before = step.iter().chain(&head).flatten().cloned().collect();
            (
                "do {".to_owned(),
                format!("}} while ({});", test.clone().after(before).whole()),
            )
        } else {
            let test = head.clone().map(|head| test.clone().after(head).whole());
            let step = list(step.as_deref().unwrap_or_default());
            (
                format!("for ({start}; {}; {step}) {{", test.unwrap_or_default()),
                "}".to_owned(),
            )
        };
        for hint in &repeat.hints {
            self.mark(stmt);
            self.frame.lines.push(&format!("#pragma {hint}"));
        }
        self.mark(stmt);
        self.frame.lines.open(&opening);
        if head.is_none() && !repeat.tests_last {
            self.statements(&repeat.head);
            self.frame
                .lines
                .push(&format!("if ({}) break;", test.prefix("!")));
        }
        let next_round = step.is_none().then(|| self.new_label());
        let outer = mem::replace(&mut self.frame.next_round, next_round);
        self.statements(&repeat.body);
        self.frame.next_round = outer;
        if let Some(label) = next_round {
            self.statement(&StmtKind::Label(label).into());
            self.statements(&repeat.step);
            if repeat.tests_last {
                self.statements(&repeat.head);
            }
        }
        self.frame.lines.close(&closing);
    }

    fn assembly(&mut self, assembly: &Assembly) -> String {
        let operand = |how: &str, value: Code| format!("{how}({})", value.whole());
        let outputs = assembly.outputs.iter();
        let outputs: Vec<_> = outputs
            .map(|(how, place)| operand(how, self.place(place)))
            .collect();
        let inputs = assembly.inputs.iter();
        let inputs: Vec<_> = inputs
            .map(|(how, value)| operand(how, self.expr(value)))
            .collect();
        let sections = [
            assembly.template.clone(),
            list(&outputs),
            list(&inputs),
            list(&assembly.clobbers),
        ];
        // Without any colon, a `%` in the template means itself.
        let used = sections.iter().rposition(|section| !section.is_empty());
        let volatile = if assembly.is_volatile {
            " volatile"
        } else {
            ""
        };
        format!(
            "__asm__{volatile}({})",
            sections[..=used.unwrap_or(0)].join(" : ")
        )
    }
}

/// The value of a `case`, in the first type that holds it.
fn case(value: i128) -> Code {
    let holds = |scalar: &Scalar| scalar.wrap(value) == value;
    let scalar = [Scalar::Int, Scalar::Long].into_iter().find(holds);
    literal(value, scalar.unwrap_or(Scalar::ULong))
}
