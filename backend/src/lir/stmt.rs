//! Statements.

use clasp_frontend::ir::{Builtin, BuiltinId, Effect, ExprId, Limit};
use clasp_frontend::source::Span;

use super::{Check, Expr, FuncId, Place, Routine, VarId};

pub type Block = Vec<Stmt>;

/// The number of a statement, from [`Module::number_statements`](super::Module::number_statements).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StmtId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub id: StmtId,
    /// The text that it comes from.
    pub span: Option<Span>,
    /// The source's access or call, by which proofs and faults name it.
    pub site: Option<ExprId>,
    /// Whether the memory that it reaches is known to be within bounds.
    pub is_proved: bool,
    /// A load, store or call happens only if all these registers hold. Otherwise it gives zero.
    pub only_if: Vec<VarId>,
    /// Whether a group agrees on its condition, or on the arguments that a call needs it to.
    pub is_uniform: bool,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Starts the life of a variable, perhaps with a value.
    Declare(VarId, Option<Expr>),
    /// Sets a register.
    Assign(VarId, Expr),
    /// Sets a register from memory, or from a lane that an index picks.
    Load(VarId, Place),
    /// Writes memory, or a part of a register.
    Store(Place, Expr),
    Call(Call),
    /// A scope, with the text of the pragmas that govern it.
    Block(Vec<String>, Block),
    If(Expr, Block, Block),
    Loop(Box<Loop>),
    /// A value, and a body with [`StmtKind::Case`] marks at any depth.
    Switch(Expr, Block),
    /// A range of values, or `default`.
    Case(Option<(i128, i128)>),
    Label(Label),
    Goto(Label),
    Break,
    Continue,
    Return(Option<Expr>),
    Assembly(Box<Assembly>),
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The register for the result.
    pub to: Option<VarId>,
    pub callee: Callee,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub enum Callee {
    Function(FuncId),
    /// Its `domain` holds the limits that no pass has seen to yet.
    Builtin(Box<Builtin>),
    Routine(Routine),
    /// Says whether an access is allowed, and notes a fault if not.
    Check(Check),
}

/// Repeats `head`, the test, `body` and `step`. `continue` leads to `step`.
#[derive(Clone, Debug, Default)]
pub struct Loop {
    pub head: Block,
    /// `None` always holds.
    pub test: Option<Expr>,
    pub body: Block,
    pub step: Block,
    /// Whether the first round starts at `body`.
    pub tests_last: bool,
    /// The text of the pragmas that stand before it.
    pub hints: Vec<String>,
    /// Whether no fault can keep it from ending.
    pub survives_faults: bool,
    /// Whether it runs only where the test before a faster copy has failed.
    pub is_slow_path: bool,
}

/// An `asm` statement. Strings are as written, quotes included.
#[derive(Clone, Debug)]
pub struct Assembly {
    pub is_volatile: bool,
    /// Whether it only computes its outputs, which are then temporaries.
    pub keeps_to_registers: bool,
    /// Whether it reads PTX's carry flag.
    pub reads_carry: bool,
    pub template: String,
    pub outputs: Vec<(String, Place)>,
    pub inputs: Vec<(String, Expr)>,
    pub clobbers: Vec<String>,
}

impl From<StmtKind> for Stmt {
    fn from(kind: StmtKind) -> Self {
        Stmt {
            kind,
            id: StmtId::default(),
            span: None,
            site: None,
            is_proved: false,
            only_if: Vec::new(),
            is_uniform: false,
        }
    }
}

impl Stmt {
    pub fn call(to: Option<VarId>, callee: Callee, arguments: Vec<Expr>) -> Self {
        let call = Call {
            to,
            callee,
            arguments,
        };
        StmtKind::Call(call).into()
    }

    /// `if (condition) { then }`.
    pub fn when(condition: Expr, then: impl IntoIterator<Item = Stmt>) -> Self {
        StmtKind::If(condition, then.into_iter().collect(), Vec::new()).into()
    }

