//! Questions about the shape of control flow.

use std::collections::HashSet;
use std::slice;

use crate::emit::lifetime::named;
use crate::ir::{
    BinaryOp, ExprId, ExprKind, Initializer, Loop, Node, Stmt, StmtKind, Type, Unit, VariableId,
};

/// Whether `body` has no branches but those of counted loops.
pub fn is_straight(unit: &Unit, body: &[Stmt]) -> bool {
    !contains(unit, body, &|node| match node {
        Node::Stmt(stmt) => match &stmt.kind {
            StmtKind::Loop(repeat) => {
                counter(unit, repeat, &|part| is_constant_operation(unit, part)).is_none()
            }
            StmtKind::Declare(_) | StmtKind::Expr(_) | StmtKind::Block(_) => false,
            StmtKind::Pragma(_) => false,
            _ => true,
        },
        Node::Expr(expr) => is_choice(unit, node) || matches!(unit[expr].kind, ExprKind::Call(..)),
    })
}

/// The counter of a loop whose head alone sets its rounds, with operations that are all `known`.
pub fn counter(unit: &Unit, repeat: &Loop, known: &dyn Fn(ExprId) -> bool) -> Option<VariableId> {
    let [
        Stmt {
            kind: StmtKind::Declare(counter),
            ..
        },
    ] = repeat.start[..]
    else {
        return None;
    };
    let Some(Initializer::Value(first)) = unit[counter].initializer else {
        return None;
    };
    let counts = |expr| {
        is_made_of(unit, expr, &|part| {
            known(part) || named(unit, part) == Some(counter)
        })
    };
    let is_counted = is_made_of(unit, first, known)
        && counts(repeat.condition?)
        && counts(repeat.step?)
        && !changed(unit, &repeat.body).contains(&counter);
    is_counted.then_some(counter)
}

/// The variables that `body` assigns or points to.
pub fn changed(unit: &Unit, body: &[Stmt]) -> HashSet<VariableId> {
    let mut changed = HashSet::new();
    unit.walk(body, &mut |node| match node {
        Node::Expr(expr) if !matches!(unit[expr].kind, ExprKind::Load(_)) => {
            changed.extend(named(unit, expr));
        }
        _ => {}
    });
    changed
}

/// Whether every operation in `expr` is `known`.
pub fn is_made_of(unit: &Unit, expr: ExprId, known: &dyn Fn(ExprId) -> bool) -> bool {
    !expr_contains(
        unit,
        expr,
        &|node| !matches!(node, Node::Expr(part) if known(part)),
    )
}

/// Whether `expr` has one value, and no effects.
pub fn is_constant(unit: &Unit, expr: ExprId) -> bool {
    is_made_of(unit, expr, &|part| is_constant_operation(unit, part))
}

pub fn is_constant_operation(unit: &Unit, expr: ExprId) -> bool {
    match unit[expr].kind {
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => {
            unit.literal(divisor).is_some_and(|divisor| divisor > 0)
        }
        ExprKind::Int(_) | ExprKind::Named(_) | ExprKind::Convert(_) => true,
        ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Compare(..) => true,
        _ => false,
    }
}

/// Whether `node` evaluates an operand only under a condition. With vectors, none does.
pub fn is_choice(unit: &Unit, node: Node<'_>) -> bool {
    let Node::Expr(expr) = node else { return false };
    matches!(unit[expr].kind, ExprKind::Conditional(first, ..) | ExprKind::Logical(_, first, _)
        if !matches!(unit.type_of(first), Type::Vector(..)))
}

/// The condition of `if (condition) return;`.
pub fn early_exit(stmt: &Stmt) -> Option<ExprId> {
    let StmtKind::If(condition, then, otherwise) = &stmt.kind else {
        return None;
    };
    let returns = matches!(&then[..], [only] if matches!(only.kind, StmtKind::Return(None)));
    (returns && otherwise.is_empty()).then_some(*condition)
}

pub fn is_far_jump(node: Node<'_>) -> bool {
    use StmtKind::{Goto, Label, Return};
    matches!(statement(node), Some(Return(_) | Goto(_) | Label(_)))
}

/// The `break`s and `continue`s that lead out of `body`.
pub fn exits<'a>(unit: &'a Unit, body: &'a [Stmt]) -> Vec<&'a Stmt> {
    let mut breaks = outside(unit, body, &|node| is_loop(node) || is_switch(node));
    breaks.retain(|stmt| matches!(stmt.kind, StmtKind::Break));
    let mut continues = outside(unit, body, &is_loop);
    continues.retain(|stmt| matches!(stmt.kind, StmtKind::Continue));
    [breaks, continues].concat()
}

pub fn is_loop(node: Node<'_>) -> bool {
    matches!(statement(node), Some(StmtKind::Loop(_)))
}

pub fn is_switch(node: Node<'_>) -> bool {
    matches!(statement(node), Some(StmtKind::Switch(..)))
}

/// The statements of `body`, at any depth, that are not within a node that `hides` them.
pub fn outside<'a>(
    unit: &'a Unit,
    body: &'a [Stmt],
    hides: &dyn Fn(Node<'a>) -> bool,
) -> Vec<&'a Stmt> {
    // A walk meets all that a node holds right after the node.
    let (mut found, mut hidden) = (Vec::new(), 0);
    unit.walk(body, &mut |node| {
        if hidden == 0 && hides(node) {
            match node {
                Node::Stmt(stmt) => unit.walk(slice::from_ref(stmt), &mut |_| hidden += 1),
                Node::Expr(expr) => unit.walk_expr(expr, &mut |_| hidden += 1),
            }
        }
        match node {
            _ if hidden > 0 => hidden -= 1,
            Node::Stmt(stmt) => found.push(stmt),
            Node::Expr(_) => {}
        }
    });
    found
}

pub fn statement(node: Node<'_>) -> Option<&StmtKind> {
    match node {
        Node::Stmt(stmt) => Some(&stmt.kind),
        Node::Expr(_) => None,
    }
}

pub fn contains(unit: &Unit, body: &[Stmt], test: &dyn Fn(Node<'_>) -> bool) -> bool {
    let mut found = false;
    unit.walk(body, &mut |node| found = found || test(node));
    found
}

pub fn expr_contains(unit: &Unit, expr: ExprId, test: &dyn Fn(Node<'_>) -> bool) -> bool {
    let mut found = false;
    unit.walk_expr(expr, &mut |node| found = found || test(node));
    found
}
