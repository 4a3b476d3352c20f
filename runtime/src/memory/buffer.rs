//! Elements on a device, owned.

use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::{Allocation, Region, Slice};

/// An array in device memory, made by [`Queue::upload`](crate::Queue::upload) or
/// [`Queue::zeros`](crate::Queue::zeros). It derefs to [`Slice<T>`].
///
/// It may be used on any queue of its device, and dropped while work on it is in flight.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let mut x: clasp::Buffer<f32> = gpu.zeros(4)?;
/// gpu.fill(&mut x.slice_mut(2..)?, 1.5)?;
/// assert_eq!(gpu.download(&x)?, [0.0, 0.0, 1.5, 1.5]);
/// # Ok::<(), clasp::Error>(())
/// ```
pub struct Buffer<T> {
    /// Borrows from `allocation`, and is only ever lent out as a `Slice`. Always initialised: the
    /// wrapper withdraws the promise that the reference stays valid while `drop` frees its target.
    region: MaybeUninit<Region<'static>>,
    allocation: Arc<Allocation>,
    element: PhantomData<T>,
}

impl<T> Buffer<T> {
    pub(crate) fn new(allocation: Arc<Allocation>, len: usize) -> Self {
        // SAFETY: the allocation lives as long as the buffer, which no borrow of the region outlasts.
        let region = unsafe { &*Arc::as_ptr(&allocation) }.prefix(len * size_of::<T>());
        Self {
            region: MaybeUninit::new(region),
            allocation,
            element: PhantomData,
        }
    }

    /// Keeps the first `len` elements, or all if there are fewer. Like `Vec::truncate`, it frees no
    /// memory.
    ///
    /// ```
    /// let gpu = clasp::Queue::new()?;
    /// let mut x = gpu.upload(&[1, 2, 3])?;
    /// x.truncate(2);
    /// assert_eq!(gpu.download(&x)?, [1, 2]);
    /// # Ok::<(), clasp::Error>(())
    /// ```
    pub fn truncate(&mut self, len: usize) {
        *self = Self::new(self.allocation.clone(), len.min(self.len()));
    }
}

impl<T> Deref for Buffer<T> {
    type Target = Slice<T>;

    #[inline]
    fn deref(&self) -> &Slice<T> {
        // SAFETY: `new` initialised the region.
        Slice::new(unsafe { self.region.assume_init_ref() })
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Slice<T> {
        // SAFETY: `new` initialised the region.
        Slice::new_mut(unsafe { self.region.assume_init_mut() })
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
