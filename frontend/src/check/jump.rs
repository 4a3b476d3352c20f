//! Labels, cases, and the statements that jump to them.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use super::{Checked, Checker, Reported};
use crate::diagnostic::Diagnostic;
use crate::ir::{FunctionId, Scalar, Stmt, StmtKind, Type};
use crate::lex::Symbol;
use crate::limits;
use crate::lint::Lint;
use crate::parse::ast::{self, Name};
use crate::source::Span;
use crate::suggest::did_you_mean;

/// The function whose body is being checked, and the places in it.
#[derive(Default)]
pub struct Body {
    /// `None` if its signature has an error.
    pub function: Option<FunctionId>,
    pub loops: usize,
    pub switches: Vec<Switch>,
    /// How many of the switches lie outside the innermost statement expression.
    outer_switches: usize,
    /// Its labels so far, in order, and the position of each among them.
    labels: Vec<Label>,
    label_positions: HashMap<Symbol, usize>,
    /// The statement expression that is being checked, numbered from 1; 0 outside any.
    level: usize,
    /// How many statement expressions have begun.
    levels: usize,
    /// The jumps whose label has not been found.
    gotos: Vec<Name>,
}

struct Label {
    name: Name,
    /// A `goto` can reach it only from within this [`Body::level`].
    level: usize,
}

impl Body {
    pub fn new(function: Option<FunctionId>) -> Self {
        Self {
            function,
            ..Self::default()
        }
    }

    /// The jumps of the current level whose label is not in it.
    fn take_unresolved_gotos(&mut self) -> Vec<Name> {
        let mut gotos = mem::take(&mut self.gotos);
        gotos.retain(|goto| {
            let position = self.label_positions.get(&goto.symbol);
            position.is_none_or(|at| self.labels[*at].level != self.level)
        });
        gotos
    }
}

#[derive(Default)]
pub struct Switch {
    /// `None` if the value has an error.
    scalar: Option<Scalar>,
    /// By first value, the last value and the place of each case.
    cases: BTreeMap<i128, (i128, Span)>,
    default: Option<Span>,
}

impl Switch {
    pub fn new(scalar: Option<Scalar>) -> Self {
        Self {
            scalar,
            ..Self::default()
        }
    }
}

impl Checker<'_> {
    pub(super) fn body(&mut self) -> &mut Body {
        self.body
            .as_mut()
            .expect("statements are checked only within functions")
    }

    pub(super) fn label(&mut self, name: Name) -> Checked<StmtKind> {
        let body = self.body();
        if let Some(&earlier) = body.label_positions.get(&name.symbol) {
            let earlier = body.labels[earlier].name.span;
            return Err(self.defined_twice(name, earlier));
        }
        body.label_positions.insert(name.symbol, body.labels.len());
        body.labels.push(Label {
            name,
            level: body.level,
        });
        Ok(StmtKind::Label(self.text(name.symbol).to_owned()))
    }

    pub(super) fn goto(&mut self, name: Name) -> StmtKind {
        self.body().gotos.push(name);
        StmtKind::Goto(self.text(name.symbol).to_owned())
    }

    /// Runs `check` on a statement expression, which jumps may leave but not enter.
    pub(super) fn sealed<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let body = self.body();
        body.levels += 1;
        let level = mem::replace(&mut body.level, body.levels);
        let gotos = mem::take(&mut body.gotos);
        let outer_switches = mem::replace(&mut body.outer_switches, body.switches.len());
        let checked = check(self);
        let body = self.body();
        let mut leaving = body.take_unresolved_gotos();
        (body.level, body.gotos, body.outer_switches) = (level, gotos, outer_switches);
        body.gotos.append(&mut leaving);
        checked
    }

    /// Ends the function, and reports its jumps that lead nowhere.
    pub(super) fn finish_body(&mut self) {
        let Some(mut body) = self.body.take() else {
            return;
        };
        for goto in body.take_unresolved_gotos().iter().take(limits::ERRORS) {
            let text = self.text(goto.symbol);
            if body.label_positions.contains_key(&goto.symbol) {
                self.error(
                    goto.span,
                    "a `goto` cannot jump into a statement expression",
                );
            } else if !self.excused[goto.symbol.index()] {
                let mut error =
                    Diagnostic::error(goto.span, format!("this function has no label `{text}`"));
                let labels: Vec<_> = body
                    .labels
                    .iter()
                    .map(|it| self.text(it.name.symbol))
                    .collect();
                error.help = did_you_mean(text, &labels);
                self.report(error);
            }
        }
    }

    fn innermost_switch(&mut self, span: Span) -> Checked<&mut Switch> {
        let count = self.body().switches.len();
        if count == self.body().outer_switches {
            return Err(self.error(span, "this label is not within a `switch`"));
        }
        Ok(&mut self.body().switches[count - 1])
    }

    pub(super) fn case(
        &mut self,
        first: &ast::Expr,
        last: Option<&ast::Expr>,
        keyword: Span,
    ) -> Checked<StmtKind> {
        let span = first.span;
        let first = self.integer_constant(first, "a case")?;
        let last = last.map_or(Ok(first), |last| self.integer_constant(last, "a case"))?;
        let switch = self.innermost_switch(keyword)?;
        let scalar = switch.scalar.ok_or(Reported)?;
        let (first, last) = (scalar.wrap(first), scalar.wrap(last));
        if first > last {
            self.warn(Lint::ConstantTest, span, "this range of cases is empty");
            return Ok(StmtKind::Block(Vec::new()));
        }
        if let Some((&other, &(_, earlier))) = switch
            .cases
            .range(..=last)
            .next_back()
            .filter(|(_, case)| case.0 >= first)
        {
            let message = format!("this `switch` has two cases for {}", other.max(first));
            return Err(
                self.report(Diagnostic::error(span, message).note(earlier, "the other is here"))
            );
        }
        switch.cases.insert(first, (last, span));
        Ok(StmtKind::Case(Some((first, last))))
    }

    pub(super) fn default_case(&mut self, span: Span) -> Checked<StmtKind> {
        if let Some(earlier) = self.innermost_switch(span)?.default.replace(span) {
            return Err(self.report(
                Diagnostic::error(span, "this `switch` has two defaults")
                    .note(earlier, "the other is here"),
            ));
        }
        Ok(StmtKind::Case(None))
    }

    pub(super) fn return_statement(
        &mut self,
        value: Option<&ast::Expr>,
        span: Span,
    ) -> Checked<StmtKind> {
        let value = value.map(|value| self.value(value)).transpose()?;
        let function = &self.unit[self.current_function().ok_or(Reported)?];
        let (name, result) = (&function.name, function.result);
        match (value, self.unit.types[result] == Type::Void) {
            (None, true) => Ok(StmtKind::Return(None)),
            (Some(value), false) => Ok(StmtKind::Return(Some(
                self.convert_implicitly(value, result)?,
            ))),
            (Some(value), true) if self.unit[value].ty == result => {
                let stmt = |kind| Stmt { kind, span };
                Ok(StmtKind::Block(vec![
                    stmt(StmtKind::Expr(value)),
                    stmt(StmtKind::Return(None)),
                ]))
            }
            (Some(value), true) => {
                let help = if function.is_kernel {
                    "write the result to a `__global` buffer"
                } else {
                    "give the function a result type"
                };
                Err(self.advise(
                    self.unit[value].span,
                    format!("`{name}` is `void`, so it cannot return a value"),
                    help,
                ))
            }
            (None, false) => Err(self.error(
                span,
                format!(
                    "`{name}` must return a value of type `{}`",
                    self.describe(result)
                ),
            )),
        }
    }
}
