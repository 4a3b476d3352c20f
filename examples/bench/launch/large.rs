//! Kernels whose helpers are called many times over: their speed, and a first launch with no cache.

use std::thread;
use std::time::SystemTime;

use anyhow::Result;
use clasp::{Grid, Program, Queue};

use super::c_api::CApi;
use crate::harness::{Bench, Comparison};

const ITEMS: usize = 256;

/// A driver's compiler runs on its caller's stack, and may recurse once for each step of a hash.
const STACK_BYTES: usize = 512 << 20;

pub fn run(bench: &mut Bench) -> Result<()> {
    let both = || super::kernels::run_large(bench).and_then(|()| first_launches(bench));
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let ended = builder.spawn_scoped(scope, both)?.join();
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn first_launches(bench: &mut Bench) -> Result<()> {
    let gpu = &Queue::new()?;
    let (x, mut y) = (gpu.zeros::<i32>(2 * ITEMS)?, gpu.zeros::<f32>(ITEMS)?);
    let buffers = [x.as_raw(), y.as_raw()];
    gpu.finish()?;
    for (name, text) in [
        ("hash", include_str!("hash.cl")),
        ("multiply", include_str!("multiply.cl")),
    ] {
        // PoCL finishes a build only at the first launch, so that is timed too.
        let ours = || {
            let program = Program::from_source(gpu, &salted(text)?)?;
            let call = program.kernel(name)?.arg("passes", 1).arg("x", &x);
            (call.arg("y", &mut y)).launch(gpu, Grid::new(ITEMS).local(ITEMS))?;
            Ok(gpu.finish()?)
        };
        let theirs = || {
            let api = CApi::new(gpu, &salted(text)?)?;
            let kernel = api.kernel(name)?;
            // SAFETY: these are its parameters, and clasp has proved the same launch.
            unsafe {
                kernel.set(0, 1)?;
                kernel.set_buffers(1, &buffers)?;
                kernel.enqueue([ITEMS], Some([ITEMS]))?;
            }
            kernel.finish()
        };
        let comparison = Comparison::new(format!("Cold build and first launch: {name}"));
        bench.run((comparison.rounds(3).time("clasp", ours)).time("C API", theirs))?;
    }
    Ok(())
}

/// A source that no cache has seen.
fn salted(text: &str) -> Result<String> {
    let salt = SystemTime::UNIX_EPOCH.elapsed()?.subsec_nanos();
    Ok(format!("#define SALT {salt}\n{text}"))
}
