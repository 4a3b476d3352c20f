//! The vector types of OpenCL C.

use std::fmt;
use std::ops::{
    Add, AddAssign, Deref, DerefMut, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign,
};

use half::f16;

use super::lane::{Lane, Unused, combine};
use super::shape::{Parts, Shape};
use super::{Element, zeroed};

/// Implements operators lane by lane. One `impl` takes both a vector and a number on the right.
macro_rules! operators {
    ($name:ident: $($trait:ident $method:ident $assign_trait:ident $assign:ident),+) => {$(
        impl<R: Into<Self>> $trait<R> for $name {
            type Output = Self;

            #[inline]
            fn $method(self, other: R) -> Self {
                Self::from_array(combine(self.0, other.into().0, $trait::$method))
            }
        }

        impl<R: Into<Self>> $assign_trait<R> for $name {
            #[inline]
            fn $assign(&mut self, other: R) {
                *self = $trait::$method(*self, other);
            }
        }
    )+};
}

/// Declares one vector type. Every function is `#[inline]`, so that unused ones cost no code.
macro_rules! vector {
    ($name:ident, $lane:ident [$($derive:ident)*], $lanes:literal $(+ $unused:ident)?, $bytes:tt,
     [$($getter:ident $index:literal)+] $(, $mint:ident)?) => {
        #[doc = concat!("An OpenCL C vector of ", $lanes, " `", stringify!($lane), "`, ")]
        #[doc = concat!("whose size and alignment are ", $bytes, " bytes.")]
        ///
        /// It converts to and from an array of its lanes, and dereferences to one. Arithmetic works
        /// lane by lane, with a vector or a number; integers wrap, and panic if divided by zero.
        #[derive(Clone, Copy, Default, PartialEq $(, $derive)*)]
        #[repr(C, align($bytes))]
        pub struct $name([$lane; $lanes] $(, $unused<$lane>)?);

        impl $name {
            /// The vector with these lanes.
            #[inline]
            pub const fn from_array(lanes: [$lane; $lanes]) -> Self {
                Self(lanes $(, $unused(zeroed()))?)
            }

            /// The vector with `value` in every lane.
            #[inline]
            pub const fn splat(value: $lane) -> Self {
                Self::from_array([value; $lanes])
            }

            /// Its lanes.
            #[inline]
            pub const fn to_array(self) -> [$lane; $lanes] {
                self.0
            }

            $(
                #[doc = concat!("Lane ", $index, ".")]
                #[inline]
                pub const fn $getter(self) -> $lane {
                    self.0[$index]
                }
            )+
        }

        operators!($name: Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
            Mul mul MulAssign mul_assign, Div div DivAssign div_assign);

        impl Mul<$name> for $lane {
            type Output = $name;

            #[inline]
            fn mul(self, vector: $name) -> $name {
                vector * self
            }
        }

        impl Neg for $name {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                Self::from_array(self.0.map(|lane| Lane::from_operand(-lane.to_operand())))
            }
        }

        #[cfg(feature = "bytemuck")]
        // SAFETY: it consists of numbers, which fill it.
        unsafe impl bytemuck::Zeroable for $name {}

        #[cfg(feature = "bytemuck")]
        // SAFETY: the same.
        unsafe impl bytemuck::Pod for $name {}

        // SAFETY: it consists of numbers.
        unsafe impl Element for $name {
            const SHAPE: &'static Shape =
                &Shape::of::<Self>(stringify!($name), Parts::Elements($lane::SHAPE, $lanes));
        }

        impl From<$lane> for $name {
            #[inline]
            fn from(value: $lane) -> Self {
                Self::splat(value)
            }
        }

        impl From<[$lane; $lanes]> for $name {
            #[inline]
            fn from(lanes: [$lane; $lanes]) -> Self {
                Self::from_array(lanes)
            }
        }

        impl From<$name> for [$lane; $lanes] {
            #[inline]
            fn from(vector: $name) -> Self {
                vector.0
            }
        }

        impl Deref for $name {
            type Target = [$lane; $lanes];

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl DerefMut for $name {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        impl fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0).finish()
            }
        }

        $(
            #[cfg(feature = "mint")]
            impl From<mint::$mint<$lane>> for $name {
                #[inline]
                fn from(vector: mint::$mint<$lane>) -> Self {
                    Self::from_array(vector.into())
                }
            }

            #[cfg(feature = "mint")]
            impl From<$name> for mint::$mint<$lane> {
                #[inline]
                fn from(vector: $name) -> Self {
                    vector.0.into()
                }
            }

            #[cfg(feature = "mint")]
            impl mint::IntoMint for $name {
                type MintType = mint::$mint<$lane>;
            }
        )?
    };
}

/// Declares the vectors of 2, 3, 4, 8 and 16 lanes, each given with its size in bytes.
/// The traits in brackets are derived too.
macro_rules! vectors {
    ($lane:ident $derives:tt: $v2:ident $b2:tt, $v3:ident $b3:tt, $v4:ident $b4:tt,
     $v8:ident $b8:tt, $v16:ident $b16:tt) => {
        vector!($v2, $lane $derives, 2, $b2, [x 0 y 1], Vector2);
        vector!($v3, $lane $derives, 3 + Unused, $b3, [x 0 y 1 z 2], Vector3);
        vector!($v4, $lane $derives, 4, $b4, [x 0 y 1 z 2 w 3], Vector4);
        vector!($v8, $lane $derives, 8, $b8, [x 0 y 1 z 2 w 3]);
        vector!($v16, $lane $derives, 16, $b16, [x 0 y 1 z 2 w 3]);
    };
}

vectors!(i8 [Eq Hash]: Char2 2, Char3 4, Char4 4, Char8 8, Char16 16);
vectors!(u8 [Eq Hash]: Uchar2 2, Uchar3 4, Uchar4 4, Uchar8 8, Uchar16 16);
vectors!(i16 [Eq Hash]: Short2 4, Short3 8, Short4 8, Short8 16, Short16 32);
vectors!(u16 [Eq Hash]: Ushort2 4, Ushort3 8, Ushort4 8, Ushort8 16, Ushort16 32);
vectors!(i32 [Eq Hash]: Int2 8, Int3 16, Int4 16, Int8 32, Int16 64);
vectors!(u32 [Eq Hash]: Uint2 8, Uint3 16, Uint4 16, Uint8 32, Uint16 64);
vectors!(i64 [Eq Hash]: Long2 16, Long3 32, Long4 32, Long8 64, Long16 128);
vectors!(u64 [Eq Hash]: Ulong2 16, Ulong3 32, Ulong4 32, Ulong8 64, Ulong16 128);
vectors!(f16 []: Half2 4, Half3 8, Half4 8, Half8 16, Half16 32);
vectors!(f32 []: Float2 8, Float3 16, Float4 16, Float8 32, Float16 64);
vectors!(f64 []: Double2 16, Double3 32, Double4 32, Double8 64, Double16 128);
