//! What holds on one path through a kernel, and how conditions add to it.

use std::rc::Rc;

use super::atoms::{Atoms, Choice, Meaning, Range, Way};
use super::linear::{Atom, Constraint, Linear};
use super::num::Num;

/// The most ranges, facts and definitions kept on a path. Forgetting one only costs precision.
const MAX_FACTS: usize = 160;

/// The first ones are never forgotten, since tests at the start of a kernel bound its ids.
const LASTING_FACTS: usize = 40;

/// How far the consequences of one assumption are followed.
const MAX_CONSEQUENCE_DEPTH: usize = 48;
const MAX_CONSEQUENCES: usize = 1024;

/// The most ways of a choice that a proof goes through one by one.
const MAX_CASES: usize = 4;

/// The most choices, one within another, that a bound is split over.
const MAX_SPLITS: usize = 4;

/// The path cannot be taken.
pub struct Infeasible;

type Learnt = Result<(), Infeasible>;

#[derive(Clone, Default)]
pub struct Knowledge {
    /// Narrower ranges than the atoms' own, sorted by atom.
    pub ranges: Vec<(Atom, Range)>,
    /// Forms of several atoms that are not negative.
    pub facts: Vec<Rc<Linear>>,
    /// Forms that are not zero. They only suggest loop invariants.
    pub non_zero: Vec<Rc<Linear>>,
    /// The operations that have an atom, so that doing one again gives the same atom.
    definitions: Vec<Rc<Definition>>,
    /// The first atoms of the choices whose way is known.
    settled: Vec<Atom>,
}

pub struct Definition {
    pub kind: DefinitionKind,
    pub operands: [Linear; 2],
    pub atom: Atom,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DefinitionKind {
    Wrapped,
    Product,
    PowerOfTwo,
    /// The atom is the quotient, and the next one the remainder.
    DivideDown,
    Divide,
    And,
    Or,
    Xor,
}

impl Knowledge {
    pub fn range(&self, atoms: &Atoms, atom: Atom) -> Range {
        match self.ranges.binary_search_by_key(&atom, |(own, _)| *own) {
            Ok(position) => self.ranges[position].1,
            Err(_) => atoms[atom].range,
        }
    }

    /// The effort of copying it.
    pub fn weight(&self) -> usize {
        (self.ranges.len() + self.facts.len() + self.definitions.len() + self.settled.len()) / 32
    }

    pub fn defined(&self, kind: DefinitionKind, operands: &[Linear; 2]) -> Option<Atom> {
        let is_match = |known: &&Rc<Definition>| {
            known.kind == kind
                && known
                    .operands
                    .iter()
                    .zip(operands)
                    .all(|(a, b)| a.is_same(b))
        };
        self.definitions
            .iter()
            .find(is_match)
            .map(|known| known.atom)
    }

    pub fn define(&mut self, definition: Definition) {
        push_recent(&mut self.definitions, Rc::new(definition));
    }

    /// Records that a form is not negative, where that is plainly consistent with the rest.
    pub fn note(&mut self, fact: Linear) {
        if fact.is_small() && !fact.terms.is_empty() {
            push_recent(&mut self.facts, Rc::new(fact));
        }
    }

    /// Keeps what also holds on another path.
    pub fn meet(&mut self, other: &Self) {
        fn keep_shared<T>(own: &mut Vec<Rc<T>>, other: &[Rc<T>]) {
            // Both are mostly in the same order, so each search starts where the last one ended.
            let mut next = 0;
            own.retain(|item| {
                let mut positions = (next..other.len()).chain(0..next);
                let found = positions.find(|position| Rc::ptr_eq(item, &other[*position]));
                found.inspect(|position| next = position + 1).is_some()
            });
        }
        self.ranges.retain_mut(|(atom, range)| {
            let found = other.ranges.binary_search_by_key(atom, |(own, _)| *own);
            found
                .map(|position| *range = range.hull(other.ranges[position].1))
                .is_ok()
        });
        keep_shared(&mut self.facts, &other.facts);
        keep_shared(&mut self.non_zero, &other.non_zero);
        keep_shared(&mut self.definitions, &other.definitions);
        self.settled.retain(|atom| other.settled.contains(atom));
    }

