//! What the later stages know of a built-in function.

use super::{BuiltinId, Limit};

/// One overload of a built-in function. The call's arguments have its parameter types.
#[derive(Clone, Debug)]
pub struct Builtin {
    /// Which function it is.
    pub id: BuiltinId,
    /// Its whole name in OpenCL C, for text and messages. Decisions are made on the other fields.
    pub name: String,
    /// Whether its name has `_sat`, as that of a conversion may.
    pub saturates: bool,
    /// The rounding that its name asks for, as that of a conversion or a store of halves may.
    pub rounding: Option<Rounding>,
    /// What kind of thing it does.
    pub effect: Effect,
    /// The memory that it reaches. Pointer arguments that are not listed are not followed.
    pub accesses: Vec<Access>,
    /// What it needs of its other arguments. With no limit, it has a result for all.
    pub domain: Vec<Limit>,
}

impl BuiltinId {
    /// Whether it gives another work-item's first argument, so that the caller's may go unused.
    pub fn takes_peers_value(self) -> bool {
        use BuiltinId::*;
        matches!(
            self,
            work_group_broadcast
                | sub_group_broadcast
                | sub_group_broadcast_first
                | sub_group_non_uniform_broadcast
                | sub_group_shuffle
                | intel_sub_group_broadcast
                | intel_sub_group_shuffle
        )
    }
}

/// A rounding mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Up,
    Down,
}

impl Rounding {
    /// How the name of a function asks for it.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::NearestEven => "_rte",
            Self::TowardZero => "_rtz",
            Self::Up => "_rtp",
            Self::Down => "_rtn",
        }
    }
}

/// Which of the work-items that make a call together get one result from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Those whose arguments, and what these point to, are the same.
    SameArguments,
    /// Those of a group, whatever their arguments.
    Group,
    /// Those of a sub-group, whatever their arguments.
    SubGroup,
    /// None need to.
    None,
}

impl Sharing {
    /// What holds for a function with this effect, unless the table says more.
    pub(crate) const fn usual(effect: Effect) -> Self {
        use Query::{GlobalId, GlobalLinearId, LocalId, LocalLinearId, SubGroup};
        match effect {
            Effect::Query(GlobalId | GlobalLinearId | LocalId | LocalLinearId | SubGroup) => {
                Self::None
            }
            Effect::Pure | Effect::Query(_) => Self::SameArguments,
            _ => Self::None,
        }
    }
}

/// The kinds of built-in function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result, and whatever it writes, depends only on the arguments and what they point to.
    Pure,
    /// Asks where the work-item is.
    Query(Query),
    /// Reads or writes memory atomically.
    Atomic,
    /// Orders memory accesses, or hints at one, without waiting for other work-items.
    Fence,
    /// Every work-item of the group must reach it: barriers, `work_group_*`, asynchronous copies
    /// and waits for them.
    WorkGroup,
    /// Every work-item of the sub-group must reach it.
    SubGroup,
    /// `read_image*`. The arguments are the image, perhaps a sampler, and the coordinates.
    ReadImage(Sample),
    /// `write_image*`. The arguments are the image, the coordinates and the colour.
    WriteImage(Sample),
    /// `to_global` and its kin: the pointer argument, or null.
    ToSpace,
    /// `printf`. The first argument is the format.
    Print,
    /// A promise to the compiler, such as `__builtin_assume`; safe launches leave it out. So they do
    /// `clasp_assert`, unless they are sanitized.
    Assume,
    /// A function of the driver's that clasp does not know.
    Unknown,
}

/// The work-item functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Query {
    Dimensions,
    GlobalId,
    GlobalSize,
    GlobalOffset,
    GlobalLinearId,
    LocalId,
    /// `get_local_size` or `get_enqueued_local_size`: groups are always whole.
    LocalSize,
    LocalLinearId,
    GroupId,
    GroupCount,
    /// Any of the `get_*sub_group*` functions, or a vendor's that asks whichever work-items are active.
    SubGroup,
}

impl Query {
    /// The answer for a dimension that the grid lacks.
    pub fn beyond_grid(self) -> u64 {
        matches!(self, Self::GlobalSize | Self::LocalSize | Self::GroupCount).into()
    }
}

/// The type in which a pixel is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sample {
    /// `float4` or `half4`.
    Float,
    /// `int4`.
    Signed,
    /// `uint4`.
    Unsigned,
}

/// A built-in function's use of one pointer argument.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// The position of the pointer among the arguments.
    pub pointer: usize,
    /// Whether it may write there.
    pub writes: bool,
    /// How much it reaches.
    pub extent: Extent,
}

/// The memory that a built-in function reaches through a pointer.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    /// The one value that it points to.
    Pointee,
    /// As `vload` and `vstore`: `size` bytes, `stride` bytes on for each unit of an argument.
    Indexed {
        /// The position of the index among the arguments.
        index: usize,
        /// Bytes from one index to the next.
        stride: u64,
        /// Bytes reached.
        size: u64,
        /// The alignment that they need.
        align: u64,
    },
    /// As Intel's block reads: so many elements for each work-item of the largest sub-group.
    Block {
        /// The elements for each.
        lanes: u8,
        /// The alignment that the block needs.
        align: u64,
    },
    /// As an asynchronous copy: a number of values of the pointee type.
    Counted {
        /// The position of that number among the arguments.
        count: usize,
        /// The position of their distance in elements, if they are not adjacent.
        stride: Option<usize>,
    },
}
