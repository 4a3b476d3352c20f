//! Adds two vectors, in groups of 64.
//!
//! In C, an `int *` cast to `size_t *` garbles the sizes, the result can be read to any pointer,
//! and an error is a bare number. Here sizes are values, results are typed, and errors have names.

use clasp::{Grid, Queue, kernel};

#[kernel {
    __kernel void vector_add(__global const int *A, __global const int *B, __global int *C) {
        int i = get_global_id(0);
        C[i] = A[i] + B[i];
    }
}]
struct VectorAdd;

const ITEMS: usize = 1024;

fn main() -> clasp::Result<()> {
    let gpu = Queue::new()?;
    let numbers = 0..ITEMS as i32;
    let a = gpu.upload(&Vec::from_iter(numbers.clone()))?;
    let b = gpu.upload(&Vec::from_iter(numbers.clone().map(|i| i * i)))?;
    let mut c = gpu.zeros(ITEMS)?;
    VectorAdd {
        A: &a,
        B: &b,
        C: &mut c,
    }
    .launch(&gpu, Grid::new(ITEMS).local(64))?;

    assert_eq!(
        gpu.download(&c)?,
        Vec::from_iter(numbers.map(|i| i + i * i))
    );
    println!("added {ITEMS} pairs on {}", gpu.device().name());
    Ok(())
}
