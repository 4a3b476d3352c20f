//! Kernels that work in groups.

use clasp_frontend::analyse::ViolationKind;

use crate::{Judged, guarded, kernel};

fn with_ids(parameters: &str, body: &str) -> crate::Kernel {
    kernel(&format!(
        "#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
        kernel void f({parameters}) {{ int l = get_local_id(0), g = get_global_id(0), size = get_local_size(0); {body} }}"
    ))
    .over(&[256], &[64])
}

#[test]
fn trees_in_local_memory_are_proved() {
    for body in [
        "for (int s = size / 2; s > 0; s >>= 1) { if (l < s) t[l] += t[l + s]; SYNC; }",
        "for (int s = 1; s < size; s *= 2) { if (l % (2 * s) == 0) t[l] += t[l + s]; SYNC; }",
        "for (uint s = 1; s < size; s <<= 1) { if ((l & (2 * s - 1)) == 0) t[l] += t[l + s]; SYNC; }",
        "for (int s = 1; s < size; s *= 2) { int i = 2 * s * l; if (i < size) t[i] += t[i + s]; SYNC; }",
        "for (int s = 1; s < size; s *= 2) { int add = l >= s ? t[l - s] : 0; SYNC; t[l] += add; SYNC; }",
        "int s = 1; for (int d = size >> 1; d > 0; d >>= 1) { SYNC; if (l < d) t[s * (2 * l + 2) - 1] += t[s * (2 * l + 1) - 1]; s *= 2; }",
        "for (int k = 2; k <= size; k <<= 1) for (int j = k >> 1; j > 0; j >>= 1) { int a = t[l ^ j]; SYNC; t[l] = a; SYNC; }",
        "for (int n = size; n > 1; n = (n + 1) / 2) { int h = (n + 1) / 2; if (l + h < n) t[l] += t[l + h]; SYNC; }",
    ] {
        println!("{body}");
        with_ids("local int *t", body).fits_exactly(&[64], &[0]);
    }
}

#[test]
fn tiled_products_and_transposes_are_proved() {
    kernel(
        "kernel void f(global const float *a, global const float *b, global float *c, int m, int n, int k) {
            local float as[16][16], bs[16][17];
            int x = get_local_id(0), y = get_local_id(1), col = get_global_id(0), row = get_group_id(1) * 16 + y;
            float sum = 0;
            for (int t = 0; t < (k + 15) / 16; t++) {
                as[y][x] = row < m && t * 16 + x < k ? a[row * k + t * 16 + x] : 0;
                bs[y][x] = col < n && t * 16 + y < k ? b[(t * 16 + y) * n + col] : 0;
                barrier(CLK_LOCAL_MEM_FENCE);
                for (int i = 0; i < 16; i++) sum += as[y][i] * bs[i][x];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            if (row < m && col < n) c[row * n + col] = sum;
        }",
    )
    .over(&[48, 32], &[16, 16])
    .fits_exactly(&[23 * 50, 50 * 37, 23 * 37, 23, 37, 50], &[0, 1, 2]);
}

#[test]
fn a_barrier_that_some_miss_is_rejected() {
    for body in [
        "if (l < n) SYNC;",
        "if (l >= n) return; SYNC;",
        "if (g >= 100 + n) return; SYNC;",
        "for (int i = l; i < n; i++) SYNC;",
        "if (l < n) SYNC; else SYNC;",
    ] {
        let judged = with_ids("int n", body).judge(&[16]);
        assert!(
            matches!(judged, Judged::Rejected(_, ViolationKind::Barrier { .. })),
            "{body}: {judged:?}"
        );
    }
}

