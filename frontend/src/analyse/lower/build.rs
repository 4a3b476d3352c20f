//! Short ways to append steps.

use super::cells::{self, Kind, TOKEN};
use super::{Lowering, Purpose, Value};
use crate::analyse::slice::{Label, Op, Pointer, Step, Temp, Var};
use crate::ir::{BinaryOp, CompareOp, Qualified, Scalar, Space, TypeId};

impl Lowering<'_> {
    pub(super) fn temp(&mut self, ty: Scalar, op: Op) -> Temp {
        let temp = Temp(self.out.slice.temps.len());
        self.out.slice.temps.push(ty);
        self.steps.push(Step::Let(temp, op));
        temp
    }

    pub(super) fn type_of(&self, temp: Temp) -> Scalar {
        self.out.slice.temps[temp.0]
    }

    pub(super) fn constant(&mut self, ty: Scalar, value: i128) -> Temp {
        self.temp(ty, Op::Constant(ty.wrap(value)))
    }

    pub(super) fn convert(&mut self, ty: Scalar, value: Temp) -> Temp {
        if self.type_of(value) == ty {
            value
        } else {
            self.temp(ty, Op::Convert(value))
        }
    }

    pub(super) fn wrapping(&mut self, op: BinaryOp, a: Temp, b: Temp) -> Temp {
        self.temp(self.type_of(a), Op::Binary(op, a, b, None))
    }

    pub(super) fn wrapping_with(&mut self, op: BinaryOp, a: Temp, b: i128) -> Temp {
        let b = self.constant(self.type_of(a), b);
        self.wrapping(op, a, b)
    }

    pub(super) fn compare(&mut self, op: CompareOp, a: Temp, b: Temp) -> Temp {
        self.temp(Scalar::Int, Op::Compare(op, a, b))
    }

    pub(super) fn compare_with(&mut self, op: CompareOp, a: Temp, b: i128) -> Temp {
        let b = self.constant(self.type_of(a), b);
        self.compare(op, a, b)
    }

    pub(super) fn select(&mut self, condition: Temp, then: Temp, otherwise: Temp) -> Temp {
        let var = self.var(self.type_of(then));
        self.steps.push(Step::If(
            condition,
            vec![Step::Set(var, then)],
            vec![Step::Set(var, otherwise)],
        ));
        self.read(&[var])[0]
    }

    pub(super) fn start_of(&mut self, window: usize) -> Pointer {
        Pointer {
            window: self.temp(TOKEN, Op::Window(window)),
            offset: self.constant(Scalar::Long, 0),
        }
    }

    /// `pointer`, which points to a `to`, moved by `count` times `size` bytes.
    pub(super) fn moved(
        &mut self,
        (pointer, to): (Pointer, Qualified),
        op: BinaryOp,
        count: Temp,
        size: u64,
    ) -> Pointer {
        let is_narrow = self.unit.types.size_t == Scalar::UInt;
        let count = if is_narrow {
            self.convert(Scalar::Int, count)
        } else {
            count
        };
        let count = self.convert(Scalar::Long, count);
        let size = self.constant(Scalar::Long, size.into());
        let small = |this: &mut Self, offset| match (this.purpose, to.space) {
            (Purpose::Bounds, Space::Private | Space::Generic) => {
                this.temp(Scalar::Long, Op::SmallOffset(Pointer { offset, ..pointer }))
            }
            _ => offset,
        };
        let bytes = self.temp(Scalar::Long, Op::Bytes(count, size));
        let bytes = small(self, bytes);
        let mut offset = self.wrapping(op, pointer.offset, bytes);
        if self.unit.types.holds_pointer(to.ty) {
            offset = small(self, offset);
        }
        Pointer { offset, ..pointer }
    }

    /// A value that is not known. Each cell that is a number comes from `op`.
    pub(super) fn untracked(&mut self, ty: TypeId, op: impl Fn() -> Op) -> Value {
        (cells::of(&self.unit.types, ty).into_iter())
            .map(|cell| match cell.kind {
                Kind::Integer | Kind::Opaque => self.temp(cell.ty, op()),
                Kind::Window => self.temp(cell.ty, Op::Escaped),
                Kind::Offset => self.temp(cell.ty, Op::Unknown),
            })
            .collect()
    }

    pub(super) fn unknown(&mut self, ty: TypeId) -> Value {
        self.untracked(ty, || Op::Unknown)
    }

    pub(super) fn opaque(&mut self, ty: TypeId, operands: &[Temp]) -> Value {
        self.untracked(ty, || Op::Opaque(operands.to_vec()))
    }

    /// Notes that the pointers in a value go where the slice does not follow them.
    pub(super) fn escape(&mut self, ty: TypeId, value: &[Temp]) {
        for (cell, temp) in cells::of(&self.unit.types, ty).iter().zip(value) {
            if cell.kind == Kind::Window {
                self.steps.push(Step::Escape(*temp));
            }
        }
    }

    pub(super) fn var(&mut self, ty: Scalar) -> Var {
        self.out.slice.vars.push(ty);
        Var(self.out.slice.vars.len() - 1)
    }

    pub(super) fn vars_for(&mut self, ty: TypeId) -> Vec<Var> {
        cells::of(&self.unit.types, ty)
            .iter()
            .map(|cell| self.var(cell.ty))
            .collect()
    }

    pub(super) fn read(&mut self, vars: &[Var]) -> Value {
        vars.iter()
            .map(|var| self.temp(self.out.slice.vars[var.0], Op::Read(*var)))
            .collect()
    }

    pub(super) fn write(&mut self, vars: &[Var], value: &[Temp]) {
        debug_assert_eq!(vars.len(), value.len());
        self.steps.extend(
            vars.iter()
                .zip(value)
                .map(|(var, temp)| Step::Set(*var, *temp)),
        );
    }

    pub(super) fn forget(&mut self, vars: &[Var]) {
        self.steps.extend(vars.iter().map(|var| Step::Forget(*var)));
    }

    pub(super) fn label(&mut self) -> Label {
        self.out.slice.labels += 1;
        Label(self.out.slice.labels - 1)
    }

    /// The steps that `build` appends, as a list of their own.
    pub(super) fn nested(&mut self, build: impl FnOnce(&mut Self)) -> Vec<Step> {
        let outer = std::mem::take(&mut self.steps);
        self.depth += 1;
        build(self);
        self.depth -= 1;
        std::mem::replace(&mut self.steps, outer)
    }

    pub(super) fn block(&mut self, label: Label, build: impl FnOnce(&mut Self)) {
        let body = self.nested(build);
        self.steps.push(Step::Block(label, body));
    }

    pub(super) fn branch(
        &mut self,
        condition: Temp,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let step = Step::If(condition, self.nested(then), self.nested(otherwise));
        self.steps.push(step);
    }
}

/// The cells of a pointer value, by name.
pub fn pointer(value: &[Temp]) -> Pointer {
    Pointer {
        window: value[0],
        offset: value[1],
    }
}
