//! The typed program: what the checker yields, and all that the analysis and the back end see.
//!
//! Names are resolved, typedefs are gone, and every conversion, load and array decay is explicit.
//! A [`Unit`] exists only for a source without errors.

mod builtin;
mod domain;
mod expr;
mod operator;
mod query;
mod round_limit;
mod spelling;
mod stmt;
mod types;
mod visit;

pub use crate::builtins::{BuiltinId, constant_named};
pub use builtin::*;
pub use domain::*;
pub use expr::*;
pub use operator::*;
pub use stmt::*;
pub use types::*;
pub use visit::Node;

use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Declares an index into one of the tables of `$owner`.
macro_rules! id {
    ($(#[$doc:meta])* $id:ident => $owner:ident.$table:ident: $item:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl std::ops::Index<$id> for $owner {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for $owner {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0 as usize]
            }
        }
    };
}
use id;

id!(
    /// An expression. Each is an operand of at most one other, so it also names a place in the source.
    ExprId => Unit.exprs: Expr
);
id!(
    /// A variable or parameter.
    VariableId => Unit.variables: Variable
);
id!(
    /// A kernel or helper function.
    FunctionId => Unit.functions: Function
);

/// A checked translation unit.
#[derive(Debug)]
pub struct Unit {
    /// Every type, with its layout.
    pub types: Types,
    /// Every expression. Some, such as operands of `sizeof`, belong to no statement.
    pub exprs: Vec<Expr>,
    /// Every variable and parameter.
    pub variables: Vec<Variable>,
    /// Every function, once, however often it is declared.
    pub functions: Vec<Function>,
    /// The top-level definitions, in source order.
    pub items: Vec<Item>,
    /// Whether a flag or a pragma lets the driver reorder floating-point arithmetic, or be inexact.
    pub has_loose_floats: bool,
    /// Whether the device, or a flag, lets the driver take subnormal numbers for zero.
    pub flushes_subnormals: bool,
    /// The functions that [`compile_partly`](crate::compile_partly) has left out whole, and why.
    pub omitted: Vec<(String, Vec<Diagnostic>)>,
}

impl Function {
    /// The statements of its body, or none.
    pub fn statements(&self) -> &[Stmt] {
        self.body.as_deref().unwrap_or_default()
    }
}

impl Unit {
    /// The kernels that have a body, in the order of their definitions.
    pub fn kernels(&self) -> impl Iterator<Item = FunctionId> + '_ {
        self.items.iter().filter_map(|item| match item {
            Item::Function(id) if self[*id].is_kernel => Some(*id),
            _ => None,
        })
    }

    /// The type of an expression.
    pub fn type_of(&self, expr: ExprId) -> Type {
        self.types[self[expr].ty]
    }
}

/// Statements nest thousands deep in a long `else if`, and a unit may end on any thread's stack.
impl Drop for Unit {
    fn drop(&mut self) {
        let mut pending = Vec::new();
        for function in &mut self.functions {
            pending.append(function.body.get_or_insert_default());
        }
        for expr in &mut self.exprs {
            if let ExprKind::Statements(body, _) = &mut expr.kind {
                pending.append(body);
            }
        }
        while let Some(mut stmt) = pending.pop() {
            match &mut stmt.kind {
                StmtKind::Block(body) | StmtKind::Switch(_, body) => pending.append(body),
                StmtKind::If(_, then, otherwise) => {
                    pending.append(then);
                    pending.append(otherwise);
                }
                StmtKind::Loop(repeat) => pending.append(&mut repeat.body),
                _ => {}
            }
        }
    }
}

/// A top-level definition.
#[derive(Debug)]
pub enum Item {
    /// A function with a body.
    Function(FunctionId),
    /// A program-scope variable.
    Variable(VariableId),
    /// The text after `#pragma`.
    Pragma(String, Span),
}

/// A kernel or helper function.
#[derive(Debug)]
pub struct Function {
    /// Its name; `overloadable` functions may share one.
    pub name: String,
    /// Its name in the definition, or else in the first declaration.
    pub span: Span,
    /// Whether it is declared `__kernel`.
    pub is_kernel: bool,
    /// Its return type.
    pub result: TypeId,
    /// Its parameters, with arrays adjusted to pointers.
    pub parameters: Vec<VariableId>,
    /// `None` if it is only declared.
    pub body: Option<Vec<Stmt>>,
    /// Its `reqd_work_group_size`.
    pub required_group_size: Option<[u64; 3]>,
    /// Its `intel_reqd_sub_group_size`, which is also among the hints.
    pub required_sub_group_size: Option<u64>,
    /// Attributes that only hint, as the driver should see them: `work_group_size_hint(8, 8, 1)`.
    pub hints: Vec<String>,
    /// Why [`compile_partly`](crate::compile_partly) has emptied its body. No kernel that reaches it may run.
    pub errors: Vec<Diagnostic>,
    /// Whether it is declared `overloadable`, which is part of its name for the driver's linker.
    pub is_overloadable: bool,
    /// The string in `__asm__("name")` after its declarator, as written: its name for that linker.
    pub link_name: Option<String>,
}

/// A variable or parameter.
#[derive(Debug)]
pub struct Variable {
    /// Its name; empty for an unnamed parameter.
    pub name: String,
    /// Its name in the declaration.
    pub span: Span,
    /// Its whole declaration, if it is a parameter; else the same as `span`.
    pub declaration: Span,
    /// Its type, and the address space that the variable itself lies in.
    pub ty: Qualified,
    /// Where it is declared.
    pub scope: Scope,
    /// Whether it is a `restrict` pointer.
    pub is_restrict: bool,
    /// The alignment that an `aligned` attribute asks for.
    pub alignment: Option<u64>,
    /// Its initial value.
    pub initializer: Option<Initializer>,
}

/// Where a variable is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Outside any function, or `static` inside one. Listed in [`Unit::items`].
    Program,
    /// In a parameter list.
    Parameter,
    /// In a function body, by a [`StmtKind::Declare`].
    Block,
}
