//! Values that the driver's optimiser can conclude nothing about.

use super::code::Code;
use super::printer::Printer;
use crate::ir::{Type, TypeId};

impl Printer<'_> {
    pub fn opaque(&mut self, ty: TypeId, value: Code) -> Code {
        match self.unit.types[ty] {
            Type::Event => value,
            Type::Record(_) | Type::Pointer(_) => self.opaque_object(ty, value),
            _ => self.through_volatile(ty, value),
        }
    }

    /// Like [`opaque`](Self::opaque), for a value that may be unset or a struct.
    pub fn opaque_object(&mut self, ty: TypeId, value: Code) -> Code {
        match self.unit.types[ty] {
            Type::Pointer(_) if !self.is_twin() => self.through_volatile(ty, value),
            _ => self.behind_address(&self.type_name(ty), value),
        }
    }

    pub fn opaque_uint(&mut self, value: Code) -> Code {
        self.through(value, |_, name| format!("volatile uint {name}"))
    }

    /// Only the address is volatile: the compiler of PoCL 7 crashes on a volatile variable that
    /// is a struct, or that gets only unset values.
    pub fn behind_address(&mut self, ty: &str, value: Code) -> Code {
        let kept = self.temporary_as(|_, name| format!("{ty} {name}"));
        let address = self.through(kept.clone().prefix("&"), |_, name| {
            format!("__private {ty} *volatile {name}")
        });
        address.prefix("*").after(vec![kept.assign(value)])
    }

    fn through_volatile(&mut self, ty: TypeId, value: Code) -> Code {
        self.through(value, |printer, name| {
            printer.declare_qualified(ty, "volatile ", name)
        })
    }

    /// `value`, read back from a variable that `declare` makes of its name.
    fn through(&mut self, value: Code, declare: impl Fn(&Self, &str) -> String) -> Code {
        let variable = self.temporary_as(declare);
        variable.clone().after(vec![variable.assign(value)])
    }
}
