//! `cargo xtask bench`.

mod chart;
mod table;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use crate::setup;
use crate::shell::{self, cargo};

/// Runs the benchmarks whose topics match the arguments, and draws the chart of their table.
///
/// With `--from TABLE [WORD…]` it runs nothing, and draws those benchmarks of a saved table whose
/// names contain one of the words.
pub fn run(arguments: &[String]) -> Result<()> {
    let folder = shell::target_dir().join("bench");
    fs::create_dir_all(&folder)?;
    let (text, words) = match arguments {
        [flag, rest @ ..] if flag == "--from" => {
            let (path, words) = rest
                .split_first()
                .context("usage: cargo xtask bench --from TABLE [WORD…]")?;
            (
                fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?,
                words,
            )
        }
        topics => {
            let text = measure(topics)?;
            fs::write(folder.join("table.md"), &text)?;
            (text, &[][..])
        }
    };

    let mut ratios = table::ratios(&text);
    ratios.retain(|ratio| {
        words.is_empty() || words.iter().any(|word| ratio.benchmark.contains(word))
    });
    if ratios.is_empty() {
        eprintln!("No benchmark has a peer, so there is no chart.");
        return Ok(());
    }
    let path = folder.join("chart.svg");
    fs::write(&path, chart::draw(table::device(&text), &ratios))?;
    eprintln!("\nThe chart is in {}.", path.display());
    Ok(())
}

/// Shows the table as it grows, and returns it.
fn measure(topics: &[String]) -> Result<String> {
    setup::ensure_device()?;
    let mut bench = cargo("run --release --package clasp-examples --bin clasp-bench --")
        .args(topics)
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start cargo")?;
    let mut text = String::new();
    for line in BufReader::new(bench.stdout.take().expect("it is piped")).lines() {
        let line = line? + "\n";
        print!("{line}");
        text += &line;
    }
    ensure!(bench.wait()?.success(), "the benchmarks failed");
    Ok(text)
}
