//! Loops: run round by round while that is cheap, or else summed up by invariants.
//!
//! A variable that grows by a constant each round is its start plus that constant times the
//! number of rounds. Any other gets an atom. Invariants over those are guessed, and a guess stays
//! only if it holds on entry and, given all the guesses that stay, again after a round.
//!
//! Each round that tries guesses runs the inner loops anew, so a nest's cost multiplies with its
//! depth. Once fuel is low, guesses are weeded out by probes, which skip inner loops and checks.
//! Only the round that confirms the rest is then run in full.
//!
//! A driver may delete a loop that never ends, and run on into what follows. So unless a loop is
//! shown to end, one more round is run in which the conditions that lead out of it prove nothing.

use super::atoms::Range;
use super::knowledge::Knowledge;
use super::linear::{Atom, Constraint, Linear};
use super::num::Num;
use super::{Proof, State, Strategy, Value};
use crate::analyse::slice::{Check, Loop, Step, Synchronisation, changed_by, walk};
use crate::sort;

/// Enough to halve any integer down to zero.
const MAX_UNROLLED_ROUNDS: usize = 66;

/// The most variables of one loop for which invariants are guessed.
const MAX_CARRIED: usize = 48;

/// More rounds than any loop runs.
const ENDLESS: i128 = 1 << 64;

/// The symbolic state at the start of any round of a loop.
pub(super) struct Summary {
    /// The state before the loop.
    pub entry: State,
    /// The number of rounds so far.
    pub rounds: Atom,
    pub carried: Vec<Carried>,
    /// The further variables that it changes, which may have any value.
    pub others: Vec<usize>,
    /// Forms that are not negative at the start of a round.
    pub invariants: Vec<Linear>,
}

/// A variable that one round hands to the next.
pub(super) struct Carried {
    pub var: usize,
    pub start: Linear,
    pub stride: Option<Num>,
    /// Its value, if it has no stride.
    pub atom: Atom,
}

impl Summary {
    pub fn value(&self, carried: &Carried) -> Value {
        match carried.stride {
            Some(stride) => Value::wrapped(Linear::from(self.rounds) * stride + &carried.start),
            None => Value::exact(carried.atom),
        }
    }

    /// What its atoms are in the first round.
    pub fn on_entry(&self) -> Vec<(Atom, Linear)> {
        let starts = self
            .unstrided()
            .map(|carried| (carried.atom, carried.start.clone()));
        [(self.rounds, 0.into())]
            .into_iter()
            .chain(starts)
            .collect()
    }

    pub fn unstrided(&self) -> impl Iterator<Item = &Carried> {
        self.carried
            .iter()
            .filter(|carried| carried.stride.is_none())
    }
}

/// How much a proof has found so far.
#[derive(Clone, Copy)]
struct Progress {
    exits: usize,
    failures: usize,
    call_sites: usize,
    logged: usize,
}

/// The end of a round.
pub(super) struct Round {
    pub known: Knowledge,
    /// What the atoms of the summary are in the next round.
    pub next: Vec<(Atom, Linear)>,
}

impl<'a> Proof<'a> {
    /// A loop ends only by its exits, so there is no state after it.
    pub(super) fn repeat(&mut self, state: State, repeat: &'a Loop) {
        let mut changed: Vec<usize> = changed_by(&repeat.body).iter().map(|var| var.0).collect();
        // The others are set in each round before they are read, or else are unknown.
        let local = changed
            .extract_if(.., |var| state.vars.get(*var).is_none())
            .collect::<Vec<_>>();
        // A probe needs an inner loop's outcome only if that changes what is being probed.
        let is_needed = !self.atoms.is_low() && changed.iter().any(|var| self.is_probed(*var));
        if self.is_probing() && !is_needed {
            let state = self.forget_values(state, &changed);
            self.run(&repeat.body, state);
        } else if let Some(state) = self.unroll(state, repeat, &local) {
            changed.retain(|var| state.vars.get(*var).is_some());
            let progress = self.progress();
            if self.summarise(state.clone(), repeat, &changed).is_none() {
                self.go_back(progress);
                self.run_without_invariants(state, repeat, &changed);
            }
        }
    }

