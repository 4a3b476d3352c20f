//! Value numbering, to tell which addresses are a constant apart.

use std::collections::HashMap;

use clasp_frontend::ir::{BinaryOp, Effect, Type, TypeId};

use crate::lir::{Expr, ExprKind, Module, Place, Root, VarId};

/// Offsets stay below this, so that two which differ do so in 32 bits as well.
const MOST_OFFSET: i128 = 1 << 30;

/// The unknown with the number `base`, plus `offset`. That of a pointer is in bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value {
    pub base: usize,
    pub offset: i128,
}

/// The base of the constants.
const ZERO: usize = 0;

/// How an unknown is made. Equal recipes make equal values.
#[derive(PartialEq, Eq, Hash)]
enum Recipe {
    Address(VarId),
    Operation(String, TypeId, Vec<Value>),
}

pub struct Addresses<'a> {
    module: &'a Module,
    registers: HashMap<VarId, Value>,
    numbers: HashMap<Recipe, usize>,
    count: usize,
}

impl<'a> Addresses<'a> {
    pub fn new(module: &'a Module) -> Self {
        Addresses {
            module,
            registers: HashMap::new(),
            numbers: HashMap::new(),
            count: ZERO,
        }
    }

    /// Gives a register a value, or one that is not known.
    pub fn set(&mut self, var: VarId, value: Option<&Expr>) -> Value {
        let value = match value {
            Some(value) => self.of(value),
            None => self.unknown(),
        };
        self.registers.insert(var, value);
        value
    }

    pub fn forget_all(&mut self) {
        self.registers = HashMap::new();
    }

    /// Where a place starts, or the vector that it takes lanes of, and how many bytes that has.
    pub fn locate(&mut self, place: &Place) -> (Value, i128) {
        let types = &self.module.types;
        let (mut at, mut ty) = match &place.root {
            &Root::Var(var) => (self.number(Recipe::Address(var)), self.module[var].ty.ty),
            Root::Deref { pointer, .. } => {
                let to = types.pointee(pointer.ty).expect("it is a pointer");
                (self.of(pointer), to.ty)
            }
            Root::Value(_) | Root::String(_) => (self.unknown(), place.ty.ty),
        };
        for &(record, index) in &place.members {
            let member = &types[record].members[index];
            (at.offset, ty) = (at.offset + i128::from(member.offset), member.ty);
        }
        (at, types.layout(ty).size.into())
    }

    fn of(&mut self, expr: &Expr) -> Value {
        let value = self.unbounded(expr);
        let is_pointer = self.module.types.pointee(expr.ty).is_some();
        let is_exact = value.offset.abs() < MOST_OFFSET && (is_pointer || self.is_wide(expr.ty));
        match is_exact {
            true => value,
            false => self.operation("wrap", expr.ty, vec![value]),
        }
    }

    /// Whether `ty` is an integer that takes any two small offsets to different values.
    fn is_wide(&self, ty: TypeId) -> bool {
        matches!(self.module.types[ty], Type::Scalar(it) if !it.is_float() && it.size() >= 4)
    }

    fn unbounded(&mut self, expr: &Expr) -> Value {
        let (types, ty) = (&self.module.types, expr.ty);
        if let Some(var) = expr.register() {
            let known = self.registers.get(&var).copied();
            return known.unwrap_or_else(|| self.set(var, None));
        }
        match &expr.kind {
            &ExprKind::Int(offset) => Value { base: ZERO, offset },
            ExprKind::Address(place) => self.locate(place).0,
            ExprKind::Convert(operand) => match self.of(operand) {
                value if value.base == ZERO || types.pointee(operand.ty).is_some() => value,
                Value { base, offset } => Value {
                    offset,
                    ..self.operation("convert", ty, vec![Value { base, offset: 0 }])
                },
            },
            ExprKind::Offset(op, both) => {
                let to = types.pointee(ty).expect("it is a pointer");
                let size = i128::from(types.layout(to.ty).size);
                let [pointer, count] = [0, 1].map(|side| self.of(&both[side]));
                let bytes = self.scaled(count, if *op == BinaryOp::Add { size } else { -size }, ty);
                self.sum(pointer, bytes, ty)
            }
            ExprKind::Binary(op, _, both) if self.is_wide(ty) => {
                let [a, b] = [0, 1].map(|side| self.of(&both[side]));
                match (op, a.base, b.base) {
                    (BinaryOp::Add, ..) => self.sum(a, b, ty),
                    (BinaryOp::Subtract, ..) => {
                        let negated = self.scaled(b, -1, ty);
                        self.sum(a, negated, ty)
                    }
                    (BinaryOp::Multiply, _, ZERO) => self.scaled(a, b.offset, ty),
                    (BinaryOp::Multiply, ZERO, _) => self.scaled(b, a.offset, ty),
                    (BinaryOp::ShiftLeft, _, ZERO) if (0..31).contains(&b.offset) => {
                        self.scaled(a, 1 << b.offset, ty)
                    }
                    _ => self.operation(&format!("{op:?}"), ty, vec![a, b]),
                }
            }
            ExprKind::Builtin(builtin, arguments)
                if matches!(builtin.effect, Effect::Pure | Effect::Query(_)) =>
            {
                let operands = arguments.iter().map(|it| self.of(it)).collect();
                self.operation(&builtin.name, ty, operands)
            }
            _ => self.unknown(),
        }
    }

    fn sum(&mut self, a: Value, b: Value, ty: TypeId) -> Value {
        let base = match [a.base, b.base] {
            [ZERO, base] | [base, ZERO] => base,
            bases => {
                let operands = bases.map(|base| Value { base, offset: 0 });
                self.operation("sum", ty, operands.into()).base
            }
        };
        let offset = a.offset + b.offset;
        Value { base, offset }
    }

    fn scaled(&mut self, Value { base, offset }: Value, factor: i128, ty: TypeId) -> Value {
        let operands = [(base, 0), (ZERO, factor)].map(|(base, offset)| Value { base, offset });
        let base = match base {
            ZERO => ZERO,
            _ => self.operation("product", ty, operands.into()).base,
        };
        let offset = offset * factor;
        Value { base, offset }
    }

    fn operation(&mut self, name: &str, ty: TypeId, operands: Vec<Value>) -> Value {
        self.number(Recipe::Operation(name.to_owned(), ty, operands))
    }

    fn number(&mut self, recipe: Recipe) -> Value {
        let new = self.unknown().base;
        let base = *self.numbers.entry(recipe).or_insert(new);
        Value { base, offset: 0 }
    }

    fn unknown(&mut self) -> Value {
        self.count += 1;
        Value {
            base: self.count,
            offset: 0,
        }
    }
}
