//! Guesses which work-items fail the checks that were not proved.

use super::Proof;
use super::knowledge::Knowledge;
use super::linear::Constraint;
use super::num::unrecorded;

pub const MAX_CONTEXTS: usize = 12;
const FUEL: usize = 20_000;

impl Proof<'_> {
    /// The last and the first work-item that each failure leaves possible.
    pub(super) fn suspects(&self) -> Vec<[u64; 3]> {
        self.atoms.fuel.refill(FUEL);
        self.atoms.search_fuel.refill(FUEL);
        let mut suspects = Vec::new();
        let contexts = self.failures.iter().filter_map(|it| it.context.as_ref());
        unrecorded(|| {
            for (known, needs) in contexts {
                let breaches = needs
                    .iter()
                    .map(|need| Constraint::NonNegative(need.clone()).negated());
                for breach in breaches.map(Some).chain([None]) {
                    let mut known = known.clone();
                    if breach.is_none_or(|breach| known.assume(&self.atoms, breach).is_ok()) {
                        suspects.extend(
                            [true, false].map(|is_last| self.extreme_item(known.clone(), is_last)),
                        );
                    }
                }
            }
        });
        suspects
    }

    fn extreme_item(&self, mut known: Knowledge, is_last: bool) -> [u64; 3] {
        let mut id = [0; 3];
        for (axis, place) in self.axes.iter().enumerate().rev() {
            let range = known.bounds(&self.atoms, &place.global);
            let chosen = if is_last { range.greatest } else { range.least };
            id[axis] = chosen.peek() as u64;
            // A wrong guess is harmless: the work-item is run to see.
            let _ = known.assume(&self.atoms, Constraint::Zero(place.global.clone() - chosen));
        }
        id
    }
}
