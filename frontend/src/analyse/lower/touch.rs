//! The further steps of a slice that is lowered for races.

use std::collections::HashMap;

use super::build::pointer;
use super::{Lowering, Purpose, Value, cells};
use crate::analyse::slice::{
    Act, Check, Footprint, Lanes, Op, Part, Pointer, Real, Step, Temp, Touch,
};
use crate::builtins::constant_named;
use crate::ir::{
    self, BinaryOp, Builtin, BuiltinId, Effect, ExprId, ExprKind, Extent, ImageAccess, Place, Root,
    Scalar, Type, TypeId, Types, UnaryOp, Unit,
};
use crate::lex::literal;

impl Touch {
    fn new(pointer: Pointer, footprint: Footprint, act: Act, parts: Vec<Part>) -> Self {
        Self {
            pointer,
            footprint,
            act,
            is_atomic: false,
            is_volatile: false,
            parts,
            literal: None,
        }
    }
}

/// The member that a place names, and its lanes.
struct Selected {
    ty: TypeId,
    /// The bytes before the member.
    skip: u64,
    lanes: Option<Vec<u8>>,
    /// Whether a number chooses the lane.
    is_indexed: bool,
}

impl Selected {
    fn of(types: &Types, whole: TypeId, place: &Place) -> Self {
        let (mut ty, mut skip) = (whole, 0);
        let (mut lanes, mut is_indexed) = (None::<Vec<u8>>, false);
        for step in &place.path {
            match step {
                ir::Step::Member(record, index) => {
                    let member = &types[*record].members[*index];
                    (ty, skip) = (member.ty, skip + member.offset);
                }
                ir::Step::Lanes(chosen) => {
                    let within = |lane: &u8| match &lanes {
                        Some(outer) => outer.get(usize::from(*lane)).copied(),
                        None => Some(*lane),
                    };
                    lanes = Some(chosen.iter().map_while(within).collect());
                }
                ir::Step::Lane(_) => is_indexed = true,
            }
        }
        Self {
            ty,
            skip,
            lanes,
            is_indexed,
        }
    }
}

