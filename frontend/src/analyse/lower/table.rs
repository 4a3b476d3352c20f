//! The range of the integers in a table of literals.

use crate::ir::{ExprId, ExprKind, Initializer, Scalar, Type, TypeId, Types, Unit, Variable};

/// The lane type of an array that literals initialise, and the range of its values. Zero is
/// always in it: that is what the rest of the array holds, and what a guarded read gives.
pub fn range(unit: &Unit, variable: &Variable) -> Option<(Scalar, i128, i128)> {
    let is_array = matches!(unit.types[variable.ty.ty], Type::Array(..));
    let scalar = only_scalar(&unit.types, variable.ty.ty).filter(|_| is_array)?;
    let mut range = (0, 0);
    include(unit, variable.initializer.as_ref()?, &mut range)?;
    Some((scalar, range.0, range.1))
}

/// The one type of all numbers in a value, if they fill it. Padding may hold anything.
fn only_scalar(types: &Types, ty: TypeId) -> Option<Scalar> {
    let element = types.innermost(ty);
    let Type::Record(record) = types[element] else {
        let (scalar, _) = types.lanes(element).filter(|(_, lanes)| *lanes != 3)?;
        return Some(scalar);
    };
    let members = &types[record].members;
    let of = |ty| types.lanes(ty).and_then(|_| only_scalar(types, ty));
    let scalar = of(types.innermost(members.first()?.ty))?;
    let bytes: u64 = members.iter().map(|it| types.layout(it.ty).size).sum();
    let is_filled = !types[record].is_union && bytes == types.layout(element).size;
    let is_alike = members
        .iter()
        .all(|it| of(types.innermost(it.ty)) == Some(scalar));
    (is_filled && is_alike).then_some(scalar)
}

/// Whether an initializer is a plain number, which has no effect and needs no steps.
pub fn is_literal(unit: &Unit, initializer: &Initializer) -> bool {
    let Initializer::Value(value) = initializer else {
        return false;
    };
    matches!(
        unit[unit.without_conversions(*value)].kind,
        ExprKind::Int(_) | ExprKind::Float(_)
    )
}

fn include(unit: &Unit, initializer: &Initializer, range: &mut (i128, i128)) -> Option<()> {
    match initializer {
        Initializer::Value(value) => include_value(unit, *value, range),
        Initializer::Parts(parts) => parts
            .iter()
            .try_for_each(|(_, part)| include(unit, part, range)),
    }
}

fn include_value(unit: &Unit, value: ExprId, range: &mut (i128, i128)) -> Option<()> {
    if let ExprKind::Vector(lanes) = &unit[value].kind {
        return lanes
            .iter()
            .try_for_each(|lane| include_value(unit, *lane, range));
    }
    let value = folded(unit, value)?;
    *range = (range.0.min(value), range.1.max(value));
    Some(())
}

/// The value of an integer that is made of literals, as macros often leave it.
fn folded(unit: &Unit, value: ExprId) -> Option<i128> {
    let scalar = match unit.types.lanes(unit[value].ty)? {
        (scalar, 1) if !scalar.is_float() && scalar != Scalar::Bool => scalar,
        _ => return unit.literal(value),
    };
    match unit[value].kind {
        ExprKind::Binary(op, a, b) => op.apply(scalar, folded(unit, a)?, folded(unit, b)?),
        ExprKind::Convert(operand) => Some(scalar.wrap(folded(unit, operand)?)),
        _ => unit.literal(value),
    }
}
