//! Private memory. PoCL lays the work-items' copies of a variable side by side, so the accesses to a
//! small one are interleaved if it stays in memory. Its first value cannot be given under a condition,
//! so code that uses such a variable is not vectorised. It would need gathers and scatters anyway.

use std::collections::{HashMap, HashSet};

use clasp_frontend::ir::{Space, Type, TypeId};

use super::addresses::{Addresses, Value};
use super::objects::{Object, Objects};
use super::strides::{Axes, MOST_ELEMENTS};
use crate::lir::{Expr, ExprKind, Module, Routine, Stmt, StmtKind, VarId};
use crate::passes::quirks::unrolling::Unknown;

/// How many statements on one side of a branch are looked at.
const MOST_MERGED: usize = 256;

pub fn keep_scalar(module: &mut Module, objects: &Objects, fragile: &HashSet<Object>) {
    module.rewrite(&mut |module, stmt, out| {
        if reached(module, objects, &stmt).any(|object| fragile.contains(&object)) {
            out.push(Routine::KeepScalar.run(None, Vec::new()).at(stmt.span));
        }
        out.push(stmt);
    });
}

/// The small private variables whose loads the optimiser may fail to replace by the stored values.
pub fn fragile_objects(module: &Module, objects: &Objects, axes: &Axes) -> HashSet<Object> {
    let unknown = Unknown::new(module);
    let (mut kept, mut written) = (HashSet::new(), HashSet::new());
    let mut widest = HashMap::<Object, u64>::new();
    for function in &module.functions {
        function.walk(&mut |stmt| {
            let mut is_unknown = false;
            let mut widths = vec![1];
            let mut note = |at: &Expr| {
                is_unknown |= unknown.has(module, at);
                widths.extend(module.types.pointee(at.ty).map(|to| width(module, to.ty)));
            };
            match stmt.kind {
                StmtKind::Call(_) => stmt.exprs(&mut note),
                _ => stmt.places(&mut |place| place.operands(&mut note)),
            }
            for access in objects.accesses(module, stmt) {
                kept.extend(is_unknown.then_some(access.object));
                written.extend(access.writes.then_some(access.object));
                let widest = widest.entry(access.object).or_default();
                *widest = widths.iter().copied().fold(*widest, u64::max);
            }
        });
        function
            .each_block(&mut |block| kept.extend(chosen_by_branches(module, objects, axes, block)));
    }
    // A table that nothing writes becomes a constant.
    let mut tables = HashSet::new();
    for function in &module.functions {
        function.walk(&mut |stmt| {
            if let StmtKind::Declare(var, Some(value)) = &stmt.kind
                && matches!(value.kind, ExprKind::Parts(_))
                && value.is_constant()
                && module.types.layout(value.ty).size > 8
            {
                tables.insert(*var);
            }
        });
    }
    let is_fragile = |&var: &VarId| {
        let (object, ty) = (objects.of(var), module[var].ty.ty);
        let element = width(module, ty).max(widest.get(&object).copied().unwrap_or_default());
        module[var].is_private()
            && !module[var].is_register
            && module.state.iter().all(|&(_, state)| state != var)
            && module.types.layout(ty).size <= MOST_ELEMENTS * element
            && kept.contains(&object)
            && (written.contains(&object) || !tables.contains(&var))
    };
    let all = (0..module.vars.len() as u32).map(VarId);
    all.filter(is_fragile).map(|var| objects.of(var)).collect()
}

/// The optimiser makes the accesses on the sides of a branch into one, at a choice of addresses.
fn chosen_by_branches(
    module: &Module,
    objects: &Objects,
    axes: &Axes,
    block: &[Stmt],
) -> Vec<Object> {
    let mut chosen = Vec::new();
    for (at, stmt) in block.iter().enumerate() {
        let sides: [&[Stmt]; 2] = match &stmt.kind {
            StmtKind::If(_, then, otherwise) => match then.last().map(|last| &last.kind) {
                Some(StmtKind::Return(_) | StmtKind::Goto(_)) if otherwise.is_empty() => {
                    [then, &block[at + 1..]]
                }
                _ => [then, otherwise],
            },
            // Any two cases count as sides.
            StmtKind::Switch(_, body) => [body, &body[body.len() / 2..]],
            _ => continue,
        };
        let mut addresses = Addresses::new(module, axes);
        let [first, second] = sides.map(|side| {
            let mut found = Vec::<(Object, Value)>::new();
            let mut pending = Vec::from_iter(side.iter().take(MOST_MERGED));
            for _ in 0..MOST_MERGED {
                let Some(stmt) = pending.pop() else { break };
                stmt.blocks(&mut |inner| pending.extend(inner.iter().take(MOST_MERGED)));
                stmt.places(&mut |place| {
                    let (at, _) = addresses.locate(place);
                    let indirect = reached(module, objects, stmt).filter(|_| place.is_indirect());
                    found.extend(indirect.map(|object| (object, at)));
                });
            }
            found
        });
        if !first.is_empty() && !second.is_empty() && first != second {
            chosen.extend(first.iter().chain(&second).map(|&(object, _)| object));
        }
    }
    chosen
}

fn reached(
    module: &Module,
    objects: &Objects,
    stmt: &Stmt,
) -> impl Iterator<Item = Object> + use<> {
    let accesses = objects.accesses(module, stmt).into_iter();
    accesses
        .filter_map(|it| matches!(it.space, Space::Private | Space::Generic).then_some(it.object))
}

/// The size of the widest number in a `ty`.
fn width(module: &Module, ty: TypeId) -> u64 {
    let has = |size| {
        module.types.contains(ty, |part| match part {
            Type::Scalar(scalar) | Type::Vector(scalar, _) => scalar.size() == size,
            Type::Pointer(_) => size == 8,
            _ => false,
        })
    };
    [8, 4, 2].into_iter().find(|&size| has(size)).unwrap_or(1)
}
