//! The passes. [`Pass`](super::Pass) lists them in order.

pub mod adapt;
pub mod alias;
pub mod barriers;
pub mod define;
pub mod entry;
pub mod exits;
pub mod flatten;
pub mod format;
pub mod freeze;
pub mod guard;
pub mod hoist;
pub mod link;
pub mod quirks;
pub mod rounding;
pub mod sanitize;
pub mod share;
pub mod stop;
pub mod storage;
pub mod strip;
