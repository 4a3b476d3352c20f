//! Undoes what one thread does to device memory, for as long as it tries a candidate.
//!
//! Before a command first writes some bytes, they are copied aside, and so are their faults. The
//! journal belongs to the thread, not to the queue: the closure may use several queues, and other
//! threads' work on a shared one must stay.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::iter::once;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, Weak};
use std::time::Duration;

use crate::driver::{self, EnqueueArgs, Place};
use crate::fault::Taint;
use crate::memory::{Access, Allocation, Region};
use crate::profile::{Label, Tally, Timed};
use crate::sync::unique_id;
use crate::{Error, Queue, Result};

/// How many journals are open in the process: all that the fast path reads.
static OPEN: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static JOURNAL: RefCell<Option<Journal>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Journal {
    /// Allocations with a greater id were made by the closure, so they have no past to restore.
    first_new_id: u64,
    /// Disjoint, by the id of their allocation and their first byte.
    saved: BTreeMap<(u64, usize), Saved>,
    /// The closure may ignore an error, but tuning must not go on after this one.
    failure: Option<Error>,
    /// That of the commands themselves, without that of their inputs.
    taint: Taint,
    work: Work,
    /// The id of the queue that `tune` was given, which times its own commands.
    timed_queue: u64,
    other_queues: Tally,
}

struct Saved {
    queue: Queue,
    original: Weak<Allocation>,
    bytes: Range<usize>,
    copy: Arc<Allocation>,
}

/// What the closure has asked of the device.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub has_command: bool,
    pub has_kernel: bool,
    pub has_empty_grid: bool,
}

/// The open journal of this thread. It rolls back when dropped, so also if the closure panics.
pub(super) struct Undo {
    /// That of a `tune` around this one. It need not know of writes that are undone.
    outer: Option<Journal>,
}

pub(super) fn open(timed: &Queue) -> Undo {
    OPEN.fetch_add(1, Ordering::Relaxed);
    let first_new_id = unique_id();
    let outer = JOURNAL.replace(Some(Journal {
        first_new_id,
        timed_queue: timed.id(),
        ..Journal::default()
    }));
    Undo { outer }
}

#[inline]
pub(crate) fn is_open() -> bool {
    OPEN.load(Ordering::Relaxed) != 0 && with_journal(|_| ()).is_some()
}

/// Tells the open journal from all others.
pub(crate) fn id() -> Option<u64> {
    with_journal(|journal| journal.first_new_id)
}

fn with_journal<R>(action: impl FnOnce(&mut Journal) -> R) -> Option<R> {
    if OPEN.load(Ordering::Relaxed) == 0 {
        return None;
    }
    // A destructor of another thread-local may run commands after this one is gone.
    JOURNAL
        .try_with(|journal| journal.borrow_mut().as_mut().map(action))
        .ok()?
}

