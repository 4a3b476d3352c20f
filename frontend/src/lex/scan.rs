//! Cuts a text into preprocessing tokens.

use super::splice::Spliced;
use super::{Punct, Symbols, TokenKind};
use crate::source::{FileId, Span};

/// A token with what only the preprocessor needs to know of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub kind: TokenKind,
    pub span: Span,
    pub starts_line: bool,
    pub after_space: bool,
    /// It names a macro, and was met within that macro's own expansion.
    pub never_expand: bool,
}

impl Lexeme {
    pub fn new(kind: TokenKind, span: Span) -> Self {
        Lexeme {
            kind,
            span,
            starts_line: false,
            after_space: false,
            never_expand: false,
        }
    }

    pub fn is(&self, punct: Punct) -> bool {
        matches!(self.kind, TokenKind::Punct(own) if own as u8 == punct as u8)
    }

    pub fn is_end(&self) -> bool {
        matches!(self.kind, TokenKind::End)
    }

    pub fn starts_directive(&self) -> bool {
        self.starts_line && self.is(Punct::Hash)
    }
}

/// All tokens of `text`. It never fails: what is no token, such as the `/*` of a comment that is
/// not closed, is [`TokenKind::Invalid`], since it is no error in a branch that is skipped.
pub(crate) fn scan(text: &str, file: FileId, symbols: &mut Symbols) -> Vec<Lexeme> {
    let spliced = Spliced::new(text);
    let mut scanner = Scanner::new(&spliced.text, symbols);
    let mut lexemes: Vec<Lexeme> = Vec::with_capacity(text.len() / 8);
    let mut starts_line = true;
    loop {
        let previous_end = scanner.at;
        starts_line |= scanner.skip_space();
        let start = scanner.at;
        if start == scanner.bytes.len() {
            return lexemes;
        }
        let header_name = if starts_line {
            None
        } else {
            scanner.header_name(&lexemes)
        };
        let kind = header_name.unwrap_or_else(|| scanner.token());
        let span = Span {
            file,
            start: spliced.original(start),
            end: spliced.original(scanner.at - 1) + 1,
        };
        lexemes.push(Lexeme {
            kind,
            span,
            starts_line,
            after_space: start > previous_end,
            never_expand: false,
        });
        starts_line = false;
    }
}

/// The token that all of `text` spells, if there is one.
pub(crate) fn single_token(text: &str, symbols: &mut Symbols) -> Option<TokenKind> {
    let mut scanner = Scanner::new(text, symbols);
    let kind = scanner.token();
    (scanner.at == text.len() && !matches!(kind, TokenKind::Invalid(_))).then_some(kind)
}

