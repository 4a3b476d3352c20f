//! A kernel built for one device, and the steps of its launches.

use std::mem;
use std::sync::{Arc, Mutex};

use clasp_frontend::analyse::{Checks, Decision, Prover};
use clasp_frontend::emit::Variant;

use super::analysed::Analysed;
use super::argument::{Argument, Arguments};
use super::entry::Entry;
use super::geometry::{Geometry, GridRules};
use super::inputs::Inputs;
use super::signature::Signature;
use super::twins::{Twins, is_guarding_all};
use super::wording::Wording;
use crate::driver::Slot;
use crate::driver::program::Program;
use crate::fault::{FaultDecoder, FaultRecord};
use crate::memory::Access;
use crate::profile::Label;
use crate::sync::lock;
use crate::{Device, Error, Grid, Queue, Result, Verdict};

pub(crate) struct Kernel {
    pub analysed: Arc<Analysed>,
    pub signature: Signature,
    pub rules: GridRules,
    /// For launches in one, two and three dimensions.
    wordings: [Arc<Wording>; 3],
    /// The driver keeps one set of arguments for each kernel, so launches take turns.
    state: Mutex<State>,
}

struct State {
    inputs: Inputs,
    /// The grid that the geometry in `inputs` was made for.
    grid: Option<Grid>,
    /// Empty, and kept for its capacity.
    accesses: Vec<Access<'static>>,
    prover: Prover,
    plain: Entry,
    /// For views and padded grids. A kernel that can tell its group has none: it is never padded,
    /// and its plain entry takes views.
    masked: Option<Entry>,
    twins: Twins,
}

/// Whether a launch is kept inside its memory by clasp, or by the caller's word.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Safety {
    Checked,
    Unchecked,
}

impl Kernel {
    /// `program` is the plain text of its source, built. The pointers at `optional` may be null.
    pub fn new(
        device: &Device,
        program: &Program,
        analysed: Analysed,
        optional: &[usize],
    ) -> Result<Self> {
        let reach = &analysed.analysis.reach;
        let plain = analysed.entry(device, program, Variant::Plain)?;
        let masked = (!reach.tells_group).then(|| analysed.entry(device, program, Variant::Masked));
        let masked = masked.transpose()?;
        let rules = GridRules::new(device, &analysed, &plain);
        let local_bytes = reach.local_bytes.max(plain.limits.local_bytes);
        let signature = Signature::new(&analysed, local_bytes, optional);
        let analysed = Arc::new(analysed);
        Ok(Kernel {
            rules: rules.within(masked.as_ref().unwrap_or(&plain)),
            wordings: [1, 2, 3].map(|dimensions| {
                let kernel = analysed.clone();
                Arc::new(Wording { kernel, dimensions })
            }),
            analysed,
            state: Mutex::new(State {
                inputs: Inputs::new(&signature.parameters),
                grid: None,
                accesses: Vec::new(),
                prover: Prover::default(),
                plain,
                masked,
                twins: Twins::default(),
            }),
            signature,
        })
    }

    pub fn launch(
        &self,
        queue: &Queue,
        grid: &Grid,
        arguments: &mut [&mut dyn Argument],
    ) -> Result<()> {
        // SAFETY: a checked launch runs only what is proved or guarded.
        unsafe { self.run(queue, grid, arguments, Safety::Checked) }
    }

    /// # Safety
    /// No work-item may leave its memory, or miss a barrier.
    pub unsafe fn launch_unchecked(
        &self,
        queue: &Queue,
        grid: &Grid,
        arguments: &mut [&mut dyn Argument],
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
        let state = &mut *lock(&self.state);
        if self.bind(
            state,
            device,
            grid,
            Arguments::Shared(arguments),
            &mut Vec::new(),
            Safety::Checked,
        )? && let Decision::Guarded { unproved, .. } =
            self.decide(&mut state.prover, &state.inputs)?
        {
            let mut lines: Vec<_> = unproved
                .iter()
                .map(|&site| self.analysed.line(site))
                .collect();
            lines.sort_unstable();
            lines.dedup();
            return Ok(Verdict::Guarded { lines });
        }
        Ok(Verdict::Proved)
    }

    /// Builds the twin that this launch would run, if it needs one.
    pub fn prepare_launch(
        &self,
        device: &Device,
        grid: &Grid,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        let state = &mut *lock(&self.state);
        if self.bind(
            state,
            device,
            grid,
            Arguments::Shared(arguments),
            &mut Vec::new(),
            Safety::Checked,
        )? {
            self.choose_twin(state, device, grid, Safety::Checked)?;
        }
        Ok(())
    }

    /// Builds twins for every launch to come.
    pub fn prepare_guards(&self, device: &Device) -> Result<()> {
        self.analysed.check_not_refused()?;
        lock(&self.state).twins.complete(device, &self.analysed)
    }

