//! Choosing the fastest of several values by trying them.

use std::fmt::{Debug, Display};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::cache::{Cache, Key};
use crate::sync::lock;
use crate::{Error, Queue, Result};

/// How often a candidate that stays in the race is timed.
const ROUNDS: usize = 5;
/// From the second round on, a candidate this many times slower than the best is dropped.
const HOPELESS: u32 = 2;

/// The winners of this process, which so outlast a cache that is off.
static WINNERS: Mutex<Vec<(Key, usize)>> = Mutex::new(Vec::new());

/// Returns the candidate for which `run` takes the least time on the device.
///
/// Each candidate is run once to build and warm up, and then timed a few times, so `run` must
/// bear repeating. A candidate for which it fails is skipped. The winner is remembered in the
/// cache folder for this device, driver, `key` and list of candidates (by their `Debug` text);
/// a later call returns it and runs nothing.
///
/// ```
/// use clasp::{Grid, Queue, kernel};
///
/// #[kernel { __kernel void halve(__global float *x) { x[get_global_id(0)] *= 0.5f; } }]
/// struct Halve;
///
/// let queue = Queue::new()?;
/// let mut x = queue.zeros(4096)?;
/// let local = clasp::tune(&queue, "halve", [16, 64, 1 << 30], |local| {
///     Halve { x: &mut x }.launch(&queue, Grid::new(4096).local(local))
/// })?;
/// assert!(local == 16 || local == 64);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// [`Error::Tune`] if no candidate works, or the error of work that was already on the queue.
pub fn tune<V: Clone + Debug>(
    queue: &Queue,
    key: impl Display,
    candidates: impl IntoIterator<Item = V>,
    mut run: impl FnMut(V) -> Result<()>,
) -> Result<V> {
    let mut candidates: Vec<V> = candidates.into_iter().collect();
    let names: Vec<String> = candidates.iter().map(|v| format!("{v:?}")).collect();
    let mut run = |index: usize| run(candidates[index].clone());
    let winner = recall_or_race(queue, &key.to_string(), &names, &mut run)?;
    Ok(candidates.swap_remove(winner))
}

type Run<'a> = &'a mut dyn FnMut(usize) -> Result<()>;

fn recall_or_race(queue: &Queue, key: &str, names: &[String], run: Run<'_>) -> Result<usize> {
    let fields = [key].into_iter().chain(names.iter().map(String::as_str));
    let entry = Key::new(queue.device(), fields);
    if let Some((_, winner)) = lock(&WINNERS).iter().find(|(known, _)| *known == entry) {
        return Ok(*winner);
    }
    let cache = Cache::tuning();
    let stored = cache.as_ref().and_then(|cache| cache.get(&entry));
    let recalled = stored.and_then(|name| names.iter().position(|n| n.as_bytes() == name));
    let winner = recalled.map_or_else(|| race(queue, key, names, run), Ok)?;
    if let (Some(cache), None) = (cache, recalled) {
        cache.put(&entry, || Ok(names[winner].clone().into_bytes()));
    }
    let recalled = recalled.is_some();
    tracing::debug!(key, winner = names[winner], recalled, "tuned");
    lock(&WINNERS).push((entry, winner));
    Ok(winner)
}

/// Time on the device, and then on the host, which decides where nothing was enqueued.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Timing {
    device: Duration,
    host: Duration,
}

fn race(queue: &Queue, key: &str, names: &[String], run: Run<'_>) -> Result<usize> {
    // A fault of earlier work is the caller's to see, and no reason to skip a candidate.
    queue.finish()?;
    let mut failures = Vec::new();
    let mut runners: Vec<(Option<Timing>, usize)> = (0..names.len()).map(|i| (None, i)).collect();
    // Round 0 warms up. Taking turns spreads any drift of the clock speed over all candidates.
    for round in 0..=ROUNDS {
        runners.retain_mut(|(best, index)| match time(queue, *index, run) {
            Ok(timing) => {
                *best = (round > 0).then(|| best.map_or(timing, |best| best.min(timing)));
                true
            }
            Err(error) => {
                tracing::debug!(key, candidate = names[*index], %error, "skipped a candidate");
                failures.push((names[*index].clone(), error));
                false
            }
        });
        if let (2.., Some(&(Some(lead), _))) = (round, runners.iter().min()) {
            runners.retain(|(best, _)| best.is_some_and(|b| b.device <= lead.device * HOPELESS));
        }
    }
    let winner = runners.into_iter().min().map(|(_, index)| index);
    winner.ok_or_else(|| Error::Tune {
        key: key.to_owned(),
        failures,
    })
}

fn time(queue: &Queue, index: usize, run: Run<'_>) -> Result<Timing> {
    let start = Instant::now();
    let device = queue.time(|| run(index));
    // Also after a failure, so that no fault of this candidate is blamed on the next.
    let finished = queue.finish();
    let (device, host) = (device?, start.elapsed());
    finished.map(|()| Timing { device, host })
}
