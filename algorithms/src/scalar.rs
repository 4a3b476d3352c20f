//! A result that stays on the device.

use std::ops::{Deref, DerefMut};

use clasp::{Buffer, Element, Queue, Result, Slice};

/// One value on the device. Making it waits for nothing, so a solver can feed it to its next step.
///
/// It derefs to a [`Slice`] of one element, which any kernel can take.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let total = clasp_algorithms::sum_on_device(&gpu, &gpu.upload(&[1, 2, 3])?)?;
/// assert_eq!(total.read(&gpu)?, 6);
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Debug)]
pub struct Scalar<T>(Buffer<T>);

impl<T: Element> Scalar<T> {
    /// Uploads `value`.
    pub fn new(queue: &Queue, value: T) -> Result<Self> {
        queue.upload(&[value]).map(Self)
    }

    /// One whose value is unspecified, for a kernel to write.
    pub fn scratch(queue: &Queue) -> Result<Self> {
        queue.scratch(1).map(Self)
    }

    /// Waits for the value, and gives it.
    pub fn read(&self, queue: &Queue) -> Result<T> {
        Ok(queue.download(&self.0)?[0])
    }
}

impl<T> Deref for Scalar<T> {
    type Target = Slice<T>;

    fn deref(&self) -> &Slice<T> {
        &self.0
    }
}

impl<T> DerefMut for Scalar<T> {
    fn deref_mut(&mut self) -> &mut Slice<T> {
        &mut self.0
    }
}
