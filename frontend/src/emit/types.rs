//! Types, declarations and zeros.

use super::code::{Code, Level};
use super::guard::window_pointer;
use super::names;
use super::printer::Printer;
use crate::ir::{Layout, Qualified, RecordId, Scalar, Space, Type, TypeId};

/// The name of a scalar or vector type.
///
/// `bool` is a `uchar`: the compiler would take a `bool` to be 0 or 1, whatever its byte holds.
pub(super) fn number(scalar: Scalar, lanes: u8) -> String {
    match (scalar, lanes) {
        (Scalar::Bool, _) => "uchar".to_owned(),
        (_, 1) => scalar.name().to_owned(),
        _ => format!("{}{lanes}", scalar.name()),
    }
}

/// The qualifier of an address space, with a space after it.
pub(super) fn qualifier(space: Space) -> &'static str {
    match space {
        Space::Private => "__private ",
        Space::Global => "__global ",
        Space::Constant => "__constant ",
        Space::Local => "__local ",
        Space::Generic => "",
    }
}

/// Every qualifier of `ty`, each with a space after it.
pub(super) fn qualifiers(ty: Qualified) -> String {
    let is_const = ty.is_const && ty.space != Space::Constant;
    let constant = if is_const { "const " } else { "" };
    let volatile = if ty.is_volatile { "volatile " } else { "" };
    format!("{}{constant}{volatile}", qualifier(ty.space))
}

pub(super) fn aligned(align: u64) -> String {
    format!(" __attribute__((aligned({align})))")
}

impl Printer<'_> {
    pub fn type_name(&self, ty: TypeId) -> String {
        self.declare(ty, "")
    }

    pub fn declare(&self, ty: TypeId, name: &str) -> String {
        self.declare_qualified(ty, "", name)
    }

    /// Declares `declarator` as a `ty` with these qualifiers.
    pub fn declare_qualified(&self, ty: TypeId, qualifiers: &str, declarator: &str) -> String {
        let base = match self.unit.types[ty] {
            Type::Pointer(pointee) if self.is_twin() => window_pointer(pointee.space),
            Type::Pointer(pointee) => {
                return self.declare_pointer(pointee, &format!("{qualifiers}{declarator}"));
            }
            Type::Array(element, length) => {
                let declarator = format!("{declarator}[{length}]");
                return self.declare_qualified(element, qualifiers, &declarator);
            }
            Type::Void => "void".to_owned(),
            Type::Scalar(scalar) => number(scalar, 1),
            Type::Vector(scalar, lanes) => number(scalar, lanes),
            Type::Enum(id) => number(self.unit.types[id].scalar, 1),
            Type::Record(id) => self.names.records[&id].clone(),
            Type::Image(kind, access) => format!("__{} {}", access.name(), kind.name()),
            Type::Sampler => "sampler_t".to_owned(),
            Type::Event => "event_t".to_owned(),
            Type::Atomic(scalar) => format!("atomic_{}", scalar.name()),
            Type::AtomicFlag => "atomic_flag".to_owned(),
        };
        let declaration = format!("{qualifiers}{base} {declarator}");
        declaration.trim_end().to_owned()
    }

    /// Declares `declarator` as a C pointer, also in a twin.
    pub fn declare_pointer(&self, pointee: Qualified, declarator: &str) -> String {
        let declarator = match self.unit.types[pointee.ty] {
            Type::Array(..) => format!("(*{declarator})"),
            _ => format!("*{declarator}"),
        };
        self.declare_qualified(pointee.ty, &qualifiers(pointee), &declarator)
    }

    /// An initializer that makes all of a `ty` zero.
    pub fn zero_initializer(&self, ty: TypeId) -> String {
        let types = &self.unit.types;
        match types[ty] {
            Type::Array(_, 0) => "{}".to_owned(),
            Type::Array(element, _) => format!("{{{}}}", self.zero_initializer(element)),
            Type::Record(id) if self.has_filler(id) => "{{0}}".to_owned(),
            Type::Record(id) => match types[id].members.first() {
                Some(first) => format!("{{{}}}", self.zero_initializer(first.ty)),
                None => "{}".to_owned(),
            },
            Type::Pointer(_) if self.is_twin() => "{0}".to_owned(),
            Type::Vector(..) => format!("({})(0)", self.type_name(ty)),
            Type::Event => "(event_t)0".to_owned(),
            _ => "0".to_owned(),
        }
    }

    /// The zero of a type that is not an array.
    pub fn zero(&self, ty: TypeId) -> Code {
        let initializer = self.zero_initializer(ty);
        let text = match self.unit.types[ty] {
            Type::Vector(..) | Type::Event => initializer,
            _ => format!("({}){initializer}", self.type_name(ty)),
        };
        Code::new(Level::Prefix, text)
    }

    /// The name of a struct whose one member, `value`, is a `ty` with this alignment.
    pub fn wrapper(&mut self, ty: TypeId, align: u64) -> String {
        let known = self.wrappers.iter().position(|&known| known == (ty, align));
        let index = known.unwrap_or_else(|| {
            self.wrappers.push((ty, align));
            self.wrappers.len() - 1
        });
        format!("struct clasp_wrapper{index}")
    }

    /// The declaration of a member with this alignment.
    pub fn declare_member(&self, ty: TypeId, qualifiers: &str, name: &str, align: u64) -> String {
        let declaration = self.declare_qualified(ty, qualifiers, name);
        match self.layouts.of(ty).align {
            own if own == align => declaration,
            _ => format!("{declaration} __attribute__((packed, aligned({align})))"),
        }
    }

    /// Whether a union gets a first member that spans it, since C zeroes only the first.
    pub fn has_filler(&self, id: RecordId) -> bool {
        let (types, record) = (&self.unit.types, &self.unit.types[id]);
        let size = record.layout.map_or(0, |layout| layout.size);
        let first = record.members.first();
        record.is_union && first.is_some_and(|first| types.layout(first.ty).size < size)
    }

    /// The definition of a record, in which the driver's compiler confirms the layout.
    pub fn define_record(&self, id: RecordId) -> String {
        let (record, name) = (&self.unit.types[id], &self.names.records[&id]);
        let Some(Layout { size, align }) = self.layouts.of_record(id) else {
            return String::new();
        };
        let mut text = format!("{name} {{\n");
        if self.has_filler(id) {
            text += &format!("    uchar bytes[{size}];\n");
        }
        let mut natural = 1;
        for (index, member) in record.members.iter().enumerate() {
            let volatile = if member.is_volatile { "volatile " } else { "" };
            let member_name = names::member(member, index);
            let align = self.layouts.member_alignment(id, index);
            let declaration = self.declare_member(member.ty, volatile, &member_name, align);
            text += &format!("    {declaration};\n");
            natural = align.max(natural);
        }
        text += "}";
        if align > natural {
            text += &aligned(align);
        }
        let tag = name.replace(' ', "_");
        let holds = format!("sizeof({name}) == {size} && __alignof__({name}) == {align}");
        text + &format!(";\ntypedef char clasp_layout_of_{tag}[{holds} ? 1 : -1];\n")
    }
}
