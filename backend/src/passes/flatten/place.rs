//! Reading, writing and pointing to places.

use clasp_frontend::ir::{self, ExprId, Qualified, Space, Step, Type, Update};

use super::Flatten;
use super::swizzle::{self, Pick};
use crate::lir::{Arithmetic, Expr, ExprKind, Home, Lanes, Place, Root, StmtKind};

/// A place whose operands are evaluated.
pub(super) struct Lvalue {
    site: ExprId,
    pub place: Place,
    /// The lanes of `place`, if it has a swizzle.
    picks: Vec<Pick>,
    /// An index into that swizzle. Clang would store `v.wz[1]` to whatever follows `v.w`.
    index: Option<Expr>,
}

impl<'a> Flatten<'a> {
    /// A place that may be pointed to or written, up to its lanes.
    pub(super) fn object(&mut self, place: &'a ir::Place) -> Place {
        let mut object = self.value_or_object(place);
        if let (Root::Value(value), false) = (&mut object.root, self.frame.is_constant) {
            let ty = Qualified::new(value.ty, Space::Private);
            let var = self.module.memory("unnamed", ty, Home::Function);
            self.push(StmtKind::Declare(var, Some(value.take())));
            object.root = Root::Var(var);
        }
        object
    }

    fn value_or_object(&mut self, place: &'a ir::Place) -> Place {
        let (unit, types) = (self.unit, &self.unit.types);
        let (root, ty) = match &place.root {
            &ir::Root::Variable(id) => match (self.known_value(id), unit[id].ty.ty) {
                (Some(value), ty) => (Root::Value(value), ty),
                (None, ty) => (Root::Var(self.var(id)), ty),
            },
            &ir::Root::Deref(pointer) => {
                let ty = types.pointee(unit[pointer].ty).unwrap_or(place.ty).ty;
                let align = unit.pointer_alignment(pointer);
                let root = Root::Deref {
                    pointer: self.expr(pointer),
                    align: (align < types.layout(ty).align).then_some(align),
                    may_alias: false,
                };
                (root, ty)
            }
            &ir::Root::Value(value) => (Root::Value(self.expr(value)), unit[value].ty),
            ir::Root::Literal(ty, parts) => (Root::Value(self.initializer(*ty, parts)), *ty),
            ir::Root::String(text) => (Root::String(text.clone()), place.ty.ty),
        };
        let mut object = Place::new(root, Qualified { ty, ..place.ty });
        for step in &place.path {
            if let &Step::Member(_, index) = step {
                object = self.module.member(object, index);
            }
        }
        object
    }

    /// The initial value of a private variable, where that must stand for it. A sampler can neither
    /// be assigned nor be made of anything but constants.
    fn known_value(&mut self, id: ir::VariableId) -> Option<Expr> {
        let variable = &self.unit[id];
        let is_sampler = self.unit.types[variable.ty.ty] == Type::Sampler;
        let is_fixed = is_sampler || (self.frame.is_constant && variable.ty.is_const);
        let is_private = variable.scope == ir::Scope::Block && variable.ty.space == Space::Private;
        if !is_fixed || !is_private {
            return None;
        }
        Some(match &variable.initializer {
            Some(value) if !self.names(value, id) => self.initializer(variable.ty.ty, value),
            _ => {
                let zero = self.module.int(0, ir::Scalar::Int);
                self.convert(zero, variable.ty.ty)
            }
        })
    }

    /// Whether `initializer` uses the variable `id`, which is in scope in its own.
    pub(super) fn names(&self, initializer: &ir::Initializer, id: ir::VariableId) -> bool {
        let mut found = false;
        self.unit.walk_initializer(initializer, &mut |node| {
            found |= matches!(node, ir::Node::Expr(expr) if matches!(self.unit[expr].kind.place(),
                Some(ir::Place { root: ir::Root::Variable(named), .. }) if *named == id));
        });
        found
    }

    /// Evaluates the operands of `source`, whose object is `place`. `later` is evaluated next.
    fn lvalue(
        &mut self,
        site: ExprId,
        mut place: Place,
        source: &ir::Place,
        later: Option<ExprId>,
    ) -> Lvalue {
        let index = source.path.last().and_then(|step| match *step {
            Step::Lane(index) => Some(index),
            _ => None,
        });
        if index.iter().chain(&later).any(|&id| self.assigns(id)) {
            place.operands_mut(&mut |operand| *operand = self.keep(operand.take()));
        }
        let mut index = index.map(|index| self.expr(index));
        if later.is_some_and(|id| self.assigns(id)) {
            index = index.map(|index| self.keep(index));
        }
        let mut picks = Vec::new();
        if let Type::Vector(scalar, width) = self.unit.types[place.ty.ty] {
            picks = swizzle::picks(&source.path, width).unwrap_or_default();
            if !picks.is_empty() {
                place.lanes = Lanes::Picked(picks.iter().map(|pick| pick.lane).collect());
                place.ty.ty = self.module.number(scalar, picks.len() as u8);
            } else if let Some(index) = index.take() {
                (place.lanes, place.ty.ty) = (Lanes::At(index, width), source.ty.ty);
            }
        }
        Lvalue {
            site,
            place,
            picks,
            index,
        }
    }

    pub(super) fn load(&mut self, site: ExprId, source: &'a ir::Place) -> Expr {
        let place = self.value_or_object(source);
        let lvalue = self.lvalue(site, place, source, None);
        self.read(&lvalue)
    }

