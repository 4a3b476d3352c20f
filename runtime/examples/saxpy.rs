//! The README's program.

use clasp::{Queue, kernel};

#[kernel {
    __kernel void saxpy(float a, __global const float *x, __global float *y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    }
}]
struct Saxpy;

fn main() -> clasp::Result<()> {
    let gpu = Queue::new()?;
    let x = gpu.upload(&[1.0, 2.0, 3.0])?;
    let mut y = gpu.zeros(3)?;
    Saxpy {
        a: 2.0,
        x: &x,
        y: &mut y,
    }
    .launch(&gpu, 3)?;
    assert_eq!(gpu.download(&y)?, [2.0, 4.0, 6.0]);
    println!("2 × [1, 2, 3] = [2, 4, 6] on {}", gpu.device().name());
    Ok(())
}
