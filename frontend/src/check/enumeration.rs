//! Enums.

use super::attribute::has_attribute;
use super::names::{Entity, Meaning};
use super::{Checked, Checker, Reported};
use crate::ir::{Enum, EnumId, Scalar, Type, TypeId};
use crate::parse::ast::{self, Name};

impl Checker<'_> {
    pub(super) fn enumeration(&mut self, definition: &ast::Enum) -> Checked<TypeId> {
        let earlier = definition
            .tag
            .and_then(|tag| Some((tag, self.tagged(tag, definition.constants.is_some())?)));
        let id = match earlier.map(|(tag, ty)| (tag, ty, self.unit.types[ty])) {
            Some((_, _, Type::Enum(id)))
                if definition.constants.is_none() || self.unit.types[id].constants.is_empty() =>
            {
                id
            }
            Some((tag, ty, _)) => return Err(self.tag_of_other_kind(tag, ty)),
            None => self.new_enum(definition.tag),
        };
        if let Some(constants) = &definition.constants {
            let fixed = definition
                .holder
                .as_ref()
                .map(|name| self.enum_holder(name))
                .transpose()?;
            self.define_enum(
                id,
                constants,
                fixed,
                has_attribute(&definition.attributes, "packed"),
            );
        }
        Ok(self.intern(Type::Enum(id)))
    }

    fn enum_holder(&mut self, name: &ast::TypeName) -> Checked<Scalar> {
        let ty = self.type_name(name)?.ty;
        match self.unit.types[ty] {
            Type::Scalar(scalar) if !scalar.is_float() && scalar != Scalar::Bool => Ok(scalar),
            _ => Err(self.error(
                name.span,
                format!("an enum cannot be held in `{}`", self.describe(ty)),
            )),
        }
    }

    fn new_enum(&mut self, tag: Option<Name>) -> EnumId {
        let id = EnumId(self.unit.types.enums.len() as u32);
        self.unit.types.enums.push(Enum {
            tag: tag.map(|tag| self.symbols.text(tag.symbol).to_owned()),
            alias: None,
            scalar: Scalar::UInt,
            constants: Vec::new(),
        });
        if let Some(tag) = tag {
            let ty = self.intern(Type::Enum(id));
            self.tags.declare(tag.symbol, ty);
        }
        id
    }

    fn define_enum(
        &mut self,
        id: EnumId,
        constants: &[(Name, Option<ast::Expr>)],
        fixed: Option<Scalar>,
        is_packed: bool,
    ) {
        let mut values = Vec::new();
        let mut next: Result<i128, Reported> = Ok(0);
        for (name, given) in constants {
            if let Some(given) = given {
                next = self.integer_constant(given, "the value of an enum constant");
            }
            match next {
                Ok(value) => {
                    let scalar = [Scalar::Int, Scalar::Long]
                        .into_iter()
                        .find(|scalar| holds(*scalar, value));
                    let _ = self.declare(
                        *name,
                        Entity::Constant(value, scalar.unwrap_or(Scalar::ULong)),
                    );
                    values.push((*name, value));
                }
                Err(_) => self.declare_broken(Some(*name)),
            }
            next = next.map(|value| value + 1);
        }
        let (least, greatest) = values
            .iter()
            .fold((0, 0), |(least, greatest), &(_, value)| {
                (value.min(least), value.max(greatest))
            });
        let scalar = fixed.unwrap_or(holder(least, greatest, if is_packed { 1 } else { 4 }));
        self.unit.types[id].scalar = scalar;
        for (name, value) in values {
            // Once the enum is complete, a constant that is no `int` has the enum's own type.
            let value = scalar.wrap(value);
            if fixed.is_some() || !holds(Scalar::Int, value) {
                self.names.declare(
                    name.symbol,
                    Meaning {
                        entity: Entity::Constant(value, scalar),
                        span: name.span,
                    },
                );
            }
            self.unit.types[id]
                .constants
                .push((self.symbols.text(name.symbol).to_owned(), value));
        }
    }
}

fn holds(scalar: Scalar, value: i128) -> bool {
    scalar.wrap(value) == value
}

/// The narrowest integer of at least `bytes` for these values; unsigned if none is negative.
fn holder(least: i128, greatest: i128, bytes: u64) -> Scalar {
    let scalar = Scalar::integer(bytes, least < 0);
    if holds(scalar, least) && holds(scalar, greatest) {
        scalar
    } else if bytes < 8 {
        holder(least, greatest, 2 * bytes)
    } else {
        Scalar::Long
    }
}
