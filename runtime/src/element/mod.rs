//! The types that can live in device memory.

pub(crate) mod difference;
mod lane;
pub(crate) mod placed;
pub(crate) mod raw;
pub(crate) mod shape;
pub(crate) mod vector;

use half::f16;

use shape::{Parts, Shape};

/// A type that can be an element of a buffer, or be passed to a kernel by value.
///
/// It is implemented for the numbers and vectors of OpenCL C, for arrays of elements, and for the
/// types that `#[kernel]` generates or `#[shared]` marks. Derive it for a `#[repr(C)]` struct or union of elements.
///
/// # Safety
///
/// Every bit pattern must be a valid value, because a kernel can write any. The type may have
/// padding, so it is not sound to view elements as `&[u8]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored on a device",
    label = "not a `clasp::Element`",
    note = "elements are `i8` to `u64`, `f16`, `f32`, `f64`, vectors such as `Float4`, arrays of elements, `#[clasp::shared]` structs, `Raw` of a shared enum, and `#[repr(C)]` types that derive `clasp::Element`"
)]
pub unsafe trait Element: Copy + Send + Sync + 'static {
    /// What `types(…)` compares with the C type.
    #[doc(hidden)]
    const SHAPE: &'static Shape = &Shape::of::<Self>("an opaque type", Parts::Opaque);
}

macro_rules! numbers {
    ($($number:ident)*) => {$(
        // SAFETY: every bit pattern is a number.
        unsafe impl Element for $number {
            const SHAPE: &'static Shape = &Shape::of::<Self>(stringify!($number), Parts::Number);
        }
    )*};
}

numbers!(i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64);

// SAFETY: an array consists of its elements and nothing else.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    const SHAPE: &'static Shape = &Shape::array(T::SHAPE, N);
}

/// The element whose bytes are all zero: the `Default` of generated types, which may be unions or
/// hold arrays of any length.
pub const fn zeroed<T: Element>() -> T {
    // SAFETY: every bit pattern is a valid element.
    unsafe { std::mem::zeroed() }
}
