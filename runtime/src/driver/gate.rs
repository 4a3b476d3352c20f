//! What holds for every call into a driver, in the whole process.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Mutex, MutexGuard};

use crate::sync::lock;
use crate::{Error, Result};

const SERIALIZED: u8 = 1;
const FORKED: u8 = 2;

/// One word, so that an ordinary call reads only that.
static MODE: AtomicU8 = AtomicU8::new(0);

/// The process is a child of the one that started the driver. It lacks the driver's threads, and
/// any lock that another thread held at the fork stays locked.
pub(crate) struct Forked;

impl From<Forked> for Error {
    fn from(Forked: Forked) -> Self {
        Error::Forked
    }
}

/// Comes before each call. The call is made while the result lives.
#[inline]
pub(crate) fn enter() -> Result<Option<MutexGuard<'static, ()>>, Forked> {
    static TURN: Mutex<()> = Mutex::new(());
    match MODE.load(Ordering::Relaxed) {
        0 => Ok(None),
        SERIALIZED => Ok(Some(lock(&TURN))),
        _ => Err(Forked),
    }
}

/// Comes before a lock or a wait of our own, on which a forked child would hang.
#[inline]
pub(crate) fn check_process() -> Result<(), Forked> {
    match MODE.load(Ordering::Relaxed) & FORKED {
        0 => Ok(()),
        _ => Err(Forked),
    }
}

/// Makes all calls fail in the children that the process forks from now on.
pub(super) fn watch_forks() {
    #[cfg(unix)]
    {
        extern "C" fn in_child() {
            MODE.fetch_or(FORKED, Ordering::Relaxed);
        }
        static WATCHING: std::sync::Once = std::sync::Once::new();
        // SAFETY: the handler only sets a flag, which a child may do.
        WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
    }
}

/// Makes all later calls take turns, for a driver that is not thread-safe.
pub(crate) fn serialize_calls() {
    MODE.fetch_or(SERIALIZED, Ordering::Relaxed);
}
