//! Hides the private addresses that differ between work-items.
//!
//! A driver that runs work-items in vectors interleaves their private arrays. It goes wrong where its
//! optimiser has made an address a choice between two, as it does for `a[x > 0]`. It leaves an array
//! alone whose address goes through an integer. Such an array could not live in registers anyway.

use clasp_frontend::ir::{Effect, Query};

use crate::lir::{Expr, ExprKind, Flow, Module, Node, Root, StmtKind};
use crate::passes::alias::may_be_private;

pub fn run(module: &mut Module) {
    let mut sources = vec![Node::Marked];
    for function in &module.functions {
        function.walk(&mut |stmt| {
            if matches!(stmt.kind, StmtKind::Load(..)) || stmt.builtin().is_some() {
                sources.extend(stmt.target().map(|var| module.node(var)));
            }
        });
    }
    let varying = Flow::with_marks(module, &is_id).downstream(sources);
    module.rewrite(&mut |module, mut stmt, out| {
        stmt.places_mut(&mut |place| {
            if let Root::Deref { pointer, .. } = &mut place.root
                && may_be_private(place.ty)
                && (pointer.contains(&is_id) || module.reads_any(pointer, &varying))
            {
                let ty = pointer.ty;
                *pointer = super::as_unknown_integer(module, pointer.take()).convert(ty);
            }
        });
        out.push(stmt);
    });
}

fn is_id(expr: &Expr) -> bool {
    use Query::{GlobalId, GlobalLinearId, LocalId, LocalLinearId, SubGroup};
    matches!(&expr.kind, ExprKind::Builtin(builtin, _) if matches!(
        builtin.effect,
        Effect::Query(GlobalId | GlobalLinearId | LocalId | LocalLinearId | SubGroup)
    ))
}
