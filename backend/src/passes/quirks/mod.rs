//! Works around the faults of a driver's compiler that no other pass is concerned with.
//! [`Quirks`](clasp_frontend::options::Quirks) describes each.

mod angles;
mod casts;
mod dead_stores;
mod early_exits;
mod halves;
mod ids;
mod images;
mod inlining;
mod interleaving;
mod joins;
mod private_arrays;
mod rows;
mod stored_addresses;
mod sub_groups;
mod synchronization;
mod unaligned;
mod unrolling;
mod varying;

use clasp_frontend::ir::{BinaryOp, BuiltinId, Effect, Extent, Qualified, Scalar, Space, Type};

use crate::Job;
use crate::lir::{
    Block, Callee, Expr, ExprKind, Lanes, Loop, Module, Place, Root, Routine, Stmt, StmtKind, walk,
};

pub fn run(module: &mut Module, job: &Job<'_>) {
    let quirks = job.quirks;
    module.inlines_notes &= !quirks.is_slowed_by_inlined_notes;
    if quirks.needs_optimiser {
        module.flags.retain(|&flag| flag != "-cl-opt-disable");
    }
    module.hides_uniformity = quirks.takes_unset_bytes_for_uniform;
    // A twin reaches all memory through pointers to bytes.
    if quirks.confines_indices_to_rows && !job.is_twin() {
        rows::run(module);
    }
    // This needs the numbers of the statements, so it comes before any is added.
    let varying =
        (quirks.mixes_private_arrays || quirks.miscomputes_early_exits || quirks.overlooks_joins)
            .then(|| varying::Varying::new(module));
    if let Some(varying) = varying.as_ref().filter(|_| quirks.mixes_private_arrays) {
        private_arrays::run(module, varying);
    }
    images::run(module, job);
    inlining::run(module, job);
    if quirks.overlooks_stored_addresses {
        stored_addresses::run(module);
    }
    if quirks.narrows_global_id || quirks.reads_ids_slowly {
        ids::run(module, job);
    }
    if let Some(varying) = varying.as_ref().filter(|_| quirks.miscomputes_early_exits) {
        early_exits::run(module, job, varying);
    }
    if let Some(varying) = varying.as_ref().filter(|_| quirks.overlooks_joins) {
        joins::run(module, varying);
    }
    sub_groups::run(module, job);
    synchronization::run(module, job);
    if quirks.reduces_angles_together {
        angles::run(module);
    }
    module.rewrite_exprs(&mut |module, mut expr| {
        let ExprKind::Builtin(builtin, arguments) = &mut expr.kind else {
            return expr;
        };
        let size = (module.types.lanes(expr.ty)).map(|(scalar, _)| scalar.size());
        match builtin.id {
            BuiltinId::mad_sat if quirks.overflows_in_mad_sat && size >= Some(4) => {
                Routine::MadSat.call(std::mem::take(arguments), expr.ty)
            }
            // Casts are such calls by now, and the prover takes both forms to give the same.
            BuiltinId::convert_T if builtin.saturates && quirks.saturates_nan.is_some() => {
                let from = arguments[0].ty;
                if let Some((scalar, _)) = module.types.lanes(from)
                    && scalar.is_float()
                    && (scalar == Scalar::Double || size >= quirks.saturates_nan)
                {
                    arguments[0] = Routine::ZeroForNan.call(vec![arguments[0].take()], from);
                }
                expr
            }
            _ => expr,
        }
    });
    module.rewrite(&mut |module, mut stmt, out| {
        if quirks.stores_fourth_half {
            store_three_halves(module, &mut stmt);
        }
        if quirks.most_loop_rounds.is_some() {
            give_exit(module, &mut stmt);
        }
        if module.hides_uniformity {
            clobber_per_work_item(module, &mut stmt);
        }
        if quirks.crashes_on_copies_from_casts {
            casts::hide_copy(module, &mut stmt);
        }
        let id = stmt.builtin().map(|builtin| builtin.id);
        match &stmt.kind {
            _ if quirks.exits_on_prefetch && id == Some(BuiltinId::__builtin_prefetch) => {}
            // That driver keeps accesses in order without them.
            StmtKind::Call(_) if quirks.waits_at_fences && stmt.is_fence() => {}
            StmtKind::Loop(repeat) if quirks.stalls_on_branches && is_worth_unrolling(repeat) => {
                unroll(stmt, out)
            }
            StmtKind::Store(..) if quirks.loses_stores_to_lanes => store_lane(module, stmt, out),
            _ => out.push(stmt),
        }
    });
    if quirks.faults_on_packed_structs || quirks.rounds_addresses_down {
        unaligned::run(module, quirks.rounds_addresses_down);
    }
    if quirks.aligns_vectors_of_halves || quirks.overlooks_stores_of_halves {
        halves::run(module, quirks);
    }
    if quirks.crashes_on_constant_arrays {
        module.rewrite_exprs(&mut vary_initializer);
    }
    if quirks.drops_stores_before_copies {
        dead_stores::run(module);
    }
    if quirks.loses_strides_in_casts {
        module.rewrite_exprs(&mut casts::through_integer);
    }
    if quirks.reorders_interleaved_accesses {
        module.number_statements();
        interleaving::run(module, job);
    }
}

