//! The time of kernels that are proved, guarded or padded, beside the same source run by the C API.

use std::cell::RefCell;
use std::ffi::c_void;

use anyhow::{Result, ensure};
use clasp::{Buffer, Grid, GridSize, Queue, Slice, Verdict, kernel};

use super::c_api::CApi;
use crate::harness::{Bench, Comparison};

#[kernel(path = "bench/launch/kernels.cl")]
mod safe {}

#[kernel(path = "bench/launch/hash.cl", define(SALT = 0))]
struct Hash;

#[kernel(path = "bench/launch/multiply.cl", define(SALT = 0))]
struct Multiply;

#[kernel(path = "bench/launch/fast_math.cl", options = "-cl-fast-relaxed-math")]
mod fast {}

/// Launches in a row, so that the wait at the end counts for little.
const BATCH: usize = 4;

/// The launcher's verdict, or its launch, with `$out` as its output.
macro_rules! launcher {
    ($gpu:ident, |$out:ident| $launcher:expr) => {
        &|$out, grid, runs| match runs {
            true => $launcher.launch($gpu, grid).map(|()| None),
            false => $launcher.verdict($gpu, grid).map(Some),
        }
    };
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let gpu = &Queue::new()?;
    let api = &CApi::new(gpu, include_str!("kernels.cl"))?;
    let (len, side) = (bench.size(1 << 26, 1 << 22), bench.size(8192, 1024));
    let x = &gpu.upload(&random(len, 16).map(|v| v as f32).collect::<Vec<_>>())?;
    let y = &gpu.duplicate(x)?;
    let mut pair = Pair { bench, gpu, api };

    let job = Job::new("Proved", "triad", [len], [256]).buffers(&[x.as_raw(), y.as_raw()]);
    pair.compare(job, launcher!(gpu, |z| safe::Triad { x, y, z }))?;

    let n = side as i32;
    let job = Job::new("Proved", "stencil", [side; 2], [32, 8])
        .scalar(n)
        .buffers(&[x.as_raw()]);
    pair.compare(job, launcher!(gpu, |y| safe::Stencil { n, x, y }))?;

    let n = n / 4;
    let job = Job::new("Proved", "matmul", [side / 4; 2], [32, 8])
        .scalar(n)
        .buffers(&[x.as_raw(), y.as_raw()]);
    pair.compare(job, launcher!(gpu, |c| safe::Matmul { n, a: x, b: y, c }))?;

    let job = Job::new("Proved", "tiled", [side / 4; 2], [16, 16])
        .scalar(n)
        .buffers(&[x.as_raw(), y.as_raw()]);
    pair.compare(job, launcher!(gpu, |c| safe::Tiled { n, a: x, b: y, c }))?;

    let job = Job::new("Proved", "share", [len / 4], [256]).buffers(&[x.as_raw()]);
    pair.compare(job, launcher!(gpu, |y| safe::Share { x, y }))?;

    let at = &gpu.upload(&random(len / 4, len).collect::<Vec<_>>())?;
    let job = Job::new("Guarded", "gather", [len / 4], [256]).buffers(&[at.as_raw(), x.as_raw()]);
    pair.compare(job, launcher!(gpu, |y| safe::Gather { at, x, y }))?;

    // From 0 to 30 entries a row, near the diagonal as in a mesh.
    let rows = len / 32;
    let mut starts = vec![0];
    starts.extend(random(rows, 31).scan(0, |end, count| {
        Some(*end + count).inspect(|new| *end = *new)
    }));
    let entries = starts[rows] as usize;
    let near = random(entries, 4096)
        .enumerate()
        .map(|(k, away)| (k / 15) as i32 + away);
    let (starts, columns) = (
        &gpu.upload(&starts)?,
        &gpu.upload(&near.collect::<Vec<_>>())?,
    );
    let job = Job::new("Guarded", "spmv", [rows], [256]).buffers(&[
        starts.as_raw(),
        columns.as_raw(),
        y.as_raw(),
        x.as_raw(),
    ]);
    let values = y;
    pair.compare(
        job,
        launcher!(gpu, |y| safe::Spmv {
            starts,
            columns,
            values,
            x,
            y
        }),
    )?;

    pair.prime_grid()?;

    let api = &CApi::with_flags(gpu, include_str!("fast_math.cl"), "-cl-fast-relaxed-math")?;
    let job = Job::new("Proved", "prices", [len / 16], [256]).buffers(&[x.as_raw()]);
    Pair { api, ..pair }.compare(job, launcher!(gpu, |y| fast::Prices { x, y }))
}

/// The same for two kernels whose helpers are called many times over.
pub fn run_large(bench: &mut Bench) -> Result<()> {
    let gpu = &Queue::new()?;
    let source = [include_str!("hash.cl"), include_str!("multiply.cl")].concat();
    let api = &CApi::new(gpu, &format!("#define SALT 0\n{source}"))?;
    let (items, passes) = (bench.size(1 << 18, 1 << 11), 8);
    let x = &gpu.upload(&random(2 * items, 1 << 30).collect::<Vec<_>>())?;
    let job = |name| {
        Job::new("Proved", name, [items], [256])
            .scalar(passes)
            .buffers(&[x.as_raw()])
    };
    let mut pair = Pair { bench, gpu, api };
    pair.compare(job("hash"), launcher!(gpu, |y| Hash { passes, x, y }))?;
    pair.compare(
        job("multiply"),
        launcher!(gpu, |y| Multiply { passes, x, y }),
    )
}

