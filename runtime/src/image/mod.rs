//! Images and samplers.

mod area;
mod create;
mod format;
mod kinds;
mod sampler;
mod transfer;

use std::sync::Arc;
use std::{fmt, ptr, slice};

pub use area::Area;
use clasp_frontend::ir::{ImageAccess, ImageKind};
use create::Kind;
pub use format::{ChannelClass, ChannelOrder, ChannelType, Color, ImageFormat};
pub use kinds::{Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d};
pub use sampler::{Addressing, Filter, Sampler};

use crate::Device;
use crate::memory::{Allocation, Region};

/// An image of any kind: what [`Image2d`] and its like deref to, and what transfers take.
///
/// A transfer fails with [`Error::Invalid`](crate::Error::Invalid) if its [`Area`] does not lie
/// within the image, or its two sides differ in size.
// A slice of one, so that `mem::swap` cannot put a 3-D image into an `Image2d`.
#[repr(transparent)]
pub struct Image([State]);

struct State {
    allocation: Arc<Allocation>,
    kind: Kind,
    format: ImageFormat,
    extent: [usize; 3],
    /// Those of the parameters that can take it.
    qualifiers: &'static [ImageAccess],
}

impl Image {
    fn new(state: &State) -> &Self {
        // SAFETY: `Image` is a transparent wrapper of the slice.
        unsafe { &*(ptr::from_ref(slice::from_ref(state)) as *const Self) }
    }

    fn new_mut(state: &mut State) -> &mut Self {
        // SAFETY: `Image` is a transparent wrapper of the slice.
        unsafe { &mut *(ptr::from_mut(slice::from_mut(state)) as *mut Self) }
    }

    fn state(&self) -> &State {
        &self.0[0]
    }

    /// The layout of a pixel.
    pub fn format(&self) -> ImageFormat {
        self.state().format
    }

    /// The size in pixels, padded with ones. The layers of an array are its last dimension.
    pub fn extent(&self) -> [usize; 3] {
        self.state().extent
    }

    /// The number of pixels in a row.
    pub fn width(&self) -> usize {
        self.extent()[0]
    }

    /// The device that holds the pixels.
    pub fn device(&self) -> &Device {
        self.region().device()
    }

    /// Its type in OpenCL C.
    pub(crate) fn kind(&self) -> ImageKind {
        match self.state().kind {
            Kind::Image1d => ImageKind::Image1d,
            Kind::Image1dArray => ImageKind::Image1dArray,
            Kind::Image1dBuffer => ImageKind::Image1dBuffer,
            Kind::Image2d => ImageKind::Image2d,
            Kind::Image2dArray => ImageKind::Image2dArray,
            Kind::Image3d => ImageKind::Image3d,
        }
    }

    /// Whether a parameter with this qualifier can take it. An error continues "argument `x` …".
    pub(crate) fn check_access(&self, access: ImageAccess) -> Result<(), String> {
        let State {
            format, qualifiers, ..
        } = self.state();
        if qualifiers.contains(&access) {
            return Ok(());
        }
        let allowed: Vec<_> = qualifiers.iter().map(|access| access.name()).collect();
        Err(format!(
            "is `{}`, but this device has the format {format} only for `{}`; use another format \
             or qualifier",
            access.name(),
            allowed.join("` and `"),
        ))
    }

    #[inline]
    pub(crate) fn region(&self) -> Region<'_> {
        let allocation = &self.state().allocation;
        allocation.prefix(allocation.bytes())
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let State {
            kind,
            format,
            extent,
            ..
        } = self.state();
        let size = &extent[..kind.dimensions()];
        write!(
            f,
            "{kind:?} {size:?} of {format} on {}",
            self.device().name()
        )
    }
}
