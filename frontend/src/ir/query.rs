//! Small questions about expressions that several stages ask.

use super::{ExprId, ExprKind, Qualified, Root, Step, UnaryOp, Unit};

impl Unit {
    /// The expression under any casts.
    pub fn without_conversions(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Convert(operand) = self[expr].kind {
            expr = operand;
        }
        expr
    }

    /// What is pointed to before and after `expr`, if that converts one pointer to another.
    pub(crate) fn pointer_cast(&self, expr: ExprId) -> Option<(Qualified, Qualified)> {
        let ExprKind::Convert(operand) = self[expr].kind else {
            return None;
        };
        let pointee = |side: ExprId| self.types.pointee(self[side].ty);
        pointee(operand).zip(pointee(expr))
    }

    /// The value of an integer literal, perhaps negated or cast.
    pub fn literal(&self, expr: ExprId) -> Option<i128> {
        let (scalar, lanes) = self
            .types
            .lanes(self[expr].ty)
            .filter(|(scalar, _)| !scalar.is_float())?;
        Some(scalar.wrap(match self[expr].kind {
            ExprKind::Int(value) => value,
            ExprKind::Unary(UnaryOp::Negate, operand) => -self.literal(operand)?,
            // A `bool` becomes -1 in a vector.
            ExprKind::Convert(operand)
                if lanes == 1 || self.types.lanes(self[operand].ty) == Some((scalar, 1)) =>
            {
                self.literal(operand)?
            }
            _ => return None,
        }))
    }

    /// What a pointer must be a multiple of to be followed: the alignment of its pointee, or less
    /// where a typedef says so or it plainly points into a packed struct, as in `p->values[i]`.
    pub fn pointer_alignment(&self, pointer: ExprId) -> u64 {
        let natural = self.types.pointee(self[pointer].ty).map_or(1, |pointee| {
            let natural = self.types.layout(pointee.ty).align;
            pointee
                .align
                .map_or(natural, |align| natural.min(align.into()))
        });
        match &self[pointer].kind {
            ExprKind::Offset(_, base, _) => self.pointer_alignment(*base),
            ExprKind::Address(place) => {
                let members = place.path.iter().filter_map(|step| match step {
                    Step::Member(record, index) => Some(self.types[*record].members[*index].align),
                    _ => None,
                });
                let root = match place.root {
                    Root::Deref(parent) => self.pointer_alignment(parent),
                    _ => natural,
                };
                members.fold(root.min(natural), u64::min)
            }
            _ => natural,
        }
    }
}
