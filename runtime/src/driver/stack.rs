//! The stacks on which a CPU driver runs kernels.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use clasp_frontend::stack::with_large_stack;

static WAITS_NEED_STACK: AtomicBool = AtomicBool::new(false);

/// Gives all later waits a large stack, for a driver that runs kernels on the thread that waits.
pub(crate) fn wait_on_large_stacks() {
    WAITS_NEED_STACK.store(true, Ordering::Relaxed);
}

/// Makes a call that waits for the device.
///
/// # Safety
/// `call` and its result hold nothing that belongs to one thread.
pub(super) unsafe fn waiting<T>(call: impl FnOnce() -> T) -> T {
    struct Sendable<T>(T);
    // SAFETY: the caller's promise. This thread does nothing until the call has returned.
    unsafe impl<T> Send for Sendable<T> {}

    // On another stack than its own, Intel's driver gives a thread no work, and so loses a core.
    if !WAITS_NEED_STACK.load(Ordering::Relaxed) || has_room_for_kernels() {
        return call();
    }
    let call = Sendable(call);
    with_large_stack(move || Sendable({ call }.0())).0
}

/// Whether nearly as much of this thread's stack is left as one of the driver's threads has.
fn has_room_for_kernels() -> bool {
    thread_local! {
        static ROOMY: Range<usize> = own_stack().map_or(0..0, |stack| {
            stack.start.saturating_add(thread_stack() as usize / 8 * 7)..stack.end
        });
    }
    let here = 0u8;
    ROOMY.with(|roomy| roomy.contains(&(&raw const here).addr()))
}

#[cfg(target_os = "linux")]
fn own_stack() -> Option<Range<usize>> {
    let mut attributes = std::mem::MaybeUninit::uninit();
    let (mut start, mut bytes) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read only if they were initialised, and then destroyed.
    unsafe {
        (libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0).then(|| {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            start.addr()..start.addr() + bytes
        })
    }
}

#[cfg(not(target_os = "linux"))]
fn own_stack() -> Option<Range<usize>> {
    None
}

/// The stack of a thread that a driver starts with default attributes. With glibc it follows
/// `ulimit -s`, and with musl it is 128 KiB.
#[cfg(unix)]
pub(crate) fn thread_stack() -> u64 {
    let (mut attributes, mut bytes) = (std::mem::MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are initialised before they are read, and then destroyed.
    unsafe {
        libc::pthread_attr_init(attributes.as_mut_ptr());
        libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut bytes);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    bytes as u64
}

#[cfg(not(unix))]
pub(crate) fn thread_stack() -> u64 {
    1 << 20
}
