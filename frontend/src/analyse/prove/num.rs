//! Integers that remember how they came from a launch's inputs.
//!
//! Arithmetic and comparisons on a [`Num`] go on the thread's [`Tape`]. The one way around that is
//! [`Num::peek`], which may only choose among steps that are each sound whatever the value.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::ops::{Add, BitAnd, Mul, Neg, Sub};

use super::tape::{Conditions, Node, NodeId, Operation, Tape, widen};
use crate::analyse::launch::{Input, Launch};
use crate::ir::Scalar;

thread_local! {
    static TAPE: RefCell<Tape> = RefCell::default();
}

/// Runs `prove`, and gives the conditions under which another launch would get the same result.
/// There is no result if a number overflowed.
pub fn record<T>(varying: &[Input], prove: impl FnOnce() -> T) -> (Option<T>, Conditions) {
    TAPE.set(Tape::default());
    TAPE.with_borrow_mut(|tape| tape.varying = varying.to_vec());
    let result = prove();
    let tape = TAPE.take();
    ((!tape.has_overflowed).then_some(result), tape.finish())
}

/// Runs a search whose outcome is only a suggestion. Numbers from it must not enter a proof.
pub fn unrecorded<T>(search: impl FnOnce() -> T) -> T {
    let was_paused = TAPE.with_borrow_mut(|tape| std::mem::replace(&mut tape.is_paused, true));
    let result = search();
    TAPE.with_borrow_mut(|tape| tape.is_paused = was_paused);
    result
}

#[derive(Clone, Copy, Debug)]
pub struct Num {
    value: i128,
    /// `None` if the value is the same for every launch that the record will cover.
    node: Option<NodeId>,
}

/// A node, its number, and a factor.
pub type Multiple = (NodeId, Num, i128);

impl From<i128> for Num {
    fn from(value: i128) -> Self {
        Self { value, node: None }
    }
}

impl Num {
    pub const ZERO: Self = Self {
        value: 0,
        node: None,
    };
    pub const ONE: Self = Self {
        value: 1,
        node: None,
    };

    pub fn input(launch: &dyn Launch, input: Input, ty: Scalar) -> Self {
        let bits = launch.get(input);
        let node = TAPE.with_borrow_mut(|tape| {
            // A length is always allowed to vary. It is only ever compared, which costs no more
            // than testing it for equality.
            if matches!(input, Input::Length(_)) || tape.varying.contains(&input) {
                return Some(tape.node(Node::Input(input, ty), widen(bits, ty)));
            }
            if !tape.pinned.contains(&(input, bits)) {
                tape.pinned.push((input, bits));
            }
            None
        });
        Self {
            value: widen(bits, ty),
            node,
        }
    }

    pub fn peek(self) -> i128 {
        self.value
    }

    /// Whether it may have another value in a launch that the record covers.
    pub fn varies(self) -> bool {
        self.node.is_some()
    }

    /// Makes the record cover only launches in which it has this value, so that it may be peeked at.
    pub fn pin(self) {
        let _ = self == self.value;
    }

    /// A constant, and the multiples of other numbers that make up the rest.
    pub fn parts(self) -> Option<(i128, Vec<Multiple>)> {
        let Some(node) = self.node else {
            return Some((self.value, Vec::new()));
        };
        TAPE.with_borrow(|tape| {
            let mut sum = (Vec::new(), 0);
            tape.expand(node, 1, &mut sum)?;
            let part = |(node, factor): (NodeId, i128)| {
                let value = tape.values[node];
                (
                    node,
                    Self {
                        value,
                        node: Some(node),
                    },
                    factor,
                )
            };
            Some((sum.1, sum.0.into_iter().map(part).collect()))
        })
    }

    /// The quotient by a positive divisor, if there is no remainder.
    pub fn exact_quotient(self, divisor: Self) -> Option<Self> {
        let quotient = (self.value % divisor.value == 0).then_some(self.value / divisor.value)?;
        if (self - divisor * quotient).is_always(0) {
            return Some(quotient.into());
        }
        let quotient = self.divide_down(divisor);
        (quotient * divisor == self).then_some(quotient)
    }

    /// Rounds toward negative infinity. The divisor is positive.
    pub fn divide_down(self, divisor: Self) -> Self {
        if divisor.is_always(1) {
            self
        } else {
            self.apply(Operation::DivideDown, divisor)
        }
    }

    pub fn least(self, other: Self) -> Self {
        self.apply(Operation::Least, other)
    }

