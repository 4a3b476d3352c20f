//! Parameters in the old style, `int f(a, b) int a, b; {`, which become those of a prototype.

use super::ast::{Parameters, TypeName};
use super::cursor::Lexeme;
use super::keyword::Keyword;
use super::{Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::lex::Punct;

impl Parser<'_> {
    /// Whether the current `(` starts a list of bare names that declarations follow.
    pub(super) fn at_old_style_parameters(&self) -> bool {
        let mut ahead = 1;
        while matches!(self.peek_at(ahead), Lexeme::Name(_)) && !self.is_type_at(ahead) {
            match self.peek_at(ahead + 1) {
                Lexeme::Punct(Punct::Comma) => ahead += 2,
                Lexeme::Punct(Punct::RParen) => {
                    let next = self.peek_at(ahead + 2);
                    return self.is_type_at(ahead + 2)
                        && !matches!(next, Lexeme::Keyword(Keyword::Attribute, _));
                }
                _ => break,
            }
        }
        false
    }

    pub(super) fn old_style_parameters(&mut self) -> Parsed<Parameters> {
        let (start, mut names) = (self.advance(), Vec::new());
        while let Some(name) = self.eat_name() {
            names.push(name);
            self.eat(Punct::Comma);
        }
        self.expect(Punct::RParen)?;
        let span = self.span_from(start);

        let mut declared = Vec::new();
        while !self.at(Punct::LBrace) {
            self.parameter_declaration(&mut declared)?;
        }
        let mut list = Vec::new();
        for name in names {
            let is_its =
                |it: &TypeName| it.declarator.name.is_some_and(|n| n.symbol == name.symbol);
            let Some(index) = declared.iter().position(is_its) else {
                let error = Diagnostic::error(name.span, "this parameter has no type");
                return Err(self.report(error.help("write each parameter's type before its name")));
            };
            list.push(declared.remove(index));
        }
        if let Some(extra) = declared.first() {
            let error = Diagnostic::error(extra.span, "this declares no parameter");
            return Err(self.report(error.help("move it after the `{`")));
        }
        Ok(Parameters {
            list,
            ellipsis: None,
            span,
        })
    }

    /// Each parameter has specifiers of its own, so those of a declaration are read once for each.
    fn parameter_declaration(&mut self, declared: &mut Vec<TypeName>) -> Parsed<()> {
        let (first, mut next) = (self.position, None);
        loop {
            self.position = first;
            let specifiers = self.specifiers()?;
            let read = &self.lexemes[first..self.position];
            // A second reading would define the type again, and take exponential time if nested.
            let defines = read
                .iter()
                .any(|(it, _)| *it == Lexeme::Punct(Punct::LBrace));
            self.position = next.unwrap_or(self.position);
            let declarator = self.named_declarator()?;
            declared.push(TypeName {
                span: self.span_from(specifiers.span),
                specifiers,
                declarator,
            });
            if defines || !self.eat(Punct::Comma) {
                return self.expect(Punct::Semi);
            }
            next = Some(self.position);
        }
    }
}
