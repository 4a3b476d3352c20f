//! Up to 64 commands of one queue that may fault, whose outcomes are fetched together.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use clasp_frontend::sort;

use super::backlog::{Backlog, Fault};
use super::host::{HostMemory, PinnedPage};
use super::{FaultDecoder, RECORD_BYTES};
use crate::driver::{Blocking, CommandQueue, Context, Event, Mem};
use crate::sync::{lock, try_lock, unique_id};
use crate::{Error, Result};

/// A set of a page's entries, one bit each.
pub(super) type Entries = u64;

pub(super) const CAPACITY: usize = Entries::BITS as usize;
pub(super) const PAGE_BYTES: usize = CAPACITY * RECORD_BYTES;

/// One command that may fault.
pub(crate) struct Entry {
    pub(crate) witness: Witness,
    /// A hash of the command's name and of the memory that it could write.
    pub(crate) identity: u64,
}

/// What tells whether a command has faulted.
pub(crate) enum Witness {
    /// The record of a guarded launch.
    Record(Arc<dyn FaultDecoder>),
    /// The record of a launch that repeats the one at this index, and has no marks of its own.
    Repeat(usize),
    /// The status of its event.
    Event { event: Arc<Event>, command: String },
}

/// Where one launch writes its fault.
#[derive(Clone, Copy)]
pub(crate) struct FaultRecord<'a> {
    storage: &'a Storage,
    index: usize,
    host: Option<&'a HostMemory>,
    has_flag: &'a Cell<bool>,
}

impl<'a> FaultRecord<'a> {
    /// The id and the buffer of the queue's [flag](super::host), if the launch is to have that.
    /// Whoever takes it must see to it that any fault of the launch raises it.
    #[inline]
    pub(crate) fn take_flag(self) -> Option<(u64, &'a Mem)> {
        let host = self.host?;
        let flag = host.flag_for_launch()?;
        self.has_flag.set(true);
        Some((host.id, flag))
    }

    pub(crate) fn mem(&self) -> &Mem {
        &self.storage.mem
    }

    /// Identifies the buffer. Unlike its handle, it is never reused.
    pub(crate) fn id(self) -> u64 {
        self.storage.id
    }

    /// Where the record starts in the buffer, in bytes.
    pub(crate) fn offset(self) -> usize {
        self.index * RECORD_BYTES
    }
}

/// A page's records on the device, all zero when the page gets them.
pub(super) struct Storage {
    id: u64,
    mem: Mem,
}

impl Storage {
    pub(super) fn new(context: &Context) -> Result<Self> {
        let mem = Mem::holding(context, &[0; PAGE_BYTES / size_of::<u64>()])?;
        Ok(Self {
            id: unique_id(),
            mem,
        })
    }
}

pub(super) struct Page {
    /// Orders pages by age.
    pub(super) serial: u64,
    queue: Arc<CommandQueue>,
    backlog: Arc<Backlog>,
    host: Option<Arc<HostMemory>>,
    /// The entries whose faults the flag does not tell of.
    unflagged: AtomicU64,
    /// Set when the page is resolved.
    faults: OnceLock<Vec<Arc<Fault>>>,
    state: Mutex<State>,
}

pub(super) struct State {
    stage: Stage,
    /// Only a page with a guarded launch has it.
    storage: Option<Arc<Storage>>,
    entries: Vec<Entry>,
    /// The device writes this while the stage is `Reading`, unless that has a pinned page.
    records: Vec<u8>,
}

enum Stage {
    Open,
    /// It takes no more entries.
    Closed,
    /// This event follows all its commands, and the read of its records.
    Reading(Arc<Event>, Option<PinnedPage>),
    /// The records have arrived.
    Read,
}

impl Page {
    pub(super) fn new(
        queue: &Arc<CommandQueue>,
        backlog: &Arc<Backlog>,
        host: Option<Arc<HostMemory>>,
    ) -> Self {
        Self {
            serial: unique_id(),
            queue: queue.clone(),
            backlog: backlog.clone(),
            host,
            unflagged: AtomicU64::new(Entries::MAX),
            faults: OnceLock::new(),
            state: Mutex::new(State {
                stage: Stage::Open,
                storage: None,
                entries: Vec::new(),
                records: Vec::new(),
            }),
        }
    }

    /// The state, if the page takes another entry. It cannot close while this is held, so reading
    /// it back comes after a launch that is made meanwhile.
    pub(super) fn open(&self) -> Option<impl std::ops::DerefMut<Target = State>> {
        Some(lock(&self.state))
            .filter(|state| matches!(state.stage, Stage::Open) && !state.is_full())
    }

