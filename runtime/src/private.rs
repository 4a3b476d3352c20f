//! What generated code and the command need. None of it is public API.

#[cfg(feature = "bytemuck")]
pub use bytemuck;
pub use clasp_frontend::constants::{checksum, float_bits};
pub use clasp_frontend::options::Constant;

pub use crate::element::difference::difference;
pub use crate::element::placed::Packable;
pub use crate::element::shape::{Field, Parts, Shape};
pub use crate::element::zeroed;
pub use crate::program::embedded::Source;
pub use crate::{__clasp_pod as pod, __clasp_resume as resume};

/// The last link of the chain of macros that collects the imports of an item. It puts the item's
/// attribute on it again, and the imports in a second one.
#[doc(hidden)]
#[macro_export]
macro_rules! __clasp_resume {
    ({$($attribute:tt)*} {$($item:tt)*} $($exports:tt)*) => {
        $($attribute)* #[__clasp_exports($($exports)*)] $($item)*
    };
}

/// Gives the marker of a chain of imports a `FOUND`, which its own hides once the chain has ended.
pub trait NotFound {
    /// Whether every import was found.
    const FOUND: bool = false;
}

/// Holds for the structs that `#[shared]` marks.
#[diagnostic::on_unimplemented(
    message = "C would get a shared struct, but here `{Self}` hides it, which is not shared",
    label = "rename one of the two"
)]
pub trait Shared {}

/// A type that exists only for a shared struct.
pub struct IsShared<T: Shared>(std::marker::PhantomData<T>);

/// Implements traits of `bytemuck` for an element that has no padding between or after its fields.
#[cfg(feature = "bytemuck")]
#[doc(hidden)]
#[macro_export]
macro_rules! __clasp_pod {
    (unsafe $name:ident: [$($traits:ident)*] $fields:tt) => {
        $($crate::__clasp_pod! { unsafe $name: $traits $fields })*
    };
    (unsafe $name:ident: $trait:ident [$($field:ty),*]) => {
        #[automatically_derived]
        unsafe impl $crate::__private::bytemuck::$trait for $name
        where
            $($field: $crate::__private::bytemuck::Pod,)*
        {}
    };
}

/// Without that feature there is nothing to implement.
#[cfg(not(feature = "bytemuck"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __clasp_pod {
    ($($tokens:tt)*) => {};
}

/// Leads to a type that an importer has no path for: the `N`th that a shared struct holds.
pub trait Holds<const N: usize> {
    /// That type.
    type Type;
}

/// `F` itself, in a form that counts as a use of the type parameter `T`.
pub type Using<F, T> = <T as Carries<F>>::Type;

/// Leads from any type to `F`.
pub trait Carries<F> {
    /// `F`.
    type Type;
}

impl<F, T> Carries<F> for T {
    type Type = F;
}

/// Holds only for `Self`.
#[diagnostic::on_unimplemented(
    message = "C was told that this is a `{T}`, but it is a `{Self}`",
    note = "`#[shared]` goes by the names of types, so give yours another"
)]
pub trait Is<T> {}

impl<T> Is<T> for T {}

/// The shape of a field whose type is `Written`, and which C takes for a `Meant`.
pub const fn shape_as<Written: Is<Meant>, Meant: crate::Element>() -> &'static Shape {
    Meant::SHAPE
}

/// What clasp works around on a device, for the report of `clasp doctor`.
pub fn quirks(device: &crate::Device) -> &dyn std::fmt::Debug {
    device.quirks()
}

/// `assert!` for generated constants, in which lints would find the condition too plain.
#[track_caller]
pub const fn require(holds: bool, message: &str) {
    assert!(holds, "{}", message);
}
