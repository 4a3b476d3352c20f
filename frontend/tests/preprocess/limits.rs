use clasp_frontend::limits::{ERRORS, PREPROCESSOR_NESTING};
use clasp_frontend::options::Options;

use crate::{errors_of, fails, run, run_with, text_of, yields};

fn nested(open: &str, depth: usize) -> String {
    format!("{}1{}", open.repeat(depth), ")".repeat(depth))
}

#[test]
fn nesting_works_up_to_the_limit() {
    yields(
        &format!("#define f(x) x\n{}", nested("f(", PREPROCESSOR_NESTING)),
        "1",
    );
    fails(
        &format!("#define f(x) x\n{}", nested("f(", PREPROCESSOR_NESTING + 1)),
        "nested deeper",
    );
    yields(
        &format!("#if {}\nx\n#endif", nested("(", PREPROCESSOR_NESTING - 1)),
        "x",
    );
    for open in ["(", "!", "1 ? 1 : "] {
        fails(
            &format!("#if {}\n#endif", nested(open, 20_000)),
            "nested deeper",
        );
    }
}

#[test]
fn long_chains_are_not_nesting() {
    let chain: String = (0..20_000)
        .map(|n| format!("#define M{n} M{}\n", n + 1))
        .collect();
    yields(&format!("{chain}M0"), "M20000");
    yields(
        &format!(
            "{}x\n{}",
            "#if 1\n".repeat(20_000),
            "#endif\n".repeat(20_000)
        ),
        "x",
    );
    yields(
        &format!("#if {} == 20000\nx\n#endif", ["1"; 20_000].join(" + ")),
        "x",
    );
}

#[test]
fn exponential_growth_is_stopped() {
    for body in ["x x", "J(x, x)", "#x #x"] {
        let source = format!(
            "#define J(a, b) a ## b\n#define g(x) {body}\n#define f(x) g(x)\n{}",
            nested("f(", 100)
        );
        fails(&source, "expands to more than the limit");
    }
}

#[test]
fn runaway_includes_are_stopped() {
    let include = "#include \"a.h\"\n";
    let errors = errors_of(&run_with(include, &[("a.h", include)], &Options::default()));
    assert_eq!(
        errors,
        ["a.h:1:10: includes are nested deeper than the limit of 200"]
    );

    let fan_out = format!("#if __INCLUDE_LEVEL__ < 100\n{include}{include}#endif");
    let errors = errors_of(&run_with(
        include,
        &[("a.h", &fan_out)],
        &Options::default(),
    ));
    assert!(
        matches!(&errors[..], [only] if only.contains("more includes than the limit")),
        "{errors:?}"
    );
}

#[test]
fn a_guarded_header_counts_once() {
    let header = format!(
        "#ifndef A\n#define A\n/*{}*/ a\n#endif\n",
        " ".repeat(100_000)
    );
    let result = run_with(
        &"#include \"a.h\"\n".repeat(1_000),
        &[("a.h", &header)],
        &Options::default(),
    );
    assert_eq!(text_of(&result), "a");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let errors = errors_of(&run(&"@".repeat(10_000)));
    assert_eq!(errors.len(), ERRORS + 1);
    assert!(errors[ERRORS].contains("too many errors"));
}
