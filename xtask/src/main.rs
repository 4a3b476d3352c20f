//! Development tasks: `cargo xtask TASK [ARGUMENTS]`.

mod api;
mod bench;
mod corpus;
mod demo;
mod drivers;
mod fuzz;
mod install;
mod setup;
mod shell;
mod test;

use anyhow::{Result, bail};

/// A task's name, its line in the usage text, and its function, which takes the other arguments.
type Task = (&'static str, &'static str, fn(&[String]) -> Result<()>);

const TASKS: &[Task] = &[
    (
        "api",
        "build the docs and compare the public API with its listing; --update renews that",
        api::run,
    ),
    (
        "bench",
        "time clasp beside its peers and draw the chart; words choose topics",
        bench::run,
    ),
    (
        "corpus",
        "check clasp against clang on real kernels; with --quick, on a sample",
        corpus::run,
    ),
    ("demo", "run the README's example", demo::run),
    (
        "fuzz",
        "fuzz the front end for 30 minutes, or those given",
        fuzz::run,
    ),
    (
        "install",
        "try the ways of installing clasp, in a temporary folder",
        install::run,
    ),
    (
        "test",
        "run the tests; with --all [STEP]…, also under MPI and on other drivers",
        test::run,
    ),
];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let Some((name, rest)) = arguments.split_first()
        && let Some((_, _, run)) = TASKS.iter().find(|task| task.0 == name)
    {
        return run(rest);
    }
    let lines: Vec<String> = TASKS
        .iter()
        .map(|(name, summary, _)| format!("  {name:8} {summary}"))
        .collect();
    bail!("usage: cargo xtask TASK\n{}", lines.join("\n"))
}
