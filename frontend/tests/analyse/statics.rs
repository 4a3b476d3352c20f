//! What is known without a launch.

use clasp_frontend::analyse::{Analysis, Outlook};
use clasp_frontend::options::{Options, Standard};
use clasp_frontend::source::{Embedded, SourceText};

use crate::kernel;

#[test]
fn what_cannot_be_followed_is_refused() {
    for (source, reason) in [
        (
            "kernel void f(ulong a) { *(global int *)a = 0; }",
            "from an integer",
        ),
        ("kernel void f() { __asm__(\"trap;\"); }", "assembly"),
        (
            "int g(int n) { return n ? g(n - 1) : 0; } kernel void f() { g(1); }",
            "recursive",
        ),
        ("void g(void); kernel void f() { g(); }", "no body"),
        (
            "kernel void f(global int *x) { *(ulong *)&x = 1; *x = 0; }",
            "bytes of a pointer",
        ),
        (
            "kernel void f(global int *x) { union { global int *p; ulong n; } u; u.n = 1; *u.p = 0; }",
            "union",
        ),
        (
            "kernel void f(global int *x) { global int *local p; p = x; }",
            "other work-items",
        ),
        (
            "kernel void f(constant char *s) { printf(\"%s\", s); }",
            "not a literal",
        ),
        (
            "kernel void f(global char *s) { __builtin_nanf(s); }",
            "not a literal",
        ),
        (
            "kernel void f() { printf(\"%d %d\", 1); }",
            "does not match",
        ),
        ("kernel void f() { printf(\"%.100d\", 1); }", "precision"),
    ] {
        let refusal = kernel(source).analysis.reach.refusal;
        assert!(
            refusal
                .as_ref()
                .is_some_and(|refusal| refusal.reason.contains(reason)),
            "{source}: {refusal:?}"
        );
    }
}

#[test]
fn a_private_atomic_is_refused() {
    let source = "kernel void f(global int *y) { atomic_int unset; *y = atomic_load(&unset); }";
    let options = Options {
        standard: Standard::Cl20,
        ..Options::default()
    };
    let compiled = clasp_frontend::compile(
        &[SourceText::text("test.cl", source)],
        &Embedded(&[]),
        &options,
    );
    let unit = compiled.unit.unwrap();
    let (_, refusal) = Analysis::review(&unit, unit.kernels().next().unwrap(), &[]);
    assert!(refusal.unwrap().reason.contains("private atomic"));
}

#[test]
fn only_reached_code_is_refused() {
    let source = "void unused(ulong a) { *(global int *)a = 0; } kernel void f() { printf(\"%d %s %v2hlf%%\", get_global_id(0) > 1, \"a\", (float2)1); }";
    assert!(kernel(source).analysis.reach.refusal.is_none());
}

#[test]
fn the_survey_tells_bounded_data_from_free_data() {
    for (index, outlook) in [
        ("n - 1", Outlook::Provable),
        ("x[0] & 7", Outlook::Provable),
        ("clamp(x[0], 0, n)", Outlook::Provable),
        ("x[0]", Outlook::Guarded),
        ("x[0] * n", Outlook::Guarded),
        ("x[0] * (n - 1)", Outlook::Guarded),
        ("x[0] * (n / 17)", Outlook::Guarded),
        ("(n - 1) / x[0] * x[1]", Outlook::Guarded),
        ("(x[0] & 7) * n * n * n * n", Outlook::Provable),
        ("n ? 0 : x[x[0] & 7] & 7", Outlook::Provable),
        ("(int)(n * 0.5f)", Outlook::Provable),
        ("(int)(x[0] * 0.5f)", Outlook::Guarded),
    ] {
        let kernel = kernel(&format!(
            "kernel void f(global int *x, int n) {{ x[{index}] = 0; }}"
        ));
        assert_eq!(
            kernel.analysis.survey(&kernel.unit).launch,
            outlook,
            "{index}"
        );
    }
}

#[test]
fn a_write_through_cast_away_const_is_an_error() {
    let source = "void set(global int *p) { *p = 0; } kernel void f(global int *y, global const int *x) { set(y); set((global int *)x); }";
    let diagnostics = kernel(source).analysis.diagnostics;
    assert_eq!(
        diagnostics
            .iter()
            .map(|found| &*found.message)
            .collect::<Vec<_>>(),
        ["this writes to `x`, which is `const`"]
    );
}

#[test]
fn a_helper_shared_by_input_and_output_writes_only_the_output() {
    let source = "global int *at(global int *p) { return p + 1; } kernel void f(global int *y, global int *x) { *at(y) = *at(x); }";
    let parameters = kernel(source).analysis.parameters;
    assert!(parameters[0].may_write && !parameters[1].may_write);
}

#[test]
fn a_pointer_from_an_integer_is_not_taken_for_a_const_argument() {
    let source = "kernel void f(global const int *x, ulong a) { global const int *kept[1] = {x}; *(global int *)a = *kept[0]; }";
    assert!(kernel(source).analysis.diagnostics.is_empty());
}

#[test]
fn the_survey_passes_over_code_that_a_constant_turns_off() {
    for (flag, outlook) in [("false", Outlook::Provable), ("true", Outlook::Guarded)] {
        let kernel = kernel(&format!(
            "void clear(global int *x, bool is_wanted) {{ if (is_wanted) x[x[0]] = 0; }}
            kernel void f(global int *x) {{ clear(x, {flag}); }}"
        ));
        assert_eq!(kernel.analysis.survey(&kernel.unit).launch, outlook);
    }
}
