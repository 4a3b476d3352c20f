//! Decides which Rust type stands for each C struct, union and enum.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use clasp_frontend::binding::names::{Namespace, upper_camel_case};
use clasp_frontend::binding::{Body, Definition, Element};
use clasp_frontend::ir::Scalar;
use proc_macro2::{Group, Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::siblings::{Claim, Siblings};
use super::{Context, ident};
use crate::errors::{Errors, listing};
use crate::kernel::check::Instance;
use crate::kernel::parse::TypeMapping;

/// The Rust type for a [`Definition`].
pub enum Choice<'a> {
    /// The user's own.
    Mapped(&'a TypeMapping),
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
}

impl<'a> Types<'a> {
    pub fn new(context: &'a Context<'a>, errors: &mut Errors) -> Self {
        report_unknown_mappings(context, errors);
        let fingerprints: Vec<_> = (context.instances.iter())
            .map(|instance| fingerprints(context, instance))
            .collect();
        let mut naming = Naming::new(context);
        let choices = (context.instances.iter().zip(&fingerprints)).map(|(instance, own)| {
            let choose = |definition: &'a Definition| {
                let name = definition.name.as_str();
                let choice = match mapping(context, definition) {
                    Some(mapping) => Choice::Mapped(mapping),
                    None => {
                        let suffix = suffix(context, instance, &fingerprints, (name, own[name]));
                        naming.choose(definition, own[name], &suffix)
                    }
                };
                (name, choice)
            };
            needed(context, instance).map(choose).collect()
        });
        Types {
            context,
            choices: choices.collect(),
        }
    }

    pub fn choice(&self, instance: usize, name: &str) -> Option<&Choice<'a>> {
        self.choices[instance].get(name)
    }

    /// The type for `element` in one instance.
    pub fn tokens(&self, instance: usize, element: &Element) -> TokenStream {
        let clasp = &self.context.clasp;
        let name = || ident(&element.to_string());
        match element {
            Element::Number(Scalar::Half) => quote!(#clasp::half::f16),
            Element::Number(_) => {
                let name = name();
                quote!(::core::primitive::#name)
            }
            Element::Vector(..) => {
                let name = name();
                quote!(#clasp::#name)
            }
            Element::Array(element, length) => {
                let element = self.tokens(instance, element);
                let length = Literal::u64_unsuffixed(*length);
                quote!([#element; #length])
            }
            Element::Defined(name) => match &self.choices[instance][name.as_str()] {
                Choice::Mapped(mapping) => self.substitute(instance, mapping.ty.to_token_stream()),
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
                Some((_, listed)) => self.tokens(instance, &listed.element),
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
        // The constructor of an enum's newtype would capture these parameters of `launch`.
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

/// The definitions that the user maps, or that a field reaches other than through those.
fn needed<'a>(
    context: &Context<'_>,
    instance: &'a Instance<'_>,
) -> impl Iterator<Item = &'a Definition> {
    let fields = instance
        .bindings
        .launchers
        .iter()
        .flat_map(|launcher| &launcher.fields);
    let mut names: HashSet<&str> = fields.filter_map(|f| f.ty.element()?.defined()).collect();
    for definition in instance.bindings.definitions.iter().rev() {
        if mapping(context, definition).is_some() {
            names.insert(&definition.name);
        } else if names.contains(definition.name.as_str()) {
            names.extend(
                definition
                    .members()
                    .iter()
                    .filter_map(|m| m.element.defined()),
            );
        }
    }
    (instance.bindings.definitions.iter()).filter(move |found| names.contains(found.name.as_str()))
}

/// For each definition, a number that is equal for two exactly if one Rust type can serve both.
fn fingerprints<'a>(context: &Context<'_>, instance: &'a Instance<'_>) -> HashMap<&'a str, u64> {
    let mut all = HashMap::new();
    for definition in &instance.bindings.definitions {
        let mut hasher = DefaultHasher::new();
        definition.to_string().hash(&mut hasher);
        let mapped = mapping(context, definition).map(|found| found.ty.to_token_stream());
        mapped.map(|ty| ty.to_string()).hash(&mut hasher);
        for nested in definition
            .members()
            .iter()
            .filter_map(|m| m.element.defined())
        {
            all.get(nested).hash(&mut hasher);
        }
        all.insert(definition.name.as_str(), hasher.finish());
    }
    all
}
