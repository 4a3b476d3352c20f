//! Loops of every shape.

use crate::{Judged, guarded, kernel};

#[test]
fn counted_loops_are_proved_to_their_last_round() {
    for body in [
        "for (int i = 0; i < n; i++) x[i] = 0;",
        "for (int i = n - 1; i >= 0; --i) x[i] = 0;",
        "for (uint i = n; i-- > 0;) x[i] = 0;",
        "for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) x[i] = 0;",
        "for (int i = get_global_id(0); i < n; i += get_global_size(0)) x[i] = 0;",
        "int i = 0; do x[i++] = 0; while (i < n);",
        "for (int i = 0; i != n; i++) x[i] = 0;",
        "while (n--) *x++ = 0;",
        "for (global int *p = x; p < x + n; p++) *p = 0;",
        "for (global int *p = x, *end = x + n; p != end; ++p) *p = 0;",
        "for (int i = 0, j = n - 1; i < j; i++, j--) x[i] = x[j];",
        "for (int i = 0;; i++) { if (i >= n) break; if (i % 3 == 1) continue; x[i] = 0; }",
        "for (int i = n - 1; i >= 0; i--) for (int j = 0; j <= i; j++) x[j] = 0;",
        "int i = 0; for (; i + 4 <= n; i += 4) x[i + 3] = 0; for (; i < n; i++) x[i] = 0;",
        "int k = 0; for (int i = 0; i < 10; i++) for (int j = 0; j < n / 10; j += 20) k += 20; x[k - 1] = 0;",
        "int k = 0; for (int i = 0; i < n / 200; i++) for (int j = 0; j < 100; j++) for (int c = 0; c < 2; c++) x[k++] = 0;",
        "int from = get_global_id(0) * 250, to = min(from + 250, n); for (int i = from; i < to; i++) x[i] = 0;",
        "for (int i = 0; i < n; i += 1 + get_global_id(0)) x[i] = 0;",
    ] {
        println!("{body}");
        kernel(&format!("kernel void f(global int *x, int n) {{ {body} }}"))
            .over(&[8], &[])
            .fits_exactly(&[1000, 1000], &[0]);
    }
}

#[test]
fn a_window_is_filled_by_a_running_count() {
    let source = "kernel void f(global int *x, int r) {
        int window[25], count = 0;
        for (int dy = -r; dy <= r; dy++) for (int dx = -r; dx <= r; dx++) window[count++] = dx * dy;
        x[0] = window[count / 2];
    }";
    assert_eq!(kernel(source).judge(&[1, 2]), Judged::Proved);
    kernel(source).rejects(&[1, 3]);
}

#[test]
fn loops_that_data_steers_keep_their_bounds() {
    for body in [
        "int lo = 0, hi = n; while (lo < hi) { int mid = (lo + hi) / 2; if (x[mid] < 5) lo = mid + 1; else hi = mid; }",
        "int kept = 0; for (int i = 0; i < n; i++) if (x[0]) x[kept++] = 0;",
        "int best = 0; for (int i = 1; i < n; i++) if (x[0] > i) best = i; x[best] = 0;",
        "int side = 0; for (int i = 0; i < n; i++) { x[side * (n - 1)] = 0; side ^= 1; }",
        "int j = 0; for (int i = 0; i < 5 * n; i++) { x[j] = 0; if (++j == n) j = 0; }",
        "int j = x[0] >> 8; while (j < 0) j += n; while (j >= n) j -= n; x[j] = 0;",
        "int j = n - 1; while (j > 0 && x[0]) { x[j] = 1; j--; }",
    ] {
        let mut search = kernel(&format!("kernel void f(global int *x, int n) {{ {body} }}"));
        assert_eq!(search.judge(&[1000, 1000]), Judged::Proved, "{body}");
        assert_ne!(search.judge(&[999, 1000]), Judged::Proved, "{body}");
    }
}

