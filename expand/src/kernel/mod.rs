//! `#[kernel]`: parse the attribute, collect its imports, load its source, check it, and expand to
//! launchers.

mod check;
mod expand;
mod library;
mod parse;
mod source;
#[cfg(feature = "standalone")]
mod standalone;
mod unquoted;
mod warning;

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};

use crate::crate_path;
use crate::errors::Errors;
use crate::export::chain::{self, Collected};
use crate::export::{Export, Imports};
use parse::{Arguments, Item};
use source::Source;

#[cfg(feature = "standalone")]
pub use standalone::read;
pub use unquoted::Place;

pub fn expand(attribute: TokenStream, mut tokens: TokenStream) -> TokenStream {
    let collected = Collected::take(&mut tokens);
    let mut errors = Errors::default();
    let parser = |input: ParseStream<'_>| Item::parse(input, &mut errors);
    let mut item = match parser.parse2(tokens.clone()) {
        Ok(item) => item,
        Err(error) => return TokenStream::from_iter([error.into_compile_error(), tokens]),
    };
    let Some(arguments) = Arguments::parse(attribute.clone(), &mut item, &mut errors) else {
        return expand::stub(&item, errors);
    };
    let clasp = (arguments.crate_path.clone()).unwrap_or_else(crate_path::find);
    let (mut output, exports) = match collected {
        Some(collected) => (
            collected.acknowledge(&arguments.imports, &clasp),
            collected.exports,
        ),
        None if arguments.imports.is_empty() => (TokenStream::new(), Vec::new()),
        None => {
            let paths = Vec::from_iter(arguments.imports.iter().map(|import| &import.path));
            return chain::start(
                &clasp,
                &item.ident,
                &paths,
                quote!(#clasp::kernel { #attribute }),
                &tokens,
            );
        }
    };
    match launchers(&item, arguments, exports, clasp, &mut errors) {
        Some(launchers) => output.extend(errors.into_tokens().chain([launchers])),
        None => output.extend(expand::stub(&item, errors)),
    }
    output
}

/// The launchers, if their fields can be known in spite of any `errors`.
fn launchers(
    item: &Item,
    mut arguments: Arguments,
    exports: Vec<Option<Export>>,
    clasp: syn::Path,
    errors: &mut Errors,
) -> Option<TokenStream> {
    let imports = Imports::new(&arguments.imports, exports, &clasp, errors)?;
    library::adopt_options(&mut arguments, &imports, errors);
    let source = Source::load(&arguments, imports, errors)?;
    let instances = check::check(item, &arguments, &source, errors)?;
    let context = expand::Context {
        clasp,
        item,
        arguments: &arguments,
        source: &source,
        instances: &instances,
    };
    expand::launchers(&context, errors)
}
