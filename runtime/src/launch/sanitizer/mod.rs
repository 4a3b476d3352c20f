//! Launches that are checked as they run.

mod report;

use std::env;
use std::sync::{Arc, OnceLock};

use clasp_backend::shadow::{self, Plan, Shadow, Watch};
use clasp_backend::{self as backend, Pass, Variant};
use clasp_frontend::analyse::{Checks, RaceProver};
use clasp_frontend::stack::with_large_stack;

use super::analysed::Analysed;
use super::entry::Entry;
use super::inputs::{Bound, Inputs};
use super::reporter::Reporter;
use super::twins::{MOST_TAILORED, is_guarding_all};
use crate::compile::{frame_bytes, items_within_private_memory};
use crate::driver::EnqueueArgs;
use crate::driver::program::{Kernel, Object};
use crate::fault::{FaultDecoder, FaultRecord};
use crate::memory::Allocation;
use crate::{Device, Error, Queue, Result};
use report::Report;

const REMEDY: &str = "sanitize a smaller grid or smaller buffers";

/// Whether `CLASP_SANITIZE` asks that every launch be checked.
pub(crate) fn is_sanitizing_all() -> Result<bool> {
    static SETTING: OnceLock<Result<bool>> = OnceLock::new();
    let read = || match env::var_os("CLASP_SANITIZE").unwrap_or_default() {
        setting if setting == "1" => Ok(true),
        setting if ["", "0", "off"].iter().any(|word| setting == *word) => Ok(false),
        setting => Err(Error::setting(format!(
            "CLASP_SANITIZE is {setting:?}; set it to 1, or leave it unset"
        ))),
    };
    SETTING.get_or_init(read).clone()
}

/// The sanitized twins of one kernel, for one launching thread at a time.
pub(super) struct Sanitizer {
    races: RaceProver,
    twins: Vec<Twin>,
    collector: Kernel,
}

struct Twin {
    checks: Checks,
    watch: Watch,
    plan: Arc<Plan>,
    entry: Entry,
}

/// What the entry point of a sanitized launch gets beside its arguments.
#[derive(Default)]
pub(crate) struct ShadowInputs {
    pub buffer: Bound,
    pub words: Vec<u64>,
}

impl Sanitizer {
    pub fn new(device: &Device, kernel: &Analysed) -> Result<Self> {
        let kept = &device.state().collector;
        let program = match kept.get() {
            Some(program) => program,
            None => {
                let text = Ok(shadow::collector());
                let built = with_large_stack(|| kernel.source.build(device, text))?;
                kept.get_or_init(|| built)
            }
        };
        Ok(Self {
            races: RaceProver::default(),
            twins: Vec::new(),
            collector: program.kernel("collect")?,
        })
    }

    /// The number of a twin with at least these `checks` that watches what may race in `inputs`.
    pub fn covering(
        &mut self,
        device: &Device,
        kernel: &Analysed,
        checks: &Checks,
        inputs: &Inputs,
    ) -> Result<usize> {
        let open = match is_guarding_all()? || kernel.source.allows_races(kernel.name()) {
            true => None,
            false => (self.races).open(&kernel.source.unit, &kernel.analysis, inputs),
        };
        let (races, is_aliased) = (
            open.map_or(Checks::All, |sites| Checks::Only(sites.to_vec())),
            inputs.is_aliased,
        );
        let covers = |twin: &Twin| {
            twin.checks.covers(checks)
                && twin.watch.races.covers(&races)
                && twin.watch.is_aliased == is_aliased
        };
        if let Some(twin) = self.twins.iter().position(covers) {
            return Ok(twin);
        }
        let (checks, races) = match self.twins.len() < MOST_TAILORED {
            true => (checks.clone(), races),
            false => (Checks::All, Checks::All),
        };
        let watch = Watch { races, is_aliased };
        let twin = with_large_stack(|| Twin::build(device, kernel, checks, watch))?;
        self.twins.push(twin);
        Ok(self.twins.len() - 1)
    }

    pub fn entry(&mut self, twin: usize) -> &mut Entry {
        &mut self.twins[twin].entry
    }

