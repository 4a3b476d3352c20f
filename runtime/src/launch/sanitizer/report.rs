//! Puts what the sanitizer has found into the user's terms.

use std::sync::Arc;

use clasp_backend::shadow::{Finding, Occurrence, Plan, Shadow};
use clasp_frontend::analyse::{Location, RacingAccess};
use clasp_frontend::ir::Space;

use crate::fault::FaultDecoder;
use crate::launch::reporter::Reporter;
use crate::{Error, Violation, ViolationKind};

/// Reads the fault record of one sanitized launch.
pub(super) struct Report {
    pub reporter: Arc<Reporter>,
    pub plan: Arc<Plan>,
    pub shadow: Shadow,
}

impl FaultDecoder for Report {
    fn decode(&self, record: &[u8]) -> Error {
        let finding = (record.first_chunk()).and_then(|it| self.shadow.finding(&self.plan, it));
        match finding {
            Some(finding) => self.violation(finding).into(),
            None => self.reporter.decode(record),
        }
    }
}

impl Report {
    fn violation(&self, finding: Finding) -> Violation {
        let (reporter, source) = (&self.reporter, &self.reporter.kernel.source);
        match finding {
            Finding::Race { race, barrier } => {
                let flag = match race.accesses[0].space(&source.unit) {
                    Some(Space::Local) => "CLK_LOCAL_MEM_FENCE",
                    _ => "CLK_GLOBAL_MEM_FENCE",
                };
                let remedy = barrier.map(|barrier| {
                    let line = source.line(barrier);
                    format!("add `{flag}` to the flags of the barrier between them ({line})")
                });
                reporter.race(&race, remedy, true)
            }
            Finding::RaceWithCopy { access, copy } => self.race_with_copy(&access, &copy),
            Finding::Divergence {
                waiting,
                other,
                elsewhere,
            } => {
                let there = elsewhere.map(|span| source.line(span));
                let instead = match &there {
                    Some(line) if elsewhere == Some(waiting.span) => {
                        format!("was there in another call or round ({line})")
                    }
                    Some(line) => format!("was at another ({line})"),
                    None => "ended without it".to_owned(),
                };
                let violation = self.at(ViolationKind::Barrier, waiting, |item, line| {
                    let other = reporter.work_item(other);
                    format!(
                        "work-item {item} waited at a barrier ({line}), but work-item {other} of its \
                         group {instead}. Have the whole group reach each barrier, and guard the \
                         accesses instead"
                    )
                });
                let other = Some((other, there.unwrap_or_else(|| violation.line.clone())));
                Violation { other, ..violation }
            }
            Finding::Unawaited(at) => self.at(ViolationKind::Copy, at, |item, line| {
                format!(
                    "work-item {item} ended before it had waited for an asynchronous copy ({line}). \
                     Pass the copy's event to `wait_group_events`"
                )
            }),
            Finding::Halving { at, group } => self.at(ViolationKind::Shape, at, |_, line| {
                let size = group[..reporter.dimensions].iter().map(u64::to_string);
                format!(
                    "a loop folds the values of a group in halves ({line}), and so leaves some out, \
                     since the local size {} is not a power of two. Use one that is, or \
                     `allow(halving)` if this is meant",
                    Vec::from_iter(size).join(" × ")
                )
            }),
            Finding::Unset { at, object, offset } => {
                let name = object.map(|object| source.unit[object].name.clone());
                let location = offset.map(i128::from).map(|offset| Location { object, offset });
                let place = match (location, &name) {
                    (None, Some(name)) => format!("`{name}`"),
                    (Some(location), _) => location.describe(&source.unit),
                    (None, None) => "a variable".to_owned(),
                };
                Violation {
                    argument: name,
                    index: location.map(|location| location.index(&source.unit)),
                    ..self.at(ViolationKind::Uninitialized, at, |item, line| {
                        format!(
                            "work-item {item} read {place}, which is uninitialized ({line}). Give it \
                             a value first, or `allow(uninitialized)` if the value is not used"
                        )
                    })
                }
            }
            Finding::Repetition { at, axis } => self.at(ViolationKind::Shape, at, |item, line| {
                format!(
                    "work-item {item} only repeats the work of another, since the kernel ({line}) \
                     never asks about dimension {axis}. Launch a grid without that dimension, or \
                     `allow(unused_dimension)` if this is meant"
                )
            }),
        }
    }

    fn race_with_copy(&self, access: &RacingAccess, copy: &RacingAccess) -> Violation {
        let (kernel, unit) = (&self.reporter.kernel, &self.reporter.kernel.source.unit);
        let [does, copy_does] = [access, copy].map(|it| if it.writes { "writes" } else { "reads" });
        let (location, copy_line) = (access.location(), kernel.line(copy.site));
        let at = Occurrence {
            work_item: access.work_item,
            span: unit[access.site].span,
        };
        let violation = self.at(ViolationKind::Copy, at, |item, line| {
            format!(
                "work-item {item} races with an asynchronous copy on {}: it {does} that ({line}) \
                 while the copy {copy_does} it ({copy_line}). Put a barrier before the copy, and \
                 `wait_group_events` between the copy and any later use",
                location.describe(unit)
            )
        });
        Violation {
            argument: access.object.map(|object| unit[object].name.clone()),
            index: Some(location.index(unit)),
            other: Some((copy.work_item, copy_line)),
            ..violation
        }
    }

    /// `text` gets the work-item and the line.
    fn at(
        &self,
        kind: ViolationKind,
        at: Occurrence,
        text: impl FnOnce(String, String) -> String,
    ) -> Violation {
        let line = self.reporter.kernel.source.line(at.span);
        let text = text(self.reporter.work_item(at.work_item), line.to_string());
        self.reporter.violation(kind, at.work_item, line, &text)
    }
}
