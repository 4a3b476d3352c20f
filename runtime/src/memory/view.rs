//! The values that hold a borrowed part of a buffer.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::{Region, Slice};

/// A part of a buffer, to read. It derefs to [`Slice<T>`].
pub struct View<'a, T>(Region<'a>, PhantomData<T>);

/// A part of a buffer, to read and write. It derefs to [`Slice<T>`].
pub struct ViewMut<'a, T>(Region<'a>, PhantomData<T>);

impl<'a, T> View<'a, T> {
    pub(super) fn new(region: Region<'a>) -> Self {
        Self(region, PhantomData)
    }
}

impl<'a, T> ViewMut<'a, T> {
    pub(super) fn new(region: Region<'a>) -> Self {
        Self(region, PhantomData)
    }
}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for View<'_, T> {}

impl<T> Deref for View<'_, T> {
    type Target = Slice<T>;

    #[inline]
    fn deref(&self) -> &Slice<T> {
        Slice::new(&self.0)
    }
}

impl<T> Deref for ViewMut<'_, T> {
    type Target = Slice<T>;

    #[inline]
    fn deref(&self) -> &Slice<T> {
        Slice::new(&self.0)
    }
}

impl<T> DerefMut for ViewMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Slice<T> {
        Slice::new_mut(&mut self.0)
    }
}

impl<T> fmt::Debug for View<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T> fmt::Debug for ViewMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
