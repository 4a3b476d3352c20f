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
            "({ int is_in = v >= 0 && v < 9; v = x[0]; is_in ? (int)v : 0; })",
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
