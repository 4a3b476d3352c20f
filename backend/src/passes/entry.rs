//! Makes the entry points, with their hidden parameters.

use std::collections::HashMap;

use clasp_frontend::analyse::{Analysis, Input};
use clasp_frontend::ir::{
    BinaryOp, BuiltinId, CompareOp, Effect, Qualified, Query, Scalar, Space, Type, TypeId,
    Variable, VariableId,
};

use super::guard::{GREATEST_ALIGNMENT, fault_site, object};
use crate::Job;
use crate::abi::{self, Slot, Variant, has_masked_entry};
use crate::fault::{self, Tag};
use crate::lir::{
    Block, CallGraph, Expr, ExprKind, FuncId, Function, Home, Module, Role, Routine, State, Stmt,
    StmtKind, VarId, contains, walk_mut,
};

pub fn run(module: &mut Module, job: &Job<'_>) {
    hide_padding(module, job);
    let mut masked = Vec::new();
    module.edit(&mut |module, _, function| {
        let Role::Entry(index) = function.role else {
            return;
        };
        let kernel = job.kernels[index];
        if !job.is_twin() && has_masked_entry(&job.source.options.target, kernel) {
            let mut copy = duplicate(module, function);
            EntryBuilder::make(module, job, kernel, Variant::Masked, &mut copy);
            masked.push(copy);
        }
        let variant = match &module.plan {
            Some(plan) => Variant::Sanitized(plan.words()),
            None if job.is_twin() => Variant::Guarded,
            None => Variant::Plain,
        };
        EntryBuilder::make(module, job, kernel, variant, function);
    });
    module.functions.append(&mut masked);
    module.rewrite_exprs(&mut add_offset);
}

/// Makes a work-item function count from the hidden offset.
fn add_offset(module: &mut Module, expr: Expr) -> Expr {
    if let ExprKind::Builtin(builtin, arguments) = &expr.kind
        && let id @ (BuiltinId::get_global_id | BuiltinId::get_global_offset) = builtin.id
        && let Some(axis @ 0..3) = arguments[0].literal()
    {
        let offset = module.state(State::GlobalOffset(axis as u8), expr.ty);
        return match id {
            BuiltinId::get_global_id => expr.binary(BinaryOp::Add, module.read(offset)),
            _ => module.read(offset),
        };
    }
    expr
}

/// Has the kernels whose grid may be padded, and their helpers, see the size that was asked for.
fn hide_padding(module: &mut Module, job: &Job<'_>) {
    let is_padded = |id: &FuncId| matches!(module[*id].role, Role::Entry(index) if !job.kernels[index].reach.uses_work_group);
    let padded = CallGraph::new(module)
        .with_callees((0..module.functions.len()).map(FuncId).filter(is_padded));
    module.edit(&mut |module, id, function| {
        let mut ask = |expr: Expr| match &expr.kind {
            ExprKind::Builtin(builtin, arguments)
                if builtin.effect == Effect::Query(Query::GlobalSize) =>
            {
                let Some(axis @ 0..3) = arguments[0].literal() else {
                    return expr;
                };
                let size = module.state(State::GlobalSize(axis as u8), expr.ty);
                module.read(size)
            }
            _ => expr,
        };
        if padded.contains(&id) {
            walk_mut(&mut function.body, &mut |stmt| {
                stmt.exprs_mut(&mut |expr| expr.rewrite(&mut ask))
            });
        }
    });
}

fn rarely(condition: Expr) -> Expr {
    let ty = condition.ty;
    Routine::Rarely.call(vec![condition], ty)
}

/// A copy of `function` with variables of its own.
fn duplicate(module: &mut Module, function: &Function) -> Function {
    let (mut copy, mut copies) = (function.clone(), HashMap::new());
    let mut rename = |var: VarId| match module[var].home {
        Home::Program | Home::Kernel => var,
        _ => *copies
            .entry(var)
            .or_insert_with(|| module.add(module[var].clone())),
    };
    copy.parameters
        .iter_mut()
        .for_each(|var| *var = rename(*var));
    walk_mut(&mut copy.body, &mut |stmt| stmt.rename(&mut rename));
    copy
}

struct EntryBuilder<'a> {
    module: &'a mut Module,
    job: &'a Job<'a>,
    kernel: &'a Analysis,
    /// The value of each slot, but for the parameters that the body takes as they are.
    values: Vec<(Slot, Expr)>,
    prologue: Block,
}

