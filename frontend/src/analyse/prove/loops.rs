//! Loops: run round by round while that is cheap, or else summed up by invariants.
//!
//! A variable that grows by a constant each round is its start plus that constant times the
//! number of rounds. Any other gets an atom. Invariants over those are guessed, and a guess stays
//! only if it holds on entry and, given all the guesses that stay, again after a round.
//!
//! A driver may delete a loop that never ends, and run on into what follows. So unless a loop is
//! shown to end, one more round is run in which the conditions that lead out of it prove nothing.

use super::atoms::{Meaning, Range};
use super::knowledge::Knowledge;
use super::linear::{Atom, Constraint, Linear};
use super::num::Num;
use super::{Proof, State, Unroll, Value};
use crate::analyse::slice::{Loop, changed_by};

/// Enough to halve any integer down to zero.
const MAX_UNROLLED_ROUNDS: usize = 66;

/// More rounds than any loop runs.
const ENDLESS: i128 = 1 << 64;

/// What stands for every round of a loop.
struct Summary {
    /// The state before the loop.
    entry: State,
    /// The number of rounds so far.
    rounds: Atom,
    carried: Vec<Carried>,
    /// Forms that are not negative at the start of a round.
    invariants: Vec<Linear>,
}

/// A variable that one round hands to the next.
struct Carried {
    var: usize,
    start: Linear,
    stride: Option<Num>,
    /// Its value, if it has no stride.
    atom: Atom,
}

impl Summary {
    fn value(&self, carried: &Carried) -> Value {
        match carried.stride {
            Some(stride) => Value::wrapped(Linear::from(self.rounds) * stride + &carried.start),
            None => Value::exact(carried.atom),
        }
    }

    /// What its atoms are in the first round.
    fn on_entry(&self) -> Vec<(Atom, Linear)> {
        let starts = self
            .unstrided()
            .map(|carried| (carried.atom, carried.start.clone()));
        [(self.rounds, 0.into())]
            .into_iter()
            .chain(starts)
            .collect()
    }

    fn unstrided(&self) -> impl Iterator<Item = &Carried> {
        self.carried
            .iter()
            .filter(|carried| carried.stride.is_none())
    }
}

/// The end of a round.
struct Round {
    known: Knowledge,
    /// What the atoms of the summary are in the next round.
    next: Vec<(Atom, Linear)>,
}

impl<'a> Proof<'a> {
    /// A loop ends only by its exits, so there is no state after it.
    pub(super) fn repeat(&mut self, state: State, repeat: &'a Loop) {
        let mut changed: Vec<usize> = changed_by(&repeat.body).iter().map(|var| var.0).collect();
        // The others are set in each round before they are read, or else are unknown.
        let local = changed
            .extract_if(.., |var| state.vars[*var].is_none())
            .collect::<Vec<_>>();
        // A probe needs an inner loop's outcome only if that changes what is being probed.
        if self.is_probing() && !changed.iter().any(|var| self.probed.contains(var)) {
            let state = self.forget_values(state, &changed);
            self.run(&repeat.body, state);
        } else if let Some(mut state) = self.unroll(state, repeat, &local) {
            changed.retain(|var| state.vars[*var].is_some());
            let carried = self.carried(&mut state, repeat, &changed);
            self.summarise(state, repeat, carried);
        }
    }

    /// Runs rounds until the loop ends, or until it is unclear whether it does.
    fn unroll(&mut self, mut state: State, repeat: &'a Loop, local: &[usize]) -> Option<State> {
        let is_long = self
            .long_loops
            .iter()
            .any(|long| std::ptr::eq(*long, repeat));
        if is_long || !(repeat.is_geometric || self.unroll == Unroll::All) {
            return Some(state);
        }
        let exits = self.exits.len();
        for _ in 0..MAX_UNROLLED_ROUNDS {
            state = self.run(&repeat.body, state)?;
            local.iter().for_each(|var| state.vars[*var] = None);
            if self.exits.len() > exits && self.unroll == Unroll::Geometric {
                return Some(state);
            }
        }
        self.long_loops.push(repeat);
        Some(state)
    }

    fn forget_values(&mut self, mut state: State, vars: &[usize]) -> State {
        for var in vars {
            state.vars[*var] = Some(self.unknown(self.subject.slice.vars[*var], false));
        }
        state
    }

