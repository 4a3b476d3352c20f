//! Sums within segments: runs of elements that start at a flag, or that have equal keys.

use clasp::{Buffer, Element, Error, Queue, Result, Slice, kernel};

use crate::layout::countable;
use crate::overlap::check_apart_or_same;
use crate::select::output;
use crate::{Number, select, summands};

/// How many segments start in some elements, and the sum of those since the last start.
#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Tail<T> {
    heads: u32,
    sum: T,
}

/// What the kernel writes.
#[derive(Clone, Copy)]
enum Output {
    Exclusive = 0,
    Inclusive = 1,
    Totals = 2,
}

__scan! {
    #[kernel(generic(T = [u8, u16, u32, u64, f32, f64]))]
    pub mod kernels<T>;
    fn count_segments(x: &Slice<T>, heads: &Slice<u8>) -> Tail<T>;
    fn finish_segments, scan_segments(y: &mut Slice<T>, room: u32, last: u32, output: u32);
    {
        enum { EXCLUSIVE, INCLUSIVE, TOTALS };
        typedef struct { uint heads; T sum; } Sum_;
        typedef Sum_ Item_;
        Item_ fetch_(const Inputs_ *in, ulong i) { return (Item_){(in->heads[i] != 0) | (i == 0), in->x[i]}; }
        Sum_ measure_(Item_ item) { return item; }
        Sum_ combine_(Sum_ a, Sum_ b) { return (Sum_){a.heads + b.heads, b.heads ? b.sum : a.sum + b.sum}; }
        Sum_ identity_(void) { return (Sum_){0, 0}; }

        void put(const Outputs_ *out, uint place, T sum) {
            if (place < out->room) out->y[place] = sum;
        }

        void emit_(const Outputs_ *out, ulong i, Item_ item, Sum_ before) {
            Sum_ after = combine_(before, item);
            if (out->output != TOTALS) {
                put(out, i, out->output == INCLUSIVE ? after.sum : item.heads ? 0 : before.sum);
                return;
            }
            if (item.heads && i > 0) put(out, before.heads - 1, before.sum);
            if (i == out->last) put(out, after.heads - 1, after.sum);
        }
    }
}

#[kernel {
    kernel void mark(global const T *keys, global uchar *heads) {
        size_t i = get_global_id(0);
        heads[i] = i == 0 || keys[i] != keys[i - 1];
    }
}]
#[kernel(generic(T = [u8, u16, u32, u64]))]
pub mod heads {}

/// Sets `y[i]` to the sum of `x` from the start of its segment up to and including `i`.
///
/// A segment starts at the first element, and wherever `heads` is not 0.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let (x, heads) = (gpu.upload(&[1, 2, 3, 4])?, gpu.upload(&[1, 0, 1, 0])?);
/// let mut y = gpu.zeros(4)?;
/// clasp_algorithms::segmented_inclusive_scan(&gpu, &x, &heads, &mut y)?;
/// assert_eq!(gpu.download(&y)?, [1, 3, 3, 7]);
/// assert_eq!(gpu.download(&clasp_algorithms::segmented_sum(&gpu, &x, &heads)?)?, [3, 7]);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// [`Error::LengthMismatch`] if the lengths differ, and [`Error::Invalid`] from 2³² elements on, or
/// if `y` overlaps an input in part.
pub fn segmented_inclusive_scan<T: Number>(
    queue: &Queue,
    x: &Slice<T>,
    heads: &Slice<u8>,
    y: &mut Slice<T>,
) -> Result<()> {
    scan(
        "segmented_inclusive_scan",
        queue,
        x,
        heads,
        y,
        Output::Inclusive,
    )
}

/// Like [`segmented_inclusive_scan`], but without `x[i]`, so that each segment starts with zero.
pub fn segmented_exclusive_scan<T: Number>(
    queue: &Queue,
    x: &Slice<T>,
    heads: &Slice<u8>,
    y: &mut Slice<T>,
) -> Result<()> {
    scan(
        "segmented_exclusive_scan",
        queue,
        x,
        heads,
        y,
        Output::Exclusive,
    )
}

