//! The words of a declaration that come before its declarators.

use super::ast::{
    Attribute, Base, Enum, Expr, Field, Name, Qualifiers, Record, Specifiers, TypeOrExpr,
};
use super::cursor::Lexeme;
use super::keyword::{Keyword, Word};
use super::{Parsed, Parser, Reported, Role};
use crate::diagnostic::Diagnostic;
use crate::ir::Scalar;
use crate::lex::Punct;
use crate::suggest::did_you_mean;

impl Parser<'_> {
    /// Whether a type starts at the current token.
    pub(super) fn at_type(&self) -> bool {
        self.is_type_at(0)
    }

    pub(super) fn is_type_at(&self, ahead: usize) -> bool {
        match self.peek_at(ahead) {
            Lexeme::Keyword(keyword, _) => keyword.is_specifier(),
            Lexeme::Name(name) => match self.roles.get(name) {
                Some(role) => role == Role::Type,
                None => self.is_misspelt_type_at(ahead),
            },
            _ => false,
        }
    }

    /// Whether an undeclared name stands where only a type makes sense. The checker reports it.
    fn is_misspelt_type_at(&self, ahead: usize) -> bool {
        match (self.peek_at(ahead + 1), self.peek_at(ahead + 2)) {
            (Lexeme::Name(_), _) => true,
            (Lexeme::Keyword(keyword, _), _) => keyword.is_specifier(),
            (Lexeme::Punct(Punct::Star), Lexeme::Punct(next)) => next == Punct::RParen,
            (Lexeme::Punct(Punct::Star), Lexeme::Keyword(next, _)) => next.is_specifier(),
            (Lexeme::Punct(Punct::Star), Lexeme::Name(_)) => {
                self.peek_at(ahead + 3) == Lexeme::Punct(Punct::Eq)
            }
            _ => false,
        }
    }

    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let start = self.span();
        let first = self.position;
        let mut specifiers = Specifiers {
            base_span: start,
            ..Specifiers::default()
        };
        let mut words = Vec::new();
        loop {
            let span = self.span();
            match self.peek() {
                Lexeme::Keyword(Keyword::Word(word), _) => {
                    let is_second_type = specifiers.base.is_some() && words.is_empty();
                    let so_far = if words.is_empty() {
                        span
                    } else {
                        specifiers.base_span
                    };
                    add_word(&mut words, word);
                    match arithmetic_type(&words) {
                        Some(base) if !is_second_type => specifiers.base = Some(base),
                        _ => return Err(self.second_type(&specifiers)),
                    }
                    specifiers.base_span = so_far.to(self.advance());
                }
                Lexeme::Keyword(
                    Keyword::Struct
                    | Keyword::Union
                    | Keyword::Enum
                    | Keyword::TypeOf
                    | Keyword::AutoType,
                    _,
                ) => {
                    if specifiers.base.is_some() {
                        return Err(self.second_type(&specifiers));
                    }
                    specifiers.base = Some(self.nested(Self::composite_type)?);
                    specifiers.base_span = span;
                }
                Lexeme::Name(_) if specifiers.base.is_none() && self.at_type_name() => {
                    specifiers.base = self.eat_name().map(Base::Named);
                    specifiers.base_span = span;
                }
                Lexeme::Keyword(Keyword::Storage(storage), _) => {
                    if specifiers
                        .storage
                        .is_some_and(|(earlier, _)| earlier != storage)
                    {
                        let message = format!("{} is a second storage class", self.found());
                        return Err(self.report(Diagnostic::error(span, message).help("keep one")));
                    }
                    specifiers.storage = Some((storage, self.advance()));
                }
                Lexeme::Keyword(Keyword::Kernel, _) => specifiers.kernel = Some(self.advance()),
                Lexeme::Keyword(Keyword::Inline, _) => specifiers.inline = Some(self.advance()),
                Lexeme::Keyword(Keyword::Extension, _) => drop(self.advance()),
                Lexeme::Keyword(Keyword::Unsupported(feature), _) => {
                    return Err(self.unsupported(feature));
                }
                _ if self.qualifier(&mut specifiers.qualifiers, &mut specifiers.attributes)? => {}
                _ if self.position == first && !self.at_untyped_declarator() => {
                    return Err(self.expected("a type"));
                }
                _ => break,
            }
        }
        specifiers.span = self.span_from(start);
        Ok(specifiers)
    }

    /// Whether a declarator starts here, to which old C gives the type `int`.
    fn at_untyped_declarator(&self) -> bool {
        matches!(self.peek(), Lexeme::Name(_) | Lexeme::Punct(Punct::Star))
    }

    /// Whether a type starts here, where nothing but a declaration can stand.
    pub(super) fn at_type_name(&self) -> bool {
        match self.peek() {
            Lexeme::Name(_)
                if matches!(
                    self.peek_at(1),
                    Lexeme::Name(_) | Lexeme::Punct(Punct::Star)
                ) =>
            {
                true
            }
            Lexeme::Keyword(Keyword::Extension, _) => true,
            _ => self.at_type(),
        }
    }

    fn second_type(&mut self, specifiers: &Specifiers) -> Reported {
        if let Some(reported) = self.keyword_as_name() {
            return reported;
        }
        if let Some(Base::Named(name)) = specifiers.base
            && self.roles.get(name.symbol).is_none()
        {
            let text = self.symbols.text(name.symbol);
            let mut error = Diagnostic::error(
                name.span,
                format!("`{text}` is neither a type nor a qualifier"),
            );
            error.help = did_you_mean(text, QUALIFIERS);
            return self.report(error);
        }
        let message = format!(
            "{} cannot be combined with the type before it",
            self.found()
        );
        let help = match specifiers.base {
            Some(Base::Record(_) | Base::Enum(_)) => "a definition of a type ends with `;`",
            _ => "keep one of the two",
        };
        self.report(Diagnostic::error(self.span(), message).help(help))
    }

    /// Reads one qualifier or list of attributes, if that is what comes next.
    pub(super) fn qualifier(
        &mut self,
        qualifiers: &mut Qualifiers,
        attributes: &mut Vec<Attribute>,
    ) -> Parsed<bool> {
        let (Lexeme::Keyword(keyword, _), span) = (self.peek(), self.span()) else {
            return Ok(false);
        };
        let mut conflicts = false;
        match keyword {
            Keyword::Nullability => {}
            Keyword::Const => qualifiers.is_const = true,
            Keyword::Volatile => qualifiers.is_volatile = true,
            Keyword::Restrict => qualifiers.restrict = Some(span),
            Keyword::Space(space) => {
                conflicts = qualifiers
                    .space
                    .replace((space, span))
                    .is_some_and(|old| old.0 != space);
            }
            Keyword::Access(access) => {
                conflicts = qualifiers
                    .access
                    .replace((access, span))
                    .is_some_and(|old| old.0 != access);
            }
            Keyword::Attribute => return self.attributes(attributes).map(|()| true),
            Keyword::AlignAs => {
                self.advance();
                attributes.push(Attribute {
                    name: "aligned".into(),
                    span,
                    arguments: vec![self.parenthesized(Self::type_or_expression)?],
                });
                return Ok(true);
            }
            _ => return Ok(false),
        }
        if conflicts {
            let message = format!("{} contradicts an earlier qualifier", self.found());
            self.report(Diagnostic::error(span, message).help("keep one of the two"));
        }
        self.advance();
        Ok(true)
    }

    /// Reads any number of `__attribute__((…))`.
    pub(super) fn attributes(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<()> {
        while self.eat_keyword(Keyword::Attribute) {
            self.expect(Punct::LParen)?;
            for attribute in self.arguments(Self::attribute)? {
                attributes.extend(attribute);
            }
            self.expect(Punct::RParen)?;
        }
        Ok(())
    }

    fn attribute(&mut self) -> Parsed<Option<Attribute>> {
        let (Lexeme::Name(name) | Lexeme::Keyword(_, name)) = self.peek() else {
            return Ok(None);
        };
        let span = self.advance();
        let mut arguments = Vec::new();
        if self.at(Punct::LParen) {
            arguments = self.arguments(Self::type_or_expression)?;
        }
        let name = self.symbols.text(name).trim_matches('_').to_owned();
        Ok(Some(Attribute {
            name,
            span,
            arguments,
        }))
    }

    fn composite_type(&mut self) -> Parsed<Base> {
        if self.eat_keyword(Keyword::AutoType) {
            return Ok(Base::Inferred);
        }
        if self.eat_keyword(Keyword::TypeOf) {
            self.expect(Punct::LParen)?;
            let operand = match self.at_type() {
                true => self.type_or_expression()?,
                false => TypeOrExpr::Expr(self.expression()?),
            };
            self.expect(Punct::RParen)?;
            return Ok(Base::TypeOf(Box::new(operand)));
        }
        let (is_enum, is_union) = (
            self.at_keyword(Keyword::Enum),
            self.at_keyword(Keyword::Union),
        );
        self.advance();
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let tag = self.eat_name();
        let has_holder = is_enum && self.is_type_at(1) && self.eat(Punct::Colon);
        let holder = has_holder.then(|| self.type_name()).transpose()?;
        let has_body = self.eat(Punct::LBrace);
        if tag.is_none() && !has_body {
            return Err(self.expected("a name or `{`"));
        }
        let (mut constants, mut fields) = (None, None);
        if has_body {
            if is_enum {
                constants = Some(self.enum_constants()?);
            } else {
                fields = Some(self.fields()?);
            }
            self.attributes(&mut attributes)?;
        }
        Ok(if is_enum {
            Base::Enum(Box::new(Enum {
                tag,
                holder,
                constants,
                attributes,
            }))
        } else {
            Base::Record(Box::new(Record {
                is_union,
                tag,
                fields,
                attributes,
            }))
        })
    }

    fn enum_constants(&mut self) -> Parsed<Vec<(Name, Option<Expr>)>> {
        let mut constants = Vec::new();
        loop {
            let name = self.expect_name("the name of a constant")?;
            self.attributes(&mut Vec::new())?;
            let value = self.eat(Punct::Eq).then(|| self.assignment()).transpose()?;
            self.roles.declare(name.symbol, Role::Value);
            constants.push((name, value));
            let has_comma = self.eat(Punct::Comma);
            if self.eat(Punct::RBrace) {
                return Ok(constants);
            } else if !has_comma {
                return Err(self.expected("`,` or `}`"));
            }
        }
    }

    fn fields(&mut self) -> Parsed<Vec<Field>> {
        let mut fields = Vec::new();
        while !self.eat(Punct::RBrace) {
            if self.eat(Punct::Semi) {
                continue;
            }
            if self.at_keyword(Keyword::StaticAssert) {
                fields.push(Field::Assertion(self.assertion()?));
                continue;
            }
            if !self.at_type_name() {
                return Err(self.expected("a type"));
            }
            let specifiers = self.specifiers()?;
            let mut declarators = Vec::new();
            let mut has_more = !self.at(Punct::Semi);
            while has_more {
                if !self.at(Punct::Colon) {
                    declarators.push(self.named_declarator()?);
                }
                if self.at(Punct::Colon) {
                    let error = Diagnostic::error(self.span(), "OpenCL C has no bit-fields");
                    return Err(
                        self.report(error.help("use a whole integer, with shifts and masks"))
                    );
                }
                has_more = self.eat(Punct::Comma);
            }
            if !self.at(Punct::RBrace) {
                self.semicolon()?;
            }
            fields.push(Field::Members(specifiers, declarators));
        }
        Ok(fields)
    }
}

