//! Statements in steps.
//!
//! A work-item that runs has a `clasp_skip` of zero. One that jumps across a barrier sets it to the
//! number of the *stop* where it wants to go on, and passes all before that. The code between two
//! barriers is a *run*, printed as it is written. A loop goes round until no work-item runs.

use std::collections::{HashMap, HashSet};
use std::{ptr, slice};

use super::shape::{exits, is_switch, outside};
use crate::emit::code::Code;
use crate::emit::function::opening_pragmas;
use crate::emit::printer::Printer;
use crate::emit::stmt::case_label;
use crate::ir::{ExprId, ExprKind, Loop, Node, Stmt, StmtKind, TypeId};

type Stop = usize;

/// The stop at the end of the function.
pub const RETURNED: Stop = 1;

/// The state of a function that is printed in steps.
#[derive(Default)]
pub struct Steps {
    /// How many stops and runs have a number.
    numbered: usize,
    /// The stop of each jump, label and `case` that may lie across a barrier from its partner.
    stops: HashMap<*const Stmt, Stop>,
    /// The number of the current run, and the stops within it.
    run: (usize, HashSet<Stop>),
    /// What the function returns.
    result: Option<Code>,
    /// The variables that hold the expressions which are evaluated ahead of their statement.
    pub values: HashMap<ExprId, Code>,
}

