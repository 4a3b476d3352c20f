//! Programs and kernels.

use std::ffi::{CString, c_void};
use std::ptr;

use ocl::ffi;

use super::{Context, DeviceId, EnqueueArgs, call, create, handle, query};
use crate::Result;

handle!(
    /// A program for one device.
    Program,
    clReleaseProgram
);

handle!(
    /// An entry point and its arguments. It keeps its program alive.
    Kernel,
    clReleaseKernel
);

/// A buffer, image or sampler that someone else owns, or null.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Object(pub *mut c_void);

// SAFETY: OpenCL objects belong to no thread.
unsafe impl Send for Object {}

/// What the driver says of a built kernel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KernelLimits {
    pub group_size: u64,
    pub group_multiple: u64,
    pub local_bytes: u64,
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("names and options hold no NUL")
}

impl Program {
    pub(crate) fn from_source(context: &Context, text: &str) -> Result<Self> {
        // A length of 0 would stand for a terminated string, so even empty text gets a line.
        let text = if text.is_empty() { "\n" } else { text };
        let (start, length) = (text.as_ptr().cast(), text.len());
        // SAFETY: one string is passed, with its length.
        unsafe { create!(clCreateProgramWithSource(context.raw(), 1, &start, &length)) }.map(Self)
    }

    /// # Safety
    /// `binary` is exactly what [`binary`](Self::binary) gave on this device and driver. Drivers
    /// run it unchecked, and some abort on any other bytes.
    pub(crate) unsafe fn from_binary(
        context: &Context,
        device: DeviceId,
        binary: &[u8],
    ) -> Result<Self> {
        let (start, length, mut status) = (binary.as_ptr(), binary.len(), 0);
        // SAFETY: one device and one binary are passed, and the caller vouches for its content.
        unsafe {
            create!(clCreateProgramWithBinary(
                context.raw(),
                1,
                &device.raw(),
                &length,
                &start,
                &mut status
            ))
        }
        .map(Self)
    }

    pub(crate) fn build(&self, device: DeviceId, options: &str) -> Result<()> {
        let options = c_string(options);
        // SAFETY: one device is passed, and with no callback the build is over when this returns.
        unsafe {
            call!(clBuildProgram(
                self.raw(),
                1,
                &device.raw(),
                options.as_ptr(),
                None,
                ptr::null_mut()
            ))
        }
    }

    pub(crate) fn log(&self, device: DeviceId) -> Result<String> {
        // SAFETY: the program is alive, and `query` passes a valid output.
        query::text(|size, out, needed| unsafe {
            call!(clGetProgramBuildInfo(
                self.raw(),
                device.raw(),
                ffi::CL_PROGRAM_BUILD_LOG,
                size,
                out,
                needed
            ))
        })
    }

    /// The binary for `device`. An adopted context may have other devices too.
    pub(crate) fn binary(&self, device: DeviceId) -> Result<Vec<u8>> {
        let ask = |name| {
            // SAFETY: the program is alive, and the output is valid for the answer.
            move |size, out, needed| unsafe {
                call!(clGetProgramInfo(self.raw(), name, size, out, needed))
            }
        };
        let devices: Vec<ffi::cl_device_id> = query::list(ask(ffi::CL_PROGRAM_DEVICES))?;
        let sizes: Vec<usize> = query::list(ask(ffi::CL_PROGRAM_BINARY_SIZES))?;
        let mut binaries: Vec<Vec<u8>> = sizes.into_iter().map(|size| vec![0; size]).collect();
        let mut outputs: Vec<*mut u8> = binaries.iter_mut().map(Vec::as_mut_ptr).collect();
        let (size, out) = (size_of_val(&*outputs), outputs.as_mut_ptr().cast());
        ask(ffi::CL_PROGRAM_BINARIES)(size, out, ptr::null_mut())?;
        let found = devices
            .into_iter()
            .zip(binaries)
            .find(|(id, _)| *id == device.raw());
        Ok(found.map(|(_, binary)| binary).unwrap_or_default())
    }

    pub(crate) fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_string(name);
        // SAFETY: the program is alive, and the name is terminated.
        unsafe { create!(clCreateKernel(self.raw(), name.as_ptr())) }.map(Kernel)
    }
}

