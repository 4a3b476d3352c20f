//! Keeps the compiler from seeing that a value comes from padding.
//!
//! It takes such a value to be unset, and may delete a bounds test on the way to its use. So where
//! bytes are taken for another type, the pointer or the value passes through a volatile variable.

use super::code::Code;
use super::printer::Printer;
use crate::ir::{ExprId, ExprKind, Place, Qualified, Space, Step, Type, TypeId, Types, Unit};

impl Printer<'_> {
    /// `value`, which is the text of `id`, hidden if it may lead to padding.
    pub fn hiding_padding(&mut self, id: ExprId, value: Code) -> Code {
        match may_show_padding(self.unit, id) && self.frame.function.is_some() {
            true => self.opaque_object(self.unit[id].ty, value),
            false => value,
        }
    }
}

fn may_show_padding(unit: &Unit, id: ExprId) -> bool {
    let types = &unit.types;
    let overlays_padding = |place: &Place| {
        let is_culprit = |step: &Step| {
            matches!(*step, Step::Member(record, _)
                if types[record].is_union && has_padding(types, Type::Record(record)))
        };
        !is_input(place.ty) && place.path.iter().any(is_culprit)
    };
    match &unit[id].kind {
        ExprKind::Convert(_) => unit.pointer_cast(id).is_some_and(|(from, to)| {
            let is_padded = |side: Qualified| has_padding(types, types[side.ty]);
            from.ty != to.ty
                && !(is_input(from) && is_input(to))
                && (is_padded(from) || is_padded(to))
        }),
        ExprKind::Load(place) | ExprKind::Address(place) => overlays_padding(place),
        ExprKind::Update(update) => overlays_padding(&update.place),
        _ => false,
    }
}

/// The compiler knows nothing of the bytes that come from the host.
fn is_input(memory: Qualified) -> bool {
    memory.space == Space::Constant || (memory.space == Space::Global && memory.is_const)
}

/// Whether giving a value to an object of this type may leave some of its bytes unset.
fn has_padding(types: &Types, ty: Type) -> bool {
    let has_own = |ty| match ty {
        Type::Vector(_, lanes) => lanes == 3,
        Type::Record(id) => {
            let record = &types[id];
            let sizes = (record.members.iter()).map(|member| types.layout(member.ty).size);
            let filled = match record.is_union {
                true => sizes.min().unwrap_or(0),
                false => sizes.sum(),
            };
            record.layout.is_some_and(|layout| filled < layout.size)
        }
        _ => false,
    };
    let holds = |part: TypeId| types.contains(part, has_own);
    has_own(ty)
        || match ty {
            Type::Array(element, _) => holds(element),
            Type::Record(id) => types[id].members.iter().any(|member| holds(member.ty)),
            _ => false,
        }
}
