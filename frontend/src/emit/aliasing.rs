//! Memory that is written as one type and read as another.
//!
//! A compiler takes such a read to miss the write. In private memory it then finds the value
//! unset, and may delete a bounds test on it. It allows for a union only where it sees one, and
//! the twin's pointers hide that. So in such a program, pointers are followed through a struct that
//! may alias anything.

use super::code::Code;
use super::printer::Printer;
use crate::ir::{
    Builtin, ExprId, ExprKind, Qualified, Scalar, Space, Step, Type, TypeId, Types, Unit,
};

/// The types that share their bytes with others.
#[derive(Default)]
pub(super) struct Puns {
    /// Through casts and unions, where the memory may be private.
    private: Vec<Type>,
    /// Through unions, anywhere.
    overlaid: Vec<Type>,
}

impl Puns {
    pub fn note(&mut self, unit: &Unit, expr: ExprId) {
        let types = &unit.types;
        match &unit[expr].kind {
            ExprKind::Convert(_) => {
                if let Some((from, to)) = unit.pointer_cast(expr)
                    && from.ty != to.ty
                    && may_be_private(from)
                {
                    include(&mut self.private, types, from.ty);
                    include(&mut self.private, types, to.ty);
                }
            }
            ExprKind::Address(place) => {
                let unions = place.path.iter().filter_map(|step| match *step {
                    Step::Member(record, _) if types[record].is_union => Some(&types[record]),
                    _ => None,
                });
                for member in unions.flat_map(|union| &union.members) {
                    include(&mut self.overlaid, types, member.ty);
                    if may_be_private(place.ty) {
                        include(&mut self.private, types, member.ty);
                    }
                }
            }
            _ => {}
        }
    }
}

impl Printer<'_> {
    /// Whether any pointer must be followed as one that may alias.
    pub fn has_puns(&self) -> bool {
        self.has_private_puns() || self.has_hidden_unions()
    }

    fn has_private_puns(&self) -> bool {
        self.reached.puns.private.len() > 1
    }

    fn has_hidden_unions(&self) -> bool {
        self.is_twin() && self.reached.puns.overlaid.len() > 1
    }

    /// The argument `id` of a built-in function, whose own reads know nothing of these structs.
    pub fn hiding_pun(&mut self, id: ExprId, builtin: &Builtin, pointer: Code) -> Code {
        let ty = self.unit[id].ty;
        match self.unit.types.pointee(ty) {
            Some(to)
                if builtin.name.starts_with("vload")
                    && may_be_private(to)
                    && self.has_private_puns() =>
            {
                self.opaque_object(ty, pointer)
            }
            _ => pointer,
        }
    }

    /// Whether what a pointer leads to may have been written as another type.
    pub fn may_alias(&self, pointee: Qualified) -> bool {
        let is_shared =
            (may_be_private(pointee) && self.has_private_puns()) || self.has_hidden_unions();
        // Where `half` is only a storage format, no struct can hold one.
        let has_class = class(&self.unit.types, pointee.ty).is_some_and(|class| {
            class != Type::Scalar(Scalar::Half) || self.reached.half_value.is_some()
        });
        is_shared && has_class && self.frame.function.is_some()
    }
}

fn may_be_private(memory: Qualified) -> bool {
    matches!(memory.space, Space::Private | Space::Generic)
}

fn include(classes: &mut Vec<Type>, types: &Types, ty: TypeId) {
    classes.extend(class(types, types.innermost(ty)).filter(|class| !classes.contains(class)));
}

/// What the compiler tells a type by. Bytes and vectors alias anything, and signs do not count.
fn class(types: &Types, ty: TypeId) -> Option<Type> {
    match (types[ty], types.lanes(ty)) {
        (Type::Record(id), _) => types[id].layout.map(|_| Type::Record(id)),
        (_, Some((scalar, 1))) if scalar.is_float() => Some(Type::Scalar(scalar)),
        (_, Some((scalar, 1))) if scalar.size() > 1 => {
            Some(Type::Scalar(Scalar::integer(scalar.size(), true)))
        }
        _ => None,
    }
}
