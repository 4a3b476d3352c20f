//! Times clasp beside its peers, in one run on one device, and prints a Markdown table.

mod algorithms;
mod build_cost;
mod frontend;
mod harness;
mod launch;
mod programs;
mod source_tree;
mod transfer;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clasp::Device;
use harness::Bench;

type Topic = (&'static str, fn(&mut Bench) -> Result<()>);

/// Every topic, in the order of the table.
const TOPICS: &[Topic] = &[
    ("launch", launch::overhead::run),
    ("loops", launch::loops::run),
    ("adapted", launch::adapted::run),
    ("safety", launch::kernels::run),
    ("sanitizer", launch::sanitizer::run),
    ("prepare", launch::prepare::run),
    ("large", launch::large::run),
    ("transfer", transfer::run),
    ("frontend", frontend::run),
    ("build", build_cost::run),
    ("matmul", programs::matmul::run),
    ("algorithms", algorithms::run),
    ("shortest_paths", programs::shortest_paths::run),
    ("nbody", programs::nbody::run),
    ("blur", programs::blur::run),
    ("streaming", programs::streaming::run),
];

/// Times clasp beside its peers and prints a Markdown table.
#[derive(Parser)]
struct Args {
    /// Run only the topics whose name contains one of these words
    filters: Vec<String>,
    /// Use the sizes meant for CPU devices, even on a GPU
    #[arg(long)]
    small: bool,
    /// Also write the results to this file, as JSON
    #[arg(long)]
    json: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    harness::Peer::keep_environment();
    let names: Vec<_> = TOPICS.iter().map(|(name, _)| *name).collect();
    for filter in &args.filters {
        let is_known = names.iter().any(|name| name.contains(filter));
        ensure!(
            is_known,
            "no topic matches `{filter}`; the topics are {}",
            names.join(", ")
        );
    }
    let is_chosen = |name: &str| {
        args.filters.is_empty() || args.filters.iter().any(|filter| name.contains(filter))
    };

    let mut bench = Bench::start(&Device::best()?, args.small);
    let mut failed = Vec::new();
    for (name, run) in TOPICS.iter().filter(|(name, _)| is_chosen(name)) {
        if let Err(error) = run(&mut bench) {
            eprintln!("{name}: {error:#}");
            failed.push(*name);
        }
    }
    let results = bench.finish();
    if let Some(path) = args.json {
        std::fs::write(&path, format!("{results:#}\n"))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    ensure!(
        failed.is_empty(),
        "these topics failed: {}",
        failed.join(", ")
    );
    Ok(())
}