/// What a misspelt word before a type may have been meant as.
const QUALIFIERS: &[&str] = &[
    "__kernel",
    "kernel",
    "__global",
    "global",
    "__local",
    "local",
    "__constant",
    "constant",
    "__private",
    "private",
    "__read_only",
    "read_only",
    "__write_only",
    "write_only",
    "const",
    "volatile",
    "unsigned",
    "signed",
    "static",
    "inline",
    "extern",
    "typedef",
];

/// Keeps `words` in order. As in clang, a repeated sign or `short` counts once.
fn add_word(words: &mut Vec<Word>, word: Word) {
    match words.binary_search(&word) {
        Ok(_) if matches!(word, Word::Signed | Word::Unsigned | Word::Short) => {}
        Ok(at) | Err(at) => words.insert(at, word),
    }
}

/// The type that sorted `words` name. `long double` is `double`, as no device has anything wider.
fn arithmetic_type(words: &[Word]) -> Option<Base> {
    use Word::*;
    let (sign, rest) = match words {
        [sign @ (Signed | Unsigned), rest @ ..] => (Some(*sign), rest),
        rest => (None, rest),
    };
    let integer = |signed, unsigned| {
        if sign == Some(Unsigned) {
            unsigned
        } else {
            signed
        }
    };
    Some(Base::Scalar(match rest {
        [Char] => integer(Scalar::Char, Scalar::UChar),
        [Short] | [Short, Int] => integer(Scalar::Short, Scalar::UShort),
        [] | [Int] => integer(Scalar::Int, Scalar::UInt),
        [Long] | [Long, Int] => integer(Scalar::Long, Scalar::ULong),
        [Long, Long] | [Long, Long, Int] => {
            return Some(Base::LongLong(integer(Scalar::Long, Scalar::ULong)));
        }
        _ if sign.is_some() => return None,
        [Void] => return Some(Base::Void),
        [Bool] => Scalar::Bool,
        [Half] => Scalar::Half,
        [Float] => Scalar::Float,
        [Double] | [Long, Double] => Scalar::Double,
        _ => return None,
    }))
}
