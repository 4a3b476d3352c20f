//! Where the device's time goes.

mod stopwatch;
mod timer;
mod trace;

use std::fmt;

pub(crate) use stopwatch::{Stopwatch, Tally};
pub(crate) use timer::{Timed, Timer};
pub(crate) use trace::{close_trace, trace};

/// What a command is called in a profile.
#[derive(Clone, Copy)]
pub(crate) enum Label<'a> {
    Kernel(&'a str),
    /// A launch of a variant, whose name tells its facts.
    Variant {
        kernel: &'a str,
        variant: &'a str,
    },
    /// An operation on memory, and the bytes that it moves.
    Transfer(&'static str, usize),
}

impl<'a> Label<'a> {
    pub(crate) fn name(self) -> &'a str {
        let (Self::Kernel(name) | Self::Variant { kernel: name, .. } | Self::Transfer(name, _)) =
            self;
        name
    }

    pub(crate) fn is_launch(self) -> bool {
        !matches!(self, Self::Transfer(..))
    }
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kernel(name) | Self::Variant { kernel: name, .. } => write!(f, "kernel `{name}`"),
            Self::Transfer(name, bytes) => write!(f, "`{name}` of {bytes} bytes"),
        }
    }
}
