//! How far apart a value is in neighbouring work-items.

use std::collections::HashSet;

use clasp_frontend::ir::{BuiltinId, Effect, Query};

use crate::lir::{Expr, ExprKind, Flow, Module, Node, VarId};

/// The greatest stride, in elements, at which LLVM interleaves accesses.
pub const MOST_ELEMENTS: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    Constant(i128),
    /// It is made from an argument, so the compiler does not know it.
    Argument,
    Unknown,
}

/// The stride along each axis. PoCL vectorises a later axis if it has unrolled the earlier ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Strides(pub [Stride; 3]);

const NONE: Stride = Stride::Constant(0);

impl Strides {
    pub const UNIFORM: Self = Strides([NONE; 3]);

    /// Those of a work-item function, if it gives an id.
    pub fn of_id(expr: &Expr) -> Option<Self> {
        use BuiltinId::{get_global_id, get_global_linear_id, get_local_id, get_local_linear_id};
        let ExprKind::Builtin(builtin, arguments) = &expr.kind else {
            return None;
        };
        match (builtin.id, builtin.effect) {
            (get_global_id | get_local_id, _) => {
                let axis = arguments[0].literal();
                Some(Strides(
                    [0, 1, 2].map(|it| Stride::Constant((axis == Some(it)).into())),
                ))
            }
            (get_global_linear_id | get_local_linear_id, _)
            | (_, Effect::Query(Query::SubGroup)) => Some(Strides([Stride::Unknown; 3])),
            _ => None,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        use Stride::{Argument, Constant, Unknown};
        self.zip(other, |a, b| match (a, b) {
            (Constant(a), Constant(b)) => a.checked_add(b).map_or(Unknown, Constant),
            (Argument, Constant(_)) | (Constant(_), Argument) => Argument,
            _ => Unknown,
        })
    }

    /// The product with a uniform factor.
    pub fn times(self, factor: Stride) -> Self {
        use Stride::{Argument, Constant, Unknown};
        Strides(self.0.map(|stride| match (stride, factor) {
            (NONE, _) | (_, NONE) => NONE,
            (Constant(a), Constant(b)) => a.checked_mul(b).map_or(Unknown, Constant),
            (Unknown, _) | (_, Unknown) => Unknown,
            _ => Argument,
        }))
    }

    /// Those of any other function of the two.
    pub fn mixed(self, other: Self) -> Self {
        self.zip(other, |a, b| {
            if [a, b] == [NONE; 2] {
                NONE
            } else {
                Stride::Unknown
            }
        })
    }

    fn zip(self, other: Self, combine: impl Fn(Stride, Stride) -> Stride) -> Self {
        Strides([0, 1, 2].map(|axis| combine(self.0[axis], other.0[axis])))
    }

    /// Along which axes the accesses to numbers of this size, at such addresses, may be interleaved.
    pub fn interleaved(self, size: i128) -> [bool; 3] {
        self.0.map(|stride| match stride {
            Stride::Constant(bytes) => {
                (2 * size..=i128::from(MOST_ELEMENTS) * size).contains(&bytes.abs())
            }
            Stride::Argument => false,
            Stride::Unknown => true,
        })
    }
}

/// For each axis, the registers that may depend on the work-item's id.
pub struct Axes([HashSet<Node>; 3]);

impl Axes {
    pub fn new(module: &Module) -> Self {
        Axes([0, 1, 2].map(|axis| {
            let is_id = |expr: &Expr| Strides::of_id(expr).is_some_and(|it| it.0[axis] != NONE);
            Flow::with_marks(module, &is_id).downstream([Node::Marked])
        }))
    }

    /// The strides of a register whose value is not followed.
    pub fn of(&self, var: VarId) -> Strides {
        Strides(
            self.0
                .each_ref()
                .map(|varying| match varying.contains(&Node::Register(var)) {
                    true => Stride::Unknown,
                    false => NONE,
                }),
        )
    }

    pub fn of_expr(&self, expr: &Expr) -> Strides {
        let mut all = Strides::UNIFORM;
        expr.vars(&mut |var| all = all.mixed(self.of(var)));
        expr.walk(&mut |part| all = all.mixed(Strides::of_id(part).unwrap_or(Strides::UNIFORM)));
        all
    }
}
