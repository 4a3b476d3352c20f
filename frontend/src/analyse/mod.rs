//! What a kernel does with its memory, and whether a launch of it stays in bounds.
//!
//! [`Analysis::new`] runs once per kernel: it scans the IR ([`Reach`]), lowers it to a slice, and
//! prunes that. [`Prover::decide`] runs at each launch: it proves the slice for the launch's
//! numbers, or looks for a work-item that breaks it, or else says what must be guarded.

mod decide;
mod frame;
mod launch;
mod lower;
mod prove;
mod races;
mod reach;
mod reasons;
mod refusal;
mod slice;
mod survey;
mod uniformity;
mod usage;
mod violation;
pub mod warnings;
mod witness;

pub use decide::{Checks, Decision, Prover};
pub use launch::{Difference, Input, Launch};
#[cfg(feature = "switch-off")]
pub use lower::outline_all;
pub use races::{Location, Race, RaceCheck, RaceProver, RacingAccess};
pub use reach::Reach;
pub use refusal::Refusal;
pub use survey::{Outlook, SiteSurvey, Survey};
pub use uniformity::Uniformity;
pub use usage::ParameterUse;
pub use violation::{Violation, ViolationKind};

use self::lower::{Lowered, Purpose, lower};
use self::prove::Subject;
use self::reach::Scan;
use self::slice::{Flow, Length, Op, Slice, Step, WindowKind};
use self::uniformity::Assumptions;
use crate::diagnostic::Diagnostic;
use crate::ir::{ExprId, FunctionId, ImageAccess, Space, Type, Unit, VariableId};
use crate::stack::with_large_stack;

/// All that is known of a kernel before any launch.
#[derive(Debug)]
pub struct Analysis {
    /// The kernel.
    pub kernel: FunctionId,
    /// What it and the functions that it calls use.
    pub reach: Reach,
    /// A bound on the private memory that a CPU driver may give each work-item, also in a twin.
    /// Unlike [`Reach::private_bytes`], it counts the copies that a compiler may make.
    pub frame_bytes: u64,
    /// How much more that is for a driver that [repeats loads](crate::options::Quirks::repeats_loads).
    pub kept_load_bytes: u64,
    /// How it uses each parameter.
    pub parameters: Vec<ParameterUse>,
    /// Errors for writes to what is lent for reading, and those of the functions that it reaches.
    pub diagnostics: Vec<Diagnostic>,
    /// What the work-items of a group have in common.
    pub uniformity: Uniformity,
    /// The accesses, in order.
    sites: Vec<ExprId>,
    slice: Slice,
    flow: Flow,
    /// Whether the slice models the whole kernel. If not, it proves nothing.
    is_followed: bool,
    /// The arithmetic that each launch proves to be defined, in order.
    proved_arithmetic: Vec<ExprId>,
}

impl Analysis {
    /// Analyses a kernel. `read_only` lists the positions of pointers that lack `const` but are
    /// lent only for reading.
    pub fn new(unit: &Unit, kernel: FunctionId, read_only: &[usize]) -> Self {
        with_large_stack(|| {
            Self::unpruned(Scan::new(unit, kernel), kernel, read_only, Purpose::Bounds).pruned()
        })
    }

    /// Finds only the errors and the refusal, which takes less work than a whole analysis.
    pub fn review(
        unit: &Unit,
        kernel: FunctionId,
        read_only: &[usize],
    ) -> (Vec<Diagnostic>, Option<Refusal>) {
        with_large_stack(|| {
            let scan = Scan::new(unit, kernel);
            // Without these two, the type checker has already rejected every write to read-only
            // memory.
            if read_only.is_empty() && !scan.drops_const {
                return (Vec::new(), scan.reach.refusal);
            }
            let analysis = Self::unpruned(scan, kernel, read_only, Purpose::Bounds);
            (analysis.diagnostics, analysis.reach.refusal)
        })
    }

    /// Whether work-items may pass values to each other through the parameter at `position`. Under
    /// `restrict`, a compiler would move its accesses across barriers.
    pub fn communicates_through(&self, position: usize) -> bool {
        self.reach.communicates && self.parameters[position].may_write
    }

