//! `cargo xtask bench`.

mod chart;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::setup;
use crate::shell::{self, cargo};
use chart::Ratio;

/// Runs the benchmarks whose topics match the arguments, and draws the chart of their results.
///
/// With `--from RESULTS [WORD…]` it runs nothing, and draws those saved benchmarks whose names
/// contain one of the words.
pub fn run(arguments: &[String]) -> Result<()> {
    let folder = shell::target_dir().join("bench");
    fs::create_dir_all(&folder)?;
    let (path, words) = match arguments {
        [flag, rest @ ..] if flag == "--from" => {
            let (path, words) = rest
                .split_first()
                .context("usage: cargo xtask bench --from RESULTS [WORD…]")?;
            (PathBuf::from(path), words)
        }
        topics => {
            setup::ensure_device()?;
            let path = folder.join("results.json");
            let mut bench =
                cargo("run --release --package clasp-examples --bin clasp-bench -- --json");
            shell::run(bench.arg(&path).args(topics))?;
            (path, &[][..])
        }
    };
    let read = || -> Result<Value> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
    let results = read().with_context(|| {
        format!(
            "cannot read {} as results of `clasp-bench --json`",
            path.display()
        )
    })?;

    let rows = results["rows"].as_array().into_iter().flatten();
    let mut ratios = Vec::from_iter(rows.filter_map(|row| {
        Some(Ratio {
            benchmark: row["benchmark"].as_str()?,
            peer: row["contender"].as_str()?,
            value: row["ratio"].as_f64().filter(|&ratio| ratio > 0.0)?,
        })
    }));
    ratios.retain(|ratio| {
        words.is_empty() || words.iter().any(|word| ratio.benchmark.contains(word))
    });
    if ratios.is_empty() {
        eprintln!("No benchmark has a peer, so there is no chart.");
        return Ok(());
    }
    let path = folder.join("chart.svg");
    fs::write(&path, chart::draw(results["device"].as_str(), &ratios))?;
    eprintln!("\nThe chart is in {}.", path.display());
    Ok(())
}
