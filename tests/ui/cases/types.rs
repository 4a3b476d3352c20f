use clasp::{Element, Float3, kernel};

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct SevenFloats {
    a: [f32; 3],
    b: [f32; 3],
    c: f32,
}

#[kernel {
    struct S { float3 a; float3 b; float c; };
    __kernel void f(__global struct S *s) {}
}]
#[kernel(types(S = SevenFloats))]
mod a_rust_struct_with_another_layout {}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Swapped {
    charge: f32,
    mass: f32,
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Short {
    position: Float3,
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Loose {
    color: [f32; 4],
}

#[kernel {
    struct Names { float mass, charge; };
    struct Kinds { int charge, mass; };
    struct Longer { float3 position; float mass; };
    struct Shorter { float charge; };
    struct Aligned { float4 color; };
    struct Outer { struct Aligned position; };
    __kernel void f(struct Names a, struct Kinds b, struct Longer c, struct Shorter d, struct Outer e) {}
}]
#[kernel(types(Names = Swapped, Kinds = Swapped, Longer = Short, Shorter = Swapped))]
#[kernel(types(Aligned = Loose, Outer = Short))]
mod other_differences {}

#[derive(Clone, Copy, Element)]
struct NoRepr(f32, u8);

#[derive(Clone, Copy, Element)]
#[repr(C)]
enum RustEnum {
    A,
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct InvalidBitPatterns {
    flag: bool,
}

fn main() {}
