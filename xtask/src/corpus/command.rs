//! The `clasp` command, as the stages run it.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use super::{Corpus, Entry};
use crate::shell::{self, cargo};

pub struct Clasp(PathBuf);

impl Clasp {
    pub fn build() -> Result<Self> {
        shell::run(&mut cargo("build --quiet --bin clasp"))?;
        Ok(Clasp(shell::target_dir().join("debug/clasp")))
    }

    /// What `clasp inspect` prints for `entry` with these further arguments.
    pub fn inspect(&self, corpus: &Corpus, entry: &Entry, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = Command::new(&self.0)
            .current_dir(&corpus.directory)
            .args(["inspect", &entry.file, "--std", &entry.std])
            .args(entry.preprocessor_arguments())
            .args(
                entry
                    .writable
                    .iter()
                    .map(|name| format!("--writable={name}")),
            )
            .args(arguments)
            .output()?;
        ensure!(
            output.status.success(),
            "{}\n{}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(output.stdout)
    }
}