struct Scanner<'a> {
    text: &'a str,
    bytes: &'a [u8],
    at: usize,
    symbols: &'a mut Symbols,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, symbols: &'a mut Symbols) -> Self {
        Scanner {
            text,
            bytes: text.as_bytes(),
            at: 0,
            symbols,
        }
    }

    /// The byte `ahead` of the position. The text seems to be followed by line ends.
    fn peek(&self, ahead: usize) -> u8 {
        if self.at + ahead < self.bytes.len() {
            self.bytes[self.at + ahead]
        } else {
            b'\n'
        }
    }

    fn character(&self) -> char {
        self.text[self.at..].chars().next().unwrap_or('\n')
    }

    /// Skips blanks and comments, and says whether a line ended among them.
    fn skip_space(&mut self) -> bool {
        let mut line_ended = false;
        while self.at < self.bytes.len() {
            match self.bytes[self.at] {
                b' ' | b'\t' | 0x0B | 0x0C => self.at += 1,
                b'\n' | b'\r' => {
                    line_ended = true;
                    self.at += 1;
                }
                b'/' if self.peek(1) == b'/' => self.skip_line(),
                b'/' if self.peek(1) == b'*' => match self.comment_end() {
                    Some(end) => self.at = end,
                    None => break,
                },
                0x80.. if self.character().is_whitespace() || self.character() == '\u{FEFF}' => {
                    self.at += self.character().len_utf8();
                }
                _ => break,
            }
        }
        line_ended
    }

    fn skip_line(&mut self) {
        while !matches!(self.peek(0), b'\n' | b'\r') {
            self.at += 1;
        }
    }

    fn comment_end(&self) -> Option<usize> {
        let mut star = self.at + 2;
        while star + 1 < self.bytes.len() {
            if self.bytes[star] == b'*' && self.bytes[star + 1] == b'/' {
                return Some(star + 2);
            }
            star += 1;
        }
        None
    }

    /// After `#include`, reads `<…>` as one string, since `//` and `'` mean nothing within it.
    fn header_name(&mut self, before: &[Lexeme]) -> Option<TokenKind> {
        let (b'<', [.., hash, directive]) = (self.peek(0), before) else {
            return None;
        };
        if !hash.starts_directive() || !directive.kind.spelling(self.symbols).starts_with("include")
        {
            return None;
        }
        let rest = &self.text[self.at..];
        let name = &rest[..=rest.find(['>', '\n', '\r'])?];
        name.ends_with('>').then(|| {
            self.at += name.len();
            TokenKind::String(self.symbols.intern(name))
        })
    }

    fn token(&mut self) -> TokenKind {
        let start = self.at;
        match self.peek(0) {
            b'0'..=b'9' => self.number(),
            b'.' if self.peek(1).is_ascii_digit() => self.number(),
            b'"' | b'\'' => self.quoted(start),
            b'L' if matches!(self.peek(1), b'"' | b'\'') => {
                self.at += 1;
                self.quoted(start)
            }
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'\\' | 0x80.. => self.identifier(),
            b'/' if self.peek(1) == b'*' => {
                self.at = self.bytes.len();
                TokenKind::Invalid(self.symbols.intern("/*"))
            }
            _ => match punctuator([self.peek(0), self.peek(1), self.peek(2), self.peek(3)]) {
                Some((punct, length)) => {
                    self.at += length;
                    TokenKind::Punct(punct)
                }
                None => self.stray(),
            },
        }
    }

    fn stray(&mut self) -> TokenKind {
        let start = self.at;
        self.at += self.character().len_utf8();
        TokenKind::Invalid(self.symbols.intern(&self.text[start..self.at]))
    }

    fn identifier(&mut self) -> TokenKind {
        let start = self.at;
        while matches!(self.peek(0), b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$') {
            self.at += 1;
        }
        if !matches!(self.peek(0), b'\\' | 0x80..) {
            return TokenKind::Ident(self.symbols.intern(&self.text[start..self.at]));
        }
        let mut name = self.text[start..self.at].to_owned();
        while let Some((letter, length)) = self.letter() {
            name.push(letter);
            self.at += length;
        }
        if name.is_empty() {
            self.stray()
        } else {
            TokenKind::Ident(self.symbols.intern(&name))
        }
    }

    /// The next character of an identifier, perhaps written as `\u00e9`, and its length.
    fn letter(&self) -> Option<(char, usize)> {
        let length = match (self.peek(0), self.peek(1)) {
            (b'\\', b'u') => 6,
            (b'\\', b'U') => 10,
            _ => {
                let letter = self.character();
                let belongs = letter.is_alphanumeric() || matches!(letter, '_' | '$');
                return belongs.then_some((letter, letter.len_utf8()));
            }
        };
        let digits = self.text.get(self.at + 2..self.at + length)?;
        let letter = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
        (!letter.is_ascii() && letter.is_alphanumeric()).then_some((letter, length))
    }

    fn number(&mut self) -> TokenKind {
        let start = self.at;
        loop {
            match self.peek(0) {
                b'e' | b'E' | b'p' | b'P' if matches!(self.peek(1), b'+' | b'-') => self.at += 2,
                b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => self.at += 1,
                _ => return TokenKind::Number(self.symbols.intern(&self.text[start..self.at])),
            }
        }
    }

    fn quoted(&mut self, start: usize) -> TokenKind {
        let quote = self.peek(0);
        self.at += 1;
        let kind = loop {
            match self.peek(0) {
                b'\n' | b'\r' => break TokenKind::Invalid as fn(_) -> _,
                b'\\' if !matches!(self.peek(1), b'\n' | b'\r') => self.at += 2,
                byte if byte == quote => {
                    self.at += 1;
                    break if quote == b'"' {
                        TokenKind::String
                    } else {
                        TokenKind::Char
                    };
                }
                _ => self.at += 1,
            }
        };
        kind(self.symbols.intern(&self.text[start..self.at]))
    }
}

