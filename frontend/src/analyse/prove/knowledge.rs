//! What holds on one path through a kernel, and how conditions add to it.

use std::cell::Cell;
use std::rc::Rc;

use super::atoms::{Atoms, Meaning, Phi, Predecessor, Range};
use super::linear::{Atom, Constraint, Linear};
use super::num::{Num, unrecorded};
use crate::ir::{BuiltinId, Rounding, Scalar};

/// The most ranges, facts and definitions kept on a path. Forgetting one only costs precision.
const MAX_FACTS: usize = 160;

/// The first ones are never forgotten, since tests at the start of a kernel bound its ids.
const LASTING_FACTS: usize = 40;

/// How far the consequences of one assumption are followed.
const MAX_CONSEQUENCE_DEPTH: usize = 48;
const MAX_CONSEQUENCES: usize = 1024;

/// The most predecessors of a phi that a proof goes through case by case.
const MAX_CASES: usize = 4;

/// The most nested case splits for one bound.
const MAX_SPLITS: usize = 4;

/// The path cannot be taken.
pub struct Infeasible;

type Feasibility = Result<(), Infeasible>;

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
    /// The first atom of each phi whose predecessor is known.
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
    DivideByAny,
    And,
    Or,
    Xor,
    /// A built-in function of integers, with a result of this type.
    Function(BuiltinId, Scalar),
    /// This lane of a float, converted in this way.
    Converted(u8, Rounding, Scalar),
    /// An integer made of this lane of a float and an offset. The operands are the float, and the
    /// number of such integers that came before.
    Rounded(u8),
    /// The operands are an offset and a window, which nothing writes to. The value has this type and
    /// size. A local window has the atom of an interval between barriers added to its number.
    Load(Scalar, u64),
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

    /// The latest products that have this factor, each with its other one.
    pub fn multiples(&self, factor: &Linear, most: usize) -> Vec<(Atom, Linear)> {
        let all = self.definitions.iter().rev();
        let products = all.filter(|it| it.kind == DefinitionKind::Product);
        let found = products.filter_map(|it| {
            let own = it.operands.iter().position(|own| own.is_same(factor))?;
            Some((it.atom, it.operands[1 - own].clone()))
        });
        found.take(most).collect()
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

    /// Whether a form is surely not negative, if need be by a case split on the phis and tests in
    /// it.
    pub fn proves_by_cases(&self, atoms: &Atoms, form: &Linear) -> bool {
        self.proves_with_splits(atoms, form, MAX_SPLITS)
    }

    fn proves_with_splits(&self, atoms: &Atoms, form: &Linear, splits: usize) -> bool {
        let proves =
            |known: &Self, form: &Linear| known.proves_with_splits(atoms, form, splits - 1);
        self.proves(atoms, form) || (splits > 0 && self.in_each_case(atoms, form, &proves))
    }

    /// The least and the greatest value that a form seems to have. It is only fit for a guess.
    pub fn estimate_by_cases(&self, atoms: &Atoms, form: &Linear) -> (i128, i128) {
        fn include(known: &Knowledge, atoms: &Atoms, form: &Linear, splits: usize, all: &Hull) {
            let each = |known: &Knowledge, form: &Linear| {
                include(known, atoms, form, splits - 1, all);
                true
            };
            if splits == 0 || !known.in_each_case(atoms, form, &each) {
                let (own, (least, greatest)) = (known.bounds(atoms, form), all.get());
                all.set((
                    least.min(own.least.peek()),
                    greatest.max(own.greatest.peek()),
                ));
            }
        }
        type Hull = Cell<(i128, i128)>;
        let all = Cell::new((i128::MAX, i128::MIN));
        unrecorded(|| include(self, atoms, form, MAX_SPLITS, &all));
        all.get()
    }

    /// Splits on the latest phi or test in a form, and tells whether each case that can happen
    /// passes `test`. It is false if there is nothing to split on.
    fn in_each_case(
        &self,
        atoms: &Atoms,
        form: &Linear,
        test: &dyn Fn(&Self, &Linear) -> bool,
    ) -> bool {
        if !form.is_small() || !atoms.search_fuel.spend(self.weight()) {
            return false;
        }
        let holds_if =
            |values: &[(Atom, Linear)], learn: &dyn Fn(&mut Propagation<'_>) -> Feasibility| {
                let mut known = self.clone();
                learn(&mut Propagation::new(&mut known, atoms)).is_err()
                    || test(&known, &form.substitute(values))
            };
        let split = |atom: Atom| match &atoms[atom].meaning {
            Meaning::Phi(phi, _)
                if phi.predecessors.len() <= MAX_CASES && !self.settled.contains(&phi.atoms[0]) =>
            {
                Some(phi.predecessors.iter().all(|predecessor| {
                    let values = predecessor.values.iter().map(|(value, _)| value.clone());
                    let values: Vec<_> = phi.atoms.iter().copied().zip(values).collect();
                    holds_if(&values, &|propagation| propagation.take(phi, predecessor))
                }))
            }
            Meaning::Test(_) => Some([Num::ZERO, Num::ONE].into_iter().all(|value| {
                holds_if(&[(atom, value.into())], &|propagation| {
                    propagation.narrow(atom, Some(value), Some(value))
                })
            })),
            _ => None,
        };
        // Where `a && b` is known to be false, its phi is narrowed, but may have come either way.
        let tested = self.ranges.iter().map(|(atom, _)| *atom);
        let tested =
            tested.filter(|it| atoms.is_thorough && matches!(atoms[*it].meaning, Meaning::Phi(..)));
        let own = form.terms.iter().map(|(atom, _)| *atom);
        tested.chain(own).rev().find_map(split) == Some(true)
    }

    pub fn assume(&mut self, atoms: &Atoms, constraint: Constraint) -> Feasibility {
        Propagation::new(self, atoms).assume(constraint)
    }
}

