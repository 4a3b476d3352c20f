//! Seeded inputs, with results compared against the standard library's.
//!
//! `cargo xtask test --all` runs some of them again on other drivers, in each layout, and under the
//! sanitizer.

mod custom;
mod errors;
mod guards;
mod huge;
mod lengths;
mod library;
mod properties;
mod types;

use clasp::half::f16;
use clasp::{Buffer, Element, Queue, Result, View, ViewMut};
use fastrand::Rng;

/// What the standard library knows of a number.
trait Model: clasp_algorithms::Number + Default {
    /// Any value, with the extremes, the zeros and the NaNs more likely than by chance.
    fn any(rng: &mut Rng) -> Self;
    /// A value of which sums are exact in any order: for a float, a small whole number.
    fn summand(rng: &mut Rng) -> Self;
    fn add(self, other: Self) -> Self;
    fn multiply(self, other: Self) -> Self;
    fn bits(self) -> u64;
    fn order(&self, other: &Self) -> std::cmp::Ordering;
}

macro_rules! integers {
    ($($integer:ident)*) => {$(
        impl Model for $integer {
            fn any(rng: &mut Rng) -> Self {
                let special = [Self::MIN, Self::MAX, 0, 1];
                special.get(rng.usize(..24)).copied().unwrap_or_else(|| rng.$integer(..))
            }
            fn summand(rng: &mut Rng) -> Self { rng.$integer(..) }
            fn add(self, other: Self) -> Self { self.wrapping_add(other) }
            fn multiply(self, other: Self) -> Self { self.wrapping_mul(other) }
            fn bits(self) -> u64 { self as u64 }
            fn order(&self, other: &Self) -> std::cmp::Ordering { self.cmp(other) }
        }
    )*};
}

macro_rules! floats {
    ($($float:ident $bits:ident)*) => {$(
        impl Model for $float {
            fn any(rng: &mut Rng) -> Self {
                let zero = Self::default();
                let special = [Self::NAN, -Self::NAN, Self::INFINITY, Self::NEG_INFINITY, zero, -zero];
                special.get(rng.usize(..36)).copied().unwrap_or_else(|| Self::from_bits(rng.$bits(..)))
            }
            fn summand(rng: &mut Rng) -> Self { rng.i8(-2..=2).into() }
            fn add(self, other: Self) -> Self { self + other }
            fn multiply(self, other: Self) -> Self { self * other }
            fn bits(self) -> u64 { self.to_bits().into() }
            fn order(&self, other: &Self) -> std::cmp::Ordering { self.total_cmp(other) }
        }
    )*};
}

integers!(i8 u8 i16 u16 i32 u32 i64 u64);
floats!(f16 u16 f32 u32 f64 u64);

/// Elements on the device, at an odd offset between neighbours that nothing may change.
struct Fenced<T> {
    buffer: Buffer<T>,
}

const FENCE_LEN: usize = 3;
const FENCE_BYTE: u8 = 0xA5;

impl<T: Element> Fenced<T> {
    fn new(gpu: &Queue, data: &[T]) -> Result<Self> {
        let mut buffer = gpu.zeros::<T>(data.len() + 2 * FENCE_LEN)?;
        gpu.fill(&mut *buffer.cast_mut()?, FENCE_BYTE)?;
        let mut fenced = Self { buffer };
        gpu.write(&mut fenced.view_mut(), data)?;
        Ok(fenced)
    }

    fn range(&self) -> std::ops::Range<usize> {
        FENCE_LEN..self.buffer.len() - FENCE_LEN
    }

    fn view(&self) -> View<'_, T> {
        self.buffer.slice(self.range()).unwrap()
    }

    fn view_mut(&mut self) -> ViewMut<'_, T> {
        let range = self.range();
        self.buffer.slice_mut(range).unwrap()
    }

    fn read(&self, gpu: &Queue) -> Result<Vec<T>> {
        for side in [0..self.range().start, self.range().end..self.buffer.len()] {
            let bytes = gpu.download(&*self.buffer.slice(side)?.cast::<u8>()?)?;
            assert!(
                bytes.iter().all(|&byte| byte == FENCE_BYTE),
                "a neighbour was overwritten"
            );
        }
        gpu.download(&self.view())
    }
}

fn vector<T>(len: usize, element: impl FnMut() -> T) -> Vec<T> {
    std::iter::repeat_with(element).take(len).collect()
}

/// Like `assert_eq`, but it shows only the first difference.
#[track_caller]
fn same<T: PartialEq + std::fmt::Debug>(
    found: impl IntoIterator<Item = T>,
    expected: impl IntoIterator<Item = T>,
) {
    let (found, expected) = (Vec::from_iter(found), Vec::from_iter(expected));
    let len = expected.len();
    assert_eq!(found.len(), len, "the lengths differ");
    for (i, (found, expected)) in found.iter().zip(&expected).enumerate() {
        assert_eq!(found, expected, "element {i} of {len}");
    }
}

#[track_caller]
fn same_bits<T: Model>(found: Vec<T>, expected: impl IntoIterator<Item = T>) {
    same(
        found.into_iter().map(T::bits),
        expected.into_iter().map(T::bits),
    );
}
