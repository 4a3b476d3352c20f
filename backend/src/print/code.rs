//! The text of an expression, with parentheses only where they are needed: drivers limit their depth.

use std::fmt;

use clasp_frontend::ir::{BinaryOp, CompareOp, LogicalOp};

/// How tightly an expression holds together, from loosest to tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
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
    level: Level,
}

/// A binary operator's spelling and level.
pub(super) struct Operator(&'static str, Level);

impl Code {
    pub fn new(level: Level, text: String) -> Self {
        Code { text, level }
    }

    /// A name, a literal, a call, or anything else that no operator can split.
    pub fn atom(text: impl Into<String>) -> Self {
        Code::new(Level::Postfix, text.into())
    }

    pub fn call(name: &str, arguments: &[Code]) -> Self {
        Code::atom(format!("{name}({})", list(arguments)))
    }

    /// Evaluates `steps` in order, and then this.
    pub fn after(self, steps: Vec<Code>) -> Self {
        if steps.is_empty() {
            return self;
        }
        Code::new(Level::Comma, format!("{}, {}", list(&steps), self.text))
    }

    /// `self, next`.
    pub fn then(self, next: Code) -> Self {
        Code::new(Level::Comma, format!("{}, {next}", self.text))
    }

    /// The text for a position that takes only expressions of `level` or tighter.
    pub fn at(self, level: Level) -> String {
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
        let level = if fuses { Level::Postfix } else { Level::Prefix };
        Code::new(Level::Prefix, format!("{operator}{}", self.at(level)))
    }

    pub fn postfix(self, suffix: &str) -> Self {
        Code::atom(self.at(Level::Postfix) + suffix)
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
        Code::new(Level::Assignment, format!("{} = {value}", self.text))
    }

    /// `self ? then : otherwise`.
    pub fn choose(self, then: Code, otherwise: Code) -> Self {
        let (then, otherwise) = (then.at(Level::Or), otherwise.at(Level::Conditional));
        let text = format!("{} ? {then} : {otherwise}", self.at(Level::Or));
        Code::new(Level::Conditional, text)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            Level::Comma => write!(f, "({})", self.text),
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
            BinaryOp::Add | BinaryOp::Subtract => Level::Sum,
            BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder => Level::Product,
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => Level::Shift,
            BinaryOp::And => Level::BitAnd,
            BinaryOp::Or => Level::BitOr,
            BinaryOp::Xor => Level::BitXor,
        };
        Operator(op.name(), level)
    }
}

impl From<CompareOp> for Operator {
    fn from(op: CompareOp) -> Self {
        match op {
            CompareOp::Equal | CompareOp::NotEqual => Operator(op.name(), Level::Equality),
            _ => Operator(op.name(), Level::Relation),
        }
    }
}

impl From<LogicalOp> for Operator {
    fn from(op: LogicalOp) -> Self {
        match op {
            LogicalOp::And => Operator(op.name(), Level::And),
            LogicalOp::Or => Operator(op.name(), Level::Or),
        }
    }
}
