//! The `streaming` example, overlapped and in sequence. Both use pinned memory.

#[path = "../../streaming/gpu.rs"]
mod gpu;

use std::mem::take;

use anyhow::Result;
use clasp::Queue;
use clasp_examples::check;
use futures::executor::block_on;

use crate::harness::{Bench, Comparison, Work};
use gpu::Lane;

const CHUNKS: usize = 32;
const LANES: usize = 4;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (len, rounds) = bench.size((1 << 23, 256), (1 << 18, 4));
    let gpu = &Queue::new()?;
    let lane = || Lane::new(gpu, len, rounds);
    let chunks = || {
        (0..CHUNKS)
            .map(|seed| gpu::random_chunk(gpu, len, seed))
            .collect::<clasp::Result<Vec<_>>>()
    };
    let mut lanes: Vec<_> = (0..LANES).map(|_| lane()).collect::<clasp::Result<_>>()?;
    let (mut only_lane, mut overlapped, mut in_sequence) = (lane()?, chunks()?, chunks()?);

    bench.run(
        Comparison::new(format!("streaming, {CHUNKS} chunks of {} MiB", len >> 18))
            .work(Work::Bytes(CHUNKS * len * 4))
            .time("clasp, overlapped", || {
                overlapped = block_on(gpu::overlapped(&mut lanes, take(&mut overlapped)))?;
                Ok(())
            })
            .time("the same steps in sequence", || {
                Ok(only_lane.in_sequence(&mut in_sequence)?)
            }),
    )?;
    // Both have had the same number of turns.
    overlapped
        .iter()
        .zip(&in_sequence)
        .try_for_each(|(a, b)| check::equal(a, b))
}
