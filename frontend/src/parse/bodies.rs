//! Finds function bodies by their brackets alone, so that they need not be valid.

use crate::lex::{Punct, Symbols, Token, TokenKind};

/// Removes all that stands between the braces of each function.
pub(crate) fn remove_bodies(tokens: &mut Vec<Token>, symbols: &Symbols) {
    let mut depth = 0_usize;
    // Of the top-level declaration being read.
    let (mut has_parameters, mut has_initializer, mut is_body) = (false, false, false);
    let mut follows_attribute = false;
    tokens.retain(|token| {
        let was_body = is_body;
        match token.kind {
            TokenKind::Punct(Punct::LParen) if depth == 0 => has_parameters |= !follows_attribute,
            TokenKind::Punct(Punct::Eq) if depth == 0 => has_initializer = true,
            TokenKind::Punct(Punct::Semi) if depth == 0 => {
                (has_parameters, has_initializer) = (false, false);
            }
            _ => {}
        }
        match token.kind {
            TokenKind::Punct(Punct::LBrace) => {
                is_body |= depth == 0 && has_parameters && !has_initializer;
                depth += 1;
            }
            TokenKind::Punct(Punct::RBrace) if is_body && depth == 1 => {
                (depth, has_parameters, is_body) = (0, false, false);
            }
            TokenKind::Punct(Punct::RBrace) => depth = depth.saturating_sub(1),
            TokenKind::Punct(Punct::LParen) if !is_body => depth += 1,
            TokenKind::Punct(Punct::RParen) if !is_body => depth = depth.saturating_sub(1),
            _ => {}
        }
        follows_attribute = token.kind.spelling(symbols).starts_with("__attribute");
        !(was_body && is_body) || token.kind == TokenKind::End
    });
}
