//! Pointers, members, alignment, tables and images.

use clasp_frontend::analyse::ViolationKind;

use crate::{Judged, guarded, kernel};

#[test]
fn builtins_reach_what_they_are_said_to() {
    for (body, elements) in [
        ("vstore4(vload4(i, x), 0, x);", 32),
        ("vstore3((float3)0, i, x);", 24),
        ("vstore_half(1.f, i, (global half *)x);", 4),
        ("atomic_xchg(x + i, 1);", 8),
        ("sincos(1.0f, x + i);", 8),
        ("((global float4 *)x)[i].y = 0;", 32),
        ("((global char *)x)[i] = 0;", 2),
    ] {
        println!("{body}");
        kernel(&format!(
            "kernel void f(global float *x) {{ int i = get_global_id(0); {body} }}"
        ))
        .over(&[8], &[])
        .fits_exactly(&[elements], &[0]);
    }
}

#[test]
fn alignment_counts_the_start_of_the_view() {
    let mut wide =
        kernel("kernel void f(global float *y, int at) { *(global float4 *)(y + at) = 0; }");
    for (start, at, is_aligned) in [
        (0, 4, true),
        (0, 1, false),
        (12, 1, true),
        (4, 4, false),
        (32, 8, true),
    ] {
        wide.start = start;
        match wide.judge(&[16, at]) {
            Judged::Proved => assert!(is_aligned),
            judged => assert!(
                !is_aligned
                    && matches!(
                        judged,
                        Judged::Rejected(_, ViolationKind::Misaligned { align: 16, .. })
                    )
            ),
        }
    }
}

#[test]
fn a_chosen_pointer_is_checked_against_each_choice() {
    let source = "kernel void f(global int *a, global int *between, global int *b) {
        int i = get_global_id(0);
        global int *p = i < 4 ? a + i : b + (i - 4);
        *p = 0;
    }";
    kernel(source)
        .over(&[10], &[])
        .fits_exactly(&[4, 0, 6], &[0, 2]);
    let swap = "kernel void f(global int *a, global int *b, int n) {
        for (int i = 0; i < n; i++) { a[3] = b[3]; global int *t = a; a = b; b = t; }
    }";
    kernel(swap).fits_exactly(&[4, 4, 100], &[0, 1]);
}

#[test]
fn an_array_member_confines_its_pointer() {
    let mut member = kernel("struct S { float v[3]; int after; }; kernel void f(global struct S *s, int k) { s[get_global_id(0)].v[k] = 0; }").over(&[5], &[]);
    member.fits_exactly(&[5, 2], &[0]);
    assert!(matches!(
        member.judge(&[9, 3]),
        Judged::Rejected(
            _,
            ViolationKind::OutOfBounds {
                is_member: true,
                ..
            }
        )
    ));
}

#[test]
fn a_variable_that_is_lent_to_a_helper_is_followed() {
    let helpers = "typedef struct { global int *data; int size, spare[2]; } Row;
        void set(int *p, int value) { *p = value; }
        void twice(int *p, int *q) { set(p, 4); *q += *p + 1; }
        void clear_last(const Row *row) { row->data[row->size - 1] = row->spare[1]; }
        int next(int *p) { return ++*p; }";
    for body in [
        "set(&i, 9); y[i] = 0;",
        "twice(&i, &i); y[i] = 0;",
        "Row row = {y, 10}; clear_last(&row);",
        "while (i < 9) y[next(&i)] = 0;",
        "y[9] = next(&i) + next(&i);",
    ] {
        println!("{body}");
        kernel(&format!(
            "{helpers} kernel void f(global int *y) {{ int i = 0; {body} }}"
        ))
        .fits_exactly(&[10], &[0]);
    }
}

#[test]
fn no_write_through_a_pointer_to_a_variable_is_missed() {
    for (helper, call) in [
        ("void g(int *p) { p[0] = 9; }", "g(&i)"),
        ("void g(int *p) { int *q = p; *q = 9; }", "g(&i)"),
        ("void g(int *p) { *(char *)p = 9; }", "g(&i)"),
        ("void g(const int *p) { *(int *)p = 9; }", "g(&i)"),
        (
            "void g(int *p, int *q) { p = q; *p = 9; }",
            "int j; g(&j, &i)",
        ),
        ("int *g(int *p) { return p; }", "*g(&i) = 9"),
        (
            "void h(int **p) { **p = 9; } void g(int *p) { h(&p); }",
            "g(&i)",
        ),
        (
            "void h(int *p) { frexp(256.f, p); } void g(int *p) { h(p); }",
            "g(&i)",
        ),
        ("void g(int *p) { *p = 9; }", "int j; g(y ? &i : &j)"),
    ] {
        let source =
            format!("{helper} kernel void f(global int *y) {{ int i = 0; {call}; y[i] = 0; }}");
        assert_ne!(kernel(&source).judge(&[1]), Judged::Proved, "{source}");
    }
}

