//! A record of what a proof assumed about its inputs, so that it need not be found again.
//!
//! The prover computes with [`Num`](super::num::Num)s. Each operation on one that comes from a
//! varying input is a node here, and each comparison bounds a node. Other inputs that keep all
//! nodes in their bounds would lead the prover through the same steps, to the same result.

use std::collections::HashMap;

use super::interval::Endpoint;
use super::narrow::NarrowTape;
use crate::analyse::launch::{Difference, Input, Launch};
use crate::analyse::slice;
use crate::ir::{BinaryOp, Scalar};

/// A node's position.
pub type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(i128),
    Input(Input, Scalar),
    /// `base * scale + offset`. Bounds on it become bounds on the base, so that the usual proof
    /// comes down to a range for each input.
    Affine {
        base: NodeId,
        scale: i128,
        offset: i128,
    },
    Apply(Operation, NodeId, NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Multiply,
    DivideDown,
    Least,
    Greatest,
    And,
    Gcd,
    Differs,
    /// The upper end of an interval of floats, or the lower one.
    Float(Endpoint, bool),
    /// The rest work as in OpenCL C. These two ignore the second operand.
    Wrap(Scalar),
    LeadingZeros(Scalar),
    Binary(BinaryOp, Scalar),
}

impl Operation {
    pub fn apply(self, a: i128, b: i128) -> Option<i128> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Multiply => product(a, b),
            Self::DivideDown => a.checked_div_euclid(b).filter(|_| b > 0),
            Self::Least => Some(a.min(b)),
            Self::Greatest => Some(a.max(b)),
            Self::And => Some(a & b),
            Self::Gcd => gcd(a.unsigned_abs(), b.unsigned_abs()).try_into().ok(),
            Self::Differs => Some((a != b).into()),
            Self::Float(step, is_upper) => Some(step.apply(is_upper, a, b)),
            Self::Wrap(ty) => Some(ty.wrap(a)),
            Self::LeadingZeros(ty) => Some(slice::leading_zeros(ty, a)),
            Self::Binary(op, ty) => op.apply(ty, a, b),
        }
    }
}

/// A checked product of 128 bits is slow, and few factors are that wide.
#[inline]
fn product(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    }
}

pub fn gcd(mut a: u128, mut b: u128) -> u128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

const MAX_EXPANDED: usize = 8;

const UNBOUNDED: (i128, i128) = (i128::MIN, i128::MAX);

/// The record of a proof in progress.
#[derive(Default)]
pub struct Tape {
    nodes: Vec<(Node, (i128, i128))>,
    /// The value of each node in the launch at hand.
    pub values: Vec<i128>,
    ids: HashMap<Node, NodeId>,
    /// The inputs that were taken as constants.
    pub pinned: Vec<(Input, u64)>,
    /// The inputs that have changed between launches before.
    pub varying: Vec<Input>,
    pub is_paused: bool,
    /// Some number did not fit, so the proof is void.
    pub has_overflowed: bool,
}

impl Tape {
    pub fn node(&mut self, node: Node, value: i128) -> NodeId {
        *self.ids.entry(node).or_insert_with(|| {
            self.values.push(value);
            self.nodes.push((node, UNBOUNDED));
            self.nodes.len() - 1
        })
    }

    /// A node as `base * scale + offset`, where the base is not affine itself.
    pub fn as_affine(&self, id: NodeId) -> (NodeId, i128, i128) {
        match self.nodes[id].0 {
            Node::Affine {
                base,
                scale,
                offset,
            } => (base, scale, offset),
            _ => (id, 1, 0),
        }
    }

    /// Adds `scale` times a node to a sum of multiples of nodes that are no sums, and a constant.
    pub fn expand(
        &self,
        id: NodeId,
        scale: i128,
        sum: &mut (Vec<(NodeId, i128)>, i128),
    ) -> Option<()> {
        match self.nodes[id].0 {
            Node::Constant(value) => sum.1 = sum.1.checked_add(product(value, scale)?)?,
            Node::Affine {
                base,
                scale: own,
                offset,
            } => {
                sum.1 = sum.1.checked_add(product(offset, scale)?)?;
                self.expand(base, product(own, scale)?, sum)?;
            }
            // Sums that share their operands could take very long to expand.
            Node::Apply(Operation::Add, a, b) if sum.0.len() < MAX_EXPANDED => {
                self.expand(a, scale, sum)?;
                self.expand(b, scale, sum)?;
            }
            _ => sum.0.push((id, scale)),
        }
        Some(())
    }

