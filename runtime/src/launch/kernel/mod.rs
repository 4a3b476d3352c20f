//! A kernel built for one device, and the steps of its launches.

mod repeat;

use std::sync::{Arc, Mutex, MutexGuard};

use clasp_backend::{Variant, has_masked_entry};
use clasp_frontend::analyse::{Checks, Decision, Difference, Prover, RaceCheck};

use super::adapt::{Base, Variants, Watch};
use super::analysed::Analysed;
use super::argument::{Argument, Loan};
use super::entry::Entry;
use super::geometry::{Geometry, GridRules};
use super::inputs::{Change, Inputs};
use super::reporter::Reporter;
use super::sanitizer::Sanitizer;
use super::signature::Signature;
use super::twins::{TwinEntries, Twins, is_guarding_all, needs_every_check};
use crate::compile::local_padding;
use crate::driver::program::Program;
use crate::driver::{self, EnqueueArgs};
use crate::fault::{FaultDecoder, FaultRecord};
use crate::profile::Label;
use crate::queue::{Admitted, Turns, guard_this_thread};
use crate::sync::{MutexPool, lock};
use crate::tune::journal;
use crate::{Device, Error, Grid, Queue, Races, Result, Verdict};
use repeat::{Last, Way};

pub(crate) struct Kernel {
    pub analysed: Arc<Analysed>,
    pub signature: Signature,
    pub rules: GridRules,
    /// For launches in one, two and three dimensions.
    reporters: [Arc<Reporter>; 3],
    turns: Option<Arc<Turns>>,
    program: Arc<Program>,
    twins: Mutex<Twins>,
    variants: Arc<Variants>,
    /// The driver keeps one set of arguments for each of its kernel objects, and may hold a launch
    /// back while its queue is full. So threads that launch at once each have their own.
    states: MutexPool<State>,
}

struct State {
    inputs: Inputs,
    /// The grid that the geometry in `inputs` was made for.
    grid: Option<Grid>,
    /// `None` unless the arguments in `inputs` are those of a launch that ran.
    last: Option<Last>,
    prover: Prover,
    /// `None` if the kernel is allowed to race.
    races: Option<RaceCheck>,
    unguarded: Unguarded,
    twins: TwinEntries,
    /// Made for the first launch on a sanitized queue.
    sanitizer: Option<Box<Sanitizer>>,
    watch: Watch,
}

impl State {
    fn new(
        device: &Device,
        program: &Program,
        analysed: &Analysed,
        variants: &Variants,
    ) -> Result<Self> {
        let plain = analysed.entry(device, program, Variant::Plain)?;
        let has_masked = has_masked_entry(analysed.source.target(), &analysed.analysis);
        let masked = has_masked.then(|| analysed.entry(device, program, Variant::Masked));
        Ok(State {
            inputs: Inputs::new(&analysed.parameters),
            grid: None,
            last: None,
            prover: Prover::default(),
            races: (!analysed.source.allows_races(analysed.name())).then(RaceCheck::default),
            unguarded: Unguarded {
                plain,
                masked: masked.transpose()?,
            },
            twins: TwinEntries::default(),
            sanitizer: None,
            watch: Watch::new(variants),
        })
    }
}

/// The entry points that check nothing.
struct Unguarded {
    plain: Entry,
    /// For views, offsets, and padded or huge grids. Where there is none, the plain entry takes them.
    masked: Option<Entry>,
}

impl Unguarded {
    #[inline]
    fn kind(&self, has_views: bool, geometry: &Geometry) -> Variant {
        let is_shifted = has_views || geometry.offset != [0; 3];
        let [x, y, z] = geometry.global;
        let is_huge = x | y | z > i32::MAX as u64;
        match self.masked {
            Some(_) if is_shifted || geometry.is_padded || is_huge => Variant::Masked,
            _ => Variant::Plain,
        }
    }

    #[inline]
    fn entry(&mut self, kind: Variant) -> &mut Entry {
        match (kind, &mut self.masked) {
            (Variant::Masked, Some(masked)) => masked,
            _ => &mut self.plain,
        }
    }
}

/// Whether a launch is kept inside its memory by clasp, or by the caller's word.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Safety {
    Checked,
    Unchecked,
}

