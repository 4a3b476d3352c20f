//! The lower IR: a whole program for one driver, in a form that passes can rewrite and check.
//!
//! Control flow is structured, as in C. Expressions are pure: they read only *registers*, which are
//! private variables that nothing points to. Every other read, every write and every call is a
//! statement of its own, so a pass can put a check or a probe before it.

mod build;
mod calls;
mod expr;
mod flow;
mod routine;
mod stmt;
mod visit;

pub use build::add_struct;
pub use calls::CallGraph;
pub use expr::*;
pub use flow::{Flow, Node};
pub use routine::{Check, Probe, Routine};
pub use stmt::*;
pub use visit::{backward_targets, cases, contains, rewrite, walk, walk_mut};

use std::ops::{Index, IndexMut};

use clasp_frontend::ir::{FunctionId, Qualified, Space, TypeId, Types, VariableId};
use clasp_frontend::source::Span;

use super::shadow::Plan;

/// An index into [`Module::vars`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(pub u32);

/// An index into [`Module::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FuncId(pub usize);

/// One program.
pub struct Module {
    /// The source's types under the same ids, and those that passes add.
    pub types: Types,
    /// How many of the records are the source's.
    pub source_records: usize,
    pub vars: Vec<Var>,
    /// The variables at program scope, each after those that its value names.
    pub globals: Vec<(VarId, Expr)>,
    pub functions: Vec<Function>,
    /// The variables that hold what a work-item knows throughout a kernel.
    pub state: Vec<(State, VarId)>,
    /// The struct that stands for a pointer into each address space, once `guard` has made them.
    pub fat_pointers: Vec<(Space, TypeId)>,
    pub extensions: Vec<String>,
    /// The `-cl-*` flags that the driver is to build it with.
    pub flags: Vec<&'static str>,
    /// Whether part of a group may miss a barrier.
    pub may_diverge: bool,
    /// Whether the driver is told to inline the routine that notes a fault.
    pub inlines_notes: bool,
    /// Whether the compiler must also not know that a hidden value is the same for all work-items.
    pub hides_uniformity: bool,
    /// Whether the text starts with an empty kernel that takes a sampler.
    pub leads_with_sampler: bool,
    /// How many numbers [`Module::unique`] has given out.
    pub numbered: u32,
    /// What the launches of a sanitized text must provide, once `sanitize` has run.
    pub plan: Option<Plan>,
}

/// A helper, an entry point, or a function of the driver's.
#[derive(Clone, Debug)]
pub struct Function {
    pub origin: FunctionId,
    pub name: String,
    pub span: Span,
    pub role: Role,
    pub result: TypeId,
    pub parameters: Vec<VarId>,
    pub attributes: Vec<String>,
    /// Whether a kernel with a safe launch reaches it. `verify` passes over the others.
    pub is_safe: bool,
    /// Whether its floating-point results may depend on what the driver knows.
    pub rounds_freely: bool,
    pub body: Block,
    /// What runs last, however the body ends.
    pub epilogue: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Helper,
    /// An entry point of the kernel at this position of the request.
    Entry(usize),
    /// It has no body, and perhaps another name for the driver's linker.
    External {
        link_name: Option<String>,
    },
}

/// A variable or a parameter.
#[derive(Clone, Debug)]
pub struct Var {
    pub origin: Option<VariableId>,
    /// The source's name if it has an origin, and otherwise what it is for.
    pub name: String,
    pub ty: Qualified,
    /// The least alignment that it must have, whatever its type.
    pub align: u64,
    pub home: Home,
    /// Whether expressions may read it.
    pub is_register: bool,
    pub is_restrict: bool,
}

/// Where a variable is declared, and so how long it lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Program,
    Parameter,
    /// Where its [`StmtKind::Declare`] stands.
    Block,
    /// At the top of its function. It starts as zero, unless it is `__local`.
    Function,
    /// At the top of its function, with no value: it is always assigned before it is read.
    Temporary,
    /// As [`Home::Function`], but in the entry point. `link` hands it on to the helpers.
    Kernel,
}

