//! One entry point of a built program, and the arguments that the driver has for it.

use std::mem::replace;

use clasp_backend::{self as backend, Slot};
use clasp_frontend::analyse::Launch;

use super::geometry::Geometry;
use super::inputs::Inputs;
use super::parameter::{Parameter, Takes};
use super::table::Table;
use crate::driver::program::{Kernel, KernelLimits, Object, Program};
use crate::fault::FaultRecord;
use crate::{Device, Result, driver};

pub(crate) struct Entry {
    kernel: Kernel,
    pub limits: KernelLimits,
    /// The most work-items in a group that the driver may accept.
    pub most_items: u64,
    /// The by-value arguments.
    values: Vec<Passed>,
    /// The buffers, images and samplers.
    objects: Vec<Passed>,
    /// The other driver arguments, with the number or id that each was last set to.
    rest: Vec<(usize, Slot, u64)>,
    /// The argument that describes a padded grid, as it was last set.
    grid: [u64; 8],
    /// The index of the table's parameter and its layout, if the entry point has one.
    table: Option<(usize, backend::Table)>,
    /// False before the first launch, and after a failure halfway through the arguments.
    is_known: bool,
    /// The size of a group that was last asked about, and its sub-groups.
    sub_groups: ([u64; 3], [u64; 2]),
}

/// One of the user's arguments.
struct Passed {
    /// Among the user's parameters.
    position: usize,
    /// Among the entry point's.
    index: usize,
    /// The id that it was last set to.
    last: u64,
}