#[test]
fn conditions_that_whole_groups_share_keep_barriers_uniform() {
    for body in [
        "if (g >= n) return; SYNC;",
        "if (l >= n) return; SYNC;",
        "if (get_group_id(0) == 1) SYNC;",
        "for (int i = g; i < 4 * n; i += get_global_size(0)) SYNC;",
        "for (int i = 0; i < counts[get_group_id(0)]; i++) SYNC;",
        "if (n * 0.5f > 3) SYNC;",
        "for (int i = 0; i < n; i++) { if (l == i) continue; } SYNC;",
    ] {
        assert_eq!(
            with_ids("int n, global int *counts", body).judge(&[128, 4]),
            Judged::Proved,
            "{body}"
        );
    }
}

#[test]
fn a_group_agrees_on_local_memory_that_nothing_writes_between_two_barriers() {
    let judge = |body: &str| {
        let locals = "local int flag, pair[2]; local struct { int a, b, c[2]; } s; flag = l;";
        with_ids("local int *t, global int *x", &format!("{locals} {body}")).judge(&[64, 64])
    };
    for body in [
        "SYNC; if (flag) SYNC;",
        "barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE); if (flag) SYNC;",
        "SYNC; t[l] = 1; if (flag) return; SYNC; flag = 0;",
        "t[l] = x[l]; SYNC; for (int i = 0; i < t[0]; i++) SYNC;",
        "SYNC; if (pair[0]) { pair[1] = l; SYNC; }",
        "SYNC; s.b = l; if (s.a) SYNC;",
        "do { SYNC; flag = 0; SYNC; if (x[l]) flag = 1; SYNC; } while (flag);",
    ] {
        assert_eq!(judge(body), Judged::Proved, "{body}");
    }
    for body in [
        "if (pair[0]) SYNC;",
        "SYNC; if (t[l]) SYNC;",
        "barrier(CLK_GLOBAL_MEM_FENCE); if (flag) SYNC;",
        "SYNC; flag = 1; if (flag) SYNC;",
        "SYNC; int seen = flag; if (l == 3) flag++; if (seen) SYNC;",
        "SYNC; if (flag) SYNC; flag = 0;",
        "SYNC; if (l) atomic_inc(&flag); if (flag) SYNC;",
        "SYNC; pair[l & 1] = 0; if (pair[0]) SYNC;",
        "SYNC; pair[1] = 0; if (pair[x[0] & 1]) SYNC;",
        "SYNC; vstore2((int2)(l), 0, pair); if (pair[1]) SYNC;",
        "SYNC; *(l ? t : pair) = 0; if (pair[0]) SYNC;",
        "SYNC; s.c[1] = l; if (s.c[1]) SYNC;",
        "SYNC; local int *p = &s.b; *p = l; if (s.b) SYNC;",
        "do { flag = x[l]; SYNC; } while (flag);",
        "if (x[0]) SYNC; if (flag) SYNC;",
        "SYNC; if (l) { int seen = flag; } else for (int i = 0; i < x[0]; i++) flag++; if (flag) SYNC;",
        "async_work_group_copy(t, x, 64, 0); SYNC; if (t[5]) SYNC;",
        "*(local float *)&flag = l; SYNC; if (flag) SYNC;",
        "again: flag++; if (x[l] == flag) goto again; SYNC; if (flag) SYNC;",
    ] {
        assert_eq!(judge(body), guarded(&["SYNC"]), "{body}");
    }
}

