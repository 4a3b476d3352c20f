//! Expressions.

use super::{
    BinaryOp, Builtin, CompareOp, ExprId, FunctionId, LogicalOp, Qualified, RecordId, Stmt, TypeId,
    UnaryOp, VariableId,
};
use crate::source::Span;

/// A value. What C calls an lvalue is a [`Place`].
#[derive(Debug)]
pub struct Expr {
    /// What it computes.
    pub kind: ExprKind,
    /// Its type, never an array.
    pub ty: TypeId,
    /// Its source text.
    pub span: Span,
}

/// The operations. Operands are already converted to the type that the operation works in, and
/// a scalar beside a vector is already widened to a vector.
#[derive(Debug)]
pub enum ExprKind {
    /// An integer in the range of its type: a literal, an enum constant, or a `sizeof`.
    Int(i128),
    /// A floating-point literal as written, suffix included.
    Float(String),
    /// A constant whose value the driver chooses, such as `CLK_ADDRESS_CLAMP` or `NAN`.
    Named(&'static str),
    /// The null pointer.
    Null,
    /// The value in a place.
    Load(Place),
    /// The address of a place. If the type points to the element of an array place, the array
    /// has decayed.
    Address(Place),
    /// `-a`, `~a` or `!a`.
    Unary(UnaryOp, ExprId),
    /// Arithmetic. Both operands have the type of the result, except the count of a shift, which
    /// has only as many lanes.
    Binary(BinaryOp, ExprId, ExprId),
    /// Compares two values of one type. True is `int` 1, or -1 in each lane of a vector.
    Compare(CompareOp, ExprId, ExprId),
    /// `&&` or `||`: of any two scalars or pointers, or lane by lane with both sides evaluated.
    Logical(LogicalOp, ExprId, ExprId),
    /// A pointer moved by a number of elements, of any integer type; the operator adds or
    /// subtracts. `a[i]` is the [`Root::Deref`] of one.
    Offset(BinaryOp, ExprId, ExprId),
    /// The number of elements from the second pointer up to the first.
    Difference(ExprId, ExprId),
    /// A cast, written or implied. A scalar becomes a vector only from the vector's lane type.
    Convert(ExprId),
    /// `place = value`, where the value has the place's type.
    Assign(Place, ExprId),
    /// `place += value`, `place++` and their kin.
    Update(Update),
    /// `condition ? a : b`. A vector condition selects lane by lane, and both sides are evaluated.
    Conditional(ExprId, ExprId, ExprId),
    /// `a, b`.
    Comma(ExprId, ExprId),
    /// A vector literal: scalars and vectors of its lane type that fill it exactly.
    Vector(Vec<ExprId>),
    /// A call of a function of this unit.
    Call(FunctionId, Vec<ExprId>),
    /// A call of a built-in function.
    Builtin(Box<Builtin>, Vec<ExprId>),
    /// `({ statements; value; })`.
    Statements(Vec<Stmt>, Option<ExprId>),
}

/// Reads a place, converts that to the operand's type, applies the operator, converts back and
/// stores. A pointer is moved instead, as by [`ExprKind::Offset`].
#[derive(Debug)]
pub struct Update {
    /// What changes. It is evaluated once.
    pub place: Place,
    /// The operator.
    pub op: BinaryOp,
    /// The right-hand side; 1 for `++` and `--`.
    pub operand: ExprId,
    /// The type that the operator works in. Only a shift's or a pointer's operand has another.
    pub works_in: TypeId,
    /// Whether this is `place++` or `place--`, which give the old value.
    pub is_postfix: bool,
}

/// Something that can be read, written or pointed to.
#[derive(Debug)]
pub struct Place {
    /// The whole object.
    pub root: Root,
    /// The way from it to a part.
    pub path: Vec<Step>,
    /// The type of that part.
    pub ty: Qualified,
}

/// Where a [`Place`] starts.
#[derive(Debug)]
pub enum Root {
    /// A variable.
    Variable(VariableId),
    /// What a pointer points to.
    Deref(ExprId),
    /// A temporary that holds a value, as in `f().x` or `(a + b).xy`.
    Value(ExprId),
    /// A compound literal of the given type, in private memory.
    Literal(TypeId, Box<Initializer>),
    /// A string literal, without its final NUL: an array of `char` in constant memory.
    String(Vec<u8>),
}

/// One step from a value to a part of it.
#[derive(Debug)]
pub enum Step {
    /// A member of a struct or union, by position.
    Member(RecordId, usize),
    /// A swizzle, as lane numbers. The `.hi` or `.odd` of three lanes names the undefined lane 3.
    Lanes(Vec<u8>),
    /// `vector[index]`.
    Lane(ExprId),
}

/// The initial value of a variable or compound literal.
#[derive(Debug)]
pub enum Initializer {
    /// A value of the initialised type.
    Value(ExprId),
    /// Elements or members by rising position, with designators and elided braces resolved and
    /// strings spelled out. The rest is zero. A union has at most one.
    Parts(Vec<(u64, Initializer)>),
}
