//! Short names for what the table says again and again.

use super::Needs::{self, Extension};
use super::signature::{Lane, SPELLED_WIDTH, Shape, Usage};
use crate::ir::ImageAccess::{self, *};
use crate::ir::ImageKind::{self, *};
use crate::ir::Limit::{self, *};
use crate::ir::Scalar::{self, *};
use crate::ir::{Effect, Ordered, Peer, Space, Type};

// What `T` may be.
pub const NUMBERS: &[Scalar] = &[
    Float, Int, UInt, Long, ULong, Double, Char, UChar, Short, UShort, Half,
];
pub const FLOATS: &[Scalar] = &[Float, Double, Half];
pub const WIDE_FLOATS: &[Scalar] = &[Float, Double];
pub const INTEGERS: &[Scalar] = &[Int, UInt, Long, ULong, Char, UChar, Short, UShort];
pub const SIGNED_INTEGERS: &[Scalar] = &[Int, Long, Char, Short];
pub const NARROW_INTEGERS: &[Scalar] = &[Int, UInt, Char, UChar, Short, UShort];
pub const WIDE_INTEGERS: &[Scalar] = &[Int, UInt, Long, ULong];
pub const SMALL_INTEGERS: &[Scalar] = &[Char, UChar, Short, UShort];
pub const INTS: &[Scalar] = &[Int, UInt];
pub const WORDS: &[Scalar] = &[Int, UInt, Float];
pub const WIDE: &[Scalar] = &[Int, UInt, Long, ULong, Float, Double];
pub const COLLECTIVE: &[Scalar] = &[Int, UInt, Long, ULong, Float, Double, Half];
pub const JUST_INT: &[Scalar] = &[Int];
pub const JUST_UINT: &[Scalar] = &[UInt];
pub const JUST_FLOAT: &[Scalar] = &[Float];

// What `N` may be.
pub const ONE: &[u8] = &[1];
pub const ANY: &[u8] = &[1, 2, 3, 4, 8, 16];
pub const VECTORS: &[u8] = &[2, 3, 4, 8, 16];
pub const EVEN: &[u8] = &[2, 4, 8, 16];
pub const UP_TO_FOUR: &[u8] = &[1, 2, 3, 4];
pub const THREE_OR_FOUR: &[u8] = &[3, 4];
pub const SPELLED: &[u8] = &[SPELLED_WIDTH];

// Types made of `T` and `N`.
pub const T: Shape = t(1);
pub const TN: Shape = Shape::Number(Lane::Same, None);
pub const SIGNED_N: Shape = Shape::Number(Lane::Signed, None);
pub const UNSIGNED_N: Shape = Shape::Number(Lane::Unsigned, None);
pub const WIDER_N: Shape = Shape::Number(Lane::Wider, None);
pub const SPELLED_1: Shape = Shape::Number(Lane::Spelled, Some(1));
pub const SPELLED_N: Shape = Shape::Number(Lane::Spelled, None);
pub const INT_N: Shape = Shape::Number(Lane::Is(Int), None);

pub const fn t(lanes: u8) -> Shape {
    Shape::Number(Lane::Same, Some(lanes))
}

// Fixed types.
pub const VOID: Shape = Shape::Exactly(Type::Void);
pub const EVENT: Shape = Shape::Exactly(Type::Event);
pub const SAMPLER: Shape = Shape::Exactly(Type::Sampler);
pub const SIZE: Shape = Shape::Number(Lane::Size, Some(1));
pub const ORDER: Shape = INT;
pub const SCOPE: Shape = INT;

macro_rules! numbers {
    ($($name:ident = $scalar:ident * $lanes:literal),* $(,)?) => {
        $(pub const $name: Shape = Shape::Number(Lane::Is($scalar), Some($lanes));)*
    };
}

numbers! {
    BOOL = Bool * 1, CHAR = Char * 1, USHORT = UShort * 1, INT = Int * 1, UINT = UInt * 1,
    ULONG = ULong * 1, HALF = Half * 1, FLOAT = Float * 1, DOUBLE = Double * 1,
    SHORT2 = Short * 2, USHORT2 = UShort * 2, INT2 = Int * 2,
    CHAR4 = Char * 4, UCHAR4 = UChar * 4, INT4 = Int * 4, UINT4 = UInt * 4, HALF4 = Half * 4, FLOAT4 = Float * 4,
}

// Pointers.
pub const LOCAL: &[Space] = &[Space::Local];
pub const SHARED: &[Space] = &[Space::Global, Space::Local];
pub const PRIVATE: &[Space] = &[Space::Private, Space::Generic];
pub const WRITABLE: &[Space] = &[Space::Global, Space::Local, Space::Private, Space::Generic];
pub const READABLE: &[Space] = &[
    Space::Global,
    Space::Local,
    Space::Private,
    Space::Generic,
    Space::Constant,
];
pub const OBJECT: Shape = updates(WRITABLE, &Shape::Atomic);
pub const WATCHED: Shape = Shape::Pointer(Usage::Watch, WRITABLE, &Shape::Atomic);
pub const FLAG: Shape = updates(WRITABLE, &Shape::Exactly(Type::AtomicFlag));

