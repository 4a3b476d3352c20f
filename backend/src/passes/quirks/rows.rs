//! Gives private arrays of arrays one dimension, so that no index ever leaves its row.

use std::collections::HashSet;

use clasp_frontend::ir::{BinaryOp, Qualified, Space, Type, TypeId, Types};

use crate::lir::{Expr, ExprKind, Home, Module, Root, StmtKind, VarId};

pub fn run(module: &mut Module) {
    // A cast alone would do, but would keep the driver from putting the array in registers.
    let mut flattened = HashSet::new();
    for id in (0..module.vars.len() as u32).map(VarId) {
        let (var, types) = (&module[id], &module.types);
        let has_rows = matches!(types[var.ty.ty], Type::Array(row, _) if is_array(types, row));
        if has_rows && var.is_private() && var.home == Home::Block {
            let flat = Type::Array(types.innermost(var.ty.ty), elements(types, var.ty.ty));
            module[id].ty.ty = module.types.intern(flat);
            flattened.insert(id);
        }
    }
    module.rewrite(&mut |module, mut stmt, out| {
        if let StmtKind::Declare(var, Some(value)) = &mut stmt.kind
            && flattened.contains(var)
        {
            let (mut parts, ty) = (Vec::new(), module[*var].ty.ty);
            collect_parts(&module.types, value.take(), 0, &mut parts);
            *value = match parts.is_empty() {
                true => Expr::zero(ty),
                false => Expr::new(ExprKind::Parts(parts), ty),
            };
        }
        out.push(stmt);
    });
    module.rewrite_exprs(&mut |module, mut expr| {
        let ExprKind::Address(place) = &mut expr.kind else {
            return expr;
        };
        let is_row = place.ty.space == Space::Private
            && place.members.is_empty()
            && is_array(&module.types, place.ty.ty);
        let ty = module.types.innermost(place.ty.ty);
        let element = module.pointer(Qualified { ty, ..place.ty });
        match &mut place.root {
            &mut Root::Var(var) if flattened.contains(&var) => {
                let whole = Box::new(module.place(var));
                Expr::new(ExprKind::Address(whole), element).convert(expr.ty)
            }
            Root::Deref { pointer, .. } if is_row => {
                first_element(module, pointer.take(), element).convert(expr.ty)
            }
            _ => expr,
        }
    });
}

fn is_array(types: &Types, ty: TypeId) -> bool {
    matches!(types[ty], Type::Array(..))
}

/// How many innermost elements a `ty` has.
fn elements(types: &Types, ty: TypeId) -> u64 {
    match types[ty] {
        Type::Array(element, length) => length * elements(types, element),
        _ => 1,
    }
}

/// Adds the elements that the initializer `value` gives, of which the first is at `start`.
fn collect_parts(types: &Types, value: Expr, start: u64, all: &mut Vec<(u64, Expr)>) {
    match (types[value.ty], value.kind) {
        (_, ExprKind::Zero) => {}
        (Type::Array(row, _), ExprKind::Parts(parts)) => {
            for (index, part) in parts {
                collect_parts(types, part, start + index * elements(types, row), all);
            }
        }
        (_, kind) => all.push((start, Expr::new(kind, value.ty))),
    }
}

/// The first innermost element of the row that `pointer` points to, as a pointer of the type `ty`.
fn first_element(module: &mut Module, pointer: Expr, ty: TypeId) -> Expr {
    let row = module.types.pointee(pointer.ty).expect("it is a pointer");
    match pointer.kind {
        ExprKind::Convert(first) if first.ty == ty => *first,
        ExprKind::Offset(op, both) => {
            let [rows, count] = *both;
            let (length, signed) = (elements(&module.types, row.ty), module.ptrdiff_t());
            let length = module.size(length).convert(signed);
            let count = count.convert(signed).binary(BinaryOp::Multiply, length);
            let both = [first_element(module, rows, ty), count];
            Expr::new(ExprKind::Offset(op, both.into()), ty)
        }
        _ => pointer.convert(ty),
    }
}
