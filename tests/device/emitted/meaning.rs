//! Each kernel gives the same, known result as the plain text and as the twin.

use clasp::{Device, Grid, Result};

use super::run;

#[track_caller]
fn gives_on(grid: Grid, prelude: &str, body: &str, input: &[i32], expected: &[i32]) -> Result<()> {
    // An index from memory cannot be proved, so this read brings the twin.
    let last = input.len();
    let input = [input, &[last as i32]].concat();
    let gather = format!("if (in[in[{last}]] < 0) return;");
    for start in ["", &gather] {
        let run = run(prelude, &format!("{start}\n{body}"), &input, grid)?;
        assert!(run.fault.is_none(), "{:?}", run.fault);
        assert!(start.is_empty() || !run.is_proved);
        assert_eq!(
            &run.out[..expected.len()],
            expected,
            "proved: {}",
            run.is_proved
        );
    }
    Ok(())
}

#[track_caller]
fn gives(prelude: &str, body: &str, input: &[i32], expected: &[i32]) -> Result<()> {
    gives_on(Grid::new(1), prelude, body, input, expected)
}

#[test]
fn arithmetic_that_c_leaves_undefined_has_a_result() -> Result<()> {
    let body = "
        int most = in[0], zero = in[1], least = most + 1, steps = most;
        out[0] = most + 1 > most;
        out[1] = 7 / zero + 7 % zero;
        out[2] = least / (zero - 1);
        out[3] = (int)(4.0f * most);
        out[4] = convert_int2((float2)(-4.0f * most)).y;
        out[5] = ((int2)(6, least) / (int2)(zero, zero - 1)).y;
        out[6] = (steps++, steps > most);
        out[7] = -least < 0;";
    let (most, least) = (i32::MAX, i32::MIN);
    gives(
        "",
        body,
        &[most, 0],
        &[0, 0, least, most, least, least, 0, 1],
    )
}

#[test]
fn built_ins_have_a_result_at_their_edges() -> Result<()> {
    let body = "
        int zero = in[0], least = in[1];
        out[0] = __builtin_abs(least) < 0;
        out[1] = (int)abs(least) < 0;
        out[2] = __builtin_clz(zero) + __builtin_ctzl(zero);
        out[3] = __builtin_ctz(zero + 8);
        out[4] = mul24(zero - 3, 5);";
    gives("", body, &[0, i32::MIN], &[1, 1, 96, 3, -15])
}

#[test]
fn a_loop_with_a_barrier_may_ask_for_the_size_of_its_group() -> Result<()> {
    let body = "
        __local int part[4];
        int l = get_local_id(0);
        part[l] = in[l];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int s = 1; s < get_local_size(0); s *= 2) {
            if (l % (2 * s) == 0) part[l] += part[l + s];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (l == 0) out[0] = part[0];";
    gives_on(Grid::new(4).local(4), "", body, &[1, 2, 4, 8], &[15])
}

#[test]
fn a_bounds_test_after_a_conditional_barrier_holds_for_every_work_item() -> Result<()> {
    let (barrier, many) = (
        "barrier(CLK_LOCAL_MEM_FENCE);",
        "get_num_groups(0) > in[0] + 1",
    );
    for shape in [
        format!("if ({many}) return; {barrier} if (l < 2 && in[l] < 5) out[l] = 1;"),
        format!("if ({many}) return; {barrier} if (l > 1 || in[l] > 5) return; out[l] = 1;"),
        format!(
            "if (!({many})) {{ {barrier} if (l < 2 && in[l] < 5) out[l] = 1; }} out[4 + l] = 2;"
        ),
    ] {
        let body = format!("int l = get_local_id(0); {shape}");
        gives_on(Grid::new(4).local(4), "", &body, &[0; 4], &[1, 1, 0, 0])?;
    }
    Ok(())
}