#[test]
fn local_memory_that_nothing_writes_between_two_barriers_may_be_tested_and_loaded_again() {
    let judge = |body: &str, length| {
        let locals = "local uint at, pair[2]; if (!l) pair[0] = pair[1] = at = atomic_inc(x);";
        with_ids("global uint *x", &format!("{locals} {body}")).judge(&[length])
    };
    let is_guarded = |judged| matches!(judged, Judged::Guarded(it) if it.iter().any(|site| site.ends_with("= 7")));
    for body in [
        "SYNC; if (at < 64) x[at] = 7;",
        "SYNC; if (at >= 64) return; pair[0] = l; x[at] = 7; SYNC; at = 99;",
        "SYNC; if (pair[l & 1] < 64) x[pair[l & 1]] = 7;",
        "SYNC; volatile local uint *p = &at; if (*p < 64) x[*p] = 7;",
        "for (;;) { SYNC; if (at >= 64) break; x[at] = 7; SYNC; if (!l) at = atomic_inc(x); }",
    ] {
        assert_eq!(judge(body, 64), Judged::Proved, "{body}");
        assert!(is_guarded(judge(body, 63)), "{body}");
    }
    for body in [
        "if (at < 64) x[at] = 7;",
        "barrier(CLK_GLOBAL_MEM_FENCE); if (at < 64) x[at] = 7;",
        "SYNC; if (at < 64) x[at] = 7; at = 99;",
        "SYNC; if (pair[0] < 64) x[pair[1]] = 7;",
        "SYNC; if (pair[0] < 64) x[at] = 7;",
        "SYNC; if (at < 64) { SYNC; at = 99; SYNC; x[at] = 7; }",
        "SYNC; if (at < 64) for (int i = 0; i < 9; i++) { x[at] = 7; SYNC; at = 99; SYNC; }",
        "SYNC; for (int i = 1; i < 4; i *= 2) { if (i == 1 && at >= 64) return; x[at] = 7; SYNC; at = 99; SYNC; }",
        "SYNC; if (at < 64) { if (pair[0]) { SYNC; at = 99; SYNC; } x[at] = 7; }",
        // Those that miss the barriers write while the others load.
        "SYNC; if (x[l]) { SYNC; if (at < 64) x[at] = 7; SYNC; } at = 99;",
    ] {
        assert!(is_guarded(judge(body, 64)), "{body}");
    }
}

#[test]
fn work_items_that_leave_a_loop_apart_may_disagree_on_all_that_follows() {
    for body in [
        "int i = 0, j = 0; for (; i < 9; i++) { j = i / 2; if (x[l + i]) break; } if (j) SYNC;",
        "for (int i = 0; i < 9; i++) { if (i == 5) return; if (x[l + i]) break; } SYNC;",
        "for (int i = 0; i < 9; i++) { SYNC; if (x[l + i]) break; }",
    ] {
        assert_eq!(
            with_ids("global int *x", body).judge(&[80]),
            guarded(&["SYNC"]),
            "{body}"
        );
    }
}

#[test]
fn a_barrier_that_data_may_split_costs_no_other_proof() {
    for body in [
        "if (x[l]) SYNC;",
        "x[0] = l; if (x[0]) SYNC;",
        "for (;;) { SYNC; if (x[l]) break; }",
        "int i = 0; while (i < 9 && x[l]) i++; if (i == 3) SYNC;",
        "int a = 0; if (x[l]) a = 1; if (a) SYNC;",
        "int a = 0; for (int i = 0; i < 3; i++) { if (a) SYNC; a = x[l]; }",
        "if (l * 0.5f > 3) SYNC;",
    ] {
        assert_eq!(
            with_ids("global int *x", body).judge(&[64]),
            guarded(&["SYNC"]),
            "{body}"
        );
    }
}

#[test]
fn asynchronous_copies_reach_their_count() {
    let body = "event_t e = async_work_group_strided_copy(t, x + get_group_id(0), n, 4, 0); wait_group_events(1, &e);";
    with_ids("global const int *x, local int *t, int n", body).fits_exactly(&[40, 10, 10], &[0, 1]);
}

#[test]
fn an_array_member_is_shared_only_if_its_struct_is() {
    let judge = |body| with_ids("global const struct S { int a[2]; } *s", body).judge(&[64]);
    assert_eq!(judge("if (s[3].a[1]) SYNC;"), Judged::Proved);
    for body in [
        "if (s[l].a[1]) SYNC;",
        "global const int *p = s->a; for (int i = 0; i < l; i++) p = s[i].a; if (*p) SYNC;",
        "global const int *p; for (int i = 1;; i *= 2) { p = s[i].a; if (i > l / 4) break; } if (*p) SYNC;",
    ] {
        assert_eq!(judge(body), guarded(&["SYNC"]), "{body}");
    }
}