#[test]
fn a_sparse_product_guards_what_the_rows_choose() {
    let source = "kernel void f(global float *y, global const int *row, global const int *col, global const float *x) {
        int i = get_global_id(0);
        float sum = 0;
        for (int j = row[i]; j < row[i + 1]; j++) sum += x[col[j]];
        y[i] = sum;
    }";
    assert_eq!(
        kernel(source).over(&[10], &[]).judge(&[10, 11, 50, 10]),
        guarded(&["col[j]", "x[col[j]]"])
    );
}

#[test]
fn a_counter_that_wraps_around_is_not_taken_to_grow() {
    let source = "kernel void f(global int *x, int n) { char c = 0; for (int i = 0; i < n; i++) x[c++] = 0; }";
    assert_eq!(kernel(source).judge(&[1000, 100]), Judged::Proved);
    kernel(source).rejects(&[1000, 129]);
}

#[test]
fn a_backward_jump_is_a_loop() {
    for body in [
        "again: x[i] = 0; if (++i < 9) goto again;",
        "again: { if (i == 9) return; x[i++] = 0; } goto again;",
        "a: if (++i < 4) goto a; b: x[i] = 0; if (++i < 9) goto b;",
    ] {
        println!("{body}");
        kernel(&format!(
            "kernel void f(global int *x) {{ int i = 0; {body} }}"
        ))
        .fits_exactly(&[9], &[0]);
    }
}

#[test]
fn a_jump_into_a_statement_passes_over_its_test() {
    for body in [
        "if (n) goto in; if (i < 4) { in: x[i] = 0; }",
        "if (n) goto in; while (i < 4) { i++; continue; in: x[i] = 0; }",
        "if (n) goto in; for (i = 0; i < 4; i++) { in: x[i] = 0; }",
        "if (n) goto in; switch (i) { case 3: in: x[i] = 0; }",
        "if (n) { goto in; } else if (i < 4) { in: x[i] = 0; }",
        "switch (n) { case 0: while (i < 4) { case 1: x[i] = 0; i++; } }",
        "if (i < 4) { in: x[i] = 0; return; } if (n) goto in;",
        "x[n ? i : 0] = ({ if (n == 0) return; 1; });",
    ] {
        println!("{body}");
        let mut kernel = kernel(&format!(
            "kernel void f(global int *x, int i, int n) {{ {body} }}"
        ));
        assert_eq!(kernel.judge(&[4, 7, 0]), Judged::Proved);
        kernel.fits_exactly(&[8, 7, 1], &[0]);
    }
}

#[test]
fn a_clamped_stencil_is_proved() {
    kernel(
        "kernel void f(global const float *in, global float *out, constant float *weights, int w, int h, int r) {
            int x = get_global_id(0), y = get_global_id(1);
            float sum = 0;
            for (int dy = -r; dy <= r; dy++)
                for (int dx = -r; dx <= r; dx++)
                    sum += weights[(dy + r) * (2 * r + 1) + dx + r] * in[clamp(y + dy, 0, h - 1) * w + max(0, min(x + dx, w - 1))];
            out[y * w + x] = sum;
        }",
    )
    .over(&[40, 30], &[])
    .fits_exactly(&[1200, 1200, 49, 40, 30, 3], &[0, 1, 2]);
}

