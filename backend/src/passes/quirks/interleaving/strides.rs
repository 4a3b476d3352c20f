//! How far apart a value is in neighbouring work-items.

use std::collections::HashSet;

use clasp_frontend::ir::{BuiltinId, CompareOp, Effect, Query};

use crate::lir::{Expr, ExprKind, Flow, Module, Node, StmtKind, VarId};

/// The greatest stride, in elements, at which LLVM interleaves accesses.
pub const MOST_ELEMENTS: u64 = 8;

/// The stride along each axis, if it is known. PoCL vectorises a later axis if it has unrolled the earlier ones.
///
/// One that is made from arguments is no constant, but LLVM may copy a loop for where those are 1. So they count as 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Strides([Option<i128>; 3]);

impl Strides {
    pub const UNIFORM: Self = Strides([Some(0); 3]);

    /// Those of a work-item function, if it gives an id.
    pub fn of_id(expr: &Expr) -> Option<Self> {
        use Query::{GlobalId, GlobalLinearId, LocalId, LocalLinearId, SubGroup};
        let ExprKind::Builtin(builtin, arguments) = &expr.kind else {
            return None;
        };
        match builtin.effect {
            Effect::Query(GlobalId | LocalId) => {
                let axis = arguments[0].literal();
                Some(Strides([0, 1, 2].map(|it| Some((axis? == it).into()))))
            }
            Effect::Query(GlobalLinearId | LocalLinearId | SubGroup) => Some(Strides([None; 3])),
            _ => None,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Strides([0, 1, 2].map(|axis| self.0[axis]?.checked_add(other.0[axis]?)))
    }

    pub fn times(self, factor: i128) -> Self {
        Strides(self.0.map(|stride| stride?.checked_mul(factor)))
    }

    /// Those of any other function of the two.
    pub fn mixed(self, other: Self) -> Self {
        Strides(
            [0, 1, 2].map(|axis| self.0[axis].filter(|&it| it == 0 && other.0[axis] == Some(0))),
        )
    }

    /// Along which axes the accesses to numbers of this size, at such addresses, may be interleaved.
    pub fn interleaved(self, size: i128) -> [bool; 3] {
        let range = 2 * size..=i128::from(MOST_ELEMENTS) * size;
        (self.0).map(|stride| stride.is_none_or(|bytes| range.contains(&bytes.saturating_abs())))
    }
}

/// What is known of the registers, whatever the order of the statements.
pub struct Axes {
    /// For each axis, those that may depend on the work-item's id.
    varying: [HashSet<Node>; 3],
    /// Those that a test for equality may make into constants. The mark stands for the grid's size.
    tested: HashSet<Node>,
}

impl Axes {
    pub fn new(module: &Module) -> Self {
        let varying = [0, 1, 2].map(|axis| {
            let is_id = |expr: &Expr| Strides::of_id(expr).is_some_and(|it| it.0[axis] != Some(0));
            Flow::with_marks(module, &is_id).downstream([Node::Marked])
        });
        let is_size = |expr: &Expr| calls(expr, BuiltinId::get_global_size);
        let mut tested = Vec::new();
        let mut note = |value: &Expr| {
            tested.extend(module.inputs(value));
            // PoCL computes the grid's size from the number of groups.
            tested.extend(
                (value.contains(&is_size) || calls(value, BuiltinId::get_num_groups))
                    .then_some(Node::Marked),
            );
        };
        for function in &module.functions {
            function.walk(&mut |stmt| {
                if let StmtKind::Switch(value, _) = &stmt.kind {
                    note(value);
                }
                stmt.walk_exprs(&mut |expr| match &expr.kind {
                    ExprKind::Compare(CompareOp::Equal | CompareOp::NotEqual, sides)
                        if sides.iter().any(Expr::is_constant) =>
                    {
                        note(expr)
                    }
                    _ if calls(expr, BuiltinId::get_num_groups) => note(expr),
                    _ => {}
                });
            });
        }
        let tested = Flow::with_marks(module, &is_size).upstream(tested);
        Axes { varying, tested }
    }

    /// Whether the compiler cannot know the value of this parameter of a kernel.
    pub fn is_argument(&self, var: VarId) -> bool {
        !self.tested.contains(&Node::Register(var))
    }

    /// Whether `expr` is the grid's size, and the compiler cannot know that.
    pub fn is_free_size(&self, expr: &Expr) -> bool {
        calls(expr, BuiltinId::get_global_size) && !self.tested.contains(&Node::Marked)
    }

    /// The strides of a register whose value is not followed.
    pub fn of(&self, var: VarId) -> Strides {
        let is_uniform = |varying: &HashSet<Node>| !varying.contains(&Node::Register(var));
        Strides(
            self.varying
                .each_ref()
                .map(|it| is_uniform(it).then_some(0)),
        )
    }

    pub fn of_expr(&self, expr: &Expr) -> Strides {
        let mut all = Strides::UNIFORM;
        expr.vars(&mut |var| all = all.mixed(self.of(var)));
        expr.walk(&mut |part| all = all.mixed(Strides::of_id(part).unwrap_or(Strides::UNIFORM)));
        all
    }
}

fn calls(expr: &Expr, id: BuiltinId) -> bool {
    matches!(&expr.kind, ExprKind::Builtin(builtin, _) if builtin.id == id)
}
