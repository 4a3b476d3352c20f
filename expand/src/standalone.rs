//! Reads the attributes in a `.rs` file as the macros would, but outside the compiler.
//!
//! The caller finds the items, and stands in for Rust's name resolution.

use std::cell::RefCell;

use clasp_frontend::binding::Request;
use clasp_frontend::options::Options;
use clasp_frontend::source::{Files, SourceText};
use proc_macro2::{Span, TokenStream};

use crate::errors::Errors;
use crate::kernel::Place;
use crate::{export, kernel, shared};

/// An item with `#[kernel]` or `#[shared]`. Its tokens must be parsed from the text of its file.
#[derive(Clone)]
pub struct Annotated {
    /// Whether the attribute is `#[shared]`.
    pub is_shared: bool,
    /// What stands inside the attribute's brackets.
    pub arguments: TokenStream,
    /// The item, with its other attributes.
    pub item: TokenStream,
    /// Where it comes from.
    pub origin: Origin,
}

/// The file of an item, and its package.
#[derive(Clone, Default)]
pub struct Origin {
    /// What messages call the file.
    pub file: String,
    /// The directory of the `Cargo.toml`.
    pub manifest_dir: String,
    /// A name that no other package has.
    pub package: String,
}

/// What an item hands to those that import it.
#[derive(Clone)]
pub struct Export(pub(crate) export::Export);

/// An item without errors.
pub struct Read {
    /// What it exports.
    pub export: Export,
    /// Its source; `None` for a shared item.
    pub source: Option<KernelSource>,
}

/// The source of a `#[kernel]`.
pub struct KernelSource {
    /// Those of its imports, and then its own.
    pub inputs: Vec<SourceText<'static>>,
    /// What they can include.
    pub files: Box<dyn Files>,
    /// The name of its launcher, unless it is a module.
    pub launcher: Option<String>,
    /// The names of the shared structs and enums that it imports.
    pub shared_types: Vec<String>,
    /// One for each combination of generic types.
    pub readings: Vec<Reading>,
}

/// How a source is read with one combination of generic types.
pub struct Reading {
    /// Such as " (with `T = f32`)", or empty.
    pub types: String,
    /// The options, with the types and the specialised values as macros.
    pub options: Options,
    /// The kernels that get launchers.
    pub requests: Vec<Request>,
}

/// Gives the export of the item that a path names.
pub(crate) type Resolve<'a> = &'a mut dyn FnMut(&syn::Path) -> syn::Result<Export>;

thread_local! {
    static ORIGIN: RefCell<Option<Origin>> = const { RefCell::new(None) };
}

/// Reads one item. `resolve` gives the export of each import, and `adjust` may add to the options.
///
/// # Errors
/// Those that the macro would report.
pub fn read(
    annotated: &Annotated,
    resolve: &mut dyn FnMut(&syn::Path) -> syn::Result<Export>,
    adjust: &dyn Fn(&mut Options),
) -> Result<Read, Vec<syn::Error>> {
    let outer = ORIGIN.replace(Some(annotated.origin.clone()));
    let mut errors = Errors::default();
    let (arguments, item) = (annotated.arguments.clone(), annotated.item.clone());
    let read = match annotated.is_shared {
        true => shared::read(item, resolve, &mut errors),
        false => kernel::read(arguments, item, resolve, adjust, &mut errors),
    };
    ORIGIN.set(outer);
    let is_clean = errors.is_empty();
    read.filter(|_| is_clean)
        .ok_or_else(|| errors.into_errors().collect())
}

/// The export of each of `imports`, as the chain of macros would collect them.
pub(crate) fn collect(
    imports: &[export::Import],
    resolve: Resolve<'_>,
    errors: &mut Errors,
) -> Option<export::Imports> {
    let exports = imports
        .iter()
        .map(|import| Some(errors.ok(resolve(&import.path))?.0));
    let exports = Vec::from_iter(exports);
    let clasp = syn::parse_quote!(::clasp);
    errors
        .is_empty()
        .then(|| export::Imports::new(imports, exports, &clasp, errors))?
}

/// The variables that cargo would set for the item that is being read.
pub(crate) fn variable(name: &str) -> Option<String> {
    ORIGIN.with_borrow(|origin| match name {
        "CARGO_MANIFEST_DIR" => Some(origin.as_ref()?.manifest_dir.clone()),
        "CARGO_PKG_NAME" => Some(origin.as_ref()?.package.clone()),
        "CARGO_PKG_VERSION" => origin.as_ref().map(|_| String::new()),
        _ => None,
    })
}

/// The place of `span` in the file of the item that is being read.
pub(crate) fn place(span: Span) -> Option<Place> {
    let file = ORIGIN.with_borrow(|origin| Some(origin.as_ref()?.file.as_str().into()))?;
    let (start, end) = (span.start(), span.end());
    Some(Place {
        file,
        line: start.line,
        column: start.column + 1,
        end_line: end.line,
        end_column: end.column + 1,
    })
}

/// Unquoted C as it stands in its file, and where it starts.
pub(crate) fn written(tokens: &TokenStream) -> Option<(String, Place)> {
    let mut spans = tokens.clone().into_iter().map(|token| token.span());
    let first = spans.next()?;
    let start = place(first)?;
    let whole = first.join(spans.last().unwrap_or(first))?;
    Some((" ".repeat(start.column - 1) + &whole.source_text()?, start))
}
