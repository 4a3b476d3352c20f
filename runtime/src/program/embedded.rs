//! A source that the macro has embedded, and the calls that its launchers make.
//!
//! Safe code can write any description, so nothing in one is trusted: it only says what to
//! compile, and each launch is checked against what came of that.

// The fields are the macro's options, and the methods those of a launcher.
#![allow(missing_docs)]

use std::borrow::Cow;
use std::ptr;
use std::sync::Arc;

use clasp_frontend::description::{Declared, Description, Input};
use clasp_frontend::encoding::Encoded;
use clasp_frontend::options::Constant;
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
    /// An encoded list of [`Input`]s.
    pub inputs: &'static str,
    /// An encoded [`Description`].
    pub description: &'static str,
    /// By path, every file that it could include, and then the inputs that are files.
    pub files: &'static [(&'static str, &'static [u8])],
}

// The arrays come by value, and the loans are made here: each borrow or call in generated code costs
// the user's `cargo check`.
impl Source {
    /// Only in the launcher does the compiler know the arguments' types, and call nothing for them.
    #[inline(always)]
    pub fn launch<const C: usize, const N: usize>(
        &'static self,
        kernel: usize,
        queue: &Queue,
        grid: impl IntoGrid,
        constants: [Constant; C],
        arguments: [&mut dyn Argument; N],
    ) -> Result<()> {
        let kernel = self.kernel(kernel, queue.device(), &constants)?;
        kernel.launch(queue, &grid.into_grid(), &mut arguments.map(Loan::of))
    }

    /// # Safety
    /// No work-item may leave its memory, or miss a barrier.
    #[inline(always)]
    pub unsafe fn launch_unchecked<const C: usize, const N: usize>(
        &'static self,
        kernel: usize,
        queue: &Queue,
        grid: impl IntoGrid,
        constants: [Constant; C],
        arguments: [&mut dyn Argument; N],
    ) -> Result<()> {
        let kernel = self.kernel(kernel, queue.device(), &constants)?;
        // SAFETY: the caller's promise.
        unsafe { kernel.launch_unchecked(queue, &grid.into_grid(), &mut arguments.map(Loan::of)) }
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
        let unreadable = || Error::invalid("launch", "`#[kernel]` did not describe this source");
        let (inputs, description) = self.decode().ok_or_else(unreadable)?;
        let options = description.options(constants).map_err(compile::invalid)?;
        let files = source::Embedded(self.files);
        let checked = Arc::new(Checked::new(device, &inputs, &files, options)?);
        let found = (description.kernels.into_iter()).map(|kernel| find(kernel, device, &checked));
        built::build(device, &checked, found.collect())
    }

    fn decode(&self) -> Option<(Vec<source::SourceText<'static>>, Description)> {
        let mut inputs = Vec::new();
        for input in Vec::<Input>::decode(self.inputs)? {
            inputs.push(input.into_source(self.files)?);
        }
        Some((inputs, Description::decode(self.description)?))
    }
}

/// The kernel in the text for `device`, if its launcher fits it there.
fn find(declared: Declared, device: &Device, checked: &Checked) -> Result<Request> {
    checked.check_not_omitted(device, &declared.name)?;
    let kernel = checked.kernel(&declared.name);
    let found = kernel.map(|id| binding::signature(&checked.unit, id));
    match kernel {
        Some(kernel) if found.as_ref() == Some(&declared.signature) => Ok(Request {
            kernel,
            read_only: declared.read_only,
            optional: declared.optional,
        }),
        _ => Err(Error::Signature {
            kernel: declared.name,
            device: device.name().to_owned(),
            expected: declared.signature,
            found,
        }),
    }
}
