//! The arguments for which a built-in function has a result.

use super::Scalar;

/// A condition on the arguments of a built-in function, which are counted from zero. Where one
/// fails, the specification leaves the call or its result undefined or to the driver, so an
/// optimiser may take the result for poison. With vectors, it must hold in each lane.
///
/// What a function needs of pointers is in its [`Access`](super::Access)es instead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// The first argument is at most the second, and neither is a NaN.
    AtMost(usize, usize),
    /// The first argument is less than the second.
    Below(usize, usize),
    /// A floating-point argument is neither a NaN nor infinite.
    Finite(usize),
    /// A floating-point argument is not a NaN.
    Number(usize),
    /// The argument lies between these values, both included.
    Between(usize, f64, f64),
    /// The argument fits in 24 bits, with the sign of its type.
    Fits24Bits(usize),
    /// The argument is not zero, or not in all lanes.
    NonZero(usize),
    /// A signed argument is not the least value of its type.
    NotLeast(usize),
    /// Each step of the function's formula fits the signed type of its arguments.
    NoOverflow,
    /// A floating-point argument, once rounded, is a value of the integer type of the result.
    Representable,
    /// The squares of the argument's lanes have a finite sum.
    FiniteLength,
    /// The result needs no fourth lane of an argument that has three.
    NoFourthLane,
    /// The driver chooses the arguments for which it has a result.
    Native,
    /// The offset and the count of a field, which are these arguments, end within the type.
    BitField(usize, usize),
    /// The argument is a dimension, at most 2. The specification allows more, but drivers do not.
    Dimension(usize),
    /// The argument is a local id in this dimension.
    LocalId(usize, u8),
    /// The argument names, in this way, a work-item of the sub-group that makes the call too.
    Peer(usize, Peer),
    /// The argument is a constant power of two, at most `get_max_sub_group_size()`.
    ClusterSize(usize),
    /// The argument is less than `get_max_sub_group_size()`.
    BallotBit(usize),
    /// All work-items that make the call together pass the same value for the argument.
    Uniform(usize),
    /// The argument is a union of `CLK_…_MEM_FENCE` flags.
    FenceFlags(usize),
    /// The argument is a `memory_order` that suits this kind of access.
    Order(usize, Ordered),
    /// The argument is a `memory_scope` that the device has.
    Scope(usize),
    /// The argument is zero, or is or points to events that copies gave and no wait has released.
    Events(usize),
    /// The sampler, which is this argument, keeps reads in the image. It filters only `float`
    /// pixels, and integer coordinates are neither filtered, normalised nor repeated.
    Sampler(usize),
}

/// How an argument names another work-item of a sub-group, given the caller's id in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    /// By its id.
    Id,
    /// By the bits in which their ids differ.
    Xor,
    /// By how much less its id is.
    Up,
    /// By how much greater its id is.
    Down,
    /// As `Up`, in a ring of `get_max_sub_group_size()` that is gone round at most once.
    UpInRing,
    /// As `Down`, in the same way.
    DownInRing,
    /// By how much greater its id is, modulo the size of the cluster or the largest sub-group.
    Rotation,
}

/// What a `memory_order` applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordered {
    /// A load or a failed exchange, which cannot release.
    Load,
    /// A store, which cannot acquire.
    Store,
    /// An update or a fence, which takes any order.
    Update,
}

impl Limit {
    /// Whether the limit concerns an overload with arguments of these types. Each is a scalar type
    /// with its lanes, or `None` for what is not a number.
    pub(crate) fn applies(self, arguments: &[Option<(Scalar, u8)>]) -> bool {
        let is = |at: usize, test: fn(Scalar) -> bool| matches!(arguments.get(at), Some(&Some((scalar, _))) if test(scalar));
        match self {
            Self::Finite(at) | Self::Number(at) => is(at, Scalar::is_float),
            Self::NotLeast(at) => is(at, Scalar::is_signed),
            Self::NoOverflow => is(0, Scalar::is_signed),
            Self::Representable => is(0, Scalar::is_float),
            Self::NoFourthLane => matches!(arguments, [Some((_, 3))]),
            Self::Sampler(at) => arguments.get(at) == Some(&None),
            Self::Between(at, ..)
            | Self::LocalId(at, _)
            | Self::Uniform(at)
            | Self::Order(at, _)
            | Self::Scope(at) => at < arguments.len(),
            _ => true,
        }
    }
}
