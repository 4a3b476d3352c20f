//! What a kernel and the functions that it calls use, whatever the launch.

use std::collections::HashMap;

use super::refusal::{self, Refusal};
use super::slice::SubGroupQuery;
use crate::ir::{
    Effect, ExprId, ExprKind, Extent, FunctionId, Node, Qualified, Query, Root, Scope, Space, Step,
    StmtKind, Unit, VariableId,
};
use crate::source::Span;

/// The needs and the limits of a kernel.
#[derive(Debug, Default)]
pub struct Reach {
    /// The kernel, and then all that it calls.
    pub functions: Vec<FunctionId>,
    /// Why it has no safe launch.
    pub refusal: Option<Refusal>,
    /// Whether it could notice the size of its group, or padding of the grid.
    pub uses_work_group: bool,
    /// Whether it uses its sub-groups, so that a proof may need their number and size.
    pub has_sub_groups: bool,
    /// Whether it has a barrier, a fence, an atomic operation or a `volatile` access, by which one
    /// work-item may come to see what another has stored.
    pub communicates: bool,
    /// Whether it has a loop, or a jump or an asynchronous copy that could make one.
    pub has_loop: bool,
    /// Whether it calls `to_global`, `to_local` or `to_private`.
    pub tests_address_spaces: bool,
    /// How many dimensions a grid needs for the ids that it reads, and where it reads the last.
    pub dimensions: Option<(u32, Span)>,
    /// The memory that a work-item's variables take, each counted once.
    pub private_bytes: u64,
    /// The memory that its `__local` variables take.
    pub local_bytes: u64,
    /// How many `__local` variables and arguments it has.
    pub local_objects: u64,
    /// The memory that the `__constant` variables that it uses take.
    pub constant_bytes: u64,
    /// The size of the largest of them.
    pub largest_constant: u64,
    /// The greatest alignment that it takes an argument's memory to have, by a parameter or a cast.
    pub argument_alignment: u64,
    /// The first `__global` variable that it uses.
    pub global_variable: Option<VariableId>,
}

/// A [`Reach`], and what the other analyses need from the same scan.
pub(super) struct Scan<'a> {
    pub unit: &'a Unit,
    pub reach: Reach,
    /// The accesses.
    pub sites: Vec<ExprId>,
    /// Whether each variable has been counted.
    is_counted: Vec<bool>,
    /// For each function that has been met, whether its scan is still under way.
    is_open: HashMap<FunctionId, bool>,
    pub is_recursive: bool,
    /// Whether a pointer to read-only memory becomes one that C lets write.
    pub drops_const: bool,
    /// Whether a store to local memory may take effect after a later barrier. An asynchronous copy
    /// may, and so may a store after a predicated `goto`, or one that is read as another type.
    pub may_cross_barriers: bool,
}

impl<'a> Scan<'a> {
    pub fn new(unit: &'a Unit, kernel: FunctionId) -> Self {
        let mut scan = Self {
            unit,
            reach: Reach::default(),
            sites: Vec::new(),
            is_counted: vec![false; unit.variables.len()],
            is_open: HashMap::new(),
            is_recursive: false,
            drops_const: false,
            may_cross_barriers: false,
        };
        for parameter in &unit[kernel].parameters {
            scan.refuse(refusal::of_parameter(unit, *parameter));
            scan.note_alignment(unit.types.pointee(unit[*parameter].ty.ty));
            let is_local = (unit.types.pointee(unit[*parameter].ty.ty))
                .is_some_and(|pointee| pointee.space == Space::Local);
            scan.reach.uses_work_group |= is_local;
            scan.reach.local_objects += u64::from(is_local);
        }
        scan.function(kernel, unit[kernel].span);
        scan.sites.sort_unstable();
        scan
    }

    fn refuse(&mut self, refusal: Option<Refusal>) {
        self.reach.refusal = self.reach.refusal.take().or(refusal);
    }

    fn note_alignment(&mut self, pointee: Option<Qualified>) {
        if let Some(pointee) = pointee.filter(|to| to.space != Space::Private) {
            let align = self.unit.types.layout(pointee.ty).align;
            self.reach.argument_alignment = self.reach.argument_alignment.max(align);
        }
    }

    fn function(&mut self, id: FunctionId, call: Span) {
        let (unit, function) = (self.unit, &self.unit[id]);
        if self.is_open.get(&id) == Some(&true) {
            self.is_recursive = true;
            self.refuse(Refusal::at(
                call,
                format!(
                    "`{}` is recursive, so its stack has no bound",
                    function.name
                ),
            ));
        }
        if self.is_open.contains_key(&id) {
            return;
        }
        self.reach.functions.push(id);
        self.is_open.insert(id, function.body.is_some());
        let Some(body) = &function.body else {
            self.reach.uses_work_group = true;
            return self.refuse(Refusal::at(
                call,
                format!("`{}` has no body in this source", function.name),
            ));
        };
        function
            .parameters
            .iter()
            .for_each(|parameter| self.variable(*parameter));
        unit.walk(body, &mut |node| self.node(node));
        self.is_open.insert(id, false);
    }

