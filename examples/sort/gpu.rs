//! A radix sort on the device. The benchmark runs this same code.

use clasp::{Grid, Queue, Result, Slice, kernel};

use super::scan::{scan, tiles};

#[kernel(path = "sort/sort.cl")]
pub mod kernels {}

/// As in sort.cl. The passes are even in number, so the keys end where they began.
const BITS: usize = 4;

/// Sorts `keys`. `launch` runs the scatter of each pass, so that a caller can look at it first.
pub fn sort(
    gpu: &Queue,
    keys: &mut Slice<u32>,
    spare: &mut Slice<u32>,
    mut launch: impl FnMut(kernels::Scatter, Grid) -> Result<()>,
) -> Result<()> {
    let n = keys.len() as u32;
    let (tiles, grid) = tiles(keys.len());
    let mut counts = gpu.zeros(tiles << BITS)?;
    let (mut keys, mut sorted) = (keys, spare);
    for shift in (0..u32::BITS).step_by(BITS) {
        kernels::Count {
            n,
            shift,
            keys,
            counts: &mut counts,
        }
        .launch(gpu, grid)?;
        scan(gpu, &mut counts)?;
        launch(
            kernels::Scatter {
                n,
                shift,
                keys,
                ends: &counts,
                sorted,
            },
            grid,
        )?;
        (keys, sorted) = (sorted, keys);
    }
    Ok(())
}
