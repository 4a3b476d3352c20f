//! Fills a buffer with 42.
//!
//! In C it is easy to pass the buffer's handle by value, to hard-code a platform, and to ignore an
//! error. Here the field has a type, the best device is found, and an unused `Result` is a warning.

use clasp::{Queue, kernel};

#[kernel {
    kernel void forty_two(global int *out) {
        out[get_global_id(0)] = 42;
    }
}]
struct FortyTwo;

fn main() -> clasp::Result<()> {
    let gpu = Queue::new()?;
    let mut out = gpu.zeros(10)?;
    FortyTwo { out: &mut out }.launch(&gpu, 10)?;

    let out = gpu.download(&out)?;
    assert_eq!(out, [42; 10]);
    println!("{out:?} on {}", gpu.device().name());
    Ok(())
}