    fn node(&mut self, node: Node<'a>) {
        match node {
            Node::Expr(expr) => self.expr(expr),
            Node::Stmt(stmt) => match &stmt.kind {
                StmtKind::Declare(variable) => self.variable(*variable),
                StmtKind::Loop(_) => self.reach.has_loop = true,
                StmtKind::Goto(_) => (self.reach.has_loop, self.may_cross_barriers) = (true, true),
                StmtKind::Assembly(assembly) => {
                    self.reach.uses_work_group = true;
                    if let Some(hazard) = &assembly.hazard {
                        self.refuse(Refusal::at(stmt.span, format!("inline assembly {hazard}")));
                    }
                }
                _ => {}
            },
        }
    }

    fn variable(&mut self, id: VariableId) {
        if std::mem::replace(&mut self.is_counted[id.0 as usize], true) {
            return;
        }
        let (unit, variable) = (self.unit, &self.unit[id]);
        self.refuse(refusal::of_variable(unit, variable));
        let layout = unit.types.layout(variable.ty.ty);
        let align = variable.alignment.unwrap_or(1).max(layout.align);
        let add_to = |total: &mut u64| {
            let start = total.checked_next_multiple_of(align);
            *total = start.unwrap_or(u64::MAX).saturating_add(layout.size);
        };
        match variable.ty.space {
            Space::Local => add_to(&mut self.reach.local_bytes),
            Space::Private | Space::Generic => add_to(&mut self.reach.private_bytes),
            Space::Constant => {
                add_to(&mut self.reach.constant_bytes);
                self.reach.largest_constant = self.reach.largest_constant.max(layout.size);
            }
            Space::Global => self.reach.global_variable = self.reach.global_variable.or(Some(id)),
        }
        self.reach.uses_work_group |= variable.ty.space == Space::Local;
        self.reach.local_objects += u64::from(variable.ty.space == Space::Local);
        if let (Scope::Program, Some(initializer)) = (variable.scope, &variable.initializer) {
            unit.walk_initializer(initializer, &mut |node| self.node(node));
        }
    }

    fn expr(&mut self, id: ExprId) {
        let (unit, expr) = (self.unit, &self.unit[id]);
        self.refuse(refusal::of_expr(unit, expr));
        if let Some((from, to)) = unit.pointer_cast(id) {
            self.drops_const |= (from.is_const || from.space == Space::Constant) && !to.is_const;
            self.may_cross_barriers |= may_be_local(from.space) && to.ty != from.ty;
            self.note_alignment(Some(to).filter(|to| to.ty != from.ty));
        }
        if let Some(place) = expr.kind.place() {
            match place.root {
                Root::Variable(variable) => self.variable(variable),
                Root::Literal(ty, _) => {
                    self.reach.private_bytes = self
                        .reach
                        .private_bytes
                        .saturating_add(unit.types.layout(ty).size)
                }
                _ => {}
            }
            self.reach.communicates |= place.ty.is_volatile;
            self.may_cross_barriers |= may_be_local(place.ty.space)
                && (place.path.iter()).any(
                    |it| matches!(it, Step::Member(record, _) if unit.types[*record].is_union),
                );
            let is_indirect = matches!(place.root, Root::Deref(_))
                || place.path.iter().any(|step| matches!(step, Step::Lane(_)));
            if is_indirect && !matches!(expr.kind, ExprKind::Address(_)) {
                self.sites.push(id);
            }
        }
        match &expr.kind {
            ExprKind::Call(function, _) => self.function(*function, expr.span),
            ExprKind::Builtin(builtin, arguments) => {
                if !builtin.accesses.is_empty()
                    || matches!(builtin.effect, Effect::ReadImage(_) | Effect::WriteImage(_))
                {
                    self.sites.push(id);
                }
                let is_copy =
                    (builtin.accesses.iter()).any(|it| matches!(it.extent, Extent::Counted { .. }));
                self.reach.has_loop |= is_copy;
                self.may_cross_barriers |= is_copy;
                self.reach.communicates |= matches!(
                    builtin.effect,
                    Effect::Atomic | Effect::Fence | Effect::SubGroup | Effect::WorkGroup
                );
                self.reach.tests_address_spaces |= builtin.effect == Effect::ToSpace;
                self.reach.has_sub_groups |=
                    SubGroupQuery::of(builtin.id).is_some() || builtin.effect == Effect::SubGroup;
                match builtin.effect {
                    Effect::Query(query) => self.query(
                        query,
                        arguments
                            .first()
                            .and_then(|dimension| unit.literal(*dimension)),
                        expr.span,
                    ),
                    Effect::WorkGroup | Effect::SubGroup | Effect::Unknown => {
                        self.reach.uses_work_group = true
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn query(&mut self, query: Query, dimension: Option<i128>, span: Span) {
        self.reach.uses_work_group |= !matches!(
            query,
            Query::Dimensions | Query::GlobalId | Query::GlobalSize | Query::GlobalOffset
        );
        if let (Query::GlobalId | Query::GroupId | Query::LocalId, Some(dimension @ 0..3)) =
            (query, dimension)
            && self
                .reach
                .dimensions
                .is_none_or(|(needed, _)| needed <= dimension as u32)
        {
            self.reach.dimensions = Some((dimension as u32 + 1, span));
        }
    }
}

fn may_be_local(space: Space) -> bool {
    matches!(space, Space::Local | Space::Generic)
}
