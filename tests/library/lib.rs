//! Shared items and C libraries for other crates to import. It has renamed clasp.

#![forbid(dead_code, deprecated, missing_docs, unsafe_code, unused)]

pub use gpu;

/// How many corners a triangle has.
#[gpu::shared]
pub const CORNERS: usize = 3;

/// A point in the plane.
#[gpu::shared]
#[derive(Debug, Default, PartialEq)]
pub struct Point {
    /// Where it is.
    pub at: gpu::Float2,
}

/// Three points.
#[gpu::shared]
pub struct Triangle {
    /// Counterclockwise.
    pub corners: [Point; CORNERS],
}

/// Plain functions.
#[gpu::kernel {
    float cube(float x) { return x * x * x; }
    int element(global const int *table, int at) { return table[at]; }
}]
pub mod maths {}

/// The line of `element`.
pub const ELEMENT_LINE: u32 = line!() - 5;

/// Files, with a header that users of this crate may have a namesake of.
#[gpu::kernel(path = "kernels/geometry.cl", include("kernels/include"))]
#[kernel(import(Triangle, maths), define(HALF = 0.5f))]
pub mod geometry {}

/// A kernel that needs the importer's `COMBINE`, and else adds.
#[gpu::kernel {
    #ifndef COMBINE
    #define COMBINE(a, b) ((a) + (b))
    #endif
    #define PER_WORD (8 / sizeof(uchar))
    kernel void fold(global T *x, global T *out) {
        for (int i = 0; i < COUNT; i++) *out = COMBINE(*out, x[i]);
    }
}]
#[kernel(generic(T = [f32, i32]), specialize(COUNT: i32 = 3), read_only(x))]
pub mod folding {}

/// Declares a module whose `Fold` combines elements of this type as the library `$operator` says.
#[macro_export]
macro_rules! fold_with {
    ($name:ident, $ty:ty, $operator:path) => {
        #[$crate::gpu::kernel(import($operator, $crate::folding), generic(T = [$ty]))]
        #[kernel(crate = $crate::gpu)]
        mod $name {}
    };
}

// In the macro's own crate, rustc's lints see the tokens of `$crate::gpu`.
#[gpu::kernel { #define COMBINE(a, b) min(a, b) }]
mod least {}

fold_with!(fold_least, i32, least);

/// Two launchers share a struct, with a `##` between them that only edition 2024 reserves.
mod pasting {
    #[gpu::kernel {
        #define OF(name) of_ ## name
        struct Pair { int a, b; };
        kernel void OF(pair)(struct Pair pair) {}
    }]
    struct First;

    #[gpu::kernel {
        #define OF(name) of_ ## name
        struct Pair { int a, b; };
        kernel void OF(pair)(struct Pair pair) {}
    }]
    struct Second;
}
