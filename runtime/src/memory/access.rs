//! What a command does with each piece of memory that it is given.

use std::ops::Range;

use super::Region;
use crate::fault::Claim;

#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub(crate) region: Region<'a>,
    pub(crate) usage: Usage,
    /// The bytes that it touches, if not the whole region.
    rows: Option<&'a Strided>,
}

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    /// Whether other queues must keep off the memory meanwhile.
    pub(crate) is_exclusive: bool,
    /// Whether what the command writes may depend on it.
    pub(crate) is_input: bool,
    /// Whether the command may write to it.
    pub(crate) is_output: bool,
}

/// Rows of bytes in an allocation, equally spaced along two axes.
#[derive(Clone, Copy)]
pub(crate) struct Strided {
    pub(crate) start: usize,
    pub(crate) width: usize,
    pub(crate) counts: [usize; 2],
    pub(crate) pitches: [usize; 2],
}

impl<'a> Region<'a> {
    #[inline]
    pub(crate) fn access(self, usage: Usage) -> Access<'a> {
        Access {
            region: self,
            usage,
            rows: None,
        }
    }

    #[inline]
    pub(crate) fn read(self) -> Access<'a> {
        self.access(Usage {
            is_exclusive: false,
            is_input: true,
            is_output: false,
        })
    }

    /// A read whose faults the caller passes on itself, byte for byte.
    #[inline]
    pub(crate) fn copied(self) -> Access<'a> {
        self.access(Usage {
            is_exclusive: false,
            is_input: false,
            is_output: false,
        })
    }

    /// A write that does not depend on what was there.
    #[inline]
    pub(crate) fn write(self) -> Access<'a> {
        self.access(Usage {
            is_exclusive: true,
            is_input: false,
            is_output: true,
        })
    }

    #[inline]
    pub(crate) fn update(self) -> Access<'a> {
        self.access(Usage {
            is_exclusive: true,
            is_input: true,
            is_output: true,
        })
    }
}

impl<'a> Access<'a> {
    pub(crate) fn only(self, rows: &'a Strided) -> Self {
        Self {
            rows: Some(rows),
            ..self
        }
    }

    /// For a read that is about to be enqueued.
    pub(crate) fn claim(self) -> Claim {
        self.region.allocation.marks.claim(self.ranges())
    }

    /// The ranges of its allocation that it touches.
    pub(crate) fn ranges(self) -> impl Iterator<Item = Range<usize>> {
        let whole = Strided {
            start: self.region.offset(),
            width: self.region.bytes(),
            counts: [1; 2],
            pitches: [0; 2],
        };
        let Strided {
            start,
            mut width,
            mut counts,
            pitches,
        } = self.rows.copied().unwrap_or(whole);
        // Rows with no gaps between them make one range.
        for axis in 0..2 {
            if pitches[axis] == width && counts[..axis].iter().all(|&count| count == 1) {
                width *= std::mem::replace(&mut counts[axis], 1);
            }
        }
        (0..counts[0] * counts[1]).map(move |row| {
            let first = start + row % counts[0] * pitches[0] + row / counts[0] * pitches[1];
            first..first + width
        })
    }
}
