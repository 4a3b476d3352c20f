//! Elements on a device, borrowed.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::ptr;

use super::region::Sharing;
use super::{Region, View, ViewMut};
use crate::{Device, Element, Error, Result};

/// A run of elements in device memory: to [`Buffer<T>`](crate::Buffer) what `[T]` is to `Vec<T>`.
///
/// Kernels take `&Slice<T>` to read and `&mut Slice<T>` to write. Views cost nothing, and may start
/// at any element.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let mut arena = gpu.upload(&[1, 2, 3, 0, 0, 0])?;
/// let (front, mut back) = arena.split_at_mut(3)?;
/// gpu.copy(&front, &mut back)?;
/// assert_eq!(gpu.download(&arena.slice(2..5)?)?, [3, 1, 2]);
/// # Ok::<(), clasp::Error>(())
/// ```
#[repr(C)]
pub struct Slice<T> {
    /// Lives as long as any borrow of the slice, not for ever; only `region` and
    /// `region_ref` hand it out.
    region: Region<'static>,
    element: PhantomData<T>,
    /// Makes the type unsized, so that `mem::swap` cannot make two views trade their memory.
    tail: [()],
}

impl<T> Slice<T> {
    #[inline]
    pub(super) fn new<'a>(region: &'a Region<'_>) -> &'a Self {
        let slice = ptr::slice_from_raw_parts(ptr::from_ref(region).cast::<()>(), 0);
        // SAFETY: `Slice` is `repr(C)`, and all its fields after the region have no size.
        unsafe { &*(slice as *const Self) }
    }

    #[inline]
    pub(super) fn new_mut<'a>(region: &'a mut Region<'_>) -> &'a mut Self {
        let slice = ptr::slice_from_raw_parts_mut(ptr::from_mut(region).cast::<()>(), 0);
        // SAFETY: as in `new`; and nothing can assign to the region through an unsized type.
        unsafe { &mut *(slice as *mut Self) }
    }