/// What a work-item knows throughout a kernel. The entry point gives each its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// A zero that the compiler cannot know.
    Zero,
    /// What [`Routine::LateZero`] gives.
    LateZero,
    /// The global size that was asked for, without padding.
    GlobalSize(u8),
    /// The grid's offset, which the driver is not given.
    GlobalOffset(u8),
    /// The note of the work-item's first fault.
    Fault,
    /// The pointer to the launch's fault record.
    Record,
    /// Whether the work-item has given up, after a fault.
    Stopped,
    /// The local memory in which a group votes.
    Votes,
    /// The address of the sanitizer's shadow, as a `ulong`.
    Shadow,
    /// One of the numbers that describe it.
    ShadowWord(u16),
}

impl Var {
    /// Whether it is private memory or a register.
    pub fn is_private(&self) -> bool {
        self.ty.space == Space::Private && self.home != Home::Program
    }
}

impl Module {
    /// Calls `edit` on each function, which is out of the module meanwhile.
    pub fn edit(&mut self, edit: &mut dyn FnMut(&mut Module, FuncId, &mut Function)) {
        let mut functions = std::mem::take(&mut self.functions);
        for (index, function) in functions.iter_mut().enumerate() {
            edit(self, FuncId(index), function);
        }
        self.functions = functions;
    }

    /// Replaces each statement by what `edit` makes of it, inner ones first.
    pub fn rewrite(&mut self, edit: &mut dyn FnMut(&mut Module, Stmt, &mut Block)) {
        self.edit(&mut |module, _, function| {
            rewrite(&mut function.body, &mut |stmt, out| edit(module, stmt, out));
        });
    }

    /// Replaces each expression of each function by what `edit` makes of it, operands first.
    pub fn rewrite_exprs(&mut self, edit: &mut dyn FnMut(&mut Module, Expr) -> Expr) {
        self.edit(&mut |module, _, function| {
            for block in [&mut function.body, &mut function.epilogue] {
                walk_mut(block, &mut |stmt| {
                    stmt.exprs_mut(&mut |expr| expr.rewrite(&mut |expr| edit(module, expr)));
                });
            }
        });
    }

    /// Gives each statement an id of its own, in the order of a walk. Passes rely on that at their
    /// start.
    pub fn number_statements(&mut self) {
        // Zero is left to the statements that a pass adds.
        let mut next = 1;
        for function in &mut self.functions {
            for block in [&mut function.body, &mut function.epilogue] {
                walk_mut(block, &mut |stmt| {
                    stmt.id = StmtId(next);
                    next += 1;
                });
            }
        }
    }

    pub fn fat_pointer(&self, space: Space) -> Option<TypeId> {
        let mut all = self.fat_pointers.iter();
        all.find_map(|&(known, ty)| (known == space).then_some(ty))
    }

    /// The variable for `state`, if any pass has asked for it.
    pub fn find_state(&self, state: State) -> Option<VarId> {
        let mut all = self.state.iter();
        all.find_map(|&(known, var)| (known == state).then_some(var))
    }
}

impl Function {
    pub fn is_entry(&self) -> bool {
        matches!(self.role, Role::Entry(_))
    }

    /// Calls `visit` on each of its statements, outer ones first.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Stmt)) {
        walk(&self.body, visit);
        walk(&self.epilogue, visit);
    }

    /// Calls `visit` on its body and on each list of statements within that.
    pub fn each_block<'a>(&'a self, visit: &mut dyn FnMut(&'a Block)) {
        visit(&self.body);
        walk(&self.body, &mut |stmt| stmt.blocks(visit));
    }

    /// The variables that its statements name, in order.
    pub fn variables(&self) -> Vec<VarId> {
        let mut named = Vec::new();
        self.walk(&mut |stmt| stmt.vars(&mut |var| named.push(var)));
        named.sort_unstable();
        named.dedup();
        named
    }
}

impl Index<VarId> for Module {
    type Output = Var;

    fn index(&self, id: VarId) -> &Var {
        &self.vars[id.0 as usize]
    }
}

impl IndexMut<VarId> for Module {
    fn index_mut(&mut self, id: VarId) -> &mut Var {
        &mut self.vars[id.0 as usize]
    }
}

impl Index<FuncId> for Module {
    type Output = Function;

    fn index(&self, id: FuncId) -> &Function {
        &self.functions[id.0]
    }
}
