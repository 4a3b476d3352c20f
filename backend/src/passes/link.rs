//! Hands what a kernel declares on to its helpers, and says in C's terms what C has no words for.

use std::collections::HashMap;

use clasp_frontend::ir::{BinaryOp, Qualified, Type, TypeId};
use clasp_frontend::sort;

use crate::lir::{
    Block, CallGraph, Expr, ExprKind, FuncId, Function, Home, Module, Place, Role, Root, Routine,
    State, Stmt, StmtKind, VarId, add_struct, rewrite, walk_mut,
};

pub fn run(module: &mut Module) {
    declarations(module);
    thread(module);
    module.edit(&mut |module, _, function| {
        for (state, var) in module.state.clone() {
            let value = match state {
                State::Zero if function.is_entry() => polynomial_zero(module),
                State::LateZero if function.is_entry() => {
                    Routine::LateZero.call(Vec::new(), module.size_t())
                }
                _ => continue,
            };
            function.body.insert(0, StmtKind::Assign(var, value).into());
        }
        epilogue(module, function);
    });
}

/// `(d - 1) * (d - 2) * (d - 3)`, for the number of dimensions. PoCL tells its optimiser the range
/// of that, so a simpler expression would be folded.
pub fn polynomial_zero(module: &mut Module) -> Expr {
    let dimensions = module.dimensions();
    let [a, b, c] = [1, 2, 3].map(|root| {
        dimensions
            .clone()
            .binary(BinaryOp::Subtract, module.uint(root))
    });
    a.binary(BinaryOp::Multiply, b)
        .binary(BinaryOp::Multiply, c)
}

/// Turns the declarations of the variables that live longer than their block into stores.
fn declarations(module: &mut Module) {
    let (mut boxes, mut boxed) = (HashMap::<TypeId, TypeId>::new(), HashMap::new());
    module.rewrite(&mut |module, mut stmt, out| {
        let StmtKind::Declare(var, value) = &mut stmt.kind else {
            return out.push(stmt);
        };
        let (var, ty) = (*var, module[*var].ty.ty);
        if module[var].home == Home::Block {
            return out.push(stmt);
        }
        module[var].ty.is_const = false;
        let Some(mut value) = value.take() else {
            return;
        };
        if module.types[module.types.innermost(ty)] == Type::Event
            && matches!(module.types[ty], Type::Array(..))
        {
            return store_elements(module, module.place(var), value, out);
        }
        // C assigns an array only within a struct.
        if let Type::Array(..) = module.types[value.ty] {
            let array = value.ty;
            let name = format!("box{}", boxes.len());
            let wrapper = *boxes
                .entry(array)
                .or_insert_with(|| add_struct(&mut module.types, &name, &[("value", array)]));
            module[var].ty.ty = wrapper;
            boxed.insert(var, module.member(module.place(var), 0).members[0]);
            value = Expr::new(ExprKind::Parts(vec![(0, value)]), wrapper);
        }
        stmt.kind = match module[var].is_register {
            true => StmtKind::Assign(var, value),
            false => StmtKind::Store(module.place(var), value),
        };
        out.push(stmt);
    });
    for function in module.functions.iter_mut().filter(|_| !boxed.is_empty()) {
        walk_mut(&mut function.body, &mut |stmt| {
            stmt.edit_places(&mut |place| {
                if let Some(var) = place.variable()
                    && let Some(&step) = boxed.get(&var)
                    && place.ty.ty != module.vars[var.0 as usize].ty.ty
                {
                    place.members.insert(0, step);
                }
            });
        });
    }
}

/// No struct can hold an event, so an array of them is set one by one, and otherwise keeps its zeros.
fn store_elements(module: &mut Module, place: Place, value: Expr, out: &mut Block) {
    let Type::Array(element, _) = module.types[place.ty.ty] else {
        return out.push(Stmt::from(StmtKind::Store(place, value)).proved());
    };
    let ExprKind::Parts(parts) = value.kind else {
        return;
    };
    let pointer = module.pointer(Qualified {
        ty: element,
        ..place.ty
    });
    for (index, part) in parts {
        let first = Expr::new(ExprKind::Address(Box::new(place.clone())), pointer);
        let at = first.offset(module.size(index));
        store_elements(module, module.deref(at), part, out);
    }
}

/// Gives each helper a parameter for each variable of the kernel that it or its callees name: the
/// value of a register, which only the entry point sets, and the address of anything else.
fn thread(module: &mut Module) {
    let mut users = Vec::new();
    for (index, function) in module
        .functions
        .iter()
        .enumerate()
        .filter(|(_, function)| !function.is_entry())
    {
        for var in function
            .variables()
            .into_iter()
            .filter(|&var| module[var].home == Home::Kernel)
        {
            users.push((var, FuncId(index)));
        }
    }
    if users.is_empty() {
        return;
    }
    let (calls, mut needs) = (
        CallGraph::new(module),
        vec![Vec::new(); module.functions.len()],
    );
    sort::by_key(&mut users, |(var, _)| *var);
    for same in users.chunk_by(|a, b| a.0 == b.0) {
        for id in calls.with_callers(same.iter().map(|(_, user)| *user)) {
            needs[id.0].push(same[0].0);
        }
    }
    module.edit(&mut |module, id, function| {
        let mut parameters = HashMap::new();
        for &var in needs[id.0]
            .iter()
            .filter(|_| !matches!(function.role, Role::Entry(_)))
        {
            let (name, ty) = (module[var].name.clone(), passed(module, var).ty);
            let parameter = module.register(&name, ty, Home::Parameter);
            function.parameters.push(parameter);
            parameters.insert(var, parameter);
        }
        walk_mut(&mut function.body, &mut |stmt| {
            if let (Some(callee), StmtKind::Call(call)) = (stmt.function(), &mut stmt.kind) {
                call.arguments
                    .extend(needs[callee.0].iter().map(|&var| passed(module, var)));
            }
            let was_direct = !stmt.is_access();
            stmt.edit_places(&mut |place| {
                if let Some((&var, &parameter)) = place
                    .variable()
                    .and_then(|var| parameters.get_key_value(&var))
                {
                    place.root = match module[var].is_register {
                        true => Root::Var(parameter),
                        false => Root::deref(module.read(parameter)),
                    };
                }
            });
            stmt.is_proved |= was_direct;
        });
    });
}

fn passed(module: &mut Module, var: VarId) -> Expr {
    match module[var].is_register {
        true => module.read(var),
        false => module.address(var),
    }
}

/// Puts the epilogue at the end of the body, and leads each `return` there.
fn epilogue(module: &mut Module, function: &mut Function) {
    if function.epilogue.is_empty() {
        return;
    }
    let end = module.label();
    rewrite(&mut function.body, &mut |mut stmt, out| {
        if let StmtKind::Return(_) = stmt.kind {
            stmt.kind = StmtKind::Goto(end);
        }
        out.push(stmt);
    });
    function.body.push(StmtKind::Label(end).into());
    function.body.append(&mut function.epilogue);
}
