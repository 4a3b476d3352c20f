//! Keeps the stores that only a copy of a struct reads.
//!
//! The driver does not count such a copy as a read, so it drops a store that comes before the copy
//! and is repeated after it. It looks only within straight code, so a branch stops that.

use crate::lir::{Module, StmtKind};
use clasp_frontend::ir::{Type, TypeId};

pub fn run(module: &mut Module) {
    module.rewrite(&mut |module, mut stmt, out| {
        let mut copies = false;
        stmt.walk_exprs(&mut |expr| copies |= is_copied(module, expr.ty));
        stmt.places(&mut |place| copies |= is_copied(module, place.ty.ty));
        match &mut stmt.kind {
            // The routines of fat pointers store to their own variables again in each round.
            StmtKind::Loop(repeat) if copies || !module.fat_pointers.is_empty() => {
                repeat.head.push(super::branch_never_taken(module));
            }
            _ if copies => out.push(super::branch_never_taken(module)),
            _ => {}
        }
        out.push(stmt);
    });
}

/// A fat pointer and its parts are only ever set as a whole, and there are too many for a branch each.
fn is_copied(module: &Module, ty: TypeId) -> bool {
    let is_part_of = |fat: TypeId| module.types.contains(fat, |part| part == module.types[ty]);
    matches!(module.types[ty], Type::Record(_))
        && !module.fat_pointers.iter().any(|&(_, fat)| is_part_of(fat))
}
