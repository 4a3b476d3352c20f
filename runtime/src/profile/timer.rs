//! Running a command so that its time is known.
//!
//! Keeping times nearly doubles the cost of a small transfer on NVIDIA's driver, and cannot be
//! switched on later. So a command that is to be timed runs on a second queue, at its place in the
//! order of the first. Where the driver makes its times up, the host's clock is used instead.

use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Instant;

use ocl::ffi;

use crate::driver::{CommandQueue, EnqueueArgs, Event};
use crate::{Device, Result};

type Enqueue<'a> = &'a mut dyn FnMut(EnqueueArgs<'_>) -> Result<()>;

pub(crate) struct Timer {
    /// `None` if the queue itself keeps times.
    detour: Option<OnceLock<CommandQueue>>,
}

/// A command whose time can be had once it has ended.
#[derive(Clone)]
pub(crate) struct Timed {
    pub(crate) event: Arc<Event>,
    on_the_host: Option<Range<u64>>,
}

impl Timed {
    /// When it ran, in nanoseconds. `None` for a kind of command that the driver does not time.
    pub(super) fn run_time(&self) -> Result<Option<Range<u64>>> {
        match self
            .on_the_host
            .clone()
            .map_or_else(|| self.event.run_time(), Ok)
        {
            Err(error) if error.driver_code() == Some(ffi::CL_PROFILING_INFO_NOT_AVAILABLE) => {
                Ok(None)
            }
            time => time.map(Some),
        }
    }
}

impl Timer {
    pub(crate) fn new(queue_keeps_times: bool) -> Self {
        let detour = (!queue_keeps_times).then(OnceLock::new);
        Self { detour }
    }

    pub(crate) fn run(
        &self,
        device: &Device,
        main: &CommandQueue,
        enqueue: Enqueue<'_>,
    ) -> Result<Timed> {
        if !keeps_true_times(device)? {
            return on_the_host(main, enqueue);
        }
        Ok(Timed {
            event: Arc::new(self.with_times(device, main, enqueue)?),
            on_the_host: None,
        })
    }

    /// Gives the event of the command, with the driver's times. This never waits.
    pub(crate) fn with_times(
        &self,
        device: &Device,
        main: &CommandQueue,
        enqueue: Enqueue<'_>,
    ) -> Result<Event> {
        match &self.detour {
            Some(detour) => by_detour(timed_queue(detour, device)?, main, enqueue),
            None => main.with_event(enqueue),
        }
    }
}

fn timed_queue<'a>(made: &'a OnceLock<CommandQueue>, device: &Device) -> Result<&'a CommandQueue> {
    if let Some(queue) = made.get() {
        return Ok(queue);
    }
    let queue = device.command_queue(true)?;
    Ok(made.get_or_init(|| queue))
}

fn by_detour(timed: &CommandQueue, main: &CommandQueue, enqueue: Enqueue<'_>) -> Result<Event> {
    let earlier = main.marker()?;
    main.flush()?;
    timed.follow(&earlier)?;
    let event = timed.with_event(enqueue).inspect_err(|_| timed.drain())?;
    // A helping command may have come after the one with the event.
    let rejoined = timed
        .marker()
        .and_then(|end| timed.flush().and_then(|()| main.follow(&end)));
    rejoined.inspect_err(|_| timed.drain()).map(|()| event)
}

fn on_the_host(queue: &CommandQueue, enqueue: Enqueue<'_>) -> Result<Timed> {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    let now = || EPOCH.elapsed().as_nanos() as u64;
    queue.finish()?;
    let start = now();
    let event = Arc::new(queue.with_event(enqueue)?);
    queue.finish().inspect_err(|_| queue.drain())?;
    Ok(Timed {
        event,
        on_the_host: Some(start..now()),
    })
}

/// Times a fill that no device ends within a few nanoseconds. Rusticl 22 reports one for anything.
fn keeps_true_times(device: &Device) -> Result<bool> {
    const BYTES: usize = 1 << 16;
    const LEAST_NANOS: u64 = 10;
    if let Some(&known) = device.state().keeps_times.get() {
        return Ok(known);
    }
    let (queue, mem) = (device.command_queue(true)?, device.buffer(BYTES)?);
    let event = Arc::new(queue.with_event(|slot| slot.fill(&mem, 0..BYTES, &[0_u32; 4]))?);
    event.wait()?;
    let time = Timed {
        event,
        on_the_host: None,
    }
    .run_time()?;
    let is_true = time.is_some_and(|time| time.end - time.start >= LEAST_NANOS);
    Ok(*device.state().keeps_times.get_or_init(|| is_true))
}
