//! Runs a slice for all work-items of a launch at once, and finds the checks that may fail.
//!
//! Scalars, lengths and the grid are numbers by now, so most values are [`Linear`] forms over a
//! few unknowns. Each branch adds to the [`Knowledge`] of its path, and a check is proved if that
//! bounds its form. Whatever is not understood becomes a new unknown with its type's whole range.

mod arithmetic;
mod atoms;
mod bits;
mod bounds;
mod calls;
mod control;
mod conversion;
mod float;
mod interval;
mod invariants;
mod join;
mod knowledge;
mod linear;
mod loops;
mod memory;
mod narrow;
mod num;
mod races;
mod sub_groups;
mod suspects;
mod tape;
mod variables;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

pub use num::record;
pub use races::{Conflicts, conflicts};
pub use tape::{Conditions, widen};

use self::atoms::{Atoms, Meaning, Range};
use self::calls::{CallSite, Room};
use self::interval::Interval;
use self::knowledge::Knowledge;
use self::linear::{Atom, Linear};
use self::num::Num;
use self::races::{Log, Since};
use self::sub_groups::SubGroups;
use self::variables::Variables;
use super::Uniformity;
use super::decide::sorted;
use super::launch::{Input, Launch};
use super::slice::{Flow, Label, Loop, Slice, Temp};
use crate::ir::{ExprId, Query, Scalar, TypeId};
use crate::sort;

/// How a proof treats loops. Those that it does not unroll, it summarises by invariants.
#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    /// Unrolls short loops, as long as the launch decides their conditions.
    Usual,
    /// Unrolls any loop in that way.
    Unroll,
    /// Unrolls none, but also looks for invariants that relate variables, such as `k == i + j`. And
    /// it searches longer for each bound.
    Thorough,
}

impl Strategy {
    /// The fuel that a proof starts with, and what it gains for each step of the slice.
    fn effort(self) -> (usize, usize) {
        match self {
            Self::Usual => (250_000, 128),
            Self::Unroll => (20_000, 16),
            Self::Thorough => (100_000, 64),
        }
    }
}

/// An unknown with this many values is taken to have no bound at all.
const UNBOUNDED_VALUES: i128 = 1 << 30;

/// The most overflows within one another that are looked through for such an unknown.
const MAX_WRAPS: usize = 3;

/// What a proof is about.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub slice: &'a Slice,
    pub flow: &'a Flow,
    pub uniformity: &'a Uniformity,
    pub uses_work_group: bool,
    pub has_sub_groups: bool,
    pub size_t: Scalar,
}

/// What an unproved expression puts at risk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// It may overflow or divide by zero, which any twin defines.
    Arithmetic,
    /// It may be out of bounds, and data decides.
    DataAccess,
    /// It may be out of bounds, and all its data have bounds, as flags and tables of literals do.
    ComputedAccess,
    /// It may be out of bounds.
    Access,
    /// Part of a group may miss this barrier.
    Barrier,
    /// The proof has assumed that two pointers compare as their offsets do, which fails if an
    /// address wraps around. The proof is then repeated without that assumption, so no outcome has
    /// this risk.
    Comparison,
}

#[derive(Default)]
pub struct Outcome {
    /// The expressions not proved, in order.
    pub unproved: Vec<(ExprId, Risk)>,
    /// The accesses that fail for an unknown without a bound, in order. Only fit for an estimate.
    pub unbounded: Vec<ExprId>,
    /// The checks that some work-item may reach, in order.
    pub reached: Vec<ExprId>,
    /// The global ids of work-items that are likely to fail a check, if any does.
    pub suspects: Vec<[u64; 3]>,
}

impl Outcome {
    /// Tries the other strategies on the same launch, as long as they may prove more.
    pub fn refine(&mut self, subject: Subject<'_>, launch: &dyn Launch) {
        if self.has(|risk| risk != Risk::DataAccess) {
            self.improve(&prove(subject, launch, Strategy::Unroll));
        }
        if self.has(|risk| matches!(risk, Risk::ComputedAccess | Risk::Access)) {
            self.improve(&prove(subject, launch, Strategy::Thorough));
        }
    }

