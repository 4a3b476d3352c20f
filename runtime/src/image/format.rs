//! What a pixel holds.

use std::fmt;

use ocl::ffi;

use crate::driver::RawFormat;

/// Declares an enum whose values are OpenCL's constants.
macro_rules! constants {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $constant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant = ffi::$constant as isize,)*
        }

        impl $name {
            fn from_raw(raw: u32) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|&known| known as u32 == raw)
            }
        }
    };
}

constants! {
    /// The channels of a pixel, in the order in which they are stored.
    ChannelOrder {
        /// Red.
        R = CL_R,
        /// Alpha.
        A = CL_A,
        /// Red and green.
        Rg = CL_RG,
        /// Red and alpha.
        Ra = CL_RA,
        /// Red, green and blue; only with a packed channel type.
        Rgb = CL_RGB,
        /// Red, green, blue and alpha.
        Rgba = CL_RGBA,
        /// Blue, green, red and alpha; only with 8-bit channels.
        Bgra = CL_BGRA,
        /// Alpha, red, green and blue; only with 8-bit channels.
        Argb = CL_ARGB,
        /// One value, read as all four channels.
        Intensity = CL_INTENSITY,
        /// One value, read as red, green and blue.
        Luminance = CL_LUMINANCE,
    }
}

constants! {
    /// How each channel is stored.
    ChannelType {
        /// `i8`, read as -1.0 to 1.0.
        Snorm8 = CL_SNORM_INT8,
        /// `i16`, read as -1.0 to 1.0.
        Snorm16 = CL_SNORM_INT16,
        /// `u8`, read as 0.0 to 1.0.
        Unorm8 = CL_UNORM_INT8,
        /// `u16`, read as 0.0 to 1.0.
        Unorm16 = CL_UNORM_INT16,
        /// Three channels of 5, 6 and 5 bits, packed in a `u16`.
        Unorm565 = CL_UNORM_SHORT_565,
        /// Three channels of 5 bits, packed in a `u16`.
        Unorm555 = CL_UNORM_SHORT_555,
        /// Three channels of 10 bits, packed in a `u32`.
        Unorm101010 = CL_UNORM_INT_101010,
        /// `i8`.
        I8 = CL_SIGNED_INT8,
        /// `i16`.
        I16 = CL_SIGNED_INT16,
        /// `i32`.
        I32 = CL_SIGNED_INT32,
        /// `u8`.
        U8 = CL_UNSIGNED_INT8,
        /// `u16`.
        U16 = CL_UNSIGNED_INT16,
        /// `u32`.
        U32 = CL_UNSIGNED_INT32,
        /// `f16`.
        F16 = CL_HALF_FLOAT,
        /// `f32`.
        F32 = CL_FLOAT,
    }
}

/// How kernels see the channels of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChannelClass {
    /// Through `read_imagef` and `write_imagef`, or their `half` forms.
    Float,
    /// Through `read_imagei` and `write_imagei`.
    Signed,
    /// Through `read_imageui` and `write_imageui`.
    Unsigned,
}

impl ChannelType {
    /// How kernels see channels of this type.
    pub fn class(self) -> ChannelClass {
        match self {
            Self::I8 | Self::I16 | Self::I32 => ChannelClass::Signed,
            Self::U8 | Self::U16 | Self::U32 => ChannelClass::Unsigned,
            _ => ChannelClass::Float,
        }
    }
}

/// The layout of a pixel. Every device with images has the four-channel constants below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    /// Which channels there are.
    pub order: ChannelOrder,
    /// How each is stored.
    pub channel: ChannelType,
}

impl ImageFormat {
    /// Four bytes, which kernels see as floats from 0.0 to 1.0.
    pub const RGBA8: Self = Self::new(ChannelOrder::Rgba, ChannelType::Unorm8);
    /// Four `f32`.
    pub const RGBA_F32: Self = Self::new(ChannelOrder::Rgba, ChannelType::F32);
    /// Four `i32`.
    pub const RGBA_I32: Self = Self::new(ChannelOrder::Rgba, ChannelType::I32);
    /// Four `u32`.
    pub const RGBA_U32: Self = Self::new(ChannelOrder::Rgba, ChannelType::U32);

    /// The format with these channels.
    pub const fn new(order: ChannelOrder, channel: ChannelType) -> Self {
        Self { order, channel }
    }

    /// The size of one pixel.
    pub fn pixel_bytes(self) -> usize {
        use ChannelOrder::*;
        use ChannelType::*;
        let channels = match self.order {
            R | A | Intensity | Luminance => 1,
            Rg | Ra => 2,
            Rgb => 3,
            Rgba | Bgra | Argb => 4,
        };
        match self.channel {
            Snorm8 | Unorm8 | I8 | U8 => channels,
            Snorm16 | Unorm16 | I16 | U16 | F16 => 2 * channels,
            I32 | U32 | F32 => 4 * channels,
            Unorm565 | Unorm555 => 2,
            Unorm101010 => 4,
        }
    }

    pub(super) fn raw(self) -> RawFormat {
        [self.order as u32, self.channel as u32]
    }

    pub(super) fn from_raw([order, channel]: RawFormat) -> Option<Self> {
        Some(Self::new(
            ChannelOrder::from_raw(order)?,
            ChannelType::from_raw(channel)?,
        ))
    }
}

impl fmt::Display for ImageFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}", self.order, self.channel)
    }
}

/// Red, green, blue and alpha, to fill an image with: `[f32; 4]`, `[i32; 4]` or `[u32; 4]`, as the
/// image's [class](ChannelType::class) demands.
#[derive(Clone, Copy, Debug)]
pub struct Color {
    pub(super) class: ChannelClass,
    pub(super) bits: [u32; 4],
}

impl From<[f32; 4]> for Color {
    fn from(color: [f32; 4]) -> Self {
        Self {
            class: ChannelClass::Float,
            bits: color.map(f32::to_bits),
        }
    }
}

impl From<[i32; 4]> for Color {
    fn from(color: [i32; 4]) -> Self {
        Self {
            class: ChannelClass::Signed,
            bits: color.map(i32::cast_unsigned),
        }
    }
}

impl From<[u32; 4]> for Color {
    fn from(bits: [u32; 4]) -> Self {
        Self {
            class: ChannelClass::Unsigned,
            bits,
        }
    }
}
