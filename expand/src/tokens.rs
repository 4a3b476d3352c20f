//! Tokens that several parts generate.
//!
//! Generated code carries no `#[allow]` for rustc's own lints, which a crate may forbid. Those lints
//! skip what a macro has written, so the user's tokens are made the macro's where they are repeated.

use clasp_frontend::binding::Element;
use clasp_frontend::constants::Value;
use clasp_frontend::ir::Scalar;
use proc_macro2::{Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Path};

pub fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

/// The user's name as the macro's own, in the same place.
pub fn ident_at_macro(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(Span::call_site().located_at(name.span()));
    name
}

/// The user's tokens as the macro's own, in the same place.
pub fn at_macro(tokens: impl ToTokens) -> TokenStream {
    let respan = |mut token: TokenTree| {
        let span = Span::call_site().located_at(token.span());
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), at_macro(group.stream())).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_token_stream().into_iter().map(respan).collect()
}

/// Lets generated code use an item that has these attributes, if it is deprecated.
pub fn allow_use(attributes: &[Attribute]) -> Option<TokenStream> {
    let is_deprecated = attributes.iter().any(|it| it.path().is_ident("deprecated"));
    is_deprecated.then(|| quote!(#[allow(deprecated)]))
}

/// The Rust type for a number, or for a vector if there are several lanes.
pub fn number_type(clasp: &Path, scalar: Scalar, lanes: u8) -> TokenStream {
    match (scalar, lanes) {
        (Scalar::Half, 1) => quote!(#clasp::half::f16),
        (Scalar::Bool, 1) => quote!(::core::primitive::bool),
        (_, 1) => {
            let name = ident(&Element::Number(scalar).to_string());
            quote!(::core::primitive::#name)
        }
        _ => {
            let name = ident(&Element::Vector(scalar, lanes).to_string());
            quote!(#clasp::#name)
        }
    }
}

/// A constant expression with exactly this value. An integer takes its type from its place.
pub fn number_value(clasp: &Path, scalar: Scalar, value: Value) -> TokenStream {
    let ty = number_type(clasp, scalar, 1);
    match (scalar, value) {
        (Scalar::Bool, _) => value.holds().into_token_stream(),
        (_, Value::Int(value)) => Literal::i128_unsuffixed(value).into_token_stream(),
        (Scalar::Float, Value::Float(value)) => {
            let bits = (value as f32).to_bits();
            quote!(#ty::from_bits(#bits))
        }
        (Scalar::Half, Value::Float(_)) => {
            let double = number_value(clasp, Scalar::Double, value);
            quote!(#ty::from_f64_const(#double))
        }
        (_, Value::Float(value)) => {
            let bits = value.to_bits();
            quote!(#ty::from_bits(#bits))
        }
    }
}
