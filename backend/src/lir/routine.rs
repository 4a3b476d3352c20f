//! The functions that passes call and `library/` defines.

use clasp_frontend::ir::{BinaryOp, BuiltinId, Space};

/// A function of the library. Those of numbers take the type of their first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    /// A quotient or a remainder that is zero for a zero divisor, and wraps for `MIN / -1`.
    Divide(BinaryOp),
    Abs,
    AbsDiff,
    MadHi,
    MadSat,
    TrailingZeros,
    ZeroForNan,
    /// `sin`, `cos` or `tan` of a vector, whose large and small lanes are computed apart.
    OfAngles(BuiltinId),
    /// What this built-in function of ballots or votes gives.
    Ballot(BuiltinId),
    /// What this reduction of the clusters of a sub-group gives.
    ClusteredReduce(BuiltinId),
    /// `(value, zero)`: the value, of which the compiler knows nothing if it does not know the zero.
    Opaque,
    /// A zero that PoCL folds only after it has made its loops over the group.
    LateZero,
    /// A zero that may, for all that the compiler knows, differ between work-items.
    VaryingZero,
    /// A condition, with the hint that it seldom holds.
    Rarely,
    /// `(axis, x, y, z, beyond)`: the value for that axis.
    PickAxis,
    /// These flags, with an addressing mode that stays inside the image.
    Sampler,
    /// These flags, with just one filter and no unknown bits.
    WholeSampler,
    /// `(color, order)`: the color, with an alpha of 1 if the order of channels has none.
    DefaultAlpha,
    /// `(coordinate, sampler, layers)`: the coordinate by which PoCL 3 finds the layer that this one names.
    Layer,
    /// This built-in function of an `image1d_buffer_t`, which PoCL 3 lacks.
    QueryImageBuffer(BuiltinId),
    /// Keeps the compiler from taking any of a private array to be unset.
    ClobberPrivate,
    /// `(address, zero)`: the same for a `__local` variable.
    ClobberLocal,
    /// `(address)`: the same by inline assembly, which costs no instruction.
    ExposeLocal,
    /// Sets PTX's carry flag to zero.
    ClearCarry,
    /// Keeps the loops around it from being vectorised.
    KeepScalar,
    /// A condition that Intel's optimiser neither sees through nor copies.
    Anchor,

    /// `(base, length, tag, skew, align)`: a fat pointer to a whole object.
    Object(Space),
    /// `(pointer, count, size)`.
    Move(Space),
    /// The same, so far that the bytes may overflow.
    CheckedMove(Space),
    /// `(pointer, size)`: the pointer, lost unless it is at the start of an element.
    OnElement(Space),
    /// `(pointer, offset, size)`: a pointer that reaches only that member.
    Member(Space),
    /// The thin pointer within a fat one.
    Thin(Space),
    /// Where a fat pointer points, as a number.
    Address(Space),
    /// `(pointer, slope, last, first, size, align, writes)`: whether an access is allowed in each
    /// round up to `last`, if the pointer moves by `slope` bytes in each.
    Covers(Space),
    /// `(pointer, pointer)`: whether no byte can be reached through both.
    AreApart(Space),
    ToGeneric(Space),
    FromGeneric(Space),
    /// `(count, stride, size)`: the bytes that a copy spans.
    Span,
    /// `(fault, tag, length)`: completes the note of a fault, if that is in this argument.
    Complete,
    /// `(fault, record, x, y, z)`: copies the note to the launch's record, if it is the first.
    Report,
    /// `(flag)`: tells the host that there is a fault, unless the flag is null.
    RaiseFlag,
    /// `(fault, zero)`: notes a fault if the driver has cut a loop short.
    CheckRounds,
    /// `(record)`: asks all work-items of the launch to stop.
    Alarm,
    /// `(record)`: whether any work-item has asked that.
    IsAlarmed,

    /// `(number, value)`: in a branch that is never taken, uses the value in a way of its own.
    Escape,
    /// `(number)`: two barriers that no optimiser merges, or moves a branch across.
    Fence,
    /// `(number, number)`: a branch on the work-item that is never taken.
    Diverge,
    /// `(votes, vote)`: whether any work-item of the group votes yes.
    Any,

    Probe(Probe),
}

/// The sanitizer's routines, which `library/sanitizer` describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Probe {
    Start,
    Object,
    Item,
    Items,
    Find,
    Touch,
    FlagLocal,
    FlagPrivate,
    Pass,
    PassSubGroup,
    Arrive,
    MoveContext,
    Release,
    Acquire,
    StartCopy,
    Await,
    CheckAwaited,
    HalvesBadly,
    CheckFlat,
}

/// The checks. Each but `Index` takes the note of the first fault, whether to note it without a
/// branch, its site, and then what is listed here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// `(window, first, size, align, access)`: bytes that a fat pointer leads to.
    Window,
    /// `(window, index, stride, first, size, align, access)`: the same once the pointer is moved.
    /// It notes nothing, and may fail where `Window` would pass.
    Index,
    /// `(index, lanes)`.
    Lane,
    /// `(tag, access)`, and a coordinate and an extent for each of three axes.
    Pixel,
    /// `(condition)`, of `clasp_assert`. Until `guard` has run, it takes nothing else.
    Assertion,
}
