//! Help for C that uses a Rust item without importing it.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::export::Position;
use crate::kernel::parse::Item;

/// How to import `name`, if the Rust file of `item` declares it.
pub fn help(item: &Item, name: &str) -> Option<String> {
    let text = std::fs::read_to_string(Position::of(item.keyword)?.file).ok()?;
    declares(text.parse().ok()?, name).then(|| {
        format!(
            "for Rust's `{name}`, mark it `#[clasp::shared]` and add `#[kernel(import({name}))]`"
        )
    })
}

/// Whether `tokens` hold a constant or a type of this name. The C in attributes does not count.
fn declares(tokens: TokenStream, name: &str) -> bool {
    let mut follows_keyword = false;
    tokens.into_iter().any(|token| {
        let is_declared = std::mem::take(&mut follows_keyword);
        match token {
            TokenTree::Group(group) => {
                group.delimiter() == Delimiter::Brace && declares(group.stream(), name)
            }
            TokenTree::Ident(word) => {
                follows_keyword = ["const", "struct", "enum", "type"]
                    .iter()
                    .any(|it| word == it);
                is_declared && word == name
            }
            _ => false,
        }
    })
}
