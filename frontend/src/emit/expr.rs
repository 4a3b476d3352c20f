//! Expressions. The text of each has exactly the type that the IR gives it.

use super::arithmetic::literal;
use super::code::{Code, Level, list};
use super::printer::Printer;
use super::types::qualifier;
use crate::ir::{BinaryOp, CompareOp, ExprId, ExprKind, Scalar, Type, TypeId, UnaryOp};

impl Printer<'_> {
    pub fn expr(&mut self, id: ExprId) -> Code {
        if let Some(value) = self.evaluated(id) {
            return value;
        }
        let value = self.operation(id);
        self.hiding_padding(id, value)
    }

    fn operation(&mut self, id: ExprId) -> Code {
        let unit = self.unit;
        let ty = unit[id].ty;
        if self.is_guarding()
            && let Some(code) = self.pointer_operation(id)
        {
            return code;
        }
        match &unit[id].kind {
            ExprKind::Int(value) => self.integer(*value, ty),
            // Where `1.0` is a `float`, the device has no `double`; not every driver infers that.
            ExprKind::Float(text)
                if unit.types[ty] == Type::Scalar(Scalar::Float) && !text.ends_with(['f', 'F']) =>
            {
                Code::atom(format!("{text}f"))
            }
            ExprKind::Float(text) => Code::atom(text),
            ExprKind::Named(name) => Code::atom(*name),
            ExprKind::Null if self.is_guarding() => self.zero(ty),
            ExprKind::Null => self.c_cast(Code::atom("0"), ty),
            ExprKind::Load(place) => self.load(id, place),
            ExprKind::Address(place) => self.address(place, ty),
            ExprKind::Unary(UnaryOp::Negate, operand) => self.negate(id, *operand),
            ExprKind::Unary(UnaryOp::Complement, operand) => self.expr(*operand).prefix("~"),
            ExprKind::Unary(UnaryOp::Not, operand) => self.condition(*operand).prefix("!"),
            ExprKind::Binary(op, left, right) => self.binary(id, *op, *left, *right),
            ExprKind::Compare(op, left, right) => self.expr(*left).binary(*op, self.expr(*right)),
            ExprKind::Logical(op, left, right) => {
                self.condition(*left).binary(*op, self.condition(*right))
            }
            ExprKind::Offset(op, pointer, count) => {
                self.expr(*pointer).binary(*op, self.expr(*count))
            }
            ExprKind::Difference(left, right) => self.difference(*left, *right),
            ExprKind::Convert(operand) => self.cast(id, *operand),
            ExprKind::Assign(place, value) => self.assign(id, place, *value, true),
            ExprKind::Update(update) => self.update(id, update, true),
            ExprKind::Conditional(condition, then, otherwise) => {
                let condition = self.condition(*condition);
                let (then, otherwise) = (self.expr(*then), self.expr(*otherwise));
                self.choose(ty, condition, then, otherwise)
            }
            ExprKind::Comma(first, second) => self.effect(*first).then(self.expr(*second)),
            ExprKind::Vector(parts) => {
                let parts = self.exprs(parts);
                self.vector(ty, &parts)
            }
            ExprKind::Call(function, arguments) => self.call(*function, arguments),
            ExprKind::Builtin(builtin, arguments) => self.builtin(id, builtin, arguments),
            ExprKind::Statements(body, value) => self.statement_expression(body, *value),
        }
    }

    pub fn exprs(&mut self, ids: &[ExprId]) -> Vec<Code> {
        ids.iter().map(|&id| self.expr(id)).collect()
    }

    /// An expression whose value is not used.
    pub fn effect(&mut self, id: ExprId) -> Code {
        match &self.unit[id].kind {
            _ if self.evaluated(id).is_some() => self.expr(id),
            ExprKind::Assign(place, value) => self.assign(id, place, *value, false),
            ExprKind::Update(update) => self.update(id, update, false),
            ExprKind::Comma(first, second) => self.effect(*first).then(self.effect(*second)),
            _ => self.expr(id),
        }
    }

    /// An expression that decides a branch.
    pub fn condition(&mut self, id: ExprId) -> Code {
        let value = self.expr(id);
        match self.unit.type_of(id) {
            Type::Pointer(_) if self.is_guarding() => {
                let tag = value.postfix(".window.tag");
                self.hidden_uint(tag.binary(BinaryOp::And, Code::atom("CLASP_SET")))
            }
            _ => self.hidden(self.unit[id].ty, value),
        }
    }

    /// `condition ? then : otherwise`, which C would promote.
    pub fn choose(&self, ty: TypeId, condition: Code, then: Code, otherwise: Code) -> Code {
        let chosen = condition.choose(then, otherwise);
        match self.unit.types.lanes(ty) {
            Some((scalar, 1)) if scalar.size() < 4 => chosen.cast(&self.type_name(ty)),
            _ => chosen,
        }
    }

    pub fn vector(&self, ty: TypeId, parts: &[Code]) -> Code {
        let text = format!("({})({})", self.type_name(ty), list(parts));
        Code::new(Level::Prefix, text)
    }

    fn integer(&mut self, value: i128, ty: TypeId) -> Code {
        match self.unit.types.lanes(ty) {
            Some((scalar, 1)) => literal(value, scalar),
            Some((scalar, _)) => self.vector(ty, &[literal(value, scalar)]),
            None if self.unit.types[ty] == Type::Sampler => {
                self.sampler(literal(value, Scalar::Int))
            }
            None => literal(value, Scalar::Int),
        }
    }

    /// `left - right`. C's own has no result if they are not a whole number of elements apart.
    fn difference(&mut self, left: ExprId, right: ExprId) -> Code {
        let pointee = self.unit.types.pointee(self.unit[left].ty);
        let (left, right) = (self.expr(left), self.expr(right));
        match pointee.filter(|to| self.frame.function.is_some() && self.layouts.of(to.ty).size > 1)
        {
            Some(to) => {
                let bytes = format!("{}char *", qualifier(to.space));
                (left
                    .cast(&bytes)
                    .binary(BinaryOp::Subtract, right.cast(&bytes)))
                .binary(BinaryOp::Divide, self.size_of(to.ty).cast("ptrdiff_t"))
            }
            None => left.binary(BinaryOp::Subtract, right),
        }
    }

    fn cast(&mut self, id: ExprId, operand: ExprId) -> Code {
        let (from, to) = (self.unit[operand].ty, self.unit[id].ty);
        if let ExprKind::Int(_) = self.unit[operand].kind
            && let Some(value) = self.unit.literal(id)
        {
            return self.integer(value, to);
        }
        let value = match self.unit.types[to] {
            Type::Void => self.effect(operand),
            Type::Scalar(Scalar::Bool) => self.condition(operand),
            _ => self.expr(operand),
        };
        self.convert(id, value, from, to)
    }

    /// Converts `value` for the expression `id`.
    pub fn convert(&mut self, id: ExprId, value: Code, from: TypeId, to: TypeId) -> Code {
        let types = &self.unit.types;
        match (types.lanes(from), types.lanes(to), types[to]) {
            (_, _, Type::Void) => value.cast("void"),
            _ if from == to => value,
            (Some(from), Some(to), _) if from == to => value,
            (_, _, Type::Scalar(Scalar::Bool)) => truth(value),
            (Some((_, 1)), _, Type::Vector(..)) => self.vector(to, &[value]),
            (Some((source, 1)), Some((target, 1)), _)
                if source.is_float() && !target.is_float() && self.must_define(id) =>
            {
                Code::call(&format!("convert_{}_sat", target.name()), &[value])
            }
            (_, _, Type::Sampler) => self.sampler(value),
            // Only a zero converts to an event, and a plain one cannot be assigned.
            (_, _, Type::Event) => self.zero(to),
            (_, _, Type::Atomic(_) | Type::AtomicFlag) => value,
            _ => self.c_cast(value, to),
        }
    }

    /// A cast. One to a pointer occurs in a twin only within a constant, as in `offsetof`.
    fn c_cast(&self, value: Code, to: TypeId) -> Code {
        value.cast(&match self.unit.types.pointee(to) {
            Some(pointee) => self.declare_pointer(pointee, ""),
            None => self.type_name(to),
        })
    }

    /// The sampler with these flags, but with an addressing mode that stays inside the image.
    fn sampler(&mut self, flags: Code) -> Code {
        self.require("clasp_sampler", |_| {
            include_str!("support/sampler.cl").into()
        });
        Code::call("clasp_sampler", &[flags])
    }
}

/// A number as a `bool`.
pub(super) fn truth(value: Code) -> Code {
    let is_set = value.binary(CompareOp::NotEqual, Code::atom("0"));
    is_set.cast("uchar")
}
