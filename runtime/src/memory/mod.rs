//! Device memory: who owns it, how it is viewed, and which queues have work on it.

mod allocation;
mod buffer;
mod order;
mod pool;
mod region;
mod slice;
mod view;

pub(crate) use allocation::Allocation;
pub use buffer::Buffer;
pub(crate) use pool::Pool;
pub(crate) use region::{Access, Region};
pub use slice::Slice;
pub(crate) use slice::element_size;
pub use view::{View, ViewMut};