#[test]
fn a_pointer_that_outlives_its_variable_is_not_proved() {
    assert_eq!(
        kernel("kernel void f() { int *p; { int a[2]; p = a; } p[1] = 0; }").judge(&[]),
        guarded(&["p[1] = 0"])
    );
    assert_eq!(
        kernel("kernel void f() { int *p; int a[2]; p = a; p[1] = 0; }").judge(&[]),
        Judged::Proved
    );
}

#[test]
fn a_table_of_literals_has_their_range_until_it_is_written() {
    let source = |more| {
        format!(
            "kernel void f(global int *y) {{ int step[3] = {{-1, 2, 1}}; {more} y[1 + step[get_global_id(0)]] = 0; }}"
        )
    };
    assert_eq!(
        kernel(&source("")).over(&[3], &[]).judge(&[4]),
        Judged::Proved
    );
    assert_ne!(
        kernel(&source("")).over(&[3], &[]).judge(&[3]),
        Judged::Proved
    );
    assert_ne!(
        kernel(&source("step[0] = 7;")).over(&[3], &[]).judge(&[4]),
        Judged::Proved
    );
}

#[test]
fn a_null_argument_must_be_tested() {
    let mut tested = kernel(
        "kernel void f(global int *y, global const int *bias) { y[0] = bias ? bias[2] : 0; }",
    );
    assert_eq!(tested.judge(&[1, -1]), Judged::Proved);
    tested.fits_exactly(&[1, 3], &[1]);
    kernel("kernel void f(global int *y) { y[0] = 0; }").rejects(&[-1]);
}

#[test]
fn a_write_that_may_go_to_a_const_argument_is_found_at_launch() {
    let mut either = kernel(
        "kernel void f(global int *y, global const int *x, int flip) { *(flip ? (global int *)x : y) = 0; }",
    );
    assert_eq!(either.judge(&[1, 1, 0]), Judged::Proved);
    assert!(matches!(
        either.judge(&[1, 1, 1]),
        Judged::Rejected(_, ViolationKind::ReadOnly { .. })
    ));
}

#[test]
fn pixels_are_checked_unless_a_sampler_holds_them() {
    let source = "kernel void f(read_only image2d_t in, write_only image2d_t out, sampler_t s) {
        int2 p = (int2)(get_global_id(0), get_global_id(1));
        if (p.x < get_image_width(out)) write_imagef(out, p, read_imagef(in, s, p + 99) + read_imagef(in, p));
    }";
    kernel(source)
        .over(&[16, 10], &[])
        .fits_exactly(&[10, 10, 0], &[0, 1]);
}

#[test]
fn a_packed_member_is_not_an_entry_of_a_table() {
    let source = "struct __attribute__((packed, aligned(4))) S { char c; int x; };
    constant int table[2] = {0, 1};
    kernel void f(global int *y) { struct S s = *(constant struct S *)table; y[s.x] = 0; }";
    assert_eq!(kernel(source).judge(&[2]), guarded(&["y[s.x] = 0"]));
}

#[test]
fn an_index_whose_bytes_wrap_into_bounds_is_not_proved() {
    for access in ["y[n] = 0", "vstore4((int4)0, n, y)"] {
        let mut far = kernel(&format!(
            "kernel void f(global int *y, ulong n) {{ {access}; }}"
        ));
        for _ in 0..2 {
            assert_eq!(far.judge(&[4, 0]), Judged::Proved);
            assert_eq!(far.judge(&[4, 1 << 62]), guarded(&[access]));
        }
    }
}

#[test]
fn a_parameter_has_only_the_alignment_of_its_type() {
    let source = "struct S { float a, b, c, d; };
    kernel void f(struct S given) { struct S own = given; *(float4 *)&own = *(float4 *)&given; }";
    assert_eq!(kernel(source).judge(&[0]), guarded(&["*(float4 *)&given"]));
}

#[test]
fn a_returned_array_ends_with_its_statement() {
    let source = "struct S { int a[2]; }; struct S make() { struct S s = {{1, 2}}; return s; }
    kernel void f() { int first = make().a[0]; int *p = make().a; p[1] = 0; }";
    assert_eq!(kernel(source).judge(&[]), guarded(&["p[1] = 0"]));
}

