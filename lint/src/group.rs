//! Races and barriers that part of a group misses.
//!
//! The analysis finds both, but takes about as long as the type checker. So the walk notes what
//! could be one or the other, and only kernels that have such a thing are analysed.

use clasp_frontend::analyse::warnings;
use clasp_frontend::ir::{
    Builtin, Effect, ExprId, ExprKind, FunctionId, Place, Query, Root, Space, VariableId,
};
use clasp_frontend::lint::{Allow, Lint};

use crate::Linter;

/// A set of dimensions, one bit for each.
pub type Axes = u8;
pub const ALL_AXES: Axes = 0b111;

/// An access to memory that other work-items can reach, since the last barrier.
pub struct Shared<'a> {
    pub place: &'a Place,
    /// The variable that it goes to, or the pointer that it goes through.
    pub through: Option<VariableId>,
    pub writes: bool,
    pub is_apart: bool,
}

/// More accesses than this between two barriers are not compared, but analysed.
const MOST_COMPARED: usize = 32;

impl<'a> Linter<'a> {
    /// Whether an expression that has been walked may depend on the work-item's id.
    pub(super) fn varies(&self, expr: ExprId) -> bool {
        self.expr_axes[expr.0 as usize] != 0
    }

    pub(super) fn note_builtin(&mut self, builtin: &Builtin, arguments: &[ExprId]) {
        match builtin.effect {
            Effect::Query(
                query @ (Query::GlobalId
                | Query::LocalId
                | Query::GlobalLinearId
                | Query::LocalLinearId),
            ) => {
                let is_linear = matches!(query, Query::GlobalLinearId | Query::LocalLinearId);
                match arguments.first().and_then(|axis| self.constant(*axis)) {
                    Some(axis @ 0..3) => {
                        self.axes |= 1 << axis;
                        self.summary().axes |= 1 << axis;
                        self.summary().local_axes |= Axes::from(query == Query::LocalId) << axis;
                    }
                    _ => {
                        self.axes = ALL_AXES;
                        self.summary().axes |= Axes::from(is_linear);
                    }
                }
            }
            Effect::WorkGroup => {
                self.shared.clear();
                let is_apart = self.is_apart;
                self.summary().has_barrier = true;
                self.summary().may_diverge |= is_apart;
            }
            Effect::WriteImage(_) => {
                self.note_write(Space::Global, self.expr_axes[arguments[1].0 as usize])
            }
            _ => {}
        }
    }

    pub(super) fn note_access(&mut self, place: &'a Place, writes: bool) {
        if matches!(place.ty.space, Space::Private | Space::Constant) || place.ty.is_const {
            return;
        }
        let through = self.base(place);
        let may_meet = |other: &Shared<'_>| {
            writes != other.writes
                && other.through == through
                && !self.are_same_place(other.place, place)
        };
        let is_apart = self.is_apart;
        let mut met = self
            .shared
            .iter()
            .filter(|other| may_meet(other))
            .peekable();
        let (meets_any, meets_whole_group) = (
            met.peek().is_some(),
            met.any(|other| !(is_apart && other.is_apart)),
        );
        let is_full = self.shared.len() == MOST_COMPARED;
        self.summary().may_race |= meets_whole_group || is_full;
        self.summary().may_race_apart |= meets_any;
        if self.shared.len() < MOST_COMPARED {
            self.shared.push(Shared {
                place,
                through,
                writes,
                is_apart,
            });
        }
    }

    /// Notes a write whose place depends on the ids along these axes.
    pub(super) fn note_write(&mut self, space: Space, axes: Axes) {
        if !self.is_elected && space != Space::Private {
            self.summary().shared_axes |= !axes;
        }
    }

    /// The variable that a place is part of, or the pointer that it is reached through.
    pub(super) fn base(&self, place: &Place) -> Option<VariableId> {
        let mut pointer = match place.root {
            Root::Variable(variable) => return Some(variable),
            Root::Deref(pointer) => pointer,
            _ => return None,
        };
        while let ExprKind::Offset(_, base, _) | ExprKind::Convert(base) = self.unit[pointer].kind {
            pointer = base;
        }
        self.base(self.unit[pointer].kind.place()?)
    }

    /// `reached` are the functions of the kernel.
    pub(super) fn check_group(&mut self, kernel: FunctionId, reached: &[FunctionId]) {
        let (unit, allowed) = (self.unit, &self.options.allowed);
        let summaries = || reached.iter().map(|id| &self.functions[id.0 as usize]);
        let is_wanted = |lint| !Allow::covers(allowed, Some(&unit[kernel].name), lint);
        let axes = summaries().fold(0, |axes, it| axes | it.axes);
        let may_race = axes != 0
            && summaries().any(|it| it.may_race || it.may_race_apart || it.shared_axes & axes != 0);
        // A kernel that reads some local ids expects its groups to be flat along the others.
        let local_axes = summaries().fold(0, |axes, it| axes | it.local_axes);
        let wide = if local_axes == 0 { axes } else { local_axes };
        let [axes, wide] = [axes, wide].map(|set| [0, 1, 2].map(|axis| set >> axis & 1 != 0));
        let may_diverge = summaries().any(|it| it.may_diverge);
        if may_race && is_wanted(Lint::Races) {
            (self.warnings).extend(warnings::race_of_neighbours(unit, kernel, axes, wide));
        }
        if may_diverge && is_wanted(Lint::DivergentBarrier) {
            (self.warnings).extend(warnings::divergent_barriers(unit, kernel, wide));
        }
    }
}
