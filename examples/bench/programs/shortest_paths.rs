//! The `shortest_paths` example against the `floyd` example, with its launch for each node.

#[path = "../../shortest_paths/gpu.rs"]
mod gpu;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clasp::{Queue, Slice, Verdict, kernel};
use clasp_examples::{check, random};

use crate::harness::{Bench, Comparison, Work};

#[kernel(path = "floyd/floyd.cl")]
struct Floyd;

pub fn run(bench: &mut Bench) -> Result<()> {
    let n = bench.size(4096, 512);
    let tiles = n / gpu::TILE;
    let gpu = &Queue::new()?;
    let weight = |(i, word)| {
        if i / n == i % n {
            0
        } else {
            1 + word % 100_000
        }
    };
    let weights = random::words(n * n, 1).into_iter().enumerate().map(weight);
    let edges = gpu.upload::<u32>(&Vec::from_iter(weights))?;
    let (mut tiled, mut plain) = (gpu.zeros(n * n)?, gpu.zeros(n * n)?);
    let verdicts = {
        let mut quads = tiled.cast_mut()?;
        gpu::verdicts(gpu, &mut quads, tiles, tiles - 1)?
    };
    ensure!(
        verdicts.iter().all(Verdict::is_proved),
        "not proved: {verdicts:?}"
    );

    let time = |distances: &mut Slice<u32>,
                solve: &dyn Fn(&mut Slice<u32>) -> clasp::Result<()>|
     -> Result<Duration> {
        gpu.copy(&edges, distances)?;
        gpu.finish()?;
        let start = Instant::now();
        solve(distances)?;
        gpu.finish()?;
        Ok(start.elapsed())
    };
    let by_tiles = |distances: &mut Slice<u32>| {
        let mut quads = distances.cast_mut()?;
        (0..tiles).try_for_each(|pivot| gpu::round(gpu, &mut quads, tiles, pivot))
    };
    let by_nodes = |distances: &mut Slice<u32>| {
        (0..n as i32).try_for_each(|k| {
            Floyd {
                distances,
                n: n as i32,
                k,
            }
            .launch(gpu, [n, n])
        })
    };
    bench.run(
        Comparison::new(format!("shortest_paths, {n} nodes"))
            .work(Work::Items((n as f64).powi(3), "relaxations"))
            .self_timed("clasp", || time(&mut tiled, &by_tiles))
            .self_timed("one plain launch per node", || time(&mut plain, &by_nodes)),
    )?;
    check::equal(&gpu.download(&tiled)?, &gpu.download(&plain)?)
}