impl<'a> EntryBuilder<'a> {
    fn make(
        module: &'a mut Module,
        job: &'a Job<'a>,
        kernel: &'a Analysis,
        variant: Variant,
        function: &mut Function,
    ) {
        let abi = abi::entry(job.source.unit, &job.source.options.target, kernel, variant);
        let mut entry = EntryBuilder {
            module,
            job,
            kernel,
            values: Vec::new(),
            prologue: Vec::new(),
        };
        if job.is_twin() && job.quirks.most_loop_rounds.is_some() {
            function.epilogue.push(entry.watch_rounds());
        }
        let takes_views = variant.takes_views(&job.source.options.target, kernel);
        let written = std::mem::take(&mut function.parameters);
        for &slot in &abi.slots {
            let aligned = entry.aligned_local(slot);
            let ty = aligned.unwrap_or_else(|| entry.type_of(slot));
            let is_pointer = entry.module.types.pointee(ty).is_some();
            function.parameters.push(match slot {
                Slot::Argument(at)
                    if aligned.is_none()
                        && !(takes_views && is_pointer)
                        && !entry.needs_copy(at, written[usize::from(at)], &function.body) =>
                {
                    written[usize::from(at)]
                }
                _ => entry.parameter(slot, ty),
            });
            for (lane, word) in abi.words_in(slot) {
                let value = entry.module.lanes(entry.given(slot), &[lane]);
                entry.values.push((word, value));
            }
        }
        for &(slot, offset) in &abi.table.slots {
            entry.read_table(slot, offset);
        }
        entry.state();
        if variant.is_masked(&job.source.options.target, kernel) {
            entry.mask();
        }
        for (position, &var) in (0..).zip(&written) {
            entry.argument(position, var);
        }
        function.name = abi.name;
        function.epilogue.extend(entry.report());
        function.body.splice(..0, entry.prologue);
    }

    /// The kernel's parameter at `position`, as it was written.
    fn written(&self, position: u16) -> (VariableId, &'a Variable) {
        let unit = self.job.source.unit;
        let id = unit[self.kernel.kernel].parameters[usize::from(position)];
        (id, &unit[id])
    }

    fn type_of(&mut self, slot: Slot) -> TypeId {
        match slot {
            Slot::Argument(position) => self.written(position).1.ty.ty,
            Slot::Hidden(_) | Slot::FaultsStart | Slot::ShadowWord(_) => {
                self.module.scalar(Scalar::ULong)
            }
            Slot::Grid => self.module.number(Scalar::ULong, 8),
            Slot::Words { lanes, .. } => self.module.number(Scalar::ULong, lanes),
            Slot::Faults | Slot::FaultFlag | Slot::Table | Slot::Shadow => {
                self.module.bytes(Space::Global)
            }
        }
    }

    /// A driver aligns a `__local` argument for the type that it points to. So one that the kernel
    /// casts to a type of greater alignment is declared to point to such a type.
    fn aligned_local(&mut self, slot: Slot) -> Option<TypeId> {
        let Slot::Argument(position) = slot else {
            return None;
        };
        let to = self.module.types.pointee(self.written(position).1.ty.ty)?;
        let own = self.module.types.layout(to.ty).align;
        let align = self
            .kernel
            .local_alignment(position)
            .filter(|it| *it > own)?;
        let lane = Scalar::integer(align.min(8), false);
        let ty = self.module.number(lane, (align / lane.size()) as u8);
        Some(self.module.pointer(Qualified::new(ty, Space::Local)))
    }

    /// Whether `body` may change the argument `var`, which the driver would share among a group.
    fn needs_copy(&self, position: u16, var: VarId, body: &Block) -> bool {
        let (id, written) = self.written(position);
        self.job.quirks.shares_struct_arguments
            && matches!(self.module.types[written.ty.ty], Type::Record(_))
            && (self.kernel.may_write_indirectly(id)
                || contains(body, &|stmt| stmt.target() == Some(var)))
    }

    fn parameter(&mut self, slot: Slot, ty: TypeId) -> VarId {
        let of = |what, position| format!("{what}_{}", self.written(position).1.name);
        let name = match slot {
            Slot::Argument(position) => of("whole", position),
            Slot::Hidden(Input::Start(position)) => of("start", position),
            Slot::Hidden(Input::Length(position)) => of("length", position),
            Slot::Hidden(Input::GlobalOffset(_)) => "given_offset".to_owned(),
            Slot::Hidden(other) => unreachable!("no entry point takes {other:?}"),
            Slot::Grid => "grid".to_owned(),
            Slot::Faults => "faults".to_owned(),
            Slot::FaultsStart => "faults_start".to_owned(),
            Slot::FaultFlag => "fault_flag".to_owned(),
            Slot::Words { .. } => "words".to_owned(),
            Slot::Table => "table".to_owned(),
            Slot::Shadow | Slot::ShadowWord(_) => "given_shadow".to_owned(),
        };
        let var = self.module.register(&name, ty, Home::Parameter);
        if let Slot::Argument(at) = slot {
            self.module[var].is_restrict =
                self.written(at).1.is_restrict && !self.kernel.communicates_through(at.into());
        }
        self.values.push((slot, self.module.read(var)));
        var
    }

