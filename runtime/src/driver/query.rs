//! The two-step protocol of the `clGet…Info` functions.
//!
//! Each takes a closure that passes its arguments on as the function's last three: the size of the
//! output, the output, and where to store the size needed.

use std::ffi::c_void;
use std::ptr;

use crate::Result;

/// A fixed-size answer. `T` is an integer or an array of them.
pub(crate) fn value<T: Copy + Default>(
    ask: impl FnOnce(usize, *mut c_void, *mut usize) -> Result<()>,
) -> Result<T> {
    let mut value = T::default();
    ask(size_of::<T>(), (&raw mut value).cast(), ptr::null_mut())?;
    Ok(value)
}

/// An answer of any length. `T` is an integer, or an array or struct of them.
pub(crate) fn list<T: Copy + Default>(
    ask: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>,
) -> Result<Vec<T>> {
    let mut bytes = 0;
    ask(0, ptr::null_mut(), &mut bytes)?;
    let mut items = vec![T::default(); bytes.div_ceil(size_of::<T>())];
    if bytes > 0 {
        ask(bytes, items.as_mut_ptr().cast(), ptr::null_mut())?;
    }
    Ok(items)
}

/// The answer of a function that counts items, not bytes.
pub(crate) fn counted<T: Copy>(
    blank: T,
    ask: impl Fn(u32, *mut T, *mut u32) -> Result<()>,
) -> Result<Vec<T>> {
    let mut count = 0;
    ask(0, ptr::null_mut(), &mut count)?;
    let mut items = vec![blank; count as usize];
    if count > 0 {
        ask(count, items.as_mut_ptr(), ptr::null_mut())?;
    }
    Ok(items)
}

/// A string, whatever its encoding.
pub(crate) fn text(ask: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<String> {
    Ok(decode(&list(ask)?))
}

pub(crate) fn decode(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    text.trim_end_matches('\0').trim().to_owned()
}
