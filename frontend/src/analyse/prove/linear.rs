//! Sums of multiples of unknowns: the form of every value that the prover follows.

use std::ops::{Add, Mul, Neg, Sub};

use super::num::Num;

/// An unknown integer, such as a work-item's id, a loop's round or a loaded value. Later atoms
/// have higher numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(pub usize);

#[derive(Clone, Debug)]
pub struct Linear {
    pub constant: Num,
    /// Sorted by atom; no factor is zero.
    pub terms: Vec<(Atom, Num)>,
}

/// The greatest factor that leaves room for products of it in 128 bits.
pub const MAX_FACTOR: u128 = 1 << 48;

/// The same, for a constant or a bound.
pub const MAX_MAGNITUDE: u128 = 1 << 70;

impl From<Num> for Linear {
    fn from(constant: Num) -> Self {
        Self {
            constant,
            terms: Vec::new(),
        }
    }
}

impl From<i128> for Linear {
    fn from(constant: i128) -> Self {
        Num::from(constant).into()
    }
}

impl From<Atom> for Linear {
    fn from(atom: Atom) -> Self {
        Self {
            constant: Num::ZERO,
            terms: vec![(atom, Num::ONE)],
        }
    }
}

impl From<&Linear> for Linear {
    fn from(form: &Linear) -> Self {
        form.clone()
    }
}

impl Linear {
    pub fn as_constant(&self) -> Option<Num> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn factor(&self, atom: Atom) -> Option<Num> {
        self.terms
            .iter()
            .find(|(own, _)| *own == atom)
            .map(|(_, factor)| *factor)
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> + '_ {
        self.terms.iter().map(|(atom, _)| *atom)
    }

    /// Whether its numbers are small enough to go on computing with.
    pub fn is_small(&self) -> bool {
        self.constant.peek().unsigned_abs() <= MAX_MAGNITUDE
            && self
                .terms
                .iter()
                .all(|(_, factor)| factor.peek().unsigned_abs() <= MAX_FACTOR)
    }

    /// Whether the two are equal. A "no" is not recorded, so it must only cost precision.
    pub fn is_same(&self, other: &Self) -> bool {
        let numbers = || {
            let factors = self.terms.iter().zip(&other.terms).map(|(a, b)| (a.1, b.1));
            factors.chain([(self.constant, other.constant)])
        };
        self.atoms().eq(other.atoms())
            && numbers().all(|(a, b)| a.peek() == b.peek())
            && numbers().all(|(a, b)| a == b)
    }

    /// The form with each of the atoms replaced, all at once.
    pub fn substitute(&self, replacements: &[(Atom, Linear)]) -> Self {
        self.terms
            .iter()
            .fold(self.constant.into(), |sum: Self, (atom, factor)| {
                let replacement = replacements.iter().find(|(replaced, _)| replaced == atom);
                sum + replacement.map_or((*atom).into(), |(_, form)| form.clone()) * *factor
            })
    }

    /// The terms that pass `test`, and the rest with the constant.
    pub fn split(&self, mut test: impl FnMut(Atom, Num) -> bool) -> (Self, Self) {
        let (chosen, rest) = self
            .terms
            .iter()
            .partition(|(atom, factor)| test(*atom, *factor));
        (
            Self {
                constant: Num::ZERO,
                terms: chosen,
            },
            Self {
                constant: self.constant,
                terms: rest,
            },
        )
    }

    /// What all factors are a multiple of; zero if there are none.
    pub fn common_factor(&self) -> Num {
        self.terms
            .iter()
            .fold(Num::ZERO, |common, (_, factor)| common.gcd(*factor))
    }

    /// The form divided by something that divides all its factors, rounded down.
    pub fn divide_down(mut self, divisor: Num) -> Self {
        self.constant = self.constant.divide_down(divisor);
        self.terms
            .iter_mut()
            .for_each(|(_, factor)| *factor = factor.divide_down(divisor));
        self
    }

    fn plus(mut self, other: Self) -> Self {
        self.constant = self.constant + other.constant;
        for (atom, factor) in other.terms {
            match self.terms.binary_search_by_key(&atom, |(own, _)| *own) {
                Err(position) => self.terms.insert(position, (atom, factor)),
                Ok(position) => match self.terms[position].1 + factor {
                    sum if sum == 0 => drop(self.terms.remove(position)),
                    sum => self.terms[position].1 = sum,
                },
            }
        }
        self
    }
}

impl<T: Into<Linear>> Add<T> for Linear {
    type Output = Self;
    fn add(self, other: T) -> Self {
        self.plus(other.into())
    }
}

impl<T: Into<Linear>> Sub<T> for Linear {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self.plus(other.into().neg())
    }
}

impl Neg for Linear {
    type Output = Self;
    fn neg(self) -> Self {
        self * Num::from(-1)
    }
}

impl Mul<Num> for Linear {
    type Output = Self;
    fn mul(mut self, scale: Num) -> Self {
        if !self.terms.is_empty() && scale == 0 {
            return 0.into();
        }
        self.constant = self.constant * scale;
        self.terms
            .iter_mut()
            .for_each(|(_, factor)| *factor = *factor * scale);
        self
    }
}

/// A statement about a form.
#[derive(Clone, Debug)]
pub enum Constraint {
    NonNegative(Linear),
    Zero(Linear),
    NonZero(Linear),
}

impl Constraint {
    pub fn form(&self) -> &Linear {
        let (Self::NonNegative(form) | Self::Zero(form) | Self::NonZero(form)) = self;
        form
    }

    pub fn negated(&self) -> Self {
        match self.clone() {
            Self::NonNegative(form) => Self::NonNegative(-form - 1),
            Self::Zero(form) => Self::NonZero(form),
            Self::NonZero(form) => Self::Zero(form),
        }
    }
}
