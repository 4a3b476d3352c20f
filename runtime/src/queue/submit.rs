//! What surrounds every command: order between queues, faults, the bound on work, and timing.

use std::iter;
use std::sync::Arc;

use super::Queue;
use crate::driver::{Event, Slot};
use crate::fault::{FaultDecoder, FaultRecord, Suspects};
use crate::memory::{Access, Region};
use crate::profile::{self, Label};
use crate::{Error, Result};

/// Makes one command. Off the short way it is not generic, which spares users' builds a dozen copies.
type Enqueue<'a> = &'a mut dyn FnMut(Slot<'_>) -> Result<()>;

impl Queue {
    /// Lets `enqueue` make one command that touches `accesses`.
    ///
    /// While the memory stays on this queue and no fault can have reached it, this takes no lock,
    /// allocates nothing and makes no event.
    #[inline(always)]
    pub(crate) fn submit<'a>(
        &self,
        label: Label<'_>,
        accesses: impl Iterator<Item = Access<'a>> + Clone,
        mut enqueue: impl FnMut(Slot<'_>) -> Result<()>,
    ) -> Result<()> {
        let needs_care = |access: Access<'_>| {
            self.is_shared(access) || !access.region.allocation.marks.is_empty()
        };
        if self.is_timed() || accesses.clone().any(needs_care) {
            return self.submit_with_care(label, accesses, &mut enqueue);
        }
        self.0.throttle.admit(self.commands())?;
        enqueue(self.commands().slot())?;
        self.announce(accesses)
    }

    #[cold]
    #[inline(never)]
    fn submit_with_care<'a>(
        &self,
        label: Label<'_>,
        accesses: impl Iterator<Item = Access<'a>> + Clone,
        enqueue: Enqueue<'_>,
    ) -> Result<()> {
        self.run(label, accesses.clone(), false, enqueue)?;
        spread_faults(accesses, &mut Suspects::default());
        Ok(())
    }

    /// Like [`submit`](Self::submit), for a launch that may write a fault into its record.
    pub(crate) fn submit_guarded<'a>(
        &self,
        label: Label<'_>,
        accesses: impl Iterator<Item = Access<'a>> + Clone,
        decoder: &Arc<dyn FaultDecoder>,
        mut enqueue: impl FnMut(Slot<'_>, FaultRecord<'_>) -> Result<()>,
    ) -> Result<()> {
        let (context, outputs) = (self.device().context()?, hash_outputs(accesses.clone()));
        let mut launch = |record: FaultRecord<'_>, suspects: &mut Suspects| {
            self.run(label, accesses.clone(), false, &mut |slot| {
                enqueue(slot, record)
            })?;
            spread_faults(accesses.clone(), suspects);
            Ok(())
        };
        self.0
            .faults
            .launch(context, self.commands(), decoder, outputs, &mut launch)
    }

    /// Starts a transfer between the host and `access`, and gives the event of its end. After an
    /// error the host memory is not in use.
    pub(crate) fn start_transfer(
        &self,
        label: Label<'_>,
        access: Access<'_>,
        mut enqueue: impl FnMut(Slot<'_>) -> Result<()>,
    ) -> Result<Arc<Event>> {
        let done = self.run(label, iter::once(access), true, &mut enqueue)?;
        self.flush().inspect_err(|_| self.commands().drain())?;
        Ok(done.expect("an event was asked for"))
    }

    fn run<'a>(
        &self,
        label: Label<'_>,
        accesses: impl Iterator<Item = Access<'a>> + Clone,
        wants_event: bool,
        enqueue: Enqueue<'_>,
    ) -> Result<Option<Arc<Event>>> {
        let commands = self.commands();
        self.0.throttle.admit(commands)?;
        for access in accesses.clone().filter(|&access| self.is_shared(access)) {
            self.wait_for_other_queues(access)?;
        }
        let event = if self.is_timed() {
            Some(self.run_timed(label, enqueue)?)
        } else if wants_event {
            Some(Arc::new(commands.with_event(enqueue)?))
        } else {
            enqueue(commands.slot())?;
            None
        };
        self.announce(accesses).map(|()| event)
    }

    #[inline]
    fn is_timed(&self) -> bool {
        self.0.traced || self.0.stopwatch.is_running()
    }

    #[inline]
    fn is_shared(&self, access: Access<'_>) -> bool {
        let order = access.region.allocation.order();
        !order.is_owned_by(self.commands())
    }

    /// After a command. Another queue may have taken a share in its memory meanwhile.
    #[inline(always)]
    fn announce<'a>(&self, accesses: impl Iterator<Item = Access<'a>> + Clone) -> Result<()> {
        match accesses.clone().any(|access| self.is_shared(access)) {
            true => self.announce_to_other_queues(accesses),
            false => Ok(()),
        }
    }

    pub(crate) fn check_device(&self, region: Region<'_>) -> Result<()> {
        if region.device() == self.device() {
            return Ok(());
        }
        Err(Error::WrongDevice {
            owner: region.device().name().to_owned(),
            user: self.device().name().to_owned(),
        })
    }

    #[cold]
    fn wait_for_other_queues(&self, Access { region, write }: Access<'_>) -> Result<()> {
        // Memory of another device is never owned by this queue, so it always comes by here.
        self.check_device(region)?;
        region
            .allocation
            .order()
            .before(self.commands(), &region.range(), write)
    }

    #[cold]
    #[inline(never)]
    fn announce_to_other_queues<'a>(
        &self,
        accesses: impl Iterator<Item = Access<'a>>,
    ) -> Result<()> {
        for Access { region, write } in accesses.filter(|&access| self.is_shared(access)) {
            let order = region.allocation.order();
            let announced = order.after(self.commands(), region.range(), write);
            // A command that the others cannot wait for must be over.
            announced.inspect_err(|_| self.commands().drain())?;
        }
        Ok(())
    }

    #[cold]
    fn run_timed(&self, label: Label<'_>, enqueue: Enqueue<'_>) -> Result<Arc<Event>> {
        let event = Arc::new(match &self.0.detour {
            Some(detour) => detour.run(self.device(), self.commands(), enqueue),
            None => self.commands().with_event(enqueue),
        }?);
        self.0.stopwatch.record(&event);
        if let Some(trace) = profile::trace() {
            trace.record(self.id(), self.device().name(), label, &event);
        }
        Ok(event)
    }
}

/// Makes the outputs of a command depend on all that its inputs depend on, and on `suspects`.
#[cold]
fn spread_faults<'a>(accesses: impl Iterator<Item = Access<'a>> + Clone, suspects: &mut Suspects) {
    for Access { region, .. } in accesses.clone() {
        region.allocation.marks.gather(&region.range(), suspects);
    }
    for Access { region, .. } in accesses.filter(|access| access.write) {
        region.allocation.marks.add(&region.range(), suspects);
    }
}

fn hash_outputs<'a>(accesses: impl Iterator<Item = Access<'a>>) -> u64 {
    let outputs = accesses
        .filter(|access| access.write)
        .map(|access| access.region);
    let words =
        outputs.flat_map(|region| [region.id(), region.offset() as u64, region.bytes() as u64]);
    words.fold(0, |hash, word| {
        (hash.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    })
}