/// A driver may delete such a loop, so its test proves nothing.
#[test]
fn a_loop_that_may_not_end_may_be_left_anyhow() {
    for body in [
        "while (n) x[0]++; x[j] = 0;",
        "for (;;) x[0]++; x[j] = 0;",
        "while (j >= n) x[0]; x[j] = 0;",
        "for (bool done = false; !done;) if (j < n) { x[j] = 0; done = true; }",
        "for (;;) { if (j >= n) continue; x[j] = 0; break; }",
        "for (j = 50; j >= n; j -= n / 16); x[j] = 0;",
        "for (uint done = 0; !done;) for (; j < n; j++) { x[j] = 0; done++; }",
        "for (uint i = 0; i != x[1]; i += 2) for (; j < n; j++) x[j] = 0;",
        "for (;;) { for (uint i = 0; i < n; i++) x[1]++; if (x[1]) { j = 0; break; } } x[j] = 0;",
        "for (ulong i = 0;;) { for (uint k = 0; k < n; k++); if (!++i) { j = 0; break; } } x[j] = 0;",
        "while (x[1]) { while (j >= n); x[j] = 0; break; }",
        "while (j >= n) { if (x[1]) atomic_inc(x); } x[j] = 0;",
        "while (j >= n) { if (x[1]) continue; atomic_inc(x); } x[j] = 0;",
        "while (j >= n) x[1] && atomic_inc(x); x[j] = 0;",
        "for (;;) { if (j >= n) { if (x[1]) continue; break; } x[j] = 0; break; }",
        "while (x[1]) { for (uchar i = 0; i < 256; i++); x[j] = 0; }",
        "uchar i = 0; for (; i < 255; i += 2); j = i - 255; x[j] = 0;",
        "for (j = 1; j != 0; j *= 3); x[j] = 0;",
        "for (uint done = 0; !done;) for (uint i = j; i < 10; i++) { j = i; x[j] = 0; done++; }",
    ] {
        let source = format!("kernel void f(global int *x, uint n) {{ uint j = x[0]; {body} }}");
        let judged = kernel(&source).judge(&[10, 10]);
        assert_eq!(judged, guarded(&["x[j] = 0"]), "{body}");
    }
}

#[test]
fn an_atomic_that_a_guard_may_skip_does_not_keep_a_loop() {
    let mut spin = kernel(
        "kernel void f(global int *x, uint n) {
            uint j = x[0], at = x[1]; while (j >= n) atomic_inc(x + at); x[j] = 0;
        }",
    );
    let both = guarded(&["atomic_inc(x + at)", "x[j] = 0"]);
    assert_eq!(spin.judge(&[10, 10]), both);
}

#[test]
fn a_loop_that_may_not_end_keeps_the_tests_that_it_passes() {
    for body in [
        "for (;;) { uint j = atomic_inc(x); if (j >= n) break; x[j] = 0; }",
        "uint h = 0; while (x[h] != 7) { if (!x[h]) return; h = (h + 1) % n; } x[h] = 1;",
        "for (float t = 0; t < 99; t += 0.1f) { int j = t; if (j >= 0 && j < n) x[j] = 0; }",
        "int j = x[0]; while (j >= 0 && j < n) j = x[j];",
        "int j = x[0]; for (;;) { if (j < 0 || j >= n) break; j = x[j]; }",
        "int j = x[0]; for (;;) if (j >= 0 && j < n) j = x[j]; else return;",
        "uint j = x[0]; for (;;) { if (j >= n) { x[0] = 0; break; } j = x[j]; }",
        "for (float t = 1; t != 9; t *= t) for (int j = 0; j < n; j++) x[j] = 0;",
        "int sum; do { sum = 0; for (int j = 0; j < 10; j++) sum += x[j] /= 2; } while (sum);",
        "float e; do { e = 0; for (int j = 0; j < n; j++) e += x[j]; } while (e > 1);",
        "for (bool again = true; again;) { again = false; for (int j = 0; j < n; j++) again |= x[j]--; }",
        "for (;;) { int at = -1; for (int j = 0; j < n; j++) if (x[j]) at = j; if (at < 0) break; x[at]--; }",
        "uint j = x[0]; while (j >= n) atomic_inc(x); x[j] = 0;",
        "for (uint j = hadd(n + 0L, 8L);;) { barrier(0); if (j < n) { x[j] = 0; break; } }",
    ] {
        let mut spin = kernel(&format!("kernel void f(global int *x, int n) {{ {body} }}"));
        assert_eq!(spin.judge(&[10, 10]), Judged::Proved, "{body}");
        assert_ne!(spin.judge(&[9, 10]), Judged::Proved, "{body}");
    }
}

