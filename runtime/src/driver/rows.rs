//! Rectangular transfers.

use std::ptr;

use ocl::ffi;

use super::{Blocking, EnqueueArgs, Mem, call};
use crate::Result;

/// Equally spaced runs of bytes in a buffer, and their place in host memory.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    pub(crate) start: usize,
    pub(crate) width: usize,
    pub(crate) count: usize,
    pub(crate) pitch: usize,
    host_start: usize,
    host_pitch: usize,
}

impl Rows {
    /// `count` rows, `pitch` bytes apart in a buffer and tightly packed on the host.
    pub(crate) fn new(start: usize, width: usize, count: usize, pitch: usize) -> Self {
        Self {
            start,
            width,
            count,
            pitch,
            host_start: 0,
            host_pitch: width,
        }
    }

    /// These rows of a buffer of `capacity` bytes, in pieces that every driver takes.
    ///
    /// NVIDIA's sees a buffer as whole rows from its first byte, which the rows of a view need not
    /// line up with. So no piece crosses the end of such a row, or needs one past the buffer's end.
    pub(crate) fn pieces(self, capacity: usize) -> impl Iterator<Item = Self> {
        let all @ Self {
            start,
            width,
            count,
            pitch,
            ..
        } = self;
        let whole = count.min((capacity - start) / pitch);
        let left = width.min(pitch - start % pitch);
        let pieces = [
            Self {
                width: left,
                count: whole,
                ..all
            },
            Self {
                start: start + left,
                width: width - left,
                count: whole,
                host_start: left,
                ..all
            },
            Self {
                start: start + whole * pitch,
                count: count - whole,
                host_start: whole * width,
                ..all
            },
        ];
        pieces.into_iter().filter(|piece| piece.bytes() > 0)
    }

    pub(crate) fn bytes(self) -> usize {
        self.width * self.count
    }

    fn origin_and_size(self) -> ([usize; 3], [usize; 3]) {
        (
            [self.start % self.pitch, self.start / self.pitch, 0],
            [self.width, self.count, 1],
        )
    }
}

impl EnqueueArgs<'_> {
    /// # Safety
    /// `to` has room for the rectangle that `rows` is a piece of. The call blocks.
    pub(crate) unsafe fn read_rows(self, from: &Mem, rows: Rows, to: *mut u8) -> Result<()> {
        let (origin, size) = rows.origin_and_size();
        // SAFETY: the caller vouches for `to`.
        unsafe {
            let to = to.add(rows.host_start);
            if rows.count == 1 {
                return self.read(from, rows.start..rows.start + rows.width, to, Blocking::Yes);
            }
            self.block(|slot| {
                call!(clEnqueueReadBufferRect(
                    slot.queue(),
                    from.0,
                    ffi::CL_TRUE,
                    origin.as_ptr(),
                    [0; 3].as_ptr(),
                    size.as_ptr(),
                    rows.pitch,
                    0,
                    rows.host_pitch,
                    0,
                    to.cast(),
                    0,
                    ptr::null(),
                    slot.event()
                ))
            })
        }
    }

    /// # Safety
    /// `from` holds the rectangle that `rows` is a piece of. The call blocks.
    pub(crate) unsafe fn write_rows(self, to: &Mem, rows: Rows, from: *const u8) -> Result<()> {
        let (origin, size) = rows.origin_and_size();
        // SAFETY: the caller vouches for `from`.
        unsafe {
            let from = from.add(rows.host_start);
            if rows.count == 1 {
                return self.write(to, rows.start..rows.start + rows.width, from, Blocking::Yes);
            }
            self.block(|slot| {
                call!(clEnqueueWriteBufferRect(
                    slot.queue(),
                    to.0,
                    ffi::CL_TRUE,
                    origin.as_ptr(),
                    [0; 3].as_ptr(),
                    size.as_ptr(),
                    rows.pitch,
                    0,
                    rows.host_pitch,
                    0,
                    from.cast(),
                    0,
                    ptr::null(),
                    slot.event()
                ))
            })
        }
    }
}
