//! What can be known of one kernel's launches, and how a variant is built and named.

use std::sync::Arc;

use clasp_backend::{
    self as backend, Facts, IntegerArgument, Variant as EntryKind, WIDE_ACCESS_BYTES,
};
use clasp_frontend::analyse::{Checks, Input, Launch};
use clasp_frontend::stack::with_large_stack;

use crate::driver::program::Program;
use crate::launch::Analysed;
use crate::launch::geometry::Geometry;
use crate::{Device, Result};

/// The general entry point that a variant stands in for.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::launch) struct Base {
    pub kind: EntryKind,
    /// Those of a twin.
    pub checks: Option<Arc<Checks>>,
}

pub(super) struct Subject {
    pub kernel: Arc<Analysed>,
    pub integers: Vec<IntegerArgument>,
    buffers: Vec<u16>,
    /// A kernel that races on purpose may count on seeing what others store.
    may_restrict: bool,
}

impl Subject {
    pub fn new(kernel: &Arc<Analysed>) -> Self {
        let (unit, id) = (&kernel.source.unit, kernel.analysis.kernel);
        Subject {
            kernel: kernel.clone(),
            integers: backend::integer_arguments(unit, id),
            buffers: backend::buffer_arguments(unit, id),
            may_restrict: !kernel.source.allows_races(kernel.name()),
        }
    }

    /// All that holds for whole buffers that lie apart, over this grid.
    pub fn facts_of_grid(&self, geometry: &Geometry) -> Facts {
        let along = |axis: u8| {
            let at = usize::from(axis);
            [
                (Input::GlobalSize(axis), geometry.global[at]),
                (Input::LocalSize(axis), geometry.local[at]),
                (Input::GlobalOffset(axis), geometry.offset[at]),
            ]
        };
        Facts {
            are_apart: self.may_restrict,
            aligned: self.buffers.clone(),
            constants: (0..3).flat_map(along).collect(),
        }
    }

    /// All that holds for one launch.
    pub fn facts_of(&self, launch: &impl Launch, geometry: &Geometry) -> Facts {
        let mut facts = self.facts_of_grid(geometry);
        let integers = self
            .integers
            .iter()
            .map(|it| (it.input, launch.get(it.input)));
        facts.constants.extend(integers);
        narrow(&mut facts, launch);
        facts
    }

    /// `None` if the driver might give a variant other results.
    pub fn build(&self, device: &Device, base: &Base, facts: &Facts) -> Result<Option<Program>> {
        let Analysed {
            source, analysis, ..
        } = &*self.kernel;
        with_large_stack(|| {
            let (checks, kind) = (base.checks.as_deref(), base.kind);
            let text = backend::adapted(source.for_backend(), analysis, checks, kind, facts);
            let text = text.transpose();
            text.map(|text| source.build(device, text)).transpose()
        })
    }

    /// Such as `restrict, aligned, grid 64×64, local 16×16, n=64`.
    pub fn describe(&self, facts: &Facts) -> String {
        let mut parts = Vec::from_iter(facts.are_apart.then(|| "restrict".to_owned()));
        match facts.aligned.len() {
            0 => {}
            all if all == self.buffers.len() => parts.push("aligned".to_owned()),
            _ => parts.extend(
                facts
                    .aligned
                    .iter()
                    .map(|&at| format!("{} aligned", self.kernel.parameters[usize::from(at)].name)),
            ),
        }
        type OnAxis = fn(u8) -> Input;
        let sizes: [(_, OnAxis, _); 3] = [
            ("grid", Input::GlobalSize, 1),
            ("local", Input::LocalSize, 1),
            ("offset", Input::GlobalOffset, 0),
        ];
        for (name, input, unused) in sizes {
            let mut sizes = Vec::from_iter((0..3).map(|axis| facts.get(input(axis))));
            while sizes.pop_if(|last| *last == Some(unused)).is_some() {}
            if sizes.iter().any(Option::is_some) {
                let show = |size: &Option<u64>| size.map_or("?".into(), |size| size.to_string());
                let shown = Vec::from_iter(sizes.iter().map(show));
                parts.push(format!("{name} {}", shown.join("×")));
            }
        }
        parts.extend(self.integers.iter().filter_map(|integer| {
            let value = integer.scalar.wrap(facts.get(integer.input)?.into());
            Some(format!("{}={value}", integer.name))
        }));
        parts.join(", ")
    }
}

/// Takes out of `facts` what does not hold for `launch`, and tells whether there was any.
pub(super) fn narrow(facts: &mut Facts, launch: &impl Launch) -> bool {
    if facts.hold_for(launch) {
        return false;
    }
    facts.are_apart &= launch.get(Input::Aliased) == 0;
    (facts.aligned).retain(|&at| {
        launch
            .get(Input::Start(at))
            .is_multiple_of(WIDE_ACCESS_BYTES)
    });
    (facts.constants).retain(|&(input, bits)| launch.get(input) == bits);
    true
}
