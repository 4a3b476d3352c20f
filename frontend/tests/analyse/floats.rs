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
    ] {
        let mut kernel = with_index(index, "");
        assert!(is_proved(&mut kernel, length, 2.5), "{index}");
        assert!(!is_proved(&mut kernel, length - 1, 2.5), "{index}");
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
        ("(int)min(255.0f, max(0.0f, v))", ""),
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
