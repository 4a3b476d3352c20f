//! `glam`. Its types are elements too, though most have less alignment than OpenCL's vectors.

use glam::{
    DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, Mat4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A,
    Vec4,
};

use crate::element::shape::{Parts, Shape};
use crate::{
    Double2, Double3, Double4, Element, Float2, Float3, Float4, Float16, Int2, Int3, Int4, Uint2,
    Uint3, Uint4,
};

macro_rules! pairs {
    ($($lane:ident, $from_array:ident, $to_array:ident: $($theirs:ident $ours:ident $lanes:literal),+;)+) => {$($(
        // SAFETY: it consists of numbers, and perhaps of padding.
        unsafe impl Element for $theirs {
            const SHAPE: &'static Shape =
                &Shape::of::<Self>(stringify!($theirs), Parts::Elements($lane::SHAPE, $lanes));
        }

        impl From<$theirs> for $ours {
            #[inline]
            fn from(value: $theirs) -> Self {
                Self::from_array(value.$to_array())
            }
        }

        impl From<$ours> for $theirs {
            #[inline]
            fn from(vector: $ours) -> Self {
                Self::$from_array(&vector.to_array())
            }
        }
    )+)+};
}

pairs! {
    f32, from_slice, to_array: Vec2 Float2 2, Vec3 Float3 3, Vec3A Float3 3, Vec4 Float4 4, Quat Float4 4;
    f32, from_cols_array, to_cols_array: Mat4 Float16 16;
    f64, from_slice, to_array: DVec2 Double2 2, DVec3 Double3 3, DVec4 Double4 4;
    i32, from_slice, to_array: IVec2 Int2 2, IVec3 Int3 3, IVec4 Int4 4;
    u32, from_slice, to_array: UVec2 Uint2 2, UVec3 Uint3 3, UVec4 Uint4 4;
}
