//! What the analysis makes of the races of a launch.

use std::fmt;

use super::verdict::write_lines;
use crate::SourceLine;

/// Whether the work-items of a launch may race.
///
/// ```
/// use clasp::{Queue, kernel};
///
/// #[kernel(r#"
///     kernel void count(global const uchar *x, global int *bins) {
///         bins[x[get_global_id(0)]]++;
///     }
///     kernel void count_atomically(global const uchar *x, global int *bins) {
///         atomic_inc(&bins[x[get_global_id(0)]]);
///     }"#)]
/// mod kernels {}
///
/// let queue = Queue::new()?;
/// let (x, mut bins) = (queue.zeros(8)?, queue.zeros(256)?);
/// let races = kernels::Count { x: &x, bins: &mut bins }.races(&queue, 8)?;
/// assert_eq!(races.lines().len(), 1);
/// let races = kernels::CountAtomically { x: &x, bins: &mut bins }.races(&queue, 8)?;
/// assert!(races.is_absent());
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Races {
    pub(super) lines: Vec<SourceLine>,
}

impl Races {
    /// Whether it is proved that no two work-items race, whatever the buffers hold.
    pub fn is_absent(&self) -> bool {
        self.lines.is_empty()
    }

    /// The lines with accesses that may race, in order. A line may be here only because the proof
    /// failed.
    pub fn lines(&self) -> &[SourceLine] {
        &self.lines
    }
}

impl fmt::Display for Races {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_absent() {
            "no races"
        } else {
            "may race"
        })?;
        write_lines(f, &self.lines)
    }
}
