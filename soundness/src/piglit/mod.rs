//! piglit's OpenCL program tests: whatever passes as written must pass through `launch`:
//! normally, with every check forced and under the sanitizer, unless it really goes out of bounds or races.

mod file;
mod safe;
mod values;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;

use crate::as_written::Driver;
use crate::oclgrind;
use file::{File, Test};

/// The command that runs some tests of one file in one way.
pub const CHILD: &str = "piglit-child";

const AS_WRITTEN: &str = "as-written";
const LAUNCH: &str = "launch";
const GUARDED: &str = "guarded";
const SANITIZED: &str = "sanitized";

/// What a child prints before the outcome of each test.
const MARK: &str = "@test ";
const PASSED: &str = "passed";

#[derive(Default)]
struct Tally {
    tests: usize,
    passed: usize,
    /// They fail through clasp, but also as written.
    excused: usize,
    /// They pass as written, but only by luck: Oclgrind finds an invalid access or a race.
    invalid: usize,
}

/// Runs one in `one_in` of the tests under `directory`.
pub fn run(directory: &Path, one_in: usize) -> Result<()> {
    let mut jobs = Vec::new();
    let mut seen = 0;
    for path in test_files(directory)? {
        let file = File::read(&path).with_context(|| path.display().to_string())?;
        let tests = (0..file.tests.len()).filter(|test| (seen + test) % one_in.max(1) == 0);
        let tests: Vec<_> = tests.collect();
        seen += file.tests.len();
        if !tests.is_empty() {
            jobs.push((path, tests));
        }
    }
    ensure!(!jobs.is_empty(), "no tests under {}", directory.display());

    let mut total = Tally::default();
    let tallies = jobs.par_iter().map(|(path, tests)| judge(path, tests));
    for tally in tallies.collect::<Result<Vec<_>>>()? {
        total.tests += tally.tests;
        total.passed += tally.passed;
        total.excused += tally.excused;
        total.invalid += tally.invalid;
    }
    let Tally {
        tests,
        passed,
        excused,
        invalid,
    } = total;
    println!(
        "{tests} of {seen} tests run: {passed} pass through `launch`, normally, with \
         CLASP_GUARD=all and under the sanitizer; {excused} do not pass as written either; \
         {invalid} go out of bounds or race, also by Oclgrind's account"
    );
    let broken = tests - passed - excused - invalid;
    ensure!(
        broken == 0,
        "{broken} tests pass as written, but not through `launch`"
    );
    ensure!(passed > 0, "no test passed");
    Ok(())
}

fn test_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(directory).with_context(|| directory.display().to_string())? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(test_files(&path)?);
        } else if path
            .extension()
            .is_some_and(|it| it == "cl" || it == "program_test")
        {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// Builds take nearly all the time, so a test is run as written only if that could excuse it.
fn judge(path: &Path, tests: &[usize]) -> Result<Tally> {
    let mut failures: BTreeMap<usize, String> = BTreeMap::new();
    for way in [LAUNCH, GUARDED, SANITIZED] {
        let open: Vec<_> = tests
            .iter()
            .copied()
            .filter(|test| !failures.contains_key(test))
            .collect();
        for (test, failure) in failures_in_child(way, path, &open)? {
            failures.insert(test, format!("{way}: {failure}"));
        }
    }
    let failed: Vec<_> = failures.keys().copied().collect();
    let excused = failures_in_child(AS_WRITTEN, path, &failed)?;
    let mut invalid = 0;
    for (test, failure) in failures
        .iter()
        .filter(|(test, _)| !excused.contains_key(test))
    {
        let mut command = oclgrind::command_with(&["--data-races"])?;
        let output = command
            .args([CHILD, AS_WRITTEN])
            .arg(path)
            .arg(test.to_string())
            .output()?;
        let log = String::from_utf8_lossy(&output.stderr);
        let is_invalid = oclgrind::has_bad_access(&log) || oclgrind::has_race(&log);
        invalid += usize::from(is_invalid);
        let judgement = if is_invalid { "invalid" } else { "BROKEN" };
        println!("{judgement}: {}, test {test}, {failure}", path.display());
    }
    Ok(Tally {
        tests: tests.len(),
        passed: tests.len() - failed.len(),
        excused: excused.len(),
        invalid,
    })
}

fn failures_in_child(
    way: &str,
    path: &Path,
    mut tests: &[usize],
) -> Result<BTreeMap<usize, String>> {
    let mut failures = BTreeMap::new();
    while !tests.is_empty() {
        let mut command = Command::new(env::current_exe()?);
        command
            .args([CHILD, way])
            .arg(path)
            .args(tests.iter().map(usize::to_string));
        command
            .env("CLASP_CACHE", "off")
            .env("CLASP_GUARD", if way == LAUNCH { "" } else { "all" })
            .env("CLASP_SANITIZE", if way == SANITIZED { "1" } else { "" });
        let output = command.output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let mut outcomes = text.split(MARK).skip(1);
        while let Some((&test, rest)) = tests.split_first() {
            tests = rest;
            let Some(outcome) = outcomes.next() else {
                let log = String::from_utf8_lossy(&output.stderr);
                failures.insert(
                    test,
                    format!("the process ended ({}): {log}", output.status),
                );
                break;
            };
            if !outcome.starts_with(PASSED) {
                failures.insert(test, outcome.trim_end().to_owned());
            }
        }
    }
    Ok(failures)
}

/// Runs these tests of a file, and prints the outcome of each.
pub fn child(way: &str, path: &Path, tests: &[&str]) -> Result<()> {
    let file = File::read(path)?;
    if way == AS_WRITTEN {
        let driver = Driver::new()?;
        let program = driver.build(&file.source, &file.options);
        return report(&file, tests, |test| {
            let program = program.as_ref().map_err(|error| anyhow!("{error}"))?;
            driver.run(program, &test.kernel, &mut test.arguments, &test.items)
        });
    }
    let queue = clasp::Queue::new()?;
    let program = safe::build(&queue, path, &file);
    report(&file, tests, |test| {
        let program = program.as_ref().map_err(|error| anyhow!("{error}"))?;
        safe::run(&queue, program, test)
    })
}

fn report(file: &File, tests: &[&str], run: impl Fn(&mut Test) -> Result<()>) -> Result<()> {
    for number in tests {
        let mut test = file.tests[number.parse::<usize>()?].clone();
        match run(&mut test).and_then(|()| test.check()) {
            Ok(()) => println!("{MARK}{PASSED}"),
            Err(error) => println!("{MARK}failed: {error:#}"),
        }
    }
    Ok(())
}
