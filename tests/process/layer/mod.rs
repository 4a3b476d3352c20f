//! Builds and steers `preload.rs`, a layer between clasp and the real driver.

mod hook;
mod state;

use std::ffi::{CStr, c_char, c_void};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;

pub use hook::{Call, standing_in};
use state::State;

use crate::child::{Child, is_child};

/// A child process with the layer in it.
pub fn child() -> Child {
    static LIBRARY: OnceLock<PathBuf> = OnceLock::new();
    if is_child() {
        return Child::new();
    }
    Child::new().env("LD_PRELOAD", LIBRARY.get_or_init(build))
}

fn build() -> PathBuf {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("liblayer.so");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/process/layer/preload.rs");
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args([
        source,
        "--edition=2024",
        "--crate-type=cdylib",
        "-Cstrip=debuginfo",
        "-o",
    ]);
    assert!(rustc.arg(&library).status().unwrap().success());
    library
}

fn state() -> &'static State {
    unsafe extern "C" {
        fn dlsym(library: *mut c_void, name: *const c_char) -> *const State;
    }
    // SAFETY: the layer exports a `State` of this name, and is never unloaded.
    unsafe { dlsym(null_mut(), c"LAYER".as_ptr()).as_ref() }.expect("the layer is not loaded")
}

/// Runs `work` while the driver rejects every build with this log.
pub fn rejecting<R>(log: &CStr, work: impl FnOnce() -> R) -> R {
    state().log.store(log.as_ptr().cast_mut(), SeqCst);
    let result = work();
    state().log.store(null_mut(), SeqCst);
    result
}

/// Runs `work` while its `nth` driver call, from 1, fails with `code`. Also gives that call's name,
/// if there were so many.
pub fn failing<R>(nth: isize, code: i32, work: impl FnOnce() -> R) -> (R, Option<&'static str>) {
    let state = state();
    state.code.store(code, SeqCst);
    state.countdown.store(nth, SeqCst);
    let result = work();
    state.countdown.store(0, SeqCst);
    let name = state.failed.swap(null_mut(), SeqCst);
    // SAFETY: the layer stores only static C strings.
    (
        result,
        (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_str().unwrap()),
    )
}

/// How many references to driver objects the program holds.
pub fn references() -> usize {
    state().references.load(SeqCst)
}
