//! Seeded random kernels, each launched many times, and judged by Oclgrind.
//!
//! A child under Oclgrind runs every launch twice: as written and unoptimised, on buffers of
//! exactly their lengths, and then through `launch`. It marks both on its standard error, where
//! Oclgrind's reports fall between the marks, and the parent reads that log.

mod generate;
pub mod inputs;
mod judge;
mod simulated;
pub mod trial;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::oclgrind;
use crate::tally::Tally;
pub use generate::Kernel;
pub use simulated::{bad_child, child};

/// The command that tries some kernels under Oclgrind.
pub const CHILD: &str = "random-child";
/// The command that runs a bad kernel unchecked, which the judge must notice.
pub const BAD_CHILD: &str = "bad-child";

/// Oclgrind keeps much of what it builds, so a child tries only so many kernels.
const KERNELS_PER_CHILD: u64 = 5;

pub fn run(first: u64, kernels: u64) -> Result<()> {
    let bad = under_oclgrind(&[BAD_CHILD.to_owned()])?;
    ensure!(
        bad.findings
            .iter()
            .any(|finding| finding.contains(judge::INVALID_ACCESS)),
        "the judge does not notice a kernel that writes out of bounds: {:?}",
        bad.findings
    );

    let end = first + kernels;
    let starts: Vec<_> = (first..end).step_by(KERNELS_PER_CHILD as usize).collect();
    let tallies = starts.par_iter().map(|&start| {
        let count = KERNELS_PER_CHILD.min(end - start);
        let tally = under_oclgrind(&[CHILD.to_owned(), start.to_string(), count.to_string()])?;
        tally
            .findings
            .iter()
            .for_each(|finding| println!("{finding}\n"));
        Ok::<_, anyhow::Error>(tally)
    });
    let tally = tallies.try_reduce(Tally::default, |a, b| Ok(a.merged(b)))?;
    println!("{kernels} kernels from seed {first}: {tally}");
    ensure!(
        tally.findings.is_empty(),
        "{} findings; `show SEED` prints a kernel",
        tally.findings.len()
    );
    Ok(())
}

fn under_oclgrind(arguments: &[String]) -> Result<Tally> {
    let output = oclgrind::command()?
        .args(arguments)
        .output()
        .context("cannot start oclgrind")?;
    Ok(judge::read(
        &String::from_utf8_lossy(&output.stderr),
        output.status,
    ))
}
