//! The checks of a launch's arguments, one by one and together.

use super::analysed::Analysed;
use super::argument::{Arguments, Kind};
use super::inputs::{Bound, Inputs};
use super::parameter::{self, Parameter, Takes};
use crate::compile::local_memory_error;
use crate::memory::{Access, Allocation};
use crate::{Device, Error, Queue, Result};

pub(crate) struct Signature {
    kernel: String,
    pub parameters: Vec<Parameter>,
    /// The positions of the buffers and images.
    memory: Vec<usize>,
    /// The bytes of local memory that the kernel takes before any argument.
    pub local_bytes: u64,
}

/// What the arguments so far add up to.
#[derive(Default)]
struct Totals {
    local_bytes: u64,
    constant_bytes: u64,
    /// The bytes of the allocations that the `__constant` arguments lie in.
    constant_capacity: u64,
    /// How many views may overlap another.
    aliased: usize,
}

impl Totals {
    /// Checks one argument and notes it. An error continues "argument `x` …".
    #[inline(always)]
    fn add<'a>(
        &mut self,
        position: usize,
        parameter: &Parameter,
        given: Kind<'a>,
        device: &Device,
        inputs: &mut Inputs,
        accesses: &mut Vec<Access<'a>>,
    ) -> Result<(), String> {
        parameter.check(&given, device)?;
        inputs.set(position, parameter, &given);
        if let Some(region) = given.region() {
            let write = parameter.is_writable;
            accesses.push(Access { region, write });
            self.aliased += usize::from(region.is_aliased());
            inputs.has_views |= region.offset() != 0;
            if parameter.is_constant() {
                self.constant_bytes += region.bytes() as u64;
                self.constant_capacity += region.capacity() as u64;
            }
        } else if let Takes::Local { align } = parameter.takes {
            let start = self.local_bytes.checked_next_multiple_of(align);
            let length = inputs.bound[position].length;
            self.local_bytes = start.unwrap_or(u64::MAX).saturating_add(length);
        }
        Ok(())
    }

    #[inline(never)]
    fn add_any<'a>(
        &mut self,
        position: usize,
        parameter: &Parameter,
        given: Kind<'a>,
        device: &Device,
        inputs: &mut Inputs,
        accesses: &mut Vec<Access<'a>>,
    ) -> Result<(), String> {
        self.add(position, parameter, given, device, inputs, accesses)
    }
}

impl Signature {
    pub fn new(kernel: &Analysed, local_bytes: u64, optional: &[usize]) -> Self {
        let parameters = parameter::parameters(&kernel.source.unit, &kernel.analysis, optional);
        let is_memory = |&position: &usize| {
            matches!(
                parameters[position].takes,
                Takes::Buffer { .. } | Takes::Image { .. }
            )
        };
        Signature {
            kernel: kernel.name().to_owned(),
            memory: (0..parameters.len()).filter(is_memory).collect(),
            parameters,
            local_bytes,
        }
    }

