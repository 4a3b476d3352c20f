//! Launches: their grids and arguments, their proofs and guards, and the programs behind them.

mod arguments;
mod grids;
mod guards;
mod limits;
mod many_parameters;
mod proofs;
mod races;
mod run_time;
mod sources;
mod traps;
mod tuning;

use clasp::{Error, Result, Violation};

/// Asserts that `result` is an error whose text has all these parts.
#[track_caller]
fn assert_fails<T>(result: Result<T>, parts: &[&str]) {
    let Err(error) = result else {
        panic!("expected an error with {parts:?}");
    };
    for part in parts {
        assert!(error.to_string().contains(part), "no `{part}` in: {error}");
    }
}

#[track_caller]
fn violation<T>(result: Result<T>) -> Violation {
    match result {
        Err(Error::Violation(violation)) => *violation,
        Err(other) => panic!("expected a violation, not: {other}"),
        Ok(_) => panic!("expected a violation"),
    }
}

fn iota(len: usize) -> Vec<i32> {
    (0..len as i32).collect()
}
