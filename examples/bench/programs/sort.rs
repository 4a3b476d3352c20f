//! The `sort` example, with and without its guards, against PyTorch.

#[path = "../../sort/gpu.rs"]
mod gpu;

use std::time::Instant;

use anyhow::Result;
use clasp::{Grid, Queue};
use clasp_examples::{check, random};

use super::{PyTorch, run_with_pytorch, scan};
use crate::harness::{Bench, Comparison, Work};
use gpu::kernels::Scatter;

type Launch = fn(Scatter, &Queue, Grid) -> clasp::Result<()>;

pub fn run(bench: &mut Bench) -> Result<()> {
    let power = bench.size(26, 20);
    let gpu = &Queue::new()?;
    let mut words = random::words(1 << power, 1);
    let unsorted = &gpu.upload(&words)?;
    words.sort_unstable();

    let contender = |launch: Launch| -> Result<_> {
        let (mut keys, mut spare) = (gpu.duplicate(unsorted)?, gpu.zeros(unsorted.len())?);
        gpu::sort(gpu, &mut keys, &mut spare, |scatter, grid| {
            launch(scatter, gpu, grid)
        })?;
        check::equal(&gpu.download(&keys)?, &words)?;
        // Sorted keys would scatter faster, so each turn starts from a fresh copy.
        Ok(move || {
            gpu.copy(unsorted, &mut keys)?;
            gpu.finish()?;
            let start = Instant::now();
            gpu::sort(gpu, &mut keys, &mut spare, |scatter, grid| {
                launch(scatter, gpu, grid)
            })?;
            gpu.finish()?;
            Ok(start.elapsed())
        })
    };
    let safe = contender(|mut scatter, gpu, grid| scatter.launch(gpu, grid))?;
    // SAFETY: the safe contender has just sorted these same keys, and its guards found no fault.
    let unchecked =
        contender(|mut scatter, gpu, grid| unsafe { scatter.launch_unchecked(gpu, grid) })?;

    let comparison = Comparison::new(format!("sort, 2^{power} 32-bit keys"))
        .work(Work::Items(words.len() as f64, "keys"))
        .self_timed("clasp", safe)
        .self_timed("clasp, unchecked", unchecked);
    let pytorch = PyTorch::start(gpu, "sort", 1 << power, 1);
    run_with_pytorch(
        bench,
        comparison,
        "PyTorch sort, which also gives indices",
        pytorch,
    )
}