    fn unpruned(scan: Scan<'_>, kernel: FunctionId, read_only: &[usize], purpose: Purpose) -> Self {
        let Scan {
            unit,
            reach,
            sites,
            is_recursive,
            may_cross_barriers,
            ..
        } = scan;
        let is_writable: Vec<bool> = (unit[kernel].parameters.iter().enumerate())
            .map(|(position, parameter)| {
                is_writable(unit, *parameter) && !read_only.contains(&position)
            })
            .collect();
        let Lowered {
            mut slice,
            is_complete,
            values,
        } = if is_recursive {
            Lowered::default()
        } else {
            lower(unit, &reach.functions, &is_writable, purpose)
        };

        let flow = Flow::new(&slice);
        let is_followed = is_complete && reach.refusal.is_none();
        if slice.has_barrier && !may_cross_barriers {
            slice.stable_loads = slice::stable_loads(&slice, &flow);
        }
        let parameter = |&is_writable| ParameterUse {
            is_writable,
            may_write: is_writable && !is_followed,
            may_read: !is_followed,
            samples: Vec::new(),
        };
        let mut parameters: Vec<ParameterUse> = is_writable.iter().map(parameter).collect();
        let mut diagnostics = usage::note_accesses(
            unit,
            kernel,
            &mut slice,
            &flow,
            &mut parameters,
            is_followed,
        );
        for error in reach.functions.iter().flat_map(|id| &unit[*id].errors) {
            diagnostics.extend((!diagnostics.contains(error)).then(|| error.clone()));
        }
        let required = unit[kernel].required_group_size;
        let given = Assumptions {
            is_flat: required.map_or([false; 3], |sizes| sizes.map(|size| size == 1)),
            are_buffers_apart: false,
        };
        let uniformity = Uniformity::new(&slice, &flow, &values, is_followed, given);
        let (frame_bytes, kept_load_bytes) = match is_recursive {
            true => (reach.private_bytes, 0),
            false => frame::bound(unit, kernel),
        };

        Self {
            kernel,
            frame_bytes,
            kept_load_bytes,
            reach,
            parameters,
            diagnostics,
            uniformity,
            sites,
            slice,
            flow,
            is_followed,
            proved_arithmetic: Vec::new(),
        }
    }

    fn pruned(mut self) -> Self {
        let all = arithmetic(&self.slice);
        slice::prune(&mut self.slice, &self.flow);
        if self.is_followed {
            // An inlined expression has many copies, and is proved only if all of them are.
            for kept in arithmetic(&self.slice).chunk_by(ExprId::eq) {
                let (site, first) = (kept[0], all.partition_point(|other| *other < kept[0]));
                if all.get(first + kept.len()) != Some(&site) {
                    self.proved_arithmetic.push(site);
                }
            }
        }
        self
    }

    /// Whether the plain text must give an expression a result for all operands, because no
    /// proof rules out its overflow, its division by zero or the like.
    pub fn must_define(&self, expr: ExprId) -> bool {
        self.proved_arithmetic.binary_search(&expr).is_err()
    }

    /// Whether it is so large, once its calls are inlined, that a driver takes long to compile it.
    pub fn is_large(&self) -> bool {
        const MANY_VALUES: usize = 4000;
        self.slice.temps.len() > MANY_VALUES
    }

    /// Whether a write through a pointer may reach this variable.
    pub fn may_write_indirectly(&self, variable: VariableId) -> bool {
        let mut windows = self.slice.windows.iter();
        !self.is_followed || windows.any(|it| it.object == Some(variable) && it.is_written)
    }

    /// The alignments that proofs take variables to have.
    pub fn alignments(&self) -> impl Iterator<Item = (VariableId, u64)> {
        let windows = self.slice.windows.iter();
        let fixed = windows.filter(|window| matches!(window.length, Length::Fixed(_)));
        fixed.filter_map(|window| Some((window.object?, window.align)))
    }

    /// The alignment that proofs take the `__local` argument at this position to have.
    pub fn local_alignment(&self, position: u16) -> Option<u64> {
        let mut windows = self.slice.windows.iter();
        let own =
            windows.find(|it| matches!(it.length, Length::Argument(own) if own == position))?;
        (own.kind == WindowKind::Local).then_some(own.align)
    }

    fn subject(&self, unit: &Unit) -> Option<Subject<'_>> {
        let subject = Subject {
            slice: &self.slice,
            flow: &self.flow,
            uniformity: &self.uniformity,
            uses_work_group: self.reach.uses_work_group,
            has_sub_groups: self.reach.has_sub_groups,
            size_t: unit.types.size_t,
        };
        self.is_followed.then_some(subject)
    }
}

fn is_writable(unit: &Unit, parameter: VariableId) -> bool {
    match unit.types[unit[parameter].ty.ty] {
        Type::Pointer(pointee) => {
            pointee.space == Space::Local || (pointee.space != Space::Constant && !pointee.is_const)
        }
        Type::Image(_, access) => access != ImageAccess::ReadOnly,
        _ => false,
    }
}

/// The arithmetic that may be undefined, once for each inlined copy, in order.
fn arithmetic(slice: &Slice) -> Vec<ExprId> {
    let mut copies = Vec::new();
    slice::walk(&slice.steps, &mut |step| {
        if let Step::Let(_, Op::Binary(.., Some(site))) = step {
            copies.push(*site);
        }
    });
    copies.sort_unstable();
    copies
}
