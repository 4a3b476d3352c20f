//! Up to 64 commands of one queue that may fault, whose outcomes are fetched together.

use std::sync::{Arc, Mutex, OnceLock};

use super::backlog::{Backlog, Fault};
use super::{FaultDecoder, RECORD_BYTES};
use crate::driver::{Blocking, CommandQueue, Context, Event, Mem};
use crate::sync::{lock, try_lock, unique_id};
use crate::{Error, Result};

/// A set of a page's entries, one bit each.
pub(super) type Entries = u64;

const CAPACITY: usize = Entries::BITS as usize;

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
    /// The status of its event.
    Event { event: Arc<Event>, command: String },
}

/// Where one launch writes its fault.
#[derive(Clone, Copy)]
pub(crate) struct FaultRecord<'a> {
    storage: &'a Storage,
    index: usize,
}

impl FaultRecord<'_> {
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
        let mem = Mem::holding(context, &[0; CAPACITY * RECORD_BYTES / size_of::<u64>()])?;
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
    /// Set when the page is resolved.
    faults: OnceLock<Vec<Arc<Fault>>>,
    state: Mutex<State>,
}

pub(super) struct State {
    stage: Stage,
    /// Only a page with a guarded launch has it.
    storage: Option<Arc<Storage>>,
    entries: Vec<Entry>,
    /// The device writes this while the stage is `Reading`.
    records: Vec<u8>,
}

enum Stage {
    Open,
    /// It takes no more entries.
    Closed,
    /// This event follows all its commands, and the read of its records.
    Reading(Arc<Event>),
    /// The records have arrived.
    Read,
}

impl Page {
    pub(super) fn new(queue: &Arc<CommandQueue>, backlog: &Arc<Backlog>) -> Self {
        Self {
            serial: unique_id(),
            queue: queue.clone(),
            backlog: backlog.clone(),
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
        let end = match &state.storage {
            Some(storage) => {
                state.records = vec![0; state.entries.len() * RECORD_BYTES];
                let (bytes, to) = (0..state.records.len(), state.records.as_mut_ptr());
                // SAFETY: `records` is left alone while the stage is `Reading`, and `drop` waits.
                self.queue
                    .with_event(|slot| unsafe { slot.read(&storage.mem, bytes, to, Blocking::No) })
            }
            None => self.queue.marker(),
        }?;
        state.stage = Stage::Reading(Arc::new(end));
        Ok(())
    }

    /// Resolves the page if that takes no wait, and otherwise brings that nearer.
    pub(super) fn poll(&self) -> Result<()> {
        let Some(mut state) = try_lock(&self.state) else {
            return Ok(());
        };
        self.start_reading(&mut state)?;
        if let Stage::Reading(end) = &state.stage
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
            (Stage::Reading(end), storage) => {
                let end = end.clone();
                drop(state);
                // A marker may fail along with a command, whose own event then tells more.
                let waited = end
                    .wait()
                    .or_else(|error| storage.map_or(Ok(()), |_| Err(error)));
                let waited = waited.inspect_err(|_| self.queue.drain());
                let mut state = lock(&self.state);
                if matches!(&state.stage, Stage::Reading(same) if Arc::ptr_eq(same, &end)) {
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
                let mut records = vec![0; state.entries.len() * RECORD_BYTES];
                drop(state);
                // On a GPU, a blocking read ends some 15 µs sooner than a wait for a read's event.
                let (slot, bytes) = (self.queue.slot(), 0..records.len());
                // SAFETY: `records` has this many bytes, and the call blocks.
                unsafe { slot.read(&storage.mem, bytes, records.as_mut_ptr(), Blocking::Yes) }?;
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

    /// Adds the faults in the records to the `errors` of the events, and frees the entries.
    fn conclude(&self, mut errors: Vec<(usize, Error)>) -> Vec<Arc<Fault>> {
        let mut state = lock(&self.state);
        let (entries, records) = (
            std::mem::take(&mut state.entries),
            std::mem::take(&mut state.records),
        );
        for (index, (entry, record)) in entries.iter().zip(records.chunks(RECORD_BYTES)).enumerate()
        {
            if let Witness::Record(decoder) = &entry.witness
                && record != [0; RECORD_BYTES]
            {
                errors.push((index, decoder.decode(record)));
                state.storage = None;
            }
        }
        errors.sort_by_key(|(index, _)| *index);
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
    /// Gives the page its records, from `make` if it has none, and the place of the next entry there.
    pub(super) fn next_record(
        &mut self,
        make: impl FnOnce() -> Result<Arc<Storage>>,
    ) -> Result<FaultRecord<'_>> {
        let storage = self.storage.take().map_or_else(make, Ok)?;
        let (storage, index) = (self.storage.insert(storage), self.entries.len());
        Ok(FaultRecord { storage, index })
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
            Witness::Record(_) => None,
        });
        events.collect()
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if let Stage::Reading(read) = &lock(&self.state).stage
            && read.wait().is_err()
        {
            self.queue.drain();
        }
    }
}
