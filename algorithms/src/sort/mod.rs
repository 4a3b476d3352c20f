//! A stable radix sort, eight bits at a time from the lowest.

use clasp::{Element, Error, Queue, Result, Slice, kernel};

use crate::layout::{GROUP, Layout, Tiling, tile_bytes};
use crate::number::{Direction, Kind, Number, Order, Representation};
use crate::overlap::check_apart;
use crate::permute::word_size;
use crate::select::indices;
use crate::{exclusive_scan, gather};

#[kernel(path = ["src/sort/pass.cl", "src/sort/serial.cl", "src/sort/tiled.cl"])]
#[kernel(generic(T = [u8, u16, u32, u64]), import(crate::library::lanes))]
#[kernel(specialize(GROUP: u32 = 256, RUN: u32 = 4, VALUE_SIZE: u32 = 4, IS_FLOAT: bool = true))]
pub mod kernels {}

/// Places have 32 bits, and those of the last tile's padding must not wrap around.
const MOST_KEYS: usize = u32::MAX as usize - (1 << 20);

/// Sorts `keys` in ascending order. Floats get the order of [`f32::total_cmp`].
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let mut keys = gpu.upload(&[0.5, -2.0, 0.25_f32])?;
/// clasp_algorithms::sort(&gpu, &mut keys)?;
/// assert_eq!(gpu.download(&keys)?, [-2.0, 0.25, 0.5]);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// [`Error::Invalid`] from 2³² − 2²⁰ keys on.
pub fn sort<K: Number>(queue: &Queue, keys: &mut Slice<K>) -> Result<()> {
    check_len("sort", keys.len())?;
    radix_sort(queue, keys, &mut queue.scratch(0)?, Direction::Ascending)
}

/// Like [`sort`], in descending order.
pub fn sort_descending<K: Number>(queue: &Queue, keys: &mut Slice<K>) -> Result<()> {
    check_len("sort_descending", keys.len())?;
    radix_sort(queue, keys, &mut queue.scratch(0)?, Direction::Descending)
}

/// Like [`sort`], and each value moves with its key. Those of equal keys stay in their order.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let (mut keys, mut values) = (gpu.upload(&[2, 1, 2])?, gpu.upload(&[[1_u8; 3], [2; 3], [3; 3]])?);
/// clasp_algorithms::sort_by_key(&gpu, &mut keys, &mut values)?;
/// assert_eq!(gpu.download(&values)?, [[2; 3], [1; 3], [3; 3]]);
/// # Ok::<(), clasp::Error>(())
/// ```
///
/// # Errors
/// Those of [`sort`], and [`Error::LengthMismatch`] if the lengths differ.
pub fn sort_by_key<K: Number, V: Element>(
    queue: &Queue,
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
) -> Result<()> {
    sort_pairs("sort_by_key", queue, keys, values, Direction::Ascending)
}

/// Like [`sort_by_key`], in descending order. The values of equal keys still stay in their order.
pub fn sort_by_key_descending<K: Number, V: Element>(
    queue: &Queue,
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
) -> Result<()> {
    sort_pairs(
        "sort_by_key_descending",
        queue,
        keys,
        values,
        Direction::Descending,
    )
}

fn check_len(operation: &'static str, len: usize) -> Result<()> {
    if len <= MOST_KEYS {
        return Ok(());
    }
    let reason = format!("it takes at most {MOST_KEYS} keys, but was given {len}. Split the data");
    Err(Error::invalid(operation, reason))
}

