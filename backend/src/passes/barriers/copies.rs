//! Turns asynchronous copies into loops, where a group may not agree on them or a driver fails on them.
//!
//! Each work-item copies its share, within the bounds that hold for its own arguments, and to wait
//! is then a barrier. Events lose their meaning, so either all copies are replaced or none is.

use clasp_frontend::ir::{Access, BinaryOp, BuiltinId, CompareOp, Effect, Extent, Scalar, Type};

use crate::Job;
use crate::lir::{Block, Callee, Expr, ExprKind, Loop, Module, State, Stmt, StmtKind, contains};

pub fn run(module: &mut Module, job: &Job<'_>) {
    // A work-item that has stopped asks for no elements.
    let may_differ = module.may_diverge || module.find_state(State::Stopped).is_some();
    let needs_loops = may_differ || are_unreliable(job);
    let is_doubtful = |stmt: &Stmt| copied(stmt).is_some() && (needs_loops || !stmt.is_uniform);
    let mut functions = module.functions.iter();
    if !functions.any(|function| contains(&function.body, &is_doubtful)) {
        return;
    }
    module.rewrite(&mut |module, stmt, out| {
        let id = stmt.builtin().map(|builtin| builtin.id);
        match (copied(&stmt), &stmt.kind) {
            (Some(accesses), StmtKind::Call(call)) => {
                let mut copy = share_of_copy(module, accesses, &call.arguments);
                let no_event = |to| StmtKind::Assign(to, Expr::zero(module[to].ty.ty)).into();
                copy.extend(call.to.map(no_event));
                out.extend(copy.into_iter().map(|part| part.at(stmt.span)));
            }
            _ if id == Some(BuiltinId::wait_group_events) => {
                out.push(barrier(module).at(stmt.span));
            }
            _ => out.push(stmt),
        }
    });
    // Intel's compiler crashes on an array of events that no copy uses.
    let number = Type::Scalar(module.types.size_t);
    module.types.replace(Type::Event, number);
    module.number_statements();
}

/// Whether the driver may fail even on copies that a group agrees on. PoCL has run for ever in a twin
/// with its own copies, whose loops and barriers this pass cannot see.
pub fn are_unreliable(job: &Job<'_>) -> bool {
    job.quirks.loses_work_items_at_copies || (job.quirks.follows_first_work_item && job.is_twin())
}

/// The write and the read of a copy.
fn copied(stmt: &Stmt) -> Option<[Access; 2]> {
    let builtin = stmt.builtin().filter(|it| it.effect == Effect::WorkGroup)?;
    builtin.accesses[..].try_into().ok()
}

fn share_of_copy(module: &mut Module, accesses: [Access; 2], arguments: &[Expr]) -> Block {
    use BinaryOp::{Add, Multiply};
    let size_t = module.size_t();
    let index = module.temporary(size_t);
    let [(to, count), (from, _)] = accesses.map(|access| {
        let Extent::Counted { count, stride } = access.extent else {
            unreachable!("a copy counts its elements");
        };
        let strides = stride.into_iter().map(|at| arguments[at].clone());
        let at = strides.fold(module.read(index), |at, stride| at.binary(Multiply, stride));
        let element = module.deref(arguments[access.pointer].clone().offset(at));
        (element, arguments[count].clone())
    });
    let (mut first, mut items) = (module.size(0), module.size(1));
    for axis in 0..3 {
        let id = module.query(BuiltinId::get_local_id, axis);
        first = first.binary(Add, id.binary(Multiply, items.clone()));
        items = items.binary(Multiply, module.query(BuiltinId::get_local_size, axis));
    }
    let value = module.temporary(to.ty.ty);
    let repeat = Loop {
        test: Some(module.compare(module.read(index), CompareOp::Less, count)),
        body: vec![
            Stmt::from(StmtKind::Load(value, from)).proved(),
            Stmt::from(StmtKind::Store(to, module.read(value))).proved(),
        ],
        step: vec![StmtKind::Assign(index, module.read(index).binary(Add, items)).into()],
        survives_faults: true,
        ..Loop::default()
    };
    vec![
        StmtKind::Assign(index, first).into(),
        StmtKind::Loop(Box::new(repeat)).into(),
    ]
}

fn barrier(module: &mut Module) -> Stmt {
    let uint = module.scalar(Scalar::UInt);
    let [local, global] = ["CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"]
        .map(|name| Expr::new(ExprKind::Named(name), uint));
    let arguments = vec![local.binary(BinaryOp::Or, global)];
    let callee = Callee::Builtin(module.overload(BuiltinId::barrier, &arguments));
    Stmt::call(None, callee, arguments)
}
