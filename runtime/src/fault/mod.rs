//! Carries a fault to whoever reads the memory that it spoilt.
//!
//! A command that may fault gets an entry on a [`Page`](page::Page): a guarded launch, and any
//! command of a driver that hides failures. The memory that it could write is [marked](Marks) with
//! that entry's [`Taint`], and each command passes the taint of its inputs on to its outputs. None
//! of this waits for the device. A read on the host takes a [`Claim`] on the taint of what it reads,
//! and resolves those pages.
//!
//! A queue's [`Log`] keeps few pages unresolved, and an entry that has resolved without a fault
//! vanishes from each taint that is looked at. So a taint stays small, however long the program.

mod backlog;
mod host;
mod log;
mod marks;
mod page;
mod taint;

pub(crate) use log::{Log, LogPosition};
pub(crate) use marks::Marks;
pub(crate) use page::{Entry, FaultRecord, Witness};
pub(crate) use taint::{Claim, Taint};

use crate::Error;

/// The room that a guarded launch has to describe its first fault. All zero means that it had none.
pub(crate) const RECORD_BYTES: usize = 64;

/// Knows what one kernel's records mean. It must not hold a device or a queue.
pub(crate) trait FaultDecoder: Send + Sync {
    fn decode(&self, record: &[u8]) -> Error;
}
