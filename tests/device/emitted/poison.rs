//! No value lets an optimiser take the way to it for dead, and so delete a bounds test.

use clasp::{Device, Grid, Program, ProgramOptions, Queue, Result};

use super::{gives, gives_guarded_on, gives_on, run_with};

/// A body that writes `out[in[0]]` if the compiler takes `value` for poison, and else `out[7]`.
fn around(start: &str, value: &str) -> String {
    format!(
        "uint j = in[0]; {start}
        if (j < 4) out[j] = 1; else if ({value}) out[7] = 2; else out[7] ^= 3;"
    )
}

#[track_caller]
fn keeps_the_test(prelude: &str, start: &str, value: &str) -> Result<()> {
    gives(prelude, &around(start, value), &[6], &[0; 7])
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
        gives_guarded_on(Grid::new(4), prelude, &body, &[], &[0, 4, 4, 0, 9, 9, 0, 0])?;
    }
    Ok(())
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

#[test]
fn a_function_of_a_constant_nan_has_a_value() -> Result<()> {
    let calls = [
        "exp(NAN)",
        "(get_work_dim() == 1 ? tanh(NAN) : 0)",
        "sinh(NAN)",
        "native_exp(NAN)",
        "modf(NAN, &whole)",
        "exp2((float2)NAN).y",
    ];
    for call in calls {
        keeps_the_test("", "float whole;", &format!("(int){call}"))?;
    }
    let body = "uint j = in[0]; out[j < 4 ? j : 4 + ((uint)NAN & 1)] = 1;";
    gives("", body, &[6], &[0, 0, 0, 0, 1, 0, 0, 0])
}

#[test]
fn an_infinity_under_fast_math_has_a_value() -> Result<()> {
    let value = "in[0] * INFINITY > 1";
    keeps_the_test("#pragma float_control(precise, off)", "", value)?;
    for flag in ["-cl-fast-relaxed-math", "-cl-finite-math-only"] {
        let options = ProgramOptions::new().flags(flag);
        let run = run_with(&options, "", &around("", value), &[6], Grid::new(1))?;
        assert_eq!(run.out[..7], [0; 7], "{flag}");
    }
    Ok(())
}

#[test]
fn a_step_into_padding_has_a_value() -> Result<()> {
    keeps_the_test("", "struct { char c; int i; } s = {j, j};", "(&s.c)[1]")
}

#[test]
fn local_memory_that_nothing_writes_has_a_value() -> Result<()> {
    keeps_the_test("", "__local int never[4];", "never[1]")
}

#[test]
fn a_false_restrict_changes_nothing() -> Result<()> {
    let prelude = "int crossed(int *restrict a, int *restrict b) { *a = 0; *b = 9; return *a; }";
    let body = "int own[2] = {0}; out[0] = crossed(own, own + (in[0] & 1));";
    gives(prelude, body, &[0], &[9])
}

#[test]
#[ignore = "not for every driver"]
fn a_lane_that_does_not_exist_has_a_value() -> Result<()> {
    let device = Device::best()?;
    let names = ["cl_khr_subgroups", "cl_intel_subgroups"];
    let has_sub_groups = (device.info().extensions.iter()).any(|name| names.contains(&&**name));
    crate::require(has_sub_groups, "it has no sub-groups");
    let body = "uint l = get_local_id(0), j = sub_group_broadcast(l, 200u);
        if (l < 2 || l == 9) out[l < 4 ? l : 4 + (j & 3)] = 3;";
    let options = ProgramOptions::new().std("CL3.0");
    let run = run_with(&options, "", body, &[], Grid::new(16).local(16))?;
    assert_eq!(run.out[..4], [3, 3, 0, 0]);
    assert_eq!(run.out[4..].iter().sum::<i32>(), 3);
    Ok(())
}

/// An earlier launch leaves other bytes on each work-item's stack.
#[test]
#[ignore = "not for every driver"]
fn work_items_may_part_at_bytes_that_were_never_set() -> Result<()> {
    let queue = Queue::new()?;
    let is_nvidia = queue.device().info().supports("cl_nv_compiler_options");
    crate::require(is_nvidia, "it is not NVIDIA's");
    let items = 1 << 18;
    for (start, unset) in [
        ("int a[300]", "a[7]"),
        ("union { char c; uchar bytes[4]; } u = {n}", "u.bytes[3]"),
    ] {
        let source = format!(
            "kernel void soil(global int *spare, int n) {{
                int i = get_global_id(0), a[512];
                for (int k = 0; k < 512; k++) a[k] = (i & 127) * 0x01010101;
                a[i & 511] = n;
                spare[i] = a[n & 511];
            }}
            kernel void test(global int *out, global int *spare, int n, int m) {{
                int i = get_global_id(0); {start};
                global int *p = out + n;
                p[i] = 1;
                if ({unset} & 1) spare[i] = 2; else spare[i] ^= spare[m + i];
                for (int k = 1; k < n; k++) p[k * m + i] = k + 1;
            }}"
        );
        let options = ProgramOptions::new().allow("uninitialized");
        let program = Program::with_options(&queue, &source, &options)?;
        let mut out = queue.zeros::<i32>(8 * items)?;
        let mut spare = queue.zeros::<i32>(2 * items)?;
        (program.kernel("soil")?.arg("spare", &mut spare))
            .arg("n", 3)
            .launch(&queue, items)?;
        (program.kernel("test")?.arg("out", &mut out))
            .arg("spare", &mut spare)
            .arg("n", 3)
            .arg("m", items as i32)
            .launch(&queue, items)?;
        let mut expected = vec![0; 3];
        expected.extend((1..=3).flat_map(|row| vec![row; items]));
        expected.resize(8 * items, 0);
        assert!(queue.download(&out)? == expected, "{start}");
    }
    Ok(())
}
