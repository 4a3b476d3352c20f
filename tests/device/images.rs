//! Creating images, and moving their pixels.

use std::ops::DerefMut;

use clasp::{
    Addressing, ChannelClass, ChannelOrder, ChannelType, Error, Filter, Image, Image1d,
    Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d, ImageFormat, Program, Queue,
    Result, Sampler, kernel,
};

const BYTES: ImageFormat = ImageFormat::new(ChannelOrder::Rgba, ChannelType::U8);

type AnyImage = Box<dyn DerefMut<Target = Image>>;

/// One zeroed image of each kind, all of 24 pixels.
fn every_kind(gpu: &Queue) -> Result<[AnyImage; 6]> {
    Ok([
        Box::new(Image1d::new(gpu, BYTES, 24)?),
        Box::new(Image1dBuffer::new(gpu, BYTES, 24)?),
        Box::new(Image1dArray::new(gpu, BYTES, [8, 3])?),
        Box::new(Image2d::new(gpu, BYTES, [6, 4])?),
        Box::new(Image2dArray::new(gpu, BYTES, [4, 3, 2])?),
        Box::new(Image3d::new(gpu, BYTES, [2, 3, 4])?),
    ])
}

fn numbered() -> Vec<u32> {
    (1..=24).collect()
}

#[test]
fn every_kind_starts_zeroed_and_takes_every_transfer() -> Result<()> {
    let gpu = Queue::new()?;
    for (mut image, mut twin) in every_kind(&gpu)?.into_iter().zip(every_kind(&gpu)?) {
        let (image, twin): (&mut Image, &mut Image) = (&mut image, &mut twin);
        assert_eq!(gpu.download_image::<u32>(image)?, [0; 24], "{image:?}");

        gpu.write_image(image, .., &numbered())?;
        gpu.copy_image(image, .., twin, ..)?;
        assert_eq!(gpu.download_image::<u32>(twin)?, numbered(), "{image:?}");

        let mut buffer = gpu.zeros::<u32>(25)?;
        gpu.copy_image_to_buffer(image, .., &mut buffer.slice_mut(1..)?)?;
        gpu.copy_buffer_to_image(&buffer.slice(..24)?, twin, ..)?;
        assert_eq!(
            gpu.download_image::<u32>(twin)?,
            Vec::from_iter(0..24),
            "{image:?}"
        );

        gpu.fill_image(image, .., [1_u32, 2, 3, 4])?;
        assert_eq!(
            gpu.download_image::<[u8; 4]>(image)?,
            [[1, 2, 3, 4]; 24],
            "{image:?}"
        );
    }
    Ok(())
}

#[test]
fn every_format_starts_zeroed_and_keeps_its_bytes() -> Result<()> {
    let gpu = Queue::new()?;
    let formats = Image2d::formats(gpu.device())?;
    assert!(formats.contains(&ImageFormat::RGBA8));
    for format in formats {
        let bytes = Vec::from_iter(1..=6 * format.pixel_bytes() as u8);
        let image = Image2d::upload(&gpu, format, [3, 2], &bytes)?;
        assert_eq!(gpu.download_image::<u8>(&image)?, bytes, "{format}");
        drop(image);
        let zeroed = Image2d::new(&gpu, format, [3, 2])?;
        assert_eq!(
            gpu.download_image::<u8>(&zeroed)?,
            vec![0; bytes.len()],
            "{format}"
        );
    }
    Ok(())
}

#[test]
fn areas_leave_the_other_pixels_alone() -> Result<()> {
    let gpu = Queue::new()?;
    let volume = Image3d::upload(&gpu, BYTES, [2, 3, 4], &numbered())?;
    let mut found = [0_u32; 4];
    gpu.read_image(&volume, [1..2, 1..3, 2..4], &mut found)?;
    assert_eq!(found, [16, 18, 22, 24]);

    let mut image = Image2d::new(&gpu, BYTES, [4, 3])?;
    gpu.copy_image(&volume, [0..2, 0..2, 1..2], &mut image, [2..4, 1..3])?;
    gpu.write_image(&mut image, [0..1, 0..2], &[50_u32, 60])?;
    gpu.fill_image(&mut image, [1..3, 0..1], [70_u32, 0, 0, 0])?;
    gpu.fill_image(&mut image, [4..4, 0..3], [80_u32, 0, 0, 0])?;
    let expected = [[50, 70, 70, 0], [60, 0, 7, 8], [0, 0, 9, 10]];
    assert_eq!(gpu.download_image::<[u32; 4]>(&image)?, expected);
    Ok(())
}

