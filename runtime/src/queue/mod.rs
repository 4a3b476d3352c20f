//! Queues, and the one path by which every command reaches the driver.

mod exit;
mod future;
mod submit;
mod throttle;
mod turns;
mod waiter;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use exit::{guard_this_thread, wait_first_at_exit};
pub use future::{Marker, Transfer};
pub(crate) use submit::Admitted;
use throttle::Throttle;
pub(crate) use turns::Turns;
use waiter::Waiter;

use crate::driver::{self, CommandQueue};
use crate::launch::is_sanitizing_all;
use crate::profile::{self, Stopwatch, Timer};
use crate::sync::unique_id;
use crate::{Device, Result, fault};

/// Runs launches and transfers on one device, in the order given.
///
/// Threads may share a queue, and clones are the same queue. The queues of one device share its
/// buffers: using one waits for its earlier work on other queues. Dropping the last clone waits for
/// the work in flight.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let x = gpu.upload(&[1, 2, 3])?;
/// let other = clasp::Queue::on(gpu.device())?;
/// assert_eq!(other.download(&x)?, [1, 2, 3]);
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Clone)]
pub struct Queue(Arc<State>);

struct State {
    id: u64,
    device: Device,
    /// Memory that the queue has used holds this too, and may outlive the queue.
    commands: Arc<CommandQueue>,
    throttle: Throttle,
    faults: fault::Log,
    stopwatch: Stopwatch,
    timer: Timer,
    /// For the trace, or because only its event would tell that a command failed.
    always_needs_events: bool,
    is_sanitized: bool,
    waiter: Waiter,
}

impl Queue {
    /// A queue on [the best device](Device::best).
    ///
    /// # Errors
    /// Those of [`Device::best`].
    pub fn new() -> Result<Self> {
        Self::on(&Device::best()?)
    }

    /// A new queue on `device`.
    pub fn on(device: &Device) -> Result<Self> {
        Self::open(device, false)
    }

    /// A new queue on the same device, whose launches are checked as they run: for races, missed
    /// barriers, unset memory and `clasp_assert`. What is found spoils the launch's results, as a
    /// bounds fault does. `CLASP_SANITIZE=1` makes every queue one of these.
    ///
    /// ```
    /// use clasp::{Queue, kernel};
    ///
    /// #[kernel { kernel void count(global const uchar *x, global int *bins) { bins[x[get_global_id(0)]]++; } }]
    /// struct Count;
    ///
    /// let gpu = Queue::new()?.sanitized()?;
    /// let (x, mut bins) = (gpu.upload(&[7, 2, 7])?, gpu.zeros(256)?);
    /// Count { x: &x, bins: &mut bins }.launch(&gpu, 3)?;
    /// let error = gpu.download(&bins).unwrap_err();
    /// assert!(error.to_string().contains("work-items 0 and 2 race on `bins[7]`"));
    /// # Ok::<(), clasp::Error>(())
    /// ```
    pub fn sanitized(&self) -> Result<Self> {
        Self::open(self.device(), true)
    }

    /// Whether its launches are [checked as they run](Self::sanitized).
    #[inline]
    pub fn is_sanitized(&self) -> bool {
        self.0.is_sanitized
    }

    fn open(device: &Device, is_sanitized: bool) -> Result<Self> {
        let timed = profile::trace().is_some();
        Self::wrap(device, device.command_queue(timed)?, timed, is_sanitized)
    }

    /// `timed` says that the events of `commands` tell when they ran.
    pub(crate) fn wrap(
        device: &Device,
        commands: CommandQueue,
        timed: bool,
        is_sanitized: bool,
    ) -> Result<Self> {
        let is_sanitized = is_sanitizing_all()? || is_sanitized;
        let commands = Arc::new(commands);
        exit::watch(device, &commands);
        Ok(Self(Arc::new(State {
            id: unique_id(),
            device: device.clone(),
            faults: fault::Log::new(&commands),
            commands,
            throttle: Throttle::default(),
            stopwatch: Stopwatch::default(),
            timer: Timer::new(timed),
            always_needs_events: profile::trace().is_some()
                || device.quirks().hides_failed_commands,
            is_sanitized,
            waiter: Waiter::default(),
        })))
    }

    /// The device that the queue feeds.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Starts the work enqueued so far, which a driver may otherwise hold back until the next wait.
    pub fn flush(&self) -> Result<()> {
        self.0.commands.flush()
    }

    /// Waits for all the work enqueued so far.
    ///
    /// # Errors
    /// [`Error::Violation`](crate::Error::Violation) for the earliest bounds fault that no `finish`
    /// has reported yet. The memory stays [spoilt](Self::clear_fault). A fault that the program has
    /// dealt with is left out: a read reported it, and spoilt memory was then cleaned or dropped.
    pub fn finish(&self) -> Result<()> {
        self.wait()?.report_next()
    }

    /// Waits for all the work enqueued so far, whose faults are then in the log.
    pub(crate) fn wait(&self) -> Result<&fault::Log> {
        driver::check_process()?;
        let resolved = self.0.faults.resolve();
        resolved
            .and(self.0.commands.finish())
            .map(|()| &self.0.faults)
    }

    /// Runs `work`, waits for the launches and transfers that it puts on this queue, and gives the
    /// time that the device spent on them. Builds and idle gaps do not count.
    ///
    /// Where the driver keeps no true times, each command is waited for and timed by the host.
    ///
    /// ```
    /// let gpu = clasp::Queue::new()?;
    /// let mut x = gpu.zeros::<f32>(1 << 20)?;
    /// let time = gpu.time(|| gpu.fill(&mut x, 1.0))?;
    /// println!("filled in {time:?}");
    /// # Ok::<(), clasp::Error>(())
    /// ```
    ///
    /// # Errors
    /// That of `work`. Bounds faults are left for reads and for [`finish`](Self::finish).
    pub fn time<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<Duration> {
        self.0.commands.finish()?;
        let lap = self.0.stopwatch.start();
        work()?;
        self.0.commands.finish()?;
        lap.stop()
    }

    /// Tells the call of [`time`](Self::time) that is in progress from all others.
    pub(crate) fn lap(&self) -> Option<u64> {
        self.0.stopwatch.lap()
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.0.id
    }

    #[inline]
    pub(crate) fn commands(&self) -> &Arc<CommandQueue> {
        &self.0.commands
    }
}

impl Drop for State {
    fn drop(&mut self) {
        if driver::check_process().is_err() {
            return;
        }
        // Drivers crash if the process exits under their running threads.
        driver::log_failure(self.commands.finish());
        // Memory that outlives the queue then holds on to no work of it.
        driver::log_failure(self.faults.resolve());
        self.device.state().pool.forget(&self.commands);
        if let Some(trace) = profile::trace() {
            trace.collect(self.id);
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Queue").field(self.device()).finish()
    }
}
