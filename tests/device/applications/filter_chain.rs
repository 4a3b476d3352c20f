//! A photo editor: filters chosen at run time ping-pong between two images, and the window shows a
//! part of the result.

use clasp::{Addressing, Filter, Image2d, ImageFormat, Queue, Result, Sampler, kernel};

#[kernel {
    __kernel void expose(read_only image2d_t from, write_only image2d_t to, float gain) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(to, at, gain * read_imagef(from, at));
    }

    __kernel void blur(read_only image2d_t from, write_only image2d_t to, sampler_t edge) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float4 left = read_imagef(from, edge, at - (int2)(1, 0));
        float4 right = read_imagef(from, edge, at + (int2)(1, 0));
        write_imagef(to, at, 0.5f * (left + right));
    }
}]
mod filters {}

const SIZE: [usize; 2] = [13, 7];
const WIDTH: usize = SIZE[0];

#[derive(Clone, Copy)]
enum Step {
    Expose(f32),
    Blur,
}

fn on_the_device(gpu: &Queue, photo: &[[f32; 4]], steps: &[Step]) -> Result<Image2d> {
    let edge = Sampler::new(gpu, Addressing::ClampToEdge, Filter::Nearest)?;
    let mut front = Image2d::upload(gpu, ImageFormat::RGBA_F32, SIZE, photo)?;
    let mut back = Image2d::new(gpu, ImageFormat::RGBA_F32, SIZE)?;
    for &step in steps {
        let (from, to) = (&front, &mut back);
        match step {
            Step::Expose(gain) => filters::Expose { from, to, gain }.launch(gpu, SIZE)?,
            Step::Blur => filters::Blur {
                from,
                to,
                edge: &edge,
            }
            .launch(gpu, SIZE)?,
        }
        std::mem::swap(&mut front, &mut back);
    }
    Ok(front)
}

fn on_the_host(row: Vec<f32>, step: &Step) -> Vec<f32> {
    let pixel = |x: usize| match step {
        Step::Expose(gain) => gain * row[x],
        Step::Blur => 0.5 * (row[x.saturating_sub(1)] + row[(x + 1).min(WIDTH - 1)]),
    };
    (0..WIDTH).map(pixel).collect()
}

#[test]
fn a_filter_chain_matches_the_host() -> Result<()> {
    let gpu = Queue::new()?;
    let grey: Vec<_> = (0..WIDTH * SIZE[1])
        .map(|index| (index * index % 17) as f32)
        .collect();
    let photo: Vec<_> = grey.iter().map(|&value| [value; 4]).collect();
    let steps = [Step::Blur, Step::Expose(1.5), Step::Blur];

    let result = on_the_device(&gpu, &photo, &steps)?;
    let mut window = [[0.0_f32; 4]; 2 * WIDTH];
    gpu.read_image(&result, [0..WIDTH, 3..5], &mut window)?;

    let rows = grey.chunks(WIDTH).skip(3).take(2);
    let expected = rows.flat_map(|row| steps.iter().fold(row.to_vec(), on_the_host));
    assert_eq!(
        window.to_vec(),
        expected.map(|value| [value; 4]).collect::<Vec<_>>()
    );
    Ok(())
}
