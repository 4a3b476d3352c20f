//! Types and operators as a message shows them.

use super::{
    BinaryOp, CompareOp, ImageAccess, ImageKind, LogicalOp, Qualified, Space, Type, TypeId, Types,
    UnaryOp,
};

impl Types {
    /// How the user would write `ty`: `__global const float *`.
    pub fn describe(&self, ty: TypeId) -> String {
        let tagged =
            |keyword: &str, tag: &Option<String>, alias: &Option<String>| match (tag, alias) {
                (_, Some(alias)) => alias.clone(),
                (Some(tag), _) => format!("{keyword} {tag}"),
                _ => format!("{keyword} {{…}}"),
            };
        match self[ty] {
            Type::Void => "void".into(),
            Type::Scalar(scalar) => scalar.name().into(),
            Type::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Type::Pointer(pointee) => self.describe_pointer(pointee),
            Type::Array(..) => {
                let (element, lengths) = self.dimensions(ty);
                self.describe(element) + &lengths
            }
            Type::Record(id) => {
                let record = &self[id];
                tagged(
                    if record.is_union { "union" } else { "struct" },
                    &record.tag,
                    &record.alias,
                )
            }
            Type::Enum(id) => tagged("enum", &self[id].tag, &self[id].alias),
            Type::Image(kind, access) => format!("{} {}", access.name(), kind.name()),
            Type::Sampler => "sampler_t".into(),
            Type::Event => "event_t".into(),
            Type::Atomic(scalar) => format!("atomic_{}", scalar.name()),
            Type::AtomicFlag => "atomic_flag".into(),
        }
    }

    fn describe_pointer(&self, pointee: Qualified) -> String {
        let mut qualifiers = match pointee.space {
            Space::Private | Space::Generic => String::new(),
            space => format!("{} ", space.name()),
        };
        if pointee.is_const {
            qualifiers += "const ";
        }
        if pointee.is_volatile {
            qualifiers += "volatile ";
        }
        let (element, lengths) = self.dimensions(pointee.ty);
        let star = if lengths.is_empty() { "*" } else { "(*)" };
        match self[element] {
            Type::Pointer(_) => format!("{}{qualifiers}{star}{lengths}", self.describe(element)),
            _ => format!("{qualifiers}{} {star}{lengths}", self.describe(element)),
        }
    }

    /// The innermost element of an array, and its lengths as `[2][3]`.
    pub fn dimensions(&self, mut ty: TypeId) -> (TypeId, String) {
        let mut lengths = String::new();
        while let Type::Array(element, length) = self[ty] {
            lengths += &format!("[{length}]");
            ty = element;
        }
        (ty, lengths)
    }
}

macro_rules! spellings {
    ($($ty:ident { $($variant:ident $text:literal)* })*) => {$(
        impl $ty {
            /// How it is written.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    )*};
}

spellings! {
    Space { Private "__private" Global "__global" Constant "__constant" Local "__local" Generic "__generic" }
    ImageAccess { ReadOnly "read_only" WriteOnly "write_only" ReadWrite "read_write" }
    ImageKind {
        Image1d "image1d_t" Image1dArray "image1d_array_t" Image1dBuffer "image1d_buffer_t"
        Image2d "image2d_t" Image2dArray "image2d_array_t" Image3d "image3d_t"
    }
    UnaryOp { Negate "-" Complement "~" Not "!" }
    BinaryOp {
        Add "+" Subtract "-" Multiply "*" Divide "/" Remainder "%"
        ShiftLeft "<<" ShiftRight ">>" And "&" Or "|" Xor "^"
    }
    CompareOp { Equal "==" NotEqual "!=" Less "<" LessEqual "<=" Greater ">" GreaterEqual ">=" }
    LogicalOp { And "&&" Or "||" }
}
