//! What is known of each unknown wherever it exists.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::interval::Interval;
use super::knowledge::Knowledge;
use super::linear::{Atom, Constraint, Linear};
use super::num::Num;
use crate::analyse::slice::FloatOp;
use crate::ir::Scalar;

/// The most phis that keep the facts of their predecessors. The first and the latest ones do.
const MAX_PHIS: usize = 2048;

/// The least and the greatest value, both included.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub least: Num,
    pub greatest: Num,
}

impl Range {
    pub fn new(least: impl Into<Num>, greatest: impl Into<Num>) -> Self {
        Self {
            least: least.into(),
            greatest: greatest.into(),
        }
    }

    pub fn of(ty: Scalar) -> Self {
        Self::new(ty.range().0, ty.range().1)
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(
            self.least.least(other.least),
            self.greatest.greatest(other.greatest),
        )
    }
}

/// What else follows once an atom's range narrows.
#[derive(Clone)]
pub enum Meaning {
    None,
    /// It is 1 if the constraint holds, else 0.
    Test(Constraint),
    /// It is the form, wrapped into a type with this many values.
    Wrapped(Linear, i128),
    /// It equals the form, which is worth a second look once it has only one value.
    Equal(Linear),
    /// It stands for a floating-point value, which follows from these operands.
    Float(FloatOp, Vec<Linear>),
    /// It stands for a floating-point value that a loop carries, whose first lane lies in this.
    Within(Interval),
    /// It is the value at this position of whichever predecessor the work-item came from.
    Phi(Rc<Phi>, usize),
}

/// A point where paths meet. As in SSA form, each value that differs between them becomes a new
/// unknown.
pub struct Phi {
    /// The values that differ between them.
    pub atoms: Vec<Atom>,
    pub predecessors: Vec<Predecessor>,
}

pub struct Predecessor {
    pub known: Knowledge,
    pub values: Vec<(Linear, Range)>,
}

pub struct AtomInfo {
    pub range: Range,
    /// Whether all work-items of a group that get here together have the same value.
    pub is_uniform: bool,
    pub meaning: Meaning,
}

/// The atoms of one proof, and the effort that it may still spend.
pub struct Atoms {
    pub all: Vec<AtomInfo>,
    /// Pays for running steps. Once it is spent, a loop is run once, with nothing known of what it
    /// changes.
    pub fuel: Budget,
    /// Pays for combining facts. Once it is spent, a proof goes on with ranges alone.
    pub search_fuel: Budget,
    /// Whether the search for a bound tries more facts and more cases than usual.
    pub is_thorough: bool,
    /// The effort that a proof starts with, which is also the most that it can save up.
    reserve: usize,
    /// Within a nest of loops, the fuel and the search fuel that count as [low](Self::is_low).
    low: [usize; 2],
    /// The phis that still have the facts of their predecessors.
    phis: VecDeque<Rc<Phi>>,
}

/// Effort, in units of about one step.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new(effort: usize) -> Self {
        Self(effort.into())
    }

    pub fn left(&self) -> usize {
        self.0.get()
    }

    /// Takes effort away, and tells whether there was any left.
    pub fn spend(&self, effort: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(effort));
        self.0.get() > 0
    }

    pub fn refill(&self, effort: usize) {
        self.0.set(effort);
    }
}

impl std::ops::Index<Atom> for Atoms {
    type Output = AtomInfo;
    fn index(&self, atom: Atom) -> &AtomInfo {
        &self.all[atom.0]
    }
}

impl Atoms {
    pub fn new(fuel: usize, is_thorough: bool) -> Self {
        Self {
            all: Vec::new(),
            fuel: Budget::new(fuel),
            search_fuel: Budget::new(fuel),
            is_thorough,
            reserve: fuel,
            low: [0; 2],
            phis: VecDeque::new(),
        }
    }

    /// Adds effort for the steps ahead, so that a hard part of a kernel cannot starve the rest.
    pub fn add_fuel(&self, effort: usize) {
        for budget in [&self.fuel, &self.search_fuel] {
            budget.refill(budget.left().min(self.reserve) + effort);
        }
    }

    pub fn start_nest(&mut self) {
        self.low = [&self.fuel, &self.search_fuel].map(|budget| budget.left() / 4 * 3);
    }

    /// Whether the current nest of loops has used up a quarter of its effort.
    pub fn is_low(&self) -> bool {
        self.fuel.left() < self.low[0] || self.search_fuel.left() < self.low[1]
    }

    /// Keeps the facts of a new phi. To bound memory, it drops those of an old one.
    pub fn remember(&mut self, phi: Rc<Phi>) {
        self.phis.push_back(phi);
        if self.phis.len() > MAX_PHIS
            && let Some(old) = self.phis.remove(MAX_PHIS / 4)
        {
            for atom in &old.atoms {
                self.all[atom.0].meaning = Meaning::None;
            }
        }
    }

    /// The atom that will be made next.
    pub fn next(&self) -> Atom {
        Atom(self.all.len())
    }

    pub fn fresh(&mut self, range: Range, is_uniform: bool) -> Atom {
        self.with_meaning(range, is_uniform, Meaning::None)
    }

    pub fn with_meaning(&mut self, range: Range, is_uniform: bool, meaning: Meaning) -> Atom {
        self.all.push(AtomInfo {
            range,
            is_uniform,
            meaning,
        });
        Atom(self.all.len() - 1)
    }

    pub fn is_uniform(&self, form: &Linear) -> bool {
        form.atoms().all(|atom| self[atom].is_uniform)
    }
}
