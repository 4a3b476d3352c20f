//! The extensions that a text needs, and the kernels that need one which the device lacks.

use std::collections::HashSet;

use clasp_frontend::analyse::Analysis;
use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::ir::{
    Effect, ExprId, ExprKind, FunctionId, ImageAccess, ImageKind, Node, Query, Root, Scalar, Scope,
    StmtKind, Type, TypeId, Unit, VariableId,
};
use clasp_frontend::sort;
use clasp_frontend::source::Span;
use clasp_frontend::stack::with_large_stack;

use super::{Job, Source};

const NARROW_ATOMICS: [&str; 4] = [
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
];
const WIDE_ATOMICS: [&str; 2] = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];

/// The error for a type that `kernel` uses and the device lacks. The other kernels of its source
/// can still be built.
pub fn missing_type(source: Source<'_>, kernel: &Analysis) -> Option<Diagnostic> {
    let target = &source.options.target;
    let needs = with_large_stack(|| Needs::of(source.unit, &kernel.reach.functions));
    let (span, what, extension) = match (needs.double, needs.half_value) {
        (Some(span), _) if !target.has(Scalar::Double) => (span, "`double`", "cl_khr_fp64"),
        (_, Some(span)) if !target.has(Scalar::Half) => {
            (span, "a value of type `half`", "cl_khr_fp16")
        }
        _ => return None,
    };
    Some(Diagnostic::missing_extension(span, what, extension))
}

/// The extensions that the checker takes for granted, as far as the job needs and the device has them.
pub(super) fn implied(job: &Job<'_>) -> Vec<String> {
    let functions: Vec<_> = job.callers.keys().copied().collect();
    let mut needed = Needs::of(job.source.unit, &functions).extensions;
    sort::ascending(&mut needed);
    needed.dedup();
    needed.retain(|name| job.source.options.target.supports(name));
    needed.into_iter().map(str::to_owned).collect()
}

struct Needs<'a> {
    unit: &'a Unit,
    /// The first place that needs `double`.
    double: Option<Span>,
    /// The first place that needs `half` as more than a storage format.
    half_value: Option<Span>,
    extensions: Vec<&'static str>,
    seen_types: HashSet<TypeId>,
    seen_globals: HashSet<VariableId>,
}

impl<'a> Needs<'a> {
    fn of(unit: &'a Unit, functions: &[FunctionId]) -> Self {
        let mut needs = Needs {
            unit,
            double: None,
            half_value: None,
            extensions: Vec::new(),
            seen_types: HashSet::new(),
            seen_globals: HashSet::new(),
        };
        for function in functions.iter().map(|&id| &unit[id]) {
            needs.value(function.result, function.span);
            for &parameter in &function.parameters {
                needs.variable(parameter);
            }
            unit.walk(function.statements(), &mut |node| needs.node(node));
        }
        needs
    }

    fn node(&mut self, node: Node<'_>) {
        match node {
            Node::Expr(expr) => self.expr(expr),
            Node::Stmt(stmt) => {
                if let StmtKind::Declare(variable) = stmt.kind {
                    self.variable(variable);
                }
            }
        }
    }

    fn variable(&mut self, id: VariableId) {
        self.value(self.unit[id].ty.ty, self.unit[id].span);
    }

    fn expr(&mut self, id: ExprId) {
        let (unit, expr) = (self.unit, &self.unit[id]);
        self.value(expr.ty, expr.span);
        match expr.kind.place().map(|place| &place.root) {
            Some(&Root::Variable(id))
                if unit[id].scope == Scope::Program && self.seen_globals.insert(id) =>
            {
                self.variable(id);
                if let Some(value) = &unit[id].initializer {
                    unit.walk_initializer(value, &mut |node| self.node(node));
                }
            }
            Some(&Root::Literal(ty, _)) => self.ty(ty, expr.span),
            _ => {}
        }
        if let ExprKind::Builtin(builtin, _) = &expr.kind {
            match builtin.effect {
                Effect::SubGroup | Effect::Query(Query::SubGroup) => {
                    self.extensions.push("cl_khr_subgroups");
                }
                Effect::Atomic if builtin.id.name().starts_with("atom_") => {
                    self.extensions
                        .extend(NARROW_ATOMICS.iter().chain(&WIDE_ATOMICS));
                }
                _ => {}
            }
        }
    }

    /// The type of a variable or an expression.
    fn value(&mut self, ty: TypeId, at: Span) {
        self.ty(ty, at);
        let types = &self.unit.types;
        if types[types.innermost(ty)] == Type::Scalar(Scalar::Half) {
            self.half_value.get_or_insert(at);
        }
    }

    fn ty(&mut self, ty: TypeId, at: Span) {
        if !self.seen_types.insert(ty) {
            return;
        }
        let types = &self.unit.types;
        match types[ty] {
            Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Atomic(scalar) => {
                match scalar {
                    Scalar::Half => self.extensions.push("cl_khr_fp16"),
                    Scalar::Double => {
                        self.extensions.push("cl_khr_fp64");
                        self.double.get_or_insert(at);
                    }
                    _ => {}
                }
                match types[ty] {
                    Type::Vector(Scalar::Half, _) => _ = self.half_value.get_or_insert(at),
                    Type::Atomic(_) if scalar.size() == 8 => self.extensions.extend(WIDE_ATOMICS),
                    _ => {}
                }
            }
            Type::Image(ImageKind::Image3d, ImageAccess::WriteOnly) => {
                self.extensions.push("cl_khr_3d_image_writes");
            }
            Type::Pointer(to) => self.ty(to.ty, at),
            Type::Array(element, _) => self.ty(element, at),
            Type::Record(id) => types[id]
                .members
                .iter()
                .for_each(|member| self.ty(member.ty, at)),
            _ => {}
        }
    }
}
