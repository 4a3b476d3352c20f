//! What surrounds every command: order between queues, faults, the bound on work, and timing.

use std::sync::Arc;

use super::Queue;
use crate::driver::{self, EnqueueArgs, Event};
use crate::fault::{Entry, FaultDecoder, FaultRecord, LogPosition, Taint, Witness};
use crate::memory::{Access, Region};
use crate::profile::{self, Label};
use crate::tune::journal;
use crate::{Error, Result};

/// Makes one command. The slow path is not generic, which spares users' builds a dozen copies.
type Enqueue<'a> = &'a mut dyn FnMut(EnqueueArgs<'_>, Option<FaultRecord<'_>>) -> Result<()>;

/// A queue that has room for one more command, so that submitting it waits for no earlier one.
pub(crate) struct Admitted<'q>(&'q Queue);

/// What can be known of a command that is on its way.
pub(crate) struct Submitted {
    pub event: Option<Arc<Event>>,
    /// The place of its fault record.
    pub position: Option<LogPosition>,
}

/// What a command needs beside its place in the queue.
#[derive(Clone, Copy, Default)]
struct Needs<'a> {
    event: bool,
    /// An event that tells when it ran.
    time: bool,
    /// A fault record, which this can read.
    record: Option<&'a Arc<dyn FaultDecoder>>,
}

impl Queue {
    /// Waits until the queue has room. The caller holds no lock that other queues need.
    #[inline(always)]
    pub(crate) fn admit(&self) -> Result<Admitted<'_>> {
        driver::check_process()?;
        self.0.throttle.admit(self.commands())?;
        self.0.faults.make_room()?;
        Ok(Admitted(self))
    }

    /// Lets `enqueue` make one command that touches `accesses`.
    #[inline(always)]
    pub(crate) fn submit<'a>(
        &self,
        label: Label<'_>,
        accesses: impl Iterator<Item = Access<'a>> + Clone,
        enqueue: impl FnMut(EnqueueArgs<'_>) -> Result<()>,
    ) -> Result<()> {
        self.admit()?.submit(label, accesses, enqueue)
    }

    /// Starts a transfer between the host and `access`, and gives the event of its end. After an
    /// error the host memory is not in use.
    pub(crate) fn start_transfer(
        &self,
        label: Label<'_>,
        access: Access<'_>,
        mut enqueue: impl FnMut(EnqueueArgs<'_>) -> Result<()>,
    ) -> Result<Arc<Event>> {
        let needs = Needs {
            event: true,
            ..Needs::default()
        };
        let done = self
            .admit()?
            .run(label, &[access], needs, &mut |slot, _| enqueue(slot))?;
        self.flush().inspect_err(|_| self.commands().drain())?;
        Ok(done.event.expect("an event was asked for"))
    }
}

