//! One implicit step of the heat equation on a square plate, solved by conjugate gradients.
//!
//! The dot products stay on the device, so the host waits only when it looks at the residual.

use anyhow::{Result, bail, ensure};
use clap::Parser;
use clasp::{Buffer, Queue, Slice, kernel};
use clasp_algorithms::{define_map, dot, dot_on_device};
use clasp_examples::{random, size};

/// The time step, in units of the time that heat takes to cross a cell.
#[clasp::shared]
const STEP: f32 = 25.0;

/// The solver stops once the residual's norm is this share of the right-hand side's.
const TOLERANCE: f32 = 1e-5;
const ITERATIONS_PER_LOOK: usize = 10;
const MOST_ITERATIONS: usize = 1000;

#[kernel {
    // y = (1 - STEP ∇²) x, with a cold edge around the plate.
    kernel void apply(global const float *x, global float *y) {
        size_t column = get_global_id(0), row = get_global_id(1), side = get_global_size(0);
        size_t i = row * side + column;
        float around = 0;
        if (column > 0) around += x[i - 1];
        if (column + 1 < side) around += x[i + 1];
        if (row > 0) around += x[i - side];
        if (row + 1 < side) around += x[i + side];
        y[i] = x[i] + STEP * (4 * x[i] - around);
    }
}]
#[kernel(import(STEP))]
struct Apply;

// A residual of exactly zero makes both quotients 0 / 0.
define_map! {
    fn descend(rr: &Scalar<f32>, pq: &Scalar<f32>, p: &Slice<f32>, q: &Slice<f32>, x: &mut Slice<f32>, r: &mut Slice<f32>) {
        float alpha = pq > 0 ? rr / pq : 0;
        x += alpha * p;
        r -= alpha * q;
    }
}

define_map! {
    fn turn(rr: &Scalar<f32>, last_rr: &Scalar<f32>, r: &Slice<f32>, p: &mut Slice<f32>) {
        p = r + (last_rr > 0 ? rr / last_rr : 0) * p;
    }
}

/// Lets a plate of random temperatures cool for one long step.
#[derive(Parser)]
struct Args {
    /// The cells along each side
    #[arg(long, default_value_t = 512, value_parser = size)]
    side: usize,
}

fn main() -> Result<()> {
    let side = Args::parse().side;
    let gpu = Queue::new()?;
    // This is where a plate that is too large is refused.
    let mut b = gpu.scratch(side.saturating_mul(side))?;
    let before = random::floats(b.len(), 1);
    gpu.write(&mut b, &before)?;

    let (x, iterations) = solve(&gpu, side, &b)?;
    let error = relative_residual(side, &gpu.download(&x)?, &before);
    // Rounding keeps the true residual a little above the one that the solver tracks.
    ensure!(error < 1e-4, "the residual on the CPU is {error:.1e}");
    let device = gpu.device().name();
    println!(
        "{side} × {side} cells on {device}: converged in {iterations} iterations, to {error:.1e}"
    );
    Ok(())
}

fn solve(gpu: &Queue, side: usize, b: &Slice<f32>) -> Result<(Buffer<f32>, usize)> {
    let (mut x, mut q) = (gpu.zeros(b.len())?, gpu.scratch(b.len())?);
    let (mut r, mut p) = (gpu.duplicate(b)?, gpu.duplicate(b)?);
    let goal = TOLERANCE * TOLERANCE * dot(gpu, b, b)?;
    let mut rr = dot_on_device(gpu, &r, &r)?;
    for iteration in 1..=MOST_ITERATIONS {
        Apply { x: &p, y: &mut q }.launch(gpu, [side, side])?;
        descend(
            gpu,
            &rr,
            &dot_on_device(gpu, &p, &q)?,
            &p,
            &q,
            &mut x,
            &mut r,
        )?;
        let last_rr = std::mem::replace(&mut rr, dot_on_device(gpu, &r, &r)?);
        if iteration % ITERATIONS_PER_LOOK == 0 && rr.read(gpu)? <= goal {
            return Ok((x, iteration));
        }
        turn(gpu, &rr, &last_rr, &r, &mut p)?;
    }
    bail!("the solver did not converge in {MOST_ITERATIONS} iterations")
}

fn relative_residual(side: usize, x: &[f32], b: &[f32]) -> f64 {
    let at = |row: usize, column: usize| match row < side && column < side {
        true => f64::from(x[row * side + column]),
        false => 0.0,
    };
    let (mut error, mut norm) = (0.0, 0.0);
    for (i, b) in b.iter().copied().map(f64::from).enumerate() {
        let (row, column) = (i / side, i % side);
        let sideways = at(row, column.wrapping_sub(1)) + at(row, column + 1);
        let around = sideways + at(row.wrapping_sub(1), column) + at(row + 1, column);
        let applied = at(row, column) + f64::from(STEP) * (4.0 * at(row, column) - around);
        (error, norm) = (error + (applied - b).powi(2), norm + b * b);
    }
    (error / norm).sqrt()
}
