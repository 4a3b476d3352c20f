//! Attributes of tools, which rustc cannot find under `#![no_implicit_prelude]`.

use std::path::Path;

use proc_macro2::TokenStream;

use super::Context;
use crate::export::Position;
use crate::package::manifest_dir;

/// `attributes`, which only improve a message, unless they might not compile.
///
/// A macro is not told the attributes of the modules around it, so this looks for the word in the
/// item's file and in those that can hold its parent modules.
pub fn if_tools_are_known(context: &Context<'_>, attributes: TokenStream) -> Option<TokenStream> {
    let root = manifest_dir();
    let mut files = vec![root.join("src/lib.rs"), root.join("src/main.rs")];
    if let Some(Position { file, .. }) = Position::of(context.item.ident.span()) {
        let is_inside = |directory: &&Path| !directory.join("Cargo.toml").exists();
        for directory in Path::new(&file).ancestors().skip(1).take_while(is_inside) {
            files.extend(["lib.rs", "main.rs", "mod.rs"].map(|name| directory.join(name)));
            files.push(directory.with_extension("rs"));
        }
        files.push(file.into());
    }
    let mut texts = files
        .iter()
        .filter_map(|it| std::fs::read_to_string(it).ok());
    (!texts.any(|text| text.contains("no_implicit_prelude]"))).then_some(attributes)
}
