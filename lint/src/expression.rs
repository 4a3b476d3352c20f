//! Walks an expression in the order of its evaluation, and shows each part to the checks.

use clasp_frontend::ir::{
    BinaryOp, BuiltinId, ExprId, ExprKind, Initializer, LogicalOp, Place, Root, Step, Type,
    VariableId,
};

use crate::Linter;
use crate::group::ALL_AXES;
use crate::unset::Unset;

impl<'a> Linter<'a> {
    pub(super) fn full_expression(&mut self, expr: ExprId) {
        self.extend_to(self.unit[expr].span);
        let outer = std::mem::take(&mut self.changed_within);
        self.expr(expr);
        self.check_sequence(expr);
        self.changed_within = outer;
    }

    pub(super) fn initializer(
        &mut self,
        initializer: &'a Initializer,
        visit: fn(&mut Self, ExprId),
    ) {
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
        let (unit, before) = (self.unit, std::mem::take(&mut self.axes));
        match &unit[id].kind {
            ExprKind::Int(_) => self.check_sizeof(id),
            ExprKind::Float(_) | ExprKind::Named(_) | ExprKind::Null => {}
            ExprKind::Load(place) => {
                if let Some(variable) = self.place(id, place) {
                    self.read(variable, id);
                    self.axes |= self.variable_axes[variable.0 as usize];
                }
                self.note_access(place, false);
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
                let callee = &mut self.functions[function.0 as usize];
                callee.is_called_by_all |= !self.is_elected;
                callee.is_called_apart |= self.is_apart;
                self.axes = ALL_AXES;
            }
            ExprKind::Builtin(builtin, arguments) => {
                // It is enough that the work-item whose value is taken has set it.
                if builtin.id.takes_peers_value()
                    && let Some(variable) = self.variable_read(arguments[0])
                {
                    let bit = self.bit(variable);
                    self.unset = self.unset.map(|unset| unset.unless_always(bit));
                }
                self.exprs(arguments);
                self.check_builtin(id, builtin, arguments);
                self.note_builtin(builtin, arguments);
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
        self.expr_axes[id.0 as usize] = self.axes;
        self.axes |= before;
    }

    fn exprs(&mut self, exprs: &[ExprId]) {
        for expr in exprs {
            self.expr(*expr);
        }
    }

    fn write(&mut self, site: ExprId, place: &'a Place, also_reads: bool) {
        let value_axes = std::mem::take(&mut self.axes);
        let variable = self.place(site, place);
        self.note_write(place.ty.space, self.axes);
        self.axes |= value_axes;
        if let Some(variable) = variable {
            if also_reads {
                self.read(variable, site);
            }
            self.set(variable);
            self.changed_within.push(variable);
            self.variable_axes[variable.0 as usize] |=
                if self.is_apart { ALL_AXES } else { self.axes };
        }
        if also_reads {
            self.note_access(place, false);
        }
        self.note_access(place, true);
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
