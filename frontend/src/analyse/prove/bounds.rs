//! Bounds on a form, from the ranges of its atoms and the facts that relate them.
//!
//! A fact is a form that is not negative, so adding a multiple of one to a form gives an upper
//! bound on it. The search looks for additions that cancel atoms, as adding `n - 1 - i - s`
//! does for `i + s`. It is only a heuristic: the additions that it picks are then made again, on
//! the record, and any choice of them is sound.

use super::atoms::{Atoms, Range};
use super::knowledge::Knowledge;
use super::linear::{Atom, Linear, MAX_FACTOR};
use super::num::{Num, unrecorded};

/// Forms tried further when a bound has to be met, and when any better bound is welcome.
const TRIES_FOR_GOAL: usize = 24;
const TRIES_FOR_RANGE: usize = 8;
const THOROUGH_TRIES: usize = 64;

/// A form that is at least `scale` times the original one.
#[derive(Clone)]
struct Estimate {
    form: Linear,
    scale: Num,
}

impl Estimate {
    /// Adds the multiple of a fact that cancels `atom`, whose factors have opposite signs.
    fn cancel(&self, fact: &Linear, atom: Atom) -> Option<Self> {
        let (own, other) = (self.form.factor(atom)?.abs(), fact.factor(atom)?.abs());
        let common = own.gcd(other);
        let (own, other) = (own.divide_down(common), other.divide_down(common));
        let next = Self {
            form: self.form.clone() * other + fact.clone() * own,
            scale: self.scale * other,
        };
        (next.form.is_small() && next.scale.peek().unsigned_abs() <= MAX_FACTOR).then_some(next)
    }
}

/// The positions of facts, and the atom that each cancels.
type Derivation = Vec<(usize, Atom)>;

impl Knowledge {
    /// Whether the form is surely not negative.
    pub fn proves(&self, atoms: &Atoms, form: &Linear) -> bool {
        if !form.is_small() {
            return false;
        }
        let shortfall = self.upper(atoms, &-form.clone(), Some(0));
        // A form takes only every so many values: if `4 * a` is above -4, it is not negative.
        let is_near = |(_, factor): &(Atom, Num)| shortfall.peek() < factor.peek().abs();
        shortfall <= 0
            || (!form.terms.is_empty() && form.terms.iter().all(is_near) && {
                let step = form.common_factor();
                (shortfall + form.constant).divide_down(step) * step <= form.constant
            })
    }

    /// Whether the form surely lies in the range.
    pub fn proves_within(&self, atoms: &Atoms, form: &Linear, range: Range) -> bool {
        self.proves(atoms, &(form.clone() - range.least))
            && self.proves(atoms, &(Linear::from(range.greatest) - form))
    }

    pub fn bounds(&self, atoms: &Atoms, form: &Linear) -> Range {
        Range::new(
            -self.upper(atoms, &-form.clone(), None),
            self.upper(atoms, form, None),
        )
    }

    /// An upper bound from the ranges alone.
    pub fn plain_upper(&self, atoms: &Atoms, form: &Linear) -> Num {
        form.terms
            .iter()
            .fold(form.constant, |sum, &(atom, factor)| {
                let range = self.range(atoms, atom);
                sum + factor
                    * if factor > 0 {
                        range.greatest
                    } else {
                        range.least
                    }
            })
    }

    fn upper(&self, atoms: &Atoms, form: &Linear, goal: Option<i128>) -> Num {
        let start = Estimate {
            form: form.clone(),
            scale: Num::ONE,
        };
        if form.terms.is_empty() || self.facts.is_empty() || !atoms.search_fuel.spend(0) {
            return self.value_of(atoms, &start);
        }
        let derivation = unrecorded(|| self.search(atoms, &start, goal));
        let best = derivation.iter().fold(start, |estimate, (fact, atom)| {
            estimate
                .cancel(&self.facts[*fact], *atom)
                .unwrap_or(estimate)
        });
        self.value_of(atoms, &best)
    }

    fn value_of(&self, atoms: &Atoms, estimate: &Estimate) -> Num {
        self.plain_upper(atoms, &estimate.form)
            .divide_down(estimate.scale)
    }

    /// Tries the most promising estimate first, until one meets the goal.
    fn search(&self, atoms: &Atoms, start: &Estimate, goal: Option<i128>) -> Derivation {
        let mut best = (self.value_of(atoms, start).peek(), Derivation::new());
        let mut open = vec![(best.0, start.clone(), Derivation::new())];
        let tries = match goal {
            Some(_) if atoms.is_thorough => THOROUGH_TRIES,
            Some(_) => TRIES_FOR_GOAL,
            None => TRIES_FOR_RANGE,
        };
        for _ in 0..tries {
            let next = (0..open.len())
                .min_by_key(|position| (open[*position].0, open[*position].1.form.terms.len()));
            let Some(next) = next.filter(|_| goal.is_none_or(|goal| best.0 > goal)) else {
                break;
            };
            if !atoms.search_fuel.spend(self.facts.len() / 8) {
                break;
            }
            let (_, estimate, derivation) = open.swap_remove(next);
            for (position, fact) in self.facts.iter().enumerate().rev() {
                for &(atom, factor) in &fact.terms {
                    let is_opposite = estimate
                        .form
                        .factor(atom)
                        .is_some_and(|own| (own.peek() > 0) != (factor.peek() > 0));
                    // Using a fact twice, or bringing back a cancelled atom, goes round in circles.
                    let is_new = || {
                        derivation
                            .iter()
                            .all(|(used, gone)| *used != position && fact.factor(*gone).is_none())
                    };
                    if is_opposite
                        && is_new()
                        && atoms.search_fuel.spend(
                            1 + (estimate.form.terms.len() + fact.terms.len()) / 2
                                + open.len() / 64,
                        )
                        && let Some(next) = estimate.cancel(fact, atom)
                    {
                        let value = self.value_of(atoms, &next).peek();
                        let derivation = [&derivation[..], &[(position, atom)]].concat();
                        if value < best.0 {
                            best = (value, derivation.clone());
                        }
                        if !open.iter().any(|(known, other, _)| {
                            *known == value && other.form.is_same(&next.form)
                        }) {
                            open.push((value, next, derivation));
                        }
                    }
                }
            }
        }
        best.1
    }
}
