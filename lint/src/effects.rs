//! Results that are dropped or cannot be kept, and side effects in no defined order.

use clasp_frontend::ir::{
    CompareOp, Effect, ExprId, ExprKind, Place, Root, Scope, Space, Type, Update, VariableId,
};
use clasp_frontend::lint::Lint;

use crate::Linter;
use crate::text::whole_variable;

/// An expression that changes more variables than this comes from a macro, and is not checked.
const MOST_CHANGES: usize = 16;

/// The uses of the variables that an expression changes.
#[derive(Default)]
struct Uses {
    read: Vec<VariableId>,
    written: Vec<VariableId>,
    /// The writes that need not be done when the expression has its value.
    pending: Vec<VariableId>,
}

impl Uses {
    fn add(&mut self, other: Self) {
        for (own, more) in [
            (&mut self.read, other.read),
            (&mut self.written, other.written),
            (&mut self.pending, other.pending),
        ] {
            for variable in more {
                if !own.contains(&variable) {
                    own.push(variable);
                }
            }
        }
    }
}

impl Linter<'_> {
    pub(super) fn check_dropped(&mut self, id: ExprId) {
        let expr = &self.unit[id];
        match &expr.kind {
            ExprKind::Comma(_, last) => return self.check_dropped(*last),
            ExprKind::Builtin(builtin, arguments)
                if builtin.effect == Effect::WorkGroup && self.unit.type_of(id) == Type::Event =>
            {
                return self.check_dropped_event(id, arguments);
            }
            _ => {}
        }
        if !self.only_computes(id) {
            return;
        }
        let help = match expr.kind {
            ExprKind::Compare(CompareOp::Equal, ..) => "write `=` to assign",
            ExprKind::Builtin(..) => {
                "the function does not change its arguments: assign its result"
            }
            _ => "assign it, or cast it to `void` if this is meant",
        };
        self.warn(
            Lint::NoEffect,
            expr.span,
            "this value is computed and then dropped",
            help,
        );
    }

    /// Whether the last operation of an expression is written out here, and only gives a value.
    fn only_computes(&self, id: ExprId) -> bool {
        let expr = &self.unit[id];
        match expr.kind {
            ExprKind::Binary(op, a, b) | ExprKind::Offset(op, a, b) => {
                self.has_operator(a, op.name(), b)
            }
            ExprKind::Compare(op, a, b) => self.has_operator(a, op.name(), b),
            ExprKind::Logical(op, a, b) => self.has_operator(a, op.name(), b) && self.is_idle(b),
            ExprKind::Conditional(condition, a, b) => {
                self.has_operator(condition, "?", a) && self.is_idle(a) && self.is_idle(b)
            }
            ExprKind::Unary(op, _) => self.text(id).starts_with(op.name()),
            ExprKind::Builtin(ref builtin, _) => {
                self.is_idle(id) && self.text(id).starts_with(&builtin.name)
            }
            // As in `a[i, j]`, `x;` or `*p++;`. The argument of a macro is followed by `)`.
            ExprKind::Load(ref place) => {
                let name = self.base(place).map(|variable| &*self.unit[variable].name);
                let first_word = self.text(id).split(['[', '.', '-', ' ']).next();
                !place.ty.is_volatile
                    && (first_word == name || self.text(id).starts_with('*'))
                    && self.after(expr.span).starts_with([';', ','])
            }
            ExprKind::Int(_) | ExprKind::Float(_) => {
                self.is_written_number(id) && self.after(expr.span).starts_with(',')
            }
            _ => false,
        }
    }

    /// Whether the last operation of an expression changes nothing.
    fn is_idle(&self, id: ExprId) -> bool {
        let id = self.written(id);
        match &self.unit[id].kind {
            _ if self.unit.type_of(id) == Type::Void => false,
            ExprKind::Builtin(builtin, _) => {
                matches!(
                    builtin.effect,
                    Effect::Pure | Effect::Query(_) | Effect::ReadImage(_)
                ) && builtin.accesses.iter().all(|access| !access.writes)
            }
            ExprKind::Conditional(_, a, b) => self.is_idle(*a) && self.is_idle(*b),
            ExprKind::Logical(_, _, last) | ExprKind::Comma(_, last) => self.is_idle(*last),
            ExprKind::Assign(..)
            | ExprKind::Update(_)
            | ExprKind::Call(..)
            | ExprKind::Statements(..) => false,
            _ => true,
        }
    }

    pub(super) fn check_self_assignment(&mut self, id: ExprId, place: &Place, value: ExprId) {
        if let Some(variable) = whole_variable(place)
            && self.variable_read(value) == Some(variable)
            && !place.ty.is_volatile
            && let name = &self.unit[variable].name
            && self.text(id).split('=').map(str::trim).eq([name, name])
        {
            let message = format!("this assigns `{name}` to itself");
            self.warn(
                Lint::Unused,
                self.unit[id].span,
                message,
                "remove it, or assign another value",
            );
        }
    }

    pub(super) fn check_returned(&mut self, value: ExprId) {
        let unit = self.unit;
        let mut pointer = unit.without_conversions(value);
        if let ExprKind::Offset(_, base, _) = unit[pointer].kind {
            pointer = base;
        }
        if let (ExprKind::Address(place), Type::Pointer(_)) =
            (&unit[pointer].kind, unit.type_of(value))
            && let Some(variable) = self.owner(place).map(|id| &unit[id])
            && variable.ty.space == Space::Private
            && variable.scope != Scope::Program
        {
            let message = format!(
                "this points to `{}`, which ends with the function",
                variable.name
            );
            let help = "return the value, or let the caller pass the memory";
            self.warn(Lint::DanglingPointer, unit[value].span, message, help);
        }
    }

    /// Checks a full expression that has just been walked.
    pub(super) fn check_sequence(&mut self, id: ExprId) {
        // The usual statement changes one variable, at its top.
        if let ExprKind::Assign(place, _) | ExprKind::Update(Update { place, .. }) =
            &self.unit[id].kind
            && self.owner(place).is_some()
        {
            self.changed_within.pop();
        }
        if (1..=MOST_CHANGES).contains(&self.changed_within.len())
            && let Err((variable, site)) = self.uses(id)
        {
            let name = &self.unit[variable].name;
            let message = format!("this changes `{name}` and uses it, in no defined order");
            let help = "change it in a statement of its own";
            self.warn(Lint::Unsequenced, self.unit[site].span, message, help);
        }
    }

    /// Fails with a variable and the expression in which two of its uses clash.
    fn uses(&self, id: ExprId) -> Result<Uses, (VariableId, ExprId)> {
        let kind = &self.unit[id].kind;
        let (mut operands, is_sequenced) = match kind {
            ExprKind::Comma(a, b) | ExprKind::Logical(_, a, b) => (vec![*a, *b], true),
            ExprKind::Conditional(condition, a, b) => (vec![*condition, *a, *b], true),
            ExprKind::Binary(_, a, b) | ExprKind::Compare(_, a, b) | ExprKind::Offset(_, a, b) => {
                (vec![*a, *b], false)
            }
            ExprKind::Unary(_, a) | ExprKind::Convert(a) | ExprKind::Assign(_, a) => {
                (vec![*a], false)
            }
            ExprKind::Update(update) => (vec![update.operand], false),
            ExprKind::Call(_, all) | ExprKind::Builtin(_, all) | ExprKind::Vector(all) => {
                (all.clone(), false)
            }
            _ => (Vec::new(), false),
        };
        if let Some(Root::Deref(pointer) | Root::Value(pointer)) =
            kind.place().map(|place| &place.root)
        {
            operands.push(*pointer);
        }
        let mut all = Uses::default();
        for operand in operands {
            let uses = self.uses(operand)?;
            let clash = |a: &Uses, b: &Uses| {
                let mut written = a.written.iter().copied();
                written.find(|it| b.read.contains(it) || b.written.contains(it))
            };
            if !is_sequenced && let Some(variable) = clash(&all, &uses).or(clash(&uses, &all)) {
                return Err((variable, id));
            }
            all.add(uses);
        }
        if is_sequenced || matches!(kind, ExprKind::Call(..) | ExprKind::Builtin(..)) {
            all.pending.clear();
        }
        let variable = kind.place().and_then(whole_variable);
        match (kind, variable.filter(|it| self.changed_within.contains(it))) {
            (ExprKind::Load(_), Some(variable)) => all.read.push(variable),
            (ExprKind::Assign(..) | ExprKind::Update(_), Some(variable)) => {
                if all.pending.contains(&variable) {
                    return Err((variable, id));
                }
                all.written.push(variable);
                all.pending.push(variable);
            }
            _ => {}
        }
        Ok(all)
    }
}
