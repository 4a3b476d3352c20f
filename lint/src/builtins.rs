//! Calls of built-in functions whose result the specification leaves open.

use clasp_frontend::ir::{
    Builtin, BuiltinId, Effect, ExprId, ExprKind, FunctionId, Loop, Node, Sample, Type,
    constant_named,
};
use clasp_frontend::lint::Lint;

use crate::Linter;

impl Linter<'_> {
    pub(super) fn check_builtin(&mut self, id: ExprId, builtin: &Builtin, arguments: &[ExprId]) {
        use BuiltinId::*;
        match (builtin.id, builtin.effect) {
            (printf, _) => self.check_format(arguments),
            (_, Effect::ReadImage(sample)) => self.check_sampler(&builtin.name, sample, arguments),
            (async_work_group_copy | async_work_group_strided_copy, _) => {
                self.summary().copies.push(id)
            }
            (wait_group_events, _) => self.summary().waits = true,
            (
                isnan | isinf | isfinite | isordered | isunordered | __builtin_isnan
                | __builtin_isinf | __builtin_isfinite,
                _,
            ) => self.check_finite_math(id),
            _ => {}
        }
    }

    pub(super) fn check_finite_math(&mut self, test: ExprId) {
        let mut flags = ["-cl-fast-relaxed-math", "-cl-finite-math-only"].into_iter();
        if let Some(flag) = flags.find(|flag| self.options.flags.contains(flag)) {
            self.warn(
                Lint::FastMath,
                self.unit[test].span,
                format!("this tests for a NaN or an infinity, but `{flag}` promises that there is none"),
                "remove the flag; `-cl-mad-enable` and the `native_` functions make no such promise",
            );
        }
    }

    fn check_sampler(&mut self, function: &str, sample: Sample, arguments: &[ExprId]) {
        let unit = self.unit;
        let &[_, sampler, coordinates] = arguments else {
            return;
        };
        let Some(bits) = self
            .constant(sampler)
            .filter(|_| unit.type_of(sampler) == Type::Sampler)
        else {
            return;
        };
        let value = |name| constant_named(name).map_or(0, |constant| constant.2 as i128);
        let is_linear = bits & value("CLK_FILTER_LINEAR") != 0;
        let is_normalized = bits & value("CLK_NORMALIZED_COORDS_TRUE") != 0;
        let modes = ["CLK_ADDRESS_REPEAT", "CLK_ADDRESS_MIRRORED_REPEAT"].map(value);
        let repeats = modes.contains(&(bits & (modes[0] | modes[1])));
        let is_whole =
            (unit.types.lanes(unit[coordinates].ty)).is_some_and(|(it, _)| !it.is_float());
        let (problem, help) = if is_linear && sample != Sample::Float {
            ("a linear filter", "use `CLK_FILTER_NEAREST`")
        } else if is_linear && is_whole {
            (
                "a linear filter and integer coordinates",
                "use `CLK_FILTER_NEAREST`, or `float` coordinates",
            )
        } else if is_normalized && is_whole {
            (
                "a normalized sampler and integer coordinates",
                "use `CLK_NORMALIZED_COORDS_FALSE` and no repeat, or `float` coordinates from 0 to 1",
            )
        } else if repeats && !is_normalized {
            (
                "a sampler that repeats but is not normalized",
                "use `CLK_ADDRESS_CLAMP_TO_EDGE`, or normalized `float` coordinates",
            )
        } else {
            return;
        };
        let message = format!("`{function}` has no defined result with {problem}");
        self.warn(Lint::Sampler, unit[sampler].span, message, help);
    }

    /// A copy that neither joins an earlier event nor keeps its own.
    pub(super) fn check_dropped_event(&mut self, copy: ExprId, arguments: &[ExprId]) {
        let earlier = arguments
            .last()
            .map(|event| self.unit.without_conversions(*event));
        if earlier.is_some_and(|it| matches!(self.unit[it].kind, ExprKind::Int(0) | ExprKind::Null))
        {
            self.unawaited(copy);
        }
    }

    /// `reached` are the functions of one kernel.
    pub(super) fn copies_are_awaited(&mut self, reached: &[FunctionId]) {
        let summaries = || reached.iter().map(|id| &self.functions[id.0 as usize]);
        if !summaries().any(|summary| summary.waits) {
            let copies: Vec<ExprId> = summaries().flat_map(|it| it.copies.clone()).collect();
            copies.into_iter().for_each(|copy| self.unawaited(copy));
        }
    }

    fn unawaited(&mut self, copy: ExprId) {
        self.warn(
            Lint::UnawaitedCopy,
            self.unit[copy].span,
            "nothing waits for this copy, so it may never be done",
            "keep its `event_t e`, and call `wait_group_events(1, &e)`; a barrier does not wait for it",
        );
    }

    /// A loop that does nothing but try to take a lock. Its holder may run in lockstep with those
    /// that spin, and then never gets to release it.
    pub(super) fn check_spin_lock(&mut self, repeat: &Loop) {
        let is_counted = repeat.step.is_some();
        if self.is_elected || is_counted || repeat.body.len() > 4 {
            return;
        }
        let (mut attempt, mut does_more) = (None, false);
        let (mut assigned, mut addressing) = (Vec::new(), Vec::new());
        self.walk_rounds(repeat, &mut |node| {
            let Node::Expr(id) = node else { return };
            match &self.unit[id].kind {
                ExprKind::Builtin(builtin, arguments) if builtin.effect == Effect::Atomic => {
                    let is_fixed = arguments[1..].iter().all(|it| self.constant(*it).is_some());
                    does_more |= !(swaps(builtin.id) && is_fixed) || attempt.replace(id).is_some();
                    self.unit.walk_expr(arguments[0], &mut |node| {
                        if let Node::Expr(part) = node {
                            addressing
                                .extend(self.unit[part].kind.place().and_then(|it| self.owner(it)));
                        }
                    });
                }
                ExprKind::Assign(place, _) => match self.owner(place) {
                    Some(variable) => assigned.push(variable),
                    None => does_more = true,
                },
                ExprKind::Update(_) | ExprKind::Call(..) => does_more = true,
                _ => {}
            }
        });
        // One that tries another place in each round probes a hash table.
        does_more |= assigned.iter().any(|it| addressing.contains(it));
        if let (Some(attempt), false) = (attempt, does_more) {
            self.warn(
                Lint::SpinLock,
                self.unit[attempt].span,
                "work-items of one group spin on this lock, which hangs where they run in lockstep",
                "update the data itself with atomic functions, or combine the results in a second kernel",
            );
        }
    }
}

/// Whether an atomic function stores a given value, and tells what was there.
fn swaps(id: BuiltinId) -> bool {
    use BuiltinId::*;
    matches!(
        id,
        atomic_xchg
            | atom_xchg
            | atomic_cmpxchg
            | atom_cmpxchg
            | atomic_exchange
            | atomic_exchange_explicit
            | atomic_flag_test_and_set
            | atomic_flag_test_and_set_explicit
            | __sync_lock_test_and_set
            | __sync_val_compare_and_swap
    )
}
