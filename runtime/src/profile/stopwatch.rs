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
    laps: Mutex<Vec<Tally>>,
}

struct Tally {
    id: u64,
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

    pub(crate) fn start(&self) -> Lap<'_> {
        let id = unique_id();
        let mut laps = lock(&self.laps);
        laps.push(Tally {
            id,
            pending: VecDeque::new(),
            nanos: 0,
        });
        self.running.store(laps.len(), Ordering::Relaxed);
        Lap {
            stopwatch: self,
            id,
        }
    }

    pub(crate) fn record(&self, command: &Timed) {
        for tally in lock(&self.laps).iter_mut() {
            tally.pending.push_back(command.clone());
            // What fails here is tried again, and reported, at the end of the lap.
            while tally.pending.len() > BACKLOG
                && tally.pending[0].event.is_complete().unwrap_or(false)
                && tally.add_oldest().is_ok()
            {}
        }
    }

    fn remove(&self, id: u64) -> Option<Tally> {
        let mut laps = lock(&self.laps);
        let index = laps.iter().position(|tally| tally.id == id)?;
        self.running.store(laps.len() - 1, Ordering::Relaxed);
        Some(laps.swap_remove(index))
    }
}

impl Tally {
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
        let mut tally = self.stopwatch.remove(self.id).expect("a lap stops once");
        while let Some(oldest) = tally.pending.front() {
            oldest.event.wait()?;
            tally.add_oldest()?;
        }
        Ok(Duration::from_nanos(tally.nanos))
    }
}

impl Drop for Lap<'_> {
    fn drop(&mut self) {
        self.stopwatch.remove(self.id);
    }
}
