//! The range of the integers in a table of literals.

use crate::ir::{ExprId, ExprKind, Initializer, Scalar, Type, Unit, Variable};

/// The lane type of an array that literals initialise, and the range of its values. Zero is
/// always in it: that is what the rest of the array holds, and what a guarded read gives.
pub fn range(unit: &Unit, variable: &Variable) -> Option<(Scalar, i128, i128)> {
    let mut element = variable.ty.ty;
    while let Type::Array(inner, _) = unit.types[element] {
        element = inner;
    }
    // The fourth lane of three is padding, and may hold anything.
    let (scalar, _) = unit
        .types
        .lanes(element)
        .filter(|(_, lanes)| *lanes != 3 && element != variable.ty.ty)?;
    let mut range = (0, 0);
    include(unit, variable.initializer.as_ref()?, &mut range)?;
    Some((scalar, range.0, range.1))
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
    let value = unit.literal(value)?;
    *range = (range.0.min(value), range.1.max(value));
    Some(())
}