impl Entry {
    pub fn new(
        device: &Device,
        program: &Program,
        entry: backend::Entry,
        parameters: &[Parameter],
    ) -> Result<Self> {
        let kernel = program.kernel(&entry.name)?;
        let (limits, info) = (kernel.limits(device.handle())?, device.info());
        let quirks = device.quirks();
        let is_understated = quirks.understates_group_size
            || (quirks.reports_sub_group_as_group && limits.group_size == limits.group_multiple);
        let most_items = match is_understated {
            true => info.max_work_group_size as u64,
            false => limits.group_size,
        };
        // A loop for each common kind spares a launch one indirect branch for each argument.
        let (mut values, mut objects, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        let mut table = None;
        for (index, slot) in entry.slots.into_iter().enumerate() {
            match slot {
                Slot::Argument(position) => {
                    let position = usize::from(position);
                    let passed = Passed {
                        position,
                        index,
                        last: 0,
                    };
                    match parameters[position].takes {
                        Takes::Value { .. } => values.push(passed),
                        Takes::Local { .. } => rest.push((index, slot, 0)),
                        _ => objects.push(passed),
                    }
                }
                Slot::Table => table = Some((index, entry.table.clone())),
                _ => rest.push((index, slot, 0)),
            }
        }
        Ok(Entry {
            kernel,
            limits,
            most_items,
            values,
            objects,
            rest,
            grid: [0; 8],
            table,
            is_known: false,
            sub_groups: Default::default(),
        })
    }

    /// The size of the largest sub-group in such groups, and their number. A driver may choose them
    /// anew for each entry point. They are zero if it does not say, or says what cannot be.
    pub fn sub_groups(&mut self, device: &Device, geometry: &Geometry) -> [u64; 2] {
        let (local, items) = (geometry.local, geometry.group_items());
        if self.sub_groups.0 != local {
            let mut names = ["cl_khr_subgroups", "cl_intel_subgroups"].into_iter();
            let sizes = &local.map(|size| size as usize)[..geometry.dimensions];
            let answers = (names.any(|name| device.info().supports(name)))
                // SAFETY: the device has one of the extensions.
                .then(|| unsafe { self.kernel.sub_groups(device.handle(), sizes) }.ok());
            let is_sound = |&[size, count]: &[u64; 2]| {
                size <= u16::MAX.into() && count <= items && size * count >= items
            };
            self.sub_groups = (
                local,
                answers.flatten().filter(is_sound).unwrap_or_default(),
            );
        }
        self.sub_groups.1
    }

    /// Whether it has the sub-groups that a proof for `inputs` may have counted on.
    pub fn has_sub_groups_of(&mut self, device: &Device, inputs: &Inputs) -> bool {
        inputs.sub_groups == [0; 2]
            || self.sub_groups(device, &inputs.geometry) == inputs.sub_groups
    }

    /// Whether [`repeat`](Self::repeat) can follow a launch.
    pub fn can_repeat(&self) -> bool {
        self.table.is_none()
    }

    /// Sets the arguments that changed since the last launch, and enqueues the kernel.
    ///
    /// # Safety
    /// `inputs` hold live arguments that the parameters accepted for the queue's device, and with
    /// them no work-item of this entry leaves its memory.
    pub unsafe fn enqueue(
        &mut self,
        device: &Device,
        inputs: &Inputs,
        record: Option<FaultRecord<'_>>,
        command: driver::EnqueueArgs<'_>,
    ) -> Result<()> {
        assert!(
            self.has_sub_groups_of(device, inputs),
            "the proof is for other sub-groups"
        );
        let is_known = replace(&mut self.is_known, false);
        self.set_values(inputs, is_known)?;
        for Passed {
            position,
            index,
            last,
        } in &mut self.objects
        {
            let bound = &inputs.bound[*position];
            if replace(last, bound.id) != bound.id || !is_known {
                // SAFETY: the caller vouches for the argument.
                unsafe { self.kernel.set_object(*index, bound.object) }?;
            }
        }
        let guard = || record.expect("a twin is launched with a record");
        for (index, slot, last) in &mut self.rest {
            let (kernel, index) = (&mut self.kernel, *index);
            let now = match *slot {
                // The local memory of an argument. Drivers refuse a size of 0.
                Slot::Argument(position) => inputs.bound[usize::from(position)].length.max(1),
                Slot::Hidden(input) => inputs.get(input),
                // It counts the changes.
                Slot::Grid => last.wrapping_add(
                    (replace(&mut self.grid, inputs.geometry.mask) != self.grid).into(),
                ),
                Slot::Faults => guard().id(),
                Slot::FaultsStart => guard().offset() as u64,
                Slot::Shadow => inputs.shadow.buffer.id,
                Slot::ShadowWord(at) => inputs.shadow.words[usize::from(at)],
                Slot::Table => unreachable!("it is set below"),
            };
            if replace(last, now) == now && is_known {
                continue;
            }
            // SAFETY: the back end declared this parameter for this slot, and the record is alive.
            unsafe {
                match *slot {
                    Slot::Argument(_) => kernel.set_local(index, now as usize),
                    Slot::Grid => kernel.set_value(index, &self.grid, size_of_val(&self.grid)),
                    Slot::Faults => kernel.set_object(index, Object(guard().mem().raw())),
                    Slot::Shadow => kernel.set_object(index, inputs.shadow.buffer.object),
                    _ => kernel.set_value(index, &[now], size_of::<u64>()),
                }
            }?;
        }
        self.is_known = true;
        let mut table = None;
        if let Some((index, layout)) = &self.table {
            let table = table.insert(Table::new(device.context()?, layout, inputs)?);
            // SAFETY: the back end declared this parameter for a table of this layout.
            unsafe { self.kernel.set_object(*index, Object(table.mem.raw())) }?;
        }
        let next = command.after();
        // SAFETY: every argument is set, and the caller vouches for what the kernel does with them.
        unsafe { self.start(&inputs.geometry, command) }?;
        match (table, record) {
            (Some(table), Some(record)) => table.pass_on_fault(record, next),
            _ => Ok(()),
        }
    }

    /// Enqueues the kernel with other by-value arguments.
    ///
    /// # Safety
    /// As [`enqueue`](Self::enqueue). The last call succeeded, and its `inputs` differ from these
    /// in nothing else.
    #[inline]
    pub unsafe fn repeat(
        &mut self,
        inputs: &Inputs,
        command: driver::EnqueueArgs<'_>,
    ) -> Result<()> {
        self.is_known = false;
        self.set_values(inputs, true)?;
        self.is_known = true;
        // SAFETY: the caller's promise.
        unsafe { self.start(&inputs.geometry, command) }
    }

    #[inline(always)]
    fn set_values(&mut self, inputs: &Inputs, is_known: bool) -> Result<()> {
        for Passed {
            position,
            index,
            last,
        } in &mut self.values
        {
            let bound = &inputs.bound[*position];
            if replace(last, bound.id) != bound.id || !is_known {
                let (words, size) = (&inputs.words[bound.words()], bound.length as usize);
                // SAFETY: the parameter takes a value of this size.
                unsafe { self.kernel.set_value(*index, words, size) }?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// Every argument is set and alive, and no work-item leaves its memory.
    #[inline(always)]
    unsafe fn start(
        &mut self,
        geometry: &Geometry,
        command: driver::EnqueueArgs<'_>,
    ) -> Result<()> {
        // The offset is among the arguments.
        let sizes = [geometry.padded, geometry.local];
        let sizes = sizes.map(|sizes| sizes.map(|size| size as usize));
        // SAFETY: the caller's promise.
        unsafe { self.kernel.enqueue(command, geometry.dimensions, sizes) }
    }
}
