//! Command queues.

use std::marker::PhantomData;
use std::ptr;

use ocl::ffi;

use super::{Context, DeviceId, Event, call, create, handle};
use crate::Result;
use crate::device::Quirks;

handle!(RawQueue, clReleaseCommandQueue);

/// An in-order queue.
pub(crate) struct CommandQueue {
    handle: RawQueue,
    quirks: Quirks,
}

/// The place of one command in a queue: the first and last arguments of a `clEnqueue…` call.
pub(crate) struct Slot<'a> {
    queue: &'a CommandQueue,
    event: *mut ffi::cl_event,
    _event: PhantomData<&'a mut ffi::cl_event>,
}

impl<'a> Slot<'a> {
    #[inline]
    pub(crate) fn queue(&self) -> ffi::cl_command_queue {
        self.queue.raw()
    }

    /// Takes the result of a blocking command, and sees to it that it has really blocked.
    pub(super) fn blocked<T>(&self, result: Result<T>) -> Result<T> {
        let value = result?;
        self.queue
            .confirm_wait()
            .inspect_err(|_| self.queue.drain())?;
        Ok(value)
    }

    /// A place for a helping command that comes before this one.
    pub(super) fn before(&self) -> Slot<'_> {
        self.queue.slot()
    }

    /// A place for a helping command that comes after this one.
    pub(crate) fn after(&self) -> Slot<'a> {
        self.queue.slot()
    }

    /// Null, unless something needs the command's event.
    #[inline]
    pub(crate) fn event(&self) -> *mut ffi::cl_event {
        self.event
    }
}

impl RawQueue {
    pub(crate) fn new(context: &Context, device: DeviceId, timed: bool) -> Result<Self> {
        let properties = if timed {
            ffi::CL_QUEUE_PROFILING_ENABLE
        } else {
            0
        };
        // SAFETY: the context and the device are alive.
        unsafe { create!(clCreateCommandQueue(context.raw(), device.0, properties)) }.map(Self)
    }
}

impl CommandQueue {
    pub(crate) fn new(handle: RawQueue, quirks: Quirks) -> Self {
        Self { handle, quirks }
    }

    #[inline]
    pub(crate) fn raw(&self) -> ffi::cl_command_queue {
        self.handle.raw()
    }

    /// A place for a command whose event nobody needs.
    #[inline]
    pub(crate) fn slot(&self) -> Slot<'_> {
        Slot {
            queue: self,
            event: ptr::null_mut(),
            _event: PhantomData,
        }
    }

    /// Lets `enqueue` make one command, and gives its event.
    pub(crate) fn with_event(&self, enqueue: impl FnOnce(Slot<'_>) -> Result<()>) -> Result<Event> {
        let mut event = ptr::null_mut();
        enqueue(Slot {
            event: &mut event,
            ..self.slot()
        })?;
        Ok(Event(event))
    }

    /// An event that follows all the commands so far.
    pub(crate) fn marker(&self) -> Result<Event> {
        // SAFETY: the wait list is empty.
        self.with_event(|slot| unsafe {
            call!(clEnqueueMarkerWithWaitList(
                slot.queue(),
                0,
                ptr::null(),
                slot.event()
            ))
        })
    }

    /// Makes later commands wait for `event`, whose own queue must have been flushed.
    pub(crate) fn follow(&self, event: &Event) -> Result<()> {
        // SAFETY: the wait list holds one live event.
        unsafe {
            call!(clEnqueueBarrierWithWaitList(
                self.raw(),
                1,
                &event.raw(),
                ptr::null_mut()
            ))
        }
    }

    pub(crate) fn flush(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        unsafe { call!(clFlush(self.raw())) }
    }

    pub(crate) fn finish(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        unsafe { call!(clFinish(self.raw())) }?;
        self.confirm_wait()
    }

    fn confirm_wait(&self) -> Result<()> {
        if self.quirks.waits_return_early {
            self.marker()?.wait()
        } else {
            Ok(())
        }
    }

    /// After a failure, sees to it that no command still uses host memory that is about to be
    /// freed. A queue that cannot finish at the second try has lost its device, and runs nothing.
    pub(crate) fn drain(&self) {
        super::log_failure(self.finish().or_else(|_| self.finish()));
    }
}
