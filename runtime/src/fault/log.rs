//! The pages of one queue.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::backlog::{self, Backlog};
use super::host::HostMemory;
use super::page::{CAPACITY, Entry, Page, Storage, Witness};
use super::{FaultRecord, Taint};
use crate::driver::CommandQueue;
use crate::sync::lock;
use crate::{Device, Result};

/// With this many full pages in flight, the next command that may fault waits for the oldest.
const MAX_PENDING: usize = 8;

pub(crate) struct Log {
    queue: Arc<CommandQueue>,
    backlog: Arc<Backlog>,
    /// Whether a page has been filled or opened since the last look at the old ones.
    needs_room: AtomicBool,
    /// Made for the first guarded launch.
    host: OnceLock<Option<Arc<HostMemory>>>,
    state: Mutex<State>,
}

/// Where a guarded launch has its entry, which its repeats can share.
#[derive(Clone, Copy)]
pub(crate) struct LogPosition {
    /// The serial number of the page.
    page: u64,
    index: usize,
    /// [`backlog::reports`] before the launch.
    reports: u64,
}

impl LogPosition {
    /// Differs for any two entries of any logs, and is not 0.
    #[inline]
    pub(super) fn id(self) -> u64 {
        self.page * CAPACITY as u64 + self.index as u64
    }
}

#[derive(Default)]
struct State {
    /// Oldest first. Only the last may be open.
    pending: VecDeque<Arc<Page>>,
    spare: Vec<Arc<Storage>>,
}

impl Log {
    pub(crate) fn new(queue: &Arc<CommandQueue>) -> Self {
        Self {
            queue: queue.clone(),
            backlog: Arc::default(),
            needs_room: AtomicBool::new(false),
            host: OnceLock::new(),
            state: Mutex::default(),
        }
    }

    /// Comes before a command that may fault, while the caller holds no lock that others need.
    #[inline]
    pub(crate) fn make_room(&self) -> Result<()> {
        match self.needs_room.load(Ordering::Relaxed) {
            true => self.wait_for_oldest(),
            false => Ok(()),
        }
    }

    #[cold]
    fn wait_for_oldest(&self) -> Result<()> {
        self.needs_room.store(false, Ordering::Relaxed);
        let mut closed = lock(&self.state).retire().pending.clone();
        if closed.back().is_some_and(|newest| newest.open().is_some()) {
            closed.pop_back();
        }
        // Each page that is not resolved adds to the cost of the commands that depend on it.
        while let Some(oldest) = closed.front()
            && oldest.has_arrived()?
        {
            oldest.resolve()?;
            closed.pop_front();
        }
        closed.iter().try_for_each(|page| page.read_ahead())?;
        let excess = (closed.len() + 1).saturating_sub(MAX_PENDING);
        closed
            .iter()
            .take(excess)
            .try_for_each(|page| page.resolve().map(drop))
    }

    /// Lets `enqueue` make a guarded launch with a fresh record, and adds its entry to `taint`.
    pub(crate) fn launch<R>(
        &self,
        device: &Device,
        entry: Entry,
        taint: &mut Taint,
        enqueue: impl FnOnce(FaultRecord<'_>) -> Result<R>,
    ) -> Result<(R, LogPosition)> {
        let (context, reports) = (device.context()?, backlog::reports());
        let State { pending, spare } = &mut *lock(&self.state);
        if self.host.get().is_none() {
            let host = HostMemory::new(device, &self.queue)?;
            self.host.get_or_init(|| host.map(Arc::new));
        }
        loop {
            if let Some(page) = pending.back()
                && let Some(mut open) = page.open()
            {
                let new = || Storage::new(context).map(Arc::new);
                open.make_storage(|| spare.pop().map_or_else(new, Ok))?;
                let index = open.len();
                let enqueued = page.with_record(&open, index, enqueue);
                // Also after an error, which may have come once the launch was on its way.
                taint.add_entries(page, open.push(entry));
                self.note_if(open.is_full());
                let page = page.serial;
                return Ok((
                    enqueued?,
                    LogPosition {
                        page,
                        index,
                        reports,
                    },
                ));
            }
            self.turn_page(pending);
        }
    }

    /// Lets `enqueue` repeat the launch at `position`, with a fresh record or with the last one. Its
    /// fault will count as that launch's. False if it is too late for that, and nothing has run.
    #[inline]
    pub(crate) fn repeat(
        &self,
        position: LogPosition,
        needs_record: bool,
        enqueue: impl FnOnce(Option<FaultRecord<'_>>) -> Result<()>,
    ) -> Result<bool> {
        let state = lock(&self.state);
        let page = (state.pending.back())
            .filter(|page| page.serial == position.page && backlog::reports() == position.reports);
        let Some((page, mut open)) = page.and_then(|page| Some((page, page.open()?))) else {
            return Ok(false);
        };
        if !needs_record {
            return enqueue(None).map(|()| true);
        }
        let enqueued = page.with_record(&open, position.index, |record| enqueue(Some(record)));
        open.push(Entry {
            witness: Witness::Repeat(position.index),
            identity: 0,
        });
        self.note_if(open.is_full());
        enqueued.map(|()| true)
    }

    /// Notes a command whose event tells its outcome, and adds its entry to `taint`.
    pub(crate) fn watch(&self, entry: Entry, taint: &mut Taint) {
        let pending = &mut lock(&self.state).pending;
        loop {
            if let Some(page) = pending.back()
                && let Some(mut open) = page.open()
            {
                taint.add_entries(page, open.push(entry));
                return self.note_if(open.is_full());
            }
            self.turn_page(pending);
        }
    }

    fn turn_page(&self, pending: &mut VecDeque<Arc<Page>>) {
        let host = self.host.get().cloned().flatten();
        pending.push_back(Arc::new(Page::new(&self.queue, &self.backlog, host)));
        self.note_if(true);
    }

    fn note_if(&self, needs_room: bool) {
        if needs_room {
            self.needs_room.store(true, Ordering::Relaxed);
        }
    }

    /// Waits for the commands so far that may fault.
    pub(crate) fn resolve(&self) -> Result<()> {
        let pages = lock(&self.state).pending.clone();
        pages.iter().try_for_each(|page| page.resolve().map(drop))?;
        lock(&self.state).retire();
        Ok(())
    }

    /// Fails with the earliest known fault that this has not yet given.
    pub(crate) fn report_next(&self) -> Result<()> {
        self.backlog.report(|_| true).map_or(Ok(()), Err)
    }

    /// Likewise, but passes over the faults that a read has reported.
    pub(crate) fn report_unheard(&self) -> Result<()> {
        self.backlog
            .report(|fault| !fault.is_reported())
            .map_or(Ok(()), Err)
    }
}

impl State {
    /// Lets go of the pages that are resolved.
    fn retire(&mut self) -> &Self {
        self.pending.retain(|page| {
            let is_resolved = page.faults().is_some();
            self.spare
                .extend(is_resolved.then(|| page.take_storage()).flatten());
            !is_resolved
        });
        self
    }
}
