//! The trait that holds for the types listed in `generic`, and leads from each to its program.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::Context;
use super::description::source_ident;
use super::fields::Fields;
use crate::errors::listing;

/// The declaration of the trait, and its implementations.
pub fn expand(context: &Context<'_>, fields: &Fields) -> (TokenStream, TokenStream) {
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
    let doc = format!("The types that [`{launcher}`] takes: {lists}.");
    let message = format!("`{launcher}` was not checked for `{{Self}}`");
    let note = format!("{lists}; to add a type, list it in `generic(…)`");
    let associated: Vec<&Ident> = fields.associated.iter().map(|(name, _)| name).collect();
    let supertrait = (context.arguments.generics.len() == 1).then(|| quote!(: #clasp::Element));

    let declaration = quote! {
        #[doc = #doc]
        #[diagnostic::on_unimplemented(message = #message, note = #note)]
        #visibility trait #name #supertrait {
            #(#[doc(hidden)] type #associated: #clasp::Element;)*
            #[doc(hidden)]
            fn source() -> &'static #clasp::__private::Source;
        }
    };
    let implementations = context
        .instances
        .iter()
        .enumerate()
        .map(|(index, instance)| {
            let subject = tuple(instance.types.iter().map(|(_, listed)| &listed.ty));
            let values = fields.associated.iter().map(|(_, values)| &values[index]);
            let source = source_ident(index);
            quote! {
                impl #name for #subject {
                    #(type #associated = #values;)*
                    fn source() -> &'static #clasp::__private::Source {
                        &#source
                    }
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

fn trait_ident(context: &Context<'_>) -> Ident {
    format_ident!("{}Types", context.item.name())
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
