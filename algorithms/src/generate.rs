//! Filling a slice with a sequence, or with random numbers.

use clasp::{Queue, Result, Slice, kernel};

use crate::number::{Kind, Number, Representation};
use crate::summands;

#[kernel {
    // `1u` keeps two `ushort`s from being multiplied as `int`s, which may overflow.
    kernel void count(T first, T step, global T *y) {
        y[get_global_id(0)] = first + 1u * (T)get_global_id(0) * step;
    }

    // Each work-item makes 128 bits. An element is the top `bits` of its 32 or 64, times `scale`.
    kernel void draw(ulong len, ulong seed, uint bits, T scale, global T *y) {
        ulong block = get_global_id(0);
        uint4 drawn = philox((uint4)(block, block >> 32, 0, 0), (uint2)(seed, seed >> 32));
        uint words[4] = {drawn.x, drawn.y, drawn.z, drawn.w};
        const uint width = sizeof(T) == 8 ? 2 : 1;
        for (uint j = 0; j < 4 / width; j++) {
            ulong i = block * (4 / width) + j, word = upsample(words[j * width + width - 1], words[j * width]);
            if (i < len) y[i] = (T)(word >> (64 - bits)) * scale;
        }
    }
}]
#[kernel(generic(T = [u8, u16, u32, u64, f32, f64]), import(crate::library::philox))]
pub mod kernels {}

/// Sets `y[i]` to `first + i * step`. Integers wrap.
///
/// ```
/// let gpu = clasp::Queue::new()?;
/// let mut y = gpu.scratch(4)?;
/// clasp_algorithms::iota(&gpu, &mut y, 10, -3)?;
/// assert_eq!(gpu.download(&y)?, [10, 7, 4, 1]);
/// # Ok::<(), clasp::Error>(())
/// ```
pub fn iota<T: Number>(queue: &Queue, y: &mut Slice<T>, first: T, step: T) -> Result<()> {
    let (first, step, len) = (summands::of(first), summands::of(step), y.len());
    summands::writing(queue, y, |y| {
        kernels::Count { first, step, y }.launch(queue, len)
    })
}

/// Fills `y` with uniform random numbers: integers over their whole range, and floats from 0 up to,
/// but not including, 1.
///
/// An element depends only on its type, its index and `seed`, so every device gives the same. The
/// generator is [Philox](crate::library::philox), which is not for secrets.
pub fn random<T: Number>(queue: &Queue, y: &mut Slice<T>, seed: u64) -> Result<()> {
    let (bits, scale) = match T::KIND {
        Kind::Float(fraction) => {
            let scale = 0.5_f64.powi(fraction as i32 + 1);
            let is_double = size_of::<T>() == 8;
            (
                fraction + 1,
                if is_double {
                    scale.to_bits()
                } else {
                    (scale as f32).to_bits().into()
                },
            )
        }
        _ => (8 * size_of::<T>() as u32, 1),
    };
    let (len, scale) = (y.len() as u64, T::Summand::from_bits(scale));
    let blocks = y.len().div_ceil(16 / size_of::<T>().max(4));
    summands::writing(queue, y, |y| {
        kernels::Draw {
            len,
            seed,
            bits,
            scale,
            y,
        }
        .launch(queue, blocks)
    })
}
