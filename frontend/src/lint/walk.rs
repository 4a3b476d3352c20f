//! Follows the control flow of a function, leaving out what constants rule out.

use super::unset::Unset;
use super::{Lint, Linter};
use crate::ir::{
    BinaryOp, BuiltinId, CompareOp, ExprId, ExprKind, FunctionId, Initializer, LogicalOp, Loop,
    Place, Root, Step, Stmt, StmtKind, Type, VariableId,
};

use crate::source::Span;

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
        self.reported = 0;
        self.statements(function.statements());
        if self.unset.is_some() && self.unit.types[function.result] != Type::Void {
            self.warn(
                Lint::MissingReturn,
                function.span,
                format!("`{}` can end without returning a value", function.name),
                "end every path with a `return`, or make the function `void`",
            );
        }
    }

    fn statements(&mut self, body: &'a [Stmt]) {
        let mut previous = None;
        for stmt in body {
            self.extend_to(stmt.span);
            if let Some(previous) = previous.replace(stmt) {
                self.check_successor(previous, stmt);
            }
            self.statement(stmt);
        }
    }

    fn extend_to(&mut self, span: Span) {
        let extent = &mut self.summary().extent;
        *extent = extent.to(span);
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        match &stmt.kind {
            StmtKind::Declare(variable) => {
                self.check_use_of(*variable);
                self.declare(*variable);
                if let Some(initializer) = &self.unit[*variable].initializer {
                    self.initializer(initializer, Self::full_expression);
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
            StmtKind::Case(range) => self.case(*range),
            // Anything may have been set on the way here.
            StmtKind::Label(_) => self.unset = Some(Unset::default()),
            StmtKind::Goto(_) => self.unset = None,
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

    fn branch(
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
        self.unset = start(true);
        then(self);
        let first = std::mem::replace(&mut self.unset, start(false));
        otherwise(self);
        if first.is_some() && self.unset.is_some() {
            self.is_elected = was_elected;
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
            self.check_spin_lock(repeat);
        }
        let assigned = self.assigned_in(repeat);
        self.unset = self.unset.map(|unset| unset.first_round(assigned));
        self.jumps.push(Jumps::default());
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
        self.unset = Unset::merge(ended, jumps.broken).map(|unset| unset.without(assigned));
    }

    /// Goes on into the loop, and gives the state of the way out.
    fn loop_test(&mut self, condition: Option<ExprId>) -> Option<Unset> {
        let condition = condition?;
        self.condition(condition);
        match self.constant(condition) {
            Some(0) => self.unset.take(),
            Some(_) => None,
            None => self.unset,
        }
    }

    fn switch(&mut self, value: ExprId, body: &'a [Stmt]) {
        self.full_expression(value);
        let entry = self.unset.take().map(Unset::under_condition);
        self.jumps.push(Jumps {
            switch: Some(Switch {
                entry,
                value: self.constant(value),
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

    fn case(&mut self, range: Option<(i128, i128)>) {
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

    fn full_expression(&mut self, expr: ExprId) {
        self.extend_to(self.unit[expr].span);
        let outer = std::mem::take(&mut self.changed_within);
        self.expr(expr);
        self.check_sequence(expr);
        self.changed_within = outer;
    }

    fn initializer(&mut self, initializer: &'a Initializer, visit: fn(&mut Self, ExprId)) {
        match initializer {
            Initializer::Value(value) => visit(self, *value),
            Initializer::Parts(parts) => {
                for (_, part) in parts {
                    self.initializer(part, visit);
                }
            }
        }
    }

    fn expr(&mut self, id: ExprId) {
        if self.unset.is_none() {
            return;
        }
        let unit = self.unit;
        match &unit[id].kind {
            ExprKind::Int(_) => self.check_sizeof(id),
            ExprKind::Float(_) | ExprKind::Named(_) | ExprKind::Null => {}
            ExprKind::Load(place) => {
                if let Some(variable) = self.place(id, place) {
                    self.read(variable, id);
                }
            }
            // Whoever gets the pointer may write through it.
            ExprKind::Address(place) => {
                if let Some(variable) = self.operands_of(place) {
                    self.set(variable);
                }
            }
            ExprKind::Assign(place, value) => {
                self.expr(*value);
                self.check_self_assignment(id, place, *value);
                self.write(id, place, false);
            }
            ExprKind::Update(update) => {
                self.expr(update.operand);
                self.check_right_operand(update.op, update.works_in, update.operand);
                self.write(id, &update.place, true);
            }
            ExprKind::Unary(op, operand) => {
                self.expr(*operand);
                self.check_unary(id, *op, *operand);
            }
            ExprKind::Convert(operand) => {
                self.expr(*operand);
                self.check_conversion(id, *operand);
            }
            ExprKind::Binary(op, a, b) => {
                self.exprs(&[*a, *b]);
                self.check_arithmetic(id, *op, *a, *b);
                self.check_operands_of_arithmetic(id, *op, *a, *b);
            }
            ExprKind::Compare(op, a, b) => {
                self.exprs(&[*a, *b]);
                self.check_comparison(id, *op, *a, *b);
                self.check_operands_of_comparison(id, *op, *a, *b);
            }
            ExprKind::Offset(_, a, b) | ExprKind::Difference(a, b) => self.exprs(&[*a, *b]),
            ExprKind::Comma(a, b) => {
                self.check_dropped(*a);
                self.exprs(&[*a, *b]);
            }
            ExprKind::Logical(op, a, b) => {
                self.expr(*a);
                self.check_logical(id, *op, *a, *b);
                self.check_operands_of_logical(id, *op, *a, *b);
                let (go_on, stop) = (&mut |this: &mut Self| this.expr(*b), &mut |_: &mut Self| {});
                let entry = self.unset;
                match op {
                    LogicalOp::And => self.branch(*a, go_on, stop),
                    LogicalOp::Or => self.branch(*a, stop, go_on),
                }
                self.unset = Unset::merge(entry, self.unset);
            }
            ExprKind::Conditional(condition, a, b) => {
                self.expr(*condition);
                self.check_condition_of_choice(id, *condition);
                self.branch(*condition, &mut |this| this.expr(*a), &mut |this| {
                    this.expr(*b)
                });
            }
            ExprKind::Vector(operands) => self.exprs(operands),
            ExprKind::Call(function, arguments) => {
                self.exprs(arguments);
                self.summary().calls.push(*function);
                self.functions[function.0 as usize].is_called_by_all |= !self.is_elected;
            }
            ExprKind::Builtin(builtin, arguments) => {
                self.exprs(arguments);
                self.check_builtin(id, builtin, arguments);
                if matches!(
                    builtin.id,
                    BuiltinId::__builtin_unreachable | BuiltinId::__builtin_trap
                ) {
                    self.unset = None;
                }
            }
            ExprKind::Statements(body, value) => {
                self.statements(body);
                self.exprs(value.as_slice());
            }
        }
    }

    fn exprs(&mut self, exprs: &[ExprId]) {
        for expr in exprs {
            self.expr(*expr);
        }
    }

    fn write(&mut self, site: ExprId, place: &'a Place, also_reads: bool) {
        if let Some(variable) = self.place(site, place) {
            if also_reads {
                self.read(variable, site);
            }
            self.set(variable);
            self.changed_within.push(variable);
        }
    }

    /// Walks a place that is read or written, and gives the variable that it plainly is part of.
    fn place(&mut self, site: ExprId, place: &'a Place) -> Option<VariableId> {
        self.check_place(site, place);
        self.operands_of(place)
    }

    fn operands_of(&mut self, place: &'a Place) -> Option<VariableId> {
        for step in &place.path {
            if let Step::Lane(index) = step {
                self.expr(*index);
            }
        }
        match &place.root {
            Root::Variable(variable) => return Some(*variable),
            Root::Deref(pointer) => match self.indexed_array(*pointer) {
                Some((array, index)) => {
                    self.exprs(index.as_slice());
                    return self.operands_of(array);
                }
                None => self.expr(*pointer),
            },
            Root::Value(value) => self.expr(*value),
            Root::Literal(_, initializer) => self.initializer(initializer, Self::expr),
            Root::String(_) => {}
        }
        None
    }

    /// The array and the index in the pointer of `array[index]` or `*array`.
    pub(super) fn indexed_array(&self, pointer: ExprId) -> Option<(&'a Place, Option<ExprId>)> {
        let unit = self.unit;
        let (base, index) = match unit[pointer].kind {
            ExprKind::Offset(BinaryOp::Add, base, index) => (base, Some(index)),
            _ => (pointer, None),
        };
        let ExprKind::Address(array) = &unit[base].kind else {
            return None;
        };
        let Type::Array(element, _) = unit.types[array.ty.ty] else {
            return None;
        };
        (unit.types.pointee(unit[base].ty)?.ty == element).then_some((array, index))
    }
}
