//! Warnings: valid source that probably does not do what was meant.
//!
//! `walk` and `expression` go once over the code that can run, and show each statement and
//! expression to the checks in the other modules. A check stays silent when in doubt. All of this
//! runs unoptimised at each `cargo check`, so it is linear in the source and allocates little.
//!
//! Only the macro and the command depend on this crate, so a user's program does not include it.

#![forbid(unsafe_code)]

mod builtins;
mod comparisons;
mod constants;
mod effects;
mod expression;
mod format;
mod group;
mod layout;
mod precedence;
mod text;
mod unset;
mod unused;
mod walk;

use std::collections::HashSet;

use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::ir::{ExprId, FunctionId, Item, Unit, VariableId};
use clasp_frontend::lint::{Allow, Lint};
use clasp_frontend::options::Options;
use clasp_frontend::source::{Sources, Span};
use clasp_frontend::stack::with_large_stack;

use crate::group::{Axes, Shared};
use crate::unset::{Bits, Unset};
use crate::unused::Mentions;
use crate::walk::Jumps;

/// More would only bury the first.
const MOST_WARNINGS: usize = 50;

/// The warnings about `kernels`, what they call, and what belongs to no kernel, in order and
/// without those that `options` allow. `found` are the diagnostics of the other stages.
pub fn warnings(
    unit: &Unit,
    sources: &Sources,
    options: &Options,
    kernels: &[FunctionId],
    found: &[Diagnostic],
) -> Vec<Diagnostic> {
    with_large_stack(|| {
        let mut linter = Linter::new(unit, sources, options);
        // Callers mostly follow what they call, and tell it who runs it.
        for item in unit.items.iter().rev() {
            if let Item::Function(id) = item {
                linter.function(*id);
            }
        }
        let reaches: Vec<_> = (unit.kernels())
            .map(|kernel| (kernel, linter.reached_from(kernel)))
            .collect();
        for (kernel, reached) in reaches
            .iter()
            .filter(|(kernel, _)| kernels.contains(kernel))
        {
            linter.copies_are_awaited(reached);
            linter.check_group(*kernel, reached);
        }
        linter.unused_functions();

        let mut all = std::mem::take(&mut linter.warnings);
        all.extend(found.iter().filter(|found| !found.is_error()).cloned());
        all.sort_by_key(|warning| warning.span);
        all.dedup_by_key(|warning| (warning.span, warning.lint));
        let shown = all.into_iter().filter_map(|warning| {
            let lint = warning.lint?;
            let is_shown = |kernel| !Allow::covers(&options.allowed, kernel, lint);
            let function = linter.function_around(warning.span);
            let mut users = (reaches.iter())
                .filter(|(_, reached)| function.is_some_and(|id| reached.contains(&id)))
                .peekable();
            let is_wanted = match users.peek() {
                None => is_shown(None),
                Some(_) => {
                    users.any(|(id, _)| kernels.contains(id) && is_shown(Some(&unit[*id].name)))
                }
            };
            is_wanted.then_some(warning)
        });
        shown.take(MOST_WARNINGS).collect()
    })
}

struct Linter<'a> {
    unit: &'a Unit,
    sources: &'a Sources,
    options: &'a Options,
    /// By expression, its value if it is an integer that the source fixes.
    constants: Vec<Option<i128>>,
    /// By variable.
    mentions: Vec<Mentions>,
    /// By function.
    functions: Vec<Summary>,
    warnings: Vec<Diagnostic>,

    /// The function being walked.
    current: FunctionId,
    /// What is unset at this point of the walk; `None` if nothing leads here.
    unset: Option<Unset>,
    /// The variables that [`Unset`] has bits for, in the order of the bits.
    watched: Vec<VariableId>,
    /// Those among them that have had their warning.
    reported: Bits,
    /// The loops and switches around this point.
    jumps: Vec<Jumps>,
    /// Whether a test may have picked one work-item of the group to get here.
    is_elected: bool,
    /// The variables that the current full expression changes below its top.
    changed_within: Vec<VariableId>,
    /// By expression and by variable, the ids that it may depend on.
    expr_axes: Vec<Axes>,
    variable_axes: Vec<Axes>,
    /// The same for what has been walked of the current expression.
    axes: Axes,
    /// Whether a test of ids may have kept part of the group from this point, or from what follows.
    is_apart: bool,
    /// How many jumps the walk has met.
    jumps_made: usize,
    shared: Vec<Shared<'a>>,
    /// The labels of the function so far, and those that it jumps to.
    labels: Vec<(&'a str, Span)>,
    gotos: HashSet<&'a str>,
}

/// What the walk learns of a function.
#[derive(Clone, Default)]
struct Summary {
    /// From its name to the last text walked.
    extent: Span,
    calls: Vec<FunctionId>,
    /// Whether some call of it is not elected.
    is_called_by_all: bool,
    copies: Vec<ExprId>,
    waits: bool,
    /// The dimensions in which it reads the global or the local id.
    axes: Axes,
    local_axes: Axes,
    /// Those along which all work-items may write to one place.
    shared_axes: Axes,
    has_barrier: bool,
    is_called_apart: bool,
    may_diverge: bool,
    may_race: bool,
    /// The same for two accesses under a test of ids.
    may_race_apart: bool,
}

impl<'a> Linter<'a> {
    fn new(unit: &'a Unit, sources: &'a Sources, options: &'a Options) -> Self {
        Self {
            unit,
            sources,
            options,
            constants: constants::fold(unit),
            mentions: unused::count_mentions(unit),
            functions: vec![Summary::default(); unit.functions.len()],
            warnings: Vec::new(),
            current: FunctionId(0),
            unset: None,
            watched: Vec::new(),
            reported: 0,
            jumps: Vec::new(),
            is_elected: false,
            changed_within: Vec::new(),
            expr_axes: vec![0; unit.exprs.len()],
            variable_axes: vec![0; unit.variables.len()],
            axes: 0,
            is_apart: false,
            jumps_made: 0,
            shared: Vec::new(),
            labels: Vec::new(),
            gotos: HashSet::new(),
        }
    }

    fn warn(
        &mut self,
        lint: Lint,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        (self.warnings).push(Diagnostic::warning(lint, span, message).help(help));
    }

    fn constant(&self, expr: ExprId) -> Option<i128> {
        self.constants[expr.0 as usize]
    }

    fn summary(&mut self) -> &mut Summary {
        &mut self.functions[self.current.0 as usize]
    }

    fn reached_from(&self, kernel: FunctionId) -> Vec<FunctionId> {
        let (mut reached, mut next) = (vec![kernel], 0);
        let mut is_reached = vec![false; self.functions.len()];
        while let Some(caller) = reached.get(next) {
            next += 1;
            for callee in &self.functions[caller.0 as usize].calls {
                if !std::mem::replace(&mut is_reached[callee.0 as usize], true) {
                    reached.push(*callee);
                }
            }
        }
        reached
    }

    fn function_around(&self, span: Span) -> Option<FunctionId> {
        let is_around = |Summary { extent, .. }: &Summary| {
            extent.file == span.file && (extent.start..extent.end).contains(&span.start)
        };
        let position = self.functions.iter().position(is_around)?;
        Some(FunctionId(position as u32))
    }
}
