//! The conversions that happen without a cast.

use super::constant::Value;
use super::{Checked, Checker, Reported};
use crate::diagnostic::Diagnostic;
use crate::ir::{ExprId, ExprKind, Qualified, Scalar, Space, Type, TypeId, UnaryOp};
use crate::lint::Lint;

impl Checker<'_> {
    /// `value` as a `ty`, with no questions asked. A scalar becomes a lane before a vector.
    pub(super) fn convert(&mut self, mut value: ExprId, ty: TypeId) -> ExprId {
        if self.unit[value].ty == ty {
            return value;
        }
        let kind = match self.unit.types[ty] {
            Type::Pointer(_)
                if self.is_null(value) || matches!(self.unit[value].kind, ExprKind::Null) =>
            {
                ExprKind::Null
            }
            Type::Vector(scalar, _) => {
                let lane = self.scalar(scalar);
                value = self.convert(value, lane);
                ExprKind::Convert(value)
            }
            _ => ExprKind::Convert(value),
        };
        self.push(kind, ty, self.unit[value].span)
    }

    pub(super) fn convert_to(&mut self, value: ExprId, scalar: Scalar, lanes: u8) -> ExprId {
        let ty = self.intern(Type::number(scalar, lanes));
        self.convert(value, ty)
    }

    /// As [`Self::convert`], except that `true` fills a vector with -1, as assignments and casts do.
    pub(super) fn convert_or_fill(&mut self, mut value: ExprId, ty: TypeId) -> ExprId {
        if matches!(
            (self.unit.type_of(value), self.unit.types[ty]),
            (Type::Scalar(Scalar::Bool), Type::Vector(..))
        ) {
            let one = self.promote(value);
            value = self.push(
                ExprKind::Unary(UnaryOp::Negate, one),
                self.unit[one].ty,
                self.unit[one].span,
            );
        }
        self.convert(value, ty)
    }

    /// The integer promotions, which also turn an enum into its integer.
    pub(super) fn promote(&mut self, value: ExprId) -> ExprId {
        match self.lanes_of(value) {
            Some((scalar, 1)) => self.convert_to(value, promoted(scalar), 1),
            _ => value,
        }
    }

    /// Whether `value` is a null pointer constant: a constant 0, perhaps cast to `void *`.
    pub(super) fn is_null(&self, value: ExprId) -> bool {
        match self.unit.type_of(value) {
            Type::Pointer(Qualified { ty, space, .. }) => {
                matches!(self.unit[value].kind, ExprKind::Null)
                    && self.unit.types[ty] == Type::Void
                    && matches!(space, Space::Private | Space::Generic)
            }
            _ => self.is_integer(value) && matches!(self.evaluate(value), Some(Value::Int(0))),
        }
    }

    /// `value`, if it can be tested against zero.
    pub(super) fn truth(&mut self, value: ExprId) -> Checked<ExprId> {
        let ty = self.unit.type_of(value);
        match ty {
            Type::Scalar(_) | Type::Pointer(_) => return Ok(value),
            Type::Enum(_) => return Ok(self.promote(value)),
            _ => {}
        }
        let message = format!(
            "a condition must be a number or a pointer, but this is `{}`",
            self.describe_value(value)
        );
        let mut error = Diagnostic::error(self.unit[value].span, message);
        if let Type::Vector(..) = ty {
            error = error.help("test its lanes with `any(…)` or `all(…)`");
        }
        Err(self.report(error))
    }

    /// Converts as an assignment, an argument or a `return` does.
    pub(super) fn convert_implicitly(&mut self, value: ExprId, ty: TypeId) -> Checked<ExprId> {
        if self.unit[value].ty == ty && !matches!(self.unit.types[ty], Type::Void) {
            return Ok(value);
        }
        match (self.unit.type_of(value), self.unit.types[ty]) {
            (
                Type::Scalar(_) | Type::Enum(_),
                Type::Scalar(_) | Type::Enum(_) | Type::Vector(..),
            ) => {}
            (Type::Pointer(_), Type::Scalar(Scalar::Bool)) => {}
            (_, Type::Pointer(_)) | (Type::Scalar(_), Type::Event) if self.is_null(value) => {}
            (_, Type::Sampler) if self.is_sampler_constant(value) => {}
            (_, Type::Sampler) if self.is_integer(value) => {
                self.warn(Lint::Sampler, self.unit[value].span, "drivers reject a sampler that is not made of constants; take a `sampler_t` parameter");
            }
            (Type::Pointer(from), Type::Pointer(to)) => {
                self.compare_pointees(value, from, to, ty)?
            }
            _ => return Err(self.mismatch(value, ty)),
        }
        Ok(self.convert_or_fill(value, ty))
    }

    pub(super) fn is_sampler_constant(&self, value: ExprId) -> bool {
        self.is_integer(value) && self.evaluate(value).is_some()
    }

    fn compare_pointees(
        &mut self,
        value: ExprId,
        from: Qualified,
        to: Qualified,
        ty: TypeId,
    ) -> Checked<()> {
        let types = &self.unit.types;
        let (mut outer, mut inner) = (encloses(to.space, from.space), (from, to));
        while let (true, Some(from), Some(to)) =
            (outer, types.pointee(inner.0.ty), types.pointee(inner.1.ty))
        {
            (outer, inner) = (from.space == to.space, (from, to));
        }
        if !outer {
            return Err(self.changes_space(value, inner.0.space, inner.1.space, ty));
        }
        let problem = if !self.are_compatible(types[from.ty], types[to.ty]) {
            "points to another type"
        } else if from.is_const && !to.is_const && to.space != Space::Constant {
            "loses its `const`"
        } else if from.is_volatile && !to.is_volatile {
            "loses its `volatile`"
        } else {
            return Ok(());
        };
        let message = format!(
            "this `{}` {problem} when it is used as `{}`",
            self.describe_value(value),
            self.describe(ty)
        );
        let warning = Diagnostic::warning(Lint::PointerTypes, self.unit[value].span, message);
        let is_float = |it: Qualified| {
            types
                .lanes(it.ty)
                .is_some_and(|(scalar, _)| scalar.is_float())
        };
        // The atomic functions take pointers to `volatile`.
        self.report(match is_float(from) && !is_float(to) && to.is_volatile {
            true => warning.help("atomic functions take these bits for an integer's; to update floating point, loop around `atomic_cmpxchg`"),
            false => warning,
        });
        Ok(())
    }

    /// Whether pointers to the two types convert without a warning.
    pub(super) fn are_compatible(&self, a: Type, b: Type) -> bool {
        match (a, b) {
            (Type::Void, _) | (_, Type::Void) => true,
            (Type::Array(a, 0), Type::Array(b, _)) | (Type::Array(a, _), Type::Array(b, 0)) => {
                a == b
            }
            (Type::Enum(id), Type::Scalar(scalar)) | (Type::Scalar(scalar), Type::Enum(id)) => {
                self.unit.types[id].scalar == scalar
            }
            _ => a == b,
        }
    }

    pub(super) fn changes_space(
        &mut self,
        value: ExprId,
        from: Space,
        to: Space,
        ty: TypeId,
    ) -> Reported {
        let message = format!(
            "expected `{}`, found `{}`, which points to another address space",
            self.describe(ty),
            self.describe_value(value)
        );
        let help = match to {
            Space::Private | Space::Generic => format!(
                "a pointer with no address space cannot reach `{0}` memory; add `{0}` to its type",
                from.name()
            ),
            _ => format!(
                "a pointer to `{}` memory cannot become one to `{}` memory",
                from.name(),
                to.name()
            ),
        };
        self.advise(self.unit[value].span, message, help)
    }

    pub(super) fn mismatch(&mut self, value: ExprId, ty: TypeId) -> Reported {
        let found = self.unit[value].ty;
        let expected = self.describe(ty);
        let mut error = Diagnostic::error(
            self.unit[value].span,
            format!("expected `{expected}`, found `{}`", self.describe(found)),
        );
        error.help = match (self.unit.types[found], self.unit.types[ty]) {
            (Type::Vector(_, from), Type::Vector(_, to)) if from == to => {
                Some(format!("convert it with `convert_{expected}(…)`"))
            }
            (Type::Vector(_, from), Type::Vector(_, to)) if from < to => {
                Some(format!("add the other lanes: `({expected})(…, …)`"))
            }
            (Type::Vector(..), Type::Vector(..)) => {
                Some("select lanes, as with `.xy` or `.lo`".into())
            }
            (Type::Vector(..), Type::Scalar(_)) => Some("select a lane, as with `.x`".into()),
            (Type::Pointer(pointee), _) if pointee.ty == ty => {
                Some("read what it points to, with `*` or `[…]`".into())
            }
            (_, Type::Pointer(pointee)) if pointee.ty == found => {
                Some("take its address with `&`".into())
            }
            (Type::Scalar(_), Type::Sampler) => {
                Some("a sampler is made of constants, such as `CLK_FILTER_NEAREST`".into())
            }
            _ => None,
        };
        self.report(error)
    }
}

/// Whether a pointer to `outer` can hold any pointer to `inner`.
pub fn encloses(outer: Space, inner: Space) -> bool {
    outer == inner || outer == Space::Generic && inner != Space::Constant
}

pub fn promoted(scalar: Scalar) -> Scalar {
    if scalar < Scalar::Int {
        Scalar::Int
    } else {
        scalar
    }
}

/// The type that the usual arithmetic conversions give. [`Scalar`] is ordered by rank, and a wider
/// signed type holds every narrower unsigned one.
pub fn common(a: Scalar, b: Scalar) -> Scalar {
    promoted(a.max(b))
}
