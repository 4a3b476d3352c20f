//! Declarators: the pointers, arrays and parameter lists around a name.

use super::ast::{
    Base, Declarator, Derivation, Name, Parameters, Qualifiers, Specifiers, Storage, TypeName,
    TypeOrExpr,
};
use super::cursor::Lexeme;
use super::keyword::{Feature, Keyword};
use super::{Parsed, Parser, Role};
use crate::lex::Punct;

/// Whether a declarator has a name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Naming {
    Required,
    Optional,
    Absent,
}

impl Parser<'_> {
    pub(super) fn named_declarator(&mut self) -> Parsed<Declarator> {
        self.declarator(Naming::Required)
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeName> {
        if let (Lexeme::Name(symbol), Lexeme::Punct(Punct::RParen)) = (self.peek(), self.peek_at(1))
        {
            // Only a type can stand here, so the checker is to report any other name.
            let span = self.advance();
            let base = Some(Base::Named(Name { symbol, span }));
            let specifiers = Specifiers {
                base,
                base_span: span,
                span,
                ..Specifiers::default()
            };
            return Ok(TypeName {
                specifiers,
                declarator: Declarator::default(),
                span,
            });
        }
        self.nested(|parser| parser.typed_declarator(Naming::Absent))
    }

    pub(super) fn type_or_expression(&mut self) -> Parsed<TypeOrExpr> {
        Ok(if self.at_type() {
            TypeOrExpr::Type(Box::new(self.type_name()?))
        } else {
            TypeOrExpr::Expr(self.assignment()?)
        })
    }

    fn typed_declarator(&mut self, naming: Naming) -> Parsed<TypeName> {
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(naming)?;
        Ok(TypeName {
            span: self.span_from(specifiers.span),
            specifiers,
            declarator,
        })
    }

    fn declarator(&mut self, naming: Naming) -> Parsed<Declarator> {
        let mut declarator = Declarator::default();
        self.attributes(&mut declarator.attributes)?;
        while self.at(Punct::Star) {
            let span = self.advance();
            let mut qualifiers = Qualifiers::default();
            while self.qualifier(&mut qualifiers, &mut declarator.attributes)? {}
            declarator
                .derivations
                .push(Derivation::Pointer(qualifiers, span));
        }
        let mut inner = Declarator::default();
        match self.peek() {
            Lexeme::Punct(Punct::Caret) => return Err(self.unsupported(Feature::Blocks)),
            Lexeme::Punct(Punct::LParen) if naming == Naming::Required || !self.at_parameters() => {
                self.advance();
                inner = self.nested(|parser| parser.declarator(naming))?;
                self.expect(Punct::RParen)?;
            }
            Lexeme::Name(_) if naming != Naming::Absent => inner.name = self.eat_name(),
            _ if naming == Naming::Required => return Err(self.expected("a name")),
            _ => {}
        }
        let first_suffix = declarator.derivations.len();
        loop {
            declarator.derivations.push(match self.peek() {
                Lexeme::Punct(Punct::LBracket) => self.array_suffix()?,
                Lexeme::Punct(Punct::LParen) if self.at_old_style_parameters() => {
                    Derivation::Function(self.nested(Self::old_style_parameters)?)
                }
                Lexeme::Punct(Punct::LParen) => {
                    Derivation::Function(self.nested(|parser| parser.scoped(Self::parameters))?)
                }
                _ => break,
            });
        }
        declarator.derivations[first_suffix..].reverse();
        declarator.derivations.append(&mut inner.derivations);
        declarator.attributes.append(&mut inner.attributes);
        declarator.name = inner.name;
        self.attributes(&mut declarator.attributes)?;
        Ok(declarator)
    }

    /// Whether the current `(` starts a parameter list.
    fn at_parameters(&self) -> bool {
        self.peek_at(1) == Lexeme::Punct(Punct::RParen) || self.is_type_at(1)
    }

    /// Whether the parameters of a definition start here, as bare names.
    fn at_name_list(&self) -> bool {
        let mut ahead = 0;
        while matches!(self.peek_at(ahead), Lexeme::Name(_))
            && self.peek_at(ahead + 1) == Lexeme::Punct(Punct::Comma)
        {
            ahead += 2;
        }
        self.at(Punct::Star)
            || self.peek_at(ahead + 1) == Lexeme::Punct(Punct::RParen)
                && self.peek_at(ahead + 2) == Lexeme::Punct(Punct::LBrace)
    }

    fn array_suffix(&mut self) -> Parsed<Derivation> {
        let start = self.advance();
        let mut qualifiers = Qualifiers::default();
        while self.eat_keyword(Keyword::Storage(Storage::Static))
            || self.qualifier(&mut qualifiers, &mut Vec::new())?
        {}
        let length = (!self.at(Punct::RBracket))
            .then(|| self.assignment())
            .transpose()?;
        self.expect(Punct::RBracket)?;
        Ok(Derivation::Array(length, qualifiers, self.span_from(start)))
    }

    fn parameters(&mut self) -> Parsed<Parameters> {
        let start = self.advance();
        let (mut list, mut ellipsis) = (Vec::new(), None);
        while !self.eat(Punct::RParen) {
            if ellipsis.is_some() || !list.is_empty() && !self.eat(Punct::Comma) {
                return Err(self.expected("`,` or `)`"));
            }
            if self.at(Punct::Ellipsis) {
                ellipsis = Some(self.advance());
                continue;
            }
            if list.is_empty() && !self.at_type_name() && !self.at_name_list() {
                return Err(self.expected("a type"));
            }
            let parameter = self.typed_declarator(Naming::Optional)?;
            if let Some(name) = parameter.declarator.name {
                self.roles.declare(name.symbol, Role::Value);
            }
            list.push(parameter);
        }
        Ok(Parameters {
            list,
            ellipsis,
            span: self.span_from(start),
        })
    }
}
