//! `#[shared]`: gives a Rust constant or type a declaration in C, for kernels to import.

mod declaration;
mod evaluate;
mod expand;
mod item;
mod types;

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;

use crate::crate_path;
use crate::errors::Errors;
use crate::export::chain::{self, Collected};
use crate::export::{Export, Import, Imports};
#[cfg(feature = "standalone")]
use crate::standalone::{self, Read, Resolve};
use declaration::Declaration;
use item::Item;

pub fn expand(arguments: TokenStream, mut tokens: TokenStream) -> TokenStream {
    let collected = Collected::take(&mut tokens);
    let parsed =
        given_crate_path(&arguments).and_then(|path| Ok((path, syn::parse2(tokens.clone())?)));
    let (clasp, item): (_, Item) = match parsed {
        Ok((path, item)) => (path.unwrap_or_else(crate_path::find), item),
        Err(error) => return TokenStream::from_iter([error.into_compile_error(), tokens]),
    };
    let imports = item.imports();
    // The item itself does not wait for its imports.
    let (mut output, exports) = match collected {
        Some(collected) => (collected.acknowledge(&imports, &clasp), collected.exports),
        None if imports.is_empty() => (expand::item(&item, &tokens), Vec::new()),
        None => {
            let paths = Vec::from_iter(imports.iter().map(|import| &import.path));
            let chain = chain::start(
                &clasp,
                &item.ident,
                &paths,
                quote!(#clasp::shared(#arguments)),
                &tokens,
            );
            return TokenStream::from_iter([expand::item(&item, &tokens), chain]);
        }
    };
    let mut errors = Errors::default();
    let scope = Imports::new(&imports, exports, &clasp, &mut errors);
    let scope = scope.map(|merged| Scope { imports, merged });
    let declared = scope.and_then(|scope| Declaration::new(&item, &scope, &mut errors));
    output.extend(errors.into_tokens());
    let mut export = Export::default();
    if let Some(declaration) = declared {
        output.extend(expand::companions(&item, &declaration, &clasp));
        export = declaration.export;
    }
    output.extend(chain::define(&item.ident, &item.visibility, &export));
    output
}

/// The steps of `#[shared]` but the expansion.
#[cfg(feature = "standalone")]
pub fn read(tokens: TokenStream, resolve: Resolve<'_>, errors: &mut Errors) -> Option<Read> {
    let item: Item = errors.ok(syn::parse2(tokens))?;
    let imports = item.imports();
    let merged = standalone::collect(&imports, resolve, errors)?;
    let declaration = Declaration::new(&item, &Scope { imports, merged }, errors)?;
    Some(Read {
        export: standalone::Export(declaration.export),
        source: None,
    })
}

/// The other shared items that one mentions.
struct Scope {
    imports: Vec<Import>,
    merged: Imports,
}

impl Scope {
    fn get(&self, path: &syn::Path) -> &Export {
        let position = (self.imports.iter()).position(|import| is_same(&import.path, path));
        &self.merged.exports[position.expect("`Item::imports` has found every path")]
    }
}

fn is_same(a: &syn::Path, b: &syn::Path) -> bool {
    let names = |path: &syn::Path| Vec::from_iter(path.segments.iter().map(|it| it.ident.clone()));
    names(a) == names(b)
}

fn given_crate_path(arguments: &TokenStream) -> syn::Result<Option<syn::Path>> {
    let mut path = None;
    let parser = syn::meta::parser(|option| {
        path = Some(crate_path::option(&option)?);
        Ok(())
    });
    parser.parse2(arguments.clone())?;
    Ok(path)
}
