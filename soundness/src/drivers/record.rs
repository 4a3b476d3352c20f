//! What Oclgrind makes of each launch as written, kept in a file for devices to be judged by.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clasp::Queue;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::as_written::Driver;
use crate::oclgrind::{self, has_bad_access, has_divergence, has_race};
use crate::random::inputs::{ITEMS, Inputs, OUT};
use crate::random::trial::Trial;

/// The command that runs one kernel's launches as written.
pub const CHILD: &str = "record-child";

/// What follows Oclgrind's reports on a launch, and comes before the launch itself.
const MARK: &str = "@launch ";

/// A line of the file.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub seed: u64,
    /// Tells whether the generator still makes the same kernel from the seed.
    pub source_bytes: usize,
    pub launches: Vec<Launch>,
}

#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub inputs: Inputs,
    pub expected: Expected,
}

#[derive(Serialize, Deserialize)]
pub enum Expected {
    /// No error, and these changes to `out` and to `items`: each a position and a value.
    Changes([Vec<(usize, i32)>; 2]),
    /// An error, since some access is invalid.
    Violation,
    /// Only that it stays inside its buffers, since races or alignment decide what it does.
    Inside,
    /// The same, since part of a group misses a barrier. A GPU may never end it.
    Divergence,
}

/// The elements that differ from what they were.
pub fn changes(inputs: &Inputs, results: [&[i32]; 2]) -> [Vec<(usize, i32)>; 2] {
    [(OUT, results[0]), (ITEMS, results[1])].map(|(buffer, after)| {
        let (before, after) = (inputs.data(buffer), after.iter().copied().enumerate());
        after.filter(|&(at, value)| before[at] != value).collect()
    })
}

pub fn run(file: &Path, first: u64, kernels: u64, launches: usize) -> Result<()> {
    let lines = (first..first + kernels).into_par_iter().map(|seed| {
        let record = record(seed, launches).with_context(|| format!("seed {seed}"))?;
        Ok(serde_json::to_string(&record)? + "\n")
    });
    fs::write(file, lines.collect::<Result<String>>()?)
        .with_context(|| format!("cannot write {}", file.display()))
}

fn record(seed: u64, launches: usize) -> Result<Record> {
    let output = oclgrind::command_with(&["--data-races"])?
        .args([CHILD, &seed.to_string(), &launches.to_string()])
        // Oclgrind cannot run some of what its optimiser makes of packed structs.
        .env("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable")
        .output()
        .context("cannot start oclgrind")?;
    let log = String::from_utf8_lossy(&output.stderr);
    let (mut parts, mut launches) = (log.split(MARK), Vec::new());
    let mut reports = parts.next().unwrap_or_default();
    for part in parts {
        let (line, next_reports) = part.split_once('\n').unwrap_or((part, ""));
        let mut launch: Launch = serde_json::from_str(line)?;
        if has_divergence(reports) {
            launch.expected = Expected::Divergence;
        } else if has_race(reports) || matches!(launch.expected, Expected::Inside) {
            launch.expected = Expected::Inside;
        } else if has_bad_access(reports) {
            launch.expected = Expected::Violation;
        }
        launches.push(launch);
        reports = next_reports;
    }
    ensure!(
        output.status.success(),
        "Oclgrind failed ({}): {reports:.2000}",
        output.status
    );
    let source_bytes = crate::random::Kernel::generate(seed).source.len();
    Ok(Record {
        seed,
        source_bytes,
        launches,
    })
}

pub fn child(seed: u64, launches: usize) -> Result<()> {
    let (queue, driver) = (Queue::new()?, Driver::new()?);
    let Some(trial) = Trial::new(&queue, seed, 0)? else {
        return Ok(());
    };
    let kernel = &trial.kernel;
    let as_written = kernel.build_as_written(&driver)?;
    for inputs in trial.plan(launches)? {
        let [out, items] = inputs.run_as_written(kernel, &driver, &as_written)?;
        let expected = match inputs.is_skewed(kernel) {
            true => Expected::Inside,
            false => Expected::Changes(changes(&inputs, [&out, &items])),
        };
        eprintln!(
            "{MARK}{}",
            serde_json::to_string(&Launch { inputs, expected })?
        );
    }
    Ok(())
}
