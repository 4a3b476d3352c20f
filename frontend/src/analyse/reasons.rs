//! Says why the proof of one launch left an expression open.

use super::Analysis;
use super::slice::{Check, Step, walk};
use crate::ir::ExprId;
use crate::stack::with_large_stack;

impl Analysis {
    /// A reason for each of the `unproved` expressions of a [`Decision`](super::Decision).
    pub fn reasons(&self, unproved: &[ExprId]) -> Vec<&'static str> {
        let mut reasons = vec![None; unproved.len()];
        let mut note = |step: &Step| {
            if let Step::Check(site, check) = step
                && let Ok(at) = unproved.binary_search(site)
            {
                reasons[at] = reasons[at].or_else(|| match check {
                    Check::Barrier { .. } => Some("part of a group may not reach this barrier"),
                    Check::Move(_) if !self.is_access(*site) => Some("the pointer may be null"),
                    _ if self.is_access(*site) => self.flow.obstacle(&self.slice, check),
                    _ => None,
                });
            }
        };
        with_large_stack(|| walk(&self.slice.steps, &mut note));
        let reasons = unproved.iter().zip(reasons).map(|(&site, reason)| {
            reason.unwrap_or(match self.is_access(site) {
                true => "the scalars, lengths and grid of this launch were not shown to bound it",
                false => "it may overflow, divide by zero or be otherwise undefined",
            })
        });
        reasons.collect()
    }

    fn is_access(&self, site: ExprId) -> bool {
        self.sites.binary_search(&site).is_ok()
    }
}
