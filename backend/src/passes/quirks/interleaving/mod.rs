//! Keeps PoCL's vectoriser from changing the order of one work-item's accesses.
//!
//! PoCL declares the rounds of its loop over a group to be independent, and LLVM then looks for no
//! dependence at all, not even within a round. Where the work-items' addresses are two to eight
//! elements apart, it makes neighbouring accesses into one *interleaved* access. That moves stores
//! down and loads up, past whatever lies between them.

mod addresses;
mod objects;
mod private;
mod shared;
mod strides;

use crate::Job;
use crate::lir::Module;

/// The statements of `module` must be numbered.
pub fn run(module: &mut Module, job: &Job<'_>) {
    let objects = objects::Objects::new(module, job.is_aliased);
    let axes = strides::Axes::new(module);
    let fragile = private::fragile_objects(module, &objects, &axes);
    shared::predicate_dependent_accesses(module, &objects, &axes);
    private::keep_scalar(module, &objects, &fragile);
}
