//! Small helpers for state shared between threads.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};

/// Locks `mutex` even if a thread panicked while holding it: no user code runs under our locks,
/// and one thread's panic must not take the others' queues with it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Like [`lock`], but `None` if another thread holds `mutex`.
#[inline]
pub(crate) fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

/// As many values as threads have needed at once, so that none waits for another's.
pub(crate) struct MutexPool<T> {
    first: Mutex<T>,
    rest: OnceLock<Box<MutexPool<T>>>,
}

impl<T> MutexPool<T> {
    pub(crate) fn new(first: T) -> Self {
        Self {
            first: Mutex::new(first),
            rest: OnceLock::new(),
        }
    }

    /// Locks the first value that is free, or else one from `make`.
    #[inline(always)]
    pub(crate) fn lock<E>(&self, make: impl Fn() -> Result<T, E>) -> Result<MutexGuard<'_, T>, E> {
        try_lock(&self.first).map_or_else(|| self.lock_another(&make), Ok)
    }

    #[cold]
    fn lock_another<E>(&self, make: &dyn Fn() -> Result<T, E>) -> Result<MutexGuard<'_, T>, E> {
        let mut pool = self;
        loop {
            if let Some(rest) = pool.rest.get() {
                pool = rest;
                if let Some(free) = try_lock(&pool.first) {
                    return Ok(free);
                }
            } else {
                let new = Box::new(Self::new(make()?));
                pool.rest.get_or_init(|| new);
            }
        }
    }
}

/// A number above zero, and above all those given before. Unlike a driver's handle, it is never
/// reused.
pub(crate) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
