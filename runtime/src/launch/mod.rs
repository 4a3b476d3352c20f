//! One launch: check the arguments and the grid, prove or guard, and enqueue.

mod adapt;
mod analysed;
mod argument;
mod entry;
mod geometry;
mod group_size;
mod inputs;
mod kernel;
mod launcher;
mod parameter;
mod races;
mod reporter;
mod sanitizer;
mod signature;
mod table;
mod twins;
mod verdict;
mod violation;

pub(crate) use adapt::wait_at_exit;
pub(crate) use analysed::Analysed;
pub use argument::{Argument, Loan, Local, Null};
pub(crate) use argument::{Given, Kind};
pub(crate) use kernel::Kernel;
pub use launcher::Launch;
pub use races::Races;
pub(crate) use sanitizer::is_sanitizing_all;
pub use verdict::{SourceLine, Unproved, Verdict};
pub use violation::{Violation, ViolationKind};
