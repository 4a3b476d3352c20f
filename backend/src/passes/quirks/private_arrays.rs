//! Hides the private addresses that differ between work-items.
//!
//! A driver that runs work-items in vectors interleaves their private arrays. It goes wrong where its
//! optimiser has made an address a choice between two, as it does for `a[x > 0]`. It leaves an array
//! alone whose address goes through an integer. Such an array could not live in registers anyway.

use super::unrolling::Unknown;
use super::varying::Varying;
use crate::lir::{Module, Root};
use crate::passes::alias::may_be_private;

pub fn run(module: &mut Module, varying: &Varying) {
    // A counter that is declared outside a branch on the work-item only seems to vary.
    let unknown = Unknown::new(module);
    module.rewrite(&mut |module, mut stmt, out| {
        stmt.places_mut(&mut |place| {
            if let Root::Deref { pointer, .. } = &mut place.root
                && may_be_private(place.ty)
                && varying.has(module, pointer)
                && unknown.has(module, pointer)
            {
                let ty = pointer.ty;
                *pointer = super::as_unknown_integer(module, pointer.take()).convert(ty);
            }
        });
        out.push(stmt);
    });
}
