//! The device time of one queue, while anyone is measuring it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ocl::ffi;

use crate::Result;
use crate::driver::Event;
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
    pending: VecDeque<Arc<Event>>,
    commands: usize,
    nanos: u64,
}

/// One measurement. Laps may nest and overlap.
pub(crate) struct Lap<'a> {
    stopwatch: &'a Stopwatch,
    id: u64,
    started: Instant,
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
            commands: 0,
            nanos: 0,
        });
        self.running.store(laps.len(), Ordering::Relaxed);
        Lap {
            stopwatch: self,
            id,
            started: Instant::now(),
        }
    }

    pub(crate) fn record(&self, event: &Arc<Event>) {
        for tally in lock(&self.laps).iter_mut() {
            tally.commands += 1;
            tally.pending.push_back(event.clone());
            // What fails here is tried again, and reported, at the end of the lap.
            while tally.pending.len() > BACKLOG
                && tally.pending[0].is_complete().unwrap_or(false)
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
        match self.pending[0].run_time() {
            Ok(time) => self.nanos += time.end - time.start,
            Err(error) if error.driver_code() == Some(ffi::CL_PROFILING_INFO_NOT_AVAILABLE) => {}
            Err(error) => return Err(error),
        }
        self.pending.pop_front();
        Ok(())
    }
}

impl Lap<'_> {
    pub(crate) fn stop(self) -> Result<Duration> {
        let on_the_host = self.started.elapsed();
        let mut tally = self.stopwatch.remove(self.id).expect("a lap stops once");
        while let Some(oldest) = tally.pending.front() {
            oldest.wait()?;
            tally.add_oldest()?;
        }
        let driver_keeps_times = tally.nanos > 0 || tally.commands == 0;
        Ok(if driver_keeps_times {
            Duration::from_nanos(tally.nanos)
        } else {
            on_the_host
        })
    }
}

impl Drop for Lap<'_> {
    fn drop(&mut self) {
        self.stopwatch.remove(self.id);
    }
}
