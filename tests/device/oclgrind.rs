//! A faulty kernel, with which `cargo xtask test --all` shows that it notices Oclgrind's reports.

use clasp::{Queue, Result, kernel};

#[test]
#[ignore = "writes out of bounds, which only Oclgrind survives"]
fn a_write_out_of_bounds_is_reported() -> Result<()> {
    #[kernel { __kernel void overrun(__global int *out) { out[1 << 20] = 1; } }]
    struct Overrun;

    let queue = Queue::new()?;
    assert!(queue.device().name().contains("Oclgrind"));
    let mut out = queue.zeros(1)?;
    // SAFETY: the simulator reports the write and does not carry it out.
    unsafe { Overrun { out: &mut out }.launch_unchecked(&queue, 1)? };
    queue.finish()
}
