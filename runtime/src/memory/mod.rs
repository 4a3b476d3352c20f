//! Device memory: who owns it, how it is viewed, and which queues have work on it.

mod access;
mod allocation;
mod buffer;
mod order;
mod pinned;
mod pool;
mod region;
mod slice;
mod staging;
mod view;

pub(crate) use access::{Access, Strided, Usage};
pub(crate) use allocation::{Allocation, Form};
pub use buffer::Buffer;
pub use pinned::Pinned;
pub(crate) use pinned::{PinnedBlock, PinnedMemory};
pub(crate) use pool::Pool;
pub(crate) use region::Region;
pub use slice::Slice;
pub(crate) use slice::element_size;
pub(crate) use staging::Staging;
pub use view::{View, ViewMut};
