//! Objects that other code made, and references for other code to keep.

use std::ffi::c_void;

use ocl::ffi;

use super::queue::RawQueue;
use super::{CommandQueue, Context, DeviceId, Mem, call, query};
use crate::Result;

impl CommandQueue {
    pub(crate) fn lend(&self) -> Result<ocl::core::CommandQueue> {
        // SAFETY: the queue is alive, and the new reference is handed over.
        unsafe {
            call!(clRetainCommandQueue(self.raw()))
                .map(|()| ocl::core::CommandQueue::from_raw_create_ptr(self.raw()))
        }
    }
}

impl RawQueue {
    pub(crate) fn adopt(queue: &ocl::core::CommandQueue) -> Result<Self> {
        // SAFETY: `ocl` keeps the queue alive, and the new reference is handed over.
        unsafe { call!(clRetainCommandQueue(queue.as_ptr())).map(|()| Self(queue.as_ptr())) }
    }

    pub(crate) fn is_in_order(&self) -> Result<bool> {
        let properties: u64 = self.value(ffi::CL_QUEUE_PROPERTIES)?;
        Ok(properties & ffi::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0)
    }

    pub(crate) fn context(&self) -> Result<Context> {
        let raw = self.value::<usize>(ffi::CL_QUEUE_CONTEXT)? as *mut c_void;
        // SAFETY: the queue keeps its context alive, and the new reference is handed over.
        unsafe { call!(clRetainContext(raw)).map(|()| Context(raw)) }
    }

    pub(crate) fn device(&self) -> Result<DeviceId> {
        Ok(DeviceId(
            self.value::<usize>(ffi::CL_QUEUE_DEVICE)? as *mut c_void
        ))
    }

    fn value<T: Copy + Default>(&self, name: ffi::cl_command_queue_info) -> Result<T> {
        // SAFETY: the queue is alive, and `query` passes a valid output.
        query::value(|size, out, needed| unsafe {
            call!(clGetCommandQueueInfo(self.raw(), name, size, out, needed))
        })
    }
}

impl Context {
    pub(crate) fn lend(&self) -> Result<ocl::core::Context> {
        // SAFETY: the context is alive, and the new reference is handed over.
        unsafe {
            call!(clRetainContext(self.raw()))
                .map(|()| ocl::core::Context::from_raw_create_ptr(self.raw()))
        }
    }
}

impl DeviceId {
    pub(crate) fn lend(self) -> ocl::Device {
        // SAFETY: the device is alive, and `ocl` counts no references to devices.
        unsafe { ocl::core::DeviceId::from_raw(self.0) }.into()
    }
}

impl Mem {
    pub(crate) fn adopt(mem: &ocl::core::Mem) -> Result<Self> {
        // SAFETY: `ocl` keeps the buffer alive, and the new reference is handed over.
        unsafe { call!(clRetainMemObject(mem.as_ptr())).map(|()| Self(mem.as_ptr())) }
    }

    pub(crate) fn lend(&self) -> Result<ocl::core::Mem> {
        // SAFETY: the buffer is alive, and the new reference is handed over.
        unsafe {
            call!(clRetainMemObject(self.raw()))
                .map(|()| ocl::core::Mem::from_raw_create_ptr(self.raw()))
        }
    }

    pub(crate) fn value<T: Copy + Default>(&self, name: ffi::cl_mem_info) -> Result<T> {
        // SAFETY: the buffer is alive, and `query` passes a valid output.
        query::value(|size, out, needed| unsafe {
            call!(clGetMemObjectInfo(self.raw(), name, size, out, needed))
        })
    }
}
