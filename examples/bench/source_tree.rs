//! For the topics that run cargo.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::harness::Bench;

/// The root of the workspace, or a note under the table if this machine has only the binary.
pub fn root(bench: &mut Bench) -> Option<&'static Path> {
    bench.peer("cargo and the source tree", find())
}

fn find() -> Result<&'static Path> {
    Command::new("cargo")
        .arg("--version")
        .output()
        .context("cargo")?;
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent();
    root.filter(|root| root.join("Cargo.lock").exists())
        .context("this binary has left its source tree")
}
