//! Copies and fills, which the host does not wait for.

use std::iter::once;
use std::ops::Range;

use super::check_lengths;
use crate::memory::Region;
use crate::profile::Label;
use crate::{Buffer, Element, Queue, Result, Slice};

/// The longest pattern that OpenCL fills with.
const MAX_PATTERN: usize = 128;
/// NVIDIA's fill counts in 32 bits, and beyond that silently leaves memory as it was.
const MAX_FILL_END: usize = i32::MAX as usize;
/// The most that is held on the way, where an operation goes through other memory.
const PIECE_BYTES: usize = 64 << 20;

impl Queue {
    /// Copies `from` over a slice of the same length on the same device. The two may overlap.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`](crate::Error::LengthMismatch) if the lengths differ.
    pub fn copy<T: Element>(&self, from: &Slice<T>, to: &mut Slice<T>) -> Result<()> {
        check_lengths("copy", from.len(), to.len())?;
        let (from, to) = (from.region(), to.region());
        if from.overlaps(to) {
            let between =
                self.allocate_bytes(from.bytes(), &mut |new| self.copy_region(from, new))?;
            return self.copy_region(between.prefix(from.bytes()), to);
        }
        self.copy_region(from, to)
    }

    /// A new buffer with the elements of `from`.
    pub fn duplicate<T: Element>(&self, from: &Slice<T>) -> Result<Buffer<T>> {
        self.allocate(from.len(), &mut |new| self.copy_region(from.region(), new))
    }

    /// Copies `from`, on any device, over a slice of the same length on this queue's device.
    ///
    /// Between two devices the data passes through the host, which waits for the work on `from`.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`](crate::Error::LengthMismatch) if the lengths differ.
    pub fn copy_across<T: Element>(&self, from: &Slice<T>, to: &mut Slice<T>) -> Result<()> {
        if from.device() == self.device() {
            return self.copy(from, to);
        }
        check_lengths("copy_across", from.len(), to.len())?;
        self.copy_through_host(from.region(), to.region())
    }

    /// Sets every element of `to` to `value`.
    pub fn fill<T: Element>(&self, to: &mut Slice<T>, value: T) -> Result<()> {
        let (to, size) = (to.region(), size_of::<T>());
        if to.bytes() == 0
            || (size.is_power_of_two() && size <= MAX_PATTERN && to.offset() % size == 0)
        {
            return self.fill_pattern(to, &value);
        }
        if to.allocation.marks.is_empty() {
            return self.fill_by_doubling(to, value);
        }
        // Doubling in place would copy a fault that stays on the first element to all the others.
        let bytes = to.bytes().min(PIECE_BYTES.next_multiple_of(size));
        self.fill_from_new(to, bytes, &mut |new| self.fill_by_doubling(new, value))
    }

    /// For a pattern that the driver does not take: writes one element, and doubles what is there.
    fn fill_by_doubling<T: Element>(&self, to: Region<'_>, value: T) -> Result<()> {
        self.write_region(to, &[value])?;
        let mut filled = size_of::<T>();
        while filled < to.bytes() {
            let more = filled.min(to.bytes() - filled);
            self.copy_region(to.part(0..more), to.part(filled..filled + more))?;
            filled += more;
        }
        Ok(())
    }

    pub(crate) fn zero(&self, to: Region<'_>) -> Result<()> {
        // CPU drivers store one pattern at a time, so take a long one.
        let size = 1 << (to.offset() | to.bytes() | 16).trailing_zeros();
        self.fill_pattern(to, &[0_u8; 16][..size])
    }

    fn fill_pattern<T: ?Sized>(&self, to: Region<'_>, pattern: &T) -> Result<()> {
        if to.bytes() == 0 {
            return self.check_device(to);
        }
        if to.range().end > MAX_FILL_END {
            let bytes = to.bytes().min(PIECE_BYTES);
            return self.fill_from_new(to, bytes, &mut |new| self.fill_pattern(new, pattern));
        }
        let label = Label::Transfer("fill", to.bytes());
        self.submit(label, once(to.write()), |slot| {
            slot.fill(to.mem(), to.range(), pattern)
        })
    }

    /// Lets `fill` fill a new buffer of this many bytes, and repeats that over `to`.
    fn fill_from_new(
        &self,
        to: Region<'_>,
        bytes: usize,
        fill: &mut dyn FnMut(Region<'_>) -> Result<()>,
    ) -> Result<()> {
        let filled = self.allocate_bytes(bytes, fill)?;
        pieces(to, bytes)
            .try_for_each(|piece| self.copy_region(filled.prefix(piece.len()), to.part(piece)))
    }

    pub(crate) fn copy_region(&self, from: Region<'_>, to: Region<'_>) -> Result<()> {
        self.check_device(from).and(self.check_device(to))?;
        if from.bytes() == 0 {
            return Ok(());
        }
        let label = Label::Transfer("copy", from.bytes());
        let copied = self.submit(label, [from.copied(), to.write()].into_iter(), |slot| {
            slot.copy(from.mem(), from.range(), to.mem(), to.offset())
        });
        // Also after an error, which may have come once the copy was on its way.
        to.inherit_faults(from);
        copied
    }

    fn copy_through_host(&self, from: Region<'_>, to: Region<'_>) -> Result<()> {
        self.check_device(to)?;
        let source = Queue::on(from.device())?;
        pieces(from, PIECE_BYTES).try_for_each(|part| {
            let (from, to) = (from.part(part.clone()), to.part(part));
            let written = self.write_region(to, &source.fetch::<u8>(from)?);
            to.inherit_faults(from);
            written
        })
    }
}

fn pieces(region: Region<'_>, bytes: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = (0..region.bytes()).step_by(bytes);
    starts.map(move |start| start..region.bytes().min(start + bytes))
}
