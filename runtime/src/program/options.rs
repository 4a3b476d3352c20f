//! The options of a source that is given at run time.

use std::fmt::Display;
use std::path::Path;

use clasp_frontend::options::{Define, Options, Standard, Writable};

use crate::Result;
use crate::compile::invalid;

/// For a [`Program`](crate::Program), what the options of `#[kernel]` are for a launcher.
///
/// ```
/// use clasp::{Program, ProgramOptions, Queue};
///
/// let source = "__kernel void scale(__global float *x) { x[get_global_id(0)] *= FACTOR; }";
/// let options = ProgramOptions::new().name("scale.cl").define("FACTOR", "0.5f");
/// let program = Program::with_options(&Queue::new()?, source, &options)?;
/// assert!(program.kernel_names().eq(["scale"]));
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ProgramOptions {
    pub(super) name: String,
    pub(super) read_only: Vec<String>,
    defines: Vec<Define>,
    include_dirs: Vec<String>,
    standard: String,
    flags: String,
    allowed: Vec<String>,
    writable: Vec<Writable>,
}

impl ProgramOptions {
    /// OpenCL C 1.2, with no macros, include directories or flags.
    pub fn new() -> Self {
        ProgramOptions {
            name: "<source>".to_owned(),
            read_only: Vec::new(),
            defines: Vec::new(),
            include_dirs: Vec::new(),
            standard: Standard::default().to_string(),
            flags: String::new(),
            allowed: Vec::new(),
            writable: Vec::new(),
        }
    }

    /// The file name that errors show. `#include "…"` looks first in its directory.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Defines a macro, as `-D` does.
    pub fn define(mut self, name: impl Into<String>, value: impl Display) -> Self {
        self.defines.push(Define::new(name, value.to_string()));
        self
    }

    /// Adds a directory to look for includes in, as `-I` does.
    pub fn include(mut self, directory: impl AsRef<Path>) -> Self {
        self.include_dirs
            .push(directory.as_ref().to_string_lossy().into_owned());
        self
    }

    /// The language version, such as `"CL2.0"`.
    pub fn std(mut self, version: impl Into<String>) -> Self {
        self.standard = version.into();
        self
    }

    /// Adds known `-cl-*` flags, separated by spaces.
    pub fn flags(mut self, flags: &str) -> Self {
        self.flags = format!("{} {flags}", self.flags);
        self
    }

    /// Lets a pointer that lacks `const` take a `&Slice`. `"a"` means the parameter of that name
    /// in every kernel, and `"add.a"` in one.
    pub fn read_only(mut self, parameter: impl Into<String>) -> Self {
        self.read_only.push(parameter.into());
        self
    }

    /// Lets a kernel write through a cast of a pointer to `const`, which then takes a `&mut Slice`.
    /// The parameter is named as for [`read_only`](Self::read_only).
    pub fn writable(mut self, parameter: impl Into<String>) -> Self {
        self.writable.push(parameter.into().as_str().into());
        self
    }

    /// With `"races"`, launches kernels that race on purpose; with `"sum.races"`, one of them.
    /// The names of the other warnings are accepted too, though a program prints none.
    pub fn allow(mut self, name: impl Into<String>) -> Self {
        self.allowed.push(name.into());
        self
    }

    pub(super) fn for_front_end(&self) -> Result<Options> {
        let allowed = self
            .allowed
            .iter()
            .map(|name| name.parse().map_err(invalid));
        Ok(Options {
            standard: self.standard.parse().map_err(invalid)?,
            flags: self.flags.parse().map_err(invalid)?,
            allowed: allowed.collect::<Result<_>>()?,
            defines: self.defines.clone(),
            include_dirs: self.include_dirs.clone(),
            writable: self.writable.clone(),
            ..Options::default()
        })
    }
}

impl Default for ProgramOptions {
    fn default() -> Self {
        Self::new()
    }
}
