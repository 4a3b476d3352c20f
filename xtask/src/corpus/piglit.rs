//! piglit's program tests through `launch`, with and without every check forced.

use anyhow::Result;

use super::Corpus;
use crate::{setup, shell};

/// The sample is every so-manyth test: a prime, so that it meets every vector width.
const ONE_IN: &str = "199";

pub fn run(corpus: &Corpus) -> Result<()> {
    setup::ensure_device()?;
    setup::ensure_packages(&["oclgrind"])?;
    shell::run(
        shell::cargo("run --quiet --package clasp-soundness -- piglit")
            .arg(corpus.directory.join("piglit"))
            .args(corpus.quick.then_some(ONE_IN)),
    )
}
