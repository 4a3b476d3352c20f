//! Work on one buffer stays in order across queues and threads.

use std::sync::{Mutex, RwLock};
use std::thread;

use clasp::{Addressing, ChannelOrder, ChannelType, Filter, Image1dBuffer, Image2d, ImageFormat};
use clasp::{Buffer, Device, Queue, Result, Sampler, Slice, kernel};
use fastrand::Rng;

#[kernel {
    __kernel void mix(__global const uint *x, __global uint *y, uint rounds) {
        size_t i = get_global_id(0);
        uint value = y[i];
        for (uint round = 0; round < rounds; round++) value = value * 31 + x[i];
        y[i] = value;
    }

    __kernel void peek(read_only image1d_buffer_t line, read_only image2d_t plane, sampler_t sampler, __global uint *red) {
        red[0] = read_imageui(line, 3).x;
        red[1] = read_imageui(plane, sampler, (int2)(9, 9)).x;
    }

    __kernel void permute(__global const uint *x, __global const uint *from, __global uint *y) {
        size_t i = get_global_id(0);
        y[i] = x[from[i]];
    }
}]
mod kernels {}

fn mixed(x: u32, y: u32, rounds: u32) -> u32 {
    (0..rounds).fold(y, |value, _| value.wrapping_mul(31).wrapping_add(x))
}

/// Enough for a kernel to be still running when the host makes its next call.
fn slow_rounds(gpu: &Queue) -> u32 {
    match gpu.device().info().platform.as_str() {
        "Oclgrind" => 100,
        // Its loops stop after 65,535 rounds.
        "rusticl" => 60_000,
        _ => 2_000_000,
    }
}

#[test]
fn another_queue_waits_to_read_and_to_overwrite() -> Result<()> {
    let (one, other) = (Queue::new()?, Queue::new()?);
    let rounds = slow_rounds(&one);
    let (mut x, mut y) = (one.upload(&[1; 8])?, one.zeros(8)?);
    let mut expected = 0;
    // The first pass finds the buffers owned by one queue, the later ones shared.
    for pass in 1..4 {
        kernels::Mix {
            x: &x,
            y: &mut y,
            rounds,
        }
        .launch(&one, 8)?;
        expected = mixed(pass, expected, rounds);
        other.fill(&mut x, pass + 1)?;
        assert_eq!(other.download(&y)?, [expected; 8]);
    }
    Ok(())
}

#[test]
fn a_dropped_buffer_is_not_reused_under_a_running_kernel() -> Result<()> {
    let (one, other) = (Queue::new()?, Queue::new()?);
    let rounds = slow_rounds(&one);
    let (x, mut y) = (one.upload(&[3; 11])?, one.zeros(11)?);
    for _ in 0..2 {
        kernels::Mix {
            x: &x,
            y: &mut y,
            rounds,
        }
        .launch(&one, 11)?;
    }
    drop(x);
    let _same_size = other.upload(&[9_u32; 11])?;
    assert_eq!(one.download(&y)?, [mixed(3, 0, 2 * rounds); 11]);
    Ok(())
}

#[test]
fn row_08_handles_may_be_dropped_with_work_in_flight() -> Result<()> {
    let device = Device::best()?;
    let gpu = Queue::on(&device)?;
    drop(device);
    let rounds = slow_rounds(&gpu);
    let (x, mut y) = (gpu.upload(&[5; 8])?, gpu.zeros(8)?);
    kernels::Mix {
        x: &x,
        y: &mut y,
        rounds,
    }
    .launch(&gpu, 8)?;
    drop((x, gpu));
    assert_eq!(
        Queue::on(y.device())?.download(&y)?,
        [mixed(5, 0, rounds); 8]
    );
    Ok(())
}

#[test]
fn row_08_images_and_samplers_may_be_dropped_before_their_kernel_runs() -> Result<()> {
    let gpu = Queue::new()?;
    let format = ImageFormat::new(ChannelOrder::Rgba, ChannelType::U8);
    let (x, mut y, mut red) = (gpu.upload(&[5; 8])?, gpu.zeros(8)?, gpu.zeros(2)?);
    let pixels = [1_u8, 2, 3, 4].map(|value| [value; 4]);
    // In the first round, building `peek` gives the slow kernel time to end.
    for _ in 0..2 {
        let line = Image1dBuffer::upload(&gpu, format, 4, &pixels)?;
        let plane = Image2d::upload(&gpu, format, [2, 2], &pixels)?;
        let sampler = Sampler::new(&gpu, Addressing::ClampToEdge, Filter::Nearest)?;
        let (x, y, rounds) = (&x, &mut y, slow_rounds(&gpu));
        kernels::Mix { x, y, rounds }.launch(&gpu, 8)?;
        let mut peek = kernels::Peek {
            line: &line,
            plane: &plane,
            sampler: &sampler,
            red: &mut red,
        };
        peek.launch(&gpu, 1)?;
        drop((sampler, plane, line));
        assert_eq!(gpu.download(&red)?, [4, 4]);
    }
    Ok(())
}

