//! The arithmetic of `#if`.

use super::macros::Macro;
use super::{Preprocessor, Result, fail};
use crate::diagnostic::Diagnostic;
use crate::lex::{Lexeme, Punct, Symbol, TokenKind, literal};
use crate::source::Span;

/// In `#if`, every integer is a `long` or a `ulong`.
#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    unsigned: bool,
}

impl Value {
    fn signed(bits: impl Into<i64>) -> Self {
        Value {
            bits: bits.into(),
            unsigned: false,
        }
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }

    fn exact(self, unsigned: bool) -> i128 {
        if unsigned {
            (self.bits as u64).into()
        } else {
            self.bits.into()
        }
    }
}

impl Preprocessor<'_> {
    pub(super) fn evaluate(&mut self, directive: Span, operands: &[Lexeme]) -> Result<bool> {
        let end = operands.last().map_or(directive, |last| last.span);
        self.within_list(operands, end, |preprocessor| {
            let next = preprocessor.next_expanded();
            let mut evaluator = Evaluator {
                preprocessor,
                next,
                depth: 0,
            };
            let value = evaluator.expression(0, true)?;
            if evaluator.next.is_end() {
                Ok(value.is_true())
            } else {
                evaluator.expected("an operator")
            }
        })
    }
}

/// Its methods take `live`, which is false in an operand that C does not evaluate.
struct Evaluator<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    next: Lexeme,
    depth: usize,
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Lexeme {
        std::mem::replace(&mut self.next, self.preprocessor.next_expanded())
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.preprocessor.spelling(&self.next) {
            "" => "the end of the line".to_owned(),
            text => format!("`{text}`"),
        };
        fail(
            self.next.span,
            format!("expected {what} in this condition, found {found}"),
        )
    }

    fn expect(&mut self, punct: Punct) -> Result<()> {
        if !self.next.is(punct) {
            return self.expected(&format!("`{}`", punct.text()));
        }
        self.advance();
        Ok(())
    }

    /// Reads operands joined by operators of at least the precedence `lowest`.
    fn expression(&mut self, lowest: u8, live: bool) -> Result<Value> {
        self.depth += 1;
        self.preprocessor.limit_nesting(self.depth, self.next.span);
        let mut left = self.operand(live)?;
        while let TokenKind::Punct(operator) = self.next.kind
            && let Some(level) = precedence(operator).filter(|&level| level >= lowest)
        {
            let span = self.advance().span;
            left = if operator == Punct::Question {
                let chosen = self.expression(0, live && left.is_true())?;
                self.expect(Punct::Colon)?;
                let other = self.expression(level, live && !left.is_true())?;
                let bits = if left.is_true() {
                    chosen.bits
                } else {
                    other.bits
                };
                Value {
                    bits,
                    unsigned: chosen.unsigned || other.unsigned,
                }
            } else {
                let decided = operator
                    == if left.is_true() {
                        Punct::PipePipe
                    } else {
                        Punct::AmpAmp
                    };
                let right = self.expression(level + 1, live && !decided)?;
                if live && !right.is_true() && matches!(operator, Punct::Slash | Punct::Percent) {
                    return fail(span, "this condition divides by zero");
                }
                apply(operator, left, right)
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self, live: bool) -> Result<Value> {
        let Lexeme { kind, span, .. } = self.next;
        let text = self.preprocessor.spelling(&self.next);
        let invalid = |message| Diagnostic::error(span, message);
        let value = match kind {
            TokenKind::Ident(_) if text == "defined" => self.defined()?,
            TokenKind::Ident(name) => return self.identifier(name, live),
            TokenKind::Number(_) => {
                let integer = literal::integer(text).map_err(invalid)?;
                let bits = integer.value as i64;
                Value {
                    bits,
                    unsigned: integer.unsigned || bits < 0,
                }
            }
            TokenKind::Char(_) => Value::signed(literal::character(text).map_err(invalid)?),
            TokenKind::Punct(Punct::LParen) => {
                self.advance();
                let value = self.expression(0, live)?;
                return self.expect(Punct::RParen).map(|()| value);
            }
            TokenKind::Punct(
                operator @ (Punct::Plus | Punct::Minus | Punct::Tilde | Punct::Bang),
            ) => {
                self.advance();
                let value = self.expression(u8::MAX, live)?;
                return Ok(match operator {
                    Punct::Minus => Value {
                        bits: value.bits.wrapping_neg(),
                        ..value
                    },
                    Punct::Tilde => Value {
                        bits: !value.bits,
                        ..value
                    },
                    Punct::Bang => Value::signed(!value.is_true()),
                    _ => value,
                });
            }
            _ => return self.expected("an integer"),
        };
        self.advance();
        Ok(value)
    }

    /// Reads the operand of `defined`, which is not expanded.
    fn defined(&mut self) -> Result<Value> {
        let parenthesized = self.preprocessor.call_follows();
        if parenthesized {
            self.preprocessor.next_unexpanded();
        }
        let operand = self.preprocessor.next_unexpanded();
        let name = self
            .preprocessor
            .macro_name(self.next.span, Some(&operand))?;
        if parenthesized && !self.preprocessor.next_unexpanded().is(Punct::RParen) {
            return fail(operand.span, "expected `)` after the operand of `defined`");
        }
        Ok(Value::signed(self.preprocessor.lookup(name).is_some()))
    }

    /// A name that is left after expansion.
    fn identifier(&mut self, name: Symbol, live: bool) -> Result<Value> {
        let span = self.advance().span;
        let of_driver = matches!(self.preprocessor.lookup(name), Some(Macro::OfDriver));
        match self.preprocessor.symbols.text(name) {
            "sizeof" => fail(
                span,
                "the preprocessor does not know `sizeof`; use an ordinary `if`",
            ),
            text if self.next.is(Punct::LParen) => fail(
                span,
                format!("there is no function-like macro named `{text}`"),
            ),
            text if of_driver && live => fail(
                span,
                format!("the value of `{text}` differs between drivers; use an ordinary `if`"),
            ),
            text => Ok(Value::signed(text == "true")),
        }
    }
}

fn precedence(operator: Punct) -> Option<u8> {
    use Punct::*;
    Some(match operator {
        Comma => 0,
        Question => 1,
        PipePipe => 2,
        AmpAmp => 3,
        Pipe => 4,
        Caret => 5,
        Amp => 6,
        EqEq | Ne => 7,
        Lt | Gt | Le | Ge => 8,
        Shl | Shr => 9,
        Plus | Minus => 10,
        Star | Slash | Percent => 11,
        _ => return None,
    })
}

/// Results wrap around, and division by zero gives zero.
fn apply(operator: Punct, left: Value, right: Value) -> Value {
    use Punct::*;
    let unsigned = left.unsigned || (right.unsigned && !matches!(operator, Shl | Shr));
    let (a, b) = (left.exact(unsigned), right.exact(unsigned));
    let number = |exact: i128| Value {
        bits: exact as i64,
        unsigned,
    };
    let places = (right.bits as u64).min(64);
    match operator {
        Star => number(a.wrapping_mul(b)),
        Slash => number(a.checked_div(b).unwrap_or(0)),
        Percent => number(a.checked_rem(b).unwrap_or(0)),
        Plus => number(a + b),
        Minus => number(a - b),
        Shl => number(a << places),
        Shr => number(a >> places),
        Amp => number(a & b),
        Caret => number(a ^ b),
        Pipe => number(a | b),
        Lt => Value::signed(a < b),
        Gt => Value::signed(a > b),
        Le => Value::signed(a <= b),
        Ge => Value::signed(a >= b),
        EqEq => Value::signed(a == b),
        Ne => Value::signed(a != b),
        AmpAmp => Value::signed(a != 0 && b != 0),
        PipePipe => Value::signed(a != 0 || b != 0),
        _comma => right,
    }
}
