//! Shortest paths between all nodes, by Floyd–Warshall on tiles in local memory.

mod gpu;
mod graph;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use clasp::Queue;
use clasp_examples::{check, in_steps, size};
use gpu::TILE;
use graph::{Graph, UNREACHABLE};

/// Finds the shortest paths between all nodes of a directed graph.
#[derive(Parser)]
struct Args {
    /// A file with one `FROM TO [WEIGHT]` a line; without it, the graph is random
    ///
    /// Nodes count from 0. A weight is a whole number from 0 and defaults to 1, and `#` starts a comment.
    edges: Option<PathBuf>,
    /// The nodes of the random graph
    #[arg(long, default_value_t = 1024, value_parser = size, conflicts_with = "edges")]
    nodes: usize,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let graph = match &args.edges {
        Some(path) => read(path).with_context(|| format!("cannot use {}", path.display()))?,
        None => Graph::random(args.nodes)?,
    };
    let (nodes, tiles) = (graph.nodes(), graph.nodes().div_ceil(TILE));
    let side = tiles * TILE;

    let gpu = Queue::new()?;
    let mut matrix = gpu.zeros(side * side)?;
    gpu.write(&mut matrix, &graph.matrix(side))?;
    let time = {
        let mut quads = matrix.cast_mut()?;
        let [pivot, cross, rest] = gpu::verdicts(&gpu, &mut quads, tiles, tiles - 1)?;
        println!("on {}: {pivot}, {cross}, {rest}", gpu.device().name());
        // Keeps the build out of the timing. A round does no harm by running twice.
        gpu::round(&gpu, &mut quads, tiles, 0)?;
        gpu.finish()?;
        in_steps(&gpu, "rounds", tiles, |pivot| {
            gpu::round(&gpu, &mut quads, tiles, pivot)
        })?
    };

    let distances = gpu.download(&matrix)?;
    for source in check::sample(nodes, 256) {
        check::equal(
            &distances[source * side..][..nodes],
            &graph.distances_from(source),
        )
        .with_context(|| format!("from node {source}"))?;
    }
    let paths = distances.iter().filter(|&&distance| distance < UNREACHABLE);
    let (joined, longest) = (paths.clone().count() - nodes, paths.max().unwrap_or(&0));
    println!("{nodes} nodes in {time:.2?}: {joined} pairs are joined, the furthest by {longest}");
    Ok(())
}

fn read(path: &Path) -> Result<Graph> {
    // This reads UTF-16 too, by its mark. A stray byte does harm only outside a comment.
    Graph::parse(&encoding_rs::UTF_8.decode(&std::fs::read(path)?).0)
}
