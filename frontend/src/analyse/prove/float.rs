//! Bounds on floating-point values, worked out when one is converted to an integer.
//!
//! They come from the operations that lead to the value, and from the comparisons that the path has
//! passed.

use super::atoms::{Budget, Meaning, Range};
use super::interval::{
    Endpoint, INFINITY, Interval, Nan, ends_of_one, outward, widened, with_subnormals,
};
use super::knowledge::Knowledge;
use super::linear::{Atom, Linear};
use super::{Proof, Value};
use crate::analyse::launch::Input;
use crate::analyse::slice::{FloatOp, Temp};
use crate::ir::{BinaryOp, CompareOp, Scalar};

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
fn mirrored(op: CompareOp) -> CompareOp {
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
        ty: Scalar,
        op: FloatOp,
        operands: &[Temp],
    ) -> Value {
        let is_uniform = self.are_uniform(operands);
        let forms: Vec<Linear> = operands.iter().map(|it| self.exact(known, *it)).collect();
        let FloatOp::ToInteger(rounding, lane) = op else {
            if let FloatOp::Compare { lane, .. } = op {
                self.note_comparison(self.atoms.next(), &forms, lane);
            }
            let meaning = Meaning::Float(op, forms);
            return Value::exact(self.atoms.with_meaning(Range::of(ty), is_uniform, meaning));
        };
        // Drivers differ on a NaN and on a number that they must saturate, so those leave no bound.
        let widest = Range::of(ty);
        for depth in DEPTHS {
            let budget = &Budget::new(MAX_OPERATIONS);
            let search = Search {
                known,
                paths: &[known],
                budget,
                depth,
                may_be_fused: false,
            };
            let interval = self.interval(search, &forms[0], lane);
            let whole = ends_of_one(Endpoint::Round(rounding), interval.keys);
            let range @ Range { least, greatest } = ends_of_one(Endpoint::ToInteger, whole);
            if interval.nan == Nan::None && least >= widest.least && greatest <= widest.greatest {
                return match least.peek() == greatest.peek() && least == greatest {
                    true => Value::exact(least),
                    false => Value::exact(self.atoms.fresh(range, is_uniform)),
                };
            }
            if depth == MAX_OPERATIONS && budget.left() > 0 {
                break;
            }
        }
        self.unknown(ty, is_uniform)
    }

    /// Where a lane of a value comes from, through any shuffles.
    fn source<'s>(&'s self, mut form: &'s Linear, mut lane: u8) -> Option<Lane> {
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

    /// Notes a comparison under each of the two values that it may bound.
    fn note_comparison(&mut self, atom: Atom, sides: &[Linear], lane: u8) {
        for (side, form) in sides.iter().enumerate() {
            if let Some(value) = self.source(form, lane) {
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
            _ => return Interval::any(),
        };
        let is_sum = matches!(op, FloatOp::Binary(BinaryOp::Add | BinaryOp::Subtract));
        let may_be_fused = search.may_be_fused || is_sum;
        let of = |at: usize| {
            self.interval(
                Search {
                    may_be_fused,
                    ..search
                },
                &operands[at],
                lane,
            )
        };
        let max = |a: Interval, b, skips_nan| {
            let Interval { keys, nan } = a.max(b, skips_nan);
            let keys = self.alike(keys);
            Interval { keys, nan }
        };
        match op {
            FloatOp::Literal(value) => Interval::of(Range::new(
                outward(value, 0.0, false),
                outward(value, 0.0, true),
            )),
            FloatOp::Argument(input) => self.float_argument(input),
            FloatOp::FromIntegers => {
                let integer = &operands[usize::from(lane) % operands.len()];
                let range = search.known.bounds(&self.atoms, integer);
                Interval::of(ends_of_one(Endpoint::OfInteger, range))
            }
            FloatOp::Narrow => of(0),
            FloatOp::Negate => of(0).negated(),
            FloatOp::Abs => of(0).abs(),
            FloatOp::Binary(op) => of(0).binary(op, of(1)),
            FloatOp::Max { skips_nan } => max(of(0), of(1), skips_nan),
            FloatOp::Min { skips_nan } => {
                max(of(0).negated(), of(1).negated(), skips_nan).negated()
            }
            FloatOp::Round(rounding) => of(0).rounded(rounding),
            FloatOp::Shuffle(_) | FloatOp::ToInteger(..) | FloatOp::Compare { .. } => {
                Interval::any()
            }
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
