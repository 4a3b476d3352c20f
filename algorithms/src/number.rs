//! The types that the algorithms take, and the few for which kernels are built.
//!
//! Ordering and moving numbers takes only their bits, and a signed sum that wraps has the bits of
//! the unsigned one. So most kernels exist once for each width, and not once for each type.

use std::fmt::Debug;

use clasp::Element;
use clasp::half::f16;

/// An integer or a float: `i8` to `u64`, `f16`, `f32` or `f64`.
pub trait Number: Element + Debug + PartialOrd + Representation {}

/// An integer: `i8` to `u64`.
pub trait Integer: Number {}

/// How kernels see a [`Number`]. It cannot be named outside the crate, which seals that trait.
pub trait Representation: Copy {
    /// The unsigned integer of the same size.
    type Bits: Bits;
    /// The type in which it is added. Only for `f16` is that of another size.
    type Summand: Summand;
    const KIND: Kind;

    fn to_bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Unsigned,
    Signed,
    /// With this many bits after the point.
    Float(u32),
}

/// An unsigned integer, with the kernels that order or move its bits.
pub trait Bits:
    Number
    + crate::extreme::places::Types
    + crate::extreme::values::Types
    + crate::histogram::kernels::Types
    + crate::permute::kernels::Types
    + crate::select::kernels::Types
    + crate::segments::heads::Types
    + crate::sort::kernels::Types
    + crate::top_k::kernels::Types
{
}

/// A type that every device can add, or that needs `cl_khr_fp64`, with the kernels that do.
pub trait Summand:
    Number
    + crate::sum::sums::Types
    + crate::sum::products::Types
    + crate::generate::kernels::Types
    + crate::segments::kernels::Types
{
}

impl Bits for u8 {}
impl Bits for u16 {}
impl Bits for u32 {}
impl Bits for u64 {}
impl Summand for u8 {}
impl Summand for u16 {}
impl Summand for u32 {}
impl Summand for u64 {}
impl Summand for f32 {}
impl Summand for f64 {}

macro_rules! numbers {
    ($($number:ty: $bits:ty, $summand:ty, $kind:expr $(, $marker:ident)?;)*) => {$(
        impl Number for $number {}
        $(impl $marker for $number {})?

        impl Representation for $number {
            type Bits = $bits;
            type Summand = $summand;
            const KIND: Kind = $kind;

            fn to_bits(self) -> u64 {
                <$bits>::from_ne_bytes(self.to_ne_bytes()).into()
            }

            fn from_bits(bits: u64) -> Self {
                Self::from_ne_bytes((bits as $bits).to_ne_bytes())
            }
        }
    )*};
}

numbers! {
    u8: u8, u8, Kind::Unsigned, Integer;
    u16: u16, u16, Kind::Unsigned, Integer;
    u32: u32, u32, Kind::Unsigned, Integer;
    u64: u64, u64, Kind::Unsigned, Integer;
    i8: u8, u8, Kind::Signed, Integer;
    i16: u16, u16, Kind::Signed, Integer;
    i32: u32, u32, Kind::Signed, Integer;
    i64: u64, u64, Kind::Signed, Integer;
    f16: u16, f32, Kind::Float(10);
    f32: u32, f32, Kind::Float(23);
    f64: u64, f64, Kind::Float(52);
}

/// Maps a number's bits to a key: an unsigned integer that has the number's place in an order.
///
/// The key is the bits with `flip` inverted, and for a negative float also all below the sign. Floats
/// then have the order of `total_cmp`.
#[derive(Clone, Copy)]
pub struct Order<B> {
    pub flip: B,
    /// The further bits to invert if the sign bit is set.
    pub flip_negative: B,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Ascending,
    Descending,
}

impl<B: Bits> Order<B> {
    const SIGN: u64 = 1 << (8 * size_of::<B>() - 1);

    pub fn of<T: Representation<Bits = B>>(direction: Direction) -> Self {
        let (flip, flip_negative) = match T::KIND {
            Kind::Unsigned => (0, 0),
            Kind::Signed => (Self::SIGN, 0),
            Kind::Float(_) => (Self::SIGN, Self::SIGN - 1),
        };
        let reversal = match direction {
            Direction::Ascending => 0,
            Direction::Descending => u64::MAX,
        };
        Self {
            flip: B::from_bits(flip ^ reversal),
            flip_negative: B::from_bits(flip_negative),
        }
    }

    pub fn key(self, bits: u64) -> u64 {
        self.flip_if_negative(bits) ^ self.flip.to_bits()
    }

    pub fn bits(self, key: u64) -> u64 {
        self.flip_if_negative(key ^ self.flip.to_bits())
    }

    fn flip_if_negative(self, bits: u64) -> u64 {
        match bits & Self::SIGN {
            0 => bits,
            _ => bits ^ self.flip_negative.to_bits(),
        }
    }
}

/// The bits of infinity; those of a NaN are greater, without its sign. No integer's are greater.
pub fn infinity<T: Number>() -> T::Bits {
    T::Bits::from_bits(match T::KIND {
        Kind::Float(fraction) => (Order::<T::Bits>::SIGN - 1) >> fraction << fraction,
        _ => u64::MAX,
    })
}
