//! Runs a slice for one work-item. A value that depends on data is unknown, and whatever an
//! unknown condition controls is skipped, since it is not sure to run.

use super::accelerate::Slopes;
use super::trace::{Destination, Event, Place, Trace};
use super::{Grid, Pace};
use crate::analyse::launch::{ALLOCATION_ALIGN, Input, Launch};
use crate::analyse::prove::{Subject, widen};
use crate::analyse::races::{Memory, RacingAccess};
use crate::analyse::slice::{
    self, Access, Check, Footprint, Label, Length, NULL, Op, Pointer, Step, SubGroupQuery, Temp,
    Touch, WindowKind,
};
use crate::analyse::violation::{Violation, ViolationKind};
use crate::ir::{ExprId, Query, Scalar};

/// The barriers that a work-item surely meets, in order.
#[derive(Clone)]
pub struct Barriers {
    pub sites: Vec<ExprId>,
    /// Whether it surely meets no more.
    pub is_complete: bool,
}

pub struct Item<'a> {
    subject: Subject<'a>,
    launch: &'a dyn Launch,
    grid: Grid,
    id: [u64; 3],
    temps: Vec<Option<i128>>,
    pub(super) vars: Vec<Option<i128>>,
    /// What a pointer's window number means here: the slice's windows, then the members met.
    regions: Vec<Region>,
    barriers: Barriers,
    fuel: usize,
    pace: Pace,
    /// Present during the trial round that measures how a loop's values change.
    pub(super) slopes: Option<Slopes>,
    /// Present in a search for races.
    pub(super) trace: Option<Trace<'a>>,
}

/// A window, placed in its whole object.
#[derive(Clone, Copy)]
struct Region {
    object: usize,
    start: i128,
    length: i128,
    /// Where offset 0 lies. A pointer to a member outside its parent keeps the parent's region.
    shift: i128,
    is_member: bool,
}

/// Why a list of steps does not run to its end.
pub enum Stop {
    Exit(Label),
    /// The work-item may have left for the end of this block, or of one within it.
    MayExit(Label),
    OutOfFuel,
    Violation(ExprId, ViolationKind),
}

impl<'a> Item<'a> {
    fn new(
        subject: Subject<'a>,
        launch: &'a dyn Launch,
        grid: Grid,
        id: [u64; 3],
        fuel: usize,
        pace: Pace,
    ) -> Self {
        let slice = subject.slice;
        let regions = (slice.windows.iter().enumerate()).map(|(object, window)| {
            let length = match window.length {
                Length::Fixed(bytes) => bytes,
                Length::Argument(_) if window.kind == WindowKind::Image => 0,
                Length::Argument(parameter) => launch.get(Input::Length(parameter)),
            };
            Region {
                object,
                start: 0,
                length: length.into(),
                shift: 0,
                is_member: false,
            }
        });
        Self {
            subject,
            launch,
            grid,
            id,
            temps: vec![None; slice.temps.len()],
            vars: vec![None; slice.vars.len()],
            regions: regions.collect(),
            barriers: Barriers {
                sites: Vec::new(),
                is_complete: pace == Pace::Stepwise,
            },
            fuel,
            pace,
            slopes: None,
            trace: None,
        }
    }

    /// The barriers that a work-item meets and the steps that it took, or its first violation.
    pub(super) fn run(
        subject: Subject<'a>,
        launch: &'a dyn Launch,
        grid: Grid,
        id: [u64; 3],
        fuel: usize,
        pace: Pace,
    ) -> Result<(Barriers, usize), Violation> {
        let (slice, mut item) = (
            subject.slice,
            Self::new(subject, launch, grid, id, fuel, pace),
        );
        match item.steps(&slice.steps) {
            Err(Stop::Violation(site, kind)) => {
                return Err(Violation {
                    site,
                    work_item: id,
                    kind,
                });
            }
            Err(_) => item.barriers.is_complete = false,
            Ok(()) => {}
        }
        let spent = item.spent(fuel);
        Ok((item.barriers, spent))
    }

    /// What a work-item surely touches, and the steps that it took.
    pub(super) fn trace(
        subject: Subject<'a>,
        launch: &'a dyn Launch,
        grid: Grid,
        id: [u64; 3],
        fuel: usize,
        may_wait: bool,
    ) -> (Vec<Event>, usize) {
        let mut item = Self::new(subject, launch, grid, id, fuel, Pace::Accelerated);
        item.trace = Some(Trace::new(subject, may_wait));
        let has_ended = item.steps(&subject.slice.steps).is_ok();
        let events = item.trace.take().map(|mut trace| {
            if !has_ended {
                // The rest of the run is not seen, and may come to any step.
                trace.skip(&subject.slice.steps);
            }
            trace.events
        });
        (events.unwrap_or_default(), item.spent(fuel))
    }

