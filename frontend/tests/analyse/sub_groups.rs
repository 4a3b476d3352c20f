//! Kernels that work in sub-groups, of 8 work-items unless a test says otherwise.

use clasp_frontend::options::{Options, Standard};

use crate::{Judged, Kernel, guarded, kernel_with};

fn with_body(body: &str) -> Kernel {
    let options = Options {
        standard: Standard::Cl20,
        ..Options::default()
    };
    let source = format!(
        "kernel void f(global uint *y, global const int *x, int n) {{
            uint lane = get_sub_group_local_id(), id = get_sub_group_id(), size = get_sub_group_size();
            uint most = get_max_sub_group_size(), count = get_num_sub_groups();
            {body};
        }}"
    );
    kernel_with(&source, &options).over(&[64], &[32])
}

#[test]
fn ids_are_bounded_by_what_the_driver_says() {
    for (body, length) in [
        ("y[get_group_id(0) * count + id] = 0", 8),
        ("y[id * most + lane] = 0", 32),
        ("y[id * size + (lane ^ 4)] = 0", 32),
        ("y[size - 1 - lane] = 0", 8),
        ("for (int i = lane; i < n; i += most) y[i] = 0", 100),
        ("for (int i = id; i < n; i += count) y[i] = 0", 100),
        (
            "for (uint s = most / 2; s > 0; s /= 2) if (lane < s) y[lane + s] = 0",
            8,
        ),
        (
            "y[lane] = intel_sub_group_block_read4(y + 8 * get_group_id(0)).w",
            40,
        ),
        ("intel_sub_group_block_write2(y + 16 * id, (uint2)1)", 64),
    ] {
        let mut kernel = with_body(body);
        assert_eq!(kernel.judge(&[length, 1, 100]), Judged::Proved, "{body}");
        assert_ne!(
            kernel.judge(&[length - 1, 1, 100]),
            Judged::Proved,
            "{body}"
        );
    }
}

#[test]
fn a_proof_holds_for_one_size_of_sub_group() {
    let mut kernel = with_body("y[id] = 0");
    for (size, is_proved) in [(8, true), (4, false), (16, true), (0, false), (8, true)] {
        kernel.sub_group_size = size;
        assert_eq!(
            kernel.judge(&[4, 1, 0]) == Judged::Proved,
            is_proved,
            "{size}"
        );
    }
    kernel.sub_group_size = 0;
    assert_eq!(kernel.judge(&[32, 1, 0]), Judged::Proved);
}

#[test]
fn the_last_sub_group_may_be_smaller() {
    let mut kernel = with_body("y[size - 8] = 0").over(&[20], &[20]);
    assert_eq!(kernel.judge(&[64, 1, 0]), guarded(&["y[size - 8] = 0"]));
}

#[test]
fn a_block_needs_its_alignment_and_its_whole_sub_group() {
    for body in [
        "intel_sub_group_block_write(y + 1, 0)",
        "if (lane < 4) intel_sub_group_block_write(y, 0)",
    ] {
        assert!(
            matches!(with_body(body).judge(&[64, 1, 0]), Judged::Guarded(_)),
            "{body}"
        );
    }
}

#[test]
fn a_sub_group_shares_its_id_the_ids_of_a_flat_group_and_what_is_only_read() {
    let body = "if (get_global_id(1) * count + id < x[id]) y[0] = sub_group_reduce_add(lane)";
    assert_eq!(with_body(body).judge(&[1, 4, 0]), Judged::Proved);
    let doubtful = guarded(&["sub_group_reduce_add(lane)"]);
    assert_eq!(
        with_body(body).over(&[16, 2], &[16, 2]).judge(&[1, 4, 0]),
        doubtful
    );
    let mut in_place = with_body(body);
    in_place.overlapping = Some(&[0, 0]);
    assert_eq!(in_place.judge(&[1, 4, 0]), doubtful);
}

#[test]
fn masks_and_flags_bound_what_a_group_makes_of_them() {
    for (body, length) in [
        ("y[sub_group_broadcast(x[lane] & 15, 2)] = 0", Some(16)),
        (
            "y[intel_sub_group_shuffle((int2)(1, *x & 7), *x).y] = 0",
            Some(8),
        ),
        (
            "y[work_group_reduce_max((uint)(uchar)x[lane])] = 0",
            Some(256),
        ),
        (
            "y[work_group_scan_exclusive_add(x[lane] > 0)] = 0",
            Some(32),
        ),
        (
            "y[work_group_scan_inclusive_add(x[lane] ? 2 : 0)] = 0",
            Some(65),
        ),
        ("y[sub_group_reduce_add(x[lane] & 3)] = 0", Some(25)),
        ("y[sub_group_reduce_add(x[lane] ? 1 : -1)] = 0", None),
        (
            "y[sub_group_reduce_add(x[lane] & 0x10000000) >> 20] = 0",
            None,
        ),
        ("if (lane < 2) y[sub_group_broadcast(*x & 15, 2)] = 0", None),
    ] {
        let mut kernel = with_body(body);
        let mut is_guarded = |length| match kernel.judge(&[length, 8, 0]) {
            Judged::Guarded(sites) => sites.iter().any(|it| it.starts_with("y[")),
            judged => judged != Judged::Proved,
        };
        assert!(length.is_none_or(|it| !is_guarded(it)), "{body}");
        assert!(is_guarded(length.unwrap_or(1 << 20) - 1), "{body}");
    }
}