    /// Whether something is unproved whose risk passes `test`.
    pub fn has(&self, test: fn(Risk) -> bool) -> bool {
        self.unproved.iter().any(|(_, risk)| test(*risk))
    }

    /// Takes in what another proof of the same launch has shown.
    fn improve(&mut self, other: &Self) {
        let kind = |&(site, risk): &(ExprId, Risk)| match risk {
            Risk::DataAccess | Risk::ComputedAccess => (site, Risk::Access),
            _ => (site, risk),
        };
        let dead = self.unproved.iter().map(|(site, _)| *site);
        let dead = sorted(dead.filter(|site| other.reached.binary_search(site).is_err()));
        (self.reached).retain(|site| dead.binary_search(site).is_err());
        let mut open = Vec::from_iter(other.unproved.iter().map(kind));
        sort::ascending(&mut open);
        self.unproved
            .retain(|item| open.binary_search(&kind(item)).is_ok());
        (self.unbounded).retain(|site| other.unbounded.binary_search(site).is_ok());
    }
}

/// Proves what it can, with an effort in proportion to the size of the slice.
pub fn prove(subject: Subject<'_>, launch: &dyn Launch, strategy: Strategy) -> Outcome {
    let (mut opaque_comparisons, mut assumes_met_barriers) = (Some(HashSet::new()), true);
    loop {
        let (fuel, fuel_per_step) = strategy.effort();
        let mut proof = Proof::new(subject, launch, strategy, fuel);
        (proof.fuel_per_step, proof.opaque_comparisons) = (fuel_per_step, opaque_comparisons);
        proof.assumes_met_barriers = assumes_met_barriers;
        proof.run_all(proof.start());
        let failures = proof.failures.iter();
        let mut unproved: Vec<_> = failures.map(|it| (it.site, it.risk)).collect();
        if proof.needs_met_barriers && unproved.iter().any(|it| it.1 == Risk::Barrier) {
            (opaque_comparisons, assumes_met_barriers) = (proof.opaque_comparisons, false);
            continue;
        }
        let comparisons = unproved.iter().filter(|it| it.1 == Risk::Comparison);
        let comparisons: HashSet<ExprId> = comparisons.map(|(site, _)| *site).collect();
        if !comparisons.is_empty() {
            let is_first = proof
                .opaque_comparisons
                .is_some_and(|sites| sites.is_empty());
            opaque_comparisons = is_first.then_some(comparisons);
            continue;
        }
        sort::ascending(&mut unproved);
        unproved.dedup();
        let unbounded = proof.failures.iter().filter(|it| it.is_unbounded);
        return Outcome {
            unproved,
            unbounded: sorted(unbounded.map(|it| it.site)),
            suspects: proof.suspects(),
            reached: sorted(proof.reached.into_iter()),
        };
    }
}

struct Proof<'a> {
    subject: Subject<'a>,
    launch: &'a dyn Launch,
    strategy: Strategy,
    atoms: Atoms,
    /// A temporary is defined before all its uses, so one table serves all paths.
    temps: Vec<Option<Value>>,
    axes: Vec<Axis>,
    sub_groups: Option<SubGroups>,
    /// What the group has in common in this launch, once a barrier has needed that.
    uniformity: Option<Uniformity>,
    /// The branches and blocks around the current step.
    frames: Vec<Frame>,
    /// The paths that wait for the end of a block.
    exits: Vec<(Label, State)>,
    /// The ends of the loops that have had too many rounds to be run one by one.
    long_loops: HashSet<usize>,
    /// The ends of the loops that a round has shown work-items to leave at different times.
    divergent_loops: HashSet<usize>,
    /// The fuel that each step outside of loops adds. It is 0 while a loop is being run.
    fuel_per_step: usize,
    /// The comparisons of pointers that are taken to have any result; `None` for all.
    opaque_comparisons: Option<HashSet<ExprId>>,
    /// Two stable loads agree only if whole groups meet every barrier. These say whether the proof
    /// may assume that, and whether it has. It is repeated without if a barrier is then unproved.
    assumes_met_barriers: bool,
    needs_met_barriers: bool,
    /// The comparisons of each floating-point value, and which of their operands it is.
    comparisons: HashMap<float::Lane, Vec<(Atom, usize)>>,
    /// The repeatable floats so far, by the last atom in their operands.
    floats: HashMap<Option<Atom>, Vec<(Atom, TypeId)>>,
    /// For each atom that is defined as rounded, how far it may lie above its float.
    offsets: HashMap<Atom, Interval>,
    /// The calls of outlined functions so far, and the bytes that each pointer parameter may reach.
    call_sites: Vec<CallSite>,
    rooms: HashMap<usize, Room>,
    /// The variables of a loop that is being *probed*: run only to see which grow by a constant, or
    /// which invariants are worth proving.
    probed: Vec<usize>,
    /// The loops that are being run as if the driver had deleted them.
    deleted_loops: Vec<&'a Loop>,
    /// The offset of the latest access, if that was not proved. Its load need not try again.
    failed_offset: Option<Temp>,
    failures: Vec<Failure>,
    reached: Vec<ExprId>,
    /// Present in a proof about races.
    log: Option<Log<'a>>,
}

