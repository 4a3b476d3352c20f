//! Floyd–Warshall with one launch for each node. `shortest_paths` is the fast version.
//!
//! In C, `sizeof(int *)` for `sizeof(int)` overruns the matrix, and it is tempting to send scalars
//! through buffers and to copy and wait at each step. Here sizes come from slices, scalars are
//! fields, and the matrix stays on the device. The grid need not be a multiple of the local size.

use clap::Parser;
use clasp::{Grid, Queue, kernel};
use clasp_examples::{check, in_steps, progress, random, size};

#[kernel(path = "floyd/floyd.cl")]
struct Floyd;

/// Finds the shortest paths between all nodes of a complete random graph.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 268, value_parser = size)]
    nodes: usize,
}

fn main() -> anyhow::Result<()> {
    let n = Args::parse().nodes;
    let gpu = Queue::new()?;
    let mut distances = gpu.zeros(n * n)?;
    let mut edges = random::words(n * n, 1);
    for (i, edge) in edges.iter_mut().enumerate() {
        *edge = if i / n == i % n { 0 } else { 1 + *edge % 1000 };
    }
    gpu.write(&mut distances, &edges)?;

    let grid = Grid::new([n, n]).local([20, 20]);
    in_steps(&gpu, "device", n, |k| {
        Floyd {
            distances: &mut distances,
            n: n as i32,
            k: k as i32,
        }
        .launch(&gpu, grid)
    })?;

    check::equal(&gpu.download(&distances)?, &on_cpu(edges, n))?;
    println!(
        "found the paths between {n} nodes on {}",
        gpu.device().name()
    );
    Ok(())
}

fn on_cpu(mut distances: Vec<u32>, n: usize) -> Vec<u32> {
    for k in progress("check", n).wrap_iter(0..n) {
        let onward = distances[k * n..][..n].to_vec();
        for row in distances.chunks_mut(n) {
            let to_k = row[k];
            for (distance, from_k) in row.iter_mut().zip(&onward) {
                *distance = (to_k + from_k).min(*distance);
            }
        }
    }
    distances
}