    /// Runs one round from any values, to see which variables grow by a constant.
    fn carried(
        &mut self,
        entry: &mut State,
        repeat: &'a Loop,
        vars: &[usize],
    ) -> Vec<(usize, Linear, Option<Num>)> {
        if vars.is_empty() {
            return Vec::new();
        }
        let before = self.forget_values(entry.clone(), vars);
        let (exits, failures) = (self.exits.len(), self.failures.len());
        let outer = std::mem::replace(&mut self.probed, vars.to_vec());
        let after = self.run(&repeat.body, before.clone());
        self.probed = outer;
        self.exits.truncate(exits);
        self.failures.truncate(failures);
        let growth = |var: usize| {
            let [before, after] =
                [Some(&before), after.as_ref()].map(|state| state?.vars[var].clone());
            let growth = Linear::clone(&after?.form) - &*before?.form;
            growth
                .as_constant()
                .filter(|growth| (Linear::from(Atom(0)) * *growth).is_small())
        };
        (vars.iter())
            .filter_map(|&var| {
                let (start, stride) = (entry.vars[var].as_ref()?, growth(var));
                // An outer probe starts from any value, and must still see that in the result.
                let start = match stride {
                    Some(_) if self.probed.contains(&var) => Linear::clone(&start.form),
                    _ => self.unwrap(&mut entry.known, start, self.subject.slice.vars[var]),
                };
                Some((var, start, stride))
            })
            .collect()
    }

    fn summarise(
        &mut self,
        entry: State,
        repeat: &'a Loop,
        carried: Vec<(usize, Linear, Option<Num>)>,
    ) {
        let rounds = self.atoms.fresh(Range::new(0, ENDLESS), true);
        let carried = (carried.into_iter())
            .map(|(var, start, stride)| {
                let atom = self.atoms.fresh(
                    Range::of(self.subject.slice.vars[var]),
                    self.atoms.is_uniform(&start),
                );
                Carried {
                    var,
                    start,
                    stride,
                    atom,
                }
            })
            .collect();
        let mut summary = Summary {
            entry,
            rounds,
            carried,
            invariants: Vec::new(),
        };
        let first_guesses = self.first_guesses(&summary);
        self.guess(&mut summary, first_guesses.clone());

        let (exits, failures) = (self.exits.len(), self.failures.len());
        let logged = self.log.as_ref().map_or(0, |log| log.accesses.len());
        let (mut has_counted, mut has_measured) = (false, false);
        while self.atoms.fuel.spend(1) {
            self.exits.truncate(exits);
            self.failures.truncate(failures);
            if let Some(log) = &mut self.log {
                log.accesses.truncate(logged);
            }
            let Some((round, mut is_stable)) = self.round(&mut summary, repeat) else {
                return;
            };
            let before = summary.invariants.len();
            summary.invariants.retain(|invariant| {
                round
                    .known
                    .proves(&self.atoms, &invariant.substitute(&round.next))
            });
            is_stable &= summary.invariants.len() == before;

            // A proof about races has no failures to show what it lacks.
            let is_perfect = is_stable && self.failures.len() == failures && self.log.is_none();
            if !is_perfect && !std::mem::replace(&mut has_counted, true) {
                // A first guess may have failed only for want of these.
                let guesses = self.guesses_on_rounds(&summary, &round.known);
                let guesses = [
                    guesses,
                    self.guesses_on_tests(&summary),
                    first_guesses.clone(),
                ];
                is_stable &= !self.guess(&mut summary, guesses.concat());
            }
            if is_stable && !std::mem::replace(&mut has_measured, true) {
                let guesses = self.guesses_on_ranges(&summary, &round);
                is_stable &= !self.guess(&mut summary, guesses);
            }
            if is_stable {
                self.count_rounds(exits, summary.rounds, &round.known);
                // Nothing races after a loop that never ends.
                let is_trusted = self.is_probing() || self.doubted.is_some() || self.log.is_some();
                if !(is_trusted || self.ends(&summary, &round)) {
                    self.doubted = Some(repeat.end);
                    self.round(&mut summary, repeat);
                    self.doubted = None;
                    if self.exits.len() == exits {
                        self.exits.push((repeat.end, summary.entry));
                    }
                }
                return;
            }
        }
    }

    /// Whether a loop surely ends: its rounds are bounded, or each moves one of the variables that
    /// only ever move one way.
    fn ends(&self, summary: &Summary, round: &Round) -> bool {
        let proves = |form: &Linear| round.known.proves_by_cases(&self.atoms, form);
        proves(&(Linear::from(ENDLESS - 1) - summary.rounds)) || {
            let moves = round.next[1..].iter().filter_map(|(atom, next)| {
                let growth = next.clone() - *atom;
                [-growth.clone(), growth].into_iter().find(proves)
            });
            proves(&moves.fold(Linear::from(-1), |sum, moved| sum + moved))
        }
    }

