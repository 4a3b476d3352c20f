//! How kernels read between and beyond the pixels of an image.

use std::fmt;
use std::sync::Arc;

use ocl::ffi;

use super::create::image_limits;
use crate::driver::RawSampler;
use crate::{Device, Error, Queue, Result};

/// What a read outside an image gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Addressing {
    /// The kernel promises to stay inside. If it does not, it reads as with `ClampToEdge`.
    None,
    /// The nearest pixel on the edge.
    ClampToEdge,
    /// The border colour: zero, with an alpha of one if the format has no alpha.
    Clamp,
    /// The image repeats. Needs normalised coordinates.
    Repeat,
    /// The image repeats, every other copy mirrored. Needs normalised coordinates.
    MirroredRepeat,
}

/// What a read between pixels gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest pixel.
    Nearest,
    /// A blend of the neighbours. Needs floating-point coordinates and `read_imagef`.
    Linear,
}

/// A `sampler_t`.
///
/// ```
/// use clasp::{Addressing, Filter, Queue, Sampler};
///
/// let gpu = Queue::new()?;
/// let tiled = Sampler::normalized(&gpu, Addressing::Repeat, Filter::Linear)?;
/// assert!(tiled.is_normalized());
/// # Ok::<(), clasp::Error>(())
/// ```
pub struct Sampler {
    raw: Arc<RawSampler>,
    device: Device,
    addressing: Addressing,
    filter: Filter,
    normalized: bool,
}

impl Sampler {
    /// A sampler whose coordinates count pixels.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `addressing` needs [normalised](Self::normalized) coordinates, or the
    /// device has no images.
    pub fn new(queue: &Queue, addressing: Addressing, filter: Filter) -> Result<Self> {
        if matches!(addressing, Addressing::Repeat | Addressing::MirroredRepeat) {
            let reason =
                format!("`{addressing:?}` needs normalised coordinates. Use `Sampler::normalized`");
            return Err(Error::invalid("Sampler::new", reason));
        }
        Self::create(queue.device(), addressing, filter, false)
    }

    /// A sampler whose coordinates run from 0.0 to 1.0 across the image.
    pub fn normalized(queue: &Queue, addressing: Addressing, filter: Filter) -> Result<Self> {
        Self::create(queue.device(), addressing, filter, true)
    }

    fn create(
        device: &Device,
        addressing: Addressing,
        filter: Filter,
        normalized: bool,
    ) -> Result<Self> {
        image_limits("Sampler::new", device)?;
        let raw_addressing = match addressing {
            // `CL_ADDRESS_NONE` would let a kernel read outside the image.
            Addressing::None | Addressing::ClampToEdge => ffi::CL_ADDRESS_CLAMP_TO_EDGE,
            Addressing::Clamp => ffi::CL_ADDRESS_CLAMP,
            Addressing::Repeat => ffi::CL_ADDRESS_REPEAT,
            Addressing::MirroredRepeat => ffi::CL_ADDRESS_MIRRORED_REPEAT,
        };
        let raw_filter = match filter {
            Filter::Nearest => ffi::CL_FILTER_NEAREST,
            Filter::Linear => ffi::CL_FILTER_LINEAR,
        };
        let raw = device.sampler((normalized, raw_addressing, raw_filter))?;
        Ok(Self {
            raw,
            device: device.clone(),
            addressing,
            filter,
            normalized,
        })
    }

    /// What a read outside the image gives.
    pub fn addressing(&self) -> Addressing {
        self.addressing
    }

    /// What a read between pixels gives.
    pub fn filter(&self) -> Filter {
        self.filter
    }

    /// Whether coordinates run from 0.0 to 1.0.
    pub fn is_normalized(&self) -> bool {
        self.normalized
    }

    /// The device that the sampler belongs to.
    pub fn device(&self) -> &Device {
        &self.device
    }

    pub(crate) fn raw(&self) -> ffi::cl_sampler {
        self.raw.raw()
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler")
            .field("addressing", &self.addressing)
            .field("filter", &self.filter)
            .field("normalized", &self.normalized)
            .finish_non_exhaustive()
    }
}
