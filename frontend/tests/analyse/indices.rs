//! Index arithmetic and conditions.

use clasp_frontend::analyse::ViolationKind;
use clasp_frontend::options::Options;

use crate::{Judged, guarded, kernel, kernel_with};

#[test]
fn the_last_work_item_is_named() {
    let mut fill =
        kernel("kernel void f(global int *out) { out[get_global_id(0)] = 1; }").over(&[1024], &[]);
    assert_eq!(fill.judge(&[1024]), Judged::Proved);
    assert!(matches!(
        fill.judge(&[1000]),
        Judged::Rejected(
            [1023, 0, 0],
            ViolationKind::OutOfBounds {
                writes: true,
                offset: 4092,
                length: 4000,
                ..
            }
        )
    ));
}

#[test]
fn a_guard_that_is_off_by_one_is_found_inside_a_large_grid() {
    let source = "kernel void f(global int *y, int w, int n) {
        int i = get_global_id(1) * w + get_global_id(0);
        if (i <= n) y[i] = 0;
    }";
    let judged = kernel(source)
        .over(&[4096, 4096], &[])
        .judge(&[9_000_001, 4096, 9_000_001]);
    assert!(
        matches!(judged, Judged::Rejected([1089, 2197, 0], _)),
        "{judged:?}"
    );
}

#[test]
fn conditions_bound_expressions() {
    for body in [
        "if (i + s < n) x[i + s] = 0;",
        "if (i >= n - s) return; x[s + i] = 0;",
        "bool inside = i + s >= 0 && i + s < n; if (inside) x[i + s] = 0;",
        "if ((i + s < n) & (i >= 0)) x[i + s] = 0;",
        "if (i < 0 || !(i + s < n)) return; x[i + s] = 0;",
        "int j = i + s < n ? i + s : -1; if (j >= 0) x[j] = 0;",
        "int j = i - s; if ((uint)j < n) x[j] = 0;",
        "x[min(i + s, n - 1)] = 0;",
        "x[clamp(i - s, 0, n - 1)] = 0;",
        "int j = i - s; if (j < 0) j = 0; if (j >= n) j = n - 1; x[j] = 0;",
        "x[(i + s) % n] = 0;",
        "x[((i - s) % n + n) % n] = 0;",
        "x[i - (i / n) * n] = 0;",
        "if (i < n) x[n - 1 - i] = 0;",
        "if (i < n) x[abs(i - n + 1)] = 0;",
        "if (i >= n) return; int d = i == n - 1 ? 0 : i == 0 ? 2 : 1; x[i + d] = x[i + d - 2];",
        "switch (i < n) { case 0: break; default: x[i] = 0; }",
        "if (i >= n) goto end; x[i] = 0; end:;",
        "size_t j = get_global_id(0) - 1; if (i > 0 && i <= n) x[j] = 0;",
        "int j = get_global_id(0) - 1; if (j >= 0 && j < n) x[j] = 0;",
        "if (i < n) x[i + (i < n - 1)] = x[i - (i > 0)];",
        "if (i < n && (i + 1) % 4 == 0) x[i] = x[i - 3];",
        "if (i < n) x[hadd(i, n - 1)] = x[abs_diff((uint)i, (uint)n - 1)];",
        "x[mul_hi(i * 2654435761u, (uint)n)] = 0;",
        "if (i < n) x[mad24(i / 10, 10, i % 10)] = 0;",
        "int2 p = (int2)(i, s) + 1; if (all(p <= n)) x[p.x - 1] = 0;",
    ] {
        println!("{body}");
        let source = format!(
            "kernel void f(global int *x, int n, int s) {{ int i = get_global_id(0); {body} }}"
        );
        kernel(&source)
            .over(&[256], &[])
            .fits_exactly(&[100, 100, 7], &[0]);
    }
}

