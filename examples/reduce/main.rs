//! A sum in two passes: one `generic` kernel for three types, with local memory sized by the host.

mod gpu;

use anyhow::Result;
use clap::Parser;
use clasp::Queue;
use clasp_examples::{check, random, size};
use gpu::{Reduction, SumTypes};

/// Sums random numbers of each type.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 1 << 22, value_parser = size)]
    len: usize,
}

fn main() -> Result<()> {
    let len = Args::parse().len;
    let gpu = Queue::new()?;
    println!("{len} values on {}", gpu.device().name());

    let words = random::words(len, 1);
    let expected = words.iter().fold(0, |sum, &word| word.wrapping_add(sum));
    check::equal(&sum(&gpu, &words)?, &[expected])?;

    let floats = random::floats(len, 2);
    let doubles: Vec<f64> = floats.iter().copied().map(f64::from).collect();
    let expected: f64 = doubles.iter().sum();
    check::close(&sum(&gpu, &floats)?, &[expected], 1e-5 * expected)?;
    if gpu.device().info().supports("cl_khr_fp64") {
        check::close(&sum(&gpu, &doubles)?, &[expected], 1e-10 * expected)?;
    }
    Ok(())
}

fn sum<T: SumTypes>(gpu: &Queue, values: &[T]) -> Result<Vec<T>> {
    let bytes = size_of_val(values);
    let values = gpu.upload(values)?;
    let mut reduction = Reduction::new(gpu, values.len())?;
    let [first, second] = reduction.verdicts(gpu, &values)?;
    reduction.launch(gpu, &values)?;
    let time = gpu.time(|| reduction.launch(gpu, &values))?;

    let (name, rate) = (
        std::any::type_name::<T>(),
        bytes as f64 / time.as_secs_f64() / 1e9,
    );
    println!("{name}: {first}, {second}; {time:.2?}, {rate:.1} GB/s");
    Ok(gpu.download(&reduction.total)?)
}
