//! Device memory as a host slice, for the length of a closure.

use std::iter::once;
use std::slice;
use std::sync::{PoisonError, RwLockReadGuard};

use crate::memory::Access;
use crate::profile::Label;
use crate::{Element, Error, Queue, Result, Slice, driver};

impl Queue {
    /// Waits for the work on `from`, and shows its elements to `look`.
    ///
    /// Nothing is copied if it is a whole buffer, and the device shares the host's memory.
    ///
    /// ```
    /// let gpu = clasp::Queue::new()?;
    /// let mut x = gpu.zeros::<u32>(4)?;
    /// gpu.map_mut(&mut x, |x| x[2] = 7)?;
    /// assert_eq!(gpu.map(&x, |x| x.iter().sum::<u32>())?, 7);
    /// # Ok::<(), clasp::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`download`](Self::download), and [`Error::Invalid`] for a view from
    /// [`in_place`](Slice::in_place) or [`alias_mut`](Slice::alias_mut).
    pub fn map<T: Element, R>(&self, from: &Slice<T>, look: impl FnOnce(&[T]) -> R) -> Result<R> {
        let Some(mut mapping) = Mapping::new::<T>(self, "map", from.region().read())? else {
            return Ok(look(&self.download(from)?));
        };
        // SAFETY: the mapping holds these elements, aligned, and the borrow keeps writers away.
        let result = look(unsafe { slice::from_raw_parts(mapping.address.cast(), from.len()) });
        mapping.unmap().map(|()| result)
    }

    /// Like [`map`](Self::map), but `edit` may change the elements.
    pub fn map_mut<T: Element, R>(
        &self,
        data: &mut Slice<T>,
        edit: impl FnOnce(&mut [T]) -> R,
    ) -> Result<R> {
        let Some(mut mapping) = Mapping::new::<T>(self, "map_mut", data.region().update())? else {
            let mut copy = self.download(data)?;
            let result = edit(&mut copy);
            return self.write_region(data.region(), &copy).map(|()| result);
        };
        // SAFETY: the mapping holds these elements, aligned, and the borrow keeps all others away.
        let result = edit(unsafe { slice::from_raw_parts_mut(mapping.address.cast(), data.len()) });
        mapping.unmap().map(|()| result)
    }
}

/// Unmaps when dropped, so also if the closure panics.
struct Mapping<'a> {
    queue: &'a Queue,
    access: Access<'a>,
    /// Null once it is unmapped.
    address: *mut u8,
    _mapped: RwLockReadGuard<'a, ()>,
}

impl<'a> Mapping<'a> {
    /// `None` if the elements have to be copied.
    fn new<T>(
        queue: &'a Queue,
        operation: &'static str,
        access: Access<'a>,
    ) -> Result<Option<Self>> {
        let region = access.region;
        if region.is_aliased() {
            let reason = "a view from `in_place` or `alias_mut` could change while it is mapped. \
                          Map the slice that it came from";
            return Err(Error::invalid(operation, reason));
        }
        // While any part of a buffer is mapped, OpenCL leaves commands on its other parts undefined.
        // Only a borrow of all of it keeps those away.
        if region.bytes() != region.capacity() || !queue.device().info().unified_memory {
            return Ok(None);
        }
        // Before the mapping, which would count as a write of spoilt data to all the rest.
        queue.reporting_faults(access, || queue.check_device(region))?;
        let mapped = region.allocation.mappings.read();
        let mut mapping = Self {
            queue,
            access,
            address: std::ptr::null_mut(),
            _mapped: mapped.unwrap_or_else(PoisonError::into_inner),
        };
        let label = Label::Transfer(operation, region.bytes());
        queue.submit(label, once(access), |slot| {
            mapping.address = slot.map(region.mem(), region.range(), access.usage.is_output)?;
            Ok(())
        })?;
        Ok(Some(mapping).filter(|mapping| mapping.address.cast::<T>().is_aligned()))
    }

    fn unmap(&mut self) -> Result<()> {
        let (region, address) = (self.access.region, std::mem::take(&mut self.address));
        if address.is_null() {
            return Ok(());
        }
        let label = Label::Transfer("unmap", region.bytes());
        // SAFETY: the address is not used again.
        let unmapped = self.queue.submit(label, once(self.access), |slot| unsafe {
            slot.unmap(region.mem(), address)
        });
        unmapped.inspect_err(|_| region.allocation.never_reuse())
    }
}

impl Drop for Mapping<'_> {
    fn drop(&mut self) {
        driver::log_failure(self.unmap());
    }
}
