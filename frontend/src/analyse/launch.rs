//! What the analysis asks about a launch.

use std::collections::HashMap;

use super::slice::{FloatOp, Length, Op, Slice, Step, WindowKind};

/// What the start of every buffer's allocation is a multiple of: OpenCL's largest type.
pub const ALLOCATION_ALIGN: u64 = 128;

/// The numbers of one launch.
///
/// A proof trusts that a view starts at a multiple of its element's alignment, that the grid fits
/// the device's `size_t`, and that a kernel that uses its work-group runs in whole groups.
pub trait Launch {
    /// One of the numbers.
    fn get(&self, input: Input) -> u64;
}

/// One number of a launch. Parameters go by position, and dimensions count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// How many dimensions the grid has.
    Dimensions,
    /// The size asked for, without padding; 1 for a dimension that the grid lacks.
    GlobalSize(u8),
    /// The size of a group; 1 for a dimension that the grid lacks.
    LocalSize(u8),
    /// The first global id; 0 for a dimension that the grid lacks.
    GlobalOffset(u8),
    /// What the driver says of the sub-groups of one group; 0 if it does not say.
    MaxSubGroupSize,
    /// How many of them there are, likewise.
    SubGroupCount,
    /// 1 if any two buffer arguments overlap and one of them is writable.
    Aliased,
    /// The bits of a number within a by-value argument, zero-extended.
    Value {
        /// The argument.
        parameter: u16,
        /// Where the number starts, in bytes.
        offset: u32,
        /// Its size in bytes.
        size: u8,
    },
    /// The bytes of a buffer or local argument; 0 for a null one.
    Length(u16),
    /// The bytes from the start of a buffer's allocation to that of the view.
    Start(u16),
    /// The position of the first argument that lies in the same allocation as a buffer. It matters
    /// only if some are aliased.
    Allocation(u16),
    /// 1 if a buffer argument is null.
    IsNull(u16),
    /// An image's pixels along one axis of its coordinates.
    ImageExtent(u16, u8),
}

impl Input {
    pub(super) fn is_value(self) -> bool {
        matches!(self, Self::Value { .. })
    }
}

/// All that can be asked about a launch of one kernel, in a form that can go to another thread.
pub(super) struct Snapshot(HashMap<Input, u64>);

impl Snapshot {
    pub fn of(slice: &Slice, launch: &dyn Launch) -> Self {
        Self::of_inputs(&Self::inputs(slice), launch)
    }

    pub fn of_inputs(inputs: &[Input], launch: &dyn Launch) -> Self {
        Self(
            inputs
                .iter()
                .map(|input| (*input, launch.get(*input)))
                .collect(),
        )
    }

    /// What a slice can ask for, with the inputs within by-value arguments last.
    pub fn inputs(slice: &Slice) -> Vec<Input> {
        let mut inputs = vec![
            Input::Dimensions,
            Input::Aliased,
            Input::MaxSubGroupSize,
            Input::SubGroupCount,
        ];
        inputs.extend((0..3).flat_map(|axis| {
            [
                Input::GlobalSize(axis),
                Input::LocalSize(axis),
                Input::GlobalOffset(axis),
            ]
        }));
        for window in &slice.windows {
            let Length::Argument(parameter) = window.length else {
                continue;
            };
            match window.kind {
                WindowKind::Image => {
                    inputs.extend((0..3).map(|axis| Input::ImageExtent(parameter, axis)))
                }
                WindowKind::Buffer => inputs.extend(
                    [
                        Input::Length,
                        Input::Start,
                        Input::Allocation,
                        Input::IsNull,
                    ]
                    .map(|input| input(parameter)),
                ),
                _ => inputs.push(Input::Length(parameter)),
            }
        }
        inputs.extend(slice.steps.iter().filter_map(|step| match step {
            Step::Let(_, Op::Argument(input) | Op::Float(FloatOp::Argument(input), _)) => {
                Some(*input)
            }
            _ => None,
        }));
        inputs
    }
}

impl Launch for Snapshot {
    fn get(&self, input: Input) -> u64 {
        self.0[&input]
    }
}

/// How a launch differs from the one before, at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// In by-value arguments.
    Values,
    /// In those, and in its [global size](Input::GlobalSize).
    Sizes,
    /// In anything.
    Any,
}
