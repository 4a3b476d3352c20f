//! Indices that come from floating point.

use clasp_frontend::options::Options;

use crate::{Judged, Kernel, kernel_with};

fn with_index(index: &str, flags: &str) -> Kernel {
    let source = format!(
        "kernel void f(global int *y, global const float *x, float a) {{
            int id = get_global_id(0); float v = x[0]; y[{index}] = 0;
        }}"
    );
    let options = Options {
        flags: flags.parse().unwrap(),
        ..Options::default()
    };
    kernel_with(&source, &options).over(&[100], &[1])
}

fn is_proved(kernel: &mut Kernel, length: i64, a: f32) -> bool {
    kernel.judge(&[length, 1, a.to_bits().into()]) == Judged::Proved
}

#[test]
fn arguments_and_clamps_bound_an_index() {
    for (index, length) in [
        ("(int)fmin(255.0f, fmax(0.0f, v * 256.0f))", 256),
        ("(int)floor(clamp(v, 0.0f, a))", 3),
        ("convert_int2_rte(clamp((float2)(v, -v), 0.0f, a)).y", 4),
        ("id + (int)ceil(a)", 103),
        ("(int)(id * a + 0.5f)", 249),
        ("(int)((id + 0.5f) / a)", 40),
        ("(uint)fabs(id - 200.0)", 201),
        ("(int)(id & 1 ? a : -a) + 2", 5),
        ("(int)min(id * 1.0f, 4 * a)", 11),
        ("(int)min(255.0f, max(0.0f, v))", 256),
        ("(int)max(min(v, 4 * a), 0.0f)", 11),
        ("(int)mad(clamp(v, 0.0f, 1.0f), 9.0f, a)", 12),
        ("(int)fma(id * 1.0f, a, 0.25f)", 248),
    ] {
        let mut kernel = with_index(index, "");
        assert!(is_proved(&mut kernel, length, 2.5), "{index}");
        assert!(!is_proved(&mut kernel, length - 1, 2.5), "{index}");
    }
}

#[test]
fn comparisons_bound_an_index() {
    for (index, length) in [
        ("v >= 0 && v < 4 * a ? (int)v : 0", 10),
        ("v >= 0 && v <= 4 * a ? (int)v : 0", 11),
        ("0 <= v && 10.0 > v ? (int)floor(v) + 1 : 0", 11),
        ("v > -1 && v < 10 ? (int)v : 0", 10),
        ("v > 3 && v < 10 ? 12 - (int)ceil(v) : 0", 9),
        ("v >= 3 && v < 10 ? 12 - (int)ceil(v) : 0", 10),
        ("v == a ? (int)v : 0", 3),
        ("isnan(v) || v < 0 || v >= 10 ? 0 : (int)v", 10),
        ("v != v || v < 0 || v > 10 ? 0 : (int)v", 11),
        ("(int)(v > 0 ? v < 9 ? v : 9 : 0)", 10),
        // A `double` may lie above the last `float` before its limit.
        (
            "({ double d = v * 0.1; d >= 0 && d < 10 ? (int)(float)d : 0; })",
            11,
        ),
        // A fused sum sees the product before it is rounded to what the comparisons saw.
        (
            "({ float p = v * a; p >= 1 && p <= 1 ? (int)((p - 1) * 0x1p24f) + 1 : 0; })",
            4,
        ),
    ] {
        let mut kernel = with_index(index, "");
        assert!(is_proved(&mut kernel, length, 2.5), "{index}");
        assert!(!is_proved(&mut kernel, length - 1, 2.5), "{index}");
    }
}

/// Each index is proved for a buffer of this length, if it has one, and for no shorter one.
#[track_caller]
fn need_exactly(cases: &[(&str, Option<i64>)]) {
    for (index, length) in cases {
        let mut kernel = with_index(index, "");
        assert!(
            length.is_none_or(|it| is_proved(&mut kernel, it, 2.5)),
            "{index}"
        );
        assert!(
            !is_proved(&mut kernel, length.unwrap_or(1 << 20) - 1, 2.5),
            "{index}"
        );
    }
}

#[test]
fn a_long_hexadecimal_literal_is_rounded_as_the_driver_rounds_it() {
    let one = format!("(int)fmin(0x1.{}p0f, 7.0f)", "0".repeat(300));
    need_exactly(&[
        ("(int)ceil(0x1.00000000000008001p3)", Some(10)),
        ("(int)ceil(0x1.00000000000008000p3)", Some(9)),
        ("(int)ceil(0x1.000000000000080000000000001p3)", Some(10)),
        ("(int)ceil(0x1.0000000000000001p-1075)", Some(2)),
        ("(int)ceil(0x1p-1075)", Some(1)),
        ("(int)fmin(0x1p1024, 7)", Some(8)),
        ("(int)0x0p9999 + 2", Some(3)),
        (&one, Some(2)),
    ]);
}

