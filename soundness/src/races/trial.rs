//! One launch of a random kernel.

use anyhow::{Result, ensure};
use clasp::{Error, Program, Queue, Violation, ViolationKind};
use fastrand::Rng;

use super::generate::LENGTH;
use crate::launch::{Argument, Items};

const TRIALS_PER_KERNEL: usize = 12;

const GROUPS: [[usize; 2]; 8] = [
    [8, 1],
    [8, 1],
    [4, 1],
    [6, 1],
    [2, 2],
    [4, 2],
    [1, 1],
    [16, 1],
];
const GROUP_COUNTS: [[usize; 2]; 5] = [[1, 1], [1, 1], [2, 1], [3, 1], [1, 4]];

/// What clasp says of a launch before it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Forecast {
    Absent,
    Open,
    Refused,
}

#[derive(Debug)]
pub struct Trial {
    pub items: Items,
    scalars: [i32; 3],
    /// Whether `z` is `y`.
    is_aliased: bool,
    data_seed: u64,
}

impl Trial {
    /// Those of the kernel with this seed. PoCL compiles anew for each local size, so they have one.
    pub fn all(seed: u64) -> impl Iterator<Item = Self> {
        let mut rng = Rng::with_seed(!seed);
        let local = GROUPS[rng.usize(..GROUPS.len())];
        (0..TRIALS_PER_KERNEL).map(move |_| {
            let mut counts = GROUP_COUNTS[rng.usize(..GROUP_COUNTS.len())];
            // Oclgrind mistakes groups for each other unless they lie in one line, and the linear
            // ids of each are consecutive.
            if local[1] > 1 {
                counts = [1, counts[0] * counts[1]];
            }
            Self {
                items: Items {
                    global: vec![local[0] * counts[0], local[1] * counts[1]],
                    local: Some(local.into()),
                    offset: None,
                },
                scalars: [rng.i32(0..6), 1 << rng.u8(..4), rng.i32(0..24)],
                is_aliased: rng.u8(..5) == 0,
                data_seed: rng.u64(..),
            }
        })
    }

    /// What `x`, `y`, `z` and `sums` hold.
    fn data(&self) -> [Vec<u8>; 4] {
        let mut rng = Rng::with_seed(self.data_seed);
        [64, LENGTH, LENGTH, 64].map(|words| (0..4 * words).map(|_| rng.u8(..)).collect())
    }

    pub fn arguments(&self) -> Vec<Argument> {
        let mut arguments = Vec::from(self.data().map(Argument::Buffer));
        if self.is_aliased {
            arguments[2] = Argument::Alias(1);
        }
        arguments.extend((self.scalars).map(|it| Argument::Value(it.to_ne_bytes().into())));
        arguments
    }

    /// Runs it on a sanitized queue, and gives the races that `launch` and the run have found.
    pub fn run(
        &self,
        queue: &Queue,
        program: &Program,
    ) -> Result<(Forecast, [Option<Violation>; 2])> {
        let [x, y, z, sums] = self.data().map(|bytes| queue.upload(&bytes));
        let (x, mut y, mut z, mut sums) = (x?, y?, z?, sums?);
        let [mut y, mut same] = y.alias_mut();
        let z = if self.is_aliased { &mut *same } else { &mut *z };
        let mut call = (program.kernel("races")?.untyped_arg("x", &x))
            .untyped_arg("y", &mut *y)
            .untyped_arg("z", z)
            .untyped_arg("sums", &mut sums);
        for (name, value) in ["a", "b", "n"].into_iter().zip(self.scalars) {
            call = call.arg(name, value);
        }
        let grid = self.items.grid();
        let refusal = race(call.verdict(queue, grid))?;
        let is_absent = call.races(queue, grid)?.is_absent();
        ensure!(
            refusal.is_none() || !is_absent,
            "a sure race was proved absent"
        );
        let forecast = match refusal {
            Some(_) => Forecast::Refused,
            None if is_absent => Forecast::Absent,
            None => Forecast::Open,
        };
        // SAFETY: the sanitizer guards every access of an unchecked launch, and does not refuse it.
        unsafe { call.launch_unchecked(queue, grid) }?;
        Ok((forecast, [refusal, race(queue.finish())?]))
    }
}

/// The race that `result` reports. Any other error is passed on.
fn race<T>(result: clasp::Result<T>) -> clasp::Result<Option<Violation>> {
    match result {
        Err(Error::Violation(race)) if race.kind() == ViolationKind::Race => Ok(Some(*race)),
        other => other.map(|_| None),
    }
}
