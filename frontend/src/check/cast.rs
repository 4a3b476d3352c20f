//! Casts, vector literals and reinterpretation.

use super::convert::encloses;
use super::expression::Operand;
use super::types::Declared;
use super::{Checked, Checker, counted};
use crate::diagnostic::Diagnostic;
use crate::ir::{Builtin, ExprId, ExprKind, Initializer, Place, Root, Scalar, Space, Type, TypeId};
use crate::parse::ast::{self, TypeName};
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn cast(
        &mut self,
        name: &TypeName,
        operand: &ast::Expr,
        span: Span,
    ) -> Checked<Operand> {
        let ty = self.type_name(name)?.ty;
        // A vector literal is a primary expression: `(float4)(a, b).x` selects from the whole.
        let (head, suffixes) = match &operand.kind {
            ast::ExprKind::Postfix(head, suffixes) => (&**head, &suffixes[..]),
            _ => (operand, &[][..]),
        };
        if let (Type::Vector(..), ast::ExprKind::Parenthesized(inner)) =
            (self.unit.types[ty], &head.kind)
        {
            let span = if suffixes.is_empty() {
                span
            } else {
                name.span.to(head.span)
            };
            let vector = match &inner.kind {
                ast::ExprKind::Comma(parts) => self
                    .values(parts)
                    .and_then(|parts| self.vector_of(ty, parts, span)),
                _ => self.value(inner).and_then(|mut value| {
                    // Unlike a cast, a literal fills the lanes with 1 for `true`.
                    if self.unit.type_of(value) == Type::Scalar(Scalar::Bool) {
                        value = self.promote(value);
                    }
                    self.cast_value(value, ty, span)
                }),
            };
            return self.suffixes(vector.map(Operand::Value), span, suffixes);
        }
        let value = self.value(operand)?;
        self.require_half_enabled(ty, name.span)?;
        self.cast_value(value, ty, span).map(Operand::Value)
    }

    fn cast_value(&mut self, mut value: ExprId, ty: TypeId, span: Span) -> Checked<ExprId> {
        let is_integer =
            matches!(self.unit.types.lanes(ty), Some((scalar, 1)) if !scalar.is_float());
        match (self.unit.type_of(value), self.unit.types[ty]) {
            (from, to) if from == to => {}
            (_, Type::Void) => {}
            (
                Type::Scalar(_) | Type::Enum(_),
                Type::Scalar(_) | Type::Enum(_) | Type::Vector(..),
            ) => {}
            (_, Type::Pointer(_)) if self.is_integer(value) || self.is_null(value) => {}
            (Type::Pointer(_), _) if is_integer => {
                // A twin lays out structs that hold pointers otherwise, so this is folded here.
                if let Some(offset @ 1..) = self.offset_from_null(value) {
                    value = self.int(offset, self.unit.types.size_t, span);
                }
            }
            (Type::Scalar(_), Type::Event) if self.is_null(value) => {}
            (_, Type::Sampler) if self.is_sampler_constant(value) => {}
            (Type::Pointer(from), Type::Pointer(to)) => {
                if !encloses(from.space, to.space) && !encloses(to.space, from.space) {
                    return Err(self.changes_space(value, from.space, to.space, ty));
                }
            }
            (_, Type::Record(id)) if self.unit.types[id].is_union => {
                return self.cast_to_union(value, ty, span);
            }
            (from, to) => {
                let target = self.describe(ty);
                let mut error = Diagnostic::error(
                    span,
                    format!(
                        "`{}` cannot be cast to `{target}`",
                        self.describe_value(value)
                    ),
                );
                if matches!((from, to), (Type::Vector(_, a), Type::Vector(_, b)) if a == b) {
                    error = error.help(format!("use `convert_{target}(…)` to convert the lanes, or `as_{target}(…)` to keep the bits"));
                }
                return Err(self.report(error));
            }
        }
        let converted = self.convert_or_fill(value, ty);
        self.unit[converted].span = span;
        Ok(converted)
    }

    /// GNU C's cast of a value to a union that has a member of its type.
    fn cast_to_union(&mut self, value: ExprId, ty: TypeId, span: Span) -> Checked<ExprId> {
        let position = match self.unit.types[ty] {
            Type::Record(id) => self.unit.types[id]
                .members
                .iter()
                .position(|member| member.ty == self.unit[value].ty),
            _ => None,
        };
        let Some(position) = position else {
            return Err(self.error(
                span,
                format!(
                    "`{}` has no member of type `{}`",
                    self.describe(ty),
                    self.describe_value(value)
                ),
            ));
        };
        let parts = Initializer::Parts(vec![(position as u64, Initializer::Value(value))]);
        let place = Place {
            root: Root::Literal(ty, Box::new(parts)),
            path: Vec::new(),
            ty: Declared::plain(ty).in_space(Space::Private),
        };
        self.load(Operand::Place(place, span))
    }

    /// The vector of type `ty` whose lanes `parts` list.
    pub(super) fn vector_of(
        &mut self,
        ty: TypeId,
        mut parts: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let (scalar, lanes) = self.unit.types.lanes(ty).expect("the type is a vector");
        let mut given = 0;
        for part in &mut parts {
            let width = self.lanes_of(*part).map_or(1, |(_, width)| width);
            let expected = self.intern(Type::number(scalar, width));
            *part = self.convert_implicitly(*part, expected)?;
            given += usize::from(width);
        }
        if given != lanes.into() {
            let name = self.describe(ty);
            let message = format!(
                "`{name}` has {lanes} lanes, but this gives {}",
                counted(given, "value")
            );
            return Err(self.advise(
                span,
                message,
                format!("give every lane, or one value for all: `({name})(0)`"),
            ));
        }
        Ok(self.push(ExprKind::Vector(parts), ty, span))
    }

    /// `as_float4(value)` and its kin.
    pub(super) fn reinterpret(
        &mut self,
        mut value: ExprId,
        ty: TypeId,
        span: Span,
    ) -> Checked<ExprId> {
        let types = &self.unit.types;
        let (from, to) = (
            types.layout(self.unit[value].ty).size,
            types.layout(ty).size,
        );
        let (source, target) = (self.describe_value(value), self.describe(ty));
        let number = match self.unit.type_of(value) {
            Type::Pointer(_) => Some((types.size_t, 1)),
            _ => self.lanes_of(value),
        };
        let Some((scalar, lanes)) =
            number.filter(|_| matches!(types[ty], Type::Scalar(_) | Type::Vector(..)))
        else {
            let message = format!("taking the bits of `{source}` as `{target}` is not supported");
            return Err(self.advise(span, message, "put the two in a union"));
        };
        if from != to {
            let message = format!(
                "`as_{target}` needs {}, but `{source}` has {from}",
                counted(to as usize, "byte")
            );
            return Err(self.advise(
                self.unit[value].span,
                message,
                "to convert the value instead, use a cast or a `convert_` function",
            ));
        }
        value = self.convert_to(value, scalar, lanes);
        let builtin = Builtin::reinterpretation(
            (scalar, lanes),
            &target,
            self.unit.types.lanes(ty).map_or(1, |(_, lanes)| lanes),
        );
        Ok(self.push(ExprKind::Builtin(Box::new(builtin), vec![value]), ty, span))
    }
}