/// A zero that Rusticl and Intel's driver do not fold. Unlike [`Module::unknown_zero`], it needs no variable.
fn run_time_zero(module: &mut Module) -> Expr {
    (module.dimensions()).binary(BinaryOp::ShiftRight, module.uint(2))
}

/// A branch with an effect, which no compiler removes or moves code across.
fn branch_never_taken(module: &mut Module) -> Stmt {
    let never = run_time_zero(module);
    let number = module.unique();
    let arguments = vec![module.uint(number), module.uint(number)];
    Stmt::when(never, [Routine::Escape.run(None, arguments)])
}

/// A driver that cuts a loop short crashes if that has a barrier and no way out.
fn give_exit(module: &mut Module, stmt: &mut Stmt) {
    if let StmtKind::Loop(repeat) = &mut stmt.kind
        && (repeat.test.as_ref()).is_none_or(|test| test.literal().is_some_and(|it| it != 0))
    {
        let zero = run_time_zero(module);
        repeat.test = Some(module.not(zero));
    }
}

/// After a store at an address of each work-item's own, no part of the array passes for uniform.
fn clobber_per_work_item(module: &mut Module, stmt: &mut Stmt) {
    if let StmtKind::Call(call) = &mut stmt.kind
        && let (Callee::Routine(Routine::ClobberPrivate), [array]) =
            (&call.callee, &mut call.arguments[..])
    {
        let zero = Routine::VaryingZero.call(Vec::new(), module.size_t());
        *array = array.take().offset(zero);
    }
}

/// Keeps the initializer of an array from being a constant, which clang would copy as a whole.
fn vary_initializer(module: &mut Module, mut expr: Expr) -> Expr {
    fn first_value(expr: &mut Expr) -> Option<&mut Expr> {
        match expr.kind {
            ExprKind::Parts(ref mut parts) => parts.iter_mut().find_map(|(_, it)| first_value(it)),
            ExprKind::Zero => None,
            _ => Some(expr),
        }
    }
    let is_array = matches!(module.types[expr.ty], Type::Array(..));
    if !is_array || !matches!(expr.kind, ExprKind::Parts(_)) || !expr.is_constant() {
        return expr;
    }
    match first_value(&mut expr) {
        Some(value) => *value = run_time_zero(module).select(value.clone(), value.clone()),
        None => expr.kind = ExprKind::Zero,
    }
    expr
}

/// The address in `pointer`, as a number that the compiler cannot trace back to it.
fn as_unknown_integer(module: &mut Module, pointer: Expr) -> Expr {
    let (size_t, zero) = (module.size_t(), run_time_zero(module));
    (pointer.convert(size_t)).binary(BinaryOp::Add, zero.convert(size_t))
}

