//! Transfers that own their host data, so that nobody has to wait for them.

use std::ops::DerefMut;
use std::sync::Arc;

use super::{check_lengths, host_vec};
use crate::driver::{Blocking, Event};
use crate::fault::Claim;
use crate::memory::Region;
use crate::profile::Label;
use crate::{Buffer, Element, Pinned, Queue, Result, Slice, Transfer};

/// Host memory that a transfer can own: a `Vec<T>`, or a [`Pinned<T>`], which on a GPU is faster
/// and overlaps better with kernels. This trait is sealed.
pub trait HostArray<T>: DerefMut<Target = [T]> + Send + 'static + sealed::StaysInPlace {}

impl<T: Element> HostArray<T> for Vec<T> {}
impl<T: Element> HostArray<T> for Pinned<T> {}

mod sealed {
    /// Moving the value does not move its elements.
    pub trait StaysInPlace {}

    impl<T> StaysInPlace for Vec<T> {}
    impl<T> StaysInPlace for crate::Pinned<T> {}
}

impl Queue {
    /// Starts to [`upload`](Self::upload) `data`.
    pub fn upload_async<T: Element>(&self, data: impl HostArray<T>) -> Transfer<Buffer<T>> {
        Transfer::flatten(self.spawn(|| {
            let mut done = None;
            let buffer = self.allocate(data.len(), &mut |to| {
                // SAFETY: the closure below owns the data, which is as long as the region.
                done = unsafe { self.start_write(to, data.as_ptr().cast()) }?;
                Ok(())
            })?;
            Ok((done, Claim::default(), move || {
                drop(data);
                buffer
            }))
        }))
    }

    /// Starts to [`write`](Self::write) `from` over `to`, and hands `from` back at the end.
    ///
    /// Later work on `to`, on any queue, comes after the write: there is no need to wait for it.
    pub fn write_async<T: Element, H: HostArray<T>>(
        &self,
        to: &mut Slice<T>,
        from: H,
    ) -> Transfer<H> {
        Transfer::flatten(self.spawn(|| {
            check_lengths("write_async", from.len(), to.len())?;
            // SAFETY: the closure below owns the data, which is as long as the region.
            let done = unsafe { self.start_write(to.region(), from.as_ptr().cast()) }?;
            Ok((done, Claim::default(), move || from))
        }))
    }

    /// Starts to [`download`](Self::download) `from`, as it is after the work enqueued so far.
    ///
    /// ```
    /// let gpu = clasp::Queue::new()?;
    /// let mut x = gpu.upload(&[1, 2, 3])?;
    /// let before = gpu.download_async(&x);
    /// gpu.fill(&mut x, 0)?;
    /// assert_eq!(before.wait()?, [1, 2, 3]);
    /// # Ok::<(), clasp::Error>(())
    /// ```
    pub fn download_async<T: Element>(&self, from: &Slice<T>) -> Transfer<Vec<T>> {
        let (len, from) = (from.len(), from.region());
        Transfer::flatten(self.spawn(|| {
            let mut to = host_vec::<T>(len)?;
            let claim = from.read().claim().read_ahead()?;
            // SAFETY: the closure below owns the vector, which has room for the region.
            let done = unsafe { self.start_read(from, to.as_mut_ptr().cast()) }?;
            Ok((done, claim, move || {
                // SAFETY: the read has ended, and initialised the elements.
                unsafe { to.set_len(len) };
                to
            }))
        }))
    }

    /// Starts to [`read`](Self::read) `from` into `to`, and hands `to` back at the end.
    pub fn read_async<T: Element, H: HostArray<T>>(
        &self,
        from: &Slice<T>,
        mut to: H,
    ) -> Transfer<H> {
        Transfer::flatten(self.spawn(|| {
            check_lengths("read_async", from.len(), to.len())?;
            let from = from.region();
            let claim = from.read().claim().read_ahead()?;
            // SAFETY: the closure below owns the array, which is as long as the region.
            let done = unsafe { self.start_read(from, to.as_mut_ptr().cast()) }?;
            Ok((done, claim, move || to))
        }))
    }

    /// # Safety
    /// `from` is valid for reads of `to.bytes()` bytes, and unchanged, until the event.
    unsafe fn start_write(&self, to: Region<'_>, from: *const u8) -> Result<Option<Arc<Event>>> {
        self.check_device(to)?;
        let label = Label::Transfer("write", to.bytes());
        let start = || {
            // SAFETY: the caller vouches for `from`.
            self.start_transfer(label, to.write(), |slot| unsafe {
                slot.write(to.mem(), to.range(), from, Blocking::No)
            })
        };
        (to.bytes() > 0).then(start).transpose()
    }

    /// # Safety
    /// `to` is valid for writes of `from.bytes()` bytes, and untouched, until the event.
    unsafe fn start_read(&self, from: Region<'_>, to: *mut u8) -> Result<Option<Arc<Event>>> {
        self.check_device(from)?;
        let label = Label::Transfer("read", from.bytes());
        let start = || {
            // SAFETY: the caller vouches for `to`.
            self.start_transfer(label, from.read(), |slot| unsafe {
                slot.read(from.mem(), from.range(), to, Blocking::No)
            })
        };
        (from.bytes() > 0).then(start).transpose()
    }
}
