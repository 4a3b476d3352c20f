//! Making, moving and comparing fat pointers.

use clasp_frontend::ir::{BinaryOp, CompareOp, Effect, Qualified, Space, Type, TypeId, UnaryOp};

use super::types::{TAG, WINDOW};
use super::{GREATEST_ALIGNMENT, Guard};
use crate::fault::Tag;
use crate::lir::{Arithmetic, Expr, ExprKind, Module, Place, Root, Routine};

/// A whole object, as a pointer to it starts out.
pub struct Object {
    pub base: Expr,
    pub length: Expr,
    pub tag: Expr,
    pub align: Expr,
}

/// A fat pointer into `space`, from its base, length, tag, skew and alignment.
pub fn object(module: &Module, space: Space, fields: [Expr; 5]) -> Expr {
    let ty = module.fat_pointer(space).expect("pointers are fat by now");
    Routine::Object(space).call(fields.into(), ty)
}

fn is_null(pointer: &Expr) -> bool {
    matches!(
        pointer.without_conversions().kind,
        ExprKind::Zero | ExprKind::Int(0)
    )
}

impl Guard<'_> {
    /// What `expr` is in the twin.
    pub(super) fn value(&mut self, mut expr: Expr) -> Expr {
        let pointee = |this: &Self, ty| this.module.types.pointee(ty);
        let (ty, result) = (self.ty(expr.ty), pointee(self, expr.ty));
        match &mut expr.kind {
            ExprKind::Address(place) => return self.point_to(place),
            ExprKind::Offset(op, both) => {
                let [pointer, count] = both.each_mut().map(|part| self.value(part.take()));
                return self.moved(pointer, result.expect("it is a pointer"), *op, count);
            }
            ExprKind::Compare(op, both) => {
                if let Some(to) = pointee(self, both[0].ty) {
                    return self.compare(to.space, *op, both.each_mut().map(Expr::take));
                }
            }
            // `define` has made both point to bytes.
            ExprKind::Difference(both) => {
                let to = pointee(self, both[0].ty).expect("they are pointers");
                let bytes = self.distance(to.space, both.each_mut().map(Expr::take));
                return match self.module.types.layout(to.ty).size {
                    ..=1 => bytes,
                    _ => bytes.binary(BinaryOp::Divide, self.size_of(to.ty).convert(ty)),
                };
            }
            ExprKind::Convert(operand) => match (pointee(self, operand.ty), result) {
                (Some(from), Some(to)) if !is_null(operand) => {
                    return self.change_space(operand.take(), from.space, to.space);
                }
                // Nothing else can become a pointer in a kernel that is not refused.
                (_, Some(_)) => return Expr::zero(ty),
                (Some(from), None) => return self.address(from.space, operand.take()).convert(ty),
                (None, None) => {}
            },
            ExprKind::Builtin(builtin, arguments) => {
                match (
                    builtin.effect,
                    arguments.first().and_then(|first| pointee(self, first.ty)),
                    result,
                ) {
                    (Effect::ToSpace, Some(from), Some(to)) => {
                        return self.change_space(arguments[0].take(), from.space, to.space);
                    }
                    _ => {
                        for argument in arguments {
                            *argument = self.argument(builtin, argument.take());
                        }
                        return expr;
                    }
                }
            }
            ExprKind::SizeOf(of) => *of = self.ty(*of),
            ExprKind::Read(place) => place.ty.ty = self.ty(place.ty.ty),
            _ => {}
        }
        expr.operands_mut(&mut |operand| *operand = self.value(operand.take()));
        Expr { ty, ..expr }
    }

    fn compare(&mut self, space: Space, op: CompareOp, [left, right]: [Expr; 2]) -> Expr {
        let is_equality = matches!(op, CompareOp::Equal | CompareOp::NotEqual);
        let number = if is_equality && (is_null(&left) || is_null(&right)) {
            let pointer = self.value(if is_null(&left) { right } else { left });
            let window = self.window(pointer);
            let set = self.module.uint(Tag::SET);
            self.module
                .member(window, TAG)
                .read()
                .binary(BinaryOp::And, set)
        } else {
            self.distance(space, [left, right])
        };
        let zero = Expr::zero(number.ty);
        self.module.compare(number, op, zero)
    }

    pub(super) fn window(&self, pointer: Expr) -> Place {
        let ty = Qualified::new(pointer.ty, Space::Private);
        self.module
            .member(Place::new(Root::Value(pointer), ty), WINDOW)
    }

    fn address(&mut self, space: Space, pointer: Expr) -> Expr {
        Routine::Address(space).call(vec![self.value(pointer)], self.module.size_t())
    }

    /// The bytes from the second pointer up to the first. They are compared as numbers, since C
    /// leaves the order of pointers outside one object undefined.
    fn distance(&mut self, space: Space, both: [Expr; 2]) -> Expr {
        let [left, right] = both.map(|pointer| self.address(space, pointer));
        left.binary(BinaryOp::Subtract, right)
            .convert(self.module.ptrdiff_t())
    }

    /// `pointer` as one into the space `to`; null if its object is not there.
    fn change_space(&mut self, pointer: Expr, from: Space, to: Space) -> Expr {
        let (pointer, ty) = (self.value(pointer), self.fat.pointer(to));
        match (from, to) {
            _ if from == to => pointer,
            (Space::Constant, _) | (_, Space::Constant) => Expr::zero(ty),
            (named, Space::Generic) => Routine::ToGeneric(named).call(vec![pointer], ty),
            (Space::Generic, named) => Routine::FromGeneric(named).call(vec![pointer], ty),
            _ => Expr::zero(ty),
        }
    }

    /// A fat `pointer` to a `to`, moved by `count` elements.
    fn moved(&mut self, pointer: Expr, to: Qualified, op: BinaryOp, mut count: Expr) -> Expr {
        let (fat, element, ty) = (
            self.ty(to.ty),
            self.module.types.innermost(to.ty),
            pointer.ty,
        );
        let types = &self.module.types;
        let size = types.layout(fat).size;
        let greatest = u128::from(size) << (8 * types.layout(count.ty).size);
        let routine = match size > 1 && greatest >> (8 * types.size_t.size() - 1) != 0 {
            true => Routine::CheckedMove(to.space),
            false => Routine::Move(to.space),
        };
        let holds_pointer = types.holds_pointer(to.ty) && size != 0;
        if op == BinaryOp::Subtract {
            let size_t = self.module.size_t();
            let negated = ExprKind::Unary(
                UnaryOp::Negate,
                Arithmetic::Wrapping,
                count.convert(size_t).into(),
            );
            count = Expr::new(negated, size_t);
        }
        let moved = routine.call(vec![pointer, count, self.size_of(to.ty)], ty);
        match holds_pointer {
            // An offset that has wrapped around could land in the middle of a pointer, and forge one.
            true => Routine::OnElement(to.space).call(vec![moved, self.size_of(element)], ty),
            false => moved,
        }
    }

    /// The size in the twin of the source's `ty`.
    pub(super) fn size_of(&mut self, ty: TypeId) -> Expr {
        let fat = self.ty(ty);
        self.size_of_fat(fat)
    }

    /// Only the driver knows the size of an event.
    pub(super) fn size_of_fat(&mut self, ty: TypeId) -> Expr {
        let types = &self.module.types;
        match types[types.innermost(ty)] {
            Type::Event => Expr::new(ExprKind::SizeOf(ty), self.module.size_t()),
            _ => self.module.size(types.layout(ty).size),
        }
    }

    /// The type of a thin pointer to the source's `to`.
    pub(super) fn thin_type(&mut self, to: Qualified) -> TypeId {
        let ty = self.ty(to.ty);
        self.module.pointer(Qualified { ty, ..to })
    }

    /// The C pointer within a fat `pointer` to a `to`.
    pub(super) fn thin(&mut self, pointer: Expr, to: Qualified) -> Expr {
        let bytes = Routine::Thin(to.space).call(vec![pointer], self.module.bytes(to.space));
        bytes.convert(self.thin_type(to))
    }

    fn point_to(&mut self, place: &mut Place) -> Expr {
        let space = place.ty.space;
        let mut pointer = match &mut place.root {
            Root::Deref { pointer, .. } => self.value(pointer.take()),
            root => match self.whole(root) {
                Some(Object {
                    base,
                    length,
                    tag,
                    align,
                }) => {
                    let skew = self.module.uint(0);
                    object(self.module, space, [base, length, tag, skew, align])
                }
                None => Expr::zero(self.fat.pointer(space)),
            },
        };
        for &(record, index) in &place.members {
            let (member, ty) = (&self.module.types[record].members[index], pointer.ty);
            let (member_ty, offset) = (member.ty, member.offset);
            let offset = self.module.size(offset);
            pointer = match self.module.types.confines(record, index) {
                true => Routine::Member(space)
                    .call(vec![pointer, offset, self.size_of_fat(member_ty)], ty),
                false => Routine::Move(space).call(vec![pointer, offset, self.module.size(1)], ty),
            };
        }
        pointer
    }

    /// The object that `root` is, unless that is a value, which has no address.
    pub(super) fn whole(&mut self, root: &Root) -> Option<Object> {
        let (address, length, tag, align) = match root {
            &Root::Var(id) => {
                let var = self.module[id].clone();
                let is_writable = !var.ty.is_const && var.ty.space != Space::Constant;
                let align = var.align.max(self.module.types.layout(var.ty.ty).align);
                let (address, bytes) = (self.module.address(id), self.module.bytes(var.ty.space));
                let tag = Tag::of(var.origin, var.ty.space, is_writable);
                (
                    address.convert(bytes),
                    self.size_of_fat(var.ty.ty),
                    tag,
                    align,
                )
            }
            Root::String(text) => {
                let length = self.module.size(text.len() as u64 + 1);
                (
                    self.module.string(text.clone()),
                    length,
                    Tag::of(None, Space::Constant, false),
                    1,
                )
            }
            Root::Deref { .. } | Root::Value(_) => return None,
        };
        Some(Object {
            base: address,
            length,
            tag: self.module.uint(tag.0),
            align: self.module.uint(align.min(GREATEST_ALIGNMENT) as u32),
        })
    }
}
