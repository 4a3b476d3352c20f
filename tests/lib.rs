//! What needs only to compile: the manual's examples, and launchers under the strictest lints.

#![forbid(dead_code, deprecated, nonstandard_style, unsafe_code)]
#![deny(
    warnings,
    missing_docs,
    rust_2018_idioms,
    unreachable_pub,
    unused,
    unused_qualifications
)]
#![deny(clippy::pedantic, clippy::nursery)]

use clasp::{Element, kernel};

/// Makes the Rust blocks of each page doctests.
macro_rules! manual {
    ($($module:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($path)]
        mod $module {}
    )*};
}

manual! {
    readme: "../README.md",
    adapting: "../docs/adapting.md",
    guide: "../docs/guide.md",
    launching: "../docs/launching.md",
    races: "../docs/races.md",
    reference: "../docs/reference.md",
    runtime: "../docs/runtime.md",
    safety: "../docs/safety.md",
    sharing: "../docs/sharing.md",
}

#[kernel {
    typedef enum { low, High } level_t;
    union u { int i; float F; };
    struct __attribute__((packed)) s { char c; float4 v; union u _u; level_t level; };
    __kernel void Mixed_case(struct s S, __global const int *_x, __local int *X_y) {}
    __kernel void images(read_only image2d_t in, sampler_t sampler, write_only image3d_t out) {}
    __kernel void refused(ulong address) { *(__global int *)address = 0; }
    __kernel void empty(void) {}
    struct integers { int i; };
    __kernel void comparable(struct integers i) {}
}]
pub mod public {}

#[kernel("struct P { int x; }; __kernel void f(__global struct P *p) {}")]
struct PrivateAndUnused;

#[kernel(path = "kernels/arithmetic.cl", define(scaled(x) = x), optional(b))]
mod private_and_unused {}

#[no_implicit_prelude]
mod without_the_prelude {
    #[::clasp::kernel { enum E { X }; union U { enum E e; }; __kernel void f(__global union U *u) {} }]
    #[kernel(optional(u), specialize(N: u32 = 1))]
    struct Launcher;

    #[::clasp::shared]
    const N: usize = 2;

    #[::clasp::shared]
    enum Mode {
        X,
    }

    #[::clasp::shared]
    struct S([::clasp::Raw<Mode>; N]);

    #[::clasp::kernel {
        #define lower 1.5f
        __kernel void f(Mode m, T t) {}
        __kernel void refused(T t, ulong address) { *(__global int *)address = 0; }
    }]
    #[kernel(generic(T = [f32, S]))]
    mod generic {}
}

/// The user's own type.
#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
pub struct Own {
    x: i32,
}

/// Documentation and attributes carry over.
#[kernel("struct P { int x; }; __kernel void f(T t, __global const struct P *p) {}")]
#[kernel(generic(T = [f32, u8]), types(P = Own))]
#[kernel(specialize(A: u32 = 1, B: f32 = 0.1, C: bool = true, D: bool = true, E: bool = true))]
#[kernel(specialize(F: bool = true, G: i64 = -1, H: f64 = f64::NAN))]
#[derive(Clone, Copy, Debug)]
pub struct WithEveryOption<T>;
