//! A radix sort. Its scatter writes where the data says, so clasp guards those writes and no others.

mod gpu;
#[path = "../scan/gpu.rs"]
mod scan;

use clap::Parser;
use clasp::Queue;
use clasp_examples::{check, random, size};
use gpu::sort;

/// Sorts random 32-bit keys.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 1 << 20, value_parser = size)]
    len: usize,
}

fn main() -> anyhow::Result<()> {
    let len = Args::parse().len;
    let gpu = Queue::new()?;
    let unsorted = random::words(len, 1);
    let (mut keys, mut spare) = (gpu.upload(&unsorted)?, gpu.zeros(len)?);
    sort(&gpu, &mut keys, &mut spare, |mut scatter, grid| {
        if scatter.shift == 0 {
            println!("scatter: {}", scatter.verdict(&gpu, grid)?);
        }
        scatter.launch(&gpu, grid)
    })?;

    let mut expected = unsorted.clone();
    expected.sort_unstable();
    // Had a guard dropped a write, this download would say which.
    check::equal(&gpu.download(&keys)?, &expected)?;

    gpu.write(&mut keys, &unsorted)?;
    let time = gpu.time(|| {
        sort(&gpu, &mut keys, &mut spare, |mut scatter, grid| {
            scatter.launch(&gpu, grid)
        })
    })?;
    println!("sorted {len} keys in {time:.2?} on {}", gpu.device().name());
    Ok(())
}
