//! The constants whose value the driver chooses.
//!
//! They reach the driver by name. The values here are clang's, and serve constant expressions.

use crate::ir::Scalar::{self, Double, Float, Int};

/// A name, its type and its value.
pub type Constant = (&'static str, Scalar, f64);

/// The constant that an [`ExprKind::Named`](crate::ir::ExprKind::Named) stands for.
pub fn constant_named(name: &str) -> Option<Constant> {
    CONSTANTS
        .iter()
        .copied()
        .find(|constant| constant.0 == name)
}

/// Their names, each after a space, to suggest in place of a misspelt one.
pub fn constant_names() -> String {
    CONSTANTS
        .iter()
        .fold(String::new(), |names, constant| names + " " + constant.0)
}

macro_rules! constants {
    ($($scalar:ident { $($name:ident = $value:expr),* $(,)? })*) => {
        const CONSTANTS: &[Constant] = &[$($((stringify!($name), $scalar, $value as f64),)*)*];
    };
}

constants! {
    Float { NAN = f32::NAN, INFINITY = f32::INFINITY, HUGE_VALF = f32::INFINITY }
    Double { HUGE_VAL = f32::INFINITY }
    Int {
        FP_ILOGB0 = i32::MIN, FP_ILOGBNAN = i32::MAX,

        CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2, CLK_IMAGE_MEM_FENCE = 4,

        CLK_ADDRESS_NONE = 0, CLK_ADDRESS_CLAMP_TO_EDGE = 2, CLK_ADDRESS_CLAMP = 4,
        CLK_ADDRESS_REPEAT = 6, CLK_ADDRESS_MIRRORED_REPEAT = 8,
        CLK_NORMALIZED_COORDS_FALSE = 0, CLK_NORMALIZED_COORDS_TRUE = 1,
        CLK_FILTER_NEAREST = 0x10, CLK_FILTER_LINEAR = 0x20,

        CLK_R = 0x10B0, CLK_A = 0x10B1, CLK_RG = 0x10B2, CLK_RA = 0x10B3, CLK_RGB = 0x10B4,
        CLK_RGBA = 0x10B5, CLK_BGRA = 0x10B6, CLK_ARGB = 0x10B7, CLK_INTENSITY = 0x10B8,
        CLK_LUMINANCE = 0x10B9, CLK_Rx = 0x10BA, CLK_RGx = 0x10BB, CLK_RGBx = 0x10BC,
        CLK_DEPTH = 0x10BD, CLK_DEPTH_STENCIL = 0x10BE, CLK_sRGB = 0x10BF, CLK_sRGBx = 0x10C0,
        CLK_sRGBA = 0x10C1, CLK_sBGRA = 0x10C2, CLK_ABGR = 0x10C3,

        CLK_SNORM_INT8 = 0x10D0, CLK_SNORM_INT16 = 0x10D1, CLK_UNORM_INT8 = 0x10D2,
        CLK_UNORM_INT16 = 0x10D3, CLK_UNORM_SHORT_565 = 0x10D4, CLK_UNORM_SHORT_555 = 0x10D5,
        CLK_UNORM_INT_101010 = 0x10D6, CLK_SIGNED_INT8 = 0x10D7, CLK_SIGNED_INT16 = 0x10D8,
        CLK_SIGNED_INT32 = 0x10D9, CLK_UNSIGNED_INT8 = 0x10DA, CLK_UNSIGNED_INT16 = 0x10DB,
        CLK_UNSIGNED_INT32 = 0x10DC, CLK_HALF_FLOAT = 0x10DD, CLK_FLOAT = 0x10DE,
        CLK_UNORM_INT24 = 0x10DF,

        memory_order_relaxed = 0, memory_order_acquire = 2, memory_order_release = 3,
        memory_order_acq_rel = 4, memory_order_seq_cst = 5,
        memory_scope_work_item = 0, memory_scope_work_group = 1, memory_scope_device = 2,
        memory_scope_all_svm_devices = 3, memory_scope_all_devices = 3, memory_scope_sub_group = 4,
    }
}
