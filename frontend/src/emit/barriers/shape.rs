//! Questions about the shape of control flow.

use std::slice;

use crate::ir::{
    BinaryOp, ExprId, ExprKind, FunctionId, Initializer, Loop, Node, Root, Stmt, StmtKind, Type,
    Unit, VariableId,
};

/// Whether `body` has no branches but those of counted loops.
pub fn is_straight(unit: &Unit, body: &[Stmt]) -> bool {
    !contains(unit, body, |node| match node {
        Node::Stmt(stmt) => match &stmt.kind {
            StmtKind::Loop(repeat) => !is_counted(unit, repeat),
            StmtKind::Declare(_) | StmtKind::Expr(_) | StmtKind::Block(_) => false,
            StmtKind::Pragma(_) => false,
            _ => true,
        },
        Node::Expr(expr) => is_choice(unit, node) || matches!(unit[expr].kind, ExprKind::Call(..)),
    })
}

/// Whether the head of a loop alone, and with constants alone, sets the number of its rounds.
pub fn is_counted(unit: &Unit, repeat: &Loop) -> bool {
    let ([start], Some(condition), Some(step)) = (&repeat.start[..], repeat.condition, repeat.step)
    else {
        return false;
    };
    let (counter, first) = match start.kind {
        StmtKind::Declare(counter) => match unit[counter].initializer {
            Some(Initializer::Value(first)) => (counter, first),
            _ => return false,
        },
        _ => return false,
    };
    let changes_counter = |node: Node<'_>| {
        matches!(node, Node::Expr(expr)
            if names(unit, expr, counter) && !matches!(unit[expr].kind, ExprKind::Load(_)))
    };
    let needs_more = |node: Node<'_>| match node {
        Node::Expr(expr) => !names(unit, expr, counter) && !is_constant_operation(unit, expr),
        Node::Stmt(_) => true,
    };
    is_constant(unit, first)
        && !expr_contains(unit, condition, needs_more)
        && !expr_contains(unit, step, needs_more)
        && !contains(unit, &repeat.body, changes_counter)
}

fn names(unit: &Unit, expr: ExprId, variable: VariableId) -> bool {
    let root = unit[expr].kind.place().map(|place| &place.root);
    matches!(root, Some(&Root::Variable(named)) if named == variable)
}

/// Whether `expr` has one value, and no effects.
pub fn is_constant(unit: &Unit, expr: ExprId) -> bool {
    !expr_contains(
        unit,
        expr,
        |node| !matches!(node, Node::Expr(part) if is_constant_operation(unit, part)),
    )
}

fn is_constant_operation(unit: &Unit, expr: ExprId) -> bool {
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

pub fn is_far_jump(node: Node<'_>) -> bool {
    use StmtKind::{Goto, Label, Return};
    matches!(statement(node), Some(Return(_) | Goto(_) | Label(_)))
}

/// The `break`s and `continue`s that lead out of `body`.
pub fn exits<'a>(unit: &'a Unit, body: &'a [Stmt]) -> Vec<&'a Stmt> {
    let mut breaks = outside(unit, body, |node| is_loop(node) || is_switch(node));
    breaks.retain(|stmt| matches!(stmt.kind, StmtKind::Break));
    let mut continues = outside(unit, body, is_loop);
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
    hides: impl Fn(Node<'a>) -> bool,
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

pub fn body_of(unit: &Unit, function: FunctionId) -> &[Stmt] {
    unit[function].body.as_deref().unwrap_or_default()
}

pub fn contains(unit: &Unit, body: &[Stmt], test: impl Fn(Node<'_>) -> bool) -> bool {
    let mut found = false;
    unit.walk(body, &mut |node| found = found || test(node));
    found
}

pub fn expr_contains(unit: &Unit, expr: ExprId, test: impl Fn(Node<'_>) -> bool) -> bool {
    let mut found = false;
    unit.walk_expr(expr, &mut |node| found = found || test(node));
    found
}