    fn spent(&self, fuel: usize) -> usize {
        fuel - self.fuel + 1 + self.temps.len() / 16
    }

    /// Adds a simple step to the trace, once it has run.
    fn record(&mut self, step: &Step) {
        let destination = match step {
            Step::Check(_, Check::Touch(touch)) => {
                self.destination(touch).unwrap_or(Destination::Other)
            }
            _ => Destination::Other,
        };
        let Some(trace) = &mut self.trace else { return };
        match step {
            Step::Let(temp, op) => trace.follow(*temp, op, &self.temps),
            Step::Set(var, temp) => trace.set(*var, *temp),
            Step::Forget(var) => trace.forget(*var),
            Step::Check(site, Check::Barrier { .. }) => trace.pass_barrier(site.0.into()),
            Step::Check(site, Check::Touch(touch)) => {
                trace.touch(*site, touch, destination, &self.temps)
            }
            Step::Check(_, Check::Call(_)) => trace.pass_call(),
            Step::Check(_, Check::Use(values)) => values.iter().for_each(|it| trace.use_temp(*it)),
            _ => {}
        }
    }

    /// Where an access goes, if that is known and the memory can change.
    fn destination(&self, touch: &Touch) -> Option<Destination> {
        let (region, mut offset) = self.locate(touch.pointer)?;
        let window = &self.subject.slice.windows[region.object];
        if window.kind == WindowKind::Private {
            return Some(Destination::Private(region.object, offset));
        }
        let (memory, start) = Memory::of(window, |input| self.launch.get(input))?;
        if let Footprint::Pixel(coordinates) = &touch.footprint {
            let coordinates: Option<Vec<i128>> =
                coordinates.iter().map(|it| self.value(*it)).collect();
            offset = RacingAccess::pixel(&coordinates?);
        }
        Some(Destination::Shared(Place {
            window: region.object,
            memory,
            address: offset + start.map_or(0, |start| i128::from(self.launch.get(start))),
            offset,
        }))
    }

    pub(super) fn steps(&mut self, steps: &[Step]) -> Result<(), Stop> {
        self.fuel = self
            .fuel
            .checked_sub(1 + steps.len())
            .ok_or(Stop::OutOfFuel)?;
        for step in steps {
            match step {
                Step::Let(temp, op) => {
                    let ty = self.subject.slice.temps[temp.0];
                    self.temps[temp.0] = self.evaluate(ty, op);
                    if let Some(slopes) = &mut self.slopes
                        && slopes.follow(*temp, ty, op, &self.temps).is_none()
                    {
                        self.temps[temp.0] = None;
                    }
                }
                Step::Set(var, temp) => {
                    self.vars[var.0] = self.temps[temp.0];
                    if let Some(slopes) = &mut self.slopes {
                        slopes.set(*var, *temp);
                    }
                }
                Step::Forget(var) => self.vars[var.0] = None,
                Step::Check(site, Check::Barrier { whole_group: true })
                    if self.barriers.is_complete =>
                {
                    self.barriers.sites.push(*site)
                }
                Step::Check(site, check) => self
                    .breach(check)
                    .map_or(Ok(()), |kind| Err(Stop::Violation(*site, kind)))?,
                Step::Escape(_) | Step::Transfer(_) | Step::Local(_) => {}
                Step::If(condition, ..)
                    if (self.slopes.as_ref())
                        .is_some_and(|slopes| slopes.slope(*condition) != 0) =>
                {
                    self.skip(step, None)?
                }
                Step::If(condition, then, otherwise) => match self.temps[condition.0] {
                    Some(condition) => self.steps(if condition == 0 { otherwise } else { then })?,
                    None => self.skip(step, None)?,
                },
                Step::Block(label, body) => match self.steps(body) {
                    Err(Stop::Exit(target)) if target == *label => {}
                    Err(Stop::MayExit(target)) => {
                        self.skip(step, Some(target).filter(|target| target != label))?
                    }
                    result => result?,
                },
                Step::Exit(label) => return Err(Stop::Exit(*label)),
                Step::Loop(_) if self.slopes.is_some() => self.skip(step, None)?,
                Step::Loop(repeat) if self.pace == Pace::Accelerated && !repeat.is_short => {
                    self.run_accelerated(repeat)?
                }
                Step::Loop(repeat) => loop {
                    self.steps(&repeat.body)?;
                },
            }
            // A trial round is not a real one.
            if self.trace.is_some() && self.slopes.is_none() {
                self.record(step);
            }
        }
        Ok(())
    }

