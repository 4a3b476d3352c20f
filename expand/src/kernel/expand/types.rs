//! Decides which Rust type stands for each C struct, union and enum.

use std::collections::{HashMap, HashSet};

use clasp_frontend::binding::names::{Namespace, upper_camel_case};
use clasp_frontend::binding::{Body, Definition, Element};
use proc_macro2::{Group, Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::siblings::{Claim, Siblings};
use super::{Context, ident};
use crate::errors::{Errors, listing};
use crate::export::{self, ALIASES, ImportedType, Kind};
use crate::kernel::check::Instance;
use crate::kernel::parse::{GenericType, TypeMapping};
use crate::tokens::number_type;

/// The Rust type for a [`Definition`].
pub enum Choice<'a> {
    /// The user's own.
    Mapped(&'a TypeMapping),
    /// The imported type with this index.
    Imported(usize),
    Generated {
        ident: Ident,
        /// A second name to declare.
        alias: Option<Ident>,
        /// False if another instance or launcher declares it.
        is_new: bool,
    },
}

pub struct Types<'a> {
    context: &'a Context<'a>,
    /// For each instance, by name. What lies only inside a user's type has no choice.
    choices: Vec<HashMap<&'a str, Choice<'a>>>,
    /// For each instance, by name.
    fingerprints: Vec<HashMap<&'a str, u64>>,
    /// What a module calls each imported type.
    aliases: Vec<Ident>,
}

impl<'a> Types<'a> {
    /// `None` if an imported type is needed and cannot be used.
    pub fn new(context: &'a Context<'a>, errors: &mut Errors) -> Option<Self> {
        report_unknown_mappings(context, errors);
        let mapped = |definition: &Definition| {
            mapping(context, definition).map(|found| found.ty.to_token_stream().to_string())
        };
        let fingerprints: Vec<_> = (context.instances.iter())
            .map(|instance| export::fingerprints(&instance.bindings.definitions, &mapped))
            .collect();
        let mut naming = Naming::new(context);
        let mut choices = Vec::new();
        for (instance, own) in context.instances.iter().zip(&fingerprints) {
            let mut chosen = HashMap::new();
            for definition in needed(context, instance, own) {
                let name = definition.name.as_str();
                let imported = import(context, definition, own[name]);
                let choice = match (mapping(context, definition), imported) {
                    (Some(mapping), _) => Choice::Mapped(mapping),
                    (None, Some(index)) => {
                        errors.ok(require_usable(
                            &context.source.imports.types[index],
                            own[name],
                        ))?;
                        Choice::Imported(index)
                    }
                    (None, None) => {
                        let suffix = suffix(context, instance, &fingerprints, (name, own[name]));
                        naming.choose(definition, own[name], &suffix)
                    }
                };
                chosen.insert(name, choice);
            }
            choices.push(chosen);
        }
        let mut namespace = Namespace::of_types();
        let imported = context.source.imports.types.iter();
        let aliases = imported.map(|it| ident(&namespace.claim(&it.exported.c_name)));
        Some(Types {
            context,
            choices,
            fingerprints,
            aliases: aliases.collect(),
        })
    }

