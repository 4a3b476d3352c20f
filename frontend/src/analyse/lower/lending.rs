//! Escape analysis: which variables can still be followed although their address is taken.
//!
//! In `next(&seed)` the address is only *lent* if the helper does nothing with its parameter but
//! read and write what it points to, or lend it on. Once inlined, `*seed` is the variable itself.

use super::inlining::Outlined;
use crate::ir::{ExprId, ExprKind, FunctionId, Node, Place, Root, Step, Type, Unit, VariableId};

/// What a pointer expression plainly is.
pub enum Loan {
    /// `&variable`.
    Of(VariableId),
    /// The value of a pointer variable.
    From(VariableId),
}

impl Loan {
    /// Casts may add `const`, but not take it away or change the type.
    pub fn in_expr(unit: &Unit, pointer: ExprId) -> Option<Self> {
        let source = &unit[unit.without_conversions(pointer)];
        let (loan, lent) = match &source.kind {
            ExprKind::Address(place) => (Self::Of(whole_variable(place)?), place.ty),
            ExprKind::Load(place) => (
                Self::From(whole_variable(place)?),
                unit.types.pointee(source.ty)?,
            ),
            _ => return None,
        };
        let pointee = unit.types.pointee(unit[pointer].ty)?;
        (pointee.ty == lent.ty && (pointee.is_const || !lent.is_const)).then_some(loan)
    }
}

fn whole_variable(place: &Place) -> Option<VariableId> {
    match place.root {
        Root::Variable(variable) if place.path.is_empty() => Some(variable),
        _ => None,
    }
}

/// For each variable, whether a pointer that is not followed can reach its cells.
pub fn addressed(unit: &Unit, functions: &[FunctionId], outlined: &[Outlined]) -> Vec<bool> {
    let mut addressed = vec![false; unit.variables.len()];
    // The pointer variables that do more than borrow.
    let mut keeps = vec![false; unit.variables.len()];
    for parameter in outlined.iter().flat_map(|it| &unit[it.function].parameters) {
        keeps[parameter.0 as usize] = true;
    }
    // For each expression, the last pass in which its parent only borrowed it.
    let mut borrowed = vec![0; unit.exprs.len()];
    for pass in 1.. {
        let mut is_stable = true;
        let mut visit = |node| {
            let Node::Expr(expr) = node else { return };
            let (kind, is_borrowed) = (&unit[expr].kind, borrowed[expr.0 as usize] == pass);
            let mut borrow = |pointer| {
                if Loan::in_expr(unit, pointer).is_some() {
                    borrowed[unit.without_conversions(pointer).0 as usize] = pass;
                }
            };
            if let ExprKind::Call(function, arguments) = kind {
                for (parameter, argument) in unit[*function].parameters.iter().zip(arguments) {
                    if !keeps[parameter.0 as usize] {
                        borrow(*argument);
                    }
                }
            }
            let Some(place) = kind.place() else { return };
            let exposes = matches!(kind, ExprKind::Address(_)) && !is_confined_array(unit, place);
            match place.root {
                Root::Deref(pointer) if !exposes => borrow(pointer),
                Root::Variable(variable) => {
                    let variable = variable.0 as usize;
                    addressed[variable] |= exposes && !is_borrowed;
                    if exposes || !is_borrowed {
                        is_stable &= std::mem::replace(&mut keeps[variable], true);
                    }
                }
                _ => {}
            }
        };
        for function in functions.iter().rev() {
            unit.walk(
                unit[*function].body.as_deref().unwrap_or_default(),
                &mut visit,
            );
        }
        if is_stable {
            break;
        }
    }
    addressed
}

/// A pointer that is confined to an array member reaches only cells that lie in memory anyway.
fn is_confined_array(unit: &Unit, place: &Place) -> bool {
    matches!(unit.types[place.ty.ty], Type::Array(..))
        && matches!(place.path.last(), Some(Step::Member(record, index)) if unit.types.confines(*record, *index))
}
