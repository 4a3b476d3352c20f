//! Initial values.

use super::code::{Code, Level, list};
use super::names;
use super::printer::Printer;
use crate::ir::{Initializer, Type, TypeId};

impl Printer<'_> {
    /// An initial value as an expression; that of an array is boxed.
    pub fn assignable(&mut self, ty: TypeId, initializer: Option<&Initializer>) -> Code {
        let is_array = matches!(self.unit.types[ty], Type::Array(..));
        let parts = match initializer {
            Some(&Initializer::Value(value)) => return self.expr(value),
            Some(parts) => self.initializer(ty, parts),
            None if is_array => self.zero_initializer(ty),
            None => return self.zero(ty),
        };
        let text = if is_array {
            format!("({}){{{parts}}}", self.box_name(ty))
        } else {
            format!("({}){parts}", self.type_name(ty))
        };
        Code::new(Level::Prefix, text)
    }

    pub fn initializer(&mut self, ty: TypeId, initializer: &Initializer) -> String {
        let types = &self.unit.types;
        let parts = match initializer {
            Initializer::Value(value)
                if self.is_twin() && !self.is_guarding() && types.pointee(ty).is_some() =>
            {
                return self.constant_pointer(*value);
            }
            Initializer::Value(value) => return self.expr(*value).to_string(),
            Initializer::Parts(parts) if parts.is_empty() => return self.zero_initializer(ty),
            Initializer::Parts(parts) => parts,
        };
        let mut next = 0;
        let parts = parts.iter().map(|(position, part)| {
            let (ty, designator) = match types[ty] {
                Type::Record(id) => {
                    let index = *position as usize;
                    let member = &types[id].members[index];
                    (member.ty, format!(".{} = ", names::member(member, index)))
                }
                Type::Array(element, _) if *position == next => (element, String::new()),
                Type::Array(element, _) => (element, format!("[{position}] = ")),
                _ => (ty, String::new()),
            };
            next = position + 1;
            designator + &self.initializer(ty, part)
        });
        format!("{{{}}}", list(&parts.collect::<Vec<_>>()))
    }
}
