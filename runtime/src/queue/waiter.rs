//! Threads that wait for a queue's events on behalf of its futures.
//!
//! The drivers' own callbacks come late on some, never on others, and may not call the driver.
//! Since a queue runs in order, waiting in order misses nothing. That takes one thread, but a waker
//! is the user's code, which may itself wait for a later future. So while one thread is in a waker,
//! another takes the next job.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::{panic, thread};

use crate::driver;
use crate::sync::lock;

/// Waits for one future's work, and gives the waker of the task that awaits it.
pub(super) type Job = Box<dyn FnOnce() -> Option<Waker> + Send>;

/// More threads than this end when they come back from a waker.
const MOST_AVAILABLE: usize = 2;

#[derive(Default)]
pub(super) struct Waiter(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    jobs: VecDeque<Job>,
    /// Whether a job is running. They run one at a time, so that futures end in order.
    is_busy: bool,
    /// How many threads are not in a waker.
    available: usize,
    is_closed: bool,
}

impl Waiter {
    pub(super) fn push(&self, job: Job) {
        let mut state = lock(&self.0.state);
        state.jobs.push_back(job);
        match self.0.find_thread(&mut state) {
            true => self.0.changed.notify_all(),
            false => self.0.serve_here(state),
        }
    }
}

impl Shared {
    /// Sees to it that a thread will take the jobs. False if the system refuses one.
    fn find_thread(self: &Arc<Self>, state: &mut State) -> bool {
        if state.available > 0 || state.jobs.is_empty() {
            return true;
        }
        let shared = self.clone();
        let thread = thread::Builder::new().name("clasp-waiter".into());
        state.available = thread.spawn(move || shared.serve()).map_or(0, |_| 1);
        state.available > 0
    }

    fn serve(self: &Arc<Self>) {
        let mut state = lock(&self.state);
        loop {
            state = self.wait_while(state, |s| s.is_busy || (s.jobs.is_empty() && !s.is_closed));
            let Some(job) = state.jobs.pop_front() else {
                break;
            };
            let waker;
            (state, waker) = self.run(state, job);
            if let Some(waker) = waker {
                state.available -= 1;
                self.find_thread(&mut state);
                drop(state);
                wake(waker);
                state = lock(&self.state);
                state.available += 1;
                if state.available > MOST_AVAILABLE {
                    break;
                }
            }
        }
        state.available -= 1;
    }

    /// Sees all jobs through on the caller's thread.
    fn serve_here<'a>(&'a self, mut state: MutexGuard<'a, State>) {
        let mut wakers = Vec::new();
        loop {
            state = self.wait_while(state, |state| state.is_busy);
            let Some(job) = state.jobs.pop_front() else {
                break;
            };
            let waker;
            (state, waker) = self.run(state, job);
            wakers.extend(waker);
        }
        drop(state);
        wakers.into_iter().for_each(wake);
    }

    fn run<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        job: Job,
    ) -> (MutexGuard<'a, State>, Option<Waker>) {
        state.is_busy = true;
        drop(state);
        let waker = job();
        let mut state = lock(&self.state);
        state.is_busy = false;
        self.changed.notify_all();
        (state, waker)
    }

    fn wait_while<'a>(
        &self,
        state: MutexGuard<'a, State>,
        test: fn(&mut State) -> bool,
    ) -> MutexGuard<'a, State> {
        self.changed
            .wait_while(state, test)
            .unwrap_or_else(PoisonError::into_inner)
    }
}

/// One executor's panicking waker must not strand the other futures.
fn wake(waker: Waker) {
    drop(panic::catch_unwind(panic::AssertUnwindSafe(|| {
        waker.wake()
    })));
}

impl Drop for Waiter {
    /// The jobs hold the driver's objects, which must be released before the process can exit.
    fn drop(&mut self) {
        if driver::check_process().is_ok() {
            let mut state = lock(&self.0.state);
            state.is_closed = true;
            self.0.changed.notify_all();
            self.0.serve_here(state);
        }
    }
}
