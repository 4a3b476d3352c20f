//! `cargo xtask test`.

mod oclgrind;
mod steps;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::drivers::Driver;
use crate::setup;
use crate::shell::{self, cargo};
use steps::Steps;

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

/// Runs the tests. `--all` adds the MPI example, more drivers and random kernels; words after it
/// choose among its steps.
pub fn run(arguments: &[String]) -> Result<()> {
    match arguments {
        [] => {
            setup::ensure_packages(&Vec::from_iter(PACKAGES.split(' ')))?;
            shell::run(&mut cargo("test --workspace"))?;
            let device_tests = executable("device", &["--workspace"])?;
            println!("{}", where_they_apply(&Driver::default(), &device_tests)?);
            Ok(())
        }
        [flag, words @ ..] if flag == "--all" => run_all(words),
        _ => bail!("usage: cargo xtask test [--all [STEP]…]"),
    }
}

fn run_all(words: &[String]) -> Result<()> {
    let packages = PACKAGES.split(' ').chain(PACKAGES_FOR_ALL.split(' '));
    setup::ensure_packages(&Vec::from_iter(packages))?;
    let (default, rusticl) = (Driver::default(), Driver::rusticl());
    let (pocl, intel) = (Driver::current_pocl()?, Driver::intel()?);

    shell::run(cargo("test --no-run").args(EVERYTHING))?;
    let build = |name| executable(name, &EVERYTHING);
    let (device, examples) = (&build("device")?, &build("programs")?);
    let (algorithms, soundness) = (&build("algorithms")?, &build("clasp-soundness")?);

    let mut steps = Steps::default();
    steps.command(
        "cargo test",
        uncached(cargo("test --no-fail-fast")),
        &EVERYTHING.join(" "),
    );
    for driver in [&rusticl].into_iter().chain(&intel) {
        let name = format!("device tests on {}", driver.name);
        steps.command(&name, driver.command(device), "--quiet");
    }
    // PoCL is slow to build, so its further runs take only the tests that they are there for.
    if let Some(pocl) = &pocl {
        let name = format!("tests of the emitted code on {}", pocl.name);
        let arguments = "--quiet emitted:: --skip=emitted::proofs";
        steps.command(&name, uncached(pocl.command(device)), arguments);
    }
    for driver in [&default, &rusticl].into_iter().chain(&pocl).chain(&intel) {
        let name = format!("ignored device tests on {}", driver.name);
        steps.add(&name, || where_they_apply(driver, device));
    }
    steps.add("device tests on Oclgrind", || {
        oclgrind::reports_a_fault(&mut oclgrind::command(device, "--ignored oclgrind::"))?;
        oclgrind::reports_nothing(&mut oclgrind::command(device, "--skip=sanitizer::"))
    });
    for (driver, skipped) in [(Some(&default), "--skip=emitted::"), (intel.as_ref(), "")] {
        let Some(driver) = driver else { continue };
        for (what, tests) in [("device tests", device), ("examples", examples)] {
            // The sanitizer's own tests have run under it already.
            let name = format!("{what} on {}, sanitized", driver.name);
            let arguments = format!("--quiet --skip=sanitizer:: {skipped}");
            steps.command(&name, sanitized(driver, tests), &arguments);
        }
    }
    if let Some(intel) = &intel {
        let name = format!("examples on {}", intel.name);
        steps.command(&name, intel.command(examples), "--quiet");
    }
    add_algorithms(&mut steps, algorithms, intel.as_ref());
    add_random_kernels(
        &mut steps,
        soundness,
        &default,
        pocl.as_ref(),
        intel.as_ref(),
    );

    // A driver that reads an object after we have released it then gives wrong results, not lucky ones.
    let mut poisoned = uncached(default.command(device));
    poisoned.env(
        "GLIBC_TUNABLES",
        "glibc.malloc.tcache_count=0:glibc.malloc.perturb=165",
    );
    steps.command(
        "device tests with freed memory overwritten",
        poisoned,
        "--quiet --skip=emitted:: --skip=sanitizer::",
    );
    steps.run(words)
}