#[test]
fn a_later_guard_bounds_an_earlier_definition() {
    kernel(
        "kernel void f(global const float *in, global float *out, int w, int h) {
            int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
            if (x >= w || y >= h) return;
            float left = x > 0 ? in[i - 1] : 0, up = y > 0 ? in[i - w] : 0;
            out[i] = left + up + (x < w - 1 ? in[i + 1] : 0) + (y + 1 < h ? in[i + w] : 0);
        }",
    )
    .over(&[48, 32], &[])
    .fits_exactly(&[37 * 23, 37 * 23, 37, 23], &[0, 1]);
}

#[test]
fn a_flat_index_is_split_and_permuted() {
    kernel(
        "kernel void f(global float *out, uint a, uint b, uint c, uint d) {
            uint i = get_global_id(0);
            if (i >= a * b * c * d) return;
            uint w = i % d, z = i / d % c, y = i / (c * d) % b, x = i / (b * c * d);
            out[((w * c + z) * b + y) * a + x] = 0;
        }",
    )
    .over(&[2048], &[])
    .fits_exactly(&[3 * 5 * 7 * 11, 3, 5, 7, 11], &[0]);
}

#[test]
fn helpers_and_structs_are_followed() {
    kernel(
        "typedef struct { int width, height; } Size;
        bool inside(int2 p, Size s) { if (p.x < 0 || p.y < 0) return false; return p.x < s.width && p.y < s.height; }
        global float *at(global float *base, int2 p, Size s) { return base + p.y * s.width + p.x; }
        kernel void f(global float *x, Size size) {
            int2 p = (int2)(get_global_id(0), get_global_id(1)) - (int2)(2, 1);
            if (inside(p, size)) *at(x, p, size) = 1;
        }",
    )
    .over(&[16, 16], &[])
    .fits_exactly(&[81, 9], &[0]);
}

#[test]
fn loaded_values_have_the_range_of_their_type() {
    for (index, elements) in [
        ("v & 255", 256),
        ("(uchar)v", 256),
        ("clamp(v + 1, 0, 99)", 100),
        ("(uint)v % 7", 7),
        ("(uint)(v * 31) >> 28", 16),
        ("(v >> 4) & 12", 13),
        ("min((uint)v, 9u)", 10),
    ] {
        let source = format!(
            "kernel void f(global int *t, global const int *in) {{ int v = in[0]; t[{index}]++; }}"
        );
        let mut count = kernel(&source);
        assert_eq!(count.judge(&[elements, 1]), Judged::Proved, "{index}");
        assert_eq!(
            count.judge(&[elements - 1, 1]),
            guarded(&[&format!("t[{index}]++")])
        );
    }
}

#[test]
fn a_gather_guards_only_the_gather() {
    let mut gather = kernel("kernel void f(global float *y, global const float *x, global const int *idx) { int i = get_global_id(0); y[i] = x[idx[i]]; }").over(&[64], &[]);
    assert_eq!(gather.judge(&[64, 1000, 64]), guarded(&["x[idx[i]]"]));
    gather.rejects(&[64, 1000, 63]);
}

#[test]
fn a_signed_overflow_or_a_zero_divisor_is_not_proved() {
    let mut scale = kernel("kernel void f(global int *y, int by) { int j = (int)get_global_id(0) * by; if (j >= 0 && j < 8) y[j] = 0; }").over(&[4], &[]);
    assert_eq!(scale.judge(&[8, 700_000_000]), Judged::Proved);
    assert_eq!(
        scale.judge(&[8, 800_000_000]),
        guarded(&["(int)get_global_id(0) * by"])
    );
    let mut divide =
        kernel("kernel void f(global int *y, uint by) { y[(uint)get_global_id(0) / by & 7] = 0; }");
    assert_eq!(divide.judge(&[8, 1]), Judged::Proved);
    assert_eq!(
        divide.judge(&[8, 0]),
        guarded(&["(uint)get_global_id(0) / by"])
    );
}

