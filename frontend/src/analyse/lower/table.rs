//! The integers in a table of literals.

use crate::analyse::slice::Table;
use crate::ir::{ExprId, ExprKind, Initializer, Scalar, Type, TypeId, Types, Unit, Variable};

/// The most integers of a table that are known one by one.
const MAX_ENTRIES: u64 = 1024;

/// The table that a variable is, if literals initialise it.
pub fn of(unit: &Unit, variable: &Variable) -> Option<Table> {
    let (ty, initializer) = (variable.ty.ty, variable.initializer.as_ref()?);
    let is_array = matches!(unit.types[ty], Type::Array(..));
    let element = only_scalar(&unit.types, ty).filter(|_| is_array)?;
    let mut range = (0, 0);
    include(unit, initializer, &mut range)?;
    let count = unit.types.layout(ty).size / element.size();
    let mut entries = vec![0; count.min(MAX_ENTRIES) as usize];
    if count > MAX_ENTRIES || fill(unit, ty, initializer, &mut entries, element).is_none() {
        entries = Vec::new();
    }
    Some(Table {
        element,
        range,
        entries,
    })
}

/// Writes the integers of a value of type `ty` over `entries`, which are just as many.
fn fill(
    unit: &Unit,
    ty: TypeId,
    initializer: &Initializer,
    entries: &mut [i128],
    element: Scalar,
) -> Option<()> {
    let types = &unit.types;
    let parts = match (initializer, &mut *entries) {
        (Initializer::Parts(parts), _) => parts,
        (Initializer::Value(value), [only]) => return folded(unit, *value).map(|it| *only = it),
        _ => return None,
    };
    entries.fill(0);
    parts.iter().try_for_each(|(position, part)| {
        let (ty, offset) = match types[ty] {
            Type::Array(each, _) => (each, *position * types.layout(each).size),
            Type::Record(record) => {
                let member = &types[record].members[*position as usize];
                (member.ty, member.offset)
            }
            _ => return None,
        };
        let [first, end] = [0, types.layout(ty).size].map(|it| (offset + it) / element.size());
        let own = entries.get_mut(first as usize..end as usize)?;
        fill(unit, ty, part, own, element)
    })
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
