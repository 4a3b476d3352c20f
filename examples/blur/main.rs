//! A Gaussian blur of a PNG or JPEG picture, with images and a sampler.

mod gpu;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clasp::Queue;
use clasp_examples::check;
use image::{ColorType, ImageFormat, RgbaImage};

/// Blurs a picture.
#[derive(Parser)]
struct Args {
    /// A PNG or JPEG file; without it, a test card
    input: Option<PathBuf>,
    /// The PNG file to write
    #[arg(long, default_value = "blur.png")]
    output: PathBuf,
    /// The standard deviation, in pixels
    #[arg(long, default_value_t = 4.0)]
    sigma: f32,
}

fn main() -> Result<()> {
    let Args {
        input,
        output,
        sigma,
    } = Args::parse();
    ensure!(
        (0.1..=1000.0).contains(&sigma),
        "--sigma must be from 0.1 to 1000"
    );
    let picture = match input {
        Some(path) => image::open(&path)
            .with_context(|| format!("cannot read {}", path.display()))?
            .into_rgba8(),
        None => gpu::test_card(640, 480),
    };
    let (width, height) = picture.dimensions();

    let gpu = Queue::new()?;
    let weights = gpu::gaussian(sigma);
    let blurred = gpu::blur(&gpu, &picture, &weights)?;

    let pitch = 4 * width as usize;
    for y in check::sample(height as usize, 64) {
        check::close(
            &blurred[y * pitch..][..pitch],
            &row_on_cpu(&picture, &weights, y),
            1.0,
        )
        .with_context(|| format!("in row {y}"))?;
    }
    image::save_buffer_with_format(
        &output,
        &blurred,
        width,
        height,
        ColorType::Rgba8,
        ImageFormat::Png,
    )
    .with_context(|| format!("cannot write {}", output.display()))?;
    println!(
        "{}: {width} × {height} on {}",
        output.display(),
        gpu.device().name()
    );
    Ok(())
}

fn row_on_cpu(picture: &RgbaImage, weights: &[f32], y: usize) -> Vec<f64> {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let around = |centre: usize, len: usize, value: &dyn Fn(usize) -> f64| -> f64 {
        let clamped = (centre..).map(|i| i.saturating_sub(weights.len() / 2).min(len - 1));
        weights
            .iter()
            .zip(clamped)
            .map(|(&weight, i)| f64::from(weight) * value(i))
            .sum()
    };
    let channels = 0..4 * width;
    let down: Vec<f64> = channels
        .clone()
        .map(|i| around(y, height, &|y| picture.as_raw()[4 * width * y + i].into()))
        .collect();
    channels
        .map(|i| around(i / 4, width, &|x| down[4 * x + i % 4]))
        .collect()
}
