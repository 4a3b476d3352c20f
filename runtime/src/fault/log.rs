//! The pages of one queue.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::marks::MAX_FAULTY;
use super::page::{Launch, Page, Storage};
use super::{FaultDecoder, FaultRecord, Suspects};
use crate::Result;
use crate::driver::{CommandQueue, Context};
use crate::sync::lock;

/// With more pages in flight than this, a guarded launch waits for the oldest.
const MAX_PENDING: usize = 8;

#[derive(Default)]
pub(crate) struct Log(Mutex<State>);

#[derive(Default)]
struct State {
    /// Oldest first. Only the last may be open.
    pending: VecDeque<Arc<Page>>,
    /// Retired pages with faults for `finish` to report, oldest first.
    faulty: Vec<Arc<Page>>,
    spare: Vec<Arc<Storage>>,
    /// Kept for its capacity.
    suspects: Suspects,
}

impl Log {
    /// Calls `enqueue` with a fresh record, and with a set of suspects that holds only that record.
    pub(crate) fn launch(
        &self,
        context: &Context,
        queue: &Arc<CommandQueue>,
        decoder: &Arc<dyn FaultDecoder>,
        outputs: u64,
        enqueue: &mut dyn FnMut(FaultRecord<'_>, &mut Suspects) -> Result<()>,
    ) -> Result<()> {
        let state = &mut *lock(&self.0);
        loop {
            if let Some(page) = state.pending.back() {
                let launch = || Launch {
                    decoder: decoder.clone(),
                    outputs,
                };
                let launched = page.launch(launch, |record| {
                    state.suspects.add(page, record.bit());
                    enqueue(record, &mut state.suspects)
                });
                state.suspects.clear();
                if let Some(result) = launched {
                    return result;
                }
                page.read_ahead()?;
            }
            while let Some(oldest) = state.pending.front()
                && (oldest.is_resolved() || state.pending.len() >= MAX_PENDING)
            {
                oldest.resolve()?;
                state.retire_oldest(MAX_FAULTY);
            }
            let storage = match state.spare.pop() {
                Some(storage) => storage,
                None => Arc::new(Storage::new(context, queue)?),
            };
            state.pending.push_back(Arc::new(Page::new(queue, storage)));
        }
    }

    /// Waits for the guarded launches so far, and reports their first fault. Faults of other outputs
    /// stay on their memory.
    pub(crate) fn finish(&self) -> Result<()> {
        let pages = lock(&self.0).pending.clone();
        pages.iter().try_for_each(|page| page.resolve())?;

        let mut state = lock(&self.0);
        while state.pending.front().is_some_and(|page| page.is_resolved()) {
            state.retire_oldest(usize::MAX);
        }
        let faulty = std::mem::take(&mut state.faulty);
        let first = faulty
            .iter()
            .find_map(|page| page.report(page.not_passed_over()));
        let Some((error, outputs)) = first else {
            return Ok(());
        };
        faulty.iter().for_each(|page| page.dismiss(outputs));
        Err(error)
    }
}

impl State {
    /// The oldest page must be resolved.
    fn retire_oldest(&mut self, max_faulty: usize) {
        let Some(page) = self.pending.pop_front() else {
            return;
        };
        self.spare.extend(page.take_storage());
        self.faulty.push(page);
        self.faulty
            .retain(|page| page.live() & page.not_passed_over() != 0);
        self.faulty.truncate(max_faulty);
    }
}
