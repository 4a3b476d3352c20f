//! The arguments of a kernel of a [`Program`](crate::Program), bound by name.

use std::fmt;
use std::sync::Arc;

use clasp_frontend::binding::Bindings;

use super::{Prepared, types};
use crate::launch::{Given, Kernel, Kind, Loan};
use crate::{Argument, Device, Error, IntoGrid, Queue, Races, Result, Verdict};

/// A kernel of a [`Program`](crate::Program) and its arguments: what a launcher is to `#[kernel]`.
///
/// Each parameter must be given once. A mistake in that is the error of the launch.
#[must_use = "nothing runs until `launch` is called"]
pub struct Call<'a> {
    device: &'a Device,
    kernel: &'a Arc<Kernel>,
    bindings: &'a Bindings,
    /// By parameter.
    arguments: Vec<Option<Box<dyn Argument + 'a>>>,
    first_mistake: Option<Error>,
}

impl<'a> Call<'a> {
    pub(super) fn new(device: &'a Device, kernel: &'a Arc<Kernel>, bindings: &'a Bindings) -> Self {
        Call {
            device,
            kernel,
            bindings,
            arguments: kernel.signature.parameters.iter().map(|_| None).collect(),
            first_mistake: None,
        }
    }

    /// The names of the kernel's parameters, in order.
    pub fn parameter_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let parameters = self.kernel.signature.parameters.iter();
        parameters.map(|parameter| parameter.name.as_str())
    }

    /// Gives the parameter `name` an argument of the type that a launcher's field would have.
    ///
    /// A struct matches by its layout. Any buffer may be [`Null`](crate::Null).
    pub fn arg(mut self, name: &str, argument: impl Argument + 'a) -> Self {
        self.bind(name, Box::new(argument), true);
        self
    }

    /// Like [`arg`](Self::arg), but the elements may be of any type: the kernel sees their bytes.
    pub fn untyped_arg(mut self, name: &str, argument: impl Argument + 'a) -> Self {
        self.bind(name, Box::new(argument), false);
        self
    }

    /// Gives the by-value parameter `name` these bytes, which must be as many as its type has.
    pub fn bytes_arg(self, name: &str, bytes: &[u8]) -> Self {
        self.untyped_arg(name, Bytes(bytes.to_vec()))
    }

    /// Enqueues the kernel, proved or guarded so that no work-item leaves its memory.
    ///
    /// # Errors
    /// [`Error::Argument`], [`Error::Grid`] or [`Error::KernelLimit`] if the launch does not suit
    /// the kernel or the device, [`Error::Violation`] if a work-item is known to go out of bounds
    /// or to race, and [`Error::Refused`] if the kernel has no safe launch. Nothing has run then.
    pub fn launch(&mut self, queue: &Queue, grid: impl IntoGrid) -> Result<()> {
        let kernel = self.kernel;
        kernel.launch(queue, &grid.into_grid(), &mut self.exclusive(queue)?)
    }

    /// Enqueues the kernel with no proof and no guards. All else is still checked.
    ///
    /// # Safety
    /// No work-item may leave its memory, or miss a barrier.
    pub unsafe fn launch_unchecked(&mut self, queue: &Queue, grid: impl IntoGrid) -> Result<()> {
        let kernel = self.kernel;
        let mut arguments = self.exclusive(queue)?;
        // SAFETY: the caller's promise.
        unsafe { kernel.launch_unchecked(queue, &grid.into_grid(), &mut arguments) }
    }

    /// Whether [`launch`](Self::launch) would be proved or guarded. Runs nothing.
    pub fn verdict(&self, queue: &Queue, grid: impl IntoGrid) -> Result<Verdict> {
        (self.kernel).verdict(self.device, &grid.into_grid(), &self.shared(queue)?)
    }

    /// Whether the work-items of [`launch`](Self::launch) may race. Runs nothing.
    pub fn races(&self, queue: &Queue, grid: impl IntoGrid) -> Result<Races> {
        (self.kernel).races(self.device, &grid.into_grid(), &self.shared(queue)?)
    }

    /// The limits of the kernel, and a way to build its guarded twins and its variants now.
    pub fn prepared(&self) -> Prepared {
        Prepared::new(self.device, self.kernel)
    }

    fn bind(&mut self, name: &str, argument: Box<dyn Argument + 'a>, is_typed: bool) {
        let problem = match self.parameter_names().position(|known| known == name) {
            Some(position) if self.arguments[position].is_none() => {
                let mismatch = is_typed.then(|| self.type_mismatch(position, &*argument));
                self.arguments[position] = Some(argument);
                mismatch.flatten()
            }
            Some(_) => Some("is given twice; give it once".to_owned()),
            None => {
                let names: Vec<_> = self.parameter_names().collect();
                Some(format!(
                    "is not one of its parameters, which are ({})",
                    names.join(", ")
                ))
            }
        };
        if let (Some(problem), None) = (problem, &self.first_mistake) {
            self.first_mistake = Some(Error::Argument {
                kernel: self.kernel.analysed.name().to_owned(),
                argument: name.to_owned(),
                problem,
            });
        }
    }

    fn type_mismatch(&self, position: usize, argument: &dyn Argument) -> Option<String> {
        let wanted = self.bindings.launchers[0].fields[position].ty.element()?;
        let shape = argument.shape()?;
        (!types::matches(&shape, wanted, self.bindings)).then(|| {
            format!(
                "is made of `{}`, but the kernel's is made of `{wanted}`; give that type",
                types::name(&shape)
            )
        })
    }

    fn check(&self, queue: &Queue) -> Result<()> {
        if queue.device() != self.device {
            return Err(Error::Invalid {
                operation: "launch",
                reason: format!(
                    "the program was built for {}, but the queue is of another device, {}; build \
                     a program for each device",
                    self.device,
                    queue.device(),
                ),
            });
        }
        if let Some(mistake) = &self.first_mistake {
            return Err(mistake.clone());
        }
        match self.arguments.iter().position(Option::is_none) {
            Some(missing) => Err(self
                .kernel
                .signature
                .error(missing, "is missing; give it with `arg`".into())),
            None => Ok(()),
        }
    }

    fn shared(&self, queue: &Queue) -> Result<Vec<&dyn Argument>> {
        self.check(queue)?;
        let arguments = self.arguments.iter().flatten();
        Ok(arguments.map(|argument| &**argument as _).collect())
    }

    fn exclusive(&mut self, queue: &Queue) -> Result<Vec<Loan<'_>>> {
        self.check(queue)?;
        let arguments = self.arguments.iter_mut().flatten();
        Ok(arguments
            .map(|argument| Loan::of(&mut **argument))
            .collect())
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernel = self.kernel.analysed.name();
        f.debug_struct("Call")
            .field("kernel", &kernel)
            .finish_non_exhaustive()
    }
}

struct Bytes(Vec<u8>);

impl Argument for Bytes {
    fn given(&self) -> Given<'_> {
        Given(Kind::value(&self.0))
    }
}
