//! One buffer or image on a device, without its type.

use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::order::Order;
use super::pool::Block;
use super::region::{Region, Sharing};
use crate::driver::{CommandQueue, Mem};
use crate::fault::Marks;
use crate::sync::unique_id;
use crate::{Device, Result};

pub(crate) struct Allocation {
    block: ManuallyDrop<Block>,
    pub(super) id: u64,
    pub(super) device: Device,
    pub(crate) marks: Arc<Marks>,
    reusable: AtomicBool,
}

impl Allocation {
    /// An uninitialised buffer for `queue`, from the pool if it has one.
    pub(crate) fn buffer(device: &Device, queue: &Arc<CommandQueue>, bytes: usize) -> Result<Self> {
        // OpenCL has no empty buffers.
        let bytes = bytes.max(1);
        let mem = match device.state().pool.take(bytes, queue) {
            Some(mem) => mem,
            None => Mem::buffer(device.context()?, bytes)?,
        };
        let mut allocation = Self::new(device, queue, mem, bytes);
        *allocation.reusable.get_mut() = true;
        Ok(allocation)
    }

    /// Memory that no queue but `queue` has work on. It will not go to the pool.
    pub(crate) fn new(device: &Device, queue: &Arc<CommandQueue>, mem: Mem, bytes: usize) -> Self {
        let order = Order::new(queue);
        Self {
            block: ManuallyDrop::new(Block { mem, bytes, order }),
            id: unique_id(),
            device: device.clone(),
            marks: Arc::default(),
            reusable: AtomicBool::new(false),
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
        // SAFETY: the block is not used again.
        let block = unsafe { ManuallyDrop::take(&mut self.block) };
        if *self.reusable.get_mut() {
            self.device.state().pool.put(block);
        }
    }
}
