//! Running sums on the device. The benchmark and the `sort` example run this same code.

use clasp::{Grid, Queue, Result, Slice, kernel};

#[kernel(path = "scan/scan.cl")]
mod kernels {}

/// As in tile.h.
const RUN: usize = 15;
const TILE: usize = 256 * RUN;

/// How many tiles cover `len` values, and the grid that has a group for each.
pub fn tiles(len: usize) -> (usize, Grid) {
    (len.div_ceil(TILE), Grid::new(len.div_ceil(RUN)).round_up())
}

/// Replaces each value by the wrapping sum of itself and all before it.
pub fn scan(gpu: &Queue, values: &mut Slice<u32>) -> Result<()> {
    let n = values.len() as u32;
    let (tiles, grid) = tiles(values.len());
    // Freed device memory is reused, so scratch space costs little.
    let mut totals = gpu.zeros(tiles)?;
    if tiles > 1 {
        kernels::SumTiles {
            n,
            values,
            totals: &mut totals,
        }
        .launch(gpu, grid)?;
        scan(gpu, &mut totals)?;
    }
    kernels::ScanTiles {
        n,
        values,
        totals: &totals,
    }
    .launch(gpu, grid)
}
