//! The completion of one command.

use std::ops::Range;

use ocl::ffi;

use super::stack::waiting;
use super::{Status, call, check, handle, query};
use crate::Result;

handle!(
    /// Tells when a command has ended.
    Event,
    clReleaseEvent
);

impl Event {
    pub(crate) fn wait(&self) -> Result<()> {
        // SAFETY: one live event is passed, which belongs to no thread.
        unsafe { waiting(|| call!(clWaitForEvents(1, &self.0))) }
    }

    /// Whether the command has ended, so that all later commands of any queue see what it wrote.
    pub(crate) fn is_complete(&self) -> Result<bool> {
        let status = self.status()?;
        check("clGetEventInfo", status.min(0))?;
        if status != ffi::CL_COMPLETE {
            return Ok(false);
        }
        // A query is no synchronisation point, but a wait is. This one returns at once.
        self.wait().map(|()| true)
    }

    /// Waits for the command, and gives its status if it failed.
    pub(crate) fn failure(&self) -> Result<Option<Status>> {
        let mut status = self.status()?;
        if status > ffi::CL_COMPLETE {
            let waited = self.wait();
            status = self.status()?;
            if status >= 0 {
                waited?;
            }
        }
        Ok((status < 0).then(|| Status::new(status)))
    }

    fn status(&self) -> Result<i32> {
        let name = ffi::CL_EVENT_COMMAND_EXECUTION_STATUS;
        // SAFETY: the event is alive, and `query` passes a valid output.
        query::value(|size, out, needed| unsafe {
            call!(clGetEventInfo(self.0, name, size, out, needed))
        })
    }

    /// When the completed command ran, in nanoseconds of the device's clock.
    pub(crate) fn run_time(&self) -> Result<Range<u64>> {
        let time = |name| {
            // SAFETY: the event is alive, and `query` passes a valid output.
            query::value::<u64>(|size, out, needed| unsafe {
                call!(clGetEventProfilingInfo(self.0, name, size, out, needed))
            })
        };
        let start = time(ffi::CL_PROFILING_COMMAND_START)?;
        Ok(start..time(ffi::CL_PROFILING_COMMAND_END)?.max(start))
    }
}
