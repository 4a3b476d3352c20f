//! An n-body simulation. The kernel's `Body` struct, with its `float3` fields, is a Rust type too.

mod gpu;

use anyhow::{Context, Result};
use clap::Parser;
use clasp::Queue;
use clasp_examples::{check, in_steps, size};
use gpu::{Body, DT, FLOPS_PER_INTERACTION, Galaxy, SOFTENING};

/// Simulates a cloud of bodies under their own gravity.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 4096, value_parser = size)]
    bodies: usize,
    #[arg(long, default_value_t = 10, value_parser = size)]
    steps: usize,
}

fn main() -> Result<()> {
    let Args { bodies, steps } = Args::parse();
    let gpu = Queue::new()?;
    let mut galaxy = Galaxy::random(&gpu, bodies)?;

    // Orbits are chaotic, so only a single step can be compared.
    let before = gpu.download(&galaxy.bodies)?;
    galaxy.advance(&gpu)?;
    let after = gpu.download(&galaxy.bodies)?;
    for i in check::sample(bodies, 256) {
        let [position, velocity] = advance_on_cpu(&before[i], &before);
        check::close(&after[i].position.to_array(), &position, 1e-6)
            .and(check::close(&after[i].velocity.to_array(), &velocity, 1e-6))
            .with_context(|| format!("in body {i}"))?;
    }

    let time = in_steps(&gpu, "steps", steps, |_| galaxy.advance(&gpu))?;
    let interactions = (bodies as f64).powi(2) * steps as f64 / time.as_secs_f64();
    let flops = interactions * FLOPS_PER_INTERACTION;
    // The first measurement, a tenth of a second's work, also warms the device up.
    let peak = gpu::peak(&gpu, gpu::peak(&gpu, flops / 10.0)? / 10.0)?;
    println!(
        "{steps} steps of {bodies} bodies in {time:.2?} on {}",
        gpu.device().name()
    );
    println!(
        "{:.2} G interactions/s: {:.0}% of the measured peak",
        interactions / 1e9,
        100.0 * flops / peak
    );
    Ok(())
}

/// The body's next position and velocity.
fn advance_on_cpu(body: &Body, bodies: &[Body]) -> [[f64; 3]; 2] {
    let [position, mut velocity] =
        [body.position, body.velocity].map(|v| v.to_array().map(f64::from));
    for other in bodies {
        let d = [0, 1, 2].map(|axis| f64::from(other.position[axis]) - position[axis]);
        let squared = d.iter().map(|d| d * d).sum::<f64>() + f64::from(SOFTENING);
        for axis in 0..3 {
            velocity[axis] += f64::from(DT * other.mass) * d[axis] / squared.powf(1.5);
        }
    }
    [
        [0, 1, 2].map(|axis| position[axis] + f64::from(DT) * velocity[axis]),
        velocity,
    ]
}
