//! Integers and pointers as affine functions of the number of a loop's round.

use std::collections::{HashMap, HashSet};

use clasp_frontend::ir::{BinaryOp, CompareOp, Effect, Scalar, Type, TypeId, UnaryOp};

use crate::lir::{Expr, ExprKind, Module, Place, Root, Routine, VarId};

/// The most operations in a value that is followed. Each use of a variable copies its expression.
const MAX_OPERATIONS: usize = 96;

/// The value `start + slope * round`, which wraps around in its type.
///
/// All its expressions are to be computed before the loop.
#[derive(Clone)]
pub struct Affine {
    pub start: Expr,
    /// A `long`, or `None` if the value never changes. That of a pointer is in bytes.
    pub slope: Option<Expr>,
    /// What must hold for this to be the value.
    pub needs: Vec<Need>,
}

#[derive(Clone)]
pub enum Need {
    /// An integer of at most 32 bits, with this start and a slope as wide, does not wrap around.
    NoWrap(Expr, Expr),
    /// This `long` fits an `int`, so that no number of rounds can make it overflow.
    Small(Expr),
}

impl Affine {
    pub fn fixed(start: Expr) -> Self {
        Affine {
            start,
            slope: None,
            needs: Vec::new(),
        }
    }
}

impl Need {
    /// Whether it holds up to the round with the number `last`, a `long` of at most 2^31.
    pub fn holds(self, module: &mut Module, last: &Expr) -> Expr {
        let (value, scalar) = match self {
            Need::Small(value) => (value, Scalar::Int),
            Need::NoWrap(start, slope) => {
                let scalar = integer(module, start.ty).expect("it is an integer");
                let moved = fold(module, slope, BinaryOp::Multiply, last.clone());
                (start.convert(last.ty).binary(BinaryOp::Add, moved), scalar)
            }
        };
        let narrowed = value.clone().convert(module.scalar(scalar));
        module.compare(narrowed.convert(value.ty), CompareOp::Equal, value)
    }
}

/// The type of a single integer that wraps around, which a `bool` does not.
pub fn integer(module: &Module, ty: TypeId) -> Option<Scalar> {
    match module.types[ty] {
        Type::Scalar(scalar) if !scalar.is_float() && scalar != Scalar::Bool => Some(scalar),
        _ => None,
    }
}

/// The slope nearest to zero that moves an integer of type `ty` in the same way.
pub fn reduced(module: &mut Module, slope: Expr, ty: TypeId) -> Expr {
    let own = Scalar::integer(module.types.layout(ty).size, true);
    match slope.literal() {
        Some(value) => module.int(own.wrap(value), Scalar::Long),
        None => (slope.convert(module.scalar(own))).convert(module.scalar(Scalar::Long)),
    }
}

/// An operator on two integers as `long`s. Most slopes are constants, and this keeps them so.
fn fold(module: &mut Module, left: Expr, op: BinaryOp, right: Expr) -> Expr {
    let value = |expr: &Expr| match expr.kind {
        ExprKind::Convert(ref inner) => Some(integer(module, expr.ty)?.wrap(inner.literal()?)),
        _ => expr.literal(),
    };
    let [a, b] = [&left, &right].map(|it| value(it).map(|it| Scalar::Long.wrap(it)));
    let long = module.scalar(Scalar::Long);
    let result = match (a, op, b) {
        (Some(a), BinaryOp::Add, Some(b)) => a + b,
        (Some(a), BinaryOp::Subtract, Some(b)) => a - b,
        (Some(a), BinaryOp::Multiply, Some(b)) => a * b,
        (Some(0), BinaryOp::Add, _) | (Some(1), BinaryOp::Multiply, _) => {
            return right.convert(long);
        }
        (_, BinaryOp::Add, Some(0)) => return left.convert(long),
        _ => return left.convert(long).binary(op, right.convert(long)),
    };
    module.int(Scalar::Long.wrap(result), Scalar::Long)
}

