//! Follows the control flow of a function, leaving out what constants rule out.

use clasp_frontend::ir::{CompareOp, ExprId, ExprKind, FunctionId, Loop, Stmt, StmtKind, Type};
use clasp_frontend::lint::Lint;

use crate::Linter;
use crate::group::ALL_AXES;
use crate::unset::Unset;

use clasp_frontend::source::Span;

/// A loop or a `switch` that is being walked.
#[derive(Default)]
pub struct Jumps {
    /// `None` for a loop.
    switch: Option<Switch>,
    /// What the `break`s and the `continue`s so far take with them.
    broken: Option<Unset>,
    continued: Option<Unset>,
}

struct Switch {
    entry: Option<Unset>,
    value: Option<i128>,
    /// The values that a narrow type leaves possible.
    possible: Option<(i128, i128)>,
    cases: Vec<(i128, i128)>,
    has_default: bool,
}

impl<'a> Linter<'a> {
    pub(super) fn function(&mut self, id: FunctionId) {
        let function = &self.unit[id];
        self.current = id;
        self.summary().extent = function.span;
        self.is_elected = !function.is_kernel && !self.summary().is_called_by_all;
        self.unset = Some(Unset::default());
        self.watched.clear();
        self.is_apart = self.summary().is_called_apart;
        self.shared.clear();
        for parameter in &function.parameters {
            let is_number = self
                .unit
                .types
                .pointee(self.unit[*parameter].ty.ty)
                .is_none();
            if is_number && !function.is_kernel {
                self.variable_axes[parameter.0 as usize] = ALL_AXES;
            }
        }
        self.reported = 0;
        self.statements(function.statements());
        self.check_labels();
        if self.unset.is_some() && self.unit.types[function.result] != Type::Void {
            self.warn(
                Lint::MissingReturn,
                function.span,
                format!("`{}` can end without returning a value", function.name),
                "end every path with a `return`, or make the function `void`",
            );
        }
    }

    pub(super) fn statements(&mut self, body: &'a [Stmt]) {
        let mut previous = None;
        for stmt in body {
            self.extend_to(stmt.span);
            if let Some(previous) = previous.replace(stmt) {
                self.check_successor(previous, stmt);
            }
            self.statement(stmt);
        }
    }

    pub(super) fn extend_to(&mut self, span: Span) {
        let extent = &mut self.summary().extent;
        *extent = extent.to(span);
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        use StmtKind::{Break, Continue, Goto, Return};
        self.jumps_made += usize::from(matches!(stmt.kind, Break | Continue | Goto(_) | Return(_)));
        match &stmt.kind {
            StmtKind::Declare(variable) => {
                self.check_use_of(*variable);
                self.declare(*variable);
                if let Some(initializer) = &self.unit[*variable].initializer {
                    self.axes = 0;
                    self.initializer(initializer, Self::full_expression);
                    self.variable_axes[variable.0 as usize] = self.axes;
                    self.set(*variable);
                }
            }
            StmtKind::Expr(expr) => self.dropped(*expr),
            StmtKind::Block(body) => self.statements(body),
            StmtKind::If(condition, then, otherwise) => {
                self.check_if(stmt, *condition, then, otherwise);
                self.condition(*condition);
                self.branch(*condition, &mut |this| this.statements(then), &mut |this| {
                    this.statements(otherwise)
                });
            }
            StmtKind::Loop(repeat) => self.repeat(repeat),
            StmtKind::Switch(value, body) => self.switch(*value, body),
            StmtKind::Case(range) => self.case(stmt.span, *range),
            // Anything may have been set on the way here.
            StmtKind::Label(name) => {
                self.labels.push((name, stmt.span));
                self.unset = Some(Unset::default());
            }
            StmtKind::Goto(name) => {
                self.gotos.insert(name);
                self.unset = None;
            }
            StmtKind::Break => {
                if let Some(jumps) = self.jumps.last_mut() {
                    jumps.broken = Unset::merge(jumps.broken, self.unset.take());
                }
            }
            StmtKind::Continue => {
                if let Some(jumps) = self.jumps.iter_mut().rfind(|it| it.switch.is_none()) {
                    jumps.continued = Unset::merge(jumps.continued, self.unset.take());
                }
            }
            StmtKind::Return(value) => {
                if let (Some(value), Some(_)) = (value, self.unset) {
                    self.check_returned(*value);
                    self.full_expression(*value);
                }
                self.unset = None;
            }
            StmtKind::Assembly(_) => self.unset = self.unset.map(|_| Unset::default()),
            StmtKind::Pragma(_) => {}
        }
    }

