//! The checks: on places, on the pointers of built-in functions, and on pixels.

use super::pointer::{number, operation};
use super::{GREATEST_ALIGNMENT, window_pointer};
use crate::analyse::Checks;
use crate::emit::call::builtin_call;
use crate::emit::code::{Code, quoted};
use crate::emit::fault::Tag;
use crate::emit::place::Use;
use crate::emit::printer::Printer;
use crate::ir::{
    Access, Builtin, Effect, ExprId, ExprKind, Extent, ImageKind, LogicalOp, Place, Qualified,
    Root, Space, Step, Type, TypeId, Unit,
};

/// The bytes that an access reaches, counted from where its pointer points.
struct Reach {
    first: Code,
    size: Code,
    /// What the pointer itself must be aligned to.
    align: u64,
    writes: bool,
}

/// The arguments that every checking function starts with.
fn check(name: &str, site: ExprId, rest: impl IntoIterator<Item = Code>) -> Code {
    let first = [Code::atom("clasp"), number(site.0 + 1)];
    Code::call(name, &first.into_iter().chain(rest).collect::<Vec<_>>())
}

impl Printer<'_> {
    pub fn all(checks: Vec<Code>) -> Code {
        let all = checks
            .into_iter()
            .reduce(|a, b| a.binary(LogicalOp::And, b));
        all.unwrap_or_else(|| Code::atom("1"))
    }

    /// Evaluates `effect` only if the checks pass.
    pub fn only_if(checks: Vec<Code>, effect: Code) -> Code {
        Self::all(checks).choose(effect.cast("void"), Code::atom("0").cast("void"))
    }

    /// `value` if the checks pass, else zero.
    pub fn if_allowed(&mut self, checks: Vec<Code>, ty: TypeId, value: Code) -> Code {
        match self.unit.types[ty] {
            _ if checks.is_empty() => value,
            Type::Void => Self::only_if(checks, value),
            // `?:` takes no events.
            Type::Event => {
                let mut steps = Vec::new();
                let event = self.keep(ty, self.zero(ty), &mut steps);
                steps.push(Self::only_if(checks, event.clone().assign(value)));
                event.after(steps)
            }
            _ => {
                let value = self.choose(ty, Self::all(checks), value, self.zero(ty));
                self.hidden(ty, value)
            }
        }
    }

    /// Whether the compiler must be kept from reasoning about the checks.
    ///
    /// With every site checked, barriers may diverge. A CPU driver then sends all work-items the
    /// way that the first one took, so a condition that led to a barrier need not hold after all.
    /// Nothing may be concluded from such a condition, and no check may become one: every condition,
    /// what goes into a check, and what comes out of one, passes through a volatile variable.
    fn hides_checks(&self) -> bool {
        let may_diverge = self.reached.has_barrier && matches!(self.checks, Some(Checks::All));
        may_diverge && self.is_guarding() && !self.is_for_nvidia()
    }

    pub fn hidden(&mut self, ty: TypeId, value: Code) -> Code {
        match self.hides_checks() {
            true => self.opaque(ty, value),
            false => value,
        }
    }

    pub(super) fn hidden_pointer(&mut self, pointer: Code, space: Space) -> Code {
        match self.hides_checks() {
            true => self.behind_address(&window_pointer(space), pointer),
            false => pointer,
        }
    }

    pub fn hidden_uint(&mut self, value: Code) -> Code {
        match self.hides_checks() {
            true => self.opaque_uint(value),
            false => value,
        }
    }

    /// Adds a step that evaluates `id`, and gives the variable that keeps its value.
    pub fn settle(&mut self, id: ExprId, is_checked: bool, steps: &mut Vec<Code>) -> Code {
        let (ty, mut value) = (self.unit[id].ty, self.expr(id));
        if is_checked {
            value = self.hidden(ty, value);
        }
        self.keep(ty, value, steps)
    }

    /// The check of a place that starts at `*pointer`, whose value is `kept`.
    pub fn check_place(
        &self,
        site: ExprId,
        kept: Code,
        pointer: ExprId,
        place: &Place,
        usage: Use,
    ) -> Code {
        let types = &self.unit.types;
        let root = types.pointee(self.unit[pointer].ty).unwrap_or(place.ty).ty;
        let (mut first, mut part) = (0, root);
        for step in &place.path {
            if let &Step::Member(record, index) = step {
                first += self.layouts.member_offset(record, index);
                part = types[record].members[index].ty;
            }
        }
        let reach = Reach {
            first: number(first),
            size: self.size_of(part),
            align: self
                .needed_alignment(root)
                .min(self.unit.pointer_alignment(pointer)),
            writes: usage != Use::Read,
        };
        check_window(site, kept, reach)
    }

    /// A pointer to what holds pointers cannot be cast, so it is aligned anyway.
    fn needed_alignment(&self, ty: TypeId) -> u64 {
        match self.unit.types.holds_pointer(ty) {
            true => 1,
            false => self.layouts.of(ty).align.min(GREATEST_ALIGNMENT),
        }
    }

    pub fn check_lane(&self, site: ExprId, index: Code, lanes: u8) -> Code {
        check("clasp_check_lane", site, [index, number(lanes)])
    }

    /// A call of a built-in function that takes a pointer.
    pub fn guarded_call(&mut self, id: ExprId, builtin: &Builtin, arguments: &[ExprId]) -> Code {
        let (unit, types) = (self.unit, &self.unit.types);
        let pointee = |id: ExprId| types.pointee(unit[id].ty);
        if let (Effect::ToSpace, &[pointer]) = (builtin.effect, arguments)
            && let (Some(from), Some(to)) = (pointee(pointer), pointee(id))
        {
            let pointer = self.expr(pointer);
            return self.change_space(pointer, from.space, to.space, unit[id].ty);
        }
        let takes_literals =
            builtin.effect == Effect::Print || builtin.name.starts_with("__builtin_nan");
        if builtin.accesses.is_empty() || !self.is_checked(id) {
            let values = arguments
                .iter()
                .map(|&argument| match string(unit, argument) {
                    Some(text) if takes_literals => Code::atom(quoted(text)),
                    _ => {
                        let value = self.argument(argument, builtin);
                        self.passed(builtin, value, unit[argument].ty)
                    }
                });
            return builtin_call(&builtin.name, &values.collect::<Vec<_>>());
        }

        let mut steps = Vec::new();
        let mut values: Vec<_> = (arguments.iter())
            .map(
                |&argument| match unit[unit.without_conversions(argument)].kind {
                    // A memory order, or the zero that stands for no event, must stay a constant.
                    ExprKind::Named(_) | ExprKind::Int(_) => self.expr(argument),
                    _ => self.settle(argument, true, &mut steps),
                },
            )
            .collect();
        let mut checks = Vec::new();
        let mut count = None;
        for access in &builtin.accesses {
            let Some(pointee) = pointee(arguments[access.pointer]) else {
                continue;
            };
            checks.push(self.check_access(id, access, pointee, &values));
            if let Extent::Counted {
                count: position, ..
            } = access.extent
            {
                count = Some(position);
            }
        }
        for (value, &argument) in values.iter_mut().zip(arguments) {
            let hidden = self.hiding_pun(argument, builtin, value.clone());
            *value = self.passed(builtin, hidden, unit[argument].ty);
        }

        let ty = unit[id].ty;
        let call = |values: &[Code]| builtin_call(&builtin.name, values);
        let result = match (count, &builtin.accesses[..]) {
            // The whole group must reach a copy, and its event must be real: it copies nothing.
            (Some(count), _) => {
                let zero = self.zero(unit[arguments[count]].ty);
                values[count] = Self::all(checks).choose(values[count].clone(), zero);
                call(&values)
            }
            // `sincos` and its kin still have a result when their second one is dropped.
            (
                None,
                &[
                    Access {
                        pointer,
                        writes: true,
                        extent: Extent::Pointee,
                    },
                ],
            ) if builtin.effect == Effect::Pure && types[ty] != Type::Void => {
                let allowed = call(&values);
                let spare = pointee(arguments[pointer]).map_or(ty, |pointee| pointee.ty);
                values[pointer] = self.temporary(spare).prefix("&");
                Self::all(checks).choose(allowed, call(&values))
            }
            _ => self.if_allowed(checks, ty, call(&values)),
        };
        result.after(steps)
    }

    /// An argument as a built-in function takes it. A pointer that it may not follow can be a
    /// moved null, which the compiler must not see.
    fn passed(&self, builtin: &Builtin, value: Code, ty: TypeId) -> Code {
        let is_counted = |access: &Access| matches!(access.extent, Extent::Counted { .. });
        match self.unit.types.pointee(ty) {
            Some(to) if self.is_for_pocl() && builtin.accesses.iter().all(is_counted) => {
                operation(to.space, "address", &[value]).cast(&self.declare_pointer(to, ""))
            }
            _ => self.bare(value, ty),
        }
    }

    fn check_access(
        &self,
        site: ExprId,
        access: &Access,
        pointee: Qualified,
        values: &[Code],
    ) -> Code {
        let pointer = values[access.pointer].clone();
        let mut reach = Reach {
            first: number(0u32),
            size: self.size_of(pointee.ty),
            align: self.needed_alignment(pointee.ty),
            writes: access.writes,
        };
        match access.extent {
            Extent::Pointee => check_window(site, pointer, reach),
            Extent::Indexed {
                index,
                stride,
                size,
                align,
            } => {
                let arguments = [pointer, values[index].clone(), number(stride)];
                (reach.size, reach.align) = (number(size), align);
                check_window(site, operation(pointee.space, "leap", &arguments), reach)
            }
            Extent::Counted { count, stride } => {
                let count = values[count].clone();
                let stride = stride.map_or(number(1u32), |stride| values[stride].clone());
                reach.size = Code::call("clasp_span", &[count.clone(), stride, reach.size]);
                (count.prefix("!")).binary(LogicalOp::Or, check_window(site, pointer, reach))
            }
        }
    }

    /// What tells a fault which of the kernel's images `image` is.
    pub fn image_tag(&self, image: ExprId) -> Code {
        match &self.unit[image].kind {
            ExprKind::Load(Place {
                root: Root::Variable(parameter),
                ..
            }) => Code::atom(format!("tag_{}", self.names.variables[parameter])),
            ExprKind::Convert(image) => self.image_tag(*image),
            _ => number(0u32),
        }
    }

    /// A read or write of a pixel. A sampler keeps a read inside the image by itself.
    pub fn guarded_image_call(
        &mut self,
        id: ExprId,
        builtin: &Builtin,
        arguments: &[ExprId],
    ) -> Code {
        let (Type::Image(kind, _), Some((_, lanes))) = (
            self.unit.type_of(arguments[0]),
            self.unit.types.lanes(self.unit[arguments[1]].ty),
        ) else {
            return Code::call(&builtin.name, &self.exprs(arguments));
        };
        let (mut steps, mut values) = (Vec::new(), vec![self.expr(arguments[0])]);
        for &argument in &arguments[1..] {
            values.push(self.settle(argument, true, &mut steps));
        }
        let extents: &[&str] = match kind {
            ImageKind::Image1d | ImageKind::Image1dBuffer => &["width"],
            ImageKind::Image1dArray => &["width", "array_size"],
            ImageKind::Image2d => &["width", "height"],
            ImageKind::Image2dArray => &["width", "height", "array_size"],
            ImageKind::Image3d => &["width", "height", "depth"],
        };
        let writes = matches!(builtin.effect, Effect::WriteImage(_));
        let mut passed = vec![
            self.image_tag(arguments[0]),
            number(Tag::access(writes, 1).0),
        ];
        for (axis, lane) in [".x", ".y", ".z"].into_iter().enumerate() {
            passed.extend(match extents.get(axis) {
                Some(extent) => [
                    values[1].clone().postfix(if lanes > 1 { lane } else { "" }),
                    Code::call(&format!("get_image_{extent}"), &values[..1]),
                ],
                None => [number(0u32), number(1u32)],
            });
        }
        let checks = vec![check("clasp_check_pixel", id, passed)];
        let call = Code::call(&builtin.name, &values);
        self.if_allowed(checks, self.unit[id].ty, call).after(steps)
    }
}

fn check_window(site: ExprId, pointer: Code, reach: Reach) -> Code {
    let access = number(Tag::access(reach.writes, reach.align).0);
    let window = pointer.postfix(".window");
    check(
        "clasp_check",
        site,
        [window, reach.first, reach.size, number(reach.align), access],
    )
}

/// The text of `id`, if it is a string literal.
fn string(unit: &Unit, id: ExprId) -> Option<&[u8]> {
    match &unit[unit.without_conversions(id)].kind {
        ExprKind::Address(Place {
            root: Root::String(text),
            ..
        }) => Some(text),
        _ => None,
    }
}
