//! Refuses the launches that surely race, at next to no cost for the others.
//!
//! A launch passes at once if an earlier proof covers it, or if one with the same numbers has been
//! searched. Any other is proved or searched, within an allowance of time, so that a loop in which
//! every launch is new and hard to prove still runs at full speed.

use std::time::{Duration, Instant};

use super::{Race, Scope};
use crate::analyse::Analysis;
use crate::analyse::launch::{Difference, Input, Launch, Snapshot};
use crate::analyse::prove::{Conditions, Conflicts, Strategy, conflicts, record};
use crate::analyse::witness::{RaceSearch, mix};
use crate::ir::Unit;
use crate::stack::with_large_stack;

/// The effort for one launch: of the prover and its solver, and of the search for a witness.
const PROOF_EFFORT: usize = 100_000;
const SEARCH_EFFORT: usize = 400_000;

const MAX_PROOFS: usize = 8;

/// The digests of launches that have passed are kept in this many sets. A set holds several, or two
/// launches of a loop would often displace each other, and be searched at every turn.
const DIGEST_SETS: usize = 512;
const DIGESTS_PER_SET: usize = 4;

/// The searches that a kernel gets whatever they cost. Each later one must first be earned, by
/// this many times its predecessor's duration going by.
const FREE_SEARCHES: usize = 128;
const TIME_PER_SEARCH_TIME: u32 = 100;

/// A search that ends with no proof has spent all its effort, so it counts as this many.
const FRUITLESS_SEARCH: usize = 16;

/// The most launches that go by between two looks at the clock.
const LONGEST_REST: u32 = 256;

/// The search for sure races in the launches of one kernel.
#[derive(Debug, Default)]
pub struct RaceCheck {
    /// The launches in which no race can be sure, the most recently used first.
    proofs: Vec<Conditions>,
    /// Whether the first of them was asked about the last launch.
    is_current: bool,
    /// The inputs that have changed between launches. Later proofs allow for other values of them.
    varying: Vec<Input>,
    /// Every input that matters, those within by-value arguments last.
    inputs: Vec<Input>,
    /// The number of the others, and their digest in the last launch, if it was needed.
    fixed_inputs: usize,
    fixed_digest: Option<u64>,
    passed: Vec<[u64; DIGESTS_PER_SET]>,
    allowance: Allowance,
    /// The kernel as the prover sees it without and with overlapping arguments, and as the search does.
    for_proof: [Option<Analysis>; 2],
    for_witness: Option<Analysis>,
}

#[derive(Debug, Default)]
struct Allowance {
    searches: usize,
    earned_at: Option<Instant>,
    /// The launches that are still to pass unseen, and how many did last time.
    rest: u32,
    last_rest: u32,
}

impl Allowance {
    fn permits_search(&mut self) -> bool {
        let is_earned = self.earned_at.is_none_or(|time| Instant::now() >= time);
        self.last_rest = match is_earned {
            true => 0,
            false => (2 * self.last_rest + 1).min(LONGEST_REST),
        };
        self.rest = self.last_rest / 2;
        is_earned
    }

    fn charge(&mut self, duration: Duration, is_proved: bool) {
        self.searches += if is_proved { 1 } else { FRUITLESS_SEARCH };
        if self.searches >= FREE_SEARCHES {
            self.earned_at = Some(Instant::now() + duration * TIME_PER_SEARCH_TIME);
        }
    }
}

impl RaceCheck {
    /// Fails with two work-items that surely race. The launch has this `difference` from the last
    /// one that was checked.
    #[inline(always)]
    pub fn check(
        &mut self,
        unit: &Unit,
        analysis: &Analysis,
        launch: &impl Launch,
        difference: Difference,
    ) -> Result<(), Box<Race>> {
        if difference != Difference::Values {
            self.fixed_digest = None;
            self.is_current &= difference == Difference::Sizes && self.allowance.rest == 0;
        }
        if self.allowance.rest > 0 {
            self.allowance.rest -= 1;
            return Ok(());
        }
        let is_current = std::mem::replace(&mut self.is_current, true);
        match is_current
            && (self.proofs.first_mut()).is_some_and(|it| it.still_hold(launch, difference))
        {
            true => Ok(()),
            false => self.check_further(unit, analysis, launch),
        }
    }

    #[inline(never)]
    fn check_further(
        &mut self,
        unit: &Unit,
        analysis: &Analysis,
        launch: &impl Launch,
    ) -> Result<(), Box<Race>> {
        if self
            .proofs
            .first_mut()
            .is_some_and(|proof| proof.hold_for(launch))
        {
            return Ok(());
        }
        if self.inputs.is_empty() {
            self.start(unit, analysis);
        }
        let (fixed, values) = self.inputs.split_at(self.fixed_inputs);
        let digest = |start, inputs: &[Input]| {
            inputs
                .iter()
                .fold(start, |it, input| mix(it, launch.get(*input)))
        };
        let digest = digest(
            *self.fixed_digest.get_or_insert_with(|| digest(0, fixed)),
            values,
        );
        let set = digest as usize % DIGEST_SETS;
        if self.passed[set].contains(&digest) {
            return Ok(());
        }
        let mut others = self.proofs.iter_mut().skip(1);
        if let Some(position) = others.position(|proof| proof.hold_for(launch)) {
            self.proofs[..position + 2].rotate_right(1);
        } else if self.allowance.permits_search() {
            let (launch, start) = (Snapshot::of_inputs(&self.inputs, launch), Instant::now());
            let is_proved = with_large_stack(|| self.search(unit, analysis, &launch))?;
            self.allowance.charge(start.elapsed(), is_proved);
        } else {
            return Ok(());
        }
        self.passed[set].rotate_right(1);
        self.passed[set][0] = digest;
        Ok(())
    }

    #[cold]
    fn start(&mut self, unit: &Unit, analysis: &Analysis) {
        with_large_stack(|| {
            let model = analysis.for_races(unit);
            self.inputs = Snapshot::inputs(&model.slice);
            self.for_proof[0] = Some(model.cut_down(unit, Scope::for_sure(false)));
        });
        self.fixed_inputs = self.inputs.partition_point(|input| !input.is_value());
        self.passed = vec![[0; DIGESTS_PER_SET]; DIGEST_SETS];
    }

    /// Tells whether it is proved that no race is sure.
    #[cold]
    fn search(
        &mut self,
        unit: &Unit,
        analysis: &Analysis,
        launch: &Snapshot,
    ) -> Result<bool, Box<Race>> {
        if let Some(proof) = self.proofs.first() {
            proof.note_changes(launch, &mut self.varying);
        }
        let scope = Scope::for_sure(launch.get(Input::Aliased) != 0);
        let model = self.for_proof[usize::from(scope.is_aliased)]
            .get_or_insert_with(|| analysis.for_races(unit).cut_down(unit, scope));
        let (found, conditions) = record(&self.varying, || match model.subject(unit) {
            Some(subject) => conflicts(subject, launch, Strategy::Usual, PROOF_EFFORT),
            // What the slice cannot follow, the search cannot either.
            None => Some(Conflicts::default()),
        });
        let found = found.flatten();
        if found.as_ref().is_some_and(|found| found.sites.is_empty()) {
            self.proofs.truncate(MAX_PROOFS - 1);
            self.proofs.insert(0, conditions);
            return Ok(true);
        }
        let suspects = found.unwrap_or_default().suspects;
        let model = (self.for_witness).get_or_insert_with(|| analysis.for_races(unit));
        if let Some(subject) = model.subject(unit) {
            RaceSearch::new(subject, launch).find(&suspects, SEARCH_EFFORT)?;
        }
        Ok(false)
    }
}
