//! New images: checked against the device's limits, and never left uninitialised.

use clasp_frontend::ir::ImageAccess;
use ocl::ffi;

use super::{ChannelType, Image, ImageFormat, State};
use crate::driver::Mem;
use crate::memory::{Allocation, Form};
use crate::{Device, Error, ImageLimits, Queue, Result};

/// What kernels may do with an image, the best first. A device has a list of formats for each.
const ACCESS_FLAGS: [ffi::cl_mem_flags; 3] = [
    ffi::CL_MEM_READ_WRITE,
    ffi::CL_MEM_READ_ONLY,
    ffi::CL_MEM_WRITE_ONLY,
];
/// Asks for the formats that one kernel can both read and write.
const CL_MEM_KERNEL_READ_AND_WRITE: ffi::cl_mem_flags = 1 << 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Image1d = ffi::CL_MEM_OBJECT_IMAGE1D as isize,
    Image1dArray = ffi::CL_MEM_OBJECT_IMAGE1D_ARRAY as isize,
    Image1dBuffer = ffi::CL_MEM_OBJECT_IMAGE1D_BUFFER as isize,
    Image2d = ffi::CL_MEM_OBJECT_IMAGE2D as isize,
    Image2dArray = ffi::CL_MEM_OBJECT_IMAGE2D_ARRAY as isize,
    Image3d = ffi::CL_MEM_OBJECT_IMAGE3D as isize,
}

impl Kind {
    pub(super) fn dimensions(self) -> usize {
        match self {
            Self::Image1d | Self::Image1dBuffer => 1,
            Self::Image1dArray | Self::Image2d => 2,
            Self::Image2dArray | Self::Image3d => 3,
        }
    }

    pub(super) fn formats(self, device: &Device) -> Result<Vec<ImageFormat>> {
        let mut all = Vec::new();
        for flags in ACCESS_FLAGS {
            let mut formats = self.formats_for(device, flags)?;
            formats.retain(|format| !all.contains(format));
            all.append(&mut formats);
        }
        Ok(all)
    }

    fn formats_for(self, device: &Device, flags: ffi::cl_mem_flags) -> Result<Vec<ImageFormat>> {
        if device.info().images.is_none() {
            return Ok(Vec::new());
        }
        let formats = device.context()?.image_formats(self as u32, flags)?;
        let is_misread = |format: &ImageFormat| {
            device.quirks().misreads_single_halves
                && format.channel == ChannelType::F16
                && format.pixel_bytes() == 2
        };
        Ok(formats
            .into_iter()
            .filter_map(ImageFormat::from_raw)
            .filter(|format| !is_misread(format))
            .collect())
    }

    /// The most that kernels can do with such an image, as the flag to create it with.
    fn access_flag(
        self,
        operation: &'static str,
        device: &Device,
        format: ImageFormat,
    ) -> Result<ffi::cl_mem_flags> {
        for flags in ACCESS_FLAGS {
            if self.formats_for(device, flags)?.contains(&format) {
                return Ok(flags);
            }
        }
        let formats: Vec<_> = self
            .formats(device)?
            .iter()
            .map(ImageFormat::to_string)
            .collect();
        let (device, formats) = (device.name(), formats.join(", "));
        let reason = format!("`{device}` lacks the format {format}. Use one of: {formats}");
        Err(Error::invalid(operation, reason))
    }

    /// The qualifiers of the parameters that can take such an image, created with `flag`.
    fn qualifiers(
        self,
        device: &Device,
        format: ImageFormat,
        flag: ffi::cl_mem_flags,
    ) -> Result<&'static [ImageAccess]> {
        use ImageAccess::{ReadOnly, ReadWrite, WriteOnly};
        let info = device.info();
        let has_list = info.version.major == 2 || info.supports("__opencl_c_read_write_images");
        Ok(match flag {
            ffi::CL_MEM_READ_ONLY => &[ReadOnly],
            ffi::CL_MEM_WRITE_ONLY => &[WriteOnly],
            _ if has_list
                && self
                    .formats_for(device, CL_MEM_KERNEL_READ_AND_WRITE)?
                    .contains(&format) =>
            {
                &[ReadOnly, WriteOnly, ReadWrite]
            }
            _ => &[ReadOnly, WriteOnly],
        })
    }

    fn max_extent(self, limits: &ImageLimits) -> [usize; 3] {
        let [width, height] = limits.max_2d;
        match self {
            Self::Image1d => [width, 1, 1],
            Self::Image1dArray => [width, limits.max_layers, 1],
            Self::Image1dBuffer => [limits.max_buffer_width, 1, 1],
            Self::Image2d => [width, height, 1],
            Self::Image2dArray => [width, height, limits.max_layers],
            Self::Image3d => limits.max_3d,
        }
    }

    /// The size in bytes of such an image, if the device can have one.
    fn check(
        self,
        operation: &'static str,
        device: &Device,
        format: ImageFormat,
        extent: [usize; 3],
    ) -> Result<usize> {
        let max = self.max_extent(image_limits(operation, device)?);
        if extent
            .iter()
            .zip(max)
            .any(|(&size, max)| size == 0 || size > max)
        {
            let (size, max) = (&extent[..self.dimensions()], &max[..self.dimensions()]);
            let reason = format!(
                "the size is {size:?}, but on `{}` it must be at least 1 each way and at most {max:?}",
                device.name()
            );
            return Err(Error::invalid(operation, reason));
        }
        device.allocation_size(
            extent.into_iter().fold(1, usize::saturating_mul),
            format.pixel_bytes(),
        )
    }
}

pub(super) fn image_limits<'a>(
    operation: &'static str,
    device: &'a Device,
) -> Result<&'a ImageLimits> {
    device.info().images.as_ref().ok_or_else(|| {
        let reason = format!(
            "`{}` has no images. Use buffers, or another device",
            device.name()
        );
        Error::invalid(operation, reason)
    })
}

impl State {
    pub(super) fn new(
        operation: &'static str,
        queue: &Queue,
        kind: Kind,
        format: ImageFormat,
        extent: [usize; 3],
        initialise: &dyn Fn(&mut Image) -> Result<()>,
    ) -> Result<Self> {
        let device = queue.device();
        let bytes = kind.check(operation, device, format, extent)?;
        let flag = kind.access_flag(operation, device, format)?;
        let qualifiers = kind.qualifiers(device, format, flag)?;
        let context = device.context()?;
        queue.retry_if_out_of_memory(|| {
            let buffer = (kind == Kind::Image1dBuffer)
                .then(|| device.buffer(bytes))
                .transpose()?;
            let mem = Mem::image(
                context,
                kind as u32,
                format.raw(),
                extent,
                buffer.as_ref(),
                flag,
                device.quirks(),
            )?;
            let form = buffer.map_or(Form::Image(extent), Form::ImageOver);
            let allocation = Allocation::new(device, queue.commands(), mem, bytes, form);
            let mut state = Self {
                allocation,
                kind,
                format,
                extent,
                qualifiers,
            };
            initialise(Image::new_mut(&mut state))?;
            Ok(state)
        })
    }
}