    /// This, for the same text as a statement with that span.
    pub fn at(self, span: Option<Span>) -> Self {
        Stmt { span, ..self }
    }

    /// This, as an access that a pass has made and knows to be within bounds.
    pub fn proved(mut self) -> Self {
        self.is_proved = true;
        self
    }

    /// The built-in function that it calls.
    pub fn builtin(&self) -> Option<&Builtin> {
        match &self.kind {
            StmtKind::Call(Call {
                callee: Callee::Builtin(builtin),
                ..
            }) => Some(builtin),
            _ => None,
        }
    }

    /// The function of the module that it calls.
    pub fn function(&self) -> Option<FuncId> {
        match self.kind {
            StmtKind::Call(Call {
                callee: Callee::Function(function),
                ..
            }) => Some(function),
            _ => None,
        }
    }

    /// Whether it is an access, which needs a proof or a check to stay within bounds.
    pub fn is_access(&self) -> bool {
        match (&self.kind, self.builtin()) {
            (StmtKind::Load(_, place) | StmtKind::Store(place, _), _) => place.is_indirect(),
            (_, Some(builtin)) => match builtin.effect {
                // A sampler keeps a read inside the image by itself.
                Effect::ReadImage(_) => !builtin
                    .domain
                    .iter()
                    .any(|limit| matches!(limit, Limit::Sampler(_))),
                Effect::WriteImage(_) => true,
                _ => !builtin.accesses.is_empty(),
            },
            _ => false,
        }
    }

    /// Whether it is a call that a whole group, or a whole sub-group, must make together.
    pub fn is_barrier(&self) -> bool {
        self.builtin().is_some_and(|builtin| match builtin.effect {
            // To start a copy, nobody waits.
            Effect::WorkGroup => builtin.accesses.len() < 2,
            // Some work on whichever work-items call them, so others must not join in.
            Effect::SubGroup => {
                let words = ["non_uniform", "clustered", "elect", "broadcast_first"];
                !words.iter().any(|word| builtin.id.name().contains(word))
            }
            _ => false,
        })
    }

    /// Whether it calls any function of a group or a sub-group, even one at which nobody waits.
    pub fn is_collective(&self) -> bool {
        (self.builtin()).is_some_and(|it| matches!(it.effect, Effect::WorkGroup | Effect::SubGroup))
    }

    pub fn is_check(&self) -> bool {
        matches!(&self.kind, StmtKind::Call(call) if matches!(call.callee, Callee::Check(_)))
    }

    /// Whether it is `if (…) return;`.
    pub fn is_early_exit(&self) -> bool {
        matches!(&self.kind, StmtKind::If(_, then, otherwise)
            if otherwise.is_empty() && matches!(&then[..], [only] if matches!(only.kind, StmtKind::Return(None))))
    }

    /// Whether it only orders the work-item's own accesses.
    pub fn is_fence(&self) -> bool {
        use BuiltinId::{atomic_work_item_fence, mem_fence, read_mem_fence, write_mem_fence};
        let fences = [
            mem_fence,
            read_mem_fence,
            write_mem_fence,
            atomic_work_item_fence,
        ];
        self.builtin().is_some_and(|it| fences.contains(&it.id))
    }

    /// Whether work-items may pass values to each other by means of it.
    pub fn is_communication(&self) -> bool {
        use Effect::{Atomic, Fence, SubGroup, WorkGroup};
        let mut found = (self.builtin())
            .is_some_and(|builtin| matches!(builtin.effect, Atomic | Fence | SubGroup | WorkGroup));
        self.places(&mut |place| found |= place.ty.is_volatile);
        found
    }

    /// The variable that it sets, or stores to a part of.
    pub fn target(&self) -> Option<VarId> {
        match &self.kind {
            StmtKind::Declare(var, _) | StmtKind::Assign(var, _) | StmtKind::Load(var, _) => {
                Some(*var)
            }
            StmtKind::Store(place, _) => place.variable(),
            StmtKind::Call(call) => call.to,
            _ => None,
        }
    }
}
