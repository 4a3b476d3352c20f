// The mistake of `forty_two` in C: an error ignored.
#![deny(unused_must_use)]

use clasp::{Queue, kernel};

#[kernel { kernel void forty_two(global int *out) { out[get_global_id(0)] = 42; } }]
struct FortyTwo;

fn main() -> clasp::Result<()> {
    let gpu = Queue::new()?;
    FortyTwo { out: &mut *gpu.zeros(10)? }.launch(&gpu, 10);
    Ok(())
}
