//! The Mandelbrot set, drawn by all devices at once: each takes the next band of rows when it is free.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result};
use clap::Parser;
use clasp::{Device, Queue, kernel, shared};
use clasp_examples::{check, progress, size};
use image::{ImageFormat, Rgb, RgbImage};

/// A point whose squared distance from 0 passes this never returns.
#[shared]
const BOUND: f32 = 4.0;

#[kernel {
    // `fma` rounds alike everywhere, so all devices, and the CPU, agree on every pixel.
    kernel void escape(float2 corner, float pixel, int top, uint limit, global uint *steps) {
        int x = get_global_id(0), y = get_global_id(1);
        float2 c = fma((float2)(x, top + y), (float2)pixel, corner), z = 0;
        uint n = 0;
        for (; n < limit && fma(z.x, z.x, z.y * z.y) <= BOUND; n++)
            z = (float2)(fma(z.x, z.x, fma(-z.y, z.y, c.x)), fma(2 * z.x, z.y, c.y));
        steps[y * get_global_size(0) + x] = n;
    }
}]
#[kernel(import(BOUND))]
struct Escape;

const BAND: usize = 32;

/// Draws the Mandelbrot set.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 1600, value_parser = size)]
    width: usize,
    #[arg(long, default_value_t = 1200, value_parser = size)]
    height: usize,
    /// The steps after which a point counts as inside
    #[arg(long, default_value_t = 256)]
    limit: u32,
    /// The PNG file to write
    #[arg(long, default_value = "mandelbrot.png")]
    output: PathBuf,
}

fn main() -> Result<()> {
    let Args {
        width,
        height,
        limit,
        output,
    } = Args::parse();
    let pixel = f32::max(3.0 / width as f32, 2.4 / height as f32);
    let corner = [
        -0.7 - pixel * width as f32 / 2.0,
        -pixel * height as f32 / 2.0,
    ];

    let mut steps = vec![0; width * height];
    let bands = steps.chunks_mut(BAND * width).enumerate();
    let bands = Mutex::new(progress("bands", bands.len()).wrap_iter(bands));
    let next_band = || bands.lock().expect("no thread panics").next();
    let draw = |device: Device| -> Result<()> {
        let (gpu, mut drawn) = (Queue::on(&device)?, 0);
        while let Some((index, band)) = next_band() {
            let (top, mut steps) = ((index * BAND) as i32, gpu.zeros(band.len())?);
            Escape {
                corner: corner.into(),
                pixel,
                top,
                limit,
                steps: &mut steps,
            }
            .launch(&gpu, [width, band.len() / width])?;
            gpu.read(&steps, band)?;
            drawn += 1;
        }
        println!("{drawn} bands on {}", device.name());
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(
            Device::all()?
                .into_iter()
                .map(|device| scope.spawn(|| draw(device))),
        );
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().expect("no thread panics"))
    })?;

    for y in check::sample(height, 64) {
        let point = |x| {
            [
                (x as f32).mul_add(pixel, corner[0]),
                (y as f32).mul_add(pixel, corner[1]),
            ]
        };
        let expected = Vec::from_iter((0..width).map(|x| escape_on_cpu(point(x), limit)));
        check::equal(&steps[y * width..][..width], &expected)
            .with_context(|| format!("in row {y}"))?;
    }
    RgbImage::from_fn(width as u32, height as u32, |x, y| {
        colour(steps[y as usize * width + x as usize], limit)
    })
    .save_with_format(&output, ImageFormat::Png)
    .with_context(|| format!("cannot write {}", output.display()))
}

fn escape_on_cpu([cx, cy]: [f32; 2], limit: u32) -> u32 {
    let (mut x, mut y, mut n) = (0f32, 0f32, 0);
    while n < limit && x.mul_add(x, y * y) <= BOUND {
        (x, y) = (x.mul_add(x, y.mul_add(-y, cx)), (2.0 * x).mul_add(y, cy));
        n += 1;
    }
    n
}

/// Black inside, and from dark blue through white to orange on the way there.
fn colour(steps: u32, limit: u32) -> Rgb<u8> {
    let angle = (steps as f32).sqrt() * 0.55;
    let wave = |phase: f32| (127.5 - 127.5 * (angle + phase).cos()) as u8;
    Rgb(if steps == limit {
        [0; 3]
    } else {
        [-0.7, -0.3, 0.2].map(wave)
    })
}
