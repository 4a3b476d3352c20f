//! Random kernels on a real driver, whose optimiser exploits what Oclgrind merely interprets.
//!
//! `record` keeps what Oclgrind makes of each launch as written. `replay` needs only that file: it
//! runs each kernel through `launch` in a child of its own, with canaries around every view and a
//! time limit, and compares the results that are defined.

pub mod mutate;
pub mod record;
pub mod replay;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use self::record::Record;
use self::replay::{COMPARED, FINDING, LAUNCH, OUTCOME};
use crate::random::Kernel;
use crate::random::trial::Outcome;
use crate::tally::Tally;

/// The command that replays one kernel.
pub const CHILD: &str = "replay-child";

/// The processor time after which a launch is taken to be endless.
pub const SECONDS: u64 = 60;

/// Replays a file on the default device.
pub fn run(file: &Path, seconds: u64) -> Result<()> {
    let text = read(file)?;
    let lines = Vec::from_iter(text.lines());
    let tallies = lines.par_iter().map(|line| {
        let tally = replay(line, &[&seconds.to_string()])?;
        tally
            .findings
            .iter()
            .for_each(|finding| println!("{finding}\n"));
        anyhow::Ok(tally)
    });
    let tally = tallies.try_reduce(Tally::default, |a, b| Ok(a.merged(b)))?;
    // Only now, since listing the devices can change which ones a later child finds.
    let device = clasp::Device::best()?;
    let (kernels, driver) = (lines.len(), &device.info().driver_version);
    println!("{kernels} kernels on {device}, driver {driver}: {tally}");
    ensure!(
        tally.findings.is_empty(),
        "{} findings; `show SEED` prints a kernel",
        tally.findings.len()
    );
    ensure!(tally.compared > 0, "no launch had values to compare");
    Ok(())
}

fn read(file: &Path) -> Result<String> {
    fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))
}

/// Replays one line of a file, in a child with these further arguments.
fn replay(line: &str, arguments: &[&str]) -> Result<Tally> {
    let Record {
        seed,
        source_bytes,
        launches,
    } = serde_json::from_str(line)?;
    ensure!(
        Kernel::generate(seed).source.len() == source_bytes,
        "the file was recorded with another generator; record it again"
    );
    let mut child = Command::new(env::current_exe()?)
        .arg(CHILD)
        .args(arguments)
        .env("CLASP_CACHE", "off")
        .env("RUST_LIB_BACKTRACE", "0")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot start a child")?;
    child
        .stdin
        .take()
        .context("the child has no input")?
        .write_all(line.as_bytes())?;
    let output = child.wait_with_output()?;

    let log = String::from_utf8_lossy(&output.stderr);
    let marked = |mark| log.lines().filter_map(move |line| line.strip_prefix(mark));
    let mut tally = Tally::default();
    for said in marked(OUTCOME) {
        if let Some(outcome) = Outcome::starting(said) {
            *tally.outcomes.entry(outcome).or_default() += 1;
            tally.compared += usize::from(said.ends_with(COMPARED));
        }
    }
    if !output.status.success() {
        let finding = marked(FINDING)
            .next()
            .map(str::to_owned)
            .unwrap_or_else(|| {
                let last_words = log.rsplit(LAUNCH).next().unwrap_or_default();
                format!("the child failed ({}): {last_words:.600}", output.status)
            });
        let launch = marked(LAUNCH)
            .next_back()
            .and_then(|number| launches.get(number.parse::<usize>().ok()?));
        let inputs = launch.map_or(String::new(), |launch| format!("\n{:?}", launch.inputs));
        tally
            .findings
            .push(format!("seed {seed}: {finding}{inputs}"));
    }
    Ok(tally)
}
