//! What the preloaded library and the tests share.

use std::ffi::{c_char, c_void};
use std::sync::atomic::{AtomicI32, AtomicIsize, AtomicPtr, AtomicUsize};

/// Every function is taken to have as many word-sized parameters as the longest has. On 64-bit
/// Linux the surplus ones are read and passed on without harm.
pub type Arguments = [usize; 14];
/// Calls the real driver's function of this name.
pub type Forward = unsafe extern "C" fn(*const c_char, &Arguments) -> usize;
/// Stands in for the driver, and may pass the call on to it.
pub type Hook = unsafe extern "C" fn(*const c_char, &Arguments, Forward) -> usize;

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
    /// A [`Hook`], or null.
    pub hook: AtomicPtr<c_void>,
}
