//! New buffers, which are never left uninitialised.

use std::sync::Arc;

use crate::memory::{Allocation, Region, element_size};
use crate::{Buffer, Element, Error, Pinned, Queue, Result};

impl Queue {
    /// A new buffer that holds a copy of `data`.
    ///
    /// ```
    /// let gpu = clasp::Queue::new()?;
    /// let x = gpu.upload(&[1.0_f32, 2.0, 3.0])?;
    /// assert_eq!(x.len(), 3);
    /// # Ok::<(), clasp::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::TooLarge`] past the device's largest allocation.
    pub fn upload<T: Element>(&self, data: &[T]) -> Result<Buffer<T>> {
        self.allocate(data.len(), &mut |region| self.write_region(region, data))
    }

    /// A new buffer of `len` elements whose bytes are all zero.
    ///
    /// # Errors
    /// [`Error::TooLarge`] past the device's largest allocation.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        self.allocate(len, &mut |region| self.zero(region))
    }

    /// A new buffer of `len` elements with unspecified values, for a kernel to overwrite.
    ///
    /// It spares the fill of [`zeros`](Self::zeros) when a dropped buffer can be reused, and then
    /// holds what that one held. Memory that is new to the process is zeroed.
    ///
    /// # Errors
    /// [`Error::TooLarge`] past the device's largest allocation.
    pub fn scratch<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let bytes = self.device().allocation_size(len, element_size::<T>())?;
        match Allocation::pooled(self.device(), self.commands(), bytes)? {
            Some(allocation) => Ok(Buffer::new(allocation, len)),
            None => self.zeros(len),
        }
    }

    /// A new [pinned](Pinned) host array of `len` elements whose bytes are all zero.
    ///
    /// # Errors
    /// [`Error::TooLarge`] past the device's largest allocation.
    pub fn pinned<T: Element>(&self, len: usize) -> Result<Pinned<T>> {
        self.retry_if_out_of_memory(|| Pinned::zeros(self.device(), len))
    }

    pub(super) fn allocate<T>(
        &self,
        len: usize,
        initialise: &mut dyn FnMut(Region<'_>) -> Result<()>,
    ) -> Result<Buffer<T>> {
        let bytes = self.device().allocation_size(len, element_size::<T>())?;
        Ok(Buffer::new(self.allocate_bytes(bytes, initialise)?, len))
    }

    pub(crate) fn allocate_bytes(
        &self,
        bytes: usize,
        initialise: &mut dyn FnMut(Region<'_>) -> Result<()>,
    ) -> Result<Arc<Allocation>> {
        self.retry_if_out_of_memory(|| {
            let allocation = Allocation::buffer(self.device(), self.commands(), bytes)?;
            // Drivers allocate lazily, so this is where most run out.
            initialise(allocation.prefix(bytes)).inspect_err(|_| allocation.never_reuse())?;
            Ok(allocation)
        })
    }

    pub(crate) fn retry_if_out_of_memory<R>(
        &self,
        mut attempt: impl FnMut() -> Result<R>,
    ) -> Result<R> {
        match attempt() {
            Err(Error::Driver { status, .. }) if status.is_out_of_memory() => {
                tracing::debug!(%status, "out of memory: releasing the pool and trying again");
                self.device().trim();
                // Released memory is free only once the commands on it have ended.
                self.commands().finish()?;
                attempt()
            }
            result => result,
        }
    }
}
