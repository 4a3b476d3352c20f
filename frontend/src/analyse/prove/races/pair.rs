//! Whether two work-items can reach one byte with two accesses.
//!
//! Each work-item gets its own copy of the atoms that they do not share. The solver starts with
//! little more than the two addresses, and is told the rest only as its models contradict it:
//! facts, then what needs a split into cases, and last the values of the inputs that change between
//! launches. Until then those are variables, so a proof that never needs them holds for all.

use std::collections::HashMap;

use super::Logged;
use super::intervals::Relation;
use super::solve::{GaveUp, Model, Row, Solved, Terms, combine, solve};
use crate::analyse::prove::atoms::{Atoms, Budget, Meaning, Range};
use crate::analyse::prove::knowledge::Knowledge;
use crate::analyse::prove::linear::{Atom, Constraint, Linear};
use crate::analyse::prove::num::Num;
use crate::analyse::prove::tape::NodeId;

/// One of the two work-items.
type Side = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Atom(Side, Atom),
    /// How often the form behind a wrapped atom has wrapped around.
    Turns(Side, Atom),
    /// A number on the tape.
    Input(NodeId),
}

/// A sum of variables and a constant.
#[derive(Clone, Default)]
struct Sum {
    terms: Terms,
    constant: i128,
    /// The factors that hold only for this launch, so that a proof which uses the sum pins them.
    pins: Vec<Num>,
}

impl Sum {
    fn plus(mut self, factor: i128, other: &Self) -> Solved<Self> {
        let constant = factor.checked_mul(other.constant).ok_or(GaveUp)?;
        self.terms = combine(1, &self.terms, factor, &other.terms)?;
        self.constant = self.constant.checked_add(constant).ok_or(GaveUp)?;
        self.pins.extend(&other.pins);
        Ok(self)
    }

    fn within(self, least: Option<i128>, greatest: Option<i128>) -> Fact {
        let [least, greatest] = [least, greatest].map(|bound| Some(bound? - self.constant));
        let (terms, pins) = (self.terms, self.pins);
        Fact {
            row: Row {
                terms,
                least,
                greatest,
            },
            pins,
        }
    }
}

#[derive(Clone)]
struct Fact {
    row: Row,
    pins: Vec<Num>,
}

/// All that holds in one case.
#[derive(Clone, Default)]
struct Case {
    /// What the solver has been told.
    rows: Vec<Row>,
    /// What it has not.
    facts: Vec<Fact>,
    /// Of each of these lists, one alternative holds.
    splits: Vec<Vec<Alternative>>,
    /// The atoms whose ranges and meanings are among the above.
    met: Vec<(Side, Atom)>,
    /// The choices whose ways have been made a split, by their first atoms.
    phis: Vec<(Side, Atom)>,
    /// The atoms in the above that are not yet met.
    unmet: Vec<(Side, Atom)>,
}

impl Case {
    /// Moves the chosen facts that a model breaks to the rows, and tells whether there were any.
    fn tell(&mut self, model: &[i128], is_chosen: fn(&Fact) -> bool) -> bool {
        let told = self.rows.len();
        let is_broken =
            |fact: &mut Fact| is_chosen(fact) && !matches!(fact.row.holds(model), Ok(true));
        for Fact { row, pins } in self.facts.extract_if(.., is_broken) {
            pins.into_iter().for_each(Num::pin);
            self.rows.push(row);
        }
        self.rows.len() > told
    }

    /// The first split that a model breaks, or else the first choice that it has not been held to.
    fn broken_split(&self, model: &[i128]) -> Option<usize> {
        let holds = |alternative: &Alternative| match alternative {
            Alternative::Facts(facts) => facts
                .iter()
                .all(|it| matches!(it.row.holds(model), Ok(true))),
            Alternative::Predecessor(..) => false,
        };
        let broken = self
            .splits
            .iter()
            .enumerate()
            .filter(|(_, split)| !split.iter().any(holds));
        let first = broken
            .min_by_key(|(_, split)| matches!(split.first(), Some(Alternative::Predecessor(..))));
        first.map(|(position, _)| position)
    }
}

#[derive(Clone)]
enum Alternative {
    Facts(Vec<Fact>),
    /// The way at this position of the choice that an atom belongs to.
    Predecessor(Side, Atom, usize),
}