    /// No exit comes later than one round after the last that goes on. Where that fixes the number
    /// of rounds, the variables become free of it, so that an outer loop can find their stride.
    fn count_rounds(&mut self, first_exit: usize, rounds: Atom, going_on: &Knowledge) {
        let most = going_on.range(&self.atoms, rounds).greatest + 1;
        for (_, State { vars, known, .. }) in &mut self.exits[first_exit..] {
            // If this is a contradiction, the exit is never taken.
            let _ = known.assume(
                &self.atoms,
                Constraint::NonNegative(Linear::from(most) - rounds),
            );
            let least = known.range(&self.atoms, rounds).least;
            if least.peek() == most.peek() && least == most {
                for value in vars
                    .iter_mut()
                    .flatten()
                    .filter(|value| value.form.factor(rounds).is_some())
                {
                    let form = value.form.substitute(&[(rounds, most.into())]);
                    if form.is_small() {
                        value.form = form.into();
                    }
                }
            }
        }
    }

    /// Runs the round that stands for all, and tells whether it bore out the strides and the
    /// uniformity that it assumed. If not, those are corrected. `None` if there is no second round.
    fn round(&mut self, summary: &mut Summary, repeat: &'a Loop) -> Option<(Round, bool)> {
        let mut state = summary.entry.clone();
        for carried in &summary.carried {
            state.vars[carried.var] = Some(summary.value(carried));
        }
        for invariant in &summary.invariants {
            // They hold on entry, so they contradict each other only if nothing enters.
            state
                .known
                .assume(&self.atoms, Constraint::NonNegative(invariant.clone()))
                .ok()?;
        }
        let divergent = |this: &Self| {
            this.frames
                .iter()
                .filter(|frame| frame.is_divergent)
                .count()
        };
        let divergent_before = divergent(self);
        let head = self.log_head(&mut state.since, repeat, summary.on_entry());
        let State {
            vars,
            mut known,
            since,
        } = self.run(&repeat.body, state)?;
        let cares = self.subject.slice.has_barrier;
        let mut is_stable = !cares || divergent(self) == divergent_before;

        let mut next = vec![(summary.rounds, Linear::from(summary.rounds) + 1)];
        for position in 0..summary.carried.len() {
            let carried = &summary.carried[position];
            let (ty, atom) = (self.subject.slice.vars[carried.var], carried.atom);
            let value = vars[carried.var]
                .clone()
                .unwrap_or_else(|| self.unknown(ty, false));
            if let Some(stride) = carried.stride {
                if value
                    .form
                    .is_same(&(Linear::clone(&summary.value(carried).form) + stride))
                {
                    continue;
                }
                summary.carried[position].stride = None;
                is_stable = false;
            }
            let form = self.unwrap(&mut known, &value, ty);
            if cares && self.atoms[atom].is_uniform && !self.atoms.is_uniform(&form) {
                self.atoms.all[atom.0].is_uniform = false;
                is_stable = false;
            }
            next.push((atom, form));
        }
        if let (Some(head), Some(log)) = (head, &mut self.log) {
            log.marks.close(head, since, next.clone());
        }
        Some((Round { known, next }, is_stable))
    }

    /// Adds the guesses that are new and hold on entry, and tells whether there were any.
    fn guess(&self, summary: &mut Summary, guesses: Vec<Linear>) -> bool {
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

    /// A variable with a stride does not wrap around, now or in the next step, or stops at zero.
    /// One without only grows, by one at most, or only shrinks, or keeps its sign, or is a
    /// flag, or trades values with another.
    fn first_guesses(&self, summary: &Summary) -> Vec<Linear> {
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

    /// What the end of a round knew about the number of rounds still holds at the start of the
    /// next, one round earlier. And a count that must not be zero may never pass zero.
    fn guesses_on_rounds(&self, summary: &Summary, known: &Knowledge) -> Vec<Linear> {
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
    fn guesses_on_tests(&self, summary: &Summary) -> Vec<Linear> {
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

    /// A variable without a stride is either its start, or what a round leaves in it.
    fn guesses_on_ranges(&self, summary: &Summary, round: &Round) -> Vec<Linear> {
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