/// Makes `vstorea_half3(value, index, p)` into `vstore_half3(value, 0, p + 4 * index)`.
fn store_three_halves(module: &mut Module, stmt: &mut Stmt) {
    if let StmtKind::Call(call) = &mut stmt.kind
        && let Callee::Builtin(builtin) = &mut call.callee
        && let (BuiltinId::vstorea_halfN, [value, index, pointer]) =
            (builtin.id, &mut call.arguments[..])
        && matches!(module.types[value.ty], Type::Vector(_, 3))
    {
        builtin.id = BuiltinId::vstore_halfN;
        builtin.name = builtin.name.replace("vstorea", "vstore");
        builtin.accesses[0].extent = Extent::Indexed {
            index: 1,
            stride: 6,
            size: 6,
            align: 2,
        };
        *pointer = pointer
            .take()
            .offset(index.take().binary(BinaryOp::Multiply, module.size(4)));
    }
}

/// Makes `v[i] = x` a store through a pointer to the lanes of `v`, or of a copy if it is private.
fn store_lane(module: &mut Module, mut stmt: Stmt, out: &mut Block) {
    if let StmtKind::Store(place, value) = &mut stmt.kind
        && let Lanes::At(index, width) = place.lanes.clone()
        && let Type::Scalar(scalar) = module.types[place.ty.ty]
    {
        let lane_type = place.ty;
        (place.lanes, place.ty.ty) = (Lanes::All, module.number(scalar, width));
        let lane_of = |module: &mut Module, vector: Place| {
            let [to_vector, to_lanes] = [vector.ty.ty, lane_type.ty]
                .map(|ty| module.pointer(Qualified { ty, ..vector.ty }));
            let address = Expr::new(ExprKind::Address(Box::new(vector)), to_vector);
            module.deref(address.convert(to_lanes).offset(index))
        };
        // To write back a copy would undo what other work-items store to the other lanes.
        if place.ty.space != Space::Private {
            *place = lane_of(module, place.clone());
            if let Root::Deref { align, .. } = &mut place.root {
                // The vector may be in a packed struct.
                *align = Some(1);
            }
            return out.push(stmt);
        }
        let copy = module.temporary(place.ty.ty);
        let store = StmtKind::Store(lane_of(module, module.place(copy)), value.take());
        let steps = [StmtKind::Load(copy, place.clone()), store];
        *value = module.read(copy);
        // They depend on the same checks as the store.
        out.extend(steps.map(|kind| Stmt {
            kind,
            ..stmt.clone()
        }));
    }
    out.push(stmt);
}

/// Whether a loop is so short that the driver would unroll it, but for its checks.
fn is_worth_unrolling(repeat: &Loop) -> bool {
    const MOST_STATEMENTS: usize = 32;
    const MOST_EXPRESSIONS: usize = 300;
    // A constant count is better left to the driver, which may unroll all of it.
    let is_counted = matches!(&repeat.test, Some(Expr { kind: ExprKind::Compare(_, sides), .. }) if sides[1].literal().is_none());
    let is_effect = |stmt: &Stmt| {
        matches!(
            stmt.kind,
            StmtKind::Assign(..) | StmtKind::Load(..) | StmtKind::Store(..) | StmtKind::Call(_)
        )
    };
    if !is_counted
        || !repeat.hints.is_empty()
        || !repeat.head.iter().chain(&repeat.step).all(is_effect)
    {
        return false;
    }
    let (mut statements, mut expressions, mut has_check, mut is_simple) = (0, 0, false, true);
    walk(&repeat.body, &mut |stmt| {
        statements += 1;
        stmt.walk_exprs(&mut |_| expressions += 1);
        has_check |= stmt.is_check();
        is_simple &= !matches!(stmt.kind, StmtKind::Loop(_))
            && stmt.function().is_none()
            && stmt
                .builtin()
                .is_none_or(|builtin| builtin.effect == Effect::Pure);
    });
    has_check && is_simple && statements <= MOST_STATEMENTS && expressions <= MOST_EXPRESSIONS
}

/// Moves the test of a loop to its end, which the driver does not do for one that looks long.
fn unroll(mut stmt: Stmt, out: &mut Block) {
    let StmtKind::Loop(repeat) = &mut stmt.kind else {
        return;
    };
    repeat.hints.push("unroll 4".to_owned());
    match repeat.test.clone().filter(|_| !repeat.tests_last) {
        Some(test) => {
            repeat.tests_last = true;
            out.extend(repeat.head.clone());
            let span = stmt.span;
            out.push(Stmt::when(test, [stmt]).at(span));
        }
        None => out.push(stmt),
    }
}
