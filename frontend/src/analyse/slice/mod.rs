//! The slice: a kernel cut down to the integer arithmetic, conditions and loops that reach an
//! address or a barrier.
//!
//! Vectors and structs are split into integers, and a pointer is two of them: the number of a
//! [`Window`] and a byte offset in it. Calls are inlined, but for those of *outlined* functions,
//! whose one copy follows the kernel. The prover runs a slice on ranges, and the search for a
//! witness runs it on one work-item at a time.

mod ending;
mod flow;
mod prune;
mod stable_loads;
mod touch;

pub use flow::Flow;
pub use prune::prune;
pub use stable_loads::stable_loads;
pub use touch::{Act, Footprint, Lanes, Part, Real, Touch};

use std::collections::{HashMap, HashSet};

use super::launch::Input;
use crate::ir::{
    BinaryOp, BuiltinId, CompareOp, ExprId, Query, Rounding, Sample, Scalar, TypeId, VariableId,
};
use crate::sort;

/// A value that is defined once, before all its uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temp(pub usize);

/// A value that changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Var(pub usize);

/// The end of a [`Step::Block`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub usize);

/// A kernel's slice.
#[derive(Debug, Default)]
pub struct Slice {
    pub steps: Vec<Step>,
    /// The type of each [`Temp`]. A floating-point value is a `uint` that only stands for it.
    pub temps: Vec<Scalar>,
    /// The type of each [`Var`].
    pub vars: Vec<Scalar>,
    pub labels: usize,
    pub windows: Vec<Window>,
    pub has_barrier: bool,
    /// Whether a proof counts on a proved access to happen: a load to agree with another, or an
    /// atomic operation to keep a loop. It is filled in when the slice is pruned.
    pub relies_on_accesses: bool,
    /// Whether the driver may take subnormal numbers for zero.
    pub flushes_subnormals: bool,
    /// The [`Op::Float`]s that give the same result for the same operands, and the type of each.
    pub repeatable: HashMap<usize, TypeId>,
    /// The [`Op::Load`]s from local memory that nothing changes between the barriers around them.
    pub stable_loads: HashSet<usize>,
    /// Whether the exit of some loop depends on each [`Temp`]. It is filled in when the slice is
    /// pruned.
    pub ends_loops: Vec<bool>,
    /// In a slice for races, what each floating-point [`Temp`] computes, and in which type.
    pub reals: Vec<Option<(Real, Scalar)>>,
    /// Likewise, how those that are made from or into vectors get their lanes.
    pub lanes: HashMap<usize, Lanes>,
}

/// Steps nest as deep as the source does, and a slice may end on any thread's stack.
impl Drop for Slice {
    fn drop(&mut self) {
        while let Some(mut step) = self.steps.pop() {
            for body in step.bodies_mut() {
                self.steps.append(body);
            }
        }
    }
}

#[derive(Debug)]
pub enum Step {
    Let(Temp, Op),
    Set(Var, Temp),
    /// The variable has no known value: it is declared without one.
    Forget(Var),
    /// Something that must hold for the expression to be safe.
    Check(ExprId, Check),
    /// A pointer to this window is stored in memory, so any later [`Op::Escaped`] may yield it.
    Escape(Temp),
    /// A load or a store of private memory, by its number. None is left once lowering ends.
    Transfer(usize),
    /// None is left once the slice is pruned.
    Local(LocalUse),
    If(Temp, Vec<Step>, Vec<Step>),
    Block(Label, Vec<Step>),
    /// Goes to the end of an enclosing block.
    Exit(Label),
    Loop(Loop),
}

impl Step {
    /// The lists of steps that lie directly in it.
    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Step>> {
        let bodies = match self {
            Self::If(_, then, otherwise) => [Some(then), Some(otherwise)],
            Self::Block(_, body) | Self::Loop(Loop { body, .. }) => [Some(body), None],
            _ => [None, None],
        };
        bodies.into_iter().flatten()
    }
}

/// What decides whether a load from local memory is [stable](stable_loads()).
#[derive(Debug)]
pub enum LocalUse {
    /// A load, and the values that it gives.
    Load(Access, Vec<Temp>),
    Store(Access),
    /// A barrier that orders local memory for the whole group.
    Barrier,
}

