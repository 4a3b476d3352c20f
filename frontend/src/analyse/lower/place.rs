//! Lowers variables, and the places that are read, written or pointed to.

use super::build::pointer;
use super::cells::{self, TOKEN};
use super::promote::PromotedCells;
use super::{Lowering, Purpose, Storage, Value, table};
use crate::analyse::slice::{
    Access, Act, Check, Lanes, Length, NULL, Op, Pointer, Step, Temp, Var, WindowKind,
};
use crate::ir::{
    self, BinaryOp, CompareOp, ExprId, Initializer, Node, Place, Root, Scalar, Scope, Space, Type,
    TypeId, VariableId,
};

/// The most constants that are lowered for the value of one.
const MAX_CONSTANTS_WITHIN: usize = 64;

/// A place whose operands are evaluated.
pub struct Lvalue<'a> {
    site: ExprId,
    place: &'a Place,
    base: Base,
    /// The type of the root.
    whole: TypeId,
    /// The index of its lane, if its path ends in the only one.
    lane: Option<Temp>,
    /// The checks that have not been appended to the steps yet.
    checks: Vec<Check>,
}

impl Lvalue<'_> {
    pub fn is_tracked(&self) -> bool {
        matches!(self.base, Base::Cells(..)) && !has_lane_index(self.place)
    }
}

enum Base {
    /// The variables of its cells, and the memory that holds its arrays, if it has any.
    Cells(Vec<Var>, Option<Pointer>),
    Value(Value),
    Memory(Pointer),
}

/// Which cells of a whole value make up a part of it.
enum Selection {
    Cells(Vec<usize>),
    /// Some of the bits of these cells.
    Within(Vec<usize>),
    Untracked,
}

impl<'a> Lowering<'a> {
    pub(super) fn declare(&mut self, id: VariableId) {
        let variable = &self.unit[id];
        let is_tracked = variable.ty.space == Space::Private && !self.addressed[id.0 as usize];
        let vars = match variable.ty.space {
            Space::Private => self.vars_for(variable.ty.ty),
            _ => Vec::new(),
        };
        self.forget(&vars);
        self.storage.insert(
            id,
            Storage {
                cells: is_tracked.then(|| vars.clone()),
                borrowed: None,
                window: None,
                scope: self.scope,
                has_known_start: !self.may_skip_declarations,
            },
        );
        let mut cells = Vec::from_iter(
            cells::of(&self.unit.types, variable.ty.ty)
                .into_iter()
                .zip(vars),
        );
        cells.retain(|(cell, _)| cell.is_element || !is_tracked);
        // Each gets an explicit unset value, since the prover carries only variables that have a
        // value through a loop that fills them.
        for (cell, var) in &cells {
            let unset = self.temp(cell.ty, Op::Unset);
            self.write(&[*var], &[unset]);
        }
        if !cells.is_empty() {
            let (window, owner) = (self.window_of(id), self.outlined);
            self.slots.insert(window, PromotedCells { cells, owner });
        }
    }

    pub(super) fn initialise(&mut self, id: VariableId, value: &[Temp]) {
        let ty = self.unit[id].ty.ty;
        let vars = self.storage[&id].cells.clone();
        match &vars {
            Some(vars) => self.write_unless_elements(ty, vars, value),
            None => self.escape(ty, value),
        }
        if self.storage[&id]
            .window
            .is_some_and(|window| self.slots.contains_key(&window))
        {
            let start = self.memory_of(id);
            self.note_initial_value(start, ty, value);
        }
    }

