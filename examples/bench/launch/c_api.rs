//! The peer: hand-written calls of the C API, on clasp's queue and buffers.
//!
//! Two queues of one GPU can differ by a hundredth in the time of a launch.

use std::ffi::c_void;
use std::ptr::{from_ref, null, null_mut};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clasp::Queue;
use clasp::ocl::{self, core, ffi};

pub struct CApi {
    pub queue: ocl::Queue,
    pub program: ocl::Program,
}

pub struct Kernel<'a> {
    api: &'a CApi,
    kernel: core::Kernel,
}

impl CApi {
    pub fn new(gpu: &Queue, source: &str) -> Result<Self> {
        Self::with_flags(gpu, source, "")
    }

    pub fn with_flags(gpu: &Queue, source: &str, flags: &str) -> Result<Self> {
        let queue = gpu.to_ocl()?;
        let (context, device) = (queue.context(), queue.device());
        Ok(Self {
            queue,
            program: ocl::Program::builder()
                .src(source)
                .cmplr_opt(flags)
                .devices(device)
                .build(&context)?,
        })
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel<'_>> {
        let kernel = core::create_kernel(&self.program, name)?;
        Ok(Kernel { api: self, kernel })
    }
}

impl Kernel<'_> {
    /// # Safety
    /// The parameter at `index` is of type `T`, or is a pointer and `value` a live buffer.
    pub unsafe fn set<T: Copy>(&self, index: u32, value: T) -> Result<()> {
        let (kernel, value) = (self.kernel.as_ptr(), from_ref(&value).cast());
        // SAFETY: the caller's promise.
        let status = unsafe { ffi::clSetKernelArg(kernel, index, size_of::<T>(), value) };
        ensure!(status == 0, "clSetKernelArg failed with {status}");
        Ok(())
    }

    /// # Safety
    /// The parameters from `first` on are pointers, and the buffers are alive.
    pub unsafe fn set_buffers(&self, first: u32, buffers: &[*mut c_void]) -> Result<()> {
        // SAFETY: the caller's promise.
        (first..)
            .zip(buffers)
            .try_for_each(|(index, &buffer)| unsafe { self.set(index, buffer) })
    }

    /// # Safety
    /// All arguments are set, and the kernel stays within them.
    pub unsafe fn enqueue<const N: usize>(
        &self,
        global: [usize; N],
        local: Option<[usize; N]>,
    ) -> Result<()> {
        let (queue, kernel) = (self.api.queue.as_ptr(), self.kernel.as_ptr());
        let (global, local) = (
            global.as_ptr(),
            local.as_ref().map_or(null(), |local| local.as_ptr()),
        );
        // SAFETY: both sizes have `N` dimensions, and the caller vouches for the rest.
        let status = unsafe {
            ffi::clEnqueueNDRangeKernel(
                queue,
                kernel,
                N as u32,
                null(),
                global,
                local,
                0,
                null(),
                null_mut(),
            )
        };
        ensure!(status == 0, "clEnqueueNDRangeKernel failed with {status}");
        Ok(())
    }

    pub fn finish(&self) -> Result<()> {
        Ok(self.api.queue.finish()?)
    }
}

/// The time of the launches that `enqueue` makes on `queue`, until they have run.
///
/// On a CPU the kernels compete with the host for its cores, and that scatters the time by far
/// more than any wrapper costs. So there the queue is held back, and only the calls are timed.
///
/// # Safety
/// `queue` is a live command queue.
pub unsafe fn time_launches(
    queue: *mut c_void,
    holds_back: bool,
    enqueue: impl FnOnce() -> Result<()>,
) -> Result<Duration> {
    // SAFETY: the caller's promise.
    let queue = unsafe { core::CommandQueue::from_raw_copied_ptr(queue) };
    let gate = holds_back
        .then(|| core::create_user_event(&queue.context()?))
        .transpose()?;
    if let Some(gate) = &gate {
        core::enqueue_marker_with_wait_list(&queue, Some(gate), None::<&mut core::Event>, None)?;
    }
    let start = Instant::now();
    let enqueued = enqueue();
    let host_time = start.elapsed();
    if let Some(gate) = &gate {
        core::set_user_event_status(gate, core::CommandExecutionStatus::Complete)?;
    }
    core::finish(&queue)?;
    enqueued.map(|()| {
        if holds_back {
            host_time
        } else {
            start.elapsed()
        }
    })
}