pub const fn reads(spaces: &'static [Space], pointee: &'static Shape) -> Shape {
    Shape::Pointer(Usage::Read, spaces, pointee)
}

pub const fn writes(spaces: &'static [Space], pointee: &'static Shape) -> Shape {
    Shape::Pointer(Usage::Write, spaces, pointee)
}

pub const fn updates(spaces: &'static [Space], pointee: &'static Shape) -> Shape {
    Shape::Pointer(Usage::Update, spaces, pointee)
}

pub const fn ignores(spaces: &'static [Space], pointee: &'static Shape) -> Shape {
    Shape::Pointer(Usage::Ignore, spaces, pointee)
}

// Images.
const KINDS: &[ImageKind] = &[
    Image2d,
    Image3d,
    Image1d,
    Image1dArray,
    Image2dArray,
    Image1dBuffer,
];
const ACCESSES: &[ImageAccess] = &[ReadOnly, WriteOnly, ReadWrite];
pub const IMAGE: Shape = Shape::Image(KINDS, ACCESSES);
pub const SOURCE: Shape = Shape::Image(KINDS, &[ReadOnly, ReadWrite]);
pub const TARGET: Shape = Shape::Image(KINDS, &[WriteOnly, ReadWrite]);
pub const SAMPLED: Shape = Shape::Image(
    &[Image2d, Image3d, Image1d, Image1dArray, Image2dArray],
    &[ReadOnly],
);
pub const PLANE: Shape = Shape::Image(&[Image2d, Image2dArray], ACCESSES);
pub const VOLUME: Shape = Shape::Image(&[Image3d], ACCESSES);
pub const LAYERS: Shape = Shape::Image(&[Image2dArray, Image1dArray], ACCESSES);
pub const PIXEL: Shape = Shape::Coordinates(Int);
pub const POINT: Shape = Shape::Coordinates(Float);

// Domains. A limit on an argument that an overload lacks does not apply to it.
pub const BARRIER: [Limit; 4] = [FenceFlags(0), Uniform(0), Scope(1), Uniform(1)];
pub const COPY: [Limit; 4] = [Uniform(0), Uniform(1), Uniform(2), Events(3)];
pub const STRIDED_COPY: [Limit; 6] = [
    Uniform(0),
    Uniform(1),
    Uniform(2),
    Uniform(3),
    NonZero(3),
    Events(4),
];
pub const SAMPLING: [Limit; 2] = [Sampler(1), Finite(2)];
pub const BROADCAST: [Limit; 2] = [Limit::Peer(1, Peer::Id), Uniform(1)];
pub const GROUP_BROADCAST: [Limit; 6] = [
    LocalId(1, 0),
    LocalId(2, 1),
    LocalId(3, 2),
    Uniform(1),
    Uniform(2),
    Uniform(3),
];

/// An order at this position, and a scope after it.
pub const fn ordered(at: usize, access: Ordered) -> [Limit; 2] {
    [Order(at, access), Scope(at + 1)]
}

// Sub-groups and extensions.
pub const SUB_GROUP: Effect = Effect::SubGroup;
pub const SUB_GROUPS: Needs = Extension(&[
    "cl_khr_subgroups",
    "cl_intel_subgroups",
    "__opencl_c_subgroups",
]);
pub const EXTENDED_TYPES: Needs = Extension(&["cl_khr_subgroup_extended_types"]);
pub const SHUFFLE: Needs = Extension(&["cl_khr_subgroup_shuffle"]);
pub const RELATIVE: Needs = Extension(&["cl_khr_subgroup_shuffle_relative"]);
pub const ROTATE: Needs = Extension(&["cl_khr_subgroup_rotate"]);
pub const VOTE: Needs = Extension(&["cl_khr_subgroup_non_uniform_vote"]);
pub const BALLOT: Needs = Extension(&["cl_khr_subgroup_ballot"]);
pub const NON_UNIFORM: Needs = Extension(&["cl_khr_subgroup_non_uniform_arithmetic"]);
pub const CLUSTERED: Needs = Extension(&["cl_khr_subgroup_clustered_reduce"]);
pub const BIT_OPERATIONS: Needs = Extension(&["cl_khr_extended_bit_ops"]);
pub const DOT_PRODUCT: Needs = Extension(&["cl_khr_integer_dot_product"]);
pub const AMD_MEDIA: Needs = Extension(&["cl_amd_media_ops"]);
pub const AMD_MEDIA_2: Needs = Extension(&["cl_amd_media_ops2"]);
pub const AMDGCN: Needs = Extension(&["cl_amd_device_attribute_query"]);
pub const INTEL: Needs = Extension(&["cl_intel_subgroups"]);
pub const ARM_ACCUMULATE: Needs = Extension(&[
    "cl_arm_integer_dot_product_accumulate_int8",
    "cl_arm_integer_dot_product_accumulate_int16",
    "cl_arm_integer_dot_product_accumulate_saturate_int8",
]);
