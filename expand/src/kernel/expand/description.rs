//! The static description of a source, from which the runtime builds its program.

use clasp_frontend::options::{Define, Standard};
use clasp_frontend::source::{Content, SourceText};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Context, ident};
use crate::kernel::check::{self, Kernel};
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
        let inputs = context.source.own_inputs().iter();
        let files = inputs.filter(|input| matches!(input.content, Content::Bytes(_)));
        let paths = files.map(|input| &input.name);
        let files = paths.chain(own_includes(context)).map(|path| embed(path));
        return quote!(#items #(const _: &[::core::primitive::u8] = #files;)*);
    }
    let (mut inputs, mut includes) = files(context);
    // Each constant costs the compiler time, so there are some only where files would be repeated.
    if context.instances.len() > 1 {
        items = quote! {
            #items
            const CLASP_INPUTS: &[#clasp::__private::EmbeddedText] = #inputs;
            const CLASP_INCLUDES: &[(&::core::primitive::str, &[::core::primitive::u8])] = #includes;
        };
        (inputs, includes) = (quote!(CLASP_INPUTS), quote!(CLASP_INCLUDES));
    }
    for (index, instance) in context.instances.iter().enumerate() {
        let ident = source_ident(index);
        let options = options(context, &instance.defines);
        let kernels = (instance.kernels.iter()).map(|kernel| declared(clasp, kernel));
        items.extend(quote! {
            static #ident: #clasp::__private::Source = #clasp::__private::Source {
                inputs: #inputs,
                includes: #includes,
                options: &[#options],
                kernels: &[#(#kernels),*],
            };
        });
    }
    items
}

/// The options that differ from the defaults, for the instance that has these `defines`.
fn options(context: &Context<'_>, defines: &[Define]) -> TokenStream {
    let (clasp, options) = (&context.clasp, &context.arguments.options);
    let mut list = TokenStream::new();
    let mut add = |kind: &str, texts: &[&str]| {
        let kind = ident(kind);
        list.extend(quote!(#clasp::__private::EmbeddedOption::#kind(#(#texts),*),));
    };
    if options.standard != Standard::default() {
        add("Standard", &[&options.standard.to_string()]);
    }
    if let Some(vendor) = options.vendor {
        add("Target", &[vendor.name()]);
    }
    let flags = options.flags.to_string();
    if !flags.is_empty() {
        add("Flags", &[&flags]);
    }
    for path in &options.include_dirs {
        add("IncludeDir", &[path]);
    }
    for define in defines {
        add("Define", &[&define.name, &define.value]);
    }
    for allow in &options.allowed {
        add("Allow", &[&allow.to_string()]);
    }
    for writable in &options.writable {
        add("Writable", &[&writable.to_string()]);
    }
    for value in &context.arguments.specializations {
        add("Specialize", &[&value.c_name()]);
    }
    list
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
    let own = own_includes(context).map(|path| {
        let bytes = embed(path);
        quote!((#path, #bytes))
    });
    let imported = context.source.files.imported.iter().map(|(path, text)| {
        let bytes = Literal::byte_string(text.as_bytes());
        quote!((#path, #bytes))
    });
    let includes = own.chain(imported);
    (quote!(&[#(#inputs),*]), quote!(&[#(#includes),*]))
}

/// The files that the source can include from the disk.
fn own_includes<'a>(context: &'a Context<'_>) -> impl Iterator<Item = &'a String> {
    let paths = check::includes(context.instances).into_iter();
    paths.filter(|path| !context.source.files.imported.contains_key(*path))
}

fn input(clasp: &syn::Path, input: &SourceText<'_>) -> TokenStream {
    let (name, first_line) = (&input.name, input.first_line);
    match &input.content {
        Content::Text(text) if input.imported_dirs.is_some() => {
            let (directory, dirs) = (&input.directory, input.imported_dirs.iter().flatten());
            quote!(#clasp::__private::EmbeddedText::Imported {
                name: #name,
                first_line: #first_line,
                text: #text,
                directory: #directory,
                include_dirs: &[#(#dirs),*],
            })
        }
        Content::Text(text) => {
            quote!(#clasp::__private::EmbeddedText::Text { name: #name, first_line: #first_line, text: #text })
        }
        Content::Bytes(_) => {
            let bytes = embed(name);
            quote!(#clasp::__private::EmbeddedText::File { path: #name, bytes: #bytes })
        }
    }
}

fn embed(path: &str) -> TokenStream {
    let path = manifest_dir().join(path).to_string_lossy().into_owned();
    quote!(::core::include_bytes!(#path))
}
