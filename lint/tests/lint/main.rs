//! Warnings. In `cases/`, each line that must get one ends in `// warns: NAME`, and no other may.

use std::fs;

use clasp_frontend::compile;
use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::lint::{Allow, Lint};
use clasp_frontend::options::Options;
use clasp_frontend::source::{Embedded, SourceText};

/// The warnings with their lines, for the kernels that `is_chosen` picks by name.
fn lint(source: &str, options: &Options, is_chosen: fn(&str) -> bool) -> Vec<(u32, Diagnostic)> {
    let compiled = compile(
        &[SourceText::text("main.cl", source)],
        &Embedded(&[]),
        options,
    );
    let (sources, found) = (&compiled.sources, &compiled.diagnostics);
    let unit = (compiled.unit.as_ref()).unwrap_or_else(|| panic!("{}", found[0].render(sources)));
    let kernels = Vec::from_iter(unit.kernels().filter(|id| is_chosen(&unit[*id].name)));
    let warnings = clasp_lint::warnings(unit, sources, options, &kernels, found).into_iter();
    warnings
        .map(|it| (sources.locate(it.span).line, it))
        .collect()
}

fn lines(source: &str, options: &Options) -> Vec<(u32, &'static str)> {
    let warnings = lint(source, options, |_| true).into_iter();
    warnings
        .map(|(line, it)| (line, it.lint.unwrap().name()))
        .collect()
}

fn allowing(names: &[&str]) -> Options {
    let allowed = names.iter().map(|name| name.parse().unwrap()).collect();
    Options {
        allowed,
        ..Options::default()
    }
}

fn cases() -> Vec<(String, String)> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lint/cases");
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .map(|path| {
            (
                path.display().to_string(),
                fs::read_to_string(path).unwrap(),
            )
        })
        .collect()
}

fn marks(source: &str) -> Vec<(u32, &str)> {
    let lines = (1..).zip(source.lines());
    lines
        .filter_map(|(number, line)| Some((number, line.split_once("// warns: ")?.1)))
        .collect()
}

#[test]
fn the_marked_lines_get_their_warnings_and_no_others_do() {
    for (path, source) in cases() {
        let (found, marked) = (lines(&source, &Options::default()), marks(&source));
        let missed = Vec::from_iter(marked.iter().filter(|it| !found.contains(it)));
        let unmarked = Vec::from_iter(found.iter().filter(|it| !marked.contains(it)));
        assert!(
            found == marked,
            "{path}: missed {missed:?}, unmarked {unmarked:?}"
        );
    }
}

#[test]
fn allow_silences_its_own_name_only() {
    for (path, source) in cases() {
        for (_, name) in marks(&source) {
            let mut others = marks(&source);
            others.retain(|(_, other)| *other != name);
            assert_eq!(lines(&source, &allowing(&[name])), others, "{path}: {name}");
        }
    }
}

const TWO_KERNELS: &str = "
    int shared(void) { int x; return x; }
    kernel void a(global int *y) { int u; *y = u + shared(); }
    kernel void b(global int *y) { int u; *y = u + shared(); }";

#[test]
fn a_helper_is_silent_once_all_its_kernels_allow_it() {
    let numbers =
        |names: &[&str]| Vec::from_iter(lines(TWO_KERNELS, &allowing(names)).iter().map(|it| it.0));
    assert_eq!(numbers(&[]), [2, 3, 4]);
    assert_eq!(numbers(&["a.uninitialized"]), [2, 4]);
    assert_eq!(numbers(&["a.uninitialized", "b.uninitialized"]), []);
}

#[test]
fn kernels_that_get_no_launcher_get_no_warnings() {
    let warnings = lint(TWO_KERNELS, &Options::default(), |name| name == "b");
    assert_eq!(Vec::from_iter(warnings.iter().map(|it| it.0)), [2, 4]);
}

#[test]
fn an_unknown_name_is_an_error_with_the_nearest() {
    let error = "race".parse::<Allow>().unwrap_err().to_string();
    assert!(error.contains("did you mean `races`?"), "{error}");
}

#[test]
fn tests_for_nan_are_warned_of_only_under_fast_math() {
    let source = "kernel void k(global float *y) { float v = *y;
        y[1] = v != v ? 0 : v;
        y[2] = isnan(v);
        y[3] = v == INFINITY;
        y[4] = v < 1;
    }";
    assert_eq!(lines(source, &Options::default()), []);
    for flag in ["-cl-fast-relaxed-math", "-cl-finite-math-only"] {
        let options = Options {
            flags: flag.parse().unwrap(),
            ..Options::default()
        };
        assert_eq!(
            lines(source, &options),
            [2, 3, 4].map(|line| (line, "fast_math"))
        );
    }
}

#[test]
fn the_conversion_that_a_format_warning_suggests_is_accepted() {
    for value in [
        "1",
        "1u",
        "1l",
        "get_global_id(0)",
        "1.5f",
        "(float4)1",
        "(uchar2)1",
        "(long8)1",
    ] {
        let source =
            |format: &str| format!("kernel void k(void) {{ printf(\"{format}\", {value}); }}");
        let warnings = lint(&source("%v16hx"), &Options::default(), |_| true);
        let suggested = warnings[0]
            .1
            .help
            .as_ref()
            .unwrap()
            .split('`')
            .nth(1)
            .unwrap();
        assert_eq!(
            lines(&source(suggested), &Options::default()),
            [],
            "{value}"
        );
    }
}

#[test]
fn an_atomic_on_floating_point_is_not_told_to_cast() {
    for call in [
        "atomic_add(x, 1.0f)",
        "atomic_max(x, 2)",
        "atomic_inc(x)",
        "atom_add(d, 1.0)",
    ] {
        let source = format!("kernel void k(global float *x, global double *d) {{ {call}; }}");
        let compiled = compile(
            &[SourceText::text("", source)],
            &Embedded(&[]),
            &Options::default(),
        );
        let help = compiled.diagnostics[0].help.as_ref().unwrap();
        assert!(help.contains("cmpxchg") && !help.contains("cast"), "{help}");
    }
}

#[test]
fn the_manual_lists_every_name() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/warnings.md");
    let page = fs::read_to_string(page).unwrap();
    for lint in Lint::ALL {
        assert!(page.contains(&format!("| `{}` |", lint.name())), "{lint:?}");
    }
}
