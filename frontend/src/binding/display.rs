//! Bindings as text: Rust declarations for people, and signatures for comparison.

use std::fmt::{self, Display, Formatter};

use super::{Bindings, Body, Definition, Element, FieldType, Launcher, Repr, names};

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
        let definitions = self.definitions.iter().map(Definition::to_string);
        let launchers = self.launchers.iter().map(Launcher::to_string);
        f.write_str(&definitions.chain(launchers).collect::<Vec<_>>().join("\n"))
    }
}

/// Such as `(p: &Slice<Pair>); Pair { a: i8 at 0, b: f32 at 4 } of 8 bytes, aligned to 4`.
pub(super) fn signature(bindings: &Bindings) -> String {
    let fields: Vec<String> = (bindings.launchers.iter())
        .flat_map(|launcher| &launcher.fields)
        .map(|field| format!("{}: {}", field.name, field.ty).replace("'a ", ""))
        .collect();
    let mut text = format!("({})", fields.join(", "));
    for definition in &bindings.definitions {
        let parts: Vec<String> = match &definition.body {
            Body::Record { members, .. } => (members.iter())
                .map(|member| format!("{}: {} at {}", member.name, member.element, member.offset))
                .collect(),
            Body::Enum { constants, .. } => (constants.iter())
                .map(|(name, value)| format!("{name} = {value}"))
                .collect(),
        };
        let (name, parts, layout) = (&definition.name, parts.join(", "), definition.layout);
        text += &format!(
            "; {name} {{ {parts} }} of {} bytes, aligned to {}",
            layout.size, layout.align
        );
    }
    text
}
