//! The greatest few elements.
//!
//! The `k`-th greatest of a sample is at most the `k`-th greatest of all. So only the elements that
//! reach it need be sorted, and with a sample of √(n·k) these are about as many as the sample.

use clasp::{Buffer, Queue, Result, Slice, kernel};

use crate::layout::countable;
use crate::number::{Direction, Number, Order};
use crate::select::indices;
use crate::{gather, iota, select, sort_by_key_descending, sort_descending};

#[kernel {
    kernel void mark(T flip, T flip_negative, global const T *bound, global const T *x, global uchar *flags) {
        T bits = x[get_global_id(0)];
        flags[get_global_id(0)] = CLASP_KEY(T, bits, flip, flip_negative) >= CLASP_KEY(T, *bound, flip, flip_negative);
    }
}]
#[kernel(generic(T = [u8, u16, u32, u64]), import(crate::library::keys))]
pub mod kernels {}

/// The `k` greatest elements, or all if there are fewer, and their indices.
///
/// They are in the order of [`sort_descending`], and of equal elements the first come first.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let (best, at) = clasp_algorithms::top_k(&gpu, &gpu.upload(&[3, 9, 4, 9])?, 3)?;
/// assert_eq!((gpu.download(&best)?, gpu.download(&at)?), (vec![9, 9, 4], vec![1, 3, 2]));
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// [`Error::Invalid`](clasp::Error::Invalid) from 2³² elements on.
pub fn top_k<T: Number>(queue: &Queue, x: &Slice<T>, k: usize) -> Result<(Buffer<T>, Buffer<u32>)> {
    countable("top_k", x.len())?;
    let k = k.min(x.len());
    if k == 0 {
        return Ok((queue.scratch(0)?, queue.scratch(0)?));
    }
    let mut candidates = indices(queue, x.len())?;
    let stride = (x.len() / k).isqrt();
    if stride >= 4 {
        candidates = select(queue, &candidates, &reaching_a_sample(queue, x, k, stride)?)?;
    }
    let mut values = queue.scratch(candidates.len())?;
    gather(queue, x, &candidates, &mut values)?;
    sort_by_key_descending(queue, &mut values, &mut candidates)?;
    Ok((
        queue.duplicate(&*values.slice(..k)?)?,
        queue.duplicate(&*candidates.slice(..k)?)?,
    ))
}

/// Flags the elements that are at least the `k`-th greatest of every `stride`-th.
fn reaching_a_sample<T: Number>(
    queue: &Queue,
    x: &Slice<T>,
    k: usize,
    stride: usize,
) -> Result<Buffer<u8>> {
    let (mut sampled, mut sample) = (
        queue.scratch(x.len() / stride)?,
        queue.scratch(x.len() / stride)?,
    );
    iota(queue, &mut sampled, 0, stride as u32)?;
    gather(queue, x, &sampled, &mut sample)?;
    sort_descending(queue, &mut sample)?;

    let Order {
        flip,
        flip_negative,
    } = Order::of::<T>(Direction::Ascending);
    let (bound, mut flags) = (sample.slice(k - 1..k)?, queue.scratch(x.len())?);
    kernels::Mark {
        flip,
        flip_negative,
        bound: &*bound.cast()?,
        x: &*x.cast()?,
        flags: &mut flags,
    }
    .launch(queue, x.len())?;
    Ok(flags)
}
