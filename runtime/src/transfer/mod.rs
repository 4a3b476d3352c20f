//! Moving data to, from and within a device.

mod allocate;
mod device;
mod host;
mod map;
mod owned;
mod rect;
mod spoilt;
mod staged;

pub use owned::HostArray;
pub use rect::Rect;

use crate::{Error, Result};

pub(crate) fn check_lengths(operation: &'static str, from: usize, to: usize) -> Result<()> {
    Error::check_lengths(operation, ("the source", from), ("the destination", to))
}

/// An empty vector with room for `len` elements; an error, not an abort, if the host has none.
pub(crate) fn host_vec<T>(len: usize) -> Result<Vec<T>> {
    let mut vec = Vec::new();
    vec.try_reserve_exact(len).map_err(|error| Error::Host {
        action: "allocate memory for a transfer",
        reason: error.to_string(),
    })?;
    Ok(vec)
}
