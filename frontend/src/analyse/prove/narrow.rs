//! A shorter form of a [tape](super::tape), in 64 bits, which nearly all of its numbers fit.
//!
//! Most nodes are sums that differ only by a constant or a factor. Here those go into the bounds,
//! so that each sum is computed once.

use std::collections::HashMap;

use super::tape::{Node, Operation, gcd};
use crate::analyse::witness::mix;

/// With these limits, no sum that is left out could have passed the tape's own 128 bits.
const MOST_TERMS: usize = 8;
const GREATEST_FACTOR: u128 = 1 << 56;
const GREATEST_OFFSET: u128 = 1 << 100;

/// A tape with more steps than this takes longer than a look at the inputs that have passed.
const LONG: usize = 16;
/// A sorting network has some hundred passes, which come back at each sort.
const REMEMBERED_BITS: u32 = 9;

/// The position of a number in [`NarrowTape::values`].
type Register = usize;

#[derive(Debug, Default)]
pub struct NarrowTape {
    steps: Vec<Step>,
    /// The inputs, and then the result of each step.
    values: Vec<i64>,
    /// For a long tape: rows of inputs that have passed, each at the place that its hash gives.
    passed: Vec<i64>,
}

#[derive(Debug)]
struct Step {
    formula: Formula,
    least: i64,
    greatest: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Formula {
    Constant(i64),
    /// Two numbers with their factors, and an offset.
    Sum([u32; 2], [i64; 2], i64),
    Apply([u32; 2], Operation),
}

/// A sum of multiples of registers, which are in order, and an offset.
#[derive(Clone, Default)]
struct Sum(Vec<(Register, i128)>, i128);

impl Sum {
    fn of(register: Register) -> Self {
        Sum(vec![(register, 1)], 0)
    }

    fn plus(mut self, other: &Sum, scale: i128) -> Option<Self> {
        for &(register, factor) in &other.0 {
            let factor = factor.checked_mul(scale)?;
            match self.0.binary_search_by_key(&register, |(own, _)| *own) {
                Ok(at) => self.0[at].1 = self.0[at].1.checked_add(factor)?,
                Err(at) => self.0.insert(at, (register, factor)),
            }
        }
        self.0.retain(|(_, factor)| *factor != 0);
        self.1 = self.1.checked_add(other.1.checked_mul(scale)?)?;
        let is_small = self
            .0
            .iter()
            .all(|(_, factor)| factor.unsigned_abs() <= GREATEST_FACTOR);
        (is_small && self.1.unsigned_abs() <= GREATEST_OFFSET).then_some(self)
    }
}

#[derive(Default)]
struct Builder {
    tape: NarrowTape,
    inputs: usize,
    known: HashMap<Formula, Register>,
}

impl Builder {
    fn step(&mut self, formula: Formula) -> Register {
        *self.known.entry(formula).or_insert_with(|| {
            let (least, greatest) = (i64::MIN, i64::MAX);
            self.tape.steps.push(Step {
                formula,
                least,
                greatest,
            });
            self.inputs + self.tape.steps.len() - 1
        })
    }

    /// A register that holds `sum`.
    fn compute(&mut self, Sum(terms, offset): &Sum) -> Option<Register> {
        let offset = i64::try_from(*offset).ok()?;
        let mut terms = terms.iter().map(|&(at, factor)| (at as u32, factor as i64));
        let Some(mut so_far) = terms.next() else {
            return Some(self.step(Formula::Constant(offset)));
        };
        if terms.len() == 0 && (so_far.1, offset) == (1, 0) {
            return Some(so_far.0 as usize);
        }
        loop {
            let next = terms.next().unwrap_or((so_far.0, 0));
            let is_last = terms.len() == 0;
            let offset = if is_last { offset } else { 0 };
            let register = self.step(Formula::Sum([so_far.0, next.0], [so_far.1, next.1], offset));
            if is_last {
                return Some(register);
            }
            so_far = (register as u32, 1);
        }
    }

    fn apply(&mut self, operation: Operation, [a, b]: [&Sum; 2]) -> Option<Sum> {
        let is_huge = |sum: &Sum| sum.0.is_empty() && sum.1 > i64::MAX.into();
        Some(Sum::of(match operation {
            Operation::Add if a.0.len() + b.0.len() <= MOST_TERMS => return a.clone().plus(b, 1),
            Operation::Least if is_huge(b) => self.compute(a)?,
            Operation::Least if is_huge(a) => self.compute(b)?,
            _ => {
                let operands = [self.compute(a)? as u32, self.compute(b)? as u32];
                self.step(Formula::Apply(operands, operation))
            }
        }))
    }