/// What the registers hold at one point of a round.
pub struct Values<'a> {
    /// The variables that the loop declares or changes.
    pub changed: &'a HashSet<VarId>,
    /// Those of them that are followed.
    pub known: HashMap<VarId, Affine>,
}

impl Values<'_> {
    pub fn set(&mut self, var: VarId, value: Option<Affine>) {
        let is_small = |value: &Affine| {
            let mut operations = 8 * value.needs.len();
            for expr in value.slope.iter().chain([&value.start]) {
                expr.walk(&mut |_| operations += 1);
            }
            operations <= MAX_OPERATIONS
        };
        match value.filter(is_small) {
            Some(value) => self.known.insert(var, value),
            None => self.known.remove(&var),
        };
    }

    pub fn of(&self, module: &mut Module, expr: &Expr) -> Option<Affine> {
        is_repeatable(module, expr).then_some(())?;
        let root = expr.place().and_then(Place::variable);
        if root.is_some_and(|var| self.changed.contains(&var)) {
            return self.known.get(&expr.register()?).cloned();
        }
        let mut operands = Vec::new();
        expr.operands(&mut |operand| operands.push(self.of(module, operand)));
        let operands: Vec<Affine> = operands.into_iter().collect::<Option<_>>()?;

        let (mut start, mut starts) = (expr.clone(), operands.iter());
        start.operands_mut(&mut |operand| {
            *operand = starts.next().expect("each has a value").start.clone()
        });
        let mut value = Affine::fixed(start);
        if operands.iter().any(|operand| operand.slope.is_some()) {
            value.needs = operands.iter().flat_map(|it| it.needs.clone()).collect();
            value.slope = Some(slope(module, expr, &operands, &mut value.needs)?);
        }
        Some(value)
    }
}

/// Whether an operation surely gives the same result before the loop as within it. One on floats
/// may not, since a compiler may fuse it in only one place. Nor may a frozen value.
fn is_repeatable(module: &Module, expr: &Expr) -> bool {
    let is_exact = match module.types.lanes(expr.ty) {
        Some((scalar, _)) => !scalar.is_float(),
        // What holds a pointer has another size in the twin, and only a driver knows an event's.
        None => module.types.pointee(expr.ty).is_some_and(|to| {
            !(module.types).contains(to.ty, |ty| matches!(ty, Type::Pointer(_) | Type::Event))
        }),
    };
    is_exact
        && match &expr.kind {
            ExprKind::Freeze(_) => false,
            ExprKind::Builtin(builtin, _) => {
                matches!(builtin.effect, Effect::Pure | Effect::Query(_))
                    && builtin.domain.is_empty()
            }
            ExprKind::Routine(routine, _) => matches!(routine, Routine::Divide(_) | Routine::Abs),
            _ => true,
        }
}

