//! The C99 preprocessor.

use crate::diagnostic::Diagnostic;
use crate::lex::{Symbols, Token, TokenKind};
use crate::options::Options;
use crate::source::{Files, Input, Sources, Span};

/// The tokens of a source after all directives and macros.
#[derive(Debug)]
pub struct Preprocessed {
    /// The tokens; the last is [`TokenKind::End`].
    pub tokens: Vec<Token>,
    /// Their spellings.
    pub symbols: Symbols,
    /// The texts that their spans point into.
    pub sources: Sources,
    /// Errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// Preprocesses `inputs` as one source.
pub fn preprocess(inputs: &[Input<'_>], _files: &dyn Files, _options: &Options) -> Preprocessed {
    let mut sources = Sources::default();
    for input in inputs {
        sources.add(&input.name, input.decoded().into(), input.first_line);
    }
    let span = Span::default();
    let diagnostics = vec![Diagnostic::error(
        span,
        "the preprocessor is not written yet",
    )];
    Preprocessed {
        tokens: vec![Token {
            kind: TokenKind::End,
            span,
        }],
        symbols: Symbols::default(),
        sources,
        diagnostics,
    }
}

/// Every file that `inputs` could include on any device, as `(path, bytes)` for
/// [`Embedded`](crate::source::Embedded).
pub fn includable_files(
    _inputs: &[Input<'_>],
    _files: &dyn Files,
    _options: &Options,
) -> Vec<(String, Vec<u8>)> {
    Vec::new()
}
