//! Bounds on floating-point values, worked out when one is converted to an integer.
//!
//! They come from the operations that lead to the value, and from the comparisons that the path has
//! passed.

use super::atoms::{Budget, Meaning, Range};
use super::interval::{
    Endpoint, FUNCTION_ERROR, INFINITY, Interval, Nan, ends_of_one, widened, with_subnormals,
};
use super::knowledge::Knowledge;
use super::linear::{Atom, Linear};
use super::{Proof, Strategy, Value};
use crate::analyse::launch::Input;
use crate::analyse::slice::{FloatOp, Temp};
use crate::ir::{BinaryOp, CompareOp, TypeId};

/// The most operations that are looked at in one attempt to bound a value.
const MAX_OPERATIONS: usize = 96;

/// How deep each attempt looks. A long computation under a clamp can use up the first attempt
/// before the clamp's own limits are seen.
const DEPTHS: [usize; 3] = [MAX_OPERATIONS, 6, 4];

/// The most comparisons of one value that are looked at, from the latest back.
const MAX_COMPARISONS: usize = 16;

/// One lane of the value that an atom stands for.
pub type Lane = (Atom, u8);

/// Where the search for a bound stands.
#[derive(Clone, Copy)]
struct Search<'a> {
    known: &'a Knowledge,
    /// What holds on the paths that have led to the value, which has their comparisons.
    paths: &'a [&'a Knowledge],
    budget: &'a Budget,
    depth: usize,
    /// Whether the value goes into a sum. That may be fused, and so see a product before it is
    /// rounded, while a comparison has seen it after.
    may_be_fused: bool,
}

/// The relation of `b` to `a`, if `a` has this one to `b`.
pub fn mirrored(op: CompareOp) -> CompareOp {
    match op {
        CompareOp::Less => CompareOp::Greater,
        CompareOp::LessEqual => CompareOp::GreaterEqual,
        CompareOp::Greater => CompareOp::Less,
        CompareOp::GreaterEqual => CompareOp::LessEqual,
        CompareOp::Equal | CompareOp::NotEqual => op,
    }
}

/// The relation of two numbers that do not have this one.
fn opposite(op: CompareOp) -> CompareOp {
    match op {
        CompareOp::Less => CompareOp::GreaterEqual,
        CompareOp::LessEqual => CompareOp::Greater,
        CompareOp::Greater => CompareOp::LessEqual,
        CompareOp::GreaterEqual => CompareOp::Less,
        CompareOp::Equal => CompareOp::NotEqual,
        CompareOp::NotEqual => CompareOp::Equal,
    }
}

