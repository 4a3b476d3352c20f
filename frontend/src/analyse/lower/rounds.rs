//! What the source of a loop says about its rounds.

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
    unit.walk(&repeat.body, &mut visit);
    for expr in [condition].into_iter().chain(repeat.step) {
        unit.walk_expr(expr, &mut visit);
    }
    found
}

/// Whether each round that goes on surely has a barrier or an atomic operation. C lets a compiler
/// assume that a loop ends only if it has neither.
pub fn synchronises(unit: &Unit, repeat: &Loop) -> bool {
    let is_synchronisation = |expr: ExprId| {
        let ExprKind::Builtin(builtin, arguments) = &unit[expr].kind else {
            return false;
        };
        let to = (arguments.first()).and_then(|first| unit.types.pointee(unit[*first].ty));
        match builtin.id {
            BuiltinId::barrier | BuiltinId::work_group_barrier => true,
            BuiltinId::atomic_init => false,
            _ => {
                builtin.effect == Effect::Atomic
                    && to.is_some_and(|to| matches!(to.space, Space::Global | Space::Local))
            }
        }
    };
    let surely_has = |expr: ExprId| {
        let (mut has, mut branches) = (false, false);
        unit.walk_expr(expr, &mut |node| match node {
            Node::Expr(part) => {
                has |= is_synchronisation(part);
                branches |= matches!(
                    unit[part].kind,
                    ExprKind::Logical(..) | ExprKind::Conditional(..)
                );
            }
            _ => branches = true,
        });
        has && !branches
    };
    if repeat.condition.is_some_and(surely_has) {
        return true;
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
        if first.is_some_and(surely_has) {
            return true;
        }
        let mut may_skip = false;
        unit.walk(std::slice::from_ref(stmt), &mut |node| {
            may_skip |= matches!(node, Node::Stmt(it) if matches!(it.kind, StmtKind::Continue | StmtKind::Goto(_)));
        });
        if may_skip {
            break;
        }
    }
    false
}
