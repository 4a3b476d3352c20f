//! The text of a `#define`, taken apart.

use std::collections::HashMap;

use super::{Result, fail};
use crate::lex::{Lexeme, Punct, Symbol, Symbols, TokenKind};
use crate::source::Span;

/// A macro with a body.
pub(super) struct Definition {
    /// The name in the `#define`; `None` if the macro is predefined.
    pub origin: Option<Span>,
    /// How many parameters there are, counting `...`; `None` if there is no list.
    pub parameters: Option<usize>,
    pub variadic: bool,
    pub body: Vec<Piece>,
}

/// A part of a macro's body, with the token that starts it.
pub(super) struct Piece {
    pub lexeme: Lexeme,
    pub role: Role,
}

#[derive(PartialEq)]
pub(super) enum Role {
    Token,
    Parameter(usize),
    /// `#parameter`
    Stringify(usize),
    /// `##`
    Paste,
    /// `__VA_OPT__(…)`
    IfVariadic(Vec<Piece>),
}

/// As C compares two definitions of one macro, but without regard to spacing.
impl PartialEq for Piece {
    fn eq(&self, other: &Self) -> bool {
        self.role == other.role
            && (self.role != Role::Token || self.lexeme.kind == other.lexeme.kind)
    }
}

impl Definition {
    /// Reads what follows the macro's name.
    pub fn parse(origin: Option<Span>, rest: &[Lexeme], symbols: &mut Symbols) -> Result<Self> {
        let mut parameters = Parameters::default();
        let body = match rest {
            [open, list @ ..] if open.is(Punct::LParen) && !open.after_space => {
                parameters.parse(open.span, list, symbols)?
            }
            _ => rest,
        };
        Ok(Definition {
            origin,
            parameters: parameters.present.then_some(parameters.positions.len()),
            variadic: parameters.variadic,
            body: parameters.pieces(body, parameters.variadic, symbols)?,
        })
    }

    pub fn means_the_same_as(&self, other: &Self) -> bool {
        (self.parameters, self.variadic, &self.body)
            == (other.parameters, other.variadic, &other.body)
    }
}

#[derive(Default)]
struct Parameters {
    present: bool,
    positions: HashMap<Symbol, usize>,
    variadic: bool,
}

impl Parameters {
    /// Reads the list after its `(`, and gives what follows it.
    fn parse<'l>(
        &mut self,
        open: Span,
        mut rest: &'l [Lexeme],
        symbols: &mut Symbols,
    ) -> Result<&'l [Lexeme]> {
        self.present = true;
        while let [first, after @ ..] = rest {
            rest = after;
            let name = match first.kind {
                TokenKind::Punct(Punct::RParen) if self.positions.is_empty() => return Ok(rest),
                TokenKind::Punct(Punct::Ellipsis) => symbols.intern("__VA_ARGS__"),
                TokenKind::Ident(name) => name,
                _ => return fail(first.span, "expected the name of a macro parameter"),
            };
            if self.positions.insert(name, self.positions.len()).is_some() {
                return fail(
                    first.span,
                    format!(
                        "the macro has two parameters named `{}`",
                        symbols.text(name)
                    ),
                );
            }
            self.variadic = first.is(Punct::Ellipsis);
            if !self.variadic && rest.first().is_some_and(|next| next.is(Punct::Ellipsis)) {
                self.variadic = true;
                rest = &rest[1..];
            }
            match rest {
                [next, body @ ..] if next.is(Punct::RParen) => return Ok(body),
                [next, ..] if self.variadic => return fail(next.span, "expected `)` after `...`"),
                [next, after @ ..] if next.is(Punct::Comma) => rest = after,
                [next, ..] => {
                    return fail(next.span, "expected `,` or `)` after a macro parameter");
                }
                [] => {}
            }
        }
        fail(open, "this list of macro parameters is not closed")
    }

    fn position(&self, lexeme: &Lexeme) -> Option<usize> {
        match lexeme.kind {
            TokenKind::Ident(name) if self.present => self.positions.get(&name).copied(),
            _ => None,
        }
    }

    fn pieces(
        &self,
        mut body: &[Lexeme],
        allows_va_opt: bool,
        symbols: &Symbols,
    ) -> Result<Vec<Piece>> {
        if let Some(paste) = [body.first(), body.last()]
            .into_iter()
            .flatten()
            .find(|end| end.is(Punct::HashHash))
        {
            return fail(paste.span, "`##` needs a token on each side");
        }
        let mut pieces = Vec::with_capacity(body.len());
        while let [lexeme, rest @ ..] = body {
            body = rest;
            let role = if let Some(position) = self.position(lexeme) {
                Role::Parameter(position)
            } else if lexeme.is(Punct::HashHash) {
                Role::Paste
            } else if lexeme.is(Punct::Hash) && self.present {
                let Some(position) = rest.first().and_then(|next| self.position(next)) else {
                    return fail(
                        lexeme.span,
                        "`#` in a macro must be followed by a parameter; for a pragma, write `_Pragma(\"…\")`",
                    );
                };
                body = &rest[1..];
                Role::Stringify(position)
            } else if allows_va_opt && lexeme.kind.spelling(symbols) == "__VA_OPT__" {
                let Some(inside) = parenthesized(rest) else {
                    return fail(lexeme.span, "`__VA_OPT__` must be followed by `(…)`");
                };
                body = &rest[inside.len() + 2..];
                Role::IfVariadic(self.pieces(inside, false, symbols)?)
            } else {
                Role::Token
            };
            pieces.push(Piece {
                lexeme: *lexeme,
                role,
            });
        }
        Ok(pieces)
    }
}

/// What stands between the `(` that `lexemes` starts with and its `)`.
pub(super) fn parenthesized(lexemes: &[Lexeme]) -> Option<&[Lexeme]> {
    let mut depth = 0;
    let close = lexemes.iter().position(|lexeme| {
        depth += i32::from(lexeme.is(Punct::LParen)) - i32::from(lexeme.is(Punct::RParen));
        depth <= 0
    })?;
    lexemes.get(1..close)
}