pub struct Pair<'a> {
    atoms: &'a Atoms,
    relation: &'a Relation,
    fuel: &'a Budget,
    numbers: HashMap<Variable, usize>,
    /// The variables that are numbers on the tape.
    inputs: Vec<(usize, Num)>,
    /// The bounds that have been put on those, which hold in all cases.
    input_bounds: Vec<Row>,
}

impl<'a> Pair<'a> {
    pub fn new(atoms: &'a Atoms, relation: &'a Relation, fuel: &'a Budget) -> Self {
        Self {
            atoms,
            relation,
            fuel,
            numbers: HashMap::new(),
            inputs: Vec::new(),
            input_bounds: Vec::new(),
        }
    }

    /// The values of `report` for two work-items that may overlap and differ in one of `ids`.
    pub fn overlap(
        &mut self,
        accesses: [&Logged<'_>; 2],
        ids: &[Linear],
        report: &[Linear],
    ) -> Solved<Option<[Vec<i128>; 2]>> {
        let mut case = Case::default();
        let [a, b] = accesses;
        for (first, second) in a.place.iter().zip(&b.place) {
            let spans = [
                (first.clone(), a.size, &a.known),
                (second.clone(), b.size, &b.known),
            ];
            self.require_overlap(&mut case, spans)?;
        }
        let mut differences = Vec::new();
        let mut equal = Vec::new();
        for id in ids.iter().filter(|id| !id.terms.is_empty()) {
            let gap = self
                .sum(&mut case, 0, id)?
                .plus(-1, &self.sum(&mut case, 1, id)?)?;
            for unequal in Self::not_zero(&gap) {
                differences.push(Alternative::Facts([&equal[..], &[unequal]].concat()));
            }
            equal.push(gap.within(Some(0), Some(0)));
        }
        case.splits.push(differences);
        for ((side, atom), (other, form)) in &self.relation.equalities {
            let gap = self.sum(&mut case, *side, &(*atom).into())?;
            let gap = gap.plus(-1, &self.sum(&mut case, *other, form)?)?;
            case.facts.push(gap.within(Some(0), Some(0)));
        }
        for (side, access) in accesses.into_iter().enumerate() {
            self.assume(&mut case, side, &access.known)?;
            for atom in report.iter().flat_map(Linear::atoms) {
                self.atom(&mut case, side, atom);
            }
        }
        let Some(model) = self.search(case)? else {
            return Ok(None);
        };
        let value = |side, form: &Linear| {
            let terms = form.terms.iter();
            terms.fold(form.constant.peek(), |sum, &(atom, factor)| {
                let number = self.numbers[&Variable::Atom(self.owner(side, atom), atom)];
                sum.wrapping_add(factor.peek().wrapping_mul(model[number]))
            })
        };
        Ok(Some([0, 1].map(|side| {
            report.iter().map(|form| value(side, form)).collect()
        })))
    }

    /// Requires two spans, each an offset and a size on a path, to have a byte in common.
    ///
    /// A factor that changes between launches, as in `row * width + column`, would have to be
    /// pinned. If the rest stays below it, rows and columns must each meet, and it drops out.
    fn require_overlap(
        &mut self,
        case: &mut Case,
        spans: [(Linear, i128, &Knowledge); 2],
    ) -> Solved<()> {
        let factors = spans
            .iter()
            .flat_map(|(form, ..)| &form.terms)
            .map(|term| term.1);
        let radix = factors
            .filter(|it| it.varies() && it.peek() > 0)
            .min_by_key(|it| it.peek());
        // The digits are counted from the least that the first span's rest can be.
        let mut origin = None;
        let mut digits = |(form, size, known): &(Linear, i128, &Knowledge)| {
            let radix = radix.filter(|radix| *radix > 0)?;
            let (mut high, low) = form.split(|_, factor| factor.varies());
            for (_, factor) in &mut high.terms {
                *factor = factor.exact_quotient(radix)?;
            }
            let range = known.bounds(self.atoms, &low);
            let origin = *origin.get_or_insert(range.least);
            let carry = (range.least.peek() - origin.peek()).div_euclid(radix.peek());
            let start = origin + radix * carry;
            let fits = range.least >= start && range.greatest + *size <= start + radix;
            fits.then(|| (high + carry, low - radix * carry))
        };
        let [(first, first_size, one), (second, second_size, other)] = spans.clone();
        if let (Some(a), Some(b)) = (digits(&spans[0]), digits(&spans[1])) {
            self.require_overlap(case, [(a.0, 1, one), (b.0, 1, other)])?;
            return self.require_overlap(case, [(a.1, first_size, one), (b.1, second_size, other)]);
        }
        let gap = self
            .sum(case, 0, &first)?
            .plus(-1, &self.sum(case, 1, &second)?)?;
        case.facts
            .push(gap.within(Some(1 - first_size), Some(second_size - 1)));
        Ok(())
    }

    fn owner(&self, side: Side, atom: Atom) -> Side {
        if self.relation.shares(atom) { 0 } else { side }
    }

    fn variable(&mut self, variable: Variable) -> Sum {
        let next = self.numbers.len();
        let number = *self.numbers.entry(variable).or_insert(next);
        Sum {
            terms: vec![(number, 1)],
            ..Sum::default()
        }
    }

    fn atom(&mut self, case: &mut Case, side: Side, atom: Atom) -> Sum {
        // The meaning of a shared atom may rest on atoms that are not, so each side meets it.
        case.unmet.push((side, atom));
        self.variable(Variable::Atom(self.owner(side, atom), atom))
    }

    fn sum(&mut self, case: &mut Case, side: Side, form: &Linear) -> Solved<Sum> {
        let (constant, parts) = form.constant.parts().ok_or(GaveUp)?;
        let mut sum = Sum {
            constant,
            ..Sum::default()
        };
        for (node, input, factor) in parts {
            let variable = self.variable(Variable::Input(node));
            let number = variable.terms[0].0;
            if self.inputs.iter().all(|(known, _)| *known != number) {
                self.inputs.push((number, input));
            }
            sum = sum.plus(factor, &variable)?;
        }
        for &(atom, factor) in &form.terms {
            sum = sum.plus(factor.peek(), &self.atom(case, side, atom))?;
            sum.pins.extend(factor.varies().then_some(factor));
        }
        Ok(sum)
    }

    fn not_zero(sum: &Sum) -> [Fact; 2] {
        [
            sum.clone().within(None, Some(-1)),
            sum.clone().within(Some(1), None),
        ]
    }

    /// The facts of which one holds if the constraint does.
    fn alternatives(
        &mut self,
        case: &mut Case,
        side: Side,
        constraint: &Constraint,
    ) -> Solved<Vec<Fact>> {
        let sum = self.sum(case, side, constraint.form())?;
        Ok(match constraint {
            Constraint::NonNegative(_) => vec![sum.within(Some(0), None)],
            Constraint::Zero(_) => vec![sum.within(Some(0), Some(0))],
            Constraint::NonZero(_) => Self::not_zero(&sum).into(),
        })
    }

    fn require(&mut self, case: &mut Case, side: Side, constraint: Constraint) -> Solved<()> {
        let mut facts = self.alternatives(case, side, &constraint)?;
        match facts.len() {
            1 => case.facts.append(&mut facts),
            _ => case.splits.push(
                facts
                    .into_iter()
                    .map(|it| Alternative::Facts(vec![it]))
                    .collect(),
            ),
        }
        Ok(())
    }

    fn require_range(
        &mut self,
        case: &mut Case,
        side: Side,
        atom: Atom,
        range: Range,
    ) -> Solved<()> {
        self.require(
            case,
            side,
            Constraint::NonNegative(Linear::from(atom) - range.least),
        )?;
        self.require(
            case,
            side,
            Constraint::NonNegative(Linear::from(range.greatest) - atom),
        )
    }

    fn assume(&mut self, case: &mut Case, side: Side, known: &Knowledge) -> Solved<()> {
        self.fuel.spend(known.ranges.len() + known.facts.len());
        for (atom, range) in &known.ranges {
            self.require_range(case, side, *atom, *range)?;
        }
        for fact in &known.facts {
            self.require(case, side, Constraint::NonNegative(Linear::clone(fact)))?;
        }
        for form in &known.non_zero {
            self.require(case, side, Constraint::NonZero(Linear::clone(form)))?;
        }
        Ok(())
    }

    /// Adds the range and the meaning of each atom that has come up.
    fn meet_atoms(&mut self, case: &mut Case) -> Solved<()> {
        while let Some((side, atom)) = case.unmet.pop() {
            if case.met.contains(&(side, atom)) {
                continue;
            }
            case.met.push((side, atom));
            let info = &self.atoms[atom];
            self.require_range(case, side, atom, info.range)?;
            match &info.meaning {
                Meaning::None | Meaning::Float(..) | Meaning::Within(_) => {}
                Meaning::Equal(form) => {
                    self.require(case, side, Constraint::Zero(form.clone() - atom))?
                }
                Meaning::Wrapped(form, values) => {
                    let turns = self.variable(Variable::Turns(side, atom));
                    let gap = self
                        .sum(case, side, &(form.clone() - atom))?
                        .plus(*values, &turns)?;
                    case.facts.push(gap.within(Some(0), Some(0)));
                }
                Meaning::Test(holds) => {
                    let mut split = Vec::new();
                    for (value, constraint) in [(1, holds.clone()), (0, holds.negated())] {
                        let is = self.atom(case, side, atom).within(Some(value), Some(value));
                        let facts = self.alternatives(case, side, &constraint)?.into_iter();
                        split.extend(facts.map(|fact| Alternative::Facts(vec![is.clone(), fact])));
                    }
                    case.splits.push(split);
                }
                Meaning::Phi(phi, _) if case.phis.contains(&(side, phi.atoms[0])) => {}
                Meaning::Phi(phi, _) => {
                    case.phis.push((side, phi.atoms[0]));
                    let predecessors = (0..phi.predecessors.len())
                        .map(|predecessor| Alternative::Predecessor(side, atom, predecessor));
                    case.splits.push(predecessors.collect());
                }
            }
        }
        Ok(())
    }

    fn take(&mut self, case: &mut Case, alternative: Alternative) -> Solved<()> {
        match alternative {
            Alternative::Facts(facts) => case.facts.extend(facts),
            Alternative::Predecessor(side, atom, predecessor) => {
                let Meaning::Phi(phi, _) = &self.atoms[atom].meaning else {
                    return Ok(());
                };
                let predecessor = &phi.predecessors[predecessor];
                self.assume(case, side, &predecessor.known)?;
                for (atom, (value, _)) in phi.atoms.iter().zip(&predecessor.values) {
                    if case.met.contains(&(side, *atom)) {
                        self.require(case, side, Constraint::Zero(value.clone() - *atom))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn search(&mut self, mut case: Case) -> Solved<Option<Model>> {
        loop {
            self.meet_atoms(&mut case)?;
            self.fuel.spend(case.facts.len() / 4);
            let rows = [&case.rows[..], &self.input_bounds].concat();
            let Some(model) = solve(rows, self.numbers.len(), self.fuel)? else {
                return Ok(None);
            };
            if case.tell(&model, |fact| fact.pins.is_empty()) || case.tell(&model, |_| true) {
                continue;
            }
            if let Some(position) = case.broken_split(&model) {
                for alternative in case.splits.remove(position) {
                    let mut case = case.clone();
                    self.take(&mut case, alternative)?;
                    if let Some(model) = self.search(case)? {
                        return Ok(Some(model));
                    }
                }
                return Ok(None);
            }
            if !self.bound_inputs(&model) {
                return Ok(Some(model));
            }
        }
    }

    /// Bounds the first input that a model has wrong, and tells whether there was one.
    fn bound_inputs(&mut self, model: &[i128]) -> bool {
        let is_wrong = |(number, input): &&(usize, Num)| model[*number] != input.peek();
        let Some(&(number, input)) = self.inputs.iter().find(is_wrong) else {
            return false;
        };
        // The comparisons put the bound on the tape.
        let (value, is_low) = (input.peek(), model[number] < input.peek());
        let least = (is_low && input >= value).then_some(value);
        let greatest = (!is_low && input <= value).then_some(value);
        self.input_bounds.push(Row {
            terms: vec![(number, 1)],
            least,
            greatest,
        });
        true
    }
}
