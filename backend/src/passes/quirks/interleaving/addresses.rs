//! Value numbering, to tell which addresses are a constant apart, and what their strides are.

use std::collections::HashMap;

use clasp_frontend::ir::{BinaryOp, Effect, Extent, Type, TypeId};

use super::strides::{Axes, Strides};
use crate::lir::{Expr, ExprKind, Function, Module, Place, Root, Stmt, StmtKind, VarId};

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
    axes: &'a Axes,
    /// The strides of each unknown.
    strides: Vec<Strides>,
    /// The unknowns that only a launch gives a value, each with the one that it has if all arguments are 1.
    arguments: HashMap<usize, i128>,
}

impl<'a> Addresses<'a> {
    pub fn new(module: &'a Module, axes: &'a Axes) -> Self {
        Addresses {
            module,
            registers: HashMap::new(),
            numbers: HashMap::new(),
            axes,
            strides: vec![Strides::UNIFORM],
            arguments: HashMap::new(),
        }
    }

    /// Gives a register a value, or one that is not known.
    pub fn set(&mut self, var: VarId, value: Option<&Expr>) -> Value {
        let value = match value {
            Some(value) => self.of(value),
            None => self.unknown(self.axes.of(var)),
        };
        self.registers.insert(var, value);
        value
    }

    pub fn enter(&mut self, function: &Function) {
        for &var in function.parameters.iter().filter(|_| function.is_entry()) {
            let base = self.unknown(Strides::UNIFORM).base;
            self.registers.insert(var, Value { base, offset: 0 });
            self.arguments
                .extend(self.axes.is_argument(var).then_some((base, 1)));
        }
    }

    /// Adds the same unknown amount to a register in all work-items.
    pub fn advance(&mut self, var: VarId) {
        let old = self.of(&self.module.read(var));
        let new = self.unknown(self.strides(old));
        self.registers.insert(var, new);
    }

    pub fn strides(&self, value: Value) -> Strides {
        self.strides[value.base]
    }

    pub fn forget_all(&mut self) {
        self.registers = HashMap::new();
    }

    /// The start and the size of what a load, a store, `vload` or `vstore` reaches.
    pub fn reached_by(&mut self, stmt: &Stmt) -> Option<(Value, i128)> {
        let mut bytes = None;
        stmt.places(&mut |place| bytes = Some(self.locate(place)));
        if let (StmtKind::Call(call), Some(builtin)) = (&stmt.kind, stmt.builtin())
            && let [access] = &builtin.accesses[..]
            && let Extent::Indexed {
                index,
                stride,
                size,
                ..
            } = access.extent
        {
            let ty = call.arguments[access.pointer].ty;
            let [pointer, index] = [access.pointer, index].map(|at| self.of(&call.arguments[at]));
            let moved = self.scaled(index, stride.into(), ty);
            bytes = Some((self.sum(pointer, moved, ty), size.into()));
        }
        bytes
    }

    /// Where a place starts, or the vector that it takes lanes of, and how many bytes that has.
    pub fn locate(&mut self, place: &Place) -> (Value, i128) {
        let types = &self.module.types;
        let (mut at, mut ty) = match &place.root {
            &Root::Var(var) => (
                self.number(Recipe::Address(var), Strides::UNIFORM),
                self.module[var].ty.ty,
            ),
            Root::Deref { pointer, .. } => {
                let to = types.pointee(pointer.ty).expect("it is a pointer");
                (self.of(pointer), to.ty)
            }
            Root::Value(_) | Root::String(_) => (self.unknown(Strides::UNIFORM), place.ty.ty),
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
                Value { base, offset } => {
                    let operands = vec![Value { base, offset: 0 }];
                    let converted = self.linear(
                        "convert",
                        ty,
                        operands,
                        self.strides[base],
                        self.arguments.get(&base).copied(),
                    );
                    Value {
                        offset,
                        ..converted
                    }
                }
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
                    (BinaryOp::Multiply, ..) => match self.at_one(a).or(self.at_one(b)) {
                        Some(factor) => {
                            let strides = self.strides(a).plus(self.strides(b)).times(factor);
                            self.linear("product", ty, vec![a, b], strides, None)
                        }
                        None => self.operation("product", ty, vec![a, b]),
                    },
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
                let value = match Strides::of_id(expr) {
                    Some(strides) => self.linear(&builtin.name, ty, operands, strides, None),
                    None => self.operation(&builtin.name, ty, operands),
                };
                self.arguments
                    .extend(self.axes.is_free_size(expr).then_some((value.base, 1)));
                value
            }
            _ => self.unknown(self.axes.of_expr(expr)),
        }
    }

    fn sum(&mut self, a: Value, b: Value, ty: TypeId) -> Value {
        let base = match [a.base, b.base] {
            [ZERO, base] | [base, ZERO] => base,
            bases => {
                let operands @ [a, b] = bases.map(|base| Value { base, offset: 0 });
                let strides = self.strides(a).plus(self.strides(b));
                let at_one = self.at_one(a).zip(self.at_one(b)).map(|(a, b)| a + b);
                self.linear("sum", ty, operands.into(), strides, at_one)
                    .base
            }
        };
        let offset = a.offset + b.offset;
        Value { base, offset }
    }

    fn scaled(&mut self, Value { base, offset }: Value, factor: i128, ty: TypeId) -> Value {
        let operands = [(base, 0), (ZERO, factor)].map(|(base, offset)| Value { base, offset });
        let base = match base {
            ZERO => ZERO,
            _ => {
                let strides = self.strides[base].times(factor);
                let at_one = self.arguments.get(&base).map(|it| it * factor);
                self.linear("product", ty, operands.into(), strides, at_one)
                    .base
            }
        };
        let offset = offset * factor;
        Value { base, offset }
    }

    fn operation(&mut self, name: &str, ty: TypeId, operands: Vec<Value>) -> Value {
        let all = operands.iter().map(|&it| self.strides(it));
        let strides = all.fold(Strides::UNIFORM, Strides::mixed);
        self.number(Recipe::Operation(name.to_owned(), ty, operands), strides)
    }

    /// An operation whose strides are known, and perhaps its value if all arguments are 1.
    fn linear(
        &mut self,
        name: &str,
        ty: TypeId,
        operands: Vec<Value>,
        strides: Strides,
        at_one: Option<i128>,
    ) -> Value {
        let value = self.number(Recipe::Operation(name.to_owned(), ty, operands), strides);
        let at_one = at_one.filter(|it| it.abs() < MOST_OFFSET);
        self.arguments.extend(at_one.map(|it| (value.base, it)));
        value
    }

    fn at_one(&self, value: Value) -> Option<i128> {
        Some(self.arguments.get(&value.base)? + value.offset)
    }

    fn number(&mut self, recipe: Recipe, strides: Strides) -> Value {
        let new = self.unknown(strides).base;
        let base = *self.numbers.entry(recipe).or_insert(new);
        Value { base, offset: 0 }
    }

    fn unknown(&mut self, strides: Strides) -> Value {
        self.strides.push(strides);
        Value {
            base: self.strides.len() - 1,
            offset: 0,
        }
    }
}
