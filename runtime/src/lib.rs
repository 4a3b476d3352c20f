//! Typed, bounds-safe launchers for OpenCL C kernels.

mod device;
mod driver;
mod element;
mod error;
mod fault;
mod image;
mod interop;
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
pub use image::{
    Addressing, Area, ChannelClass, ChannelOrder, ChannelType, Color, Filter, Image, Image1d,
    Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d, ImageFormat, Sampler,
};
pub use memory::{Buffer, Pinned, Slice, View, ViewMut};
pub use ocl;
pub use queue::{Marker, Queue, Transfer};
pub use transfer::{HostArray, Rect};
