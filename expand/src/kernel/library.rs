//! A `#[kernel] mod` as a library: the options that it exports, and those that importers take over.

use clasp_frontend::binding::Element;
use clasp_frontend::lint::Allow;
use clasp_frontend::options::Standard;
use clasp_frontend::source::{Content, Files, decode};

use super::check::Instance;
use super::parse::{Arguments, GenericType, Item};
use super::source::Source;
use crate::errors::Errors;
use crate::export::{Imports, KernelOptions, Kind, Library, Part, Text, unique_id};
use crate::package::this_package;

/// Completes the importer's options with what its imports say.
pub fn adopt_options(arguments: &mut Arguments, imports: &Imports, errors: &mut Errors) {
    let options = &mut arguments.options;
    for (Part { name, library, .. }, span) in &imports.parts {
        match (
            library.vendor.as_ref().and_then(|it| it.parse().ok()),
            options.vendor,
        ) {
            (Some(vendor), None) => options.aim_at(vendor),
            (Some(vendor), Some(other)) if vendor != other => {
                let message = format!(
                    "the import `{name}` has the target `{vendor}`, but this source has `{other}`; \
                     write a `#[kernel]` for each vendor"
                );
                errors.push(syn::Error::new(*span, message));
            }
            _ => {}
        }
        let standard = library.standard.parse().unwrap_or(Standard::Cl10);
        match arguments.standard_at {
            None => options.standard = options.standard.max(standard),
            Some(span) if standard > options.standard.max(Standard::default()) => {
                let message =
                    format!("the import `{name}` needs {standard}; remove `std`, or raise it");
                errors.push(syn::Error::new(span, message));
            }
            Some(_) => {}
        }
        (options.writable).extend(library.writable.iter().map(|it| it.as_str().into()));
        for kernel in &library.kernels {
            let allowed = kernel
                .allowed
                .iter()
                .map(|lint| format!("{}.{lint}", kernel.name));
            (options.allowed).extend(allowed.filter_map(|allow| allow.parse::<Allow>().ok()));
        }
    }
    for listed in arguments.generics.iter_mut().flat_map(|it| &mut it.types) {
        match listed.import.and_then(|index| imports.exports[index].own()) {
            Some(part) if part.kind == Kind::Struct => {
                listed.element = Element::Defined(part.name.clone());
            }
            Some(_) => errors.at(&listed.ty, GenericType::WHAT_IS_KNOWN),
            None => {}
        }
    }
}

/// The C that the module exports: that of its imports, and then its own.
pub fn parts(
    item: &Item,
    arguments: &Arguments,
    source: &Source,
    instances: &[Instance<'_>],
) -> Vec<Part> {
    let own = own_part(item, arguments, source, instances);
    source.imports.parts().cloned().chain([own]).collect()
}

/// It comes with its files, so that an importer needs nothing from its disk.
fn own_part(
    item: &Item,
    arguments: &Arguments,
    source: &Source,
    instances: &[Instance<'_>],
) -> Part {
    let texts = source.own_inputs().iter().map(|input| Text {
        name: input.name.clone(),
        is_file: matches!(input.content, Content::Bytes(_)),
        first_line: input.first_line,
        text: input.decoded(),
    });
    let files = super::check::includes(instances)
        .into_iter()
        .filter_map(|path| {
            let bytes = source.files.read(path).ok()??;
            Some((path.clone(), decode(&bytes)))
        });
    let options = &arguments.options;
    let defaults = arguments.specializations.iter().map(|it| {
        let name = it.c_name();
        (
            name.clone(),
            it.value.define(&name).map(|define| define.value),
        )
    });
    let kernels = instances[0].kernels.iter().map(|kernel| {
        let allowed = (options.allowed.iter()).filter(|allow| {
            allow
                .kernel
                .as_ref()
                .is_none_or(|name| *name == kernel.name)
        });
        KernelOptions {
            name: kernel.name.clone(),
            read_only: kernel.request.read_only.clone(),
            optional: kernel.request.optional.clone(),
            allowed: allowed.map(|allow| allow.lint.name().to_owned()).collect(),
        }
    });
    let writable = instances[0].kernels.iter().flat_map(|kernel| {
        let own = options
            .writable
            .iter()
            .filter(|it| it.covers(&kernel.name, &it.parameter));
        own.map(|it| format!("{}.{}", kernel.name, it.parameter))
    });
    let defines = options.defines.iter().cloned();
    Part {
        id: unique_id(),
        name: item.name(),
        kind: Kind::Library,
        texts: texts.collect(),
        value: None,
        table: None,
        variants: Vec::new(),
        library: Library {
            package: this_package(),
            files: files.collect(),
            include_dirs: options.include_dirs.clone(),
            defines: defines.map(|define| (define.name, define.value)).collect(),
            defaults: defaults.collect(),
            parameters: arguments
                .generics
                .iter()
                .map(|it| it.name.to_string())
                .collect(),
            standard: options.standard.to_string(),
            vendor: options.vendor.map(|vendor| vendor.to_string()),
            writable: writable.collect(),
            kernels: kernels.collect(),
        },
    }
}
