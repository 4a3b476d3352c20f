//! Mistakes that constants show: indices, divisors, shifts and values that do not fit.

use clasp_frontend::ir::{
    BinaryOp, ExprId, ExprKind, Initializer, LogicalOp, Place, Root, Scalar, Space, Step, Type,
    TypeId, UnaryOp, Unit, constant_named,
};
use clasp_frontend::lex::literal;
use clasp_frontend::lint::Lint;

use crate::Linter;
use crate::text::whole_variable;

/// The value of each integer or sampler that the source fixes. Operands precede their operators.
pub fn fold(unit: &Unit) -> Vec<Option<i128>> {
    let mut values: Vec<Option<i128>> = Vec::with_capacity(unit.exprs.len());
    for expr in &unit.exprs {
        let scalar = match unit.types[expr.ty] {
            Type::Scalar(scalar) if !scalar.is_float() => Some(scalar),
            Type::Enum(id) => Some(unit.types[id].scalar),
            Type::Sampler => Some(Scalar::UInt),
            _ => None,
        };
        let value = scalar.and_then(|scalar| value_of(unit, &expr.kind, scalar, &values));
        values.push(value);
    }
    values
}

fn value_of(unit: &Unit, kind: &ExprKind, ty: Scalar, known: &[Option<i128>]) -> Option<i128> {
    let of = |expr: &ExprId| *known.get(expr.0 as usize)?;
    Some(match kind {
        ExprKind::Int(value) => *value,
        ExprKind::Named(name) => constant_named(name)?.2 as i128,
        ExprKind::Load(place) => {
            let variable = &unit[whole_variable(place)?];
            let is_fixed = variable.ty.is_const
                || variable.ty.space == Space::Constant
                || unit.types[variable.ty.ty] == Type::Sampler;
            match &variable.initializer {
                Some(Initializer::Value(value)) if is_fixed => of(value)?,
                _ => return None,
            }
        }
        ExprKind::Convert(value) => ty.wrap(of(value)?),
        ExprKind::Unary(UnaryOp::Negate, value) => ty.wrap(-of(value)?),
        ExprKind::Unary(UnaryOp::Complement, value) => ty.wrap(!of(value)?),
        ExprKind::Unary(UnaryOp::Not, value) => (of(value)? == 0).into(),
        ExprKind::Binary(op, a, b) => op.apply(ty, of(a)?, of(b)?)?,
        ExprKind::Compare(op, a, b) => op.holds(of(a)?, of(b)?).into(),
        // Either side can settle it, even if the other is not known.
        ExprKind::Logical(op, a, b) => {
            let settles = *op == LogicalOp::Or;
            match [a, b].map(|side| of(side).map(|value| (value != 0) == settles)) {
                [Some(true), _] | [_, Some(true)] => settles.into(),
                [Some(false), Some(false)] => (!settles).into(),
                _ => return None,
            }
        }
        ExprKind::Conditional(condition, a, b) => of(if of(condition)? != 0 { a } else { b })?,
        _ => return None,
    })
}