    /// Forgets all that a step may do.
    fn skip(&mut self, step: &Step, pending: Option<Label>) -> Result<(), Stop> {
        let step = std::slice::from_ref(step);
        if let (Some(trace), None) = (&mut self.trace, &self.slopes) {
            trace.skip(step);
        }
        slice::walk(step, &mut |step| {
            self.fuel = self.fuel.saturating_sub(1);
            match step {
                Step::Set(var, _) | Step::Forget(var) => self.vars[var.0] = None,
                Step::Check(_, Check::Barrier { whole_group: true }) => {
                    self.barriers.is_complete = false
                }
                _ => {}
            }
        });
        slice::outermost_exit(step)
            .or(pending)
            .map_or(Ok(()), |label| Err(Stop::MayExit(label)))
    }

    fn value(&self, temp: Temp) -> Option<i128> {
        self.temps[temp.0]
    }

    fn locate(&self, pointer: Pointer) -> Option<(Region, i128)> {
        let region = *self.regions.get(self.value(pointer.window)? as usize)?;
        Some((
            region,
            Scalar::Long.wrap(self.value(pointer.offset)? + region.shift),
        ))
    }

    fn parameter(&self, window: usize) -> Option<u16> {
        match self.subject.slice.windows.get(window)?.length {
            Length::Argument(parameter) => Some(parameter),
            Length::Fixed(_) => None,
        }
    }

    fn evaluate(&mut self, ty: Scalar, op: &Op) -> Option<i128> {
        Some(match *op {
            Op::Constant(value) => value,
            Op::Window(window) => window as i128,
            Op::Argument(input) => widen(self.launch.get(input), ty),
            Op::Query(query, dimension) => self.query(query, self.value(dimension)?)?.into(),
            Op::ImageExtent(image, axis) => ty.wrap(
                self.launch
                    .get(Input::ImageExtent(
                        self.parameter(self.value(image)? as usize)?,
                        axis,
                    ))
                    .into(),
            ),
            Op::SubGroup(query) => {
                let input = match query {
                    SubGroupQuery::MaxSize => Input::MaxSubGroupSize,
                    SubGroupQuery::Count => Input::SubGroupCount,
                    _ => return None,
                };
                Some(self.launch.get(input))
                    .filter(|answer| *answer > 0)?
                    .into()
            }
            Op::Read(var) => self.vars[var.0]?,
            Op::Binary(op, a, b, _) => op.apply(ty, self.value(a)?, self.value(b)?)?,
            Op::Bytes(count, size) => ty.wrap(self.value(count)? * self.value(size)?),
            Op::SmallOffset(pointer) => self.value(pointer.offset)?,
            Op::Compare(op, a, b) => op.holds(self.value(a)?, self.value(b)?).into(),
            Op::Repeatable(result, ..) => self.value(result)?,
            Op::Convert(value) => ty.wrap(self.value(value)?),
            Op::LeadingZeros(value) => slice::leading_zeros(ty, self.value(value)?),
            Op::Narrow(member, _) => {
                let (parent, offset) = self.locate(member.pointer)?;
                let (first, length) = (offset + i128::from(member.skip), i128::from(member.size));
                self.regions
                    .push(match first >= 0 && first + length <= parent.length {
                        true => Region {
                            start: parent.start + first,
                            length,
                            shift: 0,
                            is_member: true,
                            ..parent
                        },
                        false => Region {
                            shift: first,
                            ..parent
                        },
                    });
                self.regions.len() as i128 - 1
            }
            Op::NonNull(pointer) => {
                let (region, offset) = self.locate(pointer)?;
                let is_buffer =
                    self.subject.slice.windows[region.object].kind == WindowKind::Buffer;
                let is_null = region.object == NULL
                    || (is_buffer
                        && self
                            .launch
                            .get(Input::IsNull(self.parameter(region.object)?))
                            != 0);
                let is_sure = (is_null || (is_buffer && region.length > 0))
                    && (0..=region.length).contains(&offset);
                is_sure.then_some(!is_null)?.into()
            }
            Op::Distance(a, b, _) => {
                let [(one, a), (other, b)] = [self.locate(a)?, self.locate(b)?];
                let comparable =
                    0..=one.length + i128::from(slice::comparable_overshoot(self.subject.size_t));
                let is_sure = one.object == other.object
                    && comparable.contains(&a)
                    && comparable.contains(&b);
                is_sure.then_some(one.start + a - other.start - b)?
            }
            Op::ProvedOffset(access) => {
                self.locate(access.pointer)
                    .filter(|_| self.bad_access(&access).is_none())?;
                self.value(access.pointer.offset)?
            }
            Op::Opaque(_)
            | Op::Float(..)
            | Op::Shared { .. }
            | Op::Collected(..)
            | Op::Unknown
            | Op::Undefined
            | Op::Unset
            | Op::Load(_)
            | Op::Loaded(..)
            | Op::IsCalled(_)
            | Op::Passed(_)
            | Op::Escaped => return None,
        })
    }

