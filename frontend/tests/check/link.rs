//! What a source declares but does not define.

use clasp_frontend::ir::ExprKind;
use clasp_frontend::options::Options;

use crate::{errors, unit};

#[test]
fn an_extern_variable_needs_a_definition_only_if_a_kernel_reaches_it() {
    let header = "extern constant int table[]; int first(void) { return table[0]; }";
    let options = Options::default();
    unit(&format!("{header} kernel void k(void) {{}}"), &options);
    for user in [
        "kernel void k(void) { first(); first(); }",
        "constant int *constant start = table;",
    ] {
        assert_eq!(
            errors(&format!("{header} {user}"), &options),
            ["`table` is declared `extern`, but never defined"]
        );
    }
}

#[test]
fn a_prototype_that_repeats_a_built_in_stands_for_it() {
    let calls_built_in = |declarations: &str| {
        let source = format!("{declarations} void f(float x) {{ rsqrt(x); }}");
        let unit = unit(&source, &Options::default());
        matches!(unit.exprs.last().unwrap().kind, ExprKind::Builtin(..))
    };
    assert!(calls_built_in("float rsqrt(float);"));
    assert!(calls_built_in(
        "__attribute__((overloadable)) float rsqrt(float);"
    ));
    assert!(!calls_built_in("int rsqrt(float);"));
    assert!(!calls_built_in("float rsqrt(int);"));
    assert!(!calls_built_in("float rsqrt(float) __asm__(\"own\");"));
    assert!(!calls_built_in("float rsqrt(float x) { return x; }"));
}
