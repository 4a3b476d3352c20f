//! The static description of a source, from which the runtime builds its program.

use std::collections::BTreeSet;

use clasp_frontend::source::{Content, Input};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Context;
use crate::crate_path::manifest_dir;
use crate::kernel::check::Kernel;

/// The static for the instance with this index.
pub fn source_ident(instance: usize) -> Ident {
    format_ident!("CLASP_SOURCE_{instance}")
}

pub fn expand(context: &Context<'_>) -> TokenStream {
    let clasp = &context.clasp;
    let options = &context.arguments.options;
    let (standard, flags) = (options.standard.to_string(), options.flags.to_string());
    let allowed: Vec<String> = options.allowed.iter().map(ToString::to_string).collect();
    let include_dirs = &options.include_dirs;
    let specialized = context.arguments.specializations.iter();
    let specialized: Vec<String> = specialized.map(|value| value.c_name()).collect();

    let (mut inputs, mut includes) = files(context);
    let mut items = TokenStream::new();
    // Each constant costs the compiler time, so there are some only where files would be repeated.
    if context.instances.len() > 1 {
        items = quote! {
            const CLASP_INPUTS: &[#clasp::__private::Input] = #inputs;
            const CLASP_INCLUDES: &[(&::core::primitive::str, &[::core::primitive::u8])] = #includes;
        };
        (inputs, includes) = (quote!(CLASP_INPUTS), quote!(CLASP_INCLUDES));
    }
    for (index, instance) in context.instances.iter().enumerate() {
        let ident = source_ident(index);
        let names = instance.defines.iter().map(|define| &define.name);
        let values = instance.defines.iter().map(|define| &define.value);
        let kernels = (instance.kernels.iter()).map(|kernel| declared(clasp, kernel));
        items.extend(quote! {
            static #ident: #clasp::__private::Source = #clasp::__private::Source {
                inputs: #inputs,
                includes: #includes,
                include_dirs: &[#(#include_dirs),*],
                defines: &[#((#names, #values)),*],
                standard: #standard,
                flags: #flags,
                allowed: &[#(#allowed),*],
                specialized: &[#(#specialized),*],
                kernels: &[#(#kernels),*],
            };
        });
    }
    items
}

fn declared(clasp: &syn::Path, kernel: &Kernel) -> TokenStream {
    let (name, signature) = (&kernel.name, &kernel.signature);
    let (read_only, optional) = (&kernel.request.read_only, &kernel.request.optional);
    quote!(#clasp::__private::Declared {
        name: #name,
        read_only: &[#(#read_only),*],
        optional: &[#(#optional),*],
        signature: #signature,
    })
}

/// The inputs, and the files that any instance can include.
fn files(context: &Context<'_>) -> (TokenStream, TokenStream) {
    let inputs = (context.source.inputs.iter()).map(|found| input(&context.clasp, found));
    let includes = context.instances.iter().flat_map(|found| &found.includes);
    let paths: BTreeSet<&String> = includes.collect();
    let (paths, contents) = (paths.iter(), paths.iter().map(|path| embed(path)));
    (quote!(&[#(#inputs),*]), quote!(&[#((#paths, #contents)),*]))
}

fn input(clasp: &syn::Path, input: &Input<'_>) -> TokenStream {
    let (name, first_line) = (&input.name, input.first_line);
    match &input.content {
        Content::Text(text) => {
            quote!(#clasp::__private::Input::Text { name: #name, first_line: #first_line, text: #text })
        }
        Content::Bytes(_) => {
            let bytes = embed(name);
            quote!(#clasp::__private::Input::File { path: #name, bytes: #bytes })
        }
    }
}

/// `include_bytes!` also makes cargo rebuild the crate when the file changes.
fn embed(path: &str) -> TokenStream {
    let path = manifest_dir().join(path).to_string_lossy().into_owned();
    quote!(::core::include_bytes!(#path))
}
