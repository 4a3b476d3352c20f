//! Moving pixels between images, buffers and the host.

use super::area::Part;
use super::{Area, ChannelClass, Color, Image, Image2d};
use crate::driver::{EnqueueArgs, Place};
use crate::memory::{Access, element_size};
use crate::profile::Label;
use crate::transfer::host_vec;
use crate::{Element, Error, Queue, Result, Slice};

impl Queue {
    /// Waits for the work on `from`, and gives its pixels row after row: as bytes, channels or
    /// whole pixels, as `T` says.
    pub fn download_image<T: Element>(&self, from: &Image) -> Result<Vec<T>> {
        let len = from.region().bytes() / element_size::<T>();
        let from = from
            .part("download_image", ..)?
            .of_size(len * size_of::<T>())?;
        let mut pixels = host_vec::<T>(len)?;
        // SAFETY: the vector has room for the image, all of which the read then initialises.
        unsafe {
            self.read_pixels(&from, pixels.as_mut_ptr().cast())?;
            pixels.set_len(len);
        }
        Ok(pixels)
    }

    /// Waits for the work on `from`, and copies an area of it to `to`, which it must fill exactly.
    pub fn read_image<T: Element>(
        &self,
        from: &Image,
        area: impl Into<Area>,
        to: &mut [T],
    ) -> Result<()> {
        let from = from.part("read_image", area)?.of_size(size_of_val(to))?;
        // SAFETY: `to` is as large as the area, and any bytes are valid elements.
        unsafe { self.read_pixels(&from, to.as_mut_ptr().cast()) }
    }

    /// Copies `from` over an area of `to`, which it must fill exactly.
    pub fn write_image<T: Element>(
        &self,
        to: &mut Image,
        area: impl Into<Area>,
        from: &[T],
    ) -> Result<()> {
        self.write_pixels(to.part("write_image", area)?, from)
    }

    /// Sets every pixel in an area of `to` to `color`.
    pub fn fill_image(
        &self,
        to: &mut Image,
        area: impl Into<Area>,
        color: impl Into<Color>,
    ) -> Result<()> {
        self.fill_pixels(to, area.into(), color.into())
    }

    /// Copies an area of `from` over an area of the same size in `to`, which has the same format.
    pub fn copy_image(
        &self,
        from: &Image,
        from_area: impl Into<Area>,
        to: &mut Image,
        to_area: impl Into<Area>,
    ) -> Result<()> {
        let (source, target) = (
            from.part("copy_image", from_area)?,
            to.part("copy_image", to_area)?,
        );
        if from.format() != to.format() || source.size != target.size {
            let reason = format!(
                "the source is {:?} pixels of {}, but the destination is {:?} of {}; they must be alike",
                source.size,
                from.format(),
                target.size,
                to.format(),
            );
            return Err(Error::invalid("copy_image", reason));
        }
        self.submit_pixels(&source, &[source.read(), target.write()], |slot, source| {
            slot.copy_pixels(source, target.place.clone())
        })
    }

    /// Copies an area of `from`, row after row, over a slice of as many bytes.
    pub fn copy_image_to_buffer<T: Element>(
        &self,
        from: &Image,
        area: impl Into<Area>,
        to: &mut Slice<T>,
    ) -> Result<()> {
        let to = to.region();
        let from = from
            .part("copy_image_to_buffer", area)?
            .of_size(to.bytes())?;
        self.submit_pixels(&from, &[from.read(), to.write()], |slot, from| {
            slot.copy_pixels(from, Place::Buffer(to.mem(), to.range()))
        })
    }

    /// Copies `from`, row after row, over an area of as many bytes in `to`.
    pub fn copy_buffer_to_image<T: Element>(
        &self,
        from: &Slice<T>,
        to: &mut Image,
        area: impl Into<Area>,
    ) -> Result<()> {
        let from = from.region();
        let to = to
            .part("copy_buffer_to_image", area)?
            .of_size(from.bytes())?;
        self.submit_pixels(&to, &[from.read(), to.write()], |slot, to| {
            slot.copy_pixels(Place::Buffer(from.mem(), from.range()), to)
        })
    }

    pub(super) fn zero_image(&self, image: &mut Image) -> Result<()> {
        let class = image.format().channel.class();
        self.fill_image(
            image,
            ..,
            Color {
                class,
                bits: [0; 4],
            },
        )
    }

    fn fill_pixels(&self, image: &mut Image, area: Area, color: Color) -> Result<()> {
        let (to, format) = (image.part("fill_image", area)?, image.format());
        if color.class != format.channel.class() {
            let channel = match format.channel.class() {
                ChannelClass::Float => "f32",
                ChannelClass::Signed => "i32",
                ChannelClass::Unsigned => "u32",
            };
            let reason = format!("an image of {format} takes a colour of type `[{channel}; 4]`");
            return Err(Error::invalid("fill_image", reason));
        }
        // A buffer is filled with bytes, so have the driver encode one pixel.
        let mut encoded = vec![0_u8; format.pixel_bytes()];
        if matches!(to.place, Place::Buffer(..)) && color.bits != [0; 4] {
            let mut pixel = Image2d::new(self, format, [1, 1])?;
            self.fill_image(&mut pixel, .., color)?;
            self.read_image(&pixel, .., &mut encoded)?;
        }
        self.submit_pixels(&to, &[to.write()], |slot, to| match to {
            Place::Image(to, pixels) => slot.fill_image(to, pixels, color.bits),
            Place::Buffer(to, bytes) => slot.fill(to, bytes, &encoded[..]),
        })
    }

    pub(super) fn write_pixels<T>(&self, to: Part<'_>, from: &[T]) -> Result<()> {
        let to = to.of_size(size_of_val(from))?;
        // SAFETY: `from` is as large as the area.
        self.submit_pixels(&to, &[to.write()], |slot, to| unsafe {
            slot.write_pixels(to, from.as_ptr().cast())
        })
    }

    /// # Safety
    /// `to` is valid for writes of `from.bytes` bytes during the call.
    unsafe fn read_pixels(&self, from: &Part<'_>, to: *mut u8) -> Result<()> {
        self.reporting_faults(from.read(), || {
            // SAFETY: the caller vouches for `to`.
            self.submit_pixels(from, &[from.read()], |slot, from| unsafe {
                slot.read_pixels(from, to)
            })
        })
    }

    fn submit_pixels(
        &self,
        part: &Part<'_>,
        accesses: &[Access<'_>],
        mut enqueue: impl FnMut(EnqueueArgs<'_>, Place<'_>) -> Result<()>,
    ) -> Result<()> {
        if part.bytes == 0 {
            return Ok(());
        }
        let label = Label::Transfer(part.operation, part.bytes);
        self.submit(label, accesses.iter().copied(), |slot| {
            enqueue(slot, part.place.clone())
        })
    }
}
