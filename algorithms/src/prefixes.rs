//! What the first two passes over an input leave for the third.

use clasp::{Buffer, Element, Queue, Result, Slice};

use crate::Scalar;
use crate::layout::Tiling;

/// The result over all the elements, and over those before each group's.
///
/// The kernels take sums as bytes, since Rust cannot name all of the types that they use.
#[doc(hidden)]
pub struct Prefixes<S> {
    pub tiling: Tiling,
    pub total: Scalar<S>,
    /// Empty if there is only one group.
    pub before_groups: Buffer<S>,
}

#[doc(hidden)]
impl<S: Element> Prefixes<S> {
    pub fn new(
        queue: &Queue,
        len: usize,
        fold: impl FnOnce(Tiling, &mut Slice<u8>) -> Result<()>,
        scan_totals: impl FnOnce(Tiling, &mut Slice<u8>, &mut Slice<u8>) -> Result<()>,
    ) -> Result<Self> {
        let tiling = Tiling::for_sums::<S>(queue, len)?;
        let mut total = Scalar::scratch(queue)?;
        let mut before_groups = queue.scratch(tiling.groups)?;
        if tiling.groups == 1 {
            before_groups.truncate(0);
            fold(tiling, &mut total.cast_mut()?)?;
        } else {
            let totals = &mut *before_groups.cast_mut()?;
            fold(tiling, totals)?;
            scan_totals(tiling, totals, &mut total.cast_mut()?)?;
        }
        Ok(Self {
            tiling,
            total,
            before_groups,
        })
    }
}
