//! The type of each field, written so that it fits every instance.

use clasp_frontend::binding::{Element, Field, FieldType};
use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Error, Lifetime, Result, parse_quote};

use super::types::{Choice, Types};
use super::{Context, generic, ident};

pub struct Fields {
    /// One for each parameter.
    pub names: Vec<Ident>,
    pub types: Vec<TokenStream>,
    /// For each, whether it is a shared enum, which the kernel gets as a `Raw`.
    pub is_enum: Vec<bool>,
    /// The lifetime of the references, if there are any.
    pub lifetime: Option<Lifetime>,
    /// Element types that the generic parameters do not spell, such as a vector of `T`: each is an
    /// associated type of the launcher's trait, with its value in every instance.
    pub associated: Vec<(Ident, Vec<TokenStream>)>,
}

impl Fields {
    /// The fields of the launcher with this index.
    pub fn new(context: &Context<'_>, types: &Types<'_>, index: usize) -> Result<Self> {
        let instances: Vec<&[Field]> = (context.instances.iter())
            .map(|instance| instance.bindings.launchers[index].fields.as_slice())
            .collect();
        let fields = instances[0];
        let is_alike = |other: &&[Field]| other.iter().map(outline).eq(fields.iter().map(outline));
        if !instances.iter().all(is_alike) {
            let message = "the kernel's parameters differ between the generic types in more than \
                           their element types; declare a launcher for each";
            return Err(Error::new(context.item.ident.span(), message));
        }

        let mut specialized = context.arguments.specializations.iter();
        if let Some(value) = specialized.find(|value| fields.iter().any(|f| value.name == f.name)) {
            let message = format!(
                "`{}` is also a parameter of the kernel; rename one",
                value.name
            );
            return Err(Error::new(value.name.span(), message));
        }

        // For each field that has an element type, that type in each instance.
        let elements: Vec<Option<Vec<&Element>>> = (0..fields.len())
            .map(|at| {
                instances
                    .iter()
                    .map(|fields| fields[at].ty.element())
                    .collect()
            })
            .collect();
        let mut spelled: Vec<Option<TokenStream>> = (elements.iter())
            .map(|elements| spell(context, types, elements.as_ref()?))
            .collect();
        let mut is_enum = vec![false; fields.len()];
        for (at, field) in fields.iter().enumerate() {
            if let (FieldType::Value(_), Some(elements)) = (&field.ty, &elements[at])
                && let Some(ty) = types.shared_enum(elements)
            {
                (spelled[at], is_enum[at]) = (Some(ty), true);
            }
        }

        let declared = context
            .item
            .generics()
            .and_then(|generics| generics.lifetimes().next());
        let lifetime = declared.map_or_else(|| parse_quote!('a), |found| found.lifetime.clone());
        let mut result = Fields {
            names: fields.iter().map(|field| ident(&field.name)).collect(),
            types: Vec::new(),
            is_enum,
            lifetime: (fields.iter().any(|field| field.ty.borrows())).then(|| lifetime.clone()),
            associated: Vec::new(),
        };
        for (at, (elements, spelled)) in elements.into_iter().zip(spelled).enumerate() {
            let element = spelled.or_else(|| {
                let values = (elements?.into_iter().enumerate()).map(|(i, e)| types.tokens(i, e));
                let name = format_ident!("Kernel{index}Parameter{at}");
                result.associated.push((name.clone(), values.collect()));
                Some(generic::member(context, &name))
            });
            result
                .types
                .push(field_type(context, &fields[at].ty, element, &lifetime));
        }
        use_all_parameters(context, index, &mut result.types)?;
        Ok(result)
    }
}

/// A field apart from its element type.
fn outline(field: &Field) -> (&str, String) {
    let element = field
        .ty
        .element()
        .map_or_else(String::new, Element::to_string);
    let ty = field.ty.to_string();
    let (before, after) = ty.rsplit_once(&element).unwrap_or((&ty, ""));
    (&field.name, format!("{before}{after}"))
}

/// One spelling of an element type that is right in every instance.
fn spell(context: &Context<'_>, types: &Types<'_>, elements: &[&Element]) -> Option<TokenStream> {
    for (position, generic) in context.arguments.generics.iter().enumerate() {
        let listed = (context.instances.iter()).map(|found| &found.types[position].1.element);
        if listed.eq(elements.iter().copied()) {
            return Some(generic.name.to_token_stream());
        }
    }
    match elements[0] {
        Element::Array(_, length) => {
            let inner = elements.iter().map(|element| match element {
                Element::Array(inner, own_length) if own_length == length => Some(&**inner),
                _ => None,
            });
            let inner = spell(context, types, &inner.collect::<Option<Vec<_>>>()?)?;
            let length = Literal::u64_unsuffixed(*length);
            Some(quote!([#inner; #length]))
        }
        first if elements.iter().any(|&element| element != first) => None,
        first => match first.defined().and_then(|name| types.choice(0, name)) {
            Some(Choice::Mapped(mapping)) => Some(mapping.ty.to_token_stream()),
            _ => {
                let spelling = types.tokens(0, first);
                let is_same = |i| types.tokens(i, first).to_string() == spelling.to_string();
                (1..elements.len()).all(is_same).then_some(spelling)
            }
        },
    }
}

/// Rust rejects a parameter that no field uses, such as the type of an accumulator. One field then
/// gets an alias of its type that mentions the parameter, if possible one that borrows nothing.
fn use_all_parameters(
    context: &Context<'_>,
    index: usize,
    types: &mut [TokenStream],
) -> Result<()> {
    let clasp = &context.clasp;
    let kernel = &context.instances[0].kernels[index].name;
    let fields = &context.instances[0].bindings.launchers[index].fields;
    for name in context.arguments.generics.iter().map(|it| &it.name) {
        if types.iter().any(|ty| mentions(ty.clone(), name)) {
            continue;
        }
        let chosen = (0..types.len()).min_by_key(|&at| fields[at].ty.borrows());
        let message =
            format!("to be generic, `{kernel}` needs a parameter; add one, or use `define`");
        let ty = &mut types[chosen.ok_or_else(|| Error::new(name.span(), message))?];
        *ty = quote!(#clasp::__private::Using<#ty, #name>);
    }
    Ok(())
}

fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Ident(found) => found == *name,
        _ => false,
    })
}

fn field_type(
    context: &Context<'_>,
    ty: &FieldType,
    element: Option<TokenStream>,
    lifetime: &Lifetime,
) -> TokenStream {
    let clasp = &context.clasp;
    let reference = |is_mutable: bool| match is_mutable {
        true => quote!(&#lifetime mut),
        false => quote!(&#lifetime),
    };
    match *ty {
        FieldType::Value(_) => quote!(#element),
        FieldType::Slice {
            is_mutable,
            is_optional,
            ..
        } => {
            let reference = reference(is_mutable);
            let slice = quote!(#reference #clasp::Slice<#element>);
            match is_optional {
                true => quote!(::core::option::Option<#slice>),
                false => slice,
            }
        }
        FieldType::Local(_) => quote!(#clasp::Local<#element>),
        FieldType::Image { kind, is_mutable } => {
            let (reference, kind) = (reference(is_mutable), ident(&format!("{kind:?}")));
            quote!(#reference #clasp::#kind)
        }
        FieldType::Sampler => quote!(&#lifetime #clasp::Sampler),
    }
}
