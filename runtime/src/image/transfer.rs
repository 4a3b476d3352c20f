//! Moving pixels between images, buffers and the host.

use std::array;
use std::iter::once;
use std::ops::{Range, RangeFull};

use super::{ChannelClass, Color, Image};
use crate::driver::{Pixels, Slot};
use crate::memory::{Access, element_size};
use crate::profile::Label;
use crate::transfer::host_vec;
use crate::{Element, Error, Queue, Result, Slice};

/// A part of an image: `..` for all of it, or one range for each of its dimensions, such as
/// `[0..64, 16..32]` for columns and rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area {
    ranges: [Range<usize>; 3],
    /// 0 for the whole image.
    dimensions: usize,
}

impl From<RangeFull> for Area {
    fn from(_: RangeFull) -> Self {
        Self::from([])
    }
}

impl From<Range<usize>> for Area {
    fn from(columns: Range<usize>) -> Self {
        Self::from([columns])
    }
}

impl<const N: usize> From<[Range<usize>; N]> for Area {
    fn from(ranges: [Range<usize>; N]) -> Self {
        Self {
            ranges: pad(ranges, 0..1),
            dimensions: N,
        }
    }
}

pub(super) fn pad<T: Clone, const N: usize>(given: [T; N], filler: T) -> [T; 3] {
    const { assert!(N <= 3, "an image has at most three dimensions") };
    array::from_fn(|axis| given.get(axis).unwrap_or(&filler).clone())
}

/// An area that lies within its image.
#[derive(Clone, Copy)]
struct Checked {
    operation: &'static str,
    pixels: Pixels,
    bytes: usize,
}

impl Area {
    fn within(self, operation: &'static str, image: &Image) -> Result<Checked> {
        let (extent, dimensions) = (image.extent(), image.state().kind.dimensions());
        let whole = self.dimensions == 0;
        let ranges = if whole {
            extent.map(|size| 0..size)
        } else {
            self.ranges
        };
        let fits =
            |(range, size): (&Range<usize>, usize)| range.start <= range.end && range.end <= size;
        if !whole && (self.dimensions != dimensions || !ranges.iter().zip(extent).all(fits)) {
            let (area, size) = (&ranges[..self.dimensions], &extent[..dimensions]);
            let reason = format!("the area {area:?} does not lie within an image of size {size:?}");
            return Err(Error::invalid(operation, reason));
        }
        let pixels = Pixels {
            origin: ranges.each_ref().map(|range| range.start),
            size: ranges.each_ref().map(Range::len),
        };
        let bytes = pixels.size.iter().product::<usize>() * image.format().pixel_bytes();
        Ok(Checked {
            operation,
            pixels,
            bytes,
        })
    }
}

impl Checked {
    fn filling(self, bytes: usize) -> Result<Self> {
        if bytes == self.bytes {
            return Ok(self);
        }
        let (size, needed) = (self.pixels.size, self.bytes);
        let reason = format!("{size:?} pixels take {needed} bytes, but the data has {bytes}");
        Err(Error::invalid(self.operation, reason))
    }
}

