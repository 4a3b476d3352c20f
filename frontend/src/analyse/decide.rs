//! Decides how each launch of a kernel runs, and remembers why.

use super::launch::{Difference, Input, Launch, Snapshot};
use super::prove::{Conditions, Outcome, Risk, Strategy, Subject, prove, record};
use super::violation::Violation;
use super::{Analysis, witness};
use crate::ir::{ExprId, Unit};
use crate::stack::with_large_stack;

/// Proofs kept per kernel. One covers all launches that differ only in ways that it allows for.
const MAX_PROOFS: usize = 32;

/// How a launch may run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    /// It runs without checks, since none could fail.
    Proved,
    /// It runs the twin, which is the copy of the kernel that has checks.
    Guarded {
        /// What the twin must check.
        checks: Checks,
        /// The expressions that were not proved, in order.
        unproved: Vec<ExprId>,
    },
}

/// The accesses that a twin checks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Checks {
    /// Every one, and every barrier.
    All,
    /// These accesses, in order. Even with none, the twin gives all arithmetic a defined result. A
    /// barrier is listed if part of a group may miss it.
    Only(Vec<ExprId>),
}

impl Checks {
    /// Whether an access is checked.
    pub fn contains(&self, site: ExprId) -> bool {
        match self {
            Self::All => true,
            Self::Only(sites) => sites.binary_search(&site).is_ok(),
        }
    }

    /// Whether a twin with these checks can stand in for one with the other's.
    pub fn covers(&self, other: &Self) -> bool {
        match other {
            Self::All => *self == Self::All,
            Self::Only(sites) => sites.iter().all(|site| self.contains(*site)),
        }
    }
}

pub(super) fn sorted(sites: impl Iterator<Item = ExprId>) -> Vec<ExprId> {
    let mut sites: Vec<ExprId> = sites.collect();
    sites.sort_unstable();
    sites.dedup();
    sites
}

/// The decisions for one kernel.
#[derive(Debug, Default)]
pub struct Prover {
    /// The most recently used first.
    proofs: Vec<(Conditions, Decision)>,
    /// The inputs that have changed between launches. Later proofs allow for other values of them.
    varying: Vec<Input>,
}

impl Prover {
    /// How a launch may run, or the work-item that would break a check.
    ///
    /// It allocates nothing if an earlier proof covers the launch.
    #[inline]
    pub fn decide(
        &mut self,
        unit: &Unit,
        analysis: &Analysis,
        launch: &impl Launch,
    ) -> Result<&Decision, Violation> {
        match self
            .proofs
            .iter_mut()
            .position(|(conditions, _)| conditions.hold_for(launch))
        {
            Some(0) => {}
            Some(position) => self.proofs[..=position].rotate_right(1),
            None => self.prove_anew(unit, analysis, launch)?,
        }
        Ok(&self.proofs[0].1)
    }

    /// Whether the last decision stands for `launch`, which has this `difference` from the launch
    /// that was last asked about. If not, [`decide`](Self::decide) must be asked next.
    #[inline(always)]
    pub fn still_allows(&mut self, launch: &impl Launch, difference: Difference) -> bool {
        let last = self.proofs.first_mut();
        last.is_some_and(|(conditions, _)| conditions.still_hold(launch, difference))
    }

    #[cold]
    fn prove_anew(
        &mut self,
        unit: &Unit,
        analysis: &Analysis,
        launch: &dyn Launch,
    ) -> Result<(), Violation> {
        if let Some((conditions, _)) = self.proofs.first() {
            conditions.note_changes(launch, &mut self.varying);
        }
        let varying = &self.varying;
        let find = |launch: &dyn Launch| {
            let (decision, conditions) = record(varying, || {
                let subject = analysis.subject(unit);
                subject.map(|subject| settle(subject, launch)).transpose()
            });
            let decision = match decision.transpose()?.flatten() {
                Some(outcome) => decision_of(&outcome),
                None => Decision::Guarded {
                    checks: Checks::All,
                    unproved: analysis.sites.clone(),
                },
            };
            Ok((conditions, decision))
        };
        let launch = Snapshot::of(&analysis.slice, launch);
        let proof = with_large_stack(|| find(&launch))?;
        self.proofs.truncate(MAX_PROOFS - 1);
        self.proofs.insert(0, proof);
        Ok(())
    }
}

/// Finds the checks that cannot be proved, or a work-item that surely fails one.
fn settle(subject: Subject<'_>, launch: &dyn Launch) -> Result<Outcome, Violation> {
    let mut outcome = prove(subject, launch, Strategy::Usual);
    if outcome.has(|risk| risk >= Risk::DataAccess) {
        let fuel = if outcome.has(|risk| risk >= Risk::Access) {
            witness::THOROUGH
        } else {
            witness::QUICK
        };
        witness::find(subject, launch, &outcome.suspects, fuel)?;
    }
    outcome.refine(subject, launch);
    Ok(outcome)
}

fn decision_of(outcome: &Outcome) -> Decision {
    let sites = |least: Risk| {
        sorted(
            outcome
                .unproved
                .iter()
                .filter(|(_, risk)| *risk >= least)
                .map(|(site, _)| *site),
        )
    };
    if outcome.unproved.is_empty() {
        return Decision::Proved;
    }
    Decision::Guarded {
        checks: Checks::Only(sites(Risk::DataAccess)),
        unproved: sites(Risk::Arithmetic),
    }
}
