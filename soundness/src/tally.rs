//! What has come of some launches of random kernels.

use std::collections::BTreeMap;
use std::fmt;

use crate::random::trial::Outcome;

#[derive(Default)]
pub struct Tally {
    pub outcomes: BTreeMap<Outcome, usize>,
    /// The launches that are valid as written, so that their values were compared.
    pub compared: usize,
    pub findings: Vec<String>,
}

impl Tally {
    pub fn merged(mut self, other: Self) -> Self {
        for (outcome, count) in other.outcomes {
            *self.outcomes.entry(outcome).or_default() += count;
        }
        self.compared += other.compared;
        self.findings.extend(other.findings);
        self
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let launches: usize = self.outcomes.values().sum();
        write!(
            f,
            "{launches} launches, {} with their values compared; {:?}",
            self.compared, self.outcomes
        )
    }
}
