//! Gives each private variable a value, and a life as long as any pointer to it.
//!
//! A compiler may take the way to any use of an unset value for dead, and delete a bounds test that
//! leads there. So variables start as zero, and one whose declaration a jump may skip is *hoisted*
//! to the top of its function. In a twin, a pointer must never outlive its variable, whose bytes
//! could then be those of another pointer: such a variable is hoisted too, or *lifted* into the
//! entry point.

use clasp_frontend::ir::{Space, Type, TypeId, Types};

use crate::Job;
use crate::lir::{
    Block, Expr, ExprKind, Function, Home, Module, Role, Routine, Stmt, StmtKind, VarId, contains,
    rewrite, walk,
};

/// A smaller array may live in registers, where zeros cost nothing and hiding it would cost much.
const MOST_BYTES_IN_REGISTERS: u64 = 1024;

pub fn run(module: &mut Module, job: &Job<'_>) {
    let lifts_pointer = job.is_twin() && lifts_pointer(module);
    let reads_carry = reads_carry(module);
    module.edit(&mut |module, _, function| {
        if matches!(function.role, Role::External { .. }) {
            return;
        }
        // Not in a helper, which may go on with its caller's carry.
        if reads_carry && function.is_entry() {
            let clear = Routine::ClearCarry.run(None, Vec::new());
            function.body.insert(0, clear);
        }
        let skippable = skippable(&function.body);
        for &var in &skippable {
            if module[var].home == Home::Block && can_be_zero(&module.types, module[var].ty.ty) {
                module[var].home = Home::Function;
            }
        }
        if job.is_twin() {
            outlive_pointers(module, function, lifts_pointer);
            restart_lifted(module, function, skippable);
        }
        let has_result = module.types[function.result] != Type::Void;
        if has_result
            && !matches!(
                function.body.last().map(|last| &last.kind),
                Some(StmtKind::Return(_))
            )
        {
            function.body.push(StmtKind::Return(None).into());
        }
        let result = function.result;
        rewrite(&mut function.body, &mut |mut stmt, out| {
            match &mut stmt.kind {
                StmtKind::Return(value @ None) if has_result => *value = Some(Expr::zero(result)),
                &mut StmtKind::Declare(var, None) if may_stay_unset(module, var) => {
                    let (bytes, span) = (module.bytes(Space::Private), stmt.span);
                    let clobber =
                        Routine::ClobberPrivate.run(None, vec![module.address(var).convert(bytes)]);
                    return out.extend([stmt, clobber.at(span)]);
                }
                StmtKind::Declare(var, value @ None)
                    if can_be_zero(&module.types, module[*var].ty.ty) =>
                {
                    *value = Some(Expr::zero(module[*var].ty.ty));
                }
                _ => {}
            }
            out.push(stmt);
        });
    });
}

/// PTX's carry flag is a private variable too, which no instruction may yet have set.
fn reads_carry(module: &Module) -> bool {
    let reads = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Assembly(it) if it.reads_carry);
    (module.functions.iter()).any(|function| contains(&function.body, &reads))
}

fn can_be_zero(types: &Types, ty: TypeId) -> bool {
    !matches!(
        types[ty],
        Type::Sampler | Type::Image(..) | Type::Atomic(_) | Type::AtomicFlag
    )
}

/// Whether `var` is an array that is too large to zero. Old bytes must not pass for a pointer.
fn may_stay_unset(module: &Module, var: VarId) -> bool {
    let (types, ty) = (&module.types, module[var].ty.ty);
    matches!(types[ty], Type::Array(..))
        && module[var].home == Home::Block
        && !types.holds_pointer(ty)
        && types.layout(ty).size > MOST_BYTES_IN_REGISTERS
}