fn scan<T: Number>(
    operation: &'static str,
    queue: &Queue,
    x: &Slice<T>,
    heads: &Slice<u8>,
    y: &mut Slice<T>,
    output: Output,
) -> Result<()> {
    Error::check_lengths(operation, ("`x`", x.len()), ("`heads`", heads.len()))?;
    Error::check_lengths(operation, ("`x`", x.len()), ("`y`", y.len()))?;
    check_apart_or_same(operation, ("`x`", x), ("`y`", y))?;
    check_apart_or_same(operation, ("`heads`", heads), ("`y`", y))?;
    let room = countable(operation, x.len())?;
    summands::reading(queue, x, |x| {
        summands::writing(queue, y, |y| {
            scan_segments(queue, x.len(), (x, heads), (y, room, 0, output as u32))
        })
    })
}

/// The sum of each segment; see [`segmented_inclusive_scan`]. It waits for the device, to learn
/// their number.
pub fn segmented_sum<T: Number>(
    queue: &Queue,
    x: &Slice<T>,
    heads: &Slice<u8>,
) -> Result<Buffer<T>> {
    Error::check_lengths("segmented_sum", ("`x`", x.len()), ("`heads`", heads.len()))?;
    let last = countable("segmented_sum", x.len())?.saturating_sub(1);
    summands::reading(queue, x, |x| {
        let counts = count_segments(queue, x.len(), x, heads)?;
        let segments = counts.total.read(queue)?.heads;
        let mut sums = output(queue, segments as usize, x.len())?;
        summands::writing(queue, &mut sums, |sums| {
            let outputs = (sums, segments, last, Output::Totals as u32);
            finish_segments(
                queue,
                counts.tiling,
                &counts.before_groups,
                (x, heads),
                outputs,
            )
        })?;
        Ok(sums)
    })
}

/// The key and the sum of the values of each run of equal keys. Keys are equal if their bits are.
///
/// After [`sort_by_key`](crate::sort_by_key), that is a sum for each distinct key.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let (keys, values) = (gpu.upload(&[7_u8, 7, 9, 7])?, gpu.upload(&[1, 2, 3, 4])?);
/// let (keys, sums) = clasp_algorithms::sum_by_key(&gpu, &keys, &values)?;
/// assert_eq!((gpu.download(&keys)?, gpu.download(&sums)?), (vec![7, 9, 7], vec![3, 3, 4]));
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// [`Error::LengthMismatch`] if the lengths differ, and [`Error::Invalid`] from 2³² elements on.
pub fn sum_by_key<K: Number, V: Number>(
    queue: &Queue,
    keys: &Slice<K>,
    values: &Slice<V>,
) -> Result<(Buffer<K>, Buffer<V>)> {
    Error::check_lengths(
        "sum_by_key",
        ("`keys`", keys.len()),
        ("`values`", values.len()),
    )?;
    let heads = heads_of_runs("sum_by_key", queue, keys)?;
    Ok((
        select(queue, keys, &heads)?,
        segmented_sum(queue, values, &heads)?,
    ))
}

/// The first element of each run of equal ones, like [`Vec::dedup`]. Elements are equal if their
/// bits are.
///
/// # Errors
/// [`Error::Invalid`] from 2³² elements on.
pub fn unique<T: Number>(queue: &Queue, x: &Slice<T>) -> Result<Buffer<T>> {
    select(queue, x, &heads_of_runs("unique", queue, x)?)
}

fn heads_of_runs<T: Number>(
    operation: &'static str,
    queue: &Queue,
    keys: &Slice<T>,
) -> Result<Buffer<u8>> {
    countable(operation, keys.len())?;
    let (keys, mut heads) = (&*keys.cast::<T::Bits>()?, queue.scratch(keys.len())?);
    heads::Mark {
        keys,
        heads: &mut heads,
    }
    .launch(queue, keys.len())?;
    Ok(heads)
}