    pub(super) fn initializer(&mut self, ty: TypeId, initializer: &'a Initializer) -> Value {
        let parts = match initializer {
            Initializer::Value(value) => return self.expr(*value),
            Initializer::Parts(parts) => parts,
        };
        let types = &self.unit.types;
        let mut whole: Value = (cells::of(types, ty).into_iter())
            .map(|cell| match cell.kind {
                cells::Kind::Window => self.temp(cell.ty, Op::Window(NULL)),
                cells::Kind::Opaque => self.temp(cell.ty, Op::Opaque(Vec::new())),
                cells::Kind::Integer | cells::Kind::Offset => self.constant(cell.ty, 0),
            })
            .collect();
        for (position, part) in parts {
            let position = *position as usize;
            let (part_ty, cells) = match types[ty] {
                Type::Record(record) => (
                    types[record].members[position].ty,
                    cells::of_member(types, record, position, whole.len()),
                ),
                Type::Array(element, length) => {
                    let each = whole.len() / length.max(1) as usize;
                    (
                        element,
                        (each > 0).then_some(position * each..(position + 1) * each),
                    )
                }
                _ => {
                    self.abandon();
                    break;
                }
            };
            if cells.is_none() && table::is_literal(self.unit, part) {
                continue;
            }
            let value = self.initializer(part_ty, part);
            match cells {
                Some(cells) => whole[cells].copy_from_slice(&value),
                None => self.escape(part_ty, &value),
            }
        }
        whole
    }

    /// The memory of a variable.
    fn memory_of(&mut self, id: VariableId) -> Pointer {
        let window = self.window_of(id);
        self.start_of(window)
    }

    fn window_of(&mut self, id: VariableId) -> usize {
        let storage = self.storage.entry(id).or_default().clone();
        storage.window.unwrap_or_else(|| {
            let variable = &self.unit[id];
            let layout = self.unit.types.layout(variable.ty.ty);
            let kind = match variable.ty.space {
                Space::Private if variable.scope != Scope::Program => WindowKind::Private,
                Space::Local => WindowKind::Local,
                _ => WindowKind::Static,
            };
            let is_writable = variable.ty.space != Space::Constant && !variable.ty.is_const;
            let asked = variable
                .alignment
                .filter(|_| variable.scope != Scope::Parameter);
            let number = self.window(
                Length::Fixed(layout.size),
                Some(id),
                asked.unwrap_or(1).max(layout.align),
                kind,
                is_writable,
            );
            let window = &mut self.out.slice.windows[number];
            if kind == WindowKind::Private {
                window.scope = storage.scope;
            }
            if variable.ty.space == Space::Constant
                || (kind == WindowKind::Private && storage.has_known_start)
            {
                window.table = table::of(self.unit, variable);
            }
            self.storage.insert(
                id,
                Storage {
                    window: Some(number),
                    ..storage
                },
            );
            number
        })
    }

    /// Memory for a value that has no name.
    fn temporary(&mut self, ty: TypeId, value: &[Temp]) -> Pointer {
        self.escape(ty, value);
        let layout = self.unit.types.layout(ty);
        let window = self.window(
            Length::Fixed(layout.size),
            None,
            layout.align,
            WindowKind::Private,
            true,
        );
        self.start_of(window)
    }

