//! Seeded random kernels with and without races, judged by Oclgrind's race detector.
//!
//! A child under Oclgrind runs each launch as written, and then asks clasp about it. A launch in
//! which Oclgrind sees no race must not be refused, and one in which it does must not be proved.

mod generate;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use clasp::{Error, Program, Queue, ViolationKind};
use fastrand::Rng;
use rayon::prelude::*;

use crate::as_written::Driver;
use crate::launch::{Argument, Items};
use crate::oclgrind::{self, has_bad_access, has_divergence, has_race};
use generate::LENGTH;
pub use generate::kernel;

/// The command that tries some kernels under Oclgrind.
pub const CHILD: &str = "races-child";

const KERNELS_PER_CHILD: u64 = 4;
const LAUNCHES_PER_KERNEL: usize = 12;

/// What a child prints before a launch as written, and before what clasp says of it.
const LAUNCH: &str = "@launch ";
const SAID: &str = "@said ";

const ABSENT: &str = "proved absent";
const OPEN: &str = "left open";
const REFUSED: &str = "refused";

pub fn run(first: u64, kernels: u64) -> Result<()> {
    let end = first + kernels;
    let starts: Vec<_> = (first..end).step_by(KERNELS_PER_CHILD as usize).collect();
    let judged = starts
        .par_iter()
        .map(|&start| judge(start, KERNELS_PER_CHILD.min(end - start)));
    let mut tally = BTreeMap::new();
    for outcome in judged.collect::<Result<Vec<_>>>()?.concat() {
        *tally.entry(outcome).or_insert(0) += 1;
    }
    println!("{kernels} kernels from seed {first}:");
    for ((is_racy, said), count) in &tally {
        println!(
            "{count:8} {} {said}",
            if *is_racy { "racy," } else { "race-free," }
        );
    }
    ensure!(
        !tally.keys().any(|outcome| is_wrong(*outcome)),
        "clasp and Oclgrind disagree; `show-races SEED` prints a kernel"
    );
    ensure!(
        tally.contains_key(&(true, REFUSED)) && tally.contains_key(&(false, ABSENT)),
        "these launches are too few to show anything"
    );
    Ok(())
}

/// Whether Oclgrind saw a race in a launch, and what clasp said.
type Outcome = (bool, &'static str);

fn is_wrong(outcome: Outcome) -> bool {
    outcome == (true, ABSENT) || outcome == (false, REFUSED)
}

fn judge(first: u64, kernels: u64) -> Result<Vec<Outcome>> {
    let output = oclgrind::command_with(&["--data-races"])?
        .args([CHILD, &first.to_string(), &kernels.to_string()])
        .output()
        .context("cannot start oclgrind")?;
    let log = String::from_utf8_lossy(&output.stderr);
    let ending = Vec::from_iter(log.lines().rev().take(10));
    ensure!(
        output.status.success(),
        "a child from seed {first} failed: {ending:#?}"
    );
    let mut outcomes = Vec::new();
    for launch in log.split(LAUNCH).skip(1) {
        let (description, rest) = launch.split_once('\n').context("a cut log")?;
        let (reports, said) = rest.split_once(SAID).context("a cut log")?;
        ensure!(
            !has_bad_access(reports) && !has_divergence(reports),
            "{description} is not valid:\n{reports}"
        );
        let kind = [ABSENT, OPEN, REFUSED]
            .into_iter()
            .find(|kind| said.starts_with(kind));
        let outcome = (has_race(reports), kind.context("a cut log")?);
        if is_wrong(outcome) {
            let report = Vec::from_iter(reports.lines().take(14)).join("\n");
            println!("{description}\nclasp: {said}Oclgrind: {report}\n");
        }
        outcomes.push(outcome);
    }
    Ok(outcomes)
}

/// The numbers of one launch.
#[derive(Debug)]
struct Numbers {
    items: Items,
    scalars: [i32; 3],
    /// Whether `z` is `y`.
    is_aliased: bool,
}

impl Numbers {
    fn new(rng: &mut Rng) -> Self {
        let local = [
            [8, 1],
            [8, 1],
            [4, 1],
            [6, 1],
            [2, 2],
            [4, 2],
            [1, 1],
            [16, 1],
        ][rng.usize(..8)];
        let groups = [[1, 1], [1, 1], [2, 1], [3, 1], [2, 2]][rng.usize(..5)];
        Self {
            items: Items {
                global: vec![local[0] * groups[0], local[1] * groups[1]],
                local: Some(local.into()),
                offset: None,
            },
            scalars: [rng.i32(0..6), 1 << rng.u8(..4), rng.i32(0..24)],
            is_aliased: rng.u8(..5) == 0,
        }
    }
}

pub fn child(first: u64, kernels: u64) -> Result<()> {
    let (driver, queue) = (Driver::new()?, Queue::new()?);
    for seed in first..first + kernels {
        let (source, mut rng) = (kernel(seed), Rng::with_seed(!seed));
        let written = driver.build(&source, "-cl-opt-disable")?;
        let program = Program::from_source(&queue, &source)?;
        for _ in 0..LAUNCHES_PER_KERNEL {
            let numbers = Numbers::new(&mut rng);
            eprintln!("{LAUNCH}seed {seed}, {numbers:?}");
            let mut data = |words| Argument::Buffer((0..4 * words).map(|_| rng.u8(..)).collect());
            let mut arguments = vec![data(64), data(LENGTH), data(LENGTH), data(64)];
            if numbers.is_aliased {
                arguments[2] = Argument::Alias(1);
            }
            arguments.extend(
                numbers
                    .scalars
                    .map(|it| Argument::Value(it.to_ne_bytes().into())),
            );
            driver.run(&written, "races", &mut arguments, &numbers.items)?;
            eprintln!("{SAID}{}", ask(&queue, &program, &numbers)?);
        }
    }
    Ok(())
}

/// What clasp says of a launch. `verdict` has the errors of `launch`, and runs nothing.
fn ask(queue: &Queue, program: &Program, numbers: &Numbers) -> Result<String> {
    let (x, mut sums) = (queue.zeros::<i32>(64)?, queue.zeros::<i32>(64)?);
    let (mut y, mut z) = (queue.zeros::<i32>(LENGTH)?, queue.zeros::<i32>(LENGTH)?);
    let [mut y, mut same] = y.alias_mut();
    let [a, b, n] = numbers.scalars;
    let call = (program.kernel("races")?.arg("x", &x).arg("y", &mut *y))
        .arg(
            "z",
            if numbers.is_aliased {
                &mut *same
            } else {
                &mut *z
            },
        )
        .arg("sums", &mut sums)
        .arg("a", a)
        .arg("b", b)
        .arg("n", n);
    let (grid, races) = (
        numbers.items.grid(),
        call.races(queue, numbers.items.grid())?,
    );
    match call.verdict(queue, grid) {
        Err(Error::Violation(race)) if race.kind() == ViolationKind::Race => {
            ensure!(!races.is_absent(), "a race that was proved absent: {race}");
            Ok(format!("{REFUSED}: {race}"))
        }
        Err(error) => Err(error.into()),
        Ok(_) if races.is_absent() => Ok(ABSENT.to_owned()),
        Ok(_) => Ok(format!("{OPEN}: {races}")),
    }
}
