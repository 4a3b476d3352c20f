//! Which variables can be reached before their declaration has run, or after their scope has ended.

use std::collections::HashSet;

use crate::ir::{
    ExprId, ExprKind, FunctionId, Node, Root, Space, Stmt, StmtKind, Type, TypeId, Types, Unit,
    VariableId,
};

/// The variables that may be read before their declaration has given them a value.
pub(super) fn skippable(unit: &Unit, body: &[Stmt]) -> HashSet<VariableId> {
    let mut skippable = HashSet::new();
    // A variable is in scope in its own initializer.
    unit.walk(body, &mut |node| {
        if let Some(id) = declared(node)
            && let Some(initializer) = &unit[id].initializer
        {
            unit.walk_initializer(initializer, &mut |node| {
                if matches!(node, Node::Expr(expr) if named(unit, expr) == Some(id)) {
                    skippable.insert(id);
                }
            });
        }
    });
    // The walk is in source order, so only what is declared before a jump's target can be skipped.
    let mut earlier = Vec::new();
    let mut in_switch = HashSet::new();
    unit.walk(body, &mut |node| {
        earlier.extend(declared(node));
        let Node::Stmt(stmt) = node else { return };
        match &stmt.kind {
            StmtKind::Label(_) => skippable.extend(earlier.drain(..)),
            StmtKind::Switch(_, cases) => {
                let mut earlier = Vec::new();
                unit.walk(cases, &mut |node| match node {
                    Node::Stmt(Stmt {
                        kind: StmtKind::Case(_),
                        ..
                    }) => in_switch.extend(earlier.drain(..)),
                    _ => earlier.extend(declared(node)),
                });
            }
            _ => {}
        }
    });
    skippable.extend(in_switch);
    skippable
}

fn declared(node: Node<'_>) -> Option<VariableId> {
    match node {
        Node::Stmt(Stmt {
            kind: StmtKind::Declare(id),
            ..
        }) => Some(*id),
        _ => None,
    }
}

/// The variable that `expr` reads, writes or points to.
pub(super) fn named(unit: &Unit, expr: ExprId) -> Option<VariableId> {
    match unit[expr].kind.place()?.root {
        Root::Variable(id) => Some(id),
        _ => None,
    }
}

/// How far pointers to a function's variables may travel.
pub(super) struct Escapes {
    pub pointed_to: HashSet<VariableId>,
    pub from_block: bool,
    pub from_function: bool,
}

impl Escapes {
    pub fn new(unit: &Unit, id: FunctionId) -> Self {
        let (types, function) = (&unit.types, &unit[id]);
        let mut parameters = function.parameters.iter();
        let mut escapes = Escapes {
            pointed_to: HashSet::new(),
            from_block: false,
            from_function: holds_private_pointer(types, function.result)
                || parameters.any(|&parameter| can_store_pointer(types, unit[parameter].ty.ty)),
        };
        unit.walk(function.statements(), &mut |node| {
            let Node::Expr(expr) = node else { return };
            match &unit[expr].kind {
                ExprKind::Address(_) => escapes.pointed_to.extend(named(unit, expr)),
                ExprKind::Assign(..) | ExprKind::Statements(..) => {
                    escapes.from_block |= holds_private_pointer(types, unit[expr].ty);
                }
                ExprKind::Call(_, arguments) => {
                    let mut arguments = arguments.iter();
                    escapes.from_block |= arguments.any(|&a| can_store_pointer(types, unit[a].ty));
                }
                _ => {}
            }
        });
        escapes
    }
}

fn holds_private_pointer(types: &Types, ty: TypeId) -> bool {
    types.contains(
        ty,
        |ty| matches!(ty, Type::Pointer(to) if matches!(to.space, Space::Private | Space::Generic)),
    )
}

/// Whether a value of `ty` leads to memory in which a private pointer can be left.
fn can_store_pointer(types: &Types, ty: TypeId) -> bool {
    types.contains(
        ty,
        |ty| matches!(ty, Type::Pointer(to) if holds_private_pointer(types, to.ty)),
    )
}