const LEN: usize = 48;

/// One random operation on `y`, on a random queue, and the same on its model.
fn step(
    rng: &mut Rng,
    queues: &[Queue],
    (x, x_model): (&Slice<u32>, &[u32]),
    (y, y_model): (&mut Slice<u32>, &mut [u32]),
) -> Result<()> {
    let gpu = &queues[rng.usize(..queues.len())];
    let len = rng.usize(..=LEN);
    let [from, to] = [(); 2]
        .map(|()| rng.usize(..=LEN - len))
        .map(|start| start..start + len);
    let (x, x_model) = (&x.slice(from.clone())?, &x_model[from]);
    let (y, y_model) = (&mut y.slice_mut(to.clone())?, &mut y_model[to]);
    let value = rng.u32(..);
    match rng.u8(..10) {
        0 => {
            gpu.fill(y, value)?;
            y_model.fill(value);
        }
        1 => {
            gpu.copy(&gpu.duplicate(x)?, y)?;
            y_model.copy_from_slice(x_model);
        }
        2 => {
            y_model.fill_with(|| rng.u32(..));
            gpu.write(y, y_model)?;
        }
        3 => {
            y_model.fill_with(|| rng.u32(..));
            drop(gpu.write_async(y, y_model.to_vec()));
        }
        4 | 5 => {
            let rounds = value % 8;
            kernels::Mix { x, y, rounds }.launch(gpu, len)?;
            y_model
                .iter_mut()
                .zip(x_model)
                .for_each(|(y, &x)| *y = mixed(x, *y, rounds));
        }
        6 => {
            let from: Vec<_> = (0..len).map(|_| rng.u32(..len as u32)).collect();
            kernels::Permute {
                x,
                from: &gpu.upload(&from)?,
                y,
            }
            .launch(gpu, len)?;
            y_model
                .iter_mut()
                .zip(from)
                .for_each(|(y, from)| *y = x_model[from as usize]);
        }
        7 => {
            gpu.map_mut(y, <[u32]>::reverse)?;
            y_model.reverse();
        }
        8 => assert_eq!(gpu.download_async(x).wait()?, x_model),
        _ => assert_eq!(gpu.download(y)?, y_model),
    }
    Ok(())
}

/// Threads write their own parts of one arena and buffers that they take turns on, and read buffers
/// that all share.
#[test]
fn sixteen_threads_on_four_queues_match_a_model() -> Result<()> {
    type Modelled = (Buffer<u32>, Vec<u32>);
    let queues = [Queue::new()?, Queue::new()?, Queue::new()?, Queue::new()?];
    let is_slow = ["Oclgrind", "rusticl"].contains(&queues[0].device().info().platform.as_str());
    let steps = if is_slow { 40 } else { 400 };
    let modelled = || -> Result<Modelled> { Ok((queues[0].zeros(LEN)?, vec![0; LEN])) };
    let shared = [modelled()?, modelled()?, modelled()?].map(RwLock::new);
    let mut arena = queues[0].zeros::<u32>(16 * LEN)?;
    let arena_model = Mutex::new(vec![0; 16 * LEN]);

    let work = |index: usize, own: &mut Slice<u32>| -> Result<()> {
        let (mut rng, mut own_model) = (Rng::with_seed(index as u64), [0; LEN]);
        for _ in 0..steps {
            let shared = &shared[rng.usize(..shared.len())];
            if rng.u8(..4) == 0 {
                let (y, y_model) = &mut *shared.write().unwrap();
                step(&mut rng, &queues, (own, &own_model), (y, y_model))?;
            } else {
                let (x, x_model) = &*shared.read().unwrap();
                step(&mut rng, &queues, (x, x_model), (own, &mut own_model))?;
            }
        }
        arena_model.lock().unwrap()[index * LEN..][..LEN].copy_from_slice(&own_model);
        Ok(())
    };
    let parts = arena.split_mut([LEN; 16])?;
    thread::scope(|scope| {
        for (index, mut own) in parts.into_iter().enumerate() {
            scope.spawn(move || work(index, &mut own).unwrap());
        }
    });

    assert_eq!(
        queues[1].download(&arena)?,
        arena_model.into_inner().unwrap()
    );
    for (buffer, model) in shared.map(|shared| shared.into_inner().unwrap()) {
        assert_eq!(queues[2].download(&buffer)?, model);
    }
    queues.iter().try_for_each(Queue::finish)
}
