//! The child that runs one kernel's recorded launches on the device, and judges each.

use std::io;
use std::process;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use clasp::{DeviceKind, Program, Queue};

use super::record::{Expected, Launch, Record, changes};
use crate::random::inputs::{ITEMS, OUT};
use crate::random::trial::{Outcome, Seen, Trial};

/// The marks that the child prints on its standard error, each at the start of a line: before a
/// launch, with its number; after one, with its [`Outcome`] and whether its values were compared;
/// and before a finding, which ends the child.
pub const LAUNCH: &str = "@launch ";
pub const OUTCOME: &str = "@outcome ";
pub const COMPARED: &str = " compared";
pub const FINDING: &str = "@finding ";

/// The canaries on either side of a view.
const MARGIN: usize = 1024;
/// For a launch that waits without working.
const CLOCK_SECONDS: u64 = 900;

/// Leaves other bytes on each work-item's stack. A GPU's are otherwise mostly zero, which hides
/// what its compiler assumes of bytes that were never set.
const SOIL: &str = "kernel void soil(global uint *seen, uint round) {
    uint id = get_global_id(0), stack[1024];
    for (uint i = 0; i < 1024; i++) stack[(i + round) & 1023] = (id + round) * 2654435761u >> (id & 31);
    if (stack[id & 1023] == 1) atomic_inc(seen);
}";
/// More than a GPU runs at once.
const SOILING_ITEMS: usize = 1 << 19;

/// Counts the launches, for the watchdog.
static STARTED: AtomicU64 = AtomicU64::new(0);

/// Reads a [`Record`] from the standard input. Each launch, with its builds, has `seconds` of
/// processor time, which unlike time on the clock does not run out on a busy machine.
pub fn child(seconds: u64) -> Result<()> {
    let record: Record = serde_json::from_reader(io::stdin().lock())?;
    thread::spawn(move || watch(seconds));
    let queue = Queue::new()?;
    let Some(trial) = Trial::new(&queue, record.seed, MARGIN)? else {
        return Ok(());
    };
    let is_cpu = queue.device().info().kind == DeviceKind::Cpu;
    let soil = (!is_cpu).then(|| Program::from_source(&queue, SOIL));
    let (soil, mut seen) = (soil.transpose()?, queue.zeros::<u32>(1)?);
    for (number, launch) in record.launches.iter().enumerate() {
        if let Some(soil) = &soil {
            (soil.kernel("soil")?.arg("seen", &mut seen))
                .arg("round", number as u32)
                .launch(&queue, SOILING_ITEMS)?;
        }
        STARTED.fetch_add(1, Ordering::Relaxed);
        eprintln!("{LAUNCH}{number}");
        let seen = trial.launch(&launch.inputs)?;
        if let Some(finding) = finding(launch, &seen) {
            eprintln!("{FINDING}{finding} ({:?})", seen.outcome);
            // The driver's own memory may be damaged too.
            process::abort();
        }
        let is_compared =
            matches!(launch.expected, Expected::Changes(_)) && seen.outcome <= Outcome::Guarded;
        eprintln!(
            "{OUTCOME}{:?}{}",
            seen.outcome,
            if is_compared { COMPARED } else { "" }
        );
    }
    Ok(())
}

fn finding(launch: &Launch, seen: &Seen) -> Option<String> {
    if !seen.spilled.is_empty() {
        return Some(format!(
            "it wrote outside its view of `{}`",
            seen.spilled.join("`, `")
        ));
    }
    match (&launch.expected, seen.outcome.is_violation()) {
        _ if seen.outcome == Outcome::BeyondLimits => None,
        (Expected::Violation, false) => Some("an invalid launch was not reported".to_owned()),
        (Expected::Changes(_), true) if !seen.is_excused => {
            Some(format!("a valid launch failed: {}", seen.error))
        }
        (Expected::Changes(expected), false) => {
            let found = changes(&launch.inputs, [&seen.views[OUT], &seen.views[ITEMS]]);
            let only = |own: &[Vec<(usize, i32)>; 2], other: &[Vec<_>; 2]| {
                [0, 1].map(|buffer| {
                    Vec::from_iter(
                        own[buffer]
                            .iter()
                            .copied()
                            .filter(|change| !other[buffer].contains(change))
                            .take(6),
                    )
                })
            };
            (found != *expected).then(|| {
                format!(
                    "`out` and `items` got {:?} in place of {:?}",
                    only(&found, expected),
                    only(expected, &found)
                )
            })
        }
        _ => None,
    }
}

/// Ends the process if a launch takes too long.
fn watch(seconds: u64) {
    let (mut watched, mut since, mut waited) = (0, processor_seconds(), 0);
    while processor_seconds() - since < seconds && waited < CLOCK_SECONDS {
        thread::sleep(Duration::from_secs(1));
        waited += 1;
        let started = STARTED.load(Ordering::Relaxed);
        if started != watched {
            (watched, since, waited) = (started, processor_seconds(), 0);
        }
    }
    eprintln!("{FINDING}it does not end");
    process::abort();
}

#[cfg(unix)]
fn processor_seconds() -> u64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is valid for writing.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as u64
}

#[cfg(not(unix))]
fn processor_seconds() -> u64 {
    0
}
