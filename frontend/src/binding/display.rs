//! Bindings as text: Rust declarations for people, and signatures for comparison.

use std::fmt::{self, Display, Formatter};
use std::mem;

use super::{Bindings, Body, Definition, Element, Field, FieldType, Launcher, Repr, names};

impl Display for Element {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(scalar) => f.write_str(names::number(*scalar)),
            Self::Vector(scalar, lanes) => {
                write!(f, "{}{lanes}", names::upper_camel_case(scalar.name()))
            }
            Self::Array(element, length) => write!(f, "[{element}; {length}]"),
            Self::Defined(name) => f.write_str(name),
        }
    }
}

impl Display for FieldType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let reference = |is_mutable: bool| if is_mutable { "&'a mut " } else { "&'a " };
        match self {
            Self::Value(element) => write!(f, "{element}"),
            Self::Slice {
                element,
                is_mutable,
                is_optional,
            } => {
                let slice = format!("{}Slice<{element}>", reference(*is_mutable));
                match is_optional {
                    true => write!(f, "Option<{slice}>"),
                    false => f.write_str(&slice),
                }
            }
            Self::Local(element) => write!(f, "Local<{element}>"),
            Self::Image { kind, is_mutable } => write!(f, "{}{kind:?}", reference(*is_mutable)),
            Self::Sampler => f.write_str("&'a Sampler"),
        }
    }
}

impl Display for Repr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Natural => f.write_str("C"),
            Self::Aligned(align) => write!(f, "C, align({align})"),
            Self::Packed(1) => f.write_str("C, packed"),
            Self::Packed(align) => write!(f, "C, packed({align})"),
        }
    }
}

impl Display for Launcher {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.fields.is_empty() {
            return writeln!(f, "pub struct {};", self.name);
        }
        let borrows = self.fields.iter().any(|field| field.ty.borrows());
        let lifetime = if borrows { "<'a>" } else { "" };
        writeln!(f, "pub struct {}{lifetime} {{", self.name)?;
        for field in &self.fields {
            writeln!(f, "    pub {}: {},", field.name, field.ty)?;
        }
        writeln!(f, "}}")
    }
}

impl Display for Definition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.body {
            Body::Record {
                is_union,
                repr,
                members,
            } => {
                let keyword = if *is_union { "union" } else { "struct" };
                writeln!(f, "#[repr({repr})]\npub {keyword} {name} {{")?;
                for member in members {
                    let (name, element) = (&member.name, &member.element);
                    match member.gap {
                        Some(gap) => writeln!(f, "    pub {name}: Placed<{element}, {gap}>,")?,
                        None => writeln!(f, "    pub {name}: {element},")?,
                    }
                }
            }
            Body::Enum { scalar, constants } => {
                let number = names::number(*scalar);
                writeln!(f, "#[repr(C)]\npub struct {name}(pub {number});")?;
                writeln!(f, "impl {name} {{")?;
                for (constant, value) in constants {
                    writeln!(f, "    pub const {constant}: Self = Self({value});")?;
                }
            }
        }
        writeln!(f, "}}")
    }
}

impl Display for Bindings {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for definition in &self.definitions {
            write!(f, "{}{definition}", mem::replace(&mut separator, "\n"))?;
        }
        for launcher in &self.launchers {
            write!(f, "{}{launcher}", mem::replace(&mut separator, "\n"))?;
        }
        Ok(())
    }
}

/// Such as `(p: &Slice<Pair>); Pair { a: i8 at 0, b: f32 at 4 } of 8 bytes, aligned to 4`.
pub(super) fn signature(launcher: &Launcher, definitions: &[Definition]) -> String {
    let mut fields = Vec::new();
    for Field { name, ty } in &launcher.fields {
        fields.push(format!("{name}: {ty}").replace("'a ", ""));
    }
    let mut text = format!("({})", fields.join(", "));
    for definition in definitions {
        let mut parts = Vec::new();
        for member in definition.members() {
            parts.push(format!(
                "{}: {} at {}",
                member.name, member.element, member.offset
            ));
        }
        if let Body::Enum { constants, .. } = &definition.body {
            for (name, value) in constants {
                parts.push(format!("{name} = {value}"));
            }
        }
        let (name, parts, layout) = (&definition.name, parts.join(", "), definition.layout);
        text += &format!(
            "; {name} {{ {parts} }} of {} bytes, aligned to {}",
            layout.size, layout.align
        );
    }
    text
}