    /// Records that a node is not negative.
    pub fn require_non_negative(&mut self, id: NodeId) {
        let (base, scale, offset) = self.as_affine(id);
        let (least, greatest) = &mut self.nodes[base].1;
        let limit = offset.div_euclid(scale.saturating_abs());
        if scale > 0 {
            *least = limit.saturating_neg().max(*least);
        } else {
            *greatest = limit.min(*greatest);
        }
    }

    /// Keeps the nodes that some bound depends on.
    pub fn finish(self) -> Conditions {
        let mut is_needed: Vec<bool> = self
            .nodes
            .iter()
            .map(|(_, bounds)| *bounds != UNBOUNDED)
            .collect();
        for (id, (node, _)) in self.nodes.iter().enumerate().rev() {
            match *node {
                Node::Affine { base, .. } if is_needed[id] => is_needed[base] = true,
                Node::Apply(_, a, b) if is_needed[id] => {
                    (is_needed[a], is_needed[b]) = (true, true)
                }
                _ => {}
            }
        }
        let mut pinned = self.pinned;
        let grid = GRID_INPUTS.map(|input| {
            let position = pinned.iter().position(|(known, _)| *known == input)?;
            Some(pinned.swap_remove(position).1)
        });
        let (pinned_values, pinned) = (pinned.into_iter()).partition(|(input, _)| input.is_value());
        let mut conditions = Conditions {
            grid,
            pinned_values,
            pinned,
            inputs: Vec::new(),
            value_inputs: 0,
            value_and_size_inputs: 0,
            narrow: None,
            derived: Vec::new(),
            values: Vec::new(),
            is_current: false,
            has_held: false,
        };
        let mut moved = vec![0; self.nodes.len()];
        let needed = || {
            self.nodes
                .iter()
                .enumerate()
                .filter(|(id, _)| is_needed[*id])
        };
        let least_difference = |input: Input| match input {
            Input::Value { .. } => Difference::Values,
            Input::GlobalSize(_) => Difference::Sizes,
            _ => Difference::Any,
        };
        for difference in [Difference::Values, Difference::Sizes, Difference::Any] {
            for (id, (node, bounds)) in needed() {
                if let Node::Input(input, ty) = *node
                    && least_difference(input) == difference
                {
                    moved[id] = conditions.inputs.len();
                    conditions.inputs.push((input, ty, *bounds));
                    conditions.value_inputs += usize::from(difference == Difference::Values);
                    conditions.value_and_size_inputs += usize::from(difference != Difference::Any);
                }
            }
        }
        for (id, (node, bounds)) in needed() {
            let node = match *node {
                Node::Input(..) => continue,
                Node::Constant(_) => *node,
                Node::Affine {
                    base,
                    scale,
                    offset,
                } => Node::Affine {
                    base: moved[base],
                    scale,
                    offset,
                },
                Node::Apply(operation, a, b) => Node::Apply(operation, moved[a], moved[b]),
            };
            moved[id] = conditions.inputs.len() + conditions.derived.len();
            conditions.derived.push((node, *bounds));
        }
        conditions.values = vec![0; conditions.inputs.len() + conditions.derived.len()];
        conditions.narrow = NarrowTape::new(conditions.inputs.len(), &conditions.derived);
        conditions
    }
}

/// Nearly every proof pins these, so they are asked for by name, which needs no dispatch.
const GRID_INPUTS: [Input; 9] = [
    Input::GlobalSize(0),
    Input::GlobalSize(1),
    Input::GlobalSize(2),
    Input::GlobalOffset(0),
    Input::GlobalOffset(1),
    Input::GlobalOffset(2),
    Input::LocalSize(0),
    Input::LocalSize(1),
    Input::LocalSize(2),
];

/// Asks for an input, telling the usual kinds apart without an indirect branch.
#[inline(always)]
fn read(launch: &impl Launch, input: Input) -> u64 {
    #[inline(never)]
    fn read_any(launch: &impl Launch, input: Input) -> u64 {
        launch.get(input)
    }
    match input {
        Input::Length(parameter) => launch.get(Input::Length(parameter)),
        Input::GlobalSize(axis) => launch.get(Input::GlobalSize(axis)),
        Input::Value {
            parameter,
            offset,
            size,
        } => launch.get(Input::Value {
            parameter,
            offset,
            size,
        }),
        other => read_any(launch, other),
    }
}

#[inline(always)]
fn are_unchanged(pinned: &[(Input, u64)], launch: &impl Launch) -> bool {
    for &(input, value) in pinned {
        if read(launch, input) != value {
            return false;
        }
    }
    true
}

