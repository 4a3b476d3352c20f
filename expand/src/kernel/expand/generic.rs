//! The trait that holds for the types listed in `generic`, and leads from each to its program.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::Context;
use super::constants::Constants;
use super::description::source_ident;
use super::fields::Fields;
use super::prelude::if_tools_are_known;
use super::types::Types;
use crate::errors::listing;

/// The declaration of the trait, and its implementations.
pub fn expand(
    context: &Context<'_>,
    types: &Types<'_>,
    launchers: &[Fields],
    constants: &Constants,
) -> (TokenStream, TokenStream) {
    let (clasp, visibility, name) = (&context.clasp, context.visibility(), trait_ident(context));
    let launcher = context.item.name();
    let lists: Vec<String> = (context.arguments.generics.iter())
        .map(|g| {
            format!(
                "`{}` is one of {}",
                g.name,
                listing(g.types.iter().map(|t| &t.element))
            )
        })
        .collect();
    let lists = lists.join("; ");
    let doc = format!("The types that `{launcher}` takes: {lists}.");
    let message = format!("`{launcher}` was not checked for `{{Self}}`");
    let note = format!("{lists}; to add a type, list it in `generic(…)`");
    let advice = quote!(#[diagnostic::on_unimplemented(message = #message, note = #note)]);
    let advice = if_tools_are_known(context, advice);
    let all_associated = || launchers.iter().flat_map(|fields| &fields.associated);
    let associated: Vec<&Ident> = all_associated().map(|(name, _)| name).collect();
    let source =
        (!launchers.is_empty()).then(|| quote!(fn source() -> &'static #clasp::__private::Source));
    let (declared_source, declared_constants) = (source.iter(), constants.of_trait(None));
    let supertrait = (context.arguments.generics.len() == 1).then(|| quote!(: #clasp::Element));

    let declaration = quote! {
        #[doc = #doc]
        #advice
        #visibility trait #name #supertrait {
            #(#[doc(hidden)] type #associated: #clasp::Element;)*
            #(#[doc(hidden)] #declared_source;)*
            #declared_constants
        }
    };
    let implementations = context
        .instances
        .iter()
        .enumerate()
        .map(|(index, instance)| {
            let subject = tuple(
                instance
                    .types
                    .iter()
                    .map(|(_, listed)| types.listed(listed)),
            );
            let values = all_associated().map(|(_, values)| &values[index]);
            let (description, constants) = (source_ident(index), constants.of_trait(Some(index)));
            let source = source
                .as_ref()
                .map(|source| quote!(#source { &#description }));
            quote! {
                impl #name for #subject {
                    #(type #associated = #values;)*
                    #source
                    #constants
                }
            }
        });
    (declaration, implementations.collect())
}

/// The bound on the launcher's parameters.
pub fn bound(context: &Context<'_>) -> TokenStream {
    let (subject, name) = (subject(context), trait_ident(context));
    quote!(#subject: #name)
}

/// The path of an item of the trait.
pub fn member(context: &Context<'_>, member: &Ident) -> TokenStream {
    let (subject, name) = (subject(context), trait_ident(context));
    quote!(<#subject as #name>::#member)
}

pub fn trait_ident(context: &Context<'_>) -> Ident {
    match context.item.is_module() {
        true => format_ident!("Types"),
        false => format_ident!("{}Types", context.item.name()),
    }
}

fn subject(context: &Context<'_>) -> TokenStream {
    tuple(
        context
            .arguments
            .generics
            .iter()
            .map(|generic| &generic.name),
    )
}

/// One type stands for itself, and several for their tuple.
fn tuple(types: impl ExactSizeIterator<Item = impl ToTokens>) -> TokenStream {
    match types.len() {
        1 => quote!(#(#types)*),
        _ => quote!((#(#types),*)),
    }
}
