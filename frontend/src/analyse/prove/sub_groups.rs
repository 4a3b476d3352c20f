//! A work-item's place among the sub-groups of its group.
//!
//! The driver says how many there are and how large they may be. Which work-items make up each is
//! its own choice, so these ids are not tied to the local ids.

use super::atoms::Range;
use super::linear::Linear;
use super::num::Num;
use super::{Proof, Value};
use crate::analyse::launch::Input;
use crate::analyse::slice::SubGroupQuery;
use crate::ir::Scalar;

pub(super) struct SubGroups {
    max_size: Linear,
    count: Linear,
    id: Linear,
    size: Linear,
    lane: Linear,
}

impl SubGroups {
    /// Forms that are never negative.
    pub fn facts(&self) -> [Linear; 2] {
        [
            self.size.clone() - &self.lane - 1,
            self.max_size.clone() - &self.size,
        ]
    }

    pub fn answer(&self, query: SubGroupQuery) -> Value {
        Value::exact(match query {
            SubGroupQuery::MaxSize => &self.max_size,
            SubGroupQuery::Count => &self.count,
            SubGroupQuery::Id => &self.id,
            SubGroupQuery::Size => &self.size,
            SubGroupQuery::Lane => &self.lane,
        })
    }
}

impl Proof<'_> {
    pub(super) fn sub_groups(&mut self) -> SubGroups {
        let sizes = [0, 1, 2].map(|axis| self.input(Input::LocalSize(axis)));
        let items = sizes[0] * sizes[1] * sizes[2];
        let (max_size, count) = (
            self.input(Input::MaxSubGroupSize),
            self.input(Input::SubGroupCount),
        );
        let mut between = |least: Num, greatest: Num, is_uniform| -> Linear {
            match least.peek() == greatest.peek() && least == greatest {
                true => least.into(),
                false => (self.atoms.fresh(Range::new(least, greatest), is_uniform)).into(),
            }
        };
        if max_size * count < items {
            // The driver has not said.
            let any = Range::of(Scalar::UInt).greatest;
            return SubGroups {
                max_size: between(Num::ONE, any, true),
                count: between(Num::ZERO, items, true),
                id: between(Num::ZERO, items - 1, false),
                size: between(Num::ONE, any, false),
                lane: between(Num::ZERO, items - 1, false),
            };
        }
        let smallest = if max_size * count == items {
            max_size
        } else {
            Num::ONE
        };
        SubGroups {
            max_size: max_size.into(),
            count: count.into(),
            id: between(Num::ZERO, count - 1, false),
            size: between(smallest, max_size, false),
            lane: between(Num::ZERO, max_size.least(items) - 1, false),
        }
    }
}
