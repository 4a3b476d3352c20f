//! Every file must compile through `#[kernel]`, with no warning about the generated Rust.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clasp_frontend::lint::Lint;
use serde_json::Value;

use super::{Corpus, Entry};
use crate::shell::{self, cargo};

/// Calls rustc itself, since a crate of its own would have cargo build every dependency again.
pub fn run(corpus: &Corpus) -> Result<()> {
    let mut text = String::from("#![forbid(unsafe_code)]\n#![deny(warnings)]\n");
    for (number, entry) in corpus.entries.iter().enumerate() {
        writeln!(
            text,
            "#[clasp::kernel({})]\npub mod file_{number} {{}}",
            options(entry)
        )?;
    }
    fs::write(corpus.directory.join("launchers.rs"), text)?;

    let library = clasp_library()?;
    shell::run(
        Command::new(Path::new(env!("CARGO")).with_file_name("rustc"))
            .current_dir(&corpus.directory)
            .env("CARGO_MANIFEST_DIR", &corpus.directory)
            .args("launchers.rs --edition=2024 --crate-type=lib --emit=metadata".split(' '))
            .arg(format!("--extern=clasp={}", library.display()))
            .arg(format!(
                "-Ldependency={}",
                shell::target_dir().join("debug/deps").display()
            )),
    )?;
    println!(
        "files that compile through the macro: all {}",
        corpus.entries.len()
    );
    Ok(())
}

fn options(entry: &Entry) -> String {
    let mut options = format!("path = {:?}, std = {:?}", entry.file, entry.std);
    options.extend((Lint::ALL.iter()).map(|lint| format!(", allow({})", lint.name())));
    options.extend(
        entry
            .include_dirs
            .iter()
            .map(|directory| format!(", include({directory:?})")),
    );
    options.extend(
        entry
            .defines
            .iter()
            .map(|define| format!(", define({define})")),
    );
    options.extend((entry.writable.iter()).map(|name| format!(", writable({name})")));
    options
}

fn clasp_library() -> Result<PathBuf> {
    shell::output(&mut cargo(
        "build --quiet --bin clasp --message-format=json",
    ))?
    .lines()
    .filter_map(|line| serde_json::from_str::<Value>(line).ok())
    .filter(|message| message["target"]["name"] == "clasp" && message["target"]["kind"][0] == "lib")
    .find_map(|message| message["filenames"][0].as_str().map(PathBuf::from))
    .context("cargo did not build the library")
}
