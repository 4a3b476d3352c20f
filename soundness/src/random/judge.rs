//! Reads the log of a child: which launches were valid as written, and what `launch` made of them.

use std::process::ExitStatus;

use super::trial::Outcome;
use crate::oclgrind::{has_bad_access, has_divergence};
use crate::tally::Tally;

/// The marks that a child prints, each at the start of a line: before a launch as written, with
/// its description; before the same launch through clasp; and after that, with [`Outcome`].
pub const AS_WRITTEN: &str = "@as-written ";
pub const THROUGH_CLASP: &str = "@clasp";
pub const OUTCOME: &str = "@outcome ";
/// What stands before the error that ended the trial of a kernel.
pub const FAILED: &str = "@failed ";

pub const INVALID_ACCESS: &str = "`launch` ran an invalid access";

/// Oclgrind cannot run some of what its optimiser makes of packed structs.
const ODD_INTEGER: &str = "Unsupported constant int size";
const FATAL_REPORT: &str = "OCLGRIND FATAL ERROR";

/// What a child says of a launch, besides its [`Outcome`].
pub const DIFFERS: &str = "the results differ";
pub const SPILLS: &str = "memory beside a view has changed";
/// The launch as written cannot show the fault.
pub const EXCUSED: &str = "the fault is excused";
/// The views are not aligned as the buffers of the launch as written are, and that matters.
pub const SKEWED: &str = "the views are skewed";

pub fn read(log: &str, status: ExitStatus) -> Tally {
    let mut tally = Tally::default();
    let mut last_kernel = "";
    for launch in log.split(AS_WRITTEN).skip(1) {
        let (description, rest) = launch.split_once('\n').unwrap_or((launch, ""));
        let (as_written, rest) = rest.split_once(THROUGH_CLASP).unwrap_or((rest, ""));
        let (through_clasp, said) = rest.split_once(OUTCOME).unwrap_or((rest, ""));
        let said = said.lines().next().unwrap_or_default();
        let Some(outcome) = Outcome::starting(said) else {
            continue;
        };

        *tally.outcomes.entry(outcome).or_default() += 1;
        tally.compared += usize::from(!has_bad_access(as_written) && !has_divergence(as_written));
        // One finding for each kernel is enough.
        let kernel = description.split(',').next().unwrap_or_default();
        if let Some(finding) = finding(as_written, through_clasp, outcome, said)
            && kernel != last_kernel
        {
            last_kernel = kernel;
            let reports = [as_written, through_clasp].map(|log| excerpt(log.trim()));
            let reports = format!("as written: {}\nthrough clasp: {}", reports[0], reports[1]);
            tally
                .findings
                .push(format!("{finding}: {description}\n{said}\n{reports}"));
        }
    }
    for (at, _) in log.match_indices(FAILED) {
        let cause = log[..at]
            .lines()
            .rev()
            .take(3)
            .collect::<Vec<_>>()
            .join(" ");
        if cause.contains(ODD_INTEGER) {
            continue;
        }
        let error = log[at + FAILED.len()..].lines().next().unwrap_or_default();
        tally
            .findings
            .push(format!("a kernel could not be tried: {error}\n{cause}"));
    }
    if !status.success() {
        let last = log.rsplit(AS_WRITTEN).next().unwrap_or_default();
        let ending: Vec<_> = last.lines().rev().take(20).collect();
        let ending: Vec<_> = ending.into_iter().rev().collect();
        let launch = last.lines().next().unwrap_or_default();
        tally.findings.push(format!(
            "the child failed ({status}) at or after {launch}\n{}",
            ending.join("\n")
        ));
    }
    tally
}

fn finding(
    as_written: &str,
    through_clasp: &str,
    outcome: Outcome,
    said: &str,
) -> Option<&'static str> {
    let diverges = has_divergence(as_written);
    let is_error = outcome.is_violation();
    Some(match () {
        () if has_bad_access(through_clasp) || said.contains(SPILLS) => INVALID_ACCESS,
        () if [as_written, through_clasp]
            .iter()
            .any(|log| log.contains(FATAL_REPORT)) =>
        {
            "Oclgrind gave up"
        }
        () if said.contains(SKEWED) || outcome == Outcome::BeyondLimits => return None,
        // Each work-item's own arguments to a copy are proved, so they may differ.
        () if as_written.contains("divergence detected (barrier)")
            && outcome == Outcome::Proved =>
        {
            "a launch with a divergent barrier was proved"
        }
        () if diverges => return None,
        () if has_bad_access(as_written) && !is_error => "an invalid launch was not reported",
        () if has_bad_access(as_written) => return None,
        () if is_error && !said.contains(EXCUSED) => "a valid launch was rejected",
        () if !is_error && said.contains(DIFFERS) => "a valid launch has another result",
        () => return None,
    })
}

fn excerpt(log: &str) -> String {
    log.lines().take(8).collect::<Vec<_>>().join("\n")
}
