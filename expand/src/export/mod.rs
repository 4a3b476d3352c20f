//! What a shared item or a `#[kernel] mod` hands to the items that import it.
//!
//! An attribute cannot see other items. So each such item also defines a `macro_rules!` of its own
//! name, which holds its [`Export`] as a string. See [`chain`] for how an importer collects them.

mod agreement;
pub mod chain;
mod encoding;
mod imports;
mod position;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use clasp_frontend::binding::Definition;
use clasp_frontend::constants::Value;
use clasp_frontend::ir::Scalar;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::Visibility;

use crate::package::this_crate;

pub use agreement::Table;
pub use imports::{Import, ImportedType, Imports};
pub use position::Position;

/// The hidden module of a library, with an alias for each type that the library imports.
pub const ALIASES: &str = "__imported";

/// One importable item, with all that it imports itself.
#[derive(Clone, Default)]
pub struct Export {
    /// The C of each item, after the C that it needs; the item's own is last. If the item has
    /// errors there is none.
    pub parts: Vec<Part>,
    /// The Rust types that stand for types of that C.
    pub types: Vec<ExportedType>,
}

/// The C of one item.
#[derive(Clone, Default)]
pub struct Part {
    /// Tells it from every other item, so that one that is imported twice counts once.
    pub id: u64,
    pub name: String,
    pub kind: Kind,
    pub texts: Vec<Text>,
    /// The value of a constant that is one number, or the zero of an alias for a number type.
    pub value: Option<Number>,
    /// The values of a constant that is an array.
    pub table: Option<Table>,
    /// The names and values of an enum.
    pub variants: Vec<(String, Number)>,
    pub library: Library,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    Constant,
    Alias,
    Struct,
    Enum,
    #[default]
    Library,
}

/// A top-level source.
#[derive(Clone)]
pub struct Text {
    /// The name of its `.rs` file, or its own path.
    pub name: String,
    pub is_file: bool,
    pub first_line: u32,
    pub text: String,
}

#[derive(Clone, Copy)]
pub struct Number {
    pub scalar: Scalar,
    pub value: Value,
}

/// What only a `#[kernel] mod` has. Paths start at the `Cargo.toml` of `package`.
#[derive(Clone, Default)]
pub struct Library {
    pub package: String,
    /// The path and text of each file that it can include.
    pub files: Vec<(String, String)>,
    pub include_dirs: Vec<String>,
    pub defines: Vec<(String, String)>,
    /// The specialised macros, with the values that they have unless an importer gives others.
    pub defaults: Vec<(String, Option<String>)>,
    /// The names in its `generic`, which an importer must define.
    pub parameters: Vec<String>,
    pub standard: String,
    pub vendor: Option<String>,
    /// Each as `kernel.parameter`.
    pub writable: Vec<String>,
    pub kernels: Vec<KernelOptions>,
}

/// What the options of a library say of one of its kernels. Parameters go by their positions.
#[derive(Clone)]
pub struct KernelOptions {
    pub name: String,
    pub read_only: Vec<usize>,
    pub optional: Vec<usize>,
    pub allowed: Vec<String>,
}

/// The Rust type for a C type.
#[derive(Clone)]
pub struct ExportedType {
    pub c_name: String,
    /// The kind of the item that declares it; a library generates it from C.
    pub kind: Kind,
    /// See [`fingerprints`].
    pub fingerprint: u64,
    pub access: Access,
    /// The crate that declares it, and where.
    pub owner: String,
    pub position: Option<Position>,
    /// `None` if it is too private for importers to name.
    pub route: Option<Route>,
}

/// How far a type is visible.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// In some module.
    Private,
    Crate,
    Public,
}

/// The way from the path of an import to a type.
#[derive(Clone, Default)]
pub struct Route {
    /// Further segments of the path.
    pub segments: Vec<String>,
    /// Then from a struct to the type of a field, by the index of its `Holds`.
    pub held: Vec<usize>,
}

impl Export {
    /// The item's own part.
    pub fn own(&self) -> Option<&Part> {
        self.parts.last()
    }
}

impl Access {
    pub fn of(visibility: &Visibility) -> Self {
        match visibility {
            Visibility::Public(_) => Self::Public,
            Visibility::Restricted(within) if within.path.is_ident("crate") => Self::Crate,
            _ => Self::Private,
        }
    }
}

impl Route {
    fn follow(&self, start: &syn::Path, clasp: &syn::Path) -> TokenStream {
        let segments = self.segments.iter().map(|name| format_ident!("{name}"));
        let mut ty = quote!(#start #(::#segments)*);
        for &index in &self.held {
            let index = Literal::usize_unsuffixed(index);
            ty = quote!(<#ty as #clasp::__private::Holds<#index>>::Type);
        }
        ty
    }
}

/// A number that no other call gives, in this crate or another.
pub fn unique_id() -> u64 {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let mut hasher = DefaultHasher::new();
    (this_crate(), CALLS.fetch_add(1, Ordering::Relaxed)).hash(&mut hasher);
    hasher.finish()
}

/// For each definition, a number that is equal for two exactly if one Rust type can serve both.
/// `mapped` spells the user's own type for a definition that has one.
pub fn fingerprints<'a>(
    definitions: &'a [Definition],
    mapped: &dyn Fn(&Definition) -> Option<String>,
) -> HashMap<&'a str, u64> {
    let mut all = HashMap::new();
    for definition in definitions {
        let mut hasher = DefaultHasher::new();
        (definition.to_string(), mapped(definition)).hash(&mut hasher);
        let members = definition.members().iter();
        for nested in members.filter_map(|member| member.element.defined()) {
            all.get(nested).hash(&mut hasher);
        }
        all.insert(definition.name.as_str(), hasher.finish());
    }
    all
}
