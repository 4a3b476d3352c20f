//! From the IR back to OpenCL C: the only text that a driver ever sees.
//!
//! There are two texts. The [`plain`] one runs launches that are proved, and has no checks. The
//! [`guarded`] one, the twin, carries a window with every pointer and checks the accesses that
//! were not proved. One printer writes both; `guard/` holds what only the twin needs, and
//! `barriers/` the forms that barriers take for PoCL.

mod aliasing;
mod arithmetic;
mod barriers;
mod call;
mod code;
mod entry;
mod expr;
mod extensions;
mod fault;
mod function;
mod guard;
mod initializer;
mod lanes;
mod lifetime;
mod lines;
mod names;
mod opaque;
mod padding;
mod place;
mod pragma;
mod printer;
mod program;
mod reached;
mod stmt;
mod storage;
mod types;

pub use entry::{Entry, Slot, Table, Variant, entry, has_masked_entry};
pub use extensions::missing_type;
pub use fault::{FAULT_BYTES, decode_fault};

use crate::analyse::{Analysis, Checks};
use crate::ir::Unit;
use crate::options::Options;
use crate::source::Sources;
use crate::stack::with_large_stack;
use printer::Printer;

/// A checked program, and what it was made from.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The program.
    pub unit: &'a Unit,
    /// Its texts, for `#line` marks.
    pub sources: &'a Sources,
    /// The options that it was read with.
    pub options: &'a Options,
}

/// One program with a [`Variant::Plain`] entry point for each of `kernels`, and a
/// [`Variant::Masked`] one for each that [has one](has_masked_entry). It holds only what they reach.
pub fn plain(source: Source<'_>, kernels: &[&Analysis]) -> String {
    with_large_stack(|| Printer::new(source, kernels, None).program())
}

/// A program with the [`Variant::Guarded`] entry point of `kernel`, which must not be refused.
pub fn guarded(source: Source<'_>, kernel: &Analysis, checks: &Checks) -> String {
    with_large_stack(|| Printer::new(source, &[kernel], Some(checks)).program())
}

/// One program with the twins of all `kernels`, each with every check in. None must be refused.
pub fn guarded_all(source: Source<'_>, kernels: &[&Analysis]) -> String {
    with_large_stack(|| Printer::new(source, kernels, Some(&Checks::All)).program())
}
