//! Text to tokens.

pub mod literal;
mod scan;
mod splice;
mod symbol;
mod token;

pub(crate) use scan::{Lexeme, scan, single_token};
pub(crate) use splice::mentions;
pub use symbol::{Symbol, Symbols};
pub use token::{Punct, Token, TokenKind};