impl<'q> Admitted<'q> {
    pub(crate) fn queue(&self) -> &'q Queue {
        self.0
    }

    /// Lets `enqueue` make one command that touches `accesses`.
    ///
    /// While the memory stays on this queue and no fault can have reached it, this takes no lock,
    /// allocates nothing and makes no event.
    #[inline(always)]
    pub(crate) fn submit<'a>(
        self,
        label: Label<'_>,
        accesses: impl Iterator<Item = Access<'a>> + Clone,
        mut enqueue: impl FnMut(EnqueueArgs<'_>) -> Result<()>,
    ) -> Result<()> {
        let queue = self.0;
        let needs_care = |access: Access<'_>| {
            queue.is_shared(access) || !access.region.allocation.marks.is_empty()
        };
        if queue.needs_events() || journal::is_open() || any(&accesses, needs_care) {
            let accesses = Vec::from_iter(accesses);
            return self
                .run(label, &accesses, Needs::default(), &mut |slot, _| {
                    enqueue(slot)
                })
                .map(drop);
        }
        enqueue(queue.commands().slot())?;
        // Another queue may have taken a share in the memory meanwhile.
        match any(&accesses, |access| queue.is_shared(access)) {
            true => queue.announce_to_other_queues(&Vec::from_iter(accesses)),
            false => Ok(()),
        }
    }

    /// Like [`submit`](Self::submit), for a launch that may write a fault into a record that `decoder`
    /// reads, or that `is_timed`. Of the latter it gives the event.
    pub(crate) fn submit_launch(
        self,
        label: Label<'_>,
        accesses: &[Access<'_>],
        decoder: Option<&Arc<dyn FaultDecoder>>,
        is_timed: bool,
        enqueue: Enqueue<'_>,
    ) -> Result<Submitted> {
        let needs = Needs {
            event: false,
            time: is_timed,
            record: decoder,
        };
        self.run(label, accesses, needs, enqueue)
    }

    /// Lets `enqueue` repeat the guarded launch at `position`, with the same `accesses`. If nothing
    /// has looked at their marks since, those stand for this launch too. If not, this gives false.
    #[inline(always)]
    pub(crate) fn submit_again<'a>(
        &self,
        position: LogPosition,
        accesses: impl Iterator<Item = Access<'a>> + Clone,
        needs_record: bool,
        enqueue: impl FnOnce(EnqueueArgs<'_>, Option<FaultRecord<'_>>) -> Result<()>,
    ) -> Result<bool> {
        let queue = self.0;
        let is_as_left = |access: Access<'_>| {
            let marks = &access.region.allocation.marks;
            let is_clean_input = !access.usage.is_output && marks.is_empty();
            !queue.is_shared(access) && (is_clean_input || marks.are_as_left_by(position))
        };
        if queue.needs_events() || journal::is_open() || any(&accesses, |it| !is_as_left(it)) {
            return Ok(false);
        }
        let enqueue = |record: Option<FaultRecord<'_>>| enqueue(queue.commands().slot(), record);
        if !queue.0.faults.repeat(position, needs_record, enqueue)? {
            return Ok(false);
        }
        // Another queue may have taken a share in the memory meanwhile.
        if any(&accesses, |access| queue.is_shared(access)) {
            queue.announce_to_other_queues(&Vec::from_iter(accesses))?;
        }
        Ok(true)
    }

    #[cold]
    #[inline(never)]
    fn run(
        self,
        label: Label<'_>,
        accesses: &[Access<'_>],
        needs: Needs<'_>,
        enqueue: Enqueue<'_>,
    ) -> Result<Submitted> {
        let (queue, log) = (self.0, &self.0.0.faults);
        for &access in accesses.iter().filter(|&&access| queue.is_shared(access)) {
            queue.wait_for_other_queues(access)?;
        }
        journal::save(queue, accesses)?;

        let (mut taint, identity) = (Taint::default(), || identity(label, accesses));
        let mut issue = |record: Option<FaultRecord<'_>>| {
            queue.issue(label, needs, &mut |slot| enqueue(slot, record))
        };
        let mut position = None;
        let issued = match needs.record {
            Some(decoder) => {
                let (witness, identity) = (Witness::Record(decoder.clone()), identity());
                let entry = Entry { witness, identity };
                let launched = log.launch(queue.device(), entry, &mut taint, |record| {
                    issue(Some(record))
                });
                launched.map(|(event, at)| {
                    position = Some(at);
                    event
                })
            }
            None => issue(None),
        };
        // A transfer to the host has a caller, who waits for its event.
        if queue.device().quirks().hides_failed_commands
            && let Ok(Some(event)) = &issued
            && (label.is_launch() || accesses.iter().any(|a| a.usage.is_output))
        {
            let witness = Witness::Event {
                event: event.clone(),
                command: label.to_string(),
            };
            log.watch(
                Entry {
                    witness,
                    identity: identity(),
                },
                &mut taint,
            );
        }
        journal::note_command(label, &taint);
        // An error may have come once the command was on its way, so it spreads faults too.
        spread_faults(accesses, taint, issued.is_ok());
        let event = issued?;
        if let Some(position) = position {
            let marks = accesses.iter().map(|it| &it.region.allocation.marks);
            marks.for_each(|marks| marks.note_left_by(position));
        }
        queue.announce_to_other_queues(accesses)?;
        Ok(Submitted { event, position })
    }
}