#[test]
fn an_unsigned_index_wraps_around() {
    let mut wrap = kernel(
        "kernel void f(global int *y, uint back) { uint i = get_global_id(0); y[i - back] = 0; }",
    )
    .over(&[8], &[]);
    assert_eq!(wrap.judge(&[8, 0]), Judged::Proved);
    wrap.rejects(&[8, 1]);
}

#[test]
fn operands_go_from_left_to_right() {
    for (body, length) in [
        ("y[i] = i++", 3),
        ("y[i++ + i] = 0", 6),
        ("i += i++; y[i] = 0", 6),
        ("int4 c = 1; c.y = c.z = i; y[c.y] = 0", 3),
    ] {
        println!("{body}");
        kernel(&format!(
            "kernel void f(global int *y) {{ int i = 2; {body}; }}"
        ))
        .fits_exactly(&[length], &[0]);
    }
}

#[test]
fn an_access_that_data_may_skip_is_guarded_not_rejected() {
    let source =
        "kernel void f(global int *y, global const int *stop) { if (stop[0]) return; y[5] = 0; }";
    assert_eq!(kernel(source).judge(&[5, 1]), guarded(&["y[5] = 0"]));
}

#[test]
fn an_unsigned_index_does_not_step_back() {
    let source = |ty| format!("kernel void f(global int *x, {ty} j) {{ (x + 1)[j - 1] = 0; }}");
    assert_eq!(kernel(&source("int")).judge(&[8, 0]), Judged::Proved);
    kernel(&source("uint")).rejects(&[8, 0]);
}

#[test]
fn a_partner_stays_in_its_block() {
    kernel("kernel void f(global int *x, uint j) { x[get_global_id(0) ^ j] = 0; }")
        .over(&[3 * 1024], &[])
        .fits_exactly(&[3 * 1024, 511], &[0]);
}

#[test]
fn a_long_hash_costs_only_its_own_precision() {
    let rounds = "a = (a >> 3 ^ b) + (c | a >> 7); b ^= a & c >> 2; c += a >> 1;".repeat(100);
    let source = format!(
        "kernel void f(global uint *x) {{ uint a = x[0], b = x[1], c = x[2]; {rounds} x[c & 255] = 0; }}"
    );
    assert_eq!(kernel(&source).judge(&[256]), Judged::Proved);
}

#[test]
fn no_lane_of_a_sub_group_mask_is_known() {
    let source = "kernel void f(global int *y) {
        uint4 mask = 0;
        mask = get_sub_group_ge_mask();
        y[mask.y] = 0;
    }";
    assert_eq!(kernel(source).judge(&[1]), guarded(&["y[mask.y] = 0"]));
}

#[test]
fn functions_of_bits_bound_their_results() {
    for (index, length) in [
        ("popcount(v)", 33),
        ("popcount((ulong)v << 32 ^ v)", 65),
        ("clz(v)", 33),
        ("v ? 31 - clz(v) : 0", 32),
        ("clz(v >> 8 | 2) - 8", 23),
        ("clz((int)v | 1)", 33),
        ("bitselect(0u, v, 0xfcu)", 253),
        ("upsample((uchar)(v & 1), (uchar)v)", 512),
        ("upsample((char)-(v & 1), (uchar)v) + 256", 512),
    ] {
        let mut kernel = kernel(&format!(
            "kernel void f(global int *y, global const uint *x) {{
                uint v = x[0]; y[{index}] = 0;
            }}"
        ));
        assert_eq!(kernel.judge(&[length, 1]), Judged::Proved, "{index}");
        assert_ne!(kernel.judge(&[length - 1, 1]), Judged::Proved, "{index}");
    }
}

#[test]
fn a_quotient_keeps_the_sign_of_a_sum() {
    let mut kernel = kernel(
        "kernel void f(global uint *x) {
            int top = x[0] & 7;
            for (int i = top * 32 + 28; i >= 0; i -= 4) x[i >> 5] = 0;
        }",
    );
    assert_eq!(kernel.judge(&[8]), Judged::Proved);
    assert_eq!(kernel.judge(&[7]), guarded(&["x[i >> 5] = 0"]));
}