#[test]
fn variables_start_as_zero_even_where_a_jump_skips_them() -> Result<()> {
    let prelude = "int falls_off(int x) { if (x) return 5; }";
    let body = "
        int unset, itself = itself + 1;
        out[0] = unset + itself + falls_off(in[0]);
        switch (in[0]) { int skipped; case 0: out[1] = skipped + 2; }
        if (!in[0]) goto later;
        int passed = 9;
        later: out[2] = passed + 3;";
    gives(prelude, body, &[0], &[1, 2, 3])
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
fn padding_does_not_show_in_the_global_size() -> Result<()> {
    let prelude = "int size(uint axis) { return get_global_size(axis); }";
    let body =
        "out[get_global_id(0) - 2] = size(0) * 100 + size(in[0]) * 10 + get_global_id(in[0]);";
    let grid = Grid::new(5).local(4).offset(2);
    gives_on(
        grid,
        prelude,
        body,
        &[7],
        &[510, 510, 510, 510, 510, 0, 0, 0],
    )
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
fn pointers_are_stored_compared_and_subtracted() -> Result<()> {
    let prelude = "
        typedef struct Node { char tag; struct Node *next; __global int *slot; int value[2]; } Node;
        void advance(__global int **p) { ++*p; }";
    let body = "
        Node last = {1, 0, out + 1, {6, 7}}, first = {2, &last, out};
        for (Node *node = &first; node; node = node->next) *node->slot = node->value[1] + node->tag;
        __global int *p = out + 1, *end = out + 4;
        advance(&p);
        while (p < end) { *p = end - p; p++; }
        out[4] = (last.next == 0) + (p == end);
        out[5] = \"abc\"[1] + ((int[]){1, in[0]})[1];";
    gives(prelude, body, &[2], &[2, 8, 2, 1, 2, 100])
}

#[test]
fn a_constant_table_holds_pointers() -> Result<()> {
    // Neither of these drivers can load such a table, even as it is written.
    let device = Device::best()?;
    if ["Oclgrind", "llvmpipe"]
        .iter()
        .any(|name| device.name().contains(name))
    {
        return Ok(());
    }
    let prelude = "
        __constant int digits[] = {3, 1, 4, 1, 5};
        __constant int *__constant rows[] = {digits, &digits[1] + 1, 0};";
    gives(
        prelude,
        "out[0] = rows[in[0]][2]; out[1] = !rows[2];",
        &[1],
        &[5, 1],
    )
}

#[test]
fn packed_structs_unions_and_bools_keep_their_bytes() -> Result<()> {
    let prelude = "
        typedef struct __attribute__((packed)) { char tag; int values[2]; } Packed;
        typedef struct { char a; short b __attribute__((aligned(8))); union { uchar low; int all; }; } Spread;";
    let body = "
        __global Packed *packed = (__global Packed *)out;
        packed->values[in[0] & 1] = 0x01020304;
        Spread spread = {.b = 5, .all = 0x0102};
        bool flags[2] = {in[1], 0};
        flags[1] |= 4;
        out[2] = sizeof spread + spread.low + spread.b;
        out[3] = flags[0] + flags[1] + *(__global const bool *)(in + 1);";
    gives(prelude, body, &[0, 2], &[0x0203_0400, 1, 23, 3])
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

/// Such an array is not zeroed, so what is read from it is not compared.
#[test]
fn a_large_unset_array_does_not_delete_a_bounds_test() -> Result<()> {
    let body = "int i = get_global_id(0), a[2][200];
        if (i < 2) { out[i] = 9; a[1][7] = in[i]; }
        out[i + 4] = popcount(a[1][7]);";
    gives_on(Grid::new(4), "", body, &[3, 7], &[9, 9, 0, 0, 2, 3])
}

/// LLVM takes a call with an unset argument to be unreachable, and so deletes the test.
#[test]
fn an_unset_value_does_not_delete_a_bounds_test() -> Result<()> {
    for (declaration, value) in [("int a[2]", "a[0]"), ("struct { int v; } s", "s.v")] {
        let body = format!(
            "int i = get_global_id(0); {declaration};
            if (i < 2) {{ out[i + 6] = 9; {value} = in[i]; }}
            out[i] = popcount({value});"
        );
        let expected = [2, 3, 0, 0, 0, 0, 9, 9];
        gives_on(Grid::new(4), "", &body, &[3, 7], &expected)?;
    }
    Ok(())
}

#[test]
fn a_member_after_a_pointer_keeps_its_alignment() -> Result<()> {
    let prelude = "struct S { float16 v; __global int *p; char gap[56]; int a[16]; };";
    let body = "struct S s;
        s.p = out;
        ((int16 *)s.a)[in[0]] = (int16)(5);
        s.p[0] = s.a[15];
        s.p[1] = (size_t)s.a % 64;";
    gives(prelude, body, &[0], &[5, 0])
}

#[test]
fn a_pointer_into_a_packed_array_may_be_moved_twice() -> Result<()> {
    let prelude = "struct __attribute__((packed)) P { int first; int4 a[1]; };";
    let body = "int i = get_global_id(0);
        *(((__global struct P *)out)->a + i + i) = (int4)(in[0]);";
    gives(prelude, body, &[3], &[0, 3, 3, 3, 3, 0])
}

#[test]
fn padding_does_not_delete_a_bounds_test() -> Result<()> {
    for (start, padding) in [
        ("union { char c; int a[2]; } u = {i}", "u.a[1]"),
        ("union { int3 v; int4 w; } u; u.v = i", "u.w.w"),
        ("struct { char c; long l; } s = {i, i}", "((int *)&s)[1]"),
        ("int3 v = i", "((int *)&v)[3]"),
        ("int4 v; *(int3 *)&v = i", "v.w"),
        ("int3 v = i", "(v.hi += 1).y"),
    ] {
        let body = format!(
            "int i = get_global_id(0), k; {start};
            if (i < 2) {{ out[i + 6] = 9; k = in[i]; }} else k = {padding};
            out[i] = popcount(k);"
        );
        gives_on(Grid::new(4), "", &body, &[3, 7], &[2, 3])?;
    }
    Ok(())
}

#[test]
fn an_aligned_store_of_three_halves_leaves_the_fourth() -> Result<()> {
    let body = "out[1] = out[3] = 7 << 16;
        vstorea_half3((float3)(0), 0, (__global half *)out);
        vstorea_half3_rtz((float3)(0), in[0], (__global half *)out);";
    gives("", body, &[1], &[0, 7 << 16, 0, 7 << 16])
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
fn private_memory_may_be_read_as_another_type() -> Result<()> {
    let [one, two] = [1.0_f32, 2.0].map(|value| value.to_bits() as i32);
    let body = "union { float f[4]; int n[4]; } u;
        u.n[in[0] & 3] = 5;
        u.f[in[1] & 3] = 2.0f;
        out[0] = u.n[in[0] & 3];";
    gives("", body, &[1, 1], &[two])?;
    let body = "float a[2] = {in[0], in[1]}; out[0] = ((int *)a)[in[0] & 1];";
    gives("", body, &[1, 1], &[one])
}

#[test]
fn pointers_that_are_not_whole_elements_apart_have_a_difference() -> Result<()> {
    let prelude = "typedef __global struct { int a, b, c; } *Triple;";
    let body = "out[0] = (Triple)(out + in[0]) - (Triple)(out + in[1]);";
    gives(prelude, body, &[7, 0], &[2])
}

#[test]
fn moving_a_null_pointer_does_not_delete_a_bounds_test() -> Result<()> {
    let prelude = "void set(__global int *p, int i) { if (i < 2) p[i] = 4; }";
    for (start, moved) in [
        ("= 0", "p + 1"),
        ("", "&p[1]"),
        ("= 0", "++p"),
        ("= 0", "(prefetch(p + 1, 1), out + 1)"),
    ] {
        let body = format!(
            "int i = get_global_id(0);
            __global int *p {start};
            if (i < 2) {{ out[i + 4] = 9; p = out; }}
            set({moved}, i);"
        );
        gives_on(Grid::new(4), prelude, &body, &[], &[0, 4, 4, 0, 9, 9, 0, 0])?;
    }
    Ok(())
}

#[test]
fn signed_built_ins_keep_the_sign_of_a_result_that_wraps() -> Result<()> {
    let body = "int most = in[0] & INT_MAX, least = in[1];
        out[0] = mad_hi(most, most, most) < 0;
        out[1] = (int)abs((int4)(least)).y < 0;
        out[2] = abs_diff(INT_MIN, INT_MAX);
        int4 a = (int4)(most, most, -3, 1 << 16), b = (int4)(2, -2, 5, 1 << 15);
        vstore4(mad_sat(a, b, (int4)(least, -5, -1, -2)), 1, out);
        out[3] = mad_sat((long)least << 32, -2L, -1L) == LONG_MAX;";
    let (most, least) = (i32::MAX, i32::MIN);
    let expected = [1, 1, -1, 1, most - 1, least, -16, most - 1];
    gives("", body, &[most, least], &expected)
}

#[test]
fn rounding_a_large_constant_does_not_delete_a_bounds_test() -> Result<()> {
    for test in [
        "rint(1e30f) == 1e30f",
        "rint((float2)(1e30f)).y == 1e30f",
        "convert_int_sat_rte(1e30f) == INT_MAX",
    ] {
        let body =
            format!("int i = get_global_id(0); if (i < 2) out[i + 4] = 9; else out[i] = {test};");
        gives_on(Grid::new(4), "", &body, &[], &[0, 0, 1, 1, 9, 9, 0, 0])?;
    }
    Ok(())
}
