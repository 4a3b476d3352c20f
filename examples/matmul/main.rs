//! A tiled matrix product: `specialize` makes the tile a launcher field, and `tune` chooses it.

mod gpu;

use anyhow::Context;
use clap::Parser;
use clasp::Queue;
use clasp_examples::{check, progress, random, size};
use gpu::{Matrix, Tiling};

/// Multiplies a random m × k matrix by a k × n one.
#[derive(Parser)]
struct Args {
    #[arg(short, default_value_t = 512, value_parser = size)]
    m: usize,
    #[arg(short, default_value_t = 512, value_parser = size)]
    k: usize,
    #[arg(short, default_value_t = 512, value_parser = size)]
    n: usize,
}

fn main() -> anyhow::Result<()> {
    let Args { m, k, n } = Args::parse();
    let gpu = Queue::new()?;
    let mut c = Matrix::zeros(&gpu, m, n)?;
    let (a_values, b_values) = (random::floats(m * k, 1), random::floats(k * n, 2));
    let (a, b) = (
        Matrix::upload(&gpu, &a_values, k)?,
        Matrix::upload(&gpu, &b_values, n)?,
    );

    let tiling = Tiling::tune(&gpu, &a, &b, &mut c)?;
    // Tuning left a product behind, which must not pass for the winner's.
    gpu.fill(&mut c.quads, [f32::NAN; 4].into())?;
    let (mut matmul, grid) = (tiling.launcher(&a, &b, &mut c), tiling.grid(&a, &b));
    println!(
        "{tiling:?} on {}: {}",
        gpu.device().name(),
        matmul.verdict(&gpu, grid)?
    );
    matmul.launch(&gpu, grid)?;
    let time = gpu.time(|| matmul.launch(&gpu, grid))?;

    let rows = check::sample(m, 256);
    for row in progress("check", rows.len()).wrap_iter(rows) {
        let expected = row_on_cpu(&a_values[row * k..][..k], &b_values, n);
        check::close(&c.download_row(&gpu, row)?, &expected, 1e-5 * k as f64)
            .with_context(|| format!("in row {row}"))?;
    }
    let gflops = 2.0 * (m * k * n) as f64 / time.as_secs_f64() / 1e9;
    println!("{m} × {k} × {n} in {time:.2?}: {gflops:.1} GFLOP/s");
    Ok(())
}

fn row_on_cpu(a_row: &[f32], b: &[f32], n: usize) -> Vec<f64> {
    let mut sums = vec![0.0; n];
    for (&factor, b_row) in a_row.iter().zip(b.chunks(n)) {
        for (sum, &value) in sums.iter_mut().zip(b_row) {
            *sum += f64::from(factor) * f64::from(value);
        }
    }
    sums
}