/// The slope of an operation, some of whose operands have one.
fn slope(
    module: &mut Module,
    expr: &Expr,
    operands: &[Affine],
    needs: &mut Vec<Need>,
) -> Option<Expr> {
    let zero = module.int(0, Scalar::Long);
    let or_zero = |value: &Affine| value.slope.clone().unwrap_or(zero.clone());
    if let Some(to) = module.types.pointee(expr.ty) {
        let is_same_space = module.types.pointee(operands[0].start.ty)?.space == to.space;
        return match (&expr.kind, operands) {
            (ExprKind::Offset(op, _), [pointer, count]) => {
                let elements = converted(module, count, zero.ty, needs)?;
                if (elements.literal()).is_none_or(|count| i32::try_from(count).is_err()) {
                    needs.push(Need::Small(elements.clone()));
                }
                moved(module, or_zero(pointer), *op, elements, to.ty)
            }
            (ExprKind::Convert(_), [pointer]) if is_same_space => pointer.slope.clone(),
            // A pointer to a member may have a window of its own, but one to a row has not.
            (ExprKind::Address(place), [pointer])
                if matches!(place.root, Root::Deref { .. }) && place.members.is_empty() =>
            {
                pointer.slope.clone()
            }
            _ => None,
        };
    }
    let scalar = integer(module, expr.ty)?;
    let (slope, op, other) = match (&expr.kind, operands) {
        (ExprKind::Convert(_), [value]) => return converted(module, value, expr.ty, needs),
        (ExprKind::Unary(UnaryOp::Negate, ..), [value]) => {
            (zero.clone(), BinaryOp::Subtract, or_zero(value))
        }
        (&ExprKind::Binary(op, ..), [a, b]) => match (op, &a.slope, &b.slope) {
            (BinaryOp::Add | BinaryOp::Subtract, ..) => (or_zero(a), op, or_zero(b)),
            (BinaryOp::Multiply, _, None) => (or_zero(a), op, b.start.clone()),
            (BinaryOp::Multiply, None, _) => (or_zero(b), op, a.start.clone()),
            (BinaryOp::ShiftLeft, _, None) => {
                let factor = module.int(1, scalar).binary(op, b.start.clone());
                (or_zero(a), BinaryOp::Multiply, factor)
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(fold(module, slope, op, other))
}

/// A pointer's slope, once each round moves it by `count` more values of type `to`.
fn moved(module: &mut Module, slope: Expr, op: BinaryOp, count: Expr, to: TypeId) -> Option<Expr> {
    let size = i32::try_from(module.types.layout(to).size).ok()?;
    let size = module.int(size, Scalar::Long);
    let bytes = fold(module, count, BinaryOp::Multiply, size);
    Some(fold(module, slope, op, bytes))
}

/// The slope of an integer once it is converted to `ty`.
fn converted(
    module: &mut Module,
    value: &Affine,
    ty: TypeId,
    needs: &mut Vec<Need>,
) -> Option<Expr> {
    let Some(slope) = value.slope.clone() else {
        return Some(module.int(0, Scalar::Long));
    };
    if integer(module, value.start.ty)?.size() >= module.types.layout(ty).size {
        return Some(slope);
    }
    let slope = reduced(module, slope, value.start.ty);
    needs.push(Need::NoWrap(value.start.clone(), slope.clone()));
    Some(slope)
}

/// The slope of the variable `var`, if `next`, its value after a round, only adds something fixed.
pub fn increment(
    module: &mut Module,
    changed: &HashSet<VarId>,
    var: VarId,
    next: &Expr,
) -> Option<Expr> {
    let ty = module[var].ty.ty;
    let is_fixed = |expr: &Expr| {
        let mut is_fixed = true;
        expr.vars(&mut |var| is_fixed &= !changed.contains(&var));
        is_fixed
    };
    if next.register() == Some(var) {
        let is_pointer = module.types.pointee(ty).is_some();
        return (is_pointer || integer(module, ty).is_some()).then(|| module.int(0, Scalar::Long));
    }
    match (&next.kind, integer(module, ty)) {
        (ExprKind::Offset(op, both), None) if next.ty == ty && is_fixed(&both[1]) => {
            // A count of 64 bits may be so large that the guard gives the pointer up.
            let is_small = module.types.layout(both[1].ty).size <= 4
                || (both[1].literal()).is_some_and(|count| i32::try_from(count).is_ok());
            let to = module.types.pointee(ty).filter(|_| is_small)?;
            let slope = increment(module, changed, var, &both[0])?;
            moved(module, slope, *op, both[1].clone(), to.ty)
        }
        // A sum in a type that is no narrower has the same low bits.
        (_, Some(own)) if integer(module, next.ty)?.size() < own.size() => None,
        (ExprKind::Convert(operand), Some(_)) => increment(module, changed, var, operand),
        (ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), _, both), Some(_))
            if is_fixed(&both[1]) =>
        {
            let slope = increment(module, changed, var, &both[0])?;
            Some(fold(module, slope, *op, both[1].clone()))
        }
        _ => None,
    }
}
