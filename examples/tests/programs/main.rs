//! Runs each example at small and awkward sizes. They check their own results.
//!
//! These tests run the binaries that a plain `cargo test` builds; after `--test programs`, which
//! builds none, they may be stale.

mod first;
mod large;

use std::path::{Path, PathBuf};
use std::process::Command;

fn binary(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_BIN_EXE_clasp-bench")).with_file_name("examples");
    let path = folder
        .join(name)
        .with_extension(std::env::consts::EXE_EXTENSION);
    assert!(
        path.exists(),
        "{path:?} is missing: run `cargo build --examples`"
    );
    path
}

/// An example's name and its arguments, separated by spaces.
fn example(line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = Command::new(binary(words.next().unwrap()));
    command.args(words);
    command
}

/// What a command that must succeed prints.
#[track_caller]
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{command:?}: {}\n{log}",
        output.status
    );
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_prints(line: &str, expected: &str) {
    assert_contains(&output(&mut example(line)), expected);
}

/// The command must end with an error, not a panic or a crash.
#[track_caller]
fn assert_refuses(command: &mut Command, expected: &str) {
    let output = command.output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(
        matches!(output.status.code(), Some(1 | 2)),
        "{command:?}: {}\n{log}",
        output.status
    );
    assert_contains(&log, expected);
}

#[track_caller]
fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
}
