//! One buffer or image on a device, without its type.

use std::mem::ManuallyDrop;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, RwLock, Weak};

use super::order::Order;
use super::pool::Block;
use super::region::{Region, Sharing};
use crate::driver::{self, CommandQueue, Mem, Pixels, Place};
use crate::fault::Marks;
use crate::sync::unique_id;
use crate::{Device, Result};

pub(crate) struct Allocation {
    block: ManuallyDrop<Block>,
    pub(super) id: u64,
    pub(super) device: Device,
    pub(crate) form: Form,
    pub(crate) marks: Marks,
    /// Each mapping holds this for reading, against a writer that has no borrow.
    pub(crate) mappings: RwLock<()>,
    /// For those who must find it again after their borrow has ended.
    pub(crate) itself: Weak<Allocation>,
    reusable: AtomicBool,
}

/// How transfers reach an allocation's bytes.
pub(crate) enum Form {
    Buffer,
    /// An image of this size.
    Image([usize; 3]),
    /// A 1-D buffer image, over this buffer. Transfers go to that, not to the image: with the
    /// image, PoCL crashes and Rusticl copies too little.
    ImageOver(Mem),
}

impl Allocation {
    /// An uninitialised buffer for `queue`, from the pool if it has one.
    pub(crate) fn buffer(
        device: &Device,
        queue: &Arc<CommandQueue>,
        bytes: usize,
    ) -> Result<Arc<Self>> {
        Self::pooled(device, queue, bytes)?.map_or_else(
            || {
                Ok(Self::reusable(
                    device,
                    queue,
                    device.buffer(bytes.max(1))?,
                    bytes,
                ))
            },
            Ok,
        )
    }

    /// A dropped buffer of this size, with what it held, if the pool has one for `queue`.
    pub(crate) fn pooled(
        device: &Device,
        queue: &Arc<CommandQueue>,
        bytes: usize,
    ) -> Result<Option<Arc<Self>>> {
        driver::check_process()?;
        let mem = device.state().pool.take(bytes.max(1), queue);
        Ok(mem.map(|mem| Self::reusable(device, queue, mem, bytes)))
    }

    fn reusable(device: &Device, queue: &Arc<CommandQueue>, mem: Mem, bytes: usize) -> Arc<Self> {
        // OpenCL has no empty buffers.
        let allocation = Self::new(device, queue, mem, bytes.max(1), Form::Buffer);
        allocation.reusable.store(true, Ordering::Relaxed);
        allocation
    }

    /// Memory that no queue but `queue` has work on. It will not go to the pool.
    pub(crate) fn new(
        device: &Device,
        queue: &Arc<CommandQueue>,
        mem: Mem,
        bytes: usize,
        form: Form,
    ) -> Arc<Self> {
        let order = Order::new(queue);
        Arc::new_cyclic(|itself| Self {
            block: ManuallyDrop::new(Block { mem, bytes, order }),
            id: unique_id(),
            device: device.clone(),
            form,
            marks: Marks::default(),
            mappings: RwLock::default(),
            itself: itself.clone(),
            reusable: AtomicBool::new(false),
        })
    }

    /// Where a transfer finds `bytes`, which for an image must be all of it.
    pub(crate) fn place(&self, bytes: Range<usize>) -> Place<'_> {
        match self.form {
            Form::Buffer => Place::Buffer(self.mem(), bytes),
            Form::Image(size) => Place::Image(
                self.mem(),
                Pixels {
                    origin: [0; 3],
                    size,
                },
            ),
            Form::ImageOver(ref buffer) => Place::Buffer(buffer, bytes),
        }
    }

    #[inline]
    pub(crate) fn mem(&self) -> &Mem {
        &self.block.mem
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.block.bytes
    }

    #[inline]
    pub(crate) fn order(&self) -> &Order {
        &self.block.order
    }

    /// The first `bytes` bytes.
    #[inline]
    pub(crate) fn prefix(&self, bytes: usize) -> Region<'_> {
        Region {
            allocation: self,
            offset: 0,
            bytes,
            sharing: Sharing::Exclusive,
        }
    }

    /// For memory that other code may hold on to, or that the device may have failed to provide.
    pub(crate) fn never_reuse(&self) {
        self.reusable.store(false, Ordering::Relaxed);
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // A forked child could hang on a lock, and cannot release anything.
        if driver::check_process().is_err() {
            return;
        }
        // For a kernel in flight, PoCL keeps only the buffer of such an image, yet reads the image.
        if matches!(self.form, Form::ImageOver(_)) {
            self.order().finish();
        }
        // SAFETY: the block is not used again.
        let block = unsafe { ManuallyDrop::take(&mut self.block) };
        if *self.reusable.get_mut() {
            self.device.state().pool.put(block);
        }
    }
}
