//! `#[kernel]` outside the compiler: all its steps but the expansion.

use clasp_frontend::options::Options;
use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser};

use super::check::{self, Instance};
use super::library;
use super::parse::{Arguments, Item};
use super::source::Source;
use crate::errors::Errors;
use crate::export::{self, Kind, Part};
use crate::standalone::{Export, KernelSource, Read, Reading, Resolve, collect};

pub fn read(
    attribute: TokenStream,
    tokens: TokenStream,
    resolve: Resolve<'_>,
    adjust: &dyn Fn(&mut Options),
    errors: &mut Errors,
) -> Option<Read> {
    let parsed = (|input: ParseStream<'_>| Item::parse(input, errors)).parse2(tokens);
    let mut item = errors.ok(parsed)?;
    let mut arguments = Arguments::parse(attribute, &mut item, errors)?;
    let imports = collect(&arguments.imports, resolve, errors)?;
    library::adopt_options(&mut arguments, &imports, errors);
    adjust(&mut arguments.options);
    let source = Source::load(&arguments, imports, errors)?;
    let instances = check::check(&item, &arguments, &source, errors)?;
    let export = export::Export {
        parts: library::parts(&item, &arguments, &source, &instances),
        types: Vec::new(),
    };
    let reading = |instance: Instance<'_>| Reading {
        types: check::with_types(&instance.types),
        options: check::options(&arguments, &instance.defines),
        requests: instance.kernels.into_iter().map(|it| it.request).collect(),
    };
    let is_type = |part: &&Part| matches!(part.kind, Kind::Struct | Kind::Enum);
    let shared_types = source.imports.parts().filter(is_type);
    Some(Read {
        export: Export(export),
        source: Some(KernelSource {
            readings: instances.into_iter().map(reading).collect(),
            launcher: (!item.is_module()).then(|| item.name()),
            shared_types: shared_types.map(|part| part.name.clone()).collect(),
            inputs: source.inputs,
            files: Box::new(source.files),
        }),
    })
}
