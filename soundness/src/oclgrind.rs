//! Runs this program under Oclgrind, which reports on the standard error and still exits with 0.

use std::env;
use std::process::Command;

use anyhow::Result;

/// This program under Oclgrind. One thread runs the work-items in order, so that even a racy
/// kernel has just one result.
pub fn command() -> Result<Command> {
    command_with(&[])
}

/// The same, with more of Oclgrind's options.
pub fn command_with(options: &[&str]) -> Result<Command> {
    let mut command = Command::new("oclgrind");
    command
        .args(options)
        .args(["--num-threads", "1", "--max-errors", "1000000000"])
        .arg(env::current_exe()?)
        .env("CLASP_CACHE", "off")
        .env("RUST_LIB_BACKTRACE", "0")
        .env_remove("CLASP_DEVICE");
    Ok(command)
}

pub fn has_divergence(log: &str) -> bool {
    log.contains("Work-group divergence")
}

pub fn has_race(log: &str) -> bool {
    log.contains("data race at")
}

pub fn has_bad_access(log: &str) -> bool {
    let reports = ["Invalid ", "Unaligned address", "exceeds static array size"];
    reports.iter().any(|report| log.contains(report))
}