    /// Whether a form is surely not negative, if need be by going through the cases of some of
    /// the choices and tests in it.
    pub fn proves_by_cases(&self, atoms: &Atoms, form: &Linear) -> bool {
        self.proves_with_splits(atoms, form, MAX_SPLITS)
    }

    fn proves_with_splits(&self, atoms: &Atoms, form: &Linear, splits: usize) -> bool {
        if self.proves(atoms, form) {
            return true;
        }
        if splits == 0 || !form.is_small() || !atoms.patience.spend(self.weight()) {
            return false;
        }
        let holds_if = |values: &[(Atom, Linear)], learn: &dyn Fn(&mut Learning<'_>) -> Learnt| {
            let mut known = self.clone();
            learn(&mut Learning::new(&mut known, atoms)).is_err()
                || known.proves_with_splits(atoms, &form.substitute(values), splits - 1)
        };
        let split = |&(atom, _): &(Atom, Num)| match &atoms[atom].meaning {
            Meaning::Choice(choice, _)
                if choice.ways.len() <= MAX_CASES && !self.settled.contains(&choice.atoms[0]) =>
            {
                Some(choice.ways.iter().all(|way| {
                    let values = way.values.iter().map(|(value, _)| value.clone());
                    let values: Vec<_> = choice.atoms.iter().copied().zip(values).collect();
                    holds_if(&values, &|learning| learning.take(choice, way))
                }))
            }
            Meaning::Test(_) => Some([Num::ZERO, Num::ONE].into_iter().all(|value| {
                holds_if(&[(atom, value.into())], &|learning| {
                    learning.narrow(atom, Some(value), Some(value))
                })
            })),
            _ => None,
        };
        form.terms.iter().rev().find_map(split) == Some(true)
    }

    pub fn assume(&mut self, atoms: &Atoms, constraint: Constraint) -> Learnt {
        Learning::new(self, atoms).assume(constraint)
    }
}

fn push_recent<T>(items: &mut Vec<T>, item: T) {
    if items.len() == MAX_FACTS {
        items.remove(LASTING_FACTS);
    }
    items.push(item);
}

/// Follows an assumption to its consequences.
struct Learning<'a> {
    known: &'a mut Knowledge,
    atoms: &'a Atoms,
    depth: usize,
    /// How many more constraints may be taken in.
    left: usize,
}

impl<'a> Learning<'a> {
    fn new(known: &'a mut Knowledge, atoms: &'a Atoms) -> Self {
        Self {
            known,
            atoms,
            depth: 0,
            left: match atoms.fuel.left() {
                0 => MAX_CONSEQUENCE_DEPTH,
                _ => MAX_CONSEQUENCES,
            },
        }
    }

    fn assume(&mut self, constraint: Constraint) -> Learnt {
        if !constraint.form().is_small() || self.left == 0 {
            return Ok(());
        }
        self.left -= 1;
        self.atoms.fuel.spend(1);
        match constraint {
            Constraint::NonNegative(form) => self.non_negative(form),
            Constraint::Zero(form) => {
                self.non_negative(form.clone())?;
                self.non_negative(-form)
            }
            Constraint::NonZero(form) if self.known.proves(self.atoms, &form) => {
                self.non_negative(form - 1)
            }
            Constraint::NonZero(form) if self.known.proves(self.atoms, &-form.clone()) => {
                self.non_negative(-form - 1)
            }
            Constraint::NonZero(form) => {
                push_recent(&mut self.known.non_zero, Rc::new(form));
                Ok(())
            }
        }
    }

    fn non_negative(&mut self, form: Linear) -> Learnt {
        if self.known.proves(self.atoms, &(-form.clone() - 1)) {
            return Err(Infeasible);
        }
        if form.terms.is_empty() {
            return Ok(());
        }
        // Atoms are whole numbers, so `4 * a + 3 >= 0` says that `a >= 0`.
        let common = form.common_factor();
        let form = form.divide_down(common);
        if form.terms.len() > 1 {
            self.known.note(form.clone());
        }
        let slack = self.known.plain_upper(self.atoms, &form);
        let ranges: Vec<Range> = form
            .atoms()
            .map(|atom| self.known.range(self.atoms, atom))
            .collect();
        for (&(atom, factor), range) in form.terms.iter().zip(ranges) {
            let room = slack.divide_down(factor.abs());
            if factor > 0 {
                self.narrow(atom, Some(range.greatest - room), None)?;
            } else {
                self.narrow(atom, None, Some(range.least + room))?;
            }
        }
        Ok(())
    }