    pub fn greatest(self, other: Self) -> Self {
        self.apply(Operation::Greatest, other)
    }

    pub fn gcd(self, other: Self) -> Self {
        if [self, other]
            .iter()
            .any(|n| n.is_always(1) || n.is_always(-1))
        {
            Self::ONE
        } else {
            self.apply(Operation::Gcd, other)
        }
    }

    pub fn abs(self) -> Self {
        if self < 0 { -self } else { self }
    }

    pub fn apply(self, operation: Operation, other: Self) -> Self {
        let Some(value) = operation.apply(self.value, other.value) else {
            TAPE.with_borrow_mut(|tape| tape.has_overflowed |= !tape.is_paused);
            return Self::from(i128::MAX >> 1);
        };
        if self.node.is_none() && other.node.is_none() {
            return value.into();
        }
        let node = TAPE.with_borrow_mut(|tape| match self.as_affine(operation, other, tape) {
            _ if tape.is_paused => None,
            Some((_, 0, _)) => None,
            Some((base, 1, 0)) => Some(base),
            Some((base, scale, offset)) => Some(tape.node(
                Node::Affine {
                    base,
                    scale,
                    offset,
                },
                value,
            )),
            None => {
                let [a, b] = [self, other].map(|n| {
                    n.node
                        .unwrap_or_else(|| tape.node(Node::Constant(n.value), n.value))
                });
                Some(tape.node(Node::Apply(operation, a, b), value))
            }
        });
        Self { value, node }
    }

    /// The result as a multiple of one node plus a constant, if it is one.
    fn as_affine(
        self,
        operation: Operation,
        other: Self,
        tape: &Tape,
    ) -> Option<(NodeId, i128, i128)> {
        let (traced, other) = if self.node.is_some() {
            (self, other)
        } else {
            (other, self)
        };
        let (base, scale, offset) = tape.as_affine(traced.node?);
        let (scale, offset) = match (operation, other.node.map(|node| tape.as_affine(node))) {
            (Operation::Add, None) => (scale, offset.checked_add(other.value)?),
            (Operation::Add, Some(more)) if more.0 == base => {
                (scale.checked_add(more.1)?, offset.checked_add(more.2)?)
            }
            (Operation::Multiply, None) => (
                scale.checked_mul(other.value)?,
                offset.checked_mul(other.value)?,
            ),
            _ => return None,
        };
        Some((base, scale, offset))
    }

    fn is_always(self, value: i128) -> bool {
        self.node.is_none() && self.value == value
    }

    fn is_non_negative(self) -> bool {
        let holds = self.value >= 0;
        let witness = if holds { self } else { -self - 1 };
        if let Some(node) = witness.node {
            TAPE.with_borrow_mut(|tape| {
                if !tape.is_paused {
                    tape.require_non_negative(node);
                }
            });
        }
        holds
    }
}

impl<T: Into<Num> + Copy> PartialEq<T> for Num {
    fn eq(&self, other: &T) -> bool {
        let difference = *self - *other;
        match difference.value {
            0 => difference.is_non_negative() && (-difference).is_non_negative(),
            _ => !(difference.apply(Operation::Differs, Self::ZERO) - 1).is_non_negative(),
        }
    }
}

impl<T: Into<Num> + Copy> PartialOrd<T> for Num {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        Some(match (self.le(other), self.ge(other)) {
            (true, true) => Ordering::Equal,
            (true, false) => Ordering::Less,
            (false, _) => Ordering::Greater,
        })
    }

    // Each of these records only the bound that its result depends on.
    fn ge(&self, other: &T) -> bool {
        (*self - *other).is_non_negative()
    }

    fn le(&self, other: &T) -> bool {
        ((*other).into() - *self).is_non_negative()
    }

    fn lt(&self, other: &T) -> bool {
        !self.ge(other)
    }

    fn gt(&self, other: &T) -> bool {
        !self.le(other)
    }
}

impl<T: Into<Num>> Add<T> for Num {
    type Output = Self;
    fn add(self, other: T) -> Self {
        self.apply(Operation::Add, other.into())
    }
}

impl<T: Into<Num>> Sub<T> for Num {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self.apply(Operation::Add, other.into().neg())
    }
}

impl<T: Into<Num>> Mul<T> for Num {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        self.apply(Operation::Multiply, other.into())
    }
}

impl<T: Into<Num>> BitAnd<T> for Num {
    type Output = Self;
    fn bitand(self, other: T) -> Self {
        self.apply(Operation::And, other.into())
    }
}

impl Neg for Num {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1
    }
}
