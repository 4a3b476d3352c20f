//! Moving elements to and from given indices.

use clasp::{Element, Error, Queue, Result, Slice, kernel};

use crate::number::Bits;
use crate::overlap::check_apart;

// An element is `words` values of `T`. The indices are data, so clasp guards these two accesses.
#[kernel {
    kernel void gather(ulong words, global const T *restrict x, global const uint *indices, global T *restrict y) {
        size_t i = get_global_id(0);
        ulong from = indices[i];
        for (ulong word = 0; word < words; word++) y[i * words + word] = x[from * words + word];
    }

    kernel void scatter(ulong words, global const T *restrict x, global const uint *indices, global T *restrict y) {
        size_t i = get_global_id(0);
        ulong to = indices[i];
        for (ulong word = 0; word < words; word++) y[to * words + word] = x[i * words + word];
    }
}]
#[kernel(generic(T = [u8, u16, u32, u64]))]
pub mod kernels {}

/// Calls `$function::<B, …>` with the [`Bits`] that have `$bytes` bytes, or else gives `$otherwise`.
macro_rules! for_width {
    ($bytes:expr, $function:ident::<B $(, $type:ty)*>$arguments:tt, $otherwise:expr) => {
        match $bytes {
            1 => $function::<u8 $(, $type)*>$arguments,
            2 => $function::<u16 $(, $type)*>$arguments,
            4 => $function::<u32 $(, $type)*>$arguments,
            8 => $function::<u64 $(, $type)*>$arguments,
            _ => $otherwise,
        }
    };
}

/// The size of the widest integer of which each element of `x` is a whole, aligned number.
pub fn word_size<T>(x: &Slice<T>) -> usize {
    1 << (size_of::<T>() | x.byte_offset() | 8).trailing_zeros()
}

/// Sets `y[i]` to `x[indices[i]]`.
///
/// Here and in [`scatter`], an element moves as words of up to 8 bytes, and a fault counts those words.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let (x, mut y) = (gpu.upload(&[0.5, 1.5, 2.5_f32])?, gpu.zeros(2)?);
/// clasp_algorithms::gather(&gpu, &x, &gpu.upload(&[2, 0])?, &mut y)?;
/// assert_eq!(gpu.download(&y)?, [2.5, 0.5]);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// [`Error::LengthMismatch`] if `indices` and `y` differ in length. An index past the end of `x`
/// spoils `y`, whose next read is an [`Error::Violation`].
pub fn gather<T: Element>(
    queue: &Queue,
    x: &Slice<T>,
    indices: &Slice<u32>,
    y: &mut Slice<T>,
) -> Result<()> {
    Error::check_lengths("gather", ("`indices`", indices.len()), ("`y`", y.len()))?;
    Move::Gather.run(queue, x, indices, y)
}

/// Sets `y[indices[i]]` to `x[i]`, and leaves the rest of `y` as it is. The indices must differ:
/// two elements that go to one place are a race, which the sanitizer reports.
///
/// # Errors
/// [`Error::LengthMismatch`] if `x` and `indices` differ in length. An index past the end of `y`
/// spoils it, so that its next read is an [`Error::Violation`].
pub fn scatter<T: Element>(
    queue: &Queue,
    x: &Slice<T>,
    indices: &Slice<u32>,
    y: &mut Slice<T>,
) -> Result<()> {
    Error::check_lengths("scatter", ("`x`", x.len()), ("`indices`", indices.len()))?;
    Move::Scatter.run(queue, x, indices, y)
}

enum Move {
    Gather,
    Scatter,
}

impl Move {
    fn run<T>(
        self,
        queue: &Queue,
        x: &Slice<T>,
        indices: &Slice<u32>,
        y: &mut Slice<T>,
    ) -> Result<()> {
        let operation = match self {
            Move::Gather => "gather",
            Move::Scatter => "scatter",
        };
        check_apart(operation, ("`x`", x), ("`y`", y))?;
        check_apart(operation, ("`indices`", indices), ("`y`", y))?;
        let width = word_size(x).min(word_size(y));
        for_width!(
            width,
            by_words::<B, T>(self, queue, x, indices, y),
            unreachable!()
        )
    }
}

fn by_words<B: Bits, T>(
    way: Move,
    queue: &Queue,
    x: &Slice<T>,
    indices: &Slice<u32>,
    y: &mut Slice<T>,
) -> Result<()> {
    let words = (size_of::<T>() / size_of::<B>()) as u64;
    let (x, y) = (&*x.cast::<B>()?, &mut *y.cast_mut()?);
    match way {
        Move::Gather => kernels::Gather {
            words,
            x,
            indices,
            y,
        }
        .launch(queue, indices.len()),
        Move::Scatter => kernels::Scatter {
            words,
            x,
            indices,
            y,
        }
        .launch(queue, indices.len()),
    }
}
