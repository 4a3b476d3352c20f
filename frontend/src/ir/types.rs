//! Types and their layout.

use std::collections::HashMap;

use super::id;
use crate::options::Target;
use crate::source::Span;

id!(
    /// A type. Equal types have equal ids.
    TypeId => Types.types: Type
);
id!(
    /// A struct or union.
    RecordId => Types.records: Record
);
id!(
    /// An enum.
    EnumId => Types.enums: Enum
);

/// A built-in arithmetic type, in order of rank. `size_t` and its kin are the integers of the address width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl Scalar {
    /// The integer of 1, 2, 4 or 8 bytes.
    pub fn integer(size: u64, is_signed: bool) -> Self {
        let (signed, unsigned) = match size {
            1 => (Self::Char, Self::UChar),
            2 => (Self::Short, Self::UShort),
            4 => (Self::Int, Self::UInt),
            _ => (Self::Long, Self::ULong),
        };
        if is_signed { signed } else { unsigned }
    }

    /// Its name in OpenCL C.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Char => "char",
            Self::UChar => "uchar",
            Self::Short => "short",
            Self::UShort => "ushort",
            Self::Int => "int",
            Self::UInt => "uint",
            Self::Long => "long",
            Self::ULong => "ulong",
            Self::Half => "half",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    /// Its size in bytes.
    #[inline]
    pub fn size(self) -> u64 {
        match self {
            Self::Bool | Self::Char | Self::UChar => 1,
            Self::Short | Self::UShort | Self::Half => 2,
            Self::Int | Self::UInt | Self::Float => 4,
            Self::Long | Self::ULong | Self::Double => 8,
        }
    }

    /// Whether it is `half`, `float` or `double`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    /// Whether it is a signed integer.
    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }

    /// The least and the greatest value of an integer type.
    pub fn range(self) -> (i128, i128) {
        let values = 1 << (8 * self.size());
        match self {
            Self::Bool => (0, 1),
            _ if self.is_signed() => (-values / 2, values / 2 - 1),
            _ => (0, values - 1),
        }
    }

    /// What `value` becomes when it is converted to this integer type.
    pub fn wrap(self, value: i128) -> i128 {
        let (least, greatest) = self.range();
        match self {
            Self::Bool => (value != 0).into(),
            _ => (value.wrapping_sub(least) & (greatest - least)) + least,
        }
    }
}

/// An address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Space {
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

/// The shape of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ImageKind {
    Image1d,
    Image1dArray,
    Image1dBuffer,
    Image2d,
    Image2dArray,
    Image3d,
}

impl ImageKind {
    /// How many coordinates name one pixel, the layer of an array included.
    pub fn axes(self) -> usize {
        match self {
            Self::Image1d | Self::Image1dBuffer => 1,
            Self::Image1dArray | Self::Image2d => 2,
            Self::Image2dArray | Self::Image3d => 3,
        }
    }
}

/// The access qualifier of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// An unqualified type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `void`.
    Void,
    /// A number.
    Scalar(Scalar),
    /// A vector with 2, 3, 4, 8 or 16 lanes.
    Vector(Scalar, u8),
    /// A pointer to the given type.
    Pointer(Qualified),
    /// An element type and a length, 0 if none is given. Qualifiers stay on the whole array.
    Array(TypeId, u64),
    /// A struct or union.
    Record(RecordId),
    /// An enum. Operators see it converted to [`Enum::scalar`].
    Enum(EnumId),
    /// `image2d_t` and its kin.
    Image(ImageKind, ImageAccess),
    /// `sampler_t`.
    Sampler,
    /// `event_t`.
    Event,
    /// `atomic_int` and its kin.
    Atomic(Scalar),
    /// `atomic_flag`.
    AtomicFlag,
}

impl Type {
    /// A vector, or a scalar if there is one lane.
    pub fn number(scalar: Scalar, lanes: u8) -> Self {
        match lanes {
            1 => Self::Scalar(scalar),
            _ => Self::Vector(scalar, lanes),
        }
    }
}

/// The type of something in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Qualified {
    /// The type without its qualifiers.
    pub ty: TypeId,
    /// Its address space, written or implied.
    pub space: Space,
    /// Whether it is `const`.
    pub is_const: bool,
    /// Whether it is `volatile`.
    pub is_volatile: bool,
    /// The alignment that a typedef gives a pointee, if that is less than its type's.
    pub align: Option<u32>,
}

impl Qualified {
    /// A `ty` in `space`, with no other qualifier.
    pub fn new(ty: TypeId, space: Space) -> Self {
        Self {
            ty,
            space,
            is_const: false,
            is_volatile: false,
            align: None,
        }
    }
}

/// A size and an alignment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

/// A struct or union.
#[derive(Clone, Debug)]
pub struct Record {
    /// The name after `struct` or `union`.
    pub tag: Option<String>,
    /// The first typedef name given to it.
    pub alias: Option<String>,
    /// Where it is declared.
    pub span: Span,
    /// Whether it is a union.
    pub is_union: bool,
    /// Whether it has the `packed` attribute.
    pub is_packed: bool,
    /// Its members, in order.
    pub members: Vec<Member>,
    /// `None` if it is declared but never defined.
    pub layout: Option<Layout>,
}

/// A member of a struct or union.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name; empty for an anonymous struct or union.
    pub name: String,
    /// Its name in the declaration.
    pub span: Span,
    /// Its type.
    pub ty: TypeId,
    /// Whether it is `const`.
    pub is_const: bool,
    /// Whether it is `volatile`.
    pub is_volatile: bool,
    /// Its distance in bytes from the start of the record.
    pub offset: u64,
    /// Its alignment, after `packed` and `aligned` attributes.
    pub align: u64,
}

