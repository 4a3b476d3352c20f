//! Expressions. Each adds the statements for its effects, and gives what is left, which is pure.

use clasp_frontend::ir::{
    self, BinaryOp, Builtin, BuiltinId, Effect, ExprId, Initializer, Limit, LogicalOp, Node,
    Scalar, Type, TypeId, UnaryOp,
};

use super::Flatten;
use crate::lir::{Arithmetic, Callee, Check, Expr, ExprKind, Home, Stmt, StmtKind, VarId};

impl<'a> Flatten<'a> {
    pub(super) fn expr(&mut self, id: ExprId) -> Expr {
        let (unit, ty) = (self.unit, self.unit[id].ty);
        let written = Arithmetic::Unproved(id);
        let kind = match &unit[id].kind {
            &ir::ExprKind::Int(value) if unit.types.lanes(ty).is_none() => {
                let flags = self.module.int(value, Scalar::Int);
                return self.convert(flags, ty);
            }
            ir::ExprKind::Int(value) => ExprKind::Int(*value),
            // Where `1.0` is a `float`, the device has no `double`; not every driver infers that.
            ir::ExprKind::Float(text)
                if unit.types[ty] == Type::Scalar(Scalar::Float) && !text.ends_with(['f', 'F']) =>
            {
                ExprKind::Float(format!("{text}f"))
            }
            ir::ExprKind::Float(text) => ExprKind::Float(text.clone()),
            // Some of clang's headers define `NAN` as a call, which cannot initialise a constant.
            ir::ExprKind::Named("NAN") if self.frame.is_constant => {
                let zeros = ["0.0f"; 2].map(|text| Expr::new(ExprKind::Float(text.into()), ty));
                ExprKind::Binary(BinaryOp::Divide, written, Box::new(zeros))
            }
            ir::ExprKind::Named(name) => ExprKind::Named(name),
            ir::ExprKind::Null => ExprKind::Zero,
            ir::ExprKind::Load(place) => return self.load(id, place),
            ir::ExprKind::Address(place) => ExprKind::Address(Box::new(self.object(place))),
            &ir::ExprKind::Unary(op, operand) => {
                let operand = self.condition(operand);
                match (op, operand.literal(), unit.types.lanes(ty)) {
                    (UnaryOp::Negate, Some(value), Some((scalar, _))) => {
                        ExprKind::Int(scalar.wrap(-value))
                    }
                    _ => ExprKind::Unary(op, written, Box::new(operand)),
                }
            }
            &ir::ExprKind::Binary(op, a, b) => ExprKind::Binary(op, written, self.array([a, b])),
            &ir::ExprKind::Compare(op, a, b) => ExprKind::Compare(op, self.array([a, b])),
            &ir::ExprKind::Offset(op, a, b) => ExprKind::Offset(op, self.array([a, b])),
            &ir::ExprKind::Difference(a, b) => ExprKind::Difference(self.array([a, b])),
            &ir::ExprKind::Logical(op, a, b) if self.is_vector(a) => {
                ExprKind::Logical(op, self.array([a, b]))
            }
            &ir::ExprKind::Logical(op, a, b) => return self.short_circuit(op, a, b),
            &ir::ExprKind::Conditional(test, a, b) if self.is_vector(test) => {
                ExprKind::Select(self.array([test, a, b]))
            }
            &ir::ExprKind::Conditional(test, a, b) => return self.choice(test, [a, b], ty),
            &ir::ExprKind::Convert(operand) => {
                let value = match unit.types[ty] {
                    Type::Void => {
                        self.effect(operand);
                        return Expr::zero(ty);
                    }
                    Type::Scalar(Scalar::Bool) => self.condition(operand),
                    Type::Sampler => self.as_constant(|this| this.expr(operand)),
                    _ => self.expr(operand),
                };
                return self.convert(value, ty);
            }
            ir::ExprKind::Assign(place, value) => return self.assign(id, place, *value, true),
            ir::ExprKind::Update(update) => return self.update(id, update, true),
            &ir::ExprKind::Comma(first, second) => {
                self.effect(first);
                return self.expr(second);
            }
            ir::ExprKind::Vector(parts) => ExprKind::Vector(self.operands(parts)),
            ir::ExprKind::Call(function, arguments) => {
                let arguments = self.operands(arguments);
                let callee = Callee::Function(self.helper(*function));
                return self.call(id, callee, arguments, false);
            }
            ir::ExprKind::Builtin(builtin, arguments) => {
                return self.builtin(id, builtin, arguments);
            }
            ir::ExprKind::Statements(body, value) => {
                return self.statement_expression(body, *value, ty);
            }
        };
        Expr::new(kind, ty)
    }