    pub fn choice(&self, instance: usize, name: &str) -> Option<&Choice<'a>> {
        self.choices[instance].get(name)
    }

    pub fn fingerprint(&self, instance: usize, name: &str) -> u64 {
        self.fingerprints[instance][name]
    }

    /// The names of the generated types.
    pub fn generated(&self) -> impl Iterator<Item = &Ident> {
        let choices = self.choices.iter().flat_map(HashMap::values);
        choices.filter_map(|choice| match choice {
            Choice::Generated { ident, .. } => Some(ident),
            _ => None,
        })
    }

    pub fn alias(&self, import: usize) -> &Ident {
        &self.aliases[import]
    }

    pub fn uses_import(&self, index: usize) -> bool {
        let mut choices = self.choices.iter().flat_map(HashMap::values);
        choices.any(|choice| matches!(choice, Choice::Imported(used) if *used == index))
    }

    /// The shared enum that `element` is in every instance. In memory it is wrapped in a `Raw`.
    pub fn shared_enum(&self, elements: &[&Element]) -> Option<TokenStream> {
        let Element::Defined(name) = elements[0] else {
            return None;
        };
        let &Choice::Imported(index) = self.choice(0, name)? else {
            return None;
        };
        let is_enum = self.context.source.imports.types[index].exported.kind == Kind::Enum;
        (is_enum && elements.iter().all(|it| *it == elements[0])).then(|| self.imported(index))
    }

    /// One of the types of a generic parameter.
    pub fn listed(&self, listed: &GenericType) -> TokenStream {
        let mut imported = self.context.source.imports.types.iter();
        let is_named = |it: &ImportedType| {
            it.exported.kind == Kind::Struct
                && listed.element.defined() == Some(&it.exported.c_name)
        };
        match imported.position(is_named) {
            Some(index) => self.imported(index),
            None if self.context.item.is_module() => self.tokens(0, &listed.element),
            None => listed.ty.to_token_stream(),
        }
    }

    fn imported(&self, index: usize) -> TokenStream {
        let (module, alias) = (ident(ALIASES), self.alias(index));
        match self.context.item.is_module() {
            true => quote!(self::#module::#alias),
            false => self.context.source.imports.types[index]
                .ty
                .to_token_stream(),
        }
    }

    /// The type for `element` in one instance.
    pub fn tokens(&self, instance: usize, element: &Element) -> TokenStream {
        let clasp = &self.context.clasp;
        match element {
            Element::Number(scalar) => number_type(clasp, *scalar, 1),
            Element::Vector(scalar, lanes) => number_type(clasp, *scalar, *lanes),
            Element::Array(element, length) => {
                let element = self.tokens(instance, element);
                let length = Literal::u64_unsuffixed(*length);
                quote!([#element; #length])
            }
            Element::Defined(name) => match &self.choices[instance][name.as_str()] {
                Choice::Mapped(mapping) => self.substitute(instance, mapping.ty.to_token_stream()),
                &Choice::Imported(index) => {
                    let ty = self.imported(index);
                    match self.context.source.imports.types[index].exported.kind {
                        Kind::Enum => quote!(#clasp::Raw<#ty>),
                        _ => ty,
                    }
                }
                Choice::Generated { ident, .. } => ident.to_token_stream(),
            },
        }
    }

    /// `tokens` with the types of one instance in place of the generic parameters.
    fn substitute(&self, instance: usize, tokens: TokenStream) -> TokenStream {
        let types = &self.context.instances[instance].types;
        let replace = |token: TokenTree| match &token {
            TokenTree::Group(group) => {
                let content = self.substitute(instance, group.stream());
                Group::new(group.delimiter(), content).into_token_stream()
            }
            TokenTree::Ident(found) => match types.iter().find(|(name, _)| *name == found) {
                Some((_, listed)) => self.listed(listed),
                None => token.into(),
            },
            _ => token.into(),
        };
        tokens.into_iter().map(replace).collect()
    }
}

/// Names the generated types.
struct Naming {
    namespace: Namespace,
    /// The name of the item, which sets a type apart from a sibling's type of the same name.
    prefix: String,
    siblings: Siblings,
    chosen: HashMap<u64, Ident>,
}

impl Naming {
    fn new(context: &Context<'_>) -> Self {
        let mut namespace = Namespace::of_types();
        for index in 0..context.instances[0].kernels.len() {
            namespace.try_claim(&context.launcher_ident(index).to_string());
        }
        if !context.arguments.generics.is_empty() {
            namespace.try_claim(&super::generic::trait_ident(context).to_string());
        }
        Naming {
            namespace,
            prefix: context.item.name(),
            siblings: Siblings::of(context.item),
            chosen: HashMap::new(),
        }
    }

    fn choose(
        &mut self,
        definition: &Definition,
        fingerprint: u64,
        suffix: &str,
    ) -> Choice<'static> {
        if let Some(ident) = self.chosen.get(&fingerprint) {
            return Choice::Generated {
                ident: ident.clone(),
                alias: None,
                is_new: false,
            };
        }
        let mut name = format!("{}{suffix}", definition.name);
        // The constructor of an enum's newtype must not have the name of a parameter of `launch`.
        if matches!(definition.body, Body::Enum { .. }) && ["queue", "grid"].contains(&&*name) {
            name.push('_');
        }
        name = self.namespace.claim(&name);
        let mut claim = self.siblings.claim(&name, fingerprint);
        if claim == Claim::Taken {
            name = self.namespace.claim(&format!("{}{name}", self.prefix));
            claim = self.siblings.claim(&name, fingerprint);
        }
        let alias = definition.alias.as_deref().filter(|alias| {
            suffix.is_empty()
                && self.namespace.try_claim(alias)
                && self.siblings.claim(alias, fingerprint) == Claim::New
        });
        self.chosen.insert(fingerprint, ident(&name));
        Choice::Generated {
            ident: ident(&name),
            alias: alias.map(ident),
            is_new: claim != Claim::Shared,
        }
    }
}

/// Names the generic types on which a definition depends: the `F32` of `PairF32`.
fn suffix(
    context: &Context<'_>,
    instance: &Instance<'_>,
    fingerprints: &[HashMap<&str, u64>],
    (name, fingerprint): (&str, u64),
) -> String {
    let mut suffix = String::new();
    for (position, (_, listed)) in instance.types.iter().enumerate() {
        let mut sharers = (context.instances.iter().zip(fingerprints))
            .filter(|(_, all)| all.get(name) == Some(&fingerprint));
        let is_fixed = sharers.all(|(other, _)| other.types[position].1.element == listed.element);
        if is_fixed && context.arguments.generics[position].types.len() > 1 {
            suffix += &upper_camel_case(&listed.element.to_string());
        }
    }
    suffix
}

fn mapping<'a>(context: &Context<'a>, definition: &Definition) -> Option<&'a TypeMapping> {
    (context.arguments.types.iter()).find(|mapping| is_for(mapping, definition))
}

