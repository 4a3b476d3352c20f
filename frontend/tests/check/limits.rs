//! Large sources work up to the stated limits, and give one error past them.

use std::thread;

use clasp_frontend::limits;
use clasp_frontend::options::Options;

use crate::{errors, unit};

fn kernel(body: &str) -> String {
    format!("kernel void k(global int *p, int i) {{ {body} }}")
}

/// Bodies whose trees are about `links` deep, with no brackets within one another.
fn chains(links: usize) -> [String; 6] {
    [
        format!("i = i{};", " + i".repeat(links)),
        format!("if (i) i = 1;{}", " else if (i) i = 2;".repeat(links)),
        format!("i = {}0;", "i ? 1 : ".repeat(links)),
        format!("{}0;", "i = ".repeat(links)),
        format!("i = {}i;", "(char) - ".repeat(links / 2)),
        format!("{};", "while (i) ".repeat(links)),
    ]
}

#[track_caller]
fn assert_one_error(source: &str, part: &str) {
    let errors = errors(source, &Options::default());
    assert!(
        matches!(&errors[..], [error] if error.contains(part)),
        "{errors:?}"
    );
}

#[test]
fn long_chains_are_checked_and_dropped_from_a_small_stack() {
    let work = || {
        for body in chains(limits::TREE_DEPTH - 10) {
            assert_eq!(
                unit(&kernel(&body), &Options::default()).kernels().count(),
                1
            );
        }
    };
    thread::Builder::new()
        .stack_size(128 << 10)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn longer_chains_are_an_error() {
    for body in chains(limits::TREE_DEPTH + 2) {
        assert_one_error(&kernel(&body), "nested more than 10000 deep");
    }
}

#[test]
fn chains_within_chains_add_up() {
    let tail = " + i".repeat(limits::TREE_DEPTH / 2 + 1);
    assert_one_error(
        &kernel(&format!("i = (i{tail}){tail};")),
        "nested more than 10000 deep",
    );
}

#[test]
fn brackets_have_a_limit() {
    let nested = |depth| kernel(&format!("i = {}i{};", "(".repeat(depth), ")".repeat(depth)));
    unit(&nested(limits::BRACKET_DEPTH - 1), &Options::default());
    assert_one_error(&nested(limits::BRACKET_DEPTH), "brackets are nested");
}

#[test]
fn types_have_a_limit_on_depth_and_size() {
    let records = |members: &str| {
        let next = |n| format!("typedef struct {{ T{n} {members}; }} T{};", n + 1);
        format!(
            "typedef int T0; {}",
            (0..1000).map(next).collect::<String>()
        )
    };
    assert_one_error(&records("a"), "nested more than 256 deep");
    assert_one_error(&records("a, b"), "larger than the limit");
    assert_one_error(
        &kernel(&format!("int {}q;", "*".repeat(1000))),
        "nested more than 256 deep",
    );
    assert_one_error(&kernel("int a[1L << 62];"), "larger than the limit");
}

#[test]
fn ranges_of_designators_have_a_limit() {
    let value = "1 + ".repeat(100);
    assert_one_error(
        &format!("constant int t[] = {{ [0 ... 1 << 30] = {value} 1 }};"),
        "ranges repeat more than",
    );
}

#[test]
fn errors_have_a_limit() {
    for mistake in ["i = p;", "i = ;"] {
        assert_eq!(
            errors(&kernel(&mistake.repeat(1000)), &Options::default()).len(),
            limits::ERRORS
        );
    }
}

#[test]
fn constants_are_evaluated_once() {
    let next = |n| format!("constant long c{} = c{n} + c{n};", n + 1);
    let doublings: String = (0..60).map(next).collect();
    let source =
        format!("constant long c0 = 1; {doublings} _Static_assert(c60 == 1L << 60, \"\");");
    unit(&source, &Options::default());
}