/// An enum.
#[derive(Clone, Debug)]
pub struct Enum {
    /// The name after `enum`.
    pub tag: Option<String>,
    /// The first typedef name given to it.
    pub alias: Option<String>,
    /// The integer type that holds it.
    pub scalar: Scalar,
    /// Its constants.
    pub constants: Vec<(String, i128)>,
}

/// The types of one unit.
#[derive(Clone, Debug)]
pub struct Types {
    types: Vec<Type>,
    ids: HashMap<Type, TypeId>,
    /// Every struct and union.
    pub records: Vec<Record>,
    /// Every enum.
    pub enums: Vec<Enum>,
    /// The integer type of `size_t`.
    pub size_t: Scalar,
    /// The size of a pointer to local or private memory.
    short_pointer_size: u64,
}

impl Types {
    /// No types yet.
    pub fn new(target: &Target) -> Self {
        Self {
            short_pointer_size: u64::from(target.short_address_bits.min(target.address_bits) / 8),
            types: Vec::new(),
            ids: HashMap::new(),
            records: Vec::new(),
            enums: Vec::new(),
            size_t: if target.address_bits == 32 {
                Scalar::UInt
            } else {
                Scalar::ULong
            },
        }
    }

    /// The id of `ty`.
    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with(|| {
            self.types.push(ty);
            TypeId(self.types.len() as u32 - 1)
        })
    }

    /// Makes whatever has the type `old` have the type `new`, which must have the same layout.
    pub fn replace(&mut self, old: Type, new: Type) {
        if let Some(id) = self.ids.remove(&old) {
            self.types[id.0 as usize] = new;
        }
    }

    /// Every type, in the order of first use.
    pub fn ids(&self) -> impl Iterator<Item = TypeId> + use<> {
        (0..self.types.len() as u32).map(TypeId)
    }

    /// The scalar type and the number of lanes of a number, enum or vector.
    pub fn lanes(&self, ty: TypeId) -> Option<(Scalar, u8)> {
        match self[ty] {
            Type::Scalar(scalar) => Some((scalar, 1)),
            Type::Enum(id) => Some((self[id].scalar, 1)),
            Type::Vector(scalar, lanes) => Some((scalar, lanes)),
            _ => None,
        }
    }

    /// What a pointer type points to.
    pub fn pointee(&self, ty: TypeId) -> Option<Qualified> {
        match self[ty] {
            Type::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// The layout of `ty`. `void` takes one byte, as it does in pointer arithmetic; opaque types
    /// count as pointers, and an undefined record as empty.
    pub fn layout(&self, ty: TypeId) -> Layout {
        let natural = |size| Layout { size, align: size };
        match self[ty] {
            Type::Void => natural(1),
            Type::Scalar(scalar) | Type::Atomic(scalar) => natural(scalar.size()),
            Type::Vector(scalar, lanes) => {
                natural(scalar.size() * u64::from(lanes.next_power_of_two()))
            }
            Type::Enum(id) => natural(self[id].scalar.size()),
            Type::AtomicFlag => natural(4),
            Type::Pointer(to) if matches!(to.space, Space::Local | Space::Private) => {
                natural(self.short_pointer_size)
            }
            Type::Pointer(_) | Type::Image(..) | Type::Sampler | Type::Event => {
                natural(self.size_t.size())
            }
            Type::Record(id) => self[id].layout.unwrap_or(Layout { size: 0, align: 1 }),
            Type::Array(element, length) => {
                let Layout { size, align } = self.layout(element);
                Layout {
                    size: size.saturating_mul(length),
                    align,
                }
            }
        }
    }

    /// What an array, of any number of dimensions, is made of; any other type itself.
    pub fn innermost(&self, mut ty: TypeId) -> TypeId {
        while let Type::Array(element, _) = self[ty] {
            ty = element;
        }
        ty
    }

    /// Whether `ty`, or any member or element of it, passes `test`. Pointers are not followed.
    pub fn contains(&self, ty: TypeId, test: impl Fn(Type) -> bool) -> bool {
        self.search(ty, &test)
    }

    /// Not generic, so that it is compiled once.
    fn search(&self, ty: TypeId, test: &dyn Fn(Type) -> bool) -> bool {
        let mut pending = vec![ty];
        let mut seen = Vec::new();
        while let Some(ty) = pending.pop() {
            match self[ty] {
                found if test(found) => return true,
                Type::Array(element, _) => pending.push(element),
                Type::Record(id) if !seen.contains(&id) => {
                    seen.push(id);
                    pending.extend(self[id].members.iter().map(|member| member.ty));
                }
                _ => {}
            }
        }
        false
    }

    /// Whether a value of `ty` is or contains a pointer that may lead to private memory.
    pub fn holds_private_pointer(&self, ty: TypeId) -> bool {
        let is_private = |to: Qualified| matches!(to.space, Space::Private | Space::Generic);
        self.contains(ty, |ty| matches!(ty, Type::Pointer(to) if is_private(to)))
    }

    /// Whether a value of `ty` holds a pointer or an event, whose bytes a kernel must not forge.
    pub fn holds_pointer(&self, ty: TypeId) -> bool {
        self.contains(ty, |ty| matches!(ty, Type::Pointer(_) | Type::Event))
    }

    /// Whether a pointer made from member `index` may reach only that member. That holds for
    /// arrays, except a last one of at most one element, which by custom stands for what follows
    /// it; and for every member of a record that holds a pointer.
    pub fn confines(&self, record: RecordId, index: usize) -> bool {
        let members = &self[record].members;
        let is_sized_array = matches!(
            self[members[index].ty],
            Type::Array(_, length) if length > 1 || index + 1 < members.len()
        );
        is_sized_array || members.iter().any(|member| self.holds_pointer(member.ty))
    }
}