impl Kernel {
    /// `program` is the plain text of its source, built, and `digest` stands for that text.
    pub fn new(
        device: &Device,
        program: &Arc<Program>,
        digest: &str,
        analysed: Analysed,
    ) -> Result<Self> {
        let analysed = Arc::new(analysed);
        let variants = Variants::new(device, &analysed, digest)?;
        let reach = &analysed.analysis.reach;
        let state = State::new(device, program, &analysed, &variants)?;
        let Unguarded { plain, masked } = &state.unguarded;
        let rules = GridRules::new(device, &analysed, plain);
        let counted = 1 + u64::from(device.quirks().counts_local_memory_twice);
        let local_bytes = reach.local_bytes.max(plain.limits.local_bytes / counted);
        let local_bytes = local_bytes.saturating_add(local_padding(device, reach));
        let signature = Signature::new(&analysed, local_bytes);
        Ok(Kernel {
            rules: rules.within(masked.as_ref().unwrap_or(plain)),
            reporters: [1, 2, 3].map(|dimensions| {
                let kernel = analysed.clone();
                Arc::new(Reporter { kernel, dimensions })
            }),
            turns: Turns::of(device, analysed.name()),
            analysed,
            program: program.clone(),
            twins: Mutex::default(),
            variants,
            states: MutexPool::new(state),
            signature,
        })
    }

    #[inline]
    pub fn launch(&self, queue: &Queue, grid: &Grid, arguments: &mut [Loan<'_>]) -> Result<()> {
        // SAFETY: a checked launch runs only what is proved or guarded.
        unsafe { self.run(queue, grid, arguments, Safety::Checked) }
    }

    /// # Safety
    /// No work-item may leave its memory, or miss a barrier.
    #[inline]
    pub unsafe fn launch_unchecked(
        &self,
        queue: &Queue,
        grid: &Grid,
        arguments: &mut [Loan<'_>],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.run(queue, grid, arguments, Safety::Unchecked) }
    }

    pub fn verdict(
        &self,
        device: &Device,
        grid: &Grid,
        arguments: &[&dyn Argument],
    ) -> Result<Verdict> {
        let Some(mut state) = self.rehearse(device, grid, arguments)? else {
            return Ok(Verdict::Proved);
        };
        let state = &mut *state;
        let verdict = match self.decide(&mut state.prover, &state.inputs)? {
            Decision::Proved => Verdict::Proved,
            Decision::Guarded { unproved, .. } => Verdict::Guarded {
                lines: self.analysed.lines(unproved),
                expressions: self.analysed.unproved(unproved),
            },
        };
        self.refuse_races(state, Safety::Checked, Difference::Any)?;
        Ok(verdict)
    }

    pub fn races(
        &self,
        device: &Device,
        grid: &Grid,
        arguments: &[&dyn Argument],
    ) -> Result<Races> {
        let Analysed {
            source, analysis, ..
        } = &*self.analysed;
        let state = self.rehearse(device, grid, arguments)?;
        let sites = state.map_or(Vec::new(), |it| analysis.races(&source.unit, &it.inputs));
        Ok(Races {
            lines: self.analysed.lines(&sites),
        })
    }

    /// Binds a launch that is not to run. `None` if the grid is empty.
    fn rehearse(
        &self,
        device: &Device,
        grid: &Grid,
        arguments: &[&dyn Argument],
    ) -> Result<Option<MutexGuard<'_, State>>> {
        driver::check_process()?;
        let (mut state, arguments) = (self.state(device)?, Loan::pretended(arguments));
        let has_items = self.bind(&mut state, device, grid, &arguments, Safety::Checked)?;
        Ok(has_items.then_some(state))
    }

    /// Builds twins for every launch to come.
    pub fn prepare_guards(&self, device: &Device) -> Result<()> {
        self.analysed.check_not_refused()?;
        driver::check_process()?;
        lock(&self.twins).complete(device, &self.analysed)
    }

    /// Builds the variant for proved launches over `grid` with these integers.
    pub fn prepare_variant(
        &self,
        device: &Device,
        grid: &Grid,
        integers: &[(&str, i128)],
    ) -> Result<()> {
        driver::check_process()?;
        let geometry = self.rules.geometry(grid);
        let Some(geometry) = geometry.map_err(|problem| self.grid_error(problem))? else {
            return Ok(());
        };
        let kind = self.state(device)?.unguarded.kind(false, &geometry);
        let base = match self.guards_all(Safety::Checked)? {
            true => Base {
                kind: Variant::Guarded,
                checks: Some(Arc::new(Checks::All)),
            },
            false => Base { kind, checks: None },
        };
        self.variants
            .build_ahead(device, &base, &geometry, integers)
    }

    #[inline(always)]
    fn state(&self, device: &Device) -> Result<MutexGuard<'_, State>> {
        self.states
            .lock(|| State::new(device, &self.program, &self.analysed, &self.variants))
    }

