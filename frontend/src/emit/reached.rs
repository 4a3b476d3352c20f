//! What the chosen kernels reach. Nothing else is emitted, so it cannot fail on the device.

use std::collections::HashSet;
use std::ops::Index;

use super::aliasing::Puns;
use crate::analyse::Analysis;
use crate::ir::{
    Effect, ExprId, ExprKind, FunctionId, Node, Query, RecordId, Root, Scalar, Scope, Space,
    StmtKind, Type, TypeId, Unit, Variable, VariableId,
};
use crate::source::Span;

#[derive(Default)]
pub(super) struct Reached {
    /// By [`FunctionId`], for those that are reached.
    bodies: Vec<Option<Body>>,
    /// The variables that stand at program scope, each after those that its initializer names.
    pub globals: Vec<VariableId>,
    /// Each after those that its definition needs.
    pub records: Vec<RecordId>,
    /// The first place that needs `double`.
    pub double: Option<Span>,
    /// The first place that needs `half` as more than a storage format.
    pub half_value: Option<Span>,
    pub has_half: bool,
    /// The address spaces that pointers point into.
    pub spaces: Vec<Space>,
    /// Whether any work-item waits for others.
    pub has_barrier: bool,
    pub puns: Puns,
}

/// What a function does.
#[derive(Default)]
pub(super) struct Body {
    callers: Vec<FunctionId>,
    callees: Vec<FunctionId>,
    /// The variables that it declares, without those that move to program scope.
    pub variables: Vec<VariableId>,
    pub asks_global_size: bool,
}

/// Whether a variable is declared at program scope in the emitted text.
pub(super) fn is_global(variable: &Variable) -> bool {
    variable.scope == Scope::Program || variable.ty.space == Space::Constant
}

impl Reached {
    pub fn new(unit: &Unit, kernels: &[&Analysis]) -> Self {
        let mut scan = Scan::new(unit);
        scan.reached
            .bodies
            .resize_with(unit.functions.len(), || None);
        let mut pending: Vec<_> = kernels.iter().map(|kernel| (kernel.kernel, None)).collect();
        while let Some((id, caller)) = pending.pop() {
            let known = scan.reached.bodies[id.0 as usize].take();
            let mut body = known.unwrap_or_else(|| {
                let body = scan.function(id);
                pending.extend(body.callees.iter().map(|&callee| (callee, Some(id))));
                body
            });
            body.callers.extend(caller);
            scan.reached.bodies[id.0 as usize] = Some(body);
        }
        scan.finish()
    }

    /// The same for one kernel, but without its functions, whose table is as long as the source.
    pub fn without_functions(unit: &Unit, kernel: &Analysis) -> Self {
        let mut scan = Scan::new(unit);
        for &id in &kernel.reach.functions {
            scan.function(id);
        }
        scan.finish()
    }

    /// The functions, in the order of their ids.
    pub fn functions(&self) -> Vec<(FunctionId, &Body)> {
        let bodies = (0..).map(FunctionId).zip(&self.bodies);
        bodies
            .filter_map(|(id, body)| Some((id, body.as_ref()?)))
            .collect()
    }

    /// The functions that pass `test`, and all that call them, directly or not.
    pub fn with_callers(&self, test: &dyn Fn(FunctionId) -> bool) -> HashSet<FunctionId> {
        let mut pending: Vec<_> = self.functions().iter().map(|&(id, _)| id).collect();
        pending.retain(|&id| test(id));
        self.closure(pending, |body| &body.callers)
    }

    /// These functions, and all that they call, directly or not.
    pub fn with_callees(&self, functions: &HashSet<FunctionId>) -> HashSet<FunctionId> {
        self.closure(functions.iter().copied().collect(), |body| &body.callees)
    }

    fn closure(
        &self,
        mut pending: Vec<FunctionId>,
        next: fn(&Body) -> &[FunctionId],
    ) -> HashSet<FunctionId> {
        let mut found = HashSet::new();
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(next(&self[id]));
            }
        }
        found
    }
}

impl Index<FunctionId> for Reached {
    type Output = Body;

    fn index(&self, id: FunctionId) -> &Body {
        let body = self.bodies[id.0 as usize].as_ref();
        body.expect("only functions that are reached are printed")
    }
}

