//! One entry point of a built program, and the arguments that the driver has for it.

use std::mem::replace;

use clasp_frontend::analyse::Launch;
use clasp_frontend::emit::{self, Slot};

use super::inputs::Inputs;
use super::parameter::{Parameter, Takes};
use crate::driver::program::{Kernel, KernelLimits, Object, Program};
use crate::fault::FaultRecord;
use crate::{Device, Result, driver};

pub(crate) struct Entry {
    kernel: Kernel,
    pub limits: KernelLimits,
    /// The most work-items in a group that the driver may accept.
    pub most_items: u64,
    /// Each driver argument, with the number or id that stands for what it was last set to.
    slots: Vec<(Slot, Option<u64>)>,
    /// The by-value arguments as they were last set.
    words: Vec<u64>,
    /// Likewise, the argument that describes a padded grid.
    grid: [u64; 8],
    /// False before the first launch, and after a failure halfway through the arguments.
    is_known: bool,
}

/// What `clSetKernelArg` is given.
enum Setting<'a> {
    Value(&'a [u64], usize),
    Number(u64),
    Local(u64),
    Object(Object, Option<u64>),
}

impl Entry {
    pub fn new(device: &Device, program: &Program, entry: emit::Entry) -> Result<Self> {
        let kernel = program.kernel(&entry.name)?;
        let (limits, info) = (kernel.limits(device.handle())?, device.info());
        // NVIDIA reports the size that any kernel can run in, and older versions of Rusticl that of
        // a sub-group. Both run most kernels in far larger groups.
        let is_understated = info.platform.contains("NVIDIA")
            || info.platform == "rusticl" && limits.group_size == limits.group_multiple;
        let most_items = match is_understated {
            true => info.max_work_group_size as u64,
            false => limits.group_size,
        };
        Ok(Entry {
            kernel,
            limits,
            most_items,
            slots: entry.slots.into_iter().map(|slot| (slot, None)).collect(),
            words: Vec::new(),
            grid: [0; 8],
            is_known: false,
        })
    }

    /// Sets the arguments that changed since the last launch, and enqueues the kernel.
    ///
    /// # Safety
    /// `inputs` hold live arguments that `parameters` accepted for the queue's device, and with
    /// them no work-item of this entry leaves its memory.
    pub unsafe fn enqueue(
        &mut self,
        parameters: &[Parameter],
        inputs: &Inputs,
        record: Option<FaultRecord<'_>>,
        command: driver::Slot<'_>,
    ) -> Result<()> {
        let is_known = replace(&mut self.is_known, false);
        if !is_known {
            self.words.clone_from(&inputs.words);
        }
        let record = || record.expect("a twin is launched with a record");
        for (index, (slot, last)) in self.slots.iter_mut().enumerate() {
            let mut has_changed = !is_known;
            let setting = match *slot {
                Slot::Argument(position) => {
                    let bound = &inputs.bound[usize::from(position)];
                    match &parameters[usize::from(position)].takes {
                        Takes::Value { size, words } => {
                            let now = &inputs.words[words.clone()];
                            for (before, &now) in self.words[words.clone()].iter_mut().zip(now) {
                                has_changed |= replace(before, now) != now;
                            }
                            Setting::Value(now, *size)
                        }
                        // Drivers refuse a size of 0.
                        Takes::Local { .. } => Setting::Local(bound.length.max(1)),
                        _ => Setting::Object(bound.object, bound.id),
                    }
                }
                Slot::Hidden(input) => Setting::Number(inputs.get(input)),
                Slot::Grid => {
                    has_changed |= replace(&mut self.grid, inputs.geometry.mask) != self.grid;
                    Setting::Value(&self.grid, size_of_val(&self.grid))
                }
                Slot::Faults => Setting::Object(Object(record().raw()), Some(record().id())),
                Slot::FaultsStart => Setting::Number(record().offset() as u64),
            };
            let now = setting.token();
            if (replace(last, now) != now) | has_changed {
                // SAFETY: the emitter declared this parameter for this slot, and the caller
                // vouches for the argument.
                unsafe { setting.apply(&mut self.kernel, index) }?;
            }
        }
        self.is_known = true;

        let geometry = &inputs.geometry;
        let sizes = [geometry.offset, geometry.padded, geometry.local];
        let sizes = sizes.map(|sizes| sizes.map(|size| size as usize));
        // SAFETY: every argument is set, and the caller vouches for what the kernel does with them.
        unsafe { self.kernel.enqueue(command, geometry.dimensions, sizes) }
    }
}

impl Setting<'_> {
    /// Equal for equal settings of one slot, values aside.
    #[inline]
    fn token(&self) -> Option<u64> {
        match *self {
            Self::Value(..) => None,
            Self::Number(number) | Self::Local(number) => Some(number),
            Self::Object(_, id) => id,
        }
    }

    /// # Safety
    /// The parameter at `index` takes this, and an object is alive and of the kernel's context.
    #[inline]
    unsafe fn apply(self, kernel: &mut Kernel, index: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Value(words, size) => kernel.set_value(index, words, size),
                Self::Number(number) => kernel.set_value(index, &[number], size_of::<u64>()),
                Self::Local(bytes) => kernel.set_local(index, bytes as usize),
                Self::Object(object, _) => kernel.set_object(index, object),
            }
        }
    }
}
