//! What the work-items of a group have in common, whatever the launch.

use clasp_frontend::ir::{ExprId, ExprKind};
use clasp_frontend::options::{Options, Standard};

use crate::{Judged, Kernel, kernel_with};

fn with_body(body: &str) -> Kernel {
    let options = Options {
        standard: Standard::Cl20,
        ..Options::default()
    };
    let source = format!(
        "#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
        constant int table[2] = {{1, 2}};
        int twice(int a) {{ return 2 * a; }}
        int sign_of(int a) {{ if (a < 0) return -1; return 1; }}
        void probe(int a) {{}}
        kernel void f(int n, global int *x) {{ int l = get_local_id(0), i = 0, j; {body}; }}"
    );
    kernel_with(&source, &options)
}

/// Whether the argument of the one call of `probe` is uniform.
fn is_uniform(body: &str) -> bool {
    let Kernel { unit, analysis, .. } = with_body(body);
    let probed = |expr: &clasp_frontend::ir::Expr| -> Option<ExprId> {
        match &expr.kind {
            ExprKind::Call(callee, arguments) if unit[*callee].name == "probe" => {
                Some(arguments[0])
            }
            _ => None,
        }
    };
    analysis
        .uniformity
        .is_uniform(unit.exprs.iter().find_map(probed).unwrap())
}

#[test]
fn values_made_of_scalars_and_group_ids_are_uniform() {
    for body in [
        "probe(n * get_group_id(0) + get_local_size(1))",
        "probe(sin(n * 0.5f) > 0)",
        "probe(clamp(n, 0, n - 4) + table[n & 1])",
        "twice(l); probe(twice(n))",
        "int2 at = (int2)(l, n); probe(at.y)",
        "i = l; i = n; probe(i)",
        "if (n) i = l; else probe(i)",
        "if (l) for (i = 0; i < 3; i++) x[i] = 0; for (i = 0; i < n; i++) probe(i)",
        "for (; i < l; i++) probe(i)",
        "while (i < n) { i++; if (l) continue; x[0] = 1; } probe(i)",
        "probe(work_group_reduce_add(l) + get_num_sub_groups())",
    ] {
        assert!(is_uniform(body), "{body}");
    }
}

#[test]
fn ids_memory_and_divergent_paths_make_values_differ() {
    for body in [
        "probe(l)",
        "probe(x[0])",
        "probe(table[l & 1])",
        "probe(get_sub_group_id())",
        "probe(work_group_scan_inclusive_add(n))",
        "probe(sign_of(l))",
        "if (l) i = 1; probe(i)",
        "i = l; if (n) i = 0; probe(i)",
        "while (i < l) i++; probe(i)",
        "for (;;) { i++; if (x[l]) break; } probe(i)",
        "for (j = 0; j < n; j++) { probe(i); i = l; }",
        "for (j = 0; j < n; j++) { probe(i); if (l) continue; i++; }",
        "for (j = 0; j < n; j++) { i = l; if (j == 3) break; i = 0; } probe(i)",
        "for (j = 0;; j++) { if (j == n) goto out; if (j == l) break; } i = 1; out: probe(i)",
        "switch (l) { case 1: i = 1; } probe(i)",
        "int kept[2] = {n, l}; probe(kept[n & 1])",
        "again: probe(i); i = l; if (n--) goto again",
    ] {
        assert!(!is_uniform(body), "{body}");
    }
}

#[test]
fn a_barrier_is_met_unless_a_divergent_test_or_exit_leads_past_it() {
    let is_whole = |body| with_body(body).analysis.uniformity.groups_are_whole();
    for body in [
        "if (l) x[0] = 1; SYNC",
        "for (; i < n; i++) { SYNC; if (l) continue; x[0] = 1; }",
        "if (work_group_any(x[l])) SYNC",
        "if (get_sub_group_id() == 0) sub_group_barrier(CLK_LOCAL_MEM_FENCE)",
    ] {
        assert!(is_whole(body), "{body}");
        assert_eq!(
            with_body(body).over(&[8], &[8]).judge(&[4, 8]),
            Judged::Proved,
            "{body}"
        );
    }
    for body in [
        "if (l) return; SYNC",
        "for (; i < n; i++) { SYNC; if (x[l]) break; }",
        "for (;; i++) { if (i == n) return; if (i == l) break; } SYNC",
        "if (get_sub_group_id() == 0) SYNC",
        "if (get_sub_group_local_id() == 0) sub_group_barrier(CLK_LOCAL_MEM_FENCE)",
    ] {
        assert!(!is_whole(body), "{body}");
    }
}
