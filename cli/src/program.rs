//! From command-line arguments to a checked and analysed source.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, bail};
use clasp_frontend::analyse::Analysis;
use clasp_frontend::binding::{Bindings, Request};
use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::ir::Unit;
use clasp_frontend::lint::{Allow, Lint};
use clasp_frontend::options::{Define, Flags, Options, Standard, Vendor, Writable};
use clasp_frontend::source::{Disk, Files, SourceText, Sources};
use clasp_frontend::{compile, limits};

use crate::{complain, counted, rust};

/// Which source to read, and how.
#[derive(clap::Args)]
pub struct SourceArguments {
    /// The OpenCL C source, or `-` for the standard input; several are joined. Or a `.rs` file
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// Look for includes in this directory
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<Define>,
    /// The version of OpenCL C [default: CL1.2]
    #[arg(long = "std", value_name = "VERSION")]
    standard: Option<Standard>,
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

impl SourceArguments {
    /// Adds to the options of an attribute, or to the default ones.
    fn adjust(&self, options: &mut Options) {
        options.standard = self.standard.unwrap_or(options.standard);
        options.defines.extend(self.defines.iter().cloned());
        let directories = self.include_dirs.iter().cloned();
        options.include_dirs.extend(directories);
        options.flags = self.flags.clone().unwrap_or_else(|| options.flags.clone());
        options.allowed.extend(self.allowed.iter().cloned());
        options.writable.extend(self.writable.iter().cloned());
        if let Some(vendor) = self.vendor {
            options.aim_at(vendor);
        }
    }
}

/// A source without errors.
pub struct Program {
    /// For a `#[kernel]` item, its name and place, and its generic types.
    pub item: Option<String>,
    /// Whether the program before it is the same item, with other generic types.
    pub is_repeated: bool,
    pub unit: Unit,
    pub sources: Sources,
    pub options: Options,
    pub bindings: Bindings,
    /// The definitions of `bindings` for which Rust has a `#[shared]` type already.
    pub shared_types: Vec<String>,
    /// One for each launcher of `bindings`.
    pub kernels: Vec<Analysis>,
}

impl Program {
    /// Reads the sources, and prints their errors and warnings. Files of C are joined into one
    /// program, and each item of a `.rs` file is another.
    pub fn load_all(arguments: &SourceArguments) -> Result<Vec<Self>> {
        let files = arguments.files.iter().map(String::as_str);
        let (rust_files, c_files): (Vec<_>, Vec<_>) = files.partition(|path| path.ends_with(".rs"));
        let mut programs = Vec::new();
        if !c_files.is_empty() {
            let inputs = c_files
                .iter()
                .map(|path| read(path))
                .collect::<Result<Vec<_>>>()?;
            let mut options = Options::default();
            arguments.adjust(&mut options);
            let program = Self::new(&inputs, &Disk::new("."), options, None, &c_files.join(", "))?;
            for allow in &program.options.allowed {
                allow.check(&program.unit)?;
            }
            for writable in &program.options.writable {
                writable.check(&program.unit)?;
            }
            programs.push(program);
        }
        let adjust = |options: &mut Options| {
            // An attribute's own directories start at its `Cargo.toml`, and these do not.
            let own = options.include_dirs.len();
            arguments.adjust(options);
            for directory in &mut options.include_dirs[own..] {
                if let Ok(absolute) = std::path::absolute(&directory) {
                    *directory = absolute.display().to_string();
                }
            }
        };
        for path in rust_files {
            for (item, source) in rust::kernels(path, &adjust)? {
                for (index, reading) in source.readings.into_iter().enumerate() {
                    let (options, requests) = (reading.options, Some(reading.requests));
                    let mut program =
                        Self::new(&source.inputs, &*source.files, options, requests, path)?;
                    if let Some(name) = &source.launcher {
                        program.bindings.launchers[0].name.clone_from(name);
                    }
                    program.item = Some(format!("{item}{}", reading.types));
                    program.is_repeated = index > 0;
                    program.shared_types.clone_from(&source.shared_types);
                    programs.push(program);
                }
            }
        }
        Ok(programs)
    }

    /// Without `requests`, every kernel gets a launcher.
    fn new(
        inputs: &[SourceText<'_>],
        files: &dyn Files,
        options: Options,
        requests: Option<Vec<Request>>,
        name: &str,
    ) -> Result<Self> {
        let compilation = compile(inputs, files, &options);
        let (sources, mut diagnostics) = (compilation.sources, compilation.diagnostics);
        let all = compilation
            .unit
            .iter()
            .flat_map(Unit::kernels)
            .map(Request::from);
        let requests = requests.unwrap_or_else(|| all.collect());
        let analyse = |unit: &Unit| {
            let analyse =
                |request: &Request| Analysis::new(unit, request.kernel, &request.read_only);
            requests.iter().map(analyse).collect()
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
            bail!("{} in {name}", counted(errors, "error"));
        };
        let chosen = Vec::from_iter(requests.iter().map(|request| request.kernel));
        for warning in clasp_lint::warnings(&unit, &sources, &options, &chosen, &diagnostics) {
            // A library has its own warnings, except those that depend on its callers.
            let input = sources.input_of(warning.span);
            let is_imported = input.is_some_and(|index| inputs[index].imported_dirs.is_some());
            if !is_imported || warning.lint == Some(Lint::Races) {
                show(&warning, &sources);
            }
        }
        Ok(Program {
            item: None,
            is_repeated: false,
            shared_types: Vec::new(),
            bindings: Bindings::new(&unit, &requests),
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

/// Prints a diagnostic to the standard error, in colour on a terminal. What each of several
/// generic types gives is printed once.
fn show(diagnostic: &Diagnostic, sources: &Sources) {
    thread_local! {
        static SHOWN: RefCell<HashSet<String>> = RefCell::default();
    }
    let in_colour = io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let text = if in_colour {
        diagnostic.render_colored(sources)
    } else {
        diagnostic.render(sources)
    };
    if SHOWN.with_borrow_mut(|shown| shown.insert(text.clone())) {
        complain(&format!("{text}\n"));
    }
}

fn read(path: &str) -> Result<SourceText<'static>> {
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
    Ok(SourceText::file(
        name,
        bytes.with_context(|| format!("cannot read `{name}`"))?,
    ))
}
