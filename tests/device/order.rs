//! Work on one buffer stays in order across queues and threads.

use clasp::{Addressing, ChannelOrder, ChannelType, Filter, Image1dBuffer, Image2d, ImageFormat};
use clasp::{Device, Queue, Result, Sampler, kernel};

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
}]
pub mod kernels {}

pub fn mixed(x: u32, y: u32, rounds: u32) -> u32 {
    (0..rounds).fold(y, |value, _| value.wrapping_mul(31).wrapping_add(x))
}

/// Enough for a kernel to be still running when the host makes its next call.
pub fn slow_rounds(gpu: &Queue) -> u32 {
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
fn handles_may_be_dropped_with_work_in_flight() -> Result<()> {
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
fn images_and_samplers_may_be_dropped_before_their_kernel_runs() -> Result<()> {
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