fn is_for(mapping: &TypeMapping, definition: &Definition) -> bool {
    mapping.name == definition.name || definition.c_names.iter().any(|name| mapping.name == name)
}

fn report_unknown_mappings(context: &Context<'_>, errors: &mut Errors) {
    let all = || {
        context
            .instances
            .iter()
            .flat_map(|found| &found.bindings.definitions)
    };
    for mapping in &context.arguments.types {
        if !all().any(|definition| is_for(mapping, definition)) {
            let known = context.instances[0].bindings.definitions.iter();
            let message = format!(
                "no parameter uses a struct, union or enum `{}`; those in use are: {}",
                mapping.name,
                listing(known.map(|definition| &definition.name))
            );
            errors.at(&mapping.name, message);
        }
    }
}

/// The imported type for `definition`. A shared type goes by its name. One that a library has
/// generated serves only if it is the same here, where macros may differ.
fn import(context: &Context<'_>, definition: &Definition, fingerprint: u64) -> Option<usize> {
    (context.source.imports.types.iter()).position(|ImportedType { exported, .. }| {
        match exported.kind {
            Kind::Library => exported.fingerprint == fingerprint,
            _ => definition.c_names.first() == Some(&exported.c_name),
        }
    })
}

fn require_usable(imported: &ImportedType, fingerprint: u64) -> syn::Result<()> {
    let name = &imported.exported.c_name;
    let message = if imported.exported.fingerprint != fingerprint {
        format!(
            "a macro or a `types(…)` has made `{name}` another type in C than it is in Rust; remove \
             that, or rename it"
        )
    } else if imported.ty.is_none() {
        format!(
            "this import brings `{name}`, which is too private to be named through it; import \
             `{name}` as well, or make it `pub`"
        )
    } else {
        return Ok(());
    };
    Err(syn::Error::new(imported.span, message))
}

/// The definitions that the user maps, that a library declares, or that a field reaches other than
/// through a mapped or imported type.
fn needed<'a>(
    context: &Context<'_>,
    instance: &'a Instance<'_>,
    fingerprints: &HashMap<&str, u64>,
) -> Vec<&'a Definition> {
    let definitions = &instance.bindings.definitions;
    let fields = (instance.bindings.launchers.iter()).flat_map(|launcher| &launcher.fields);
    let mut names: HashSet<&str> = fields.filter_map(|f| f.ty.element()?.defined()).collect();
    for definition in definitions.iter().rev() {
        let name = definition.name.as_str();
        if mapping(context, definition).is_some() {
            names.insert(name);
        } else if import(context, definition, fingerprints[name]).is_none()
            && (names.contains(name) || (instance.is_library && !definition.c_names.is_empty()))
        {
            names.insert(name);
            let members = definition.members().iter();
            names.extend(members.filter_map(|member| member.element.defined()));
        }
    }
    let is_needed = |found: &&Definition| names.contains(found.name.as_str());
    definitions.iter().filter(is_needed).collect()
}