    pub(super) fn branch(
        &mut self,
        condition: ExprId,
        then: &mut dyn FnMut(&mut Self),
        otherwise: &mut dyn FnMut(&mut Self),
    ) {
        let (entry, was_elected) = (self.unset, self.is_elected);
        let value = self.constant(condition).map(|value| value != 0);
        let start = |side| match value {
            Some(taken) => entry.filter(|_| taken == side),
            None => entry.map(Unset::under_condition),
        };
        self.is_elected |= value.is_none() && !self.is_range_test(condition);
        let (was_apart, jumped) = (self.is_apart, self.jumps_made);
        self.is_apart |= self.varies(condition);
        self.unset = start(true);
        then(self);
        let first = std::mem::replace(&mut self.unset, start(false));
        otherwise(self);
        if first.is_some() && self.unset.is_some() {
            self.is_elected = was_elected;
        }
        if self.jumps_made == jumped {
            self.is_apart = was_apart;
        }
        self.unset = match value {
            Some(_) => Unset::merge(first, self.unset),
            None => Unset::join(entry, first, self.unset),
        };
    }

    /// Whether a condition is like `i < n`, which many work-items of a group pass.
    fn is_range_test(&self, condition: ExprId) -> bool {
        match self.unit[condition].kind {
            ExprKind::Compare(CompareOp::Equal | CompareOp::NotEqual, ..) => false,
            ExprKind::Compare(_, a, b) => {
                self.constant(a).or(self.constant(b)).is_none_or(|n| n > 1)
            }
            ExprKind::Logical(_, a, b) => self.is_range_test(a) && self.is_range_test(b),
            _ => false,
        }
    }

    fn repeat(&mut self, repeat: &'a Loop) {
        self.statements(&repeat.start);
        if self.unset.is_some() {
            self.check_loop_ends(repeat);
            self.check_double_step(repeat);
            self.check_spin_lock(repeat);
        }
        let assigned = self.assigned_in(repeat);
        self.unset = self.unset.map(|unset| unset.first_round(assigned));
        self.jumps.push(Jumps::default());
        let (was_apart, jumped) = (self.is_apart, self.jumps_made);
        let might_race = self.summary().may_race_apart;
        let had_barrier = std::mem::take(&mut self.summary().has_barrier);
        let mut ended = None;
        if !repeat.tests_last {
            ended = self.loop_test(repeat.condition);
            self.unset = self.unset.map(|unset| unset.entering(assigned));
        }
        self.statements(&repeat.body);
        let jumps = self.jumps.pop().unwrap_or_default();
        self.unset = Unset::merge(self.unset, jumps.continued);
        if let Some(step) = repeat.step {
            self.dropped(step);
        }
        if repeat.tests_last {
            ended = self.loop_test(repeat.condition);
        }
        // What parts the group in one round keeps some from the barriers of the next.
        let (is_apart, has_barrier) = (self.is_apart, self.summary().has_barrier);
        let summary = self.summary();
        summary.may_diverge |= is_apart && has_barrier;
        // `if (l < s) t[l] += t[l + s]` between barriers is too common, and too seldom wrong.
        summary.may_race_apart &= might_race || !has_barrier;
        summary.has_barrier |= had_barrier;
        if has_barrier {
            self.shared.clear();
        }
        if self.jumps_made == jumped {
            self.is_apart = was_apart;
        }
        self.unset = Unset::merge(ended, jumps.broken).map(|unset| unset.without(assigned));
    }

