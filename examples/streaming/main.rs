//! Upload, compute and download overlapped, by futures that one thread drives on any executor.

mod gpu;

use std::time::Instant;

use anyhow::{Context, Result};
use clap::Parser;
use clasp::Queue;
use clasp_examples::{check, random, size};
use futures::executor::block_on;
use gpu::Lane;

/// Streams chunks through a hash function, first in sequence and then overlapped.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 16, value_parser = size)]
    chunks: usize,
    /// The 32-bit words in each chunk
    #[arg(long, default_value_t = 1 << 20, value_parser = size)]
    len: usize,
    /// The rounds of hashing for each word
    #[arg(long, default_value_t = 32)]
    rounds: u32,
    /// The chunks in flight at once
    #[arg(long, default_value_t = 4, value_parser = size)]
    lanes: usize,
}

fn main() -> Result<()> {
    let Args {
        chunks,
        len,
        rounds,
        lanes,
    } = Args::parse();
    let gpu = Queue::new()?;
    let mut lanes: Vec<_> = (0..lanes)
        .map(|_| Lane::new(&gpu, len, rounds))
        .collect::<Result<_, _>>()?;
    let mut chunks: Vec<_> = (0..chunks)
        .map(|seed| gpu::random_chunk(&gpu, len, seed))
        .collect::<Result<_, _>>()?;
    // Keeps the kernel's build out of the timings.
    lanes[0].in_sequence(&mut [gpu.pinned(len)?])?;

    let start = Instant::now();
    lanes[0].in_sequence(&mut chunks)?;
    let in_sequence = start.elapsed();
    let chunks = block_on(gpu::overlapped(&mut lanes, chunks))?;
    let overlapped = start.elapsed() - in_sequence;

    for (seed, chunk) in chunks.iter().enumerate() {
        let words = random::words(len, seed as u64);
        let twice = |word| scramble_on_cpu(scramble_on_cpu(word, rounds), rounds);
        let (found, expected): (Vec<_>, Vec<_>) = check::sample(len, 4096)
            .map(|i| (chunk[i], twice(words[i])))
            .unzip();
        check::equal(&found, &expected)
            .with_context(|| format!("in the sample of chunk {seed}"))?;
    }
    let gain = in_sequence.div_duration_f64(overlapped);
    println!("{} chunks on {}", chunks.len(), gpu.device().name());
    println!("in sequence {in_sequence:.2?}, overlapped {overlapped:.2?}: {gain:.2}×");
    Ok(())
}

fn scramble_on_cpu(word: u32, rounds: u32) -> u32 {
    (0..rounds).fold(word, |word, i| {
        (word ^ (word >> gpu::SHIFT))
            .wrapping_mul(gpu::FACTOR)
            .wrapping_add(i)
    })
}
