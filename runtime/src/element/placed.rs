//! Members of C structs that Rust's `repr` cannot place by itself.

use std::fmt;

use super::shape::{Parts, Shape};
use super::{Element, zeroed};

/// A member of a generated struct at an offset that no `repr` gives it.
///
/// It stands for a member with an `aligned` or `packed` attribute of its own, or in a struct that
/// has both. It has no alignment, and starts with the `GAP` bytes that precede the member.
///
/// ```
/// let mut member: clasp::Placed<f32, 12> = 1.5.into();
/// member.set(member.get() * 2.0);
/// assert_eq!((member.get(), size_of_val(&member)), (3.0, 16));
/// ```
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Placed<T, const GAP: usize> {
    gap: [u8; GAP],
    value: T,
}

impl<T: Element, const GAP: usize> Placed<T, GAP> {
    /// A member with this value.
    pub const fn new(value: T) -> Self {
        Placed {
            gap: [0; GAP],
            value,
        }
    }

    /// Its value.
    pub const fn get(&self) -> T {
        self.value
    }

    /// Replaces its value.
    pub const fn set(&mut self, value: T) {
        self.value = value;
    }
}

// SAFETY: it consists of bytes and an element.
unsafe impl<T: Element, const GAP: usize> Element for Placed<T, GAP> {
    const SHAPE: &'static Shape = &Shape::of::<Self>("Placed", Parts::Placed(T::SHAPE, GAP));
}

impl<T: Element, const GAP: usize> From<T> for Placed<T, GAP> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: Element, const GAP: usize> Default for Placed<T, GAP> {
    fn default() -> Self {
        zeroed()
    }
}

impl<T: Element + PartialEq, const GAP: usize> PartialEq for Placed<T, GAP> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Element + fmt::Debug, const GAP: usize> fmt::Debug for Placed<T, GAP> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// `T` itself. Rust lets a packed struct hold a type with `repr(align)`, such as a vector, only if
/// its field does not name that type directly.
pub type Packable<T> = <T as Identity>::Type;

/// Leads from a type to itself.
pub trait Identity {
    /// `Self`.
    type Type;
}

impl<T> Identity for T {
    type Type = T;
}
