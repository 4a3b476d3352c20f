//! Room for the recursive stages, whatever thread calls them.

use std::cell::Cell;
use std::sync::Mutex;
use std::{panic, thread};

/// Enough for the nesting limits in an unoptimised build. Only the pages that get used cost memory.
const STACK_BYTES: usize = 256 << 20;

thread_local! {
    static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on a stack on which no source within the stated limits can overflow.
///
/// It starts a thread, unless it is called from within itself. Where the system refuses that
/// thread, `work` runs on the caller's stack, which suffices for all but absurdly nested sources.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut result = None;
    run(&mut || result = work.take().map(|work| work()));
    result.expect("`run` calls its argument once")
}

/// Not generic, so that the thread machinery is compiled once.
fn run(work: &mut (dyn FnMut() + Send)) {
    if HAS_LARGE_STACK.get() {
        return work();
    }
    let work = Mutex::new(work);
    let call = || work.lock().expect("the work runs once")();
    thread::scope(|scope| {
        let builder = thread::Builder::new()
            .name("clasp front end".into())
            .stack_size(STACK_BYTES);
        let started = builder.spawn_scoped(scope, || {
            HAS_LARGE_STACK.set(true);
            call();
        });
        match started {
            Ok(thread) => thread
                .join()
                .unwrap_or_else(|payload| panic::resume_unwind(payload)),
            Err(_) => call(),
        }
    });
}
