//! A C library that links OpenCL itself works on clasp's queue and buffers.

use std::ffi::c_void;
use std::ptr::null_mut;

use clasp::{Queue, Result};

#[link(name = "clblast")]
unsafe extern "C" {
    fn CLBlastSaxpy(
        n: usize,
        alpha: f32,
        x: *mut c_void,
        x_offset: usize,
        x_step: usize,
        y: *mut c_void,
        y_offset: usize,
        y_step: usize,
        queue: *mut *mut c_void,
        event: *mut *mut c_void,
    ) -> i32;
}

#[test]
fn clblast_works_on_a_view_between_the_work_of_another_queue() -> Result<()> {
    let (gpu, other) = (Queue::new()?, Queue::new()?);
    let x = gpu.upload(&[1.0_f32, 2.0, 3.0])?;
    let mut y = other.upload(&[10.0_f32; 5])?;

    let tail = y.slice_mut(2..)?;
    gpu.acquire(&tail)?;
    let offset = tail.byte_offset() / size_of::<f32>();
    // SAFETY: both buffers hold three elements at these offsets, and belong to the queue's context.
    let status = unsafe {
        CLBlastSaxpy(
            3,
            2.0,
            x.as_raw(),
            0,
            1,
            tail.as_raw(),
            offset,
            1,
            &mut gpu.as_raw(),
            null_mut(),
        )
    };
    assert_eq!(status, 0);
    assert_eq!(other.download(&y)?, [10.0, 10.0, 12.0, 14.0, 16.0]);
    Ok(())
}