impl Queue {
    fn issue(
        &self,
        label: Label<'_>,
        needs: Needs<'_>,
        enqueue: &mut dyn FnMut(EnqueueArgs<'_>) -> Result<()>,
    ) -> Result<Option<Arc<Event>>> {
        let commands = self.commands();
        if profile::trace().is_some() || self.0.stopwatch.is_running() || journal::is_open() {
            let timed = self.0.timer.run(self.device(), commands, enqueue)?;
            self.0.stopwatch.record(&timed);
            journal::note_time(self, &timed);
            if let Some(trace) = profile::trace() {
                trace.record(self.id(), self.device().name(), label, &timed);
            }
            Ok(Some(timed.event))
        } else if needs.time {
            let event = self.0.timer.with_times(self.device(), commands, enqueue)?;
            Ok(Some(Arc::new(event)))
        } else if needs.event || self.needs_events() {
            Ok(Some(Arc::new(commands.with_event(enqueue)?)))
        } else {
            enqueue(commands.slot()).map(|()| None)
        }
    }

    #[inline]
    fn needs_events(&self) -> bool {
        self.0.always_needs_events || self.0.stopwatch.is_running()
    }

    #[inline]
    fn is_shared(&self, access: Access<'_>) -> bool {
        let order = access.region.allocation.order();
        !order.is_owned_by(self.commands())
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

    fn wait_for_other_queues(&self, Access { region, usage, .. }: Access<'_>) -> Result<()> {
        // Memory of another device is never owned by this queue, so it always comes by here.
        self.check_device(region)?;
        let order = region.allocation.order();
        order.before(self.commands(), &region.range(), usage.is_exclusive)
    }

    #[inline(never)]
    fn announce_to_other_queues(&self, accesses: &[Access<'_>]) -> Result<()> {
        for Access { region, usage, .. } in
            accesses.iter().filter(|&&access| self.is_shared(access))
        {
            let order = region.allocation.order();
            let announced = order.after(self.commands(), region.range(), usage.is_exclusive);
            // A command that the others cannot wait for must be over.
            announced.inspect_err(|_| self.commands().drain())?;
        }
        Ok(())
    }
}

/// [`Iterator::any`], which the compiler would not inline.
#[inline(always)]
fn any<'a>(
    accesses: &(impl Iterator<Item = Access<'a>> + Clone),
    test: impl Fn(Access<'a>) -> bool,
) -> bool {
    for access in accesses.clone() {
        if test(access) {
            return true;
        }
    }
    false
}

/// Makes the outputs of a command depend on its own `taint`, and on that of its inputs.
fn spread_faults(accesses: &[Access<'_>], mut taint: Taint, is_enqueued: bool) {
    let outputs = || accesses.iter().filter(|access| access.usage.is_output);
    if outputs().next().is_none() {
        return;
    }
    for input in accesses.iter().filter(|access| access.usage.is_input) {
        let marks = &input.region.allocation.marks;
        if !marks.is_empty() {
            input
                .ranges()
                .for_each(|bytes| marks.gather(&bytes, &mut taint));
        }
    }
    for output in outputs() {
        let marks = &output.region.allocation.marks;
        let anew = is_enqueued && !output.usage.is_input;
        if !(marks.is_empty() && taint.is_clean()) {
            output
                .ranges()
                .for_each(|bytes| marks.write(&bytes, anew, &taint));
        }
    }
}

/// Equal for two commands of one name that write the same memory. A trial of `tune` withdraws its
/// faults, so they must not pass for repeats of the program's own.
fn identity(label: Label<'_>, accesses: &[Access<'_>]) -> u64 {
    let outputs = accesses.iter().filter(|access| access.usage.is_output);
    let words = outputs.flat_map(|Access { region, .. }| {
        [region.id(), region.offset() as u64, region.bytes() as u64]
    });
    words
        .chain(label.name().bytes().map(u64::from))
        .fold(journal::id().unwrap_or(0), |hash, word| {
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        })
}