    /// Goes on into the loop, and gives the state of the way out.
    fn loop_test(&mut self, condition: Option<ExprId>) -> Option<Unset> {
        let condition = condition?;
        self.condition(condition);
        self.is_apart |= self.varies(condition);
        match self.constant(condition) {
            Some(0) => self.unset.take(),
            Some(_) => None,
            None => self.unset,
        }
    }

    fn switch(&mut self, value: ExprId, body: &'a [Stmt]) {
        self.full_expression(value);
        self.is_apart |= self.varies(value);
        let entry = self.unset.take().map(Unset::under_condition);
        self.jumps.push(Jumps {
            switch: Some(Switch {
                entry,
                value: self.constant(value),
                possible: self.promoted_range(value),
                cases: Vec::new(),
                has_default: false,
            }),
            ..Jumps::default()
        });
        self.statements(body);
        let Some(Jumps {
            switch: Some(switch),
            broken,
            ..
        }) = self.jumps.pop()
        else {
            return;
        };
        let is_covered = |value| (switch.cases.iter()).any(|&(a, b)| (a..=b).contains(&value));
        let is_complete = switch.has_default
            || switch.value.is_some_and(is_covered)
            || self.check_cases(value, &is_covered);
        let passed_by = entry.filter(|_| !is_complete);
        self.unset = Unset::merge(Unset::merge(self.unset, broken), passed_by);
    }

    fn case(&mut self, span: Span, range: Option<(i128, i128)>) {
        let Some(switch) = self
            .jumps
            .iter_mut()
            .rev()
            .find_map(|it| it.switch.as_mut())
        else {
            return;
        };
        let within = |value, &(first, last): &(i128, i128)| (first..=last).contains(&value);
        let may_match = switch.value.is_none_or(|value| match &range {
            Some(range) => within(value, range),
            None => !switch.cases.iter().any(|range| within(value, range)),
        });
        switch.cases.extend(range);
        switch.has_default |= range.is_none();
        self.unset = Unset::merge(self.unset, switch.entry.filter(|_| may_match));
        if let (Some((first, last)), Some((least, most)), Some(_)) =
            (range, switch.possible, switch.entry)
            && (last < least || first > most)
        {
            let message = format!("this case is never taken: the value is {least} to {most}");
            self.warn(Lint::ConstantTest, span, message, "use a wider type");
        }
    }

    /// Warns of the constants of an enum that a `switch` leaves out, and tells whether it has all.
    fn check_cases(&mut self, value: ExprId, is_covered: &dyn Fn(i128) -> bool) -> bool {
        let unit = self.unit;
        let Type::Enum(id) = unit.type_of(self.written(value)) else {
            return false;
        };
        let mut constants = unit.types[id].constants.iter();
        let Some((name, _)) = constants.find(|(_, value)| !is_covered(*value)) else {
            return true;
        };
        self.warn(
            Lint::MissingCase,
            unit[value].span,
            format!("this `switch` has no case for `{name}`"),
            "add one, or a `default`",
        );
        false
    }

    fn condition(&mut self, condition: ExprId) {
        if self.unset.is_some() {
            self.check_assignment_as_test(condition);
            self.check_truth(condition);
        }
        self.full_expression(condition);
    }

    fn dropped(&mut self, expr: ExprId) {
        if self.unset.is_some() {
            self.check_dropped(expr);
        }
        // `(void)x` only says that `x` is unused on purpose.
        let is_mention = matches!(self.unit[expr].kind, ExprKind::Convert(_))
            && self
                .variable_read(self.unit.without_conversions(expr))
                .is_some();
        if !is_mention {
            self.full_expression(expr);
        }
    }
}
