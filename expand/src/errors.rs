//! Collects errors, so that the user sees them all at once.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    /// Reports `message` at `tokens`.
    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    /// The value of `result`, or else `None`, with its error reported.
    pub fn ok<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One `compile_error!` for each error, in the order reported.
    pub fn into_tokens(self) -> impl Iterator<Item = TokenStream> {
        self.into_errors().map(syn::Error::into_compile_error)
    }

    pub fn into_errors(self) -> impl Iterator<Item = syn::Error> {
        self.0.into_iter().flatten()
    }
}

/// Such as "`a`, `b`, `c`"; a long list is cut short.
pub fn listing(names: impl IntoIterator<Item = impl Display>) -> String {
    const LONGEST: usize = 16;
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.len() > LONGEST {
        let rest = names.split_off(LONGEST).len();
        names.push(format!("and {rest} more"));
    }
    match names.is_empty() {
        true => "none".to_owned(),
        false => names.join(", "),
    }
}