/// An integer of some type.
#[derive(Clone)]
struct Value {
    form: Rc<Linear>,
    /// If not, the value is the form wrapped into its type. Wrapping is put off until something
    /// needs the value itself, since `i - 1` may yet get a guard or be added to.
    is_exact: bool,
}

impl Value {
    fn exact(form: impl Into<Linear>) -> Self {
        Self {
            form: Rc::new(form.into()),
            is_exact: true,
        }
    }

    fn wrapped(form: Linear) -> Self {
        Self {
            form: Rc::new(form),
            is_exact: false,
        }
    }
}

/// One path through the kernel.
#[derive(Clone)]
struct State {
    vars: Variables,
    known: Knowledge,
    /// In a proof about races, the barriers that it may have passed last.
    since: Since,
}

impl State {
    /// The effort of copying it.
    fn weight(&self) -> usize {
        1 + self.known.weight()
    }
}

struct Frame {
    /// `None` for a branch.
    label: Option<Label>,
    /// Whether the work-items of a group may take different paths until its end.
    is_divergent: bool,
    first_atom: Atom,
}

struct Failure {
    site: ExprId,
    risk: Risk,
    is_unbounded: bool,
    /// The facts that held there, and the forms that the check needs to be non-negative. They
    /// suggest work-items for the search for a witness. Only the first few failures that do not
    /// depend on data keep them, and `contexts` counts those up to this one.
    context: Option<(Knowledge, Vec<Linear>)>,
    contexts: usize,
}

/// A work-item's place along one dimension of the grid.
struct Axis {
    global: Linear,
    local: Linear,
    group: Linear,
}

impl<'a> Proof<'a> {
    fn new(subject: Subject<'a>, launch: &'a dyn Launch, strategy: Strategy, fuel: usize) -> Self {
        let mut proof = Self {
            subject,
            launch,
            strategy,
            atoms: Atoms::new(fuel, strategy == Strategy::Thorough),
            temps: vec![None; subject.slice.temps.len()],
            axes: Vec::new(),
            sub_groups: None,
            uniformity: None,
            frames: Vec::new(),
            exits: Vec::new(),
            long_loops: HashSet::new(),
            divergent_loops: HashSet::new(),
            fuel_per_step: 0,
            opaque_comparisons: Some(HashSet::new()),
            assumes_met_barriers: false,
            needs_met_barriers: false,
            comparisons: HashMap::new(),
            floats: HashMap::new(),
            offsets: HashMap::new(),
            call_sites: Vec::new(),
            rooms: HashMap::new(),
            probed: Vec::new(),
            deleted_loops: Vec::new(),
            failed_offset: None,
            failures: Vec::new(),
            reached: Vec::new(),
            log: None,
        };
        proof.axes = (0..3).map(|axis| proof.axis(axis)).collect();
        proof.sub_groups = subject.has_sub_groups.then(|| proof.sub_groups());
        proof
    }

    fn start(&self) -> State {
        let mut known = Knowledge::default();
        (self.sub_groups.iter().flat_map(SubGroups::facts)).for_each(|fact| known.note(fact));
        State {
            vars: Variables::new(self.subject.slice.vars.len()),
            known,
            since: Since::new(),
        }
    }