/// Repeats until an exit.
#[derive(Debug)]
pub struct Loop {
    pub body: Vec<Step>,
    /// The block around it, which `break` leaves.
    pub end: Label,
    /// Whether it is likely to end soon, as one does whose counter is halved or doubled.
    pub is_short: bool,
    /// Whether it counts to a small constant.
    pub is_counted: bool,
    /// What each round has that no compiler may delete.
    pub synchronisation: Option<Synchronisation>,
    /// Its first test, if that has only constants and a counter made from them.
    pub fixed_test: Option<Temp>,
    /// If it has a [limit on its rounds](crate::ir::Unit::limits_rounds), the condition that this is
    /// reached. That is false, unless a compiler cuts the loop short.
    pub limit: Option<Temp>,
    /// The conditions within it that decide whether it ends, if pruning has found them.
    pub deciding: Option<HashSet<Temp>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Synchronisation {
    Barrier,
    /// The call of an atomic function. A guard may skip it.
    Atomic(ExprId),
}

impl Loop {
    pub fn new(body: Vec<Step>, end: Label) -> Self {
        Loop {
            body,
            end,
            is_short: false,
            is_counted: false,
            synchronisation: None,
            fixed_test: None,
            limit: None,
            deciding: None,
        }
    }

    /// Whether these steps, which lie in it, surely leave it.
    pub fn is_left_by(&self, steps: &[Step]) -> bool {
        let [before @ .., Step::Exit(label)] = steps else {
            return false;
        };
        let mut is_sure = label.0 <= self.end.0;
        walk(before, &mut |step| {
            is_sure &= !matches!(
                step,
                Step::Exit(_) | Step::Loop(_) | Step::Check(_, Check::Call(_))
            )
        });
        is_sure
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub window: Temp,
    /// In bytes, as a `long`.
    pub offset: Temp,
}

#[derive(Debug)]
pub enum Op {
    Constant(i128),
    /// The number of a window.
    Window(usize),
    /// An integer in a by-value argument. These stand at the top level.
    Argument(Input),
    /// A work-item function and its dimension.
    Query(Query, Temp),
    SubGroup(SubGroupQuery),
    ImageExtent(Temp, u8),
    Read(Var),
    /// An integer operator. Without an expression it wraps around. With one, the driver may assume
    /// that it never overflows or divides by zero, so a proof must show that.
    Binary(BinaryOp, Temp, Temp, Option<ExprId>),
    /// A count of elements times the size of one. A guard rejects a product that overflows.
    Bytes(Temp, Temp),
    /// This offset, or distance to move, in this window. In private memory a proof knows it only if
    /// it is small. A guard gives up a pointer that has moved far, even if it comes back, and so
    /// drops a store that a proof has followed. And a twin's pointers are larger, so an offset among
    /// them wraps around elsewhere.
    SmallOffset(Pointer),
    /// 1 or 0.
    Compare(CompareOp, Temp, Temp),
    Convert(Temp),
    LeadingZeros(Temp),
    /// A floating-point value, or an integer that is made from such values.
    Float(FloatOp, Vec<Temp>),
    /// Not known, but the same wherever the operands are the same.
    Opaque(Vec<Temp>),
    /// Not known, but the same throughout the group, or else throughout each sub-group.
    Shared {
        whole_group: bool,
    },
    /// This result of a group or sub-group function, and what it is made of.
    Collected(Temp, Collection),
    /// Not known at all.
    Unknown,
    /// A result that the specification leaves to the driver. Unlike [`Op::Unknown`], it does not
    /// count as data.
    Undefined,
    /// The value of memory that was never written, or of a read that failed. It is zero on the
    /// device, but proofs treat it as unknown.
    Unset,
    Load(Pointer),
    /// The value that this access has loaded. If nothing writes there, each load gives the same.
    /// For local memory, the last operand stands for the interval between two barriers.
    Loaded(Temp, Access, Option<Temp>),
    /// The result of a function of integers that gives the same for the same two operands. For a
    /// function of one, both are that one.
    Repeatable(Temp, BuiltinId, [Temp; 2]),
    /// The window of a pointer that comes from memory.
    Escaped,
    /// The given window, which covers one member of a struct. It is unknown unless the whole member
    /// is in bounds.
    Narrow(Access, usize),
    /// The offset of an access's pointer if the access surely happens, and else any number.
    ProvedOffset(Access),
    /// Whether the outlined function with this number is called. The `If` on it holds its body.
    IsCalled(usize),
    /// The given window, which starts where a pointer parameter of an outlined function points.
    Passed(usize),
    /// 1 unless the pointer is null.
    NonNull(Pointer),
    /// The bytes from the second pointer up to the first.
    Distance(Pointer, Pointer, ExprId),
}

/// How a floating-point value follows from others. One value stands for a whole vector, and an
/// operation works lane by lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FloatOp {
    Literal(f64),
    /// A number in a by-value argument. These stand at the top level.
    Argument(Input),
    /// The operands are integers, one for each lane or one for all.
    FromIntegers,
    /// A `double` rounded to a `float`.
    Narrow,
    /// For each lane, the position of an operand and the lane of it.
    Shuffle([(u8, u8); 16]),
    Negate,
    Abs,
    Binary(BinaryOp),
    /// `fmin` and `fmax` pass over a NaN, for which `min` and `max` have no result.
    Min {
        skips_nan: bool,
    },
    Max {
        skips_nan: bool,
    },
    Sqrt,
    /// A function such as `sin` or `atan2`, whose magnitude is at most this for modest operands.
    Bounded(f64),
    /// The sum of the products of so many lanes.
    Dot(u8),
    /// As `mix`.
    Mix,
    /// To a whole number. A tie may go either way.
    Round(Rounding),
    /// The integer that this lane is converted to.
    ToInteger(Rounding, u8),
    /// 1 if this lane of the two operands compares so, else 0.
    Compare {
        op: CompareOp,
        lane: u8,
        /// Whether each operand is a `float`, perhaps made into a `double`.
        is_single: [bool; 2],
        /// Whether one is an integer that is converted just for this.
        has_integer: bool,
    },
}

/// What a group or sub-group function makes of the values that its work-items pass.
#[derive(Clone, Copy, Debug)]
pub struct Collection {
    /// Only its [`Flow`] matters, so it is not an operand.
    pub value: Temp,
    /// Whether it adds them up. If not, it gives one of them.
    pub is_sum: bool,
    /// Whether the sum leaves one out, as an exclusive scan does.
    pub is_exclusive: bool,
    pub whole_group: bool,
}

/// What a work-item can ask about its sub-group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubGroupQuery {
    MaxSize,
    Count,
    Id,
    Size,
    /// Its own id within it.
    Lane,
}

