//! The accesses of a launch that are not proved free of races.

use super::Scope;
use crate::analyse::Analysis;
use crate::analyse::launch::{Input, Launch, Snapshot};
use crate::analyse::prove::{Conditions, Strategy, conflicts, record};
use crate::ir::{ExprId, Unit};
use crate::stack::with_large_stack;

/// The effort for one proof, in steps of the prover and rows of the solver.
const EFFORT: usize = 4_000_000;

/// The same for the sanitizer, which simply watches what is left open.
const SANITIZER_EFFORT: usize = 400_000;

/// The proofs that a [`RaceProver`] makes. Watching every access is cheaper than making more.
const MOST_PROOFS: usize = 32;

/// The proofs for the sanitized launches of one kernel.
#[derive(Debug, Default)]
pub struct RaceProver {
    /// The latest last, each with the accesses that it leaves open.
    proofs: Vec<(Conditions, Vec<ExprId>)>,
    /// The inputs that have changed between launches. Later proofs allow for other values of them.
    varying: Vec<Input>,
}

impl RaceProver {
    /// As [`Analysis::races`], from an earlier proof if one covers the launch. `None` if none does,
    /// and too many have been made.
    pub fn open(
        &mut self,
        unit: &Unit,
        kernel: &Analysis,
        launch: &impl Launch,
    ) -> Option<&[ExprId]> {
        let mut proofs = self.proofs.iter_mut();
        if let Some(position) = proofs.rposition(|(conditions, _)| conditions.hold_for(launch)) {
            return Some(&self.proofs[position].1);
        }
        if self.proofs.len() == MOST_PROOFS {
            return None;
        }
        if let Some((conditions, _)) = self.proofs.last() {
            conditions.note_changes(launch, &mut self.varying);
        }
        self.proofs
            .push(kernel.prove_races(unit, launch, &self.varying, SANITIZER_EFFORT));
        self.proofs.last().map(|(_, open)| &open[..])
    }
}

impl Analysis {
    /// The accesses of a launch that may race, in order. None do if there are none.
    pub fn races(&self, unit: &Unit, launch: &impl Launch) -> Vec<ExprId> {
        match (0..3).all(|axis| launch.get(Input::GlobalSize(axis)) == 1) {
            true => Vec::new(),
            false => self.prove_races(unit, launch, &[], EFFORT).1,
        }
    }

    fn prove_races(
        &self,
        unit: &Unit,
        launch: &impl Launch,
        varying: &[Input],
        effort: usize,
    ) -> (Conditions, Vec<ExprId>) {
        let scope = Scope {
            is_aliased: launch.get(Input::Aliased) != 0,
            is_for_sure: false,
        };
        let model = with_large_stack(|| self.for_races(unit).cut_down(unit, scope));
        let launch = Snapshot::of(&model.slice, launch);
        with_large_stack(|| {
            let all = self.shared_accesses(unit);
            let (open, conditions) = record(varying, || {
                let mut open = all.clone();
                for strategy in [Strategy::Usual, Strategy::Unroll] {
                    let subject = model.subject(unit).filter(|_| !open.is_empty());
                    if let Some(found) =
                        subject.and_then(|it| conflicts(it, &launch, strategy, effort))
                    {
                        open.retain(|site| found.sites.contains(site));
                    }
                }
                open
            });
            (conditions, open.unwrap_or(all))
        })
    }
}
