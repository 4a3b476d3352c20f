//! Tokens to a syntax tree.
//!
//! After a syntax error the parser skips the statement or declaration and goes on, so that the
//! checker can still report what is wrong with the rest.

pub(crate) mod ast;
mod bodies;
mod cursor;
mod declaration;
mod declarator;
mod expression;
mod keyword;
mod old_style;
mod recover;
mod specifiers;
mod statement;

use std::collections::VecDeque;
use std::iter;

use crate::diagnostic::Diagnostic;
use crate::lex::{Symbol, Symbols, Token};
use crate::options::Standard;
use crate::scopes::Scopes;
use crate::source::{Sources, Span};
pub(crate) use bodies::remove_bodies;
use cursor::Lexeme;

/// One top-level declaration, with what went wrong in it.
pub(crate) struct Piece {
    /// `None` if nothing of it could be read.
    pub external: Option<ast::External>,
    /// The names in text that was skipped. It may have declared them.
    pub skipped: Vec<Symbol>,
    pub errors: Vec<Diagnostic>,
}

/// Parses preprocessed `tokens` on demand, so that one function's tree is in memory at a time.
pub(crate) fn parse<'a>(
    tokens: Vec<Token>,
    symbols: &'a Symbols,
    sources: &'a Sources,
    standard: Standard,
) -> impl Iterator<Item = Piece> {
    let mut parser = Parser::new(&tokens, symbols, sources, standard);
    let fatal = parser.check_brackets().err().map(|_| parser.piece(None));
    fatal
        .into_iter()
        .chain(iter::from_fn(move || parser.next_piece()))
}

/// A syntax error that is already among the diagnostics.
struct Reported;

type Parsed<T> = Result<T, Reported>;

/// What the grammar needs to know of a declared name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Type,
    Value,
}

struct Parser<'a> {
    /// The last is [`Lexeme::End`].
    lexemes: Vec<(Lexeme, Span)>,
    /// Pragmas not yet placed, each with the position of the lexeme that follows it.
    pragmas: VecDeque<(usize, Symbol, Span)>,
    position: usize,
    symbols: &'a Symbols,
    sources: &'a Sources,
    roles: Scopes<Role>,
    /// How many constructs enclose the one being parsed.
    depth: usize,
    /// The height of the tallest tree finished within the one being parsed.
    height: usize,
    /// Those of the current [`Piece`].
    skipped: Vec<Symbol>,
    errors: Vec<Diagnostic>,
    /// Whether an earlier piece had an error.
    has_failed: bool,
}
