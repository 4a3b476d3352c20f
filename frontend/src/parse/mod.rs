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
mod recover;
mod specifiers;
mod statement;

use std::collections::{HashSet, VecDeque};

use crate::diagnostic::Diagnostic;
use crate::lex::{Symbol, Symbols, Token};
use crate::options::Standard;
use crate::scopes::Scopes;
use crate::source::Span;
pub(crate) use bodies::remove_bodies;
use cursor::Lexeme;

/// A parsed source.
#[derive(Default)]
pub(crate) struct Syntax {
    pub externals: Vec<ast::External>,
    /// The names in text that was skipped. It may have declared them.
    pub skipped: HashSet<Symbol>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses preprocessed `tokens`.
pub(crate) fn parse(tokens: &[Token], symbols: &Symbols, standard: Standard) -> Syntax {
    let mut parser = Parser::new(tokens, symbols, standard);
    parser.program();
    parser.syntax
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
    roles: Scopes<Role>,
    /// How many constructs enclose the one being parsed.
    depth: usize,
    /// The height of the tallest tree finished within the one being parsed.
    height: usize,
    syntax: Syntax,
}
