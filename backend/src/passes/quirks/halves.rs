//! Lets the loads and stores of halves that a driver gets wrong reach only a vector variable, which
//! is aligned and may alias any type. Plain loads and stores of shorts do the rest.

use std::mem;

use clasp_frontend::ir::{BuiltinId, Qualified, Scalar, Space};
use clasp_frontend::options::Quirks;

use crate::lir::{Callee, Module, Stmt, StmtKind};

pub fn run(module: &mut Module, quirks: Quirks) {
    module.rewrite(&mut |module, mut stmt, out| {
        let conversion = split(module, quirks, &mut stmt);
        let is_load = matches!(&stmt.kind, StmtKind::Call(call) if call.to.is_some());
        match is_load {
            true => out.extend([stmt].into_iter().chain(conversion)),
            false => out.extend(conversion.into_iter().chain([stmt])),
        }
    });
}

/// Makes `stmt` move plain bits from or to a variable, and gives the call that converts those.
fn split(module: &mut Module, quirks: Quirks, stmt: &mut Stmt) -> Option<Stmt> {
    let StmtKind::Call(call) = &mut stmt.kind else {
        return None;
    };
    let Callee::Builtin(builtin) = &mut call.callee else {
        return None;
    };
    let (ty, verb) = match builtin.id {
        BuiltinId::vload_halfN => (module[call.to?].ty.ty, "vload"),
        BuiltinId::vstore_halfN | BuiltinId::vstorea_halfN => (call.arguments[0].ty, "vstore"),
        _ => return None,
    };
    let (_, lanes) = module.types.lanes(ty)?;
    let is_wrong = match (builtin.id, lanes) {
        (BuiltinId::vload_halfN | BuiltinId::vstore_halfN, 8..) => quirks.aligns_vectors_of_halves,
        (BuiltinId::vstore_halfN, 2 | 3) | (BuiltinId::vstorea_halfN, 2) => {
            quirks.overlooks_stores_of_halves
        }
        _ => false,
    };
    is_wrong.then_some(())?;
    let pointer = call.arguments.pop()?;
    let to = module.types.pointee(pointer.ty).expect("it is a pointer");
    let [vector, ty] = [lanes, 1].map(|lanes| module.number(Scalar::UShort, lanes));
    let bits = module.temporary(vector);
    let shorts = module.pointer(Qualified { ty, ..to });
    call.arguments.push(pointer.convert(shorts));

    let halves = module.pointer(Qualified::new(to.ty, Space::Private));
    let mut arguments = vec![module.size(0), module.address(bits).convert(halves)];
    let result = call.to.as_mut().map(|to| mem::replace(to, bits));
    if result.is_none() {
        arguments.insert(0, mem::replace(&mut call.arguments[0], module.read(bits)));
    }
    let conversion = Stmt::call(result, Callee::Builtin(builtin.clone()), arguments);
    builtin.name = format!("{verb}{lanes}");
    Some(conversion.proved().at(stmt.span))
}
