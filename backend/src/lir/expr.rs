//! Expressions and places.

use clasp_frontend::ir::{
    BinaryOp, Builtin, CompareOp, ExprId, LogicalOp, Qualified, RecordId, TypeId, UnaryOp,
};

use super::{Routine, VarId};

/// A value, computed without any effect.
#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
}

/// The operations. As in the typed IR, operands already have the type that one works in.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// An integer, in each lane.
    Int(i128),
    /// A floating-point literal, with its suffix.
    Float(String),
    /// A constant whose value the driver chooses.
    Named(&'static str),
    /// The zero of any type: a null pointer, no event, or an aggregate of zeros.
    Zero,
    SizeOf(TypeId),
    /// A register or a value, or a part of one. At program scope, any constant.
    Read(Box<Place>),
    /// The address of a place, or of its first element if the type says so.
    Address(Box<Place>),
    Unary(UnaryOp, Arithmetic, Box<Expr>),
    Binary(BinaryOp, Arithmetic, Box<[Expr; 2]>),
    Compare(CompareOp, Box<[Expr; 2]>),
    /// `&&` or `||` of numbers.
    Logical(LogicalOp, Box<[Expr; 2]>),
    /// `condition ? a : b`.
    Select(Box<[Expr; 3]>),
    /// A pointer moved by a number of elements.
    Offset(BinaryOp, Box<[Expr; 2]>),
    /// The number of elements from the second pointer up to the first.
    Difference(Box<[Expr; 2]>),
    Convert(Box<Expr>),
    Vector(Vec<Expr>),
    /// An array or a record, from its parts by rising position. The rest is zero.
    Parts(Vec<(u64, Expr)>),
    /// A built-in function that reaches no memory and no other work-item. Its `domain` holds the
    /// limits that no pass has seen to yet.
    Builtin(Box<Builtin>, Vec<Expr>),
    Routine(Routine, Vec<Expr>),
    /// The operand, as one fixed value of which the compiler knows nothing, even if it was poison.
    Freeze(Box<Expr>),
}

/// What an operator does where C gives it no result. It matters only for integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// As this expression of the source wrote it, with nothing to exclude such operands.
    Unproved(ExprId),
    /// Such operands cannot occur in a launch that runs this text.
    Proved,
    /// A sum, a difference, a product or a negation wraps around.
    Wrapping,
}

/// A variable, memory or a value, or a part of one.
#[derive(Debug)]
pub struct Place {
    pub root: Root,
    pub members: Vec<(RecordId, usize)>,
    pub lanes: Lanes,
    /// The type of the part.
    pub ty: Qualified,
}

#[derive(Clone, Debug)]
pub enum Root {
    Var(VarId),
    Deref {
        pointer: Expr,
        /// What the pointer is a multiple of, if that is less than its type promises.
        align: Option<u64>,
        /// Whether the memory may have been written as another type.
        may_alias: bool,
    },
    Value(Expr),
    /// A string literal, without its final NUL.
    String(Vec<u8>),
}

/// The lanes that a place takes of a vector.
#[derive(Clone, Debug)]
pub enum Lanes {
    All,
    /// These, which all exist. A place that is written names none twice.
    Picked(Vec<u8>),
    /// The one at this index, among as many as are given.
    At(Expr, u8),
}

// A derived `clone` is `#[inline]`, so each codegen unit would compile that of the whole tree.
impl Clone for Expr {
    fn clone(&self) -> Self {
        Expr::new(self.kind.clone(), self.ty)
    }
}

impl Clone for Place {
    fn clone(&self) -> Self {
        Place {
            root: self.root.clone(),
            members: self.members.clone(),
            lanes: self.lanes.clone(),
            ty: self.ty,
        }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: TypeId) -> Self {
        Expr { kind, ty }
    }

    pub fn zero(ty: TypeId) -> Self {
        Expr::new(ExprKind::Zero, ty)
    }

