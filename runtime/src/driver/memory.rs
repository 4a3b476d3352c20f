//! Buffers, and the commands that move their bytes. The driver checks the device side of each.

use std::ops::Range;
use std::ptr;

use ocl::ffi;

use super::{Context, DeviceId, EnqueueArgs, call, create, handle};
use crate::Result;
use crate::device::Quirks;

handle!(
    /// A buffer or an image. The driver keeps it until the commands that use it have ended.
    Mem,
    clReleaseMemObject
);

/// Whether a transfer returns only once the host memory is free again.
#[derive(Clone, Copy)]
pub(crate) enum Blocking {
    No = 0,
    Yes = 1,
}

/// The flags that say where a buffer or an image lies.
pub(super) fn placement(quirks: &Quirks) -> ffi::cl_mem_flags {
    // On such a CPU device this is the same memory, but allocated at once.
    if quirks.aborts_on_lazy_allocation {
        ffi::CL_MEM_ALLOC_HOST_PTR
    } else {
        0
    }
}

impl Mem {
    /// An uninitialised buffer in page-locked host memory.
    pub(crate) fn pinned(context: &Context, bytes: usize) -> Result<Self> {
        Self::with_flags(context, bytes, ffi::CL_MEM_ALLOC_HOST_PTR)
    }

    /// An uninitialised buffer that stays in the host's memory when kernels use it.
    ///
    /// # Safety
    /// The device has `cl_nv_create_buffer`.
    pub(crate) unsafe fn located_on_host(
        context: &Context,
        device: DeviceId,
        bytes: usize,
    ) -> Result<Option<Self>> {
        type Pointer = *mut std::ffi::c_void;
        type Create =
            unsafe extern "system" fn(Pointer, u64, u64, usize, Pointer, *mut i32) -> Pointer;
        const CL_MEM_LOCATION_HOST_NV: u64 = 1;
        let (platform, _turn) = (device.platform()?, super::enter()?);
        let Some(address) = platform.extension_function(c"clCreateBufferNV") else {
            return Ok(None);
        };
        let (flags, place, mut status) = (ffi::CL_MEM_READ_WRITE, CL_MEM_LOCATION_HOST_NV, 0);
        // SAFETY: the extension gives the function this signature, and no host memory is passed.
        let mem = unsafe {
            let create = std::mem::transmute::<Pointer, Create>(address);
            create(
                context.raw(),
                flags,
                place,
                bytes,
                ptr::null_mut(),
                &mut status,
            )
        };
        super::check("clCreateBufferNV", status).map(|()| Some(Self(mem)))
    }

    /// An uninitialised buffer.
    pub(crate) fn buffer(context: &Context, bytes: usize, quirks: &Quirks) -> Result<Self> {
        Self::with_flags(context, bytes, placement(quirks))
    }

    /// A buffer that starts with these words. It takes no command, so it waits for no queue.
    pub(crate) fn holding(context: &Context, words: &[u64]) -> Result<Self> {
        let flags = ffi::CL_MEM_READ_WRITE | ffi::CL_MEM_COPY_HOST_PTR;
        let (bytes, from) = (size_of_val(words), words.as_ptr().cast_mut().cast());
        // SAFETY: the driver only reads the words, and does so before it returns.
        unsafe { create!(clCreateBuffer(context.raw(), flags, bytes, from)) }.map(Self)
    }

    fn with_flags(context: &Context, bytes: usize, flags: ffi::cl_mem_flags) -> Result<Self> {
        let flags = ffi::CL_MEM_READ_WRITE | flags;
        // SAFETY: no host memory is passed.
        unsafe { create!(clCreateBuffer(context.raw(), flags, bytes, ptr::null_mut())) }.map(Self)
    }
}

