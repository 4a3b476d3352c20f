//! A source that the macro has embedded, and the calls that its launchers make.
//!
//! Safe code can write any description, so nothing in one is trusted: it only says what to
//! compile, and each launch is checked against what came of that.

// The fields are the macro's options, and the methods those of a launcher.
#![allow(missing_docs)]

use std::borrow::Cow;
use std::ptr;
use std::sync::Arc;

use clasp_frontend::options::{Constant, Define, InvalidOption, Options};
use clasp_frontend::{binding, source};

use super::Prepared;
use super::append_only::AppendOnlyMap;
use super::builds::Builds;
use super::built::{self, Kernels, Request};
use crate::compile::{self, Checked};
use crate::launch::{Kernel, Loan};
use crate::{Argument, Device, Error, IntoGrid, Queue, Races, Result, Verdict};

/// The sources that have been built for one device.
#[derive(Default)]
pub(crate) struct Programs(AppendOnlyMap<(&'static Source, Builds)>);

/// The source and options of one `#[kernel]` item.
pub struct Source {
    pub inputs: &'static [EmbeddedText],
    /// Every file that it could include, by path.
    pub includes: &'static [(&'static str, &'static [u8])],
    /// Only those that differ from the defaults, since each costs the user's `cargo check`.
    pub options: &'static [EmbeddedOption],
    /// The kernels that have launchers. Calls name one by its position here.
    pub kernels: &'static [Declared],
}

/// One option of a [`Source`].
pub enum EmbeddedOption {
    Standard(&'static str),
    Target(&'static str),
    Flags(&'static str),
    IncludeDir(&'static str),
    Define(&'static str, &'static str),
    Allow(&'static str),
    Writable(&'static str),
    /// A macro that has the next of the values which each call gives.
    Specialize(&'static str),
}

/// One top-level text of a [`Source`].
pub enum EmbeddedText {
    Text {
        name: &'static str,
        first_line: u32,
        text: &'static str,
    },
    File {
        path: &'static str,
        bytes: &'static [u8],
    },
    /// The text of a shared item or a library, which looks for includes in its own directories.
    Imported {
        name: &'static str,
        first_line: u32,
        text: &'static str,
        directory: &'static str,
        include_dirs: &'static [&'static str],
    },
}

/// A kernel as the macro saw it. Parameters go by their positions.
pub struct Declared {
    pub name: &'static str,
    pub read_only: &'static [usize],
    pub optional: &'static [usize],
    pub signature: &'static str,
}

// The arrays come by value: each borrow in generated code costs the user's `cargo check`.
impl Source {
    #[inline]
    pub fn launch<const C: usize, const N: usize>(
        &'static self,
        kernel: usize,
        queue: &Queue,
        grid: impl IntoGrid,
        constants: [Constant; C],
        mut arguments: [Loan<'_>; N],
    ) -> Result<()> {
        let kernel = self.kernel(kernel, queue.device(), &constants)?;
        kernel.launch(queue, &grid.into_grid(), &mut arguments)
    }

    /// # Safety
    /// No work-item may leave its memory, or miss a barrier.
    #[inline]
    pub unsafe fn launch_unchecked<const C: usize, const N: usize>(
        &'static self,
        kernel: usize,
        queue: &Queue,
        grid: impl IntoGrid,
        constants: [Constant; C],
        mut arguments: [Loan<'_>; N],
    ) -> Result<()> {
        let kernel = self.kernel(kernel, queue.device(), &constants)?;
        // SAFETY: the caller's promise.
        unsafe { kernel.launch_unchecked(queue, &grid.into_grid(), &mut arguments) }
    }

    pub fn verdict<const C: usize, const N: usize>(
        &'static self,
        kernel: usize,
        queue: &Queue,
        grid: impl IntoGrid,
        constants: [Constant; C],
        arguments: [&dyn Argument; N],
    ) -> Result<Verdict> {
        let kernel = self.kernel(kernel, queue.device(), &constants)?;
        kernel.verdict(queue.device(), &grid.into_grid(), &arguments)
    }

    pub fn races<const C: usize, const N: usize>(
        &'static self,
        kernel: usize,
        queue: &Queue,
        grid: impl IntoGrid,
        constants: [Constant; C],
        arguments: [&dyn Argument; N],
    ) -> Result<Races> {
        let kernel = self.kernel(kernel, queue.device(), &constants)?;
        kernel.races(queue.device(), &grid.into_grid(), &arguments)
    }

    pub fn prepare<const C: usize>(
        &'static self,
        kernel: usize,
        queue: &Queue,
        constants: [Constant; C],
    ) -> Result<Prepared> {
        let kernel = self.kernel(kernel, queue.device(), &constants)?;
        Ok(Prepared::new(queue.device(), &kernel))
    }

    /// The kernel at `position`, built at the first call for these `constants` on `device`.
    #[inline(always)]
    fn kernel<'a>(
        &'static self,
        position: usize,
        device: &'a Device,
        constants: &[Constant],
    ) -> Result<Cow<'a, Arc<Kernel>>> {
        let (_, builds) = device.state().programs.0.find_or_add(
            (ptr::from_ref(self).addr() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15),
            |(source, _)| ptr::eq(*source, self),
            || (self, Builds::default()),
        );
        builds.kernel(position, constants, &|| self.build(device, constants))
    }

    fn build(&self, device: &Device, constants: &[Constant]) -> Result<Kernels> {
        let checked = Arc::new(self.check(device, constants)?);
        let found = self
            .kernels
            .iter()
            .map(|kernel| kernel.find(device, &checked));
        built::build(device, &checked, found.collect())
    }

    fn read_options(&self, constants: &[Constant]) -> Result<Options, InvalidOption> {
        let (mut options, mut constants) = (Options::default(), constants.iter());
        for option in self.options {
            match *option {
                EmbeddedOption::Standard(name) => options.standard = name.parse()?,
                EmbeddedOption::Target(name) => options.vendor = Some(name.parse()?),
                EmbeddedOption::Flags(flags) => options.flags = flags.parse()?,
                EmbeddedOption::IncludeDir(path) => options.include_dirs.push(path.into()),
                EmbeddedOption::Define(name, value) => {
                    options.defines.push(Define::new(name, value))
                }
                EmbeddedOption::Allow(name) => options.allowed.push(name.parse()?),
                EmbeddedOption::Writable(name) => options.writable.push(name.into()),
                EmbeddedOption::Specialize(name) => {
                    let value = constants.next().and_then(|value| value.define(name));
                    options.defines.extend(value);
                }
            }
        }
        Ok(options)
    }

    fn check(&self, device: &Device, constants: &[Constant]) -> Result<Checked> {
        let options = self.read_options(constants).map_err(compile::invalid)?;
        let inputs = self.inputs.iter().map(|input| match *input {
            EmbeddedText::Text {
                name,
                first_line,
                text,
            } => source::SourceText::text(name, text).starting_at_line(first_line),
            EmbeddedText::File { path, bytes } => source::SourceText::file(path, bytes),
            EmbeddedText::Imported {
                name,
                first_line,
                text,
                directory,
                include_dirs,
            } => source::SourceText {
                directory: directory.to_owned(),
                imported_dirs: Some(include_dirs.iter().map(|&dir| dir.into()).collect()),
                ..source::SourceText::text(name, text).starting_at_line(first_line)
            },
        });
        let inputs: Vec<_> = inputs.collect();
        Checked::new(device, &inputs, &source::Embedded(self.includes), options)
    }
}

impl Declared {
    /// This kernel in the text for `device`, if its launcher fits it there.
    fn find(&self, device: &Device, checked: &Checked) -> Result<Request> {
        checked.check_not_omitted(device, self.name)?;
        let kernel = checked.kernel(self.name);
        let found = kernel.map(|id| binding::signature(&checked.unit, id));
        match kernel {
            Some(kernel) if found.as_deref() == Some(self.signature) => Ok(Request {
                kernel,
                read_only: self.read_only.to_vec(),
                optional: self.optional.to_vec(),
            }),
            _ => Err(Error::Signature {
                kernel: self.name.to_owned(),
                device: device.name().to_owned(),
                expected: self.signature.to_owned(),
                found,
            }),
        }
    }
}
