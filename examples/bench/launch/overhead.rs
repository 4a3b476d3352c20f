//! The time of one launch of a kernel that does next to nothing.
//!
//! The peers set only the arguments that change, where their interface allows that.

use std::array;
use std::ffi::c_void;
use std::time::Duration;

use anyhow::{Result, ensure};
use clasp::{DeviceKind, Grid, Queue, kernel, ocl};

use super::c_api::{CApi, time_launches};
use crate::harness::{Bench, Comparison};

const SOURCE: &str = include_str!("overhead.cl");

#[kernel(path = "bench/launch/overhead.cl", name = "five")]
struct Five;

#[kernel(path = "bench/launch/overhead.cl", name = "thirty")]
struct Thirty;

const LAUNCHES: usize = 1000;
/// Enough to tell a hundredth.
const ROUNDS: usize = 101;
const ITEMS: usize = 64;
/// Room for a shift or an offset that is new at each launch of a batch.
const LEN: usize = ITEMS + LAUNCHES;

/// The scalar that changes from one launch to the next.
#[derive(Clone, Copy, PartialEq)]
enum Changing {
    Factor,
    Shift,
}

impl Changing {
    fn scalars(self, launch: usize) -> (i32, f32) {
        match self {
            Self::Factor => (0, launch as f32),
            Self::Shift => (launch as i32, 2.0),
        }
    }
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let gpu = Queue::new()?;
    let api = CApi::new(&gpu, SOURCE)?;
    five(bench, &gpu, &api, Changing::Factor, "one scalar changing")?;
    five(
        bench,
        &gpu,
        &api,
        Changing::Shift,
        "a scalar in the index changing",
    )?;
    thirty(bench, &gpu, &api)
}

/// A contender that makes its launches on `queue`, which must outlive it.
pub fn timed(
    gpu: &Queue,
    queue: *mut c_void,
    mut enqueue: impl FnMut() -> Result<()>,
) -> impl FnMut() -> Result<Duration> {
    let holds_back = gpu.device().info().kind == DeviceKind::Cpu;
    move || {
        // SAFETY: each caller passes a queue that it borrows, or that `enqueue` owns.
        let mut batch = || unsafe { time_launches(queue, holds_back, &mut enqueue) };
        // The first batch pays for the previous contender: its context, and the heap that it left.
        batch()?;
        batch()
    }
}

fn five(bench: &mut Bench, gpu: &Queue, api: &CApi, changing: Changing, what: &str) -> Result<()> {
    let ramp: Vec<f32> = (0..LEN).map(|i| i as f32).collect();
    let (x, y, mut z) = (gpu.upload(&ramp)?, gpu.zeros(ITEMS)?, gpu.zeros(ITEMS)?);
    let buffers = [x.as_raw(), y.as_raw(), z.as_raw()];
    let grid = Grid::new(ITEMS).local(ITEMS);
    let scalars = || (0..LAUNCHES).map(|launch| changing.scalars(launch));

    let (shift, a) = changing.scalars(LAUNCHES - 1);
    let mut last = Five {
        shift,
        a,
        x: &x,
        y: &y,
        z: &mut z,
    };
    ensure!(last.verdict(gpu, grid)?.is_proved(), "`five` is not proved");
    last.launch(gpu, grid)?;
    ensure!(
        gpu.download(&z)?[1] == a * (1 + shift) as f32,
        "`five` gave a wrong result"
    );

    let (kernel, peer) = (api.kernel("five")?, api.queue.as_ptr());
    let c_api = || {
        for (launch, (shift, a)) in scalars().enumerate() {
            let sets_all = launch == 0;
            // SAFETY: these are the parameters of `five`, and `x` has room for every shift.
            unsafe {
                if sets_all || changing == Changing::Shift {
                    kernel.set(0, shift)?;
                }
                if sets_all || changing == Changing::Factor {
                    kernel.set(1, a)?;
                }
                if sets_all {
                    kernel.set_buffers(2, &buffers)?;
                }
                kernel.enqueue([ITEMS], Some([ITEMS]))?;
            }
        }
        Ok(())
    };
    bench.run(
        Comparison::new(format!("Launch, 5 arguments, {what}"))
            .batch(LAUNCHES)
            .rounds(ROUNDS)
            .self_timed(
                "clasp",
                timed(gpu, gpu.as_raw(), || {
                    for (shift, a) in scalars() {
                        Five {
                            shift,
                            a,
                            x: &x,
                            y: &y,
                            z: &mut z,
                        }
                        .launch(gpu, grid)?;
                    }
                    Ok(())
                }),
            )
            .self_timed("C API", timed(gpu, peer, c_api))
            .self_timed(
                "ocl, set_arg",
                timed(gpu, peer, with_ocl(api, changing, false)?),
            )
            .self_timed(
                "ocl, builder",
                timed(gpu, peer, with_ocl(api, changing, true)?),
            )
            .self_timed("opencl3", with_opencl3(gpu, api, changing)?),
    )
}

