//! Downloads the corpus, which is other people's code and so stays under `target/`.

use std::fs;
use std::process::Command;

use anyhow::Result;
use serde_json::{Map, Value};

use super::{Corpus, clang};
use crate::{setup, shell};

/// Unpacks the packages, and has clang read the signatures. Both are cached.
pub fn corpus(quick: bool) -> Result<Corpus> {
    setup::ensure_packages(&[clang::PROGRAM, "python3"])?;
    let directory = shell::target_dir().join("corpus");
    fs::create_dir_all(&directory)?;

    let tools = shell::root().join("xtask/corpus");
    let mut sets: Vec<Map<String, Value>> =
        serde_json::from_slice(&fs::read(tools.join("sets.json"))?)?;
    if !quick {
        for set in &mut sets {
            set.remove("sample");
        }
    }
    let mut packages = sets.iter().filter_map(|set| set["package"].as_str());
    if packages.any(|package| !directory.join(package).is_dir()) {
        setup::update_package_lists()?;
    }
    let chosen = directory.join("sets.json");
    fs::write(&chosen, serde_json::to_vec(&sets)?)?;
    shell::run(
        Command::new("python3")
            .arg(tools.join("corpus.py"))
            .arg(chosen)
            .arg(&directory),
    )?;

    let truth = fs::read_to_string(directory.join("truth.jsonl"))?;
    let entries = truth
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?;
    Ok(Corpus {
        directory,
        entries,
        quick,
    })
}
