//! Making, moving and comparing the twin's pointers.

use super::{GREATEST_ALIGNMENT, instantiate, window_pointer};
use crate::analyse::ParameterUse;
use crate::emit::code::{Code, quoted};
use crate::emit::fault::Tag;
use crate::emit::printer::Printer;
use crate::emit::types::qualifier;
use crate::ir::{
    BinaryOp, CompareOp, ExprId, ExprKind, Place, Qualified, Root, Scalar, Space, Step, Type,
    TypeId, Unit, VariableId,
};

/// A whole object, as a pointer to it starts out.
pub(super) struct Object {
    pub base: Code,
    pub length: Code,
    pub tag: Code,
    pub align: Code,
}

pub(super) fn number(value: impl Into<u64>) -> Code {
    Code::atom(format!("{}u", value.into()))
}

/// A call of one of the functions in `support/pointer.cl`.
pub(super) fn operation(space: Space, name: &str, arguments: &[Code]) -> Code {
    Code::call(&format!("{}_{name}", window_pointer(space)), arguments)
}

fn is_null(unit: &Unit, id: ExprId) -> bool {
    matches!(
        unit[unit.without_conversions(id)].kind,
        ExprKind::Null | ExprKind::Int(0)
    )
}

impl Printer<'_> {
    /// The twin's form of `id`, if that makes or looks into a pointer.
    pub fn pointer_operation(&mut self, id: ExprId) -> Option<Code> {
        let unit = self.unit;
        let pointee = |id: ExprId| unit.types.pointee(unit[id].ty);
        Some(match unit[id].kind {
            ExprKind::Address(ref place) => self.point_to(place),
            ExprKind::Offset(op, pointer, count) => {
                let (pointee, pointer) = (pointee(id)?, self.expr(pointer));
                let count = (self.expr(count), unit[count].ty);
                self.moved(pointer, pointee, op, count)
            }
            ExprKind::Compare(op @ (CompareOp::Equal | CompareOp::NotEqual), a, b)
                if pointee(a).is_some() && (is_null(unit, a) || is_null(unit, b)) =>
            {
                let other = if is_null(unit, a) { b } else { a };
                self.condition(other).binary(op, Code::atom("0"))
            }
            ExprKind::Compare(op, a, b) => {
                (self.distance(pointee(a)?.space, a, b)).binary(op, Code::atom("0"))
            }
            ExprKind::Difference(a, b) => {
                let Qualified { ty, space, .. } = pointee(a)?;
                let size = match self.layouts.of(ty).size {
                    0 => number(1u32),
                    _ => self.size_of(ty),
                };
                (self.distance(space, a, b)).binary(BinaryOp::Divide, size.cast("ptrdiff_t"))
            }
            ExprKind::Convert(operand) => match (pointee(operand), unit.type_of(id)) {
                (Some(from), Type::Pointer(to)) if !is_null(unit, operand) => {
                    let pointer = self.expr(operand);
                    self.change_space(pointer, from.space, to.space, unit[id].ty)
                }
                // Nothing else can become a pointer in a kernel that is not refused.
                (_, Type::Pointer(_)) => self.zero(unit[id].ty),
                (None, _) | (_, Type::Void | Type::Scalar(Scalar::Bool)) => return None,
                (Some(from), _) => operation(from.space, "address", &[self.expr(operand)])
                    .cast(&self.type_name(unit[id].ty)),
            },
            _ => return None,
        })
    }

    /// The bytes from `b` up to `a`. They are compared as numbers, since C leaves the order of
    /// pointers outside one object undefined.
    fn distance(&mut self, space: Space, a: ExprId, b: ExprId) -> Code {
        let [a, b] = [a, b].map(|id| operation(space, "address", &[self.expr(id)]));
        a.binary(BinaryOp::Subtract, b).cast("ptrdiff_t")
    }

    /// `pointer` as a `ty`, which points into the space `to`; null if its object is not there.
    pub(super) fn change_space(
        &mut self,
        pointer: Code,
        from: Space,
        to: Space,
        ty: TypeId,
    ) -> Code {
        let (named, direction) = match (from, to) {
            _ if from == to => return pointer,
            (Space::Constant, _) | (_, Space::Constant) => {
                return self.zero(ty).after(vec![pointer]);
            }
            (named, Space::Generic) => (named, "to_generic"),
            (Space::Generic, named) => (named, "from_generic"),
            _ => return self.zero(ty).after(vec![pointer]),
        };
        self.require(&window_pointer(named), |_| {
            let tag = number(Tag::of(None, named, false).0 & Tag::SPACE).whole();
            instantiate(include_str!("../support/generic.cl"), named).replace("TAG", &tag)
        });
        operation(named, direction, &[pointer])
    }

    /// `pointer` moved by `count` elements, which comes with its type.
    pub fn moved(
        &mut self,
        pointer: Code,
        pointee: Qualified,
        op: BinaryOp,
        (count, count_type): (Code, TypeId),
    ) -> Code {
        let types = &self.unit.types;
        let count = match op {
            BinaryOp::Subtract => count.cast("size_t").prefix("-"),
            _ => count,
        };
        let size = self.layouts.of(pointee.ty).size;
        let greatest = u128::from(size) << (8 * types.layout(count_type).size);
        let can_overflow = size > 1 && greatest >> (8 * types.size_t.size() - 1) != 0;
        let name = if can_overflow { "leap" } else { "move" };
        let moved = operation(
            pointee.space,
            name,
            &[pointer, count, self.size_of(pointee.ty)],
        );
        if !types.holds_pointer(pointee.ty) || size == 0 {
            return moved;
        }
        // An offset that has wrapped around could land in the middle of a pointer, and forge one.
        let element = self.size_of(self.unit.types.innermost(pointee.ty));
        operation(pointee.space, "on_element", &[moved, element])
    }

    /// Only the driver knows the size of an event.
    pub fn size_of(&self, ty: TypeId) -> Code {
        match self.unit.types[self.unit.types.innermost(ty)] {
            Type::Event => Code::atom(format!("sizeof({})", self.type_name(ty))),
            _ => number(self.layouts.of(ty).size),
        }
    }

    /// The C pointer within `pointer`, which has the type `ty`.
    pub fn bare(&self, pointer: Code, ty: TypeId) -> Code {
        match self.unit.types.pointee(ty) {
            Some(pointee) => operation(pointee.space, "bare", &[pointer])
                .cast(&self.declare_pointer(pointee, "")),
            None => pointer,
        }
    }

    fn point_to(&mut self, place: &Place) -> Code {
        let (types, space) = (&self.unit.types, place.ty.space);
        let whole = |object: Object| {
            let Object {
                base,
                length,
                tag,
                align,
            } = object;
            operation(space, "object", &[base, length, tag, number(0u32), align])
        };
        let mut pointer = match &place.root {
            Root::Deref(pointer) => self.expr(*pointer),
            Root::Variable(variable) => whole(self.variable_object(*variable)),
            Root::String(bytes) => whole(string_object(bytes)),
            Root::Value(value) => {
                let (ty, value) = (self.unit[*value].ty, self.expr(*value));
                whole(self.unnamed_object(ty, value))
            }
            Root::Literal(ty, initializer) => {
                let value = self.assignable(*ty, Some(initializer));
                whole(self.unnamed_object(*ty, value))
            }
        };
        for step in &place.path {
            // C has no pointer to a lane.
            let &Step::Member(record, index) = step else {
                continue;
            };
            let offset = number(self.layouts.member_offset(record, index));
            pointer = if types.confines(record, index) {
                let size = self.size_of(types[record].members[index].ty);
                let pointer = self.hidden_pointer(pointer, space);
                operation(space, "member", &[pointer, offset, size])
            } else {
                operation(space, "move", &[pointer, offset, number(1u32)])
            };
        }
        pointer
    }

    pub(super) fn variable_object(&self, id: VariableId) -> Object {
        let Qualified {
            ty,
            space,
            is_const,
            ..
        } = self.unit[id].ty;
        let align = self.alignment_of(id);
        Object {
            base: bytes(self.variable(id).prefix("&"), space),
            length: self.size_of(ty),
            tag: number(Tag::of(Some(id), space, !is_const && space != Space::Constant).0),
            align: number(align.min(GREATEST_ALIGNMENT)),
        }
    }

    fn unnamed_object(&mut self, ty: TypeId, value: Code) -> Object {
        let storage = self.lasting_temporary(ty);
        let base = bytes(storage.clone().prefix("&"), Space::Private);
        Object {
            base: base.after(vec![storage.assign(value)]),
            length: self.size_of(ty),
            tag: number(Tag::of(None, Space::Private, true).0),
            align: number(self.layouts.of(ty).align.min(GREATEST_ALIGNMENT)),
        }
    }

    /// Declares what the body of a twin knows a kernel's parameter as, beyond its value.
    pub fn guarded_argument(&self, parameter: VariableId, usage: &ParameterUse) -> Option<String> {
        let (ty, name) = (
            self.unit[parameter].ty.ty,
            &self.names.variables[&parameter],
        );
        if let Type::Image(..) = self.unit.types[ty] {
            let tag = Tag::of(Some(parameter), Space::Global, false);
            return Some(format!("uint tag_{name} = {};", number(tag.0)));
        }
        let Qualified {
            ty: element, space, ..
        } = self.unit.types.pointee(ty)?;
        let whole = Code::atom(format!("whole_{name}"));
        let mut tag = number(Tag::of_argument(parameter, space, usage.is_writable).0);
        if space != Space::Local {
            let unset = whole.clone().choose(number(0u32), Code::atom("CLASP_SET"));
            tag = tag.binary(BinaryOp::Xor, unset);
        }
        // The driver places local memory, so its address shows how it is aligned.
        let (base, skew) = match space {
            Space::Local => (bytes(whole.clone(), space), whole.cast("size_t")),
            _ => {
                let start = Code::atom(format!("start_{name}"));
                (
                    bytes(whole, space).binary(BinaryOp::Add, start.clone()),
                    start,
                )
            }
        };
        // The mask changes nothing, but lets the compiler drop the test from ordinary accesses.
        let mask = number(self.layouts.of(element).align).prefix("-");
        let arguments = [
            base,
            Code::atom(format!("length_{name}")),
            tag,
            skew.cast("uint").binary(BinaryOp::And, mask),
            number(GREATEST_ALIGNMENT),
        ];
        let pointer = operation(space, "object", &arguments);
        Some(format!("{} = {pointer};", self.declare(ty, name)))
    }

    /// The end of a twin's entry point, where a work-item reports its first fault.
    pub fn report(&self, parameters: &[VariableId]) -> Vec<String> {
        let mut lines = vec!["clasp_end: if (state.fault.site != 0) {".to_owned()];
        for &parameter in parameters {
            if let Some(pointee) = self.unit.types.pointee(self.unit[parameter].ty.ty) {
                let tag = number(Tag::of_argument(parameter, pointee.space, false).0);
                let name = &self.names.variables[&parameter];
                lines.push(format!("    clasp_complete(clasp, {tag}, length_{name});"));
            }
        }
        let record = "(__global clasp_fault *)(faults + faults_start)";
        lines.extend([format!("    clasp_report(clasp, {record});"), "}".into()]);
        lines
    }
}

pub(super) fn string_object(text: &[u8]) -> Object {
    Object {
        base: bytes(Code::atom(quoted(text)), Space::Constant),
        length: number(text.len() as u64 + 1),
        tag: number(Tag::of(None, Space::Constant, false).0),
        align: number(1u32),
    }
}

fn bytes(pointer: Code, space: Space) -> Code {
    pointer.cast(&format!("{}char *", qualifier(space)))
}
