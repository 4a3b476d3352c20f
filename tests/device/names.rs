//! Generated code among the user's names.

#![allow(dead_code, non_camel_case_types, non_upper_case_globals)]

use clasp::kernel;

struct f32;
struct u8;
struct Option;
struct Result;

const grid: usize = 1;
const message: usize = 2;
const mode_value: usize = 3;
static queue: usize = 4;

#[derive(Clone, Copy, clasp::Element)]
#[repr(C)]
struct Own(i32);

#[kernel {
    typedef enum { A } mode;
    struct S { uchar bytes[2]; };
    struct own { int i; };
    __kernel void f(mode m, struct S s, struct own o, __global float *x) { *x = type; }
}]
#[kernel(optional(x), specialize(MODE: u32 = 1, r#type: i32 = 0), types(own = Own))]
struct Launcher;

#[kernel("#define queue 5\n__kernel void f(__global int *x) { *x = queue; }")]
mod kernel {}

#[kernel("__kernel void g(__global int *x) { f(x); }", import(kernel))]
mod test {}

#[test]
fn the_users_names_do_not_disturb_a_launcher() -> clasp::Result<()> {
    let gpu = clasp::Queue::new()?;
    let x = &mut gpu.zeros(1)?;
    test::G { x }.launch(&gpu, grid)?;
    assert_eq!(gpu.download(x)?, [kernel::queue]);
    Ok(())
}
