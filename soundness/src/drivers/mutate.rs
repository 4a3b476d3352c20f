//! Shows that the judge can fail: with one safety pass switched off, it must find a fault.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use clasp::{Device, DeviceKind};
use clasp_backend::{Pass, switch};
use rayon::prelude::*;

use super::{read, replay};

/// Without `stop`, some launches never end, so this is shorter than for a replay.
const SECONDS: &str = "20";

/// Replays a file once for each of the passes with these `names`, or for every safety pass.
pub fn run(file: &Path, names: &[&str]) -> Result<()> {
    let (device, text) = (Device::best()?, read(file)?);
    ensure!(
        device.info().kind == DeviceKind::Cpu,
        "these launches leave their buffers, so they run only on a CPU, in a process of their own"
    );
    let mut passes = names
        .iter()
        .map(|name| parse(name))
        .collect::<Result<Vec<_>>>()?;
    if passes.is_empty() {
        passes.extend(Pass::ALL.iter().filter(|&&pass| can_be_off(pass)));
    }
    let (lines, mut unnoticed) = (Vec::from_iter(text.lines()), Vec::new());
    for name in passes.into_iter().map(Pass::name) {
        let find = |line: &&str| {
            let tally = replay(line, &[SECONDS, name]);
            tally.map(|mut tally| tally.findings.pop()).transpose()
        };
        match lines.iter().par_bridge().find_map_any(find).transpose()? {
            Some(finding) => {
                let summary = finding.lines().next().unwrap_or_default();
                println!("without `{name}`, {summary}");
            }
            None => unnoticed.push(name),
        }
    }
    ensure!(
        unnoticed.is_empty(),
        "on {device}, no launch fails without {unnoticed:?}"
    );
    Ok(())
}

/// Replays one kernel without a pass, and without the verifier that would miss it.
pub fn child(seconds: u64, name: &str) -> Result<()> {
    switch::disable(&[parse(name)?, Pass::Verify]);
    // A text that no longer builds is no fault that the judge has found.
    if let Err(error) = replay::child(seconds) {
        eprintln!("{error}");
    }
    Ok(())
}

fn can_be_off(pass: Pass) -> bool {
    pass.is_for_safety() && pass != Pass::Verify
}

fn parse(name: &str) -> Result<Pass> {
    let pass = name.parse().map_err(|error: String| anyhow!(error))?;
    ensure!(can_be_off(pass), "`{name}` is not a safety pass");
    Ok(pass)
}
