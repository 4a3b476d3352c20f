//! One entry point of a built program, and the arguments that the driver has for it.

use std::mem::replace;
use std::ptr::null_mut;

use clasp_backend::{self as backend, Slot};
use clasp_frontend::analyse::{Difference, Input, Launch};

use super::analysed::Analysed;
use super::geometry::Geometry;
use super::inputs::{Change, Inputs};
use super::parameter::Takes;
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
    /// The vectors that hold hidden numbers.
    vectors: Vec<Vector>,
    /// The arguments that tell a twin where to leave a fault, with what each was last set to.
    for_faults: Vec<(usize, Slot, u64)>,
    /// The index of the argument that describes a padded grid, and how it was last set.
    grid: Option<(usize, [u64; 8])>,
    /// The index of the table's parameter and its layout, if the entry point has one.
    table: Option<(usize, backend::Table)>,
    /// False before the first launch, and after a failure halfway through the arguments.
    is_known: bool,
    /// The size of a group that was last asked about, and its sub-groups.
    sub_groups: ([u64; 3], [u64; 2]),
    /// The size of each sub-group, where the driver cannot be asked for it.
    sub_group_size: Option<u64>,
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

/// An argument for [`Slot::Words`].
struct Vector {
    index: usize,
    /// What its first lanes hold.
    inputs: Vec<Input>,
    /// Whether the next lane is [`Slot::FaultsStart`].
    ends_with_record: bool,
    /// All lanes, as they were last set.
    lanes: Vec<u64>,
}

impl Vector {
    fn new(index: usize, lanes: u8, words: impl Iterator<Item = Slot>) -> Self {
        let (mut inputs, mut ends_with_record) = (Vec::new(), false);
        for word in words {
            match word {
                Slot::Hidden(input) if !ends_with_record => inputs.push(input),
                Slot::FaultsStart => ends_with_record = true,
                other => unreachable!("no vector holds {other:?} there"),
            }
        }
        let lanes = vec![0; lanes.into()];
        Vector {
            index,
            inputs,
            ends_with_record,
            lanes,
        }
    }

    /// Tells whether the place of `record` is news.
    #[inline]
    fn note_record(&mut self, record: Option<FaultRecord<'_>>) -> bool {
        self.ends_with_record && {
            let start = record.expect("a twin is launched with a record").offset() as u64;
            replace(&mut self.lanes[self.inputs.len()], start) != start
        }
    }

    #[inline]
    fn set(&self, kernel: &mut Kernel) -> Result<()> {
        // SAFETY: the back end declared this parameter with so many lanes.
        unsafe { kernel.set_value(self.index, &self.lanes, size_of_val(&*self.lanes)) }
    }
}

impl Entry {
    pub fn new(
        device: &Device,
        program: &Program,
        entry: backend::Entry,
        analysed: &Analysed,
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
        let (mut vectors, mut for_faults, mut table) = (Vec::new(), Vec::new(), None);
        let mut grid = None;
        for (index, &slot) in entry.slots.iter().enumerate() {
            match slot {
                Slot::Argument(position) => {
                    let position = usize::from(position);
                    let passed = Passed {
                        position,
                        index,
                        last: 0,
                    };
                    match analysed.parameters[position].takes {
                        Takes::Value { .. } => values.push(passed),
                        Takes::Local { .. } => rest.push((index, slot, 0)),
                        _ => objects.push(passed),
                    }
                }
                Slot::Words { lanes, .. } => {
                    let words = entry.words_in(slot).map(|(_, word)| word);
                    vectors.push(Vector::new(index, lanes, words));
                }
                Slot::Faults | Slot::FaultsStart | Slot::FaultFlag => {
                    for_faults.push((index, slot, 0))
                }
                Slot::Grid => grid = Some((index, [0; 8])),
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
            vectors,
            for_faults,
            grid,
            table,
            is_known: false,
            sub_groups: Default::default(),
            sub_group_size: analysed.miscounted_sub_group_size(),
        })
    }

