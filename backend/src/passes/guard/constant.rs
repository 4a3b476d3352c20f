//! Fat pointers at program scope, where only constant expressions may build them.

use std::collections::HashMap;

use clasp_frontend::ir::{BinaryOp, CompareOp, LogicalOp, Scalar, Space};

use super::Guard;
use super::pointer::Object;
use crate::fault::Tag;
use crate::lir::{Expr, ExprKind, Place, Root, VarId};

/// A pointer's base, offset, length, tag, skew and alignment.
type Fields = [Expr; 6];

impl Guard<'_> {
    pub(super) fn globals(&mut self, globals: &mut [(VarId, Expr)]) {
        // No constant expression can take a fat pointer apart, so each use of a pointer variable
        // becomes its value as it was written.
        let mut pointers = HashMap::<VarId, Expr>::new();
        for (var, value) in globals {
            value.rewrite(&mut |expr| {
                let written = expr.register().and_then(|var| pointers.get(&var));
                written.cloned().unwrap_or(expr)
            });
            if self.module.types.pointee(value.ty).is_some() {
                pointers.insert(*var, value.clone());
            }
            self.constant(value);
        }
    }

    fn constant(&mut self, value: &mut Expr) {
        let ty = self.ty(value.ty);
        if let Some(to) = self.module.types.pointee(value.ty) {
            let [base, window @ ..] = self.fields(value, to.space);
            let parts = |parts: Vec<Expr>| ExprKind::Parts((0..).zip(parts).collect());
            let window = Expr::new(parts(window.into()), self.window(Expr::zero(ty)).ty.ty);
            value.kind = parts(vec![base, window]);
        } else if let ExprKind::Parts(parts) = &mut value.kind {
            parts.iter_mut().for_each(|(_, part)| self.constant(part));
        }
        value.ty = ty;
    }

    fn fields(&mut self, pointer: &Expr, space: Space) -> Fields {
        match &pointer.kind {
            ExprKind::Address(place) => self.constant_address(place),
            ExprKind::Convert(operand) => self.fields(operand, space),
            ExprKind::Offset(op, both) => {
                let mut fields = self.fields(&both[0], space);
                let to = self
                    .module
                    .types
                    .pointee(pointer.ty)
                    .expect("it is a pointer");
                let count = both[1].clone().convert(self.module.size_t());
                fields[1] = fields[1]
                    .take()
                    .binary(*op, count.binary(BinaryOp::Multiply, self.size_of(to.ty)));
                fields
            }
            ExprKind::Select(all) => {
                let [mut then, mut otherwise] = [1, 2].map(|side| self.fields(&all[side], space));
                std::array::from_fn(|at| {
                    all[0].clone().select(then[at].take(), otherwise[at].take())
                })
            }
            _ => self.null(space),
        }
    }

    fn null(&mut self, space: Space) -> Fields {
        let (size_t, uint) = (self.module.size_t(), self.module.scalar(Scalar::UInt));
        [self.module.bytes(space), size_t, size_t, uint, uint, uint].map(Expr::zero)
    }

    fn constant_address(&mut self, place: &Place) -> Fields {
        use BinaryOp::{Add, Or, Subtract};
        let (space, zero) = (place.ty.space, self.module.size(0));
        let [mut base, mut offset, mut length, mut tag, mut skew, align] =
            match (&place.root, self.whole(&place.root)) {
                (Root::Deref { pointer, .. }, _) => self.fields(pointer, space),
                (
                    _,
                    Some(Object {
                        base,
                        length,
                        tag,
                        align,
                    }),
                ) => [base, zero.clone(), length, tag, self.module.uint(0), align],
                (_, None) => self.null(space),
            };
        for &(record, index) in &place.members {
            let member = &self.module.types[record].members[index];
            let (ty, at) = (member.ty, member.offset);
            offset = offset.binary(Add, self.module.size(at));
            if self.module.types.confines(record, index) {
                let (size, room) = (
                    self.size_of_fat(ty),
                    length.clone().binary(Subtract, offset.clone()),
                );
                let starts_inside =
                    self.module
                        .compare(offset.clone(), CompareOp::LessEqual, length);
                let ends_inside = self
                    .module
                    .compare(size.clone(), CompareOp::LessEqual, room);
                length = self
                    .module
                    .logical(starts_inside, LogicalOp::And, ends_inside)
                    .select(size, zero.clone());
                base = base.offset(offset.clone());
                skew = skew.binary(Add, offset.convert(tag.ty));
                tag = tag.binary(Or, self.module.uint(Tag::MEMBER));
                offset = zero.clone();
            }
        }
        [base, offset, length, tag, skew, align]
    }
}