/// The launches for which a proof holds.
#[derive(Debug)]
pub struct Conditions {
    /// The pinned inputs: those among [`GRID_INPUTS`], those within by-value arguments, and the rest.
    grid: [Option<u64>; GRID_INPUTS.len()],
    pinned_values: Vec<(Input, u64)>,
    pinned: Vec<(Input, u64)>,
    /// The inputs that may vary. Those within by-value arguments come first, and then the global sizes.
    inputs: Vec<(Input, Scalar, (i128, i128))>,
    value_inputs: usize,
    value_and_size_inputs: usize,
    derived: Vec<(Node, (i128, i128))>,
    narrow: Option<NarrowTape>,
    /// The inputs of the last launch, with room for the derived values, and whether all met their bounds.
    values: Vec<i128>,
    is_current: bool,
    /// Whether `hold_for` said yes when it was last asked, and so has taken all the inputs.
    has_held: bool,
}

impl Conditions {
    /// Whether the proof holds for this launch too.
    #[inline]
    pub fn hold_for(&mut self, launch: &impl Launch) -> bool {
        let mut has_moved = false;
        for (pinned, input) in self.grid.iter().zip(GRID_INPUTS) {
            has_moved |= pinned.is_some_and(|value| launch.get(input) != value);
        }
        self.has_held = !has_moved
            && are_unchanged(&self.pinned, launch)
            && self.replay(self.inputs.len(), launch);
        self.has_held
    }

    /// The same, sooner, for a launch with a small `difference` from the last. It may give false
    /// where [`hold_for`](Self::hold_for) would not, which must then be asked.
    #[inline(always)]
    pub fn still_hold(&mut self, launch: &impl Launch, difference: Difference) -> bool {
        let is_kept = |axis: u8| match self.grid[usize::from(axis)] {
            Some(pinned) => pinned == launch.get(Input::GlobalSize(axis)),
            None => true,
        };
        let count = match difference {
            Difference::Values => self.value_inputs,
            Difference::Sizes if is_kept(0) && is_kept(1) && is_kept(2) => {
                self.value_and_size_inputs
            }
            _ => return false,
        };
        self.has_held && self.replay(count, launch)
    }

    /// Checks the pinned values, and takes the first `count` of the inputs from `launch`.
    #[inline(always)]
    fn replay(&mut self, count: usize, launch: &impl Launch) -> bool {
        if !are_unchanged(&self.pinned_values, launch) {
            return false;
        }
        for ((input, ty, (least, greatest)), last) in
            self.inputs[..count].iter().zip(&mut self.values)
        {
            let value = widen(read(launch, *input), *ty);
            if value < *least || value > *greatest {
                return false;
            }
            self.is_current &= std::mem::replace(last, value) == value;
        }
        self.is_current =
            self.is_current || self.derived.is_empty() || self.are_derived_in_bounds();
        self.is_current
    }

    /// Adds to `varying` the inputs that were taken as constants, but are different in this launch.
    pub fn note_changes(&self, launch: &dyn Launch, varying: &mut Vec<Input>) {
        let grid = GRID_INPUTS.into_iter().zip(self.grid);
        let pinned = grid
            .filter_map(|(input, value)| Some((input, value?)))
            .chain(self.pinned_values.iter().chain(&self.pinned).copied());
        for (input, value) in pinned {
            if launch.get(input) != value && !varying.contains(&input) {
                varying.push(input);
            }
        }
    }

    fn are_derived_in_bounds(&mut self) -> bool {
        let inputs = &self.values[..self.inputs.len()];
        let narrow = self.narrow.as_mut().and_then(|it| it.holds_for(inputs));
        narrow.unwrap_or_else(|| self.derive().is_some())
    }

    #[cold]
    fn derive(&mut self) -> Option<()> {
        for (id, (node, (least, greatest))) in (self.inputs.len()..).zip(&self.derived) {
            let value = match *node {
                Node::Constant(value) => value,
                Node::Input(..) => return None,
                Node::Affine {
                    base,
                    scale,
                    offset,
                } => product(self.values[base], scale)?.checked_add(offset)?,
                Node::Apply(Operation::Add, a, b) => self.values[a].checked_add(self.values[b])?,
                Node::Apply(operation, a, b) => operation.apply(self.values[a], self.values[b])?,
            };
            self.values[id] = Some(value).filter(|value| (least..=greatest).contains(&value))?;
        }
        Some(())
    }
}

/// The value of type `ty` whose bits these are.
#[inline]
pub fn widen(bits: u64, ty: Scalar) -> i128 {
    let unused = 64 - 8 * ty.size();
    if ty.is_signed() {
        ((bits << unused) as i64 >> unused).into()
    } else {
        bits.into()
    }
}