    /// The size of the largest sub-group in such groups, and their number. A driver may choose them
    /// anew for each entry point. They are zero if it does not say, or says what cannot be.
    pub fn sub_groups(&mut self, device: &Device, geometry: &Geometry) -> [u64; 2] {
        let (local, items) = (geometry.local, geometry.group_items());
        if let Some(size) = self.sub_group_size {
            return [size, items / size];
        }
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

    /// Whether its last launch had the by-value arguments of `inputs`.
    pub fn has_values_of(&self, inputs: &Inputs) -> bool {
        (self.values.iter()).all(|passed| passed.last == inputs.bound[passed.position].id)
    }

    /// Whether its last launch had the queue's flag for faults.
    #[inline]
    pub fn has_flag(&self) -> bool {
        matches!(self.for_faults.last(), Some((_, Slot::FaultFlag, 1..)))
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
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.set_objects(inputs, is_known) }?;
        self.set_grid(&inputs.geometry, is_known)?;
        for vector in &mut self.vectors {
            let mut is_news = vector.note_record(record) || !is_known;
            for (lane, &input) in vector.lanes.iter_mut().zip(&vector.inputs) {
                let now = inputs.get(input);
                is_news |= replace(lane, now) != now;
            }
            if is_news {
                vector.set(&mut self.kernel)?;
            }
        }
        if !self.for_faults.is_empty() {
            self.set_record(record.expect("a twin is launched with a record"), is_known)?;
        }
        for (index, slot, last) in &mut self.rest {
            let (kernel, index) = (&mut self.kernel, *index);
            let now = match *slot {
                // The local memory of an argument. Drivers refuse a size of 0.
                Slot::Argument(position) => inputs.bound[usize::from(position)].length.max(1),
                Slot::Hidden(input) => inputs.get(input),
                Slot::Shadow => inputs.shadow.buffer.id,
                Slot::ShadowWord(at) => inputs.shadow.words[usize::from(at)],
                other => unreachable!("{other:?} is set apart"),
            };
            if replace(last, now) == now && is_known {
                continue;
            }
            // SAFETY: the back end declared this parameter for this slot, and the shadow is alive.
            unsafe {
                match *slot {
                    Slot::Argument(_) => kernel.set_local(index, now as usize),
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

    /// Enqueues the kernel with other by-value arguments, other buffers or another global size.
    ///
    /// # Safety
    /// As [`enqueue`](Self::enqueue). The last call succeeded, and its `inputs` differ from these
    /// only by `change` and `difference`, neither of which is `Any`.
    #[inline(always)]
    pub unsafe fn repeat(
        &mut self,
        inputs: &Inputs,
        (change, difference): (Change, Difference),
        command: driver::EnqueueArgs<'_>,
    ) -> Result<()> {
        self.is_known = false;
        self.set_values(inputs, true)?;
        if difference == Difference::Sizes {
            self.set_grid(&inputs.geometry, true)?;
        }
        if change == Change::Buffers {
            // SAFETY: the caller's promise.
            unsafe { self.set_objects(inputs, true) }?;
        }
        self.is_known = true;
        // SAFETY: the caller's promise.
        unsafe { self.start(&inputs.geometry, command) }
    }

    /// Enqueues a twin with other by-value arguments or another global size, and perhaps another record.
    ///
    /// # Safety
    /// As [`repeat`](Self::repeat), for a change of values. If there is no `record`, the last is alive.
    #[inline]
    pub unsafe fn repeat_guarded(
        &mut self,
        inputs: &Inputs,
        difference: Difference,
        record: Option<FaultRecord<'_>>,
        command: driver::EnqueueArgs<'_>,
    ) -> Result<()> {
        if let Some(record) = record {
            self.is_known = false;
            if let Some(vector) = self.vectors.last_mut()
                && vector.note_record(Some(record))
            {
                vector.set(&mut self.kernel)?;
            }
            self.set_record(record, true)?;
        }
        // SAFETY: the caller's promise.
        unsafe { self.repeat(inputs, (Change::Values, difference), command) }
    }

    #[inline(always)]
    fn set_grid(&mut self, geometry: &Geometry, is_known: bool) -> Result<()> {
        let Some((index, last)) = &mut self.grid else {
            return Ok(());
        };
        if is_known && *last == geometry.mask {
            return Ok(());
        }
        *last = geometry.mask;
        // SAFETY: the back end declared this parameter for the grid.
        unsafe { self.kernel.set_value(*index, last, size_of_val(last)) }
    }

    #[inline(always)]
    fn set_record(&mut self, record: FaultRecord<'_>, is_known: bool) -> Result<()> {
        for (index, slot, last) in &mut self.for_faults {
            let (now, object) = match slot {
                Slot::Faults => (record.id(), Some(record.mem().raw())),
                Slot::FaultFlag => {
                    let flag = record.take_flag();
                    let (id, mem) = flag.map_or((0, null_mut()), |(id, mem)| (id, mem.raw()));
                    (id, Some(mem))
                }
                _ => (record.offset() as u64, None),
            };
            if replace(last, now) != now || !is_known {
                // SAFETY: the back end declared this parameter for this slot, and the record is alive.
                unsafe {
                    match object {
                        Some(object) => self.kernel.set_object(*index, Object(object)),
                        None => self.kernel.set_value(*index, &[now], size_of::<u64>()),
                    }
                }?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// The objects in `inputs` are alive, and their parameters have accepted them.
    #[inline(always)]
    unsafe fn set_objects(&mut self, inputs: &Inputs, is_known: bool) -> Result<()> {
        for passed in &mut self.objects {
            let bound = &inputs.bound[passed.position];
            if replace(&mut passed.last, bound.id) != bound.id || !is_known {
                // SAFETY: the caller's promise.
                unsafe { self.kernel.set_object(passed.index, bound.object) }?;
            }
        }
        Ok(())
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
        let sizes = |[x, y, z]: [u64; 3]| [x as usize, y as usize, z as usize];
        let sizes = [sizes(geometry.padded), sizes(geometry.local)];
        // SAFETY: the caller's promise.
        unsafe { self.kernel.enqueue(command, geometry.dimensions, sizes) }
    }
}
