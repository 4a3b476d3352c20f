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
pub use element::placed::Placed;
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

/// Turns OpenCL C into launchers: structs with one public field for each kernel parameter.
///
/// ```
/// #[clasp::kernel {
///     __kernel void scale(float factor, __global float *x) { x[get_global_id(0)] *= factor; }
/// }]
/// struct Scale;
///
/// let queue = clasp::Queue::new()?;
/// let mut x = queue.upload(&[1.0, 2.0])?;
/// Scale { factor: 3.0, x: &mut x }.launch(&queue, 2)?;
/// assert_eq!(queue.download(&x)?, [3.0, 6.0]);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// The source is unquoted C, a string (`#[kernel(r#"…"#)]`) or files (`#[kernel(path = "f.cl")]`).
/// On `struct Name;` the attribute yields that launcher, and on `mod name {}` one for each kernel.
/// A launcher has the methods `launch`, `launch_unchecked`, `verdict` and `prepare`.
///
/// The options are `name`, `include`, `define`, `std`, `options`, `read_only`, `optional`, `types`,
/// `generic`, `specialize` and `crate`. The manual's page `docs/reference.md` describes them, and
/// the field type for each kind of parameter.
pub use clasp_macros::kernel;

/// Implements [`Element`](trait@Element) for a `#[repr(C)]` struct or union of elements.
///
/// ```
/// #[derive(Clone, Copy, clasp::Element)]
/// #[repr(C)]
/// struct Particle {
///     position: clasp::Float3,
///     mass: f32,
/// }
/// ```
///
/// Where `clasp` is not a direct dependency, `#[element(crate = path)]` says where it is.
pub use clasp_macros::Element;
