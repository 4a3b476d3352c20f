//! Seeded random control flow around barriers, on the default device against Oclgrind.
//!
//! For each kernel, one child runs the launches as written and unoptimised under Oclgrind, and
//! another runs them through clasp on the device. Each prints a line for each launch.

mod generate;

use std::process::{self, Command};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use clasp::{Error, Grid, Program, Queue};
use fastrand::Rng;
use rayon::prelude::*;

use crate::as_written::Driver;
use crate::launch::{Argument, Items};
use crate::oclgrind;
pub use generate::kernel;

/// The command that prints what a kernel must give.
pub const EXPECTED_CHILD: &str = "barriers-expected";
/// The command that prints what it gives through clasp.
pub const FOUND_CHILD: &str = "barriers-found";

const LAUNCHES: usize = 24;
const PATIENCE: Duration = Duration::from_secs(300);
/// What stands for the result of a launch in which only part of a group meets a barrier.
const INVALID: &str = "invalid";

pub fn run(first: u64, kernels: u64) -> Result<()> {
    let (mut valid, mut failures) = (0, 0);
    let trials = (first..first + kernels)
        .into_par_iter()
        .map(|seed| compare(seed).inspect_err(|finding| println!("seed {seed}: {finding:#}\n")));
    for trial in trials.collect::<Vec<_>>() {
        match trial {
            Ok(launches) => valid += launches,
            Err(_) => failures += 1,
        }
    }
    println!("{kernels} kernels from seed {first}: {valid} valid launches agree");
    ensure!(
        failures == 0,
        "{failures} kernels fail; `show-barriers SEED` prints one"
    );
    ensure!(valid > 0, "no launch was valid");
    Ok(())
}

/// Gives the number of valid launches. The others may give anything, but must not crash.
fn compare(seed: u64) -> Result<usize> {
    let expected = output(oclgrind::command()?.args([EXPECTED_CHILD, &seed.to_string()]))?;
    let validity = expected
        .lines()
        .map(|line| if line == INVALID { '-' } else { 'v' });
    let found = output(
        Command::new(env::current_exe()?)
            .args([FOUND_CHILD, &seed.to_string(), &String::from_iter(validity)])
            .env("CLASP_CACHE", "off"),
    )?;
    let pairs = expected.lines().zip(found.lines()).zip(launches(seed));
    let mut valid = 0;
    for ((expected, found), launch) in pairs.filter(|((line, _), _)| *line != INVALID) {
        ensure!(
            found == format!("{expected} {expected}"),
            "{launch:?} must give {expected}\nbut safely and unchecked gives {found}"
        );
        valid += 1;
    }
    Ok(valid)
}

fn output(child: &mut Command) -> Result<String> {
    let output = child.output().context("cannot start a child")?;
    ensure!(
        output.status.success(),
        "{child:?} failed ({}): {:.2000}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// The arguments and the size of a launch of two groups.
#[derive(Debug)]
struct Launch {
    u: u32,
    n: u32,
    group: usize,
}

/// They share the size of a group, since PoCL builds anew for each.
fn launches(seed: u64) -> impl Iterator<Item = Launch> {
    let mut rng = Rng::with_seed(!seed);
    let group = rng.usize(2..=generate::LARGEST_GROUP);
    (0..LAUNCHES).map(move |index| Launch {
        u: rng.u32(..) & if index % 2 == 0 { rng.u32(..) } else { !0 },
        n: rng.u32(..4),
        group,
    })
}

impl Launch {
    fn ids(&self) -> Vec<u32> {
        (0..2 * self.group as u32).collect()
    }
}

pub fn expected_child(seed: u64) -> Result<()> {
    let driver = Driver::new()?;
    let program = driver.build(&kernel(seed), "-cl-opt-disable -w")?;
    for launch in launches(seed) {
        let ids = launch.ids();
        let zeros = Argument::Buffer(vec![0; 4 * ids.len()]);
        let mut arguments = [
            zeros.clone(),
            zeros,
            Argument::Buffer(ids.iter().flat_map(|id| id.to_ne_bytes()).collect()),
            Argument::Value(launch.u.to_ne_bytes().into()),
            Argument::Value(launch.n.to_ne_bytes().into()),
        ];
        let items = Items {
            global: vec![ids.len()],
            local: Some(vec![launch.group]),
            offset: None,
        };
        driver.run(&program, "shape", &mut arguments, &items)?;
        let [out, met] =
            [&arguments[0], &arguments[1]].map(|buffer| Vec::from_iter(buffer.words()));
        let agree = |group: &[u32]| group.iter().all(|&hash| hash == group[0]);
        match met.chunks(launch.group).all(agree) {
            true => println!("{out:?}"),
            false => println!("{INVALID}"),
        }
    }
    Ok(())
}

/// Runs each launch safely. One with a `v` in `validity` also runs unchecked, for the plain text.
pub fn found_child(seed: u64, validity: &str) -> Result<()> {
    // A miscompiled kernel may never end.
    thread::spawn(|| {
        thread::sleep(PATIENCE);
        eprintln!("no end after {PATIENCE:?}");
        process::abort();
    });
    let queue = Queue::new()?;
    let program = Program::from_source(&queue, &kernel(seed))?;
    for (launch, validity) in launches(seed).zip(validity.chars()) {
        let at = queue.upload(&launch.ids())?;
        let grid = Grid::new(at.len()).local(launch.group);
        let run = |is_checked: bool| {
            let (mut out, mut met) = (queue.zeros::<u32>(at.len())?, queue.zeros::<u32>(at.len())?);
            let mut call = (program.kernel("shape")?)
                .arg("out", &mut out)
                .arg("met", &mut met)
                .arg("at", &at)
                .arg("u", launch.u)
                .arg("n", launch.n);
            match is_checked {
                true => call.launch(&queue, grid)?,
                // SAFETY: every index is in bounds, and whole groups meet the barriers.
                false => unsafe { call.launch_unchecked(&queue, grid) }?,
            }
            drop(call);
            queue.download(&out)
        };
        match run(true) {
            Err(Error::Violation(violation)) => println!("{:?}", violation.to_string()),
            safely if validity == 'v' => println!("{:?} {:?}", safely?, run(false)?),
            safely => println!("{:?}", safely?),
        }
    }
    Ok(())
}
