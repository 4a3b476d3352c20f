//! The fault records of up to 64 launches, read back with one command.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::{FaultDecoder, RECORD_BYTES};
use crate::driver::{Blocking, CommandQueue, Context, Event, Mem};
use crate::sync::{lock, unique_id};
use crate::{Error, Result};

/// A set of a page's records, one bit each.
pub(super) type Records = u64;

const CAPACITY: usize = Records::BITS as usize;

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

    pub(super) fn bit(self) -> Records {
        1 << self.index
    }
}

/// A page's buffer on the device, all zero when the page opens.
pub(super) struct Storage {
    id: u64,
    mem: Mem,
}

impl Storage {
    pub(super) fn new(context: &Context, queue: &CommandQueue) -> Result<Self> {
        let bytes = CAPACITY * RECORD_BYTES;
        let mem = Mem::buffer(context, bytes)?;
        queue.slot().fill(&mem, 0..bytes, &0_u32)?;
        Ok(Self {
            id: unique_id(),
            mem,
        })
    }
}

pub(super) struct Launch {
    pub(super) decoder: Arc<dyn FaultDecoder>,
    /// A hash of the memory that the launch could write.
    pub(super) outputs: u64,
}

pub(super) struct Page {
    /// Orders pages by age.
    pub(super) serial: u64,
    queue: Arc<CommandQueue>,
    /// The records that may hold a fault that has not been reported.
    live: AtomicU64,
    /// The records that a read has passed over for an earlier fault, and `finish` need not report.
    passed_over: AtomicU64,
    /// Whether the stage is `Resolved`, for those who must not wait for the lock.
    resolved: AtomicBool,
    state: Mutex<State>,
}

struct State {
    stage: Stage,
    storage: Option<Arc<Storage>>,
    launches: Vec<Launch>,
    /// The device writes this while the stage is `Reading`.
    records: Vec<u8>,
}

enum Stage {
    Open,
    /// Takes no more launches.
    Closed,
    Reading(Arc<Event>),
    Resolved,
}

impl Page {
    pub(super) fn new(queue: &Arc<CommandQueue>, storage: Arc<Storage>) -> Self {
        Self {
            serial: unique_id(),
            queue: queue.clone(),
            live: AtomicU64::new(Records::MAX),
            passed_over: AtomicU64::new(0),
            resolved: AtomicBool::new(false),
            state: Mutex::new(State {
                stage: Stage::Open,
                storage: Some(storage),
                launches: Vec::with_capacity(CAPACITY),
                records: Vec::new(),
            }),
        }
    }

    /// Lets `enqueue` launch with the next record; `None` if the page is full or closed. The page
    /// cannot close meanwhile, so reading it back comes after the launch.
    pub(super) fn launch<R>(
        &self,
        launch: impl FnOnce() -> Launch,
        enqueue: impl FnOnce(FaultRecord<'_>) -> R,
    ) -> Option<R> {
        let state = &mut *lock(&self.state);
        let index = state.launches.len();
        if !matches!(state.stage, Stage::Open) || index == CAPACITY {
            return None;
        }
        let storage = state.storage.as_ref()?;
        state.launches.push(launch());
        Some(enqueue(FaultRecord { storage, index }))
    }

    /// Takes no more launches, and starts reading the records back, so that resolving the page will
    /// not wait for later work.
    pub(super) fn read_ahead(&self) -> Result<()> {
        let state = &mut *lock(&self.state);
        if let Some((storage, bytes)) = state.close() {
            state.records = vec![0; bytes];
            let to = state.records.as_mut_ptr();
            // SAFETY: `records` is left alone while the stage is `Reading`, and `drop` waits.
            let read = self.queue.with_event(|slot| unsafe {
                slot.read(&storage.mem, 0..bytes, to, Blocking::No)
            })?;
            state.stage = Stage::Reading(Arc::new(read));
        }
        Ok(())
    }

    /// Waits for the page's launches, after which only the records with a fault are live.
    ///
    /// Other threads launch and resolve meanwhile, so no wait holds the lock.
    pub(super) fn resolve(&self) -> Result<()> {
        let unread = lock(&self.state).close();
        if let Some((storage, bytes)) = unread {
            // On a GPU, a blocking read ends some 15 µs sooner than a wait for a read's event.
            let mut records = vec![0; bytes];
            let slot = self.queue.slot();
            // SAFETY: `records` has this many bytes, and the call blocks.
            unsafe { slot.read(&storage.mem, 0..bytes, records.as_mut_ptr(), Blocking::Yes) }?;
            let mut state = lock(&self.state);
            if matches!(state.stage, Stage::Closed) {
                state.records = records;
                self.conclude(&mut state);
            }
        }
        let read = match &lock(&self.state).stage {
            Stage::Reading(read) => read.clone(),
            _ => return Ok(()),
        };
        read.wait()?;
        self.conclude(&mut lock(&self.state));
        Ok(())
    }

    fn conclude(&self, state: &mut State) {
        state.stage = Stage::Resolved;
        self.live.fetch_and(state.faults(), Ordering::AcqRel);
        self.resolved.store(true, Ordering::Release);
    }

    /// Of a resolved page: frees its buffer, or gives it for reuse if it is still all zero.
    pub(super) fn take_storage(&self) -> Option<Arc<Storage>> {
        let mut state = lock(&self.state);
        state.storage.take().filter(|_| state.faults() == 0)
    }

    pub(super) fn is_resolved(&self) -> bool {
        self.resolved.load(Ordering::Acquire)
    }

    pub(super) fn live(&self) -> Records {
        self.live.load(Ordering::Acquire)
    }

    pub(super) fn pass_over(&self, records: Records) {
        self.passed_over.fetch_or(records, Ordering::AcqRel);
    }

    pub(super) fn not_passed_over(&self) -> Records {
        !self.passed_over.load(Ordering::Acquire)
    }

    /// Of a resolved page: the first live fault among `records`, and its launch's outputs. No other
    /// caller gets it.
    pub(super) fn report(&self, records: Records) -> Option<(Error, u64)> {
        let state = lock(&self.state);
        let index = (records & self.live()).trailing_zeros() as usize;
        let launch = state.launches.get(index)?;
        self.live.fetch_and(!(1 << index), Ordering::AcqRel);
        let record = &state.records[index * RECORD_BYTES..][..RECORD_BYTES];
        Some((launch.decoder.decode(record), launch.outputs))
    }

    /// Clears the faults of the launches that had these outputs.
    pub(super) fn dismiss(&self, outputs: u64) {
        let state = lock(&self.state);
        let same = select(
            state
                .launches
                .iter()
                .map(|launch| launch.outputs == outputs),
        );
        self.live.fetch_and(!same, Ordering::AcqRel);
    }
}

impl State {
    /// Takes no more launches. Gives the buffer and its bytes in use, if they are still to be read.
    fn close(&mut self) -> Option<(Arc<Storage>, usize)> {
        if !matches!(self.stage, Stage::Open | Stage::Closed) {
            return None;
        }
        self.stage = Stage::Closed;
        Some((
            self.storage.clone()?,
            self.launches.len().max(1) * RECORD_BYTES,
        ))
    }

    fn faults(&self) -> Records {
        let records = self.records.chunks(RECORD_BYTES);
        select(records.map(|record| record != [0; RECORD_BYTES]))
    }
}

fn select(chosen: impl Iterator<Item = bool>) -> Records {
    let bits = chosen
        .enumerate()
        .map(|(index, bit)| Records::from(bit) << index);
    bits.sum()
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
