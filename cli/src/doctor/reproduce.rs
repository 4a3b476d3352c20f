//! Runs a kernel that shows a quirk, with clasp or on the driver alone.

use anyhow::{Result, bail};
use clasp::ocl::enums::{ImageChannelDataType, ImageChannelOrder, MemObjectType, ProgramInfo};
use clasp::{
    ChannelOrder, ChannelType, DeviceKind, Grid, Image1dArray, Image1dBuffer, Image2d, ImageFormat,
    Program, ProgramOptions, Queue, ocl,
};

use super::job::{Stop, compare, within_limits};

/// The length of both buffers. It is so large that a miscompiled kernel still stays inside.
const ROOM: usize = 1 << 16;

/// What an image holds.
const CHANNELS: [i32; 16] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16];
const RED: ImageFormat = ImageFormat::new(ChannelOrder::R, ChannelType::I32);

/// A kernel with the parameters `int *out` and `const int *in`, which runs as one group.
pub struct Reproducer {
    pub name: &'static str,
    /// Whether it is safe to run as it is written. If not, only clasp makes it so.
    pub is_defined: bool,
    /// An extension or a feature of OpenCL C 3.0 that the device must have.
    pub needs: Option<&'static str>,
    /// Whether it calls a function of clang's, which a GPU's compiler may lack.
    pub is_for_cpus: bool,
    /// The options for the compiler.
    pub flags: &'static str,
    /// What stands before the kernel. `APART` keeps a helper from being inlined.
    pub prelude: &'static str,
    /// Whether the driver must also compile the prelude's kernels, which cannot be run.
    pub compiles_all: bool,
    pub given: Given,
    /// It can use `l`, the local id, and `WAIT`, a barrier.
    pub body: &'static str,
    pub items: usize,
    pub offset: usize,
    /// How `in` starts; the rest is zero.
    pub input: &'static [i32],
    /// How `out` must start.
    pub expected: &'static [i32],
}

/// A third parameter, which is called `given`.
#[derive(Clone, Copy, PartialEq)]
pub enum Given {
    Nothing,
    /// The prelude's `State`, a struct of four zeros.
    Struct,
    /// Four layers of one pixel.
    ImageArray,
    /// Four pixels.
    ImageBuffer,
    /// Four by four pixels, of one channel.
    RedImage,
}

pub const DEFAULT: Reproducer = Reproducer {
    name: "",
    is_defined: true,
    needs: None,
    is_for_cpus: false,
    flags: "",
    prelude: "",
    compiles_all: false,
    given: Given::Nothing,
    body: "",
    items: 1,
    offset: 0,
    input: &[],
    expected: &[],
};

impl Reproducer {
    fn source(&self) -> String {
        let Reproducer { prelude, body, .. } = self;
        let given = match self.given {
            Given::Nothing => "",
            Given::Struct => ", State given",
            Given::ImageArray => ", read_only image1d_array_t given",
            Given::ImageBuffer => ", read_only image1d_buffer_t given",
            Given::RedImage => ", read_only image2d_t given",
        };
        format!(
            "#define WAIT barrier(CLK_LOCAL_MEM_FENCE)
            #define APART __attribute__((noinline))
            #define ROOM {ROOM}
            {prelude}
            kernel void test(global int *out, global const int *in{given}) {{
                int l = get_local_id(0);
                {body}
            }}"
        )
    }