/// The twin gives a variable whose pointer may escape one place for all calls.
#[test]
fn a_table_may_be_written_through_a_pointer_from_an_earlier_call() {
    let source = "int *g(global int *y, int *old) {
        int t[2] = {0, 1};
        if (y) { *old = 9; y[t[0]] = 0; }
        return t;
    }
    kernel void f(global int *y) { g(y, g(0, 0)); }";
    assert_eq!(
        kernel(source).judge(&[2]),
        guarded(&["*old = 9", "t[0]", "y[t[0]] = 0"])
    );
}

/// The twin's larger pointer moves `a`, by a multiple of the inner struct's alignment.
#[test]
fn a_member_after_a_pointer_has_only_the_alignment_of_its_struct() {
    let source = "struct Inner { global int *p; char gap[56]; int a[16]; };
    struct Outer { int16 v; struct Inner inner; };
    kernel void f() { struct Outer s; *(int2 *)s.inner.a = 0; *(int16 *)s.inner.a = 0; }";
    assert_eq!(
        kernel(source).judge(&[]),
        guarded(&["*(int16 *)s.inner.a = 0"])
    );
}

#[test]
fn two_loads_agree_only_where_nothing_writes() {
    let with = |body: &str| {
        kernel(&format!(
            "typedef struct {{ uint a, b; }} Pair;
            kernel void f(global int *y, global uint *x, uint n) {{
                size_t i = get_global_id(0); global Pair *p = (global Pair *)x; {body}
            }}"
        ))
        .over(&[4], &[1])
    };
    for body in [
        "if (x[i] < n) y[x[i]] = 0;",
        "if (p[i].b < n) y[x[2 * i + 1]] = 0;",
    ] {
        let mut kernel = with(body);
        assert_eq!(kernel.judge(&[10, 8, 10]), Judged::Proved, "{body}");
        assert_ne!(kernel.judge(&[9, 8, 10]), Judged::Proved, "{body}");
        kernel.overlapping = Some(&[0, 0, 0]);
        assert_ne!(kernel.judge(&[10, 8, 10]), Judged::Proved, "{body}");
    }
    for body in [
        "if (x[i] < n) y[x[i]] = 0; x[7] = 99;",
        "if (x[i] < n) y[x[i + 1]] = 0;",
        "if (p[i].a < n) y[p[i].b] = 0;",
        "if (*(global uchar *)x < n) y[*x] = 0;",
        "if (*(global int *)x < 10) y[*x] = 0;",
        "if (((global uint2 *)x)->x < n) y[((global uint2 *)x)->y] = 0;",
        "volatile global uint *v = x; if (v[i] < n) y[v[i]] = 0;",
        "for (int j = 0; j < 8; j++) if (x[0] < n) y[x[j]] = 0;",
    ] {
        assert_ne!(with(body).judge(&[10, 8, 10]), Judged::Proved, "{body}");
    }
}

#[test]
fn a_table_may_hold_structs_and_sums() {
    for (table, index, length) in [
        ("int t[] = {2 * 3 + 1, 1 << 2};", "t[i]", Some(8)),
        ("uchar t[] = {255 + 3, 1};", "t[i]", Some(3)),
        ("int t[] = {1, 2, 6, 3};", "vload2(i, t).y", Some(7)),
        (
            "struct { int a; int2 b; } t[] = {{1}, {2}};",
            "((constant int *)t)[i]",
            None,
        ),
        (
            "struct { int a, b; } t[] = {{1, 5}, {2, 4}};",
            "t[i].b",
            Some(6),
        ),
        (
            "struct { int a; float b; } t[] = {{1, 5}, {2, 4}};",
            "((constant int *)t)[i]",
            None,
        ),
        (
            "int t[] = {1, 1, 1};",
            "((constant Packed *)((constant char *)t + 3))[i].a",
            None,
        ),
    ] {
        let mut kernel = kernel(&format!(
            "typedef struct __attribute__((packed)) {{ int a; }} Packed;
            constant {table}
            kernel void f(global int *y) {{ int i = y[0] & 1; y[{index}] = 0; }}"
        ));
        let mut is_proved = |length| kernel.judge(&[length]) == Judged::Proved;
        assert!(length.is_none_or(&mut is_proved), "{table}");
        assert!(!is_proved(length.unwrap_or(1 << 20) - 1), "{table}");
    }
}