/// Comes before a command, once `queue` follows the work of the others on its memory.
pub(crate) fn save(queue: &Queue, accesses: &[Access<'_>]) -> Result<()> {
    let mut outputs = accesses.iter().filter(|access| access.usage.is_output);
    let saved =
        with_journal(|journal| outputs.try_for_each(|output| journal.save(queue, output.region)));
    saved.unwrap_or(Ok(()))
}

pub(crate) fn note_command(label: Label<'_>, taint: &Taint) {
    with_journal(|journal| {
        journal.taint.add(taint);
        journal.work.has_command = true;
        journal.work.has_kernel |= label.is_launch();
    });
}

pub(crate) fn note_time(queue: &Queue, command: &Timed) {
    with_journal(|journal| {
        if queue.id() != journal.timed_queue {
            journal.other_queues.add(command);
        }
    });
}

pub(crate) fn note_empty_grid() {
    with_journal(|journal| journal.work.has_empty_grid = true);
}

impl Journal {
    fn save(&mut self, queue: &Queue, region: Region<'_>) -> Result<()> {
        if region.id() > self.first_new_id {
            return Ok(());
        }
        for bytes in self.unsaved(region) {
            let part = region.allocation.prefix(bytes.end).part(bytes.clone());
            let copy = queue
                .retry_if_out_of_memory(|| copy_aside(queue, part))
                .map_err(|cause| {
                    let (bytes, cause) = (bytes.len(), Box::new(cause));
                    self.failure
                        .insert(Error::NoRoomToTune { bytes, cause })
                        .clone()
                })?;
            let (queue, original) = (queue.clone(), region.allocation.itself.clone());
            self.saved.insert(
                (region.id(), bytes.start),
                Saved {
                    queue,
                    original,
                    bytes,
                    copy,
                },
            );
        }
        Ok(())
    }

    fn unsaved(&self, region: Region<'_>) -> Vec<Range<usize>> {
        let Range { start, mut end } = region.range();
        let earlier = self.saved.range((region.id(), 0)..(region.id(), end)).rev();
        let mut gaps = Vec::new();
        for (_, Saved { bytes, .. }) in earlier.take_while(|(_, saved)| saved.bytes.end > start) {
            gaps.push(bytes.end..end);
            end = bytes.start;
        }
        gaps.push(start..end);
        gaps.retain(|gap| !gap.is_empty());
        gaps
    }

    fn roll_back(self) -> Result<Taint> {
        // One failure does not keep the rest from being put back.
        let restored = self
            .saved
            .values()
            .map(Saved::restore)
            .fold(Ok(()), Result::and);
        self.failure.map_or(restored, Err).map(|()| self.taint)
    }
}

/// The copy goes straight to the driver, so that it is not timed with the candidate.
fn copy_aside(queue: &Queue, from: Region<'_>) -> Result<Arc<Allocation>> {
    let copy = Allocation::buffer(queue.device(), queue.commands(), from.bytes())?;
    let to = copy.prefix(from.bytes());
    let enqueue = |slot: EnqueueArgs<'_>| slot.copy_pixels(place(from), place(to));
    let copied = queue
        .commands()
        .with_event(enqueue)
        .and_then(|done| done.wait());
    copied.inspect_err(|_| copy.never_reuse())?;
    to.inherit_faults(from);
    Ok(copy)
}

fn place(region: Region<'_>) -> Place<'_> {
    region.allocation.place(region.range())
}

impl Saved {
    fn restore(&self) -> Result<()> {
        let Some(original) = self.original.upgrade() else {
            return Ok(());
        };
        // The closure's borrow has ended, so another thread may be looking at the memory by now.
        let _unmapped = original
            .mappings
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        let from = self.copy.prefix(self.bytes.len());
        let to = original.prefix(self.bytes.end).part(self.bytes.clone());
        original.marks.clear(&self.bytes);
        let label = Label::Transfer("restore", to.bytes());
        let accesses = once(from.copied()).chain(once(to.write()));
        let copied = self.queue.submit(label, accesses, |slot| {
            slot.copy_pixels(place(from), place(to))
        });
        to.inherit_faults(from);
        copied
    }
}

impl Undo {
    pub fn work(&self) -> Work {
        with_journal(|journal| journal.work).unwrap_or_default()
    }

    /// Waits for the commands so far on other queues than the timed one, and gives their time.
    pub fn time_on_other_queues(&self) -> Result<Duration> {
        let tally = with_journal(|journal| std::mem::take(&mut journal.other_queues));
        tally.unwrap_or_default().total()
    }

    /// Puts all memory back, and gives the taint of the commands that were undone.
    pub fn roll_back(self) -> Result<Taint> {
        JOURNAL.take().unwrap_or_default().roll_back()
    }
}

impl Drop for Undo {
    fn drop(&mut self) {
        if let Some(abandoned) = JOURNAL.take() {
            driver::log_failure(abandoned.roll_back().and_then(Taint::withdraw));
        }
        JOURNAL.set(self.outer.take());
        OPEN.fetch_sub(1, Ordering::Relaxed);
    }
}
