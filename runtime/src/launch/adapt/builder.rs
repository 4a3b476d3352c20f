//! The thread that builds variants, one at a time. It lives only while it has work.
//!
//! No driver can cancel a build, and their compilers crash if `exit` destroys their statics
//! meanwhile. So an exit starts no further build, and waits for the one in progress.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::driver;
use crate::queue::guard_this_thread;
use crate::sync::lock;

type Job = Box<dyn FnOnce() + Send>;

struct State {
    waiting: VecDeque<Job>,
    has_thread: bool,
    is_exiting: bool,
}

static STATE: Mutex<State> = Mutex::new(State {
    waiting: VecDeque::new(),
    has_thread: false,
    is_exiting: false,
});
static THREAD_ENDED: Condvar = Condvar::new();

/// Has `job` run in the background. Where the system gives no thread, it waits for the next job's.
pub(super) fn submit(job: Job) {
    /// Each registration is kept for good, and serves only a thread that has no guard.
    const MOST_REGISTRATIONS: usize = 256;
    static REGISTRATIONS: AtomicUsize = AtomicUsize::new(0);

    let mut state = lock(&STATE);
    state.waiting.push_back(job);
    if !state.has_thread && !state.is_exiting {
        let spawned = thread::Builder::new()
            .name("clasp-adapt".into())
            .spawn(work);
        state.has_thread = spawned.is_ok();
    }
    drop(state);
    guard_this_thread();
    if REGISTRATIONS.fetch_add(1, Ordering::Relaxed) < MOST_REGISTRATIONS {
        wait_at_exit();
    }
}

/// A driver's object that is released after the build in progress, for which PoCL makes a release wait.
pub(super) struct ReleasedLater<T: Send + 'static>(Option<T>);

impl<T: Send> ReleasedLater<T> {
    pub fn new(object: T) -> Self {
        Self(Some(object))
    }
}

impl<T: Send> Deref for ReleasedLater<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("it is there until the drop")
    }
}

impl<T: Send> DerefMut for ReleasedLater<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("it is there until the drop")
    }
}

impl<T: Send> Drop for ReleasedLater<T> {
    fn drop(&mut self) {
        if driver::check_process().is_ok()
            && let mut state = lock(&STATE)
            && state.has_thread
        {
            let object = self.0.take();
            state.waiting.push_front(Box::new(|| drop(object)));
        }
    }
}

fn work() {
    loop {
        let mut state = lock(&STATE);
        let Some(job) = (!state.is_exiting)
            .then(|| state.waiting.pop_front())
            .flatten()
        else {
            state.has_thread = false;
            return THREAD_ENDED.notify_all();
        };
        drop(state);
        // After a panic, which has been printed, that variant simply never arrives.
        let _ = catch_unwind(AssertUnwindSafe(job));
    }
}

/// If a build is in progress, puts the wait for it ahead of all that is to run at exit so far.
pub(crate) fn wait_at_exit() {
    if lock(&STATE).has_thread {
        register();
    }
}

/// Lets no further build start. Tells whether that in progress has ended within `patience`.
fn stop(patience: Duration) -> bool {
    if driver::check_process().is_err() {
        return true;
    }
    let mut state = lock(&STATE);
    state.is_exiting = true;
    let waited = THREAD_ENDED.wait_timeout_while(state, patience, |state| state.has_thread);
    !waited.unwrap_or_else(PoisonError::into_inner).0.has_thread
}

/// This library tells a handler the exit status, so a long build need not hold the process up.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn register() {
    use std::ffi::{c_int, c_void};
    use std::ptr::null_mut;

    const PATIENCE: Duration = Duration::from_millis(500);

    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
        /// Runs the exit handlers of one executable or shared library, or of all if given null.
        fn __cxa_finalize(module: *mut c_void);
        /// Stands for the module that this code is linked into. Null if that has a fixed address.
        static __dso_handle: *mut c_void;
    }
    extern "C" fn handler(status: c_int, _: *mut c_void) {
        if !stop(PATIENCE) {
            // SAFETY: the C library allows the first call at exit, and null stands for all streams.
            // The handlers of other modules are passed over, since the compiler's are among them.
            unsafe {
                match __dso_handle.is_null() {
                    true => crate::profile::close_trace(),
                    false => __cxa_finalize(__dso_handle),
                }
                libc::fflush(null_mut());
                libc::_exit(status);
            }
        }
    }
    // SAFETY: the handler ignores its argument.
    unsafe { on_exit(handler, null_mut()) };
}

/// Windows ends the other threads before it runs a library's destructors.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn register() {
    extern "C" fn handler() {
        stop(Duration::MAX);
    }
    if cfg!(unix) {
        driver::at_exit(handler);
    }
}
