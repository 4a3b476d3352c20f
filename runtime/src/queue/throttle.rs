//! A bound on the commands in flight, since drivers hold memory for each and accept any number.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::Result;
use crate::driver::{CommandQueue, Event};
use crate::sync::lock;

/// Between one and two windows of commands are in flight, so the device never runs dry.
const WINDOW: u32 = 1024;

#[derive(Default)]
pub(super) struct Throttle {
    commands: AtomicU32,
    checkpoint: Mutex<Option<Event>>,
}

impl Throttle {
    /// Counts a command that is about to be enqueued.
    #[inline]
    pub(super) fn admit(&self, queue: &CommandQueue) -> Result<()> {
        // Not an atomic increment, which is slower: a count lost in a race only widens one window.
        let commands = self.commands.load(Ordering::Relaxed) + 1;
        self.commands.store(commands % WINDOW, Ordering::Relaxed);
        if commands == WINDOW {
            self.wait_for_previous_window(queue)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn wait_for_previous_window(&self, queue: &CommandQueue) -> Result<()> {
        let previous = lock(&self.checkpoint).replace(queue.marker()?);
        queue.flush()?;
        previous.map_or(Ok(()), |checkpoint| checkpoint.wait())
    }
}
