//! Typed, bounds-safe launchers for OpenCL C kernels.
//!
//! [`#[kernel]`](kernel) checks OpenCL C at compile time, and makes a struct with one field for
//! each parameter. Its `launch` is safe: each access is proved to stay inside its buffer, or else
//! is checked as the kernel runs.
//!
//! ```
//! use clasp::{Queue, kernel};
//!
//! #[kernel {
//!     __kernel void saxpy(float a, __global const float *x, __global float *y) {
//!         size_t i = get_global_id(0);
//!         y[i] += a * x[i];
//!     }
//! }]
//! struct Saxpy;
//!
//! let gpu = Queue::new()?;
//! let x = gpu.upload(&[1.0, 2.0, 3.0])?;
//! let mut y = gpu.zeros(3)?;
//! let mut saxpy = Saxpy { a: 2.0, x: &x, y: &mut y };
//! assert!(saxpy.launch(&gpu, 4).is_err()); // `y[3]` does not exist, so nothing runs
//! saxpy.launch(&gpu, 3)?;
//! assert_eq!(gpu.download(&y)?, [2.0, 4.0, 6.0]);
//! # Ok::<(), clasp::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | choose a device, and move data to and from it | [`Device`], [`Queue`] |
//! | hold data there | [`Buffer`], [`Slice`], [`Image2d`], [`Element`](trait@Element), [`Float4`] |
//! | write a constant, a type or a C function once | [`#[shared]`](shared), [`Raw`] |
//! | shape a launch | [`Grid`], [`Local`], [`Prepared`], [`tune`], [`Launch`] |
//! | see how a launch is kept in bounds | [`Verdict`], [`Violation`] |
//! | overlap transfers with kernels | [`Transfer`], [`Pinned`] |
//! | run source that is known only at run time | [`Program`] |
//! | share queues and buffers with [`ocl`] or C | [`Queue::from_ocl`], [`Slice::as_raw`] |
//!
//! The manual is in the repository's `docs` folder.
//!
//! # Features
//!
//! - `lazy-loading`, on by default, finds the OpenCL library at run time, so that building needs
//!   none. Without it, clasp links `-lOpenCL`.
//! - `bytemuck` makes the vectors `Pod`, and each generated or shared type that has no padding.
//! - `glam`, `mint` and `num-complex` add conversions between their types and the vectors.
//! - `ndarray` adds `Queue::upload_array`, `write_array`, `download_array` and `read_array`.

mod cache;
mod compile;
mod device;
mod driver;
mod ecosystem;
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
pub use element::raw::{Enum, Raw};
pub use element::vector::*;
pub use error::{Error, Result};
pub use grid::{Grid, GridSize, IntoGrid};
pub use half;
pub use image::{
    Addressing, Area, ChannelClass, ChannelOrder, ChannelType, Color, Filter, Image, Image1d,
    Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d, ImageFormat, Sampler,
};
pub use launch::{
    Argument, Launch, Local, Null, Races, SourceLine, Unproved, Verdict, Violation, ViolationKind,
};
pub use memory::{Buffer, Pinned, Slice, View, ViewMut};
pub use ocl;
pub use program::{Call, Prepared, Program, ProgramOptions};
pub use queue::{Marker, Queue, Transfer};
pub use transfer::{HostArray, Rect};
pub use tune::{tune, tune_checked};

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
///
/// | Method of a launcher | Does |
/// |---|---|
/// | `launch(&mut self, &queue, grid)` | starts the kernel over a [grid](IntoGrid), within its memory |
/// | `unsafe launch_unchecked(&mut self, &queue, grid)` | the same with no proof and no guards |
/// | `verdict(&self, &queue, grid)` | gives the [`Verdict`] of that launch, and runs nothing |
/// | `prepare(&queue)` | builds now, and gives the kernel's [limits](Prepared) |
///
/// Options follow the string or path, or stand in further `#[kernel(…)]` attributes:
///
/// ```
/// #[clasp::kernel("__kernel void add(__global T *a, __global T *b) { *b += *a * STEP; }")]
/// #[kernel(read_only(a), generic(T = [f32, i32]), specialize(STEP: u8 = 1))]
/// struct Add<T>;
///
/// let queue = clasp::Queue::new()?;
/// let (a, mut b) = (queue.upload(&[2])?, queue.upload(&[1])?);
/// Add::<i32> { a: &a, b: &mut b, STEP: 10 }.launch(&queue, 1)?;
/// assert_eq!(queue.download(&b)?, [21]);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// The others are `import`, `name`, `include`, `define`, `std`, `target`, `options`, `writable`,
/// `optional`, `types`, `allow` and `crate`. The manual's page `docs/reference.md` describes them all, and the field type for each kind of
/// parameter.
pub use clasp_macros::kernel;

/// Gives a constant, a struct, an enum or a type alias a declaration in C, for kernels to `import`.
///
/// ```
/// #[clasp::shared]
/// const SIDES: u32 = 2 * 3;
///
/// #[clasp::shared]
/// struct Die {
///     weights: [f32; SIDES as usize],
/// }
///
/// #[clasp::kernel {
///     kernel void mean(Die die, global float *out) {
///         for (uint i = 0; i < SIDES; i++) *out += (i + 1) * die.weights[i];
///     }
/// }]
/// #[kernel(import(SIDES, Die))]
/// struct Mean;
///
/// let queue = clasp::Queue::new()?;
/// let (die, mut out) = (Die { weights: [0.5, 0.0, 0.0, 0.0, 0.0, 0.5] }, queue.zeros(1)?);
/// Mean { die, out: &mut out }.launch(&queue, 1)?;
/// assert_eq!(queue.download(&out)?, [3.5]);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// A struct gets `repr(C)`, `Clone`, `Copy` and [`Element`](trait@Element). An enum gets `Clone`,
/// `Copy` and [`Enum`], and lies in memory as a [`Raw`]. Where `clasp` is not a direct dependency,
/// `#[shared(crate = path)]` says where it is. The manual's page `docs/sharing.md` has the rules.
pub use clasp_macros::shared;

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