    /// The version of OpenCL C to build it as, unless the device cannot run it.
    fn standard(&self, queue: &Queue) -> Result<&'static str> {
        let info = queue.device().info();
        let has_image = !matches!(self.given, Given::Nothing | Given::Struct);
        let lacking = match self.needs {
            Some(name) if !info.supports(name) => name,
            _ if self.is_for_cpus && info.kind != DeviceKind::Cpu => "clang's functions",
            _ if has_image && info.images.is_none() => "images",
            _ if self.given == Given::RedImage
                && !Image2d::formats(queue.device())?.contains(&RED) =>
            {
                "images of one channel"
            }
            // Some drivers have their image functions only in the newest version.
            _ if has_image && info.supports("__opencl_c_images") => return Ok("CL3.0"),
            Some(_) => return Ok("CL3.0"),
            None => return Ok("CL1.2"),
        };
        bail!(Stop::Skip(format!("the device lacks {lacking}")))
    }

    fn padded_input(&self) -> Vec<i32> {
        let mut input = self.input.to_vec();
        input.resize(ROOM, 0);
        input
    }

    fn judge(&self, out: &[i32]) -> Result<()> {
        compare("`out`", &out[..self.expected.len()], self.expected)
    }

    pub fn with_clasp(&self, queue: &Queue) -> Result<()> {
        let options = ProgramOptions::new().name(self.name).allow("races");
        let options = options.std(self.standard(queue)?).flags(self.flags);
        let program = Program::with_options(queue, &self.source(), &options)?;
        let input = queue.upload(&self.padded_input())?;
        let mut out = queue.zeros::<i32>(ROOM)?;
        let grid = Grid::new(self.items).local(self.items).offset(self.offset);
        let (array, buffer, red);
        let call = program
            .kernel("test")?
            .arg("out", &mut out)
            .arg("in", &input);
        let mut call = match self.given {
            Given::Nothing => call,
            Given::Struct => call.bytes_arg("given", &[0; 16]),
            Given::ImageArray => {
                array = Image1dArray::upload(queue, ImageFormat::RGBA_I32, [1, 4], &CHANNELS)?;
                call.arg("given", &array)
            }
            Given::ImageBuffer => {
                buffer = Image1dBuffer::upload(queue, ImageFormat::RGBA_I32, 4, &CHANNELS)?;
                call.arg("given", &buffer)
            }
            Given::RedImage => {
                red = Image2d::upload(queue, RED, [4, 4], &CHANNELS)?;
                call.arg("given", &red)
            }
        };
        within_limits(call.launch(queue, grid))?;
        drop(call);
        self.judge(&within_limits(queue.download(&out))?)
    }

    /// Gives the driver the source as it is written.
    #[expect(unsafe_code)]
    pub fn on_the_driver_alone(&self, queue: &Queue) -> Result<()> {
        anyhow::ensure!(self.is_defined, "this kernel is safe only with clasp");
        let standard = self.standard(queue)?;
        let queue = queue.to_ocl()?;
        let program = (ocl::Program::builder().src(self.source()))
            .cmplr_opt(format!("-cl-std={standard} {}", self.flags))
            .devices(queue.device())
            .build(&queue.context())?;
        if self.compiles_all {
            program.info(ProgramInfo::BinarySizes)?;
        }
        let upload = |values: &[i32]| {
            let builder = ocl::Buffer::builder().queue(queue.clone()).len(ROOM);
            builder.copy_host_slice(values).build()
        };
        let mut values = vec![0; ROOM];
        let (out, input) = (upload(&values)?, upload(&self.padded_input())?);
        let image = self.image(&queue)?;
        let mut kernel = ocl::Kernel::builder();
        (kernel.program(&program).name("test").queue(queue.clone()))
            .global_work_size(self.items)
            .local_work_size(self.items)
            .global_work_offset(self.offset)
            .arg(&out)
            .arg(&input);
        if let Some(image) = &image {
            kernel.arg(image);
        } else if self.given == Given::Struct {
            // SAFETY: the struct has the size of this value.
            unsafe { kernel.disable_arg_type_check() }.arg(ocl::prm::Int4::default());
        }
        let kernel = kernel.build()?;
        // SAFETY: the kernel is defined, and no index in it comes near `ROOM`.
        unsafe { kernel.enq()? };
        out.read(&mut values).enq()?;
        self.judge(&values)
    }

    /// The image for the driver alone.
    fn image(&self, queue: &ocl::Queue) -> Result<Option<ocl::Image<i32>>> {
        let pixels;
        let builder = (ocl::Image::builder().queue(queue.clone()))
            .channel_order(ImageChannelOrder::Rgba)
            .channel_data_type(ImageChannelDataType::SignedInt32);
        let builder = match self.given {
            Given::Nothing | Given::Struct => return Ok(None),
            Given::ImageArray => (builder.image_type(MemObjectType::Image1dArray).dims(1))
                .array_size(4)
                .copy_host_slice(&CHANNELS),
            Given::ImageBuffer => {
                let buffer = ocl::Buffer::builder()
                    .queue(queue.clone())
                    .len(CHANNELS.len());
                pixels = buffer.copy_host_slice(&CHANNELS).build()?;
                (builder.image_type(MemObjectType::Image1dBuffer).dims(4))
                    .buffer_sync(pixels.as_core().clone())
            }
            Given::RedImage => (builder.image_type(MemObjectType::Image2d).dims([4, 4]))
                .channel_order(ImageChannelOrder::R)
                .copy_host_slice(&CHANNELS),
        };
        Ok(Some(builder.build()?))
    }
}
