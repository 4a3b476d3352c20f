//! `clasp inspect --json` on every file: its signatures against clang's, and how many kernels
//! the analysis covers.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::command::Clasp;
use super::{Corpus, Entry, share};

/// This many percent of all kernels must have a safe launch.
const SAFE_GOAL: usize = 98;
/// This many percent of the kernels outside piglit must be provable.
const PROVABLE_GOAL: usize = 90;

#[derive(Deserialize)]
struct Inspection {
    kernels: Vec<Value>,
}

pub fn run(corpus: &Corpus) -> Result<()> {
    let clasp = Clasp::build()?;
    let read = |entry: &Entry| -> Result<Vec<Value>> {
        let Inspection { kernels } =
            serde_json::from_slice(&clasp.inspect(corpus, entry, &["--json"])?)?;
        ensure!(
            kernels.len() == entry.kernels.len(),
            "{} kernels in place of {}",
            kernels.len(),
            entry.kernels.len()
        );
        Ok(kernels)
    };
    let results: Vec<_> = corpus.entries.par_iter().map(read).collect();

    let (mut all, mut equal, mut safe, mut outside_piglit, mut provable) = (0, 0, 0, 0, 0);
    let mut unanalysed = 0;
    for (entry, result) in corpus.entries.iter().zip(results) {
        all += entry.kernels.len();
        outside_piglit += if entry.is_piglit() {
            0
        } else {
            entry.kernels.len()
        };
        let ours = result.inspect_err(|error| println!("{}: {error:#}", entry.file));
        for kernel in ours.unwrap_or_default() {
            if entry
                .kernels
                .iter()
                .any(|truth| is_same_signature(truth, &kernel))
            {
                equal += 1;
            } else {
                println!(
                    "{}: clang has no {}{}",
                    entry.file, kernel["name"], kernel["args"]
                );
            }
            if kernel["launch"] == "refused" {
                println!(
                    "{}: {} is refused: {}",
                    entry.file, kernel["name"], kernel["reason"]
                );
            } else {
                safe += 1;
            }
            if !entry.is_piglit() && is_guarded_throughout(&kernel) {
                println!("{}: {} is guarded throughout", entry.file, kernel["name"]);
                unanalysed += 1;
            }
            provable += usize::from(!entry.is_piglit() && kernel["launch"] == "provable");
        }
    }
    println!("signatures equal to clang's: {}", share(equal, all));
    println!("kernels with a safe launch:  {}", share(safe, all));
    println!(
        "provable, outside piglit:    {}",
        share(provable, outside_piglit)
    );
    ensure!(equal == all, "some signatures differ from clang's");
    ensure!(
        safe * 100 >= all * SAFE_GOAL,
        "under {SAFE_GOAL}% have a safe launch"
    );
    ensure!(
        provable * 100 >= outside_piglit * PROVABLE_GOAL,
        "under {PROVABLE_GOAL}% are provable"
    );
    ensure!(unanalysed == 0, "some kernels are guarded throughout");
    Ok(())
}

fn is_guarded_throughout(kernel: &Value) -> bool {
    let mut accesses = kernel["accesses"].as_array().into_iter().flatten();
    kernel["launch"] == "guarded" && accesses.all(|access| !access["guarded_because"].is_null())
}

fn is_same_signature(truth: &Value, ours: &Value) -> bool {
    ["name", "reqd_work_group_size", "args"]
        .iter()
        .all(|&key| ours.get(key) == Some(&truth[key]))
}
