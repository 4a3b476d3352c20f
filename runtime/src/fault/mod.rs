//! Carries the fault of a guarded launch to whoever reads what it spoilt.
//!
//! Each guarded launch gets a record of its own on a [`Page`](page::Page). The memory that it could
//! write is [marked](Marks) with that record, and every command that consumes marked memory marks
//! its own outputs. A read on the host [claims](marks::Claim) the marks on what it reads, and looks at
//! their records. The queue's [`Log`] retires old pages, which frees the marks of clean launches.

mod log;
mod marks;
mod page;

pub(crate) use log::Log;
pub(crate) use marks::{Marks, Suspects};
pub(crate) use page::FaultRecord;

use crate::Error;

/// The room that a guarded launch has to describe its first fault. All zero means that it had none.
pub(crate) const RECORD_BYTES: usize = 64;

/// Knows what one kernel's records mean. It must not hold a device or a queue.
pub(crate) trait FaultDecoder: Send + Sync {
    fn decode(&self, record: &[u8]) -> Error;
}
