//! The numbers that a source names, for Rust: macros, unnamed enums and `__constant` scalars.
//!
//! They are read from a second, smaller program. It has the declarations of the source that are the
//! same on every device, and a `__constant` variable for each macro. Whatever is no constant, or
//! needs something that was left out, fails to check there and is dropped.

use crate::builtins;
pub use crate::check::Value;
use crate::check::named_constants;
use crate::ir::Scalar;
use crate::lex::{Punct, Symbols, Token, TokenKind};
use crate::options::Options;
use crate::parse::{parse, remove_bodies};
use crate::preprocess::{Variation, Varies};
use crate::sort;
use crate::source::{Sources, Span};

/// A number that a source names, and that is the same on every device.
#[derive(Clone, Debug)]
pub struct NamedConstant {
    /// Its name in C.
    pub name: String,
    /// That name in its definition.
    pub span: Span,
    /// Its type.
    pub scalar: Scalar,
    /// Its value.
    pub value: Value,
}

impl NamedConstant {
    /// Whether both have one value, counting a NaN as equal to itself.
    pub fn has_value_of(&self, other: &Self) -> bool {
        match (self.value, other.value) {
            (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
            (a, b) => a == b,
        }
    }
}

/// The checksum of a list with one more value, which has these `bits`.
pub const fn checksum(so_far: u64, bits: u64) -> u64 {
    let mixed = (!so_far ^ bits).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    mixed ^ (mixed >> 32)
}

/// The bits of `value` for a [`checksum`], in which all NaNs are alike.
pub const fn float_bits(value: f64) -> u64 {
    match value.is_nan() {
        true => u64::MAX,
        false => value.to_bits(),
    }
}

pub(crate) fn find(
    tokens: &[Token],
    variation: &Variation,
    symbols: &mut Symbols,
    sources: &Sources,
    options: &Options,
) -> Vec<NamedConstant> {
    let mut program = Program {
        unknown: TokenKind::Ident(symbols.intern("<varies>")),
        tokens: Vec::new(),
    };
    program.add_declarations(tokens, &variation.tokens, symbols);
    for (name, expansion) in &variation.macros {
        program.add_macro(*name, expansion, symbols);
    }
    program.tokens.extend(tokens.last());
    let read = |options: &Options| {
        let pieces = parse(program.tokens.clone(), symbols, sources, options.standard);
        named_constants(pieces, symbols, options)
    };
    let mut constants = read(options);
    if !constants.is_empty() {
        // A value that depends on the size of a pointer or of `size_t` differs with narrow addresses.
        let mut narrow = options.clone();
        narrow.target.address_bits = 32;
        let mut others = read(&narrow);
        sort::by(&mut others, |a, b| a.name.cmp(&b.name));
        constants.retain(|constant| {
            let found = others.binary_search_by(|other| other.name.cmp(&constant.name));
            found.is_ok_and(|at| others[at].has_value_of(constant))
        });
    }
    constants
}

struct Program {
    /// A name that nothing declares. It stands for a number that varies.
    unknown: TokenKind,
    tokens: Vec<Token>,
}

impl Program {
    fn add_declarations(&mut self, tokens: &[Token], varies: &[Varies], symbols: &Symbols) {
        let mut start = 0;
        for (end, is_function) in declaration_ends(tokens, symbols) {
            let (tokens, varies) = (&tokens[start..end], &varies[start..end]);
            start = end;
            match tokens[0].kind {
                // The layout of all later structs would vary.
                TokenKind::Pragma(text)
                    if varies[0] == Varies::InBranch && symbols.text(text).starts_with("pack") =>
                {
                    return;
                }
                _ if !is_function && varies_only_in_numbers(tokens, varies) => {
                    for (token, varies) in tokens.iter().zip(varies) {
                        let is_number = matches!(token.kind, TokenKind::Number(_));
                        self.push(*token, is_number && *varies == Varies::InMacro, symbols);
                    }
                }
                _ => {}
            }
        }
    }

    /// Adds `__constant __typeof__((expansion)) name = (expansion);`.
    fn add_macro(&mut self, name: Token, expansion: &[Token], symbols: &mut Symbols) {
        // `#define A A` only tells the preprocessor of an enum's constant.
        if !is_expression(expansion) || expansion[0].kind == name.kind {
            return;
        }
        let [constant, type_of] = ["__constant", "__typeof__"].map(|word| symbols.intern(word));
        let [open, close, equals, end] =
            [Punct::LParen, Punct::RParen, Punct::Eq, Punct::Semi].map(TokenKind::Punct);
        let parts: [&[TokenKind]; 3] = [
            &[
                TokenKind::Ident(constant),
                TokenKind::Ident(type_of),
                open,
                open,
            ],
            &[close, close, name.kind, equals, open],
            &[close, end],
        ];
        for (index, part) in parts.into_iter().enumerate() {
            (self.tokens).extend(part.iter().map(|&kind| Token { kind, ..name }));
            for token in expansion.iter().filter(|_| index < 2) {
                self.push(*token, false, symbols);
            }
        }
    }