    /// An expression whose value is not used.
    pub(super) fn effect(&mut self, id: ExprId) {
        match &self.unit[id].kind {
            ir::ExprKind::Assign(place, value) => drop(self.assign(id, place, *value, false)),
            ir::ExprKind::Update(update) => drop(self.update(id, update, false)),
            &ir::ExprKind::Comma(first, second) => {
                self.effect(first);
                self.effect(second);
            }
            _ => drop(self.expr(id)),
        }
    }

    /// An expression as a number, which holds if it is not zero.
    pub(super) fn condition(&mut self, id: ExprId) -> Expr {
        let value = self.expr(id);
        match self.unit.type_of(id) {
            Type::Pointer(_) => self.module.is_set(value),
            _ => value,
        }
    }

    fn is_vector(&self, id: ExprId) -> bool {
        matches!(self.unit.type_of(id), Type::Vector(..))
    }

    pub(super) fn convert(&mut self, value: Expr, to: TypeId) -> Expr {
        let types = &self.unit.types;
        match (value.literal(), types.lanes(to), types[to]) {
            _ if value.ty == to => value,
            (_, _, Type::Event) => Expr::zero(to),
            (Some(literal), Some((scalar, _)), _) if !scalar.is_float() => {
                Expr::new(ExprKind::Int(scalar.wrap(literal)), to)
            }
            (_, _, Type::Vector(..)) => Expr::new(ExprKind::Vector(vec![value]), to),
            _ => value.convert(to),
        }
    }

    fn array<const N: usize>(&mut self, ids: [ExprId; N]) -> Box<[Expr; N]> {
        let values = self.operands(&ids).into_boxed_slice();
        (values.try_into()).unwrap_or_else(|_| unreachable!("each operand has a value"))
    }

    pub(super) fn operands(&mut self, ids: &[ExprId]) -> Vec<Expr> {
        let later = ids.iter().skip(1).rposition(|&id| self.assigns(id));
        let values = ids.iter().enumerate().map(|(position, &id)| {
            let value = self.expr(id);
            match later.is_some_and(|later| position <= later) {
                true => self.keep(value),
                false => value,
            }
        });
        values.collect()
    }

    /// Whether evaluating `id` may change a register, which an earlier operand has yet to read.
    pub(super) fn assigns(&self, id: ExprId) -> bool {
        let mut found = false;
        self.unit
            .walk_expr(id, &mut |node| found |= self.is_assignment(node));
        found
    }

    fn is_assignment(&self, node: Node<'_>) -> bool {
        use ir::ExprKind::{Assign, Update};
        match node {
            Node::Expr(expr) => matches!(self.unit[expr].kind, Assign(..) | Update(_)),
            Node::Stmt(stmt) => matches!(stmt.kind, ir::StmtKind::Assembly(_)),
        }
    }

    /// An expression that gives the present value of `value`, whatever is assigned later.
    pub(super) fn keep(&mut self, mut value: Expr) -> Expr {
        let types = &self.module.types;
        let is_float = types
            .lanes(value.ty)
            .is_some_and(|(lane, _)| lane.is_float());
        let is_opaque = matches!(
            types[value.ty],
            Type::Image(..) | Type::Sampler | Type::Void
        );
        let is_kept = |var: VarId| self.module[var].home == Home::Temporary;
        if is_opaque
            || value.is_constant()
            || value.string().is_some()
            || value.register().is_some_and(is_kept)
        {
            return value;
        }
        // A product stays beside its sum, so that the driver fuses them as in the source.
        let is_product = matches!(value.kind, ExprKind::Binary(BinaryOp::Multiply, ..));
        if (is_float && is_product) || matches!(value.kind, ExprKind::Parts(_)) {
            value.operands_mut(&mut |part| *part = self.keep(part.take()));
            return value;
        }
        let var = self.set_temporary(value);
        self.module.read(var)
    }

    pub(super) fn set_temporary(&mut self, value: Expr) -> VarId {
        let var = self.temporary(value.ty);
        self.push(StmtKind::Assign(var, value));
        var
    }

    pub(super) fn initializer(&mut self, ty: TypeId, initializer: &'a Initializer) -> Expr {
        let mut assigns = false;
        if let Initializer::Parts(_) = initializer {
            self.unit
                .walk_initializer(initializer, &mut |node| assigns |= self.is_assignment(node));
        }
        self.parts(ty, initializer, assigns)
    }

    fn parts(&mut self, ty: TypeId, initializer: &'a Initializer, keeps: bool) -> Expr {
        let types = &self.unit.types;
        let parts = match initializer {
            &Initializer::Value(value) => {
                let value = self.expr(value);
                return if keeps { self.keep(value) } else { value };
            }
            Initializer::Parts(parts) if parts.is_empty() => return Expr::zero(ty),
            Initializer::Parts(parts) => parts,
        };
        let parts = parts.iter().map(|(position, part)| {
            let ty = match types[ty] {
                Type::Record(id) => types[id].members[*position as usize].ty,
                Type::Array(element, _) => element,
                _ => ty,
            };
            (*position, self.parts(ty, part, keeps))
        });
        Expr::new(ExprKind::Parts(parts.collect()), ty)
    }

