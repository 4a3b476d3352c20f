//! Programs that run on a real device, chosen by `CLASP_DEVICE`. They pass on every driver.

mod adaptation;
mod applications;
mod buffers;
mod emitted;
mod faults;
mod futures;
mod group_sizes;
mod images;
mod launch;
mod layouts;
#[path = "../listener.rs"]
mod listener;
mod loops;
mod model;
mod names;
mod oclgrind;
mod options;
mod order;
mod parameters;
mod private_memory;
mod sanitizer;
mod sharing;
mod sources;
mod threads;
mod unusual_types;
mod vectors;
mod vendors;

/// Ends a test that this driver cannot run, so that it does not count as passed. Such a test is
/// marked `#[ignore]`; `cargo xtask test` runs it, and lists it as skipped after this message.
#[track_caller]
fn require(condition: bool, reason: &str) {
    assert!(condition, "this driver cannot run the test: {reason}");
}
