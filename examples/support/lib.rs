//! What the examples share: seeded inputs, checks against a reference, and a progress bar.

pub mod check;
pub mod random;

use std::time::{Duration, Instant};

use clasp::Queue;
use indicatif::{ProgressBar, ProgressStyle};

/// Parses a size on the command line: at least 1, and small enough for a kernel's `int`.
pub fn size(text: &str) -> Result<usize, String> {
    match text.parse::<i32>() {
        Ok(size @ 1..) => Ok(size as usize),
        _ => Err(format!("give a whole number from 1 to {}", i32::MAX)),
    }
}

/// A progress bar, which shows only on a terminal and goes when it is dropped.
pub fn progress(label: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent}%, {eta} left");
    ProgressBar::new(steps as u64)
        .with_style(style.expect("the template is valid"))
        .with_prefix(label)
}

/// Enqueues each step under a progress bar, and returns how long the device took over them all.
pub fn in_steps<E: From<clasp::Error>>(
    gpu: &Queue,
    label: &'static str,
    steps: usize,
    mut enqueue: impl FnMut(usize) -> Result<(), E>,
) -> Result<Duration, E> {
    // Launches return at once, so the bar tells the truth only after a wait.
    const WAITS: usize = 20;
    let bar = progress(label, steps);
    let start = Instant::now();
    for step in 0..steps {
        enqueue(step)?;
        if (step + 1) % steps.div_ceil(WAITS) == 0 {
            gpu.finish()?;
            bar.set_position(step as u64 + 1);
        }
    }
    gpu.finish()?;
    Ok(start.elapsed())
}
