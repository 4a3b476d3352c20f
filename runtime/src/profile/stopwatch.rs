//! The device time of one queue, while anyone is measuring it.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::timer::Timed;
use crate::Result;
use crate::sync::{lock, unique_id};

/// Past this many events, the completed ones are added up, so that a long lap holds few.
const BACKLOG: usize = 256;

#[derive(Default)]
pub(crate) struct Stopwatch {
    /// Changes only under the lock.
    running: AtomicUsize,
    laps: Mutex<Vec<(u64, Tally)>>,
}

/// The sum of the times of some commands.
#[derive(Default)]
pub(crate) struct Tally {
    pending: VecDeque<Timed>,
    nanos: u64,
}

/// One measurement. Laps may nest and overlap.
pub(crate) struct Lap<'a> {
    stopwatch: &'a Stopwatch,
    id: u64,
}

impl Stopwatch {
    #[inline]
    pub(crate) fn is_running(&self) -> bool {
        self.running.load(Ordering::Relaxed) > 0
    }

    /// The id of the oldest lap that is running.
    pub(crate) fn lap(&self) -> Option<u64> {
        let oldest = || lock(&self.laps).iter().map(|(id, _)| *id).min();
        self.is_running().then(oldest).flatten()
    }

    pub(crate) fn start(&self) -> Lap<'_> {
        let id = unique_id();
        let mut laps = lock(&self.laps);
        laps.push((id, Tally::default()));
        self.running.store(laps.len(), Ordering::Relaxed);
        Lap {
            stopwatch: self,
            id,
        }
    }

    pub(crate) fn record(&self, command: &Timed) {
        for (_, tally) in lock(&self.laps).iter_mut() {
            tally.add(command);
        }
    }

    fn remove(&self, id: u64) -> Option<Tally> {
        let mut laps = lock(&self.laps);
        let index = laps.iter().position(|(lap, _)| *lap == id)?;
        self.running.store(laps.len() - 1, Ordering::Relaxed);
        Some(laps.swap_remove(index).1)
    }
}

impl Tally {
    pub(crate) fn add(&mut self, command: &Timed) {
        self.pending.push_back(command.clone());
        // What fails here is tried again, and reported, by `total`.
        while self.pending.len() > BACKLOG
            && self.pending[0].event.is_complete().unwrap_or(false)
            && self.add_oldest().is_ok()
        {}
    }

    /// Waits for the commands.
    pub(crate) fn total(mut self) -> Result<Duration> {
        while let Some(oldest) = self.pending.front() {
            oldest.event.wait()?;
            self.add_oldest()?;
        }
        Ok(Duration::from_nanos(self.nanos))
    }

    fn add_oldest(&mut self) -> Result<()> {
        self.nanos += self.pending[0]
            .run_time()?
            .map_or(0, |time| time.end - time.start);
        self.pending.pop_front();
        Ok(())
    }
}

impl Lap<'_> {
    pub(crate) fn stop(self) -> Result<Duration> {
        self.stopwatch
            .remove(self.id)
            .expect("a lap stops once")
            .total()
    }
}

impl Drop for Lap<'_> {
    fn drop(&mut self) {
        self.stopwatch.remove(self.id);
    }
}