#[test]
fn functions_of_bounded_floats_are_bounded_with_their_errors() {
    need_exactly(&[
        ("(int)sqrt(id + 0.5f)", Some(10)),
        ("(int)ceil(sqrt(id + 1.0f))", Some(12)),
        ("(int)sqrt(id - 1.0f)", None),
        ("(int)sqrt((float)((id - 50) * (id - 50) + 9))", Some(51)),
        ("(int)sqrt((float)((id - 50) * (id - 49)))", None),
        ("({ float d = id - 50; (int)sqrt(d * d + a); })", Some(51)),
        (
            "({ float2 d = (float2)(id - 50, 40 - id); (int)sqrt(d * d.yx).x; })",
            None,
        ),
        ("(int)length((float2)(id, 20))", Some(102)),
        (
            "(int)distance((float3)(id, 0, a), (float3)(50, 0, 0))",
            Some(51),
        ),
        ("(int)hypot(id - 50.0f, a)", Some(51)),
        ("(int)length((float2)(id, v))", None),
        (
            "(int)dot((float4)(id, 1, 0, 2), (float4)(0.5f, a, 9, -1))",
            Some(51),
        ),
        ("(int)floor(dot((float2)(id), (float2)(1, 1)))", None),
        ("(int)mix(a, 9.5f, clamp(v, 0.0f, 1.0f))", Some(10)),
        ("(int)ceil(mix(a, 9.0f, clamp(v, 0.0f, 1.0f)))", Some(11)),
        ("(int)mix(a, 9.5f, clamp(v, 0.0f, 1.1f))", None),
        ("(int)(4.5f + 4 * sin(id * a))", Some(9)),
        ("(int)floor(4 + 4 * cos(id * a))", None),
        ("(int)(4.5f + 4 * sin(v))", None),
        ("(int)(4.5f + 4 * sin(id * 1e20f))", None),
        ("(int)(4 + atan2(id - 9.0f, a))", Some(8)),
        ("(int)select(1.0f, v, v >= 0 && v < 7)", Some(7)),
        ("(int)select(v, 1.0f, v >= 0 && v < 7)", None),
    ]);
    for index in [
        "(int)sqrt((float)id)",
        "(int)fabs(sin(a))",
        "(int)length(a)",
    ] {
        let mut loose = with_index(index, "-cl-fast-relaxed-math");
        assert!(!is_proved(&mut loose, 1 << 20, 2.5), "{index}");
    }
}

#[test]
fn a_float_limits_an_integer_that_is_compared_with_it() {
    need_exactly(&[
        ("id < a ? id : 0", Some(3)),
        ("id <= a ? id : 0", Some(3)),
        ("id < 2 * a ? id : 0", Some(5)),
        ("2 * a >= id ? id : 0", Some(6)),
        ("id > 2 * a ? 99 - id : 0", Some(94)),
        ("id >= 2 * a ? 99 - id : 0", Some(95)),
        ("id >= a ? 99 - id : 0", Some(97)),
        ("(int)(id > 2 * a ? 2 * a : id)", Some(6)),
        ("id != a ? id : 0", Some(100)),
        ("id < v ? id : 0", Some(100)),
        // The float of 2^24 + 1 is 2^24.
        ("id + 16777210 <= 16777216.0f ? id : 0", Some(100)),
    ]);
}

#[test]
fn a_comparison_of_arguments_rules_out_a_branch() {
    need_exactly(&[
        ("a > 2 ? 0 : id", Some(1)),
        ("a >= 2.5f ? 0 : id", Some(1)),
        ("a > 2.5f ? id : 0", Some(1)),
        ("a >= 2.5f ? id : 0", Some(100)),
        ("a == 2.5f ? 0 : id", Some(1)),
        ("a != 0 ? 0 : id", Some(1)),
        ("a / 2 == 1.25f ? 0 : id", Some(100)),
        ("id * a >= 0 ? 0 : id", Some(1)),
        ("id * a > 0 ? 0 : 9", Some(10)),
        ("fabs(v) >= 0 ? 0 : id", Some(100)),
    ]);
    let mut kernel = with_index("a > 2 ? 0 : id", "");
    for a in [3.0, 4.0, 2.0, 2.1, f32::NAN, 1.0, 5.0] {
        assert_eq!(is_proved(&mut kernel, 1, a), a > 2.0, "{a}");
    }
}

