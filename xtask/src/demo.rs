//! `cargo xtask demo`.

use anyhow::Result;

use crate::setup;
use crate::shell::{self, cargo};

/// Lists the devices, and runs the README's example on the best one.
pub fn run(_arguments: &[String]) -> Result<()> {
    setup::ensure_device()?;
    shell::run(&mut setup::list_devices())?;
    shell::run(&mut cargo("run --quiet --package clasp --example saxpy"))
}
