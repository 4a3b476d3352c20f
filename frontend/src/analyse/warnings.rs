//! Warns, without a launch, of what nearly every launch of a kernel would do wrong.
//!
//! It tries the kernel on made-up launches that differ in most respects, and warns only of what
//! they share.

use super::launch::{Input, Launch};
use super::lower::Purpose;
use super::prove::{Risk, Strategy, prove, record};
use super::reach::Scan;
use super::witness::RaceSearch;
use super::{Analysis, Race};
use crate::diagnostic::Diagnostic;
use crate::ir::{ExprId, FunctionId, Unit};
use crate::lint::Lint;

/// The steps for each work-item. This runs unoptimised at each `cargo check`.
const STEPS: usize = 1500;

const SUB_GROUP_SIZE: u64 = 16;

/// A launch of a few groups, with ample buffers.
pub(super) struct SampleLaunch {
    pub group_size: [u64; 3],
    /// The first scalar, and how much greater each further one is.
    pub scalars: (u64, u64),
}

impl Launch for SampleLaunch {
    fn get(&self, input: Input) -> u64 {
        match input {
            Input::Dimensions => 3,
            Input::GlobalSize(axis) => self.group_size[usize::from(axis)].saturating_mul(4),
            Input::LocalSize(axis) => self.group_size[usize::from(axis)],
            Input::Value {
                parameter,
                offset,
                size,
            } => {
                let value =
                    self.scalars.0 + self.scalars.1 * (u64::from(parameter) + u64::from(offset));
                value & u64::MAX >> (64 - 8 * size)
            }
            Input::MaxSubGroupSize => SUB_GROUP_SIZE,
            Input::SubGroupCount => {
                let items = self.group_size.into_iter().fold(1, u64::saturating_mul);
                items.div_ceil(SUB_GROUP_SIZE)
            }
            Input::Length(_) => 1 << 28,
            Input::ImageExtent(..) => 1 << 12,
            Input::GlobalOffset(_)
            | Input::Allocation(_)
            | Input::Aliased
            | Input::Start(_)
            | Input::IsNull(_) => 0,
        }
    }
}

/// Warnings for the barriers that ids keep part of a group from, unless the prover can show that
/// whole groups go one way, as they do at `id < n / 8 * 8` in groups of 8. `wide` are the axes along
/// which the kernel's groups have several work-items.
pub fn divergent_barriers(unit: &Unit, kernel: FunctionId, wide: [bool; 3]) -> Vec<Diagnostic> {
    let analysis = Analysis::new(unit, kernel, &[]);
    let mut sites = analysis.uniformity.split_by_ids();
    if let Some(subject) = analysis.subject(unit).filter(|_| !sites.is_empty()) {
        let free = wide.map(|is_wide| if is_wide { 256 } else { 1 });
        let group_size = unit[kernel].required_group_size.unwrap_or(free);
        let outcomes = [3, group_size[0].saturating_mul(2) | 1].map(|scalar| {
            let sample = SampleLaunch {
                group_size,
                scalars: (scalar, 0),
            };
            record(&[], || prove(subject, &sample, Strategy::Usual)).0
        });
        sites.retain(|site| {
            let failure = (*site, Risk::Barrier);
            (outcomes.iter()).any(|it| it.as_ref().is_none_or(|it| it.unproved.contains(&failure)))
        });
    }
    let warning = |site: ExprId| {
        let message = "some work-items of a group may not reach this barrier";
        Diagnostic::warning(Lint::DivergentBarrier, unit[site].span, message).help(
            "all must reach it or none: move it out of conditions on the work-item's id, and do not return before it",
        )
    };
    sites.into_iter().map(warning).collect()
}

/// A warning if the first work-item races with its neighbour, whatever the scalars and the size of
/// a group. `axes` are those along which the kernel tells neighbours apart, and `wide` those
/// along which its groups have several.
pub fn race_of_neighbours(
    unit: &Unit,
    kernel: FunctionId,
    axes: [bool; 3],
    wide: [bool; 3],
) -> Option<Diagnostic> {
    let analysis = Analysis::unpruned(Scan::new(unit, kernel), kernel, &[], Purpose::Races);
    let subject = analysis.subject(unit)?;
    let race = |side: u64, scalars| {
        let free = wide.map(|is_wide| if is_wide { side } else { 1 });
        let group_size = unit[kernel].required_group_size.unwrap_or(free);
        let neighbours = (0..3).filter(|axis| axes[*axis]);
        let mut ids = [[0; 3]]
            .into_iter()
            .chain(neighbours.map(|axis| [0, 1, 2].map(|it| (it == axis).into())));
        let sample = SampleLaunch {
            group_size,
            scalars,
        };
        RaceSearch::new(subject, &sample)
            .among(&mut ids, 4 * STEPS, STEPS)
            .err()
    };
    let sites = |race: &Race| race.accesses.each_ref().map(|access| access.site);
    let found = race(2, (1009, 70))?;
    race(32, (1024, 0)).filter(|again| sites(again) == sites(&found))?;

    let ([first, second], [does, other_does]) = (sites(&found), found.actions());
    let message = format!(
        "neighbouring work-items race on {}: one {does} while the other {other_does}",
        found.place(unit)
    );
    let warning = Diagnostic::warning(Lint::Races, unit[first].span, message)
        .help(found.remedy(unit, &analysis.reach));
    Some(match unit[first].span == unit[second].span {
        true => warning,
        false => warning.note(unit[second].span, "the other access is here"),
    })
}