impl SubGroupQuery {
    pub fn of(function: BuiltinId) -> Option<Self> {
        Some(match function {
            BuiltinId::get_max_sub_group_size => Self::MaxSize,
            BuiltinId::get_num_sub_groups | BuiltinId::get_enqueued_num_sub_groups => Self::Count,
            BuiltinId::get_sub_group_id => Self::Id,
            BuiltinId::get_sub_group_size => Self::Size,
            BuiltinId::get_sub_group_local_id => Self::Lane,
            _ => return None,
        })
    }
}

#[derive(Debug)]
pub enum Check {
    /// A pointer with this window is moved, which a compiler takes to mean that it is not null.
    Move(Temp),
    Memory(Access),
    Lane {
        index: Temp,
        lanes: u8,
    },
    /// There are no coordinates where a sampler keeps them in bounds.
    Pixel {
        image: Temp,
        coordinates: Vec<Temp>,
        sample: Sample,
        writes: bool,
    },
    /// All work-items of the group, or else of the sub-group, must get here together.
    Barrier {
        whole_group: bool,
    },
    Call(Box<Call>),
    /// An access, as the search for races sees it. This and the following kinds exist only in a
    /// slice for races, and never fail.
    Touch(Box<Touch>),
    /// The barrier before it orders the memory that these flags name.
    Fence(Temp),
    /// A built-in function does something with these values.
    Use(Vec<Temp>),
}

/// A call of an outlined function.
#[derive(Debug)]
pub struct Call {
    pub function: usize,
    /// The variables in which it finds its integers.
    pub vars: Vec<Var>,
    /// The window of each pointer parameter, and the pointer.
    pub pointers: Vec<(usize, Pointer)>,
}

/// `size` bytes, `skip` bytes after a pointer that must be a multiple of `align`.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub pointer: Pointer,
    pub skip: u64,
    pub size: u64,
    pub align: u64,
    pub writes: bool,
}

/// Memory that a pointer may reach.
#[derive(Debug)]
pub struct Window {
    pub length: Length,
    /// The parameter or variable that it is, or is a member of.
    pub object: Option<VariableId>,
    /// What its start is a multiple of.
    pub align: u64,
    pub kind: WindowKind,
    pub is_writable: bool,
    /// Whether any access may write to it.
    pub is_written: bool,
    /// What it holds, if that is integers that never change.
    pub table: Option<Table>,
    /// The first variable of its scope. A pointer to it that is kept in an earlier [`Var`] may
    /// dangle.
    pub scope: Var,
}

/// An array of integers that literals initialise.
#[derive(Debug)]
pub struct Table {
    pub element: Scalar,
    /// The least and the greatest of them and of zero, which is what a guarded read gives.
    pub range: (i128, i128),
    /// All of them in order; or none, if they are many or lie in vectors.
    pub entries: Vec<i128>,
}

/// The number of the null pointer's window.
pub const NULL: usize = 0;

