//! What the macros of clasp do. Use them, and read about them, through the `clasp` crate.

#![forbid(unsafe_code)]

extern crate proc_macro;

mod crate_path;
mod element;
mod errors;
mod export;
mod kernel;
mod package;
mod rust_text;
mod shared;
#[cfg(feature = "standalone")]
pub mod standalone;
mod tokens;

use proc_macro2::TokenStream;

/// The expansion of `#[kernel]`.
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    kernel::expand(arguments, item)
}

/// The expansion of `#[shared]`.
pub fn shared(arguments: TokenStream, item: TokenStream) -> TokenStream {
    shared::expand(arguments, item)
}

/// The expansion of `#[derive(Element)]`.
pub fn derive_element(item: TokenStream) -> TokenStream {
    syn::parse2(item)
        .and_then(element::derive)
        .unwrap_or_else(syn::Error::into_compile_error)
}