fn push_recent<T>(items: &mut Vec<T>, item: T) {
    if items.len() == MAX_FACTS {
        items.remove(LASTING_FACTS);
    }
    items.push(item);
}

fn add_missing<T>(items: &mut Vec<Rc<T>>, more: &[Rc<T>]) {
    for item in more {
        if !items.iter().any(|known| Rc::ptr_eq(known, item)) {
            push_recent(items, item.clone());
        }
    }
}

/// Follows an assumption to its consequences.
struct Propagation<'a> {
    known: &'a mut Knowledge,
    atoms: &'a Atoms,
    depth: usize,
    /// How many more constraints may be taken in.
    left: usize,
}

impl<'a> Propagation<'a> {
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

    fn assume(&mut self, constraint: Constraint) -> Feasibility {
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

    fn non_negative(&mut self, form: Linear) -> Feasibility {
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

    fn narrow(&mut self, atom: Atom, least: Option<Num>, greatest: Option<Num>) -> Feasibility {
        let old = self.known.range(self.atoms, atom);
        // Either bound is sound, so the comparison need not go on the tape.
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

    fn follow(&mut self, atom: Atom, range: Range) -> Feasibility {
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
            Meaning::Phi(phi, position) if !self.known.settled.contains(&phi.atoms[0]) => {
                self.choose(phi, *position, range)
            }
            _ => Ok(()),
        }
    }

    /// If only one predecessor gives a value in the range, all its facts hold here too.
    fn choose(&mut self, phi: &Phi, position: usize, range: Range) -> Feasibility {
        let mut possible = phi.predecessors.iter().filter(|predecessor| {
            let value = predecessor.values[position].1;
            value.least <= range.greatest && range.least <= value.greatest
        });
        let predecessor = possible.next().ok_or(Infeasible)?;
        if possible.next().is_some() {
            return Ok(());
        }
        self.take(phi, predecessor)
    }

    fn take(&mut self, phi: &Phi, predecessor: &Predecessor) -> Feasibility {
        push_recent(&mut self.known.settled, phi.atoms[0]);
        self.atoms.fuel.spend(4 * predecessor.known.weight());
        add_missing(&mut self.known.facts, &predecessor.known.facts);
        add_missing(&mut self.known.definitions, &predecessor.known.definitions);
        // Their consequences are among those facts and ranges already.
        let depth = std::mem::replace(&mut self.depth, MAX_CONSEQUENCE_DEPTH);
        for (atom, range) in &predecessor.known.ranges {
            self.narrow(*atom, Some(range.least), Some(range.greatest))?;
        }
        self.depth = depth;
        for (atom, (value, range)) in phi.atoms.iter().zip(&predecessor.values) {
            self.narrow(*atom, Some(range.least), Some(range.greatest))?;
            self.equate(*atom, value)?;
        }
        Ok(())
    }

    fn equate(&mut self, atom: Atom, form: &Linear) -> Feasibility {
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
