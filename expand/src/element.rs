//! `#[derive(Element)]`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Field, Generics, Member, Path, Result, parse_quote};

use crate::crate_path;

pub fn derive(mut item: DeriveInput) -> Result<TokenStream> {
    let fields: Vec<&Field> = match &item.data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Union(data) => data.fields.named.iter().collect(),
        Data::Enum(data) => {
            let message = "a Rust enum cannot be an element, because a kernel can store any \
                           number in it; use a struct around an integer, with constants";
            return Err(Error::new(data.enum_token.span, message));
        }
    };
    if !has_c_layout(&item) {
        let message = "add `#[repr(C)]`: without it, Rust may reorder the fields of an element";
        return Err(Error::new(item.ident.span(), message));
    }
    let clasp = given_crate_path(&item)?.unwrap_or_else(crate_path::find);
    for parameter in item.generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(#clasp::Element));
    }

    let fields = fields.iter().enumerate().map(|(index, field)| {
        let (member, name) = match &field.ident {
            Some(ident) => (Member::from(ident.clone()), ident.unraw().to_string()),
            None => (Member::from(index), index.to_string()),
        };
        let ty = &field.ty;
        quote!(#clasp::__private::Field {
            name: #name,
            offset: ::core::mem::offset_of!(Self, #member),
            shape: <#ty as #clasp::Element>::SHAPE,
        },)
    });
    let name = item.ident.unraw().to_string();
    let shape = quote!(of::<Self>(#name, #clasp::__private::Parts::Fields(&[#(#fields)*])));
    Ok(implementation(&clasp, &item.ident, &item.generics, shape))
}

/// `impl Element`, whose `shape` is a call of a constructor of `Shape`. It is sound if that holds
/// the shape of every field, which only an element has.
pub fn implementation(
    clasp: &Path,
    ident: &Ident,
    generics: &Generics,
    shape: TokenStream,
) -> TokenStream {
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        unsafe impl #parameters #clasp::Element for #ident #arguments #where_clause {
            const SHAPE: &'static #clasp::__private::Shape = &#clasp::__private::Shape::#shape;
        }
    }
}

fn has_c_layout(item: &DeriveInput) -> bool {
    let is_fixed = |token| matches!(token, TokenTree::Ident(i) if i == "C" || i == "transparent");
    (item.attrs.iter())
        .filter(|attribute| attribute.path().is_ident("repr"))
        .filter_map(|attribute| attribute.meta.require_list().ok())
        .any(|list| list.tokens.clone().into_iter().any(is_fixed))
}

/// The path in `#[element(crate = path)]`.
fn given_crate_path(item: &DeriveInput) -> Result<Option<Path>> {
    let mut path = None;
    for attribute in item.attrs.iter().filter(|a| a.path().is_ident("element")) {
        attribute.parse_nested_meta(|option| {
            path = Some(crate_path::option(&option)?);
            Ok(())
        })?;
    }
    Ok(path)
}