    /// # Safety
    /// As [`launch_unchecked`](Self::launch_unchecked), if `safety` is `Unchecked`.
    unsafe fn run(
        &self,
        queue: &Queue,
        grid: &Grid,
        arguments: &mut [&mut dyn Argument],
        safety: Safety,
    ) -> Result<()> {
        let (device, arguments) = (queue.device(), Arguments::Exclusive(arguments));
        let state = &mut *lock(&self.state);
        let mut accesses = mem::take(&mut state.accesses);
        if !self.bind(state, device, grid, arguments, &mut accesses, safety)? {
            return Ok(());
        }
        let twin = self.choose_twin(state, device, grid, safety)?;
        // They are made on this queue, whose order then protects them until the kernel has run.
        let _copies = match state.inputs.copies_constants {
            true => self
                .signature
                .copy_constants(queue, arguments, &mut state.inputs)?,
            false => Vec::new(),
        };

        let (inputs, geometry) = (&state.inputs, &state.inputs.geometry);
        let entry = match (twin, &mut state.masked) {
            (Some(twin), _) => state.twins.entry(twin),
            (None, Some(masked)) if inputs.has_views || geometry.padded != geometry.global => {
                masked
            }
            (None, _) => &mut state.plain,
        };
        let mut enqueue = |slot: Slot<'_>, record: Option<FaultRecord<'_>>| {
            // SAFETY: `bind` accepted the arguments, which are borrowed or owned until this
            // returns. The entry is proved or guarded for them, or the caller vouches for it.
            let enqueued = unsafe { entry.enqueue(inputs, record, slot) };
            enqueued.map_err(|error| self.explain(error, entry, geometry))
        };
        let (label, touched) = (
            Label::Kernel(self.analysed.name()),
            accesses.iter().copied(),
        );
        let submitted = if twin.is_none() {
            queue.submit(label, touched, |slot| enqueue(slot, None))
        } else {
            tracing::trace!(kernel = self.analysed.name(), "guarded launch");
            let decoder: Arc<dyn FaultDecoder> = self.wordings[geometry.dimensions - 1].clone();
            queue.submit_guarded(label, touched, &decoder, |slot, record| {
                enqueue(slot, Some(record))
            })
        };
        state.accesses = recycle(accesses);
        submitted
    }

    /// Checks the arguments and the grid, and notes them in `state`. False if the grid is empty.
    fn bind<'a>(
        &self,
        state: &mut State,
        device: &Device,
        grid: &Grid,
        arguments: Arguments<'a, '_>,
        accesses: &mut Vec<Access<'a>>,
        safety: Safety,
    ) -> Result<bool> {
        if safety == Safety::Checked {
            self.analysed.check_not_refused()?;
        }
        self.signature
            .bind(device, arguments, &mut state.inputs, accesses)?;
        if state.grid.as_ref() == Some(grid) {
            return Ok(true);
        }
        self.lay_out(state, &self.rules, grid)
    }

    /// Notes the geometry of `grid` in `state`. False if the grid is empty.
    fn lay_out(&self, state: &mut State, rules: &GridRules, grid: &Grid) -> Result<bool> {
        let geometry = rules
            .geometry(grid)
            .map_err(|problem| self.grid_error(problem))?;
        if let Some(geometry) = geometry {
            (state.inputs.geometry, state.grid) = (geometry, Some(*grid));
        }
        Ok(geometry.is_some())
    }

    /// The twin that the launch in `state` must run, if any.
    fn choose_twin(
        &self,
        state: &mut State,
        device: &Device,
        grid: &Grid,
        safety: Safety,
    ) -> Result<Option<usize>> {
        let guards_all = is_guarding_all()? && self.analysed.analysis.reach.refusal.is_none();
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
            let twin = state.twins.covering(device, &self.analysed, checks)?;
            let entry = state.twins.entry(twin);
            if state.inputs.geometry.group_items() <= entry.most_items {
                return Ok(Some(twin));
            }
            // The twin needs more registers, so the groups must shrink and the proof be redone.
            let rules = self.rules.clone().within(entry);
            self.lay_out(state, &rules, grid)?;
        }
    }

    #[inline]
    fn decide<'a>(&self, prover: &'a mut Prover, inputs: &Inputs) -> Result<&'a Decision> {
        let Analysed { source, analysis } = &*self.analysed;
        let decision = prover.decide(&source.unit, analysis, inputs);
        decision.map_err(|found| self.wordings[inputs.geometry.dimensions - 1].error(&found, false))
    }

    /// Blames a driver's refusal on the group, where that is larger than the driver promised to run.
    #[cold]
    fn explain(&self, error: Error, entry: &Entry, geometry: &Geometry) -> Error {
        let (items, promised) = (geometry.group_items(), entry.limits.group_size);
        match items > promised {
            true => self.grid_error(format!(
                "the local size makes groups of {items} work-items, which the driver refused \
                 ({error}); it promises only {promised} for this kernel, so use a smaller local size"
            )),
            false => error,
        }
    }

    #[cold]
    fn grid_error(&self, problem: String) -> Error {
        let kernel = self.analysed.name().to_owned();
        Error::Grid { kernel, problem }
    }
}

/// Empties `accesses`, so that its allocation can outlive them: `collect` reuses it.
#[expect(clippy::unnecessary_filter_map, reason = "it changes the lifetime")]
fn recycle(accesses: Vec<Access<'_>>) -> Vec<Access<'static>> {
    accesses.into_iter().filter_map(|_| None).collect()
}