#[test]
fn integers_that_are_made_of_one_float_lie_close() {
    let with_centre = |index| format!("({{ float c = fabs(id * a - 9), d = c * 1; {index}; }})");
    for (index, length) in [
        ("max((int)floor(c + a) - (int)ceil(c - a), 0)", 6),
        ("(int)floor(c + a) - (int)floor(c - a)", 7),
        ("(int)(c + 7.25f) - (int)c - 6", 3),
        ("max(convert_int_rtp(c) - convert_int_rte(c + 0.25f), 0)", 2),
        ("max((int)(c - 20.25f) - (int)(c - 30), 0)", 12),
        ("max((int)floor(c + a) - (int)ceil(d - a), 0)", 244),
        // At this magnitude, each sum may be off by several units.
        ("c *= 1e5f, max((int)(c + 1) - (int)(c - 1), 0)", 15),
    ] {
        need_exactly(&[(&with_centre(index), Some(length))]);
    }
}

#[test]
fn a_repeated_product_or_conversion_gives_the_same() {
    let clamped = "(int)(v * a) < 0 ? 0 : (int)(v * a) > 7 ? 7 : (int)(v * a)";
    need_exactly(&[
        (clamped, Some(8)),
        (
            "(uint)(int)floor(x[0] * 3) < 8 ? (int)floor(x[0] * 3) : 0",
            Some(8),
        ),
        ("(int)(v * 9 > 0 ? v * 9 < 7 ? v * 9 : 7 : 0)", Some(8)),
        ("(uint)(int)(v * 2) < 8 ? (int)(v * 3) : 0", None),
        ("(uint)(int)(v * 3) < 8 ? (int)((double)v * 3) : 0", None),
        ("(uint)(int)v < 8 ? convert_int_rtp(v) : 0", None),
        ("(uint)(int)rint(v) < 8 ? (int)round(v) : 0", None),
        ("(uint)(int)(v * a + 1) < 8 ? (int)(v * a + 1) : 0", None),
        (
            "(uint)(int)(v * id) < 8 ? (int)(v * convert_float_rtp(id)) : 0",
            None,
        ),
        ("(uint)(int)v < 8 ? (v = -v, (int)v) : 0", None),
    ]);
    for flag in ["-cl-fast-relaxed-math", "-cl-denorms-are-zero"] {
        assert!(!is_proved(&mut with_index(clamped, flag), 8, 2.5), "{flag}");
    }
}

#[test]
fn a_float_that_a_loop_carries_keeps_the_ends_that_it_never_passes() {
    let in_loop = |head| format!("({{ for (float t = 1; {head}) y[(int)t] = 0; 0; }})");
    for (head, length) in [
        ("t < 900; t += a", Some(900)),
        ("t <= 900; t *= 0.41f * a", Some(901)),
        ("t <= 900; t *= a", Some(611)),
        ("t > -1; t -= 0.001f * a", Some(2)),
        ("t < 900; t -= a", None),
        ("t < 900; t += v", None),
        ("!(t >= 900); t += fabs(v)", None),
        ("v--; t += a", None),
    ] {
        need_exactly(&[(&in_loop(head), length)]);
    }
    let counted = "({ float t = id; for (int i = 0; i < 4; i++) t += a; (int)t; })";
    need_exactly(&[(counted, Some(110))]);
}

#[test]
fn each_lane_has_bounds_of_its_own() {
    let start = "float4 p = (float4)(v, (float2)(id, a), v); float3 q = p.xyz;";
    for (statements, length) in [
        ("(int)p.y;", Some(100)),
        ("convert_int4(p).z;", Some(3)),
        ("convert_int2(p.zy * (float2)(4, 2)).x;", Some(11)),
        ("p.wx = p.yz; (int)p.x;", Some(3)),
        ("p.x = clamp(p.x, 0.0f, 7.0f); (int)p.x;", Some(8)),
        ("p.hi.y = 5; (int)p.w + (int)p.z;", Some(8)),
        (
            "all(p >= 0) && all(p < (float4)(3, 200, 9, 5)) ? convert_int4(floor(p)).x : 0;",
            Some(3),
        ),
        (
            "p = vload4(0, x); all(p.xy >= 0) && p.y < 6 ? (int)p.y : 0;",
            Some(6),
        ),
        (
            "p = vload4(0, x); all(p.xy >= 0) && p.y < 6 ? (int)p.x : 0;",
            None,
        ),
        (
            "p = vload4(0, x); any(p >= 0) && all(p < 6) ? (int)p.x : 0;",
            None,
        ),
        ("p.x = 1; (int)p.w;", None),
        ("p.x = 1; p[id & 3] = v; (int)p.x;", None),
        ("q = 1; (int)q.hi.y;", None),
        ("p = 1; (int)p.xyz.hi.y;", None),
    ] {
        let mut kernel = with_index(&format!("({{ {start} {statements} }})"), "");
        let mut is_proved =
            |length| kernel.judge(&[length, 4, 2.5_f32.to_bits().into()]) == Judged::Proved;
        assert!(length.is_none_or(&mut is_proved), "{statements}");
        assert!(!is_proved(length.unwrap_or(1 << 20) - 1), "{statements}");
    }
}