impl Kernel {
    pub(crate) fn limits(&self, device: DeviceId) -> Result<KernelLimits> {
        let ask = |name| {
            // SAFETY: the kernel is alive, and `query` passes a valid output.
            move |size, out, needed| unsafe {
                call!(clGetKernelWorkGroupInfo(
                    self.raw(),
                    device.raw(),
                    name,
                    size,
                    out,
                    needed
                ))
            }
        };
        let size = |name| query::value::<usize>(ask(name)).map(|size| size.max(1) as u64);
        Ok(KernelLimits {
            group_size: size(ffi::CL_KERNEL_WORK_GROUP_SIZE)?,
            group_multiple: size(ffi::CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?,
            local_bytes: query::value(ask(ffi::CL_KERNEL_LOCAL_MEM_SIZE))?,
        })
    }

    /// # Safety
    /// The parameter at `index` is a value of `size` bytes, and `words` hold that many.
    #[inline]
    pub(crate) unsafe fn set_value(
        &mut self,
        index: usize,
        words: &[u64],
        size: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise, and `&mut` keeps other threads out.
        unsafe {
            call!(clSetKernelArg(
                self.raw(),
                index as u32,
                size,
                words.as_ptr().cast()
            ))
        }
    }

    /// # Safety
    /// The parameter at `index` is a `__local` pointer.
    #[inline]
    pub(crate) unsafe fn set_local(&mut self, index: usize, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise, and `&mut` keeps other threads out.
        unsafe { call!(clSetKernelArg(self.raw(), index as u32, bytes, ptr::null())) }
    }

    /// # Safety
    /// `object` is alive, of this kernel's context, and of the kind that the parameter at `index` takes.
    #[inline]
    pub(crate) unsafe fn set_object(&mut self, index: usize, object: Object) -> Result<()> {
        let handle = (&raw const object.0).cast();
        // SAFETY: the caller's promise, and `&mut` keeps other threads out.
        unsafe {
            call!(clSetKernelArg(
                self.raw(),
                index as u32,
                size_of::<Object>(),
                handle
            ))
        }
    }

    /// # Safety
    /// All arguments are set and alive, and no work-item of this grid leaves its memory.
    #[inline]
    pub(crate) unsafe fn enqueue(
        &mut self,
        slot: EnqueueArgs<'_>,
        dimensions: usize,
        [global, local]: [[usize; 3]; 2],
    ) -> Result<()> {
        // SAFETY: each size has three dimensions, the wait list is empty, and the caller vouches
        // for the rest.
        unsafe {
            call!(clEnqueueNDRangeKernel(
                slot.queue(),
                self.raw(),
                dimensions as u32,
                ptr::null(),
                global.as_ptr(),
                local.as_ptr(),
                0,
                ptr::null(),
                slot.event()
            ))
        }
    }
}

impl Kernel {
    /// The size of the largest sub-group in a group of size `local`, and how many there are.
    ///
    /// # Safety
    /// The device has `cl_khr_subgroups` or `cl_intel_subgroups`.
    pub(crate) unsafe fn sub_groups(&self, device: DeviceId, local: &[usize]) -> Result<[u64; 2]> {
        type Pointer = *mut c_void;
        type Query = unsafe extern "system" fn(
            Pointer,
            Pointer,
            u32,
            usize,
            *const usize,
            usize,
            *mut usize,
            *mut usize,
        ) -> i32;
        /// `CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE` and `CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE`.
        const NAMES: [u32; 2] = [0x2033, 0x2034];
        let (platform, _turn) = (device.platform()?, super::enter()?);
        let Some(address) = platform.extension_function(c"clGetKernelSubGroupInfoKHR") else {
            return Ok([0; 2]);
        };
        // SAFETY: both extensions give the function this signature.
        let ask = unsafe { std::mem::transmute::<Pointer, Query>(address) };
        let mut answers = [0; 2];
        for (name, answer) in NAMES.into_iter().zip(&mut answers) {
            let (input, room) = (size_of_val(local), size_of::<usize>());
            // SAFETY: the kernel is alive, and the input and the output have these sizes.
            let status = unsafe {
                ask(
                    self.raw(),
                    device.raw(),
                    name,
                    input,
                    local.as_ptr(),
                    room,
                    answer,
                    ptr::null_mut(),
                )
            };
            super::check("clGetKernelSubGroupInfoKHR", status)?;
        }
        Ok(answers.map(|answer| answer as u64))
    }
}