impl EnqueueArgs<'_> {
    /// # Safety
    /// As for [`block`](Self::block).
    unsafe fn transfer(
        &self,
        blocking: Blocking,
        enqueue: impl FnOnce(&EnqueueArgs<'_>) -> Result<()>,
    ) -> Result<()> {
        match blocking {
            // SAFETY: the caller's promise.
            Blocking::Yes => unsafe { self.block(enqueue) },
            Blocking::No => enqueue(self),
        }
    }

    /// # Safety
    /// `to` is valid for writes of `bytes.len()` bytes, and untouched, until the command ends.
    pub(crate) unsafe fn read(
        self,
        from: &Mem,
        bytes: Range<usize>,
        to: *mut u8,
        blocking: Blocking,
    ) -> Result<()> {
        // SAFETY: the caller vouches for `to`.
        unsafe {
            self.transfer(blocking, |slot| {
                call!(clEnqueueReadBuffer(
                    slot.queue(),
                    from.0,
                    blocking as u32,
                    bytes.start,
                    bytes.len(),
                    to.cast(),
                    0,
                    ptr::null(),
                    slot.event()
                ))
            })
        }
    }

    /// # Safety
    /// `from` is valid for reads of `bytes.len()` bytes, and unchanged, until the command ends.
    pub(crate) unsafe fn write(
        self,
        to: &Mem,
        bytes: Range<usize>,
        from: *const u8,
        blocking: Blocking,
    ) -> Result<()> {
        // SAFETY: the caller vouches for `from`.
        unsafe {
            self.transfer(blocking, |slot| {
                call!(clEnqueueWriteBuffer(
                    slot.queue(),
                    to.0,
                    blocking as u32,
                    bytes.start,
                    bytes.len(),
                    from.cast(),
                    0,
                    ptr::null(),
                    slot.event()
                ))
            })
        }
    }

    /// Waits until the host can use `bytes`, and gives their address.
    pub(crate) fn map(self, mem: &Mem, bytes: Range<usize>, write: bool) -> Result<*mut u8> {
        let flags = ffi::CL_MAP_READ | if write { ffi::CL_MAP_WRITE } else { 0 };
        // SAFETY: no host memory is passed.
        let address = unsafe {
            self.block(|slot| {
                create!(clEnqueueMapBuffer(
                    slot.queue(),
                    mem.0,
                    ffi::CL_TRUE,
                    flags,
                    bytes.start,
                    bytes.len(),
                    0,
                    ptr::null(),
                    slot.event()
                ))
            })
        };
        address.map(|address| address.cast())
    }

    /// # Safety
    /// `address` came from mapping `mem`, and is not used again.
    pub(crate) unsafe fn unmap(self, mem: &Mem, address: *mut u8) -> Result<()> {
        // SAFETY: the caller vouches for `address`.
        unsafe {
            call!(clEnqueueUnmapMemObject(
                self.queue(),
                mem.0,
                address.cast(),
                0,
                ptr::null(),
                self.event()
            ))
        }
    }

    pub(crate) fn copy(&self, from: &Mem, bytes: Range<usize>, to: &Mem, at: usize) -> Result<()> {
        // SAFETY: no host memory is passed.
        unsafe {
            call!(clEnqueueCopyBuffer(
                self.queue(),
                from.0,
                to.0,
                bytes.start,
                at,
                bytes.len(),
                0,
                ptr::null(),
                self.event()
            ))
        }
    }

    /// The size of `pattern` is a power of two up to 128, and divides both ends of `bytes`.
    pub(crate) fn fill<T: ?Sized>(self, to: &Mem, bytes: Range<usize>, pattern: &T) -> Result<()> {
        let (pattern, size) = (ptr::from_ref(pattern).cast(), size_of_val(pattern));
        // SAFETY: the driver copies the pattern before it returns.
        unsafe {
            call!(clEnqueueFillBuffer(
                self.queue(),
                to.0,
                pattern,
                size,
                bytes.start,
                bytes.len(),
                0,
                ptr::null(),
                self.event()
            ))
        }
    }
}