/// The longest punctuator that `bytes` starts with, and its length.
fn punctuator(bytes: [u8; 4]) -> Option<(Punct, usize)> {
    use Punct::*;
    Some(match bytes {
        [b'(', ..] => (LParen, 1),
        [b')', ..] => (RParen, 1),
        [b'[', ..] => (LBracket, 1),
        [b']', ..] => (RBracket, 1),
        [b'{', ..] => (LBrace, 1),
        [b'}', ..] => (RBrace, 1),
        [b',', ..] => (Comma, 1),
        [b';', ..] => (Semi, 1),
        [b'?', ..] => (Question, 1),
        [b'~', ..] => (Tilde, 1),
        [b'.', b'.', b'.', _] => (Ellipsis, 3),
        [b'.', ..] => (Dot, 1),
        [b':', b'>', ..] => (RBracket, 2),
        [b':', ..] => (Colon, 1),
        [b'+', b'+', ..] => (PlusPlus, 2),
        [b'+', b'=', ..] => (PlusEq, 2),
        [b'+', ..] => (Plus, 1),
        [b'-', b'-', ..] => (MinusMinus, 2),
        [b'-', b'=', ..] => (MinusEq, 2),
        [b'-', b'>', ..] => (Arrow, 2),
        [b'-', ..] => (Minus, 1),
        [b'*', b'=', ..] => (StarEq, 2),
        [b'*', ..] => (Star, 1),
        [b'/', b'=', ..] => (SlashEq, 2),
        [b'/', ..] => (Slash, 1),
        [b'%', b':', b'%', b':'] => (HashHash, 4),
        [b'%', b':', ..] => (Hash, 2),
        [b'%', b'>', ..] => (RBrace, 2),
        [b'%', b'=', ..] => (PercentEq, 2),
        [b'%', ..] => (Percent, 1),
        [b'&', b'&', ..] => (AmpAmp, 2),
        [b'&', b'=', ..] => (AmpEq, 2),
        [b'&', ..] => (Amp, 1),
        [b'|', b'|', ..] => (PipePipe, 2),
        [b'|', b'=', ..] => (PipeEq, 2),
        [b'|', ..] => (Pipe, 1),
        [b'^', b'=', ..] => (CaretEq, 2),
        [b'^', ..] => (Caret, 1),
        [b'<', b'<', b'=', _] => (ShlEq, 3),
        [b'<', b'<', ..] => (Shl, 2),
        [b'<', b'=', ..] => (Le, 2),
        [b'<', b':', ..] => (LBracket, 2),
        [b'<', b'%', ..] => (LBrace, 2),
        [b'<', ..] => (Lt, 1),
        [b'>', b'>', b'=', _] => (ShrEq, 3),
        [b'>', b'>', ..] => (Shr, 2),
        [b'>', b'=', ..] => (Ge, 2),
        [b'>', ..] => (Gt, 1),
        [b'=', b'=', ..] => (EqEq, 2),
        [b'=', ..] => (Eq, 1),
        [b'!', b'=', ..] => (Ne, 2),
        [b'!', ..] => (Bang, 1),
        [b'#', b'#', ..] => (HashHash, 2),
        [b'#', ..] => (Hash, 1),
        _ => return None,
    })
}
