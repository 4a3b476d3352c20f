//! Whether the work-items of a launch race.
//!
//! The kernel is lowered again, with a step for each access and each barrier's flags. The prover
//! can show that no two work-items race, and the search for a witness that two surely do. Between
//! the two lies what depends on data, which is no error.

mod check;
mod open;
mod race;

pub use check::RaceCheck;
pub use open::RaceProver;
pub use race::{Location, Race, RacingAccess};

use super::Analysis;
use super::decide::sorted;
use super::launch::Input;
use super::lower::Purpose;
use super::reach::Scan;
use super::slice::{self, Check, Flow, Length, Step, Touch, Window, WindowKind};
use crate::ir::{ExprId, ExprKind, Node, Space, Unit, VariableId};

/// Memory that several work-items can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Memory {
    /// An image, or the allocation of a buffer, by the first argument that lies in it.
    Argument(u16),
    /// A variable or an argument of which each group has its own.
    Local(VariableId),
}

impl Memory {
    /// The memory that a window lies in, and the input that says where, if not at its start.
    pub fn of(window: &Window, get: impl Fn(Input) -> u64) -> Option<(Self, Option<Input>)> {
        match (window.kind, window.length) {
            (WindowKind::Local, _) => Some((Self::Local(window.object?), None)),
            (WindowKind::Buffer, Length::Argument(parameter)) if get(Input::Aliased) != 0 => {
                let first = get(Input::Allocation(parameter)) as u16;
                Some((Self::Argument(first), Some(Input::Start(parameter))))
            }
            (_, Length::Argument(parameter)) => Some((Self::Argument(parameter), None)),
            (_, Length::Fixed(_)) => None,
        }
    }
}

/// The accesses that a proof is about.
#[derive(Clone, Copy)]
struct Scope {
    /// Whether some arguments overlap, so that one that is never written may still change.
    is_aliased: bool,
    /// Whether to leave out those that data has a say in, which are part of no sure race.
    is_for_sure: bool,
}

impl Scope {
    fn for_sure(is_aliased: bool) -> Self {
        Self {
            is_aliased,
            is_for_sure: true,
        }
    }
}

impl Analysis {
    /// The kernel lowered for races, with every step, as the search for a witness needs it.
    pub(super) fn for_races(&self, unit: &Unit) -> Self {
        let positions = self.parameters.iter().enumerate();
        let read_only: Vec<usize> = positions
            .filter(|(_, it)| !it.is_writable)
            .map(|(at, _)| at)
            .collect();
        Self::unpruned(
            Scan::new(unit, self.kernel),
            self.kernel,
            &read_only,
            Purpose::Races,
        )
    }

    /// Keeps only what decides the accesses in `scope` and the barriers.
    fn cut_down(mut self, unit: &Unit, scope: Scope) -> Self {
        let mut is_written = vec![false; unit.variables.len()];
        let (mut steps, windows) = (std::mem::take(&mut self.slice.steps), &self.slice.windows);
        let objects = |touch: &Touch| {
            let windows = self.flow[touch.pointer.window]
                .windows
                .iter()
                .map(|it| &windows[*it]);
            let shared = windows.filter(|it| Memory::of(it, |_| 0).is_some());
            shared.filter_map(|window| Some((window.object?.0 as usize, window.kind)))
        };
        if scope.is_for_sure {
            remove_unsure(&mut steps, &self.flow, false);
        }
        slice::walk(&steps, &mut |step| {
            if let Step::Check(_, Check::Touch(touch)) = step {
                objects(touch).for_each(|(object, _)| is_written[object] |= touch.may_write());
            }
        });
        let may_change =
            |(object, kind)| is_written[object] || (scope.is_aliased && kind == WindowKind::Buffer);
        retain_checks(&mut steps, &|check| match check {
            Check::Touch(touch) => objects(touch).any(may_change),
            check => matches!(
                check,
                Check::Barrier { .. } | Check::Fence(_) | Check::Call(_)
            ),
        });
        self.slice.steps = steps;
        slice::prune(&mut self.slice, &self.flow);
        self
    }

    /// Every expression that reaches memory which is not plainly private or constant.
    fn shared_accesses(&self, unit: &Unit) -> Vec<ExprId> {
        let mut sites = Vec::new();
        let mut visit = |node| {
            let Node::Expr(id) = node else { return };
            let is_shared = match &unit[id].kind {
                ExprKind::Address(_) => false,
                ExprKind::Builtin(..) => self.sites.binary_search(&id).is_ok(),
                kind => kind
                    .place()
                    .is_some_and(|place| place.ty.space != Space::Private),
            };
            sites.extend(is_shared.then_some(id));
        };
        for function in &self.reach.functions {
            unit.walk(unit[*function].statements(), &mut visit);
        }
        sorted(sites.into_iter())
    }
}

fn retain_checks(steps: &mut Vec<Step>, is_kept: &dyn Fn(&Check) -> bool) {
    steps.retain_mut(|step| {
        if let Step::Check(_, check) = step {
            return is_kept(check);
        }
        step.bodies_mut()
            .for_each(|body| retain_checks(body, is_kept));
        true
    });
}

/// Removes the accesses whose place data decides, or whether they happen.
fn remove_unsure(steps: &mut Vec<Step>, flow: &Flow, is_under_data: bool) {
    steps.retain_mut(|step| {
        match step {
            Step::Check(_, Check::Touch(touch)) => {
                let is_data = touch
                    .operands()
                    .iter()
                    .any(|operand| flow[*operand].is_data);
                return !(is_under_data || is_data || touch.parts.is_empty());
            }
            Step::If(condition, then, otherwise) => {
                for side in [then, otherwise] {
                    remove_unsure(side, flow, is_under_data || flow[*condition].is_data);
                }
            }
            Step::Block(_, body) | Step::Loop(slice::Loop { body, .. }) => {
                remove_unsure(body, flow, is_under_data)
            }
            _ => {}
        }
        true
    });
}