    /// `left && right` or `left || right`, of scalars.
    fn short_circuit(&mut self, op: LogicalOp, left: ExprId, right: ExprId) -> Expr {
        let first = self.condition(left);
        let (mut before, second) = self.nested(|this| this.condition(right));
        if before.is_empty() {
            return self.module.logical(first, op, second);
        }
        let first = self.module.is_set(first);
        let result = self.set_temporary(first);
        let second = self.module.is_set(second);
        before.push(Stmt::from(StmtKind::Assign(result, second)).at(self.frame.span));
        let goes_on = match op {
            LogicalOp::And => self.module.read(result),
            LogicalOp::Or => self.module.not(self.module.read(result)),
        };
        self.push(Stmt::when(goes_on, before)).is_uniform = self.is_uniform(left);
        self.module.read(result)
    }

    /// `test ? a : b`, with a scalar test.
    fn choice(&mut self, test: ExprId, sides: [ExprId; 2], ty: TypeId) -> Expr {
        let condition = self.condition(test);
        let sides = sides.map(|side| self.nested(|this| this.expr(side)));
        // C has no `?:` of events.
        let is_value = !matches!(self.unit.types[ty], Type::Void | Type::Event);
        if is_value && sides.iter().all(|(before, _)| before.is_empty()) {
            let [(_, then), (_, otherwise)] = sides;
            return condition.select(then, otherwise);
        }
        let result = self.result_of(ty);
        let [then, otherwise] = sides.map(|(mut before, value)| {
            let set = result.map(|result| Stmt::from(StmtKind::Assign(result, value)));
            before.extend(set.map(|set| set.at(self.frame.span)));
            before
        });
        self.push(StmtKind::If(condition, then, otherwise))
            .is_uniform = self.is_uniform(test);
        self.value_of(result, ty)
    }

    fn statement_expression(
        &mut self,
        body: &'a [ir::Stmt],
        value: Option<ExprId>,
        ty: TypeId,
    ) -> Expr {
        let result = self.result_of(ty);
        self.frame.depth += 1;
        let (block, ()) = self.nested(|this| {
            this.statements_and(body, &mut |this| {
                if let Some((result, value)) = result.zip(value.map(|value| this.expr(value))) {
                    this.push(StmtKind::Assign(result, value));
                }
            });
        });
        self.frame.depth -= 1;
        self.push(StmtKind::Block(Vec::new(), block));
        self.value_of(result, ty)
    }

    fn result_of(&mut self, ty: TypeId) -> Option<VarId> {
        (self.unit.types[ty] != Type::Void).then(|| self.temporary(ty))
    }

    fn value_of(&self, result: Option<VarId>, ty: TypeId) -> Expr {
        result.map_or(Expr::zero(ty), |result| self.module.read(result))
    }

    fn builtin(&mut self, id: ExprId, builtin: &Builtin, arguments: &[ExprId]) -> Expr {
        let ty = self.unit[id].ty;
        if builtin.id == BuiltinId::clasp_assert && self.job.watch.is_some() {
            let condition = self.operands(arguments);
            return self.call(id, Callee::Check(Check::Assertion), condition, false);
        }
        let values = match builtin.effect {
            // Neither a compiler nor a proof evaluates what is only promised.
            Effect::Assume => {
                let (before, values) = self.nested(|this| this.operands(arguments));
                if !before.is_empty() {
                    return Expr::zero(ty);
                }
                values
            }
            _ => self.operands(arguments),
        };
        let is_block = |access: &ir::Access| matches!(access.extent, ir::Extent::Block { .. });
        // A twin checks each element. And predication would have the work-items that skip a
        // transfer make it through a null pointer.
        if self.job.may_predicate() && builtin.accesses.iter().any(is_block) {
            return self.block_transfer(id, ty, values);
        }
        let is_pure = matches!(
            builtin.effect,
            Effect::Pure | Effect::Query(_) | Effect::ToSpace
        );
        if (is_pure && builtin.accesses.is_empty()) || self.frame.is_constant {
            return Expr::new(ExprKind::Builtin(Box::new(builtin.clone()), values), ty);
        }
        let is_uniform = builtin.domain.iter().all(|limit| match *limit {
            Limit::Uniform(at) => values[at].is_constant() || self.is_uniform(arguments[at]),
            _ => true,
        });
        self.call(
            id,
            Callee::Builtin(Box::new(builtin.clone())),
            values,
            is_uniform,
        )
    }

    fn call(&mut self, id: ExprId, callee: Callee, arguments: Vec<Expr>, is_uniform: bool) -> Expr {
        let ty = self.unit[id].ty;
        let result = self.result_of(ty);
        let stmt = self.push(Stmt::call(result, callee, arguments));
        (stmt.site, stmt.is_uniform) = (Some(id), is_uniform);
        self.value_of(result, ty)
    }
}