/// Asking PoCL for a binary to store makes it build a kernel once more. The cache's own tests name
/// a folder.
fn uncached(mut command: Command) -> Command {
    command.env("CLASP_CACHE", "off");
    command
}

fn sanitized(driver: &Driver, tests: &Path) -> Command {
    let mut command = uncached(driver.command(tests));
    command.env("CLASP_SANITIZE", "1");
    command
}

/// A CPU gets the serial layout, so these runs ask for the two that GPUs get.
fn add_algorithms<'a>(steps: &mut Steps<'a>, tests: &'a Path, intel: Option<&Driver>) {
    steps.add("algorithms on Oclgrind, chained", || {
        let mut command = oclgrind::command(tests, "lengths::sums sorting does_not_commute");
        oclgrind::reports_nothing(command.env("CLASP_LAYOUT", "chained"))
    });
    let some = "--quiet lengths::sums histograms";
    steps.command(
        "algorithms on Rusticl",
        Driver::rusticl().command(tests),
        some,
    );
    if let Some(intel) = intel {
        let mut command = sanitized(intel, tests);
        command.env("CLASP_LAYOUT", "tiled");
        let name = format!("algorithms on {}, tiled and sanitized", intel.name);
        steps.command(&name, command, &format!("{some} selection library::"));
    }
}

fn add_random_kernels<'a>(
    steps: &mut Steps<'a>,
    soundness: &'a Path,
    default: &'a Driver,
    pocl: Option<&'a Driver>,
    intel: Option<&'a Driver>,
) {
    // Oclgrind does not optimise, so only a real driver shows what comes of undefined behaviour.
    // From seed 2,000,000 on, each kernel has one construct that is apt to break a guard.
    for (seed, kernels, launches, pocl) in [("0", "12", "30", pocl), ("2000000", "16", "10", None)]
    {
        let name = format!("random kernels from seed {seed} between canaries");
        steps.add(&name, move || {
            let file = shell::target_dir().join(format!("launches-{seed}.jsonl"));
            let mut record = Command::new(soundness);
            record.arg("record").arg(&file);
            let mut log = shell::log(record.args([seed, kernels, launches]))?;
            for driver in [default].into_iter().chain(pocl).chain(intel) {
                log += &shell::log(driver.command(soundness).arg("replay").arg(&file))?;
            }
            Ok(log)
        });
    }
    // PoCL takes several times as long to build them with the sanitizer's checks.
    let driver = intel.unwrap_or(default);
    let name = format!("random kernels with and without races on {}", driver.name);
    steps.command(&name, driver.command(soundness), "races 6 6");
    for arguments in [
        "random 0 10",
        "random 1000000 10",
        "barriers 0 12",
        "rounding 0 8",
    ] {
        let name = format!("clasp-soundness {arguments}");
        steps.command(&name, Command::new(soundness), arguments);
    }
    for arguments in ["random 10 3", "barriers 12 2"] {
        let mut command = Command::new(soundness);
        command.env("CLASP_ADAPT", "now");
        let name = format!("clasp-soundness {arguments}, as variants");
        steps.command(&name, command, arguments);
    }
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

/// Runs the tests that only some drivers can. They are marked as ignored, since a test that has
/// started can only pass or fail.
fn where_they_apply(driver: &Driver, tests: &Path) -> Result<String> {
    let list = ["--list", "--ignored", "--skip=oclgrind::"];
    let listed = shell::output(Command::new(tests).args(list))?;
    let (mut passed, mut skipped) = (0, String::new());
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
            skipped += &format!("Skipped {name}: {reason}\n");
        } else {
            let errors = String::from_utf8_lossy(&output.stderr);
            bail!("{name} failed on {}\n{log}{errors}", driver.name);
        }
    }
    Ok(format!("{skipped}Of the ignored tests, {passed} passed"))
}
