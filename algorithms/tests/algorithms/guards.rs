//! Which kernels run with guards, as clasp's `tracing` events tell.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

/// Runs `work`, and fails if any kernel is guarded but those whose indices are the user's.
pub fn assert_proved<R>(gpu: &clasp::Queue, work: impl FnOnce() -> R) -> R {
    let guarded = Arc::<Guarded>::default();
    let result = tracing::subscriber::with_default(guarded.clone(), work);
    let mut kernels = guarded.0.lock().unwrap();
    kernels.retain(|kernel| !["gather", "scatter"].contains(&kernel.as_str()));
    // These get guards for other reasons than their accesses.
    let is_sanitized = std::env::var_os("CLASP_SANITIZE").is_some();
    let counts_rounds = gpu.device().info().most_loop_rounds.is_some();
    assert!(
        is_sanitized || counts_rounds || kernels.is_empty(),
        "guarded: {kernels:?}"
    );
    result
}

#[derive(Default)]
struct Guarded(Mutex<BTreeSet<String>>);

impl Subscriber for Guarded {
    fn event(&self, event: &Event<'_>) {
        let mut values = Vec::new();
        event.record(&mut |_: &Field, value: &dyn Debug| values.push(format!("{value:?}")));
        if let [message, kernel] = &values[..]
            && message == "guarded launch"
        {
            self.0.lock().unwrap().insert(kernel.replace('"', ""));
        }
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
