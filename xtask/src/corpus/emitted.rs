//! Clang must accept both texts that clasp emits for each file.

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::command::Clasp;
use super::{Corpus, Entry, clang, share};

pub fn run(corpus: &Corpus) -> Result<()> {
    let clasp = Clasp::build()?;
    let jobs: Vec<_> = corpus
        .entries
        .iter()
        .flat_map(|entry| [(entry, "plain"), (entry, "guarded")])
        .collect();
    let is_accepted = |&&(entry, text): &&(&Entry, &str)| {
        judge(&clasp, corpus, entry, text)
            .inspect_err(|error| println!("{} ({text}): {error:#}", entry.file))
            .is_ok()
    };
    let accepted = jobs.par_iter().filter(is_accepted).count();
    println!(
        "plain and guarded texts that clang accepts: {}",
        share(accepted, jobs.len())
    );
    ensure!(accepted == jobs.len(), "clang rejects some emitted texts");
    Ok(())
}

fn judge(clasp: &Clasp, corpus: &Corpus, entry: &Entry, text: &str) -> Result<()> {
    let emitted = clasp.inspect(corpus, entry, &["--emit", text])?;
    // The driver gets the language version, but no macros or directories.
    match clang::first_error(corpus, &[format!("-cl-std={}", entry.std)], &emitted)? {
        Some(error) => bail!(error),
        None => Ok(()),
    }
}
