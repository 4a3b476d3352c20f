//! Collects the messages of clasp's `tracing` events.

use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

static MESSAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// The messages of all threads while `work` runs.
pub fn during(work: impl FnOnce() -> clasp::Result<()>) -> clasp::Result<Vec<String>> {
    crate::listener::listen(|_, field, value| {
        if field == "message" {
            MESSAGES.lock().unwrap().push(format!("{value:?}"));
        }
    });
    MESSAGES.lock().unwrap().clear();
    work()?;
    Ok(MESSAGES.lock().unwrap().clone())
}

/// Waits until some thread has given `message`, since [`during`] last began.
pub fn wait_for(message: &str, deadline: Duration) {
    let start = Instant::now();
    while !MESSAGES.lock().unwrap().iter().any(|said| said == message) {
        assert!(start.elapsed() < deadline, "nothing gave `{message}`");
        thread::sleep(Duration::from_millis(1));
    }
}
