//! A proof serves later launches only where a new one would say the same.

use clasp_frontend::analyse::Difference;

use crate::{Judged, kernel};

/// Launches one kernel with seeded arguments, and compares each decision with the truth.
fn agrees_with(source: &str, global: u64, is_valid: impl Fn(i64, i64, i64) -> bool) {
    let mut kernel = kernel(source).over(&[global], &[]);
    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    let mut below = |limit: u64| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        ((state >> 33) % limit) as i64
    };
    let (mut valid, mut allowed) = (0, 0);
    for _ in 0..600 {
        let (length, a, b) = (below(80), below(14) - 2, below(12) + 1);
        let judged = kernel.judge(&[length, a, b]);
        assert_eq!(
            judged == Judged::Proved,
            is_valid(length, a, b),
            "{length}, {a}, {b}: {judged:?}"
        );
        if judged == Judged::Proved {
            valid += 1;
            let (a, b) = (below(14) - 2, below(12) + 1);
            let arguments = [length, a, b];
            if kernel
                .prover
                .still_allows(&kernel.describe(&arguments), Difference::Values)
            {
                assert!(is_valid(length, a, b), "{length}, then {a}, {b}");
                allowed += 1;
            }
        }
    }
    assert!(allowed > 0, "no proof allowed other values");
    assert!(
        (50..550).contains(&valid),
        "only one side was tried: {valid}"
    );
}

#[test]
fn changing_scalars_and_lengths_are_judged_exactly() {
    let source = |body| {
        format!("kernel void f(global int *x, int a, int b) {{ int i = get_global_id(0); {body} }}")
    };
    agrees_with(&source("x[a * b + i] = 0;"), 8, |length, a, b| {
        a >= 0 && a * b + 8 <= length
    });
    agrees_with(&source("if (i < b) x[i * a] = 0;"), 16, |length, a, b| {
        length > 0 && (0..length).contains(&((b - 1) * a))
    });
    agrees_with(
        &source("for (int k = 0; k < a; k++) x[k * b + i] = 0;"),
        4,
        |length, a, b| a <= 0 || (a - 1) * b + 4 <= length,
    );
    agrees_with(&source("x[i / b + a] = 0;"), 100, |length, a, b| {
        a >= 0 && 99 / b + a < length
    });
    agrees_with(&source("x[(i << (b & 3)) + a] = 0;"), 9, |length, a, b| {
        a >= 0 && (8 << (b & 3)) + a < length
    });
}

#[test]
fn numbers_that_pass_64_bits_on_the_way_are_judged_exactly() {
    let source = "kernel void f(global int *x, long a, long b) { x[a * b] = 0; }";
    let mut kernel = kernel(source).over(&[1], &[]);
    for (a, b) in [(1, 1), (2, 3), (3, 2), (1 << 40, 0), (2, 2)] {
        assert_eq!(kernel.judge(&[8, a, b]), Judged::Proved);
    }
    assert_ne!(kernel.judge(&[8, (1 << 32) + 1, 1 << 32]), Judged::Proved);
}
