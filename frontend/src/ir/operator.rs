//! Operators, and what they compute.

use super::Scalar;

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum UnaryOp {
    Negate,
    Complement,
    Not,
}

/// An arithmetic or bitwise operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

impl BinaryOp {
    /// Whether C leaves the result undefined for some integers of type `ty`.
    pub fn can_be_undefined(self, ty: Scalar) -> bool {
        match self {
            Self::Add | Self::Subtract | Self::Multiply => ty.is_signed(),
            Self::Divide | Self::Remainder => true,
            Self::ShiftLeft | Self::ShiftRight | Self::And | Self::Or | Self::Xor => false,
        }
    }

    /// The wrapped result for integers of type `ty`; `None` where a division has none.
    pub fn apply(self, ty: Scalar, a: i128, b: i128) -> Option<i128> {
        let count = (b & (8 * i128::from(ty.size()) - 1)) as u32;
        Some(ty.wrap(match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide | Self::Remainder if b == -1 && a == ty.range().0 => return None,
            Self::Divide => a.checked_div(b)?,
            Self::Remainder => a.checked_rem(b)?,
            Self::ShiftLeft => a << count,
            Self::ShiftRight => a >> count,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        }))
    }
}

/// A comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl CompareOp {
    /// Whether `a` and `b` stand in this relation.
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::LessEqual => a <= b,
            Self::Greater => a > b,
            Self::GreaterEqual => a >= b,
        }
    }
}

/// `&&` or `||`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum LogicalOp {
    And,
    Or,
}
