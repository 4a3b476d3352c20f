//! Marks the memory that is written as one type and read as another.
//!
//! A compiler takes such a read to miss the write. In private memory it then finds the value
//! unset, and may delete a bounds test on it. It allows for a union only where it sees one, and
//! the twin's pointers hide that. It also takes `(&s.x)[i]` to miss the other members of `s`.

use clasp_frontend::ir::{Qualified, Scalar, Space, Type, TypeId, Types};

use crate::Job;
use crate::lir::{Expr, ExprKind, Module, Root, StmtKind, walk_mut};

pub fn run(module: &mut Module, job: &Job<'_>) {
    let mut puns = Puns::default();
    for function in &module.functions {
        function.walk(&mut |stmt| stmt.walk_exprs(&mut |expr| puns.note(&module.types, expr)));
    }
    let has_private = puns.private.len() > 1;
    let has_hidden_unions = job.is_twin() && puns.overlaid.len() > 1;
    let types = &module.types;
    let is_punned = |to: Qualified| has_private && may_be_private(to);
    for function in &mut module.functions {
        walk_mut(&mut function.body, &mut |stmt| {
            stmt.places_mut(&mut |place| {
                if let Root::Deref {
                    pointer, may_alias, ..
                } = &mut place.root
                    && let Some(to) = types.pointee(pointer.ty)
                {
                    let is_shared =
                        is_punned(to) || has_hidden_unions || leaves_member(types, pointer);
                    *may_alias = is_shared && class(types, to.ty).is_some();
                }
            });
            // A built-in function's own reads cannot be marked.
            let reads = stmt.builtin().map(|builtin| builtin.accesses.clone());
            if let StmtKind::Call(call) = &mut stmt.kind {
                for access in reads.iter().flatten().filter(|access| !access.writes) {
                    let pointer = &mut call.arguments[access.pointer];
                    if types.pointee(pointer.ty).is_some_and(is_punned) {
                        *pointer = pointer.take().frozen();
                    }
                }
            }
        });
    }
}

/// Whether `pointer` is the address of a member, moved.
fn leaves_member(types: &Types, pointer: &Expr) -> bool {
    let is_member = |expr: &Expr| {
        matches!(&expr.kind, ExprKind::Address(place)
            if !place.members.is_empty() && !matches!(types[place.ty.ty], Type::Array(..)))
    };
    pointer.contains(
        &|part| matches!(&part.kind, ExprKind::Offset(_, both) if both[0].contains(&is_member)),
    )
}

/// The types that share their bytes with others.
#[derive(Default)]
struct Puns {
    /// Through casts and unions, where the memory may be private.
    private: Vec<Type>,
    /// Through unions, anywhere.
    overlaid: Vec<Type>,
}

impl Puns {
    fn note(&mut self, types: &Types, expr: &Expr) {
        match &expr.kind {
            ExprKind::Convert(operand) => {
                if let (Some(from), Some(to)) = (types.pointee(operand.ty), types.pointee(expr.ty))
                    && from.ty != to.ty
                    && may_be_private(from)
                {
                    include(&mut self.private, types, from.ty);
                    include(&mut self.private, types, to.ty);
                }
            }
            ExprKind::Address(place) => {
                let records = place.members.iter().map(|&(record, _)| &types[record]);
                for member in records
                    .filter(|record| record.is_union)
                    .flat_map(|union| &union.members)
                {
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

pub fn may_be_private(memory: Qualified) -> bool {
    matches!(memory.space, Space::Private | Space::Generic)
}

fn include(classes: &mut Vec<Type>, types: &Types, ty: TypeId) {
    classes.extend(class(types, types.innermost(ty)).filter(|class| !classes.contains(class)));
}

/// What the compiler tells a type by. Bytes and vectors alias anything, and signs do not count.
pub fn class(types: &Types, ty: TypeId) -> Option<Type> {
    match (types[ty], types.lanes(ty)) {
        (Type::Record(id), _) => types[id].layout.map(|_| Type::Record(id)),
        (_, Some((scalar, 1))) if scalar.is_float() => Some(Type::Scalar(scalar)),
        (_, Some((scalar, 1))) if scalar.size() > 1 => {
            Some(Type::Scalar(Scalar::integer(scalar.size(), true)))
        }
        _ => None,
    }
}
