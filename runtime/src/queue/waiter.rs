//! A thread that waits for a queue's events on behalf of its futures.
//!
//! The drivers' own callbacks come late on some, never on others, and may not call the driver.
//! Since a queue runs in order, one thread that waits in order misses nothing.

use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use crate::sync::lock;
use crate::{Error, Result};

pub(crate) type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub(super) struct Waiter(Mutex<Option<(Sender<Job>, JoinHandle<()>)>>);

impl Waiter {
    /// Where to send jobs. The first call starts the thread.
    pub(super) fn jobs(&self) -> Result<Sender<Job>> {
        let mut running = lock(&self.0);
        if let Some((jobs, _)) = &*running {
            return Ok(jobs.clone());
        }
        let (jobs, inbox) = mpsc::channel::<Job>();
        let serve = move || {
            for job in inbox {
                // One executor's panicking waker must not strand the other futures.
                drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(job)));
            }
        };
        let thread = thread::Builder::new()
            .name("clasp-waiter".into())
            .spawn(serve);
        let thread = thread.map_err(|error| Error::Host {
            action: "start a thread",
            reason: error.to_string(),
        })?;
        *running = Some((jobs.clone(), thread));
        Ok(jobs)
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = lock(&self.0).take() {
            drop(jobs);
            // Waking a task may drop it, and with it the queue, on the waiter itself.
            if thread.thread().id() != thread::current().id() {
                drop(thread.join());
            }
        }
    }
}
