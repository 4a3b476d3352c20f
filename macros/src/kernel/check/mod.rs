//! Runs the front end, once for each combination of generic types.

mod select;

use clasp_frontend::analyse::Analysis;
use clasp_frontend::binding::{Bindings, Request, signature};
use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::ir::{Unit, Variable};
use clasp_frontend::lint::{self, Lint};
use clasp_frontend::options::{Define, Options};
use clasp_frontend::preprocess::includable_files;
use clasp_frontend::source::{Sources, Span};
use clasp_frontend::stack::with_large_stack;
use clasp_frontend::{compile, compile_signatures};
use proc_macro2::Ident;

use super::parse::{Arguments, GenericType, Item};
use super::source::Source;
use super::warning::Warning;
use crate::errors::{Errors, listing};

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
    instances.map(|types| checker.instance(types)).collect()
}

/// The struct's type parameters and those of `generic` must be the same.
fn check_generics(item: &Item, arguments: &Arguments, errors: &mut Errors) -> Option<()> {
    let declared = || item.generics().into_iter().flat_map(|g| g.type_params());
    for generic in &arguments.generics {
        let name = &generic.name;
        if item.is_module() {
            errors.at(
                name,
                format!("`generic` needs a `struct Name<{name}>;`, not a module"),
            );
        } else if !declared().any(|parameter| parameter.ident == *name) {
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
        let mut options = self.arguments.options.clone();
        let generic =
            |(name, ty): &(&Ident, &GenericType)| Define::new(name.to_string(), &ty.c_name);
        options.defines.extend(types.iter().map(generic));
        let defines = options.defines.clone();
        let specialized = self.arguments.specializations.iter();
        (options.defines).extend(specialized.filter_map(|s| s.value.define(&s.c_name())));

        let (unit, sources, mut diagnostics) = self.compile(&options, &types)?;
        for (allow, span) in options.allowed.iter().zip(&self.arguments.allowed_at) {
            (self.errors).ok(allow
                .check(&unit)
                .map_err(|error| syn::Error::new(*span, error)));
        }
        let requests =
            select::requests(self.item, self.arguments, self.source, &unit, self.errors)?;
        let Source { inputs, files, .. } = self.source;
        let chosen: Vec<_> = requests.iter().map(|request| request.kernel).collect();
        let (bindings, kernels, includes) = with_large_stack(|| {
            let bindings = Bindings::new(&unit, &requests);
            let describe = |request| describe(&unit, &sources, request, &mut diagnostics);
            let kernels = requests.into_iter().map(describe).collect();
            (bindings, kernels, includable_files(inputs, files, &options))
        });
        self.report(&diagnostics, &sources, &types);
        let mut warnings = Vec::new();
        if self.errors.is_empty() {
            for found in lint::warnings(&unit, &sources, &options, &chosen, &diagnostics) {
                warnings.extend(self.warning(found, &sources, &types));
            }
        }
        Some(Instance {
            warnings,
            types,
            defines,
            includes,
            bindings,
            kernels,
        })
    }

    /// After an error in a body the signatures still give the fields, so that the code that fills
    /// them in is checked and completed as before.
    fn compile(
        &mut self,
        options: &Options,
        types: &[(&Ident, &GenericType)],
    ) -> Option<(Unit, Sources, Vec<Diagnostic>)> {
        let Source { inputs, files, .. } = self.source;
        let mut compilation = compile(inputs, files, options);
        self.report(&compilation.diagnostics, &compilation.sources, types);
        if compilation.unit.is_none() {
            compilation = compile_signatures(inputs, files, options);
        }
        compilation.diagnostics.retain(|found| !found.is_error());
        Some((
            compilation.unit?,
            compilation.sources,
            compilation.diagnostics,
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
            let name = sources.text(diagnostic.span);
            let mut specialized = self.arguments.specializations.iter();
            if specialized.any(|s| s.c_name() == name && s.value.define(name).is_none()) {
                let help =
                    format!("`false` leaves the macro undefined; test it with `#ifdef {name}`");
                diagnostic = diagnostic.help(help);
            }
            diagnostic.message += &with_types(types);
            self.errors.push(self.source.error(&diagnostic, sources));
        }
    }
}

/// What a message says of the generic types for which it holds.
fn with_types(types: &[(&Ident, &GenericType)]) -> String {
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
