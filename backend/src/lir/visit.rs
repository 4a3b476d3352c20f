//! Walks over statements and expressions.

use std::collections::HashSet;

use super::{Block, Expr, ExprKind, Label, Lanes, Place, Root, Stmt, StmtKind, VarId};

/// Defines the functions that visit the direct parts of a node, to read or to change them.
macro_rules! parts {
    ($operands:ident, $exprs:ident, $places:ident, $blocks:ident, $iter:ident $(, $mut:tt)?) => {
        impl Place {
            pub fn $operands<'a>(&'a $($mut)? self, visit: &mut dyn FnMut(&'a $($mut)? Expr)) {
                if let Root::Deref { pointer: value, .. } | Root::Value(value) = &$($mut)? self.root {
                    visit(value);
                }
                if let Lanes::At(index, _) = &$($mut)? self.lanes {
                    visit(index);
                }
            }
        }

        impl Expr {
            pub fn $operands<'a>(&'a $($mut)? self, visit: &mut dyn FnMut(&'a $($mut)? Expr)) {
                use ExprKind::*;
                match &$($mut)? self.kind {
                    Int(_) | Float(_) | Named(_) | Zero | SizeOf(_) => {}
                    Read(place) | Address(place) => place.$operands(visit),
                    Unary(_, _, operand) | Convert(operand) | Freeze(operand) => visit(operand),
                    Binary(_, _, both)
                    | Compare(_, both)
                    | Logical(_, both)
                    | Offset(_, both)
                    | Difference(both) => both.$iter().for_each(visit),
                    Select(all) => all.$iter().for_each(visit),
                    Vector(all) | Builtin(_, all) | Routine(_, all) => all.$iter().for_each(visit),
                    Parts(parts) => parts.$iter().for_each(|(_, part)| visit(part)),
                }
            }
        }

        impl Stmt {
            /// Its own expressions, without those of the statements within it.
            pub fn $exprs<'a>(&'a $($mut)? self, visit: &mut dyn FnMut(&'a $($mut)? Expr)) {
                use StmtKind::*;
                match &$($mut)? self.kind {
                    Declare(_, value) | Return(value) => value.$iter().for_each(visit),
                    Assign(_, value) | If(value, ..) | Switch(value, _) => visit(value),
                    Load(_, place) => place.$operands(visit),
                    Store(place, value) => {
                        place.$operands(visit);
                        visit(value);
                    }
                    Call(call) => call.arguments.$iter().for_each(visit),
                    Loop(repeat) => repeat.test.$iter().for_each(visit),
                    Assembly(assembly) => {
                        let super::Assembly { outputs, inputs, .. } = &$($mut)? **assembly;
                        outputs.$iter().for_each(|(_, place)| place.$operands(visit));
                        inputs.$iter().for_each(|(_, value)| visit(value));
                    }
                    Block(..) | Case(_) | Label(_) | Goto(_) | Break | Continue => {}
                }
            }

            /// The places that it loads or stores.
            pub fn $places<'a>(&'a $($mut)? self, visit: &mut dyn FnMut(&'a $($mut)? Place)) {
                match &$($mut)? self.kind {
                    StmtKind::Load(_, place) | StmtKind::Store(place, _) => visit(place),
                    StmtKind::Assembly(assembly) => {
                        assembly.outputs.$iter().for_each(|(_, place)| visit(place));
                    }
                    _ => {}
                }
            }

            /// The lists of statements directly within it.
            pub fn $blocks<'a>(&'a $($mut)? self, visit: &mut dyn FnMut(&'a $($mut)? Block)) {
                match &$($mut)? self.kind {
                    StmtKind::Block(_, body) | StmtKind::Switch(_, body) => visit(body),
                    StmtKind::If(_, then, otherwise) => {
                        visit(then);
                        visit(otherwise);
                    }
                    StmtKind::Loop(repeat) => {
                        let super::Loop { head, body, step, .. } = &$($mut)? **repeat;
                        [head, body, step].into_iter().for_each(visit);
                    }
                    _ => {}
                }
            }
        }
    };
}

parts!(operands, exprs, places, blocks, iter);
parts!(
    operands_mut,
    exprs_mut,
    places_mut,
    blocks_mut,
    iter_mut,
    mut
);

