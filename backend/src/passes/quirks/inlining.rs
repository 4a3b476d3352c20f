//! Decides which helpers are inlined, where a driver goes wrong with one choice.

use clasp_frontend::ir::{Effect, Type, TypeId};

use crate::Job;
use crate::lir::{CallGraph, FuncId, Module, Role, Stmt};
use crate::passes::share::near_barriers;

pub fn run(module: &mut Module, job: &Job<'_>) {
    let quirks = job.quirks;
    let prints = |stmt: &Stmt| stmt.builtin().is_some_and(|it| it.effect == Effect::Print);
    let printing = match quirks.crashes_on_printing_helpers {
        true => CallGraph::new(module).reaching(module, &prints),
        false => Default::default(),
    };
    let reloading = match quirks.repeats_loads {
        true => near_barriers(module, &CallGraph::new(module)),
        false => Default::default(),
    };
    for id in (0..module.functions.len()).map(FuncId) {
        let function = &module[id];
        let is_record = |ty| matches!(module.types[ty], Type::Record(_));
        let returns_record = is_record(function.result);
        let takes_record = (function.parameters.iter()).any(|&var| is_record(module[var].ty.ty));
        let attribute = if function.role != Role::Helper {
            continue;
        } else if quirks.fails_on_inlined_results && returns_record {
            "noinline"
        } else if printing.contains(&id)
            || quirks.mixes_odd_arguments && has_odd_value(module, id)
            // A call passes a struct in memory, and `share` cannot keep what is loaded from there.
            || reloading.contains(&id) && (returns_record || takes_record)
        {
            "always_inline"
        } else {
            continue;
        };
        module.functions[id.0].attributes = vec![attribute.to_owned()];
    }
}

/// Whether a helper has a value whose size is no power of two. A pointer to one counts, since an
/// optimiser may pass the value in its place.
fn has_odd_value(module: &Module, id: FuncId) -> bool {
    let (types, function) = (&module.types, &module[id]);
    let is_odd = |ty: TypeId| {
        let ty = types.pointee(ty).map_or(ty, |to| to.ty);
        // A larger struct is passed in memory.
        let is_small_record = matches!(types[ty], Type::Record(_))
            && matches!(types.layout(ty).size, 3 | 5..=7 | 9..=15);
        is_small_record || types.contains(ty, |part| matches!(part, Type::Vector(_, 3)))
    };
    let mut found = is_odd(function.result);
    function.walk(&mut |stmt| stmt.walk_exprs(&mut |expr| found |= is_odd(expr.ty)));
    found || (function.parameters.iter()).any(|&var| is_odd(module[var].ty.ty))
}
