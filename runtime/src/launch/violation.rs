//! What a work-item would do wrong, or has.

use std::fmt;

use crate::{Error, SourceLine};

/// The details of an [`Error::Violation`].
///
/// ```
/// use clasp::{Error, Queue, kernel};
///
/// #[kernel { __kernel void ones(__global int *out) { out[get_global_id(0)] = 1; } }]
/// struct Ones;
///
/// let queue = Queue::new()?;
/// let mut out = queue.zeros(1000)?;
/// let Err(Error::Violation(violation)) = (Ones { out: &mut out }).launch(&queue, 1024) else {
///     unreachable!()
/// };
/// assert_eq!((violation.argument(), violation.length()), (Some("out"), Some(1000)));
/// assert!(!violation.ran());
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub(super) kernel: String,
    pub(super) kind: ViolationKind,
    pub(super) argument: Option<String>,
    pub(super) index: Option<i64>,
    pub(super) length: Option<u64>,
    pub(super) work_item: [u64; 3],
    pub(super) line: SourceLine,
    pub(super) other: Option<([u64; 3], SourceLine)>,
    pub(super) ran: bool,
    pub(super) message: String,
}

/// What a [`Violation`] violates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ViolationKind {
    /// An access lies outside its buffer, array, image or vector, or goes through a null pointer.
    OutOfBounds,
    /// An access is not aligned as its type demands.
    Misaligned,
    /// A write goes to memory that was lent only for reading.
    ReadOnly,
    /// Only some work-items of a group reach a barrier.
    Barrier,
    /// Two work-items reach one byte with nothing to order them, and one of them changes it.
    Race,
    /// An asynchronous copy races with a work-item, or is never awaited.
    Copy,
    /// Local or private memory is read before anything has written it.
    Uninitialized,
    /// The grid has a dimension that only repeats work, or a local size that a loop cannot halve.
    Shape,
    /// The condition of a `clasp_assert` is false.
    Assertion,
}

impl Violation {
    /// The kernel's name.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// What went wrong.
    pub fn kind(&self) -> ViolationKind {
        self.kind
    }

    /// The parameter or variable that the access was meant for, by its name in the source.
    pub fn argument(&self) -> Option<&str> {
        self.argument.as_deref()
    }

    /// The element that the access starts in; of an image, the first coordinate that is outside.
    pub fn index(&self) -> Option<i64> {
        self.index
    }

    /// The number of elements that there are, if the access is out of bounds.
    pub fn length(&self) -> Option<u64> {
        self.length
    }

    /// The global id of the work-item; 0 in unused dimensions.
    pub fn work_item(&self) -> [u64; 3] {
        self.work_item
    }

    /// Where the access or barrier is.
    pub fn line(&self) -> &SourceLine {
        &self.line
    }

    /// The second work-item of a race, in which the first writes, or of a barrier that the sanitizer
    /// saw missed; and where that one is.
    pub fn other(&self) -> Option<([u64; 3], &SourceLine)> {
        self.other
            .as_ref()
            .map(|(work_item, line)| (*work_item, line))
    }

    /// Whether the kernel ran, and a guard or the sanitizer found this. If not, nothing was enqueued.
    pub fn ran(&self) -> bool {
        self.ran
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<Violation> for Error {
    fn from(violation: Violation) -> Self {
        Error::Violation(Box::new(violation))
    }
}