#[test]
fn misuse_is_explained() -> Result<()> {
    fn check<T: std::fmt::Debug>(result: Result<T>, expected: &str) {
        let error = result.unwrap_err();
        assert!(
            matches!(error, Error::Invalid { .. }) && error.to_string().contains(expected),
            "{error}"
        );
    }
    let gpu = Queue::new()?;
    let mut image = Image2d::new(&gpu, BYTES, [4, 3])?;
    let floats = Image2d::new(&gpu, ImageFormat::RGBA_F32, [4, 3])?;
    let unheard_of = ImageFormat::new(ChannelOrder::Argb, ChannelType::Unorm565);

    check(Image2d::new(&gpu, BYTES, [0, 3]), "at least 1");
    check(Image3d::new(&gpu, BYTES, [usize::MAX; 3]), "at most");
    check(
        Image2d::new(&gpu, unheard_of, [1, 1]),
        "lacks the format Argb Unorm565",
    );
    check(
        Image2d::upload(&gpu, BYTES, [2, 2], &[0_u8; 15]),
        "take 16 bytes, but the data has 15",
    );
    check(gpu.download_image::<[u8; 5]>(&image), "take 48 bytes");
    check(
        gpu.read_image(&image, [0..5, 0..1], &mut [0_u32; 5]),
        "of size [4, 3]",
    );
    check(
        gpu.read_image(&image, 0..4, &mut [0_u32; 4]),
        "does not lie within",
    );
    check(gpu.fill_image(&mut image, .., [0.0; 4]), "`[u32; 4]`");
    check(gpu.copy_image(&floats, .., &mut image, ..), "must be alike");
    check(
        Sampler::new(&gpu, Addressing::Repeat, Filter::Nearest),
        "Sampler::normalized",
    );
    Ok(())
}

#[kernel {
    __kernel void last_pixels(
        read_only image1d_t line, read_only image1d_buffer_t buffer, read_only image1d_array_t lines,
        read_only image2d_t plane, read_only image2d_array_t planes, read_only image3d_t volume,
        __global uint *red
    ) {
        red[0] = read_imageui(line, 23).x;
        red[1] = read_imageui(buffer, 23).x;
        red[2] = read_imageui(lines, (int2)(7, 2)).x;
        red[3] = read_imageui(plane, (int2)(5, 3)).x;
        red[4] = read_imageui(planes, (int4)(3, 2, 1, 0)).x;
        red[5] = read_imageui(volume, (int4)(1, 2, 3, 0)).x;
    }

    __kernel void look_up(
        read_only image1d_buffer_t table, write_only image1d_buffer_t copy, __global int *at
    ) {
        write_imageui(copy, at[0], read_imageui(table, at[0]));
        at[1] = get_image_width(table);
        at[2] = get_image_channel_order(table) == CLK_RGBA;
        at[3] = get_image_channel_data_type(copy) == CLK_UNSIGNED_INT8;
    }

    __kernel void first_pixel(read_only image2d_t image, __global float *red) {
        red[0] = read_imagef(image, (int2)(0, 0)).x;
    }

    __kernel void far_outside(read_only image2d_t image, sampler_t sampler, __global uint *red) {
        red[0] = read_imageui(image, sampler, (int2)(1000000, -1000000)).x;
    }
}]
mod kernels {}

