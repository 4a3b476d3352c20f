//! Where the device's time goes.

mod detour;
mod stopwatch;
mod trace;

pub(crate) use detour::Detour;
pub(crate) use stopwatch::Stopwatch;
pub(crate) use trace::trace;

/// What a command is called in a profile.
#[derive(Clone, Copy)]
pub(crate) enum Label<'a> {
    Kernel(&'a str),
    /// An operation on memory, and the bytes that it moves.
    Transfer(&'static str, usize),
}
