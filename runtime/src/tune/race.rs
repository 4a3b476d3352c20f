//! Timing the candidates against each other.

use std::time::{Duration, Instant};

use super::journal;
use crate::program::MOST_SPECIALIZED;
use crate::{Error, Queue, Result};

/// How often a candidate that stays in the race is timed.
const ROUNDS: usize = 5;
/// From the second round on, a candidate this many times slower than the best is dropped.
const HOPELESS: u32 = 2;
/// How many new candidates take turns at a time. With more, their specialised builds would unload
/// each other, so that every run is a cold one.
const HEAT: usize = MOST_SPECIALIZED / 2 - 1;

/// The user's closures, without their types.
pub(super) trait Candidates {
    fn run(&mut self, index: usize) -> Result<()>;
    /// Whether the output of the last run is right.
    fn is_right(&mut self) -> Result<bool>;
}

pub(super) struct Race<'a> {
    pub queue: &'a Queue,
    pub key: &'a str,
    pub names: &'a [String],
    pub candidates: &'a mut dyn Candidates,
}

/// Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Timing {
    /// A candidate that gives the device no work cannot beat one that does.
    is_idle: bool,
    device: Duration,
    /// This decides where all are idle.
    host: Duration,
}

/// A timing, or why the candidate is skipped.
type Outcome = Result<Timing>;

impl Race<'_> {
    /// The index of the winner.
    pub fn run(&mut self) -> Result<usize> {
        self.queue.wait()?.report_unheard()?;
        let (mut winner, mut failures) = (None, Vec::new());
        for heat in Vec::from_iter(0..self.names.len()).chunks(HEAT) {
            winner = self.heat(winner.iter().chain(heat).copied(), &mut failures)?;
        }
        winner.ok_or_else(|| Error::Tune {
            key: self.key.to_owned(),
            failures,
        })
    }

    /// The fastest of these candidates that works. Those that fail are added to `failures`.
    fn heat(
        &mut self,
        indices: impl Iterator<Item = usize>,
        failures: &mut Vec<(String, Error)>,
    ) -> Result<Option<usize>> {
        let mut runners = Vec::from_iter(indices.map(|index| (None, index)));
        // Round 0 warms up. Taking turns spreads any drift of the clock speed over all candidates.
        for round in 0..=ROUNDS {
            for (best, index) in std::mem::take(&mut runners) {
                match self.trial(index, round == 0)? {
                    Ok(timing) => {
                        let best = best.map_or(timing, |best: Timing| best.min(timing));
                        runners.push(((round > 0).then_some(best), index));
                    }
                    Err(error) => {
                        let (key, candidate) = (self.key, &self.names[index]);
                        tracing::debug!(key, candidate, %error, "skipped a candidate");
                        failures.push((candidate.clone(), error));
                    }
                }
            }
            if let (2.., Some(&(Some(lead), _))) = (round, runners.iter().min()) {
                let has_hope = |best: Timing| {
                    best.is_idle == lead.is_idle && best.device <= lead.device * HOPELESS
                };
                runners.retain(|(best, _)| best.is_some_and(has_hope));
            }
        }
        Ok(runners.into_iter().min().map(|(_, index)| index))
    }

    /// Whether this candidate works, and gives the right output.
    pub fn passes(&mut self, index: usize) -> Result<bool> {
        Ok(self.trial(index, true)?.is_ok())
    }

    /// Runs a candidate once, and undoes that. The outer error ends the race.
    fn trial(&mut self, index: usize, checks: bool) -> Result<Outcome> {
        let skip = |reason| Err(Error::invalid("tune", reason));
        let undo = journal::open(self.queue);
        let start = Instant::now();
        let device = self.queue.time(|| self.candidates.run(index));
        let device = device.and_then(|own| Ok(own + undo.time_on_other_queues()?));
        let (host, work) = (start.elapsed(), undo.work());
        let outcome = device.and_then(|device| {
            if work.has_empty_grid && !work.has_kernel {
                return skip("its grid is empty, so it runs nothing");
            }
            if checks && !self.candidates.is_right()? {
                return skip("its output fails the check");
            }
            Ok(Timing {
                is_idle: !work.has_command,
                device,
                host,
            })
        });
        // Also after a failure, so that no fault of this candidate is left for the program.
        let faults = undo.roll_back()?.withdraw();
        Ok(faults.and(outcome))
    }
}
