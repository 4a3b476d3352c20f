//! What the source of a loop says about its rounds.

use crate::analyse::slice::Synchronisation;
use crate::ir::{
    BinaryOp, BuiltinId, Effect, ExprId, ExprKind, Initializer, Loop, Node, Root, Space, StmtKind,
    Unit,
};

/// Whether the loop scales a variable that its condition tests. Only a hint for the prover.
pub fn is_geometric(unit: &Unit, repeat: &Loop) -> bool {
    let Some(condition) = repeat.condition else {
        return false;
    };
    let mut tested = Vec::new();
    unit.walk_expr(condition, &mut |node| {
        if let Node::Expr(expr) = node
            && let Some(Root::Variable(variable)) = unit[expr].kind.place().map(|place| &place.root)
        {
            tested.push(*variable);
        }
    });
    let scales = |op| {
        matches!(
            op,
            BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::ShiftLeft | BinaryOp::ShiftRight
        )
    };
    let mut found = false;
    let mut visit = |node| {
        let Node::Expr(expr) = node else { return };
        let (place, op) = match &unit[expr].kind {
            ExprKind::Update(update) => (&update.place, update.op),
            ExprKind::Assign(place, value) => match unit[unit.without_conversions(*value)].kind {
                ExprKind::Binary(op, ..) => (place, op),
                _ => return,
            },
            _ => return,
        };
        found |= scales(op)
            && matches!(place.root, Root::Variable(variable) if tested.contains(&variable));
    };
    unit.walk_round(repeat, &mut visit);
    found
}

/// A barrier or an atomic operation that each round that goes on surely has. C lets a compiler
/// assume that a loop ends only if it has neither.
pub fn synchronisation(unit: &Unit, repeat: &Loop) -> Option<Synchronisation> {
    let of_call = |expr: ExprId| {
        let ExprKind::Builtin(builtin, arguments) = &unit[expr].kind else {
            return None;
        };
        let to = (arguments.first()).and_then(|first| unit.types.pointee(unit[*first].ty));
        match builtin.id {
            BuiltinId::barrier | BuiltinId::work_group_barrier => Some(Synchronisation::Barrier),
            BuiltinId::atomic_init => None,
            _ => {
                let is_shared = matches!(to?.space, Space::Global | Space::Local);
                (builtin.effect == Effect::Atomic && is_shared)
                    .then_some(Synchronisation::Atomic(expr))
            }
        }
    };
    let surely_in = |expr: ExprId| {
        let (mut found, mut branches) = (None, false);
        unit.walk_expr(expr, &mut |node| match node {
            Node::Expr(part) => {
                found = found.or(of_call(part));
                branches |= matches!(
                    unit[part].kind,
                    ExprKind::Logical(..) | ExprKind::Conditional(..)
                );
            }
            _ => branches = true,
        });
        found.filter(|_| !branches)
    };
    if let Some(found) = repeat.condition.and_then(surely_in) {
        return Some(found);
    }
    for stmt in &repeat.body {
        let first = match &stmt.kind {
            StmtKind::Expr(expr) | StmtKind::If(expr, ..) => Some(*expr),
            StmtKind::Declare(variable) => match unit[*variable].initializer {
                Some(Initializer::Value(value)) => Some(value),
                _ => None,
            },
            _ => None,
        };
        if let Some(found) = first.and_then(surely_in) {
            return Some(found);
        }
        let mut may_skip = false;
        unit.walk(std::slice::from_ref(stmt), &mut |node| {
            may_skip |= matches!(node, Node::Stmt(it) if matches!(it.kind, StmtKind::Continue | StmtKind::Goto(_)));
        });
        if may_skip {
            break;
        }
    }
    None
}
