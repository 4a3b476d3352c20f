//! Expressions.

use super::ast::{
    Designator, Expr, ExprKind, Infix, Measure, Prefix, Suffix, SuffixKind, TypeName, TypeOrExpr,
};
use super::cursor::Lexeme;
use super::keyword::{Feature, Keyword};
use super::{Parsed, Parser, Role};
use crate::diagnostic::Diagnostic;
use crate::ir::{BinaryOp, CompareOp, LogicalOp, UnaryOp};
use crate::lex::Punct;
use crate::source::Span;

impl Parser<'_> {
    /// An expression, commas included.
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let first = self.assignment()?;
        if !self.at(Punct::Comma) {
            return Ok(first);
        }
        let start = first.span;
        let mut operands = vec![first];
        while self.eat(Punct::Comma) {
            operands.push(self.assignment()?);
            self.grow()?;
        }
        Ok(self.finish(ExprKind::Comma(operands), start))
    }

    /// An expression without commas.
    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let target = parser.conditional()?;
            let Some(operator) = assignment_operator(parser.peek()) else {
                return Ok(target);
            };
            let span = parser.advance();
            let value = parser.assignment()?;
            Ok(infix(operator, span, target, value))
        })
    }

    fn conditional(&mut self) -> Parsed<Expr> {
        let condition = self.binary(0)?;
        if !self.eat(Punct::Question) {
            return Ok(condition);
        }
        let then = (!self.at(Punct::Colon))
            .then(|| self.expression())
            .transpose()?;
        self.expect(Punct::Colon)?;
        let otherwise = self.nested(Self::conditional)?;
        let start = condition.span;
        let kind =
            ExprKind::Conditional(Box::new(condition), then.map(Box::new), Box::new(otherwise));
        Ok(self.finish(kind, start))
    }

    /// Operands joined by operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<Expr> {
        let mut left = self.unary()?;
        while let Some((operator, precedence)) = binary_operator(self.peek())
            && precedence > floor
        {
            let span = self.advance();
            let right = self.nested(|parser| parser.binary(precedence))?;
            left = infix(operator, span, left, right);
            self.grow()?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        while self.eat_keyword(Keyword::Extension) {}
        let start = self.span();
        let kind = match self.peek() {
            Lexeme::Punct(Punct::LParen) if self.at_cast() => {
                let ty = Box::new(self.parenthesized(Self::type_name)?);
                if self.at(Punct::LBrace) {
                    return self.compound_literal(ty, start);
                }
                ExprKind::Cast(ty, Box::new(self.nested(Self::unary)?))
            }
            Lexeme::Keyword(Keyword::Measure(measure), _) => self.measure(measure)?,
            lexeme => match prefix_operator(lexeme) {
                Some(operator) => {
                    self.advance();
                    ExprKind::Prefix(operator, Box::new(self.nested(Self::unary)?))
                }
                None => {
                    let primary = self.primary()?;
                    let primary = self.finish(primary, start);
                    return self.postfix(primary);
                }
            },
        };
        Ok(self.finish(kind, start))
    }

    /// Whether the current `(` holds a type, or a misspelling of one.
    fn at_cast(&self) -> bool {
        match [self.peek_at(1), self.peek_at(2), self.peek_at(3)] {
            [
                Lexeme::Name(name),
                Lexeme::Punct(Punct::RParen),
                Lexeme::Name(_) | Lexeme::Number(_),
            ] if self.roles.get(name).is_none() => true,
            _ => self.is_type_at(1),
        }
    }

    fn measure(&mut self, measure: Measure) -> Parsed<ExprKind> {
        self.advance();
        let start = self.span();
        let operand = if self.at(Punct::LParen) && self.at_cast() {
            let ty = Box::new(self.parenthesized(Self::type_name)?);
            if self.at(Punct::LBrace) {
                TypeOrExpr::Expr(self.compound_literal(ty, start)?)
            } else {
                TypeOrExpr::Type(ty)
            }
        } else {
            TypeOrExpr::Expr(self.nested(Self::unary)?)
        };
        Ok(ExprKind::Measure(measure, Box::new(operand)))
    }

    fn compound_literal(&mut self, ty: Box<TypeName>, start: Span) -> Parsed<Expr> {
        let list = self.nested(Self::initializer_list)?;
        self.postfix(self.finish(ExprKind::Literal(ty, list), start))
    }

    fn postfix(&mut self, base: Expr) -> Parsed<Expr> {
        let mut suffixes = Vec::new();
        while let Lexeme::Punct(punct) = self.peek() {
            let start = self.span();
            let kind = match punct {
                Punct::LParen => SuffixKind::Call(self.arguments(Self::assignment)?),
                Punct::LBracket => {
                    self.advance();
                    let index = self.expression()?;
                    self.expect(Punct::RBracket)?;
                    SuffixKind::Index(index)
                }
                Punct::Dot | Punct::Arrow => {
                    self.advance();
                    let name = self.expect_name("the name of a member")?;
                    if punct == Punct::Dot {
                        SuffixKind::Dot(name)
                    } else {
                        SuffixKind::Arrow(name)
                    }
                }
                Punct::PlusPlus | Punct::MinusMinus => {
                    self.advance();
                    let is_up = punct == Punct::PlusPlus;
                    SuffixKind::Step(if is_up {
                        BinaryOp::Add
                    } else {
                        BinaryOp::Subtract
                    })
                }
                _ => break,
            };
            self.grow()?;
            suffixes.push(Suffix {
                kind,
                span: self.span_from(start),
            });
        }
        if suffixes.is_empty() {
            return Ok(base);
        }
        let start = base.span;
        Ok(self.finish(ExprKind::Postfix(Box::new(base), suffixes), start))
    }

    fn primary(&mut self) -> Parsed<ExprKind> {
        let kind = match self.peek() {
            Lexeme::Name(name) if self.roles.get(name) != Some(Role::Type) => ExprKind::Name(name),
            Lexeme::Number(text) => ExprKind::Number(text),
            Lexeme::Char(text) => ExprKind::Char(text),
            Lexeme::Keyword(Keyword::Bool(value), _) => ExprKind::Bool(value),
            Lexeme::String(_) => return self.strings().map(ExprKind::String),
            Lexeme::Punct(Punct::LParen) if self.peek_at(1) == Lexeme::Punct(Punct::LBrace) => {
                return self
                    .parenthesized(|parser| parser.scoped(Self::block))
                    .map(ExprKind::Statements);
            }
            Lexeme::Punct(Punct::LParen) => {
                return Ok(ExprKind::Parenthesized(Box::new(
                    self.parenthesized(Self::expression)?,
                )));
            }
            Lexeme::Keyword(Keyword::OffsetOf, _) => {
                self.advance();
                return self.parenthesized(Self::offset_of);
            }
            Lexeme::Keyword(Keyword::Generic, _) => {
                self.advance();
                return self.parenthesized(Self::selection);
            }
            Lexeme::Keyword(Keyword::Special(special), _) => {
                self.advance();
                return Ok(ExprKind::Special(
                    special,
                    self.arguments(Self::type_or_expression)?,
                ));
            }
            Lexeme::Punct(Punct::Caret)
                if matches!(
                    self.peek_at(1),
                    Lexeme::Punct(Punct::LBrace | Punct::LParen)
                ) =>
            {
                return Err(self.unsupported(Feature::Blocks));
            }
            Lexeme::Name(ty) | Lexeme::Keyword(Keyword::Word(_), ty)
                if self.peek_at(1) == Lexeme::Punct(Punct::LParen) =>
            {
                let ty = self.symbols.text(ty);
                let error =
                    Diagnostic::error(self.span(), format!("`{ty}` is a type, not a function"));
                return Err(self.report(error.help(format!("put it in parentheses: `({ty})(…)`"))));
            }
            Lexeme::Keyword(Keyword::Unsupported(feature), word)
                if self.symbols.text(word).starts_with('_') =>
            {
                return Err(self.unsupported(feature));
            }
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(kind)
    }

    fn offset_of(&mut self) -> Parsed<ExprKind> {
        let ty = self.type_name()?;
        self.expect(Punct::Comma)?;
        let mut path = vec![Designator::Member(
            self.expect_name("the name of a member")?,
        )];
        self.designators(&mut path)?;
        Ok(ExprKind::OffsetOf(Box::new(ty), path))
    }

    fn selection(&mut self) -> Parsed<ExprKind> {
        let subject = self.assignment()?;
        let mut choices = Vec::new();
        while self.eat(Punct::Comma) {
            let ty = (!self.eat_keyword(Keyword::Default))
                .then(|| self.type_name())
                .transpose()?;
            self.expect(Punct::Colon)?;
            choices.push((ty, self.assignment()?));
        }
        Ok(ExprKind::Selection(Box::new(subject), choices))
    }

    fn finish(&self, kind: ExprKind, start: Span) -> Expr {
        Expr {
            kind,
            span: self.span_from(start),
        }
    }
}

