//! The checks of a launch's arguments, one by one and together.

use std::slice;
use std::sync::Arc;

use super::analysed::Analysed;
use super::argument::Loan;
use super::inputs::{Bound, Change, Inputs};
use super::parameter::{Parameter, Takes};
use crate::compile::local_memory_error;
use crate::memory::{Access, Allocation, Usage};
use crate::{Device, Error, Queue, Result};

pub(crate) struct Signature {
    pub kernel: String,
    pub parameters: Arc<[Parameter]>,
    /// The positions of the buffers and images, and what the kernel does with each.
    memory: Vec<(usize, Usage)>,
    /// The bytes of local memory that the kernel takes before any argument.
    pub local_bytes: u64,
}

/// Unlike a `filter_map`, this is inlined into every launch.
#[derive(Clone)]
struct Accesses<'a, 'loan> {
    memory: slice::Iter<'a, (usize, Usage)>,
    arguments: &'a [Loan<'loan>],
}

impl<'a> Iterator for Accesses<'a, '_> {
    type Item = Access<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Access<'a>> {
        loop {
            let &(position, usage) = self.memory.next()?;
            if let Some(region) = self.arguments[position].0.region() {
                return Some(region.access(usage));
            }
        }
    }
}

impl Signature {
    pub fn new(kernel: &Analysed, local_bytes: u64) -> Self {
        let parameters = kernel.parameters.clone();
        let memory = parameters.iter().enumerate().filter(|(_, parameter)| {
            matches!(parameter.takes, Takes::Buffer { .. } | Takes::Image { .. })
        });
        let usage = |parameter: &Parameter| Usage {
            is_exclusive: parameter.is_writable,
            is_input: parameter.may_read,
            is_output: parameter.may_write,
        };
        Signature {
            kernel: kernel.name().to_owned(),
            memory: memory
                .map(|(position, parameter)| (position, usage(parameter)))
                .collect(),
            parameters,
            local_bytes,
        }
    }

    /// The memory that a launch with `arguments`, which `bind` has accepted, reads and writes.
    #[inline]
    pub fn accesses<'a>(
        &'a self,
        arguments: &'a [Loan<'_>],
    ) -> impl Iterator<Item = Access<'a>> + Clone {
        Accesses {
            memory: self.memory.iter(),
            arguments,
        }
    }

    /// Checks `arguments`, and notes them in `inputs`.
    pub fn bind(&self, device: &Device, arguments: &[Loan<'_>], inputs: &mut Inputs) -> Result<()> {
        if arguments.len() != self.parameters.len() {
            return Err(self.miscounted(arguments.len()));
        }
        let add_constant = match device.quirks().shares_constant_memory {
            true => u64::saturating_add,
            false => u64::max,
        };
        let (mut local_bytes, mut constant_bytes) = (self.local_bytes, 0);
        // The bytes of the allocations that the `__constant` arguments lie in.
        let mut constant_capacity = 0;
        // How many views may overlap another.
        let mut aliased = 0;
        inputs.has_views = false;
        for (position, (parameter, Loan(given))) in
            self.parameters.iter().zip(arguments).enumerate()
        {
            let checked = parameter.check(given, device);
            checked.map_err(|problem| self.error(position, problem))?;
            inputs.set(position, given);
            if let Some(region) = given.region() {
                aliased += usize::from(region.is_aliased());
                inputs.has_views |= region.offset() != 0;
                if parameter.is_constant() {
                    constant_bytes = add_constant(constant_bytes, region.bytes() as u64);
                    constant_capacity = add_constant(constant_capacity, region.capacity() as u64);
                }
            } else if let Takes::Local { align } = parameter.takes {
                let start = local_bytes.checked_next_multiple_of(align);
                let length = inputs.bound[position].length;
                local_bytes = start.unwrap_or(u64::MAX).saturating_add(length);
            }
        }

        let info = device.info();
        if local_bytes > info.local_memory {
            return Err(local_memory_error(
                &self.kernel,
                local_bytes,
                info.local_memory,
            ));
        }
        if constant_bytes > info.max_constant_size {
            return Err(self.too_much_constant(device, &inputs.bound, constant_bytes));
        }
        // Views overlap only if they were made to.
        inputs.is_aliased = aliased > 1 && self.check_overlaps(&inputs.bound)?;
        // The driver sees whole allocations, so small views of large ones are passed as copies. So is
        // memory that the launch writes, since a compiler may load a constant again after testing it.
        inputs.copies_constants = constant_capacity > info.max_constant_size
            || (inputs.is_aliased && self.writes_a_constant(&inputs.bound));
        if inputs.copies_constants {
            self.constants()
                .for_each(|position| inputs.bound[position].await_copy());
        }
        Ok(())
    }

    /// Does what [`bind`](Self::bind) does, unless the change from the arguments that it last
    /// accepted is [`Any`](Change::Any).
    #[inline]
    pub fn rebind(&self, device: &Device, arguments: &[Loan<'_>], inputs: &mut Inputs) -> Change {
        inputs.change(arguments, |position, region| {
            let takes = &self.parameters[position].takes;
            // The limit on `__constant` memory depends on the whole allocation.
            matches!(
                takes,
                Takes::Buffer {
                    is_constant: false,
                    ..
                }
            ) && region.device() == device
        })
    }

    /// Makes the copies that [`bind`](Self::bind) has planned, and puts them in `inputs`. The order of
    /// `queue` protects them once the kernel is enqueued.
    pub fn copy_constants(
        &self,
        queue: &Queue,
        arguments: &[Loan<'_>],
        inputs: &mut Inputs,
    ) -> Result<Vec<Arc<Allocation>>> {
        let mut copies = Vec::new();
        if !inputs.copies_constants {
            return Ok(copies);
        }
        for position in self.constants() {
            if let Some(view) = arguments[position].0.region() {
                let copy =
                    queue.allocate_bytes(view.bytes(), &mut |new| queue.copy_region(view, new))?;
                inputs.bound[position] = Bound::of_memory(copy.prefix(view.bytes()), false);
                copies.push(copy);
            }
        }
        Ok(copies)
    }

    fn constants(&self) -> impl Iterator<Item = usize> {
        let positions = self.memory.iter().map(|&(position, _)| position);
        positions.filter(|&position| self.parameters[position].is_constant())
    }

    fn writes_a_constant(&self, bound: &[Bound]) -> bool {
        let mut written = self.memory.iter().filter(|(_, usage)| usage.is_exclusive);
        written.any(|&(at, _)| self.constants().any(|it| bound[it].overlaps(&bound[at])))
    }

    /// Whether an argument that may be written overlaps another.
    fn check_overlaps(&self, bound: &[Bound]) -> Result<bool> {
        let mut is_aliased = false;
        for &(written, _) in self.memory.iter().filter(|(_, usage)| usage.is_exclusive) {
            for &(other, _) in &self.memory {
                if other == written || !bound[other].overlaps(&bound[written]) {
                    continue;
                }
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
    fn miscounted(&self, given: usize) -> Error {
        let wanted = self.parameters.len();
        Error::Invalid {
            operation: "launch",
            reason: format!(
                "kernel `{}` takes {wanted} arguments, not {given}",
                self.kernel
            ),
        }
    }

    #[cold]
    fn too_much_constant(&self, device: &Device, bound: &[Bound], given: u64) -> Error {
        let limit = device.info().max_constant_size;
        let names: Vec<_> = self
            .constants()
            .filter(|&at| device.quirks().shares_constant_memory || bound[at].length == given)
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
