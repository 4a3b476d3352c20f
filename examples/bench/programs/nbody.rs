//! The `nbody` example against the time that its arithmetic would take at the device's peak.

#[path = "../../nbody/gpu.rs"]
mod gpu;

use std::time::Duration;

use anyhow::Result;
use clasp::Queue;

use crate::harness::{Bench, Comparison, Work};
use gpu::{FLOPS_PER_INTERACTION, Galaxy};

pub fn run(bench: &mut Bench) -> Result<()> {
    let bodies = bench.size(1 << 18, 1 << 13);
    let gpu = &Queue::new()?;
    let mut galaxy = Galaxy::random(gpu, bodies)?;
    let interactions = (bodies as f64).powi(2);
    let flops = interactions * FLOPS_PER_INTERACTION;
    bench.run(
        Comparison::new(format!("nbody, {bodies} bodies"))
            .work(Work::Items(interactions, "interactions"))
            .self_timed("clasp", || Ok(gpu.time(|| galaxy.advance(gpu))?))
            .self_timed(
                &format!("measured peak, at {FLOPS_PER_INTERACTION} FLOP each"),
                || Ok(Duration::try_from_secs_f64(flops / gpu::peak(gpu, flops)?)?),
            ),
    )
}
