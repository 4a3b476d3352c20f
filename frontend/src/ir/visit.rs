//! Walks over statements and expressions.

use super::{ExprId, ExprKind, Initializer, Loop, Place, Root, Step, Stmt, StmtKind, Unit};

/// What a walk meets.
#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    /// A statement.
    Stmt(&'a Stmt),
    /// An expression.
    Expr(ExprId),
}

impl ExprKind {
    /// The place that this expression reads, writes or points to.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Load(place) | Self::Address(place) | Self::Assign(place, _) => Some(place),
            Self::Update(update) => Some(&update.place),
            _ => None,
        }
    }
}

impl Unit {
    /// Calls `visit` on the statements and everything in them, parents first. Calls are not entered.
    pub fn walk<'a>(&'a self, body: &'a [Stmt], visit: &mut dyn FnMut(Node<'a>)) {
        statements(body, &mut |node| self.walk_node(node, visit));
    }

    /// Calls `visit` on an expression and everything in it.
    pub fn walk_expr<'a>(&'a self, expr: ExprId, visit: &mut dyn FnMut(Node<'a>)) {
        self.walk_node(Node::Expr(expr), visit);
    }

    /// Calls `visit` on everything that a loop repeats.
    pub(crate) fn walk_round<'a>(&'a self, repeat: &'a Loop, visit: &mut dyn FnMut(Node<'a>)) {
        self.walk(&repeat.body, visit);
        for expr in repeat.condition.into_iter().chain(repeat.step) {
            self.walk_expr(expr, visit);
        }
    }

    /// Calls `visit` on everything in an initializer.
    pub fn walk_initializer<'a>(
        &'a self,
        initializer: &'a Initializer,
        visit: &mut dyn FnMut(Node<'a>),
    ) {
        values(initializer, &mut |node| self.walk_node(node, visit));
    }

    fn walk_node<'a>(&'a self, node: Node<'a>, visit: &mut dyn FnMut(Node<'a>)) {
        visit(node);
        self.for_each_child(node, &mut |child| self.walk_node(child, visit));
    }

    /// Calls `visit` on the statements and expressions that lie directly in `node`.
    pub fn for_each_child<'a>(&'a self, node: Node<'a>, visit: &mut dyn FnMut(Node<'a>)) {
        match node {
            Node::Stmt(stmt) => self.parts_of_statement(stmt, visit),
            Node::Expr(expr) => self.operands(expr, visit),
        }
    }

    fn parts_of_statement<'a>(&'a self, stmt: &'a Stmt, visit: &mut dyn FnMut(Node<'a>)) {
        match &stmt.kind {
            StmtKind::Declare(variable) => {
                if let Some(initializer) = &self[*variable].initializer {
                    values(initializer, visit);
                }
            }
            StmtKind::Expr(expr) | StmtKind::Return(Some(expr)) => visit(Node::Expr(*expr)),
            StmtKind::Block(body) => statements(body, visit),
            StmtKind::If(condition, then, otherwise) => {
                visit(Node::Expr(*condition));
                statements(then, visit);
                statements(otherwise, visit);
            }
            StmtKind::Loop(repeat) => {
                statements(&repeat.start, visit);
                exprs(repeat.condition.as_slice(), visit);
                statements(&repeat.body, visit);
                exprs(repeat.step.as_slice(), visit);
            }
            StmtKind::Switch(value, body) => {
                visit(Node::Expr(*value));
                statements(body, visit);
            }
            StmtKind::Assembly(assembly) => {
                for (_, operand) in assembly.outputs.iter().chain(&assembly.inputs) {
                    visit(Node::Expr(*operand));
                }
            }
            StmtKind::Case(_)
            | StmtKind::Label(_)
            | StmtKind::Goto(_)
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Return(None)
            | StmtKind::Pragma(_) => {}
        }
    }

    fn operands<'a>(&'a self, expr: ExprId, visit: &mut dyn FnMut(Node<'a>)) {
        let kind = &self[expr].kind;
        if let Some(place) = kind.place() {
            parts_of_place(place, visit);
        }
        match kind {
            ExprKind::Unary(_, a) | ExprKind::Convert(a) | ExprKind::Assign(_, a) => {
                visit(Node::Expr(*a))
            }
            ExprKind::Update(update) => visit(Node::Expr(update.operand)),
            ExprKind::Binary(_, a, b)
            | ExprKind::Compare(_, a, b)
            | ExprKind::Logical(_, a, b)
            | ExprKind::Offset(_, a, b)
            | ExprKind::Difference(a, b)
            | ExprKind::Comma(a, b) => exprs(&[*a, *b], visit),
            ExprKind::Conditional(condition, a, b) => exprs(&[*condition, *a, *b], visit),
            ExprKind::Vector(operands)
            | ExprKind::Call(_, operands)
            | ExprKind::Builtin(_, operands) => exprs(operands, visit),
            ExprKind::Statements(body, value) => {
                statements(body, visit);
                exprs(value.as_slice(), visit);
            }
            ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Named(_)
            | ExprKind::Null
            | ExprKind::Load(_)
            | ExprKind::Address(_) => {}
        }
    }
}

fn statements<'a>(body: &'a [Stmt], visit: &mut dyn FnMut(Node<'a>)) {
    for stmt in body {
        visit(Node::Stmt(stmt));
    }
}

fn exprs<'a>(exprs: &[ExprId], visit: &mut dyn FnMut(Node<'a>)) {
    for expr in exprs {
        visit(Node::Expr(*expr));
    }
}

fn values<'a>(initializer: &Initializer, visit: &mut dyn FnMut(Node<'a>)) {
    match initializer {
        Initializer::Value(value) => visit(Node::Expr(*value)),
        Initializer::Parts(parts) => {
            for (_, part) in parts {
                values(part, visit);
            }
        }
    }
}

fn parts_of_place<'a>(place: &Place, visit: &mut dyn FnMut(Node<'a>)) {
    match &place.root {
        Root::Deref(value) | Root::Value(value) => visit(Node::Expr(*value)),
        Root::Literal(_, initializer) => values(initializer, visit),
        Root::Variable(_) | Root::String(_) => {}
    }
    for step in &place.path {
        if let Step::Lane(index) = step {
            visit(Node::Expr(*index));
        }
    }
}
