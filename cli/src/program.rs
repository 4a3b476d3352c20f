//! From command-line arguments to a checked and analysed source.

use std::fs::File;
use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, bail};
use clasp_frontend::analyse::Analysis;
use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::ir::Unit;
use clasp_frontend::lint::{self, Allow, Lint};
use clasp_frontend::options::{Define, Flags, Options, Standard, Vendor, Writable};
use clasp_frontend::source::{Disk, Input, Sources};
use clasp_frontend::{compile, limits};

use crate::{complain, counted};

/// Which source to read, and how.
#[derive(clap::Args)]
pub struct SourceArguments {
    /// The OpenCL C source, or `-` for the standard input; several are joined
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// Look for includes in this directory
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<Define>,
    /// The version of OpenCL C
    #[arg(long = "std", value_name = "VERSION", default_value_t)]
    standard: Standard,
    /// Read the source for this vendor's devices: amd, arm, intel, nvidia or qualcomm
    #[arg(long = "target", value_name = "VENDOR")]
    vendor: Option<Vendor>,
    /// Compiler flags, such as "-cl-fast-relaxed-math"
    #[arg(long = "options", value_name = "FLAGS", allow_hyphen_values = true)]
    flags: Option<Flags>,
    /// Leave out the warnings of this name, in all kernels or in one
    #[arg(long = "allow", value_name = "[KERNEL.]NAME", value_delimiter = ',')]
    allowed: Vec<Allow>,
    /// Let kernels write through a cast of this `const` pointer
    #[arg(long, value_name = "[KERNEL.]NAME", value_delimiter = ',')]
    writable: Vec<Writable>,
}

/// A source without errors.
pub struct Program {
    pub unit: Unit,
    pub sources: Sources,
    pub options: Options,
    pub kernels: Vec<Analysis>,
}

impl Program {
    /// Reads the source, and prints its errors and warnings.
    pub fn load(arguments: &SourceArguments) -> Result<Self> {
        let inputs = arguments
            .files
            .iter()
            .map(|path| read(path))
            .collect::<Result<Vec<_>>>()?;
        let mut options = Options {
            standard: arguments.standard,
            defines: arguments.defines.clone(),
            include_dirs: arguments.include_dirs.clone(),
            flags: arguments.flags.clone().unwrap_or_default(),
            allowed: arguments.allowed.clone(),
            writable: arguments.writable.clone(),
            ..Options::default()
        };
        if let Some(vendor) = arguments.vendor {
            options.aim_at(vendor);
        }
        let compilation = compile(&inputs, &Disk::new("."), &options);
        let (sources, mut diagnostics) = (compilation.sources, compilation.diagnostics);
        let analyse = |unit: &Unit| {
            unit.kernels()
                .map(|kernel| Analysis::new(unit, kernel, &[]))
                .collect()
        };
        let kernels: Vec<Analysis> = compilation.unit.as_ref().map(analyse).unwrap_or_default();
        for diagnostic in kernels.iter().flat_map(|kernel| &kernel.diagnostics) {
            // Kernels that share a helper find the same in it.
            if !diagnostics.contains(diagnostic) {
                diagnostics.push(diagnostic.clone());
            }
        }
        let errors = diagnostics.iter().filter(|it| it.is_error()).count();
        let (Some(unit), 0) = (compilation.unit, errors) else {
            for diagnostic in &diagnostics {
                if (diagnostic.lint).is_none_or(|lint| !Allow::covers(&options.allowed, None, lint))
                {
                    show(diagnostic, &sources);
                }
            }
            let files = arguments.files.join(", ");
            bail!("{} in {files}", counted(errors, "error"));
        };
        for allow in &options.allowed {
            allow.check(&unit)?;
        }
        for writable in &options.writable {
            writable.check(&unit)?;
        }
        let all = Vec::from_iter(unit.kernels());
        for warning in lint::warnings(&unit, &sources, &options, &all, &diagnostics) {
            show(&warning, &sources);
        }
        Ok(Program {
            unit,
            sources,
            options,
            kernels,
        })
    }

    pub fn name(&self, kernel: &Analysis) -> &str {
        &self.unit[kernel.kernel].name
    }

    /// Prints a warning about `kernel`, unless it is allowed there.
    pub fn warn(&self, kernel: &Analysis, warning: &Diagnostic) {
        let is_allowed = |lint| Allow::covers(&self.options.allowed, Some(self.name(kernel)), lint);
        if !warning.lint.is_some_and(is_allowed) {
            show(warning, &self.sources);
        }
    }

    /// A warning if `kernel` has no safe launch.
    pub fn refusal(&self, kernel: &Analysis) -> Option<Diagnostic> {
        let refusal = kernel.reach.refusal.as_ref()?;
        let message = format!(
            "kernel `{}` has no safe launch: {}",
            self.name(kernel),
            refusal.reason
        );
        Some(
            Diagnostic::warning(Lint::NoSafeLaunch, refusal.span, message)
                .help("it can still run through the unsafe `launch_unchecked`"),
        )
    }
}

/// Prints a diagnostic to the standard error, in colour on a terminal.
fn show(diagnostic: &Diagnostic, sources: &Sources) {
    let in_colour = io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let text = if in_colour {
        diagnostic.render_colored(sources)
    } else {
        diagnostic.render(sources)
    };
    complain(&format!("{text}\n"));
}

fn read(path: &str) -> Result<Input<'static>> {
    // One byte past the limit is enough for the front end to report it.
    let read_all = |from: &mut dyn Read| {
        let mut bytes = Vec::new();
        from.take(limits::SOURCE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map(|_| bytes)
    };
    let (name, bytes) = match path {
        "-" => ("<stdin>", read_all(&mut io::stdin())),
        _ => (
            path,
            File::open(path).and_then(|mut file| read_all(&mut file)),
        ),
    };
    Ok(Input::file(
        name,
        bytes.with_context(|| format!("cannot read `{name}`"))?,
    ))
}