    /// Evaluates the operands of a place, which `site` is to read or to write.
    pub(super) fn lvalue(&mut self, site: ExprId, place: &'a Place, writes: bool) -> Lvalue<'a> {
        let unit = self.unit;
        let mut checks = Vec::new();
        let has_elements = (cells::of(&unit.types, place.ty.ty).iter()).any(|cell| cell.is_element);
        let (mut base, whole) = match &place.root {
            Root::Variable(id) => {
                let variable = &unit[*id];
                let base = match (
                    self.storage
                        .get(id)
                        .and_then(|storage| storage.cells.clone()),
                    &variable.initializer,
                ) {
                    (Some(cells), _) => {
                        Base::Cells(cells, has_elements.then(|| self.memory_of(*id)))
                    }
                    (None, Some(start)) if variable.ty.space == Space::Constant => {
                        self.constant_value(*id, start)
                    }
                    (None, _) => Base::Memory(self.memory_of(*id)),
                };
                (base, variable.ty.ty)
            }
            Root::Value(value) => (Base::Value(self.expr(*value)), unit[*value].ty),
            Root::Literal(ty, initializer) => {
                (Base::Value(self.initializer(*ty, initializer)), *ty)
            }
            Root::Deref(_) | Root::String(_) => {
                let (pointer, whole) = self.root_in_memory(place);
                (Base::Memory(pointer), whole)
            }
        };
        let (mut lanes, mut lane) = (0, None);
        let mut ty = whole;
        for step in &place.path {
            match step {
                ir::Step::Member(record, index) => ty = unit.types[*record].members[*index].ty,
                ir::Step::Lanes(chosen) => lanes = chosen.len() as u8,
                ir::Step::Lane(index) => {
                    let index = self.expr(*index)[0];
                    lane = (lanes == 0 && self.purpose == Purpose::Bounds).then_some(index);
                    let lanes = if lanes == 0 {
                        unit.types.lanes(ty).map_or(0, |(_, all)| all)
                    } else {
                        lanes
                    };
                    checks.push(Check::Lane { index, lanes });
                }
            }
        }
        if let (Root::Deref(address), Base::Memory(pointer)) = (&place.root, &base) {
            let (access, _) = self.extent_of((*pointer, whole), place, writes);
            checks.push(Check::Memory(access));
            let memory = has_elements.then_some(*pointer);
            base = (self.lent_cells(*address)).map_or(base, |cells| Base::Cells(cells, memory));
        }
        Lvalue {
            site,
            place,
            base,
            whole,
            lane,
            checks,
        }
    }

    /// A `__constant` variable, as its initial value. Constants can be made of one another many
    /// times over, so past a limit they are read from memory instead.
    fn constant_value(&mut self, id: VariableId, start: &'a Initializer) -> Base {
        let is_outermost = self.constants_left.is_none();
        let left = self.constants_left.get_or_insert(MAX_CONSTANTS_WITHIN);
        let base = match left.checked_sub(1) {
            Some(fewer) => {
                *left = fewer;
                Base::Value(self.initializer(self.unit[id].ty.ty, start))
            }
            None => Base::Memory(self.memory_of(id)),
        };
        self.constants_left.take_if(|_| is_outermost);
        base
    }

    pub(super) fn check(&mut self, target: &mut Lvalue<'_>) {
        let checks = target.checks.drain(..);
        (self.steps).extend(checks.map(|check| Step::Check(target.site, check)));
    }

    /// The checked place that `site` writes, and the value of its right-hand side.
    pub(super) fn assigned(
        &mut self,
        site: ExprId,
        place: &'a Place,
        value: ExprId,
    ) -> (Lvalue<'a>, Value) {
        let mut target = self.lvalue(site, place, true);
        // Where both sides are out of bounds, the write is the one to report, unless a statement
        // on the right may jump past it.
        let mut may_jump = false;
        if !target.checks.is_empty() {
            (self.unit).walk_expr(value, &mut |node| may_jump |= matches!(node, Node::Stmt(_)));
        }
        if !may_jump {
            self.check(&mut target);
        }
        let value = self.expr(value);
        self.check(&mut target);
        (target, value)
    }

    pub(super) fn load(&mut self, target: &Lvalue<'_>) -> Value {
        let value = self.contents(target);
        self.touch_target(target, Act::Read, &value);
        value
    }

    fn touch_target(&mut self, target: &Lvalue<'_>, act: Act, value: &[Temp]) {
        if let Base::Memory(root) = target.base {
            self.touch_place(target.site, (root, target.whole), target.place, act, value);
        }
    }

    fn contents(&mut self, target: &Lvalue<'_>) -> Value {
        let ty = target.place.ty.ty;
        let cells_at = |this: &mut Self, positions: &[usize]| match &target.base {
            Base::Cells(vars, memory) => {
                let vars: Vec<Var> = positions.iter().map(|position| vars[*position]).collect();
                let mut value = this.read(&vars);
                if let Some(memory) = memory {
                    let loaded = this.load_cells((*memory, target.whole), target.place);
                    for (at, cell) in cells::of(&this.unit.types, ty).iter().enumerate() {
                        value[at] = if cell.is_element {
                            loaded[at]
                        } else {
                            value[at]
                        };
                    }
                }
                value
            }
            Base::Value(value) => positions.iter().map(|position| value[*position]).collect(),
            Base::Memory(_) => Vec::new(),
        };
        match (&target.base, self.part(target)) {
            // Such a member may straddle two entries of a table.
            (Base::Memory(pointer), _) if cells::are_misaligned(&self.unit.types, ty) => {
                let bytes = self.temp(TOKEN, Op::Load(*pointer));
                self.opaque(ty, &[bytes])
            }
            (Base::Memory(pointer), _) if !has_lane_index(target.place) => {
                self.load_cells((*pointer, target.whole), target.place)
            }
            (Base::Memory(_), _) => self.unknown(ty),
            (_, Selection::Cells(positions)) => cells_at(self, &positions),
            (_, Selection::Within(positions)) if !has_lane_index(target.place) => {
                let whole = cells_at(self, &positions);
                let part = self.picked_floats(target.whole, target.place, &whole);
                if self.purpose == Purpose::Races
                    && let Some((_, picked)) = self.float_lanes(target.whole, target.place)
                {
                    (self.out.slice.lanes).insert(part[0].0, Lanes::Picked(picked));
                }
                part
            }
            (_, part) => {
                let pointer = self.temporary(target.whole, &[]);
                let any = self.untracked(ty, || Op::Load(pointer));
                match (part, target.lane) {
                    (Selection::Within(positions), Some(index)) if positions.len() > 1 => {
                        let lanes = cells_at(self, &positions);
                        vec![self.lane_at(&lanes, index, any[0])]
                    }
                    _ => any,
                }
            }
        }
    }

    /// The one of the lanes that has this index, if any has.
    fn lane_at(&mut self, lanes: &[Temp], index: Temp, otherwise: Temp) -> Temp {
        let (index, mut picked) = (self.convert(Scalar::ULong, index), lanes[0]);
        for (at, lane) in (0..).zip(lanes).skip(1) {
            let is_picked = self.compare_with(CompareOp::Equal, index, at);
            picked = self.select(is_picked, *lane, picked);
        }
        let exists = self.compare_with(CompareOp::Less, index, lanes.len() as i128);
        self.select(exists, picked, otherwise)
    }

    pub(super) fn store(&mut self, target: &Lvalue<'_>, value: &[Temp]) {
        self.touch_target(target, Act::Write, value);
        let ty = target.place.ty.ty;
        if let Base::Memory(root) | Base::Cells(_, Some(root)) = target.base {
            self.note_store((root, target.whole), target.place, value);
        }
        let (
            Base::Cells(vars, _),
            part @ (Selection::Cells(positions) | Selection::Within(positions)),
        ) = (&target.base, &self.part(target))
        else {
            return self.escape(ty, value);
        };
        let vars: Vec<Var> = positions.iter().map(|position| vars[*position]).collect();
        if let Selection::Cells(_) = part {
            return self.write_unless_elements(ty, &vars, value);
        }
        for (old, var) in self.read(&vars).into_iter().zip(&vars) {
            let op = if has_lane_index(target.place) {
                Op::Unknown
            } else if let Some(op) = self.replaced_floats(target.whole, target.place) {
                Op::Float(op, [&[old], value].concat())
            } else {
                Op::Opaque([&[old], value].concat())
            };
            let new = self.temp(self.type_of(old), op);
            if self.purpose == Purpose::Races
                && let Some((count, picked)) = self.float_lanes(target.whole, target.place)
            {
                (self.out.slice.lanes).insert(new.0, Lanes::Replaced(count, picked));
            }
            self.steps.push(Step::Set(*var, new));
        }
    }

    fn part(&self, target: &Lvalue<'_>) -> Selection {
        let types = &self.unit.types;
        let count = match &target.base {
            Base::Cells(vars, _) => vars.len(),
            Base::Value(value) => value.len(),
            Base::Memory(_) => return Selection::Untracked,
        };
        let mut positions: Vec<usize> = (0..count).collect();
        for step in &target.place.path {
            positions = match step {
                ir::Step::Member(record, index) => {
                    match cells::of_member(types, *record, *index, positions.len()) {
                        Some(cells) => positions[cells].to_vec(),
                        None => return Selection::Untracked,
                    }
                }
                // A floating-point vector is a single cell, and the padding lane of a three-lane
                // vector has none.
                ir::Step::Lanes(lanes)
                    if positions.len() > 1
                        && lanes
                            .iter()
                            .all(|lane| usize::from(*lane) < positions.len()) =>
                {
                    lanes
                        .iter()
                        .map(|lane| positions[usize::from(*lane)])
                        .collect()
                }
                ir::Step::Lanes(_) | ir::Step::Lane(_) => return Selection::Within(positions),
            };
        }
        Selection::Cells(positions)
    }

    pub(super) fn address(&mut self, site: ExprId, place: &'a Place) -> Value {
        let types = &self.unit.types;
        let (mut pointer, whole) = self.root_in_memory(place);
        if let Root::Deref(base) = place.root {
            self.check_move(site, base, pointer.window);
        }
        let mut skip = 0;
        let mut align = match place.root {
            Root::Deref(address) => self.unit.pointer_alignment(address),
            Root::String(_) => 1,
            _ => types.layout(whole).align,
        };
        for step in &place.path {
            let ir::Step::Member(record, index) = *step else {
                self.abandon();
                break;
            };
            let member = &types[record].members[index];
            skip += member.offset;
            if self.purpose == Purpose::Bounds && types.confines(record, index) {
                let size = types.layout(member.ty).size;
                let whole = Access {
                    pointer,
                    skip,
                    size,
                    align,
                    writes: false,
                };
                align = align.min(1 << (skip | 1 << 32).trailing_zeros());
                // The twin's pointers are larger, and move the members by multiples of this.
                let mut members = types[record].members.iter();
                if members.any(|member| types.holds_pointer(member.ty)) {
                    align = align.min(types[record].layout.map_or(1, |layout| layout.align));
                }
                let window = self.window(Length::Fixed(size), None, align, WindowKind::Part, true);
                pointer = Pointer {
                    window: self.temp(TOKEN, Op::Narrow(whole, window)),
                    offset: self.constant(Scalar::Long, 0),
                };
                skip = 0;
            }
        }
        vec![
            pointer.window,
            self.wrapping_with(BinaryOp::Add, pointer.offset, skip.into()),
        ]
    }

    /// A pointer to the root of a place, and the root's type.
    fn root_in_memory(&mut self, place: &'a Place) -> (Pointer, TypeId) {
        let unit = self.unit;
        match &place.root {
            Root::Variable(id) => (self.memory_of(*id), unit[*id].ty.ty),
            Root::Deref(address) => {
                let pointee = unit.types.pointee(unit[*address].ty).unwrap_or(place.ty);
                (pointer(&self.followed(*address)), pointee.ty)
            }
            Root::Value(expr) => {
                let value = self.expr(*expr);
                // It ends with the statement, so every variable so far outlives it.
                let outer = std::mem::replace(&mut self.scope, Var(self.out.slice.vars.len()));
                let pointer = self.temporary(unit[*expr].ty, &value);
                self.scope = outer;
                (pointer, unit[*expr].ty)
            }
            Root::Literal(ty, initializer) => {
                let value = self.initializer(*ty, initializer);
                (self.temporary(*ty, &value), *ty)
            }
            Root::String(bytes) => {
                let window = self.window(
                    Length::Fixed(bytes.len() as u64 + 1),
                    None,
                    1,
                    WindowKind::Static,
                    false,
                );
                (self.start_of(window), place.ty.ty)
            }
        }
    }
}

fn has_lane_index(place: &Place) -> bool {
    place
        .path
        .iter()
        .any(|step| matches!(step, ir::Step::Lane(_)))
}