    /// Makes all the checks, but for those of arguments that a `change` from the last launch allows.
    ///
    /// # Safety
    /// As [`run`](Self::run).
    #[inline(never)]
    unsafe fn run_anew(
        &self,
        state: &mut State,
        admitted: Admitted<'_>,
        grid: &Grid,
        arguments: &[Loan<'_>],
        safety: Safety,
        change: Change,
    ) -> Result<()> {
        let queue = admitted.queue();
        let device = queue.device();
        let has_items = match change {
            Change::Any => self.bind(state, device, grid, arguments, safety)?,
            _ => {
                state.grid.as_ref() == Some(grid)
                    || self.lay_out(state, device, &self.rules, grid)?
            }
        };
        if !has_items {
            journal::note_empty_grid();
            return Ok(());
        }
        if device.quirks().compiles_in_background {
            guard_this_thread();
        }
        if queue.is_sanitized() && self.analysed.analysis.reach.refusal.is_none() {
            return self.run_sanitized(state, admitted, grid, arguments, safety);
        }
        let twin = self.choose_twin(state, device, grid, safety)?;
        self.refuse_races(state, safety, Difference::Any)?;
        let _copies = (self.signature).copy_constants(queue, arguments, &mut state.inputs)?;

        let (inputs, geometry) = (&state.inputs, &state.inputs.geometry);
        let kind = twin.map_or_else(
            || state.unguarded.kind(inputs.has_views, geometry),
            |_| Variant::Guarded,
        );
        let mut plan = None;
        if state.watch.is_due(&self.variants, inputs) {
            let base = Base {
                kind,
                checks: twin.map(|twin| lock(&self.twins).checks(twin)),
            };
            plan = Some(state.watch.plan(&self.variants, queue, base, inputs)?);
        }
        let variant = plan.as_ref().and_then(|plan| plan.variant.as_ref());
        let entry = match (variant, twin) {
            (Some((id, _)), _) => state.watch.entry(*id),
            (None, Some(twin)) => state.twins.get(twin),
            (None, None) => state.unguarded.entry(kind),
        };
        let (can_repeat, _turn) = (entry.can_repeat(), self.take_turn(queue, geometry)?);
        let mut enqueue = |slot: EnqueueArgs<'_>, record: Option<FaultRecord<'_>>| {
            // SAFETY: `bind` accepted the arguments, which are borrowed or owned until this
            // returns. The entry is proved or guarded for them, or the caller vouches for it.
            let enqueued = unsafe { entry.enqueue(device, inputs, record, slot) };
            enqueued.map_err(|error| self.explain(error, entry, geometry))
        };
        let kernel = &self.signature.kernel;
        let label = match variant {
            Some((_, variant)) => Label::Variant { kernel, variant },
            None => Label::Kernel(kernel),
        };
        let accesses = self.signature.accesses(arguments);
        let is_timed = plan.as_ref().is_some_and(|plan| plan.needs_time());
        let position = if twin.is_none() && !is_timed {
            admitted.submit(label, accesses, |slot| enqueue(slot, None))?;
            None
        } else {
            let decoder = twin.map(|_| {
                tracing::trace!(kernel, "guarded launch");
                self.reporters[geometry.dimensions - 1].clone() as Arc<dyn FaultDecoder>
            });
            let accesses = Vec::from_iter(accesses);
            let submitted = admitted.submit_launch(
                label,
                &accesses,
                decoder.as_ref(),
                is_timed,
                &mut enqueue,
            )?;
            if let Some((plan, launch)) = plan.as_ref().zip(submitted.event) {
                state.watch.note_time(&self.variants, plan, launch);
            }
            submitted.position
        };
        let way = match (twin, position) {
            _ if variant.is_some() || !can_repeat => Way::Other,
            (None, _) => Way::Unguarded(kind),
            (Some(twin), position) => position.map_or(Way::Other, |at| Way::Twin(twin, at)),
        };
        state.last = (!inputs.copies_constants).then_some(Last { safety, way });
        Ok(())
    }

    /// Runs the launch that `bind` has noted in `state`. An unchecked one gets every guard.
    #[cold]
    fn run_sanitized(
        &self,
        state: &mut State,
        admitted: Admitted<'_>,
        grid: &Grid,
        arguments: &[Loan<'_>],
        safety: Safety,
    ) -> Result<()> {
        let (queue, device) = (admitted.queue(), admitted.queue().device());
        let twin = loop {
            let checks = match safety {
                Safety::Checked => match self.decide(&mut state.prover, &state.inputs)? {
                    _ if is_guarding_all()? || needs_every_check(&self.analysed) => Checks::All,
                    Decision::Guarded { checks, .. } => checks.clone(),
                    Decision::Proved => Checks::Only(Vec::new()),
                },
                Safety::Unchecked => Checks::All,
            };
            self.refuse_races(state, safety, Difference::Any)?;
            let sanitizer = match &mut state.sanitizer {
                Some(sanitizer) => sanitizer,
                none => none.insert(Box::new(Sanitizer::new(device, &self.analysed)?)),
            };
            let twin = sanitizer.covering(device, &self.analysed, &checks, &state.inputs)?;
            let entry = sanitizer.entry(twin);
            // As in `choose_twin`, the proofs are made again if the twin does not suit them.
            if state.inputs.geometry.group_items() > entry.most_items {
                let rules = self.rules.clone().within(entry);
                self.lay_out(state, device, &rules, grid)?;
            } else if entry.has_sub_groups_of(device, &state.inputs) {
                break twin;
            } else {
                state.inputs.sub_groups = [0; 2];
            }
        };
        let (sanitizer, inputs) = (state.sanitizer.as_mut(), &mut state.inputs);
        let sanitizer = sanitizer.expect("the loop has made it");
        let reporter = &self.reporters[inputs.geometry.dimensions - 1];
        let (_shadow, decoder) = sanitizer.shadow(twin, queue, reporter, inputs)?;
        let _copies = self.signature.copy_constants(queue, arguments, inputs)?;

        let _turn = self.take_turn(queue, &inputs.geometry)?;
        let mut enqueue = |slot: EnqueueArgs<'_>, record: Option<FaultRecord<'_>>| {
            let (entry, next) = (sanitizer.entry(twin), slot.after());
            // SAFETY: `bind` accepted the arguments, the entry is guarded for them, and the shadow
            // was laid out for both. All are borrowed or owned until this returns.
            unsafe {
                let enqueued = entry.enqueue(device, inputs, record, slot);
                enqueued.map_err(|error| self.explain(error, entry, &inputs.geometry))?;
                sanitizer.collect(inputs, record.expect("a twin has a record"), next)
            }
        };
        let label = Label::Kernel(&self.signature.kernel);
        let accesses = Vec::from_iter(self.signature.accesses(arguments));
        admitted
            .submit_launch(label, &accesses, Some(&decoder), false, &mut enqueue)
            .map(drop)
    }

    #[inline(always)]
    fn take_turn(&self, queue: &Queue, geometry: &Geometry) -> Result<Option<impl Drop>> {
        let Some(turns) = &self.turns else {
            return Ok(None);
        };
        turns.take(queue, geometry.padded).map(Some)
    }

    /// Checks the arguments and the grid, and notes them in `state`. False if the grid is empty.
    fn bind(
        &self,
        state: &mut State,
        device: &Device,
        grid: &Grid,
        arguments: &[Loan<'_>],
        safety: Safety,
    ) -> Result<bool> {
        state.last = None;
        if safety == Safety::Checked {
            self.analysed.check_not_refused()?;
        }
        self.signature.bind(device, arguments, &mut state.inputs)?;
        if state.grid.as_ref() == Some(grid) {
            return Ok(true);
        }
        self.lay_out(state, device, &self.rules, grid)
    }

    /// Notes the geometry of `grid` in `state`. False if the grid is empty.
    fn lay_out(
        &self,
        state: &mut State,
        device: &Device,
        rules: &GridRules,
        grid: &Grid,
    ) -> Result<bool> {
        let geometry = rules
            .geometry(grid)
            .map_err(|problem| self.grid_error(problem))?;
        if let Some(geometry) = geometry {
            (state.inputs.geometry, state.grid) = (geometry, Some(*grid));
            if self.analysed.analysis.reach.has_sub_groups {
                let Unguarded { plain, masked } = &mut state.unguarded;
                state.inputs.sub_groups = plain.sub_groups(device, &geometry);
                if (masked.as_mut()).is_some_and(|it| !it.has_sub_groups_of(device, &state.inputs))
                {
                    state.inputs.sub_groups = [0; 2];
                }
            }
        }
        Ok(geometry.is_some())
    }

    /// Whether even a proved launch runs the twin with every check.
    fn guards_all(&self, safety: Safety) -> Result<bool> {
        Ok(
            (is_guarding_all()? && self.analysed.analysis.reach.refusal.is_none())
                || (safety == Safety::Checked && needs_every_check(&self.analysed)),
        )
    }

    /// The twin that the launch in `state` must run, if any.
    fn choose_twin(
        &self,
        state: &mut State,
        device: &Device,
        grid: &Grid,
        safety: Safety,
    ) -> Result<Option<usize>> {
        let guards_all = self.guards_all(safety)?;
        loop {
            let decision = match safety {
                Safety::Checked => self.decide(&mut state.prover, &state.inputs)?,
                Safety::Unchecked => &Decision::Proved,
            };
            let checks = match decision {
                _ if guards_all => &Checks::All,
                Decision::Guarded { checks, .. } => checks,
                Decision::Proved => return Ok(None),
            };
            let (twins, is_aliased) = (&mut state.twins, state.inputs.is_aliased);
            let twin = twins.covering(&self.twins, device, &self.analysed, checks, is_aliased)?;
            let entry = state.twins.get(twin);
            if state.inputs.geometry.group_items() <= entry.most_items {
                if entry.has_sub_groups_of(device, &state.inputs) {
                    return Ok(Some(twin));
                }
                // The proof must then hold for any sub-groups.
                state.inputs.sub_groups = [0; 2];
                continue;
            }
            // The twin needs more registers, so the groups must shrink and the proof be redone.
            let rules = self.rules.clone().within(entry);
            self.lay_out(state, device, &rules, grid)?;
        }
    }

    #[inline]
    fn decide<'a>(&self, prover: &'a mut Prover, inputs: &Inputs) -> Result<&'a Decision> {
        let Analysed {
            source, analysis, ..
        } = &*self.analysed;
        let decision = prover.decide(&source.unit, analysis, inputs);
        decision
            .map_err(|found| self.reporters[inputs.geometry.dimensions - 1].error(&found, false))
    }

    #[inline(always)]
    fn refuse_races(
        &self,
        state: &mut State,
        safety: Safety,
        difference: Difference,
    ) -> Result<()> {
        let (Some(races), Safety::Checked) = (&mut state.races, safety) else {
            return Ok(());
        };
        let Analysed {
            source, analysis, ..
        } = &*self.analysed;
        let checked = races.check(&source.unit, analysis, &state.inputs, difference);
        let reporter = |inputs: &Inputs| &self.reporters[inputs.geometry.dimensions - 1];
        checked.map_err(|race| reporter(&state.inputs).race(&race, None, false).into())
    }

    /// Blames a driver's refusal on the group, where that is larger than the driver promised to run,
    /// or a lack of memory on large private arrays.
    #[cold]
    fn explain(&self, error: Error, entry: &Entry, geometry: &Geometry) -> Error {
        /// A large GPU sets gigabytes aside for so much.
        const LARGE_PRIVATE_BYTES: u64 = 8 << 10;
        let (items, promised) = (geometry.group_items(), entry.limits.group_size);
        let private_bytes = self.analysed.analysis.reach.private_bytes;
        let lacks_memory =
            matches!(error, Error::Driver { status, .. } if status.is_out_of_memory());
        if items > promised {
            self.grid_error(format!(
                "the local size makes groups of {items} work-items, which the driver refused \
                 ({error}); it promises only {promised} for this kernel, so use a smaller local size"
            ))
        } else if lacks_memory && private_bytes >= LARGE_PRIVATE_BYTES {
            let reason = format!(
                "kernel `{}` has {private_bytes} bytes of private memory, which the device sets aside \
                 for each work-item that it can run at once; move the large arrays to a `__global` \
                 buffer ({error})",
                self.analysed.name()
            );
            let operation = "launch";
            Error::Invalid { operation, reason }
        } else {
            error
        }
    }

    #[cold]
    fn grid_error(&self, problem: String) -> Error {
        let kernel = self.analysed.name().to_owned();
        Error::Grid { kernel, problem }
    }
}
