//! Large kernels, in which what is hard costs only its own accesses.

use crate::{Judged, Kernel, guarded, kernel};

/// `g0` is the given function of `parameters`, and `g30` calls it 2^30 times.
fn with_many_calls(parameters: &str, arguments: &str, g0: &str, kernel_body: &str) -> Kernel {
    let levels: String = (1..=30)
        .map(|level| {
            let call = format!("g{}({arguments});", level - 1);
            format!("void g{level}({parameters}) {{ {call} {call} }}\n")
        })
        .collect();
    kernel(&format!(
        "void g0({parameters}) {{ {g0} }} {levels}
        kernel void f(global int *y, int n) {{ int id = get_global_id(0); {kernel_body} }}"
    ))
    .over(&[16], &[8])
}

#[test]
fn a_function_is_proved_once_for_all_its_calls() {
    let judge = |g0, calls| with_many_calls("int *s, int k", "s, k", g0, calls).judge(&[16, 4]);
    let round = "for (int i = 0; i < k; i++) s[i] += s[-1];";
    let fits = "int a[9], b[40]; g30(a + 1, 8); g30(b + 32, n); y[id] = 0;";
    assert_eq!(judge(round, fits), Judged::Proved);
    for (calls, site) in [
        ("int a[9]; g30(a + 1, 9);", "s[i] += s[-1]"),
        ("int a[9]; g30(a + 1, 8); g30(a + 2, 8);", "s[i] += s[-1]"),
        ("int a[9]; g30(a + 1, 8); g30(a, 8);", "s[-1]"),
        ("int a[9]; g30(a + 1, y[id]);", "s[i] += s[-1]"),
    ] {
        assert_eq!(judge(round, calls), guarded(&[site]), "{calls}");
    }
    for calls in [
        "int a[9]; g30(a, 0); g30(0, 0);",
        "int a[9]; g30((int *)((char *)a + 2), 0);",
        "const int a[9] = {1}; g30((int *)a, 0);",
        "int *p; { int a[9]; p = a; } g30(p, 0);",
    ] {
        assert_eq!(judge("*s = 1;", calls), guarded(&["*s = 1"]), "{calls}");
    }
}

#[test]
fn tests_around_its_calls_hold_within_it() {
    let mut kernel = with_many_calls(
        "global int *y, int i",
        "y, i",
        "y[i] = 0;",
        "if (id < n) g30(y, id);",
    );
    assert_eq!(kernel.judge(&[5, 5]), Judged::Proved);
    assert_eq!(kernel.judge(&[5, 6]), guarded(&["y[i] = 0"]));
    assert!(kernel.analysis.parameters[0].may_write);
}

#[test]
fn it_may_change_what_it_is_pointed_to() {
    let body = "int i = 0; g30(&i); y[i] = 0;";
    let judged = with_many_calls("int *i", "i", "++*i;", body).judge(&[16, 0]);
    assert_eq!(judged, guarded(&["y[i] = 0"]));
}

#[test]
fn its_barriers_need_whole_groups_at_every_call() {
    let g0 = "if (k) barrier(CLK_LOCAL_MEM_FENCE);";
    let judge = |calls| with_many_calls("int k", "k", g0, calls).judge(&[16, 4]);
    assert_eq!(
        judge("g30(n); if (n) g30(get_group_id(0));"),
        Judged::Proved
    );
    assert_ne!(judge("g30(n); g30(y[id]);"), Judged::Proved);
    assert_ne!(judge("if (y[id]) g30(n);"), Judged::Proved);
}

#[test]
fn its_races_are_not_taken_to_be_absent() {
    let kernel = with_many_calls("global int *y, int i", "y, i", "*y = i;", "g30(y, id);");
    let launch = kernel.describe(&[16, 0]);
    assert_eq!(kernel.analysis.races(&kernel.unit, &launch).len(), 1);
}

#[test]
fn thousands_of_branches_and_cases_keep_their_proofs() {
    let times = |count, text: &dyn Fn(usize) -> String| (0..count).map(text).collect::<String>();
    for body in [
        times(500, &|i| {
            format!("if (y[id] & {i}) j = min(j + 1, 7); s[j] += 1;")
        }),
        times(400, &|i| format!("if (n == {i} + j) s[1] = 1; else ")) + ";",
        format!(
            "switch (y[id]) {{ {} }}",
            times(400, &|i| format!("case {i}: s[{i} & 7] = 1; break;"))
        ),
    ] {
        let source = format!(
            "kernel void f(global int *y, int n) {{
                int id = get_global_id(0), j = 0, s[8]; if (id >= n) return; {body} y[id] = s[0];
            }}"
        );
        assert_eq!(
            kernel(&source).over(&[16], &[8]).judge(&[9, 9]),
            Judged::Proved
        );
    }
}

#[test]
fn a_loop_nest_that_takes_too_long_costs_only_its_own_accesses() {
    let nest: String = (0..24)
        .map(|i| format!("for (int i{i} = 0; i{i} < n; i{i}++, j = j * 3 % 7) "))
        .collect();
    let source = format!(
        "kernel void f(global int *y, int n) {{
            int j = 0, s[8]; {nest} s[j] = 1; for (int i = 0; i < n; i++) y[i] = 0;
        }}"
    );
    match kernel(&source).judge(&[9, 9]) {
        Judged::Guarded(sites) => assert!(!sites.contains(&"y[i] = 0".to_owned()), "{sites:?}"),
        other => assert_eq!(other, Judged::Proved),
    }
}

#[test]
fn pointers_that_may_not_compare_as_offsets_cost_only_their_loop() {
    let source = "kernel void f(global int *y, long n) {
        y[0] = 0; for (global int *p = y + n; p != y; p++) if (y[1]) *p = 1;
    }";
    match kernel(source).judge(&[2, -3]) {
        Judged::Guarded(sites) => assert_eq!(sites, ["p != y", "*p = 1"]),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_kernel_is_large_by_its_size_once_calls_are_inlined() {
    let is_large = |calls: usize| {
        let source = format!(
            "uint stir(uint a) {{ {} return a; }} kernel void f(global uint *y) {{ {} }}",
            "a = 3 * a + (a >> 7);".repeat(20),
            "*y = stir(*y);".repeat(calls)
        );
        kernel(&source).analysis.is_large()
    };
    assert_eq!([1, 60].map(is_large), [false, true]);
}

#[test]
fn loaded_indices_in_a_deep_nest_do_not_starve_its_other_checks() {
    let gather: String = (0..8)
        .map(|at| format!("sum += x[x[{at}] + d + e];"))
        .collect();
    let judged = kernel(&format!(
        "kernel void f(global int *y, global const int *x, int n) {{
            int id = get_global_id(0), sum = 0, a, b, c, d, e;
            for (a = 0; a < n; a++) for (b = 0; b < n; b++) for (c = 0; c < n; c++)
            for (d = 0; d < n; d++) for (e = 0; e < n; e++) {{
                if (id + e < n) {{ {gather} y[id + e] = sum; }}
            }}
        }}"
    ))
    .over(&[100], &[1])
    .judge(&[100, 8, 100]);
    let loaded = (0..8).map(|at| format!("x[x[{at}] + d + e]"));
    assert_eq!(judged, Judged::Guarded(loaded.collect()));
}
