//! The time from a source to a kernel that is ready to launch.
//!
//! A launcher's `prepare` works once in a process, so this times `Program::from_source`, which
//! takes the same steps: the front end, the analysis, the back end, and the cache or the driver.

use std::time::SystemTime;

use anyhow::Result;
use clasp::{Program, Queue, ocl};

use crate::harness::{Bench, Comparison};

pub fn run(bench: &mut Bench) -> Result<()> {
    let gpu = Queue::new()?;
    let queue = gpu.to_ocl()?;
    let (context, device) = (queue.context(), queue.device());
    let ours = |source: String| {
        Ok(Program::from_source(&gpu, &source)?
            .kernel("saxpy")
            .map(drop)?)
    };
    let theirs = |source: String| {
        let program = ocl::Program::builder()
            .src(source)
            .devices(device)
            .build(&context)?;
        Ok(ocl::core::create_kernel(&program, "saxpy").map(drop)?)
    };
    bench.run(
        Comparison::new("Prepare a small kernel")
            .rounds(15)
            .time("clasp, cache warm", || ours(source(0)))
            .time("C API, driver's cache warm", || theirs(source(0)))
            .time("C API, cold", || theirs(new_source()?))
            .time("clasp, cold", || ours(new_source()?)),
    )
}

fn source(constant: u128) -> String {
    format!(
        "__kernel void saxpy(float a, __global const float *x, __global float *y) {{
            size_t i = get_global_id(0);
            y[i] += a * x[i] + {constant}.0f;
        }}"
    )
}

/// A source that no cache has seen.
fn new_source() -> Result<String> {
    Ok(source(SystemTime::UNIX_EPOCH.elapsed()?.as_nanos()))
}
