//! Gives the work in flight time to end when the process exits with queues still alive.
//!
//! PoCL compiles a kernel on a thread of its own when its turn comes, and crashes if `exit`
//! destroys the compiler's statics meanwhile. `exit` first runs the destructors of its own thread's
//! locals, and then its handlers and the destructors of statics, the newest first. So a destructor
//! of a thread-local registers the wait, which is then newer than any static.
//!
//! The wait can come too late only if `exit` is called by a thread other than the main one that has
//! neither made a queue nor launched a kernel.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use crate::driver::{self, CommandQueue};
use crate::sync::lock;
use crate::{Device, Result, launch};

/// An endless kernel must not keep the process alive.
const PATIENCE: Duration = Duration::from_secs(3);

static QUEUES: Mutex<Vec<Weak<CommandQueue>>> = Mutex::new(Vec::new());
static IS_WATCHING: AtomicBool = AtomicBool::new(false);

/// Makes the process's exit wait for `queue`, if its driver needs that.
pub(super) fn watch(device: &Device, queue: &Arc<CommandQueue>) {
    if !cfg!(unix) || !device.quirks().compiles_in_background {
        return;
    }
    if !IS_WATCHING.swap(true, Ordering::Relaxed) {
        driver::at_exit(settle);
    }
    guard_this_thread();
    let mut queues = lock(&QUEUES);
    queues.retain(|known| known.strong_count() > 0);
    queues.push(Arc::downgrade(queue));
}

/// Puts the wait first if this thread is the one that exits.
pub(crate) extern "C" fn guard_this_thread() {
    thread_local!(static GUARD: Guard = const { Guard });
    let _ = GUARD.try_with(|_| ());
}

/// Runs before `main`, whose thread may end the process without ever having used clasp.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static GUARD_MAIN_THREAD: extern "C" fn() = guard_this_thread;

/// After a build, for an exit by any other thread: puts the wait ahead of the statics that the compiler has made so far.
pub(crate) fn wait_first_at_exit() {
    /// Each registration is kept for good, and the first builds make nearly all the statics.
    const MOST: usize = 256;
    static BUILDS: AtomicUsize = AtomicUsize::new(0);
    if IS_WATCHING.load(Ordering::Relaxed) && BUILDS.fetch_add(1, Ordering::Relaxed) < MOST {
        driver::at_exit(settle);
    }
}

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        // This also runs when a thread merely ends, so it cannot wait itself.
        if driver::check_process().is_err() {
            return;
        }
        if lock(&QUEUES).iter().any(|queue| queue.strong_count() > 0) {
            driver::at_exit(settle);
        }
        launch::wait_at_exit();
    }
}

extern "C" fn settle() {
    if driver::check_process().is_err() {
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
