//! Generates the launchers, the types they need and the description that the runtime builds from.
//!
//! Every path is absolute, and no name of the user's can capture a parameter.
//! The code has no `#[allow]` that a crate is likely to forbid: its tokens are the macro's own, which
//! rustc's lints skip.

mod aliases;
mod constants;
mod definitions;
mod description;
mod fields;
mod generic;
mod launcher;
mod prelude;
mod siblings;
mod types;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::AttrStyle;

use super::check::Instance;
use super::library;
use super::parse::{Arguments, Item, Kind};
use super::source::Source;
use super::warning::Warning;
use crate::errors::Errors;
use crate::export::{Export, chain};
use crate::tokens::{at_macro, ident};
use constants::Constants;
use fields::Fields;
use types::Types;

/// What every part of the expansion reads.
pub struct Context<'a> {
    /// The path of the runtime crate.
    pub clasp: syn::Path,
    pub item: &'a Item,
    pub arguments: &'a Arguments,
    pub source: &'a Source,
    /// One, unless the item is generic.
    pub instances: &'a [Instance<'a>],
}

pub fn launchers(context: &Context<'_>, errors: &mut Errors) -> Option<TokenStream> {
    let &Context {
        item,
        arguments,
        source,
        instances,
        ..
    } = context;
    let types = Types::new(context, errors)?;
    let constants = Constants::new(context, &types);
    let fields = (0..instances[0].kernels.len()).map(|index| Fields::new(context, &types, index));
    let fields: Vec<Fields> = errors.ok(fields.collect())?;
    let mut public = definitions::expand(context, &types);
    let mut private = description::expand(context);
    if !fields.is_empty() {
        private.extend(launcher::parameter_names(context));
    }
    for (index, fields) in fields.iter().enumerate() {
        let (declaration, methods) = launcher::expand(context, fields, &constants, index);
        public.extend(declaration);
        private.extend(methods);
    }
    if !arguments.generics.is_empty() {
        let (declaration, implementations) = generic::expand(context, &types, &fields, &constants);
        public.extend(declaration);
        private.extend(implementations);
    }
    let warnings = instances.iter().flat_map(|instance| &instance.warnings);
    private.extend(warnings.map(Warning::expand));
    let private = (!private.is_empty()).then(|| quote!(const _: () = { #private };));
    let items = quote!(#public #private);
    let Kind::Module(content) = &item.kind else {
        return Some(items);
    };
    // The user's types are named as they would be beside the module.
    let import = (!arguments.types.is_empty()).then(|| {
        quote!(
            use super::*;
        )
    });
    let constants = constants.of_module(context);
    let (aliases, beside) = aliases::expand(context, &types);
    let mut export = Export::default();
    if errors.is_empty() {
        export.parts = library::parts(item, arguments, source, instances);
        export.types = aliases::exported(context, &types);
    }
    let content = quote!(#content #import #aliases #constants #items);
    Some(TokenStream::from_iter([
        module(item, content, &export),
        beside,
    ]))
}

/// The errors, in a form that keeps rustc from adding its own at each use of the item: it says
/// nothing about names that are missing from a module with a `compile_error!`.
pub fn stub(item: &Item, errors: Errors) -> TokenStream {
    let errors: Vec<TokenStream> = errors.into_tokens().collect();
    match &item.kind {
        Kind::Struct(_) => {
            // Imported from such a module, the launcher stands for anything, wherever it is used.
            // The errors beside it cover the C types, and rustc prints the repeated one once.
            let (visibility, ident) = (at_macro(&item.visibility), at_macro(&item.ident));
            let first = errors.first();
            let failed = format_ident!("__clasp_failed_{}", item.name(), span = Span::call_site());
            quote! {
                #(#errors)*
                mod #failed { #first }
                #visibility use #failed::#ident;
            }
        }
        Kind::Module(content) => module(item, quote!(#(#errors)* #content), &Export::default()),
    }
}

fn module(item: &Item, content: TokenStream, export: &Export) -> TokenStream {
    let (outer, inner): (Vec<_>, Vec<_>) =
        (item.attributes.iter()).partition(|attribute| matches!(attribute.style, AttrStyle::Outer));
    let (visibility, ident) = (&item.visibility, &item.ident);
    let doc = default_doc(item, "The Rust side of one OpenCL C source.");
    let (inside, beside) = chain::define_for_module(ident, visibility, export);
    quote!(#doc #(#outer)* #visibility mod #ident { #(#inner)* #content #inside } #beside)
}

/// `text` as documentation, unless the user wrote some.
fn default_doc(item: &Item, text: &str) -> Option<TokenStream> {
    let is_documented = item
        .attributes
        .iter()
        .any(|attribute| attribute.path().is_ident("doc"));
    (!is_documented).then(|| quote!(#[doc = #text]))
}

impl Context<'_> {
    /// The visibility of the generated items.
    fn visibility(&self) -> TokenStream {
        let given = &self.item.visibility;
        match self.item.is_module() {
            true => quote!(pub),
            false => at_macro(given),
        }
    }

    fn launcher_ident(&self, index: usize) -> Ident {
        match self.item.is_module() {
            true => ident(&self.instances[0].bindings.launchers[index].name),
            false => self.item.ident.clone(),
        }
    }
}
