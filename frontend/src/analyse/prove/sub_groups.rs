//! A work-item's place among the sub-groups of its group, and the values that they exchange.
//!
//! The driver says how many there are and how large they may be. Which work-items make up each is
//! its own choice, so these ids are not tied to the local ids.

use super::atoms::Range;
use super::linear::Linear;
use super::num::Num;
use super::{Proof, Value};
use crate::analyse::launch::Input;
use crate::analyse::slice::{Collection, SubGroupQuery, Temp};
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
    /// The result of a group or sub-group function, bounded by what the work-items pass to it. Only
    /// a bound that holds on any path counts, since one that has faulted and left a loop early
    /// still takes part.
    pub(super) fn collected(&mut self, own: Temp, collection: Collection) -> Value {
        let (own, ty) = (self.value(own), self.type_of(own));
        let each = self.subject.flow[collection.value].most;
        if each > u32::MAX.into() || !self.subject.uniformity.groups_are_whole() {
            return own;
        }
        let mut count = Num::ONE;
        if collection.is_sum {
            count = match &self.sub_groups {
                Some(SubGroups { max_size, .. }) if !collection.whole_group => {
                    max_size.as_constant()
                }
                _ => None,
            }
            .unwrap_or_else(|| self.group_items());
        }
        let most = (count - i128::from(collection.is_exclusive)) * i128::from(each);
        if most > ty.range().1 {
            return own;
        }
        let is_uniform = self.atoms.is_uniform(&own.form);
        Value::exact(self.atoms.fresh(Range::new(0, most), is_uniform))
    }

    fn group_items(&self) -> Num {
        let sizes = [0, 1, 2].map(|axis| self.input(Input::LocalSize(axis)));
        sizes[0] * sizes[1] * sizes[2]
    }

    pub(super) fn sub_groups(&mut self) -> SubGroups {
        let items = self.group_items();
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
