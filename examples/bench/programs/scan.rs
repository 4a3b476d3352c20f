//! The `scan` example against PyTorch.

#[path = "../../scan/gpu.rs"]
mod gpu;

use anyhow::Result;
use clasp::Queue;
use clasp_examples::{check, random};

use super::{PyTorch, repeated, run_with_pytorch};
use crate::harness::{Bench, Comparison, Work};
pub use gpu::{scan, tiles};

pub fn run(bench: &mut Bench) -> Result<()> {
    let (power, repeats) = bench.size((28, 10), (22, 1));
    let gpu = &Queue::new()?;
    let mut words = random::words(1 << power, 1);
    let mut values = gpu.upload(&words)?;
    scan(gpu, &mut values)?;
    for i in 1..words.len() {
        words[i] = words[i].wrapping_add(words[i - 1]);
    }
    check::equal(&gpu.download(&values)?, &words)?;

    let comparison = Comparison::new(format!("scan, 2^{power} 32-bit integers"))
        .work(Work::Items(words.len() as f64, "values"))
        .batch(repeats)
        .self_timed(
            "clasp",
            repeated(gpu, repeats, || Ok(scan(gpu, &mut values)?)),
        );
    let pytorch = PyTorch::start(gpu, "cumsum", 1 << power, repeats);
    run_with_pytorch(bench, comparison, "PyTorch cumsum", pytorch)
}
