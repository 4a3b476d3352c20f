//! Which kernels run with guards, as clasp's `tracing` events tell.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

#[path = "../../../tests/listener.rs"]
mod listener;

thread_local! {
    /// Whether the message of the current event, which comes before its other fields, tells of guards.
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
    static GUARDED: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

/// The kernels that `work` launches with guards.
fn guarded_in<R>(work: impl FnOnce() -> R) -> (R, BTreeSet<String>) {
    listener::listen(|_, field, value| {
        let value = format!("{value:?}");
        match field {
            "message" => IS_GUARDED.set(value == "guarded launch"),
            "kernel" if IS_GUARDED.get() => {
                GUARDED.with_borrow_mut(|kernels| kernels.insert(value.replace('"', "")));
            }
            _ => {}
        }
    });
    GUARDED.take();
    (work(), GUARDED.take())
}

/// Runs `work`, and fails if any kernel is guarded but those whose indices are the user's.
pub fn assert_proved<R>(gpu: &clasp::Queue, work: impl FnOnce() -> R) -> R {
    let (result, mut kernels) = guarded_in(work);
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

#[test]
fn a_gather_is_guarded() -> clasp::Result<()> {
    let gpu = &clasp::Queue::new()?;
    let (x, indices, mut y) = (gpu.upload(&[5, 6])?, gpu.upload(&[1_u32])?, gpu.zeros(1)?);
    let (result, kernels) = guarded_in(|| clasp_algorithms::gather(gpu, &x, &indices, &mut y));
    assert!(
        kernels.contains("gather") || gpu.is_sanitized(),
        "{kernels:?}"
    );
    result
}
