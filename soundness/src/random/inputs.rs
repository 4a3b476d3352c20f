//! The scalars, data, views and grid of one launch of a random kernel.

use anyhow::Result;
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::Kernel;
use crate::as_written::Driver;
use crate::launch::{Argument, Items};

/// The buffer parameters, all taken as `int`s. The first two hold the kernel's results.
pub const BUFFERS: [&str; 5] = ["out", "items", "in", "table", "sink"];
pub const OUT: usize = 0;
pub const ITEMS: usize = 1;
pub const IN: usize = 2;
pub const TABLE: usize = 3;
/// Where undefined values may go. It always has 16 elements, and is aligned for any vector.
pub const SINK: usize = 4;
/// The position of the length of the local memory among [`Inputs::lengths`].
pub const SCRATCH: usize = BUFFERS.len();
/// No buffer has more elements.
pub const LONGEST: usize = 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inputs {
    /// In elements, of each buffer and then of the local memory.
    pub lengths: [usize; BUFFERS.len() + 1],
    /// Where each view starts in its allocation.
    pub starts: [usize; BUFFERS.len()],
    /// Whether `in` is the same view as `out`.
    pub is_in_place: bool,
    /// `n`, `m` and `k`, which may bound loops.
    small: [i32; 3],
    big: i32,
    bits: u32,
    wide: i64,
    real: f32,
    data_seed: u64,
    pub items: Items,
}

impl Inputs {
    pub fn new(kernel: &Kernel, rng: &mut Rng) -> Self {
        let step = [0, 1, 4, 4, 4][rng.usize(..5)];
        let mut lengths = [LONGEST; BUFFERS.len() + 1];
        let mut starts = [(); BUFFERS.len()].map(|()| step * rng.usize(..4));
        (lengths[SINK], starts[SINK]) = (16, 16 * step);
        Inputs {
            lengths,
            starts,
            is_in_place: rng.u8(..10) == 0,
            small: [(); 3].map(|()| small(rng)),
            big: extreme(rng) as i32,
            bits: extreme(rng) as u32,
            wide: extreme(rng),
            real: rng.f32() * 5.0 - 0.5,
            data_seed: rng.u64(..),
            items: items(kernel, rng),
        }
    }

    /// Changes one thing a little, which is where stale reasoning about an earlier launch shows.
    pub fn nudge(&mut self, kernel: &Kernel, rng: &mut Rng) {
        let by = if rng.bool() { 1 } else { -1 };
        match rng.u8(..12) {
            0..4 => self.small[rng.usize(..3)] += by,
            4 => self.big = self.big.wrapping_add(by),
            5 => self.bits = self.bits.wrapping_add_signed(by),
            6 => (self.big, self.wide) = (extreme(rng) as i32, extreme(rng)),
            7 => self.items = items(kernel, rng),
            8 => self.items.global[0] += self.items.local.as_ref().map_or(1, |local| local[0]),
            9 => self.starts[rng.usize(..SINK)] += 1,
            10 => self.is_in_place ^= true,
            _ if by < 0 => self.real += 1.0,
            _ => self.data_seed += 1,
        }
    }

