//! What the vector types are made of.

use std::hash::{Hash, Hasher};
use std::num::Wrapping;

use half::f16;

/// A number in a vector.
pub(super) trait Lane: Copy {
    /// The type that computes with it. Integers wrap, as they do in a kernel.
    type Operand;

    fn to_operand(self) -> Self::Operand;
    fn from_operand(operand: Self::Operand) -> Self;
}

macro_rules! lanes {
    ($($lane:ident)+ => $operand:ty, |$this:ident| $to:expr, |$result:ident| $from:expr) => {$(
        impl Lane for $lane {
            type Operand = $operand;

            #[inline]
            fn to_operand(self) -> Self::Operand {
                let $this = self;
                $to
            }

            #[inline]
            fn from_operand($result: Self::Operand) -> Self {
                $from
            }
        }
    )+};
}

lanes!(i8 u8 i16 u16 i32 u32 i64 u64 => Wrapping<Self>, |lane| Wrapping(lane), |result| result.0);
lanes!(f16 f32 f64 => Self, |lane| lane, |result| result);

/// Applies `operator` to each pair of lanes.
#[inline]
pub(super) fn combine<T: Lane, const N: usize>(
    a: [T; N],
    b: [T; N],
    operator: impl Fn(T::Operand, T::Operand) -> T::Operand,
) -> [T; N] {
    std::array::from_fn(|at| T::from_operand(operator(a[at].to_operand(), b[at].to_operand())))
}

/// The fourth lane of a vector of three. It is a number, so that the vector has no padding, but a
/// kernel may store anything in it, so it does not count in comparisons.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(super) struct Unused<T>(pub T);

impl<T> PartialEq for Unused<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Unused<T> {}

impl<T> Hash for Unused<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
