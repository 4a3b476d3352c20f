//! A slice or an image without its type: all that a command needs to know.

use std::ops::Range;
use std::ptr;

use super::Allocation;
use crate::Device;
use crate::driver::Mem;
use crate::range::overlap;

/// A range of bytes within an allocation.
#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    pub(crate) allocation: &'a Allocation,
    pub(super) offset: usize,
    pub(super) bytes: usize,
    pub(super) sharing: Sharing,
}

/// Whether another view may write a region's bytes while it is borrowed.
///
/// It fills a word: copying a region's padding stalled the processor on the launch path.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
pub(super) enum Sharing {
    Exclusive,
    Aliased,
}

impl<'a> Region<'a> {
    #[inline]
    pub(crate) fn mem(self) -> &'a Mem {
        self.allocation.mem()
    }

    #[inline]
    pub(crate) fn raw(self) -> ocl::ffi::cl_mem {
        self.mem().raw()
    }

    /// Identifies the allocation. Unlike its handle, it is never reused.
    #[inline]
    pub(crate) fn id(self) -> u64 {
        self.allocation.id
    }

    #[inline]
    pub(crate) fn device(self) -> &'a Device {
        &self.allocation.device
    }

    #[inline]
    pub(crate) fn is_aliased(self) -> bool {
        self.sharing == Sharing::Aliased
    }

    #[inline]
    pub(crate) fn offset(self) -> usize {
        self.offset
    }

    #[inline]
    pub(crate) fn bytes(self) -> usize {
        self.bytes
    }

    /// The size of the whole allocation.
    #[inline]
    pub(crate) fn capacity(self) -> usize {
        self.allocation.bytes()
    }

    /// Where the region lies in its allocation.
    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.offset..self.offset + self.bytes
    }

    /// The part at `bytes`, counted from the start of this region.
    #[inline]
    pub(crate) fn part(self, bytes: Range<usize>) -> Self {
        assert!(bytes.start <= bytes.end && bytes.end <= self.bytes);
        Self {
            offset: self.offset + bytes.start,
            bytes: bytes.len(),
            ..self
        }
    }

    #[inline]
    pub(crate) fn overlaps(self, other: Region<'_>) -> bool {
        ptr::eq(self.allocation, other.allocation) && overlap(&self.range(), &other.range())
    }

    /// After a copy: makes each byte depend on the faults of the byte of `from` that it came from.
    pub(crate) fn inherit_faults(self, from: Region<'_>) {
        for (bytes, taint) in from.allocation.marks.parts(&from.range()) {
            let part = self.part(bytes.start - from.offset..bytes.end - from.offset);
            self.allocation.marks.write(&part.range(), false, &taint);
        }
    }
}
