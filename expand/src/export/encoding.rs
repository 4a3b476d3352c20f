//! An [`Export`] as one string.

use clasp_frontend::binding::names::NUMBERS;
use clasp_frontend::constants::Value;
use clasp_frontend::encode_fields;
use clasp_frontend::encoding::{Encoded, read_text, write_text};
use clasp_frontend::ir::Scalar;

use super::{
    Access, Export, ExportedType, KernelOptions, Kind, Library, Number, Part, Position, Route,
    Table, Text,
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

macro_rules! encode_variants {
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

encode_fields! {
    Export { parts types }
    Part { id name kind texts value table variants library }
    Table { dimensions is_float checksum }
    Text { name is_file first_line text }
    Library { package files include_dirs defines defaults parameters standard vendor writable kernels }
    KernelOptions { name read_only optional allowed }
    ExportedType { c_name kind fingerprint access owner position route }
    Position { file line column }
    Route { segments held }
}

encode_variants! {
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