fn with_ocl(api: &CApi, changing: Changing, rebuilds: bool) -> Result<impl FnMut() -> Result<()>> {
    let buffer = || {
        ocl::Buffer::builder()
            .queue(api.queue.clone())
            .len(LEN)
            .fill_val(0.0_f32)
            .build()
    };
    let (x, y, z) = (buffer()?, buffer()?, buffer()?);
    let build = move |(shift, a): (i32, f32)| {
        let mut builder = ocl::Kernel::builder();
        builder
            .program(&api.program)
            .name("five")
            .queue(api.queue.clone());
        builder.global_work_size(ITEMS).local_work_size(ITEMS);
        builder.arg(shift).arg(a).arg(&x).arg(&y).arg(&z).build()
    };
    let mut kernel = build(changing.scalars(0))?;
    Ok(move || {
        for (shift, a) in (0..LAUNCHES).map(|launch| changing.scalars(launch)) {
            match changing {
                _ if rebuilds => kernel = build((shift, a))?,
                Changing::Shift => kernel.set_arg(0, shift)?,
                Changing::Factor => kernel.set_arg(1, a)?,
            }
            // SAFETY: `x` has room for every shift.
            unsafe { kernel.enq() }?;
        }
        Ok(())
    })
}

/// Its `ExecuteKernel` sets every argument, and makes an event.
fn with_opencl3(
    gpu: &Queue,
    api: &CApi,
    changing: Changing,
) -> Result<impl FnMut() -> Result<Duration>> {
    use opencl3::kernel::{ExecuteKernel, Kernel};
    use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
    use opencl3::{
        command_queue::CommandQueue, context::Context, device::Device, program::Program,
    };

    let context = Context::from_device(&Device::new(api.queue.device().as_raw()))?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program =
        Program::create_and_build_from_source(&context, SOURCE, "").map_err(anyhow::Error::msg)?;
    let (kernel, mut zeros) = (Kernel::create(&program, "five")?, [0.0_f32; LEN]);
    // SAFETY: `zeros` has this many elements.
    let mut buffer = || unsafe {
        Buffer::<f32>::create(
            &context,
            CL_MEM_COPY_HOST_PTR,
            LEN,
            zeros.as_mut_ptr().cast(),
        )
    };
    let (x, y, z) = (buffer()?, buffer()?, buffer()?);
    Ok(timed(gpu, queue.get(), move || {
        for (shift, a) in (0..LAUNCHES).map(|launch| changing.scalars(launch)) {
            let mut launch = ExecuteKernel::new(&kernel);
            launch
                .set_global_work_size(ITEMS)
                .set_local_work_size(ITEMS);
            // SAFETY: these are the parameters of `five`, and `x` has room for every shift.
            unsafe {
                launch
                    .set_arg(&shift)
                    .set_arg(&a)
                    .set_arg(&x)
                    .set_arg(&y)
                    .set_arg(&z);
                launch.enqueue_nd_range(&queue)?;
            }
        }
        Ok(())
    }))
}

/// Launches `thirty` with the views in `$inputs` as these fields.
macro_rules! launch_thirty {
    ($gpu:expr, $grid:expr, $sum:expr, $inputs:expr, $($field:ident)+) => {{
        let [$($field),+] = $inputs;
        Thirty { $($field: &$field?,)+ sum: $sum }.launch($gpu, $grid)
    }};
}

fn thirty(bench: &mut Bench, gpu: &Queue, api: &CApi) -> Result<()> {
    const INPUTS: usize = 29;
    let (arena, mut sums) = (gpu.upload(&[1.0_f32; LEN + INPUTS])?, gpu.zeros(LEN)?);
    let grid = Grid::new(ITEMS).local(ITEMS);
    let kernel = api.kernel("thirty_with_offsets")?;
    // SAFETY: its first thirty parameters are pointers, and the buffers outlive the comparison.
    unsafe {
        kernel.set_buffers(0, &[arena.as_raw(); INPUTS])?;
        kernel.set(INPUTS as u32, sums.as_raw())?;
    }
    gpu.finish()?;

    bench.run(
        Comparison::new("Launch, 30 views, every offset changing")
            .batch(LAUNCHES)
            .rounds(ROUNDS)
            .self_timed("clasp", timed(gpu, gpu.as_raw(), || {
                for at in 0..LAUNCHES {
                    let inputs: [_; INPUTS] = array::from_fn(|input| arena.slice(at + input..at + input + ITEMS));
                    launch_thirty!(
                        gpu, grid, &mut sums.slice_mut(at..at + ITEMS)?, inputs,
                        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8
                    )?;
                }
                Ok(()) }))
            .self_timed("C API", timed(gpu, api.queue.as_ptr(), || {
                for at in 0..LAUNCHES {
                    let offsets = (at..at + INPUTS).chain([at]);
                    // SAFETY: its other parameters are `ulong`s, and the buffers have room for these.
                    unsafe {
                        (30..).zip(offsets).try_for_each(|(index, at)| kernel.set(index, at as u64))?;
                        kernel.enqueue([ITEMS], Some([ITEMS]))?;
                    }
                }
                Ok(()) })), )?;
    ensure!(
        gpu.download(&sums)?[..LEN - 1] == [INPUTS as f32; LEN - 1],
        "`thirty` gave a wrong result"
    );
    Ok(())
}
