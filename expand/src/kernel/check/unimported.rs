//! Help for C that uses a Rust item without importing it.

use crate::export::Position;
use crate::kernel::parse::Item;
use crate::rust_text;

/// How to import `name`, if the Rust file of `item` declares it.
pub fn help(item: &Item, name: &str) -> Option<String> {
    let text = std::fs::read_to_string(Position::of(item.keyword)?.file).ok()?;
    declares(&text, name).then(|| {
        format!(
            "for Rust's `{name}`, mark it `#[clasp::shared]` and add `#[kernel(import({name}))]`"
        )
    })
}

/// Whether `text` has a constant or a type of this name. The C in attributes does not count.
fn declares(text: &str, name: &str) -> bool {
    let mut depth = 0;
    Vec::from_iter(rust_text::tokens(text))
        .windows(2)
        .any(|pair| {
            depth += i32::from(pair[0] == "[") - i32::from(pair[0] == "]");
            depth == 0 && matches!(pair[0], "const" | "struct" | "enum" | "type") && pair[1] == name
        })
}
