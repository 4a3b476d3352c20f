//! The Rust side of a shared item: its traits, and assertions that it is what C was told.

use clasp_frontend::binding::Definition;
use clasp_frontend::ir::Scalar;
use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Field, Generics, Path, Variant};

use super::declaration::{Declaration, Meaning};
use super::item::{Body, Item};
use super::types::CType;
use crate::element::implementation;
use crate::tokens::{allow_use, at_macro, ident, ident_at_macro, number_type};

/// The user's `tokens`, with the attributes that they lack.
pub fn item(item: &Item, tokens: &TokenStream) -> TokenStream {
    let reprs = Vec::from_iter(item.listed_in("repr").iter().map(ToString::to_string));
    let repr = match item.body {
        Body::Struct(_) if reprs.iter().any(|it| it == "C" || it == "transparent") => None,
        Body::Struct(_) => Some(quote!(#[repr(C)])),
        Body::Enum(ref variants) => {
            (reprs.is_empty() && !variants.is_empty()).then(|| quote!(#[repr(i32)]))
        }
        _ => return tokens.clone(),
    };
    let clone = (!item.derives("Clone")).then(|| quote!(::core::clone::Clone,));
    let copy = (!item.derives("Copy")).then(|| quote!(::core::marker::Copy,));
    quote!(#[derive(#clone #copy)] #repr #tokens)
}

/// What stands beside the item.
pub fn companions(item: &Item, declaration: &Declaration, clasp: &Path) -> TokenStream {
    let name = at_macro(&item.ident);
    let items = match (
        &declaration.meaning,
        &item.body,
        declaration.definition(item),
    ) {
        // Each importer confirms the value.
        (Meaning::Constant(..), ..) => return TokenStream::new(),
        (Meaning::Alias(ty), ..) => {
            let ty = ty.rust_type(clasp);
            quote!(#clasp::__private::shape_as::<#name, #ty>();)
        }
        (Meaning::Struct(types), Body::Struct(fields), Some(definition)) => {
            let mut items = structure(item, fields, types, definition, clasp);
            items.extend(quote!(impl #clasp::__private::Shared for #name {}));
            items.extend(pod(item, declaration, definition, types, clasp));
            for (index, path) in declaration.held.iter().enumerate() {
                items.extend(quote! {
                    impl #clasp::__private::Holds<#index> for #name { type Type = #path; }
                });
            }
            items
        }
        (Meaning::Enum(scalar, values), Body::Enum(variants), _) => {
            enumeration(item, variants, *scalar, values, clasp)
        }
        _ => unreachable!("the meaning is that of this item"),
    };
    let allow = allow_use(&item.attributes);
    quote!(#allow const _: () = { #items };)
}

fn structure(
    item: &Item,
    fields: &[Field],
    types: &[CType],
    definition: &Definition,
    clasp: &Path,
) -> TokenStream {
    let members = fields.iter().zip(types).zip(definition.members());
    let shapes = members.enumerate().map(|(index, ((field, ty), member))| {
        let name = (field.ident.as_ref()).map_or(index.to_string(), |it| it.unraw().to_string());
        let (written, meant, offset) = (&field.ty, ty.rust_type(clasp), member.offset as usize);
        let span = Span::call_site().located_at(written.span());
        quote_spanned! {span=>
            #clasp::__private::Field {
                name: #name,
                offset: #offset,
                shape: #clasp::__private::shape_as::<#written, #meant>(),
            }
        }
    });
    let (name, text) = (ident_at_macro(&item.ident), item.name());
    let (size, align) = (
        definition.layout.size as usize,
        definition.layout.align as usize,
    );
    let shape = quote!(of_c::<#name>(#text, [#size, #align], &[#(#shapes),*]));
    if item.derives("Element") {
        return quote!(#clasp::__private::Shape::#shape;);
    }
    let element = implementation(clasp, &name, &Generics::default(), shape);
    // Using the shape makes the compiler compare the layouts now.
    quote!(#element let _ = <#name as #clasp::Element>::SHAPE;)
}

/// The traits of `bytemuck`, if the struct has no padding and does not derive them.
fn pod(
    item: &Item,
    declaration: &Declaration,
    definition: &Definition,
    types: &[CType],
    clasp: &Path,
) -> Option<TokenStream> {
    let bindings = declaration.bindings.as_ref()?;
    let own = ["Pod", "NoUninit", "AnyBitPattern", "CheckedBitPattern"];
    if bindings.has_padding(definition, &|_| false) || own.iter().any(|it| item.derives(it)) {
        return None;
    }
    let name = at_macro(&item.ident);
    let zeroable = (!item.derives("Zeroable")).then(|| ident("Zeroable"));
    let types = types.iter().map(|ty| ty.rust_type(clasp));
    Some(quote!(#clasp::__private::pod! { unsafe #name: [Pod #zeroable] [#(#types),*] }))
}

fn enumeration(
    item: &Item,
    variants: &[Variant],
    scalar: Scalar,
    values: &[i128],
    clasp: &Path,
) -> TokenStream {
    let (name, text, number) = (
        at_macro(&item.ident),
        item.name(),
        number_type(clasp, scalar, 1),
    );
    let allow = variants
        .iter()
        .find_map(|variant| allow_use(&variant.attrs));
    let variants = Vec::from_iter(variants.iter().map(|variant| at_macro(&variant.ident)));
    let values = Vec::from_iter(values.iter().copied().map(Literal::i128_unsuffixed));
    let message = format!("C was given other values for `{name}`; write them as literals");
    quote! {
        #allow
        impl #clasp::Enum for #name {
            type Number = #number;
            const NAME: &'static ::core::primitive::str = #text;

            fn to_number(self) -> #number {
                self as #number
            }

            fn from_number(__number: #number) -> ::core::option::Option<Self> {
                #(if __number == #values { return ::core::option::Option::Some(Self::#variants); })*
                ::core::option::Option::None
            }
        }
        #allow
        { #(#clasp::__private::require(#name::#variants as #number == #values, #message);)* }
    }
}
