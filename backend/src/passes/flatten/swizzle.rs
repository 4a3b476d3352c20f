//! Chains of swizzles, as one.
//!
//! `.hi` and `.odd` of three lanes name a fourth that is missing. Reading it gives poison, and a
//! store to it spoils the whole vector or crashes clang, so the lower IR cannot name it.

use clasp_frontend::ir::Step;

/// A lane of a vector. One that is missing reads as the one before it.
#[derive(Clone, Copy)]
pub struct Pick {
    pub lane: u8,
    pub is_missing: bool,
}

/// The lanes that the swizzles of `path` pick from a vector of this `width`, if it has any.
pub fn picks(path: &[Step], width: u8) -> Option<Vec<Pick>> {
    let mut picks = None::<Vec<Pick>>;
    for step in path {
        let Step::Lanes(chosen) = step else { continue };
        let whole = (0..width).map(|lane| Pick {
            lane,
            is_missing: false,
        });
        let from = picks.unwrap_or_else(|| whole.collect());
        let missing = Pick {
            is_missing: true,
            ..*from.last()?
        };
        let pick = |&lane: &u8| from.get(usize::from(lane)).copied().unwrap_or(missing);
        picks = Some(chosen.iter().map(pick).collect());
    }
    picks
}

/// Whether C can assign to these lanes at once.
pub fn are_assignable(picks: &[Pick]) -> bool {
    picks.iter().enumerate().all(|(at, pick)| {
        !pick.is_missing && picks[..at].iter().all(|other| other.lane != pick.lane)
    })
}
