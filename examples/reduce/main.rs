//! How a sum is written by hand: a tree in local memory, run again on its own results.
//!
//! One `generic` kernel serves two types. For real work, `clasp_algorithms::sum` is faster.

use anyhow::Result;
use clap::Parser;
use clasp::{Grid, Local, Queue, kernel};
use clasp_examples::{check, random, size};

#[kernel {
    // Each group sums its values into one element of `sums`. Its size is a power of two.
    kernel void sum(ulong n, global const T *values, global T *sums, local T *partial) {
        size_t i = get_global_id(0), item = get_local_id(0);
        partial[item] = i < n ? values[i] : 0;
        for (size_t width = get_local_size(0) / 2; width > 0; width /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (item < width) partial[item] += partial[item + width];
        }
        if (item == 0) sums[get_group_id(0)] = partial[0];
    }
}]
#[kernel(generic(T = [f32, u32]))]
struct Sum<T>;

const GROUP: usize = 32;

/// Sums random numbers of each type.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 1 << 22, value_parser = size)]
    len: usize,
}

fn main() -> Result<()> {
    let len = Args::parse().len;
    let gpu = Queue::new()?;

    let words = random::words(len, 1);
    let expected = words.iter().fold(0, |sum, &word| word.wrapping_add(sum));
    check::equal(&sum(&gpu, &words)?, &[expected])?;

    let floats = random::floats(len, 2);
    let expected: f64 = floats.iter().copied().map(f64::from).sum();
    check::close(&sum(&gpu, &floats)?, &[expected], 1e-5 * expected)?;
    println!("summed {len} values on {}", gpu.device().name());
    Ok(())
}

fn sum<T: SumTypes>(gpu: &Queue, values: &[T]) -> Result<Vec<T>> {
    let mut values = gpu.upload(values)?;
    while values.len() > 1 {
        let mut sums = gpu.zeros(values.len().div_ceil(GROUP))?;
        let grid = Grid::new(values.len()).local(GROUP).round_up();
        let mut pass = Sum {
            n: values.len() as u64,
            values: &values,
            sums: &mut sums,
            partial: Local::new(GROUP),
        };
        println!("{} values: {}", pass.n, pass.verdict(gpu, grid)?);
        pass.launch(gpu, grid)?;
        values = sums;
    }
    Ok(gpu.download(&values)?)
}