#[test]
fn data_is_bounded_by_what_it_goes_through() {
    for (index, length) in [
        ("id / (uint)v", Some(100)),
        ("id % v", Some(100)),
        ("id / v * v", Some(100)),
        ("id / v + 99", Some(199)),
        ("id / v", None),
        ("(id - 1) % v", None),
        ("abs_diff(id, (int)(char)v)", Some(228)),
        ("add_sat((char)v, (char)100) + 28", Some(156)),
        ("sub_sat((char)100, (char)(v & 127)) + 27", Some(128)),
        ("abs(v) / 2", Some((1 << 30) + 1)),
        ("((int4)(1, id, 7, 0))[v & 3]", Some(100)),
        ("((int4)(1, id, 7, 0))[v & 2]", Some(8)),
        ("((int4)(1, 2, 7, id))[id % 3]", Some(8)),
        ("((int4)(1, 2, 7, id)).wzyx[id % 3]", None),
        (
            "id < 9 && v + id >= 0 && v + id < 8 ? v + 8 * id + id : 0",
            Some(72),
        ),
        ("id < 9 && v + id >= 0 && v + 2 * id < 8 ? v + id : 0", None),
        ("order[v & 3] - 1", Some(6)),
        ("order[id % 2] - 1", Some(4)),
        ("order[id % 5] - 1", None),
        ("order[5]", Some(10)),
        ("runs[1].start + runs[1].count", Some(8)),
        ("runs[2].start + runs[2].count", Some(3)),
    ] {
        let mut indexed = kernel(&format!(
            "constant uchar order[] = {{4, 1, 6, 2, [5] = 9}};
            constant struct {{ int start, count; }} runs[3] = {{{{0, 90}}, {{3, 4}}, {{2}}}};
            kernel void f(global char *y, global const int *x) {{
                int id = get_global_id(0), v = x[0]; y[{index}] = 0;
            }}"
        ))
        .over(&[100], &[1]);
        let mut is_proved = |length| indexed.judge(&[length, 1]) == Judged::Proved;
        assert!(length.is_none_or(&mut is_proved), "{index}");
        assert!(!is_proved(length.unwrap_or(1 << 20) - 1), "{index}");
    }
}

#[test]
fn a_proof_from_part_of_a_table_is_reused_only_for_that_part() {
    let mut indexed = kernel(
        "constant int sizes[] = {2, 3, 50, 1};
        kernel void f(global int *y, int at) { y[sizes[at]] = 0; }",
    );
    for at in [0, 1, 3, 2, 1] {
        assert_eq!(indexed.judge(&[4, at]) == Judged::Proved, at != 2, "{at}");
    }
}

/// Whether an index made of loaded values is proved to need just so many elements.
fn needs(index: &str, length: i64) -> bool {
    let source = format!(
        "#define MIN(a, b) ((a) < (b) ? (a) : (b))
        kernel void f(global int *y, global const int *x) {{
            int u = x[0], v = x[1], w = x[2] & 63, c = x[3] & 63; y[{index}] = 0;
        }}"
    );
    let options = Options {
        standard: "CL2.0".parse().unwrap(),
        ..Options::default()
    };
    let mut kernel = kernel_with(&source, &options);
    kernel.judge(&[length, 4]) == Judged::Proved && kernel.judge(&[length - 1, 4]) != Judged::Proved
}

#[test]
fn a_function_of_integers_that_is_called_again_gives_the_same() {
    assert!(needs("MIN(abs(u), 9u)", 10));
    assert!(needs("MIN(abs_diff(u, v), 9u)", 10));
    assert!(needs("MIN(clz(u), 9)", 10));
    assert!(needs("clz(u) < 9 ? clz(v) : 0", 33));
    assert!(needs("clz(u) < 9 ? popcount(u) : 0", 33));
    assert!(needs("clz(w) < 28 ? clz((long)w) : 0", 65));
    assert!(needs("abs_diff(w, c) < 9 ? abs_diff(w, 0) : 0", 64));
}

