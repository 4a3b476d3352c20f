//! Keeping the elements that have a flag.

use clasp::{Buffer, Element, Error, Queue, Result, Slice};

use crate::layout::countable;
use crate::number::Bits;
use crate::permute::word_size;
use crate::{gather, iota};

__scan! {
    #[kernel(generic(T = [u8, u16, u32, u64]))]
    pub mod kernels<T>;
    fn count_flags(x: &Slice<T>, flags: &Slice<u8>) -> u32;
    fn move_flagged, in_one_pass(y: &mut Slice<T>, room: u32, flagged: u32);
    {
        #define COMMUTES_
        typedef struct { T value; uint flag; } Item_;
        typedef uint Sum_;
        Item_ fetch_(const Inputs_ *in, ulong i) { return (Item_){in->x[i], in->flags[i]}; }
        Sum_ measure_(Item_ item) { return item.flag != 0; }
        Sum_ combine_(Sum_ a, Sum_ b) { return a + b; }
        Sum_ identity_(void) { return 0; }
        // Those with no flag follow the others, if there is room for them.
        void emit_(const Outputs_ *out, ulong i, Item_ item, Sum_ before) {
            uint place = item.flag ? before : out->flagged + (uint)i - before;
            if (place < out->room) out->y[place] = item.value;
        }
    }
}

/// What becomes of the elements that have no flag.
#[derive(Clone, Copy)]
enum Rest {
    Dropped,
    Appended,
}

/// The elements of `x` whose flag is not 0, in order. It waits for the device, to learn their number.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let (x, flags) = (gpu.upload(&[5, 6, 7, 8])?, gpu.upload(&[1, 0, 0, 1])?);
/// assert_eq!(gpu.download(&clasp_algorithms::select(&gpu, &x, &flags)?)?, [5, 8]);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// [`Error::LengthMismatch`] if the lengths differ, and [`Error::Invalid`] from 2³² elements on.
pub fn select<T: Element>(queue: &Queue, x: &Slice<T>, flags: &Slice<u8>) -> Result<Buffer<T>> {
    Ok(arrange("select", queue, x, flags, Rest::Dropped)?.0)
}

/// What [`select`] gives, followed by the other elements in their order; and how many have a flag.
pub fn partition<T: Element>(
    queue: &Queue,
    x: &Slice<T>,
    flags: &Slice<u8>,
) -> Result<(Buffer<T>, usize)> {
    arrange("partition", queue, x, flags, Rest::Appended)
}

fn arrange<T: Element>(
    operation: &'static str,
    queue: &Queue,
    x: &Slice<T>,
    flags: &Slice<u8>,
    rest: Rest,
) -> Result<(Buffer<T>, usize)> {
    Error::check_lengths(operation, ("`x`", x.len()), ("`flags`", flags.len()))?;
    countable(operation, x.len())?;
    let width = if word_size(x) == size_of::<T>() {
        size_of::<T>()
    } else {
        0
    };
    for_width!(
        width,
        directly::<B, T>(queue, x, flags, rest),
        by_indices(queue, x, flags, rest)
    )
}

fn directly<B: Bits, T: Element>(
    queue: &Queue,
    x: &Slice<T>,
    flags: &Slice<u8>,
    rest: Rest,
) -> Result<(Buffer<T>, usize)> {
    let x = &*x.cast::<B>()?;
    let counts = count_flags(queue, x.len(), x, flags)?;
    let flagged = counts.total.read(queue)?;
    let room = match rest {
        Rest::Dropped => flagged,
        Rest::Appended => x.len() as u32,
    };
    let mut y = output(queue, room as usize, x.len())?;
    move_flagged(
        queue,
        counts.tiling,
        &counts.before_groups,
        (x, flags),
        (&mut *y.cast_mut()?, room, flagged),
    )?;
    Ok((y, flagged as usize))
}

fn by_indices<T: Element>(
    queue: &Queue,
    x: &Slice<T>,
    flags: &Slice<u8>,
    rest: Rest,
) -> Result<(Buffer<T>, usize)> {
    let (indices, flagged) = directly::<u32, u32>(queue, &indices(queue, x.len())?, flags, rest)?;
    let mut y = output(queue, indices.len(), x.len())?;
    gather(queue, x, &indices, &mut y)?;
    Ok((y, flagged))
}

/// 0, 1, 2 and so on.
pub fn indices(queue: &Queue, len: usize) -> Result<Buffer<u32>> {
    let mut indices = queue.scratch(len)?;
    iota(queue, &mut indices, 0, 1).map(|()| indices)
}

/// Room for a result whose length, at most `most`, depends on the data.
///
/// The pool reuses only memory of the same size, so the size is rounded up by at most an eighth.
pub fn output<T: Element>(queue: &Queue, len: usize, most: usize) -> Result<Buffer<T>> {
    let step = (len.next_power_of_two() / 16).max(1);
    let mut buffer = queue.scratch(len.next_multiple_of(step).min(most))?;
    buffer.truncate(len);
    Ok(buffer)
}