/// Seeded numbers below `limit`.
fn random(len: usize, limit: usize) -> impl Iterator<Item = i32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..len).map(move |_| random.usize(..limit) as i32)
}

/// A kernel whose parameters are perhaps an `int`, then inputs, and then one output per work-item.
struct Job<const N: usize> {
    verdict: &'static str,
    kernel: &'static str,
    global: [usize; N],
    local: [usize; N],
    scalar: Option<i32>,
    inputs: Vec<*mut c_void>,
}

impl<const N: usize> Job<N> {
    fn new(
        verdict: &'static str,
        kernel: &'static str,
        global: [usize; N],
        local: [usize; N],
    ) -> Self {
        let (scalar, inputs) = (None, Vec::new());
        Job {
            verdict,
            kernel,
            global,
            local,
            scalar,
            inputs,
        }
    }

    fn scalar(self, scalar: i32) -> Self {
        Job {
            scalar: Some(scalar),
            ..self
        }
    }

    fn buffers(self, inputs: &[*mut c_void]) -> Self {
        Job {
            inputs: inputs.to_vec(),
            ..self
        }
    }
}

/// Given an output and a grid: launches if told to, and else gives the verdict.
type Launcher<'a> = &'a dyn Fn(&mut Slice<f32>, Grid, bool) -> clasp::Result<Option<Verdict>>;

struct Pair<'a> {
    bench: &'a mut Bench,
    gpu: &'a Queue,
    api: &'a CApi,
}

impl Pair<'_> {
    fn compare<const N: usize>(&mut self, job: Job<N>, launcher: Launcher<'_>) -> Result<()>
    where
        [usize; N]: GridSize,
    {
        let (gpu, name) = (self.gpu, job.kernel);
        let (items, grid) = (
            job.global.iter().product(),
            Grid::new(job.global).local(job.local),
        );
        let mut out: Buffer<f32> = gpu.zeros(items)?;
        let is_proved = launcher(&mut out, grid, false)? == Some(Verdict::Proved);
        ensure!(
            is_proved == (job.verdict == "Proved"),
            "`{name}` has another verdict"
        );
        launcher(&mut out, grid, true)?;
        let ours = gpu.download(&out)?;
        gpu.fill(&mut out, 0.0)?;
        gpu.finish()?;

        let kernel = self.api.kernel(name)?;
        // SAFETY: the job lists the kernel's parameters, and clasp has just run it without a fault.
        let theirs = || unsafe {
            (0..BATCH).try_for_each(|_| kernel.enqueue(job.global, Some(job.local)))?;
            kernel.finish()
        };
        // SAFETY: as above.
        unsafe {
            job.scalar.map(|scalar| kernel.set(0, scalar)).transpose()?;
            kernel.set_buffers(
                job.scalar.is_some().into(),
                &[&job.inputs[..], &[out.as_raw()]].concat(),
            )?;
        }
        theirs()?;
        ensure!(
            // Fast math lets the two round differently.
            (ours.iter().zip(gpu.download(&out)?))
                .all(|(a, b)| *a == b || (a - b).abs() <= 1e-3 * b.abs().max(1.0)),
            "`{name}` differs from the C API's"
        );

        self.bench.run(
            Comparison::new(format!("{} kernel: {name}, {items} items", job.verdict))
                .batch(BATCH)
                .time("clasp", || {
                    (0..BATCH).try_for_each(|_| launcher(&mut out, grid, true).map(drop))?;
                    Ok(gpu.finish()?)
                })
                .time("C API", theirs),
        )
    }

    fn prime_grid(&mut self) -> Result<()> {
        const PRIME: usize = 16_777_259;
        let gpu = self.gpu;
        let (x, z) = (
            gpu.upload(&vec![1.0; PRIME])?,
            RefCell::new(gpu.zeros(PRIME)?),
        );
        let ours = |items: usize| {
            let mut z = z.borrow_mut();
            (0..BATCH).try_for_each(|_| {
                safe::Triad {
                    x: &x,
                    y: &x,
                    z: &mut z,
                }
                .launch(gpu, items)
            })?;
            Ok(gpu.finish()?)
        };
        ours(PRIME)?;
        ensure!(
            gpu.download(&z.borrow())? == vec![4.0; PRIME],
            "the prime grid missed items"
        );

        let kernel = self.api.kernel("triad")?;
        // SAFETY: these are its parameters, and they outlive the comparison.
        unsafe { kernel.set_buffers(0, &[x.as_raw(), x.as_raw(), z.borrow().as_raw()]) }?;
        let theirs = |items: usize| {
            // SAFETY: the buffers have an element for each item.
            (0..BATCH).try_for_each(|_| unsafe { kernel.enqueue([items], None) })?;
            kernel.finish()
        };
        self.bench.run(
            Comparison::new("Prime grid: triad, 16,777,259 items, no local size")
                .batch(BATCH)
                .time("clasp", || ours(PRIME))
                .time("clasp, 16,777,216 items", || ours(1 << 24))
                .time("C API", || theirs(PRIME))
                .time("C API, 16,777,216 items", || theirs(1 << 24)),
        )
    }
}
