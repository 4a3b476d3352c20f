//! Adds two matrices with a kernel from a file, whose inputs lack `const`.
//!
//! In C, matrices on the stack overflow it from 359 × 359, and CRLF line ends spoil the file's
//! length. Here the data lives on the heap, and the file is read and embedded at compile time.

use clap::Parser;
use clasp::{Queue, kernel};
use clasp_examples::{check, random, size};

#[kernel(path = "add_matrix/add_matrix.cl", read_only(a, b))]
struct AddMatrix;

/// Adds two random matrices.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 1000, value_parser = size)]
    rows: usize,
    #[arg(long, default_value_t = 1000, value_parser = size)]
    columns: usize,
}

fn main() -> anyhow::Result<()> {
    let Args { rows, columns } = Args::parse();
    let gpu = Queue::new()?;
    let mut sum = gpu.zeros(rows * columns)?;
    let [a, b] = [1, 2].map(|seed| random::floats(rows * columns, seed));
    let (a_on_gpu, b_on_gpu) = (gpu.upload(&a)?, gpu.upload(&b)?);
    AddMatrix {
        a: &a_on_gpu,
        b: &b_on_gpu,
        sum: &mut sum,
        columns: columns as i32,
    }
    .launch(&gpu, [columns, rows])?;

    let expected: Vec<f32> = a.iter().zip(&b).map(|(a, b)| a + b).collect();
    check::equal(&gpu.download(&sum)?, &expected)?;
    println!(
        "added two {rows} × {columns} matrices on {}",
        gpu.device().name()
    );
    Ok(())
}