    /// Runs steps only to see what they do to some variables, and drops all else that they find.
    fn probe<T>(&mut self, vars: &[usize], run: impl FnOnce(&mut Self) -> T) -> T {
        let progress = self.progress();
        let outer = std::mem::replace(&mut self.probed, vars.to_vec());
        let result = run(self);
        self.probed = outer;
        self.go_back(progress);
        result
    }

    fn is_probed(&self, var: usize) -> bool {
        self.probed.binary_search(&var).is_ok()
    }

    fn progress(&self) -> Progress {
        Progress {
            exits: self.exits.len(),
            failures: self.failures.len(),
            call_sites: self.call_sites.len(),
            logged: self.log.as_ref().map_or(0, |log| log.accesses.len()),
        }
    }

    /// Drops what the rounds since then have found.
    fn go_back(&mut self, progress: Progress) {
        self.exits.truncate(progress.exits);
        self.failures.truncate(progress.failures);
        self.call_sites.truncate(progress.call_sites);
        if let Some(log) = &mut self.log {
            log.accesses.truncate(progress.logged);
        }
    }

    /// The fallback when finding invariants takes too long. It runs one round from unknown values,
    /// and assumes that the loop may never end and that work-items may leave it at different times.
    fn run_without_invariants(&mut self, state: State, repeat: &'a Loop, changed: &[usize]) {
        let state = self.forget_values(state, changed);
        let (exits, outer, is_probing) = (
            self.exits.len(),
            self.deleted_loops.len(),
            self.is_probing(),
        );
        if let Some(around) = self.frames.last_mut() {
            around.is_divergent |= !is_probing;
        }
        let has_barrier = matches!(repeat.synchronisation, Some(Synchronisation::Barrier));
        self.deleted_loops.extend((!has_barrier).then_some(repeat));
        self.run(&repeat.body, state.clone());
        self.deleted_loops.truncate(outer);
        if self.exits.len() == exits {
            self.exits.push((repeat.end, state));
        }
    }

    /// Runs rounds until the loop ends, or until it is unclear whether it does.
    fn unroll(&mut self, mut state: State, repeat: &'a Loop, local: &[usize]) -> Option<State> {
        let is_long = self.long_loops.contains(&repeat.end.0);
        let is_wanted = match self.strategy {
            Strategy::Usual => repeat.is_short,
            Strategy::Unroll => true,
            Strategy::Thorough => false,
        };
        if is_long || !is_wanted {
            return Some(state);
        }
        let exits = self.exits.len();
        for _ in 0..MAX_UNROLLED_ROUNDS {
            if self.atoms.fuel.left() == 0 {
                break;
            }
            state = self.run(&repeat.body, state)?;
            local.iter().for_each(|var| state.vars.set(*var, None));
            if self.exits.len() > exits && self.strategy == Strategy::Usual {
                return Some(state);
            }
        }
        self.long_loops.insert(repeat.end.0);
        Some(state)
    }

