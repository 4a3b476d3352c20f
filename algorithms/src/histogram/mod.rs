//! Counting elements by value.

use clasp::{Buffer, DeviceKind, Error, Queue, Result, Slice, kernel};

use crate::layout::{GROUP, Layout, Tiling, countable, tile_bytes};
use crate::number::{Direction, Integer, Kind, Number, Order, Representation};

#[kernel(path = "src/histogram/histogram.cl", import(crate::library::keys))]
#[kernel(generic(T = [u8, u16, u32, u64]))]
#[kernel(specialize(GROUP: u32 = 256, COUNTERS: u32 = 8192, COPIES: u32 = 32, HAS_EDGES: bool = true, TAKES_ALL: bool = false))]
pub mod kernels {}

/// How often each integer in `0..bins` occurs in `x`. Other values are not counted.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let counts = clasp_algorithms::histogram(&gpu, &gpu.upload(&[2, 0, 2, -1, 3])?, 3)?;
/// assert_eq!(gpu.download(&counts)?, [1, 0, 2]);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// [`Error::Invalid`] from 2³² elements or bins on.
pub fn histogram<T: Integer>(queue: &Queue, x: &Slice<T>, bins: usize) -> Result<Buffer<u32>> {
    countable("histogram", x.len())?;
    check_bins("histogram", bins)?;
    let mut counts = queue.zeros(bins)?;
    // The bits of a negative number would be taken for a large one.
    let value_bits = 8 * size_of::<T>() as u32 - u32::from(T::KIND == Kind::Signed);
    let reachable = bins.min(1_usize.checked_shl(value_bits).unwrap_or(usize::MAX));
    count(
        queue,
        x,
        &queue.scratch(0)?,
        &mut counts.slice_mut(..reachable)?,
    )?;
    Ok(counts)
}

/// How many elements lie in each range `edges[i]..edges[i + 1]`. The others, and NaNs, are not counted.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let x = gpu.upload(&[0.1, 0.7, 0.5, 1.0_f32])?;
/// let counts = clasp_algorithms::histogram_between(&gpu, &x, &[0.0, 0.5, 1.0])?;
/// assert_eq!(gpu.download(&counts)?, [1, 2]);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// [`Error::Invalid`] unless there are two or more edges, in ascending order; and from 2³² elements on.
pub fn histogram_between<T: Number>(
    queue: &Queue,
    x: &Slice<T>,
    edges: &[T],
) -> Result<Buffer<u32>> {
    const NAME: &str = "histogram_between";
    countable(NAME, x.len())?;
    check_bins(NAME, edges.len().saturating_sub(1))?;
    if edges.len() < 2 {
        let reason = format!("a bin takes two edges, but `edges` has {}", edges.len());
        return Err(Error::invalid(NAME, reason));
    }
    if let Some(i) = edges.windows(2).position(|pair| !pair.is_sorted()) {
        let (low, high) = (edges[i], edges[i + 1]);
        let reason = format!("`edges` must ascend, but edge {i} is {low:?} and the next {high:?}");
        return Err(Error::invalid(NAME, reason));
    }
    let (order, zero) = (Order::of::<T>(Direction::Ascending), T::from_bits(0));
    let key =
        |&edge: &T| T::Bits::from_bits(order.key(if edge == zero { 0 } else { edge.to_bits() }));
    let mut counts = queue.zeros(edges.len() - 1)?;
    count(
        queue,
        x,
        &queue.upload(&Vec::from_iter(edges.iter().map(key)))?,
        &mut counts,
    )?;
    Ok(counts)
}

fn check_bins(operation: &'static str, bins: usize) -> Result<()> {
    let most = u32::MAX;
    if bins <= most as usize {
        return Ok(());
    }
    let reason = format!("it takes at most {most} bins, but was given {bins}. Use fewer");
    Err(Error::invalid(operation, reason))
}

/// With no `edges`, an element's bits are its bin.
fn count<T: Number>(
    queue: &Queue,
    x: &Slice<T>,
    edges: &Slice<T::Bits>,
    counts: &mut Slice<u32>,
) -> Result<()> {
    let bins = counts.len();
    if bins == 0 {
        return Ok(());
    }
    let x = x.cast::<T::Bits>()?;
    let per_vector = 16 / size_of::<T>();
    let head_len = (x.byte_offset().wrapping_neg() % 16 / size_of::<T>()).min(x.len());
    let vectors = (x.len() - head_len) / per_vector;
    let (head, rest) = x.split_at(head_len)?;
    let (body, tail) = rest.split_at(vectors * per_vector)?;
    // An empty body may start anywhere, which no vector can.
    let nothing = queue.scratch(0)?;
    let body = if vectors == 0 {
        nothing.slice(..)?
    } else {
        body.cast()?
    };

    let info = queue.device().info();
    let (group, most_copies, per_unit, bytes) = match Layout::of(queue)? {
        Layout::Serial => (1, 1, 8, 32 << 10),
        // Small groups fit a CPU's stack, and a great many keep the loops short enough for llvmpipe.
        _ if info.kind == DeviceKind::Cpu => (64, 32, 1 << 14, tile_bytes(queue, 32)),
        _ => (GROUP, 32, 21, tile_bytes(queue, 32)),
    };
    let counters = (bytes / 4).min(info.local_memory as usize / 4);
    let copies = (counters / bins)
        .checked_ilog2()
        .map_or(0, |power| most_copies.min(1 << power));
    // A group counts enough to repay clearing and adding up its counters.
    let run = kernels::VECTORS as usize;
    let rounds = vectors.div_ceil(group * run * per_unit * info.compute_units as usize);
    let tiling = Tiling::new(vectors, group, run, rounds.max(1024 / group));

    let Order {
        flip,
        flip_negative,
    } = Order::of::<T>(Direction::Ascending);
    kernels::Histogram {
        bins: bins as u32,
        flip,
        flip_negative,
        edges,
        counts,
        head_len: head_len as u32,
        head: &head,
        tail_len: tail.len() as u32,
        tail: &tail,
        vectors: tiling.len,
        rounds: tiling.tiles_per_group,
        body: &body,
        GROUP: tiling.group,
        COUNTERS: counters as u32,
        COPIES: copies as u32,
        HAS_EDGES: !edges.is_empty(),
        TAKES_ALL: edges.is_empty() && bins.ilog2() as usize >= 8 * size_of::<T>(),
    }
    .launch(queue, tiling.grid())
}
