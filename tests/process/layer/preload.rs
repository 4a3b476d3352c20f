//! A library to preload in front of the real OpenCL one. It counts the references that the program
//! holds, makes a chosen call fail, and lets a test change what the driver seems to do.

#![allow(non_snake_case)]

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::Mutex;
use std::sync::atomic::{AtomicI32, AtomicIsize, AtomicPtr, AtomicUsize, Ordering::SeqCst};

mod state;

use state::{Arguments, Hook, State};

#[unsafe(no_mangle)]
static LAYER: State = State {
    countdown: AtomicIsize::new(0),
    code: AtomicI32::new(0),
    failed: AtomicPtr::new(std::ptr::null_mut()),
    references: AtomicUsize::new(0),
    log: AtomicPtr::new(std::ptr::null_mut()),
    hook: AtomicPtr::new(std::ptr::null_mut()),
};
/// The references that the program holds, by handle.
static HELD: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

unsafe extern "C" {
    fn dlsym(library: isize, name: *const c_char) -> *mut c_void;
}

unsafe fn real(name: &CStr, arguments: Arguments) -> usize {
    unsafe {
        match std::mem::transmute::<*mut c_void, Option<Hook>>(LAYER.hook.load(SeqCst)) {
            Some(hook) => hook(name.as_ptr(), &arguments, forward),
            None => forward(name.as_ptr(), &arguments),
        }
    }
}

unsafe extern "C" fn forward(name: *const c_char, arguments: &Arguments) -> usize {
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = *arguments;
    const RTLD_NEXT: isize = -1;
    type W = usize;
    unsafe {
        let function: extern "C" fn(W, W, W, W, W, W, W, W, W, W, W, W, W, W) -> W =
            std::mem::transmute(dlsym(RTLD_NEXT, name));
        function(a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    }
}

/// The code that this call is to fail with, if any.
fn failure(name: &'static CStr) -> Option<i32> {
    (LAYER.countdown.fetch_sub(1, SeqCst) == 1).then(|| {
        LAYER.failed.store(name.as_ptr().cast_mut(), SeqCst);
        LAYER.code.load(SeqCst)
    })
}

fn retain(handle: usize) {
    *HELD.lock().unwrap().entry(handle).or_default() += 1;
    LAYER.references.fetch_add(1, SeqCst);
}

fn release(name: &str, handle: usize) {
    let mut held = HELD.lock().unwrap();
    match held.get_mut(&handle) {
        Some(1) => drop(held.remove(&handle)),
        Some(count) => *count -= 1,
        // Aborts, as a panic in an `extern "C"` function does.
        None => panic!("{name} of an object that the program does not hold"),
    }
    LAYER.references.fetch_sub(1, SeqCst);
}

/// The status of a call that is part of a build that is to fail with a chosen log.
unsafe fn rejection(name: &str, [_, _, _, size, out, needed, ..]: Arguments) -> Option<i32> {
    const BUILD_PROGRAM_FAILURE: i32 = -11;
    let log = std::ptr::NonNull::new(LAYER.log.load(SeqCst))?;
    match name {
        "clBuildProgram" => Some(BUILD_PROGRAM_FAILURE),
        "clGetProgramBuildInfo" => unsafe {
            let log = CStr::from_ptr(log.as_ptr()).to_bytes_with_nul();
            if out != 0 {
                (out as *mut u8).copy_from(log.as_ptr(), size.min(log.len()));
            }
            if needed != 0 {
                *(needed as *mut usize) = log.len();
            }
            Some(0)
        },
        _ => None,
    }
}

/// `own` is how many parameters the function has, without a status pointer.
unsafe fn intercept(kind: &str, symbol: &'static CStr, own: usize, arguments: Arguments) -> usize {
    let name = symbol.to_str().unwrap();
    let failure = failure(symbol);
    unsafe {
        if let Some(status) = rejection(name, arguments) {
            return status as usize;
        }
        if name.starts_with("clRelease") {
            release(name, arguments[0]);
            // It takes effect even when it fails, or no program could avoid a leak.
            let status = real(symbol, arguments);
            return failure.map_or(status, |code| code as usize);
        }
        if let Some(code) = failure {
            if kind != "object" {
                return code as usize;
            }
            *(arguments[own] as *mut i32) = code;
            return 0;
        }
        let result = real(symbol, arguments);
        let succeeded = if kind == "object" {
            result != 0
        } else {
            result as i32 == 0
        };
        if !succeeded {
            return result;
        }
        if name.starts_with("clRetain") {
            retain(arguments[0]);
        } else if name.starts_with("clCreate") {
            retain(result);
        } else if name.starts_with("clEnqueue") && arguments[own - 1] != 0 {
            retain(*(arguments[own - 1] as *const usize));
        }
        result
    }
}

macro_rules! forwarders {
    (plain: $($rest:tt)*) => {};
    ($kind:ident: $($name:ident($($parameter:ident)*))*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            a: usize, b: usize, c: usize, d: usize, e: usize, f: usize, g: usize,
            h: usize, i: usize, j: usize, k: usize, l: usize, m: usize, n: usize,
        ) -> usize {
            let symbol = CStr::from_bytes_with_nul(concat!(stringify!($name), "\0").as_bytes());
            let own = [$(stringify!($parameter),)* ""].len() - 1;
            let arguments = [a, b, c, d, e, f, g, h, i, j, k, l, m, n];
            unsafe { intercept(stringify!($kind), symbol.unwrap(), own, arguments) }
        }
    )*};
}

include!("../../../runtime/loader/entry_points.rs");
