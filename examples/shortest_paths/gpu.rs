//! Floyd–Warshall by tiles, on the device. The benchmark runs this same code.

use clasp::{Queue, Result, Slice, Uint4, Verdict, kernel};

#[kernel(path = "shortest_paths/shortest_paths.cl")]
mod kernels {}

use kernels::{RelaxCross, RelaxPivot, RelaxRest};

/// The matrix has a multiple of this many rows and columns.
pub const TILE: usize = kernels::TILE as usize;
const GROUP: usize = kernels::QUADS as usize;

/// Lets paths pass through the nodes of tile `pivot`. After every pivot's round, all are shortest.
pub fn round(gpu: &Queue, distances: &mut Slice<Uint4>, tiles: usize, pivot: usize) -> Result<()> {
    let [one, cross, all] = grids(tiles);
    let (tiles, pivot) = (tiles as i32, pivot as i32);
    RelaxPivot {
        distances,
        tiles,
        pivot,
    }
    .launch(gpu, one)?;
    RelaxCross {
        distances,
        tiles,
        pivot,
    }
    .launch(gpu, cross)?;
    RelaxRest {
        distances,
        tiles,
        pivot,
    }
    .launch(gpu, all)
}

/// How the launches of that round would be kept in bounds.
pub fn verdicts(
    gpu: &Queue,
    distances: &mut Slice<Uint4>,
    tiles: usize,
    pivot: usize,
) -> Result<[Verdict; 3]> {
    let [one, cross, all] = grids(tiles);
    let (tiles, pivot) = (tiles as i32, pivot as i32);
    Ok([
        RelaxPivot {
            distances,
            tiles,
            pivot,
        }
        .verdict(gpu, one)?,
        RelaxCross {
            distances,
            tiles,
            pivot,
        }
        .verdict(gpu, cross)?,
        RelaxRest {
            distances,
            tiles,
            pivot,
        }
        .verdict(gpu, all)?,
    ])
}

fn grids(tiles: usize) -> [[usize; 2]; 3] {
    [[1, 1], [tiles, 2], [tiles, tiles]].map(|groups| groups.map(|count| count * GROUP))
}
