//! The pages of one queue.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::backlog::Backlog;
use super::page::{Entry, Page, Storage};
use super::{FaultRecord, Taint};
use crate::Result;
use crate::driver::{CommandQueue, Context};
use crate::sync::lock;

/// With this many full pages in flight, the next command that may fault waits for the oldest.
const MAX_PENDING: usize = 8;

pub(crate) struct Log {
    queue: Arc<CommandQueue>,
    backlog: Arc<Backlog>,
    /// Whether a page has been filled or opened since the last look at the old ones.
    needs_room: AtomicBool,
    state: Mutex<State>,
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
        context: &Context,
        entry: Entry,
        taint: &mut Taint,
        enqueue: impl FnOnce(FaultRecord<'_>) -> Result<R>,
    ) -> Result<R> {
        let State { pending, spare } = &mut *lock(&self.state);
        loop {
            if let Some(page) = pending.back()
                && let Some(mut open) = page.open()
            {
                let storage = || {
                    spare
                        .pop()
                        .map_or_else(|| Storage::new(context).map(Arc::new), Ok)
                };
                let enqueued = enqueue(open.next_record(storage)?);
                // Also after an error, which may have come once the launch was on its way.
                taint.add_entries(page, open.push(entry));
                self.note_if(open.is_full());
                return enqueued;
            }
            self.turn_page(pending);
        }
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
        pending.push_back(Arc::new(Page::new(&self.queue, &self.backlog)));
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