fn infix(operator: Infix, operator_span: Span, left: Expr, right: Expr) -> Expr {
    Expr {
        span: left.span.to(right.span),
        kind: ExprKind::Infix(operator, operator_span, Box::new([left, right])),
    }
}

fn prefix_operator(lexeme: Lexeme) -> Option<Prefix> {
    let Lexeme::Punct(punct) = lexeme else {
        return None;
    };
    Some(match punct {
        Punct::Plus => Prefix::Plus,
        Punct::Minus => Prefix::Arithmetic(UnaryOp::Negate),
        Punct::Tilde => Prefix::Arithmetic(UnaryOp::Complement),
        Punct::Bang => Prefix::Arithmetic(UnaryOp::Not),
        Punct::Amp => Prefix::Address,
        Punct::Star => Prefix::Deref,
        Punct::PlusPlus => Prefix::Step(BinaryOp::Add),
        Punct::MinusMinus => Prefix::Step(BinaryOp::Subtract),
        _ => return None,
    })
}

/// The operator and its precedence.
fn binary_operator(lexeme: Lexeme) -> Option<(Infix, u8)> {
    let Lexeme::Punct(punct) = lexeme else {
        return None;
    };
    Some(match punct {
        Punct::PipePipe => (Infix::Logical(LogicalOp::Or), 1),
        Punct::AmpAmp => (Infix::Logical(LogicalOp::And), 2),
        Punct::Pipe => (Infix::Arithmetic(BinaryOp::Or), 3),
        Punct::Caret => (Infix::Arithmetic(BinaryOp::Xor), 4),
        Punct::Amp => (Infix::Arithmetic(BinaryOp::And), 5),
        Punct::EqEq => (Infix::Compare(CompareOp::Equal), 6),
        Punct::Ne => (Infix::Compare(CompareOp::NotEqual), 6),
        Punct::Lt => (Infix::Compare(CompareOp::Less), 7),
        Punct::Le => (Infix::Compare(CompareOp::LessEqual), 7),
        Punct::Gt => (Infix::Compare(CompareOp::Greater), 7),
        Punct::Ge => (Infix::Compare(CompareOp::GreaterEqual), 7),
        Punct::Shl => (Infix::Arithmetic(BinaryOp::ShiftLeft), 8),
        Punct::Shr => (Infix::Arithmetic(BinaryOp::ShiftRight), 8),
        Punct::Plus => (Infix::Arithmetic(BinaryOp::Add), 9),
        Punct::Minus => (Infix::Arithmetic(BinaryOp::Subtract), 9),
        Punct::Star => (Infix::Arithmetic(BinaryOp::Multiply), 10),
        Punct::Slash => (Infix::Arithmetic(BinaryOp::Divide), 10),
        Punct::Percent => (Infix::Arithmetic(BinaryOp::Remainder), 10),
        _ => return None,
    })
}

fn assignment_operator(lexeme: Lexeme) -> Option<Infix> {
    let Lexeme::Punct(punct) = lexeme else {
        return None;
    };
    Some(Infix::Update(match punct {
        Punct::Eq => return Some(Infix::Assign),
        Punct::PlusEq => BinaryOp::Add,
        Punct::MinusEq => BinaryOp::Subtract,
        Punct::StarEq => BinaryOp::Multiply,
        Punct::SlashEq => BinaryOp::Divide,
        Punct::PercentEq => BinaryOp::Remainder,
        Punct::ShlEq => BinaryOp::ShiftLeft,
        Punct::ShrEq => BinaryOp::ShiftRight,
        Punct::AmpEq => BinaryOp::And,
        Punct::PipeEq => BinaryOp::Or,
        Punct::CaretEq => BinaryOp::Xor,
        _ => return None,
    }))
}
