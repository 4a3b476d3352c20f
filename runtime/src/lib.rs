//! Typed, bounds-safe launchers for OpenCL C kernels.

mod cache;
mod compile;
mod device;
mod driver;
mod element;
mod error;
mod fault;
mod grid;
mod image;
mod interop;
mod launch;
mod memory;
mod profile;
mod program;
mod queue;
mod range;
mod sync;
mod transfer;
mod tune;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use device::{Device, DeviceInfo, DeviceKind, ImageLimits, Version};
pub use driver::Status;
pub use element::Element;
pub use element::vector::*;
pub use error::{Error, Result};
pub use grid::{Grid, GridSize, IntoGrid};
pub use half;
pub use image::{
    Addressing, Area, ChannelClass, ChannelOrder, ChannelType, Color, Filter, Image, Image1d,
    Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d, ImageFormat, Sampler,
};
pub use launch::{Argument, Local, Null, SourceLine, Verdict, Violation, ViolationKind};
pub use memory::{Buffer, Pinned, Slice, View, ViewMut};
pub use ocl;
pub use program::{Call, Prepared, Program, ProgramOptions};
pub use queue::{Marker, Queue, Transfer};
pub use transfer::{HostArray, Rect};
pub use tune::tune;
