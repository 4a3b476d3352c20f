//! Generates the launchers, the types they need and the description that the runtime builds from.
//!
//! Every path is absolute, and no local name is one that a user's constant is likely to have.

mod definitions;
mod description;
mod fields;
mod generic;
mod launcher;
mod siblings;
mod types;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::AttrStyle;

use super::check::Instance;
use super::parse::{Arguments, Item, Kind};
use super::source::Source;
use super::warning::Warning;
use crate::crate_path;
use crate::errors::Errors;
use types::Types;

/// What every part of the expansion reads.
struct Context<'a> {
    /// The path of the runtime crate.
    clasp: syn::Path,
    item: &'a Item,
    arguments: &'a Arguments,
    source: &'a Source,
    /// One, unless the launcher is generic.
    instances: &'a [Instance<'a>],
}

pub fn launchers(
    item: &Item,
    arguments: &Arguments,
    source: &Source,
    instances: &[Instance<'_>],
    errors: &mut Errors,
) -> Option<TokenStream> {
    let context = Context {
        clasp: (arguments.crate_path.clone()).unwrap_or_else(crate_path::find),
        item,
        arguments,
        source,
        instances,
    };
    let types = Types::new(&context, errors);
    let mut public = definitions::expand(&context, &types);
    let mut private = description::expand(&context);
    for index in 0..instances[0].kernels.len() {
        let fields = errors.ok(fields::Fields::new(&context, &types, index))?;
        let (declaration, methods) = launcher::expand(&context, &fields, index);
        public.extend(declaration);
        private.extend(methods);
        if !arguments.generics.is_empty() {
            let (declaration, implementations) = generic::expand(&context, &fields);
            public.extend(declaration);
            private.extend(implementations);
        }
    }
    let warnings = instances.iter().flat_map(|instance| &instance.warnings);
    private.extend(warnings.map(Warning::expand));
    let items = quote!(#public const _: () = { #private };);
    Some(match &item.kind {
        Kind::Struct(_) => items,
        Kind::Module(content) => {
            // The user's types are named as they would be beside the module.
            let names_types = !arguments.types.is_empty();
            let import = names_types.then(|| {
                quote!(
                    #[allow(unused_imports)]
                    use super::*;
                )
            });
            module(item, quote!(#content #import #items))
        }
    })
}

/// The errors, in a form that keeps rustc from adding its own at each use of the item: it says
/// nothing about names that are missing from a module with a `compile_error!`.
pub fn stub(item: &Item, errors: Errors) -> TokenStream {
    let errors: Vec<TokenStream> = errors.into_tokens().collect();
    match &item.kind {
        Kind::Struct(_) => {
            // Imported from such a module, the launcher stands for anything, wherever it is used.
            // The errors beside it cover the C types, and rustc prints the repeated one once.
            let (visibility, ident, first) = (&item.visibility, &item.ident, errors.first());
            let failed = format_ident!("__clasp_failed_{}", item.name(), span = Span::call_site());
            quote! {
                #(#errors)*
                mod #failed { #first }
                #[allow(unused_imports)]
                #visibility use #failed::#ident;
            }
        }
        Kind::Module(content) => module(item, quote!(#(#errors)* #content)),
    }
}

fn module(item: &Item, content: TokenStream) -> TokenStream {
    let (outer, inner): (Vec<_>, Vec<_>) =
        (item.attributes.iter()).partition(|attribute| matches!(attribute.style, AttrStyle::Outer));
    let (visibility, ident) = (&item.visibility, &item.ident);
    let doc = default_doc(item, "Launchers for the kernels of one OpenCL C program.");
    quote!(#doc #(#outer)* #visibility mod #ident { #(#inner)* #content })
}

/// `text` as documentation, unless the user wrote some.
fn default_doc(item: &Item, text: &str) -> Option<TokenStream> {
    let is_documented = item
        .attributes
        .iter()
        .any(|attribute| attribute.path().is_ident("doc"));
    (!is_documented).then(|| quote!(#[doc = #text]))
}

fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

impl Context<'_> {
    /// The visibility of the generated items.
    fn visibility(&self) -> TokenStream {
        let given = &self.item.visibility;
        match self.item.is_module() {
            true => quote!(pub),
            false => quote!(#given),
        }
    }

    fn launcher_ident(&self, index: usize) -> Ident {
        match self.item.is_module() {
            true => ident(&self.instances[0].bindings.launchers[index].name),
            false => self.item.ident.clone(),
        }
    }
}
