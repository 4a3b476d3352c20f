//! A Gaussian blur on the device. The benchmark runs this same code.

use clasp::{Addressing, Filter, Image2d, ImageFormat, Queue, Result, Sampler, kernel};
use image::RgbaImage;

#[kernel {
    kernel void blur(read_only image2d_t from, sampler_t sampler, constant float *weights,
                     int radius, int2 direction, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float4 sum = 0;
        for (int i = -radius; i <= radius; i++)
            sum += weights[i + radius] * read_imagef(from, sampler, at + i * direction);
        write_imagef(to, at, sum);
    }
}]
struct Blur;

/// A Gaussian out to three standard deviations, scaled to sum to 1.
pub fn gaussian(sigma: f32) -> Vec<f32> {
    let radius = (3.0 * sigma).ceil() as i32;
    let bell = (-radius..=radius).map(|i| (-0.5 * (i as f32 / sigma).powi(2)).exp());
    let total: f32 = bell.clone().sum();
    bell.map(|weight| weight / total).collect()
}

/// Blurs along the rows and then along the columns, and returns the RGBA bytes.
pub fn blur(gpu: &Queue, picture: &RgbaImage, weights: &[f32]) -> Result<Vec<u8>> {
    let size = [picture.width() as usize, picture.height() as usize];
    let mut bytes = Image2d::upload(gpu, ImageFormat::RGBA8, size, picture.as_raw())?;
    // The same kernel reads and writes either format; floats keep the first pass unrounded.
    let mut floats = Image2d::new(gpu, ImageFormat::RGBA_F32, size)?;
    let sampler = &Sampler::new(gpu, Addressing::ClampToEdge, Filter::Nearest)?;
    let (radius, weights) = (weights.len() as i32 / 2, &gpu.upload(weights)?);

    let pass = |from: &Image2d, direction: [i32; 2], to: &mut Image2d| {
        Blur {
            from,
            sampler,
            weights,
            radius,
            direction: direction.into(),
            to,
        }
        .launch(gpu, size)
    };
    pass(&bytes, [1, 0], &mut floats)?;
    pass(&floats, [0, 1], &mut bytes)?;
    gpu.download_image(&bytes)
}

/// Coloured squares on gradients, for when no picture is given.
pub fn test_card(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        let square = if (x / 32 + y / 32) % 2 == 0 { 255 } else { 0 };
        [square, x as u8, y as u8, 255].into()
    })
}
