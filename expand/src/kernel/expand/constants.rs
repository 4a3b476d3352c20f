//! The constants of the source, as Rust `const`s.

use std::collections::HashMap;

use clasp_frontend::binding::names::Namespace;
use clasp_frontend::constants::{NamedConstant, Value};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

use super::types::Types;
use super::{Context, generic, ident};
use crate::kernel::parse::Kind;
use crate::tokens::{number_type, number_value};

/// The methods of a launcher, beside which its constants stand.
const METHODS: &str = "launch launch_unchecked prepare prepare_with races source verdict";

pub struct Constants(Vec<Constant>);

struct Constant {
    name: Ident,
    doc: String,
    ty: TokenStream,
    /// One, or one for each instance if it depends on the generic types.
    values: Vec<TokenStream>,
}

impl Constants {
    /// Those that have one type in every instance.
    pub fn new(context: &Context<'_>, types: &Types<'_>) -> Self {
        let mut namespace = Namespace::default();
        let launchers =
            (0..context.instances[0].kernels.len()).map(|it| context.launcher_ident(it));
        let generated = launchers.chain(types.generated().cloned());
        for name in generated
            .map(|it| it.to_string())
            .chain(METHODS.split(' ').map(Into::into))
        {
            namespace.try_claim(&name);
        }
        let own = match &context.item.kind {
            Kind::Module(content) => declared_names(content.clone()),
            Kind::Struct(_) => Vec::new(),
        };
        let by_name: Vec<HashMap<&str, &NamedConstant>> = (context.instances.iter())
            .map(|it| {
                it.constants
                    .iter()
                    .map(|it| (it.name.as_str(), it))
                    .collect()
            })
            .collect();
        let constants = context.instances[0].constants.iter().filter_map(|first| {
            let (name, scalar) = (first.name.as_str(), first.scalar);
            let each = by_name
                .iter()
                .map(|all| all.get(name).filter(|it| it.scalar == scalar));
            let mut each: Vec<_> = each.collect::<Option<_>>()?;
            if own.iter().any(|own| own == name) {
                return None;
            }
            if each.iter().all(|other| other.has_value_of(first)) {
                each.truncate(1);
            }
            let doc = match (each.len(), first.value) {
                (1, Value::Int(value)) => format!("`{name}` of the source, which is {value}."),
                (1, Value::Float(value)) => format!("`{name}` of the source, about {value:.7e}."),
                _ => format!("`{name}` of the source, which depends on the generic types."),
            };
            let values = each
                .iter()
                .map(|it| number_value(&context.clasp, scalar, it.value));
            Some(Constant {
                name: ident(&namespace.claim(name)),
                doc,
                ty: number_type(&context.clasp, scalar, 1),
                values: values.collect(),
            })
        });
        Constants(constants.collect())
    }

    /// Items for a module. Those that depend on the generic types are only in its trait.
    pub fn of_module(&self, context: &Context<'_>) -> TokenStream {
        let fixed = self.0.iter().filter(|constant| constant.values.len() == 1);
        fixed.map(|constant| constant.item(context)).collect()
    }

    /// Items for the `impl` of a `struct` launcher.
    pub fn of_struct(&self, context: &Context<'_>) -> TokenStream {
        let all = self.0.iter().filter(|_| !context.item.is_module());
        all.map(|constant| constant.item(context)).collect()
    }

    /// Items for the trait of the generic types, or for its `impl` in one instance.
    pub fn of_trait(&self, instance: Option<usize>) -> TokenStream {
        let varying = self.0.iter().filter(|constant| constant.values.len() > 1);
        let item = |constant: &Constant| {
            let Constant { name, doc, ty, .. } = constant;
            match instance.map(|index| &constant.values[index]) {
                Some(value) => quote!(const #name: #ty = #value;),
                None => quote!(#[doc = #doc] const #name: #ty;),
            }
        };
        varying.map(item).collect()
    }
}

impl Constant {
    fn item(&self, context: &Context<'_>) -> TokenStream {
        let Constant { name, doc, ty, .. } = self;
        let value = match self.values.as_slice() {
            [value] => value.clone(),
            _ => generic::member(context, name),
        };
        quote!(#[doc = #doc] pub const #name: #ty = #value;)
    }
}

/// The names that the user's items in a module declare or `use`, and some more. They come first.
fn declared_names(content: TokenStream) -> Vec<Ident> {
    let (mut names, mut is_use, mut follows_keyword) = (Vec::new(), false, false);
    for token in content {
        match token {
            TokenTree::Ident(word) => {
                let is_keyword = ["const", "static", "mut", "fn", "struct"]
                    .iter()
                    .any(|it| word == it);
                is_use |= word == "use";
                if is_use || std::mem::replace(&mut follows_keyword, is_keyword) {
                    names.push(word);
                }
            }
            TokenTree::Group(group) if is_use => {
                let list = group.stream();
                names.extend(declared_names(quote!(use #list)));
            }
            TokenTree::Punct(end) if end.as_char() == ';' => is_use = false,
            _ => {}
        }
    }
    names
}
