//! `#[derive(Element)]`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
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
        let offset = quote!(::core::mem::offset_of!(Self, #member));
        field_shape(&clasp, &name, &offset, &field.ty)
    });
    let name = item.ident.unraw().to_string();
    let shape = quote!(of::<Self>(#name, #clasp::__private::Parts::Fields(&[#(#fields)*])));
    Ok(implementation(&clasp, &item.ident, &item.generics, shape))
}

/// `impl Element`, whose `shape` is a call of a constructor of `Shape`. It is sound if that holds
/// the [`field_shape`] of every field.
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

/// One entry in a list of fields. It compiles only if `ty` is an element.
pub fn field_shape(
    clasp: &Path,
    name: &str,
    offset: &dyn ToTokens,
    ty: &dyn ToTokens,
) -> TokenStream {
    quote!(#clasp::__private::Field {
        name: #name,
        offset: #offset,
        shape: <#ty as #clasp::Element>::SHAPE,
    },)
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
