//! Reading tokens, within the limits on nesting.

use std::collections::VecDeque;
use std::mem;

use super::ast::Name;
use super::keyword::Keyword;
use super::{Parsed, Parser, Reported, Role};
use crate::diagnostic::Diagnostic;
use crate::lex::{Punct, Symbol, Symbols, Token, TokenKind};
use crate::options::Standard;
use crate::scopes::Scopes;
use crate::source::{Sources, Span};
use crate::{builtins, limits};

/// A token, with keywords told from names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lexeme {
    Keyword(Keyword, Symbol),
    Name(Symbol),
    Number(Symbol),
    Char(Symbol),
    String(Symbol),
    Punct(Punct),
    End,
}

impl<'a> Parser<'a> {
    pub(super) fn new(
        tokens: &[Token],
        symbols: &'a Symbols,
        sources: &'a Sources,
        standard: Standard,
    ) -> Self {
        let mut roles = Scopes::new(symbols.iter().len());
        let mut words = vec![None; symbols.iter().len()];
        let mut lexemes = Vec::with_capacity(tokens.len());
        let mut pragmas = VecDeque::new();
        for (at, token) in tokens.iter().enumerate() {
            let lexeme = match token.kind {
                TokenKind::Ident(symbol) => *words[symbol.index()].get_or_insert_with(|| {
                    let text = symbols.text(symbol);
                    if let Some(keyword) = Keyword::named(text, standard) {
                        return Lexeme::Keyword(keyword, symbol);
                    }
                    if builtins::type_named(text, standard).is_some() {
                        roles.declare(symbol, Role::Type);
                    }
                    Lexeme::Name(symbol)
                }),
                TokenKind::Number(symbol) => Lexeme::Number(symbol),
                TokenKind::Char(symbol) => Lexeme::Char(symbol),
                TokenKind::String(symbol) => Lexeme::String(symbol),
                TokenKind::Punct(punct) => Lexeme::Punct(punct),
                TokenKind::End => Lexeme::End,
                TokenKind::Invalid(_) => continue,
                TokenKind::Pragma(text) => {
                    pragmas.push_back((lexemes.len(), text, token.span));
                    continue;
                }
            };
            let lexeme = match lexeme {
                // Some drivers reserve these without underscores, and others leave them free.
                Lexeme::Keyword(Keyword::Asm | Keyword::TypeOf, word)
                    if !symbols.text(word).starts_with('_')
                        && !matches!(
                            tokens[at + 1].kind,
                            TokenKind::Punct(Punct::LParen) | TokenKind::Ident(_)
                        ) =>
                {
                    Lexeme::Name(word)
                }
                _ => lexeme,
            };
            lexemes.push((lexeme, token.span));
        }
        Parser {
            lexemes,
            pragmas,
            position: 0,
            symbols,
            sources,
            roles,
            depth: 0,
            height: 0,
            skipped: Vec::new(),
            errors: Vec::new(),
            has_failed: false,
        }
    }

    pub(super) fn peek(&self) -> Lexeme {
        self.lexemes[self.position].0
    }

    pub(super) fn peek_at(&self, ahead: usize) -> Lexeme {
        match self.lexemes.get(self.position + ahead) {
            Some((lexeme, _)) => *lexeme,
            None => Lexeme::End,
        }
    }

    pub(super) fn span(&self) -> Span {
        self.lexemes[self.position].1
    }

    pub(super) fn previous_span(&self) -> Span {
        self.lexemes[self.position.saturating_sub(1)].1
    }

    /// From `start` up to the last token read.
    pub(super) fn span_from(&self, start: Span) -> Span {
        start.to(self.previous_span())
    }

    pub(super) fn advance(&mut self) -> Span {
        let span = self.span();
        if self.position + 1 < self.lexemes.len() {
            self.position += 1;
        }
        span
    }

    pub(super) fn at(&self, punct: Punct) -> bool {
        matches!(self.peek(), Lexeme::Punct(found) if found == punct)
    }

    pub(super) fn at_keyword(&self, keyword: Keyword) -> bool {
        matches!(self.peek(), Lexeme::Keyword(found, _) if found == keyword)
    }

    pub(super) fn eat(&mut self, punct: Punct) -> bool {
        let found = self.at(punct);
        self.position += usize::from(found);
        found
    }

    pub(super) fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.at_keyword(keyword);
        self.position += usize::from(found);
        found
    }

    pub(super) fn eat_name(&mut self) -> Option<Name> {
        let Lexeme::Name(symbol) = self.peek() else {
            return None;
        };
        let span = self.advance();
        Some(Name { symbol, span })
    }

    /// The next pragma that stands before the current token.
    pub(super) fn eat_pragma(&mut self) -> Option<(Symbol, Span)> {
        let &(position, text, span) = self.pragmas.front()?;
        (position <= self.position).then(|| {
            self.pragmas.pop_front();
            (text, span)
        })
    }

    pub(super) fn expect(&mut self, punct: Punct) -> Parsed<()> {
        if self.eat(punct) {
            return Ok(());
        }
        Err(self.expected(&format!("`{}`", punct.text())))
    }

    pub(super) fn expect_name(&mut self, what: &str) -> Parsed<Name> {
        self.eat_name().ok_or_else(|| self.expected(what))
    }

    /// One or more adjacent string literals.
    pub(super) fn strings(&mut self) -> Parsed<Vec<Symbol>> {
        let mut parts = Vec::new();
        while let Lexeme::String(part) = self.peek() {
            self.advance();
            parts.push(part);
        }
        if parts.is_empty() {
            return Err(self.expected("a string"));
        }
        Ok(parts)
    }

    /// What `inner` reads, between parentheses.
    pub(super) fn parenthesized<T>(&mut self, inner: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(Punct::LParen)?;
        let inner = inner(self)?;
        self.expect(Punct::RParen)?;
        Ok(inner)
    }

    /// Any number of what `item` reads, between parentheses and separated by commas.
    pub(super) fn arguments<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect(Punct::LParen)?;
        let mut items = Vec::new();
        while !self.eat(Punct::RParen) {
            if !items.is_empty() && !self.eat(Punct::Comma) {
                return Err(self.expected("`,` or `)`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Runs `parse` in a scope of its own.
    pub(super) fn scoped<T>(&mut self, parse: fn(&mut Self) -> T) -> T {
        self.roles.enter();
        let parsed = parse(self);
        self.roles.leave();
        parsed
    }

    /// Runs `parse` one level down. Every cycle of the grammar passes through here.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::TREE_DEPTH {
            return Err(self.too_deep());
        }
        let siblings = mem::take(&mut self.height);
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        self.height = siblings.max(self.height + 1);
        parsed
    }

    /// Counts an operator that a loop, not a recursion, puts on top of what it has read.
    pub(super) fn grow(&mut self) -> Parsed<()> {
        self.height += 1;
        if self.depth + self.height > limits::TREE_DEPTH {
            return Err(self.too_deep());
        }
        Ok(())
    }

    fn too_deep(&mut self) -> Reported {
        let message = format!(
            "operators and statements are nested more than {} deep",
            limits::TREE_DEPTH
        );
        self.give_up(
            Diagnostic::error(self.span(), message)
                .help("split this into several statements or functions"),
        )
    }
}
