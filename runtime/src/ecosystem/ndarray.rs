//! `ndarray`. On the device an array is always in row-major order, whatever its layout on the host.

use std::borrow::Cow;

use ndarray::{Array, ArrayRef, Dimension, IntoDimension};

use crate::transfer::{check_lengths, host_vec};
use crate::{Buffer, Element, Error, Queue, Result, Slice};

impl Queue {
    /// A new buffer with the elements of an array or view, in row-major order.
    ///
    /// ```
    /// let gpu = clasp::Queue::new()?;
    /// let matrix = ndarray::array![[1, 2, 3], [4, 5, 6]];
    /// let x = gpu.upload_array(&matrix.t())?;
    /// assert_eq!(gpu.download(&x)?, [1, 4, 2, 5, 3, 6]);
    /// assert_eq!(gpu.download_array(&x, (3, 2))?, matrix.t());
    /// # Ok::<(), clasp::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`upload`](Self::upload).
    pub fn upload_array<T: Element, D: Dimension>(
        &self,
        data: &ArrayRef<T, D>,
    ) -> Result<Buffer<T>> {
        // A broadcast view may stand for more elements than the host has room for.
        self.device().allocation_size(data.len(), size_of::<T>())?;
        self.upload(&in_row_major_order(data)?)
    }

    /// Like [`upload_array`](Self::upload_array), over a device slice of the same length.
    ///
    /// # Errors
    /// Those of [`write`](Self::write).
    pub fn write_array<T: Element, D: Dimension>(
        &self,
        to: &mut Slice<T>,
        from: &ArrayRef<T, D>,
    ) -> Result<()> {
        check_lengths("write_array", from.len(), to.len())?;
        self.write(to, &in_row_major_order(from)?)
    }

    /// Waits for the work on `from`, and gives its elements as a row-major array of this shape.
    ///
    /// # Errors
    /// Those of [`download`](Self::download), and [`Error::LengthMismatch`] if the shape has another
    /// number of elements.
    pub fn download_array<T: Element, S: IntoDimension>(
        &self,
        from: &Slice<T>,
        shape: S,
    ) -> Result<Array<T, S::Dim>> {
        let shape = shape.into_dimension();
        check_lengths(
            "download_array",
            from.len(),
            shape.size_checked().unwrap_or(usize::MAX),
        )?;
        let array = Array::from_shape_vec(shape, self.download(from)?);
        array.map_err(|error| Error::invalid("download_array", error.to_string()))
    }

    /// Like [`download_array`](Self::download_array), into an array or view of any layout.
    ///
    /// # Errors
    /// Those of [`read`](Self::read).
    pub fn read_array<T: Element, D: Dimension>(
        &self,
        from: &Slice<T>,
        to: &mut ArrayRef<T, D>,
    ) -> Result<()> {
        check_lengths("read_array", from.len(), to.len())?;
        if let Some(to) = to.as_slice_mut() {
            return self.read(from, to);
        }
        to.assign(&self.download_array(from, to.raw_dim())?);
        Ok(())
    }
}

fn in_row_major_order<T: Element, D: Dimension>(array: &ArrayRef<T, D>) -> Result<Cow<'_, [T]>> {
    if let Some(elements) = array.as_slice() {
        return Ok(elements.into());
    }
    let mut elements = host_vec(array.len())?;
    // `for_each` walks whole rows, where `extend` would compute each index anew.
    array.iter().for_each(|element| elements.push(*element));
    Ok(elements.into())
}