impl Lowering<'_> {
    fn touch(&mut self, site: ExprId, mut touch: Touch) {
        // One copy stands for calls between any barriers.
        if self.outlined.is_some() {
            (touch.footprint, touch.parts) = (Footprint::Anywhere, Vec::new());
        }
        (self.steps).push(Step::Check(site, Check::Touch(Box::new(touch))));
    }

    /// Notes a vendor's own way to make a sub-group wait. Only the sanitizer judges what that orders.
    pub(super) fn vendors_barrier(&mut self, site: ExprId) {
        if self.purpose == Purpose::Races {
            let barrier = Check::Barrier { whole_group: false };
            self.steps.push(Step::Check(site, barrier));
        }
    }

    /// Notes a load or a store of a place, whose root has the type `whole` and lies at `root`.
    pub(super) fn touch_place(
        &mut self,
        site: ExprId,
        (root, whole): (Pointer, TypeId),
        place: &Place,
        act: Act,
        value: &[Temp],
    ) {
        if self.purpose != Purpose::Races {
            return;
        }
        let types = &self.unit.types;
        let Selected {
            ty,
            skip,
            lanes,
            is_indexed,
        } = Selected::of(types, whole, place);
        let parts = match (&lanes, types.lanes(ty)) {
            _ if is_indexed => Vec::new(),
            (Some(lanes), Some((scalar, all))) => (lanes.iter().enumerate())
                .filter(|(_, lane)| **lane < all)
                .map(|(position, lane)| Part {
                    offset: skip + u64::from(*lane) * scalar.size(),
                    size: scalar.size(),
                    ty: scalar,
                    value: (value.get(position))
                        .or(value
                            .first()
                            .filter(|_| act == Act::Read || scalar.is_float()))
                        .copied(),
                    lane: scalar.is_float().then_some(position as u8),
                })
                .collect(),
            _ => self.parts(ty, skip, value),
        };
        let size = types.layout(ty).size;
        let align = match place.root {
            Root::Deref(address) => self.unit.pointer_alignment(address),
            _ => types.layout(whole).align,
        };
        let touch = Touch {
            is_volatile: place.ty.is_volatile,
            literal: stored_literal(self.unit, site)
                .filter(|(scalar, _)| scalar.size() == size && align >= size && skip % size == 0),
            ..Touch::new(root, Footprint::Bytes { skip, size }, act, parts)
        };
        self.touch(site, touch);
    }

    /// The numbers in a value of type `ty` that lies `skip` bytes on.
    fn parts(&self, ty: TypeId, skip: u64, value: &[Temp]) -> Vec<Part> {
        let cells = cells::of(&self.unit.types, ty).into_iter().enumerate();
        let numbers = cells.filter_map(|(position, cell)| {
            let (ty, lanes) = cell.number?;
            Some((0..lanes).map(move |lane| Part {
                offset: skip + cell.offset + u64::from(lane) * ty.size(),
                size: ty.size(),
                ty,
                value: value.get(position).copied(),
                lane: (lanes > 1).then_some(lane),
            }))
        });
        numbers.flatten().collect()
    }

    /// In a slice for races: the width of the floating-point vector that a place is a part of, and
    /// the lanes that it picks.
    pub(super) fn float_lanes(&self, whole: TypeId, place: &Place) -> Option<(u8, Vec<u8>)> {
        let types = &self.unit.types;
        let selected = Selected::of(types, whole, place);
        let (scalar, count) = types.lanes(selected.ty)?;
        (scalar.is_float() && !selected.is_indexed).then_some((count, selected.lanes?))
    }

    /// Notes what a call of a built-in function does to memory, once its result is known.
    pub(super) fn touch_through(
        &mut self,
        site: ExprId,
        builtin: &Builtin,
        (arguments, values): (&[ExprId], &[Value]),
        result: &[Temp],
    ) {
        let unit = self.unit;
        let is_pure = matches!(builtin.effect, Effect::Pure | Effect::Query(_));
        if self.purpose != Purpose::Races || (is_pure && builtin.accesses.is_empty()) {
            return;
        }
        if builtin.id == BuiltinId::__builtin_amdgcn_wave_barrier {
            self.vendors_barrier(site);
        }
        // What `vstore` is given goes to memory as an assignment's value does.
        if builtin.id != BuiltinId::vstoreN || self.outlined.is_some() {
            (self.steps).push(Step::Check(site, Check::Use(values.concat())));
        }
        for access in &builtin.accesses {
            let touch = self.builtin_touch(site, builtin, access, (arguments, values), result);
            self.touch(site, touch);
        }
        for (argument, value) in arguments.iter().zip(values) {
            if let Type::Image(kind, access) = unit.type_of(*argument) {
                let coordinates = (self.integer(unit[arguments[1]].ty))
                    .map(|_| values[1].iter().copied().take(kind.axes()).collect());
                let (act, (colour, ty)) = match builtin.effect {
                    Effect::ReadImage(_) => (Act::Read, (result, unit[site].ty)),
                    Effect::WriteImage(_) => (Act::Write, (&values[2][..], unit[arguments[2]].ty)),
                    _ if access == ImageAccess::ReadOnly => continue,
                    _ => (Act::Write, (&[][..], unit[*argument].ty)),
                };
                let pointer = Pointer {
                    window: value[0],
                    offset: self.constant(Scalar::Long, 0),
                };
                let mut parts = self.parts(ty, 0, colour);
                let touch = match coordinates.filter(|_| !parts.is_empty()) {
                    Some(coordinates) => {
                        // Only the first channel is sure to be in the image.
                        parts.truncate(if act == Act::Write { 1 } else { 4 });
                        parts
                            .iter_mut()
                            .for_each(|part| (part.offset, part.size) = (0, 1));
                        Touch::new(pointer, Footprint::Pixel(coordinates), act, parts)
                    }
                    None => Touch::new(pointer, Footprint::Anywhere, act, Vec::new()),
                };
                self.touch(site, touch);
            }
        }
        let scope = arguments
            .get(1)
            .map(|scope| &unit[unit.without_conversions(*scope)].kind);
        let spans_group = scope.is_none_or(|scope| {
            matches!(scope, ExprKind::Named(name) if !name.ends_with("_work_item") && !name.ends_with("_sub_group"))
        });
        if matches!(
            builtin.id,
            BuiltinId::barrier | BuiltinId::work_group_barrier
        ) && spans_group
            && self.outlined.is_none()
        {
            self.steps
                .push(Step::Check(site, Check::Fence(values[0][0])));
        }
    }

    fn builtin_touch(
        &mut self,
        site: ExprId,
        builtin: &Builtin,
        access: &ir::Access,
        (arguments, values): (&[ExprId], &[Value]),
        result: &[Temp],
    ) -> Touch {
        let (unit, start) = (self.unit, pointer(&values[access.pointer]));
        let pointee = unit.types.pointee(unit[arguments[access.pointer]].ty);
        let is_atomic = builtin.effect == Effect::Atomic && access.pointer == 0;
        let act = match access.writes {
            false => Act::Read,
            true if builtin.effect == Effect::Atomic => atomic_act(builtin.id),
            true => Act::Write,
        };
        let (pointer, size) = match (access.extent, pointee) {
            (Extent::Pointee, Some(pointee)) => (start, unit.types.layout(pointee.ty).size),
            (
                Extent::Indexed {
                    index,
                    stride,
                    size,
                    ..
                },
                Some(to),
            ) => (
                self.moved((start, to), BinaryOp::Add, values[index][0], stride),
                size,
            ),
            _ => return Touch::new(start, Footprint::Anywhere, act, Vec::new()),
        };
        let mut parts = match act {
            Act::Read => self.parts(unit[site].ty, 0, result),
            // As `vstore`, which takes the value first.
            Act::Write if matches!(access.extent, Extent::Indexed { .. }) => {
                self.parts(unit[arguments[0]].ty, 0, &values[0])
            }
            _ => Vec::new(),
        };
        // The function converts, as `vload_half` does, or stores something else than an argument.
        if parts.iter().map(|part| part.size).sum::<u64>() != size {
            parts = vec![Part {
                offset: 0,
                size,
                ty: Scalar::Half,
                value: result.first().copied().filter(|_| act == Act::Read),
                lane: None,
            }];
        }
        Touch {
            is_atomic: is_atomic && builtin.id != BuiltinId::atomic_init,
            ..Touch::new(pointer, Footprint::Bytes { skip: 0, size }, act, parts)
        }
    }

    /// The flag for a barrier that a constant of the driver's is, as clang numbers them.
    pub(super) fn fence_flag(&mut self, name: &str) -> Option<Value> {
        let is_wanted = self.purpose == Purpose::Races && name.ends_with("_MEM_FENCE");
        let (_, ty, value) = constant_named(name).filter(|_| is_wanted)?;
        Some(vec![self.temp(ty, Op::Constant(value as i128))])
    }
}

