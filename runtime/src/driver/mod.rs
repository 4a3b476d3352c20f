//! The thin layer over the OpenCL C API: every status is checked and every handle released once.
//!
//! Only OpenCL 1.2 entry points are used, since some drivers hang on later ones.
//!
//! `ocl` supplies the bindings and the types for interop, but calls go through `ocl::ffi`. Its own
//! layer panics when there is no platform, on unknown error codes and on zero lengths. It also loses
//! some build logs, gives vectors the wrong alignment, and makes seven calls to set one buffer argument.

mod event;
mod foreign;
mod gate;
mod image;
mod memory;
mod platform;
pub(crate) mod program;
pub(crate) mod query;
mod queue;
mod rows;
mod stack;
mod status;

pub(crate) use event::Event;
pub(crate) use gate::{check_process, enter, serialize_calls};
pub(crate) use image::{Pixels, Place, RawFormat, RawSampler, SamplerMode};
pub(crate) use memory::{Blocking, Mem};
pub(crate) use platform::{Context, DeviceId, Platform};
pub(crate) use queue::{CommandQueue, EnqueueArgs, RawQueue};
pub(crate) use rows::Rows;
pub(crate) use stack::{thread_stack, wait_on_large_stacks};
pub use status::Status;

use crate::{Error, Result};

/// Calls a function that returns a status.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        match $crate::driver::enter() {
            Ok(_turn) => {
                $crate::driver::check(stringify!($function), ::ocl::ffi::$function($($argument),*))
            }
            Err(forked) => Err(forked.into()),
        }
    }};
}

/// Calls a function that returns a value, and its status through a last argument that this adds.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        match $crate::driver::enter() {
            Ok(_turn) => {
                let mut status = 0;
                let created = ::ocl::ffi::$function($($argument,)* &mut status);
                $crate::driver::check(stringify!($function), status).map(|()| created)
            }
            Err(forked) => Err(forked.into()),
        }
    }};
}

/// Declares a type that owns one reference to a driver object.
macro_rules! handle {
    ($(#[$attribute:meta])* $name:ident, $release:ident) => {
        $(#[$attribute])*
        pub(crate) struct $name(pub(in $crate::driver) *mut ::std::ffi::c_void);

        // SAFETY: OpenCL objects belong to no thread.
        unsafe impl Send for $name {}
        // SAFETY: OpenCL calls are thread-safe, but for `clSetKernelArg`, whose wrapper sees to it.
        unsafe impl Sync for $name {}

        impl $name {
            #[inline]
            pub(crate) fn raw(&self) -> *mut ::std::ffi::c_void {
                self.0
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this value owns one reference, and gives it up only here.
                $crate::driver::log_failure(unsafe { $crate::driver::call!($release(self.0)) });
            }
        }
    };
}

pub(crate) use {call, create, handle};

#[inline]
pub(crate) fn check(call: &'static str, code: i32) -> Result<()> {
    if code == 0 {
        return Ok(());
    }
    let status = Status::new(code);
    Err(Error::Driver { call, status })
}

/// Reports a failure that has no caller to return to, as in a destructor.
pub(crate) fn log_failure(result: Result<()>) {
    if let Err(error) = result {
        tracing::warn!(%error, "a clean-up failed");
    }
}

/// Has `callback` called when the process exits, before those that were registered earlier.
pub(crate) fn at_exit(callback: extern "C" fn()) {
    unsafe extern "C" {
        safe fn atexit(callback: extern "C" fn()) -> std::ffi::c_int;
    }
    atexit(callback);
}
