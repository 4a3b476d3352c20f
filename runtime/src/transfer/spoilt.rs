//! Memory that a fault has reached: reads refuse it, until it is clean again.

use crate::memory::{Access, Region};
use crate::{Image, Queue, Result, Slice, driver};

impl Queue {
    /// Makes `slice` clean, so that it can be read as the work enqueued so far leaves it.
    ///
    /// Memory that a faulting launch could write is *spoilt*, and so is whatever is computed or
    /// copied from spoilt memory. Every read of it is an error. Without this call, it is clean again
    /// once its fault has been reported and it is then written anew: by a write, a fill, a copy, or a
    /// launch that does not read it.
    ///
    /// This does not wait, and [`finish`](Self::finish) still reports a fault that nothing else has.
    ///
    /// ```
    /// use clasp::{Queue, kernel};
    ///
    /// #[kernel { __kernel void mark(__global const int *at, __global int *x) { x[at[get_global_id(0)]] = 1; } }]
    /// struct Mark;
    ///
    /// let gpu = Queue::new()?;
    /// let (at, mut x) = (gpu.upload(&[0, 7])?, gpu.zeros(2)?);
    /// Mark { at: &at, x: &mut x }.launch(&gpu, 2)?;
    /// assert!(gpu.download(&x).is_err() && gpu.download(&x).is_err());
    /// gpu.clear_fault(&x)?;
    /// assert_eq!(gpu.download(&x)?, [1, 0]);
    /// # Ok::<(), clasp::Error>(())
    /// ```
    pub fn clear_fault<T>(&self, slice: &Slice<T>) -> Result<()> {
        self.clear_region(slice.region())
    }

    /// [`clear_fault`](Self::clear_fault) for an image.
    pub fn clear_image_fault(&self, image: &Image) -> Result<()> {
        self.clear_region(image.region())
    }

    fn clear_region(&self, region: Region<'_>) -> Result<()> {
        driver::check_process()?;
        self.check_device(region)?;
        region.allocation.marks.clear(&region.range());
        Ok(())
    }

    /// Runs `read`, which brings the bytes of `access` to the host, and fails if any is spoilt.
    pub(crate) fn reporting_faults<R>(
        &self,
        access: Access<'_>,
        read: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        driver::check_process()?;
        let claim = access.claim();
        let data = read()?;
        claim.resolve()?.report().map(|()| data)
    }

    /// The same, for a `read` that waits for a command which reads all of `from`.
    pub(crate) fn reporting_faults_of_read<R>(
        &self,
        from: Region<'_>,
        read: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        driver::check_process()?;
        let claim = from.read().claim();
        let data = read()?;
        claim.after_read().resolve()?.report().map(|()| data)
    }
}
