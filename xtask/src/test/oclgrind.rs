//! Running tests on Oclgrind, which reports bad accesses and races.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell;

/// How Oclgrind starts a report. It exits with 0 even after one.
const REPORTS: [&str; 5] = [
    "Invalid ",
    "Work-group divergence",
    "data race at",
    "OCLGRIND FATAL ERROR",
    "Unaligned address",
];

pub fn command(tests: &Path, arguments: &str) -> Command {
    let mut command = Command::new("oclgrind");
    command.arg("--data-races").arg(tests);
    // Oclgrind is not thread-safe. clasp's calls take turns there, but those of `ocl` do not.
    command.args(["--quiet", "--test-threads=1"]);
    command
        .args(arguments.split(' '))
        .env_remove("CLASP_DEVICE");
    command
}

fn has_report(log: &str) -> bool {
    REPORTS.iter().any(|report| log.contains(report))
}

pub fn reports_nothing(command: &mut Command) -> Result<String> {
    let log = shell::log(command)?;
    ensure!(!has_report(&log), "Oclgrind reported a fault:\n{log}");
    Ok(log)
}

/// Shows that a report would be noticed.
pub fn reports_a_fault(command: &mut Command) -> Result<()> {
    let log = shell::log(command)?;
    ensure!(has_report(&log), "a faulty kernel went unnoticed:\n{log}");
    Ok(())
}