#[test]
fn the_highest_one_bounds_a_count_of_bits() {
    assert!(needs("popcount(w)", 7));
    assert!(needs("popcount(u)", 33));
    assert!(needs("ctz(w)", 33));
    assert!(needs("w ? ctz(w) : 0", 6));
    assert!(needs("(uint)u ? ctz((uint)u) : 0", 32));
}

#[test]
fn the_lowest_one_is_zero_only_for_zero() {
    let of_bits = |index: &str| format!("({{ uint bits = u; {index}; }})");
    assert!(needs(&of_bits("bits ? clz(bits & -bits) : 0"), 32));
    assert!(needs(&of_bits("bits ? clz(-bits & bits) : 0"), 32));
    assert!(needs(&of_bits("clz(bits & -bits)"), 33));
    assert!(needs(&of_bits("bits ? clz(bits & ~bits) : 0"), 33));
    assert!(needs(&of_bits("bits ? clz(bits & -(bits + 1)) : 0"), 33));
    assert!(needs("w ? 31 - clz(w & -w) : 0", 6));
}

#[test]
fn the_high_half_of_a_product_is_below_each_factor() {
    assert!(needs("mul_hi((ulong)u, 1000UL)", 1000));
    assert!(needs("mul_hi((ulong)w, (ulong)u)", 63));
    assert!(!needs("mul_hi((long)u, 1000L)", 1000));
}

#[test]
fn a_tested_value_that_may_have_wrapped_bounds_what_is_made_of_it() {
    let after = |start: &str, index: &str| format!("({{ {start}; {index}; }})");
    let (narrow, wide) = (
        "uint j = 3 * u + c",
        "ulong j = ((const global ulong *)x)[0] * 64 + c",
    );
    for (start, index, length) in [
        (narrow, "j < 100 ? 4 * j + 1 : 0", 398),
        (narrow, "j < 100 && j > 0 ? j - 1 : 0", 99),
        (narrow, "j < 100 ? 12u * u + 4 * c + w : 0", 460),
        ("int j = u + c", "j >= 0 && j < 100 ? 99 - j : 0", 100),
        (
            "uint j = u + c, k = v + c",
            "j < 10 && k < 7 ? k * 10 + j : 0",
            70,
        ),
        (wide, "j < 100 ? j : 0", 100),
        (wide, "j < 100 ? (uint)j + 1 : 0", 101),
    ] {
        assert!(needs(&after(start, index), length), "{index}");
    }
    for (start, index, length) in [
        (narrow, "j < 100 ? j - 1 : 0", 99),
        (narrow, "j < 100 ? 3u * u + 1 : 0", 101),
        // Only the low bits have passed the test.
        (narrow, "(uchar)j < 100 ? j + 1 : 0", 101),
        (wide, "(uint)j < 100 ? j + 1 : 0", 101),
    ] {
        assert!(!needs(&after(start, index), length), "{index}");
    }
    let mut moved = kernel(
        "kernel void f(global int *y, global const ulong *x) {
            ulong j = x[0] * 64 + 1, k = x[1]; if (j < 100) y[j] = 0; if (4 * k < 100) y[k] = 0;
        }",
    );
    assert_eq!(moved.judge(&[100, 2]), guarded(&["y[k] = 0"]));
    assert_eq!(moved.judge(&[97, 2]), guarded(&["y[j] = 0", "y[k] = 0"]));
}

#[test]
fn multiples_of_one_factor_are_ordered_as_their_counts_are() {
    let within = |test: &str, width: &str| {
        format!(
            "({{ int rows = u & 255, row = v & 255; rows * {width} <= 100 && {test} ? row * {width} + c : 0; }})"
        )
    };
    assert!(needs(&within("row < rows && c < w", "w"), 100));
    assert!(needs(&within("row < rows && c <= w", "w"), 101));
    assert!(needs(&within("row <= rows", "w"), 164));
    assert!(!needs(&within("row < rows && c < w", "(w - 1)"), 100));
}
