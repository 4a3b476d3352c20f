//! The completion of one command.

use std::ops::Range;

use ocl::ffi;

use super::{call, check, handle, query};
use crate::Result;

handle!(
    /// Tells when a command has ended.
    Event,
    clReleaseEvent
);

impl Event {
    pub(crate) fn wait(&self) -> Result<()> {
        // SAFETY: one live event is passed.
        unsafe { call!(clWaitForEvents(1, &self.0)) }
    }

    pub(crate) fn is_complete(&self) -> Result<bool> {
        let name = ffi::CL_EVENT_COMMAND_EXECUTION_STATUS;
        // SAFETY: the event is alive, and `query` passes a valid output.
        let status: i32 = query::value(|size, out, needed| unsafe {
            call!(clGetEventInfo(self.0, name, size, out, needed))
        })?;
        check("clGetEventInfo", status.min(0))?;
        Ok(status == ffi::CL_COMPLETE)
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
