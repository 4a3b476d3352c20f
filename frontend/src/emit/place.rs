//! Reading, writing and pointing to places.

use super::code::{Code, Level, quoted};
use super::expr::truth;
use super::lanes::Swizzle;
use super::names;
use super::printer::Printer;
use super::types::qualifiers;
use crate::ir::{
    BinaryOp, Effect, ExprId, ExprKind, Initializer, Node, Place, Root, Scalar, Step, Type, TypeId,
    Update,
};

/// A place that is ready to be used.
pub(super) struct Target {
    /// What must be evaluated first, once.
    pub steps: Vec<Code>,
    /// The checks that must all pass before it is touched.
    pub checks: Vec<Code>,
    pub lvalue: Code,
    /// The vector and its lanes, if they must be stored one by one.
    pub scattered: Option<(Code, Swizzle)>,
}

/// What is done with a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    Write,
    /// Read and then written, so that its text is evaluated twice.
    Modify,
}

impl Printer<'_> {
    /// A place that needs no check, for one use.
    pub fn lvalue(&mut self, place: &Place) -> Code {
        self.target(None, place, Use::Write).lvalue
    }

    pub fn address(&mut self, place: &Place, pointer: TypeId) -> Code {
        let lvalue = self.lvalue(place);
        match self.unit.types.pointee(pointer) {
            Some(pointee) if pointee.ty != place.ty.ty => lvalue,
            _ => lvalue.prefix("&"),
        }
    }

    pub fn load(&mut self, site: ExprId, place: &Place) -> Code {
        let ty = place.ty.ty;
        let target = self.target(Some(site), place, Use::Read);
        let value = self.read(ty, target.lvalue);
        self.if_allowed(target.checks, ty, value)
            .after(target.steps)
    }

    fn read(&self, ty: TypeId, lvalue: Code) -> Code {
        match self.unit.types[ty] {
            Type::Scalar(Scalar::Bool) => truth(lvalue),
            _ => lvalue,
        }
    }

    pub fn assign(&mut self, site: ExprId, place: &Place, value: ExprId, is_used: bool) -> Code {
        let Target {
            mut steps,
            checks,
            lvalue,
            scattered,
        } = self.target(Some(site), place, Use::Write);
        let (ty, value) = (place.ty.ty, self.expr(value));
        if checks.is_empty() {
            return self.store(ty, lvalue, scattered, value).after(steps);
        }
        let value = self.keep(ty, value, &mut steps);
        let store = Self::only_if(checks, self.store(ty, lvalue, scattered, value.clone()));
        if !is_used {
            return store.after(steps);
        }
        steps.push(store);
        value.after(steps)
    }

    pub fn update(&mut self, site: ExprId, update: &Update, is_used: bool) -> Code {
        let ty = update.place.ty.ty;
        if self.is_native(site, update) {
            let lvalue = self.lvalue(&update.place);
            let symbol = update.op.name();
            if update.is_postfix {
                return lvalue.postfix(&symbol.repeat(2));
            }
            let text = format!("{lvalue} {symbol}= {}", self.expr(update.operand));
            return Code::new(Level::Assignment, text);
        }

        let Target {
            mut steps,
            mut checks,
            lvalue,
            scattered,
        } = self.target(Some(site), &update.place, Use::Modify);
        let operand = self.settled_operand(update.operand, &mut steps);
        let gives_old = is_used && update.is_postfix;
        if !checks.is_empty() {
            let allowed = self.temporary_as(|_, name| format!("int {name}"));
            steps.push(allowed.clone().assign(Self::all(checks)));
            checks = vec![allowed];
        }
        let mut old = self.read(ty, lvalue.clone());
        old = self.if_allowed(checks.clone(), ty, old);
        if gives_old {
            old = self.keep(ty, old, &mut steps);
        }
        let mut new = self.updated(site, update, old.clone(), operand);
        if checks.is_empty() {
            new = self.store(ty, lvalue, scattered, new);
            if !gives_old {
                return new.after(steps);
            }
            steps.push(new);
            return old.after(steps);
        }
        new = self.keep(ty, new, &mut steps);
        let store = Self::only_if(checks, self.store(ty, lvalue, scattered, new.clone()));
        if !is_used {
            return store.after(steps);
        }
        steps.push(store);
        if gives_old { old } else { new }.after(steps)
    }

    /// Whether C's own operator does what an update must.
    fn is_native(&self, site: ExprId, update: &Update) -> bool {
        let (types, ty) = (&self.unit.types, update.place.ty.ty);
        let is_float = |ty| types.lanes(ty).is_some_and(|(scalar, _)| scalar.is_float());
        let truncates = is_float(update.works_in) && !is_float(ty);
        let needs_more = types[ty] == Type::Scalar(Scalar::Bool)
            || (self.is_guarding() && types.pointee(ty).is_some())
            || self.has_checks(site, &update.place)
            || self.is_indirect(&update.place)
            || (truncates && self.must_define(site))
            || (self.remedy(site, update.op, update.works_in, update.operand)).is_some();
        !needs_more
    }

    /// The value that an update stores.
    fn updated(&mut self, site: ExprId, update: &Update, old: Code, operand: Code) -> Code {
        let (ty, works_in) = (update.place.ty.ty, update.works_in);
        if let Some(pointee) = self.unit.types.pointee(ty) {
            let count = (operand, self.unit[update.operand].ty);
            return match self.is_guarding() {
                true => self.moved(old, pointee, update.op, count),
                false => old.binary(update.op, count.0),
            };
        }
        let old = self.convert(site, old, ty, works_in);
        let remedy = self.remedy(site, update.op, works_in, update.operand);
        let new = self.apply(remedy, update.op, works_in, old, operand);
        self.convert(site, new, works_in, ty)
    }

    /// The operand of an update, with its side effects done before the place is read.
    fn settled_operand(&mut self, operand: ExprId, steps: &mut Vec<Code>) -> Code {
        let (unit, mut has_effects) = (self.unit, false);
        unit.walk_expr(operand, &mut |node| {
            let Node::Expr(expr) = node else { return };
            has_effects |= match &unit[expr].kind {
                ExprKind::Builtin(builtin, _) => match builtin.effect {
                    Effect::Pure => builtin.accesses.iter().any(|access| access.writes),
                    effect => !matches!(effect, Effect::Query(_)),
                },
                ExprKind::Assign(..) | ExprKind::Update(_) | ExprKind::Call(..) => true,
                _ => false,
            };
        });
        let ty = unit[operand].ty;
        let is_float = unit
            .types
            .lanes(ty)
            .is_some_and(|(lane, _)| lane.is_float());
        let mut settle = |printer: &mut Self, id| {
            let value = printer.expr(id);
            printer.keep(ty, value, steps)
        };
        match unit[operand].kind {
            _ if !has_effects => self.expr(operand),
            // The product stays beside the sum, so that the driver fuses them as in the source.
            ExprKind::Binary(op @ BinaryOp::Multiply, left, right) if is_float => {
                settle(self, left).binary(op, settle(self, right))
            }
            _ => settle(self, operand),
        }
    }

    /// Whether using `place` at `site` takes any check.
    fn has_checks(&self, site: ExprId, place: &Place) -> bool {
        let has_index = place.path.iter().any(|step| matches!(step, Step::Lane(_)));
        (has_index || matches!(place.root, Root::Deref(_))) && self.is_checked(site)
    }

    fn target(&mut self, site: Option<ExprId>, place: &Place, usage: Use) -> Target {
        let types = &self.unit.types;
        let checked = site.filter(|&site| self.has_checks(site, place));
        let (mut steps, mut checks) = (Vec::new(), Vec::new());
        let (width, swizzle) = self.lanes_of(place);
        let is_indirect = usage != Use::Read && self.is_indirect(place);
        // What is evaluated twice, or only if a check passes, must have no side effects left.
        let is_settled = checked.is_some() || usage == Use::Modify || is_indirect;

        let mut lvalue = match &place.root {
            Root::Variable(variable) => self.variable(*variable),
            Root::String(bytes) => Code::atom(quoted(bytes)),
            Root::Deref(pointer) if is_settled => {
                let kept = self.settle(*pointer, checked.is_some(), &mut steps);
                if let Some(site) = checked {
                    checks.push(self.check_place(site, kept.clone(), *pointer, place, usage));
                }
                self.dereference(kept, *pointer)
            }
            Root::Deref(pointer) => self.pointed_to(*pointer),
            Root::Value(value) if is_settled => self.settle(*value, false, &mut steps),
            Root::Value(value) => self.expr(*value),
            Root::Literal(ty, initializer) if is_settled => {
                let value = self.assignable(*ty, Some(initializer));
                self.keep(*ty, value, &mut steps)
            }
            Root::Literal(ty, initializer) => {
                let mut parts = self.initializer(*ty, initializer);
                if let Initializer::Value(_) = **initializer {
                    parts = format!("{{{parts}}}");
                }
                Code::new(Level::Prefix, format!("({}){parts}", self.type_name(*ty)))
            }
        };

        for step in &place.path {
            if let Step::Member(record, index) = step {
                let member = &types[*record].members[*index];
                lvalue = lvalue.postfix(&format!(".{}", names::member(member, *index)));
            }
        }
        let mut scattered = None;
        match (place.path.last(), swizzle) {
            (Some(Step::Lane(index)), swizzle) => {
                let mut index = match is_settled {
                    true => self.settle(*index, checked.is_some(), &mut steps),
                    false => self.expr(*index),
                };
                let lanes = swizzle.as_ref().map_or(width, Swizzle::count);
                checks.extend(checked.map(|site| self.check_lane(site, index.clone(), lanes)));
                match swizzle {
                    Some(swizzle) if is_indirect => {
                        let [lane, is_there] = swizzle.lane_at(index);
                        checks.push(is_there);
                        index = lane;
                    }
                    Some(swizzle) => lvalue = swizzle.apply(lvalue),
                    None => {}
                }
                lvalue = lvalue.postfix(&format!("[{index}]"));
            }
            (_, Some(swizzle)) => {
                let vector = lvalue.clone();
                lvalue = swizzle.apply(lvalue);
                scattered = is_indirect.then_some((vector, swizzle));
            }
            (_, None) => {}
        }
        Target {
            steps,
            checks,
            lvalue,
            scattered,
        }
    }

    /// The lanes of the vector that a place is part of, and the swizzle that leads from there.
    fn lanes_of(&self, place: &Place) -> (u8, Option<Swizzle>) {
        let types = &self.unit.types;
        let member = place.path.iter().rev().find_map(|step| match step {
            Step::Member(record, index) => Some(types[*record].members[*index].ty),
            _ => None,
        });
        let vector = member.or_else(|| self.root_type(place));
        let width = vector.and_then(|ty| types.lanes(ty)).map_or(1, |v| v.1);
        (width, Swizzle::of(&place.path, width))
    }

    /// Whether a place has a swizzle that C's own assignment cannot be trusted with.
    fn is_indirect(&self, place: &Place) -> bool {
        let is_indexed = matches!(place.path.last(), Some(Step::Lane(_)));
        let (_, swizzle) = self.lanes_of(place);
        swizzle.is_some_and(|swizzle| is_indexed || !swizzle.is_assignable())
    }

    /// `lvalue = value`, for those parts of a [`Target`].
    fn store(
        &mut self,
        ty: TypeId,
        lvalue: Code,
        scattered: Option<(Code, Swizzle)>,
        value: Code,
    ) -> Code {
        let Some((vector, swizzle)) = scattered else {
            return lvalue.assign(value);
        };
        let mut steps = Vec::new();
        let value = self.keep(ty, value, &mut steps);
        steps.extend(swizzle.stores(&vector, &value));
        value.after(steps)
    }

    /// The type of the whole object, unless that is a string.
    fn root_type(&self, place: &Place) -> Option<TypeId> {
        let unit = self.unit;
        match place.root {
            Root::Variable(variable) => Some(unit[variable].ty.ty),
            Root::Deref(pointer) => unit.types.pointee(unit[pointer].ty).map(|to| to.ty),
            Root::Value(value) => Some(unit[value].ty),
            Root::Literal(ty, _) => Some(ty),
            Root::String(_) => None,
        }
    }

    fn pointed_to(&mut self, pointer: ExprId) -> Code {
        let is_wrapped = self.needs_wrapper(pointer);
        match self.unit[pointer].kind {
            ExprKind::Offset(BinaryOp::Add, array, index) if !self.is_guarding() && !is_wrapped => {
                let array = self.expr(array);
                array.postfix(&format!("[{}]", self.expr(index)))
            }
            _ => {
                let value = self.expr(pointer);
                self.dereference(value, pointer)
            }
        }
    }

    /// Whether `pointer` must be followed through a struct: taken out of its packed one, it would
    /// promise the alignment of its type, or else it may alias.
    fn needs_wrapper(&self, pointer: ExprId) -> bool {
        let types = &self.unit.types;
        types.pointee(self.unit[pointer].ty).is_some_and(|to| {
            self.unit.pointer_alignment(pointer) < types.layout(to.ty).align || self.may_alias(to)
        })
    }

    /// `*value`, where `value` is that of the expression `pointer`.
    fn dereference(&mut self, mut value: Code, pointer: ExprId) -> Code {
        let (types, ty) = (&self.unit.types, self.unit[pointer].ty);
        if self.is_guarding() {
            value = self.bare(value, ty);
        }
        let Some(to) = types.pointee(ty) else {
            return value.prefix("*");
        };
        let is_pointer = |ty| matches!(ty, Type::Pointer(_));
        let wrapper = if self.is_guarding() && types.contains(to.ty, is_pointer) {
            // Mesa's compiler crashes on a copy of one of the twin's pointers straight from a cast.
            let align = self.layouts.of(to.ty).align;
            Some(self.wrapper(to.ty, align))
        } else {
            let align = self.unit.pointer_alignment(pointer);
            self.needs_wrapper(pointer)
                .then(|| self.wrapper(to.ty, align))
        };
        match wrapper {
            Some(wrapper) => {
                let wrapped = value.cast(&format!("{}{wrapper} *", qualifiers(to)));
                wrapped.postfix("->value")
            }
            None => value.prefix("*"),
        }
    }
}