    /// This as a `ty`.
    pub fn convert(self, ty: TypeId) -> Self {
        match self.ty == ty {
            true => self,
            false => Expr::new(ExprKind::Convert(Box::new(self)), ty),
        }
    }

    /// An operator that wraps, or whose operands cannot leave it undefined.
    pub fn binary(self, op: BinaryOp, right: Expr) -> Self {
        let ty = self.ty;
        let arithmetic = match op {
            BinaryOp::Divide | BinaryOp::Remainder => Arithmetic::Proved,
            _ => Arithmetic::Wrapping,
        };
        Expr::new(ExprKind::Binary(op, arithmetic, [self, right].into()), ty)
    }

    /// `self ? then : otherwise`.
    pub fn select(self, then: Expr, otherwise: Expr) -> Self {
        let ty = then.ty;
        Expr::new(ExprKind::Select([self, then, otherwise].into()), ty)
    }

    /// This pointer, `count` elements on.
    pub fn offset(self, count: Expr) -> Self {
        let ty = self.ty;
        Expr::new(ExprKind::Offset(BinaryOp::Add, [self, count].into()), ty)
    }

    pub fn frozen(self) -> Self {
        let ty = self.ty;
        match self.kind {
            ExprKind::Freeze(_) => self,
            _ => Expr::new(ExprKind::Freeze(Box::new(self)), ty),
        }
    }

    /// Takes the expression out, to put another in its place.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Expr::zero(self.ty))
    }

    pub fn without_conversions(&self) -> &Expr {
        match &self.kind {
            ExprKind::Convert(operand) => operand.without_conversions(),
            _ => self,
        }
    }

    /// The value of an integer literal.
    pub fn literal(&self) -> Option<i128> {
        match self.kind {
            ExprKind::Int(value) => Some(value),
            _ => None,
        }
    }

    /// The rest of a built-in constant's name, if this is one whose name has that prefix.
    pub fn name_after(&self, prefix: &str) -> Option<&'static str> {
        match self.without_conversions().kind {
            ExprKind::Named(name) => name.strip_prefix(prefix),
            _ => None,
        }
    }

    /// The register, if this reads all of one.
    pub fn register(&self) -> Option<VarId> {
        match &self.kind {
            ExprKind::Read(place) => place.whole_variable(),
            _ => None,
        }
    }

    /// The text, if this points to the start of a string literal.
    pub fn string(&self) -> Option<&[u8]> {
        match &self.without_conversions().kind {
            ExprKind::Address(place) => match &place.root {
                Root::String(text) => Some(text),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether it is made of literals and operators alone.
    pub fn is_constant(&self) -> bool {
        !self.contains(&|part| {
            use ExprKind::{Address, Builtin, Freeze, Read, Routine};
            matches!(
                part.kind,
                Read(_) | Address(_) | Builtin(..) | Routine(..) | Freeze(_)
            )
        })
    }
}

impl Place {
    pub fn new(root: Root, ty: Qualified) -> Self {
        Place {
            root,
            members: Vec::new(),
            lanes: Lanes::All,
            ty,
        }
    }

    pub fn variable(&self) -> Option<VarId> {
        match self.root {
            Root::Var(var) => Some(var),
            _ => None,
        }
    }

    pub fn whole_variable(&self) -> Option<VarId> {
        let is_whole = self.members.is_empty() && matches!(self.lanes, Lanes::All);
        self.variable().filter(|_| is_whole)
    }

    /// Whether a pointer or an index leads to it, so that it may lie out of bounds.
    pub fn is_indirect(&self) -> bool {
        matches!(self.root, Root::Deref { .. }) || matches!(self.lanes, Lanes::At(..))
    }

    /// The value of a place that is no memory.
    pub fn read(self) -> Expr {
        let ty = self.ty.ty;
        Expr::new(ExprKind::Read(Box::new(self)), ty)
    }
}

impl Root {
    /// What an aligned pointer points to.
    pub fn deref(pointer: Expr) -> Self {
        Root::Deref {
            pointer,
            align: None,
            may_alias: false,
        }
    }
}