    fn forget_values(&mut self, mut state: State, vars: &[usize]) -> State {
        for var in vars {
            let any = self.unknown(self.subject.slice.vars[*var], false);
            state.vars.set(*var, Some(any));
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
        let after = self.probe(vars, |this| this.run(&repeat.body, before.clone()));
        let growth = |var: usize| {
            let [before, after] =
                [Some(&before), after.as_ref()].map(|state| state?.vars.get(var).cloned());
            let growth = Linear::clone(&after?.form) - &*before?.form;
            growth
                .as_constant()
                .filter(|growth| (Linear::from(Atom(0)) * *growth).is_small())
        };
        (vars.iter())
            .filter_map(|&var| {
                let (start, stride) = (entry.vars.get(var)?, growth(var));
                // An outer probe starts from any value, and must still see that in the result.
                let start = match stride {
                    Some(_) if self.is_probed(var) => Linear::clone(&start.form),
                    _ => self.unwrap(&mut entry.known, start, self.subject.slice.vars[var]),
                };
                Some((var, start, stride))
            })
            .collect()
    }

    /// Runs the loop by its invariants. `None` if the effort runs out first.
    fn summarise(&mut self, mut entry: State, repeat: &'a Loop, changed: &[usize]) -> Option<()> {
        self.atoms.fuel.spend(1).then_some(())?;
        let mut carried = self.carried(&mut entry, repeat, changed);
        let mut others = Vec::new();
        if carried.len() > MAX_CARRIED {
            sort::by_key(&mut carried, |(_, _, stride)| stride.is_none());
            others.extend(carried.drain(MAX_CARRIED..).map(|(var, ..)| var));
        }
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
            others,
            invariants: Vec::new(),
        };
        self.guess_intervals(&summary);
        let first_guesses = self.first_guesses(&summary);
        self.guess(&mut summary, first_guesses.clone());

        let progress = self.progress();
        let (mut has_counted, mut has_measured) = (false, false);
        let relates = self.strategy == Strategy::Thorough;
        let mut may_probe = !self.is_probing() && !changed.is_empty();
        while self.atoms.fuel.spend(1) {
            self.go_back(progress);
            let is_probe = may_probe && self.atoms.is_low();
            let round = match is_probe {
                true => self.probe(changed, |this| this.round(&mut summary, repeat)),
                false => self.round(&mut summary, repeat),
            };
            let Some((round, mut is_stable)) = round else {
                if !is_probe {
                    return Some(());
                }
                may_probe = false;
                continue;
            };
            let before = summary.invariants.len();
            summary.invariants.retain(|invariant| {
                let next = invariant.substitute(&round.next);
                match relates {
                    true => round.known.proves_by_cases(&self.atoms, &next),
                    false => round.known.proves(&self.atoms, &next),
                }
            });
            is_stable &= summary.invariants.len() == before;
            is_stable &= self.check_intervals(&round);

            // More invariants are guessed only if something is unproved. Outlined calls and races
            // are judged later, so they always get them.
            let is_perfect = is_stable
                && !is_probe
                && self.failures.len() == progress.failures
                && self.call_sites.len() == progress.call_sites
                && self.log.is_none()
                && !relates;
            if !is_perfect && !std::mem::replace(&mut has_counted, true) {
                // A first guess may have failed only for want of these.
                let guesses = self.guesses_on_rounds(&summary, &round.known);
                let guesses = [
                    guesses,
                    self.guesses_on_tests(&summary),
                    first_guesses.clone(),
                    match relates {
                        true => self.guesses_on_steps(&summary, &round),
                        false => Vec::new(),
                    },
                ];
                is_stable &= !self.guess(&mut summary, guesses.concat());
            }
            if is_stable && !std::mem::replace(&mut has_measured, true) {
                let guesses = self.guesses_on_ranges(&summary, &round);
                is_stable &= !self.guess(&mut summary, guesses);
            }
            if is_stable && is_probe {
                may_probe = false;
            } else if is_stable {
                self.count_rounds(progress.exits, &summary, &round.known);
                // Nothing races after a loop that never ends.
                let is_trusted =
                    self.is_probing() || self.log.is_some() || self.synchronises(repeat, progress);
                // Within such a loop, no test of this one has been trusted anyway.
                let is_covered = repeat.fixed_test.is_none()
                    && self.deleted_loops.iter().any(|it| it.deciding.is_none());
                if !(is_trusted || is_covered || self.ends(repeat, &summary, &round)) {
                    self.deleted_loops.push(repeat);
                    self.round(&mut summary, repeat);
                    self.deleted_loops.pop();
                    if self.exits.len() == progress.exits {
                        self.exits.push((repeat.end, summary.entry));
                    }
                }
                return Some(());
            }
        }
        None
    }

    /// Whether each round, as it was run since `start`, has something that no compiler may delete.
    fn synchronises(&self, repeat: &Loop, start: Progress) -> bool {
        repeat.synchronisation.is_some_and(|it| match it {
            Synchronisation::Barrier => true,
            Synchronisation::Atomic(call) => {
                (self.failures[start.failures..].iter()).all(|failure| failure.site != call)
            }
        })
    }

