//! Transfers between the host and a device that wait until the host's memory is free.

use std::iter::once;

use super::staged::Host;
use super::{check_lengths, host_vec};
use crate::driver::Blocking;
use crate::memory::Region;
use crate::profile::Label;
use crate::{Element, Queue, Result, Slice};

impl Queue {
    /// Waits for the work on `from`, and gives its elements.
    ///
    /// ```
    /// let gpu = clasp::Queue::new()?;
    /// let x = gpu.upload(&[1, 2, 3])?;
    /// assert_eq!(gpu.download(&x.slice(1..)?)?, [2, 3]);
    /// # Ok::<(), clasp::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Violation`](crate::Error::Violation), each time, while any of the elements is
    /// [spoilt](Self::clear_fault).
    pub fn download<T: Element>(&self, from: &Slice<T>) -> Result<Vec<T>> {
        self.reporting_faults_of_read(from.region(), || self.fetch(from.region()))
    }

    /// Like [`download`](Self::download), into a host slice of the same length.
    ///
    /// # Errors
    /// Those of `download`, and [`Error::LengthMismatch`](crate::Error::LengthMismatch).
    pub fn read<T: Element>(&self, from: &Slice<T>, to: &mut [T]) -> Result<()> {
        check_lengths("read", from.len(), to.len())?;
        // SAFETY: `to` is as long as the region, and any bytes are valid elements.
        let read = || unsafe { self.read_bytes(from.region(), to.as_mut_ptr().cast()) };
        self.reporting_faults_of_read(from.region(), read)
    }

    /// Copies `from` over a device slice of the same length.
    ///
    /// ```
    /// let gpu = clasp::Queue::new()?;
    /// let mut x = gpu.zeros(3)?;
    /// gpu.write(&mut x.slice_mut(1..)?, &[7, 8])?;
    /// let mut host = [1; 3];
    /// gpu.read(&x, &mut host)?;
    /// assert_eq!(host, [0, 7, 8]);
    /// # Ok::<(), clasp::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::LengthMismatch`](crate::Error::LengthMismatch) if the lengths differ.
    pub fn write<T: Element>(&self, to: &mut Slice<T>, from: &[T]) -> Result<()> {
        check_lengths("write", from.len(), to.len())?;
        self.write_region(to.region(), from)
    }

    /// The elements of `from`, whatever faults have reached them.
    pub(super) fn fetch<T: Element>(&self, from: Region<'_>) -> Result<Vec<T>> {
        let len = from.bytes() / size_of::<T>();
        let mut data = host_vec::<T>(len)?;
        // SAFETY: the vector has room for the region, all of which the read then initialises.
        unsafe {
            self.read_bytes(from.part(0..len * size_of::<T>()), data.as_mut_ptr().cast())?;
            data.set_len(len);
        }
        Ok(data)
    }

    /// Copies `from` to the start of `to`.
    pub(super) fn write_region<T>(&self, to: Region<'_>, from: &[T]) -> Result<()> {
        // SAFETY: the part is as long as `from`.
        unsafe { self.write_bytes(to.part(0..size_of_val(from)), from.as_ptr().cast()) }
    }

    /// # Safety
    /// `to` is valid for writes of `from.bytes()` bytes during the call.
    unsafe fn read_bytes(&self, from: Region<'_>, to: *mut u8) -> Result<()> {
        self.check_device(from)?;
        // SAFETY: the caller vouches for `to`.
        if from.bytes() == 0 || unsafe { self.try_staged(from, Host::Destination(to)) }? {
            return Ok(());
        }
        // SAFETY: the caller vouches for `to`, and the call blocks.
        self.submit(
            Label::Transfer("read", from.bytes()),
            once(from.read()),
            |slot| unsafe { slot.read(from.mem(), from.range(), to, Blocking::Yes) },
        )
    }

    /// # Safety
    /// `from` is valid for reads of `to.bytes()` bytes during the call.
    unsafe fn write_bytes(&self, to: Region<'_>, from: *const u8) -> Result<()> {
        self.check_device(to)?;
        // SAFETY: the caller vouches for `from`.
        if to.bytes() == 0 || unsafe { self.try_staged(to, Host::Source(from)) }? {
            return Ok(());
        }
        // SAFETY: the caller vouches for `from`, and the call blocks.
        self.submit(
            Label::Transfer("write", to.bytes()),
            once(to.write()),
            |slot| unsafe { slot.write(to.mem(), to.range(), from, Blocking::Yes) },
        )
    }
}