impl Proof<'_> {
    pub(super) fn float(
        &mut self,
        known: &mut Knowledge,
        temp: Temp,
        op: FloatOp,
        operands: &[Temp],
    ) -> Value {
        let is_uniform = self.are_uniform(operands);
        let forms: Vec<Linear> = operands.iter().map(|it| self.exact(known, *it)).collect();
        match op {
            FloatOp::ToInteger(rounding, lane) => {
                return self.convert_float(known, temp, (&forms[0], lane), rounding);
            }
            FloatOp::Compare { op, lane, .. } => {
                if let Some(test) = self.integer_test(known, op, &forms, lane) {
                    return self.test(known, test);
                }
                // This costs time and ties the proof to its floats, so a first attempt does without.
                if self.strategy != Strategy::Usual
                    && let Some(holds) = self.outcome(known, op, &forms, lane)
                {
                    return Value::exact(i128::from(holds));
                }
                self.note_comparison(self.atoms.next(), &forms, lane);
            }
            _ => {}
        }
        if let Some(&ty) = self.subject.slice.repeatable.get(&temp.0)
            && let Some(earlier) = self.earlier_float(ty, op, &forms)
        {
            self.atoms.all[earlier.0].is_uniform = is_uniform;
            return Value::exact(earlier);
        }
        let (range, meaning) = (Range::of(self.type_of(temp)), Meaning::Float(op, forms));
        Value::exact(self.atoms.with_meaning(range, is_uniform, meaning))
    }

    /// The atom of the same operation on the same operands, on any path, as when a macro repeats
    /// its argument. If there is none, the next atom is noted as that.
    fn earlier_float(&mut self, ty: TypeId, op: FloatOp, operands: &[Linear]) -> Option<Atom> {
        let last = operands.iter().flat_map(Linear::atoms).max();
        let (atoms, earlier) = (&self.atoms, self.floats.entry(last).or_default());
        let is_same = |(atom, own_ty): &&(Atom, TypeId)| {
            matches!(&atoms[*atom].meaning, Meaning::Float(own_op, own) if (*own_ty, *own_op) == (ty, op)
                && own.len() == operands.len()
                && own.iter().zip(operands).all(|(a, b)| a.is_same(b)))
        };
        let found = earlier.iter().rev().take(MAX_COMPARISONS).find(is_same);
        let found = found.map(|(atom, _)| *atom);
        earlier.extend(found.is_none().then(|| (atoms.next(), ty)));
        found
    }

    /// How a comparison comes out, if the intervals of its sides settle that.
    fn outcome(
        &self,
        known: &Knowledge,
        op: CompareOp,
        sides: &[Linear],
        lane: u8,
    ) -> Option<bool> {
        let of = |at| self.find_interval(known, (&sides[at], lane), false, &|_| true);
        let (a, b) = (of(0)?.keys, of(1)?.keys);
        let orders = [
            (-1, a.least < b.greatest),
            (0, a.least <= b.greatest && b.least <= a.greatest),
            (1, a.greatest > b.least),
        ];
        let possible = orders.into_iter().filter(|(_, is_possible)| *is_possible);
        let mut outcomes = possible.map(|(order, _)| op.holds(order, 0));
        outcomes
            .next()
            .filter(|first| outcomes.all(|other| other == *first))
    }

    /// The first interval of a lane of a value that is found and that `is_enough`.
    pub(super) fn find_interval(
        &self,
        known: &Knowledge,
        (form, lane): (&Linear, u8),
        may_be_fused: bool,
        is_enough: &dyn Fn(Interval) -> bool,
    ) -> Option<Interval> {
        for depth in DEPTHS {
            let budget = &Budget::new(MAX_OPERATIONS);
            let search = Search {
                known,
                paths: &[known],
                budget,
                depth,
                may_be_fused,
            };
            let interval = self.interval(search, form, lane);
            self.atoms.fuel.spend((MAX_OPERATIONS - budget.left()) / 8);
            if interval.nan == Nan::None && is_enough(interval) {
                return Some(interval);
            }
            if depth == MAX_OPERATIONS && budget.left() > 0 {
                break;
            }
        }
        None
    }

    /// Where a lane of a value comes from, through any shuffles.
    pub(super) fn source<'s>(&'s self, mut form: &'s Linear, mut lane: u8) -> Option<Lane> {
        for _ in 0..MAX_OPERATIONS {
            let [(atom, _)] = form.terms[..] else { break };
            let Meaning::Float(FloatOp::Shuffle(sources), operands) = &self.atoms[atom].meaning
            else {
                return Some((atom, lane));
            };
            let (operand, from) = sources[usize::from(lane)];
            (form, lane) = (&operands[usize::from(operand)], from);
        }
        None
    }

    fn interval(&self, mut search: Search<'_>, form: &Linear, lane: u8) -> Interval {
        let source = self.source(form, lane);
        let Some(source) = source.filter(|_| search.depth > 0) else {
            return Interval::any();
        };
        search.depth -= 1;
        // Comparisons come first, so that a long computation cannot use up their share of the budget.
        let passed = self.tested(search, source);
        // Where they bound it, a short look at its computation is enough to narrow that.
        if passed.is_some_and(Interval::is_finite) {
            search.depth = search.depth.min(DEPTHS[2]);
        }
        let mut own = match search.budget.spend(1) {
            true => self.computed(search, source),
            false => Interval::any(),
        };
        if let Some(Interval { keys, nan }) = passed {
            let least = own.keys.least.greatest(keys.least);
            let greatest = own.keys.greatest.least(keys.greatest);
            // If none is left, the value is a NaN or nothing comes here.
            if least <= greatest {
                own.keys = Range::new(least, greatest);
            }
            own.nan = own.nan.min(nan);
        }
        own
    }

    /// Notes a comparison under each of the two values that it may bound. A constant needs none.
    fn note_comparison(&mut self, atom: Atom, sides: &[Linear], lane: u8) {
        for (side, form) in sides.iter().enumerate() {
            if let Some(value) = self.source(form, lane)
                && !matches!(&self.atoms[value.0].meaning, Meaning::Float(_, operands)
                    if operands.iter().all(|it| it.terms.is_empty()))
            {
                self.comparisons
                    .entry(value)
                    .or_default()
                    .push((atom, side));
            }
        }
    }

    /// What the comparisons on the way here say of a value, if there are any.
    fn tested(&self, search: Search<'_>, value: Lane) -> Option<Interval> {
        let mut found = None;
        for &(atom, own) in self
            .comparisons
            .get(&value)?
            .iter()
            .rev()
            .take(MAX_COMPARISONS)
        {
            let outcome = search.paths.iter().find_map(|path| {
                let Range { least, greatest } = path.range(&self.atoms, atom);
                (least.peek() == greatest.peek() && least == greatest).then(|| least == 1)
            });
            let (
                Some(holds),
                Meaning::Float(
                    FloatOp::Compare {
                        op,
                        lane,
                        is_single,
                        ..
                    },
                    sides,
                ),
            ) = (outcome, &self.atoms[atom].meaning)
            else {
                continue;
            };
            let op = if own == 0 { *op } else { mirrored(*op) };
            let other = self.interval(
                Search {
                    paths: &[],
                    ..search
                },
                &sides[1 - own],
                *lane,
            );
            // Only `!=` holds for a NaN.
            let is_ordered = holds != (op == CompareOp::NotEqual);
            if !is_ordered && other.nan != Nan::None {
                continue;
            }
            let keys = other.compared(if holds { op } else { opposite(op) }, is_single[own]);
            let keys = match search.may_be_fused {
                true => widened(keys),
                false => self.alike(keys),
            };
            let so_far = found.get_or_insert(Interval::any());
            so_far.keys.least = so_far.keys.least.greatest(keys.least);
            so_far.keys.greatest = so_far.keys.greatest.least(keys.greatest);
            so_far.nan = if is_ordered { Nan::None } else { so_far.nan };
        }
        found
    }

    /// The values that a comparison cannot tell from these. A driver that takes a subnormal number
    /// for zero there may still see it elsewhere, as when it makes a constant into a `double`.
    fn alike(&self, keys: Range) -> Range {
        match self.subject.slice.flushes_subnormals {
            true => with_subnormals(keys),
            false => keys,
        }
    }

    /// What the operation that gives a value says of it.
    fn computed(&self, search: Search<'_>, (atom, lane): Lane) -> Interval {
        let (op, operands) = match &self.atoms[atom].meaning {
            Meaning::Float(op, operands) => (*op, operands),
            Meaning::Phi(phi, at) => {
                let each = phi.predecessors.iter().map(|predecessor| {
                    let paths = &[search.paths, &[&predecessor.known]].concat();
                    self.interval(Search { paths, ..search }, &predecessor.values[*at].0, lane)
                });
                return each.reduce(Interval::hull).unwrap_or(Interval::any());
            }
            Meaning::Within(interval) if lane == 0 => return *interval,
            _ => return Interval::any(),
        };
        let is_sum = matches!(
            op,
            FloatOp::Binary(BinaryOp::Add | BinaryOp::Subtract) | FloatOp::Dot(_) | FloatOp::Mix
        );
        let may_be_fused = search.may_be_fused || is_sum;
        let lane_of = |at: usize, lane| {
            self.interval(
                Search {
                    may_be_fused,
                    ..search
                },
                &operands[at],
                lane,
            )
        };
        let of = |at| lane_of(at, lane);
        let is_square = |lane| {
            let [a, b] = [0, 1].map(|at| self.source(&operands[at], lane));
            a.is_some() && a == b
        };
        let max = |a: Interval, b, skips_nan| {
            let Interval { keys, nan } = a.max(b, skips_nan);
            let keys = self.alike(keys);
            Interval { keys, nan }
        };
        match op {
            FloatOp::Literal(value) => Interval::between(value, value),
            FloatOp::Argument(input) => self.float_argument(input),
            FloatOp::FromIntegers => {
                let integer = &operands[usize::from(lane) % operands.len()];
                let mut range = search.known.bounds(&self.atoms, integer);
                // A test on the way to a phi may have bounded it further.
                if let [_, .., path] = search.paths {
                    let Range { least, greatest } = path.bounds(&self.atoms, integer);
                    range = Range::new(least.greatest(range.least), greatest.least(range.greatest));
                }
                Interval::of(ends_of_one(Endpoint::OfInteger, range))
            }
            FloatOp::Narrow => of(0),
            FloatOp::Negate => of(0).negated(),
            FloatOp::Abs => of(0).abs(),
            FloatOp::Sqrt => of(0).sqrt(),
            FloatOp::Bounded(most) if (0..operands.len()).all(|at| of(at).is_modest()) => {
                let most = most * (1.0 + FUNCTION_ERROR);
                Interval::between(-most, most)
            }
            FloatOp::Dot(lanes) => {
                let pairs = (0..lanes).map(|lane| [0, 1].map(|at| lane_of(at, lane)));
                Interval::dot(&Vec::from_iter(pairs), (0..lanes).all(is_square))
            }
            FloatOp::Mix => of(0).mix(of(1), of(2)),
            FloatOp::Binary(BinaryOp::Multiply) => of(0).times(of(1), is_square(lane)),
            FloatOp::Binary(op) => of(0).binary(op, of(1)),
            FloatOp::Max { skips_nan } => max(of(0), of(1), skips_nan),
            FloatOp::Min { skips_nan } => {
                max(of(0).negated(), of(1).negated(), skips_nan).negated()
            }
            FloatOp::Round(rounding) => of(0).rounded(rounding),
            FloatOp::Bounded(_)
            | FloatOp::Shuffle(_)
            | FloatOp::ToInteger(..)
            | FloatOp::Compare { .. } => Interval::any(),
        }
    }

    fn float_argument(&self, input: Input) -> Interval {
        let is_double = matches!(input, Input::Value { size: 8, .. });
        let (magnitude, infinity) = match is_double {
            true => (i64::MAX.into(), f64::INFINITY.to_bits().into()),
            false => (i128::from(i32::MAX), INFINITY),
        };
        let bits = self.input(input);
        match bits & magnitude > infinity {
            true => Interval::any(),
            false => Interval::of(ends_of_one(
                Endpoint::OfBits { is_double },
                Range::new(bits, bits),
            )),
        }
    }
}
