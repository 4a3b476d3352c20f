//! Parts of images.

use std::array;
use std::ops::{Range, RangeFull};

use super::Image;
use crate::driver::{Pixels, Place};
use crate::memory::{Access, Region, Strided};
use crate::{Error, Result};

/// A part of an image: `..` for all of it, or one range for each of its dimensions, such as
/// `[0..64, 16..32]` for columns and rows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
pub(super) struct Part<'a> {
    pub(super) operation: &'static str,
    region: Region<'a>,
    /// Its bytes, as if the image were tightly packed.
    rows: Strided,
    pub(super) place: Place<'a>,
    pub(super) size: [usize; 3],
    pub(super) bytes: usize,
}

impl Image {
    pub(super) fn part(&self, operation: &'static str, area: impl Into<Area>) -> Result<Part<'_>> {
        let pixels = area.into().within(operation, self)?;
        let pixel_bytes = self.format().pixel_bytes();
        let ([x, y, z], [columns, rows, layers]) = (pixels.origin, pixels.size);
        let [width, height, _] = self.extent();
        let pitches = [width * pixel_bytes, height * width * pixel_bytes];
        let start = x * pixel_bytes + y * pitches[0] + z * pitches[1];
        let bytes = columns * rows * layers * pixel_bytes;
        let place = match self.region().allocation.place(start..start + bytes) {
            Place::Image(image, _) => Place::Image(image, pixels),
            buffer => buffer,
        };
        Ok(Part {
            operation,
            region: self.region(),
            rows: Strided {
                start,
                width: columns * pixel_bytes,
                counts: [rows, layers],
                pitches,
            },
            place,
            size: pixels.size,
            bytes,
        })
    }
}

impl Area {
    fn within(self, operation: &'static str, image: &Image) -> Result<Pixels> {
        let (extent, dimensions) = (image.extent(), image.state().kind.dimensions());
        if self.dimensions == 0 {
            return Ok(Pixels {
                origin: [0; 3],
                size: extent,
            });
        }
        let fits =
            |(range, size): (&Range<usize>, usize)| range.start <= range.end && range.end <= size;
        if self.dimensions != dimensions || !self.ranges.iter().zip(extent).all(fits) {
            let (area, size) = (&self.ranges[..self.dimensions], &extent[..dimensions]);
            let reason = format!("the area {area:?} does not lie within an image of size {size:?}");
            return Err(Error::invalid(operation, reason));
        }
        Ok(Pixels {
            origin: self.ranges.each_ref().map(|range| range.start),
            size: self.ranges.each_ref().map(Range::len),
        })
    }
}

impl Part<'_> {
    pub(super) fn read(&self) -> Access<'_> {
        self.region.read().only(&self.rows)
    }

    pub(super) fn write(&self) -> Access<'_> {
        self.region.write().only(&self.rows)
    }

    /// Checks that the other side of a transfer is exactly as large.
    pub(super) fn of_size(self, bytes: usize) -> Result<Self> {
        if bytes == self.bytes {
            return Ok(self);
        }
        let (size, needed) = (self.size, self.bytes);
        let reason = format!("{size:?} pixels take {needed} bytes, but the data has {bytes}");
        Err(Error::invalid(self.operation, reason))
    }
}
