//! Collects the exports of other items, by a chain of macro calls.
//!
//! An attribute with imports first expands to `A! { [B] [resume] {attribute} {item} }`. The macro of
//! `A` appends its export and calls that of `B`, and so on. At last `resume!`, in the runtime crate,
//! puts the attribute on the item again, with the exports in a second attribute. The tokens keep
//! their positions, so the second expansion reads the C and reports errors as the first would have.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{LitStr, Path, Visibility};

use super::{Export, Import, Kind, agreement, unique_id};
use crate::tokens::{at_macro, ident};

/// The attribute in which `resume!` puts the exports.
const EXPORTS: &str = "__clasp_exports";

/// The macro of a library with one of these names would hide a macro that everyone uses. It stands
/// inside the module, under the name [`INNER`].
const TAKEN: &str = "assert assert_eq assert_ne cfg column compile_error concat dbg debug_assert env \
    eprint eprintln file format include kernel line matches panic print println shared stringify \
    todo unimplemented unreachable vec write writeln";

const INNER: &str = "__clasp_export";

const NOT_FOUND: &str = "this item needs one that is not shared with C; put `#[clasp::shared]` on that \
    constant or type, or `#[kernel]` on that module. Two items cannot import each other";

/// The first expansion of the item `name`, which imports `paths`. `attribute` is what stands in its
/// `#[…]`.
pub fn start(
    clasp: &Path,
    name: &Ident,
    paths: &[&Path],
    attribute: TokenStream,
    item: &TokenStream,
) -> TokenStream {
    let mut macros = paths.iter().map(|path| {
        let name = path.segments.last().map(|last| &last.ident);
        let inner = name.is_some_and(is_taken).then(|| ident(INNER)).into_iter();
        quote!(#path #(::#inner)*)
    });
    let first = macros.next();
    // rustc only says that it cannot find a macro. The constant then fails too, and says more.
    let marker = format_ident!("__ClaspImports_{}", name, span = Span::call_site());
    quote! {
        enum #marker {}
        const _: () = {
            use #clasp::__private::NotFound as __ClaspNotFound;
            impl __ClaspNotFound for #marker {}
            #clasp::__private::require(#marker::FOUND, #NOT_FOUND);
        };
        #first! { #([#macros])* [#clasp::__private::resume] {#[#attribute]} {#item} #marker }
    }
}

/// What the chain has collected.
pub struct Collected {
    marker: TokenTree,
    /// One for each path; `None` if another version of clasp made it.
    pub exports: Vec<Option<Export>>,
}

impl Collected {
    /// Takes the exports off `item`, if this is its second expansion.
    pub fn take(item: &mut TokenStream) -> Option<Self> {
        let mut tokens = item.clone().into_iter();
        let TokenTree::Group(attribute) = tokens.nth(1)? else {
            return None;
        };
        let mut inside = attribute.stream().into_iter();
        if attribute.delimiter() != Delimiter::Bracket
            || !matches!(inside.next()?, TokenTree::Ident(name) if name == EXPORTS)
        {
            return None;
        }
        let TokenTree::Group(list) = inside.next()? else {
            return None;
        };
        let mut list = list.stream().into_iter();
        let marker = list.next()?;
        let read = |token: TokenTree| {
            Export::from_text(&syn::parse2::<LitStr>(token.into()).ok()?.value())
        };
        *item = tokens.collect();
        Some(Collected {
            marker,
            exports: list.map(read).collect(),
        })
    }

    /// Tells the first expansion that the chain has come to its end, and asserts that each of
    /// `imports` names in Rust the item that it has found. Macros have a namespace of their own, so
    /// an item that is not shared does not hide the macro of one that is.
    pub fn acknowledge(&self, imports: &[Import], clasp: &Path) -> TokenStream {
        let assertion = |(import, export): (&Import, &Option<Export>)| {
            let (path, part) = (&import.path, export.as_ref()?.own()?);
            if part.kind == Kind::Struct {
                return Some(quote!(let _: #clasp::__private::IsShared<#path>;));
            }
            let place = part.texts.first()?;
            let message = format!(
                "C would get another value for the `{}` of {}:{} than that name has here; rename a \
                 constant that hides it, or else write it as a literal",
                part.name, place.name, place.first_line
            );
            agreement::assertion(path, part, &message, clasp)
        };
        let pairs = imports.iter().zip(&self.exports);
        let (marker, assertions) = (&self.marker, pairs.filter_map(assertion));
        quote!(impl #marker { const FOUND: ::core::primitive::bool = { #(#assertions)* true }; })
    }
}

/// The macro that hands out `export`, under the name of its item.
pub fn define(name: &Ident, visibility: &Visibility, export: &Export) -> TokenStream {
    let (unique, text) = (format_ident!("__clasp_{:x}", unique_id()), export.to_text());
    // Only a macro that is exported from the crate's root can be named in other crates.
    let public = matches!(visibility, Visibility::Public(_))
        .then(|| quote!(#[macro_export] #[allow(non_local_definitions)]));
    let (name, visibility) = (at_macro(name), at_macro(visibility));
    quote! {
        #public
        #[doc(hidden)]
        macro_rules! #unique {
            ([$($next:tt)*] $($rest:tt)*) => { $($next)*! { $($rest)* #text } };
        }
        #[doc(hidden)]
        #visibility use #unique as #name;
    }
}

/// [`define`] for a module: what goes inside it, and what beside it.
pub fn define_for_module(
    name: &Ident,
    visibility: &Visibility,
    export: &Export,
) -> (TokenStream, TokenStream) {
    if !is_taken(name) {
        return (TokenStream::new(), define(name, visibility, export));
    }
    let public = Visibility::Public(syn::token::Pub::default());
    (define(&ident(INNER), &public, export), TokenStream::new())
}

fn is_taken(name: &Ident) -> bool {
    let name = name.unraw();
    TAKEN.split(' ').any(|taken| name == taken)
}
