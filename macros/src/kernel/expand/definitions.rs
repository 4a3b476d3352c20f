//! Declares the generated types, and checks the user's own against C.

use std::collections::HashSet;

use clasp_frontend::binding::{Body, Definition, Element, Member, Repr};
use clasp_frontend::ir::Scalar;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::types::{Choice, Types};
use super::{Context, ident};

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
                    #[allow(dead_code, non_camel_case_types)]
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
        let body = match &definition.body {
            Body::Record {
                is_union,
                repr,
                members,
            } => self.record(name, *is_union, *repr, members),
            Body::Enum { scalar, constants } => self.enumeration(name, *scalar, constants),
        };
        let members = definition
            .members()
            .iter()
            .map(|member| ident(&member.name));
        let offsets = (definition.members().iter())
            .map(|member| (member.offset - member.gap.unwrap_or(0)) as usize);
        let message = format!("`{}` has another layout in OpenCL C", definition.name);
        quote! {
            #[doc = #doc]
            #[derive(::core::clone::Clone, ::core::marker::Copy, #clasp::Element, #(#derives),*)]
            #[element(crate = #clasp)]
            #[allow(dead_code, non_camel_case_types, non_snake_case, clippy::pub_underscore_fields)]
            #body

            #[automatically_derived]
            impl ::core::default::Default for #name {
                fn default() -> Self {
                    #clasp::__private::zeroed()
                }
            }

            const _: () = ::core::assert!(
                ::core::mem::size_of::<#name>() == #size
                    && ::core::mem::align_of::<#name>() == #align
                    #(&& ::core::mem::offset_of!(#name, #members) == #offsets)*,
                #message,
            );
        }
    }

    fn record(&self, name: &Ident, is_union: bool, repr: Repr, members: &[Member]) -> TokenStream {
        let (clasp, visibility) = (&self.context.clasp, self.context.visibility());
        let fields = members.iter().map(|member| {
            let (name, ty) = (
                ident(&member.name),
                self.types.tokens(self.instance, &member.element),
            );
            let ty = match (
                member.gap.map(Literal::u64_unsuffixed),
                repr,
                &member.element,
            ) {
                (Some(gap), ..) => quote!(#clasp::Placed<#ty, #gap>),
                (None, Repr::Packed(_), Element::Vector(..) | Element::Defined(_)) => {
                    quote!(#clasp::__private::Packable<#ty>)
                }
                (None, ..) => ty,
            };
            let doc = format!("At offset {}.", member.offset);
            quote!(#[doc = #doc] pub #name: #ty)
        });
        let repr: TokenStream = repr.to_string().parse().expect("a `Repr` prints as Rust");
        // Rust has no empty union.
        let keyword = if is_union && !members.is_empty() {
            quote!(union)
        } else {
            quote!(struct)
        };
        let debug = is_union.then(|| opaque_debug(name));
        quote!(#[repr(#repr)] #visibility #keyword #name { #(#fields),* } #debug)
    }

    fn enumeration(
        &self,
        name: &Ident,
        scalar: Scalar,
        constants: &[(String, i128)],
    ) -> TokenStream {
        let visibility = self.context.visibility();
        let number = self.types.tokens(self.instance, &Element::Number(scalar));
        let constants = constants.iter().map(|(constant, value)| {
            let doc = format!("`{constant} = {value}`");
            let (constant, value) = (ident(constant), Literal::i128_unsuffixed(*value));
            quote!(#[doc = #doc] pub const #constant: Self = Self(#value);)
        });
        quote! {
            #[derive(::core::cmp::Eq, ::core::cmp::PartialOrd, ::core::cmp::Ord, ::core::hash::Hash)]
            #[repr(transparent)]
            #visibility struct #name(#[doc = "The value, which a kernel can set to any."] pub #number);

            #[allow(dead_code, non_upper_case_globals)]
            impl #name { #(#constants)* }
        }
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
                    quote!(#clasp::__private::difference(&#c, &<#rust as #clasp::Element>::SHAPE));
                let span = Span::call_site().located_at(mapping.ty.span());
                checks.extend(quote_spanned! {span=>
                    const _: () = if let ::core::option::Option::Some(message) = #difference {
                        ::core::panic!("{}", message.as_str())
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
            quote!(#clasp::__private::Field { name: #name, offset: #offset, shape: &#shape })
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
            #[allow(dead_code, non_upper_case_globals)]
            const #constant: #clasp::__private::Shape = #clasp::__private::Shape {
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
                quote!(const { #clasp::__private::Shape::array(&#element, #length) })
            }
            Element::Number(_) | Element::Vector(..) => {
                let ty = self.types.tokens(self.instance, element);
                quote!(<#ty as #clasp::Element>::SHAPE)
            }
        }
    }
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
