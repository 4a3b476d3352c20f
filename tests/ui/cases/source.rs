use clasp::{Queue, kernel};

#[kernel {
    __kernel void sizes(size_t n, bool flag) {}
    __kernel void spaceless(float *x) {}
    __kernel int returns(void) { return 1; }
}]
mod parameters_that_a_host_cannot_pass {}

#[kernel("__kernel void f(__global char *text) { *text = '\0'; }")]
struct Row12NulInAString;

#[kernel("__kernel void f(__global char *text) { *text = '\n'; }")]
struct Row12LineEndInAString;

#[kernel {
    __kernel void f(__global float4 *values) {
        size_t i = get_global_idx(0);
        value[0] = values[1].xq;
    }
}]
struct Row14Typos;

#[kernel(r#"
    __kernel void f(__global float *values) {
        value[0] = 1;
    }
"#)]
struct Row14TypoInAString;

#[kernel {
    #include "missing.h"
    __kernel void f(int n) {}
}]
struct Row14MissingInclude;

#[kernel {
    __kernel void f(__global const int *a, __global int *b) {
        *(__global int *)a = 1;
        *b = 2;
    }
}]
#[kernel(read_only(b))]
struct WritesToWhatIsOnlyRead;

#[kernel { __kernel void f(__global T *x) { *x %= 2; } }]
#[kernel(generic(T = [i32, f32, f64]))]
struct WrongForSomeTypes<T>;

#[kernel { __kernel void f(__global int *x) { if (FAST) *x = 1; } }]
#[kernel(specialize(FAST: bool = false))]
struct FalseAsAValue;

#[kernel {
    struct Point { float x; };
    __kernel void f(struct Point point, __global float *out) { out[0] = point. }
}]
struct HalfTypedBody;

#[kernel { struct Color { int red; }; __kernel void f(struct Color c, __global flo) {} }]
struct HalfTypedSignature;

// None of this adds an error, but for the one mistake that it makes itself.
fn uses(queue: Queue) -> clasp::Result<()> {
    let mut out = queue.zeros(1)?;
    HalfTypedBody { point: Point { x: 1.0 }, out: &mut out }.launch(&queue, 1)?;
    HalfTypedBody { out: &mut out };
    HalfTypedSignature { c: Color { red: 1 }, out: &mut out }.launch(&queue, 1)?;
    HalfTypedSignature::prepare(&queue)?;
    parameters_that_a_host_cannot_pass::Sizes { n: 1, flag: true }.launch(&queue, 1)
}

respan::without_positions! {
    #[kernel {
        #define FIRST 1
        kernel void f(global int *x) { *x = SECOND; }
    }]
    struct WithoutLines;
}

fn main() {}
