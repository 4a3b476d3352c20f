//! Gives the work in flight time to end when the process exits with queues still alive.
//!
//! PoCL compiles a kernel on a thread of its own when its turn comes, and crashes if `exit`
//! destroys the compiler's statics meanwhile.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};
use std::{process, thread};

use crate::driver::{self, CommandQueue};
use crate::sync::lock;
use crate::{Device, Result};

/// An endless kernel must not keep the process alive.
const PATIENCE: Duration = Duration::from_secs(3);

static QUEUES: Mutex<Vec<Weak<CommandQueue>>> = Mutex::new(Vec::new());
/// The process that has the driver's threads, which a forked child lacks.
static PROCESS: OnceLock<u32> = OnceLock::new();

/// Makes the process's exit wait for `queue`, if its driver needs that.
pub(super) fn watch(device: &Device, queue: &Arc<CommandQueue>) {
    if !cfg!(unix) || !device.quirks().compiles_in_background {
        return;
    }
    if PROCESS.set(process::id()).is_ok() {
        driver::at_exit(settle);
    }
    // The main thread's destructors run sooner still: before those of statics yet to be made.
    if thread::current().name() == Some("main") {
        thread_local!(static GUARD: Guard = const { Guard });
        let _ = GUARD.try_with(|_| ());
    }
    let mut queues = lock(&QUEUES);
    queues.retain(|known| known.strong_count() > 0);
    queues.push(Arc::downgrade(queue));
}

/// After a build: puts the wait ahead of the statics that the compiler has made so far.
pub(crate) fn wait_first_at_exit() {
    /// Each registration is kept for good, and the first builds make nearly all the statics.
    const MOST: usize = 256;
    static BUILDS: AtomicUsize = AtomicUsize::new(0);
    if PROCESS.get().is_some() && BUILDS.fetch_add(1, Ordering::Relaxed) < MOST {
        driver::at_exit(settle);
    }
}

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        settle();
    }
}

extern "C" fn settle() {
    if PROCESS.get() != Some(&process::id()) {
        return;
    }
    let queues = std::mem::take(&mut *lock(&QUEUES));
    let deadline = Instant::now() + PATIENCE;
    for queue in queues.iter().filter_map(Weak::upgrade) {
        // Nobody is left to tell of a failure.
        let _ = wait_until(&queue, deadline);
    }
}

fn wait_until(queue: &CommandQueue, deadline: Instant) -> Result<()> {
    let end = queue.marker()?;
    queue.flush()?;
    while !end.is_complete()? && Instant::now() < deadline {
        thread::sleep(Duration::from_micros(200));
    }
    Ok(())
}