impl Printer<'_> {
    pub(super) fn steps(&mut self) -> &mut Steps {
        self.frame.steps.get_or_insert_default()
    }

    fn number(&mut self) -> usize {
        self.steps().numbered += 1;
        RETURNED + self.steps().numbered
    }

    /// The body of a function, which returns a `result` if that is given.
    pub fn body_in_steps(&mut self, body: &[Stmt], result: Option<TypeId>) {
        if self.frame.is_entry {
            self.frame
                .declarations
                .push("uint clasp_skip = 0;".to_owned());
        }
        self.steps().result = result.map(|ty| self.lasting_variable(ty));
        if self.number_labels(body) {
            // A work-item that jumps back finds its label in the next round.
            self.rounds(&format!("clasp_skip != {RETURNED}"), |printer| {
                printer.in_steps(body);
                printer.leave_for(RETURNED);
            });
        } else {
            self.in_steps(body);
        }
        if let Some(result) = self.steps().result.take() {
            self.frame.lines.push(&format!("return {result};"));
        }
    }

    /// Gives each label a stop, and says whether any `goto` leads back.
    fn number_labels(&mut self, body: &[Stmt]) -> bool {
        let unit = self.unit;
        let all = outside(unit, body, &|_| false);
        // A statement expression without a barrier is printed whole, and no jump leads into it.
        let open = outside(unit, body, &|node| {
            matches!(node, Node::Expr(expr)
                if is_statement_expression(self, node) && !self.plan.expr_waits(unit, expr))
        });
        let mut labels = HashMap::new();
        for stmt in open {
            if let StmtKind::Label(name) = &stmt.kind {
                labels.insert(name, self.number());
            }
        }
        let (mut passed, mut leads_back) = (HashSet::new(), false);
        for stmt in all {
            if let StmtKind::Label(name) | StmtKind::Goto(name) = &stmt.kind
                && let Some(&stop) = labels.get(name)
            {
                self.steps().stops.insert(stmt, stop);
                match stmt.kind {
                    StmtKind::Label(_) => _ = passed.insert(stop),
                    _ => leads_back |= passed.contains(&stop),
                }
            }
        }
        leads_back
    }

    pub(super) fn in_steps(&mut self, mut body: &[Stmt]) {
        // Names are unique, so only pragmas need a scope.
        let pragmas: Vec<_> = opening_pragmas(body).collect();
        if !pragmas.is_empty() {
            self.frame.lines.open("{");
            for text in &pragmas {
                self.frame.lines.push(&format!("#pragma {text}"));
            }
            self.in_steps(&body[pragmas.len()..]);
            return self.frame.lines.close("}");
        }
        while let Some((first, rest)) = body.split_first() {
            let waits = |stmt| self.plan.waits(self.unit, slice::from_ref(stmt));
            body = match body.iter().position(waits).unwrap_or(body.len()) {
                0 => {
                    self.step(first);
                    rest
                }
                length => {
                    self.run_of(&body[..length]);
                    &body[length..]
                }
            };
        }
    }

    /// A statement that waits.
    fn step(&mut self, stmt: &Stmt) {
        self.frame.lines.mark(self.sources, stmt.span);
        match &stmt.kind {
            StmtKind::Block(body) => self.in_steps(body),
            StmtKind::If(condition, then, otherwise) => {
                self.fork(*condition, &|printer| printer.in_steps(then), &|printer| {
                    printer.in_steps(otherwise)
                })
            }
            StmtKind::Loop(repeat) => self.loop_in_steps(repeat),
            StmtKind::Switch(value, body) => self.switch_in_steps(*value, body),
            StmtKind::Expr(expr) => self.effect_in_steps(*expr),
            StmtKind::Label(_) | StmtKind::Case(_) => {
                let stop = self.steps().stops[&ptr::from_ref(stmt)];
                self.arrive(stop);
            }
            _ => {
                let mut exprs = Vec::new();
                self.unit
                    .walk(slice::from_ref(stmt), &mut |node| exprs.push(node));
                self.evaluate_waits(exprs);
                self.run_of(slice::from_ref(stmt));
            }
        }
    }

    /// Statements with no barrier left in them.
    fn run_of(&mut self, body: &[Stmt]) {
        let unit = self.unit;
        let mut within = HashSet::new();
        for stmt in outside(unit, body, &|node| is_statement_expression(self, node)) {
            if let StmtKind::Label(_) | StmtKind::Case(_) = stmt.kind
                && let Some(&stop) = self.steps().stops.get(&ptr::from_ref(stmt))
            {
                within.insert(stop);
                if matches!(stmt.kind, StmtKind::Case(_)) || self.is_entered(body, stop) {
                    let line = format!(
                        "if (clasp_skip == {stop}) {{ clasp_skip = 0; goto clasp_stop{stop}; }}"
                    );
                    self.frame.lines.push(&line);
                }
            }
        }
        self.run(|printer| {
            printer.steps().run.1 = within;
            printer.statements(body);
        });
    }

    /// Whether a `goto` outside `body` leads to `stop`. A needless way into a loop would spoil it.
    fn is_entered(&mut self, body: &[Stmt], stop: Stop) -> bool {
        let all = outside(self.unit, body, &|_| false).into_iter();
        let inside: HashSet<_> = all.map(ptr::from_ref).collect();
        let mut stops = self.steps().stops.iter();
        stops.any(|(stmt, &target)| target == stop && !inside.contains(stmt))
    }

    /// What `print` writes, for the work-items that run.
    pub(super) fn run(&mut self, print: impl FnOnce(&mut Self)) {
        let run = self.number();
        self.steps().run = (run, HashSet::new());
        self.release_temporaries();
        self.frame
            .lines
            .push(&format!("if (clasp_skip) goto clasp_next{run};"));
        print(self);
        self.frame.lines.push(&format!("clasp_next{run}:;"));
    }

    /// What stands for a jump, label or `case` that has a stop, without a semicolon.
    pub fn detour(&mut self, stmt: &Stmt) -> Option<String> {
        let steps = self.frame.steps.as_ref()?;
        let &stop = steps.stops.get(&ptr::from_ref(stmt))?;
        Some(match stmt.kind {
            StmtKind::Label(_) | StmtKind::Case(_) => format!("clasp_stop{stop}:"),
            _ => steps.jump(stop),
        })
    }

    /// Lets each work-item that runs skip to `stop`.
    fn leave_for(&mut self, stop: Stop) {
        self.frame
            .lines
            .push(&format!("if (!clasp_skip) clasp_skip = {stop};"));
    }

    /// Lets each work-item that skips to `stop` run again.
    fn arrive(&mut self, stop: Stop) {
        self.frame
            .lines
            .push(&format!("if (clasp_skip == {stop}) clasp_skip = 0;"));
    }

    fn skip_unless(&mut self, condition: ExprId, stop: Stop) {
        self.evaluate_waits_in(condition);
        self.run(|printer| {
            let holds = printer.condition(condition).whole();
            let line = format!("if ({holds}) {{}} else clasp_skip = {stop};");
            printer.frame.lines.push(&line);
        });
    }

    /// Both sides of a branch, one after the other.
    pub(super) fn fork(
        &mut self,
        condition: ExprId,
        then: &dyn Fn(&mut Self),
        otherwise: &dyn Fn(&mut Self),
    ) {
        let (middle, end) = (self.number(), self.number());
        self.skip_unless(condition, middle);
        then(self);
        self.leave_for(end);
        self.arrive(middle);
        otherwise(self);
        self.arrive(end);
    }

    /// Repeats what `print` writes, until `goes_on` holds for no work-item.
    fn rounds(&mut self, goes_on: &str, print: impl FnOnce(&mut Self)) {
        self.require("clasp_any", |_| include_str!("../support/vote.cl").into());
        self.fence();
        self.frame.lines.open("do {");
        print(self);
        self.frame
            .lines
            .close(&format!("}} while (clasp_any(clasp_votes, {goes_on}));"));
        self.fence();
    }

    fn loop_in_steps(&mut self, repeat: &Loop) {
        let (next, end) = (self.number(), self.number());
        for exit in exits(self.unit, &repeat.body) {
            let breaks = matches!(exit.kind, StmtKind::Break);
            self.steps()
                .stops
                .insert(exit, if breaks { end } else { next });
        }
        let test = |printer: &mut Self, is_last: bool| {
            if let Some(condition) = repeat.condition.filter(|_| repeat.tests_last == is_last) {
                printer.skip_unless(condition, end);
            }
        };
        self.in_steps(&repeat.start);
        self.rounds("!clasp_skip", |printer| {
            test(printer, false);
            printer.in_steps(&repeat.body);
            printer.arrive(next);
            if let Some(step) = repeat.step {
                printer.effect_in_steps(step);
            }
            test(printer, true);
        });
        self.arrive(end);
    }

    fn switch_in_steps(&mut self, value: ExprId, body: &[Stmt]) {
        let end = self.number();
        for exit in exits(self.unit, body) {
            if let StmtKind::Break = exit.kind {
                self.steps().stops.insert(exit, end);
            }
        }
        self.evaluate_waits_in(value);
        self.run(|printer| {
            let head = format!("switch ({}) {{", printer.condition(value).whole());
            printer.frame.lines.open(&head);
            for stmt in outside(printer.unit, body, &is_switch) {
                if let StmtKind::Case(values) = stmt.kind {
                    let stop = printer.number();
                    printer.steps().stops.insert(stmt, stop);
                    let line = format!("{} clasp_skip = {stop}; break;", case_label(values));
                    printer.frame.lines.push(&line);
                }
            }
            printer.frame.lines.close("}");
        });
        self.leave_for(end);
        self.in_steps(body);
        self.arrive(end);
    }
}

impl Steps {
    /// A jump from within the current run, without a semicolon.
    fn jump(&self, stop: Stop) -> String {
        match &self.run {
            (_, within) if within.contains(&stop) => format!("goto clasp_stop{stop}"),
            (run, _) => format!("clasp_skip = {stop}; goto clasp_next{run}"),
        }
    }

    /// A `return` of `value`, without a semicolon.
    pub fn leave(&self, value: Option<Code>) -> String {
        match self.result.clone().zip(value) {
            Some((result, value)) => format!("{}; {}", result.assign(value), self.jump(RETURNED)),
            None => self.jump(RETURNED),
        }
    }
}

fn is_statement_expression(printer: &Printer<'_>, node: Node<'_>) -> bool {
    matches!(node, Node::Expr(expr) if matches!(printer.unit[expr].kind, ExprKind::Statements(..)))
}
