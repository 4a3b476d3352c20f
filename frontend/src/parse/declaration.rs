//! Declarations, function definitions and initializers.

use std::mem;

use super::ast::{
    Assertion, Declaration, Declarator, Derivation, Designator, External, Initializer,
    InitializerList, Specifiers, Storage,
};
use super::cursor::Lexeme;
use super::keyword::{Feature, Keyword};
use super::{Parsed, Parser, Piece, Role};
use crate::diagnostic::Diagnostic;
use crate::lex::Punct;

impl Parser<'_> {
    pub(super) fn next_piece(&mut self) -> Option<Piece> {
        while self.eat(Punct::Semi) {}
        if let Some((text, span)) = self.eat_pragma() {
            return Some(self.piece(Some(External::Pragma(text, span))));
        }
        if self.peek() == Lexeme::End {
            return None;
        }
        let start = self.position;
        let external = self
            .nested(Self::external)
            .map_err(|_| self.skip_from(start));
        Some(self.piece(external.ok()))
    }

    pub(super) fn piece(&mut self, external: Option<External>) -> Piece {
        self.has_failed |= !self.errors.is_empty();
        Piece {
            external,
            skipped: mem::take(&mut self.skipped),
            errors: mem::take(&mut self.errors),
        }
    }

    fn external(&mut self) -> Parsed<External> {
        match self.peek() {
            Lexeme::Keyword(Keyword::StaticAssert, _) => {
                return self.assertion().map(External::Assertion);
            }
            Lexeme::Keyword(Keyword::Asm, _) => {
                return Err(self.unsupported(Feature::OuterAssembly));
            }
            Lexeme::Keyword(Keyword::Extension, _) => {}
            Lexeme::Name(_)
                if self.peek_at(1) == Lexeme::Punct(Punct::Star) || self.at_untyped_function() => {}
            Lexeme::Punct(Punct::Star) => {}
            _ if self.at_type() => {}
            _ => return Err(self.expected("a declaration")),
        }
        let specifiers = self.specifiers()?;
        let first = self.first_declarator(&specifiers)?;
        match first {
            Some(declarator) if self.at(Punct::LBrace) && is_function(&declarator) => {
                self.roles.enter();
                if let Some(Derivation::Function(parameters)) = declarator.derivations.last() {
                    for name in parameters.list.iter().filter_map(|it| it.declarator.name) {
                        self.roles.declare(name.symbol, Role::Value);
                    }
                }
                let body = self.block();
                self.roles.leave();
                Ok(External::Function(specifiers, declarator, body?))
            }
            first => self
                .finish_declaration(specifiers, first)
                .map(External::Declaration),
        }
    }

    /// Whether the current name starts a function with no result type, not a stray call.
    fn at_untyped_function(&self) -> bool {
        self.peek_at(1) == Lexeme::Punct(Punct::LParen)
            && (self.is_type_at(2) || self.peek_at(2) == Lexeme::Punct(Punct::RParen))
    }

    /// A declaration in a function.
    pub(super) fn declaration(&mut self) -> Parsed<Declaration> {
        let specifiers = self.specifiers()?;
        let first = self.first_declarator(&specifiers)?;
        if self.at(Punct::LBrace)
            && let Some(name) = first
                .as_ref()
                .filter(|it| is_function(it))
                .and_then(|it| it.name)
        {
            let error = Diagnostic::error(name.span, "a function cannot be defined inside another");
            return Err(self.report(error.help("close the function before it with `}`")));
        }
        self.finish_declaration(specifiers, first)
    }

    fn first_declarator(&mut self, specifiers: &Specifiers) -> Parsed<Option<Declarator>> {
        (!self.at(Punct::Semi))
            .then(|| self.declare(specifiers))
            .transpose()
    }

    /// Reads a declarator, and brings its name into scope.
    fn declare(&mut self, specifiers: &Specifiers) -> Parsed<Declarator> {
        let mut declarator = self.named_declarator()?;
        if is_function(&declarator) && self.eat_keyword(Keyword::Asm) {
            declarator.link_name = Some(self.parenthesized(Self::strings)?);
            self.attributes(&mut declarator.attributes)?;
        }
        let role = match specifiers.storage {
            Some((Storage::Typedef, _)) => Role::Type,
            _ => Role::Value,
        };
        if let Some(name) = declarator.name {
            self.roles.declare(name.symbol, role);
        }
        Ok(declarator)
    }

    fn finish_declaration(
        &mut self,
        specifiers: Specifiers,
        mut next: Option<Declarator>,
    ) -> Parsed<Declaration> {
        let mut declarators = Vec::new();
        while let Some(declarator) = next {
            let initializer = self
                .eat(Punct::Eq)
                .then(|| self.initializer())
                .transpose()?;
            declarators.push((declarator, initializer));
            next = self
                .eat(Punct::Comma)
                .then(|| self.declare(&specifiers))
                .transpose()?;
        }
        self.semicolon()?;
        Ok(Declaration {
            specifiers,
            declarators,
        })
    }

    pub(super) fn assertion(&mut self) -> Parsed<Assertion> {
        self.advance();
        self.expect(Punct::LParen)?;
        let condition = self.assignment()?;
        let message = if self.eat(Punct::Comma) {
            self.strings()?
        } else {
            Vec::new()
        };
        self.expect(Punct::RParen)?;
        self.semicolon()?;
        Ok(Assertion { condition, message })
    }

    fn initializer(&mut self) -> Parsed<Initializer> {
        if self.at(Punct::LBrace) {
            self.nested(Self::initializer_list).map(Initializer::List)
        } else {
            self.assignment().map(Initializer::Expr)
        }
    }

    pub(super) fn initializer_list(&mut self) -> Parsed<InitializerList> {
        let start = self.advance();
        let mut entries = Vec::new();
        while !self.eat(Punct::RBrace) {
            let mut designators = Vec::new();
            if let (Lexeme::Name(_), Lexeme::Punct(Punct::Colon)) = (self.peek(), self.peek_at(1)) {
                designators.extend(self.eat_name().map(Designator::Member));
                self.advance();
            } else {
                self.designators(&mut designators)?;
                match designators[..] {
                    [] => {}
                    [Designator::Index(..)] => drop(self.eat(Punct::Eq)),
                    _ => self.expect(Punct::Eq)?,
                }
            }
            entries.push((designators, self.initializer()?));
            if !self.eat(Punct::Comma) && !self.at(Punct::RBrace) {
                return Err(self.expected("`,` or `}`"));
            }
        }
        Ok(InitializerList {
            entries,
            span: self.span_from(start),
        })
    }

    pub(super) fn designators(&mut self, designators: &mut Vec<Designator>) -> Parsed<()> {
        loop {
            if self.eat(Punct::Dot) {
                designators.push(Designator::Member(
                    self.expect_name("the name of a member")?,
                ));
            } else if self.eat(Punct::LBracket) {
                let first = self.assignment()?;
                let last = self
                    .eat(Punct::Ellipsis)
                    .then(|| self.assignment())
                    .transpose()?;
                self.expect(Punct::RBracket)?;
                designators.push(Designator::Index(first, last));
            } else {
                return Ok(());
            }
        }
    }
}

fn is_function(declarator: &Declarator) -> bool {
    matches!(declarator.derivations.last(), Some(Derivation::Function(_)))
}
