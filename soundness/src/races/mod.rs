//! Seeded random kernels with and without races, judged by Oclgrind's race detector.
//!
//! A child under Oclgrind runs each launch as written. One in which Oclgrind sees no race must be
//! neither refused nor reported by the sanitizer on the default device. One in which it does must be
//! reported, and not proved free of races.

mod generate;
mod trial;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use clasp::{Program, ProgramOptions, Queue};
use rayon::prelude::*;

use crate::as_written::Driver;
use crate::oclgrind::{self, has_bad_access, has_divergence, has_race};
pub use generate::kernel;
use trial::{Forecast, Trial};

/// The command that runs the launches of one kernel under Oclgrind.
pub const CHILD: &str = "races-child";

/// What a child prints before each launch.
const LAUNCH: &str = "@launch";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Outcome {
    /// By Oclgrind's account.
    is_racy: bool,
    forecast: Forecast,
    is_reported: bool,
}

impl Outcome {
    fn is_wrong(self) -> bool {
        let wrong = if self.is_racy {
            Forecast::Absent
        } else {
            Forecast::Refused
        };
        self.forecast == wrong || self.is_reported != self.is_racy
    }
}

pub fn run(first: u64, kernels: u64) -> Result<()> {
    let judged = (first..first + kernels).into_par_iter().map(judge);
    let mut tally = BTreeMap::new();
    for outcome in judged.collect::<Result<Vec<_>>>()?.concat() {
        *tally.entry(outcome).or_insert(0) += 1;
    }
    println!(
        "{kernels} kernels from seed {first}, on {}:",
        clasp::Device::best()?
    );
    for (outcome, count) in &tally {
        println!(
            "{count:8} {}, {:?} at launch, {} by the sanitizer",
            if outcome.is_racy { "racy" } else { "race-free" },
            outcome.forecast,
            if outcome.is_reported {
                "reported"
            } else {
                "passed"
            },
        );
    }
    ensure!(
        !tally.keys().any(|outcome| outcome.is_wrong()),
        "clasp and Oclgrind disagree; `show-races SEED` prints a kernel"
    );
    let has = |forecast| tally.keys().any(|outcome| outcome.forecast == forecast);
    ensure!(
        has(Forecast::Refused) && has(Forecast::Absent),
        "these launches are too few to show anything"
    );
    Ok(())
}

fn judge(seed: u64) -> Result<Vec<Outcome>> {
    let output = oclgrind::command_with(&["--data-races"])?
        .args([CHILD, &seed.to_string()])
        .output()
        .context("cannot start oclgrind")?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "the child for seed {seed} failed: {log}"
    );

    let queue = Queue::new()?.sanitized()?;
    let options = ProgramOptions::new().allow("halving");
    let program = Program::with_options(&queue, &kernel(seed), &options)?;
    let mut outcomes = Vec::new();
    for (trial, reports) in Trial::all(seed).zip(log.split(LAUNCH).skip(1)) {
        let description = format!("seed {seed}, {trial:?}");
        ensure!(
            !has_bad_access(reports) && !has_divergence(reports),
            "{description} is not valid:\n{reports}"
        );
        let (forecast, races) = trial.run(&queue, &program).context(description.clone())?;
        let outcome = Outcome {
            is_racy: has_race(reports),
            forecast,
            is_reported: races[1].is_some(),
        };
        if outcome.is_wrong() {
            let report = Vec::from_iter(reports.lines().take(14)).join("\n");
            let [refusal, finding] =
                races.map(|race| race.map_or("none".into(), |it| it.to_string()));
            println!(
                "{description}\n{forecast:?}: {refusal}\nSanitizer: {finding}\nOclgrind: {report}\n"
            );
        }
        outcomes.push(outcome);
    }
    Ok(outcomes)
}

pub fn child(seed: u64) -> Result<()> {
    let driver = Driver::new()?;
    let written = driver.build(&kernel(seed), "-cl-opt-disable")?;
    for trial in Trial::all(seed) {
        eprintln!("{LAUNCH}");
        driver.run(&written, "races", &mut trial.arguments(), &trial.items)?;
    }
    Ok(())
}
