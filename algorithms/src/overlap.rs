//! Checks of views from `in_place` and `alias_mut`, the only ones that can overlap a written slice.

use clasp::{Error, Result, Slice};

type Named<'a, T> = (&'static str, &'a Slice<T>);

/// For an operation that cannot work in place.
pub fn check_apart<T, U>(
    operation: &'static str,
    (name, slice): Named<'_, T>,
    (other_name, other): Named<'_, U>,
) -> Result<()> {
    if !slice.overlaps(other) {
        return Ok(());
    }
    let reason = format!("{name} overlaps {other_name}. Pass a `duplicate` of one");
    Err(Error::invalid(operation, reason))
}

/// For an operation that reads element `i` before it writes element `i`, in any order of the `i`s.
/// The slices are equally long.
pub fn check_apart_or_same<T, U>(
    operation: &'static str,
    (name, input): Named<'_, T>,
    (output_name, output): Named<'_, U>,
) -> Result<()> {
    let is_same = input.byte_offset() == output.byte_offset() && size_of::<T>() == size_of::<U>();
    if is_same || !input.overlaps(output) {
        return Ok(());
    }
    let reason = format!(
        "{name} overlaps {output_name}, but not element for element. Pass a `duplicate` of {name}"
    );
    Err(Error::invalid(operation, reason))
}
