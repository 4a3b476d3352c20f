//! Reads the values of the names at program scope.

use std::collections::HashSet;

use super::names::Entity;
use super::{Checker, Value};
use crate::constants::NamedConstant;
use crate::lex::Symbols;
use crate::options::Options;
use crate::parse::Piece;

/// The constants of unnamed enums and the constant scalars, in order. Declarations with errors are
/// left out, and so is whatever depends on them.
pub(crate) fn named_constants(
    pieces: impl Iterator<Item = Piece>,
    symbols: &Symbols,
    options: &Options,
) -> Vec<NamedConstant> {
    let mut checker = Checker::new(symbols, &[], options);
    // Nobody reads these errors, so no time goes into their suggestions.
    checker.excused.fill(true);
    for piece in pieces.filter(|piece| piece.errors.is_empty()) {
        if let Some(external) = &piece.external {
            checker.external(external);
        }
    }
    let (unit, names) = (&checker.unit, &checker.names);
    let unnamed = (unit.types.enums.iter()).filter(|it| it.tag.is_none() && it.alias.is_none());
    let unnamed: HashSet<&str> = (unnamed.flat_map(|it| &it.constants))
        .map(|(name, _)| name.as_str())
        .collect();
    let mut seen = HashSet::new();
    let declared = names.names().into_iter().rev();
    let constants = declared.filter(|&symbol| seen.insert(symbol));
    let constants = constants.filter_map(|symbol| {
        let (meaning, name) = (names.get(symbol)?, symbols.text(symbol));
        let (scalar, value) = match meaning.entity {
            Entity::Constant(value, scalar) if unnamed.contains(name) => {
                (scalar, Value::Int(value))
            }
            Entity::Variable(id) => (
                unit.types.lanes(unit[id].ty.ty)?.0,
                checker.variables[id.0 as usize].value?,
            ),
            _ => return None,
        };
        Some(NamedConstant {
            name: name.to_owned(),
            span: meaning.span,
            scalar,
            value,
        })
    });
    constants.collect()
}
