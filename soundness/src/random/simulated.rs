//! The child under Oclgrind: runs each launch as written and through clasp, and says what it saw.

use anyhow::Result;
use clasp::{Program, Queue};

use super::inputs::{ITEMS, OUT};
use super::judge;
use super::trial::{Outcome, Trial};
use crate::as_written::Driver;

const LAUNCHES: usize = 80;

pub fn child(first: u64, kernels: u64) -> Result<()> {
    let (queue, driver) = (Queue::new()?, Driver::new()?);
    for seed in first..first + kernels {
        if let Err(error) = try_kernel(&queue, &driver, seed) {
            let error = format!("{error:#}").replace('\n', " ");
            eprintln!("{}seed {seed}: {error}", judge::FAILED);
        }
    }
    Ok(())
}

/// Runs a kernel out of bounds, and claims that it was proved.
pub fn bad_child() -> Result<()> {
    let queue = Queue::new()?;
    let source = "__kernel void bad(__global int *out) { out[1 << 20] = 1; }";
    let (program, mut out) = (
        Program::from_source(&queue, source)?,
        queue.zeros::<i32>(1)?,
    );
    eprintln!(
        "{}the bad kernel\n{}",
        judge::AS_WRITTEN,
        judge::THROUGH_CLASP
    );
    let mut call = program.kernel("bad")?.arg("out", &mut out);
    // SAFETY: this runs under Oclgrind, which reports the write and drops it.
    unsafe { call.launch_unchecked(&queue, 1) }?;
    let _ = queue.finish();
    eprintln!("{}{:?}", judge::OUTCOME, Outcome::Proved);
    Ok(())
}

fn try_kernel(queue: &Queue, driver: &Driver, seed: u64) -> Result<()> {
    let Some(trial) = Trial::new(queue, seed, 0)? else {
        return Ok(());
    };
    let kernel = &trial.kernel;
    let as_written = kernel.build_as_written(driver)?;
    for inputs in trial.plan(LAUNCHES)? {
        eprintln!("{}seed {seed}, {inputs:?}", judge::AS_WRITTEN);
        let expected = inputs.run_as_written(kernel, driver, &as_written)?;
        eprintln!("{}", judge::THROUGH_CLASP);
        let seen = trial.launch(&inputs)?;
        let differs = [OUT, ITEMS].map(|buffer| &seen.views[buffer]) != expected.each_ref();
        let remarks = [
            (seen.is_excused, judge::EXCUSED),
            (inputs.is_skewed(kernel), judge::SKEWED),
            (!seen.spilled.is_empty(), judge::SPILLS),
            (differs, judge::DIFFERS),
            (true, &seen.error),
        ];
        let remarks = Vec::from_iter(
            remarks
                .iter()
                .filter_map(|(holds, remark)| holds.then_some(*remark)),
        );
        eprintln!(
            "{}{:?}; {}",
            judge::OUTCOME,
            seen.outcome,
            remarks.join("; ")
        );
    }
    Ok(())
}
