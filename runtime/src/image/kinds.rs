//! One type for each of OpenCL C's image types, so that a kernel cannot be given another.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::area::pad;
use super::{Image, ImageFormat, Kind, State};
use crate::{Device, Element, Queue, Result};

macro_rules! image_kind {
    ($(#[$doc:meta])* $name:ident, $size:ident: $size_type:ty => $extent:expr) => {
        $(#[$doc])*
        pub struct $name(State);

        impl $name {
            /// An image whose bytes are all zero.
            ///
            /// # Errors
            /// [`Error::Invalid`](crate::Error::Invalid) if the device has no such image: of this
            /// format, this large, or empty.
            pub fn new(queue: &Queue, format: ImageFormat, $size: $size_type) -> Result<Self> {
                let operation = concat!(stringify!($name), "::new");
                let zero = |image: &mut Image| queue.zero_image(image);
                State::new(operation, queue, Kind::$name, format, pad($extent, 1), &zero).map(Self)
            }

            /// An image that holds a copy of `pixels`, row after row. They may be of any type, such
            /// as bytes, channels or whole pixels, but must fill the image exactly.
            pub fn upload<T: Element>(queue: &Queue, format: ImageFormat, $size: $size_type, pixels: &[T]) -> Result<Self> {
                let operation = concat!(stringify!($name), "::upload");
                let write = |image: &mut Image| queue.write_pixels(image.part(operation, ..)?, pixels);
                State::new(operation, queue, Kind::$name, format, pad($extent, 1), &write).map(Self)
            }

            /// The formats that `device` has for this kind of image. Kernels can only read some of
            /// them, or only write them, and a launch that does the other is an error.
            pub fn formats(device: &Device) -> Result<Vec<ImageFormat>> {
                Kind::$name.formats(device)
            }
        }

        impl Deref for $name {
            type Target = Image;

            fn deref(&self) -> &Image {
                Image::new(&self.0)
            }
        }

        impl DerefMut for $name {
            fn deref_mut(&mut self) -> &mut Image {
                Image::new_mut(&mut self.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }
    };
}

image_kind! {
    /// An `image1d_t`.
    Image1d, width: usize => [width]
}

image_kind! {
    /// An `image1d_array_t`. Its size is `[width, layers]`.
    Image1dArray, size: [usize; 2] => size
}

image_kind! {
    /// An `image1d_buffer_t`: far wider than an [`Image1d`] can be, but read without a sampler.
    ///
    /// Dropping it waits for the queues that have used it.
    Image1dBuffer, width: usize => [width]
}

image_kind! {
    /// An `image2d_t`. Its size is `[width, height]`.
    ///
    /// ```
    /// use clasp::{Image2d, ImageFormat, Queue};
    ///
    /// let gpu = Queue::new()?;
    /// let mut image = Image2d::new(&gpu, ImageFormat::RGBA8, [2, 1])?;
    /// gpu.fill_image(&mut image, [1..2, 0..1], [1.0, 0.0, 0.0, 1.0])?;
    /// assert_eq!(gpu.download_image::<u8>(&image)?, [0, 0, 0, 0, 255, 0, 0, 255]);
    /// # Ok::<(), clasp::Error>(())
    /// ```
    Image2d, size: [usize; 2] => size
}

image_kind! {
    /// An `image2d_array_t`. Its size is `[width, height, layers]`.
    Image2dArray, size: [usize; 3] => size
}

image_kind! {
    /// An `image3d_t`. Its size is `[width, height, depth]`.
    Image3d, size: [usize; 3] => size
}

impl Image2d {
    /// The number of rows.
    pub fn height(&self) -> usize {
        self.extent()[1]
    }
}
