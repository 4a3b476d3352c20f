//! The type names that need no declaration.

use crate::ir::{ImageAccess, ImageKind, Scalar, Type};
use crate::options::Standard;

/// What a built-in type name stands for.
#[derive(Clone, Copy)]
pub enum Predeclared {
    Type(Type),
    /// An integer as wide as an address.
    Address {
        is_signed: bool,
        is_atomic: bool,
    },
}

const SCALARS: [Scalar; 11] = {
    use Scalar::*;
    [
        Float, Int, UInt, UChar, Char, Short, UShort, Long, ULong, Double, Half,
    ]
};

pub const WIDTHS: [(&str, u8); 6] = [("", 1), ("2", 2), ("3", 3), ("4", 4), ("8", 8), ("16", 16)];

/// Splits `float4` into `float` and 4.
pub fn split_lanes(name: &str) -> Option<(&str, u8)> {
    let (stem, digits) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (_, lanes) = WIDTHS.iter().find(|(suffix, _)| *suffix == digits)?;
    Some((stem, *lanes))
}

/// The scalar type and the lanes of `uchar`, `float4` and the like.
pub fn number_named(name: &str) -> Option<(Scalar, u8)> {
    let (stem, lanes) = split_lanes(name)?;
    Some((*SCALARS.iter().find(|scalar| scalar.name() == stem)?, lanes))
}

pub fn type_named(name: &str, standard: Standard) -> Option<Predeclared> {
    let image = |kind| Type::Image(kind, ImageAccess::ReadOnly);
    let address = |is_signed| Predeclared::Address {
        is_signed,
        is_atomic: false,
    };
    let is_modern = standard >= Standard::Cl20;
    Some(Predeclared::Type(match name {
        "size_t" | "uintptr_t" => return Some(address(false)),
        "ptrdiff_t" | "intptr_t" => return Some(address(true)),
        "image1d_t" => image(ImageKind::Image1d),
        "image1d_array_t" => image(ImageKind::Image1dArray),
        "image1d_buffer_t" => image(ImageKind::Image1dBuffer),
        "image2d_t" => image(ImageKind::Image2d),
        "image2d_array_t" => image(ImageKind::Image2dArray),
        "image3d_t" => image(ImageKind::Image3d),
        "sampler_t" => Type::Sampler,
        "event_t" => Type::Event,
        "cl_mem_fence_flags" => Type::Scalar(Scalar::UInt),
        "memory_order" | "memory_scope" if is_modern => Type::Scalar(Scalar::UInt),
        _ if is_modern && name.starts_with("atomic_") => {
            return atomic_named(&name["atomic_".len()..]);
        }
        _ => number_named(name).map(|(scalar, lanes)| Type::number(scalar, lanes))?,
    }))
}

fn atomic_named(value: &str) -> Option<Predeclared> {
    let address = |is_signed| Predeclared::Address {
        is_signed,
        is_atomic: true,
    };
    match value {
        "flag" => Some(Predeclared::Type(Type::AtomicFlag)),
        "size_t" | "uintptr_t" => Some(address(false)),
        "ptrdiff_t" | "intptr_t" => Some(address(true)),
        _ => match number_named(value)? {
            (scalar, 1) if scalar.size() >= 4 => Some(Predeclared::Type(Type::Atomic(scalar))),
            _ => None,
        },
    }
}

/// The common type names, each after a space, to suggest in place of a misspelt one.
pub fn type_names() -> String {
    number_names("")
        + " void bool unsigned size_t ptrdiff_t sampler_t event_t image1d_t image2d_t image3d_t"
}

/// The name of every number and vector, each after a space and `prefix`.
pub fn number_names(prefix: &str) -> String {
    let mut names = String::new();
    for (lanes, _) in &WIDTHS {
        for scalar in &SCALARS {
            names += &format!(" {prefix}{}{lanes}", scalar.name());
        }
    }
    names
}
