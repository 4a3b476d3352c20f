//! Keeps shared memory shared, and a value that is loaded from it the work-item's own.
//!
//! A compiler that sees no store to a `__local` variable takes what is read there for poison. One
//! that takes a kernel to be free of races may keep, across a barrier, one copy of a loaded value
//! for the whole group, so that a work-item uses another value than it has tested. So does one
//! that loads the value again after the barrier.

use std::collections::HashSet;

use clasp_frontend::ir::{BinaryOp, BuiltinId, Effect, Space};

use crate::Job;
use crate::lir::{
    CallGraph, Expr, FuncId, Module, Node, Place, Root, Routine, Stmt, StmtKind, VarId, rewrite,
    walk_mut,
};

pub fn run(module: &mut Module, job: &Job<'_>) {
    let calls = CallGraph::new(module);
    let affected = near_barriers(module, &calls);
    if job.quirks.shares_uniform_loads && !affected.is_empty() {
        vary_loads(module, &affected);
    }
    if job.quirks.repeats_loads {
        keep_loaded_values(module, &affected);
    }
    for id in (0..module.functions.len()).map(FuncId) {
        if !module[id].is_entry() {
            continue;
        }
        let reached = calls.with_callees([id]).into_iter();
        let mut locals: Vec<_> = reached.flat_map(|id| module[id].variables()).collect();
        locals.retain(|&var| module[var].ty.space == Space::Local);
        locals.sort_unstable();
        locals.dedup();
        let clobbers = locals.into_iter().map(|var| {
            if job.quirks.privatises_locals {
                return escape(module, var);
            }
            let address = module.address(var).convert(module.bytes(Space::Local));
            match job.quirks.is_slowed_by_clobbers {
                true => Routine::ExposeLocal.run(None, vec![address]),
                false => Routine::ClobberLocal.run(None, vec![address, module.unknown_zero()]),
            }
        });
        let clobbers: Vec<_> = clobbers.collect();
        module.functions[id.0].body.splice(..0, clobbers);
    }
}

/// Lets the address of `var` escape, until PoCL knows the group's size.
pub fn escape(module: &mut Module, var: VarId) -> Stmt {
    let number = module.unique();
    let escape = Routine::Escape.run(None, vec![module.uint(number), module.address(var)]);
    until_size_is_known(module, escape)
}

/// Puts `stmt` under a test that never holds, and that goes away once PoCL knows the group's size.
fn until_size_is_known(module: &mut Module, stmt: Stmt) -> Stmt {
    let size = module.query(BuiltinId::get_local_size, 0);
    Stmt::when(module.not(size), [stmt])
}

/// The functions of the kernels that have a barrier.
pub fn near_barriers(module: &Module, calls: &CallGraph) -> HashSet<FuncId> {
    calls.with_callees(calls.reaching(module, &Stmt::is_collective))
}

/// Gives each loaded value a second source, in a branch that goes away once the group's size is
/// known. PoCL computes no value again that comes from a choice of paths.
///
/// `volatile` would cost half as much time again. An address that PoCL cannot compute again is not
/// enough, since it may keep that address and repeat only the load.
fn keep_loaded_values(module: &mut Module, affected: &HashSet<FuncId>) {
    module.edit(&mut |module, id, function| {
        if !affected.contains(&id) {
            return;
        }
        rewrite(&mut function.body, &mut |stmt, out| {
            let loaded = stmt.target().filter(|_| reads_memory(module, &stmt));
            let span = stmt.span;
            out.push(stmt);
            if let Some(var) = loaded {
                let other = StmtKind::Assign(var, module.read(var).frozen());
                out.push(until_size_is_known(module, other.into()).at(span));
            }
        });
    });
}

/// A work-item's hidden state does not count as memory, since a compiler keeps it in registers.
fn reads_memory(module: &Module, stmt: &Stmt) -> bool {
    let is_state = |var| module.state.iter().any(|&(_, state)| state == var);
    match (&stmt.kind, stmt.builtin()) {
        (StmtKind::Load(_, place), _) => !place.variable().is_some_and(is_state),
        (_, Some(builtin)) => {
            matches!(builtin.effect, Effect::ReadImage(_))
                || builtin.accesses.iter().any(|access| !access.writes)
                    && builtin.effect == Effect::Pure
        }
        _ => false,
    }
}

/// Makes the address of each load that decides anything seem to depend on the work-item. Neither
/// `volatile` nor a `Freeze` would do: the value must not look uniform.
fn vary_loads(module: &mut Module, affected: &HashSet<FuncId>) {
    let decisive = module.decisive();
    module.edit(&mut |module, id, function| {
        walk_mut(&mut function.body, &mut |stmt| {
            if !affected.contains(&id)
                || !stmt
                    .target()
                    .is_some_and(|var| decisive.contains(&Node::Register(var)))
            {
                return;
            }
            let reads = stmt
                .builtin()
                .filter(|builtin| builtin.effect == Effect::Pure);
            let reads = reads
                .and_then(|builtin| builtin.accesses.iter().find(|access| !access.writes))
                .copied();
            let was_direct = !stmt.is_access();
            match (&mut stmt.kind, reads) {
                (StmtKind::Load(_, place), _) if is_shared(place.ty.space) => {
                    vary_place(module, place);
                    stmt.is_proved |= was_direct;
                }
                (StmtKind::Call(call), Some(access)) => {
                    let pointer = &mut call.arguments[access.pointer];
                    if module
                        .types
                        .pointee(pointer.ty)
                        .is_some_and(|to| is_shared(to.space))
                    {
                        *pointer = pointer.take().offset(varying_zero(module));
                    }
                }
                _ => {}
            }
        });
    });
}

fn is_shared(space: Space) -> bool {
    matches!(space, Space::Global | Space::Local | Space::Generic)
}

fn vary_place(module: &mut Module, place: &mut Place) {
    if let Root::Var(var) = place.root {
        place.root = Root::deref(module.address(var));
    }
    if let Root::Deref { pointer, .. } = &mut place.root {
        *pointer = pointer.take().offset(varying_zero(module));
    }
}

/// PoCL folds this away, but only after it has decided which values a group shares.
fn varying_zero(module: &mut Module) -> Expr {
    let zero = module
        .dimensions()
        .binary(BinaryOp::ShiftRight, module.uint(2));
    per_work_item(module, zero)
}

/// A `zero` that, for as long as the compiler does not know it, may differ between work-items.
pub fn per_work_item(module: &mut Module, zero: Expr) -> Expr {
    let [x, y, z] = [0, 1, 2].map(|axis| module.query(BuiltinId::get_local_id, axis));
    let id = x.binary(BinaryOp::Or, y).binary(BinaryOp::Or, z);
    id.convert(zero.ty).binary(BinaryOp::And, zero)
}
