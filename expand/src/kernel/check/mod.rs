//! Runs the front end, once for each combination of generic types.

mod select;
mod unimported;

use std::collections::BTreeSet;

use clasp_frontend::analyse::Analysis;
use clasp_frontend::binding::{Bindings, Request, signature};
use clasp_frontend::constants::NamedConstant;
use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::ir::{Unit, Variable};
use clasp_frontend::lint::Lint;
use clasp_frontend::options::{Define, Options};
use clasp_frontend::preprocess::includable_files;
use clasp_frontend::source::{Sources, Span};
use clasp_frontend::stack::with_large_stack;
use clasp_frontend::{compile_signatures, compile_with_constants};
use proc_macro2::Ident;

use super::parse::{Arguments, GenericType, Item};
use super::source::Source;
use super::warning::Warning;
use crate::errors::{Errors, listing};
use crate::export::Kind;

/// Later errors mostly follow from the earlier ones, and would flood an editor.
const MOST_ERRORS: usize = 10;

/// The source as read with one type for each generic parameter.
pub struct Instance<'a> {
    /// In the order of the `generic` option.
    pub types: Vec<(&'a Ident, &'a GenericType)>,
    /// The macros of `define` and `generic`.
    pub defines: Vec<Define>,
    /// The files that the source can include.
    pub includes: Vec<String>,
    pub bindings: Bindings,
    /// One for each launcher of `bindings`.
    pub kernels: Vec<Kernel>,
    /// The constants that Rust gets.
    pub constants: Vec<NamedConstant>,
    /// Whether it defines no kernel itself. Rust then gets all its types, for those who import it.
    pub is_library: bool,
    pub warnings: Vec<Warning>,
}

/// What the expansion needs to know of a kernel beside its fields.
pub struct Kernel {
    pub name: String,
    pub request: Request,
    pub signature: String,
    /// The C declaration of each parameter.
    pub declarations: Vec<String>,
    /// Why it has no safe launch, and where.
    pub refusal: Option<String>,
}

/// Every instance, if the signatures of the kernels could be read.
pub fn check<'a>(
    item: &Item,
    arguments: &'a Arguments,
    source: &Source,
    errors: &mut Errors,
) -> Option<Vec<Instance<'a>>> {
    check_generics(item, arguments, errors)?;
    let mut checker = Checker {
        item,
        arguments,
        source,
        errors,
        reported: Vec::new(),
        warned: Vec::new(),
    };
    let instances = combinations(arguments).into_iter();
    let instances: Vec<_> =
        (instances.map(|types| checker.instance(types))).collect::<Option<_>>()?;
    let names = |instance: &Instance<'_>| listing(instance.kernels.iter().map(|it| &it.name));
    let is_alike = |other: &&Instance<'_>| {
        let first = instances[0].kernels.iter().map(|it| &it.name);
        first.eq(other.kernels.iter().map(|it| &it.name))
    };
    if let Some(other) = instances.iter().find(|other| !is_alike(other)) {
        let message = format!(
            "every generic type must have the same kernels, but there are {}{} and {}{}",
            names(&instances[0]),
            with_types(&instances[0].types),
            names(other),
            with_types(&other.types)
        );
        errors.at(&item.ident, message);
        return None;
    }
    Some(instances)
}

