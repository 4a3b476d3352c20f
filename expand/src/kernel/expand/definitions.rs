//! Declares the generated types, and checks the user's own against C.

use std::collections::HashSet;

use clasp_frontend::binding::{Body, Definition, Element, Member, Repr};
use clasp_frontend::ir::Scalar;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, Path};

use super::types::{Choice, Types};
use super::{Context, ident};
use crate::element::implementation;

pub fn expand(context: &Context<'_>, types: &Types<'_>) -> TokenStream {
    let mut tokens = TokenStream::new();
    for instance in 0..context.instances.len() {
        let definitions = Definitions {
            context,
            types,
            instance,
            list: &context.instances[instance].bindings.definitions,
        };
        tokens.extend([definitions.declarations(), definitions.checks()]);
    }
    tokens
}

/// The definitions of one instance.
struct Definitions<'a> {
    context: &'a Context<'a>,
    types: &'a Types<'a>,
    instance: usize,
    list: &'a [Definition],
}

impl Definitions<'_> {
    fn declarations(&self) -> TokenStream {
        let visibility = self.context.visibility();
        let mut tokens = TokenStream::new();
        // A user's type may lack both traits, and unions cannot be compared.
        let (mut have_debug, mut have_equality) = (HashSet::new(), HashSet::new());
        for definition in self.list {
            let name = definition.name.as_str();
            let Some(Choice::Generated {
                ident,
                alias,
                is_new,
            }) = self.types.choice(self.instance, name)
            else {
                continue;
            };
            let nested = || {
                definition
                    .members()
                    .iter()
                    .filter_map(|m| m.element.defined())
            };
            let mut derives = Vec::new();
            if matches!(definition.body, Body::Record { is_union: true, .. }) {
                have_debug.insert(name);
            } else {
                if nested().all(|nested| have_debug.contains(nested)) {
                    have_debug.insert(name);
                    derives.push(quote!(::core::fmt::Debug));
                }
                if nested().all(|nested| have_equality.contains(nested)) {
                    have_equality.insert(name);
                    derives.push(quote!(::core::cmp::PartialEq));
                }
            }
            if *is_new {
                tokens.extend(self.declaration(definition, ident, &derives));
            }
            if let Some(alias) = alias {
                let doc = format!("The C tag of [`{ident}`].");
                tokens.extend(quote! {
                    #[doc = #doc]
                    #visibility type #alias = #ident;
                });
            }
        }
        tokens
    }

    fn declaration(
        &self,
        definition: &Definition,
        name: &Ident,
        derives: &[TokenStream],
    ) -> TokenStream {
        let clasp = &self.context.clasp;
        let (size, align) = (
            definition.layout.size as usize,
            definition.layout.align as usize,
        );
        let doc = format!("The C type `{}`, of {size} bytes.", definition.name);
        let (body, fields) = match &definition.body {
            Body::Record {
                is_union,
                repr,
                members,
            } => self.record(name, *is_union, *repr, members),
            Body::Enum { scalar, constants } => self.enumeration(name, *scalar, constants),
        };
        let text = name.to_string();
        let shape = quote!(of_c::<Self>(#text, [#size, #align], &[#fields]));
        let element = implementation(clasp, name, &Generics::default(), shape);
        let bindings = &self.context.instances[self.instance].bindings;
        let is_mapped = |name: &str| {
            matches!(
                self.types.choice(self.instance, name),
                Some(Choice::Mapped(_))
            )
        };
        let pod = (!bindings.has_padding(definition, &is_mapped))
            .then(|| quote!(#clasp::__private::pod! { unsafe #name: [Pod Zeroable] [] }));
        // A derived `Clone` would have rustc check each field, and each derive repeats an `allow`.
        quote! {
            #[doc = #doc]
            #[derive(#(#derives),*)]
            #[cfg_attr(
                clippy,
                allow(clippy::derive_partial_eq_without_eq, clippy::pub_underscore_fields)
            )]
            #body

            #element
            #pod

            #[automatically_derived]
            impl ::core::marker::Copy for #name {}

            #[automatically_derived]
            impl ::core::clone::Clone for #name {
                #[inline]
                fn clone(&self) -> Self {
                    *self
                }
            }

            #[automatically_derived]
            impl ::core::default::Default for #name {
                fn default() -> Self {
                    #clasp::__private::zeroed()
                }
            }
        }
    }

    /// The declaration of a struct or union, and the shapes of its fields.
    fn record(
        &self,
        name: &Ident,
        is_union: bool,
        repr: Repr,
        members: &[Member],
    ) -> (TokenStream, TokenStream) {
        let (clasp, visibility) = (&self.context.clasp, self.context.visibility());
        let (mut fields, mut shapes) = (TokenStream::new(), TokenStream::new());
        for member in members {
            let (name, ty) = (ident(&member.name), self.field_type(member, repr));
            let doc = format!("At offset {}.", member.offset);
            fields.extend(quote!(#[doc = #doc] pub #name: #ty,));
            shapes.extend(field_shape(clasp, &member.name, field_offset(member), &ty));
        }
        let repr: TokenStream = repr.to_string().parse().expect("a `Repr` prints as Rust");
        // Rust has no empty union.
        let keyword = if is_union && !members.is_empty() {
            quote!(union)
        } else {
            quote!(struct)
        };
        let debug = is_union.then(|| opaque_debug(name));
        let declaration = quote!(#[repr(#repr)] #visibility #keyword #name { #fields } #debug);
        (declaration, shapes)
    }

    fn field_type(&self, member: &Member, repr: Repr) -> TokenStream {
        let clasp = &self.context.clasp;
        let ty = self.types.tokens(self.instance, &member.element);
        let gap = member.gap.map(Literal::u64_unsuffixed);
        match (gap, repr, &member.element) {
            (Some(gap), ..) => quote!(#clasp::Placed<#ty, #gap>),
            (None, Repr::Packed(_), Element::Vector(..) | Element::Defined(_)) => {
                quote!(#clasp::__private::Packable<#ty>)
            }
            (None, ..) => ty,
        }
    }

    /// The declaration of an enum's newtype, and the shape of its field.
    fn enumeration(
        &self,
        name: &Ident,
        scalar: Scalar,
        constants: &[(String, i128)],
    ) -> (TokenStream, TokenStream) {
        let visibility = self.context.visibility();
        let number = self.types.tokens(self.instance, &Element::Number(scalar));
        let constants = constants.iter().map(|(constant, value)| {
            let doc = format!("`{constant} = {value}`");
            let (constant, value) = (ident(constant), Literal::i128_unsuffixed(*value));
            quote!(#[doc = #doc] pub const #constant: Self = Self(#value);)
        });
        let declaration = quote! {
            #[derive(::core::cmp::Eq, ::core::cmp::PartialOrd, ::core::cmp::Ord, ::core::hash::Hash)]
            #[repr(transparent)]
            #visibility struct #name(#[doc = "The value, which a kernel can set to any."] pub #number);

            impl #name { #(#constants)* }
        };
        let shape = field_shape(&self.context.clasp, "0", 0, &number);
        (declaration, shape)
    }

    /// Constants that fail to evaluate where a type of `types(…)` differs from C.
    fn checks(&self) -> TokenStream {
        let clasp = &self.context.clasp;
        let mut checks = TokenStream::new();
        for definition in self.list {
            if let Some(Choice::Mapped(mapping)) =
                self.types.choice(self.instance, &definition.name)
            {
                let element = Element::Defined(definition.name.clone());
                let (c, rust) = (
                    self.shape(&element),
                    self.types.tokens(self.instance, &element),
                );
                let difference =
                    quote!(#clasp::__private::difference(#c, <#rust as #clasp::Element>::SHAPE));
                let span = Span::call_site().located_at(mapping.ty.span());
                checks.extend(quote_spanned! {span=>
                    const _: () = if let ::core::option::Option::Some(__message) = #difference {
                        ::core::panic!("{}", __message.as_str())
                    };
                });
            }
        }
        if checks.is_empty() {
            return checks;
        }
        let shapes = self
            .list
            .iter()
            .map(|definition| self.shape_constant(definition));
        quote!(const _: () = { #(#shapes)* #checks };)
    }

    fn shape_constant(&self, definition: &Definition) -> TokenStream {
        let clasp = &self.context.clasp;
        let fields = definition.members().iter().map(|member| {
            let (name, offset) = (&member.name, member.offset as usize);
            let shape = self.shape(&member.element);
            quote!(#clasp::__private::Field { name: #name, offset: #offset, shape: #shape })
        });
        let parts = match definition.body {
            Body::Record { .. } => quote!(Fields(&[#(#fields),*])),
            Body::Enum { .. } => quote!(Enum),
        };
        let (name, constant) = (&definition.name, shape_ident(&definition.name));
        let (size, align) = (
            definition.layout.size as usize,
            definition.layout.align as usize,
        );
        quote! {
            const #constant: &#clasp::__private::Shape = &#clasp::__private::Shape {
                name: #name,
                size: #size,
                align: #align,
                parts: #clasp::__private::Parts::#parts,
            };
        }
    }

    /// The shape that C gives `element`.
    fn shape(&self, element: &Element) -> TokenStream {
        let clasp = &self.context.clasp;
        match element {
            Element::Defined(name) => shape_ident(name).into_token_stream(),
            Element::Array(element, length) => {
                let (element, length) = (self.shape(element), *length as usize);
                quote!(&const { #clasp::__private::Shape::array(#element, #length) })
            }
            Element::Number(_) | Element::Vector(..) => {
                let ty = self.types.tokens(self.instance, element);
                quote!(<#ty as #clasp::Element>::SHAPE)
            }
        }
    }
}

/// One entry in a list of fields. It compiles only if `ty` is an element.
fn field_shape(clasp: &Path, name: &str, offset: usize, ty: &TokenStream) -> TokenStream {
    quote!(#clasp::__private::Field::of::<#ty>(#name, #offset),)
}

/// A `Placed` field starts at the gap before its member.
fn field_offset(member: &Member) -> usize {
    (member.offset - member.gap.unwrap_or(0)) as usize
}

fn shape_ident(name: &str) -> Ident {
    format_ident!("CLASP_SHAPE_{name}")
}

fn opaque_debug(name: &Ident) -> TokenStream {
    let text = name.to_string();
    quote! {
        #[automatically_derived]
        impl ::core::fmt::Debug for #name {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                __f.debug_struct(#text).finish_non_exhaustive()
            }
        }
    }
}
