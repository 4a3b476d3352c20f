//! Types, declarations and zeros.

use std::collections::HashSet;

use clasp_frontend::ir::{Layout, Qualified, RecordId, Scalar, Space, Type, TypeId};

use super::code::{Code, Precedence};
use super::{Printer, names};
use crate::lir::{Home, VarId};

/// The name of a scalar or vector type.
///
/// `bool` is a `uchar`: the compiler would take a `bool` to be 0 or 1, whatever its byte holds.
pub fn number(scalar: Scalar, lanes: u8) -> String {
    match (scalar, lanes) {
        (Scalar::Bool, _) => number(Scalar::UChar, lanes),
        (_, 1) => scalar.name().to_owned(),
        _ => format!("{}{lanes}", scalar.name()),
    }
}

/// The qualifier of an address space, with a space after it.
pub fn qualifier(space: Space) -> String {
    match space {
        Space::Generic => String::new(),
        _ => format!("{} ", space.name()),
    }
}

fn aligned(align: u64) -> String {
    format!(" __attribute__((aligned({align})))")
}

impl Printer<'_> {
    /// Every qualifier of `ty`, each with a space after it.
    pub(super) fn qualifiers(&self, ty: Qualified) -> String {
        let is_const = ty.is_const && ty.space != Space::Constant;
        let constant = if is_const { "const " } else { "" };
        let volatile = self.volatile(ty.ty, ty.is_volatile);
        format!("{}{constant}{volatile}", qualifier(ty.space))
    }

    /// A pointer to private memory is never volatile. Nobody else could use it, so that changes no
    /// result, and PoCL 7 would make it point to a copy.
    fn volatile(&self, ty: TypeId, is_volatile: bool) -> &'static str {
        match is_volatile && !self.module.types.holds_private_pointer(ty) {
            true => "volatile ",
            false => "",
        }
    }

    pub(super) fn type_name(&mut self, ty: TypeId) -> String {
        self.declare(ty, "", "")
    }

    /// Declares `declarator` as a `ty` with these qualifiers.
    pub(super) fn declare(&mut self, ty: TypeId, own: &str, declarator: &str) -> String {
        let types = &self.module.types;
        let base = match types[ty] {
            Type::Pointer(to) => {
                let declarator = match types[to.ty] {
                    Type::Array(..) => format!("(*{own}{declarator})"),
                    _ => format!("*{own}{declarator}"),
                };
                return self.declare(to.ty, &self.qualifiers(to), &declarator);
            }
            Type::Array(element, length) => {
                return self.declare(element, own, &format!("{declarator}[{length}]"));
            }
            Type::Void => "void".to_owned(),
            Type::Scalar(scalar) => number(scalar, 1),
            Type::Vector(scalar, lanes) => number(scalar, lanes),
            Type::Enum(id) => number(types[id].scalar, 1),
            Type::Record(id) => {
                if self.is_named.insert(id) {
                    self.records.push(id);
                }
                self.names.record(self.module, id)
            }
            Type::Image(kind, access) => format!("__{} {}", access.name(), kind.name()),
            Type::Sampler | Type::Event | Type::Atomic(_) | Type::AtomicFlag => types.describe(ty),
        };
        format!("{own}{base} {declarator}").trim_end().to_owned()
    }

    /// The declaration of a variable or a parameter, without its value.
    pub(super) fn declare_var(&mut self, id: VarId) -> String {
        let (var, types) = (&self.module[id], &self.module.types);
        let mut own = match types[var.ty.ty] {
            Type::Sampler if var.home == Home::Program => qualifier(Space::Constant),
            Type::Sampler | Type::Image(..) => String::new(),
            _ => self
                .qualifiers(var.ty)
                .replace(&qualifier(Space::Private), ""),
        };
        if var.is_restrict {
            own += "restrict ";
        }
        let name = self.names.var(self.module, id);
        let declaration = self.declare(var.ty.ty, &own, &name);
        match var.align > types.layout(var.ty.ty).align && var.home != Home::Parameter {
            true => declaration + &aligned(var.align),
            false => declaration,
        }
    }

    /// An initializer that makes all of a `ty` zero.
    pub(super) fn zero_initializer(&mut self, ty: TypeId) -> String {
        let types = &self.module.types;
        match types[ty] {
            Type::Array(element, length) if length == 0 || types.layout(element).size > 16 => {
                // For a larger first element, clang would copy a constant; `{}` only clears memory.
                "{}".to_owned()
            }
            Type::Array(element, _) => format!("{{{}}}", self.zero_initializer(element)),
            Type::Record(id) if self.has_filler(id) => "{{0}}".to_owned(),
            Type::Record(id) => match types[id].members.first() {
                Some(first) => format!("{{{}}}", self.zero_initializer(first.ty)),
                None => "{}".to_owned(),
            },
            Type::Vector(..) => format!("({})(0)", self.type_name(ty)),
            Type::Event => "(event_t)0".to_owned(),
            _ => "0".to_owned(),
        }
    }

    pub(super) fn zero(&mut self, ty: TypeId) -> Code {
        let initializer = self.zero_initializer(ty);
        let text = match self.module.types[ty] {
            Type::Scalar(Scalar::Int) => return Code::atom(initializer),
            Type::Vector(..) | Type::Event => initializer,
            _ => format!("({}){initializer}", self.type_name(ty)),
        };
        Code::new(Precedence::Prefix, text)
    }

    /// The name of a struct whose one member, `value`, is a `ty` with this alignment.
    pub(super) fn wrapper(&mut self, ty: TypeId, align: u64, may_alias: bool) -> String {
        let wanted = (ty, align, may_alias);
        let known = self.wrappers.iter().position(|&known| known == wanted);
        let index = known.unwrap_or_else(|| {
            self.wrappers.push(wanted);
            self.wrappers.len() - 1
        });
        format!("struct clasp_wrapper{index}")
    }

    /// The records that the text names, those that they lead to, and the wrappers.
    pub(super) fn type_definitions(&mut self) -> String {
        let mut wrappers = String::new();
        for (index, (ty, align, may_alias)) in self.wrappers.clone().into_iter().enumerate() {
            let value = self.declare_member(ty, "", "value", align);
            let attribute = if may_alias {
                " __attribute__((may_alias))"
            } else {
                ""
            };
            wrappers += &format!("struct clasp_wrapper{index} {{ {value}; }}{attribute};\n");
        }
        let (mut declarations, mut definitions) = (String::new(), String::new());
        let (mut defined, mut next) = (HashSet::new(), 0);
        while let Some(&id) = self.records.get(next) {
            declarations += &format!("{};\n", self.names.record(self.module, id));
            self.define_record(id, &mut defined, &mut definitions);
            next += 1;
        }
        declarations + &definitions + &wrappers
    }

    fn declare_member(&mut self, ty: TypeId, own: &str, name: &str, align: u64) -> String {
        let declaration = self.declare(ty, own, name);
        match self.module.types.layout(ty).align {
            own if own == align => declaration,
            _ => format!("{declaration} __attribute__((packed, aligned({align})))"),
        }
    }

    /// Whether a union gets a first member that spans it, since C zeroes only the first.
    fn has_filler(&self, id: RecordId) -> bool {
        let (types, record) = (&self.module.types, &self.module.types[id]);
        let size = record.layout.map_or(0, |layout| layout.size);
        let first = record.members.first();
        record.is_union && first.is_some_and(|first| types.layout(first.ty).size < size)
    }

    /// Adds the definition of a record after those that it needs. The driver's compiler confirms
    /// its layout, so a build fails where it would differ from the one that was analysed.
    fn define_record(&mut self, id: RecordId, defined: &mut HashSet<RecordId>, text: &mut String) {
        let (types, record) = (&self.module.types, &self.module.types[id]);
        let (true, Some(Layout { size, align })) = (defined.insert(id), record.layout) else {
            return;
        };
        for member in &record.members {
            // A pointer to an array needs the size of its elements too.
            let mut inner = member.ty;
            while let Some(to) = types.pointee(types.innermost(inner))
                && matches!(types[to.ty], Type::Array(..) | Type::Pointer(_))
            {
                inner = to.ty;
            }
            if let Type::Record(inner) = types[types.innermost(inner)] {
                self.define_record(inner, defined, text);
            }
        }
        let name = self.names.record(self.module, id);
        *text += &format!("{name} {{\n");
        if self.has_filler(id) {
            *text += &format!("    uchar bytes[{size}];\n");
        }
        let mut holds = format!("sizeof({name}) == {size} && __alignof__({name}) == {align}");
        for (index, member) in record.members.iter().enumerate() {
            let volatile = self.volatile(member.ty, member.is_volatile);
            let member_name = names::member(self.module, id, index);
            let declaration = self.declare_member(member.ty, volatile, &member_name, member.align);
            *text += &format!("    {declaration};\n");
            if member.offset != 0 {
                holds += &format!(
                    "\n    && __builtin_offsetof({name}, {member_name}) == {}",
                    member.offset
                );
            }
        }
        *text += "}";
        if record.members.iter().all(|member| member.align < align) && align > 1 {
            *text += &aligned(align);
        }
        let tag = name.replace(' ', "_");
        *text += &format!(";\ntypedef char clasp_layout_of_{tag}[{holds} ? 1 : -1];\n");
    }
}