impl Queue {
    /// Waits for the work on `from`, and gives its pixels row after row: as bytes, channels or
    /// whole pixels, as `T` says.
    pub fn download_image<T: Element>(&self, from: &Image) -> Result<Vec<T>> {
        let len = from.region().bytes() / element_size::<T>();
        let area = Area::from(..)
            .within("download_image", from)?
            .filling(len * size_of::<T>())?;
        let mut pixels = host_vec::<T>(len)?;
        // SAFETY: the vector has room for the area, all of which the read then initialises.
        unsafe {
            self.read_pixels(from, area, pixels.as_mut_ptr().cast())?;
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
        let area = area
            .into()
            .within("read_image", from)?
            .filling(size_of_val(to))?;
        // SAFETY: `to` is as large as the area, and any bytes are valid elements.
        unsafe { self.read_pixels(from, area, to.as_mut_ptr().cast()) }
    }

    /// Copies `from` over an area of `to`, which it must fill exactly.
    pub fn write_image<T: Element>(
        &self,
        to: &mut Image,
        area: impl Into<Area>,
        from: &[T],
    ) -> Result<()> {
        self.write_pixels("write_image", to, area.into(), from)
    }

    /// Sets every pixel in an area of `to` to `color`.
    pub fn fill_image(
        &self,
        to: &mut Image,
        area: impl Into<Area>,
        color: impl Into<Color>,
    ) -> Result<()> {
        let (area, color) = (area.into().within("fill_image", to)?, color.into());
        let class = to.format().channel.class();
        if color.class != class {
            let channel = match class {
                ChannelClass::Float => "f32",
                ChannelClass::Signed => "i32",
                ChannelClass::Unsigned => "u32",
            };
            let reason = format!(
                "an image of {} takes a colour of type `[{channel}; 4]`",
                to.format()
            );
            return Err(Error::invalid("fill_image", reason));
        }
        let to = to.region();
        self.submit_pixels(area, once(to.write()), |slot| {
            slot.fill_image(to.mem(), area.pixels, color.bits)
        })
    }

    /// Copies an area of `from` over an area of the same size in `to`, which has the same format.
    pub fn copy_image(
        &self,
        from: &Image,
        from_area: impl Into<Area>,
        to: &mut Image,
        to_area: impl Into<Area>,
    ) -> Result<()> {
        let source = from_area.into().within("copy_image", from)?;
        let target = to_area.into().within("copy_image", to)?.pixels;
        if from.format() != to.format() || source.pixels.size != target.size {
            let reason = format!(
                "the source is {:?} pixels of {}, but the destination is {:?} of {}; they must be alike",
                source.pixels.size,
                from.format(),
                target.size,
                to.format(),
            );
            return Err(Error::invalid("copy_image", reason));
        }
        let (from, to) = (from.region(), to.region());
        self.submit_pixels(source, [from.read(), to.write()].into_iter(), |slot| {
            slot.copy_image(from.mem(), source.pixels, to.mem(), target.origin)
        })
    }

    /// Copies an area of `from`, row after row, over a slice of as many bytes.
    pub fn copy_image_to_buffer<T: Element>(
        &self,
        from: &Image,
        area: impl Into<Area>,
        to: &mut Slice<T>,
    ) -> Result<()> {
        let area = area
            .into()
            .within("copy_image_to_buffer", from)?
            .filling(to.region().bytes())?;
        let (from, to) = (from.region(), to.region());
        self.submit_pixels(area, [from.read(), to.write()].into_iter(), |slot| {
            slot.copy_image_to_buffer(from.mem(), area.pixels, to.mem(), to.offset())
        })
    }

    /// Copies `from`, row after row, over an area of as many bytes in `to`.
    pub fn copy_buffer_to_image<T: Element>(
        &self,
        from: &Slice<T>,
        to: &mut Image,
        area: impl Into<Area>,
    ) -> Result<()> {
        let area = area
            .into()
            .within("copy_buffer_to_image", to)?
            .filling(from.region().bytes())?;
        let (from, to) = (from.region(), to.region());
        self.submit_pixels(area, [from.read(), to.write()].into_iter(), |slot| {
            slot.copy_buffer_to_image(from.mem(), from.offset(), to.mem(), area.pixels)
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

    pub(super) fn write_pixels<T>(
        &self,
        operation: &'static str,
        to: &mut Image,
        area: Area,
        from: &[T],
    ) -> Result<()> {
        let area = area.within(operation, to)?.filling(size_of_val(from))?;
        let to = to.region();
        // SAFETY: `from` is as large as the area.
        self.submit_pixels(area, once(to.write()), |slot| unsafe {
            slot.write_image(to.mem(), area.pixels, from.as_ptr().cast())
        })
    }

    /// # Safety
    /// `to` is valid for writes of `area.bytes` bytes during the call.
    unsafe fn read_pixels(&self, from: &Image, area: Checked, to: *mut u8) -> Result<()> {
        let from = from.region();
        self.reporting_faults(from, || {
            // SAFETY: the caller vouches for `to`.
            self.submit_pixels(area, once(from.read()), |slot| unsafe {
                slot.read_image(from.mem(), area.pixels, to)
            })
        })
    }

    fn submit_pixels<'a>(
        &self,
        area: Checked,
        accesses: impl Iterator<Item = Access<'a>> + Clone,
        enqueue: impl FnOnce(Slot<'_>) -> Result<()>,
    ) -> Result<()> {
        if area.bytes == 0 {
            return Ok(());
        }
        self.submit(
            Label::Transfer(area.operation, area.bytes),
            accesses,
            enqueue,
        )
    }
}
