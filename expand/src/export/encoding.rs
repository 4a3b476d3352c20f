//! An [`Export`] as one string, which costs the compiler far less than its tokens would.
//!
//! Each text is written as its length, a colon and itself. All else is made of texts.

use std::fmt::Write;

use clasp_frontend::binding::names::NUMBERS;
use clasp_frontend::constants::Value;
use clasp_frontend::ir::Scalar;

use super::{
    Access, Export, ExportedType, KernelOptions, Kind, Library, Number, Part, Position, Route, Text,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

impl Export {
    pub(super) fn to_text(&self) -> String {
        let mut text = String::new();
        write_text(VERSION, &mut text);
        self.write(&mut text);
        text
    }

    /// `None` if another version of clasp wrote `text`.
    pub(super) fn from_text(mut text: &str) -> Option<Self> {
        read_text(&mut text).filter(|version| *version == VERSION)?;
        Self::read(&mut text)
    }
}

trait Encoded: Sized {
    fn write(&self, to: &mut String);
    fn read(from: &mut &str) -> Option<Self>;
}

fn write_text(text: &str, to: &mut String) {
    let _ = write!(to, "{}:{text}", text.len());
}

fn read_text<'a>(from: &mut &'a str) -> Option<&'a str> {
    let (length, rest) = from.split_once(':')?;
    let (text, rest) = rest.split_at_checked(length.parse().ok()?)?;
    *from = rest;
    Some(text)
}

macro_rules! as_displayed {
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

macro_rules! by_fields {
    ($($ty:ident { $($field:ident)+ })+) => {$(
        impl Encoded for $ty {
            fn write(&self, to: &mut String) {
                $(self.$field.write(to);)+
            }

            fn read(from: &mut &str) -> Option<Self> {
                Some($ty { $($field: Encoded::read(from)?),+ })
            }
        }
    )+};
}

macro_rules! by_variant {
    ($($ty:ident { $($variant:ident)+ })+) => {$(
        impl Encoded for $ty {
            fn write(&self, to: &mut String) {
                (*self as usize).write(to);
            }

            fn read(from: &mut &str) -> Option<Self> {
                let index = usize::read(from)?;
                [$($ty::$variant),+].into_iter().find(|variant| *variant as usize == index)
            }
        }
    )+};
}

as_displayed!(String, bool, u32, u64, usize, i128);

by_fields! {
    Export { parts types }
    Part { id name kind texts value variants library }
    Text { name is_file first_line text }
    Library { package files include_dirs defines defaults parameters standard vendor writable kernels }
    KernelOptions { name read_only optional allowed }
    ExportedType { c_name kind fingerprint access owner position route }
    Position { file line column }
    Route { segments held }
}

by_variant! {
    Kind { Constant Alias Struct Enum Library }
    Access { Private Crate Public }
}

impl Encoded for Number {
    fn write(&self, to: &mut String) {
        write_text(self.scalar.name(), to);
        match self.value {
            Value::Int(value) => value.write(to),
            Value::Float(value) => value.to_bits().write(to),
        }
    }

    fn read(from: &mut &str) -> Option<Self> {
        let name = read_text(from)?;
        let mut scalars = NUMBERS.iter().map(|number| number.0).chain([Scalar::Bool]);
        let scalar = scalars.find(|scalar| scalar.name() == name)?;
        let value = match scalar.is_float() {
            true => Value::Float(f64::from_bits(u64::read(from)?)),
            false => Value::Int(i128::read(from)?),
        };
        Some(Number { scalar, value })
    }
}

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