/// The variables that may be read although their declaration has not run.
fn skippable(body: &Block) -> Vec<VarId> {
    let mut found = Vec::new();
    // A walk is in source order, so only what is declared before a jump's target can be skipped.
    let mut before = |block: &[Stmt], is_target: fn(&StmtKind) -> bool| {
        let mut earlier = Vec::new();
        walk(block, &mut |stmt| match stmt.kind {
            StmtKind::Declare(var, _) => earlier.push(var),
            ref kind if is_target(kind) => found.append(&mut earlier),
            _ => {}
        });
    };
    before(body, |kind| matches!(kind, StmtKind::Label(_)));
    walk(body, &mut |stmt| {
        if let StmtKind::Switch(_, cases) = &stmt.kind {
            before(cases, |kind| matches!(kind, StmtKind::Case(_)));
        }
    });
    found
}

/// Whether a pointer to a variable of `function` can reach its caller.
fn hands_out_pointers(module: &Module, function: &Function) -> bool {
    let (types, mut parameters) = (&module.types, function.parameters.iter());
    !function.is_entry()
        && (types.holds_private_pointer(function.result)
            || parameters.any(|&var| can_store_pointer(types, module[var].ty.ty)))
}

/// Whether a lifted variable can hold a pointer. Any function may then leave one there, whatever
/// its own parameters and result are.
fn lifts_pointer(module: &Module) -> bool {
    let holds_pointer = |var: VarId| module.types.holds_private_pointer(module[var].ty.ty);
    module.functions.iter().any(|function| {
        hands_out_pointers(module, function)
            && pointed_to(module, function).into_iter().any(holds_pointer)
    })
}

/// The private variables whose address `function` takes.
fn pointed_to(module: &Module, function: &Function) -> Vec<VarId> {
    let mut found = Vec::new();
    function.walk(&mut |stmt| {
        stmt.walk_exprs(&mut |expr| {
            if let ExprKind::Address(place) = &expr.kind {
                found.extend(place.variable().filter(|&var| module[var].is_private()));
            }
        });
    });
    found
}

/// A lifted variable keeps its value from call to call, but the analysis takes one whose
/// declaration is skipped for zero.
fn restart_lifted(module: &Module, function: &mut Function, mut skippable: Vec<VarId>) {
    skippable.retain(|&var| module[var].home == Home::Kernel);
    skippable.sort_unstable();
    skippable.dedup();
    let unset = skippable
        .into_iter()
        .map(|var| StmtKind::Declare(var, None).into());
    function.body.splice(..0, unset);
}

fn outlive_pointers(module: &mut Module, function: &mut Function, lifts_pointer: bool) {
    let types = &module.types;
    let leaves_function =
        hands_out_pointers(module, function) || (lifts_pointer && !function.is_entry());
    let leaves_block = lifts_pointer
        || contains(&function.body, &|stmt| match &stmt.kind {
            StmtKind::Assign(_, value) | StmtKind::Store(_, value) => {
                types.holds_private_pointer(value.ty)
            }
            StmtKind::Call(call) => call
                .arguments
                .iter()
                .any(|value| can_store_pointer(types, value.ty)),
            _ => false,
        });
    for var in pointed_to(module, function) {
        match module[var].home {
            Home::Parameter if leaves_function => {
                let given = module.register("given", module[var].ty.ty, Home::Parameter);
                let parameters = function.parameters.iter_mut();
                parameters
                    .filter(|parameter| **parameter == var)
                    .for_each(|parameter| *parameter = given);
                function
                    .body
                    .insert(0, StmtKind::Declare(var, Some(module.read(given))).into());
                module[var].home = Home::Kernel;
            }
            _ if leaves_function => module[var].home = Home::Kernel,
            Home::Block if leaves_block => module[var].home = Home::Function,
            _ => {}
        }
    }
}

/// Whether a value of `ty` leads to memory in which a private pointer can be left.
fn can_store_pointer(types: &Types, ty: TypeId) -> bool {
    types.contains(
        ty,
        |ty| matches!(ty, Type::Pointer(to) if types.holds_pointer(to.ty)),
    )
}
