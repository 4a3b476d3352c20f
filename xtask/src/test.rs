//! `cargo xtask test`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::drivers::Driver;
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

/// How a test says that it does not apply to the driver; see `require` in the device tests.
const SKIPPED: &str = "this driver cannot run the test: ";

/// Debian's names for what the tests use beside a device.
const PACKAGES: &str =
    "ocl-icd-libopencl1 pocl-opencl-icd oclgrind libclblast-dev clang-15 locales";
const PACKAGES_FOR_ALL: &str =
    "mesa-opencl-icd libopenmpi-dev openmpi-bin libclang1-15 python3-venv";

/// Any other choice of packages would give dependencies other features, and build them again.
const EVERYTHING: [&str; 2] = [
    "--workspace",
    "--features=clasp-examples/mpi,clasp-tests/ecosystem",
];

/// Runs the tests. `--all` adds the MPI example, more drivers and some random kernels.
pub fn run(arguments: &[String]) -> Result<()> {
    match arguments {
        [] => {
            setup::ensure_packages(&Vec::from_iter(PACKAGES.split(' ')))?;
            shell::run(&mut cargo("test --workspace"))?;
            let device_tests = executable("device", &["--workspace"])?;
            where_they_apply(&Driver::default(), &device_tests)
        }
        [flag] if flag == "--all" => {
            let packages = PACKAGES.split(' ').chain(PACKAGES_FOR_ALL.split(' '));
            setup::ensure_packages(&Vec::from_iter(packages))?;
            shell::run(cargo("test").args(EVERYTHING))?;
            let device_tests = executable("device", &EVERYTHING)?;
            where_they_apply(&Driver::default(), &device_tests)?;
            with_poisoned_heap(&device_tests)?;
            let examples = executable("programs", &EVERYTHING)?;
            under_the_sanitizer(&Driver::default(), [&device_tests, &examples])?;
            let soundness = executable("clasp-soundness", &EVERYTHING)?;
            judge_races(&Driver::default(), &soundness, "0")?;
            let launches = record_launches(&soundness)?;
            replay(&Driver::default(), &soundness, &launches)?;
            on_oclgrind(&device_tests)?;
            on_driver(&Driver::rusticl(), &device_tests)?;
            if let Some(pocl) = Driver::current_pocl()? {
                on_driver(&pocl, &device_tests)?;
                replay(&pocl, &soundness, &launches)?;
            }
            if let Some(intel) = Driver::intel()? {
                on_driver(&intel, &device_tests)?;
                replay(&intel, &soundness, &launches)?;
                eprintln!("Running the examples on {}", intel.name);
                shell::run(intel.command(&examples).arg("--quiet"))?;
                under_the_sanitizer(&intel, [&device_tests, &examples])?;
                judge_races(&intel, &soundness, "6")?;
            }
            eprintln!("Running random kernels on Oclgrind");
            shell::run(Command::new(&soundness).args(["random", "0", "10"]))?;
            shell::run(Command::new(&soundness).args(["random", "1000000", "10"]))?;
            eprintln!("Running random jumps around barriers");
            shell::run(Command::new(&soundness).args(["barriers", "0", "12"]))?;
            eprintln!("Running random kernels as their variants");
            for test in [["random", "10", "3"], ["barriers", "12", "2"]] {
                shell::run(
                    Command::new(&soundness)
                        .args(test)
                        .env("CLASP_ADAPT", "now"),
                )?;
            }
            shell::run(Command::new(&soundness).args(["rounding", "0", "8"]))
        }
        _ => bail!("usage: cargo xtask test [--all]"),
    }
}

/// Notes what Oclgrind makes of 30 launches each of 12 random kernels.
fn record_launches(soundness: &Path) -> Result<PathBuf> {
    let file = shell::target_dir().join("launches.jsonl");
    let mut record = Command::new(soundness);
    shell::run(record.arg("record").arg(&file).args(["0", "12", "30"]))?;
    Ok(file)
}

/// Oclgrind does not optimise, so only a real driver shows what comes of undefined behaviour.
fn replay(driver: &Driver, soundness: &Path, launches: &Path) -> Result<()> {
    eprintln!("Running random kernels between canaries on {}", driver.name);
    shell::run(driver.command(soundness).arg("replay").arg(launches))
}

/// Builds the binary or integration test of this name.
fn executable(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let mut build = cargo("build --quiet --bins --tests --message-format=json");
    shell::output(build.args(packages))?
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

/// The sanitizer's own tests have run under it already.
fn under_the_sanitizer(driver: &Driver, programs: [&Path; 2]) -> Result<()> {
    eprintln!(
        "Running the device tests and the examples on {}, sanitized",
        driver.name
    );
    programs.into_iter().try_for_each(|tests| {
        let mut command = driver.command(tests);
        shell::run(
            command
                .args(["--quiet", "--skip=sanitizer::"])
                .env("CLASP_SANITIZE", "1"),
        )
    })
}

fn judge_races(driver: &Driver, soundness: &Path, first_seed: &str) -> Result<()> {
    eprintln!(
        "Running random kernels with and without races on {}",
        driver.name
    );
    shell::run(driver.command(soundness).args(["races", first_seed, "6"]))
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
    let real = log(&["--quiet", "--skip=sanitizer::"])?;
    ensure!(!has_report(&real), "Oclgrind reported a fault:\n{real}");
    Ok(())
}

fn on_driver(driver: &Driver, tests: &Path) -> Result<()> {
    eprintln!("Running the device tests on {}", driver.name);
    shell::run(driver.command(tests).arg("--quiet"))?;
    where_they_apply(driver, tests)
}

/// Runs the tests that only some drivers can. They are marked as ignored, since a test that has
/// started can only pass or fail.
fn where_they_apply(driver: &Driver, tests: &Path) -> Result<()> {
    let list = ["--list", "--ignored", "--skip=oclgrind::"];
    let listed = shell::output(Command::new(tests).args(list))?;
    let (mut passed, mut skipped) = (0, 0);
    for name in listed
        .lines()
        .filter_map(|line| line.strip_suffix(": test"))
    {
        let output = driver
            .command(tests)
            .args(["--ignored", "--exact", name])
            .output()?;
        let log = String::from_utf8_lossy(&output.stdout);
        if output.status.success() {
            passed += 1;
        } else if let Some(reason) = log.lines().find_map(|line| line.strip_prefix(SKIPPED)) {
            eprintln!("Skipped {name}: {reason}");
            skipped += 1;
        } else {
            let errors = String::from_utf8_lossy(&output.stderr);
            bail!("{name} failed on {}\n{log}{errors}", driver.name);
        }
    }
    eprintln!("Of the ignored tests, {passed} passed and {skipped} were skipped");
    Ok(())
}
