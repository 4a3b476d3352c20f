//! The host's time in the loops that applications write, around kernels that do next to nothing.
//!
//! The C API gets the same grids and sets only the arguments that change.

use std::mem::swap;
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use clasp::{Grid, Queue, kernel, ocl};

use super::c_api::CApi;
use super::overhead::timed;
use crate::harness::{Bench, Comparison};

#[kernel(path = "bench/launch/loops.cl")]
mod k {}

const LAUNCHES: usize = 990;
const ROUNDS: usize = 51;
const GROUP: usize = 32;
const LEN: usize = 1024;

pub fn run(bench: &mut Bench) -> Result<()> {
    let gpu = &Queue::new()?;
    let api = &CApi::new(gpu, include_str!("loops.cl"))?;
    let mut loops = Loops { bench, gpu, api };
    loops.swapped()?;
    loops.shrinking()?;
    loops.bitonic()?;
    loops.new_sizes()?;
    loops.guarded()
}

struct Loops<'a> {
    bench: &'a mut Bench,
    gpu: &'a Queue,
    api: &'a CApi,
}

impl Loops<'_> {
    /// Each closure makes the launch of one number.
    fn compare(
        &mut self,
        name: &str,
        mut ours: impl FnMut(usize) -> clasp::Result<()>,
        mut theirs: impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let (gpu, queue) = (self.gpu, self.gpu.as_raw());
        self.bench.run(
            Comparison::new(format!("Loop: {name}"))
                .batch(LAUNCHES)
                .rounds(ROUNDS)
                .self_timed(
                    "clasp",
                    timed(gpu, queue, || Ok((0..LAUNCHES).try_for_each(&mut ours)?)),
                )
                .self_timed(
                    "C API",
                    timed(gpu, queue, || (0..LAUNCHES).try_for_each(&mut theirs)),
                ),
        )
    }

    fn swapped(&mut self) -> Result<()> {
        let (gpu, n, kernel) = (self.gpu, LEN as i32, self.api.kernel("step_forward")?);
        let (mut now, mut next) = (gpu.zeros(LEN)?, gpu.zeros(LEN)?);
        let (grid, mut raw) = (Grid::new(LEN).local(GROUP), [now.as_raw(), next.as_raw()]);
        // SAFETY: it is an `int`.
        unsafe { kernel.set(0, n) }?;
        let ours = |_| {
            swap(&mut now, &mut next);
            k::StepForward {
                n,
                now: &now,
                next: &mut next,
            }
            .launch(gpu, grid)
        };
        self.compare("two buffers swapped", ours, |_| {
            raw.reverse();
            // SAFETY: these are its pointers, and have `n` elements.
            unsafe {
                kernel
                    .set_buffers(1, &raw)
                    .and_then(|()| kernel.enqueue([LEN], Some([GROUP])))
            }
        })
    }

    fn shrinking(&mut self) -> Result<()> {
        let (gpu, n, kernel) = (self.gpu, LEN as i32, self.api.kernel("eliminate")?);
        let (row, mut rest) = (&gpu.zeros(LEN)?, gpu.zeros(LEN)?);
        // SAFETY: these are its parameters, and they outlive the comparison.
        unsafe {
            kernel
                .set(0, n)
                .and_then(|()| kernel.set_buffers(2, &[row.as_raw(), rest.as_raw()]))
        }?;
        let ours = |pivot: usize| {
            let (grid, pivot) = (Grid::new(LEN - 1 - pivot).local(GROUP), pivot as i32);
            k::Eliminate {
                n,
                pivot,
                row,
                rest: &mut rest,
            }
            .launch(gpu, grid)
        };
        self.compare("a grid that shrinks", ours, |pivot| {
            let items = (LEN - 1 - pivot).next_multiple_of(GROUP);
            // SAFETY: it is an `int` below `n`, and the kernel guards its end.
            unsafe {
                kernel
                    .set(1, pivot as i32)
                    .and_then(|()| kernel.enqueue([items], Some([GROUP])))
            }
        })
    }

    fn bitonic(&mut self) -> Result<()> {
        let (gpu, kernel) = (self.gpu, self.api.kernel("bitonic")?);
        let (mut keys, grid) = (gpu.zeros(LEN)?, Grid::new(LEN).local(GROUP));
        let passes = (1..=LEN.ilog2())
            .flat_map(|run| (0..run).rev().map(move |stride| (1 << stride, 1 << run)));
        let passes = Vec::from_iter(passes.cycle().take(LAUNCHES));
        // SAFETY: it is its pointer, and outlives the comparison.
        unsafe { kernel.set(2, keys.as_raw()) }?;
        let ours = |pass: usize| {
            let (stride, run) = passes[pass];
            k::Bitonic {
                stride,
                run,
                keys: &mut keys,
            }
            .launch(gpu, grid)
        };
        self.compare("bitonic passes", ours, |pass| {
            let (stride, run): (i32, i32) = passes[pass];
            // SAFETY: these are its scalars, and a stride is less than the length.
            unsafe {
                if run == 2 * stride {
                    kernel.set(1, run)?;
                }
                kernel.set(0, stride)?;
                kernel.enqueue([LEN], Some([GROUP]))
            }
        })
    }

    fn new_sizes(&mut self) -> Result<()> {
        let (gpu, kernel) = (self.gpu, self.api.kernel("scale_rows")?);
        let (x, mut y) = (&gpu.zeros(64 * 64)?, gpu.zeros(64 * 64)?);
        let sizes = |launch: usize| [8 + launch * 7 % 53, 8 + launch * 5 % 47];
        // SAFETY: these are its pointers, and they outlive the comparison.
        unsafe { kernel.set_buffers(2, &[x.as_raw(), y.as_raw()]) }?;
        let ours = |launch| {
            let (grid, [width, height]) =
                (Grid::new(sizes(launch)), sizes(launch).map(|it| it as i32));
            k::ScaleRows {
                width,
                height,
                x,
                y: &mut y,
            }
            .launch(gpu, grid.local([8, 8]))
        };
        self.compare("new sizes at every launch", ours, |launch| {
            let [width, height] = sizes(launch);
            // SAFETY: these are its scalars, and the buffers have room for the largest.
            unsafe {
                kernel.set(0, width as i32)?;
                kernel.set(1, height as i32)?;
                kernel.enqueue(
                    [width, height].map(|it| it.next_multiple_of(8)),
                    Some([8, 8]),
                )
            }
        })
    }

    fn guarded(&mut self) -> Result<()> {
        let (gpu, kernel) = (self.gpu, self.api.kernel("relax")?);
        let (at, x) = (&gpu.zeros(LEN)?, &gpu.zeros(LEN)?);
        let (mut y, mut changed) = (gpu.zeros(LEN)?, gpu.zeros(1)?);
        let (grid, flag) = (Grid::new(LEN).local(GROUP), changed.as_raw());
        // SAFETY: these are its parameters, and they outlive the comparisons.
        unsafe { kernel.set_buffers(0, &[at.as_raw(), x.as_raw(), y.as_raw(), flag]) }?;
        // SAFETY: each buffer has an element for each item, and the indices are zero.
        let theirs = |_| unsafe { kernel.enqueue([LEN], Some([GROUP])) };

        let mut relax = k::Relax {
            at,
            x,
            y: &mut y,
            changed: &mut changed,
        };
        ensure!(!relax.verdict(gpu, grid)?.is_proved(), "`relax` is proved");
        // Fewer commands that may fault are let into a queue than a batch has, so none is held back.
        let mut ours = || {
            (0..LAUNCHES)
                .try_for_each(|_| relax.launch(gpu, grid))
                .and_then(|()| gpu.finish())
        };
        let comparison = |name| Comparison::new(format!("Loop: {name}")).batch(LAUNCHES);
        self.bench.run(
            comparison("a guarded kernel, repeated")
                .rounds(ROUNDS)
                .time("clasp", || Ok(ours()?))
                .time("C API", || {
                    (0..LAUNCHES)
                        .try_for_each(theirs)
                        .and_then(|()| kernel.finish())
                }),
        )?;

        let mut ours = |_| {
            k::Relax {
                at,
                x,
                y: &mut y,
                changed: &mut changed,
            }
            .launch(gpu, grid)?;
            gpu.read(&changed, &mut [0])
        };
        let theirs = |launch| {
            theirs(launch)?;
            let mut value = 0_i32;
            let (queue, to) = (gpu.as_raw(), &raw mut value);
            // SAFETY: both sides have four bytes, and the call blocks.
            let status = unsafe {
                ocl::ffi::clEnqueueReadBuffer(
                    queue,
                    flag,
                    1,
                    0,
                    4,
                    to.cast(),
                    0,
                    null_mut(),
                    null_mut(),
                )
            };
            ensure!(status == 0, "clEnqueueReadBuffer failed with {status}");
            Ok(())
        };
        self.bench.run(
            comparison("a guarded kernel, then a read of one flag")
                .time("clasp", || Ok((0..LAUNCHES).try_for_each(&mut ours)?))
                .time("C API", || (0..LAUNCHES).try_for_each(theirs)),
        )
    }
}
