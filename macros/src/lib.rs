//! The procedural macros of clasp. Use them, and read about them, through the `clasp` crate.

#![forbid(unsafe_code)]

mod crate_path;
mod element;
mod errors;
mod export;
mod kernel;
mod shared;
mod tokens;

use proc_macro::TokenStream;

#[allow(missing_docs, reason = "documented where `clasp` exports it")]
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    kernel::expand(arguments.into(), item.into()).into()
}

#[allow(missing_docs, reason = "documented where `clasp` exports it")]
#[proc_macro_attribute]
pub fn shared(arguments: TokenStream, item: TokenStream) -> TokenStream {
    shared::expand(arguments.into(), item.into()).into()
}

#[allow(missing_docs, reason = "documented where `clasp` exports it")]
#[proc_macro_derive(Element, attributes(element))]
pub fn derive_element(item: TokenStream) -> TokenStream {
    syn::parse(item)
        .and_then(element::derive)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
