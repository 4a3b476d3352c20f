//! Rust enums on a device.

use std::fmt;

use super::Element;
use super::shape::{Parts, Shape};
use crate::{Error, Result};

/// An enum without fields that C knows too. [`#[shared]`](crate::shared) implements it.
pub trait Enum: Copy + Send + Sync + 'static {
    /// The integer that holds it.
    type Number: Element + Eq + fmt::Display;

    /// What messages call it.
    const NAME: &'static str;

    /// The value of this variant.
    fn to_number(self) -> Self::Number;

    /// The variant with this value, if there is one.
    fn from_number(number: Self::Number) -> Option<Self>;
}

/// A shared enum in device memory, where a kernel can store any number in it.
///
/// ```
/// #[clasp::shared]
/// #[derive(Debug, PartialEq)]
/// enum Cell { Dead, Alive }
///
/// #[clasp::kernel { kernel void seed(global Cell *cells) { cells[0] = Cell_Alive; cells[1] = 7; } }]
/// #[kernel(import(Cell))]
/// struct Seed;
///
/// let queue = clasp::Queue::new()?;
/// let mut cells = queue.upload(&[Cell::Dead.into(); 2])?;
/// Seed { cells: &mut cells }.launch(&queue, 1)?;
/// let cells: Vec<clasp::Raw<Cell>> = queue.download(&cells)?;
/// assert_eq!(cells[0].get()?, Cell::Alive);
/// assert!(cells[1].get().is_err());
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Raw<E: Enum>(E::Number);

impl<E: Enum> Raw<E> {
    /// The value of `variant`.
    pub fn new(variant: E) -> Self {
        Raw(variant.to_number())
    }

    /// The variant that it holds.
    ///
    /// # Errors
    /// [`Error::Invalid`] if its number is that of no variant.
    pub fn get(self) -> Result<E> {
        E::from_number(self.0).ok_or_else(|| {
            let reason = format!(
                "no variant of `{}` is {}; let the kernel store only its constants",
                E::NAME,
                self.0
            );
            Error::invalid("Raw::get", reason)
        })
    }

    /// The number that it holds.
    pub fn number(self) -> E::Number {
        self.0
    }
}

// SAFETY: it is an element and nothing else.
unsafe impl<E: Enum> Element for Raw<E> {
    const SHAPE: &'static Shape = &Shape::of::<Self>(E::NAME, Parts::Enum);
}

impl<E: Enum> From<E> for Raw<E> {
    fn from(variant: E) -> Self {
        Self::new(variant)
    }
}

impl<E: Enum + Default> Default for Raw<E> {
    fn default() -> Self {
        Self::new(E::default())
    }
}

impl<E: Enum> PartialEq for Raw<E> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<E: Enum> Eq for Raw<E> {}

impl<E: Enum> PartialEq<E> for Raw<E> {
    fn eq(&self, variant: &E) -> bool {
        self.0 == variant.to_number()
    }
}

impl<E: Enum + fmt::Debug> fmt::Debug for Raw<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match E::from_number(self.0) {
            Some(variant) => variant.fmt(f),
            None => write!(f, "{}({})", E::NAME, self.0),
        }
    }
}