#[test]
fn kernels_see_the_pixels_of_every_kind() -> Result<()> {
    let (gpu, pixels) = (Queue::new()?, numbered());
    let mut red = gpu.zeros(6)?;
    kernels::LastPixels {
        line: &Image1d::upload(&gpu, BYTES, 24, &pixels)?,
        buffer: &Image1dBuffer::upload(&gpu, BYTES, 24, &pixels)?,
        lines: &Image1dArray::upload(&gpu, BYTES, [8, 3], &pixels)?,
        plane: &Image2d::upload(&gpu, BYTES, [6, 4], &pixels)?,
        planes: &Image2dArray::upload(&gpu, BYTES, [4, 3, 2], &pixels)?,
        volume: &Image3d::upload(&gpu, BYTES, [2, 3, 4], &pixels)?,
        red: &mut red,
    }
    .launch(&gpu, 1)?;
    assert_eq!(gpu.download(&red)?, [24; 6]);
    Ok(())
}

#[test]
fn an_image_over_a_buffer_can_be_measured_and_guarded() -> Result<()> {
    let gpu = Queue::new()?;
    let table = &Image1dBuffer::upload(&gpu, BYTES, 24, &numbered())?;
    let copy = &mut Image1dBuffer::new(&gpu, BYTES, 24)?;
    let at = &mut gpu.upload(&[23, 0, 0, 0])?;
    kernels::LookUp { table, copy, at }.launch(&gpu, 1)?;
    assert_eq!(gpu.download(at)?, [23, 24, 1, 1]);
    assert_eq!(gpu.download_image::<u32>(copy)?[23], 24);

    let at = &mut gpu.upload(&[24, 0, 0, 0])?;
    kernels::LookUp { table, copy, at }.launch(&gpu, 1)?;
    assert!(matches!(gpu.download(at), Err(Error::Violation(_))));
    Ok(())
}

#[kernel {
    __constant sampler_t UNFILTERED = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP;

    __kernel void loosely_sampled(read_only image2d_t image, __global float *red) {
        const sampler_t both = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST | CLK_FILTER_LINEAR;
        red[0] = read_imagef(image, UNFILTERED, (int2)(0, 0)).x;
        red[1] = read_imagef(image, both, (float2)(0.5f, 0.5f)).x;
    }
}]
struct LooselySampled;

#[test]
fn a_sampler_may_name_no_filter_or_both() -> Result<()> {
    let gpu = Queue::new()?;
    let image = &Image2d::upload(&gpu, ImageFormat::RGBA_F32, [1, 1], &[3.0_f32; 4])?;
    let red = &mut gpu.zeros(2)?;
    LooselySampled { image, red }.launch(&gpu, 1)?;
    assert_eq!(gpu.download(red)?, [3.0; 2]);
    Ok(())
}

#[kernel {
    kernel void own(read_only image2d_t image, global float *red) {
        const sampler_t sampler = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        *red = read_imagef(image, sampler, (int2)0).x;
    }
    kernel void given(read_only image2d_t image, sampler_t sampler, global float *red) {
        *red = read_imagef(image, sampler, (int2)0).x;
    }
}]
mod two_samplers {}

#[test]
fn a_kernel_may_take_a_sampler_after_one_that_has_its_own() -> Result<()> {
    let gpu = Queue::new()?;
    let image = &Image2d::upload(&gpu, ImageFormat::RGBA_F32, [1, 1], &[3.0_f32; 4])?;
    let red = &mut gpu.zeros(1)?;
    two_samplers::Own { image, red }.launch(&gpu, 1)?;
    assert_eq!(gpu.download(red)?, [3.0]);
    Ok(())
}

#[test]
fn a_channel_of_halves_is_read_rightly_or_not_offered() -> Result<()> {
    const TWO: u16 = 0x4000;
    let gpu = Queue::new()?;
    let format = ImageFormat::new(ChannelOrder::R, ChannelType::F16);
    let image = Image2d::upload(&gpu, format, [1, 1], &[TWO]);
    if !Image2d::formats(gpu.device())?.contains(&format) {
        assert!(image.unwrap_err().to_string().contains("lacks the format"));
        return Ok(());
    }
    let (image, red) = (&image?, &mut gpu.zeros(1)?);
    kernels::FirstPixel { image, red }.launch(&gpu, 1)?;
    assert_eq!(gpu.download(red)?, [2.0]);
    Ok(())
}

