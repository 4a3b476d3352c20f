//! Page-locked host memory, which a GPU reads and writes directly.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};
use std::sync::{Arc, Mutex, Weak};
use std::{fmt, slice};

use super::element_size;
use crate::driver::{self, CommandQueue, Mem};
use crate::range::contains;
use crate::sync::lock;
use crate::{Device, DeviceKind, Element, Result};

/// A host array that transfers at the full speed of the bus, made by
/// [`Queue::pinned`](crate::Queue::pinned). It derefs to `[T]`.
///
/// Making one is slow, and it takes memory that the system cannot page out: keep a few, and reuse
/// them.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let mut host = gpu.pinned::<f32>(1024)?;
/// host.fill(2.0);
/// let x = gpu.upload(&host)?;
/// gpu.read(&x, &mut host)?;
/// # Ok::<(), clasp::Error>(())
/// ```
pub struct Pinned<T> {
    block: PinnedBlock,
    /// From the start of the block to the first aligned address.
    offset: usize,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Pinned<T> {
    /// `len` elements whose bytes are all zero.
    pub(crate) fn zeros(device: &Device, len: usize) -> Result<Self> {
        let bytes = device.allocation_size(len, element_size::<T>())?;
        let block = PinnedBlock::new(device, bytes + align_of::<T>())?;
        let offset = block.address.addr().wrapping_neg() % align_of::<T>();
        // SAFETY: the block has room for the elements after the offset.
        unsafe { block.address.add(offset).write_bytes(0, bytes) };
        Ok(Self {
            block,
            offset,
            len,
            element: PhantomData,
        })
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the block holds `len` aligned elements at the offset, and any bytes are valid.
        unsafe { slice::from_raw_parts(self.block.address.add(self.offset).cast(), self.len) }
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`; and this value owns the block.
        unsafe { slice::from_raw_parts_mut(self.block.address.add(self.offset).cast(), self.len) }
    }
}

impl<T> AsRef<[T]> for Pinned<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> AsMut<[T]> for Pinned<T> {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T: fmt::Debug> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// Uninitialised pinned bytes: a host buffer of the driver's that stays mapped.
pub(crate) struct PinnedBlock {
    address: *mut u8,
    mem: Mem,
    registry: Arc<Registry>,
}

// SAFETY: the block owns the bytes at `address`, which belong to no thread.
unsafe impl Send for PinnedBlock {}
// SAFETY: a shared block gives out only the address.
unsafe impl Sync for PinnedBlock {}

/// What a device's pinned blocks share, while there are any.
struct Registry {
    /// Mapping on a queue of its own never waits for the program's work.
    queue: CommandQueue,
    addresses: Mutex<Vec<Range<usize>>>,
}

/// Knows which host memory is pinned for a device.
#[derive(Default)]
pub(crate) struct PinnedMemory(Mutex<Weak<Registry>>);

impl PinnedMemory {
    pub(crate) fn holds(&self, addresses: Range<usize>) -> bool {
        let registry = lock(&self.0).upgrade();
        registry.is_some_and(|registry| {
            lock(&registry.addresses)
                .iter()
                .any(|block| contains(block, &addresses))
        })
    }

    fn registry(&self, device: &Device) -> Result<Arc<Registry>> {
        let mut shared = lock(&self.0);
        if let Some(registry) = shared.upgrade() {
            return Ok(registry);
        }
        let queue = device.command_queue(false)?;
        let registry = Arc::new(Registry {
            queue,
            addresses: Mutex::default(),
        });
        *shared = Arc::downgrade(&registry);
        Ok(registry)
    }
}

impl PinnedBlock {
    pub(crate) fn new(device: &Device, bytes: usize) -> Result<Self> {
        Self::of(device, Mem::pinned(device.context()?, bytes)?, bytes)
    }

    /// A block that kernels write in place, if the device has such memory.
    pub(crate) fn for_kernels(device: &Device, bytes: usize) -> Result<Option<Self>> {
        let (info, context) = (device.info(), device.context()?);
        let mem = match info.kind {
            _ if !device.quirks().compiler.reaches_host_memory => None,
            DeviceKind::Cpu => Some(Mem::pinned(context, bytes)?),
            _ if !info.supports("cl_nv_create_buffer") => None,
            // SAFETY: the device has the extension.
            _ => unsafe { Mem::located_on_host(context, device.handle(), bytes) }?,
        };
        mem.map(|mem| Self::of(device, mem, bytes)).transpose()
    }

    fn of(device: &Device, mem: Mem, bytes: usize) -> Result<Self> {
        let registry = device.state().pinned.registry(device)?;
        let address = registry.queue.slot().map(&mem, 0..bytes, true)?;
        lock(&registry.addresses).push(address.addr()..address.addr() + bytes);
        Ok(Self {
            address,
            mem,
            registry,
        })
    }

    pub(crate) fn mem(&self) -> &Mem {
        &self.mem
    }

    pub(crate) fn address(&self) -> *mut u8 {
        self.address
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        let Registry { queue, addresses } = &*self.registry;
        lock(addresses).retain(|block| block.start != self.address.addr());
        // SAFETY: the address came from mapping this buffer, and dies with the block.
        let unmapped = unsafe { queue.slot().unmap(&self.mem, self.address) };
        driver::log_failure(unmapped.and_then(|()| queue.finish()));
    }
}
