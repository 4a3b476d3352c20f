//! The example programs beside libraries that do the same jobs. Each compiles its example's own `gpu.rs`.

pub mod blur;
mod clblast;
pub mod matmul;
pub mod nbody;
mod pytorch;
pub mod reduce;
pub mod scan;
pub mod shortest_paths;
pub mod sort;
pub mod streaming;

use std::time::{Duration, Instant};

use anyhow::Result;
use clasp::Queue;

use crate::harness::{Bench, Comparison};
use pytorch::PyTorch;

/// A contender that enqueues a job `repeats` times and waits. As in pytorch.py, an untimed job goes
/// first, so that nobody pays for taking the device over from another process.
fn repeated<'a>(
    gpu: &'a Queue,
    repeats: usize,
    mut job: impl FnMut() -> Result<()> + 'a,
) -> impl FnMut() -> Result<Duration> + 'a {
    move || {
        job()?;
        gpu.finish()?;
        let start = Instant::now();
        (0..repeats).try_for_each(|_| job())?;
        gpu.finish()?;
        Ok(start.elapsed())
    }
}

/// Runs `comparison`, with PyTorch as its last contender if it is present.
fn run_with_pytorch(
    bench: &mut Bench,
    comparison: Comparison,
    name: &str,
    started: Result<PyTorch>,
) -> Result<()> {
    match bench.peer("PyTorch", started) {
        Some(mut pytorch) => bench.run(comparison.self_timed(name, move || pytorch.time())),
        None => bench.run(comparison),
    }
}