    /// Checks `arguments`, and notes them in `inputs` and the memory that they reach in `accesses`.
    pub fn bind<'a>(
        &self,
        device: &Device,
        arguments: Arguments<'a, '_>,
        inputs: &mut Inputs,
        accesses: &mut Vec<Access<'a>>,
    ) -> Result<()> {
        if arguments.count() != self.parameters.len() {
            return Err(self.miscounted(arguments));
        }
        inputs.has_views = false;
        let mut totals = Totals {
            local_bytes: self.local_bytes,
            ..Totals::default()
        };
        for (position, parameter) in self.parameters.iter().enumerate() {
            // The arms do the same, but each is compiled for its kind, with no indirect branch.
            match arguments.get(position) {
                Kind::Value(bytes) => totals.add(
                    position,
                    parameter,
                    Kind::Value(bytes),
                    device,
                    inputs,
                    accesses,
                ),
                Kind::Buffer { region, is_mutable } => totals.add(
                    position,
                    parameter,
                    Kind::Buffer { region, is_mutable },
                    device,
                    inputs,
                    accesses,
                ),
                other => totals.add_any(position, parameter, other, device, inputs, accesses),
            }
            .map_err(|problem| self.error(position, problem))?;
        }
        let Totals {
            local_bytes,
            constant_bytes,
            constant_capacity,
            aliased,
        } = totals;

        let info = device.info();
        if local_bytes > info.local_memory {
            return Err(local_memory_error(
                &self.kernel,
                local_bytes,
                info.local_memory,
            ));
        }
        if constant_bytes > info.max_constant_size {
            return Err(self.too_much_constant(constant_bytes, info.max_constant_size));
        }
        // Views overlap only if they were made to.
        inputs.is_aliased = aliased > 1 && self.check_overlaps(&inputs.bound)?;
        // The driver sees whole allocations, so small views of large ones are passed as copies.
        inputs.copies_constants = constant_capacity > info.max_constant_size;
        if inputs.copies_constants {
            self.constants()
                .for_each(|position| inputs.bound[position].start = 0);
        }
        Ok(())
    }

    /// Makes the copies that [`bind`](Self::bind) has planned, and puts them in `inputs`.
    #[cold]
    pub fn copy_constants(
        &self,
        queue: &Queue,
        arguments: Arguments<'_, '_>,
        inputs: &mut Inputs,
    ) -> Result<Vec<Allocation>> {
        let mut copies = Vec::new();
        for position in self.constants() {
            if let Some(view) = arguments.get(position).region() {
                let copy =
                    queue.allocate_bytes(view.bytes(), &mut |new| queue.copy_region(view, new))?;
                inputs.bound[position] = Bound::of(copy.prefix(view.bytes()));
                copies.push(copy);
            }
        }
        Ok(copies)
    }

    fn constants(&self) -> impl Iterator<Item = usize> {
        let positions = self.memory.iter().copied();
        positions.filter(|&position| self.parameters[position].is_constant())
    }

    /// Whether an argument that may be written overlaps another.
    fn check_overlaps(&self, bound: &[Bound]) -> Result<bool> {
        let mut is_aliased = false;
        for &written in self
            .memory
            .iter()
            .filter(|&&at| self.parameters[at].is_writable)
        {
            let overlaps =
                |&&other: &&usize| other != written && bound[other].overlaps(&bound[written]);
            for &other in self.memory.iter().filter(overlaps) {
                for (restricted, other) in [(written, other), (other, written)] {
                    if self.parameters[restricted].is_restrict {
                        let other = &self.parameters[other].name;
                        return Err(self.error(
                            restricted,
                            format!(
                                "is declared `restrict`, but overlaps `{other}`; pass separate \
                             memory, or remove `restrict`"
                            ),
                        ));
                    }
                }
                is_aliased = true;
            }
        }
        Ok(is_aliased)
    }

    #[cold]
    pub fn error(&self, position: usize, problem: String) -> Error {
        Error::Argument {
            kernel: self.kernel.clone(),
            argument: self.parameters[position].name.clone(),
            problem,
        }
    }

    #[cold]
    fn miscounted(&self, arguments: Arguments<'_, '_>) -> Error {
        let (given, wanted) = (arguments.count(), self.parameters.len());
        Error::Invalid {
            operation: "launch",
            reason: format!(
                "kernel `{}` takes {wanted} arguments, not {given}",
                self.kernel
            ),
        }
    }

    #[cold]
    fn too_much_constant(&self, given: u64, limit: u64) -> Error {
        let names: Vec<_> = self
            .constants()
            .map(|at| &*self.parameters[at].name)
            .collect();
        Error::KernelLimit {
            kernel: self.kernel.clone(),
            what: format!("bytes of `__constant` data in `{}`", names.join("` and `")),
            given,
            limit,
            remedy: "pass less, or declare the parameter `__global const`",
        }
    }
}
