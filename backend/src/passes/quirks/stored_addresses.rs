//! Keeps PoCL from taking a private variable to be the same in all work-items.
//!
//! It judges a variable by the stores that name it, and overlooks those through an address that is
//! kept in memory. It keeps a pointer there too if that has several sources. One value of such a
//! variable then serves the whole group after a barrier. An address that is cast to an integer makes
//! PoCL give up. Only the variables at risk get such a cast, since it keeps them out of registers.

use std::collections::{HashMap, HashSet};

use clasp_frontend::ir::Type;

use crate::lir::{
    CallGraph, Expr, ExprKind, Function, Home, Module, Stmt, StmtKind, VarId, rewrite,
};
use crate::passes::share::{escape, near_barriers};

pub fn run(module: &mut Module) {
    let affected = near_barriers(module, &CallGraph::new(module));
    let mut pointers = Pointers {
        module,
        sources: HashMap::new(),
        stored: Vec::new(),
    };
    affected.iter().for_each(|&id| pointers.note(&module[id]));
    let stored = pointers.stored_variables();
    if stored.is_empty() {
        return;
    }
    module.edit(&mut |module, _, function| {
        rewrite(&mut function.body, &mut |stmt, out| {
            let cast = match stmt.kind {
                StmtKind::Declare(var, _) if stored.contains(&var) => {
                    Some(escape(module, var).at(stmt.span))
                }
                _ => None,
            };
            out.push(stmt);
            out.extend(cast);
        });
        let mut undeclared = function.variables();
        undeclared.retain(|&var| stored.contains(&var) && module[var].home != Home::Block);
        let casts = (undeclared.into_iter()).map(|var| escape(module, var));
        function.body.splice(..0, casts);
    });
}

/// Where the addresses of private variables go.
struct Pointers<'a> {
    module: &'a Module,
    /// For each register that is set once, the variables and registers that it is made from.
    sources: HashMap<VarId, Vec<VarId>>,
    /// The variables whose address, and the registers whose value, may be kept in memory.
    stored: Vec<VarId>,
}

impl Pointers<'_> {
    fn note(&mut self, function: &Function) {
        let module = self.module;
        let mut settings = HashMap::<VarId, usize>::new();
        function.walk(&mut |stmt| {
            if let Some(var) = stmt.target() {
                let starts_set = !matches!(module[var].home, Home::Block | Home::Temporary);
                *settings.entry(var).or_insert(starts_set.into()) += 1;
            }
        });
        for (&var, &count) in &settings {
            if count > 1 && module[var].is_register {
                self.stored.push(var);
            }
        }
        function.walk(&mut |stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        let module = self.module;
        stmt.walk_exprs(&mut |expr| {
            if let ExprKind::Freeze(_) | ExprKind::Select(_) = expr.kind {
                self.pass(expr, None);
            }
        });
        match (&stmt.kind, stmt.function()) {
            (StmtKind::Call(call), Some(id)) => {
                let is_inlined = module[id].attributes.iter().any(|it| it == "always_inline");
                for (argument, &to) in call.arguments.iter().zip(&module[id].parameters) {
                    // A call passes a struct in memory.
                    let is_record = matches!(module.types[argument.ty], Type::Record(_));
                    self.pass(argument, (is_inlined || !is_record).then_some(to));
                }
            }
            (StmtKind::Call(call), None) => {
                for argument in call.arguments.iter().filter(|_| call.to.is_some()) {
                    self.pass(argument, call.to);
                }
            }
            (
                StmtKind::Declare(_, Some(value))
                | StmtKind::Assign(_, value)
                | StmtKind::Store(_, value)
                | StmtKind::Return(Some(value)),
                _,
            ) => self.pass(value, stmt.target()),
            _ => {}
        }
    }

    /// Notes that `value` goes to a variable, or else to some memory.
    fn pass(&mut self, value: &Expr, to: Option<VarId>) {
        let module = self.module;
        let holds_pointer = |ty| module.types.holds_private_pointer(ty);
        if !holds_pointer(value.ty) || to.is_some_and(|to| !holds_pointer(module[to].ty.ty)) {
            return;
        }
        let list = match to.filter(|&to| module[to].is_register) {
            Some(register) => self.sources.entry(register).or_default(),
            None => &mut self.stored,
        };
        value.vars(&mut |var| list.push(var));
    }

    fn stored_variables(mut self) -> HashSet<VarId> {
        let mut found = HashSet::new();
        while let Some(var) = self.stored.pop() {
            found.insert(var);
            self.stored
                .extend(self.sources.remove(&var).unwrap_or_default());
        }
        found.retain(|&var| self.module[var].is_private() && !self.module[var].is_register);
        found
    }
}