    fn bound(&mut self, Sum(terms, offset): &Sum, (least, greatest): (i128, i128)) -> Option<()> {
        let Some((_, first)) = terms.first() else {
            return (least..=greatest).contains(offset).then_some(());
        };
        let divisor = terms
            .iter()
            .fold(0, |it, (_, factor)| gcd(it, factor.unsigned_abs()))
            as i128;
        let (least, greatest) = (
            least.saturating_sub(*offset),
            greatest.saturating_sub(*offset),
        );
        let (least, greatest) = match *first < 0 {
            true => (greatest.saturating_neg(), least.saturating_neg()),
            false => (least, greatest),
        };
        let least = least.saturating_add(divisor - 1).div_euclid(divisor);
        let greatest = greatest.div_euclid(divisor);
        let terms = terms
            .iter()
            .map(|&(at, factor)| (at, factor / divisor * first.signum()));
        let mut register = self.compute(&Sum(terms.collect(), 0))?;
        if register < self.inputs {
            register = self.step(Formula::Sum([register as u32; 2], [1, 0], 0));
        }
        let step = &mut self.tape.steps[register - self.inputs];
        step.least = least.max(step.least.into()).try_into().ok()?;
        step.greatest = greatest.min(step.greatest.into()).try_into().ok()?;
        Some(())
    }
}

impl NarrowTape {
    /// Of the `derived` nodes, with their bounds, that follow so many inputs. `None` if some number
    /// is too wide.
    pub fn new(inputs: usize, derived: &[(Node, (i128, i128))]) -> Option<Self> {
        let mut builder = Builder {
            inputs,
            ..Builder::default()
        };
        let mut sums = Vec::from_iter((0..inputs).map(Sum::of));
        for &(node, bounds) in derived {
            let sum = match node {
                Node::Input(..) => return None,
                Node::Constant(value) => Sum(Vec::new(), value),
                Node::Affine {
                    base,
                    scale,
                    offset,
                } => Sum(Vec::new(), offset).plus(&sums[base], scale)?,
                Node::Apply(operation, a, b) => builder.apply(operation, [&sums[a], &sums[b]])?,
            };
            if bounds != (i128::MIN, i128::MAX) {
                builder.bound(&sum, bounds)?;
            }
            sums.push(sum);
        }
        builder.tape.values = vec![0; inputs + builder.tape.steps.len()];
        Some(builder.tape)
    }

    /// Whether all nodes are within their bounds for these `inputs`. `None` if 64 bits cannot tell.
    #[inline]
    pub fn holds_for(&mut self, inputs: &[i128]) -> Option<bool> {
        let count = inputs.len();
        for (value, &input) in self.values.iter_mut().zip(inputs) {
            *value = input.try_into().ok()?;
        }
        match self.steps.len() > LONG {
            true => self.recall_or_run(count),
            false => self.run(count),
        }
    }

    fn recall_or_run(&mut self, inputs: usize) -> Option<bool> {
        let hash = (self.values[..inputs].iter()).fold(0, |hash, &it| mix(hash, it as u64));
        let first = (hash >> (u64::BITS - REMEMBERED_BITS)) as usize * inputs;
        let row = first..first + inputs;
        if !self.passed.is_empty() && self.passed[row.clone()].iter().eq(&self.values[..inputs]) {
            return Some(true);
        }
        let holds = self.run(inputs)?;
        match self.passed.is_empty() {
            _ if !holds => {}
            // No row may hold inputs that have not passed, not even zeros.
            true => self.passed = self.values[..inputs].repeat(1 << REMEMBERED_BITS),
            false => self.passed[row].copy_from_slice(&self.values[..inputs]),
        }
        Some(holds)
    }

