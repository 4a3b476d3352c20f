//! Directed graphs with weighted edges, on the host.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use anyhow::{Context, Result, bail, ensure};
use clasp_examples::random::Rng;

/// The distance where there is no path. Two of these add up without overflow.
pub const UNREACHABLE: u32 = u32::MAX / 2;
/// The kernels index the matrix of distances with `int`.
const MAX_NODES: usize = 1 << 16;

/// For each node, the targets and weights of its edges.
pub struct Graph(Vec<Vec<(usize, u32)>>);

impl Graph {
    pub fn random(nodes: usize) -> Result<Self> {
        ensure!(nodes <= MAX_NODES, "at most {MAX_NODES} nodes fit");
        let mut rng = Rng::with_seed(1);
        let mut edges = || {
            (0..4)
                .map(|_| (rng.usize(..nodes), rng.u32(1..1000)))
                .collect()
        };
        Ok(Self((0..nodes).map(|_| edges()).collect()))
    }

    /// Reads lines of `FROM TO [WEIGHT]`. Nodes count from 0, and `#` starts a comment.
    pub fn parse(text: &str) -> Result<Self> {
        let mut graph = Self(Vec::new());
        let lines = text.lines().flat_map(|line| line.split('\r'));
        for (index, line) in lines.enumerate() {
            let edge = line.split_once('#').map_or(line, |(edge, _)| edge);
            graph
                .add(edge)
                .with_context(|| format!("line {}: `{line}`", index + 1))?;
        }
        ensure!(graph.nodes() > 0, "there are no edges");
        // A shortest path leaves each node at most once.
        let heaviest = graph
            .0
            .iter()
            .filter_map(|edges| edges.iter().map(|edge| edge.1).max());
        let longest: u64 = heaviest.map(u64::from).sum();
        ensure!(
            longest < UNREACHABLE.into(),
            "a path could weigh {UNREACHABLE} or more; scale the weights down"
        );
        Ok(graph)
    }

    fn add(&mut self, edge: &str) -> Result<()> {
        let numbers: Result<Vec<u32>, _> = edge.split_whitespace().map(str::parse).collect();
        let (from, to, weight) = match numbers.as_deref() {
            Ok([]) => return Ok(()),
            Ok(&[from, to]) => (from as usize, to as usize, 1),
            Ok(&[from, to, weight]) => (from as usize, to as usize, weight),
            _ => bail!("expected `FROM TO [WEIGHT]`, in whole numbers from 0"),
        };
        ensure!(from.max(to) < MAX_NODES, "at most {MAX_NODES} nodes fit");
        self.0
            .resize(self.nodes().max(from.max(to) + 1), Vec::new());
        self.0[from].push((to, weight));
        Ok(())
    }

    pub fn nodes(&self) -> usize {
        self.0.len()
    }

    /// The distances over at most one edge, in a `side` × `side` matrix.
    pub fn matrix(&self, side: usize) -> Vec<u32> {
        let mut matrix = vec![UNREACHABLE; side * side];
        for (from, (row, edges)) in matrix.chunks_mut(side).zip(&self.0).enumerate() {
            row[from] = 0;
            for &(to, weight) in edges {
                row[to] = row[to].min(weight);
            }
        }
        matrix
    }

    /// The distances from one node, by Dijkstra's algorithm.
    pub fn distances_from(&self, source: usize) -> Vec<u32> {
        let mut distances = vec![UNREACHABLE; self.nodes()];
        let mut frontier = BinaryHeap::from([(Reverse(0), source)]);
        while let Some((Reverse(distance), node)) = frontier.pop() {
            if distance < distances[node] {
                distances[node] = distance;
                frontier.extend(
                    self.0[node]
                        .iter()
                        .map(|&(to, weight)| (Reverse(distance + weight), to)),
                );
            }
        }
        distances
    }
}
