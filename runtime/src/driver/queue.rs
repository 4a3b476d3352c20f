//! Command queues.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr;

use ocl::ffi;

use super::stack::waiting;
use super::{Context, DeviceId, Event, call, create, handle};
use crate::device::Quirks;
use crate::{Error, Result};

handle!(RawQueue, clReleaseCommandQueue);

/// An in-order queue.
pub(crate) struct CommandQueue {
    handle: RawQueue,
    quirks: Quirks,
}

/// The place of one command in a queue: the first and last arguments of a `clEnqueue…` call.
pub(crate) struct EnqueueArgs<'a> {
    queue: &'a CommandQueue,
    event: *mut ffi::cl_event,
    _event: PhantomData<&'a mut ffi::cl_event>,
}

impl<'a> EnqueueArgs<'a> {
    #[inline]
    pub(crate) fn queue(&self) -> ffi::cl_command_queue {
        self.queue.raw()
    }

    /// Lets `enqueue` make a blocking command, and sees to it that this has really ended, and well.
    ///
    /// # Safety
    /// `enqueue` and its result hold nothing that belongs to one thread.
    pub(super) unsafe fn block<T>(
        &self,
        enqueue: impl FnOnce(&EnqueueArgs<'_>) -> Result<T>,
    ) -> Result<T> {
        let queue = self.queue;
        if queue.quirks.hides_failed_commands && self.event.is_null() {
            let mut event = ptr::null_mut();
            // SAFETY: the caller's promise.
            let result = unsafe {
                EnqueueArgs {
                    event: &mut event,
                    ..*self
                }
                .block(enqueue)
            };
            drop((!event.is_null()).then(|| Event(event)));
            return result;
        }
        // SAFETY: the caller's promise.
        let value = unsafe { waiting(|| enqueue(self)) }?;
        queue.confirm_wait().inspect_err(|_| queue.drain())?;
        if queue.quirks.hides_failed_commands {
            // SAFETY: the command has stored its event, which the maker of the slot releases.
            let event = ManuallyDrop::new(Event(unsafe { *self.event }));
            if let Some(status) = event.failure()? {
                let command = "a transfer between the host and the device".to_owned();
                return Err(Error::Command { command, status });
            }
        }
        Ok(value)
    }

    /// A place for a helping command that comes before this one.
    pub(super) fn before(&self) -> EnqueueArgs<'_> {
        self.queue.slot()
    }

    /// A place for a helping command that comes after this one.
    pub(crate) fn after(&self) -> EnqueueArgs<'a> {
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
    pub(crate) fn slot(&self) -> EnqueueArgs<'_> {
        EnqueueArgs {
            queue: self,
            event: ptr::null_mut(),
            _event: PhantomData,
        }
    }

    /// Lets `enqueue` make one command, and gives its event.
    pub(crate) fn with_event(
        &self,
        enqueue: impl FnOnce(EnqueueArgs<'_>) -> Result<()>,
    ) -> Result<Event> {
        let mut event = ptr::null_mut();
        let enqueued = enqueue(EnqueueArgs {
            event: &mut event,
            ..self.slot()
        });
        // A command that fails after it was enqueued has an event too.
        let event = (!event.is_null()).then(|| Event(event));
        enqueued.map(|()| event.expect("a command was enqueued"))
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
        // SAFETY: the queue is alive, and belongs to no thread.
        unsafe { waiting(|| call!(clFinish(self.raw()))) }?;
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
