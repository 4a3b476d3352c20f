//! Makes a use of memory wait for the earlier work of other queues.
//!
//! Memory that only one queue uses is *owned* by it: the queue's own order is enough, and nothing
//! is recorded. Once a second queue touches it, it is *shared*: each use leaves an event and a byte
//! range, for conflicting uses to wait on. When the other queues fall silent it is owned again.
//!
//! The borrow checker keeps conflicting uses from being enqueued at the same time, but uses of
//! disjoint views may be. So ownership can be lost while a command is being enqueued, and the
//! queue looks again afterwards. If it is still the owner then, whoever takes the memory later
//! puts its marker behind that command.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::Result;
use crate::driver::{CommandQueue, Event};
use crate::range::{contains, hull, overlap};
use crate::sync::lock;

/// After this many uses in a row, a queue checks whether it can own the memory again.
const STREAK_TO_OWN: u32 = 16;
/// Past this many uses by one queue, they are merged into one.
const MAX_USES_PER_QUEUE: usize = 32;
const EVERYTHING: Range<usize> = 0..usize::MAX;

pub(crate) struct Order {
    /// The address of `State::owner`, or 0: all that the fast path reads.
    owner: AtomicUsize,
    state: Mutex<State>,
}

struct State {
    owner: Option<Arc<CommandQueue>>,
    uses: Vec<Use>,
    streak: u32,
}

struct Use {
    queue: Arc<CommandQueue>,
    bytes: Range<usize>,
    write: bool,
    done: Event,
}

impl Order {
    pub(super) fn new(owner: &Arc<CommandQueue>) -> Self {
        Self {
            owner: AtomicUsize::new(Arc::as_ptr(owner).addr()),
            state: Mutex::new(State {
                owner: Some(owner.clone()),
                uses: Vec::new(),
                streak: 0,
            }),
        }
    }

    #[inline]
    pub(crate) fn is_owned_by(&self, queue: &Arc<CommandQueue>) -> bool {
        self.owner.load(Ordering::Acquire) == Arc::as_ptr(queue).addr()
    }

    /// Whether `queue` could use all the memory without waiting for another queue.
    pub(super) fn is_free_for(&self, queue: &Arc<CommandQueue>) -> bool {
        let state = lock(&self.state);
        match &state.owner {
            Some(owner) => Arc::ptr_eq(owner, queue),
            None => state.others_are_done(queue).unwrap_or(false),
        }
    }

    /// Makes the next command of `queue` wait for the uses that conflict with it.
    pub(crate) fn before(
        &self,
        queue: &Arc<CommandQueue>,
        bytes: &Range<usize>,
        write: bool,
    ) -> Result<()> {
        let shared = self.share_with(queue)?;
        shared.map_or(Ok(()), |state| state.follow_conflicts(queue, bytes, write))
    }

    /// Records a command that `queue` has enqueued.
    pub(crate) fn after(
        &self,
        queue: &Arc<CommandQueue>,
        bytes: Range<usize>,
        write: bool,
    ) -> Result<()> {
        let Some(mut state) = self.share_with(queue)? else {
            return Ok(());
        };
        // A marker made under the lock, not the command's own event: threads that share a queue
        // may get here in another order than they enqueued in.
        let done = queue.marker()?;
        state.record(Use {
            queue: queue.clone(),
            bytes,
            write,
            done,
        });
        if state.streak >= STREAK_TO_OWN {
            state.streak = 0;
            if state.others_are_done(queue)? {
                self.set_owner(&mut state, queue);
            }
        }
        Ok(())
    }

    /// Makes `queue` the owner, after all the work of the others.
    pub(crate) fn hand_to(&self, queue: &Arc<CommandQueue>) -> Result<()> {
        if let Some(mut state) = self.share_with(queue)? {
            state.follow_conflicts(queue, &EVERYTHING, true)?;
            self.set_owner(&mut state, queue);
        }
        Ok(())
    }

    /// Waits for all the work on the memory.
    pub(crate) fn finish(&self) {
        let state = lock(&self.state);
        let users = state.uses.iter().map(|used| &used.queue);
        users.chain(&state.owner).for_each(|queue| queue.drain());
    }

    fn set_owner(&self, state: &mut State, queue: &Arc<CommandQueue>) {
        state.uses.clear();
        state.owner = Some(queue.clone());
        self.owner
            .store(Arc::as_ptr(queue).addr(), Ordering::SeqCst);
    }

    /// Ends another queue's ownership, and gives the locked state. `None` if `queue` is the owner.
    fn share_with(&self, queue: &Arc<CommandQueue>) -> Result<Option<MutexGuard<'_, State>>> {
        let mut state = lock(&self.state);
        if let Some(owner) = state.owner.clone() {
            if Arc::ptr_eq(&owner, queue) {
                return Ok(None);
            }
            // Before the marker: see the module's comment.
            self.owner.store(0, Ordering::SeqCst);
            let restore = |_: &_| {
                self.owner
                    .store(Arc::as_ptr(&owner).addr(), Ordering::SeqCst)
            };
            let done = owner.marker().inspect_err(restore)?;
            state.uses.push(Use {
                queue: owner,
                bytes: EVERYTHING,
                write: true,
                done,
            });
            state.owner = None;
        }
        Ok(Some(state))
    }
}

impl State {
    fn follow_conflicts(
        &self,
        queue: &Arc<CommandQueue>,
        bytes: &Range<usize>,
        write: bool,
    ) -> Result<()> {
        let conflicts = |other: &&Use| {
            !other.is_on(queue) && (write || other.write) && overlap(bytes, &other.bytes)
        };
        for other in self.uses.iter().filter(conflicts) {
            if !other.done.is_complete()? {
                other.queue.flush()?;
                queue.follow(&other.done)?;
            }
        }
        Ok(())
    }

    fn record(&mut self, mut new: Use) {
        let continues = self.uses.last().is_some_and(|last| last.is_on(&new.queue));
        self.streak = if continues { self.streak + 1 } else { 0 };
        if self.uses.len() >= MAX_USES_PER_QUEUE {
            self.uses
                .retain(|old| !old.done.is_complete().unwrap_or(false));
        }
        // Queues run in order, so a later use can stand for earlier ones.
        let own = self.uses.iter().filter(|old| old.is_on(&new.queue));
        let merge = own.count() >= MAX_USES_PER_QUEUE;
        self.uses.retain(|old| {
            let covered = contains(&new.bytes, &old.bytes) && (new.write || !old.write);
            let replaced = old.is_on(&new.queue) && (merge || covered);
            if replaced {
                new.bytes = hull(&new.bytes, &old.bytes);
                new.write |= old.write;
            }
            !replaced
        });
        self.uses.push(new);
    }

    fn others_are_done(&self, queue: &Arc<CommandQueue>) -> Result<bool> {
        for other in self.uses.iter().filter(|other| !other.is_on(queue)) {
            if !other.done.is_complete()? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Use {
    fn is_on(&self, queue: &Arc<CommandQueue>) -> bool {
        Arc::ptr_eq(&self.queue, queue)
    }
}
