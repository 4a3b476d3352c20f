//! The tokens that the parser reads.

use super::{Symbol, Symbols};
use crate::source::Span;

/// A token and where the user wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// A token from a macro's body has the span of the macro's use; an argument keeps its own.
    pub span: Span,
}

/// The kinds of [`Token`]. Literals keep their spelling, with prefix, quotes and escapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Ident(Symbol),
    /// Anything that starts like a number; it may not be a valid one.
    Number(Symbol),
    /// A character constant.
    Char(Symbol),
    /// A string literal. Adjacent ones are not joined.
    String(Symbol),
    /// An operator or separator. Digraphs arrive as what they stand for.
    Punct(Punct),
    /// What follows `#pragma` or stands in `_Pragma`, macros expanded, as in `unroll 4`.
    Pragma(Symbol),
    /// A stray character or an unclosed quote. The preprocessor reports it and never passes it on.
    Invalid(Symbol),
    /// The end of the source.
    End,
}

impl TokenKind {
    /// The token's text; empty for [`End`](Self::End).
    pub fn spelling(self, symbols: &Symbols) -> &str {
        match self {
            Self::Ident(text)
            | Self::Number(text)
            | Self::Char(text)
            | Self::String(text)
            | Self::Pragma(text)
            | Self::Invalid(text) => symbols.text(text),
            Self::Punct(punct) => punct.text(),
            Self::End => "",
        }
    }
}

macro_rules! punctuators {
    ($($name:ident $text:literal)*) => {
        /// An operator or separator.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Punct {
            $(#[doc = concat!("`", $text, "`")] $name,)*
        }

        impl Punct {
            /// How it is written.
            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }
        }
    };
}

punctuators! {
    LParen "("  RParen ")"  LBracket "["  RBracket "]"  LBrace "{"  RBrace "}"
    Dot "."  Arrow "->"  Ellipsis "..."  Comma ","  Semi ";"  Colon ":"  Question "?"
    Plus "+"  Minus "-"  Star "*"  Slash "/"  Percent "%"  PlusPlus "++"  MinusMinus "--"
    Amp "&"  Pipe "|"  Caret "^"  Tilde "~"  Shl "<<"  Shr ">>"
    Bang "!"  AmpAmp "&&"  PipePipe "||"
    Lt "<"  Gt ">"  Le "<="  Ge ">="  EqEq "=="  Ne "!="
    Eq "="  PlusEq "+="  MinusEq "-="  StarEq "*="  SlashEq "/="  PercentEq "%="
    AmpEq "&="  PipeEq "|="  CaretEq "^="  ShlEq "<<="  ShrEq ">>="
    Hash "#"  HashHash "##"
}