impl Expr {
    /// Calls `visit` on this and everything in it, operands last.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        self.operands(&mut |operand| operand.walk(visit));
    }

    /// Replaces this and everything in it by what `edit` makes of it, operands first.
    pub fn rewrite(&mut self, edit: &mut dyn FnMut(Expr) -> Expr) {
        self.operands_mut(&mut |operand| operand.rewrite(edit));
        *self = edit(self.take());
    }

    pub fn contains(&self, test: &dyn Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found = found || test(part));
        found
    }

    /// The place that it reads or points to.
    pub fn place(&self) -> Option<&Place> {
        match &self.kind {
            ExprKind::Read(place) | ExprKind::Address(place) => Some(place),
            _ => None,
        }
    }

    /// The variables that it reads or points to.
    pub fn vars(&self, visit: &mut dyn FnMut(VarId)) {
        self.walk(&mut |part| {
            part.place()
                .and_then(Place::variable)
                .into_iter()
                .for_each(&mut *visit)
        });
    }
}

impl Stmt {
    /// Calls `visit` on everything in its own expressions.
    pub fn walk_exprs<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        self.exprs(&mut |expr| expr.walk(visit));
    }

    /// The variables that it names itself.
    pub fn vars(&self, visit: &mut dyn FnMut(VarId)) {
        self.target().into_iter().for_each(&mut *visit);
        self.only_if.iter().copied().for_each(&mut *visit);
        self.places(&mut |place| place.variable().into_iter().for_each(&mut *visit));
        self.exprs(&mut |expr| expr.vars(visit));
    }

    /// Replaces each variable that it names itself.
    pub fn rename(&mut self, rename: &mut dyn FnMut(VarId) -> VarId) {
        let target = match &mut self.kind {
            StmtKind::Declare(var, _) | StmtKind::Assign(var, _) | StmtKind::Load(var, _) => {
                Some(var)
            }
            StmtKind::Call(call) => call.to.as_mut(),
            _ => None,
        };
        for var in target.into_iter().chain(&mut self.only_if) {
            *var = rename(*var);
        }
        self.edit_places(&mut |place| {
            if let Root::Var(var) = &mut place.root {
                *var = rename(*var);
            }
        });
    }

    /// Calls `edit` on each place that it names itself, also in its expressions.
    pub fn edit_places(&mut self, edit: &mut dyn FnMut(&mut Place)) {
        self.exprs_mut(&mut |expr| {
            expr.rewrite(&mut |mut part| {
                if let ExprKind::Read(place) | ExprKind::Address(place) = &mut part.kind {
                    edit(place);
                }
                part
            });
        });
        self.places_mut(&mut |place| edit(place));
    }
}

/// Calls `visit` on the statements and all within them, outer ones first.
pub fn walk<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks(&mut |inner| walk(inner, visit));
    }
}

/// As [`walk`], to change them.
pub fn walk_mut(block: &mut [Stmt], visit: &mut dyn FnMut(&mut Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks_mut(&mut |inner| walk_mut(inner, visit));
    }
}

/// Hands each statement to `edit`, inner ones first, which adds what is to stand in its place.
pub fn rewrite(block: &mut Block, edit: &mut dyn FnMut(Stmt, &mut Block)) {
    let old = std::mem::replace(block, Vec::with_capacity(block.len()));
    for mut stmt in old {
        stmt.blocks_mut(&mut |inner| rewrite(inner, edit));
        edit(stmt, block);
    }
}

/// Whether any statement of `block`, at any depth, passes `test`.
pub fn contains(block: &[Stmt], test: &dyn Fn(&Stmt) -> bool) -> bool {
    block.iter().any(|stmt| {
        let mut found = test(stmt);
        stmt.blocks(&mut |inner| found = found || contains(inner, test));
        found
    })
}

/// Calls `visit` on the `case`s of the `switch` with this body.
pub fn cases<'a>(body: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in body {
        match stmt.kind {
            StmtKind::Case(_) => visit(stmt),
            StmtKind::Switch(..) => {}
            _ => stmt.blocks(&mut |inner| cases(inner, visit)),
        }
    }
}

/// The labels in `body` to which a later `goto` leads.
pub fn backward_targets(body: &[Stmt]) -> HashSet<Label> {
    let (mut passed, mut found) = (HashSet::new(), HashSet::new());
    walk(body, &mut |stmt| match stmt.kind {
        StmtKind::Label(label) => _ = passed.insert(label),
        StmtKind::Goto(label) if passed.contains(&label) => _ = found.insert(label),
        _ => {}
    });
    found
}
