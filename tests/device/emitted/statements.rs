//! Names, side effects, swizzles and pragmas mean what they do in the source.

use clasp::{Grid, Result};

use super::{gives, gives_on};

#[test]
fn each_work_item_keeps_the_value_of_its_own_side() -> Result<()> {
    let prelude = "
        #define PICK(at) { int t = 0; if (in[0] < 9) t = in[1]; else sum = in[2] / in[3]; h = in[(t + at) & 3]; }
        int pick(global const int *in, int i, int sum) {
            int h = 0;
            if (i < 2) { PICK(0) return h + sum; }
            PICK(1) return h - sum;
        }";
    for body in [
        "if (i > 1) { PICK(1) h ^= sum; } else { PICK(0) h += sum; }",
        "if (i > 1 && in[0]) { PICK(1) h ^= sum; } else { PICK(0) h += sum; }",
        "switch (i / 2) { case 0: PICK(0) h += sum; break; default: PICK(1) h ^= sum; }",
        "h = pick(in, i, 0);",
        // The optimiser would make a loop for each side.
        "h = in[2]; for (int k = 0; k < in[0]; k++) { if (i > 1) h = in[3]; if (i < 8) out[i] += k; }",
    ] {
        let body =
            format!("int i = get_global_id(0), h = 0, sum = 0; {body} if (i < 8) out[i] = h;");
        let grid = Grid::new(32).local(32);
        gives_on(
            grid,
            prelude,
            &body,
            &[3, 2, 7, 8],
            &[7, 7, 8, 8, 8, 8, 8, 8],
        )?;
    }
    Ok(())
}

#[test]
fn names_that_a_driver_defines_are_the_users_own() -> Result<()> {
    let prelude = "struct LLVM_15_0 { int POCL_DEBUG, cl_khr_spir2; }; int _cl_max(int clasp) { return clasp; }";
    let body = "
        struct LLVM_15_0 __x86_64__ = {1, 2};
        int size0 = 3, t0 = 4, u_t0 = 5, state = 6, start_u_out = 7;
        { int t0 = 8; out[0] = t0; }
        out[1] = _cl_max(__x86_64__.cl_khr_spir2) + size0 + t0 + u_t0 + state + start_u_out;";
    gives(prelude, body, &[], &[8, 27])
}

#[test]
fn a_kernel_calls_a_kernel_with_local_memory() -> Result<()> {
    let prelude = "
        __kernel void reverse(__global int *x) {
            __local int tile[4];
            int l = get_local_id(0);
            tile[l] = x[l];
            barrier(CLK_LOCAL_MEM_FENCE);
            x[l] = tile[3 - l];
        }";
    let body = "out[get_local_id(0) + 1] = get_local_id(0) + 1; reverse(out + 1);";
    gives_on(Grid::new(4).local(4), prelude, body, &[], &[0, 4, 3, 2, 1])
}

#[test]
fn updates_evaluate_their_place_once() -> Result<()> {
    let body = "
        int i = 0;
        uchar small = 200;
        int3 v = (int3)(1, 2, 3);
        out[i++] += 9;
        out[--i] /= in[0];
        out[1] = out[2]++ + (out[3] -= 4);
        out[4] = i;
        small *= 1.5f * in[0] - 2;
        v.hi += (int2)(4, 5);
        v.yx <<= 1;
        out[5] = small;
        out[6] = v.x + v.y * 10 + v.z * 100;";
    gives("", body, &[2], &[4, -4, 1, -4, 0, 200, 742])
}

#[test]
fn loop_pragmas_may_name_constants() -> Result<()> {
    let body = "
        const int twice = 2;
        enum { FOUR = 4 };
        #pragma unroll twice
        for (int i = 0, j = 3; i < 4; i++, j--) out[i] = j;
        #pragma unroll FOUR
        for (int i = 4; i < 8; i++) out[i] = i;";
    gives("", body, &[], &[3, 2, 1, 0, 4, 5, 6, 7])
}

#[test]
fn a_swizzle_stores_only_to_lanes_that_are_there() -> Result<()> {
    let body = "int3 v = in[0];
        int4 w = (int4)(1, 2, 3, 4);
        v.hi.y = 9;
        v.odd[in[1] & 1] = 9;
        v.odd[in[2] & 1] += 2;
        w.wzy.hi = (int2)(7, 8);
        w.zx[in[1] & 1] = 6;
        vstore3(v, 0, out);
        vstore4(w, 1, out);";
    gives("", body, &[3, 1, 0], &[3, 5, 3, 0, 6, 7, 3, 4])
}

#[test]
fn a_helper_that_is_not_inlined_may_print() -> Result<()> {
    let prelude = r#"
        __attribute__((noinline)) int say(int n) { printf("%d\n", n); return n + 1; }
        __attribute__((noinline)) int twice(int n) { return say(say(n)); }"#;
    gives(prelude, "out[0] = twice(twice(in[0]));", &[1], &[5])
}

#[test]
fn a_helper_that_is_not_inlined_may_take_values_of_any_size() -> Result<()> {
    let prelude = "
        #define APART __attribute__((noinline))
        typedef struct { uchar red, green, blue; } Pixel;
        APART int last(int3 v) { return v.z; }
        APART int behind(const float3 *v) { return v->y + v->z; }
        APART int blue(Pixel pixel) { return pixel.blue; }";
    for value in [
        "last((int3)(50, 60, i))",
        "({ float3 v = (float3)(50, -1, i + 1); behind(&v); })",
        "blue((Pixel){50, 60, i})",
    ] {
        let body = format!("int i = get_global_id(0), got = {value}; if (i < 8) out[i] = got;");
        let expected = Vec::from_iter(0..8);
        gives_on(Grid::new(32).local(32), prelude, &body, &[0], &expected)?;
    }
    Ok(())
}

/// A driver that takes the arguments out of step would follow the number as a string.
#[test]
fn printf_follows_no_pointer() -> Result<()> {
    let body = r#"out[0] = 1 + printf("%v3hld %d %s\n", (int3)(1, 2, 3), in[0], "text") * 0;"#;
    gives("", body, &[0x4141_4141], &[1])
}
