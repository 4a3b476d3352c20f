//! The `blur` example, with its upload and download, against the `image` crate on the host.

#[path = "../../blur/gpu.rs"]
mod gpu;

use std::hint::black_box;

use anyhow::Result;
use clasp::Queue;

use crate::harness::{Bench, Comparison, Work};

const SIGMA: f32 = 4.0;

pub fn run(bench: &mut Bench) -> Result<()> {
    let side = bench.size(4096, 512);
    let gpu = Queue::new()?;
    let picture = gpu::test_card(side, side);
    bench.run(
        Comparison::new(format!("blur, {side} × {side} RGBA, σ = {SIGMA}"))
            .work(Work::Items(f64::from(side * side), "pixels"))
            .time("clasp, with transfers", || {
                black_box(gpu::blur(&gpu, &picture, &gpu::gaussian(SIGMA))?);
                Ok(())
            })
            .time("the image crate, on one core", || {
                black_box(image::imageops::blur(&picture, SIGMA));
                Ok(())
            }),
    )
}
