//! The syntax tree: what was written, with no names resolved and no types worked out.

use crate::ir::{BinaryOp, CompareOp, ImageAccess, LogicalOp, Scalar, Space, UnaryOp};
use crate::lex::Symbol;
use crate::source::Span;

/// An identifier where it was written.
#[derive(Clone, Copy)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

/// What may stand at program scope.
pub enum External {
    Declaration(Declaration),
    Function(Specifiers, Declarator, Vec<Stmt>),
    Assertion(Assertion),
    Pragma(Symbol, Span),
}

pub struct Declaration {
    pub specifiers: Specifiers,
    pub declarators: Vec<(Declarator, Option<Initializer>)>,
}

/// `_Static_assert(condition, "message")`.
pub struct Assertion {
    pub condition: Expr,
    pub message: Vec<Symbol>,
}

/// The words before the declarators.
#[derive(Default)]
pub struct Specifiers {
    pub storage: Option<(Storage, Span)>,
    pub kernel: Option<Span>,
    pub inline: Option<Span>,
    pub qualifiers: Qualifiers,
    /// `None` stands for the `int` that old C implies.
    pub base: Option<Base>,
    pub base_span: Span,
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

impl Specifiers {
    /// A word that has no place in a type's name or in a member, such as `static`.
    pub fn beyond_type(&self) -> Option<Span> {
        let storage = self.storage.map(|(_, span)| span);
        storage.or(self.kernel).or(self.inline)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Typedef,
    Extern,
    Static,
    /// `auto` or `register`.
    Automatic,
}

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub restrict: Option<Span>,
    pub space: Option<(Space, Span)>,
    pub access: Option<(ImageAccess, Span)>,
}

/// The type that declarators build on.
pub enum Base {
    Void,
    Scalar(Scalar),
    /// `long long`, signed or not.
    LongLong(Scalar),
    Named(Name),
    Record(Box<Record>),
    Enum(Box<Enum>),
    TypeOf(Box<TypeOrExpr>),
    /// `__auto_type`: the type of the initial value.
    Inferred,
}

pub struct Record {
    pub is_union: bool,
    pub tag: Option<Name>,
    pub fields: Option<Vec<Field>>,
    pub attributes: Vec<Attribute>,
}

pub enum Field {
    Members(Specifiers, Vec<Declarator>),
    Assertion(Assertion),
}

pub struct Enum {
    pub tag: Option<Name>,
    /// The type in `enum tag : type`.
    pub holder: Option<TypeName>,
    pub constants: Option<Vec<(Name, Option<Expr>)>>,
    pub attributes: Vec<Attribute>,
}

/// One entry of `__attribute__((…))`; `_Alignas` arrives as `aligned`.
pub struct Attribute {
    /// Without the optional underscores around it.
    pub name: String,
    pub span: Span,
    pub arguments: Vec<TypeOrExpr>,
}

#[derive(Default)]
pub struct Declarator {
    pub name: Option<Name>,
    /// In the order in which they apply to the base type.
    pub derivations: Vec<Derivation>,
    /// The strings in `__asm__("name")` after it.
    pub link_name: Option<Vec<Symbol>>,
    pub attributes: Vec<Attribute>,
}

pub enum Derivation {
    Pointer(Qualifiers, Span),
    Array(Option<Expr>, Qualifiers, Span),
    Function(Parameters),
}

pub struct Parameters {
    pub list: Vec<TypeName>,
    pub ellipsis: Option<Span>,
    pub span: Span,
}

/// A type in a cast or the like, or a parameter.
pub struct TypeName {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
    pub span: Span,
}

pub enum TypeOrExpr {
    Type(Box<TypeName>),
    Expr(Expr),
}

pub enum Initializer {
    Expr(Expr),
    List(InitializerList),
}

impl Initializer {
    pub fn span(&self) -> Span {
        match self {
            Self::Expr(expr) => expr.span,
            Self::List(list) => list.span,
        }
    }
}

pub struct InitializerList {
    pub entries: Vec<(Vec<Designator>, Initializer)>,
    pub span: Span,
}

pub enum Designator {
    Member(Name),
    /// `[first]` or `[first ... last]`.
    Index(Expr, Option<Expr>),
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub enum ExprKind {
    Name(Symbol),
    Number(Symbol),
    Char(Symbol),
    Bool(bool),
    /// Adjacent string literals.
    String(Vec<Symbol>),
    Parenthesized(Box<Expr>),
    Postfix(Box<Expr>, Vec<Suffix>),
    Prefix(Prefix, Box<Expr>),
    Infix(Infix, Span, Box<[Expr; 2]>),
    /// A condition and its branches; `a ?: b` lacks the first.
    Conditional(Box<Expr>, Option<Box<Expr>>, Box<Expr>),
    Comma(Vec<Expr>),
    /// Also a vector literal, which only the type tells from a cast.
    Cast(Box<TypeName>, Box<Expr>),
    Literal(Box<TypeName>, InitializerList),
    Measure(Measure, Box<TypeOrExpr>),
    OffsetOf(Box<TypeName>, Vec<Designator>),
    /// `_Generic`; the `default` has no type.
    Selection(Box<Expr>, Vec<(Option<TypeName>, Expr)>),
    /// A call of a compiler built-in that takes types or leaves operands unevaluated.
    Special(Special, Vec<TypeOrExpr>),
    Statements(Vec<Stmt>),
}

pub struct Suffix {
    pub kind: SuffixKind,
    pub span: Span,
}

pub enum SuffixKind {
    Index(Expr),
    Call(Vec<Expr>),
    Dot(Name),
    Arrow(Name),
    /// `++` or `--`.
    Step(BinaryOp),
}

#[derive(Clone, Copy)]
pub enum Prefix {
    Plus,
    Arithmetic(UnaryOp),
    Address,
    Deref,
    /// `++` or `--`.
    Step(BinaryOp),
}

#[derive(Clone, Copy)]
pub enum Infix {
    Arithmetic(BinaryOp),
    Compare(CompareOp),
    Logical(LogicalOp),
    Assign,
    Update(BinaryOp),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Size,
    Alignment,
    VecStep,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    AsType,
    ConvertVector,
    TypesCompatible,
    Choose,
    IsConstant,
    Expect,
    AssumeAligned,
    BitCast,
    Shuffle,
    Load,
    Store,
}

pub struct Stmt {
    pub kind: StmtKind,
    /// Its first token.
    pub span: Span,
}

/// Labels and pragmas are statements of their own, so a body is always a list.
pub enum StmtKind {
    Declaration(Box<Declaration>),
    Assertion(Assertion),
    Expr(Expr),
    Block(Vec<Stmt>),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    Loop(Box<Loop>),
    Switch(Expr, Vec<Stmt>),
    Case(Expr, Option<Box<Expr>>),
    Default,
    Label(Name),
    Goto(Name),
    Break,
    Continue,
    Return(Option<Expr>),
    Pragma(Symbol),
    Assembly(Box<Assembly>),
    Empty,
    /// Text with a syntax error, which is already reported.
    Skipped,
}

#[derive(Default)]
pub struct Loop {
    pub start: Option<Stmt>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Vec<Stmt>,
    pub tests_last: bool,
    pub attributes: Vec<Attribute>,
}

#[derive(Default)]
pub struct Assembly {
    pub is_volatile: bool,
    pub template: Vec<Symbol>,
    pub outputs: Vec<AssemblyOperand>,
    pub inputs: Vec<AssemblyOperand>,
    pub clobbers: Vec<Vec<Symbol>>,
}

/// `[name] "constraint" (value)`.
pub struct AssemblyOperand {
    pub name: Option<Symbol>,
    pub constraint: Vec<Symbol>,
    pub value: Expr,
}
