//! From a source to a program on one device: the front end, and then the driver.

mod binary;
mod fit;
mod log;
mod target;

use clasp_backend as backend;
use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::ir::{FunctionId, Unit};
use clasp_frontend::lint::{Allow, Lint};
use clasp_frontend::options::{InvalidOption, Options, Target};
use clasp_frontend::source::{Files, SourceText, Sources, Span};

pub(crate) use fit::{
    check_fit, frame_bytes, items_within_private_memory, local_memory_error, local_padding,
};

use crate::{Device, Error, Result, SourceLine};

/// A source that the front end has accepted for one device.
pub(crate) struct Checked {
    /// What errors and events call it.
    pub name: String,
    pub unit: Unit,
    sources: Sources,
    options: Options,
}

impl Checked {
    /// Runs the front end as `device` would see the source, whatever the target in `options`.
    pub fn new(
        device: &Device,
        inputs: &[SourceText<'_>],
        files: &dyn Files,
        mut options: Options,
    ) -> Result<Self> {
        let mut of_any_device = Options {
            target: Target::default(),
            ..options.clone()
        };
        options.target = target::of(device)?;
        let mut compilation = clasp_frontend::compile(inputs, files, &options);
        // Where the device lacks something, the kernels that do not need it can still run.
        if compilation.unit.is_none() {
            if let Some(vendor) = options.vendor {
                of_any_device.aim_at(vendor);
            }
            if clasp_frontend::compile(inputs, files, &of_any_device)
                .unit
                .is_some()
            {
                let rest = clasp_frontend::compile_partly(inputs, files, &options);
                let has_kernel = |unit: &Unit| unit.kernels().any(|id| unit[id].errors.is_empty());
                if rest.unit.as_ref().is_some_and(has_kernel) {
                    compilation = rest;
                }
            }
        }
        let Some(unit) = compilation.unit else {
            let (diagnostics, sources) = (&compilation.diagnostics, &compilation.sources);
            return Err(rejection(device, diagnostics, sources));
        };
        Ok(Checked {
            name: (inputs.iter().find(|input| input.imported_dirs.is_none()))
                .or(inputs.last())
                .map(|input| input.name.clone())
                .unwrap_or_default(),
            unit,
            sources: compilation.sources,
            options,
        })
    }

    /// The kernel called `name`.
    pub fn kernel(&self, name: &str) -> Option<FunctionId> {
        self.unit.kernels().find(|&id| self.unit[id].name == name)
    }

    /// Fails if the kernel called `name` was left out, since the device cannot compile its signature.
    pub fn check_not_omitted(&self, device: &Device, name: &str) -> Result<()> {
        let omitted = self.unit.omitted.iter().find(|(own, _)| own == name);
        omitted.map_or(Ok(()), |(_, errors)| self.accept(device, errors))
    }

    /// Fails if any of the `diagnostics` of a later stage is an error.
    pub fn accept(&self, device: &Device, diagnostics: &[Diagnostic]) -> Result<()> {
        match diagnostics.iter().any(Diagnostic::is_error) {
            true => Err(rejection(device, diagnostics, &self.sources)),
            false => Ok(()),
        }
    }

    pub fn line(&self, span: Span) -> SourceLine {
        let (file, line) = self.sources.file_and_line(span);
        let file = file.to_owned();
        SourceLine { file, line }
    }

    /// The text at `span`, on one line.
    pub fn text(&self, span: Span) -> String {
        Vec::from_iter(self.sources.text(span).split_whitespace()).join(" ")
    }

    /// Fails if `allow` or `writable` names a kernel or a parameter that the source lacks.
    pub fn check_names(&self) -> Result<()> {
        (self.options.writable.iter()).try_for_each(|it| it.check(&self.unit).map_err(invalid))?;
        (self.options.allowed.iter()).try_for_each(|allow| allow.check(&self.unit).map_err(invalid))
    }

    pub fn allows_races(&self, kernel: &str) -> bool {
        Allow::covers(&self.options.allowed, Some(kernel), Lint::Races)
    }

    pub fn target(&self) -> &Target {
        &self.options.target
    }

    pub fn for_backend(&self) -> backend::Source<'_> {
        backend::Source {
            unit: &self.unit,
            sources: &self.sources,
            options: &self.options,
        }
    }
}

fn rejection(device: &Device, diagnostics: &[Diagnostic], sources: &Sources) -> Error {
    let errors = diagnostics.iter().filter(|found| found.is_error());
    let rendered: Vec<_> = errors.map(|error| error.render(sources)).collect();
    Error::Source {
        device: device.info().name.clone(),
        diagnostics: rendered.join("\n\n"),
    }
}

pub(crate) fn invalid(error: InvalidOption) -> Error {
    Error::setting(error.to_string())
}
