//! Statements.

use super::{ExprId, VariableId};
use crate::source::Span;

/// A statement.
#[derive(Debug)]
pub struct Stmt {
    /// What it does.
    pub kind: StmtKind,
    /// Its first token.
    pub span: Span,
}

/// The statements. A condition is any scalar or pointer, and holds if it is not zero.
#[derive(Debug)]
pub enum StmtKind {
    /// Brings a variable into scope, and evaluates its initializer.
    Declare(VariableId),
    /// Evaluates an expression.
    Expr(ExprId),
    /// A scope.
    Block(Vec<Stmt>),
    /// A condition and the two branches.
    If(ExprId, Vec<Stmt>, Vec<Stmt>),
    /// `for`, `while` or `do`.
    Loop(Box<Loop>),
    /// A promoted integer, and a body with [`StmtKind::Case`] marks at any depth.
    Switch(ExprId, Vec<Stmt>),
    /// `case first ... last:`, usually of one value; or `default:`.
    Case(Option<(i128, i128)>),
    /// A mark for `goto`, unique in its function.
    Label(String),
    /// `goto`.
    Goto(String),
    /// `break`.
    Break,
    /// `continue`.
    Continue,
    /// `return`, with a value of the function's result type.
    Return(Option<ExprId>),
    /// The text after `#pragma`.
    Pragma(String),
    /// Inline assembly.
    Assembly(Box<Assembly>),
}

/// A loop.
#[derive(Debug)]
pub struct Loop {
    /// The first clause of a `for`.
    pub start: Vec<Stmt>,
    /// `None` always holds.
    pub condition: Option<ExprId>,
    /// The last clause of a `for`.
    pub step: Option<ExprId>,
    /// What is repeated.
    pub body: Vec<Stmt>,
    /// Whether this is a `do` loop, which tests after its body.
    pub tests_last: bool,
    /// The count of `opencl_unroll_hint`, 0 if it gives none.
    pub unroll_hint: Option<u64>,
}

/// An `asm` statement. Strings are as written, quotes included.
#[derive(Debug)]
pub struct Assembly {
    /// Whether it is `volatile`.
    pub is_volatile: bool,
    /// The instructions.
    pub template: String,
    /// Each constraint, with a [`Load`](super::ExprKind::Load) of the place that it writes.
    pub outputs: Vec<(String, ExprId)>,
    /// Each constraint, with its value.
    pub inputs: Vec<(String, ExprId)>,
    /// What else it changes.
    pub clobbers: Vec<String>,
    /// Why it may do more than compute its outputs, as a clause; `None` if it keeps to registers.
    pub hazard: Option<String>,
    /// Whether it only reads PTX's `%laneid`, which is below 32.
    pub is_lane_id: bool,
    /// Whether it reads PTX's carry flag, which an earlier statement may have set.
    pub reads_carry: bool,
}

impl Assembly {
    /// Whether an output with this constraint is read too.
    pub fn is_read(constraint: &str) -> bool {
        constraint.contains('+')
    }
}