/// The files that the item's own source can include, with any generic types.
pub fn includes<'a>(instances: &'a [Instance<'_>]) -> BTreeSet<&'a String> {
    instances.iter().flat_map(|found| &found.includes).collect()
}

/// The options with which the instance that has these `defines` is checked.
pub fn options(arguments: &Arguments, defines: &[Define]) -> Options {
    let specialized = arguments.specializations.iter();
    let specialized = specialized.filter_map(|it| it.value.define(&it.c_name()));
    Options {
        defines: defines.iter().cloned().chain(specialized).collect(),
        ..arguments.options.clone()
    }
}

/// The struct's type parameters and those of `generic` must be the same.
fn check_generics(item: &Item, arguments: &Arguments, errors: &mut Errors) -> Option<()> {
    let declared = || item.generics().into_iter().flat_map(|g| g.type_params());
    for generic in &arguments.generics {
        let name = &generic.name;
        if !item.is_module() && !declared().any(|parameter| parameter.ident == *name) {
            let message = format!("declare this parameter: `struct {}<{name}>;`", item.ident);
            errors.at(name, message);
        }
    }
    for name in declared().map(|parameter| &parameter.ident) {
        if !arguments
            .generics
            .iter()
            .any(|generic| generic.name == *name)
        {
            let message = format!("list the types of `{name}`: `generic({name} = [f32, f64])`");
            errors.at(name, message);
        }
    }
    for parameter in item.generics().into_iter().flat_map(|g| g.const_params()) {
        let message = "a launcher takes values as fields: `specialize(N: u32 = 16)`";
        errors.at(parameter, message);
    }
    errors.is_empty().then_some(())
}

fn combinations(arguments: &Arguments) -> Vec<Vec<(&Ident, &GenericType)>> {
    let mut all = vec![Vec::new()];
    for generic in &arguments.generics {
        let mut longer = Vec::new();
        for start in &all {
            let extend = |ty| [start.as_slice(), &[(&generic.name, ty)]].concat();
            longer.extend(generic.types.iter().map(extend));
        }
        all = longer;
    }
    all
}

struct Checker<'a, 'b> {
    item: &'b Item,
    arguments: &'a Arguments,
    source: &'b Source,
    errors: &'b mut Errors,
    /// Each place gets one error, however many instances fail there.
    reported: Vec<Span>,
    /// The same for each kind of warning.
    warned: Vec<(Span, Lint)>,
}

impl<'a> Checker<'a, '_> {
    fn instance(&mut self, types: Vec<(&'a Ident, &'a GenericType)>) -> Option<Instance<'a>> {
        let generic = |(name, ty): &(&Ident, &GenericType)| {
            Define::new(name.to_string(), ty.element.c_name())
        };
        let given = self.arguments.options.defines.iter().cloned();
        let defines = Vec::from_iter(given.chain(types.iter().map(generic)));
        let options = options(self.arguments, &defines);

        let (unit, sources, mut diagnostics, mut constants) = self.compile(&options, &types)?;
        for (allow, span) in options.allowed.iter().zip(&self.arguments.allowed_at) {
            (self.errors).ok(allow
                .check(&unit)
                .map_err(|error| syn::Error::new(*span, error)));
        }
        for (writable, span) in options.writable.iter().zip(&self.arguments.writable_at) {
            let checked = writable.check(&unit);
            (self.errors).ok(checked.map_err(|error| syn::Error::new(*span, error)));
        }
        let source = self.source;
        let is_own = |span| source.import_of(span, &sources).is_none();
        let own = Vec::from_iter(unit.kernels().filter(|&id| is_own(unit[id].span)));
        let requests =
            select::requests(self.item, self.arguments, source, &unit, &own, self.errors)?;
        let is_library = self.item.is_module() && own.is_empty();
        // Whoever gets the kernels of a library gets its constants too.
        let takes_kernels = requests.iter().any(|it| !own.contains(&it.kernel));
        constants.retain(|constant| match source.import_of(constant.span, &sources) {
            Some((part, _)) => takes_kernels && part.kind == Kind::Library,
            None => true,
        });
        let (inputs, files) = (source.own_inputs(), &source.files);
        let chosen: Vec<_> = requests.iter().map(|request| request.kernel).collect();
        let (bindings, kernels, includes) = with_large_stack(|| {
            let bindings = match is_library {
                true => Bindings::with_all_types(&unit, &requests),
                false => Bindings::new(&unit, &requests),
            };
            let describe = |request| describe(&unit, &sources, request, &mut diagnostics);
            let kernels = requests.into_iter().map(describe).collect();
            (bindings, kernels, includable_files(inputs, files, &options))
        });
        self.report(&diagnostics, &sources, &types);
        let mut warnings = Vec::new();
        if self.errors.is_empty() {
            for found in clasp_lint::warnings(&unit, &sources, &options, &chosen, &diagnostics) {
                // A library has had its own warnings, except those that depend on its callers.
                if is_own(found.span) || (!takes_kernels && found.lint == Some(Lint::Races)) {
                    warnings.extend(self.warning(found, &sources, &types));
                }
            }
        }
        Some(Instance {
            warnings,
            types,
            defines,
            includes,
            bindings,
            kernels,
            constants,
            is_library,
        })
    }

    /// After an error in a body the signatures still give the fields, so that the code that fills
    /// them in is checked and completed as before.
    fn compile(
        &mut self,
        options: &Options,
        types: &[(&Ident, &GenericType)],
    ) -> Option<(Unit, Sources, Vec<Diagnostic>, Vec<NamedConstant>)> {
        let Source { inputs, files, .. } = self.source;
        let specialized =
            Vec::from_iter(self.arguments.specializations.iter().map(|it| it.c_name()));
        let (mut compilation, constants) =
            compile_with_constants(inputs, files, options, &specialized);
        self.report(&compilation.diagnostics, &compilation.sources, types);
        if compilation.unit.is_none() {
            compilation = compile_signatures(inputs, files, options);
        }
        compilation.diagnostics.retain(|found| !found.is_error());
        Some((
            compilation.unit?,
            compilation.sources,
            compilation.diagnostics,
            constants,
        ))
    }

    fn warning(
        &mut self,
        mut diagnostic: Diagnostic,
        sources: &Sources,
        types: &[(&Ident, &GenericType)],
    ) -> Option<Warning> {
        let place = (diagnostic.span, diagnostic.lint?);
        if self.warned.contains(&place) {
            return None;
        }
        self.warned.push(place);
        diagnostic.message += &with_types(types);
        Some(Warning::new(
            place.1,
            self.source.error(&diagnostic, sources),
        ))
    }

    /// What the options and the imports know of the name at which an error stands.
    fn help_on(&self, name: &str) -> Option<String> {
        let mut specialized = self.arguments.specializations.iter();
        if specialized.any(|s| s.c_name() == name && s.value.define(name).is_none()) {
            return Some(format!(
                "`false` leaves the macro undefined; test it with `#ifdef {name}`"
            ));
        }
        let is_given = self.arguments.macro_names().iter().any(|it| it == name);
        self.source.imports.parts().find_map(|part| {
            let owner = &part.name;
            if !is_given && part.library.parameters.iter().any(|it| it == name) {
                return Some(format!(
                    "`{owner}` is generic; add `generic({name} = [f32])` or `define({name} = float)`"
                ));
            }
            let variant = format!(" {owner}_{name} =");
            (part.kind == Kind::Enum && part.texts[0].text.contains(&variant))
                .then(|| format!("in C, `{owner}::{name}` is `{owner}_{name}`"))
        })
    }

    fn help_to_import(&self, error: &Diagnostic, sources: &Sources) -> Option<String> {
        let name = sources.text(error.span);
        let is_unknown = error.message == format!("`{name}` is not declared")
            || error.message == format!("there is no type `{name}`");
        let is_imported = self.source.imports.parts().any(|part| part.name == name);
        (is_unknown && !is_imported).then(|| unimported::help(self.item, name))?
    }

    fn report(
        &mut self,
        diagnostics: &[Diagnostic],
        sources: &Sources,
        types: &[(&Ident, &GenericType)],
    ) {
        for diagnostic in diagnostics.iter().filter(|found| found.is_error()) {
            if self.reported.len() == MOST_ERRORS || self.reported.contains(&diagnostic.span) {
                continue;
            }
            self.reported.push(diagnostic.span);
            let mut diagnostic = diagnostic.clone();
            diagnostic.help = self
                .help_on(sources.text(diagnostic.span))
                .or_else(|| self.help_to_import(&diagnostic, sources))
                .or(diagnostic.help);
            diagnostic.message += &with_types(types);
            self.errors.push(self.source.error(&diagnostic, sources));
        }
    }
}

