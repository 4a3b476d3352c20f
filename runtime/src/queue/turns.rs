//! Keeps launches of one kernel over different grids from overlapping, where PoCL would abort.
//!
//! PoCL loads a kernel's code again for a wider grid, and counts the users of each
//! copy. When a launch ends, it takes one off the copy that was used last, whichever that is, and
//! asserts that the count was above zero. Launches over one grid use one copy, so they may overlap.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Weak};
use std::{mem, ptr};

use super::Queue;
use crate::driver::CommandQueue;
use crate::sync::lock;
use crate::{Device, Result};

/// PoCL shares code among devices, and among programs that differ only in what it ignores. The
/// kernel's name is the one thing sure to be the same.
static BY_KERNEL: LazyLock<Mutex<HashMap<String, Arc<Turns>>>> = LazyLock::new(Mutex::default);

/// The launches of all kernels of one name. A turn is a run of launches over the same grid.
#[derive(Default)]
pub(crate) struct Turns(Mutex<Turn>);

#[derive(Default)]
pub(crate) struct Turn {
    /// The global size, by which PoCL picks a copy of the code.
    size: [u64; 3],
    users: Vec<User>,
    /// Those of the turn before, whom each user follows.
    earlier_users: Vec<User>,
}

struct User {
    device: u64,
    /// A queue that is gone has finished its work.
    commands: Weak<CommandQueue>,
}

impl Turns {
    /// `None` if `device` needs none.
    pub(crate) fn of(device: &Device, kernel: &str) -> Option<Arc<Self>> {
        let shared = || lock(&BY_KERNEL).entry(kernel.into()).or_default().clone();
        device.quirks().aborts_on_mixed_grids.then(shared)
    }

    /// Makes `queue` wait for the launches over other grids. Enqueue before dropping the result.
    pub(crate) fn take(&self, queue: &Queue, size: [u64; 3]) -> Result<MutexGuard<'_, Turn>> {
        let mut guard = lock(&self.0);
        let turn = &mut *guard;
        // A turn that failed to start is passed over.
        if mem::replace(&mut turn.size, size) != size && !turn.users.is_empty() {
            mem::swap(&mut turn.users, &mut turn.earlier_users);
            turn.users.clear();
        }
        if !turn.users.iter().any(|user| user.is(queue)) {
            turn.join(queue)?;
        }
        Ok(guard)
    }
}

impl Turn {
    fn join(&mut self, queue: &Queue) -> Result<()> {
        for user in self.earlier_users.iter().filter(|user| !user.is(queue)) {
            let Some(earlier) = user.commands.upgrade() else {
                continue;
            };
            let end = earlier.marker()?;
            earlier.flush()?;
            match user.device == queue.device().id() {
                true => queue.commands().follow(&end)?,
                // An event means nothing in another context.
                false => end.wait()?,
            }
        }
        self.users.retain(|user| user.commands.strong_count() > 0);
        self.users.push(User {
            device: queue.device().id(),
            commands: Arc::downgrade(queue.commands()),
        });
        Ok(())
    }
}

impl User {
    fn is(&self, queue: &Queue) -> bool {
        ptr::eq(self.commands.as_ptr(), &**queue.commands())
    }
}
