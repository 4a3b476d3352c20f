//! Devices, and the state that all their queues share.

mod info;
mod quirks;
mod select;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock};

pub use info::{DeviceInfo, DeviceKind, ImageLimits, Version};
pub(crate) use quirks::Quirks;

use crate::driver::{
    self, CommandQueue, Context, DeviceId, Mem, RawQueue, RawSampler, SamplerMode,
};
use crate::memory::{PinnedMemory, Pool, Staging};
use crate::program::embedded::Programs;
use crate::sync::{lock, unique_id};
use crate::{Error, Result};

/// A GPU, CPU or accelerator. All its queues share its buffers and programs.
///
/// Clones are cheap, and equal.
///
/// ```
/// for device in clasp::Device::all()? {
///     println!("{device}: {} compute units", device.info().compute_units);
/// }
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<DeviceState>);

/// Nothing in here may hold a [`Device`], or an adopted context would never be freed.
pub(crate) struct DeviceState {
    id: u64,
    handle: DeviceId,
    info: DeviceInfo,
    quirks: Quirks,
    pub(crate) pool: Pool,
    pub(crate) programs: Programs,
    /// The sanitizer's program that turns findings into faults, once a launch has needed it.
    pub(crate) collector: OnceLock<driver::program::Program>,
    pub(crate) pinned: PinnedMemory,
    pub(crate) staging: Option<Staging>,
    /// One of each mode, kept for good: PoCL does not keep those of a kernel in flight.
    samplers: Mutex<Vec<(SamplerMode, Arc<RawSampler>)>>,
    /// Whether its events tell when their commands ran, once that has been tried.
    pub(crate) keeps_times: OnceLock<bool>,
    /// Made at first use: listing devices must not claim memory on each of them.
    context: OnceLock<Context>,
}

impl Device {
    fn new(handle: DeviceId) -> Result<Self> {
        let mut info = DeviceInfo::query(handle)?;
        let quirks = Quirks::of(&info);
        info.starts_groups_in_order = quirks.starts_groups_in_order;
        info.most_loop_rounds = quirks.compiler.most_loop_rounds;
        if quirks.overstates_alignment {
            info.buffer_alignment = info.buffer_alignment.min(align_of::<crate::Long16>());
        }
        if quirks.runs_kernels_in_waits {
            driver::wait_on_large_stacks();
        }
        if quirks.not_thread_safe {
            driver::serialize_calls();
        }
        Ok(Self(Arc::new(DeviceState {
            id: unique_id(),
            handle,
            pool: Pool::new(usize::try_from(info.global_memory / 8).unwrap_or(usize::MAX)),
            pinned: PinnedMemory::default(),
            staging: Staging::new(&info),
            info,
            quirks,
            programs: Programs::default(),
            collector: OnceLock::new(),
            samplers: Mutex::default(),
            keeps_times: OnceLock::new(),
            context: OnceLock::new(),
        })))
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.0.info.name
    }

    /// The device's abilities and limits.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// How many bytes of dropped buffers are kept for reuse.
    pub fn pooled_bytes(&self) -> usize {
        self.0.pool.bytes()
    }

    /// Caps the bytes of dropped buffers that are kept for reuse; 0 turns reuse off. The cap starts
    /// at an eighth of the device's memory.
    pub fn set_pool_limit(&self, bytes: usize) {
        self.0.pool.set_limit(bytes);
    }

    /// Gives the memory that is kept for reuse back to the driver.
    pub fn trim(&self) {
        self.0.pool.clear();
        self.0.staging.iter().for_each(Staging::clear);
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.0.id
    }

    #[inline]
    pub(crate) fn quirks(&self) -> &Quirks {
        &self.0.quirks
    }

    /// A new queue of the driver's. The events of a `timed` one tell when their commands ran.
    pub(crate) fn command_queue(&self, timed: bool) -> Result<CommandQueue> {
        let raw = RawQueue::new(self.context()?, self.handle(), timed)?;
        Ok(CommandQueue::new(raw, *self.quirks()))
    }

    /// An uninitialised buffer of the driver's.
    pub(crate) fn buffer(&self, bytes: usize) -> Result<Mem> {
        Mem::buffer(self.context()?, bytes, self.quirks())
    }

    pub(crate) fn handle(&self) -> DeviceId {
        self.0.handle
    }

    #[inline]
    pub(crate) fn state(&self) -> &DeviceState {
        &self.0
    }

    pub(crate) fn sampler(&self, mode: SamplerMode) -> Result<Arc<RawSampler>> {
        let mut samplers = lock(&self.0.samplers);
        if let Some((_, sampler)) = samplers.iter().find(|(known, _)| *known == mode) {
            return Ok(sampler.clone());
        }
        let sampler = Arc::new(RawSampler::new(self.context()?, mode)?);
        samplers.push((mode, sampler.clone()));
        Ok(sampler)
    }

    /// The size of `len` elements, if one allocation can hold them.
    pub(crate) fn allocation_size(&self, len: usize, element_bytes: usize) -> Result<usize> {
        let limit = self.info().max_allocation.min(isize::MAX as u64);
        let bytes = len
            .checked_mul(element_bytes)
            .filter(|&bytes| bytes as u64 <= limit);
        bytes.ok_or_else(|| Error::TooLarge {
            len,
            element_bytes,
            limit,
            device: self.name().to_owned(),
        })
    }

    pub(crate) fn context(&self) -> Result<&Context> {
        // One at a time: a context is costly, and drivers initialise themselves in the first.
        static CREATING: Mutex<()> = Mutex::new(());
        driver::check_process()?;
        if let Some(context) = self.0.context.get() {
            return Ok(context);
        }
        let _creating = lock(&CREATING);
        if let Some(context) = self.0.context.get() {
            return Ok(context);
        }
        let context = Context::new(self.0.handle)?;
        Ok(self.0.context.get_or_init(|| context))
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

/// The device's name and its platform's.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name(), self.info().platform)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}
