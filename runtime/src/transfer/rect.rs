//! Transfers of a rectangle within a row-major matrix.

use std::iter::once;
use std::ops::Range;

use super::check_lengths;
use crate::driver::Rows;
use crate::memory::{Region, Strided};
use crate::profile::Label;
use crate::{Element, Error, Queue, Result, Slice};

/// A rectangle of elements within a slice that holds a matrix row after row.
///
/// ```
/// use clasp::{Queue, Rect};
///
/// let gpu = Queue::new()?;
/// let matrix = gpu.upload(&[1, 2, 3, 4, 5, 6, 7, 8, 9])?;
/// let mut corner = [0; 4];
/// gpu.read_rect(&matrix, Rect::new(1..3, 0..2, 3), &mut corner)?;
/// assert_eq!(corner, [2, 3, 5, 6]);
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    columns: Range<usize>,
    rows: Range<usize>,
    row_len: usize,
}

impl Rect {
    /// These columns of these rows, in a matrix whose rows have `row_len` elements.
    pub const fn new(columns: Range<usize>, rows: Range<usize>, row_len: usize) -> Self {
        Self {
            columns,
            rows,
            row_len,
        }
    }

    /// The number of elements, if the rectangle lies within `len` of them.
    fn len_within(&self, operation: &'static str, len: usize) -> Result<usize> {
        let Self {
            columns,
            rows,
            row_len,
        } = self;
        let whole_rows = len.checked_div(*row_len).unwrap_or(0);
        let fits = |range: &Range<usize>, size| range.start <= range.end && range.end <= size;
        if fits(columns, *row_len) && fits(rows, whole_rows) {
            return Ok(columns.len() * rows.len());
        }
        let reason = format!(
            "columns {columns:?} of rows {rows:?} do not lie within a slice of {len} elements, \
             which holds {whole_rows} rows of {row_len}"
        );
        Err(Error::invalid(operation, reason))
    }

    /// Of a rectangle that is within `matrix` and not empty: the part from its first byte to its
    /// last, and its rows.
    fn locate<'a, T>(&self, matrix: &'a Slice<T>) -> (Region<'a>, Rows) {
        let size = size_of::<T>();
        let (width, count, pitch) = (
            self.columns.len() * size,
            self.rows.len(),
            self.row_len * size,
        );
        let first = self.rows.start * pitch + self.columns.start * size;
        let span = matrix
            .region()
            .part(first..first + (count - 1) * pitch + width);
        (span, Rows::new(span.offset(), width, count, pitch))
    }
}

impl From<Rows> for Strided {
    fn from(rows: Rows) -> Self {
        Strided {
            start: rows.start,
            width: rows.width,
            counts: [rows.count, 1],
            pitches: [rows.pitch, 0],
        }
    }
}

impl Queue {
    /// Waits for the work on `from`, and copies a rectangle of it to `to`, row after row.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the rectangle does not lie within the slice, and
    /// [`Error::LengthMismatch`] if the host slice is not as long as the rectangle.
    pub fn read_rect<T: Element>(&self, from: &Slice<T>, rect: Rect, to: &mut [T]) -> Result<()> {
        check_lengths(
            "read_rect",
            rect.len_within("read_rect", from.len())?,
            to.len(),
        )?;
        if to.is_empty() {
            return Ok(());
        }
        let (from, all) = rect.locate(from);
        let read = |rows: Rows| {
            // SAFETY: `to` is as large as the rectangle, and any bytes are valid elements.
            self.submit(
                Label::Transfer("read_rect", rows.bytes()),
                once(from.copied()),
                |slot| unsafe { slot.read_rows(from.mem(), rows, to.as_mut_ptr().cast()) },
            )
        };
        self.reporting_faults(from.read().only(&all.into()), || {
            all.pieces(from.capacity()).try_for_each(read)
        })
    }

    /// Copies `from`, row after row, over a rectangle of `to`.
    ///
    /// # Errors
    /// As for [`read_rect`](Self::read_rect).
    pub fn write_rect<T: Element>(&self, to: &mut Slice<T>, rect: Rect, from: &[T]) -> Result<()> {
        check_lengths(
            "write_rect",
            from.len(),
            rect.len_within("write_rect", to.len())?,
        )?;
        if from.is_empty() {
            return Ok(());
        }
        let (to, all) = rect.locate(to);
        all.pieces(to.capacity()).try_for_each(|rows| {
            // SAFETY: `from` is as large as the rectangle.
            self.submit(
                Label::Transfer("write_rect", rows.bytes()),
                once(to.write().only(&rows.into())),
                |slot| unsafe { slot.write_rows(to.mem(), rows, from.as_ptr().cast()) },
            )
        })
    }
}