    fn is_probing(&self) -> bool {
        !self.probed.is_empty()
    }

    fn input(&self, input: Input) -> Num {
        Num::input(self.launch, input, Scalar::ULong)
    }

    fn type_of(&self, temp: Temp) -> Scalar {
        self.subject.slice.temps[temp.0]
    }

    fn value(&self, temp: Temp) -> Value {
        self.temps[temp.0]
            .clone()
            .expect("a temporary is defined before its uses")
    }

    fn unknown(&mut self, ty: Scalar, is_uniform: bool) -> Value {
        Value::exact(self.atoms.fresh(Range::of(ty), is_uniform))
    }

    fn are_uniform(&self, temps: &[Temp]) -> bool {
        temps
            .iter()
            .all(|temp| self.atoms.is_uniform(&self.value(*temp).form))
    }

    fn fail(&mut self, known: &Knowledge, site: ExprId, risk: Risk, needs: Vec<Linear>) {
        let contexts = self.failures.last().map_or(0, |last| last.contexts);
        let keeps_context = risk >= Risk::Access && contexts < suspects::MAX_CONTEXTS;
        self.failures.push(Failure {
            site,
            risk,
            is_unbounded: needs
                .iter()
                .any(|need| self.is_unbounded(known, need, MAX_WRAPS)),
            context: keeps_context.then(|| (known.clone(), needs)),
            contexts: contexts + usize::from(keeps_context),
        });
    }

    /// Whether a form has an unknown without a bound, other than through an overflow of bounded ones.
    fn is_unbounded(&self, known: &Knowledge, form: &Linear, wraps: usize) -> bool {
        form.atoms().any(|atom| {
            let Range { least, greatest } = known.range(&self.atoms, atom);
            greatest.peek() - least.peek() >= UNBOUNDED_VALUES
                && match &self.atoms[atom].meaning {
                    Meaning::Wrapped(inner, _) if wraps > 0 => {
                        self.is_unbounded(known, inner, wraps - 1)
                    }
                    _ => true,
                }
        })
    }

    fn axis(&mut self, axis: u8) -> Axis {
        let (size, offset) = (
            self.input(Input::GlobalSize(axis)),
            self.input(Input::GlobalOffset(axis)),
        );
        let group_size = if self.subject.uses_work_group {
            self.input(Input::LocalSize(axis))
        } else {
            Num::ONE
        };
        let mut index = |last: Num, is_uniform| -> Linear {
            if last.peek() == 0 && last == 0 {
                0.into()
            } else {
                self.atoms.fresh(Range::new(0, last), is_uniform).into()
            }
        };
        let group = index((size - 1).divide_down(group_size), true);
        let local = index(group_size - 1, false);
        Axis {
            global: group.clone() * group_size + &local + offset,
            local,
            group,
        }
    }

    fn query(&mut self, ty: Scalar, query: Query, dimension: &Linear) -> Value {
        let Some(dimension) = dimension.as_constant() else {
            return self.unknown(ty, false);
        };
        let Some(axis) = (0..3u8).find(|axis| dimension == i128::from(*axis)) else {
            return Value::exact(i128::from(query.beyond_grid()));
        };
        let place = &self.axes[usize::from(axis)];
        Value::exact(match query {
            Query::GlobalId => place.global.clone(),
            Query::LocalId => place.local.clone(),
            Query::GroupId => place.group.clone(),
            Query::Dimensions => self.input(Input::Dimensions).into(),
            Query::GlobalSize => self.input(Input::GlobalSize(axis)).into(),
            Query::GlobalOffset => self.input(Input::GlobalOffset(axis)).into(),
            Query::LocalSize => self.input(Input::LocalSize(axis)).into(),
            Query::GroupCount => self
                .input(Input::GlobalSize(axis))
                .divide_down(self.input(Input::LocalSize(axis)))
                .into(),
            Query::GlobalLinearId | Query::LocalLinearId | Query::SubGroup => {
                return self.unknown(ty, false);
            }
        })
    }
}