#[test]
fn no_sampler_reads_outside_its_image() -> Result<()> {
    let gpu = Queue::new()?;
    let image = Image2d::upload(&gpu, BYTES, [6, 4], &numbered())?;
    let mut red = gpu.zeros(1)?;
    for (addressing, expected) in [
        (Addressing::None, 6),
        (Addressing::Clamp, 0),
        (Addressing::ClampToEdge, 6),
    ] {
        let sampler = &Sampler::new(&gpu, addressing, Filter::Nearest)?;
        kernels::FarOutside {
            image: &image,
            sampler,
            red: &mut red,
        }
        .launch(&gpu, 1)?;
        assert_eq!(gpu.download(&red)?, [expected], "{addressing:?}");
    }
    Ok(())
}

#[test]
fn an_image_without_alpha_is_opaque() -> Result<()> {
    let gpu = Queue::new()?;
    let kernels = ["f", "i", "ui"].map(|class| {
        format!(
            "kernel void read_{class}(read_only image2d_t image, sampler_t sampler, global float *alpha) {{
                alpha[0] = read_image{class}(image, (int2)0).w;
                alpha[1] = read_image{class}(image, sampler, (float2)0.25f).w;
                alpha[2] = read_image{class}(image, sampler, (float2)-3.0f).w;
            }}"
        )
    });
    let program = Program::from_source(&gpu, &kernels.concat())?;
    for format in Image2d::formats(gpu.device())? {
        use ChannelOrder::{Luminance, R, Rg, Rgb};
        let (name, filter) = match format.channel.class() {
            ChannelClass::Float => ("read_f", Filter::Linear),
            ChannelClass::Signed => ("read_i", Filter::Nearest),
            ChannelClass::Unsigned => ("read_ui", Filter::Nearest),
        };
        let image = Image2d::new(&gpu, format, [1, 1])?;
        let sampler = Sampler::new(&gpu, Addressing::Clamp, filter)?;
        let mut alpha = gpu.zeros::<f32>(3)?;
        let call = program.kernel(name)?.arg("image", &image);
        (call.arg("sampler", &sampler).arg("alpha", &mut alpha)).launch(&gpu, 1)?;
        let expected = f32::from(matches!(format.order, R | Rg | Rgb | Luminance));
        assert_eq!(gpu.download(&alpha)?, [expected; 3], "{format}");
    }
    Ok(())
}

#[kernel {
    kernel void pick_layers(
        read_only image1d_array_t lines, read_only image2d_array_t planes, sampler_t sampler,
        global const float *at, global uint4 *red
    ) {
        const sampler_t own = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
        size_t i = get_global_id(0);
        red[i] = (uint4)(
            read_imageui(lines, sampler, (float2)(0.5f, at[i])).x,
            read_imageui(lines, own, (float2)(0.5f, at[i])).x,
            read_imageui(planes, sampler, (float4)(0.5f, 0.5f, at[i], 0.0f)).x,
            read_imageui(planes, own, (float4)(0.5f, 0.5f, at[i], 0.0f)).x);
    }
}]
struct PickLayers;

#[test]
fn the_layer_of_an_array_is_never_normalized() -> Result<()> {
    let (gpu, pixels) = (Queue::new()?, Vec::from_iter(0..24_u32));
    let lines = &Image1dArray::upload(&gpu, BYTES, [1, 24], &pixels)?;
    let planes = &Image2dArray::upload(&gpu, BYTES, [1, 1, 24], &pixels)?;
    let at = &gpu.upload(&[-2.0, 0.4, 1.0, 1.5, 2.5, 7.0, 22.6, 100.0])?;
    for sampler in &[
        Sampler::new(&gpu, Addressing::Clamp, Filter::Nearest)?,
        Sampler::normalized(&gpu, Addressing::ClampToEdge, Filter::Nearest)?,
        Sampler::normalized(&gpu, Addressing::MirroredRepeat, Filter::Nearest)?,
    ] {
        let red = &mut gpu.zeros(8)?;
        PickLayers {
            lines,
            planes,
            sampler,
            at,
            red,
        }
        .launch(&gpu, 8)?;
        let expected = [0, 0, 1, 2, 2, 7, 23, 23].map(|layer| [layer; 4].into());
        assert_eq!(gpu.download(red)?, expected, "{sampler:?}");
    }
    Ok(())
}