    fn push(&mut self, mut token: Token, varies: bool, symbols: &Symbols) {
        // The driver chooses the integers, such as `CLK_RGBA`; `INFINITY` is the same everywhere.
        let is_of_driver = matches!(token.kind, TokenKind::Ident(name)
            if builtins::constant_named(symbols.text(name)).is_some_and(|it| !it.1.is_float()));
        if varies || is_of_driver {
            token.kind = self.unknown;
        }
        self.tokens.push(token);
    }
}

/// The position after each top-level declaration or pragma, and whether it defines a function.
fn declaration_ends(tokens: &[Token], symbols: &Symbols) -> Vec<(usize, bool)> {
    // Without its statements, a function is what ends in `{}`. Spans carry the positions along.
    let numbered = tokens.iter().zip(0..).map(|(token, start)| Token {
        kind: token.kind,
        span: Span {
            start,
            ..token.span
        },
    });
    let mut outline: Vec<Token> = numbered.collect();
    remove_bodies(&mut outline, symbols);
    let (mut ends, mut depth, mut start) = (Vec::new(), 0_usize, 0);
    for (index, token) in outline.iter().enumerate() {
        let is_function = match token.kind {
            TokenKind::Punct(Punct::LBrace) => {
                depth += 1;
                continue;
            }
            TokenKind::Punct(Punct::RBrace) => {
                depth = depth.saturating_sub(1);
                let before = outline[..index].last().map(|token| token.kind);
                let has_parameters = || {
                    (outline[start..index].iter())
                        .any(|it| it.kind == TokenKind::Punct(Punct::RParen))
                };
                if depth > 0 || before != Some(TokenKind::Punct(Punct::LBrace)) || !has_parameters()
                {
                    continue;
                }
                true
            }
            TokenKind::Punct(Punct::Semi) if depth == 0 => false,
            TokenKind::Pragma(_) if index == start => false,
            _ => continue,
        };
        ends.push((token.span.start as usize + 1, is_function));
        start = index + 1;
    }
    ends
}

/// Whether every reading has this declaration with at most other numbers in it, so that the `A` of
/// `enum { A = 1, B = TILE }` is known.
fn varies_only_in_numbers(tokens: &[Token], varies: &[Varies]) -> bool {
    let mut start = 0;
    varies.chunk_by(Varies::eq).all(|run| {
        let (is_first, tokens) = (start == 0, &tokens[start..start + run.len()]);
        start += run.len();
        let is_number = |token: &Token| matches!(token.kind, TokenKind::Number(_));
        let is_operator = |token: &Token| {
            matches!(token.kind, TokenKind::Punct(punct) if !matches!(punct,
                Punct::Comma | Punct::Semi | Punct::LBrace | Punct::RBrace | Punct::Eq))
        };
        match run[0] {
            Varies::No => true,
            Varies::AfterGap => is_first && run.len() == 1,
            Varies::InMacro => {
                tokens.iter().any(is_number)
                    && (tokens.iter()).all(|token| is_number(token) || is_operator(token))
            }
            Varies::InBranch => false,
        }
    })
}

/// Whether `tokens` could be one number. A mistake in them then ends with their declaration.
fn is_expression(tokens: &[Token]) -> bool {
    let mut open = Vec::new();
    let fits = |token: &Token| match token.kind {
        TokenKind::Punct(punct @ (Punct::LParen | Punct::LBracket)) => {
            open.push(punct);
            open.len() < crate::limits::BRACKET_DEPTH / 2
        }
        TokenKind::Punct(Punct::RParen) => open.pop() == Some(Punct::LParen),
        TokenKind::Punct(Punct::RBracket) => open.pop() == Some(Punct::LBracket),
        TokenKind::Punct(Punct::Comma) => !open.is_empty(),
        TokenKind::Punct(Punct::Semi | Punct::LBrace | Punct::RBrace) => false,
        TokenKind::Punct(_) | TokenKind::Ident(_) | TokenKind::Number(_) | TokenKind::Char(_) => {
            true
        }
        _ => false,
    };
    !tokens.is_empty() && tokens.iter().all(fits) && open.is_empty()
}
