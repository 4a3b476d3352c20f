//! Hears clasp's `tracing` events.

use std::fmt::Debug;
use std::sync::Once;

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};

/// Takes the level of an event, and the name and value of one of its fields.
type Note = fn(Level, &str, &dyn Debug);

/// From now on, `note` hears the events of all threads. A subscriber for one thread alone would
/// miss an event that another thread has just given for the first time.
pub fn listen(note: Note) {
    static START: Once = Once::new();
    START.call_once(|| tracing::subscriber::set_global_default(Listener(note)).unwrap());
}

struct Listener(Note);

impl Subscriber for Listener {
    fn event(&self, event: &Event<'_>) {
        let level = *event.metadata().level();
        event.record(&mut |field: &Field, value: &dyn Debug| self.0(level, field.name(), value));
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
