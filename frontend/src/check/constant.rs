//! Constant expressions. Like clang, this also folds `const` variables and floating-point values.

use super::{Checked, Checker};
use crate::builtins;
use crate::ir::{
    BinaryOp, BuiltinId, ExprId, ExprKind, Initializer, LogicalOp, Node, Place, Root, Scalar,
    Scope, Space, Step, Type, UnaryOp,
};
use crate::lex::literal;
use crate::parse::ast;

/// The value of a scalar.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Value {
    /// An integer, or a `bool` as 0 or 1.
    Int(i128),
    /// A floating-point number of any width.
    Float(f64),
}

impl Value {
    /// Whether it counts as true.
    pub fn holds(self) -> bool {
        self != Self::Int(0) && self != Self::Float(0.0)
    }

    /// What a cast to `scalar` makes of it. A float that is out of range saturates.
    #[must_use]
    pub fn converted(self, scalar: Scalar) -> Self {
        match (self, scalar) {
            (_, Scalar::Bool) => Self::Int(self.holds().into()),
            (Self::Int(value), Scalar::Double) => Self::Float(value as f64),
            (Self::Int(value), Scalar::Float | Scalar::Half) => Self::Float((value as f32).into()),
            (Self::Int(value), _) => Self::Int(scalar.wrap(value)),
            (Self::Float(_), Scalar::Double) => self,
            (Self::Float(value), Scalar::Float | Scalar::Half) => {
                Self::Float((value as f32).into())
            }
            (Self::Float(value), _) => {
                Self::Int((value as i128).clamp(scalar.range().0, scalar.range().1))
            }
        }
    }
}

