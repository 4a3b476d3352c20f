//! Stands in for the OpenCL library at link time, and finds the real one at the first call.
//!
//! `build.rs` compiles this file alone into the archive that `-lOpenCL` finds. It has every entry
//! point, since other crates of the same program link against it too. It must not refer to any
//! symbol of `core`, which the linker may already have passed: nothing here can panic.

#![no_std]
#![allow(non_snake_case)]

use core::ffi::{c_char, c_void};
use core::mem::transmute;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering};

/// The status of every call when the library or the function is missing: `CL_INVALID_OPERATION`.
/// No real `clGetPlatformIDs` returns it, so clasp can tell that case from a missing driver.
const MISSING: i32 = -59;

#[cfg(unix)]
mod system {
    use super::{c_char, c_void};

    const RTLD_LAZY: i32 = 1;
    const RTLD_GLOBAL: i32 = 0x100;
    const RTLD_NEXT: *mut c_void = -1_isize as *mut c_void;

    unsafe extern "C" {
        fn dlopen(name: *const c_char, flags: i32) -> *mut c_void;
        fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    }

    pub fn open() -> *mut c_void {
        // SAFETY: the names end in NUL. Global, so that a preloaded layer finds what it wraps.
        unsafe {
            let library = dlopen(c"libOpenCL.so.1".as_ptr(), RTLD_LAZY | RTLD_GLOBAL);
            if library.is_null() {
                return dlopen(c"libOpenCL.so".as_ptr(), RTLD_LAZY | RTLD_GLOBAL);
            }
            library
        }
    }

    pub unsafe fn find(library: *mut c_void, name: *const c_char) -> *mut c_void {
        // SAFETY: the caller passes a C string, and what `open` gave.
        unsafe {
            // What is preloaded, such as Oclgrind, comes first, as it would with ordinary linking.
            let next = dlsym(RTLD_NEXT, name);
            if next.is_null() && !library.is_null() { dlsym(library, name) } else { next }
        }
    }
}

#[cfg(windows)]
mod system {
    use super::{c_char, c_void};

    unsafe extern "system" {
        fn LoadLibraryA(name: *const c_char) -> *mut c_void;
        fn GetProcAddress(library: *mut c_void, name: *const c_char) -> *mut c_void;
    }

    pub fn open() -> *mut c_void {
        // SAFETY: the name ends in NUL.
        unsafe { LoadLibraryA(c"OpenCL.dll".as_ptr()) }
    }

    pub unsafe fn find(library: *mut c_void, name: *const c_char) -> *mut c_void {
        // SAFETY: the caller passes a C string, and what `open` gave.
        if library.is_null() { library } else { unsafe { GetProcAddress(library, name) } }
    }
}

#[cold]
#[inline(never)]
fn resolve(cache: &AtomicPtr<c_void>, name: &str) -> *mut c_void {
    static LIBRARY: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
    let mut library = LIBRARY.load(Ordering::Acquire);
    if library.is_null() {
        library = system::open();
        LIBRARY.store(library, Ordering::Release);
    }
    // SAFETY: `address!` ends the name in NUL. Threads that race here find the same address.
    let function = unsafe { system::find(library, name.as_ptr().cast()) };
    cache.store(function, Ordering::Release);
    function
}

/// The real function's address, or null.
macro_rules! address {
    ($name:ident) => {{
        static CACHE: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
        let cached = CACHE.load(Ordering::Acquire);
        if cached.is_null() { resolve(&CACHE, concat!(stringify!($name), "\0")) } else { cached }
    }};
}

/// Defines one forwarder, once each parameter has been given a name. Hygiene keeps the names apart.
macro_rules! forward {
    ($kind:ident $name:ident [$($named:tt)*] $next:ident $($rest:ident)*) => {
        forward!($kind $name [$($named)* (argument: $next)] $($rest)*);
    };
    (status $name:ident [$($named:tt)*]) => {
        forward!(@define $name [$($named)*] -> i32, MISSING);
    };
    (object $name:ident [$($named:tt)*]) => {
        forward!(@define $name [$($named)* (status: *mut i32)] -> P, {
            if !status.is_null() {
                *status = MISSING;
            }
            0
        });
    };
    (plain $name:ident [$($named:tt)*]) => {
        forward!(@define $name [$($named)*] -> P, 0);
    };
    (@define $name:ident [$(($argument:ident: $type:ty))*] -> $result:ty, $if_missing:expr) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "system" fn $name($($argument: $type),*) -> $result {
            type Function = unsafe extern "system" fn($($type),*) -> $result;

            // Callers on Windows expect a DLL, and go through its import table.
            #[cfg(windows)]
            #[unsafe(export_name = concat!("__imp_", stringify!($name)))]
            static IMPORT: Function = $name;

            // SAFETY: the real function has this signature, and the caller meets its terms.
            unsafe {
                match transmute::<*mut c_void, Option<Function>>(address!($name)) {
                    Some(function) => function($($argument),*),
                    None => $if_missing,
                }
            }
        }
    };
}

macro_rules! forwarders {
    ($kind:ident: $($name:ident($($parameter:ident)*))*) => {
        $(forward!($kind $name [] $($parameter)*);)*
    };
}

/// A pointer, a handle or a `size_t`.
type P = usize;
/// A 32-bit integer.
type I = u32;
/// A 64-bit set of flags.
type L = u64;

include!("entry_points.rs");
