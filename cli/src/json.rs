//! `clasp inspect --json`. Signatures are described as clang's kernel metadata describes them.

use clasp_frontend::analyse::Analysis;
use clasp_frontend::ir::{Space, Type, TypeId, Types, Variable};
use serde_json::{Value, json};

use crate::program::Program;
use crate::report::{Access, Report};

pub fn programs(programs: &[Program]) -> Value {
    let kernels = programs.iter().flat_map(|program| {
        program.kernels.iter().map(move |analysis| {
            let mut kernel = kernel(program, analysis);
            if let Some(item) = &program.item {
                kernel["item"] = json!(item);
            }
            kernel
        })
    });
    json!({ "kernels": Value::from_iter(kernels) })
}

fn kernel(program: &Program, analysis: &Analysis) -> Value {
    let unit = &program.unit;
    let function = &unit[analysis.kernel];
    let report = Report::new(program, analysis);
    json!({
        "name": function.name,
        "reqd_work_group_size": function.required_group_size,
        "args": Value::from_iter(function.parameters.iter().map(|&id| argument(&unit.types, &unit[id]))),
        "launch": report.launch,
        "reason": report.reason,
        "accesses": Value::from_iter(report.accesses.iter().map(access)),
    })
}

fn access(access: &Access<'_>) -> Value {
    json!({
        "file": access.location.file,
        "line": access.location.line,
        "column": access.location.column,
        "text": access.text,
        "guarded_because": access.guarded_because,
    })
}

fn argument(types: &Types, parameter: &Variable) -> Value {
    let ty = parameter.ty.ty;
    let pointee = types.pointee(ty);
    let (space, access) = match types[ty] {
        Type::Pointer(pointee) => (pointee.space, "none"),
        Type::Image(_, access) => (Space::Global, access.name()),
        _ => (Space::Private, "none"),
    };
    json!({
        "name": parameter.name,
        "space": space.name().trim_start_matches('_'),
        "type": type_name(types, pointee.map_or(ty, |pointee| pointee.ty)),
        "pointer": pointee.is_some(),
        "const": pointee.is_some_and(|pointee| pointee.is_const || pointee.space == Space::Constant),
        "access": access,
    })
}

/// A struct or enum goes by its tag, else its typedef name.
fn type_name(types: &Types, ty: TypeId) -> String {
    let (ty, bounds) = types.dimensions(ty);
    let named = |tag: &Option<String>, alias: &Option<String>| {
        tag.as_deref()
            .or(alias.as_deref())
            .unwrap_or("(unnamed)")
            .to_owned()
    };
    let name = match types[ty] {
        Type::Record(id) => named(&types[id].tag, &types[id].alias),
        Type::Enum(id) => named(&types[id].tag, &types[id].alias),
        Type::Atomic(scalar) => format!("_Atomic({})", scalar.name()),
        Type::Image(kind, _) => kind.name().into(),
        Type::AtomicFlag => "_Atomic(int)".into(),
        _ => types.describe(ty),
    };
    name + &bounds
}