#[derive(Clone, Copy, Debug)]
pub enum Length {
    Fixed(u64),
    /// That of the argument at this position.
    Argument(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowKind {
    /// A global or constant argument.
    Buffer,
    Image,
    Local,
    Private,
    /// A program-scope or constant variable, a string, or the null pointer's nothing.
    Static,
    /// Part of another window: a member, or what an outlined function is given.
    Part,
}

/// How far past its window's end a pointer may lie and still compare by its offset. No 64-bit
/// device places memory that near the end of its address space.
pub fn comparable_overshoot(size_t: Scalar) -> u64 {
    if size_t == Scalar::ULong { 1 << 30 } else { 0 }
}

impl Op {
    pub fn for_each_operand(&self, mut visit: impl FnMut(Temp)) {
        match self {
            Self::Query(_, a)
            | Self::ImageExtent(a, _)
            | Self::Convert(a)
            | Self::Collected(a, _)
            | Self::LeadingZeros(a) => visit(*a),
            Self::Binary(_, a, b, _) | Self::Bytes(a, b) | Self::Compare(_, a, b) => {
                [*a, *b].into_iter().for_each(visit)
            }
            Self::Opaque(operands) | Self::Float(_, operands) => {
                operands.iter().copied().for_each(visit)
            }
            Self::Load(p)
            | Self::SmallOffset(p)
            | Self::ProvedOffset(Access { pointer: p, .. })
            | Self::Narrow(Access { pointer: p, .. }, _)
            | Self::NonNull(p) => [p.window, p.offset].into_iter().for_each(visit),
            Self::Loaded(value, Access { pointer: p, .. }, interval) => {
                let operands = [*value, p.window, p.offset];
                operands.into_iter().chain(*interval).for_each(visit)
            }
            Self::Repeatable(result, _, [a, b]) => [*result, *a, *b].into_iter().for_each(visit),
            Self::Distance(p, q, _) => [p.window, p.offset, q.window, q.offset]
                .into_iter()
                .for_each(visit),
            Self::Constant(_)
            | Self::Window(_)
            | Self::Argument(_)
            | Self::SubGroup(_)
            | Self::Read(_)
            | Self::Shared { .. }
            | Self::Unknown
            | Self::Undefined
            | Self::Unset
            | Self::IsCalled(_)
            | Self::Passed(_)
            | Self::Escaped => {}
        }
    }
}

impl Check {
    pub fn operands(&self) -> Vec<Temp> {
        match self {
            Self::Memory(access) => vec![access.pointer.window, access.pointer.offset],
            Self::Move(window) => vec![*window],
            Self::Lane { index, .. } => vec![*index],
            Self::Pixel {
                image, coordinates, ..
            } => [&[*image], &coordinates[..]].concat(),
            Self::Barrier { .. } => Vec::new(),
            Self::Call(call) => (call.pointers.iter())
                .flat_map(|(_, pointer)| [pointer.window, pointer.offset])
                .collect(),
            Self::Touch(touch) => touch.operands(),
            Self::Fence(flags) => vec![*flags],
            Self::Use(values) => values.clone(),
        }
    }
}

/// Calls `visit` on the steps and all within them, parents first.
pub fn walk<'a>(steps: &'a [Step], visit: &mut dyn FnMut(&'a Step)) {
    for step in steps {
        visit(step);
        match step {
            Step::If(_, then, otherwise) => {
                walk(then, visit);
                walk(otherwise, visit);
            }
            Step::Block(_, body) | Step::Loop(Loop { body, .. }) => walk(body, visit),
            _ => {}
        }
    }
}

/// The variables that the steps may change, in order.
pub fn changed_by(steps: &[Step]) -> Vec<Var> {
    let mut vars = Vec::new();
    walk(steps, &mut |step| {
        if let Step::Set(var, _) | Step::Forget(var) = step {
            vars.push(*var);
        }
    });
    sort::ascending(&mut vars);
    vars.dedup();
    vars
}

/// The outermost block around the steps that they may leave. Outer blocks have lower labels.
pub fn outermost_exit(steps: &[Step]) -> Option<Label> {
    let (mut first_inner, mut outermost) = (usize::MAX, usize::MAX);
    walk(steps, &mut |step| match step {
        Step::Block(label, _) => first_inner = first_inner.min(label.0),
        Step::Exit(label) => outermost = outermost.min(label.0),
        _ => {}
    });
    (outermost < first_inner).then_some(Label(outermost))
}

/// The leading zeros of a value of type `ty`.
pub fn leading_zeros(ty: Scalar, value: i128) -> i128 {
    if value < 0 {
        0
    } else {
        8 * i128::from(ty.size()) - i128::from(128 - value.leading_zeros())
    }
}
