//! Text to tokens.

mod symbol;
mod token;

pub use symbol::{Symbol, Symbols};
pub use token::{Punct, Token, TokenKind};
