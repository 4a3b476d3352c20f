//! Which values an optimiser may fail to make into constants.

use std::collections::HashSet;

use clasp_frontend::ir::Effect;

use crate::lir::{Expr, ExprKind, Flow, FuncId, Home, Module, Node, Stmt, StmtKind, contains};

/// The registers that may be no constants once helpers are inlined and counted loops unrolled.
pub struct Unknown(HashSet<Node>);

impl Unknown {
    /// The statements of `module` must be numbered.
    pub fn new(module: &Module) -> Self {
        Unknown(search(module))
    }

    pub fn has(&self, module: &Module, expr: &Expr) -> bool {
        expr.contains(&is_query) || module.reads_any(expr, &self.0)
    }
}

fn is_query(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Builtin(it, _) if matches!(it.effect, Effect::Query(_)))
}

fn search(module: &Module) -> HashSet<Node> {
    let (mut sources, mut counters) = (Vec::new(), Vec::new());
    for (index, function) in module.functions.iter().enumerate() {
        let parameters = function.parameters.iter().filter(|_| function.is_entry());
        sources.extend(parameters.map(|&var| module.node(var)));
        // A counter gets its first value just before its loop, and changes in the loop's step.
        let (mut counting, mut returns) = (HashSet::new(), 0);
        function.each_block(&mut |block| {
            for (at, stmt) in block.iter().enumerate() {
                let StmtKind::Loop(repeat) = &stmt.kind else {
                    continue;
                };
                let stepped = Vec::from_iter(repeat.step.iter().filter_map(Stmt::target));
                let starts = block[..at].iter().rev();
                let starts =
                    starts.take_while(|it| it.target().is_some_and(|var| stepped.contains(&var)));
                counting.extend(starts.chain(&repeat.step).map(|it| it.id));
                let leaves = |it: &Stmt| {
                    matches!(
                        it.kind,
                        StmtKind::Break | StmtKind::Goto(_) | StmtKind::Label(_)
                    )
                };
                let test = repeat
                    .test
                    .clone()
                    .filter(|_| !contains(&repeat.body, &leaves));
                counters.push((test, stepped));
            }
        });
        let mut set = HashSet::new();
        function.walk(&mut |stmt| {
            returns += usize::from(matches!(stmt.kind, StmtKind::Return(_)));
            let Some(var) = stmt.target() else {
                return;
            };
            let mut asks = false;
            stmt.walk_exprs(&mut |expr| asks |= is_query(expr));
            let is_chosen = match stmt.kind {
                StmtKind::Load(..) => !module.types.holds_pointer(module[var].ty.ty),
                StmtKind::Declare(..) => false,
                _ if counting.contains(&stmt.id) => false,
                _ => module[var].home != Home::Temporary || !set.insert(var),
            };
            sources
                .extend((asks || is_chosen || stmt.builtin().is_some()).then(|| module.node(var)));
        });
        sources.extend((returns > 1).then_some(Node::Result(FuncId(index))));
    }
    let flow = Flow::of_data(module);
    loop {
        let unknown = flow.downstream(sources.iter().copied());
        let count = counters.len();
        counters.retain(|(test, stepped)| {
            let is_counted = test
                .as_ref()
                .is_some_and(|test| !test.contains(&is_query) && !module.reads_any(test, &unknown));
            sources.extend(
                stepped
                    .iter()
                    .filter(|_| !is_counted)
                    .map(|&var| module.node(var)),
            );
            is_counted
        });
        if counters.len() == count {
            return unknown;
        }
    }
}