impl Linter<'_> {
    pub(super) fn check_place(&mut self, site: ExprId, place: &Place) {
        let unit = self.unit;
        if let Some(Step::Lane(index)) = place.path.last()
            && let (Root::Variable(vector), [_]) = (&place.root, &place.path[..])
            && let Type::Vector(_, lanes) = unit.types[unit[*vector].ty.ty]
        {
            self.check_index(*index, "vector", lanes.into());
        }
        let Root::Deref(pointer) = place.root else {
            return;
        };
        if let ExprKind::Null = unit[unit.without_conversions(pointer)].kind {
            let message = "this follows the null pointer";
            self.warn(
                Lint::OutOfBounds,
                unit[site].span,
                message,
                "point it at something",
            );
        }
        if let ExprKind::Offset(_, _, index) = unit[pointer].kind
            && unit.type_of(self.written(index)) == Type::Scalar(Scalar::Char)
            && matches!(unit[self.written(index)].kind, ExprKind::Load(_))
        {
            let message = "this index is a `char`, which is negative above 127";
            let help = "use `uchar`, or cast it to `int` if it may be negative";
            self.warn(Lint::CharIndex, unit[index].span, message, help);
        }
        let Some((array, index)) = self.indexed_array(pointer) else {
            return;
        };
        let is_whole = match (array.path.last(), &array.root) {
            (Some(Step::Member(record, member)), _) => unit.types.confines(*record, *member),
            (_, root) => matches!(root, Root::Variable(_) | Root::Deref(_)),
        };
        if let (Some(index), true, Type::Array(_, length @ 1..)) =
            (index, is_whole, unit.types[array.ty.ty])
        {
            self.check_index(index, "array", length);
        }
        self.check_place(site, array);
    }

    fn check_index(&mut self, index: ExprId, what: &str, length: u64) {
        if let Some(value) = self.constant(index)
            && !(0..length.into()).contains(&value)
        {
            self.warn(
                Lint::OutOfBounds,
                self.unit[index].span,
                format!("index {value} is outside this {what} of {length}"),
                format!("its indices are 0 to {}", length - 1),
            );
        }
    }

    pub(super) fn check_arithmetic(&mut self, id: ExprId, op: BinaryOp, a: ExprId, b: ExprId) {
        let expr = &self.unit[id];
        self.check_right_operand(op, expr.ty, b);
        let (Some(x), Some(y), Some(result)) =
            (self.constant(a), self.constant(b), self.constant(id))
        else {
            return;
        };
        let Type::Scalar(ty) = self.unit.types[expr.ty] else {
            return;
        };
        let exact = match op {
            BinaryOp::Add if ty.is_signed() => x + y,
            BinaryOp::Subtract if ty.is_signed() => x - y,
            BinaryOp::Multiply if ty.is_signed() => x * y,
            BinaryOp::Xor if matches!(self.text(a), "2" | "10") && self.is_decimal(b) => {
                let message = format!("`^` is exclusive or, so this is {result}");
                let help = "write the power out, or the operands in hexadecimal";
                return self.warn(Lint::Precedence, expr.span, message, help);
            }
            _ => return,
        };
        if exact != result {
            let message = format!("this is {exact}, which does not fit in `{}`", ty.name());
            let help = "give an operand a type that holds the result, or an unsigned one to wrap";
            self.warn(Lint::Overflow, expr.span, message, help);
        }
    }

    fn is_decimal(&self, expr: ExprId) -> bool {
        let text = self.text(expr);
        !text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
    }

    pub(super) fn check_right_operand(&mut self, op: BinaryOp, ty: TypeId, operand: ExprId) {
        let Some(value) = self.constant(operand) else {
            return;
        };
        let Some((scalar, _)) = self.unit.types.lanes(ty) else {
            return;
        };
        let (span, bits) = (self.unit[operand].span, 8 * i128::from(scalar.size()));
        match op {
            BinaryOp::Divide | BinaryOp::Remainder if value == 0 => {
                let help = "test the divisor first";
                self.warn(Lint::DivisionByZero, span, "this divides by zero", help);
            }
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight
                if !(0..bits).contains(&value) && self.is_written_number(operand) =>
            {
                let message = format!(
                    "`{}` has {bits} bits, so this shifts by {}",
                    scalar.name(),
                    value.rem_euclid(bits)
                );
                let help = format!(
                    "keep the count from 0 to {}, or shift a wider type",
                    bits - 1
                );
                self.warn(Lint::Overflow, span, message, help);
            }
            _ => {}
        }
    }

    /// An implied conversion that changes more of a written number than its sign.
    pub(super) fn check_conversion(&mut self, id: ExprId, operand: ExprId) {
        let (unit, expr) = (self.unit, &self.unit[id]);
        let Type::Scalar(to) = unit.types[expr.ty] else {
            return;
        };
        if to.is_float() || to == Scalar::Bool || expr.span != unit[operand].span {
            return;
        }
        let becomes = match (&unit[operand].kind, self.constant(operand)) {
            (ExprKind::Float(text), _) => match literal::float(text) {
                Ok((value, ..)) if value.fract() != 0.0 => value as i128,
                _ => return,
            },
            (_, Some(value)) => {
                let [signed, unsigned] = [true, false].map(|it| Scalar::integer(to.size(), it));
                if (signed.range().0..=unsigned.range().1).contains(&value) {
                    return;
                }
                to.wrap(value)
            }
            _ => return,
        };
        let text = self.text(operand);
        // A macro may hold a cast, whose span would be its operand's.
        if text.starts_with(|it: char| it.is_ascii_digit() || it == '.' || it == '-') {
            let message = format!("`{text}` becomes {becomes} as `{}`", to.name());
            let help = "use a type that holds it, or cast it if this is meant";
            self.warn(Lint::Overflow, expr.span, message, help);
        }
    }

    /// `sizeof` of a parameter that looks like an array, or is taken for one.
    pub(super) fn check_sizeof(&mut self, id: ExprId) {
        let unit = self.unit;
        if unit.type_of(id) != Type::Scalar(unit.types.size_t) {
            return;
        }
        let Some(operand) = self.text(id).strip_prefix("sizeof") else {
            return;
        };
        let name = operand.trim_matches([' ', '(', ')']);
        let mut parameters = unit[self.current].parameters.iter().map(|id| &unit[*id]);
        let Some(parameter) = parameters.find(|parameter| parameter.name == name) else {
            return;
        };
        let divides = (self.after(unit[id].span).strip_prefix('/'))
            .is_some_and(|rest| rest.trim_start().starts_with("sizeof"));
        if unit.types.pointee(parameter.ty.ty).is_some()
            && self.constant(id) == Some(unit.types.layout(parameter.ty.ty).size.into())
            && (divides || self.after(parameter.span).starts_with('['))
        {
            let message = format!("`{name}` is a pointer, so this is not the size of an array");
            let help = "pass the length as another parameter";
            self.warn(Lint::SizeofPointer, unit[id].span, message, help);
        }
    }
}