#[test]
fn a_clamp_bounds_a_computation_of_any_length() {
    let squares = "v = v * v + v, ".repeat(20);
    let mut kernel = with_index(
        &format!("{squares}(int)floor(fmin(fmax(v, 0.0f), a + 1))"),
        "",
    );
    assert!(is_proved(&mut kernel, 4, 2.5));
    assert!(!is_proved(&mut kernel, 3, 2.5));
}

#[test]
fn a_nan_or_a_loose_flag_leaves_no_bound() {
    for (index, flags) in [
        ("(int)min(a, max(-a, v)) + 9", ""),
        ("!(v < 0 || v > 9) ? (int)v : 0", ""),
        (
            "({ float w = v * a; v >= 0 && !(v >= w) && !(w > 9) ? (int)v : 0; })",
            "",
        ),
        (
            "({ int is_in = v >= 0 && v < 9; v = -v; is_in ? (int)v : 0; })",
            "",
        ),
        ("v >= 0 && v < 9 ? (int)v : 0", "-cl-fast-relaxed-math"),
        ("(int)fmin(255.0f, fabs(v))", ""),
        ("(int)(v < 0 ? 0 : v > 9 ? 9 : v)", ""),
        ("(int)(id / (a - 2.5f))", ""),
        ("(int)(id * a)", "-cl-fast-relaxed-math"),
    ] {
        assert!(
            !is_proved(&mut with_index(index, flags), 1 << 20, 2.5),
            "{index}"
        );
    }
}

#[test]
fn a_flushed_subnormal_may_pass_for_zero() {
    for (index, is_bounded) in [
        ("v >= 0 && v < 9 ? (int)v : 0", true),
        ("v >= 1 && v < 9 ? (int)floor(v) : 0", true),
        ("(int)clamp(v, 0.0f, 8.0f)", true),
        ("v >= 0 && v < 9 ? (int)floor((double)v) : 0", false),
        ("v <= 0 && v > -8 ? 8 + (int)ceil((double)v) : 0", false),
        ("v == 0 ? (int)((double)v * 1e38 * 1000) : 0", false),
        ("(int)floor((double)clamp(v, 0.0f, 8.0f))", false),
        ("8 + (int)ceil((double)clamp(v, -8.0f, 0.0f))", false),
    ] {
        assert!(is_proved(&mut with_index(index, ""), 9, 0.0), "{index}");
        let mut flushing = with_index(index, "-cl-denorms-are-zero");
        assert_eq!(is_proved(&mut flushing, 9, 0.0), is_bounded, "{index}");
    }
}

#[test]
fn fast_math_may_flush_subnormals() {
    for flag in ["-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"] {
        let is_bounded = |index| is_proved(&mut with_index(index, flag), 9, 0.0);
        assert!(is_bounded("(int)clamp(v, 0.0f, 8.0f)"), "{flag}");
        assert!(!is_bounded("(int)floor(clamp(v, 0.0f, 8.0f))"), "{flag}");
    }
}

#[test]
fn a_device_may_flush_subnormals_unasked() {
    let source = "kernel void f(global int *y, global const float *x) {
        y[(int)floor(clamp(x[0], 0.0f, 8.0f))] = 0;
    }";
    let mut options = Options::default();
    assert_eq!(kernel_with(source, &options).judge(&[9, 1]), Judged::Proved);
    options.target.has_subnormals = false;
    assert_ne!(kernel_with(source, &options).judge(&[9, 1]), Judged::Proved);
}

#[test]
fn a_proof_is_reused_only_for_floats_that_it_covers() {
    let mut kernel = with_index("(int)floor(id * a)", "");
    for a in [
        1.0,
        0.5,
        1.01,
        1.02,
        0.0,
        -1e-42,
        f32::NAN,
        f32::INFINITY,
        0.25,
        -0.25,
    ] {
        assert_eq!(
            is_proved(&mut kernel, 100, a),
            (0.0..1.011).contains(&a),
            "{a}"
        );
    }
}

#[test]
fn a_nan_may_convert_differently_once_it_is_widened() {
    need_exactly(&[
        ("(uint)(int)v < 8 ? (int)v : 0", Some(8)),
        ("(uint)(int)v < 8 ? (int)(double)v : 0", None),
    ]);
}
