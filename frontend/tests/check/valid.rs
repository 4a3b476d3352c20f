//! The programs in `valid/`. Their static assertions pin types, values and layouts.

use std::process::Command;

use crate::{cases, contract, rendered, run, unit};

#[test]
fn valid_programs_give_ir_that_keeps_its_contract() {
    for case in cases("valid") {
        contract::assert_kept(&unit(&case.source, &case.options));
    }
}

#[test]
fn clang_agrees_with_their_assertions() {
    for case in cases("valid") {
        let output = Command::new("clang-15")
            .args(["-x", "cl", "-target", "spir64", "-fsyntax-only", "-w"])
            .arg(format!("-cl-std={}", case.options.standard))
            .arg(&case.path)
            .output()
            .expect("clang-15 is installed");
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn text_cut_off_anywhere_gives_at_most_two_errors() {
    for case in cases("valid") {
        for (end, _) in case.source.match_indices(' ').step_by(7) {
            let compilation = run(&case.source[..end], &case.options);
            let count = compilation.errors().count();
            assert!(
                count <= 2,
                "{} cut at byte {end}: {count} errors",
                case.path.display()
            );
            assert_eq!(compilation.unit.is_some(), count == 0);
        }
    }
}

#[test]
fn one_missing_delimiter_gives_few_errors() {
    for case in cases("valid") {
        let body = case
            .source
            .rfind("#define")
            .map_or(0, |at| at + case.source[at..].find('\n').unwrap());
        for (at, _) in case
            .source
            .match_indices(['(', ')', '{', '}', ';', ']'])
            .filter(|(at, _)| *at > body)
            .step_by(5)
        {
            let compilation = run(
                &[&case.source[..at], " ", &case.source[at + 1..]].concat(),
                &case.options,
            );
            assert!(
                compilation.errors().count() <= 3,
                "{}",
                rendered(&compilation)
            );
        }
    }
}
