//! The example programs beside libraries that do the same jobs. Each compiles its example's own `gpu.rs`.

pub mod blur;
mod clblast;
pub mod matmul;
pub mod nbody;
pub mod shortest_paths;
pub mod streaming;

use std::time::{Duration, Instant};

use anyhow::Result;
use clasp::Queue;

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