fn sort_pairs<K: Number, V: Element>(
    operation: &'static str,
    queue: &Queue,
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
    direction: Direction,
) -> Result<()> {
    Error::check_lengths(
        operation,
        ("`keys`", keys.len()),
        ("`values`", values.len()),
    )?;
    check_len(operation, keys.len())?;
    check_apart(operation, ("`keys`", keys), ("`values`", values))?;
    if size_of::<V>() >= 4 && word_size(values) == size_of::<V>() {
        return radix_sort(queue, keys, &mut values.cast_mut()?, direction);
    }
    // Values of other sizes move once, at the end.
    let (mut sources, unsorted) = (indices(queue, keys.len())?, queue.duplicate(values)?);
    radix_sort(queue, keys, &mut sources.cast_mut()?, direction)?;
    gather(queue, &unsorted, &sources, values)
}

/// `values` has 0, 4 or 8 bytes for each key.
fn radix_sort<K: Number>(
    queue: &Queue,
    keys: &mut Slice<K>,
    values: &mut Slice<u8>,
    direction: Direction,
) -> Result<()> {
    let len = keys.len();
    if len < 2 {
        return Ok(());
    }
    let value_size = values.len() / len;
    let tiling = tiling(queue, len, size_of::<K>(), value_size)?;
    let is_one_tile = tiling.group > 1 && len <= (tiling.group * tiling.run) as usize;
    let order = Order::of::<K>(direction);
    let is_float = matches!(K::KIND, Kind::Float(_));

    // All memory is there before the first key moves, so running out of it loses nothing.
    let mut table = queue.scratch(kernels::DIGITS as usize * tiling.groups)?;
    let (mut spare_keys, mut spare_values) = (queue.scratch(len)?, queue.scratch(values.len())?);
    let mut keys = keys.cast_mut::<K::Bits>()?;
    let (mut from, mut to) = ((&mut *keys, values), (&mut *spare_keys, &mut *spare_values));

    for shift in (0..8 * size_of::<K>() as u32).step_by(8) {
        let byte = |mask: K::Bits| u32::from((mask.to_bits() >> shift) as u8);
        let pass = kernels::Pass {
            len: len as u32,
            tiles: tiling.tiles_per_group,
            shift,
            flip: byte(order.flip),
            flip_negative: byte(order.flip_negative),
        };
        if !is_one_tile {
            kernels::Count {
                pass,
                keys: from.0,
                counts: &mut table,
                GROUP: tiling.group,
                RUN: tiling.run,
                VALUE_SIZE: value_size as u32,
                IS_FLOAT: is_float,
            }
            .launch(queue, tiling.grid())?;
            let (counts, mut starts) = table.in_place();
            exclusive_scan(queue, &counts, &mut starts)?;
        }
        kernels::Distribute {
            pass,
            padding: K::Bits::from_bits(order.bits(u64::MAX)),
            starts: &table,
            keys: from.0,
            sorted_keys: to.0,
            values: from.1,
            sorted_values: to.1,
            GROUP: tiling.group,
            RUN: tiling.run,
            VALUE_SIZE: value_size as u32,
            IS_FLOAT: is_float,
        }
        .launch(queue, tiling.grid())?;
        (from, to) = (to, from);
    }
    // Only keys of one byte take an odd number of passes.
    if size_of::<K>() == 1 {
        queue.copy(from.0, to.0)?;
        queue.copy(from.1, to.1)?;
    }
    Ok(())
}

fn tiling(queue: &Queue, len: usize, key_size: usize, value_size: usize) -> Result<Tiling> {
    let info = queue.device().info();
    Ok(match Layout::of(queue)? {
        Layout::Serial => {
            let (run, most_groups) = (1 << 14, 4 * info.compute_units as usize);
            Tiling::new(len, 1, run, len.div_ceil(run * most_groups))
        }
        Layout::Tiled | Layout::Chained => {
            let widest = key_size.max(value_size).max(4);
            // The tallies take 10 KiB, and the masks 8 more where there are no votes.
            let others = if info.supports("cl_nv_compiler_options") {
                10 << 10
            } else {
                18 << 10
            };
            let bytes = tile_bytes(queue, 32).min(info.local_memory as usize - others);
            Tiling::new(len, GROUP, bytes / (GROUP * widest), 1)
        }
    })
}
