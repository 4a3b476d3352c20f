//! Rust values that reach a source as macros.

use super::Define;

/// The value of a specialised macro. Floats are held as bits, so that equality is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// Defined as 1, or undefined.
    Bool(bool),
    /// An integer written without a suffix where an `int` holds it, so that `float##N` works.
    Int(i64),
    /// A `long`.
    Long(i64),
    /// A `ulong`.
    ULong(u64),
    /// The bits of a `float`.
    Float(u32),
    /// The bits of a `double`.
    Double(u64),
}

impl Constant {
    /// The macro `name` with exactly this value, or `None` if it is to stay undefined.
    pub fn define(self, name: &str) -> Option<Define> {
        let value = match self {
            Self::Bool(false) => return None,
            Self::Bool(true) => "1".to_owned(),
            Self::Int(value) => match i32::try_from(value) {
                Ok(_) => signed(value, i32::MIN.into(), ""),
                Err(_) if u32::try_from(value).is_ok() => format!("{value}U"),
                Err(_) => signed(value, i64::MIN, "L"),
            },
            Self::Long(value) => signed(value, i64::MIN, "L"),
            Self::ULong(value) => format!("{value}UL"),
            // A payload has no literal, and the driver's `NAN` has bits of its own choice.
            Self::Float(bits) if f32::from_bits(bits).is_nan() => format!("as_float({bits:#x}U)"),
            Self::Double(bits) if f64::from_bits(bits).is_nan() => {
                format!("as_double({bits:#x}UL)")
            }
            Self::Float(bits) => float(f32::from_bits(bits).into(), "INFINITY", "f"),
            Self::Double(bits) => float(f64::from_bits(bits), "((double)INFINITY)", ""),
        };
        Some(Define::new(name, value))
    }
}

fn signed(value: i64, least: i64, suffix: &str) -> String {
    match value {
        // The magnitude of the least value is not a literal of its type.
        _ if value == least => format!("({}{suffix} - 1)", value + 1),
        ..0 => format!("({value}{suffix})"),
        _ => format!("{value}{suffix}"),
    }
}

/// A hexadecimal literal, which no compiler has to round.
fn float(value: f64, infinity: &str, suffix: &str) -> String {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let bits = value.abs().to_bits();
    let fraction = bits & ((1 << FRACTION_BITS) - 1);
    let magnitude = match bits >> FRACTION_BITS {
        _ if value.is_infinite() => infinity.to_owned(),
        0 => format!("0x0.{fraction:013x}p-1022{suffix}"),
        exponent => format!("0x1.{fraction:013x}p{}{suffix}", exponent as i64 - 1023),
    };
    if value.is_sign_negative() {
        format!("(-{magnitude})")
    } else {
        magnitude
    }
}

macro_rules! constants {
    ($($rust:ty),+ => |$value:ident| $constant:expr) => {$(
        impl From<$rust> for Constant {
            fn from($value: $rust) -> Self {
                $constant
            }
        }
    )+};
}

constants!(bool => |value| Self::Bool(value));
constants!(i8, u8, i16, u16, i32, u32 => |value| Self::Int(value.into()));
constants!(isize => |value| Self::Int(value as i64));
constants!(usize => |value| i64::try_from(value).map_or(Self::ULong(value as u64), Self::Int));
constants!(i64 => |value| Self::Long(value));
constants!(u64 => |value| Self::ULong(value));
constants!(f32 => |value| Self::Float(value.to_bits()));
constants!(f64 => |value| Self::Double(value.to_bits()));

#[cfg(test)]
mod tests {
    use super::*;

    fn spelling(value: impl Into<Constant>) -> String {
        value.into().define("X").expect("it is defined").value
    }

    #[test]
    fn integers_keep_their_value_and_width() {
        assert_eq!(spelling(16u32), "16");
        assert_eq!(spelling(u32::MAX), "4294967295U");
        assert_eq!(spelling(-5i8), "(-5)");
        assert_eq!(spelling(i32::MIN), "(-2147483647 - 1)");
        assert_eq!(spelling(i64::MIN), "(-9223372036854775807L - 1)");
        assert_eq!(spelling(1u64), "1UL");
    }

    #[test]
    fn floats_are_exact() {
        assert_eq!(spelling(0.1f32), "0x1.99999a0000000p-4f");
        assert_eq!(spelling(-2.0f64), "(-0x1.0000000000000p1)");
        assert_eq!(spelling(f32::NEG_INFINITY), "(-INFINITY)");
        assert_eq!(
            spelling(f32::from_bits(0x7fc0_0001)),
            "as_float(0x7fc00001U)"
        );
    }

    #[test]
    fn false_stays_undefined() {
        assert_eq!(Constant::from(false).define("FAST"), None);
    }
}