impl Checker<'_> {
    /// The value of an expression that `what` needs to be an integer known now.
    pub(super) fn integer_constant(&mut self, expr: &ast::Expr, what: &str) -> Checked<i128> {
        let value = self.integer(expr, what)?;
        match self.evaluate(value) {
            Some(Value::Int(value)) => Ok(value),
            _ => Err(self.advise(
                expr.span,
                format!("{what} must be a constant"),
                "use literals and macros; `define` and `specialize` give macros from the host",
            )),
        }
    }

    pub(super) fn assertion(&mut self, assertion: &ast::Assertion) -> Checked<()> {
        if self.integer_constant(&assertion.condition, "an assertion")? != 0 {
            return Ok(());
        }
        let message = format!(
            "this assertion does not hold {}",
            self.as_written(&assertion.message)
        );
        Err(self.error(assertion.condition.span, message.trim_end()))
    }

    /// The value of a number, if it is constant.
    pub(super) fn evaluate(&self, expr: ExprId) -> Option<Value> {
        let (scalar, 1) = self.lanes_of(expr)? else {
            return None;
        };
        let truth = |holds: bool| Value::Int(holds.into());
        let value = match &self.unit[expr].kind {
            ExprKind::Int(value) => Value::Int(*value),
            ExprKind::Float(text) => Value::Float(literal::float(text).ok()?.0),
            ExprKind::Named(name) => Value::Float(builtins::constant_named(name)?.2),
            ExprKind::Load(place) => self.evaluate_load(place)?,
            ExprKind::Convert(pointer) if self.is_pointer(*pointer) => {
                Value::Int(self.offset_from_null(*pointer)?)
            }
            ExprKind::Convert(value) => self.evaluate(*value)?,
            ExprKind::Unary(op, value) => match (op, self.evaluate(*value)?) {
                (UnaryOp::Not, value) => truth(!value.holds()),
                (UnaryOp::Negate, Value::Int(value)) => Value::Int(-value),
                (UnaryOp::Complement, Value::Int(value)) => Value::Int(!value),
                (_, Value::Float(value)) => Value::Float(-value),
            },
            ExprKind::Binary(op, a, b) => {
                arithmetic(*op, self.evaluate(*a)?, self.evaluate(*b)?, scalar)?
            }
            ExprKind::Compare(op, a, b) => truth(op.holds(self.evaluate(*a)?, self.evaluate(*b)?)),
            ExprKind::Logical(op, a, b) => match (op, self.evaluate(*a)?.holds()) {
                (LogicalOp::And, false) => truth(false),
                (LogicalOp::Or, true) => truth(true),
                _ => truth(self.evaluate(*b)?.holds()),
            },
            ExprKind::Conditional(condition, a, b) => {
                self.evaluate(if self.evaluate(*condition)?.holds() {
                    *a
                } else {
                    *b
                })?
            }
            ExprKind::Builtin(builtin, arguments) => self.count_bits(builtin.id, arguments)?,
            ExprKind::Comma(a, b) => self.evaluate(*a).and(self.evaluate(*b))?,
            _ => return None,
        };
        Some(value.converted(scalar))
    }

    /// The built-ins of clang from which macros compute logarithms.
    fn count_bits(&self, function: BuiltinId, arguments: &[ExprId]) -> Option<Value> {
        use BuiltinId::*;
        let &[argument] = arguments else {
            return None;
        };
        let Value::Int(value) = self.evaluate(argument)? else {
            return None;
        };
        let width = 8 * self.lanes_of(argument)?.0.size() as u32;
        Some(Value::Int(i128::from(match function {
            __builtin_popcount | __builtin_popcountl | __builtin_popcountll => value.count_ones(),
            __builtin_clz | __builtin_clzl | __builtin_clzll if value != 0 => {
                value.leading_zeros() - (i128::BITS - width)
            }
            __builtin_ctz | __builtin_ctzl | __builtin_ctzll if value != 0 => {
                value.trailing_zeros()
            }
            _ => return None,
        })))
    }

    fn evaluate_load(&self, place: &Place) -> Option<Value> {
        match place.root {
            Root::Variable(id) if place.path.is_empty() => self.variables[id.0 as usize].value,
            _ => None,
        }
    }

    /// The address in `&((T *)0)->member`, the old way to write `offsetof`.
    pub(super) fn offset_from_null(&self, pointer: ExprId) -> Option<i128> {
        match &self.unit[pointer].kind {
            ExprKind::Null => Some(0),
            ExprKind::Convert(inner) if self.is_pointer(*inner) => self.offset_from_null(*inner),
            ExprKind::Offset(BinaryOp::Add, base, count) => {
                let base = self.offset_from_null(*base)?;
                let element = self.unit.types.pointee(self.unit[pointer].ty)?.ty;
                let Value::Int(count) = self.evaluate(*count)? else {
                    return None;
                };
                Some(base + count * i128::from(self.unit.types.layout(element).size))
            }
            ExprKind::Address(Place {
                root: Root::Deref(base),
                path,
                ..
            }) => path
                .iter()
                .try_fold(self.offset_from_null(*base)?, |offset, step| match step {
                    Step::Member(record, at) => {
                        Some(offset + i128::from(self.unit.types[*record].members[*at].offset))
                    }
                    _ => None,
                }),
            _ => None,
        }
    }

    /// Reports the first part of an initializer that only a running kernel could compute.
    pub(super) fn require_constant_initializer(
        &mut self,
        initializer: &Initializer,
    ) -> Checked<()> {
        let mut culprit = None;
        self.unit.walk_initializer(initializer, &mut |node| {
            if let (Node::Expr(expr), None) = (node, culprit)
                && self.needs_run(expr)
            {
                culprit = Some(self.unit[expr].span);
            }
        });
        let help = "write its value out, or compute it in a private variable";
        culprit.map_or(Ok(()), |span| {
            Err(self.advise(span, "this initial value must be a constant", help))
        })
    }

    fn needs_run(&self, expr: ExprId) -> bool {
        let variable = |place: &Place| match place.root {
            Root::Variable(id) => Some(&self.unit[id]),
            _ => None,
        };
        match &self.unit[expr].kind {
            ExprKind::Load(place) => {
                let is_fixed = place.ty.space == Space::Constant || place.ty.is_const;
                match variable(place) {
                    // Only some drivers fold this, and a twin could not tell the pointer's bounds.
                    whole
                        if self.is_pointer(expr) && (whole.is_none() || !place.path.is_empty()) =>
                    {
                        true
                    }
                    // This also ends cycles: a variable gets its initializer only after this check.
                    _ if self
                        .origin(place)
                        .is_some_and(|id| self.unit[id].initializer.is_none()) =>
                    {
                        true
                    }
                    Some(variable) if variable.ty.space == Space::Private => {
                        self.evaluate_load(place).is_none()
                            && self.unit.type_of(expr) != Type::Sampler
                    }
                    _ => !is_fixed && !matches!(place.root, Root::Value(_) | Root::Literal(..)),
                }
            }
            ExprKind::Address(Place {
                root: Root::Value(_) | Root::Literal(..),
                ..
            }) => true,
            ExprKind::Address(place) => variable(place)
                .is_some_and(|it| it.scope != Scope::Program && it.ty.space != Space::Constant),
            ExprKind::Builtin(builtin, _) => !builtin.id.is_constant(),
            ExprKind::Assign(..)
            | ExprKind::Update(_)
            | ExprKind::Call(..)
            | ExprKind::Statements(..) => true,
            _ => false,
        }
    }
}

/// A floating-point result is not yet rounded to `scalar`.
fn arithmetic(op: BinaryOp, a: Value, b: Value, scalar: Scalar) -> Option<Value> {
    Some(match (a, b) {
        (Value::Int(a), Value::Int(b)) => Value::Int(op.apply(scalar, a, b)?),
        (Value::Float(a), Value::Float(b)) => Value::Float(match op {
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide => a / b,
            _ => return None,
        }),
        _ => return None,
    })
}