    /// Gives `enqueue` the next record of `open`, for the entry at `index` or for a repeat of it.
    #[inline]
    pub(super) fn with_record<R>(
        &self,
        open: &State,
        index: usize,
        enqueue: impl FnOnce(FaultRecord<'_>) -> R,
    ) -> R {
        let has_flag = Cell::new(false);
        let result = enqueue(FaultRecord {
            storage: open.storage.as_ref().expect("it has a guarded launch"),
            index: open.len(),
            host: self.host.as_deref(),
            has_flag: &has_flag,
        });
        // Only the holder of `open` writes this.
        let before = self.unflagged.load(Ordering::Relaxed);
        let unflagged = match has_flag.get() {
            true => before & !(1 << open.len()),
            false => before | 1 << index,
        };
        self.unflagged.store(unflagged, Ordering::Relaxed);
        result
    }

    /// Whether the flag shows that none of `entries`, which have ended, has faulted.
    pub(super) fn is_clean_by_flag(&self, entries: Entries) -> bool {
        self.flag_for(entries).is_some_and(HostMemory::is_flag_down)
    }

    /// For a wait for `entries`: the flag, if it tells of them all.
    fn flag_for(&self, entries: Entries) -> Option<&HostMemory> {
        let host = self.host.as_deref()?;
        host.note_wait();
        (self.unflagged.load(Ordering::Relaxed) & entries == 0).then_some(host)
    }

    /// Whether the records that were read ahead are there.
    pub(super) fn has_arrived(&self) -> Result<bool> {
        match &lock(&self.state).stage {
            Stage::Reading(end, _) => end.is_complete(),
            _ => Ok(false),
        }
    }

    /// Its faults in order, or `None` if it is not resolved.
    pub(super) fn faults(&self) -> Option<&[Arc<Fault>]> {
        self.faults.get().map(Vec::as_slice)
    }

    /// Takes no more entries, and starts reading the records back, so that resolving the page will
    /// not wait for later work.
    pub(super) fn read_ahead(&self) -> Result<()> {
        self.start_reading(&mut lock(&self.state))
    }

    fn start_reading(&self, state: &mut State) -> Result<()> {
        if !state.close() {
            return Ok(());
        }
        let mut pinned = None;
        let end = match &state.storage {
            Some(storage) => {
                pinned = self.host.as_ref().and_then(HostMemory::pinned_page);
                state.records = vec![0; state.entries.len() * RECORD_BYTES];
                let to = pinned
                    .as_ref()
                    .map_or(state.records.as_mut_ptr(), PinnedPage::address);
                let bytes = 0..state.records.len();
                // SAFETY: either memory is left alone while the stage is `Reading`, and `drop` waits.
                self.queue
                    .with_event(|slot| unsafe { slot.read(&storage.mem, bytes, to, Blocking::No) })
            }
            None => self.queue.marker(),
        }?;
        state.stage = Stage::Reading(Arc::new(end), pinned);
        Ok(())
    }

    /// Resolves the page if that takes no wait, and otherwise brings that nearer.
    pub(super) fn poll(&self) -> Result<()> {
        let Some(mut state) = try_lock(&self.state) else {
            return Ok(());
        };
        self.start_reading(&mut state)?;
        if let Stage::Reading(end, _) = &state.stage
            && !end.is_complete()?
        {
            return self.queue.flush();
        }
        drop(state);
        self.resolve().map(drop)
    }

    /// Waits for the page's commands, and gives their faults.
    ///
    /// Other threads launch and resolve meanwhile, so no wait for the device holds the lock.
    pub(super) fn resolve(&self) -> Result<&[Arc<Fault>]> {
        if let Some(faults) = self.faults() {
            return Ok(faults);
        }
        while !self.fetch_records()? {}
        let witnesses = lock(&self.state).events();
        let mut errors = Vec::new();
        for (index, event, command) in witnesses {
            errors.extend(
                event
                    .failure()?
                    .map(|status| (index, Error::Command { command, status })),
            );
        }
        Ok(self.faults.get_or_init(|| self.conclude(errors)))
    }

    /// Takes one step toward the stage `Read`, and tells whether that is reached.
    fn fetch_records(&self) -> Result<bool> {
        let mut state = lock(&self.state);
        state.close();
        match (&state.stage, state.storage.clone()) {
            (Stage::Reading(end, _), storage) => {
                let end = end.clone();
                drop(state);
                // A marker may fail along with a command, whose own event then tells more.
                let waited = end
                    .wait()
                    .or_else(|error| storage.map_or(Ok(()), |_| Err(error)));
                let waited = waited.inspect_err(|_| self.queue.drain());
                let state = &mut *lock(&self.state);
                if let Stage::Reading(same, pinned) = &state.stage
                    && Arc::ptr_eq(same, &end)
                {
                    if let (Some(pinned), Ok(())) = (pinned, &waited) {
                        let (to, bytes) = (state.records.as_mut_ptr(), state.records.len());
                        // SAFETY: the read of so many bytes into the pinned page has ended.
                        unsafe { pinned.address().copy_to_nonoverlapping(to, bytes) };
                    }
                    // After a failure, the next caller reads again.
                    state.stage = if waited.is_ok() {
                        Stage::Read
                    } else {
                        Stage::Closed
                    };
                }
                waited.map(|()| matches!(state.stage, Stage::Read))
            }
            (Stage::Closed, Some(storage)) => {
                let count = state.len();
                drop(state);
                let records = self.read_records(&storage, count)?;
                let mut state = lock(&self.state);
                if matches!(state.stage, Stage::Closed) {
                    (state.stage, state.records) = (Stage::Read, records);
                }
                Ok(matches!(state.stage, Stage::Read))
            }
            _ => {
                state.stage = Stage::Read;
                Ok(true)
            }
        }
    }

    /// Waits for the first `count` records of a closed page. It may give none if all are zero.
    fn read_records(&self, storage: &Storage, count: usize) -> Result<Vec<u8>> {
        let all = Entries::MAX.unbounded_shr((CAPACITY - count) as u32);
        if let Some(host) = self.flag_for(all).filter(|host| host.is_flag_down()) {
            self.queue.finish()?;
            if host.is_flag_down() {
                return Ok(Vec::new());
            }
        }
        let mut records = vec![0; count * RECORD_BYTES];
        // On a GPU, a blocking read ends some 15 µs sooner than a wait for a read's event.
        let (slot, bytes) = (self.queue.slot(), 0..records.len());
        // SAFETY: `records` has this many bytes, and the call blocks.
        unsafe { slot.read(&storage.mem, bytes, records.as_mut_ptr(), Blocking::Yes) }?;
        Ok(records)
    }

    /// Adds the faults in the records to the `errors` of the events, and frees the entries.
    fn conclude(&self, mut errors: Vec<(usize, Error)>) -> Vec<Arc<Fault>> {
        let mut state = lock(&self.state);
        let (entries, records) = (
            std::mem::take(&mut state.entries),
            std::mem::take(&mut state.records),
        );
        for (index, (entry, record)) in entries.iter().zip(records.chunks(RECORD_BYTES)).enumerate()
        {
            let index = match entry.witness {
                Witness::Repeat(first) => first,
                _ => index,
            };
            if let Witness::Record(decoder) = &entries[index].witness
                && record != [0; RECORD_BYTES]
                && errors.iter().all(|(known, _)| *known != index)
            {
                errors.push((index, decoder.decode(record)));
                state.storage = None;
            }
        }
        sort::by_key(&mut errors, |(index, _)| *index);
        let add = |(index, error): (usize, _)| {
            self.backlog
                .add((self.serial, index), entries[index].identity, error)
        };
        errors.into_iter().map(add).collect()
    }

    /// Of a resolved page: its records for reuse, if they are still all zero.
    pub(super) fn take_storage(&self) -> Option<Arc<Storage>> {
        lock(&self.state).storage.take()
    }
}

impl State {
    /// Gives the page its records from `make`, if it has none.
    pub(super) fn make_storage(
        &mut self,
        make: impl FnOnce() -> Result<Arc<Storage>>,
    ) -> Result<()> {
        self.storage = Some(self.storage.take().map_or_else(make, Ok)?);
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn push(&mut self, entry: Entry) -> Entries {
        self.entries.push(entry);
        1 << (self.entries.len() - 1)
    }

    pub(super) fn is_full(&self) -> bool {
        self.entries.len() == CAPACITY
    }

    /// Takes no more entries. Tells whether the records are still to be read.
    fn close(&mut self) -> bool {
        if matches!(self.stage, Stage::Open) {
            self.stage = Stage::Closed;
        }
        matches!(self.stage, Stage::Closed)
    }

    fn events(&self) -> Vec<(usize, Arc<Event>, String)> {
        let entries = self.entries.iter().enumerate();
        let events = entries.filter_map(|(index, entry)| match &entry.witness {
            Witness::Event { event, command } => Some((index, event.clone(), command.clone())),
            Witness::Record(_) | Witness::Repeat(_) => None,
        });
        events.collect()
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if let Stage::Reading(read, _) = &lock(&self.state).stage
            && read.wait().is_err()
        {
            self.queue.drain();
        }
    }
}
