//! The short ways for a launch that is much like the kernel's last one, as in a loop.

use clasp_backend::Variant;
use clasp_frontend::analyse::Difference;

use super::{Kernel, Safety, State};
use crate::driver::EnqueueArgs;
use crate::fault::{FaultRecord, LogPosition};
use crate::launch::argument::Loan;
use crate::launch::inputs::{Change, Inputs};
use crate::profile::Label;
use crate::queue::Admitted;
use crate::{Grid, Queue, Result};

/// How the last launch ran, whose arguments are still bound.
#[derive(Clone, Copy)]
pub(super) struct Last {
    pub safety: Safety,
    pub way: Way,
}

#[derive(Clone, Copy)]
pub(super) enum Way {
    Unguarded(Variant),
    /// The number of the twin, and the launch's place in the log of faults.
    Twin(usize, LogPosition),
    /// The entry point must be chosen anew.
    Other,
}

impl Kernel {
    /// Most launches repeat the last with other by-value arguments, other buffers of the same sizes,
    /// or another global size. Little but the proofs can then fail.
    ///
    /// # Safety
    /// As [`launch_unchecked`](Self::launch_unchecked), if `safety` is `Unchecked`.
    pub(super) unsafe fn run(
        &self,
        queue: &Queue,
        grid: &Grid,
        arguments: &[Loan<'_>],
        safety: Safety,
    ) -> Result<()> {
        let admitted = queue.admit()?;
        let state = &mut *self.state(queue.device())?;
        let (way, change) = match state.last.take() {
            Some(last) if last.safety == safety && !queue.is_sanitized() => {
                let change = (self.signature).rebind(queue.device(), arguments, &mut state.inputs);
                (last.way, change)
            }
            _ => (Way::Other, Change::Any),
        };
        let difference = match &mut state.grid {
            _ if change == Change::Any => Difference::Any,
            Some(last) if last == grid => Difference::Values,
            Some(last) => self.resize(&mut state.inputs, last, grid),
            None => Difference::Any,
        };
        let repeats = difference != Difference::Any
            && (safety == Safety::Unchecked
                || state.prover.still_allows(&state.inputs, difference))
            && !state.watch.is_due(&self.variants, &state.inputs);
        match way {
            Way::Unguarded(kind)
                if repeats
                    && state
                        .unguarded
                        .kind(state.inputs.has_views, &state.inputs.geometry)
                        == kind =>
            {
                self.refuse_races(state, safety, difference)?;
                let (inputs, label) = (&state.inputs, Label::Kernel(&self.signature.kernel));
                let entry = state.unguarded.entry(kind);
                let _turn = self.take_turn(queue, &inputs.geometry)?;
                // SAFETY: this entry has just run with memory of the same sizes. This memory is
                // borrowed, and the proof covers this launch too, or the caller vouches for it.
                let enqueue = |slot: EnqueueArgs<'_>| unsafe {
                    entry.repeat(inputs, (change, difference), slot)
                };
                admitted.submit(label, self.signature.accesses(arguments), enqueue)?;
            }
            Way::Twin(twin, position)
                if repeats
                    && change == Change::Values
                    && self.repeat_twin(
                        state,
                        &admitted,
                        arguments,
                        (safety, difference),
                        (twin, position),
                    )? => {}
            // SAFETY: the caller's promise.
            _ => return unsafe { self.run_anew(state, admitted, grid, arguments, safety, change) },
        }
        state.last = Some(Last { safety, way });
        Ok(())
    }

    /// Moves on from the `last` grid to `grid`, if just its global size differs.
    #[inline(never)]
    fn resize(&self, inputs: &mut Inputs, last: &mut Grid, grid: &Grid) -> Difference {
        if !self.rules.resize(&mut inputs.geometry, last, grid) {
            return Difference::Any;
        }
        last.global = grid.global;
        Difference::Sizes
    }

    /// Runs the twin of the last launch again, whose checks are enough for the launch in `state`.
    /// False if the log of faults needs an entry of its own for that, and nothing has run.
    #[inline(never)]
    fn repeat_twin(
        &self,
        state: &mut State,
        admitted: &Admitted<'_>,
        arguments: &[Loan<'_>],
        (safety, difference): (Safety, Difference),
        (twin, position): (usize, LogPosition),
    ) -> Result<bool> {
        self.refuse_races(state, safety, difference)?;
        let (inputs, entry) = (&state.inputs, state.twins.get(twin));
        // A fault in its record cuts a twin's loops short, which must not befall a sound launch. And
        // only with a new record does a launch give up the flag.
        let is_the_same = || difference == Difference::Values && entry.has_values_of(inputs);
        let needs_record =
            entry.has_flag() || (self.analysed.analysis.reach.has_loop && !is_the_same());
        let _turn = self.take_turn(admitted.queue(), &inputs.geometry)?;
        let enqueue = |slot: EnqueueArgs<'_>, record: Option<FaultRecord<'_>>| {
            tracing::trace!(kernel = self.signature.kernel, "guarded launch");
            // SAFETY: this entry has just run with the same memory, which is borrowed, and what its
            // checks leave out is proved for this launch too.
            unsafe { entry.repeat_guarded(inputs, difference, record, slot) }
        };
        admitted.submit_again(
            position,
            self.signature.accesses(arguments),
            needs_record,
            enqueue,
        )
    }
}