    fn value(&self, slot: Slot) -> Option<Expr> {
        let mut values = self.values.iter();
        values.find_map(|(known, value)| (*known == slot).then(|| value.clone()))
    }

    fn given(&self, slot: Slot) -> Expr {
        self.value(slot).expect("the entry point has this slot")
    }

    fn read_table(&mut self, slot: Slot, offset: u64) {
        let address = self.given(Slot::Table).offset(self.module.size(offset));
        if slot == Slot::Faults {
            return self.values.push((slot, address));
        }
        let ty = self.type_of(slot);
        let pointer = self.module.pointer(Qualified::new(ty, Space::Global));
        let (var, place) = (
            self.module.temporary(ty),
            self.module.deref(address.convert(pointer)),
        );
        self.prologue
            .push(Stmt::from(StmtKind::Load(var, place)).proved());
        self.values.push((slot, self.module.read(var)));
    }

    fn state(&mut self) {
        for axis in 0..3 {
            if let Some(given) = self.value(Slot::Hidden(Input::GlobalOffset(axis))) {
                let size_t = self.module.size_t();
                let offset = self.module.state(State::GlobalOffset(axis), size_t);
                self.prologue
                    .push(StmtKind::Assign(offset, given.convert(size_t)).into());
            }
            let Some(size) = self.module.find_state(State::GlobalSize(axis)) else {
                continue;
            };
            let value = match self.value(Slot::Grid) {
                Some(grid) => self
                    .module
                    .lanes(grid, &[axis])
                    .convert(self.module.size_t()),
                None => self.module.query(BuiltinId::get_global_size, axis),
            };
            self.prologue.push(StmtKind::Assign(size, value).into());
        }
        for (state, var) in self.module.state.clone() {
            let slot = match state {
                State::Shadow => Slot::Shadow,
                State::ShadowWord(index) => Slot::ShadowWord(index),
                _ => continue,
            };
            let value = self.given(slot).convert(self.module[var].ty.ty);
            self.prologue.push(StmtKind::Assign(var, value).into());
        }
        if fault_site(self.module).is_some() {
            let (record, mut address) = (fault::record(self.module), self.given(Slot::Faults));
            if let Some(start) = self.value(Slot::FaultsStart) {
                address = address.offset(start);
            }
            self.prologue
                .push(StmtKind::Assign(record, address.convert(self.module[record].ty.ty)).into());
        }
    }

    /// Gives the check of whether the driver has cut a loop short.
    fn watch_rounds(&mut self) -> Stmt {
        let module = &mut *self.module;
        // The lanes that fill the driver's last vector read zeros, and could use up all the rounds.
        for axis in 0..3 {
            let [id, size] = [BuiltinId::get_local_id, BuiltinId::get_local_size]
                .map(|id| module.query(id, axis));
            let is_filler = module.compare(id, CompareOp::GreaterEqual, size);
            let leave = Stmt::when(is_filler, [StmtKind::Return(None).into()]);
            self.prologue.push(leave);
        }
        let note = fault::note(module);
        Routine::CheckRounds.run(None, vec![module.address(note), module.unknown_zero()])
    }

