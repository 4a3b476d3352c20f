//! Hides from the compiler the values that may be poison.
//!
//! A compiler takes a branch on poison, or an address made of it, for unreachable, and deletes the
//! tests on the way there. It can do so only where it sees the poison.

mod folding;
mod padding;

use std::collections::HashSet;

use clasp_frontend::ir::{BuiltinId, Limit, Ordered};

use crate::Job;
use crate::lir::{Callee, Expr, ExprKind, Module, Node, Stmt, StmtKind, contains};

pub fn run(module: &mut Module, job: &Job<'_>) {
    padding::run(module);
    results(module);
    if job.quirks.folds_floats_to_poison {
        folding::run(module, job.quirks.calls_math_library);
    }
}

/// Whether a call that breaks `limit` may give poison, and does no other harm.
fn may_poison(limit: Limit) -> bool {
    use Limit::{BitField, ClusterSize, NonZero, Order, Peer, Scope};
    matches!(
        limit,
        BitField(..) | ClusterSize(_) | NonZero(_) | Order(..) | Peer(..) | Scope(_)
    )
}

/// Whether the arguments plainly keep to `limit`.
fn is_kept(limit: Limit, arguments: &[Expr]) -> bool {
    match limit {
        Limit::Scope(at) => arguments[at].name_after("memory_scope_").is_some(),
        Limit::Order(at, access) => matches!(
            (
                arguments[at]
                    .name_after("memory_order_")
                    .unwrap_or_default(),
                access
            ),
            ("relaxed" | "seq_cst", _)
                | ("acquire", Ordered::Load)
                | ("release", Ordered::Store)
                | ("acquire" | "release" | "acq_rel", Ordered::Update)
        ),
        _ => false,
    }
}

/// Freezes the results of built-in functions whose arguments may lie outside their domain.
fn results(module: &mut Module) {
    let is_open = |stmt: &Stmt| {
        stmt.builtin()
            .is_some_and(|builtin| builtin.domain.iter().any(|&limit| may_poison(limit)))
    };
    let decisive = match module
        .functions
        .iter()
        .any(|function| contains(&function.body, &is_open))
    {
        true => module.decisive(),
        false => HashSet::new(),
    };
    module.rewrite(&mut |module, mut stmt, out| {
        let mut frozen = None;
        if let StmtKind::Call(call) = &mut stmt.kind
            && let Callee::Builtin(builtin) = &mut call.callee
        {
            let open = builtin.domain.extract_if(.., |limit| may_poison(*limit));
            let is_open = open
                .filter(|&limit| !is_kept(limit, &call.arguments))
                .count()
                > 0;
            frozen = call
                .to
                .filter(|&to| is_open && decisive.contains(&Node::Register(to)));
        }
        let span = stmt.span;
        out.push(stmt);
        out.extend(
            frozen.map(|to| Stmt::from(StmtKind::Assign(to, module.read(to).frozen())).at(span)),
        );
    });
    module.rewrite_exprs(&mut |module, mut expr| {
        let ExprKind::Builtin(builtin, arguments) = &mut expr.kind else {
            return expr;
        };
        // The unknown zero is made of this, so a test of it must teach the compiler nothing.
        if builtin.id == BuiltinId::get_work_dim {
            return expr.frozen();
        }
        let bits = module
            .types
            .lanes(expr.ty)
            .map_or(0, |(scalar, _)| 8 * scalar.size());
        let fits = |limit: Limit| match limit {
            Limit::BitField(offset, count) => {
                (arguments[offset].literal().zip(arguments[count].literal()))
                    .is_some_and(|(offset, count)| offset + count <= bits.into())
            }
            _ => false,
        };
        let open: Vec<_> = builtin
            .domain
            .extract_if(.., |limit| may_poison(*limit))
            .collect();
        match open.into_iter().all(fits) {
            true => expr,
            false => expr.frozen(),
        }
    });
}
