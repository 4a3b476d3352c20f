//! The faults that are known, and those of them that `finish` has yet to report.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use crate::Error;
use crate::sync::lock;

/// A program that never calls `finish` must not pile up faults without end.
pub(super) const CAPACITY: usize = 1024;

static REPORTS: AtomicU64 = AtomicU64::new(0);

/// Changes whenever any fault is reported, after which a write may clean memory that it could not before.
#[inline]
pub(super) fn reports() -> u64 {
    REPORTS.load(Ordering::Relaxed)
}

pub(super) struct Fault {
    /// The serial number of its page, and its place there. Earlier faults are less.
    pub(super) order: (u64, usize),
    /// That of the fault which this one repeats, or else its own.
    pub(super) first_order: (u64, usize),
    error: Error,
    /// Tells apart faults that are not repeats of each other.
    identity: u64,
    /// Shared with its repeats.
    progress: Arc<Progress>,
}

#[derive(Default)]
struct Progress {
    is_reported: AtomicBool,
    is_withdrawn: AtomicBool,
}

impl Fault {
    pub(super) fn error(&self) -> Error {
        self.error.clone()
    }

    /// Whether the program has been given its error, or one that stands for it.
    pub(super) fn is_reported(&self) -> bool {
        self.progress.is_reported.load(Ordering::Acquire)
    }

    pub(super) fn set_reported(&self) {
        self.progress.is_reported.store(true, Ordering::Release);
        REPORTS.fetch_add(1, Ordering::Relaxed);
    }

    /// Keeps `finish` from reporting it.
    pub(super) fn withdraw(&self) {
        self.set_reported();
        self.progress.is_withdrawn.store(true, Ordering::Release);
    }

    fn is_withdrawn(&self) -> bool {
        self.progress.is_withdrawn.load(Ordering::Acquire)
    }
}

/// Earliest first.
#[derive(Default)]
pub(super) struct Backlog(Mutex<Vec<Arc<Fault>>>);

impl Backlog {
    /// Notes a fault. A loop that faults again and again before anyone hears of it has one fault.
    pub(super) fn add(&self, order: (u64, usize), identity: u64, error: Error) -> Arc<Fault> {
        let mut faults = lock(&self.0);
        if faults.len() == CAPACITY {
            faults.retain(|fault| !fault.is_reported());
        }
        let is_repeated = |known: &&Arc<Fault>| known.identity == identity && !known.is_reported();
        let stands_for_it = faults
            .iter()
            .rfind(is_repeated)
            .or(faults.get(CAPACITY - 1));
        let first_order = stands_for_it.map_or(order, |known| known.order);
        let progress = stands_for_it.map(|known| known.progress.clone());
        let is_new = progress.is_none();
        let progress = progress.unwrap_or_default();
        let fault = Arc::new(Fault {
            order,
            first_order,
            error,
            identity,
            progress,
        });
        if is_new {
            let place = faults.partition_point(|known| known.order < order);
            faults.insert(place, fault.clone());
        }
        fault
    }

    /// Takes out the earliest fault that `is_wanted`, and gives its error.
    pub(super) fn report(&self, is_wanted: impl Fn(&Fault) -> bool) -> Option<Error> {
        let mut faults = lock(&self.0);
        faults.retain(|fault| !fault.is_withdrawn());
        let place = faults.iter().position(|fault| is_wanted(fault))?;
        let fault = faults.remove(place);
        fault.set_reported();
        Some(fault.error())
    }
}
