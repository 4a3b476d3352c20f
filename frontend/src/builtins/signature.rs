//! The notation in which the table describes many overloads at once.

use super::Needs;
use crate::ir::{ImageAccess, ImageKind, Qualified, Scalar, Space, Type, Types};

/// One overload for each scalar type `T` and each number of lanes `N`.
pub struct Signature {
    pub needs: Needs,
    pub scalars: &'static [Scalar],
    pub widths: &'static [u8],
    pub parameters: &'static [Shape],
    pub result: Shape,
}

/// As a width, the one that the function's name spells.
pub const SPELLED_WIDTH: u8 = 0;

pub const GLOBAL: &[Space] = &[Space::Global];

/// One choice of `T` and `N`.
#[derive(Clone, Copy)]
pub struct Binding {
    pub scalar: Scalar,
    pub lanes: u8,
    /// The scalar type that the function's name spells.
    pub spelled: Scalar,
    pub size_t: Scalar,
}

/// A type that may depend on `T` and `N`.
#[derive(Clone, Copy)]
pub enum Shape {
    Exactly(Type),
    /// A number or vector; `None` stands for `N` lanes.
    Number(Lane, Option<u8>),
    Atomic,
    /// A pointer into any of the address spaces.
    Pointer(Usage, &'static [Space], &'static Shape),
    /// An image of any of the kinds, with any of the accesses.
    Image(&'static [ImageKind], &'static [ImageAccess]),
    /// The coordinates of a pixel in the image that is the first argument.
    Coordinates(Scalar),
}

/// A scalar type that may depend on `T`.
#[derive(Clone, Copy)]
pub enum Lane {
    Same,
    /// The integer as wide as `T`.
    Signed,
    Unsigned,
    /// The integer twice as wide as `T`.
    Wider,
    Spelled,
    Size,
    Is(Scalar),
}

/// What a function does with a pointer, which also decides its qualifiers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// Reads through a pointer to `const`.
    Read,
    Write,
    /// Reads and writes through a pointer to `volatile`.
    Update,
    /// Reads through a pointer to `volatile`.
    Watch,
    /// Takes a pointer to `const`, and does not follow it.
    Ignore,
}

/// How far a function reaches through its pointers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccessShape {
    Pointee,
    /// `N` elements, at the index that the argument before the pointer gives.
    Packed,
    /// The same, laid out and aligned as vectors.
    Aligned,
    /// As many elements as the argument at this position says.
    Counted(usize),
    /// As `async_work_group_strided_copy`, whose stride applies to global memory.
    Strided,
    /// `N` elements for each work-item of a sub-group.
    Block,
}

/// A type that needs no entry in [`Types`], so that overloads can be compared at no cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameter {
    Value(Type),
    Pointer {
        to: Type,
        space: Space,
        is_const: bool,
        is_volatile: bool,
    },
}

impl Parameter {
    pub fn of(ty: Type, types: &Types) -> Self {
        match ty {
            Type::Pointer(Qualified {
                ty,
                space,
                is_const,
                is_volatile,
                ..
            }) => Self::Pointer {
                to: types[ty],
                space,
                is_const,
                is_volatile,
            },
            ty => Self::Value(ty),
        }
    }

    pub fn into_type(self, types: &mut Types) -> Type {
        match self {
            Self::Value(ty) => ty,
            Self::Pointer {
                to,
                space,
                is_const,
                is_volatile,
            } => Type::Pointer(Qualified {
                ty: types.intern(to),
                space,
                is_const,
                is_volatile,
                align: None,
            }),
        }
    }
}

impl Shape {
    /// The scalar type of a number or vector.
    pub fn scalar(self, binding: Binding) -> Option<Scalar> {
        let Self::Number(lane, _) = self else {
            return None;
        };
        let Binding {
            scalar,
            spelled,
            size_t,
            ..
        } = binding;
        Some(match lane {
            Lane::Same => scalar,
            Lane::Signed => Scalar::integer(scalar.size(), true),
            Lane::Unsigned => Scalar::integer(scalar.size(), false),
            Lane::Wider => Scalar::integer(2 * scalar.size(), scalar.is_signed()),
            Lane::Spelled => spelled,
            Lane::Size => size_t,
            Lane::Is(scalar) => scalar,
        })
    }

    /// The type under `binding`. Where several address spaces or images would do, it is the one
    /// nearest to the argument at `position`.
    pub fn resolve(self, binding: Binding, arguments: &[Parameter], position: usize) -> Parameter {
        Parameter::Value(match self {
            Self::Exactly(ty) => ty,
            Self::Atomic => Type::Atomic(binding.scalar),
            Self::Number(_, lanes) => Type::number(
                self.scalar(binding).unwrap_or(binding.scalar),
                lanes.unwrap_or(binding.lanes),
            ),
            Self::Pointer(usage, spaces, pointee) => {
                let (Parameter::Value(to) | Parameter::Pointer { to, .. }) =
                    pointee.resolve(binding, &[], 0);
                return Parameter::Pointer {
                    to,
                    space: match arguments.get(position) {
                        Some(&Parameter::Pointer { space, .. }) => nearest(spaces, space),
                        _ => spaces[0],
                    },
                    is_const: matches!(usage, Usage::Read | Usage::Ignore),
                    is_volatile: matches!(usage, Usage::Update | Usage::Watch),
                };
            }
            Self::Image(kinds, accesses) => match arguments.get(position) {
                Some(&Parameter::Value(Type::Image(kind, access))) => {
                    Type::Image(nearest(kinds, kind), nearest(accesses, access))
                }
                _ => Type::Image(kinds[0], accesses[0]),
            },
            Self::Coordinates(scalar) => match arguments.first() {
                Some(Parameter::Value(Type::Image(kind, _))) => {
                    Type::number(scalar, kind.axes().next_power_of_two() as u8)
                }
                _ => Type::Vector(scalar, 2),
            },
        })
    }
}

fn nearest<T: Copy + PartialEq>(allowed: &[T], given: T) -> T {
    if allowed.contains(&given) {
        given
    } else {
        allowed[0]
    }
}