impl Body {
    pub fn is_called(&self) -> bool {
        !self.callers.is_empty()
    }
}

struct Scan<'a> {
    unit: &'a Unit,
    reached: Reached,
    seen_globals: HashSet<VariableId>,
    seen_types: HashSet<TypeId>,
    /// Types that may be defined later than the pointers to them.
    pointees: Vec<(TypeId, Span)>,
}

impl<'a> Scan<'a> {
    fn new(unit: &'a Unit) -> Self {
        Scan {
            unit,
            reached: Reached::default(),
            seen_globals: HashSet::new(),
            seen_types: HashSet::new(),
            pointees: Vec::new(),
        }
    }

    fn finish(mut self) -> Reached {
        while let Some((pointee, at)) = self.pointees.pop() {
            self.ty(pointee, at);
        }
        self.reached
    }

    fn function(&mut self, id: FunctionId) -> Body {
        let (unit, mut body) = (self.unit, Body::default());
        self.value(unit[id].result, unit[id].span);
        for &parameter in &unit[id].parameters {
            self.value(unit[parameter].ty.ty, unit[parameter].span);
        }
        let statements = unit[id].statements();
        unit.walk(statements, &mut |node| match node {
            Node::Stmt(stmt) => {
                if let StmtKind::Declare(variable) = stmt.kind
                    && !is_global(&unit[variable])
                {
                    self.value(unit[variable].ty.ty, unit[variable].span);
                    body.variables.push(variable);
                }
            }
            Node::Expr(expr) => {
                self.expr(expr);
                match &unit[expr].kind {
                    ExprKind::Call(callee, _) => body.callees.push(*callee),
                    ExprKind::Builtin(builtin, _) => match builtin.effect {
                        Effect::Query(Query::GlobalSize) => body.asks_global_size = true,
                        Effect::WorkGroup | Effect::SubGroup => self.reached.has_barrier = true,
                        _ => {}
                    },
                    _ => {}
                }
            }
        });
        body
    }

    fn expr(&mut self, expr: ExprId) {
        let unit = self.unit;
        self.value(unit[expr].ty, unit[expr].span);
        self.reached.puns.note(unit, expr);
        match unit[expr].kind.place().map(|place| &place.root) {
            Some(&Root::Variable(variable)) if is_global(&unit[variable]) => self.global(variable),
            Some(&Root::Literal(ty, _)) => self.ty(ty, unit[expr].span),
            _ => {}
        }
    }

    fn global(&mut self, variable: VariableId) {
        if !self.seen_globals.insert(variable) {
            return;
        }
        let unit = self.unit;
        self.value(unit[variable].ty.ty, unit[variable].span);
        if let Some(initializer) = &unit[variable].initializer {
            unit.walk_initializer(initializer, &mut |node| {
                if let Node::Expr(expr) = node {
                    self.expr(expr);
                }
            });
        }
        self.reached.globals.push(variable);
    }

    /// The type of a variable or an expression.
    fn value(&mut self, ty: TypeId, at: Span) {
        self.ty(ty, at);
        let types = &self.unit.types;
        if self.reached.has_half && types[types.innermost(ty)] == Type::Scalar(Scalar::Half) {
            self.reached.half_value.get_or_insert(at);
        }
    }

    fn ty(&mut self, ty: TypeId, at: Span) {
        if !self.seen_types.insert(ty) {
            return;
        }
        let types = &self.unit.types;
        match types[ty] {
            Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Atomic(scalar) => {
                self.reached.has_half |= scalar == Scalar::Half;
                if scalar == Scalar::Double {
                    self.reached.double.get_or_insert(at);
                } else if let Type::Vector(Scalar::Half, _) = types[ty] {
                    self.reached.half_value.get_or_insert(at);
                }
            }
            Type::Pointer(pointee) => {
                if !self.reached.spaces.contains(&pointee.space) {
                    self.reached.spaces.push(pointee.space);
                }
                match types[pointee.ty] {
                    Type::Record(_) => self.pointees.push((pointee.ty, at)),
                    _ => self.ty(pointee.ty, at),
                }
            }
            Type::Array(element, _) => self.ty(element, at),
            Type::Record(id) => {
                for member in &types[id].members {
                    self.ty(member.ty, at);
                }
                self.reached.records.push(id);
            }
            _ => {}
        }
    }
}
