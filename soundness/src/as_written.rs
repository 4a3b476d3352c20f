//! Runs a source as it is written, through the C API, with nothing of clasp in between.

use anyhow::{Context as _, Result};
use ocl::core::{self, ArgVal};
use ocl::enums::{
    AddressingMode, FilterMode, ImageChannelDataType, ImageChannelOrder, MemObjectType,
};
use ocl::{Buffer, Context, Device, Image, Platform, Program, Queue, Sampler};

use crate::launch::{Argument, Items};

pub struct Driver {
    context: Context,
    queue: Queue,
}

/// What the driver holds for an argument.
enum Held {
    Nothing,
    Buffer(Buffer<u8>),
    Image(Image<u8>),
    Sampler(Sampler),
}

impl Driver {
    /// The driver of the device that clasp chooses.
    pub fn new() -> Result<Self> {
        let wanted = clasp::Device::best()?;
        let (platform, device) = (Platform::list().into_iter())
            .flat_map(|platform| {
                let devices = Device::list_all(platform).unwrap_or_default();
                devices.into_iter().map(move |device| (platform, device))
            })
            .find(|(_, device)| device.name().is_ok_and(|name| name.trim() == wanted.name()))
            .with_context(|| format!("the C API does not list {wanted}"))?;
        let context = Context::builder()
            .platform(platform)
            .devices(device)
            .build()?;
        let queue = Queue::new(&context, device, None)?;
        Ok(Driver { context, queue })
    }

    pub fn build(&self, source: &str, options: &str) -> Result<Program> {
        let mut builder = Program::builder();
        Ok(builder
            .src(source)
            .cmplr_opt(options)
            .build(&self.context)?)
    }

    pub fn run(
        &self,
        program: &Program,
        kernel: &str,
        arguments: &mut [Argument],
        items: &Items,
    ) -> Result<()> {
        let kernel = core::create_kernel(program, kernel)?;
        let held = arguments.iter().map(|argument| self.hold(argument));
        let held = held.collect::<Result<Vec<_>>>()?;
        for (position, argument) in arguments.iter().enumerate() {
            let owner = if let Argument::Alias(of) = argument {
                *of
            } else {
                position
            };
            let value = match (argument, &held[owner]) {
                // SAFETY: the bytes outlive the call below, which copies them.
                (Argument::Value(bytes), _) => unsafe {
                    ArgVal::from_raw(bytes.len(), bytes.as_ptr().cast(), false)
                },
                (Argument::Local(bytes), _) => ArgVal::local::<u8>(bytes),
                (_, Held::Buffer(buffer)) => ArgVal::mem(buffer.as_core()),
                (_, Held::Image(image)) => ArgVal::mem(image.as_core()),
                (_, Held::Sampler(sampler)) => ArgVal::sampler(sampler),
                (_, Held::Nothing) => ArgVal::mem_null(),
            };
            core::set_kernel_arg(&kernel, position as u32, value)?;
        }

        let three = |sizes: &Vec<usize>| std::array::from_fn(|axis| *sizes.get(axis).unwrap_or(&1));
        // SAFETY: only a process of its own runs these kernels, and its crash counts as a failure.
        unsafe {
            core::enqueue_kernel(
                &self.queue,
                &kernel,
                items.global.len() as u32,
                items.offset.as_ref().map(three),
                &three(&items.global),
                items.local.as_ref().map(three),
                None::<core::Event>,
                None::<&mut core::Event>,
            )?;
        }
        self.queue.finish()?;

        for (argument, held) in arguments.iter_mut().zip(&held) {
            match (argument, held) {
                (Argument::Buffer(bytes), Held::Buffer(buffer)) => buffer.read(bytes).enq()?,
                (Argument::Image(.., bytes), Held::Image(image)) => image.read(bytes).enq()?,
                _ => {}
            }
        }
        Ok(())
    }

    fn hold(&self, argument: &Argument) -> Result<Held> {
        let queue = self.queue.clone();
        Ok(match argument {
            Argument::Buffer(bytes) if !bytes.is_empty() => {
                let builder = Buffer::builder().queue(queue).len(bytes.len());
                Held::Buffer(builder.copy_host_slice(bytes).build()?)
            }
            Argument::Image(format, size, bytes) => {
                let channel = match format.channel {
                    clasp::ChannelType::I8 => ImageChannelDataType::SignedInt8,
                    clasp::ChannelType::U8 => ImageChannelDataType::UnsignedInt8,
                    _ => ImageChannelDataType::Float,
                };
                let builder = (Image::builder()
                    .queue(queue)
                    .image_type(MemObjectType::Image2d))
                .channel_order(ImageChannelOrder::Rgba)
                .channel_data_type(channel);
                Held::Image(builder.dims(size).copy_host_slice(bytes).build()?)
            }
            &Argument::Sampler {
                is_normalized,
                addressing,
                filter,
            } => {
                let addressing = match addressing {
                    clasp::Addressing::None => AddressingMode::None,
                    clasp::Addressing::Clamp => AddressingMode::Clamp,
                    clasp::Addressing::Repeat => AddressingMode::Repeat,
                    clasp::Addressing::MirroredRepeat => AddressingMode::MirroredRepeat,
                    _ => AddressingMode::ClampToEdge,
                };
                let filter = match filter {
                    clasp::Filter::Linear => FilterMode::Linear,
                    _ => FilterMode::Nearest,
                };
                Held::Sampler(Sampler::new(
                    &self.context,
                    is_normalized,
                    addressing,
                    filter,
                )?)
            }
            _ => Held::Nothing,
        })
    }
}
