//! The three forms of source, and the places where the attribute can stand.

use clasp::{Queue, Result, kernel};

/// Launches one work-item of a kernel whose only parameter is `out`, and returns `out`.
macro_rules! output {
    ($launcher:ident, $length:expr) => {{
        let queue = Queue::new()?;
        let mut out = queue.zeros($length)?;
        $launcher { out: &mut out }.launch(&queue, 1)?;
        queue.download(&out)?
    }};
}

#[test]
fn unquoted_c_keeps_its_literals_and_operators() -> Result<()> {
    #[kernel {
        /// A doc comment is a comment.
        __kernel void literals(/** here too */ __global float *out) {
            //! And here.
            struct { int x; } s = { 5 }, *p = &s;
            int i = 1, j = 2;
            out[0] = 1.f + .5f + 1.e1f + 2.5e-1f + 1E+2f;
            out[1] = 0x1p3f + 0x1p-1f;
            out[2] = 'a' + '\n' + 010 + 0xFu + 3UL;
            out[3] = i+++j;
            out[4] = i - -j;
            out[5] = j<-i;
            i <<= 2; /* 8 */
            out[6] = p->x * i;
            out[7] = ((float4)(1, 2, 3, 4)).s3 + sizeof "ab" "c";
        }
    }]
    struct Literals;

    let expected = [111.75, 8.5, 133.0, 3.0, 4.0, 0.0, 40.0, 8.0];
    assert_eq!(output!(Literals, 8), expected);
    Ok(())
}

#[test]
fn unquoted_c_keeps_its_directives_and_lines() -> Result<()> {
    #[kernel {
        #include "kernels/include/scale.h"
        #define x 7
        #define OBJECT (x) + 1
        #define FUNCTION(x) + 1
        #define EMPTY
        #define TEXT(a) #a
        __kernel void directives(__global uint *out) {
        #if defined(EMPTY) && SCALE > 2
            out[0] = OBJECT; // 8
        #else
            this is not C
        #endif
            out[1] = FUNCTION(0) EMPTY;
            #pragma unroll
            for (int i = 0; i < 2; i++) out[2] += sizeof TEXT(a+b c);
            out[3] = __LINE__;
        }
    }]
    struct Directives;
    let line = line!() - 4;

    assert_eq!(output!(Directives, 4), [8, 1, 12, line]);
    Ok(())
}

#[test]
fn tokens_need_no_positions() -> Result<()> {
    respan::without_positions! {
        #[kernel {
            #include "kernels/include/scale.h"
            #define TWICE(x) (2 * (x))
            #define T float
            __kernel void f(__global T *out) {
            #if SCALE >= 3
                out[0] = TWICE(1.f + 1.e-0f) * SCALE;
            #endif
                #pragma unroll
                for (int i = 0; i <= 1; ++i) out[1] -= -.5f;
            }
        }]
        struct Stripped;
    }

    assert_eq!(output!(Stripped, 2), [12.0, 1.0]);
    Ok(())
}

#[test]
fn macro_rules_can_supply_parts_of_the_source() -> Result<()> {
    macro_rules! declare {
        ($launcher:ident, $ty:ident, $n:tt, $sum:expr, $($statement:tt)*) => {
            #[kernel {
                #define N $n
                #define LIMIT ($n + 1)
                __kernel void f(__global $ty *out) {
                    out[0] = $sum * N;
                    #pragma unroll
                    $($statement)*
                }
            }]
            struct $launcher;
        };
    }
    declare!(Ints, int, 4, 1 + 2, for (int i = 0; i < LIMIT; i++) out[1] += 2;);
    declare!(Floats, float, 2, 0.5, for (int i = 0; i < N; i++) out[1] += 1.f;);

    assert_eq!(output!(Ints, 2), [12, 10]);
    assert_eq!(output!(Floats, 2), [1.0, 2.0]);
    Ok(())
}

#[test]
fn macro_rules_can_supply_a_whole_source_or_options() -> Result<()> {
    macro_rules! unquoted {
        ($($source:tt)*) => { #[kernel { $($source)* }] struct Unquoted; };
    }
    macro_rules! quoted {
        ($source:literal, $name:ident = $value:expr) => {
            #[kernel($source, define($name = $value))]
            struct Quoted;
        };
    }
    unquoted! {
        #define N 1.f
        __kernel void f(__global float *out) { *out = N; }
    }
    quoted!(
        "__kernel void f(__global int *out) { *out = 2 * N; }",
        N = 3 + 1
    );

    assert_eq!(output!(Unquoted, 1), [1.0]);
    assert_eq!(output!(Quoted, 1), [8]);
    Ok(())
}

#[test]
fn a_string_holds_what_rust_cannot_tokenize() -> Result<()> {
    #[kernel(
        r#"
        #define JOIN(a, b) \
            a##b
        __kernel void f(__global float *out) { JOIN(o, ut)[0] = 0x1.8p1f + '\0' + '\033'; }
    "#
    )]
    struct Quoted;

    assert_eq!(output!(Quoted, 1), [30.0]);
    Ok(())
}

#[kernel(path = ["kernels/helpers.cl", "kernels/arithmetic.cl"], include("kernels/include"))]
#[kernel(read_only(b, vector_add.a), specialize(LARGE: bool = false))]
mod arithmetic {
    pub const KEPT: i32 = 3;
}

#[test]
fn a_module_gets_a_launcher_for_each_kernel_of_its_files() -> Result<()> {
    let queue = Queue::new()?;
    let (a, b) = (queue.upload(&[1, 2])?, queue.upload(&[10, 20])?);
    let mut sum = queue.zeros(2)?;
    arithmetic::VectorAdd {
        a: &a,
        b: &b,
        sum: &mut sum,
        LARGE: false,
    }
    .launch(&queue, 2)?;
    arithmetic::Scale {
        a: &mut sum,
        LARGE: false,
    }
    .launch(&queue, 2)?;
    assert_eq!(
        queue.download(&sum)?,
        [11, 22].map(|x| x * arithmetic::KEPT)
    );

    // This value takes an include that the compile-time check did not.
    arithmetic::Scale {
        a: &mut sum,
        LARGE: true,
    }
    .launch(&queue, 1)?;
    assert_eq!(queue.download(&sum)?, [33_000, 66]);
    Ok(())
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() -> Result<()> {
    macro_rules! check {
        ($($path:literal),*) => {$({
            #[kernel(path = $path)]
            struct Line;
            assert_eq!(output!(Line, 1), [45], $path);
        })*};
    }
    check!(
        "kernels/with space/clean.cl",
        "kernels/with space/crlf.cl",
        "kernels/with space/cr.cl",
        "kernels/with space/bom.cl",
        "kernels/with space/utf16le.cl",
        "kernels/with space/utf16be.cl",
        "kernels/with space/latin1.cl",
        "kernels/with space/no_last_newline.cl"
    );
    Ok(())
}
