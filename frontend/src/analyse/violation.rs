//! What a work-item does wrong, whether the analysis foresees it or a guard catches it.

use crate::ir::{ExprId, VariableId};

/// One work-item's breach of one check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The access or the barrier.
    pub site: ExprId,
    /// The work-item's global id.
    pub work_item: [u64; 3],
    /// What is wrong.
    pub kind: ViolationKind,
}

/// The ways in which a check fails. An `object` is the parameter or variable that the pointer
/// came from; a null pointer and a literal have none.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ViolationKind {
    /// It reaches `size` bytes at `offset` in an object, or in a member of one, of `length` bytes.
    OutOfBounds {
        object: Option<VariableId>,
        writes: bool,
        offset: i64,
        size: u64,
        length: u64,
        is_member: bool,
    },
    /// The address `offset` bytes into the object is not a multiple of `align`.
    Misaligned {
        object: Option<VariableId>,
        writes: bool,
        offset: i64,
        align: u64,
    },
    /// It writes to something that is only lent for reading.
    ReadOnly { object: Option<VariableId> },
    /// It names a pixel outside an image.
    Pixel {
        image: VariableId,
        writes: bool,
        coordinates: [i64; 3],
        extent: [u64; 3],
    },
    /// It indexes a vector beyond its lanes.
    Lane { index: i64, lanes: u8 },
    /// It waits at a barrier that `other`, of the same group, does not reach.
    Barrier { other: [u64; 3] },
    /// The condition of a `clasp_assert` is false.
    Assertion,
}