#[test]
fn variables_that_data_steps_are_related() {
    for (body, length) in [
        (
            "while (i < n && j < n) { x[k++] = 0; if (*d) i++; else j++; }",
            Some(199),
        ),
        (
            "while (i < n && j < n) { x[k++] = 0; if (*d) i++; else if (d[1]) j++; }",
            None,
        ),
        (
            "for (; k < 2 * n; k++) if (i < n && (j >= n || *d)) i++; else x[j++] = 0;",
            Some(100),
        ),
        (
            "for (j = n; i < n && j > 0; i++) { x[k++] = 0; if (*d) j--; }",
            Some(100),
        ),
        (
            "for (i = j = n; i > 0 && j > 0; k++) { x[k] = 0; if (*d) i--; else j -= 2; }",
            Some(199),
        ),
        (
            "for (; i < n; i++) { if (*d) j += 2; x[j++] = 0; }",
            Some(300),
        ),
        (
            "for (j = n; j > 0;) { k = j >> 1; if (x[i + k]) i += k + 1, j -= k + 1; else j = k; }",
            Some(100),
        ),
        (
            "for (j = n; j; j >>= 1) { k = j >> 1; if (x[i + k]) i += k + 1, j--; }",
            Some(100),
        ),
        (
            "for (; k < 6; k++) i = 2 * i + 1 + (*d > 0); x[i] = 0;",
            Some(127),
        ),
    ] {
        let mut related = kernel(&format!(
            "kernel void f(global int *x, global volatile int *d, int n) {{ int i = 0, j = 0, k = 0; {body} }}"
        ));
        let mut is_proved = |length| related.judge(&[length, 2, 100]) == Judged::Proved;
        assert!(length.is_none_or(&mut is_proved), "{body}");
        assert!(!is_proved(length.unwrap_or(1 << 20) - 1), "{body}");
    }
}

#[test]
fn an_overrun_in_or_after_a_long_loop_is_found() {
    for body in [
        "for (int i = 0; i < n; i++) x[i] = 0;",
        "for (uint i = n; i-- > 0;) x[n - 1 - i] = 0;",
        "for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) x[i] = 0;",
        "for (global int *p = x; p != x + n; ++p) *p = 0;",
        "for (int i = 0; i < n / 1000; i++) for (int j = 0; j < 1000; j++) x[i * 1000 + j] = 0;",
        "for (int i = 0; i < 2 * n; i++) if (i >= n) x[i - n] = 0;",
        "uint h = 1; for (uint i = 0; i < n; i++) { h = h * 31 + i * 2654435761u; x[h & 1] = x[i]; }",
        "for (int i = 0; i < n; i++) if (i % 3 == 1 || x[0]) x[1] = 0; x[n - 1] = 0;",
    ] {
        println!("{body}");
        kernel(&format!("kernel void f(global int *x, int n) {{ {body} }}"))
            .over(&[8], &[])
            .fits_exactly(&[50_000_000, 50_000_000], &[0]);
    }
}

/// Each of these is valid, but too hard to prove.
#[test]
fn a_leap_passes_no_round_that_goes_another_way() {
    for body in [
        "for (int i = 0; i < n; i++) { if (i * i == 250000) break; x[i] = 0; }",
        "for (int i = 0; i < n; i++) { if (i == 500) break; x[i] = 0; }",
        "for (int i = 0, j = 0; i < n; i++, j++) { if (i == 500) j -= n; x[max(j, 0)] = 0; }",
        "for (int i = 0; i < n; i++) { if (select(1, 0, i - 500)) break; x[i] = 0; }",
        "ushort c = 65000; for (int i = 0; i < n; i++) { if (c++ < 9) break; x[i] = 0; }",
        "int j = 0; for (int i = 0; i < n; i++) { for (int k = i; k < 500; k += 500) j++; x[j] = 0; }",
    ] {
        let source = format!("kernel void f(global int *x, int n) {{ {body} }}");
        let judged = kernel(&source).judge(&[1000, 40_000]);
        assert!(!matches!(judged, Judged::Rejected(..)), "{body}");
    }
}

#[test]
fn an_index_from_a_byte_gets_the_thorough_proof() {
    let mut wrapped = kernel(
        "kernel void f(global int *y, global const uchar *x, float scale) {
            float h = x[0] * scale;
            if (h >= 6) do h -= 6; while (h >= 6);
            y[(int)h] = 0;
        }",
    );
    let scale = 0.02_f32.to_bits().into();
    assert_eq!(wrapped.judge(&[6, 1, scale]), Judged::Proved);
    assert_ne!(wrapped.judge(&[5, 1, scale]), Judged::Proved);
}
