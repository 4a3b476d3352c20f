//! What the sanitizer costs. With `CLASP_GUARD=all` it skips nothing that is proved.

use anyhow::Result;
use clasp::{Grid, Program, Queue};

use super::c_api::CApi;
use crate::harness::{Bench, Comparison};

const SOURCE: &str = include_str!("sanitizer.cl");

pub fn run(bench: &mut Bench) -> Result<()> {
    let gpu = &Queue::new()?.sanitized()?;
    let (program, api) = (Program::from_source(gpu, SOURCE)?, CApi::new(gpu, SOURCE)?);
    let side = bench.size(2048, 256);
    let jobs = [
        ("saxpy", side),
        ("saxpy", 4 * side),
        ("tree_sum", side),
        ("tiled_square", side / 4),
        ("tiled_square", side),
    ];
    for (name, side) in jobs {
        let (x, mut y) = (
            gpu.upload(&vec![0.5_f32; side * side])?,
            gpu.zeros::<f32>(side * side)?,
        );
        let plain = api.kernel(name)?;
        // SAFETY: these are its parameters, and they outlive the comparison.
        unsafe {
            plain.set(0, side as i32)?;
            plain.set_buffers(1, &[x.as_raw(), y.as_raw()])?;
        }
        let call = program.kernel(name)?.arg("n", side as i32);
        let mut call = call.arg("x", &x).arg("y", &mut y);
        bench.run(
            Comparison::new(format!("Sanitized: {name}, {side} × {side} items"))
                .time("clasp", || {
                    call.launch(gpu, Grid::new([side; 2]).local([16; 2]))?;
                    Ok(gpu.finish()?)
                })
                .time("C API, unchecked", || {
                    // SAFETY: clasp has run the same launch without a fault.
                    unsafe { plain.enqueue([side; 2], Some([16; 2])) }?;
                    plain.finish()
                }),
        )?;
    }
    Ok(())
}
