//! `cargo xtask corpus`: clasp on real kernels from Debian packages, judged by clang.

mod clang;
mod command;
mod emitted;
mod entry;
mod fetch;
mod launchers;
mod mutations;
mod piglit;
mod signatures;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use entry::Entry;

/// The files to work on.
pub struct Corpus {
    /// Where the packages are unpacked; the paths of the entries start here.
    pub directory: PathBuf,
    pub entries: Vec<Entry>,
    /// Only samples of piglit, OpenCV and GEGL are taken, and the stages do less.
    pub quick: bool,
}

/// A stage prints its figures, and fails if one of them misses its goal.
type Stage = (&'static str, fn(&Corpus) -> Result<()>);

const STAGES: &[Stage] = &[
    ("signatures", signatures::run),
    ("launchers", launchers::run),
    ("emitted", emitted::run),
    ("mutations", mutations::run),
    ("piglit", piglit::run),
];

/// Runs the stages named in `arguments`, or all of them.
pub fn run(arguments: &[String]) -> Result<()> {
    let (quick, names): (Vec<_>, Vec<_>) = arguments
        .iter()
        .map(String::as_str)
        .partition(|&argument| argument == "--quick");
    let known: Vec<&str> = STAGES.iter().map(|(name, _)| *name).collect();
    if names.iter().any(|name| !known.contains(name)) {
        bail!(
            "usage: cargo xtask corpus [--quick] [{}]...",
            known.join(" | ")
        );
    }
    let corpus = fetch::corpus(!quick.is_empty())?;
    let mut failed = Vec::new();
    for (name, stage) in STAGES
        .iter()
        .filter(|(name, _)| names.is_empty() || names.contains(name))
    {
        println!("\n== {name}");
        if let Err(error) = stage(&corpus) {
            println!("FAILED: {error:#}");
            failed.push(*name);
        }
    }
    ensure!(
        failed.is_empty(),
        "these stages failed: {}",
        failed.join(", ")
    );
    Ok(())
}

/// `part` of `whole`, as in "3 of 4 (75.0%)".
fn share(part: usize, whole: usize) -> String {
    format!(
        "{part} of {whole} ({:.1}%)",
        100.0 * part as f64 / whole as f64
    )
}