fn atomic_act(id: BuiltinId) -> Act {
    use BuiltinId::*;
    match id {
        atomic_init
        | atomic_store
        | atomic_store_explicit
        | atomic_flag_clear
        | atomic_flag_clear_explicit => Act::Write,
        atomic_cmpxchg
        | atom_cmpxchg
        | __sync_val_compare_and_swap
        | atomic_compare_exchange_strong
        | atomic_compare_exchange_strong_explicit
        | atomic_compare_exchange_weak
        | atomic_compare_exchange_weak_explicit => Act::CompareExchange,
        _ => Act::Update,
    }
}

fn stored_literal(unit: &Unit, site: ExprId) -> Option<(Scalar, String)> {
    let ExprKind::Assign(_, value) = unit[site].kind else {
        return None;
    };
    let Type::Scalar(scalar) = unit.type_of(value) else {
        return None;
    };
    // One conversion is implied; more may be casts that change the number.
    let number = match unit[value].kind {
        ExprKind::Convert(number) => number,
        _ => value,
    };
    match &unit[number].kind {
        ExprKind::Float(text) => Some((scalar, text.clone())),
        _ => Some((scalar, unit.literal(number)?.to_string())),
    }
}

/// Adds the floating-point vectors that are no swizzles. `values` are the cells of the expressions.
pub fn note_lanes(unit: &Unit, values: &[(ExprId, Temp)], lanes: &mut HashMap<usize, Lanes>) {
    let width = |expr: &ExprId| unit.types.lanes(unit[*expr].ty).map_or(1, |it| it.1);
    for (expr, temp) in values {
        if let Type::Vector(scalar, count) = unit.type_of(*expr)
            && scalar.is_float()
        {
            lanes
                .entry(temp.0)
                .or_insert_with(|| match &unit[*expr].kind {
                    ExprKind::Vector(parts) => Lanes::Joined(parts.iter().map(width).collect()),
                    _ => Lanes::Each(count),
                });
        }
    }
}

/// Adds the floating-point numbers that no operator of two gives. `values` are the cells of the
/// expressions.
pub fn note_reals(unit: &Unit, values: &[(ExprId, Temp)], reals: &mut [Option<(Real, Scalar)>]) {
    // An expression comes before those that only pass its value on.
    let mut is_noted = Vec::from_iter(reals.iter().map(Option::is_some));
    for (expr, temp) in values {
        if std::mem::replace(&mut is_noted[temp.0], true) {
            continue;
        }
        let expr = &unit[*expr];
        let real = match &expr.kind {
            ExprKind::Float(text) => literal::float(text).ok().map(|it| Real::Literal(it.0)),
            ExprKind::Convert(_) => Some(Real::First),
            ExprKind::Unary(UnaryOp::Negate, _) => Some(Real::Negated),
            _ => None,
        };
        let ty = unit.types.lanes(expr.ty).map(|(scalar, _)| scalar);
        reals[temp.0] = real.zip(ty.filter(|ty| ty.is_float()));
    }
}
