//! Barriers in the only shapes that PoCL compiles right. Other drivers get them as written.
//!
//! PoCL runs the code between two barriers as a loop over the group. Wherever code that has passed
//! a barrier meets code that has not, it copies the rest of the kernel for each way in, and sends
//! all work-items into the copy that the first one took. So in
//! `if (n) { barrier(…); if (l > 1) return; } y[l] = 1;` it writes for every `l`. It also adds
//! barriers of its own to loops, which does the same harm to a loop under a condition.
//!
//! The rule here is that **a barrier can be avoided only by a whole group, from fence to fence**.
//! `plan` finds the kernels that need no more than fences around their loops and branches. The
//! others are printed *in steps*: every work-item goes through every barrier, and skips the code
//! between them that is not on its way. `statements` and `expressions` do that.

mod expressions;
mod plan;
mod shape;
mod statements;
mod survey;
mod tangle;

pub(super) use plan::Plan;
pub(super) use shape::early_exit;
pub(super) use statements::{RETURNED, Steps};

use std::ptr;

use super::code::Code;
use super::printer::Printer;
use crate::analyse::Analysis;
use crate::ir::{ExprId, FunctionId, Space, Stmt};
use crate::options::Compiler;
use crate::source::Span;

impl Printer<'_> {
    /// A barrier that no optimiser moves a branch across, or merges with another.
    pub fn fence(&mut self) {
        self.require_effect();
        self.require("clasp_fence", |_| {
            include_str!("../support/fence.cl").into()
        });
        self.frame.lines.push("clasp_fence();");
    }

    /// Inline assembly would be simpler, but the compilers of PoCL 5 and 6 crash on it.
    fn require_effect(&mut self) {
        self.require("clasp_effect", |_| {
            include_str!("../support/effect.cl").into()
        });
    }

    pub fn is_fenced(&self, stmt: &Stmt) -> bool {
        self.frame.steps.is_none() && self.plan.fenced.contains(&ptr::from_ref(stmt))
    }

    /// An `if` with a fence on either side of it, and at either end of its `sides`.
    pub fn fenced_branches(&mut self, span: Span, condition: ExprId, sides: [&[Stmt]; 2]) {
        self.fence();
        let head = format!("if ({}) {{", self.condition(condition).whole());
        for (head, side) in [&head, "else {"].into_iter().zip(sides) {
            self.frame.lines.mark(self.sources, span);
            self.frame.lines.open(head);
            if !side.is_empty() {
                self.fence();
                self.block(span, "{", side, "}");
                self.fence();
            }
            self.frame.lines.close("}");
        }
        self.fence();
    }

    /// The lines that come right before the body of `kernel`.
    pub fn barrier_prologue(&mut self, kernel: &Analysis) -> Vec<String> {
        let (id, mut lines) = (kernel.kernel, Vec::new());
        let Compiler::PoclCpu { version } = self.options.target.compiler else {
            return lines;
        };
        let bodies = kernel.reach.functions.iter().map(|&id| &self.reached[id]);
        let mut shared: Vec<_> = (bodies.flat_map(|body| &body.variables))
            .filter(|&&variable| self.unit[variable].ty.space == Space::Local)
            .map(|&variable| self.variable(variable))
            .collect();
        if self.plan.voting.contains(&id) {
            lines.push("__local uint clasp_votes[1];".to_owned());
            shared.push(Code::atom("clasp_votes"));
        }
        // PoCL makes a `__local` variable private if each work-item writes it before reading it,
        // unless its address escapes. The test goes away once the size is known.
        for variable in shared {
            self.require_effect();
            let escape = format!("clasp_effect({})", variable.prefix("&"));
            lines.push(format!("if (!get_local_size(0)) {escape};"));
        }
        // From version 7, PoCL adds barriers to the loops of kernels that have none, too.
        if version >= 7 || self.plan.with_stray_loops.contains(&id) {
            self.require_effect();
            self.require("clasp_part_ways", |_| {
                include_str!("../support/part_ways.cl").into()
            });
            lines.push("clasp_part_ways();".to_owned());
        }
        lines
    }

    /// The hidden parameters of `function`, each with what the current function passes for it.
    pub fn barrier_parameters(&self, function: FunctionId) -> Vec<(&'static str, Code)> {
        let mut parameters = Vec::new();
        if self.plan.voting.contains(&function) {
            parameters.push(("__local uint *clasp_votes", Code::atom("clasp_votes")));
        }
        if self.plan.stepped.contains(&function) {
            // A work-item that skips a call enters it as one that has returned.
            let skips = self.frame.steps.as_ref().map_or("0", |_| "!!clasp_skip");
            parameters.push(("uint clasp_skip", Code::atom(skips)));
        }
        parameters
    }
}
