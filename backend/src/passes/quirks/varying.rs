//! The values that a driver which runs work-items in vectors may keep a lane of for each.
//!
//! The front end's uniformity is about the source and a launch. This also covers what the passes have
//! added, and counts each load as varying, as a compiler must.

use std::collections::HashSet;

use clasp_frontend::ir::{Effect, Query};

use crate::lir::{Expr, ExprKind, Flow, Module, Node, Stmt, StmtKind};

pub struct Varying(HashSet<Node>);

impl Varying {
    /// The statements of `module` must be numbered.
    pub fn new(module: &Module) -> Self {
        let mut sources = vec![Node::Marked];
        for function in &module.functions {
            function.walk(&mut |stmt| {
                if matches!(stmt.kind, StmtKind::Load(..)) || stmt.builtin().is_some() {
                    sources.extend(stmt.target().map(|var| module.node(var)));
                }
            });
        }
        Varying(Flow::with_marks(module, &is_id).downstream(sources))
    }

    pub fn has(&self, module: &Module, expr: &Expr) -> bool {
        expr.contains(&is_id) || module.reads_any(expr, &self.0)
    }

    /// Whether work-items may take different ways at `stmt` itself.
    pub fn parts_at(&self, stmt: &Stmt) -> bool {
        !stmt.only_if.is_empty() || self.0.contains(&Node::Choice(stmt.id))
    }
}

fn is_id(expr: &Expr) -> bool {
    use Query::{GlobalId, GlobalLinearId, LocalId, LocalLinearId, SubGroup};
    matches!(&expr.kind, ExprKind::Builtin(builtin, _) if matches!(
        builtin.effect,
        Effect::Query(GlobalId | GlobalLinearId | LocalId | LocalLinearId | SubGroup)
    ))
}
