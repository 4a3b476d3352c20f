use clasp::{kernel, shared};

#[shared]
const BINS: u32 = 8;

#[shared]
enum Mode {
    Fast,
}

#[shared]
struct Ball {
    radius: f32,
}

mod other {
    #[clasp::shared]
    pub const BINS: u32 = 9;

    #[clasp::shared]
    struct Hidden(u32);

    #[clasp::shared]
    pub struct Holder(Hidden);
}

#[kernel("float cube(float x) { return x * x * x; }")]
mod maths {}

#[kernel("float cube(float x) { return pown(x, 3); }", std = "CL2.0")]
mod powers {}

#[kernel("T twice(T x) { return x + x; }", generic(T = [f32]))]
mod template {}

#[kernel("int f(void) { return missing; }")]
mod broken {}

struct NotShared;

#[kernel("", import(NotShared))]
mod not_shared {}

#[kernel(import(BINS, other::BINS))]
mod two_constants {}

#[kernel(import(maths, powers))]
mod two_functions {}

#[kernel("#define BINS 4", import(BINS))]
mod redefined {}

#[kernel(import(powers), std = "CL1.2")]
mod older_standard {}

#[kernel(import(template))]
mod no_type {}

#[kernel(import(broken))]
mod of_broken {}

#[kernel(import(Ball), define(float = double))]
#[kernel("kernel void f(Ball b) {}")]
mod changed_type {}

#[kernel("kernel void f(Hidden h) {}", import(other::Holder))]
struct TooPrivate;

#[kernel { kernel void f(Mode m, global int *x) { *x = m == Fast ? BNIS : TIEL; } }]
#[kernel(import(Mode, BINS), define(TILE = 4))]
struct Misspelt;

#[kernel("kernel void f(T x) {}", generic(T = [Mode]))]
struct EnumAsType<T>;

#[kernel("kernel void f(T x) {}", generic(T = [f32]))]
mod generic {}

#[kernel(path = concat!(env!("NOT_SET"), "/f.cl"), include(format!("dir")))]
struct Paths;

#[kernel("kernel void f(ulong p) { *(global int *)p = 0; }")]
mod refused {}

#[kernel("", target = "amd")]
mod for_amd {}

#[kernel(import(for_amd), target = "intel")]
mod for_intel {}

#[kernel("", target = "apple")]
mod unknown_target {}

#[kernel("kernel void f(constant int *p) {}", writable(p))]
struct NotWritable;

#[kernel("G(T)", generic(T = [f32, u8]))]
#[kernel(define("G(t)=H(t)", "H(t)=kernel void of_##t(t x) {}"))]
mod other_kernels {}

#[kernel("", import(other::*))]
mod everything {}

#[kernel(r"
    #define PARAMETERS_float float x
    #define PARAMETERS_int int x, int y
    #define PASTE(t) PARAMETERS_##t
    #define PARAMETERS(t) PASTE(t)
    kernel void f(PARAMETERS(T)) {}
")]
#[kernel(generic(T = [f32, i32]))]
mod other_parameters {}

/// What `#[shared]` of another version of clasp would define for an item.
macro_rules! OF_ANOTHER_VERSION {
    ([$($next:tt)*] $($rest:tt)*) => { $($next)*! { $($rest)* "5:0.0.1" } };
}

#[kernel(import(OF_ANOTHER_VERSION))]
mod two_versions {}

#[kernel { kernel void f(global const Ball *b) {} }]
struct TypeNotImported;

#[kernel { kernel void f(global uint *x) { *x = BINS; } }]
struct ConstantNotImported;

mod tables {
    #[clasp::shared]
    pub const SIGNS: [[f32; 2]; 2] = [[1.0, -1.0], [f32::NAN, 0.0]];
}

mod hiding {
    use super::tables::*;
    use super::*;

    const BINS: u32 = 16;
    const SIGNS: [[f32; 2]; 2] = [[-1.0, 1.0], [f32::NAN, 0.0]];

    struct Ball(u32);

    #[kernel("", import(BINS))]
    mod number {}

    #[kernel("", import(Ball))]
    mod structure {}

    #[kernel("", import(SIGNS))]
    mod array {}
}

fn main() {
    let _ = generic::F { x: 1_u8 };
    let _: &dyn clasp::Launch = &refused::F { p: 0 };
}