    /// Computes the values that follow so many `inputs`.
    #[inline(always)]
    fn run(&mut self, inputs: usize) -> Option<bool> {
        let values = &mut self.values[..];
        for (to, step) in (inputs..).zip(&self.steps) {
            let value = match step.formula {
                Formula::Constant(value) => value,
                Formula::Sum([a, b], [of_a, of_b], offset) => {
                    let a = values[a as usize].checked_mul(of_a)?;
                    let b = values[b as usize].checked_mul(of_b)?;
                    a.checked_add(b)?.checked_add(offset)?
                }
                Formula::Apply([a, b], operation) => {
                    apply(operation, values[a as usize], values[b as usize])?
                }
            };
            if value < step.least || value > step.greatest {
                return Some(false);
            }
            values[to] = value;
        }
        Some(true)
    }
}

#[inline(always)]
fn apply(operation: Operation, a: i64, b: i64) -> Option<i64> {
    match operation {
        Operation::Multiply => a.checked_mul(b),
        Operation::DivideDown if b > 0 => Some(a.div_euclid(b)),
        Operation::Least => Some(a.min(b)),
        Operation::Greatest => Some(a.max(b)),
        Operation::And => Some(a & b),
        Operation::Differs => Some((a != b).into()),
        _ => operation.apply(a.into(), b.into())?.try_into().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPERATIONS: [Operation; 9] = {
        use Operation::*;
        [
            Add, Add, Add, Multiply, DivideDown, Least, Greatest, And, Differs,
        ]
    };

    #[test]
    fn a_long_tape_remembers_only_the_inputs_that_have_passed() {
        // Each node is the greater of the one before and the second input. The last is from 1 to 900.
        let greater = |id| Node::Apply(Operation::Greatest, if id == 2 { 0 } else { id - 1 }, 1);
        let nodes = (2..LONG + 4).map(|id| (greater(id), (i128::MIN, i128::MAX)));
        let mut derived = Vec::from_iter(nodes);
        derived.last_mut().unwrap().1 = (1, 900);
        let mut tape = NarrowTape::new(2, &derived).unwrap();
        let pairs = (-5..1000).flat_map(|a| [[a, 1], [0, a], [a, a]]);
        for [a, b] in pairs.clone().chain(pairs) {
            assert_eq!(tape.holds_for(&[a, b]), Some((1..=900).contains(&a.max(b))));
        }
        assert!(!tape.passed.is_empty());
    }

    #[test]
    fn random_tapes_are_judged_as_in_128_bits() {
        let (mut count, mut answers) = (0, [0; 2]);
        let mut below = |limit: usize| {
            count += 1;
            (mix(mix(1, count), 7) >> 20) as usize % limit
        };
        for _ in 0..20_000 {
            let mut number = || match below(24) {
                0 => u64::MAX.into(),
                1 => i128::from(i64::MIN) + 2,
                _ => below(21) as i128 - 10,
            };
            let numbers: [i128; 40] = std::array::from_fn(|_| number());
            let (inputs, mut numbers) = (&numbers[..3], numbers[3..].iter().copied());
            let (mut values, mut derived, mut holds) = (inputs.to_vec(), Vec::new(), true);
            for id in 3..12 {
                let (a, b, operation) = (below(id), below(id), OPERATIONS[below(9)]);
                let [scale, offset, slack] = [(); 3].map(|()| numbers.next().unwrap());
                let (node, value) = match below(5) {
                    0 => (Node::Constant(offset), Some(offset)),
                    1 | 2 => {
                        let value = values[a]
                            .checked_mul(scale)
                            .and_then(|it| it.checked_add(offset));
                        (
                            Node::Affine {
                                base: a,
                                scale,
                                offset,
                            },
                            value,
                        )
                    }
                    _ => (
                        Node::Apply(operation, a, b),
                        operation.apply(values[a], values[b]),
                    ),
                };
                let (found, slack) = (value.unwrap_or(0), slack.rem_euclid(4) - 1);
                let bounds = match below(4) {
                    0 => (found.saturating_sub(slack), i128::MAX),
                    1 => (i128::MIN, found.saturating_add(slack)),
                    _ => (i128::MIN, i128::MAX),
                };
                holds &= value.is_some_and(|value| (bounds.0..=bounds.1).contains(&value));
                values.push(found);
                derived.push((node, bounds));
            }
            if let Some(answer) =
                NarrowTape::new(3, &derived).and_then(|mut it| it.holds_for(inputs))
            {
                assert_eq!(answer, holds, "{inputs:?}, {derived:?}");
                answers[usize::from(answer)] += 1;
            }
        }
        assert!(answers.iter().all(|&count| count > 1000), "{answers:?}");
    }
}
