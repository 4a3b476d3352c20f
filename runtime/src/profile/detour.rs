//! Timing a command of a queue that keeps no times.
//!
//! Keeping times nearly doubles the cost of a small transfer on NVIDIA's driver, and cannot be
//! switched on later. So a command that is to be timed runs on a second queue, at its place in the
//! order of the first.

use std::sync::OnceLock;

use crate::driver::{CommandQueue, Event, Slot};
use crate::{Device, Result};

#[derive(Default)]
pub(crate) struct Detour(OnceLock<CommandQueue>);

impl Detour {
    pub(crate) fn run(
        &self,
        device: &Device,
        main: &CommandQueue,
        enqueue: impl FnOnce(Slot<'_>) -> Result<()>,
    ) -> Result<Event> {
        let timed = self.queue(device)?;
        let earlier = main.marker()?;
        main.flush()?;
        timed.follow(&earlier)?;
        let event = timed.with_event(enqueue)?;
        let rejoined = timed.flush().and_then(|()| main.follow(&event));
        rejoined.inspect_err(|_| timed.drain()).map(|()| event)
    }

    fn queue(&self, device: &Device) -> Result<&CommandQueue> {
        if let Some(queue) = self.0.get() {
            return Ok(queue);
        }
        let queue = device.command_queue(true)?;
        Ok(self.0.get_or_init(|| queue))
    }
}
