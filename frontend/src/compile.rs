//! The stages from text to IR, in order.

use crate::diagnostic::Diagnostic;
use crate::options::Options;
use crate::preprocess::{Preprocessed, preprocess};
use crate::source::{Files, Input, Sources};
use crate::stack::with_large_stack;

/// What [`compile`] made of a source.
#[derive(Debug)]
#[non_exhaustive]
pub struct Compilation {
    /// The texts that spans point into.
    pub sources: Sources,
    /// Errors and warnings, in the order found.
    pub diagnostics: Vec<Diagnostic>,
    // The checked program, if there is no error: `pub unit: Option<ir::Unit>`.
}

impl Compilation {
    /// The diagnostics that stop the compilation.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.is_error())
    }
}

/// Preprocesses, parses and checks `inputs` as one program.
pub fn compile(inputs: &[Input<'_>], files: &dyn Files, options: &Options) -> Compilation {
    with_large_stack(|| {
        let Preprocessed {
            sources,
            diagnostics,
            ..
        } = preprocess(inputs, files, options);
        Compilation {
            sources,
            diagnostics,
        }
    })
}
