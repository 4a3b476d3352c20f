//! The procedural macros of clasp. Use them, and read about them, through the `clasp` crate.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "documented where `clasp` exports them")]

use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    clasp_expand::kernel(arguments.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn shared(arguments: TokenStream, item: TokenStream) -> TokenStream {
    clasp_expand::shared(arguments.into(), item.into()).into()
}

#[proc_macro_derive(Element, attributes(element))]
pub fn derive_element(item: TokenStream) -> TokenStream {
    clasp_expand::derive_element(item.into()).into()
}