    fn query(&self, query: Query, dimension: i128) -> Option<u64> {
        let Some(axis) = usize::try_from(dimension).ok().filter(|axis| *axis < 3) else {
            return Some(query.beyond_grid());
        };
        let (place, group_size) = (
            self.id[axis] - self.grid.offset[axis],
            self.grid.group_size[axis],
        );
        Some(match query {
            Query::Dimensions => self.launch.get(Input::Dimensions),
            Query::GlobalId => self.id[axis],
            Query::GlobalSize => self.grid.size[axis],
            Query::GlobalOffset => self.grid.offset[axis],
            Query::LocalId => place % group_size,
            Query::LocalSize => group_size,
            Query::GroupId => place / group_size,
            Query::GroupCount => self.grid.size[axis] / group_size,
            Query::GlobalLinearId | Query::LocalLinearId | Query::SubGroup => return None,
        })
    }

    /// How a check surely fails, if it does.
    fn breach(&self, check: &Check) -> Option<ViolationKind> {
        match check {
            Check::Memory(access) => self.bad_access(access),
            Check::Lane { index, lanes } => {
                let index = self.value(*index)?;
                (!(0..i128::from(*lanes)).contains(&index)).then_some(ViolationKind::Lane {
                    index: index as i64,
                    lanes: *lanes,
                })
            }
            Check::Pixel {
                image,
                coordinates: temps,
                writes,
                ..
            } => {
                let window = self.value(*image)? as usize;
                let (mut coordinates, mut extent) = ([0; 3], [1; 3]);
                for (axis, temp) in temps.iter().enumerate() {
                    coordinates[axis] = self.value(*temp)? as i64;
                    extent[axis] = self
                        .launch
                        .get(Input::ImageExtent(self.parameter(window)?, axis as u8));
                }
                let is_outside = coordinates
                    .iter()
                    .zip(extent)
                    .any(|(coordinate, extent)| *coordinate as u64 >= extent);
                let image = self.subject.slice.windows.get(window)?.object?;
                is_outside.then_some(ViolationKind::Pixel {
                    image,
                    writes: *writes,
                    coordinates,
                    extent,
                })
            }
            Check::Move(_)
            | Check::Barrier { .. }
            | Check::Call(_)
            | Check::Touch(_)
            | Check::Fence(_)
            | Check::Use(_) => None,
        }
    }

    fn bad_access(
        &self,
        &Access {
            pointer,
            skip,
            size,
            align,
            writes,
        }: &Access,
    ) -> Option<ViolationKind> {
        let (region, offset) = self.locate(pointer)?;
        let window = &self.subject.slice.windows[region.object];
        let (object, first) = (window.object, offset + i128::from(skip));
        if first < 0 || first + i128::from(size) > region.length {
            let (offset, length) = (first as i64, region.length as u64);
            return Some(ViolationKind::OutOfBounds {
                object,
                writes,
                offset,
                size,
                length,
                is_member: region.is_member,
            });
        }
        if writes && !window.is_writable {
            return Some(ViolationKind::ReadOnly { object });
        }
        let start = match window.kind {
            _ if window.align >= align => 0,
            WindowKind::Buffer if align <= ALLOCATION_ALIGN => self
                .launch
                .get(Input::Start(self.parameter(region.object)?)),
            _ => return None,
        };
        let offset = region.start + offset;
        ((i128::from(start) + offset) % i128::from(align) != 0).then_some(
            ViolationKind::Misaligned {
                object,
                writes,
                offset: offset as i64,
                align,
            },
        )
    }
}
