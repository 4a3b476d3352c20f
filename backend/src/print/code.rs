//! The text of an expression, with parentheses only where they are needed: drivers limit their depth.

use std::fmt;

use clasp_frontend::ir::{BinaryOp, CompareOp, LogicalOp};

/// How tightly an expression holds together, from loosest to tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Comma,
    Assignment,
    Conditional,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Prefix,
    Postfix,
}

/// An expression. It displays as a function's argument or an initializer would stand.
#[derive(Clone, Debug)]
pub(super) struct Code {
    text: String,
    level: Precedence,
}

/// A binary operator's spelling and level.
pub(super) struct Operator(&'static str, Precedence);

impl Code {
    pub fn new(level: Precedence, text: String) -> Self {
        Code { text, level }
    }

    /// A name, a literal, a call, or anything else that no operator can split.
    pub fn atom(text: impl Into<String>) -> Self {
        Code::new(Precedence::Postfix, text.into())
    }

    pub fn call(name: &str, arguments: &[Code]) -> Self {
        Code::atom(format!("{name}({})", list(arguments)))
    }

    /// Evaluates `steps` in order, and then this.
    pub fn after(self, steps: Vec<Code>) -> Self {
        if steps.is_empty() {
            return self;
        }
        Code::new(
            Precedence::Comma,
            format!("{}, {}", list(&steps), self.text),
        )
    }

    /// `self, next`.
    pub fn then(self, next: Code) -> Self {
        Code::new(Precedence::Comma, format!("{}, {next}", self.text))
    }

    /// The text for a position that takes only expressions of `level` or tighter.
    pub fn at(self, level: Precedence) -> String {
        if self.level < level {
            format!("({})", self.text)
        } else {
            self.text
        }
    }

    /// The text for a position that takes any expression.
    pub fn whole(self) -> String {
        self.text
    }

    pub fn prefix(self, operator: &str) -> Self {
        // `- -x` and `& &x` must not fuse into one token.
        let fuses = self.text.starts_with(operator) && matches!(operator, "-" | "&");
        let level = if fuses {
            Precedence::Postfix
        } else {
            Precedence::Prefix
        };
        Code::new(Precedence::Prefix, format!("{operator}{}", self.at(level)))
    }

    pub fn postfix(self, suffix: &str) -> Self {
        Code::atom(self.at(Precedence::Postfix) + suffix)
    }

    pub fn cast(self, ty: &str) -> Self {
        self.prefix(&format!("({ty})"))
    }

    pub fn binary(self, operator: impl Into<Operator>, right: Code) -> Self {
        let Operator(symbol, level) = operator.into();
        let mut text = self.at(level);
        text.extend([" ", symbol, " "]);
        if right.level <= level {
            text.extend(["(", &right.text, ")"]);
        } else {
            text += &right.text;
        }
        Code::new(level, text)
    }

    pub fn assign(self, value: Code) -> Self {
        Code::new(Precedence::Assignment, format!("{} = {value}", self.text))
    }

    /// `self ? then : otherwise`.
    pub fn choose(self, then: Code, otherwise: Code) -> Self {
        let (then, otherwise) = (
            then.at(Precedence::Or),
            otherwise.at(Precedence::Conditional),
        );
        let text = format!("{} ? {then} : {otherwise}", self.at(Precedence::Or));
        Code::new(Precedence::Conditional, text)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            Precedence::Comma => write!(f, "({})", self.text),
            _ => f.write_str(&self.text),
        }
    }
}

/// The items, separated by commas.
pub(super) fn list(items: &[impl ToString]) -> String {
    let items: Vec<_> = items.iter().map(ToString::to_string).collect();
    items.join(", ")
}

/// A string literal with these bytes.
pub(super) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'\n' => text += "\\n",
            // A question mark could start a trigraph.
            b'"' | b'\\' | b'?' => text.extend(['\\', byte.into()]),
            b' '..=b'~' => text.push(byte.into()),
            _ => text += &format!("\\{byte:03o}"),
        }
    }
    text + "\""
}

impl From<BinaryOp> for Operator {
    fn from(op: BinaryOp) -> Self {
        let level = match op {
            BinaryOp::Add | BinaryOp::Subtract => Precedence::Sum,
            BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder => Precedence::Product,
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => Precedence::Shift,
            BinaryOp::And => Precedence::BitAnd,
            BinaryOp::Or => Precedence::BitOr,
            BinaryOp::Xor => Precedence::BitXor,
        };
        Operator(op.name(), level)
    }
}

impl From<CompareOp> for Operator {
    fn from(op: CompareOp) -> Self {
        match op {
            CompareOp::Equal | CompareOp::NotEqual => Operator(op.name(), Precedence::Equality),
            _ => Operator(op.name(), Precedence::Relation),
        }
    }
}

impl From<LogicalOp> for Operator {
    fn from(op: LogicalOp) -> Self {
        match op {
            LogicalOp::And => Operator(op.name(), Precedence::And),
            LogicalOp::Or => Operator(op.name(), Precedence::Or),
        }
    }
}
