//! `cargo xtask test`.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::setup;
use crate::shell::{self, cargo};

/// How Oclgrind starts a report. It exits with 0 even after one.
const OCLGRIND_REPORTS: [&str; 5] = [
    "Invalid ",
    "Work-group divergence",
    "data race at",
    "OCLGRIND FATAL ERROR",
    "Unaligned address",
];

/// Runs every test on the default device, and on request the device tests on two more drivers
/// and some random kernels.
pub fn run(arguments: &[String]) -> Result<()> {
    let all_drivers = match arguments {
        [] => false,
        [flag] if flag == "--all-drivers" => true,
        _ => bail!("usage: cargo xtask test [--all-drivers]"),
    };
    setup::ensure_device()?;
    setup::ensure_packages(&["oclgrind", "libclblast-dev", "clang-15", "locales"])?;
    shell::run(&mut cargo("test --workspace"))?;
    if all_drivers {
        setup::ensure_packages(&["mesa-opencl-icd"])?;
        let tests = device_tests()?;
        on_oclgrind(Command::new("oclgrind").arg("--data-races").arg(&tests))?;
        eprintln!("Running random kernels on Oclgrind");
        shell::run(&mut cargo(
            "run --quiet --package clasp-soundness -- random 0 10",
        ))?;
        eprintln!("Running the device tests on Rusticl");
        shell::run(
            Command::new(&tests)
                .arg("--quiet")
                .env("RUSTICL_ENABLE", "llvmpipe")
                .env("CLASP_DEVICE", "llvmpipe"),
        )?;
    }
    Ok(())
}

/// The executable of the device tests, from the build that has just been tested.
fn device_tests() -> Result<PathBuf> {
    let mut build = cargo("test --workspace --no-run --quiet --message-format=json");
    shell::output(&mut build)?
        .lines()
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok())
        .filter(|message| message["target"]["name"] == "device")
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .context("cargo did not build the device tests")
}

fn on_oclgrind(tests: &mut Command) -> Result<()> {
    eprintln!("Running the device tests on Oclgrind");
    let output = tests
        .arg("--quiet")
        .env_remove("CLASP_DEVICE")
        .stdout(Stdio::inherit())
        .output()
        .context("cannot start oclgrind")?;
    let log = String::from_utf8_lossy(&output.stderr);
    eprint!("{log}");
    ensure!(output.status.success(), "the tests failed on Oclgrind");
    ensure!(
        !OCLGRIND_REPORTS.iter().any(|report| log.contains(report)),
        "Oclgrind reported a fault; see above"
    );
    Ok(())
}
