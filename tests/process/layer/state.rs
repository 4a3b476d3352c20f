//! What the preloaded library and the tests share.

use std::ffi::c_char;
use std::sync::atomic::{AtomicI32, AtomicIsize, AtomicPtr, AtomicUsize};

#[repr(C)]
pub struct State {
    /// Counts down with each call. The one that takes it to zero fails.
    pub countdown: AtomicIsize,
    /// The status that it fails with.
    pub code: AtomicI32,
    /// Its name, once it has.
    pub failed: AtomicPtr<c_char>,
    /// How many references to driver objects the program holds.
    pub references: AtomicUsize,
    /// Unless it is null, every build fails with this log.
    pub log: AtomicPtr<c_char>,
}
