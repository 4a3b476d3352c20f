//! The static description of a source, from which the runtime builds its program.

use clasp_frontend::description::{Declared, Description, Input};
use clasp_frontend::encoding::Encoded;
use clasp_frontend::source::Content;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::Context;
use crate::kernel::check::{self, Instance};
use crate::package::manifest_dir;

/// The static for the instance with this index.
pub fn source_ident(instance: usize) -> Ident {
    format_ident!("CLASP_SOURCE_{instance}")
}

pub fn expand(context: &Context<'_>) -> TokenStream {
    let clasp = &context.clasp;
    // `env!` and `include_bytes!` make cargo rebuild the crate when what they read changes.
    let variables = &context.arguments.variables;
    let mut items = quote!(#(const _: &::core::primitive::str = ::core::env!(#variables);)*);
    if context.instances[0].kernels.is_empty() {
        let files = own_includes(context).chain(input_files(context));
        let files = files.map(|path| embed(path));
        return quote!(#items #(const _: &[::core::primitive::u8] = #files;)*);
    }
    let inputs = Vec::from_iter(context.source.inputs.iter().map(Input::new));
    let (mut inputs, mut files) = (inputs.encode().into_token_stream(), files(context));
    // Each constant costs the compiler time, so there are some only where files would be repeated.
    if context.instances.len() > 1 {
        items = quote! {
            #items
            const CLASP_INPUTS: &::core::primitive::str = #inputs;
            const CLASP_FILES: &[(&::core::primitive::str, &[::core::primitive::u8])] = #files;
        };
        (inputs, files) = (quote!(CLASP_INPUTS), quote!(CLASP_FILES));
    }
    for (index, instance) in context.instances.iter().enumerate() {
        let (ident, description) = (source_ident(index), describe(context, instance).encode());
        items.extend(quote! {
            static #ident: #clasp::__private::Source = #clasp::__private::Source {
                inputs: #inputs,
                description: #description,
                files: #files,
            };
        });
    }
    items
}

fn describe(context: &Context<'_>, instance: &Instance<'_>) -> Description {
    let specialized = context.arguments.specializations.iter();
    let kernels = instance.kernels.iter().map(|kernel| Declared {
        name: kernel.name.clone(),
        read_only: kernel.request.read_only.clone(),
        optional: kernel.request.optional.clone(),
        signature: kernel.signature.clone(),
    });
    Description::new(
        &context.arguments.options,
        instance.defines.clone(),
        specialized.map(|value| value.c_name()).collect(),
        kernels.collect(),
    )
}

/// The files that any instance can include, and then the inputs that are files.
fn files(context: &Context<'_>) -> TokenStream {
    let imported = context.source.files.imported.iter().map(|(path, text)| {
        let bytes = Literal::byte_string(text.as_bytes());
        quote!((#path, #bytes))
    });
    let own = (own_includes(context).chain(input_files(context))).map(|path| {
        let bytes = embed(path);
        quote!((#path, #bytes))
    });
    let files = imported.chain(own);
    quote!(&[#(#files),*])
}

/// The item's own inputs that are files.
fn input_files<'a>(context: &'a Context<'_>) -> impl Iterator<Item = &'a String> {
    let inputs = context.source.own_inputs().iter();
    let files = inputs.filter(|input| matches!(input.content, Content::Bytes(_)));
    files.map(|input| &input.name)
}

/// The files that the source can include from the disk.
fn own_includes<'a>(context: &'a Context<'_>) -> impl Iterator<Item = &'a String> {
    let paths = check::includes(context.instances).into_iter();
    paths.filter(|path| !context.source.files.imported.contains_key(*path))
}

fn embed(path: &str) -> TokenStream {
    let path = manifest_dir().join(path).to_string_lossy().into_owned();
    quote!(::core::include_bytes!(#path))
}
