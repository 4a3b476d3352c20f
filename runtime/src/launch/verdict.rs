//! What the analysis makes of a launch.

use std::fmt;

/// How a launch would be kept inside its buffers. It prints on one line, and with `{:#}` each
/// unproved expression gets a line of its own.
///
/// ```
/// use clasp::{Queue, Verdict, kernel};
///
/// #[kernel(r#"
///     __kernel void gather(__global const int *at, __global const float *x, __global float *y) {
///         size_t i = get_global_id(0);
///         y[i] = x[at[i]];
///     }"#)]
/// struct Gather;
///
/// let queue = Queue::new()?;
/// let (at, x, mut y) = (queue.zeros(8)?, queue.zeros(8)?, queue.zeros(8)?);
/// let verdict = Gather { at: &at, x: &x, y: &mut y }.verdict(&queue, 8)?;
/// let Verdict::Guarded { expressions, .. } = verdict else { panic!() };
/// assert_eq!(expressions[0].text, "x[at[i]]");
/// assert!(expressions[0].reason.contains("depends on data"));
/// # Ok::<(), clasp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// No work-item can leave its buffers, so the kernel runs with no checks.
    Proved,
    /// A twin of the kernel runs, which checks the accesses that were not proved.
    #[non_exhaustive]
    Guarded {
        /// The lines that were not proved, in order.
        lines: Vec<SourceLine>,
        /// The expressions on them, in the order of the source.
        expressions: Vec<Unproved>,
    },
}

impl Verdict {
    /// Whether the kernel would run with no checks.
    pub fn is_proved(&self) -> bool {
        *self == Verdict::Proved
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Verdict::Guarded { lines, expressions } = self else {
            return f.write_str("proved");
        };
        if f.alternate() {
            f.write_str("guarded")?;
            return expressions.iter().try_for_each(|it| write!(f, "\n  {it}"));
        }
        f.write_str("guarded")?;
        write_lines(f, lines)
    }
}

/// Such as " at a.cl:1, a.cl:2".
pub(super) fn write_lines(f: &mut fmt::Formatter<'_>, lines: &[SourceLine]) -> fmt::Result {
    for (index, line) in lines.iter().enumerate() {
        write!(f, "{} {line}", if index == 0 { " at" } else { "," })?;
    }
    Ok(())
}

/// An expression that a guarded launch checks or defines as it runs. It prints as
/// ``gather.cl:3: `x[at[i]]`: the index depends on data…``.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unproved {
    /// Where it starts.
    pub line: SourceLine,
    /// As it is written. For an expression in a macro, this is the use of the macro.
    pub text: String,
    /// Why it was not proved.
    pub reason: &'static str,
}

impl fmt::Display for Unproved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: `{}`: {}", self.line, self.text, self.reason)
    }
}

/// A line of a kernel's source. It prints as `blur.cl:14`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct SourceLine {
    /// The `.cl` file, or the `.rs` file that holds the source.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
