//! Switches safety passes off, so that tests can show that each is needed and that they notice.
//!
//! This exists only with the feature `switch-off`, and changes nothing until it is called. The
//! runtime offers no way to it. A text that is made meanwhile may leave its buffers when it runs.

use std::sync::atomic::{AtomicU32, Ordering};

use super::Pass;

static OFF: AtomicU32 = AtomicU32::new(0);

/// From now on, this process makes texts without these passes, and with all others.
///
/// `verify` rejects most of what a missing pass leaves, so name it too to get a text.
///
/// # Panics
///
/// If one of them is neither [for safety](Pass::is_for_safety) nor [`Pass::Rounding`].
pub fn disable(passes: &[Pass]) {
    assert!(
        passes
            .iter()
            .all(|&pass| pass.is_for_safety() || pass == Pass::Rounding),
        "a text needs one of {passes:?}"
    );
    let bits = passes.iter().fold(0, |bits, &pass| bits | 1 << pass as u32);
    OFF.store(bits, Ordering::SeqCst);
}

pub(super) fn is_off(pass: Pass) -> bool {
    // The tests that `hoist` adds need fat pointers.
    let pass = if pass == Pass::Hoist {
        Pass::Guard
    } else {
        pass
    };
    OFF.load(Ordering::SeqCst) & 1 << pass as u32 != 0
}
