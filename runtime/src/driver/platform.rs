//! Platforms, devices and contexts.

use std::ffi::{CStr, c_void};
use std::ptr;

use ocl::ffi;

use super::{call, create, handle, query};
use crate::{Error, Result};

/// One installed driver.
#[derive(Clone, Copy)]
pub(crate) struct Platform(ffi::cl_platform_id);

impl Platform {
    /// Every platform; at least one.
    pub(crate) fn all() -> Result<Vec<Self>> {
        super::gate::watch_forks();
        // SAFETY: `counted` passes room for `len` handles.
        match query::counted(ptr::null_mut(), |len, out, count| unsafe {
            call!(clGetPlatformIDs(len, out, count))
        }) {
            Ok(ids) if ids.is_empty() => Err(Error::NoPlatform),
            Ok(ids) => Ok(ids.into_iter().map(Self).collect()),
            Err(error) => Err(match error.driver_code() {
                Some(ffi::CL_PLATFORM_NOT_FOUND_KHR) => Error::NoPlatform,
                // Only the forwarders of build.rs answer this call so.
                Some(ffi::CL_INVALID_OPERATION) => Error::NoLibrary,
                _ => error,
            }),
        }
    }

    /// The address of an extension's function, if the platform has it.
    pub(crate) fn extension_function(self, name: &CStr) -> Option<*mut c_void> {
        // SAFETY: platforms live as long as the process, and the name is terminated.
        let address =
            unsafe { ffi::clGetExtensionFunctionAddressForPlatform(self.0, name.as_ptr()) };
        (!address.is_null()).then_some(address)
    }

    pub(crate) fn text(self, name: ffi::cl_platform_info) -> Result<String> {
        // SAFETY: platforms live as long as the process, and `query` passes a valid output.
        query::text(|size, out, needed| unsafe {
            call!(clGetPlatformInfo(self.0, name, size, out, needed))
        })
    }

    pub(crate) fn devices(self) -> Result<Vec<DeviceId>> {
        // SAFETY: `counted` passes room for `len` handles.
        let found = query::counted(ptr::null_mut(), |len, out, count| unsafe {
            call!(clGetDeviceIDs(
                self.0,
                ffi::CL_DEVICE_TYPE_ALL,
                len,
                out,
                count
            ))
        });
        match found {
            Err(error) if error.driver_code() == Some(ffi::CL_DEVICE_NOT_FOUND) => Ok(Vec::new()),
            found => Ok(found?.into_iter().map(DeviceId).collect()),
        }
    }
}

/// A device, which lives as long as the process or as the context that it came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct DeviceId(pub(super) ffi::cl_device_id);

// SAFETY: OpenCL devices belong to no thread.
unsafe impl Send for DeviceId {}
// SAFETY: calls on a device are thread-safe.
unsafe impl Sync for DeviceId {}

impl DeviceId {
    pub(crate) fn raw(self) -> ffi::cl_device_id {
        self.0
    }

    pub(crate) fn platform(self) -> Result<Platform> {
        let address: usize = self.value(ffi::CL_DEVICE_PLATFORM)?;
        Ok(Platform(address as ffi::cl_platform_id))
    }

    pub(crate) fn value<T: Copy + Default>(self, name: ffi::cl_device_info) -> Result<T> {
        query::value(self.ask(name))
    }

    pub(crate) fn list<T: Copy + Default>(self, name: ffi::cl_device_info) -> Result<Vec<T>> {
        query::list(self.ask(name))
    }

    pub(crate) fn text(self, name: ffi::cl_device_info) -> Result<String> {
        query::text(self.ask(name))
    }

    fn ask(self, name: u32) -> impl Fn(usize, *mut c_void, *mut usize) -> Result<()> {
        // SAFETY: the device is alive, and `query` passes a valid output.
        move |size, out, needed| unsafe { call!(clGetDeviceInfo(self.0, name, size, out, needed)) }
    }
}

handle!(
    /// The scope within which queues share memory and programs.
    Context,
    clReleaseContext
);

impl Context {
    pub(crate) fn new(device: DeviceId) -> Result<Self> {
        let platform = device.platform()?.0 as isize;
        let properties = [ffi::CL_CONTEXT_PLATFORM as isize, platform, 0];
        // SAFETY: the properties end in zero, and one device is passed.
        unsafe {
            create!(clCreateContext(
                properties.as_ptr(),
                1,
                &device.0,
                None,
                ptr::null_mut()
            ))
        }
        .map(Self)
    }
}