    pub(super) fn read(&mut self, lvalue: &Lvalue) -> Expr {
        let value = self.read_place(lvalue.site, lvalue.place.clone());
        match &lvalue.index {
            Some(index) => {
                let lane = self.lane_of(Root::Value(value), lvalue, index);
                self.read_place(lvalue.site, lane)
            }
            None => value,
        }
    }

    /// The lane at `index` of `root`, which holds the swizzle of `lvalue`.
    fn lane_of(&mut self, root: Root, lvalue: &Lvalue, index: &Expr) -> Place {
        let (scalar, width) =
            (self.module.types.lanes(lvalue.place.ty.ty)).expect("it is a vector");
        let mut lane = Place::new(
            root,
            Qualified::new(self.module.scalar(scalar), Space::Private),
        );
        lane.lanes = Lanes::At(index.clone(), width);
        lane
    }

    pub(super) fn read_place(&mut self, site: ExprId, mut place: Place) -> Expr {
        let is_whole = place.members.is_empty() && matches!(place.lanes, Lanes::All);
        let is_direct = !place.is_indirect();
        match &mut place.root {
            Root::Value(value) if is_whole => return value.take(),
            _ if self.frame.is_constant => return place.read(),
            Root::Value(_) if is_direct => return place.read(),
            &mut Root::Var(var) if is_direct && self.module[var].is_register => {
                return place.read();
            }
            Root::Value(value) => place.root = Root::Var(self.set_temporary(value.take())),
            _ => {}
        }
        let var = self.temporary(place.ty.ty);
        self.push(StmtKind::Load(var, place)).site = Some(site);
        self.module.read(var)
    }

    pub(super) fn write(&mut self, lvalue: Lvalue, mut value: Expr) {
        if let Some(index) = &lvalue.index {
            let swizzle = self.read_place(lvalue.site, lvalue.place.clone());
            let copy = self.set_temporary(swizzle);
            let lane = self.lane_of(Root::Var(copy), &lvalue, index);
            self.write_place(lvalue.site, lane, value);
            value = self.module.read(copy);
        }
        if swizzle::are_assignable(&lvalue.picks) {
            return self.write_place(lvalue.site, lvalue.place, value);
        }
        let value = self.keep(value);
        for (at, pick) in (0..)
            .zip(&lvalue.picks)
            .filter(|(_, pick)| !pick.is_missing)
        {
            let (mut lane, part) = (
                lvalue.place.clone(),
                self.module.lanes(value.clone(), &[at]),
            );
            (lane.lanes, lane.ty.ty) = (Lanes::Picked(vec![pick.lane]), part.ty);
            self.write_place(lvalue.site, lane, part);
        }
    }

    pub(super) fn write_place(&mut self, site: ExprId, place: Place, value: Expr) {
        match place
            .whole_variable()
            .filter(|&var| self.module[var].is_register)
        {
            Some(register) => drop(self.push(StmtKind::Assign(register, value))),
            None => self.push(StmtKind::Store(place, value)).site = Some(site),
        }
    }

    /// Writes `value`, and gives it if it `is_used`.
    fn write_and_give(&mut self, lvalue: Lvalue, value: Expr, is_used: bool) -> Expr {
        let result = match is_used {
            true => {
                let var = self.set_temporary(value);
                self.module.read(var)
            }
            false => value,
        };
        let given = if is_used {
            result.clone()
        } else {
            Expr::zero(result.ty)
        };
        self.write(lvalue, result);
        given
    }

    pub(super) fn assign(
        &mut self,
        site: ExprId,
        source: &'a ir::Place,
        value: ExprId,
        is_used: bool,
    ) -> Expr {
        let place = self.object(source);
        let lvalue = self.lvalue(site, place, source, Some(value));
        let value = self.expr(value);
        self.write_and_give(lvalue, value, is_used)
    }

    pub(super) fn update(&mut self, site: ExprId, update: &'a Update, is_used: bool) -> Expr {
        let place = self.object(&update.place);
        let lvalue = self.lvalue(site, place, &update.place, Some(update.operand));
        let operand = self.expr(update.operand);
        let mut old = self.read(&lvalue);
        let gives_old = is_used && update.is_postfix;
        if gives_old {
            old = self.keep(old);
        }
        let ty = update.place.ty.ty;
        let new = match self.unit.types[ty] {
            Type::Pointer(_) => Expr::new(
                ExprKind::Offset(update.op, [old.clone(), operand].into()),
                ty,
            ),
            _ => {
                let both = [self.convert(old.clone(), update.works_in), operand];
                let kind = ExprKind::Binary(update.op, Arithmetic::Unproved(site), both.into());
                self.convert(Expr::new(kind, update.works_in), ty)
            }
        };
        let new = self.write_and_give(lvalue, new, is_used && !gives_old);
        if gives_old { old } else { new }
    }

    /// The place that an `asm` statement writes, whatever its other operands change.
    pub(super) fn output(&mut self, id: ExprId) -> Lvalue {
        let source = self.unit[id].kind.place().expect("an output is a place");
        let place = self.object(source);
        let mut lvalue = self.lvalue(id, place, source, None);
        (lvalue.place).operands_mut(&mut |operand| *operand = self.keep(operand.take()));
        lvalue.index = lvalue.index.map(|index| self.keep(index));
        lvalue
    }
}
