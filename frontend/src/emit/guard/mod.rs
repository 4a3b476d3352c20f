//! What only the twin has: pointers that carry their window, and the checks on them.
//!
//! A pointer is a small struct (`support/pointer.cl`), which the driver's optimiser dissolves, so
//! nothing needs to know where a pointer may point. A check that fails notes the fault in private
//! memory, and the work-item reports it as it ends: loops stay free of atomics and calls.

mod check;
mod constant;
mod layout;
mod pointer;

pub(super) use layout::Layouts;

use super::fault::Tag;
use super::printer::Printer;
use super::types::qualifier;
use crate::ir::{Effect, ExprKind, Loop, Node, Space, StmtKind};
use crate::options::Standard;

const SPACES: [Space; 5] = [
    Space::Generic,
    Space::Global,
    Space::Constant,
    Space::Local,
    Space::Private,
];

/// The alignment of every allocation, and the greatest that any access needs.
const GREATEST_ALIGNMENT: u64 = 128;

/// The name of the struct that stands for a pointer into `space`.
pub(super) fn window_pointer(space: Space) -> String {
    space.name().replace("__", "clasp_")
}

/// `template`, for pointers into `space`.
fn instantiate(template: &str, space: Space) -> String {
    template
        .replace("POINTER", &window_pointer(space))
        .replace("SPACE ", qualifier(space))
}

impl Printer<'_> {
    fn spaces(&self) -> impl Iterator<Item = Space> {
        (SPACES.into_iter()).filter(|space| self.reached.spaces.contains(space))
    }

    /// Whether a loop is so short that the driver would unroll it, but for its checks.
    pub fn needs_unrolling(&self, repeat: &Loop) -> bool {
        const MOST_EXPRESSIONS: usize = 60;
        let unit = self.unit;
        let (Some(test), None, true) = (repeat.condition, repeat.unroll_hint, self.is_for_nvidia())
        else {
            return false;
        };
        // A constant count is better left to the driver, which may unroll all of it.
        if !matches!(unit[test].kind, ExprKind::Compare(_, _, bound) if unit.literal(bound).is_none())
        {
            return false;
        }
        let (mut expressions, mut has_check, mut is_simple) = (0, false, true);
        unit.walk(&repeat.body, &mut |node| match node {
            Node::Stmt(stmt) => is_simple &= !matches!(stmt.kind, StmtKind::Loop(_)),
            Node::Expr(expr) => {
                expressions += 1;
                has_check |= self.is_checked(expr);
                is_simple &= match &unit[expr].kind {
                    ExprKind::Builtin(builtin, _) => builtin.effect == Effect::Pure,
                    kind => !matches!(kind, ExprKind::Call(..)),
                };
            }
        });
        // The test is printed twice, and the step moves, which statements within them cannot bear.
        for expr in repeat.step.into_iter().chain([test]) {
            unit.walk_expr(expr, &mut |node| is_simple &= matches!(node, Node::Expr(_)));
        }
        has_check && is_simple && expressions <= MOST_EXPRESSIONS
    }

    /// The types of a twin that the user's own are made of.
    pub fn guard_types(&self) -> String {
        if !self.is_twin() {
            return String::new();
        }
        let flags = [
            ("WRITABLE", Tag::WRITABLE),
            ("MEMBER", Tag::MEMBER),
            ("LOST", Tag::LOST),
            ("WRITES", Tag::WRITES),
            ("LANE", Tag::LANE),
            ("PIXEL", Tag::PIXEL),
            ("SPACES", Tag::SPACE),
            ("SET", Tag::SET),
            ("ARGUMENT", Tag::ARGUMENT),
            ("OBJECT", Tag::OBJECT),
            ("AVOIDS_BRANCHES", self.is_for_nvidia().into()),
        ];
        let mut text = String::new();
        for (name, bits) in flags {
            text += &format!("#define CLASP_{name} {bits}u\n");
        }
        text += "\n";
        text += include_str!("../support/window.cl");
        for space in self.spaces() {
            let pointer = "typedef struct { SPACE char *base; clasp_window window; } POINTER;\n";
            text += &instantiate(pointer, space);
        }
        text
    }

    /// The functions that every twin has.
    pub fn guard_functions(&self) -> String {
        if !self.is_twin() {
            return String::new();
        }
        let mut text = include_str!("../support/check.cl").to_owned();
        if self.options.standard == Standard::Cl10 {
            text = text.replace("atomic_cmpxchg", "atom_cmpxchg");
        }
        for space in self.spaces() {
            text += "\n";
            text += &instantiate(include_str!("../support/pointer.cl"), space);
        }
        text
    }
}