    #[inline]
    pub(crate) fn region(&self) -> Region<'_> {
        self.region
    }

    /// For those who pass it on through memory, where a pointer is cheaper than a copy.
    #[inline]
    pub(crate) fn region_ref(&self) -> &Region<'_> {
        &self.region
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.region.bytes / element_size::<T>()
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.region.bytes == 0
    }

    /// The device that holds the elements.
    pub fn device(&self) -> &Device {
        self.region.device()
    }

    /// A view of the elements in `range`.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if `range` does not lie within the slice.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.part(range).map(View::new)
    }

    /// A writable view of the elements in `range`.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if `range` does not lie within the slice.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.part(range).map(ViewMut::new)
    }

    /// Views of the elements before `mid`, and of the rest.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if `mid` is past the end.
    pub fn split_at(&self, mid: usize) -> Result<(View<'_, T>, View<'_, T>)> {
        Ok((self.slice(..mid)?, self.slice(mid..)?))
    }

    /// Writable views of the elements before `mid`, and of the rest.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if `mid` is past the end.
    pub fn split_at_mut(&mut self, mid: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        Ok((
            ViewMut::new(self.part(..mid)?),
            ViewMut::new(self.part(mid..)?),
        ))
    }

    /// Writable views of consecutive parts with these lengths: the tensors of an arena, say.
    ///
    /// ```
    /// let gpu = clasp::Queue::new()?;
    /// let mut arena = gpu.zeros::<f32>(100)?;
    /// let [query, key, scores] = arena.split_mut([16, 16, 64])?;
    /// assert_eq!([query.len(), key.len(), scores.len()], [16, 16, 64]);
    /// # Ok::<(), clasp::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if the parts together are longer than the slice.
    pub fn split_mut<const N: usize>(&mut self, lens: [usize; N]) -> Result<[ViewMut<'_, T>; N]> {
        let mut parts = [self.region(); N];
        let mut start = 0_usize;
        for (part, len) in parts.iter_mut().zip(lens) {
            let end = start.saturating_add(len);
            *part = self.part(start..end)?;
            start = end;
        }
        Ok(parts.map(ViewMut::new))
    }

    /// The same bytes as elements of `U`.
    ///
    /// ```
    /// let gpu = clasp::Queue::new()?;
    /// let x = gpu.upload(&[1.0_f32])?;
    /// let bits = x.cast::<u32>()?;
    /// assert_eq!(gpu.download(&bits)?, [1.0_f32.to_bits()]);
    /// # Ok::<(), clasp::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Cast`] unless the bytes are a whole number of `U`, and aligned for it.
    pub fn cast<U: Element>(&self) -> Result<View<'_, U>> {
        self.region_of::<U>().map(View::new)
    }

    /// Like [`cast`](Self::cast), but writable.
    pub fn cast_mut<U: Element>(&mut self) -> Result<ViewMut<'_, U>> {
        self.region_of::<U>().map(ViewMut::new)
    }

    /// A view to read and a view to write, both of the whole slice, to run a kernel in place.
    ///
    /// Launching with both is an error if either parameter is `restrict`.
    ///
    /// ```
    /// #[clasp::kernel {
    ///     __kernel void negate(__global const int *from, __global int *to) {
    ///         to[get_global_id(0)] = -from[get_global_id(0)];
    ///     }
    /// }]
    /// struct Negate;
    ///
    /// let gpu = clasp::Queue::new()?;
    /// let mut x = gpu.upload(&[1, 2])?;
    /// let (from, mut to) = x.in_place();
    /// Negate { from: &from, to: &mut to }.launch(&gpu, 2)?;
    /// assert_eq!(gpu.download(&x)?, [-1, -2]);
    /// # Ok::<(), clasp::Error>(())
    /// ```
    pub fn in_place(&mut self) -> (View<'_, T>, ViewMut<'_, T>) {
        (View::new(self.alias()), ViewMut::new(self.alias()))
    }

    /// `N` writable views, all of the whole slice.
    ///
    /// Launching with two of them is an error if either parameter is `restrict`.
    pub fn alias_mut<const N: usize>(&mut self) -> [ViewMut<'_, T>; N] {
        [self.alias(); N].map(ViewMut::new)
    }

    /// Whether the two share any byte.
    ///
    /// ```
    /// let x = clasp::Queue::new()?.zeros::<u8>(4)?;
    /// let (left, right) = x.split_at(2)?;
    /// assert!(left.overlaps(&x) && !left.overlaps(&right));
    /// # Ok::<(), clasp::Error>(())
    /// ```
    pub fn overlaps<U>(&self, other: &Slice<U>) -> bool {
        self.region().overlaps(other.region())
    }

    fn alias(&self) -> Region<'_> {
        Region {
            sharing: Sharing::Aliased,
            ..self.region()
        }
    }

    fn part(&self, range: impl RangeBounds<usize>) -> Result<Region<'_>> {
        let len = self.len();
        // No slice is `usize::MAX` long, so what saturates is out of range.
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => len,
        };
        if start > end || end > len {
            return Err(Error::OutOfRange { start, end, len });
        }
        Ok(self
            .region()
            .part(start * size_of::<T>()..end * size_of::<T>()))
    }

    fn region_of<U>(&self) -> Result<Region<'_>> {
        let Region { offset, bytes, .. } = self.region;
        let (size, align) = (element_size::<U>(), align_of::<U>());
        if bytes % size != 0 || offset % align != 0 {
            let to = type_name::<U>();
            return Err(Error::Cast {
                to,
                size,
                align,
                bytes,
                offset,
            });
        }
        Ok(self.region())
    }
}

#[inline]
pub(crate) const fn element_size<T>() -> usize {
    const { assert!(size_of::<T>() > 0, "elements must have a size") };
    size_of::<T>()
}

impl<T> fmt::Debug for Slice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, len, device) = (type_name::<T>(), self.len(), self.device().name());
        write!(f, "[{element}; {len}] on {device}")
    }
}