    /// Makes a clean shadow for the launch in `inputs`, and notes it there. The order of `queue`
    /// protects the allocation once the launch is enqueued.
    pub fn shadow(
        &self,
        twin: usize,
        queue: &Queue,
        reporter: &Arc<Reporter>,
        inputs: &mut Inputs,
    ) -> Result<(Arc<Allocation>, Arc<dyn FaultDecoder>)> {
        let (plan, kernel) = (self.twins[twin].plan.clone(), reporter.kernel.name());
        let shadow = Shadow::new(&plan, inputs).map_err(|_| {
            let problem = "more work-items and accesses than the sanitizer can tell apart";
            Error::invalid(
                "launch",
                format!("kernel `{kernel}` has {problem}; {REMEDY}"),
            )
        })?;
        let given = shadow.bytes;
        let limit = queue.device().info().max_allocation.min(plan.most_bytes());
        let Some(bytes) = usize::try_from(given).ok().filter(|_| given <= limit) else {
            return Err(Error::KernelLimit {
                kernel: kernel.to_owned(),
                what: "bytes of shadow memory for the sanitizer".into(),
                given,
                limit,
                remedy: REMEDY,
            });
        };
        let cleared = 0..shadow.cleared as usize;
        let allocation = queue
            .allocate_bytes(bytes, &mut |new| queue.zero(new.part(cleared.clone())))
            .map_err(|error| match error {
                Error::Driver { status, .. } if status.is_out_of_memory() => {
                    let problem = format!("{bytes} bytes of shadow memory for the sanitizer");
                    let reason = format!(
                        "kernel `{kernel}` needs {problem}, but the device has no room; {REMEDY}"
                    );
                    Error::invalid("launch", reason)
                }
                other => other,
            })?;
        inputs.shadow.buffer = Bound::of_memory(allocation.prefix(bytes), true);
        inputs.shadow.words.clone_from(&shadow.words);
        let reporter = reporter.clone();
        Ok((
            allocation,
            Arc::new(Report {
                reporter,
                plan,
                shadow,
            }),
        ))
    }

    /// Enqueues what makes the findings of the launch in `inputs` its fault.
    ///
    /// # Safety
    /// The shadow in `inputs` is alive.
    pub unsafe fn collect(
        &mut self,
        inputs: &Inputs,
        record: FaultRecord<'_>,
        slot: EnqueueArgs<'_>,
    ) -> Result<()> {
        let collector = &mut self.collector;
        // SAFETY: these are its parameters. It reads the start of the shadow, and writes one record.
        unsafe {
            collector.set_object(0, inputs.shadow.buffer.object)?;
            collector.set_object(1, Object(record.mem().raw()))?;
            collector.set_value(2, &[record.offset() as u64], size_of::<u64>())?;
            collector.enqueue(slot, 1, [[1; 3]; 2])
        }
    }
}

impl Twin {
    #[cold]
    fn build(device: &Device, kernel: &Analysed, checks: Checks, watch: Watch) -> Result<Self> {
        let Analysed {
            source, analysis, ..
        } = kernel;
        let made = backend::sanitized(
            Pass::Verify,
            source.for_backend(),
            analysis,
            &checks,
            &watch,
        );
        let (text, plan) = made.map_or_else(
            |error| (Err(error), Plan::default()),
            |(text, plan)| (Ok(text), plan),
        );
        let program = source.build(device, text)?;
        tracing::debug!(kernel = kernel.name(), "built a sanitized twin");
        let mut entry = kernel.entry(device, &program, Variant::Sanitized(plan.words()))?;
        // A kernel may fill half of a CPU's stack, and with the sanitizer's memory three quarters.
        let frame_bytes = (frame_bytes(device, analysis) + plan.private_bytes) * 2 / 3;
        let most = items_within_private_memory(device, frame_bytes);
        entry.most_items = entry.most_items.min(most.max(1));
        entry.limits.group_size = entry.limits.group_size.min(entry.most_items);
        Ok(Twin {
            checks,
            watch,
            plan: Arc::new(plan),
            entry,
        })
    }
}
