//! Typed, bounds-safe launchers for OpenCL C kernels.

mod device;
mod driver;
mod element;
mod error;
mod fault;
mod memory;
mod profile;
mod queue;
mod range;
mod sync;
mod transfer;

pub use device::{Device, DeviceInfo, DeviceKind, ImageLimits, Version};
pub use driver::Status;
pub use element::Element;
pub use element::vector::*;
pub use error::{Error, Result};
pub use half;
pub use memory::{Buffer, Slice, View, ViewMut};
pub use queue::Queue;
