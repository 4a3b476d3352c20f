//! Host memory through which a queue learns of faults sooner than by reading a page's records.
//!
//! A read of the records costs as much as the program's own read that waits for them. So a launch
//! also gets a *flag* in the host's memory, which any fault raises for good. While that is down,
//! no launch that had it and has ended has faulted.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::page::PAGE_BYTES;
use crate::driver::{CommandQueue, Mem};
use crate::memory::PinnedBlock;
use crate::sync::unique_id;
use crate::{Device, Result};

/// The value of a flag that is down. The device writes it, so the flag of a driver that works on
/// a copy of the memory is never seen to be down.
const DOWN: u32 = 0x600D_F1A6;

/// The flag slows a launch on a GPU by a fiftieth, so only this many get it after each wait.
const LAUNCHES_PER_WAIT: u32 = 32;

/// More than the pages that a queue keeps in flight.
const PINNED_PAGES: u32 = 12;

pub(super) struct HostMemory {
    /// Unlike the handle of the flag's buffer, it is never reused.
    pub id: u64,
    flag: PinnedBlock,
    /// How many more launches get the flag.
    launches_left: AtomicU32,
    pages: PinnedBlock,
    /// One bit for each of the pages that is in use.
    busy_pages: AtomicU32,
}

impl HostMemory {
    /// `None` if the device's kernels cannot write to the host's memory.
    pub fn new(device: &Device, queue: &CommandQueue) -> Result<Option<Self>> {
        let Some(flag) = PinnedBlock::for_kernels(device, size_of_val(&DOWN))? else {
            return Ok(None);
        };
        let pages = PinnedBlock::new(device, PINNED_PAGES as usize * PAGE_BYTES)?;
        // SAFETY: the block has these bytes, and no command uses it yet.
        unsafe { flag.address().write_bytes(0, size_of_val(&DOWN)) };
        (queue.slot()).fill(flag.mem(), 0..size_of_val(&DOWN), &DOWN)?;
        Ok(Some(Self {
            id: unique_id(),
            flag,
            launches_left: AtomicU32::new(LAUNCHES_PER_WAIT),
            pages,
            busy_pages: AtomicU32::new(0),
        }))
    }

    /// The flag, if one more launch is to have it.
    #[inline]
    pub fn flag_for_launch(&self) -> Option<&Mem> {
        let left = self.launches_left.load(Ordering::Relaxed).checked_sub(1)?;
        self.launches_left.store(left, Ordering::Relaxed);
        Some(self.flag.mem())
    }

    /// Notes that the program waits for launches, so that the next ones get the flag.
    pub fn note_wait(&self) {
        (self.launches_left).store(LAUNCHES_PER_WAIT, Ordering::Relaxed);
    }

    pub fn is_flag_down(&self) -> bool {
        // SAFETY: the block is aligned and has this word, which only the device writes by now.
        unsafe { AtomicU32::from_ptr(self.flag.address().cast()) }.load(Ordering::Acquire) == DOWN
    }

    /// Room for the records of a page, if any is free. NVIDIA's driver makes a read into ordinary
    /// memory wait for all earlier commands, even one that is not to block.
    pub fn pinned_page(self: &Arc<Self>) -> Option<PinnedPage> {
        let take = |busy: u32| (busy.trailing_ones() < PINNED_PAGES).then(|| busy | (busy + 1));
        let busy = (self.busy_pages).fetch_update(Ordering::Acquire, Ordering::Relaxed, take);
        Some(PinnedPage {
            index: busy.ok()?.trailing_ones(),
            memory: self.clone(),
        })
    }
}

pub(super) struct PinnedPage {
    memory: Arc<HostMemory>,
    index: u32,
}

impl PinnedPage {
    /// The start of [`PAGE_BYTES`] bytes that are this value's own.
    pub fn address(&self) -> *mut u8 {
        (self.memory.pages.address()).wrapping_add(self.index as usize * PAGE_BYTES)
    }
}

impl Drop for PinnedPage {
    fn drop(&mut self) {
        (self.memory.busy_pages).fetch_and(!(1 << self.index), Ordering::Release);
    }
}
