//! Sharing queues and buffers with `ocl`, and with C libraries, without a copy.

use std::ffi::c_void;

use ocl::{OclPrm, ffi};

use crate::driver::{CommandQueue, Mem, RawQueue};
use crate::memory::{Allocation, Form, element_size};
use crate::tune::journal;
use crate::{Buffer, Device, Element, Error, Queue, Result, Slice};

impl Queue {
    /// Takes a share in an in-order queue of `ocl`'s. Work from either side runs in the order given.
    ///
    /// Queues of one context and device get the same [`Device`], which is none of
    /// [`Device::all`] unless clasp made the context.
    ///
    /// ```
    /// use clasp::{Queue, ocl};
    ///
    /// let gpu = Queue::new()?;
    /// let theirs: ocl::Queue = gpu.to_ocl()?;
    /// assert_eq!(Queue::from_ocl(&theirs)?.device(), gpu.device());
    /// # Ok::<(), clasp::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] if the queue runs out of order.
    pub fn from_ocl(queue: &ocl::Queue) -> Result<Self> {
        let commands = RawQueue::adopt(queue)?;
        if !commands.is_in_order()? {
            let reason = "the queue runs out of order. Create it without that property";
            return Err(Error::invalid("Queue::from_ocl", reason));
        }
        let device = Device::within(commands.context()?, commands.device()?)?;
        let commands = CommandQueue::new(commands, *device.quirks());
        Self::wrap(&device, commands, false, false)
    }

    /// This same queue, for `ocl`. Its `context()` is the one that clasp's buffers live in.
    pub fn to_ocl(&self) -> Result<ocl::Queue> {
        let context = self.device().context()?.lend()?.into();
        // `ocl` cannot wrap a handle, but lets us replace the one inside a queue of its own.
        let mut queue = ocl::Queue::new(&context, self.device().handle().lend(), None)
            .map_err(|error| Error::invalid("to_ocl", error.to_string()))?;
        *queue = self.commands().lend()?;
        Ok(queue)
    }

    /// The `cl_command_queue`, valid while this queue is.
    pub fn as_raw(&self) -> *mut c_void {
        self.commands().raw()
    }

    /// Takes a share in a buffer of `ocl`'s, of this queue's context.
    ///
    /// # Safety
    /// The buffer is initialised, and its flags allow what is done with it. Other code uses it only
    /// through this queue, or finishes before clasp's next use; and not at all while it is
    /// [mapped](Self::map). No other [`Buffer`] holds any of its memory.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the buffer is of another context, or lies in host memory that is not
    /// [aligned](crate::DeviceInfo::buffer_alignment) as the device's own buffers are.
    pub unsafe fn adopt<T: Element + OclPrm>(&self, buffer: &ocl::Buffer<T>) -> Result<Buffer<T>> {
        let mem = Mem::adopt(buffer.as_core())?;
        if mem.value::<usize>(ffi::CL_MEM_CONTEXT)? != self.device().context()?.raw().addr() {
            let reason =
                "the buffer belongs to another context. Adopt its queue with `Queue::from_ocl`";
            return Err(Error::invalid("adopt", reason));
        }
        // Proofs of alignment count from the start of a buffer.
        let align = self.device().info().buffer_alignment;
        if !mem
            .value::<usize>(ffi::CL_MEM_HOST_PTR)?
            .is_multiple_of(align)
        {
            let reason = format!("the buffer's host memory must be aligned to {align} bytes");
            return Err(Error::invalid("adopt", reason));
        }
        let bytes = mem.value(ffi::CL_MEM_SIZE)?;
        let allocation = Allocation::new(self.device(), self.commands(), mem, bytes, Form::Buffer);
        Ok(Buffer::new(allocation, bytes / element_size::<T>()))
    }

    /// This same buffer, for `ocl`, with this queue as its default. It also does
    /// [`acquire`](Self::acquire).
    ///
    /// # Safety
    /// Other code uses the buffer only through this queue, or finishes before clasp's next use; and
    /// not at all while it is [mapped](Self::map).
    ///
    /// # Errors
    /// [`Error::Invalid`] if the buffer is empty, and those of `acquire`.
    pub unsafe fn lend<T: Element + OclPrm>(&self, buffer: &Buffer<T>) -> Result<ocl::Buffer<T>> {
        if buffer.is_empty() {
            return Err(Error::invalid("lend", "`ocl` has no empty buffers"));
        }
        self.acquire(buffer)?;
        // As in `to_ocl`. The stand-in is never touched, so drivers give it no memory.
        let stand_in = ocl::Buffer::builder()
            .queue(self.to_ocl()?)
            .len(buffer.len())
            .build();
        let mut lent = stand_in.map_err(|error| Error::invalid("lend", error.to_string()))?;
        *lent = buffer.region().mem().lend()?;
        Ok(lent)
    }

    /// Prepares a buffer for commands that other code will put on this queue: they will come after
    /// its earlier work on other queues, and before its next use on one.
    ///
    /// It counts as a read, since clasp cannot follow a fault through other code. So it waits for
    /// the guarded launches that the slice depends on.
    ///
    /// # Errors
    /// Those of [`download`](Self::download).
    pub fn acquire<T>(&self, slice: &Slice<T>) -> Result<()> {
        let region = slice.region();
        self.check_device(region)?;
        region.allocation.never_reuse();
        let hand_over = || region.allocation.order().hand_to(self.commands());
        self.reporting_faults(region.read(), hand_over)?;
        // `tune` cannot see what other code writes, so it must be ready to put all of it back.
        journal::save(self, &[region.update()])
    }
}

impl<T> Slice<T> {
    /// The `cl_mem` of the whole buffer, valid while the buffer is. The slice starts at
    /// [`byte_offset`](Self::byte_offset).
    pub fn as_raw(&self) -> *mut c_void {
        self.region().allocation.never_reuse();
        self.region().raw()
    }

    /// Where the slice starts in its buffer, in bytes.
    pub fn byte_offset(&self) -> usize {
        self.region().offset()
    }
}
