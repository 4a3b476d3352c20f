//! Walks over statements and expressions.

use super::{ExprId, ExprKind, Initializer, Place, Root, Step, Stmt, StmtKind, Unit};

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
        for stmt in body {
            visit(Node::Stmt(stmt));
            match &stmt.kind {
                StmtKind::Declare(variable) => {
                    if let Some(initializer) = &self[*variable].initializer {
                        self.walk_initializer(initializer, visit);
                    }
                }
                StmtKind::Expr(expr) | StmtKind::Return(Some(expr)) => self.walk_expr(*expr, visit),
                StmtKind::Block(body) => self.walk(body, visit),
                StmtKind::If(condition, then, otherwise) => {
                    self.walk_expr(*condition, visit);
                    self.walk(then, visit);
                    self.walk(otherwise, visit);
                }
                StmtKind::Loop(repeat) => {
                    self.walk(&repeat.start, visit);
                    self.walk_exprs(repeat.condition.as_slice(), visit);
                    self.walk(&repeat.body, visit);
                    self.walk_exprs(repeat.step.as_slice(), visit);
                }
                StmtKind::Switch(value, body) => {
                    self.walk_expr(*value, visit);
                    self.walk(body, visit);
                }
                StmtKind::Assembly(assembly) => {
                    for (_, operand) in assembly.outputs.iter().chain(&assembly.inputs) {
                        self.walk_expr(*operand, visit);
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
    }

    /// Calls `visit` on an expression and everything in it.
    pub fn walk_expr<'a>(&'a self, expr: ExprId, visit: &mut dyn FnMut(Node<'a>)) {
        visit(Node::Expr(expr));
        let kind = &self[expr].kind;
        if let Some(place) = kind.place() {
            self.walk_place(place, visit);
        }
        match kind {
            ExprKind::Unary(_, a) | ExprKind::Convert(a) | ExprKind::Assign(_, a) => {
                self.walk_expr(*a, visit)
            }
            ExprKind::Update(update) => self.walk_expr(update.operand, visit),
            ExprKind::Binary(_, a, b)
            | ExprKind::Compare(_, a, b)
            | ExprKind::Logical(_, a, b)
            | ExprKind::Offset(_, a, b)
            | ExprKind::Difference(a, b)
            | ExprKind::Comma(a, b) => self.walk_exprs(&[*a, *b], visit),
            ExprKind::Conditional(condition, a, b) => self.walk_exprs(&[*condition, *a, *b], visit),
            ExprKind::Vector(operands)
            | ExprKind::Call(_, operands)
            | ExprKind::Builtin(_, operands) => {
                self.walk_exprs(operands, visit);
            }
            ExprKind::Statements(body, value) => {
                self.walk(body, visit);
                self.walk_exprs(value.as_slice(), visit);
            }
            ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Named(_)
            | ExprKind::Null
            | ExprKind::Load(_)
            | ExprKind::Address(_) => {}
        }
    }

    /// Calls `visit` on everything in an initializer.
    pub fn walk_initializer<'a>(
        &'a self,
        initializer: &'a Initializer,
        visit: &mut dyn FnMut(Node<'a>),
    ) {
        match initializer {
            Initializer::Value(value) => self.walk_expr(*value, visit),
            Initializer::Parts(parts) => {
                for (_, part) in parts {
                    self.walk_initializer(part, visit);
                }
            }
        }
    }

    fn walk_exprs<'a>(&'a self, exprs: &[ExprId], visit: &mut dyn FnMut(Node<'a>)) {
        for expr in exprs {
            self.walk_expr(*expr, visit);
        }
    }

    fn walk_place<'a>(&'a self, place: &'a Place, visit: &mut dyn FnMut(Node<'a>)) {
        match &place.root {
            Root::Deref(value) | Root::Value(value) => self.walk_expr(*value, visit),
            Root::Literal(_, initializer) => self.walk_initializer(initializer, visit),
            Root::Variable(_) | Root::String(_) => {}
        }
        for step in &place.path {
            if let Step::Lane(index) = step {
                self.walk_expr(*index, visit);
            }
        }
    }
}
