//! Names for imported types inside a module, and the types that the module exports in turn.
//!
//! The path of an import is meant beside the module, which may be in a function, where nothing
//! inside the module can see. So an `impl` beside the module leads from a marker inside to the type.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::types::{Choice, Types};
use super::{Context, ident};
use crate::export::{ALIASES, Access, ExportedType, Kind, Position, Route};
use crate::package::this_crate;
use crate::tokens::{allow_use, at_macro};

/// What stands inside the module, and what beside it.
pub fn expand(context: &Context<'_>, types: &Types<'_>) -> (TokenStream, TokenStream) {
    let (clasp, module) = (&context.clasp, at_macro(&context.item.ident));
    let (aliases, allow) = (ident(ALIASES), allow_use(&context.item.attributes));
    let (mut inside, mut beside) = (TokenStream::new(), TokenStream::new());
    for (index, imported) in context.source.imports.types.iter().enumerate() {
        let (Some(ty), true) = (&imported.ty, has_alias(context, types, index)) else {
            continue;
        };
        // Rust lets no trait of a type lead to one that is less visible.
        let visibility = match imported.exported.access {
            Access::Public => quote!(pub),
            Access::Crate => quote!(pub(crate)),
            Access::Private => quote!(pub(in super::super)),
        };
        let (marker, alias) = (format_ident!("__Marker{index}"), types.alias(index));
        inside.extend(quote! {
            #visibility enum #marker {}
            pub type #alias = <#marker as #clasp::__private::Holds<0>>::Type;
        });
        beside.extend(quote! {
            #allow
            impl #clasp::__private::Holds<0> for #module::#aliases::#marker { type Type = #ty; }
        });
    }
    if !inside.is_empty() {
        inside = quote!(#[doc(hidden)] pub mod #aliases { #inside });
    }
    (inside, beside)
}

/// An alias of a private type is an error where that type is not visible. One that came through
/// another import gets an alias only if the module needs it, or surely sees it.
fn has_alias(context: &Context<'_>, types: &Types<'_>, index: usize) -> bool {
    let imported = &context.source.imports.types[index];
    let is_beside = || {
        let (here, there) = (
            Position::of(context.item.keyword),
            &imported.exported.position,
        );
        (here.as_ref().zip(there.as_ref())).is_some_and(|(here, there)| here.is_beside(there))
    };
    imported.ty.is_some()
        && (imported.is_direct
            || imported.exported.access > Access::Private
            || types.uses_import(index)
            || is_beside())
}

/// The types that the module imports, and those that it generates.
pub fn exported(context: &Context<'_>, types: &Types<'_>) -> Vec<ExportedType> {
    let route = |segments| Route {
        segments,
        held: Vec::new(),
    };
    let imported = context.source.imports.types.iter().enumerate();
    let mut all = Vec::from_iter(imported.map(|(index, imported)| {
        ExportedType {
            route: has_alias(context, types, index)
                .then(|| route(vec![ALIASES.to_owned(), types.alias(index).to_string()])),
            ..imported.exported.clone()
        }
    }));
    for (index, instance) in context.instances.iter().enumerate() {
        for definition in &instance.bindings.definitions {
            if let Some(Choice::Generated {
                ident,
                is_new: true,
                ..
            }) = types.choice(index, &definition.name)
            {
                all.push(ExportedType {
                    c_name: definition.name.clone(),
                    kind: Kind::Library,
                    fingerprint: types.fingerprint(index, &definition.name),
                    access: Access::Public,
                    owner: this_crate(),
                    position: None,
                    route: Some(route(vec![ident.to_string()])),
                });
            }
        }
    }
    all
}
