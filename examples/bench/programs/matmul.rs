//! The `matmul` example against CLBlast and cuBLAS.

#[path = "../../matmul/gpu.rs"]
pub mod gpu;

use std::process::Command;

use anyhow::Result;
use clasp::Queue;
use clasp_examples::{check, random};

use super::clblast::ClBlast;
use super::repeated;
use crate::harness::{Bench, Comparison, Peer, Work};
use gpu::{Matrix, Tiling};

pub fn run(bench: &mut Bench) -> Result<()> {
    let (n, repeats) = bench.size((4096, 5), (512, 1));
    let gpu = &Queue::new()?;
    let random = |seed| Matrix::upload(gpu, &random::floats(n * n, seed), n);
    let (a, b) = (&random(1)?, &random(2)?);
    let (mut ours, mut theirs) = (Matrix::zeros(gpu, n, n)?, Matrix::zeros(gpu, n, n)?);
    let tiling = Tiling::tune(gpu, a, b, &mut ours)?;

    let multiply = || {
        Ok(tiling
            .launcher(a, b, &mut ours)
            .launch(gpu, tiling.grid(a, b))?)
    };
    let mut comparison = Comparison::new(format!("matmul, {n} × {n} f32"))
        .work(Work::Flops(2.0 * (n as f64).powi(3)))
        .batch(repeats)
        .self_timed("clasp", repeated(gpu, repeats, multiply));
    let clblast = bench.peer("CLBlast", ClBlast::load());
    if let Some(clblast) = &clblast {
        let multiply = || clblast.multiply(gpu, a, b, &mut theirs);
        comparison = comparison.self_timed("CLBlast", repeated(gpu, repeats, multiply));
    }
    let mut python = Command::new("python3");
    python.args(["-c", include_str!("pytorch.py"), gpu.device().name()]);
    python.args([n, repeats].map(|number| number.to_string()));
    if let Some(mut pytorch) = bench.peer("PyTorch", Peer::start(&mut python, "")) {
        comparison = comparison.self_timed("cuBLAS, through PyTorch", move || pytorch.time(""));
    }
    bench.run(comparison)?;

    for row in check::sample(n, 16).filter(|_| clblast.is_some()) {
        let expected = Vec::from_iter(theirs.download_row(gpu, row)?.into_iter().map(f64::from));
        check::close(&ours.download_row(gpu, row)?, &expected, 1e-5 * n as f64)?;
    }
    Ok(())
}
