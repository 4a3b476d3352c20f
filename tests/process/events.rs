//! Collects the messages of clasp's `tracing` events.

use std::fmt::Debug;
use std::sync::{Mutex, Once};
use std::thread;
use std::time::{Duration, Instant};

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

static MESSAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// The messages of all threads while `work` runs.
pub fn during(work: impl FnOnce() -> clasp::Result<()>) -> clasp::Result<Vec<String>> {
    static START: Once = Once::new();
    START.call_once(|| tracing::subscriber::set_global_default(Collector).unwrap());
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

struct Collector;

impl Subscriber for Collector {
    fn event(&self, event: &Event<'_>) {
        event.record(&mut |field: &Field, value: &dyn Debug| {
            if field.name() == "message" {
                MESSAGES.lock().unwrap().push(format!("{value:?}"));
            }
        });
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
