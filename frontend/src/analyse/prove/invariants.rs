//! The candidates for a loop's invariants. [`loops`](super::loops) keeps those that it can prove.

use super::Proof;
use super::atoms::Meaning;
use super::knowledge::Knowledge;
use super::linear::{Atom, Constraint, Linear};
use super::loops::{Carried, Round, Summary};
use super::num::{Num, unrecorded};

/// The most variables of one loop that are related in pairs, and the greatest step that is guessed.
const MAX_RELATED: usize = 5;
const MAX_STEP: u128 = 256;

impl Proof<'_> {
    /// Guesses that each float stays within the interval in which it starts.
    pub(super) fn guess_intervals(&mut self, summary: &Summary) {
        for carried in summary.unstrided() {
            let start = (&carried.start, 0);
            if let Some(interval) = self.find_interval(&summary.entry.known, start, true, &|_| true)
            {
                self.atoms.all[carried.atom.0].meaning = Meaning::Within(interval);
            }
        }
    }

    /// Tells whether a round has kept each float within its interval. An end that it may have
    /// passed is given up.
    pub(super) fn check_intervals(&mut self, round: &Round) -> bool {
        let mut are_kept = true;
        for (atom, next) in &round.next[1..] {
            let Meaning::Within(guess) = self.atoms[*atom].meaning else {
                continue;
            };
            let next = self.find_interval(&round.known, (next, 0), true, &|_| true);
            if !next.is_some_and(|next| guess.contains(next)) {
                let wider = next.map(|next| Meaning::Within(guess.opened_for(next)));
                self.atoms.all[atom.0].meaning = wider.unwrap_or(Meaning::None);
                are_kept = false;
            }
        }
        are_kept
    }

    /// Adds the guesses that are new and hold on entry, and tells whether there were any.
    pub(super) fn guess(&self, summary: &mut Summary, guesses: Vec<Linear>) -> bool {
        let on_entry = summary.on_entry();
        let before = summary.invariants.len();
        for guess in guesses {
            let is_new = !guess.terms.is_empty()
                && !summary.invariants.iter().any(|known| known.is_same(&guess));
            if is_new
                && guess.is_small()
                && summary
                    .entry
                    .known
                    .proves(&self.atoms, &guess.substitute(&on_entry))
            {
                summary.invariants.push(guess);
            }
        }
        summary.invariants.len() > before
    }

    /// Candidate invariants. A variable with a stride may never wrap around, or may stop at zero.
    /// One without a stride may be monotonic, grow by at most one, keep its sign, be a flag, or
    /// swap values with another.
    pub(super) fn first_guesses(&self, summary: &Summary) -> Vec<Linear> {
        let type_of = |carried: &Carried| self.subject.slice.vars[carried.var];
        let start_of = |carried: &Carried| summary.entry.known.bounds(&self.atoms, &carried.start);
        let starts: Vec<_> = summary
            .unstrided()
            .map(|carried| (type_of(carried), start_of(carried)))
            .collect();
        let mut guesses = Vec::new();
        for carried in &summary.carried {
            let value = Linear::clone(&summary.value(carried).form);
            let (least, greatest) = type_of(carried).range();
            if let Some(stride) = carried.stride {
                let room = if stride > 0 {
                    Linear::from(greatest) - &value
                } else {
                    value.clone() - least
                };
                guesses.extend([room.clone() - stride.abs(), room]);
                guesses.extend((stride < 0).then_some(value));
                continue;
            }
            let growth = value.clone() - &carried.start;
            guesses.extend([
                Linear::from(summary.rounds) - &growth,
                -growth.clone(),
                growth,
                value.clone(),
                Linear::from(1) - &value,
            ]);
            let (own, kin) = (
                start_of(carried),
                starts.iter().filter(|(ty, _)| *ty == type_of(carried)),
            );
            for range in [own, kin.fold(own, |all, (_, start)| all.hull(*start))] {
                guesses.extend([
                    value.clone() - range.least,
                    Linear::from(range.greatest) - &value,
                ]);
            }
        }
        guesses
    }

    /// Candidate invariants on the number of rounds: each fact from the end of a round, shifted
    /// back by one round. A counter that is tested against zero may also never pass zero.
    pub(super) fn guesses_on_rounds(&self, summary: &Summary, known: &Knowledge) -> Vec<Linear> {
        let rounds = summary.rounds;
        let counts = |form: &&Linear| form.atoms().last() == Some(rounds);
        let earlier = [(rounds, Linear::from(rounds) - 1)];
        let mut guesses =
            vec![Linear::from(known.range(&self.atoms, rounds).greatest + 1) - rounds];
        guesses.extend(
            known
                .facts
                .iter()
                .map(|fact| &**fact)
                .filter(counts)
                .map(|fact| fact.substitute(&earlier)),
        );
        for form in known.non_zero.iter().map(|form| &**form).filter(counts) {
            guesses.extend(
                [form.clone(), -form.clone()]
                    .into_iter()
                    .flat_map(|form| [form.clone() - 1, form]),
            );
        }
        guesses
    }

    /// A variable without a stride may stop at what it is tested to equal, as in a ring buffer.
    pub(super) fn guesses_on_tests(&self, summary: &Summary) -> Vec<Linear> {
        let mut guesses = Vec::new();
        for tested in &self.atoms.all[summary.rounds.0..] {
            if let Meaning::Test(Constraint::Zero(form) | Constraint::NonZero(form)) =
                &tested.meaning
                && let Some(last) = form.atoms().last()
                && summary.unstrided().any(|carried| carried.atom == last)
            {
                guesses.extend([form.clone(), -form.clone()]);
            }
        }
        guesses
    }

    /// Candidate invariants from what the first round does. A variable without a stride may grow by
    /// at most so much each round. The sum or the difference of two may never rise, never fall, or
    /// grow by a constant.
    pub(super) fn guesses_on_steps(&self, summary: &Summary, round: &Round) -> Vec<Linear> {
        let mut guesses = Vec::new();
        let on_entry = summary.on_entry();
        let mut add = |form: Linear, is_pair: bool| {
            let step = form.substitute(&round.next) - &form;
            let (least, greatest) = round.known.estimate_by_cases(&self.atoms, &step);
            let growth = form.clone() - form.substitute(&on_entry);
            for (sign, most) in [(1, greatest), (-1, least.saturating_neg())] {
                let ahead = |rate: i128| {
                    Linear::from(summary.rounds) * rate.into() - growth.clone() * sign.into()
                };
                if least <= greatest && most.unsigned_abs() <= MAX_STEP {
                    guesses.extend((most <= 0).then(|| ahead(0)));
                    let is_steady = match is_pair {
                        true => most == -1 || (most == 1 && least == greatest),
                        false => most > 1,
                    };
                    guesses.extend(is_steady.then(|| ahead(most)));
                } else if most < 0 {
                    guesses.push(ahead(0));
                }
            }
        };
        // An offset moves by a multiple of the element's size, so a count is scaled to match it.
        let unit = |(atom, next): &(Atom, Linear)| {
            let factor = unrecorded(|| (next.clone() - *atom).common_factor());
            Num::from(factor.peek().clamp(1, MAX_STEP as i128))
        };
        let variables = &round.next[1..];
        for (at, one) in variables.iter().enumerate().take(MAX_RELATED) {
            add(one.0.into(), false);
            for other in &variables[..at] {
                let [a, b] = [(one, other), (other, one)].map(|(a, b)| Linear::from(a.0) * unit(b));
                add(a.clone() + &b, true);
                add(a - b, true);
            }
        }
        guesses
    }

    /// A variable without a stride is either its start, or what a round leaves in it.
    pub(super) fn guesses_on_ranges(&self, summary: &Summary, round: &Round) -> Vec<Linear> {
        let mut guesses = Vec::new();
        for (carried, (atom, next)) in summary.unstrided().zip(&round.next[1..]) {
            let (least, greatest) = self.subject.slice.vars[carried.var].range();
            let range = summary
                .entry
                .known
                .bounds(&self.atoms, &carried.start)
                .hull(round.known.bounds(&self.atoms, next));
            guesses.extend((range.least.peek() > least).then(|| Linear::from(*atom) - range.least));
            guesses.extend(
                (range.greatest.peek() < greatest).then(|| Linear::from(range.greatest) - *atom),
            );
        }
        guesses
    }
}
