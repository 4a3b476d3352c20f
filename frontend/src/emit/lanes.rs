//! Swizzles, in the only forms that clang stores to rightly.
//!
//! `.hi` and `.odd` of three lanes name a fourth that is missing: a store to it spoils the whole
//! vector, or crashes the compiler. And clang stores `v.wz[1]` to whatever follows `v.w`.

use super::arithmetic::literal;
use super::code::Code;
use crate::ir::{BinaryOp, Scalar, Step};

/// The lanes that a chain of swizzles picks from one vector.
pub(super) struct Swizzle {
    /// The lanes of that vector.
    width: u8,
    /// A missing lane reads as the one before it.
    picks: Vec<Pick>,
}

#[derive(Clone, Copy)]
struct Pick {
    lane: u8,
    is_missing: bool,
}

impl Swizzle {
    /// The swizzles of `path`, which starts at a vector with `width` lanes.
    pub fn of(path: &[Step], width: u8) -> Option<Self> {
        let mut picks = None::<Vec<Pick>>;
        for step in path {
            let Step::Lanes(chosen) = step else { continue };
            let whole = (0..width).map(|lane| Pick {
                lane,
                is_missing: false,
            });
            let from = picks.unwrap_or_else(|| whole.collect());
            let missing = Pick {
                is_missing: true,
                ..*from.last()?
            };
            let pick = |&lane: &u8| from.get(usize::from(lane)).copied().unwrap_or(missing);
            picks = Some(chosen.iter().map(pick).collect());
        }
        picks.map(|picks| Swizzle { width, picks })
    }

    pub fn count(&self) -> u8 {
        self.picks.len() as u8
    }

    /// The picked lanes of `vector`.
    pub fn apply(&self, vector: Code) -> Code {
        let lanes: Vec<_> = self.picks.iter().map(|pick| pick.lane).collect();
        vector.postfix(&suffix(&lanes, self.width))
    }

    /// Whether C can assign to what [`apply`](Self::apply) gives.
    pub fn is_assignable(&self) -> bool {
        self.picks.iter().enumerate().all(|(at, pick)| {
            !pick.is_missing && self.picks[..at].iter().all(|other| other.lane != pick.lane)
        })
    }

    /// Stores `value` to `vector` lane by lane. Both are evaluated many times.
    pub fn stores(&self, vector: &Code, value: &Code) -> Vec<Code> {
        let present = (0..).zip(&self.picks).filter(|(_, pick)| !pick.is_missing);
        let store = |(at, pick): (u8, &Pick)| {
            let part = match self.count() {
                1 => value.clone(),
                count => value.clone().postfix(&suffix(&[at], count)),
            };
            (vector.clone().postfix(&suffix(&[pick.lane], self.width))).assign(part)
        };
        present.map(store).collect()
    }

    /// The lane of the vector that is picked at `index`, and whether it is there.
    pub fn lane_at(&self, index: Code) -> [Code; 2] {
        let look_up = |entry: fn(&Pick) -> u8| {
            let entries = self.picks.iter().rev().map(entry);
            let table = entries.fold(0, |table, entry| table << 4 | i128::from(entry));
            let shift = index.clone().binary(BinaryOp::Multiply, Code::atom("4"));
            (literal(table, Scalar::ULong).binary(BinaryOp::ShiftRight, shift))
                .binary(BinaryOp::And, Code::atom("15"))
        };
        [
            look_up(|pick| pick.lane),
            look_up(|pick| (!pick.is_missing).into()),
        ]
    }
}

/// The suffix that picks `lanes` from a vector of this width.
fn suffix(lanes: &[u8], width: u8) -> String {
    let (start, names) = match width {
        ..=4 => (".", "xyzw"),
        _ => (".s", "0123456789abcdef"),
    };
    let name = |&lane: &u8| char::from(names.as_bytes()[usize::from(lane)]);
    start.chars().chain(lanes.iter().map(name)).collect()
}
