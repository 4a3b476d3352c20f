//! Which function calls which.

use std::collections::HashSet;

use super::{FuncId, Module, Stmt};

pub struct CallGraph {
    callers: Vec<Vec<FuncId>>,
    callees: Vec<Vec<FuncId>>,
}

impl CallGraph {
    pub fn new(module: &Module) -> Self {
        let mut callers = vec![Vec::new(); module.functions.len()];
        let mut callees = callers.clone();
        for (caller, function) in module.functions.iter().enumerate() {
            function.walk(&mut |stmt| {
                if let Some(callee) = stmt.function() {
                    callers[callee.0].push(FuncId(caller));
                    callees[caller].push(callee);
                }
            });
        }
        CallGraph { callers, callees }
    }

    /// These functions, and all that call them, directly or not.
    pub fn with_callers(&self, functions: impl IntoIterator<Item = FuncId>) -> HashSet<FuncId> {
        closure(functions.into_iter().collect(), &self.callers)
    }

    /// These functions, and all that they call, directly or not.
    pub fn with_callees(&self, functions: impl IntoIterator<Item = FuncId>) -> HashSet<FuncId> {
        closure(functions.into_iter().collect(), &self.callees)
    }

    /// The functions that reach a statement which passes `test`.
    pub fn reaching(&self, module: &Module, test: &dyn Fn(&Stmt) -> bool) -> HashSet<FuncId> {
        let all = (0..module.functions.len()).map(FuncId);
        self.with_callers(all.filter(|&id| super::contains(&module[id].body, test)))
    }
}

fn closure(mut pending: Vec<FuncId>, edges: &[Vec<FuncId>]) -> HashSet<FuncId> {
    let mut found = HashSet::new();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(&edges[id.0]);
        }
    }
    found
}
