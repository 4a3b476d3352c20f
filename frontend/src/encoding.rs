//! Data as one string, which costs rustc far less than an expression for it would.
//!
//! Each text is written as its length, a colon and itself. All else is made of texts.

use std::fmt::Write;

/// What can be written to a string, and read back.
pub trait Encoded: Sized {
    /// Appends it to `to`.
    fn write(&self, to: &mut String);

    /// Takes one off the start of `from`.
    fn read(from: &mut &str) -> Option<Self>;

    /// A string that holds it alone.
    fn encode(&self) -> String {
        let mut text = String::new();
        self.write(&mut text);
        text
    }

    /// The inverse of [`encode`](Self::encode).
    fn decode(mut text: &str) -> Option<Self> {
        Self::read(&mut text).filter(|_| text.is_empty())
    }
}

/// Appends `text` to `to`.
pub fn write_text(text: &str, to: &mut String) {
    let _ = write!(to, "{}:{text}", text.len());
}

/// Takes a text off the start of `from`.
pub fn read_text<'a>(from: &mut &'a str) -> Option<&'a str> {
    let (length, rest) = from.split_once(':')?;
    let (text, rest) = rest.split_at_checked(length.parse().ok()?)?;
    *from = rest;
    Some(text)
}

/// Implements [`Encoded`] for structs, each given with the names of all its fields.
#[macro_export]
macro_rules! encode_fields {
    ($($ty:ident { $($field:ident)+ })+) => {$(
        impl $crate::encoding::Encoded for $ty {
            fn write(&self, to: &mut String) {
                $($crate::encoding::Encoded::write(&self.$field, to);)+
            }

            fn read(from: &mut &str) -> Option<Self> {
                Some($ty { $($field: $crate::encoding::Encoded::read(from)?),+ })
            }
        }
    )+};
}

macro_rules! encode_as_displayed {
    ($($ty:ty),+) => {$(
        impl Encoded for $ty {
            fn write(&self, to: &mut String) {
                write_text(&self.to_string(), to);
            }

            fn read(from: &mut &str) -> Option<Self> {
                read_text(from)?.parse().ok()
            }
        }
    )+};
}

encode_as_displayed!(String, bool, u32, u64, usize, i128);

impl<T: Encoded> Encoded for Vec<T> {
    fn write(&self, to: &mut String) {
        self.len().write(to);
        self.iter().for_each(|element| element.write(to));
    }

    fn read(from: &mut &str) -> Option<Self> {
        (0..usize::read(from)?).map(|_| T::read(from)).collect()
    }
}

impl<T: Encoded> Encoded for Option<T> {
    fn write(&self, to: &mut String) {
        self.is_some().write(to);
        self.iter().for_each(|value| value.write(to));
    }

    fn read(from: &mut &str) -> Option<Self> {
        match bool::read(from)? {
            true => T::read(from).map(Some),
            false => Some(None),
        }
    }
}

impl<A: Encoded, B: Encoded> Encoded for (A, B) {
    fn write(&self, to: &mut String) {
        self.0.write(to);
        self.1.write(to);
    }

    fn read(from: &mut &str) -> Option<Self> {
        Some((A::read(from)?, B::read(from)?))
    }
}