    /// The by-value parameters, with their bytes.
    pub fn scalars(&self) -> [(&'static str, Vec<u8>); 9] {
        let second = self.items.offset.as_ref().map_or(0, |offset| offset[0]) as u64 + 1;
        let [n, m, k] = self.small.map(|value| value.to_ne_bytes().to_vec());
        let given = [&k[..], &m].concat();
        [
            ("n", n),
            ("m", m),
            ("k", k),
            ("big", self.big.to_ne_bytes().into()),
            ("bits", self.bits.to_ne_bytes().into()),
            ("wide", self.wide.to_ne_bytes().into()),
            ("real", self.real.to_ne_bytes().into()),
            ("second", second.to_ne_bytes().into()),
            ("given", given),
        ]
    }

    /// The length of a buffer's view in `int`s, of which an `Item` has five.
    pub fn ints(&self, buffer: usize) -> usize {
        self.lengths[buffer] * if buffer == ITEMS { 5 } else { 1 }
    }

    /// Whether the views are not aligned as the buffers of a launch as written are, and that matters.
    pub fn is_skewed(&self, kernel: &Kernel) -> bool {
        kernel.casts_to_vectors && self.starts.iter().any(|start| start % 4 != 0)
    }

    /// What a buffer holds at first: mostly values that would do as an index.
    pub fn data(&self, buffer: usize) -> Vec<i32> {
        let mut rng = Rng::with_seed(self.data_seed.wrapping_add(buffer as u64));
        let is_tame = rng.u8(..4) != 0;
        let values = (0..self.ints(buffer)).map(|_| match rng.u8(..8) {
            0 if !is_tame => extreme(&mut rng) as i32,
            _ => rng.i32(0..8),
        });
        values.collect()
    }

    /// Runs the launch through the C API, and gives what `out` and `items` then hold.
    pub fn run_as_written(
        &self,
        kernel: &Kernel,
        driver: &Driver,
        program: &ocl::Program,
    ) -> Result<[Vec<i32>; 2]> {
        let mut arguments = self.arguments(kernel);
        driver.run(
            program,
            "random",
            &mut arguments,
            &self.items_as_written(kernel),
        )?;
        Ok([OUT, ITEMS].map(|buffer| arguments[buffer].words().map(u32::cast_signed).collect()))
    }

    /// The arguments for the C API, in the order of the parameters.
    fn arguments(&self, kernel: &Kernel) -> Vec<Argument> {
        let buffers = (0..BUFFERS.len()).map(|buffer| match buffer {
            IN if self.is_in_place => Argument::Alias(OUT),
            _ => Argument::Buffer(bytes(&self.data(buffer))),
        });
        let scalars = self.scalars().map(|(_, bytes)| Argument::Value(bytes));
        let scratch = kernel
            .has_groups
            .then(|| Argument::Local(4 * self.lengths[SCRATCH]));
        buffers.chain(scalars).chain(scratch).collect()
    }

    /// The same work-items, for the C API under Oclgrind.
    fn items_as_written(&self, kernel: &Kernel) -> Items {
        let mut items = self.items.in_three_dimensions();
        // The C API does not pad, and groups of one run in the same order as the padded ones.
        if !kernel.has_groups {
            items.local = Some(vec![1; 3]);
        }
        // Oclgrind derives an earlier access's group from its linear id, wrongly for an offset or a
        // second axis, and drops the race if that gives the current group. An offset along the
        // axis that no kernel reads puts each id beyond all groups.
        items.offset.get_or_insert(vec![0; 3])[2] = 1 << 20;
        items
    }
}

fn bytes(values: &[i32]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_ne_bytes())
        .collect()
}

fn small(rng: &mut Rng) -> i32 {
    if rng.u8(..8) == 0 {
        rng.i32(-2..=0)
    } else {
        rng.i32(1..=9)
    }
}

/// A value near an edge of some integer type, zero among them.
fn extreme(rng: &mut Rng) -> i64 {
    let edge = match rng.u8(..3) {
        0 => 0,
        _ => 1i64 << [7, 8, 15, 16, 30, 31, 31, 31, 32, 32, 63][rng.usize(..11)],
    };
    let edge = if rng.u8(..4) == 0 {
        edge.wrapping_neg()
    } else {
        edge
    };
    edge.wrapping_add(rng.i64(-3..=5))
}

/// All launches of a kernel share the size of a group, since PoCL builds anew for each.
fn items(kernel: &Kernel, rng: &mut Rng) -> Items {
    let [width, height] = kernel.group;
    let (mut global, mut local) = (vec![rng.usize(1..=width.max(10) + 2)], vec![width]);
    if kernel.has_groups {
        global[0] = width * rng.usize(1..=if width > 8 { 1 } else { 2 });
    }
    if kernel.is_planar {
        local.push(height);
        global.push(height * rng.usize(1..=2));
    }
    let mut offset: Vec<usize> = global.iter().map(|_| rng.usize(..4)).collect();
    if kernel.is_far {
        let edge: u64 = 1 << [16, 16, 20, 31, 31, 32, 40, 63][rng.usize(..8)];
        offset[0] = (edge - 8 + rng.u64(..16)) as usize;
    }
    Items {
        offset: (kernel.is_far || kernel.has_offsets && rng.bool()).then_some(offset),
        local: (kernel.has_groups || kernel.is_planar || width > 1).then_some(local),
        global,
    }
}
