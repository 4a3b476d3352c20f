//! A source that is known only at run time.

use std::fmt;
use std::sync::Arc;

use clasp_frontend::binding::Bindings;
use clasp_frontend::ir::{Function, FunctionId, Space, Unit};
use clasp_frontend::source::{Disk, SourceText};
use clasp_frontend::stack::with_large_stack;

use super::built::{self, Kernels, Request};
use super::{Call, ProgramOptions};
use crate::compile::Checked;
use crate::{Device, Error, Queue, Result};

/// OpenCL C that is known only at run time, built for one device.
///
/// Its launches are as safe as those of `#[kernel]`, but their arguments are bound by name, and
/// checked at launch rather than by the compiler.
///
/// ```
/// use clasp::{Program, Queue};
///
/// let formula = "x[i] * x[i]";
/// let source = format!(
///     "__kernel void map(__global float *x) {{ size_t i = get_global_id(0); x[i] = {formula}; }}"
/// );
/// let queue = Queue::new()?;
/// let program = Program::from_source(&queue, &source)?;
/// let mut x = queue.upload(&[1.0_f32, 2.0, 3.0])?;
/// program.kernel("map")?.arg("x", &mut x).launch(&queue, 3)?;
/// assert_eq!(queue.download(&x)?, [1.0, 4.0, 9.0]);
/// # Ok::<(), clasp::Error>(())
/// ```
pub struct Program {
    device: Device,
    source: Arc<Checked>,
    /// In the order of the source.
    kernels: Kernels,
    /// The Rust types of each kernel's parameters.
    bindings: Vec<Bindings>,
}

impl Program {
    /// Checks and builds `source` for the device of `queue`. Includes are read from the disk.
    ///
    /// # Errors
    /// [`Error::Source`] for mistakes in the source, and [`Error::Build`] if the driver rejects it.
    pub fn from_source(queue: &Queue, source: &str) -> Result<Self> {
        Self::with_options(queue, source, &ProgramOptions::new())
    }

    /// [`from_source`](Self::from_source) with options.
    ///
    /// # Errors
    /// Those of `from_source`, and [`Error::Setting`] for an option that is not understood.
    pub fn with_options(queue: &Queue, source: &str, options: &ProgramOptions) -> Result<Self> {
        with_large_stack(|| Self::build(queue.device().clone(), source, options))
    }

    fn build(device: Device, source: &str, options: &ProgramOptions) -> Result<Self> {
        let input = SourceText::file(&options.name, source.as_bytes());
        let source = Checked::new(&device, &[input], &Disk::new("."), options.for_front_end()?)?;
        source.check_names()?;
        let requests = requests(&source.unit, &options.read_only)?;
        let source = Arc::new(source);
        let kernels = built::build(&device, &source, requests.into_iter().map(Ok).collect())?;
        let bind = |kernel: FunctionId| Bindings::new(&source.unit, &[kernel.into()]);
        let bindings = source.unit.kernels().map(bind).collect();
        Ok(Program {
            device,
            source,
            kernels,
            bindings,
        })
    }

    /// The names of its kernels, in the order of the source.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        let unit = &self.source.unit;
        unit.kernels().map(|kernel| unit[kernel].name.as_str())
    }

    /// Begins a launch of the kernel called `name`.
    ///
    /// # Errors
    /// There is no such kernel, or the device cannot run it.
    pub fn kernel(&self, name: &str) -> Result<Call<'_>> {
        self.source.check_not_omitted(&self.device, name)?;
        let position = self.kernel_names().position(|known| known == name);
        let position = position.ok_or_else(|| Error::NoSuchKernel {
            wanted: name.to_owned(),
            kernels: self.kernel_names().map(str::to_owned).collect(),
        })?;
        let kernel = self.kernels[position].as_ref().map_err(Error::clone)?;
        Ok(Call::new(&self.device, kernel, &self.bindings[position]))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("name", &self.source.name)
            .field("device", &self.device)
            .field("kernels", &self.kernel_names().collect::<Vec<_>>())
            .finish()
    }
}

/// Every kernel, with every pointer optional.
fn requests(unit: &Unit, read_only: &[String]) -> Result<Vec<Request>> {
    let find = |kernel: &Function, wanted: &str| {
        let (owner, name) = wanted.split_once('.').unwrap_or((&kernel.name, wanted));
        kernel.parameters.iter().position(|&id| {
            let pointee = unit.types.pointee(unit[id].ty.ty);
            let is_buffer = pointee.is_some_and(|to| to.space != Space::Local);
            is_buffer && owner == kernel.name && unit[id].name == name
        })
    };
    let is_unknown = |name: &&String| unit.kernels().all(|id| find(&unit[id], name).is_none());
    if let Some(unknown) = read_only.iter().find(is_unknown) {
        return Err(Error::setting(format!(
            "`read_only` names `{unknown}`, which is no `__global` pointer parameter of a kernel"
        )));
    }
    let requests = unit.kernels().map(|kernel| Request {
        kernel,
        read_only: read_only
            .iter()
            .filter_map(|name| find(&unit[kernel], name))
            .collect(),
        optional: (0..unit[kernel].parameters.len()).collect(),
    });
    Ok(requests.collect())
}
