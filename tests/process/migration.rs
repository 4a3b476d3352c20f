//! A project that moves from `ocl` one kernel at a time: both libraries share a queue and buffers.

use std::error::Error;

use clasp::ocl::{self, ProQue};
use clasp::{Queue, kernel};

#[kernel {
    __kernel void square(__global const int *x, __global int *y) {
        size_t i = get_global_id(0);
        y[i] = x[i] * x[i];
    }
}]
struct Square;

/// The project's own context, on the device under test.
fn old_project() -> Result<ProQue, Box<dyn Error>> {
    let device = Queue::new()?.to_ocl()?.device();
    let ocl::enums::DeviceInfoResult::Platform(platform) =
        device.info(ocl::enums::DeviceInfo::Platform)?
    else {
        unreachable!()
    };
    let source = "__kernel void increment(__global int *x) { x[get_global_id(0)] += 1; }";
    Ok(ProQue::builder()
        .platform(platform.into())
        .device(device)
        .src(source)
        .dims(4)
        .build()?)
}

fn increment(old: &ProQue, x: &ocl::Buffer<i32>) -> ocl::Result<()> {
    let kernel = old.kernel_builder("increment").arg(x).build()?;
    // SAFETY: the buffers of these tests have an element for each work-item.
    unsafe { kernel.enq() }
}

#[test]
fn kernels_of_both_libraries_take_turns() -> Result<(), Box<dyn Error>> {
    let old = old_project()?;
    let theirs = old
        .buffer_builder()
        .copy_host_slice(&[0, 1, 2, 3])
        .build()?;
    let gpu = Queue::from_ocl(old.queue())?;
    // SAFETY: the buffer is initialised, and all work goes through the one queue.
    let x = unsafe { gpu.adopt(&theirs) }?;
    let mut y = gpu.zeros(4)?;
    // SAFETY: all work goes through the one queue.
    let ours = unsafe { gpu.lend(&y) }?;

    increment(&old, &theirs)?;
    Square { x: &x, y: &mut y }.launch(&gpu, 4)?;
    increment(&old, &ours)?;
    assert_eq!(gpu.download(&y)?, [2, 5, 10, 17]);

    drop((x, y, gpu));
    let mut result = [0; 4];
    ours.read(&mut result[..]).enq()?;
    assert_eq!(result, [2, 5, 10, 17]);
    Ok(())
}

#[test]
fn a_foreign_context_is_a_device_of_its_own() -> Result<(), Box<dyn Error>> {
    let old = old_project()?;
    let (adopted, again) = (Queue::from_ocl(old.queue())?, Queue::from_ocl(old.queue())?);
    let own = Queue::new()?;
    assert!(adopted.device() == again.device() && adopted.device() != own.device());

    let theirs = old.buffer_builder().copy_host_slice(&[0; 4]).build()?;
    // SAFETY: the buffer is initialised, and nothing else uses it.
    let refused = unsafe { own.adopt(&theirs) }.unwrap_err();
    assert!(refused.to_string().contains("another context"), "{refused}");

    let mut y = own.zeros(2)?;
    own.copy_across(&adopted.upload(&[4, 5])?, &mut y)?;
    assert_eq!(own.download(&y)?, [4, 5]);
    Ok(())
}
