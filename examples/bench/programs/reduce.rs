//! The `reduce` example against PyTorch.

#[path = "../../reduce/gpu.rs"]
mod gpu;

use anyhow::{Result, ensure};
use clasp::{Queue, Verdict};
use clasp_examples::{check, random};

use super::{PyTorch, repeated, run_with_pytorch};
use crate::harness::{Bench, Comparison, Work};
use gpu::Reduction;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (power, repeats) = bench.size((28, 20), (22, 1));
    let gpu = &Queue::new()?;
    let floats = random::floats(1 << power, 1);
    let values = gpu.upload(&floats)?;
    let mut reduction = Reduction::new(gpu, values.len())?;
    let verdicts = reduction.verdicts(gpu, &values)?;
    ensure!(
        verdicts.iter().all(Verdict::is_proved),
        "not proved: {verdicts:?}"
    );

    let comparison = Comparison::new(format!("reduce, 2^{power} f32"))
        .work(Work::Bytes(4 << power))
        .batch(repeats)
        .self_timed(
            "clasp",
            repeated(gpu, repeats, || Ok(reduction.launch(gpu, &values)?)),
        );
    let pytorch = PyTorch::start(gpu, "sum", 1 << power, repeats);
    run_with_pytorch(bench, comparison, "PyTorch sum", pytorch)?;

    let expected: f64 = floats.into_iter().map(f64::from).sum();
    check::close(
        &gpu.download(&reduction.total)?,
        &[expected],
        1e-5 * expected,
    )
}
