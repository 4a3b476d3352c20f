//! The twin's pointers at program scope, where only constant expressions may build them.

use super::pointer::{Object, number, string_object};
use crate::emit::code::{Code, list};
use crate::emit::fault::Tag;
use crate::emit::printer::Printer;
use crate::ir::{BinaryOp, CompareOp, ExprId, ExprKind, Initializer, LogicalOp, Place, Root, Step};

/// A pointer's base, offset, length, tag, skew and alignment.
type Fields = [Code; 6];

impl Printer<'_> {
    /// The initializer of a pointer with the value `id`.
    pub fn constant_pointer(&mut self, id: ExprId) -> String {
        let [base, window @ ..] = self.fields(id);
        format!("{{{base}, {{{}}}}}", list(&window))
    }

    fn fields(&mut self, id: ExprId) -> Fields {
        let unit = self.unit;
        match &unit[id].kind {
            ExprKind::Address(place) => self.constant_address(place),
            ExprKind::Convert(operand) => self.fields(*operand),
            ExprKind::Offset(op, pointer, count) => {
                let mut fields = self.fields(*pointer);
                let size = unit
                    .types
                    .pointee(unit[id].ty)
                    .map(|to| self.size_of(to.ty));
                let count = self.expr(*count).cast("size_t");
                let bytes = count.binary(BinaryOp::Multiply, size.unwrap_or(number(1u32)));
                fields[1] = fields[1].clone().binary(*op, bytes);
                fields
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let condition = self.expr(*condition);
                let (then, otherwise) = (self.fields(*then), self.fields(*otherwise));
                std::array::from_fn(|i| {
                    (condition.clone()).choose(then[i].clone(), otherwise[i].clone())
                })
            }
            ExprKind::Load(Place {
                root: Root::Variable(variable),
                path,
                ..
            }) if path.is_empty() => match unit[*variable].initializer {
                Some(Initializer::Value(value)) if value < id => self.fields(value),
                _ => null(),
            },
            _ => null(),
        }
    }

    fn constant_address(&mut self, place: &Place) -> Fields {
        let types = &self.unit.types;
        let whole =
            |Object {
                 base,
                 length,
                 tag,
                 align,
             }| { [base, number(0u32), length, tag, number(0u32), align] };
        let [mut base, mut offset, mut length, mut tag, mut skew, align] = match &place.root {
            Root::Variable(variable) => whole(self.variable_object(*variable)),
            Root::String(bytes) => whole(string_object(bytes)),
            Root::Deref(pointer) => self.fields(*pointer),
            Root::Value(_) | Root::Literal(..) => null(),
        };
        for step in &place.path {
            let &Step::Member(record, index) = step else {
                continue;
            };
            offset = offset.binary(
                BinaryOp::Add,
                number(self.layouts.member_offset(record, index)),
            );
            if types.confines(record, index) {
                let size = self.size_of(types[record].members[index].ty);
                let room = length.clone().binary(BinaryOp::Subtract, offset.clone());
                let starts_inside = offset.clone().binary(CompareOp::LessEqual, length);
                let ends_inside = size.clone().binary(CompareOp::LessEqual, room);
                length =
                    (starts_inside.binary(LogicalOp::And, ends_inside)).choose(size, number(0u32));
                base = base.binary(BinaryOp::Add, offset.clone());
                skew = skew.binary(BinaryOp::Add, offset);
                tag = tag.binary(BinaryOp::Or, number(Tag::MEMBER));
                offset = number(0u32);
            }
        }
        [base, offset, length, tag, skew, align]
    }
}

fn null() -> Fields {
    std::array::from_fn(|_| Code::atom("0"))
}
