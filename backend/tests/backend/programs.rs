//! Whole programs, whose texts must verify and compile for every driver.

use clasp_backend::shadow::Watch;
use clasp_backend::{self as backend, Pass};
use clasp_frontend::analyse::Checks;
use clasp_frontend::options::{Options, Quirks, Standard};

use super::{accepted, assert_compiles, with_kernels};

/// The plain text and the twin.
fn texts(source: &str, options: &Options) -> [String; 2] {
    [None, Some(&Checks::All)].map(|checks| accepted(source, options, checks))
}

fn compiles_for_every_driver(source: &str, standard: Standard) {
    let mut options = Options {
        standard,
        ..Options::default()
    };
    for quirks in [
        Quirks::UNKNOWN,
        Quirks::INTEL_CPU,
        Quirks::LLVMPIPE,
        Quirks::NVIDIA,
        Quirks::pocl_cpu(7),
    ] {
        options.target.quirks = quirks;
        let [_, guarded] = texts(source, &options);
        assert!(guarded.contains("void guarded_"), "every kernel is refused");
    }
    with_kernels(source, &options, true, |source, kernels| {
        kernels.iter().try_for_each(|kernel| {
            let made = backend::sanitized(Pass::Verify, source, kernel, &Checks::All, &Watch::ALL);
            made.map(|(text, _)| assert_compiles(&text.code, &options))
        })
    });
}

macro_rules! programs {
    ($($name:ident $standard:ident),*) => {$(
        #[test]
        fn $name() {
            let source = include_str!(concat!("programs/", stringify!($name), ".cl"));
            compiles_for_every_driver(source, Standard::$standard);
        }
    )*};
}

programs!(barriers Cl11, built_ins Cl12, generic_pointers Cl20, oddities Cl12, records Cl12, row_sum Cl12, statements Cl12);

#[test]
fn a_twin_of_no_kernel_compiles_and_the_drivers_functions_keep_their_names() {
    let source = r#"__attribute__((overloadable)) int g(int);
        __attribute__((overloadable)) int g(float);
        uint lane(void) __asm__("vendor.lane");
        __kernel void refused(__global int *p) { *p = g(1) + g(1.0f) + lane(); }"#;
    let [plain, _] = texts(source, &Options::default());
    assert!(plain.contains(r#"__asm__("vendor.lane")"#), "{plain}");
}

#[test]
fn long_chains_stay_within_clangs_nesting_limit() {
    for x in ["x", "*out", "(x && *out)"] {
        let chain = |link: &dyn Fn(u32) -> String| (0..300).map(link).collect::<String>();
        let branches = chain(&|n| format!("if ({x} == {n}) *out = {n}; else "));
        let choices = chain(&|n| format!("{x} == {n} ? x : "));
        let sum = chain(&|_| "x * x + ".to_owned());
        let body = format!("{branches} *out = {choices} {sum} 1;");
        let source = format!("__kernel void chains(__global int *out, int x) {{ {body} }}");
        texts(&source, &Options::default());
    }
}

#[test]
fn local_and_private_pointers_are_short_on_amds_gpus() {
    let source = "struct cursor { __local int *rows[2]; int *own; __global int *out; };
        typedef char is_short[sizeof(struct cursor) == 24 ? 1 : -1];
        __kernel void k(__global int *out, __local int *tile) {
            int own = 1;
            struct cursor c = {{tile, tile + 1}, &own, out};
            *c.out = *c.rows[*out] + *c.own;
        }";
    let mut options = Options::default();
    options.target.short_address_bits = 32;
    texts(source, &options);
}
