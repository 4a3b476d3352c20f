//! Images, samplers, and the commands that move pixels. Pixels on the host are tightly packed.

use std::ops::Range;
use std::ptr;

use ocl::ffi;

use super::memory::placement;
use super::{Blocking, Context, EnqueueArgs, Mem, call, create, handle};
use crate::Result;
use crate::device::Quirks;

/// A box of pixels. The layers of an array count as its last dimension.
#[derive(Clone, Copy)]
pub(crate) struct Pixels {
    pub(crate) origin: [usize; 3],
    pub(crate) size: [usize; 3],
}

/// One side of a transfer of pixels.
#[derive(Clone)]
pub(crate) enum Place<'a> {
    Image(&'a Mem, Pixels),
    Buffer(&'a Mem, Range<usize>),
}

/// A channel order and a channel type, laid out as `cl_image_format`.
pub(crate) type RawFormat = [u32; 2];

handle!(
    /// How a kernel reads between and beyond pixels.
    RawSampler,
    clReleaseSampler
);

/// Whether coordinates are normalised, the addressing mode, and the filter.
pub(crate) type SamplerMode = (bool, ffi::cl_addressing_mode, ffi::cl_filter_mode);

impl RawSampler {
    pub(crate) fn new(
        context: &Context,
        (normalized, addressing, filter): SamplerMode,
    ) -> Result<Self> {
        // SAFETY: the context is alive.
        unsafe {
            create!(clCreateSampler(
                context.raw(),
                normalized.into(),
                addressing,
                filter
            ))
        }
        .map(Self)
    }
}

impl Context {
    /// The formats in which kernels can use images of this kind as `flags` say.
    pub(crate) fn image_formats(
        &self,
        kind: ffi::cl_mem_object_type,
        flags: ffi::cl_mem_flags,
    ) -> Result<Vec<RawFormat>> {
        // SAFETY: `counted` passes room for `len` formats.
        super::query::counted([0; 2], |len, out, count| unsafe {
            call!(clGetSupportedImageFormats(
                self.raw(),
                flags,
                kind,
                len,
                out.cast(),
                count
            ))
        })
    }
}

impl Mem {
    /// An uninitialised image; or, for a 1-D buffer image, one over `buffer`. The `access` flag says
    /// what kernels may do with it.
    pub(crate) fn image(
        context: &Context,
        kind: ffi::cl_mem_object_type,
        format: RawFormat,
        [width, height, depth]: [usize; 3],
        buffer: Option<&Mem>,
        access: ffi::cl_mem_flags,
        quirks: &Quirks,
    ) -> Result<Self> {
        let (image_height, image_depth, image_array_size) = match kind {
            ffi::CL_MEM_OBJECT_IMAGE1D_ARRAY => (0, 0, height),
            ffi::CL_MEM_OBJECT_IMAGE2D => (height, 0, 0),
            ffi::CL_MEM_OBJECT_IMAGE2D_ARRAY => (height, 0, depth),
            ffi::CL_MEM_OBJECT_IMAGE3D => (height, depth, 0),
            _ => (0, 0, 0),
        };
        let description = ffi::cl_image_desc {
            image_type: kind,
            image_width: width,
            image_height,
            image_depth,
            image_array_size,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: buffer.map_or(ptr::null_mut(), Mem::raw),
        };
        let flags = access | buffer.map_or(placement(quirks), |_| 0);
        let format = format.as_ptr().cast();
        // SAFETY: no host memory is passed.
        unsafe {
            create!(clCreateImage(
                context.raw(),
                flags,
                format,
                &description,
                ptr::null_mut()
            ))
            .map(Self)
        }
    }
}

impl EnqueueArgs<'_> {
    /// # Safety
    /// `to` has room for the pixels. The call blocks.
    pub(crate) unsafe fn read_pixels(self, from: Place<'_>, to: *mut u8) -> Result<()> {
        // SAFETY: the caller vouches for `to`.
        unsafe {
            match from {
                Place::Buffer(from, bytes) => self.read(from, bytes, to, Blocking::Yes),
                Place::Image(from, at) => self.block(|slot| {
                    call!(clEnqueueReadImage(
                        slot.queue(),
                        from.0,
                        ffi::CL_TRUE,
                        at.origin.as_ptr(),
                        at.size.as_ptr(),
                        0,
                        0,
                        to.cast(),
                        0,
                        ptr::null(),
                        slot.event()
                    ))
                }),
            }
        }
    }

    /// # Safety
    /// `from` holds the pixels. The call blocks.
    pub(crate) unsafe fn write_pixels(self, to: Place<'_>, from: *const u8) -> Result<()> {
        // SAFETY: the caller vouches for `from`.
        unsafe {
            match to {
                Place::Buffer(to, bytes) => self.write(to, bytes, from, Blocking::Yes),
                Place::Image(to, at) => self.block(|slot| {
                    call!(clEnqueueWriteImage(
                        slot.queue(),
                        to.0,
                        ffi::CL_TRUE,
                        at.origin.as_ptr(),
                        at.size.as_ptr(),
                        0,
                        0,
                        from.cast(),
                        0,
                        ptr::null(),
                        slot.event()
                    ))
                }),
            }
        }
    }

    /// The two places are of the same size.
    pub(crate) fn copy_pixels(self, from: Place<'_>, to: Place<'_>) -> Result<()> {
        let bytes = match (&from, &to) {
            (Place::Image(..), Place::Buffer(_, bytes))
            | (Place::Buffer(_, bytes), Place::Image(..)) => bytes.len(),
            _ => return self.copy_directly(from, to),
        };
        match self.copy_directly(from.clone(), to.clone()) {
            // NVIDIA's driver refuses all copies between a 1-D image array and a buffer.
            Err(error) if error.driver_code() == Some(ffi::CL_INVALID_VALUE) => {
                let mut pixels = vec![0; bytes];
                // SAFETY: the vector is as large as either place.
                unsafe {
                    self.before().read_pixels(from, pixels.as_mut_ptr())?;
                    self.write_pixels(to, pixels.as_ptr())
                }
            }
            result => result,
        }
    }

    fn copy_directly(&self, from: Place<'_>, to: Place<'_>) -> Result<()> {
        let (queue, event, none) = (self.queue(), self.event(), ptr::null());
        // SAFETY: each coordinate has three parts, and no host memory is passed.
        unsafe {
            match (from, to) {
                (Place::Buffer(from, bytes), Place::Buffer(to, at)) => {
                    self.copy(from, bytes, to, at.start)
                }
                (Place::Image(from, at), Place::Image(to, target)) => call!(clEnqueueCopyImage(
                    queue,
                    from.0,
                    to.0,
                    at.origin.as_ptr(),
                    target.origin.as_ptr(),
                    at.size.as_ptr(),
                    0,
                    none,
                    event
                )),
                (Place::Image(from, at), Place::Buffer(to, bytes)) => {
                    call!(clEnqueueCopyImageToBuffer(
                        queue,
                        from.0,
                        to.0,
                        at.origin.as_ptr(),
                        at.size.as_ptr(),
                        bytes.start,
                        0,
                        none,
                        event
                    ))
                }
                (Place::Buffer(from, bytes), Place::Image(to, at)) => {
                    call!(clEnqueueCopyBufferToImage(
                        queue,
                        from.0,
                        to.0,
                        bytes.start,
                        at.origin.as_ptr(),
                        at.size.as_ptr(),
                        0,
                        none,
                        event
                    ))
                }
            }
        }
    }

    /// `color` holds the bits of four floats or integers, as the image's format wants them.
    pub(crate) fn fill_image(self, to: &Mem, at: Pixels, color: [u32; 4]) -> Result<()> {
        /// Drivers load the colour as one vector.
        #[repr(C, align(16))]
        struct Aligned([u32; 4]);
        let color = Aligned(color);
        let (color, origin, size) = (
            color.0.as_ptr().cast(),
            at.origin.as_ptr(),
            at.size.as_ptr(),
        );
        // SAFETY: the driver copies the colour before it returns.
        unsafe {
            call!(clEnqueueFillImage(
                self.queue(),
                to.0,
                color,
                origin,
                size,
                0,
                ptr::null(),
                self.event()
            ))
        }
    }
}
