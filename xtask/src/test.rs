//! `cargo xtask test`.

use std::path::{Path, PathBuf};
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

/// Debian's names for what the tests use beside a device.
const PACKAGES: &str =
    "ocl-icd-libopencl1 pocl-opencl-icd oclgrind libclblast-dev clang-15 locales";
const PACKAGES_FOR_ALL: &str = "mesa-opencl-icd libopenmpi-dev openmpi-bin libclang1-15";

/// Any other choice of packages would give dependencies other features, and build them again.
const EVERYTHING: [&str; 2] = ["--workspace", "--features=clasp-examples/mpi"];

/// Runs the tests. `--all` adds the MPI example, two more drivers and some random kernels.
pub fn run(arguments: &[String]) -> Result<()> {
    match arguments {
        [] => {
            setup::ensure_packages(&Vec::from_iter(PACKAGES.split(' ')))?;
            shell::run(&mut cargo("test --workspace"))
        }
        [flag] if flag == "--all" => {
            let packages = PACKAGES.split(' ').chain(PACKAGES_FOR_ALL.split(' '));
            setup::ensure_packages(&Vec::from_iter(packages))?;
            shell::run(cargo("test").args(EVERYTHING))?;
            let device_tests = executable("device")?;
            with_poisoned_heap(&device_tests)?;
            on_oclgrind(&device_tests)?;
            on_rusticl(&device_tests)?;
            eprintln!("Running random kernels on Oclgrind");
            let soundness = executable("clasp-soundness")?;
            shell::run(Command::new(&soundness).args(["random", "0", "10"]))?;
            eprintln!("Running random jumps around barriers");
            shell::run(Command::new(&soundness).args(["barriers", "0", "12"]))
        }
        _ => bail!("usage: cargo xtask test [--all]"),
    }
}

/// Builds the binary or integration test of this name.
fn executable(name: &str) -> Result<PathBuf> {
    let mut build = cargo("build --quiet --bins --tests --message-format=json");
    shell::output(build.args(EVERYTHING))?
        .lines()
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok())
        .filter(|message| message["target"]["name"] == name)
        .filter(|message| {
            message["target"]["kind"][0] == "test" || message["profile"]["test"] == false
        })
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .with_context(|| format!("cargo did not build `{name}`"))
}

/// A driver that reads an object after we have released it then gives wrong results, not lucky ones.
fn with_poisoned_heap(tests: &Path) -> Result<()> {
    eprintln!("Running the device tests with freed memory overwritten");
    let tunables = "glibc.malloc.tcache_count=0:glibc.malloc.perturb=165";
    shell::run(
        Command::new(tests)
            .arg("--quiet")
            .env("GLIBC_TUNABLES", tunables),
    )
}

fn on_oclgrind(tests: &Path) -> Result<()> {
    let log = |arguments: &[&str]| {
        let output = Command::new("oclgrind")
            .arg("--data-races")
            .arg(tests)
            // Oclgrind is not thread-safe. clasp's calls take turns there, but those of `ocl` do not.
            .arg("--test-threads=1")
            .args(arguments)
            .env_remove("CLASP_DEVICE")
            .stdout(Stdio::inherit())
            .output()
            .context("cannot start oclgrind")?;
        let log = String::from_utf8_lossy(&output.stderr).into_owned();
        ensure!(
            output.status.success(),
            "the tests failed on Oclgrind\n{log}"
        );
        Ok(log)
    };
    let has_report = |log: &str| OCLGRIND_REPORTS.iter().any(|report| log.contains(report));

    eprintln!("Running the device tests on Oclgrind");
    let faulty = log(&["--quiet", "--ignored", "oclgrind::"])?;
    ensure!(
        has_report(&faulty),
        "a faulty kernel went unnoticed:\n{faulty}"
    );
    let real = log(&["--quiet"])?;
    ensure!(!has_report(&real), "Oclgrind reported a fault:\n{real}");
    Ok(())
}

fn on_rusticl(tests: &Path) -> Result<()> {
    eprintln!("Running the device tests on Rusticl");
    shell::run(
        Command::new(tests)
            .arg("--quiet")
            .env("RUSTICL_ENABLE", "llvmpipe")
            .env("CLASP_DEVICE", "llvmpipe"),
    )
}