/// What a message says of the generic types for which it holds.
pub fn with_types(types: &[(&Ident, &GenericType)]) -> String {
    let choices = (types.iter()).map(|(name, ty)| format!("{name} = {}", ty.element));
    match types {
        [] => String::new(),
        _ => format!(" (with {})", listing(choices)),
    }
}

fn describe(
    unit: &Unit,
    sources: &Sources,
    request: Request,
    diagnostics: &mut Vec<Diagnostic>,
) -> Kernel {
    let function = &unit[request.kernel];
    let (found, refusal) = Analysis::review(unit, request.kernel, &request.read_only);
    diagnostics.extend(found);
    let refusal = refusal.map(|refusal| {
        let (file, line) = sources.file_and_line(refusal.span);
        format!("{} ({file}:{line})", refusal.reason)
    });
    let parameters = function.parameters.iter();
    Kernel {
        name: function.name.clone(),
        signature: signature(unit, request.kernel),
        declarations: parameters
            .map(|&id| declaration(&unit[id], sources))
            .collect(),
        refusal,
        request,
    }
}

/// A parameter as it is written, on one line.
fn declaration(parameter: &Variable, sources: &Sources) -> String {
    let words: Vec<&str> = sources
        .text(parameter.declaration)
        .split_whitespace()
        .collect();
    words.join(" ").replace('`', "'")
}
