//! `#[kernel]`: parse the attribute, load its source, check it, expand to launchers.

mod check;
mod expand;
mod parse;
mod source;
mod unquoted;
mod warning;

use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser};

use crate::errors::Errors;
use parse::{Arguments, Item};
use source::Source;

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let parser = |input: ParseStream<'_>| Item::parse(input, &mut errors);
    let mut item = match parser.parse2(item.clone()) {
        Ok(item) => item,
        Err(error) => return TokenStream::from_iter([error.into_compile_error(), item]),
    };
    let launchers = launchers(arguments, &mut item, &mut errors);
    match launchers {
        Some(launchers) => errors.into_tokens().chain([launchers]).collect(),
        None => expand::stub(&item, errors),
    }
}

/// The launchers, if their fields can be known in spite of any `errors`.
fn launchers(arguments: TokenStream, item: &mut Item, errors: &mut Errors) -> Option<TokenStream> {
    let arguments = Arguments::parse(arguments, item, errors)?;
    let source = Source::load(arguments.source.as_ref()?, errors)?;
    let instances = check::check(item, &arguments, &source, errors)?;
    expand::launchers(item, &arguments, &source, &instances, errors)
}
