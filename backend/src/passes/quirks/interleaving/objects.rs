//! Which accesses may reach the same object, whatever the order of the statements.

use std::collections::HashMap;

use clasp_frontend::ir::{Effect, Space};

use crate::lir::{Expr, Module, Root, Stmt, StmtKind, VarId};

/// A class of variables, with the pointers that may lead to them or be kept in them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object(usize);

/// One statement's use of one object.
#[derive(Clone, Copy)]
pub struct Access {
    pub object: Object,
    pub space: Space,
    pub writes: bool,
}

/// A union-find over the variables, as in Steensgaard's analysis.
pub struct Objects {
    parents: Vec<usize>,
    sizes: Vec<usize>,
}

impl Objects {
    /// If `is_aliased`, the buffers of a launch may overlap.
    pub fn new(module: &Module, is_aliased: bool) -> Self {
        let count = module.vars.len();
        let mut objects = Objects {
            parents: (0..count).collect(),
            sizes: vec![1; count],
        };
        let mut results = HashMap::<usize, Vec<VarId>>::new();
        for (index, function) in module.functions.iter().enumerate() {
            if is_aliased && function.is_entry() {
                let mut buffers = function.parameters.clone();
                buffers.retain(|&var| {
                    (module.types.pointee(module[var].ty.ty))
                        .is_some_and(|to| to.space == Space::Global)
                });
                objects.unite(&buffers);
            }
            function.walk(&mut |stmt| {
                let mut joined = Vec::new();
                match (&stmt.kind, stmt.function()) {
                    (StmtKind::Call(call), Some(id)) => {
                        for (argument, &to) in call.arguments.iter().zip(&module[id].parameters) {
                            objects.unite(&[vec![to], origins(module, argument)].concat());
                        }
                        let result = call.to.filter(|&to| holds_pointer(module, to));
                        results.entry(id.0).or_default().extend(result);
                    }
                    (StmtKind::Return(Some(value)), _) => {
                        (results.entry(index).or_default()).extend(origins(module, value));
                    }
                    _ if moves_pointer(module, stmt) => {
                        joined.extend(stmt.target());
                        stmt.places(&mut |place| joined.extend(place.variable()));
                        stmt.exprs(&mut |expr| joined.extend(origins(module, expr)));
                    }
                    _ => {}
                }
                objects.unite(&joined);
            });
        }
        // The order decides only which variable stands for a class.
        results.values().for_each(|vars| objects.unite(vars));
        objects
    }

    fn unite(&mut self, vars: &[VarId]) {
        for pair in vars.windows(2) {
            let mut both = [self.of(pair[0]).0, self.of(pair[1]).0];
            both.sort_by_key(|&root| self.sizes[root]);
            if let [small, large] = both
                && small != large
            {
                self.parents[small] = large;
                self.sizes[large] += self.sizes[small];
            }
        }
    }

    pub fn of(&self, var: VarId) -> Object {
        let mut at = var.0 as usize;
        while self.parents[at] != at {
            at = self.parents[at];
        }
        Object(at)
    }

    /// The objects that the pointers in `value` may lead to.
    pub fn behind(&self, module: &Module, value: &Expr) -> Vec<Object> {
        let origins = origins(module, value).into_iter();
        origins.map(|var| self.of(var)).collect()
    }

    /// The memory that `stmt` itself loads or stores. An atomic is never part of a vectorised loop.
    pub fn accesses(&self, module: &Module, stmt: &Stmt) -> Vec<Access> {
        let mut found = Vec::new();
        let mut add = |objects: Vec<Object>, space, writes| {
            found.extend(objects.into_iter().map(|object| Access {
                object,
                space,
                writes,
            }));
        };
        let writes = matches!(stmt.kind, StmtKind::Store(..));
        stmt.places(&mut |place| match &place.root {
            &Root::Var(var) if !module[var].is_register => {
                add(vec![self.of(var)], place.ty.space, writes);
            }
            Root::Deref { pointer, .. } => {
                add(self.behind(module, pointer), place.ty.space, writes);
            }
            _ => {}
        });
        if let StmtKind::Call(call) = &stmt.kind
            && let Some(builtin) = stmt.builtin().filter(|it| it.effect == Effect::Pure)
        {
            for access in &builtin.accesses {
                let pointer = &call.arguments[access.pointer];
                if let Some(to) = module.types.pointee(pointer.ty) {
                    add(self.behind(module, pointer), to.space, access.writes);
                }
            }
        }
        found
    }
}

fn holds_pointer(module: &Module, var: VarId) -> bool {
    module.types.holds_pointer(module[var].ty.ty)
}

/// Whether what `stmt` sets or stores holds a pointer.
fn moves_pointer(module: &Module, stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Store(_, value) => module.types.holds_pointer(value.ty),
        _ => stmt.target().is_some_and(|var| holds_pointer(module, var)),
    }
}

/// The variables from which the pointers in `value` come.
fn origins(module: &Module, value: &Expr) -> Vec<VarId> {
    let mut found = Vec::new();
    if module.types.holds_pointer(value.ty) {
        value.vars(&mut |var| found.push(var));
        found.retain(|&var| !module[var].is_register || holds_pointer(module, var));
    }
    found
}
