//! The stages from text to IR, in order.

use crate::check::check;
use crate::diagnostic::Diagnostic;
use crate::ir::Unit;
use crate::lex::{Symbols, Token};
use crate::options::Options;
use crate::parse::{parse, remove_bodies};
use crate::preprocess::{Preprocessed, preprocess};
use crate::source::{Files, Input, Sources};
use crate::stack::with_large_stack;

/// What [`compile`] made of a source.
#[derive(Debug)]
#[non_exhaustive]
pub struct Compilation {
    /// The texts that spans point into.
    pub sources: Sources,
    /// Errors and warnings, stage by stage.
    pub diagnostics: Vec<Diagnostic>,
    /// The checked program, if there is no error.
    pub unit: Option<Unit>,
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
    compile_filtered(inputs, files, options, |_, _| {})
}

/// [`compile`] as if every function body were empty: what can be known of a source with errors.
pub fn compile_signatures(
    inputs: &[Input<'_>],
    files: &dyn Files,
    options: &Options,
) -> Compilation {
    compile_filtered(inputs, files, options, remove_bodies)
}

fn compile_filtered(
    inputs: &[Input<'_>],
    files: &dyn Files,
    options: &Options,
    filter: fn(&mut Vec<Token>, &Symbols),
) -> Compilation {
    with_large_stack(|| {
        let Preprocessed {
            mut tokens,
            symbols,
            sources,
            mut diagnostics,
        } = preprocess(inputs, files, options);
        let mut unit = None;
        // After a missing include or a broken macro, further errors would only mislead.
        if !diagnostics.iter().any(Diagnostic::is_error) {
            filter(&mut tokens, &symbols);
            let pieces = parse(tokens, &symbols, &sources, options.standard);
            unit = check(pieces, &symbols, options, &mut diagnostics);
        }
        Compilation {
            sources,
            diagnostics,
            unit,
        }
    })
}
