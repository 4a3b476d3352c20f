//! The stages from text to IR, in order.

use crate::check::{Omissions, check};
use crate::constants::{self, NamedConstant};
use crate::diagnostic::Diagnostic;
use crate::ir::Unit;
use crate::options::Options;
use crate::parse::{parse, remove_bodies};
use crate::preprocess::{Preprocessed, preprocess, preprocess_with_variation};
use crate::source::{Files, SourceText, Sources};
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
pub fn compile(inputs: &[SourceText<'_>], files: &dyn Files, options: &Options) -> Compilation {
    with_large_stack(|| parse_and_check(preprocess(inputs, files, options), options))
}

/// [`compile`], and the constants that depend neither on the device nor on the macros `specialized`.
pub fn compile_with_constants(
    inputs: &[SourceText<'_>],
    files: &dyn Files,
    options: &Options,
    specialized: &[String],
) -> (Compilation, Vec<NamedConstant>) {
    with_large_stack(|| {
        let (mut source, variation) =
            preprocess_with_variation(inputs, files, options, specialized);
        let (symbols, sources) = (&mut source.symbols, &source.sources);
        let constants = constants::find(&source.tokens, &variation, symbols, sources, options);
        (parse_and_check(source, options), constants)
    })
}

/// [`compile`] without the declarations that have errors, for a device that lacks what some of the
/// kernels need. A function whose body is left out keeps its [`errors`](crate::ir::Function::errors).
pub fn compile_partly(
    inputs: &[SourceText<'_>],
    files: &dyn Files,
    options: &Options,
) -> Compilation {
    with_large_stack(|| {
        let Preprocessed {
            tokens,
            symbols,
            macros,
            sources,
            mut diagnostics,
        } = preprocess(inputs, files, options);
        let (mut unit, mut omissions) = (None, Omissions::default());
        omissions.has_grown = !diagnostics.iter().any(Diagnostic::is_error);
        while std::mem::take(&mut omissions.has_grown) {
            let pieces = parse(tokens.clone(), &symbols, &sources, options.standard);
            unit = check(
                pieces,
                &symbols,
                &macros,
                options,
                &mut diagnostics,
                Some(&mut omissions),
            );
        }
        Compilation {
            sources,
            diagnostics,
            unit,
        }
    })
}

/// [`compile`] as if every function body were empty: what can be known of a source with errors.
pub fn compile_signatures(
    inputs: &[SourceText<'_>],
    files: &dyn Files,
    options: &Options,
) -> Compilation {
    with_large_stack(|| {
        let mut source = preprocess(inputs, files, options);
        remove_bodies(&mut source.tokens, &source.symbols);
        parse_and_check(source, options)
    })
}

fn parse_and_check(source: Preprocessed, options: &Options) -> Compilation {
    let Preprocessed {
        tokens,
        symbols,
        macros,
        sources,
        mut diagnostics,
    } = source;
    let mut unit = None;
    // After a missing include or a broken macro, further errors would only mislead.
    if !diagnostics.iter().any(Diagnostic::is_error) {
        let pieces = parse(tokens, &symbols, &sources, options.standard);
        unit = check(pieces, &symbols, &macros, options, &mut diagnostics, None);
    }
    Compilation {
        sources,
        diagnostics,
        unit,
    }
}