    /// Ends the work-items beyond the size asked for. The first test is the same for a whole group:
    /// a GPU then skips the second, and a CPU vectorises whole groups without a mask.
    fn mask(&mut self) {
        let (grid, module) = (self.given(Slot::Grid), &mut *self.module);
        let [uint, ulong] = [Scalar::UInt, Scalar::ULong].map(|scalar| module.scalar(scalar));
        let edges: &[(u8, u8)] = match self.job.quirks.reads_ids_slowly {
            true => &[(0, 7)],
            false => &[(0, 4), (1, 5), (2, 6)],
        };
        let any = |tests: Vec<Expr>| {
            let any = tests.into_iter().reduce(|a, b| a.binary(BinaryOp::Or, b));
            any.expect("there is an axis")
        };
        let is_edge = edges.iter().map(|&(axis, lane)| {
            let (group, whole) = (
                module.query(BuiltinId::get_group_id, axis),
                module.lanes(grid.clone(), &[lane]),
            );
            module.compare(
                group.convert(uint),
                CompareOp::GreaterEqual,
                whole.convert(uint),
            )
        });
        let mut is_edge = any(is_edge.collect());
        if self.job.is_twin() {
            // A CPU does not vectorise a twin, so each work-item makes this test.
            is_edge = rarely(is_edge);
        }
        let is_padding = (0..3).map(|axis| {
            let [id, offset] = [BuiltinId::get_global_id, BuiltinId::get_global_offset]
                .map(|id| module.query(id, axis));
            let size = module.lanes(grid.clone(), &[axis]);
            module.compare(
                id.binary(BinaryOp::Subtract, offset).convert(ulong),
                CompareOp::GreaterEqual,
                size,
            )
        });
        let leave = Stmt::when(any(is_padding.collect()), [StmtKind::Return(None).into()]);
        self.prologue.push(Stmt::when(is_edge, [leave]));
    }

    /// Declares the variable that the body knows a parameter as, unless that is the parameter itself.
    fn argument(&mut self, position: u16, var: VarId) {
        let Some(mut value) = self.value(Slot::Argument(position)) else {
            return;
        };
        let (ty, start) = (
            self.module[var].ty.ty,
            self.value(Slot::Hidden(Input::Start(position))),
        );
        if let Some(to) = self.module.types.pointee(value.ty) {
            let mut base = value.clone().convert(self.module.bytes(to.space));
            if let Some(start) = start.clone() {
                base = base.offset(start);
            }
            value = match self.module.fat_pointer(to.space) {
                Some(_) => self.fat_argument(position, to, [value, base], start),
                None => base.convert(ty),
            };
        }
        (self.module[var].home, self.module[var].is_restrict) = (Home::Block, false);
        self.prologue
            .push(StmtKind::Declare(var, Some(value)).into());
    }

    fn fat_argument(
        &mut self,
        position: u16,
        to: Qualified,
        [whole, base]: [Expr; 2],
        start: Option<Expr>,
    ) -> Expr {
        let (id, length) = (
            self.written(position).0,
            self.given(Slot::Hidden(Input::Length(position))),
        );
        let is_writable = self.kernel.parameters[usize::from(position)].is_writable;
        let module = &mut *self.module;
        let mut tag = module.uint(Tag::of_argument(id, to.space, is_writable).0);
        let (uint, size_t) = (tag.ty, module.size_t());
        if to.space != Space::Local {
            let unset = module
                .is_set(whole.clone())
                .select(module.uint(0), module.uint(Tag::SET));
            tag = tag.binary(BinaryOp::Xor, unset);
        }
        // The driver places local memory, so its address shows how it is aligned.
        let skew = start.unwrap_or_else(|| whole.convert(size_t)).convert(uint);
        // The mask changes nothing, but lets the compiler drop the test from ordinary accesses.
        let align = to
            .align
            .map_or(u64::MAX, u64::from)
            .min(module.types.layout(to.ty).align);
        let skew = skew.binary(BinaryOp::And, module.uint((align as u32).wrapping_neg()));
        let fields = [
            base,
            length.convert(size_t),
            tag,
            skew,
            module.uint(GREATEST_ALIGNMENT as u32),
        ];
        object(module, to.space, fields)
    }

    /// The end of a twin, where a work-item reports its first fault.
    fn report(&mut self) -> Block {
        let Some(site) = fault_site(self.module) else {
            return Vec::new();
        };
        let (note, record) = (fault::note(self.module), fault::record(self.module));
        let (note, mut reporting) = (self.module.address(note), Vec::new());
        for (slot, length) in self.values.clone() {
            if let Slot::Hidden(Input::Length(position)) = slot {
                let tag = Tag::of_argument(self.written(position).0, Space::Global, false);
                reporting.push(
                    Routine::Complete
                        .run(None, vec![note.clone(), self.module.uint(tag.0), length]),
                );
            }
        }
        let [x, y, z] = [0, 1, 2].map(|axis| self.module.query(BuiltinId::get_global_id, axis));
        reporting.push(Routine::Report.run(None, vec![note, self.module.read(record), x, y, z]));
        let flag = self.value(Slot::FaultFlag);
        reporting.extend(flag.map(|flag| Routine::RaiseFlag.run(None, vec![flag])));
        let faulted = self.module.temporary(site.ty.ty);
        vec![
            StmtKind::Load(faulted, site).into(),
            Stmt::when(rarely(self.module.read(faulted)), reporting),
        ]
    }
}