    /// Whether a loop surely ends: its rounds are bounded, or each moves one of the variables that
    /// only ever move one way. A loop with a limit must end well before that, since a compiler may
    /// work out what any number of rounds leaves.
    fn ends(&self, repeat: &Loop, summary: &Summary, round: &Round) -> bool {
        let proves = |form: &Linear| round.known.proves_by_cases(&self.atoms, form);
        let is_limited = repeat.limit.is_some();
        let most = if is_limited { ENDLESS / 2 } else { ENDLESS - 1 };
        proves(&(Linear::from(most) - summary.rounds)) || {
            let mut variables = Vec::from_iter(summary.unstrided().zip(&round.next[1..]));
            variables.retain(|(it, _)| !is_limited || self.subject.slice.vars[it.var].size() < 8);
            let moves = variables.into_iter().filter_map(|(_, (atom, next))| {
                let growth = next.clone() - *atom;
                [-growth.clone(), growth].into_iter().find(proves)
            });
            proves(&moves.fold(Linear::from(-1), |sum, moved| sum + moved))
        }
    }

    /// Bounds the number of rounds at each exit by one more than the last round that continues. If
    /// that fixes the number, it is substituted into the variables, so that an outer loop can find
    /// their strides.
    fn count_rounds(&mut self, first_exit: usize, summary: &Summary, going_on: &Knowledge) {
        let rounds = summary.rounds;
        let most = going_on.range(&self.atoms, rounds).greatest + 1;
        for (_, State { vars, known, .. }) in &mut self.exits[first_exit..] {
            // If this is a contradiction, the exit is never taken.
            let _ = known.assume(
                &self.atoms,
                Constraint::NonNegative(Linear::from(most) - rounds),
            );
            let least = known.range(&self.atoms, rounds).least;
            if least.peek() == most.peek() && least == most {
                let mut changed = Vec::new();
                vars.add_changed(&summary.entry.vars, &mut changed);
                for var in changed {
                    let counted = vars.get(var).filter(|it| it.form.factor(rounds).is_some());
                    let fixed = counted.map(|value| Value {
                        form: value.form.substitute(&[(rounds, most.into())]).into(),
                        ..*value
                    });
                    if let Some(fixed) = fixed.filter(|value| value.form.is_small()) {
                        vars.set(var, Some(fixed));
                    }
                }
            }
        }
    }

    /// Whether it no longer matters what a group has in common within a loop. Nothing that the loop
    /// computes will count as uniform, and it has no barrier and no exit but to its own end.
    fn is_all_divergent(&self, repeat: &Loop) -> bool {
        let around = self.frames.last().filter(|it| it.label == Some(repeat.end));
        let mut is_so = self.log.is_none() && around.is_some_and(|it| it.is_divergent);
        walk(&repeat.body, &mut |step| {
            is_so &= match step {
                Step::Check(_, Check::Barrier { .. } | Check::Call(_)) => false,
                Step::Exit(label) => label.0 >= repeat.end.0,
                _ => true,
            }
        });
        is_so
    }

    /// Runs one symbolic round, and tells whether it confirmed the strides and the uniformity that
    /// it assumed. If not, those are corrected. Gives `None` if there is no second round.
    fn round(&mut self, summary: &mut Summary, repeat: &'a Loop) -> Option<(Round, bool)> {
        let mut state = self.forget_values(summary.entry.clone(), &summary.others);
        for carried in &summary.carried {
            state.vars.set(carried.var, Some(summary.value(carried)));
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
        // To find this out again would cost a round.
        if self.atoms.is_low()
            && !self.is_probing()
            && self.divergent_loops.contains(&repeat.end.0)
            && let Some(around) = self.frames.last_mut()
        {
            around.is_divergent = true;
        }
        let divergent_before = divergent(self);
        let head = self.log_head(&mut state.since, repeat, summary.on_entry());
        let State {
            vars,
            mut known,
            since,
        } = self.run(&repeat.body, state)?;
        if self.frames.last().is_some_and(|around| around.is_divergent) {
            self.divergent_loops.insert(repeat.end.0);
        }
        let cares = self.subject.slice.has_barrier && !self.is_all_divergent(repeat);
        let mut is_stable = !cares || divergent(self) == divergent_before;

        let mut next = vec![(summary.rounds, Linear::from(summary.rounds) + 1)];
        for position in 0..summary.carried.len() {
            let carried = &summary.carried[position];
            let (ty, atom) = (self.subject.slice.vars[carried.var], carried.atom);
            let value = (vars.get(carried.var).cloned()).unwrap_or_else(|| self.unknown(ty, false));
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
}
