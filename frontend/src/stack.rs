//! Room for the recursive stages, whatever thread calls them.

use std::cell::Cell;

/// Enough for the nesting limits in an unoptimised build. Only the pages that get used cost memory.
const STACK_BYTES: usize = 256 << 20;

thread_local! {
    static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on a stack on which no source within the stated limits can overflow.
///
/// Calls within `work` stay on that stack. Where the system refuses one, `work` runs on the
/// caller's, which suffices for all but absurdly nested sources.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut result = None;
    run(&mut || result = work.take().map(|work| work()));
    result.expect("`run` calls its argument once")
}

/// Not generic, so that the machinery is compiled once.
fn run(work: &mut (dyn FnMut() + Send)) {
    /// Clears the flag, also after a panic.
    struct Leaving;

    impl Drop for Leaving {
        fn drop(&mut self) {
            HAS_LARGE_STACK.set(false);
        }
    }

    let mut flagged = || {
        HAS_LARGE_STACK.set(true);
        let _leaving = Leaving;
        work();
    };
    if HAS_LARGE_STACK.get() || on_new_stack(&mut flagged).is_err() {
        work();
    }
}

/// Starting a thread takes longer than checking a small kernel and loading its binary.
#[cfg(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")))]
fn on_new_stack(work: &mut (dyn FnMut() + Send)) -> std::io::Result<()> {
    use corosensei::stack::DefaultStack;
    use std::sync::Mutex;

    /// The last stack, whose pages are mapped already.
    static SPARE: Mutex<Option<DefaultStack>> = Mutex::new(None);
    let spare = SPARE.lock().ok().and_then(|mut spare| spare.take());
    let mut stack = spare.map_or_else(|| DefaultStack::new(STACK_BYTES), Ok)?;
    corosensei::on_stack(&mut stack, work);
    if let Ok(mut spare) = SPARE.lock() {
        *spare = Some(stack);
    }
    Ok(())
}

#[cfg(not(all(unix, any(target_arch = "x86_64", target_arch = "aarch64"))))]
fn on_new_stack(work: &mut (dyn FnMut() + Send)) -> std::io::Result<()> {
    use std::{panic, thread};
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let ended = builder.spawn_scoped(scope, work)?.join();
        ended.or_else(|payload| panic::resume_unwind(payload))
    })
}
