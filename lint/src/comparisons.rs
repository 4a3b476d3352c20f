//! Tests that can only go one way.

use clasp_frontend::ir::{
    BinaryOp, CompareOp, ExprId, ExprKind, LogicalOp, Loop, Node, Root, Scalar, Space, Stmt,
    StmtKind, Type, UnaryOp, VariableId,
};
use clasp_frontend::lex::literal;
use clasp_frontend::lint::Lint;

use crate::Linter;
use crate::text::whole_variable;

impl Linter<'_> {
    fn always(&mut self, test: ExprId, holds: bool, reason: &str, help: &str) {
        let message = format!("this is always {holds}: {reason}");
        self.warn(Lint::ConstantTest, self.unit[test].span, message, help);
    }

    pub(super) fn check_comparison(&mut self, id: ExprId, op: CompareOp, a: ExprId, b: ExprId) {
        let unit = self.unit;
        let is_equality = matches!(op, CompareOp::Equal | CompareOp::NotEqual);
        let Some((scalar, _)) = unit.types.lanes(unit[a].ty) else {
            if is_equality && matches!(unit[unit.without_conversions(b)].kind, ExprKind::Null) {
                self.check_address(id, op == CompareOp::NotEqual, self.written(a));
            }
            return;
        };
        if scalar.is_float() {
            return self.check_float_comparison(id, op, a, b);
        }
        if self.constant(id).is_some() {
            return;
        }
        let Some(bound) = self.constant(b) else {
            if self.are_same(a, b)
                && self.text(a) == self.text(b)
                && self.has_operator(a, op.name(), b)
            {
                let help = "compare it with something else";
                self.always(id, op.holds(0, 0), "both sides are the same", help);
            }
            return;
        };
        let operand = self.written(a);
        match (&unit[operand].kind, unit.type_of(operand)) {
            (&ExprKind::Binary(bitwise @ (BinaryOp::And | BinaryOp::Or), _, mask), _) => {
                let Some(bits) = self.constant(mask).filter(|_| is_equality && operand == a) else {
                    return;
                };
                if bitwise.apply(scalar, bound, bits) != Some(bound)
                    && self.is_written_number(mask)
                    && self.is_written_number(b)
                {
                    let reason = format!("`{} {bits}` cannot give {bound}", bitwise.name());
                    self.always(id, op == CompareOp::NotEqual, &reason, "check the mask");
                }
            }
            (ExprKind::Compare(..) | ExprKind::Logical(..), Type::Scalar(_))
                if is_equality && !(0..=1).contains(&bound) && self.is_written_number(b) =>
            {
                let reason = "a test of scalars gives 0 or 1";
                self.always(id, op == CompareOp::NotEqual, reason, "use the test itself");
            }
            (ExprKind::Load(_), Type::Scalar(narrow)) if narrow.size() < scalar.size() => {
                let (least, greatest) = narrow.range();
                // Converted to an unsigned type, negative values lie above all bounds.
                if (scalar.is_signed() || least == 0)
                    && !(least..=greatest).contains(&bound)
                    && self.is_written_number(b)
                    && self.has_operator(a, op.name(), b)
                {
                    let reason = format!("a `{}` is {least} to {greatest}", narrow.name());
                    self.always(id, op.holds(least, bound), &reason, "use a wider type");
                }
            }
            _ => {}
        }
    }

    fn check_float_comparison(&mut self, id: ExprId, op: CompareOp, a: ExprId, b: ExprId) {
        let unit = self.unit;
        let is_named = |wanted: &[&str]| {
            [a, b].iter().any(|side| {
                let side = &unit[unit.without_conversions(*side)];
                matches!(side.kind, ExprKind::Named(name) if wanted.contains(&name))
            })
        };
        if is_named(&["NAN"]) {
            if self.has_operator(a, op.name(), b) {
                let reason = "nothing equals a NaN, or is ordered with it";
                self.always(id, op == CompareOp::NotEqual, reason, "use `isnan`");
            }
        } else if matches!(op, CompareOp::Equal | CompareOp::NotEqual)
            && (self.are_same(a, b) || is_named(&["INFINITY", "HUGE_VALF", "HUGE_VAL"]))
        {
            self.check_finite_math(id);
        } else if matches!(op, CompareOp::Equal | CompareOp::NotEqual)
            && let ExprKind::Float(text) = &unit[b].kind
            && unit.type_of(b) == Type::Scalar(Scalar::Double)
            && unit.type_of(self.written(a)) == Type::Scalar(Scalar::Float)
            && literal::float(text).is_ok_and(|(value, _)| f64::from(value as f32) != value)
            && self.is_written_number(b)
        {
            let reason = format!("`{text}` is a `double` that no `float` equals");
            let help = format!("write `{text}f`");
            self.always(id, op == CompareOp::NotEqual, &reason, &help);
        }
    }

    /// A `test` of whether `pointer` is null, which `holds` if it is not.
    fn check_address(&mut self, test: ExprId, holds: bool, pointer: ExprId) {
        if let ExprKind::Address(place) = &self.unit[pointer].kind
            && let Root::Variable(id) = place.root
            && self.text(pointer).trim_start_matches('&') == self.unit[id].name
        {
            let reason = "the address of a variable is not null";
            self.always(test, holds, reason, "test its value");
        }
    }

    /// The least and the greatest value of a variable or a test that was promoted to `int`.
    pub(super) fn promoted_range(&self, value: ExprId) -> Option<(i128, i128)> {
        let value = self.written(value);
        match (&self.unit[value].kind, self.unit.type_of(value)) {
            (ExprKind::Compare(..) | ExprKind::Logical(..), _) => Some((0, 1)),
            (ExprKind::Load(_), Type::Scalar(narrow)) if narrow.size() < 4 => Some(narrow.range()),
            _ => None,
        }
    }

    pub(super) fn check_logical(&mut self, id: ExprId, op: LogicalOp, a: ExprId, b: ExprId) {
        if let Some(value @ 2..) = self.constant(b)
            && self.is_written_number(b)
            && self.constant(a).is_none()
            && self.has_operator(a, op.name(), b)
        {
            let message = format!("`{}` takes {value} only as true", op.name());
            let help = format!(
                "compare it with something, or use `{}` for bits",
                &op.name()[1..]
            );
            return self.warn(Lint::ConstantTest, self.unit[b].span, message, help);
        }
        let (&ExprKind::Compare(first, x, low), &ExprKind::Compare(second, y, high)) =
            (&self.unit[a].kind, &self.unit[b].kind)
        else {
            return;
        };
        let (Some(one), Some(other)) = (self.constant(low), self.constant(high)) else {
            return;
        };
        // The answer changes only next to the two bounds.
        let settles = op == LogicalOp::Or;
        let mut values = [one, other].into_iter().flat_map(|at| at - 1..=at + 1);
        if values.all(|at| first.holds(at, one) == settles || second.holds(at, other) == settles)
            && self.unit[x].ty == self.unit[y].ty
            && self.are_same(x, y)
            && self.is_written_number(low)
            && self.is_written_number(high)
        {
            let (reason, help) = match op {
                LogicalOp::And => ("no value passes both tests", "`||` may be meant"),
                LogicalOp::Or => ("every value passes one of the tests", "`&&` may be meant"),
            };
            self.always(id, settles, reason, help);
        }
    }

    /// Checks a whole condition.
    pub(super) fn check_truth(&mut self, condition: ExprId) {
        match &self.unit[condition].kind {
            ExprKind::Address(_) => self.check_address(condition, true, condition),
            &ExprKind::Binary(BinaryOp::Or, a, mask)
                if self.constant(mask).is_some_and(|bits| bits != 0)
                    && self.is_written_number(mask)
                    && self.has_operator(a, "|", mask) =>
            {
                self.always(condition, true, "`|` sets bits", "use `&` to test them");
            }
            _ => {}
        }
    }

    pub(super) fn check_unary(&mut self, id: ExprId, op: UnaryOp, operand: ExprId) {
        if op == UnaryOp::Complement
            && matches!(self.unit.type_of(id), Type::Scalar(_))
            && self.promoted_range(operand) == Some((0, 1))
            && self.text(id).starts_with('~')
        {
            self.always(id, true, "`~` makes a truth value -1 or -2", "use `!`");
        }
    }

    /// A loop with no other way out, whose test stays as it is.
    pub(super) fn check_loop_ends(&mut self, repeat: &Loop) {
        let unit = self.unit;
        let Some(condition) = repeat.condition.filter(|it| self.constant(*it).is_none()) else {
            return;
        };
        let never_fails = matches!(unit[condition].kind, ExprKind::Compare(CompareOp::GreaterEqual, a, b)
            if self.constant(b) == Some(0)
                && matches!(unit.type_of(a), Type::Scalar(Scalar::UInt | Scalar::ULong)));
        let mut tested = Vec::new();
        if !never_fails
            && self
                .collect_plain_variables(condition, &mut tested)
                .is_none()
        {
            return;
        }
        let changes_test = |expr: ExprId| match &unit[expr].kind {
            ExprKind::Load(_) => false,
            kind => (kind.place())
                .is_some_and(|it| matches!(it.root, Root::Variable(id) if tested.contains(&id))),
        };
        if repeat.step.is_some_and(changes_test) {
            return;
        }
        let mut may_end = false;
        self.walk_rounds(repeat, &mut |node| {
            may_end |= match node {
                Node::Expr(expr) => changes_test(expr),
                Node::Stmt(stmt) => matches!(
                    stmt.kind,
                    StmtKind::Break
                        | StmtKind::Return(_)
                        | StmtKind::Goto(_)
                        | StmtKind::Assembly(_)
                ),
            }
        });
        let (message, help) = match never_fails {
            _ if may_end => return,
            true => (
                "an unsigned value is never below 0, so this loop never ends",
                "count with a signed type",
            ),
            false if tested.is_empty() => return,
            false => (
                "nothing in this loop changes its test, so it never ends once it starts",
                "change one of the variables that it tests",
            ),
        };
        self.warn(Lint::EndlessLoop, unit[condition].span, message, help);
    }

    /// `for (…; i++) { …; i++; }`, unless a `continue` may pass the second step by.
    pub(super) fn check_double_step(&mut self, repeat: &Loop) {
        let stepped = |expr: ExprId| match &self.unit[expr].kind {
            ExprKind::Update(update)
                if ["++", "--"].iter().any(|it| self.text(expr).contains(it)) =>
            {
                Some((whole_variable(&update.place)?, update.op))
            }
            _ => None,
        };
        let body = match &repeat.body[..] {
            [
                Stmt {
                    kind: StmtKind::Block(body),
                    ..
                },
            ] => body,
            body => body,
        };
        let Some(&StmtKind::Expr(last)) = body.last().map(|stmt| &stmt.kind) else {
            return;
        };
        let Some((counter, _)) =
            stepped(last).filter(|it| repeat.step.and_then(stepped) == Some(*it))
        else {
            return;
        };
        let mut continues = false;
        self.unit.walk(body, &mut |node| {
            continues |=
                matches!(node, Node::Stmt(stmt) if matches!(stmt.kind, StmtKind::Continue));
        });
        if !continues {
            let message = format!(
                "the head of the loop steps `{}` too",
                self.unit[counter].name
            );
            let help = "remove one of the two, or step by 2 in the head";
            self.warn(Lint::DoubleStep, self.unit[last].span, message, help);
        }
    }

    /// `None` unless the value depends only on variables that nothing can change through a pointer.
    fn collect_plain_variables(&self, expr: ExprId, found: &mut Vec<VariableId>) -> Option<()> {
        match self.unit[expr].kind {
            ExprKind::Int(_) | ExprKind::Float(_) => {}
            ExprKind::Load(ref place) => {
                let variable = self.variable_read(expr)?;
                let is_plain = place.ty.space == Space::Private
                    && !place.ty.is_volatile
                    && !self.mentions[variable.0 as usize].is_addressed;
                found.push(is_plain.then_some(variable)?);
            }
            ExprKind::Convert(a) | ExprKind::Unary(_, a) => {
                self.collect_plain_variables(a, found)?
            }
            ExprKind::Binary(_, a, b) | ExprKind::Compare(_, a, b) | ExprKind::Logical(_, a, b) => {
                self.collect_plain_variables(a, found)?;
                self.collect_plain_variables(b, found)?;
            }
            _ => return None,
        }
        Some(())
    }
}
