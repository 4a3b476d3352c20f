//! Running sums: two kernels from one file, in one `mod`, sharing one program.

mod gpu;

use clap::Parser;
use clasp::Queue;
use clasp_examples::{check, random, size};
use gpu::scan;

/// Computes the running sums of random integers.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 1 << 22, value_parser = size)]
    len: usize,
}

fn main() -> anyhow::Result<()> {
    let len = Args::parse().len;
    let gpu = Queue::new()?;
    let mut expected = random::words(len, 1);
    let mut values = gpu.upload(&expected)?;
    scan(&gpu, &mut values)?;

    for i in 1..len {
        expected[i] = expected[i].wrapping_add(expected[i - 1]);
    }
    check::equal(&gpu.download(&values)?, &expected)?;

    let time = gpu.time(|| scan(&gpu, &mut values))?;
    println!(
        "scanned {len} integers in {time:.2?} on {}",
        gpu.device().name()
    );
    Ok(())
}
