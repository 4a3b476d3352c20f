//! The C99 preprocessor, with clang's common extensions.
//!
//! Tokens are pulled through three layers: `read` takes them from the open files and obeys the
//! directives that it meets, `expand` replaces macros, and [`preprocess`] collects what is left.

mod builtin;
mod conditional;
mod definition;
mod directive;
mod evaluate;
mod expand;
mod includable;
mod include;
mod macros;
mod pragma;
mod predefined;
mod read;
mod substitute;
mod variation;

pub use includable::includable_files;
pub(crate) use variation::{Variation, Varies};

use crate::diagnostic::Diagnostic;
use crate::lex::{Lexeme, Symbol, Symbols, Token, TokenKind};
use crate::limits;
use crate::options::Options;
use crate::source::{Files, SourceText, Sources, Span};

/// The tokens of a source after all directives and macros.
#[derive(Debug)]
pub struct Preprocessed {
    /// The tokens; the last is [`TokenKind::End`].
    pub tokens: Vec<Token>,
    /// Their spellings.
    pub symbols: Symbols,
    /// The macros that the source or an option defined.
    pub macros: Vec<Symbol>,
    /// The texts that the spans point into.
    pub sources: Sources,
    /// Errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// Preprocesses `inputs` as one source.
///
/// Call it within [`with_large_stack`](crate::stack::with_large_stack), as
/// [`compile`](crate::compile) does, if the source may nest up to the [`limits`].
pub fn preprocess(inputs: &[SourceText<'_>], files: &dyn Files, options: &Options) -> Preprocessed {
    let mut preprocessor = Preprocessor::new(inputs, files, options);
    let tokens = preprocessor.run();
    preprocessor.finish(tokens)
}

/// [`preprocess`], and what could differ on another device or with other values of the macros
/// `specialized`.
pub(crate) fn preprocess_with_variation(
    inputs: &[SourceText<'_>],
    files: &dyn Files,
    options: &Options,
    specialized: &[String],
) -> (Preprocessed, Variation) {
    let mut preprocessor = Preprocessor::new(inputs, files, options);
    preprocessor.track_variation(specialized);
    let tokens = preprocessor.run();
    preprocessor.expand_macros();
    let variation = std::mem::take(&mut preprocessor.tracker.found);
    (preprocessor.finish(tokens), variation)
}

/// A fault after which preprocessing can go on with the next line or token.
type Result<T> = std::result::Result<T, Box<Diagnostic>>;

struct Preprocessor<'a> {
    files: &'a dyn Files,
    options: &'a Options,
    symbols: Symbols,
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
    /// After a fault that makes the rest meaningless, every layer yields only the end.
    aborted: bool,
    reader: read::Reader,
    conditionals: Vec<conditional::Conditional>,
    macros: macros::Macros,
    /// The macros that the source or an option defined, each once.
    defined: Vec<Symbol>,
    /// The names that a condition tested while they were no macros.
    missed: Vec<Lexeme>,
    expansion: expand::Expansion,
    tracker: variation::Tracker,
}

impl<'a> Preprocessor<'a> {
    fn new(inputs: &[SourceText<'_>], files: &'a dyn Files, options: &'a Options) -> Self {
        let mut this = Preprocessor {
            files,
            options,
            symbols: Symbols::default(),
            sources: Sources::default(),
            diagnostics: Vec::new(),
            aborted: false,
            reader: read::Reader::default(),
            conditionals: Vec::new(),
            macros: macros::Macros::default(),
            defined: Vec::new(),
            missed: Vec::new(),
            expansion: expand::Expansion::default(),
            tracker: variation::Tracker::default(),
        };
        this.open_inputs(inputs);
        for define in &options.defines {
            let line = this.scan_option(define);
            let defined = this.define(
                line.first().map_or_else(Span::default, |name| name.span),
                &line,
            );
            this.recover(defined);
        }
        this
    }

    fn run(&mut self) -> Vec<Token> {
        let mut tokens: Vec<Token> = Vec::new();
        let mut has_open_quote = false;
        loop {
            let lexeme = self.next_expanded();
            match lexeme.kind {
                TokenKind::End => break,
                TokenKind::Invalid(text) | TokenKind::String(text) | TokenKind::Char(text)
                    if self
                        .symbols
                        .text(text)
                        .contains(char::REPLACEMENT_CHARACTER) =>
                {
                    self.abort(not_utf8(lexeme.span));
                }
                TokenKind::Invalid(_) => {
                    // A literal that is broken over two lines leaves an open quote on each.
                    let is_quote = self.spelling(&lexeme).contains(['"', '\'']);
                    if !(is_quote && has_open_quote) {
                        self.report(self.invalid_token(&lexeme));
                    }
                    has_open_quote |= is_quote;
                }
                kind => {
                    let span = lexeme.span;
                    tokens.push(Token { kind, span });
                    if self.tracker.is_enabled {
                        self.note_token();
                    }
                }
            }
        }
        self.report_open_conditional();
        self.report_misspelt_defines();
        // "Expected `}`" is of most use at the last token, not after the comments that follow it.
        let span = tokens.last().map_or_else(Span::default, |last| last.span);
        tokens.push(Token {
            kind: TokenKind::End,
            span,
        });
        tokens
    }

    fn finish(self, tokens: Vec<Token>) -> Preprocessed {
        Preprocessed {
            tokens,
            symbols: self.symbols,
            macros: self.defined,
            sources: self.sources,
            diagnostics: self.diagnostics,
        }
    }

    fn invalid_token(&self, lexeme: &Lexeme) -> Diagnostic {
        let text = self.spelling(lexeme);
        let (message, help) = match text
            .trim_start_matches('L')
            .chars()
            .next()
            .unwrap_or_default()
        {
            '"' => (
                "this string is not closed".to_owned(),
                "end it with `\"` on the same line; if Rust has made a line end of a `\\n`, use a raw string",
            ),
            '\'' => (
                "this character constant is not closed".to_owned(),
                "end it with `'` on the same line; if Rust has made a line end of a `\\n`, use a raw string",
            ),
            '\\' => (
                "stray `\\` in the source".to_owned(),
                "to continue a line, make it the line's last character",
            ),
            stray => (
                format!(
                    "stray `{}` (U+{:04X}) in the source",
                    stray.escape_debug(),
                    u32::from(stray)
                ),
                "OpenCL C has no such character; remove it, or retype it if it was pasted from a document",
            ),
        };
        Diagnostic::error(lexeme.span, message).help(help)
    }

    fn spelling(&self, lexeme: &Lexeme) -> &str {
        lexeme.kind.spelling(&self.symbols)
    }

    /// The tokens as they were written, with one space wherever there was any.
    fn spell(&self, lexemes: &[Lexeme]) -> String {
        let mut text = String::new();
        for lexeme in lexemes {
            if lexeme.after_space && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.spelling(lexeme));
        }
        text
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        let same_severity = |earlier: &&Diagnostic| earlier.severity == diagnostic.severity;
        if self.aborted {
            return;
        }
        if self.diagnostics.iter().filter(same_severity).count() < limits::ERRORS {
            self.diagnostics.push(diagnostic);
        } else if diagnostic.is_error() {
            self.abort(Diagnostic::error(
                diagnostic.span,
                "too many errors; the rest is not read",
            ));
        }
    }

    fn abort(&mut self, diagnostic: Diagnostic) {
        if !std::mem::replace(&mut self.aborted, true) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports the fault in `result`, if it has one.
    fn recover<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|diagnostic| self.report(*diagnostic)).ok()
    }
}

fn not_utf8(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this is not text in UTF-8").help("save the file as UTF-8")
}

fn fail<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::error(span, message).into())
}