    fn narrow(&mut self, atom: Atom, least: Option<Num>, greatest: Option<Num>) -> Learnt {
        let old = self.known.range(self.atoms, atom);
        // Either bound is sound, so which one is kept need not be recorded.
        let least = least.filter(|least| least.peek() > old.least.peek());
        let greatest = greatest.filter(|greatest| greatest.peek() < old.greatest.peek());
        if least.is_none() && greatest.is_none() {
            return Ok(());
        }
        let range = Range::new(least.unwrap_or(old.least), greatest.unwrap_or(old.greatest));
        if range.least.peek() > range.greatest.peek() && range.least > range.greatest {
            return Err(Infeasible);
        }
        match self
            .known
            .ranges
            .binary_search_by_key(&atom, |(own, _)| *own)
        {
            Ok(position) => self.known.ranges[position].1 = range,
            Err(position) => self.known.ranges.insert(position, (atom, range)),
        }
        if self.known.ranges.len() > MAX_FACTS {
            self.known.ranges.remove(LASTING_FACTS);
        }
        if self.depth == MAX_CONSEQUENCE_DEPTH {
            return Ok(());
        }
        self.depth += 1;
        let result = self.follow(atom, range);
        self.depth -= 1;
        result
    }

    fn follow(&mut self, atom: Atom, range: Range) -> Learnt {
        let atoms = self.atoms;
        match &atoms[atom].meaning {
            Meaning::Test(constraint) if range.least >= 1 => self.assume(constraint.clone()),
            Meaning::Test(constraint) if range.greatest <= 0 => self.assume(constraint.negated()),
            // As in `(uint)x < width`: no other value of the form wraps into this range.
            Meaning::Wrapped(form, values) => {
                let unwrapped = self.known.bounds(atoms, form);
                if range.greatest - *values < unwrapped.least
                    && range.least + *values > unwrapped.greatest
                {
                    self.equate(atom, form)?;
                }
                Ok(())
            }
            // As in `(i + 1) % 4 == 0`, which makes the quotient at least one.
            Meaning::Equal(form) if range.least.peek() == range.greatest.peek() => {
                self.equate(atom, form)
            }
            Meaning::Choice(choice, position) if !self.known.settled.contains(&choice.atoms[0]) => {
                self.choose(choice, *position, range)
            }
            _ => Ok(()),
        }
    }

    /// If only one way gives a value in the range, all that held on it holds now.
    fn choose(&mut self, choice: &Choice, position: usize, range: Range) -> Learnt {
        let mut possible = choice.ways.iter().filter(|way| {
            let value = way.values[position].1;
            value.least <= range.greatest && range.least <= value.greatest
        });
        let way = possible.next().ok_or(Infeasible)?;
        if possible.next().is_some() {
            return Ok(());
        }
        self.take(choice, way)
    }

    fn take(&mut self, choice: &Choice, way: &Way) -> Learnt {
        push_recent(&mut self.known.settled, choice.atoms[0]);
        self.atoms.fuel.spend(4 * way.known.weight());
        for fact in &way.known.facts {
            if !self.known.facts.iter().any(|known| Rc::ptr_eq(known, fact)) {
                push_recent(&mut self.known.facts, fact.clone());
            }
        }
        // Their consequences are among those facts and ranges already.
        let depth = std::mem::replace(&mut self.depth, MAX_CONSEQUENCE_DEPTH);
        for (atom, range) in &way.known.ranges {
            self.narrow(*atom, Some(range.least), Some(range.greatest))?;
        }
        self.depth = depth;
        for (atom, (value, range)) in choice.atoms.iter().zip(&way.values) {
            self.narrow(*atom, Some(range.least), Some(range.greatest))?;
            self.equate(*atom, value)?;
        }
        Ok(())
    }

    fn equate(&mut self, atom: Atom, form: &Linear) -> Learnt {
        let range = self.known.range(self.atoms, atom);
        let is_constant =
            range.least.peek() == range.greatest.peek() && range.least == range.greatest;
        let value = if is_constant {
            Linear::from(range.least)
        } else {
            atom.into()
        };
        self.assume(Constraint::Zero(value - form))
    }
}
