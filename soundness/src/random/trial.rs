//! Launches a random kernel through clasp, with canaries around its views, and says what it saw.

use anyhow::Result;
use clasp::{Buffer, Error, Local, Program, ProgramOptions, Queue, Version, ViolationKind};
use fastrand::Rng;

use super::Kernel;
use super::inputs::{BUFFERS, IN, ITEMS, Inputs, LONGEST, OUT, SCRATCH, SINK, TABLE};

/// Each round draws new inputs, fits the lengths to them, and then varies them.
const LAUNCHES_PER_ROUND: usize = 5;

/// What lies around a view.
const CANARY: i32 = 0x5EED_F00D;

/// What became of a launch through clasp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Proved,
    /// The twin ran, and found nothing.
    Guarded,
    /// The twin ran, and found a fault.
    Faulted,
    /// Nothing ran, since a work-item would fail.
    Rejected,
    /// Nothing ran, since the device lacks the private memory or the ids.
    BeyondLimits,
}

impl Outcome {
    /// The outcome whose name `text` starts with.
    pub fn starting(text: &str) -> Option<Self> {
        use Outcome::{BeyondLimits, Faulted, Guarded, Proved, Rejected};
        [Proved, Guarded, Faulted, Rejected, BeyondLimits]
            .into_iter()
            .find(|outcome| text.starts_with(&format!("{outcome:?}")))
    }

    pub fn is_violation(self) -> bool {
        matches!(self, Self::Faulted | Self::Rejected)
    }
}

pub struct Seen {
    pub outcome: Outcome,
    /// The text of the error, if there was one.
    pub error: String,
    /// The launch as written cannot show the fault. It lacks the hazard that causes it, or the
    /// address has left its buffer's share of Oclgrind's address space.
    pub is_excused: bool,
    /// The buffers whose canaries have changed, or which have though they were lent for reading.
    pub spilled: Vec<&'static str>,
    /// What the views hold afterwards.
    pub views: Vec<Vec<i32>>,
}

pub struct Trial<'a> {
    queue: &'a Queue,
    pub kernel: Kernel,
    program: Program,
    /// The canaries on either side of a view, beside the few that its start asks for.
    margin: usize,
}

type Allocations = [Buffer<i32>; BUFFERS.len()];

impl<'a> Trial<'a> {
    /// `None` if the kernel is one that clasp may reject, and does.
    pub fn new(queue: &'a Queue, seed: u64, margin: usize) -> Result<Option<Self>> {
        let kernel = Kernel::generate(seed);
        clasp_frontend::analyse::outline_all(kernel.is_outlined());
        let is_third = |version: &Version| version.major == 3;
        let is_modern = kernel.is_modern && queue.device().info().c_versions.iter().any(is_third);
        let options = ProgramOptions::new()
            .allow("races")
            .flags(kernel.flags)
            .std(if is_modern { "CL3.0" } else { "CL1.2" });
        let program = match Program::with_options(queue, &kernel.source, &options) {
            Err(Error::Source { .. }) if kernel.has_bool_vectors => return Ok(None),
            built => built?,
        };
        if kernel.is_heavy && matches!(program.kernel("random"), Err(Error::KernelLimit { .. })) {
            return Ok(None);
        }
        Ok(Some(Trial {
            queue,
            kernel,
            program,
            margin,
        }))
    }

    /// Inputs for so many launches, which lie at the edge of what is proved or just past it.
    pub fn plan(&self, launches: usize) -> Result<Vec<Inputs>> {
        let (mut rng, mut planned) = (Rng::with_seed(!self.kernel.seed), Vec::new());
        while planned.len() < launches {
            let mut fitted = Inputs::new(&self.kernel, &mut rng);
            // Some kernels fail whatever they are given, so this cannot insist.
            if !self.fit(&mut fitted, &mut rng)? && rng.u8(..8) != 0 {
                continue;
            }
            planned.push(fitted.clone());
            for _ in 1..LAUNCHES_PER_ROUND {
                let mut inputs = fitted.clone();
                let used = FITTED
                    .into_iter()
                    .filter(|&buffer| inputs.lengths[buffer] > 1);
                match rng.choice(used.collect::<Vec<_>>()) {
                    Some(buffer) if rng.u8(..3) == 0 => inputs.lengths[buffer] -= 1,
                    _ => inputs.nudge(&self.kernel, &mut rng),
                }
                planned.push(inputs);
            }
        }
        planned.truncate(launches);
        Ok(planned)
    }

    /// Shortens each buffer as far as the verdict stays the same. A proof is then at its very edge.
    /// Tells whether the launch would run.
    fn fit(&self, inputs: &mut Inputs, rng: &mut Rng) -> Result<bool> {
        let mut allocations = self.allocate(inputs)?;
        let mut verdict = |inputs: &Inputs| {
            self.with_call(inputs, &mut allocations, |call| {
                call.verdict(self.queue, inputs.items.grid()).ok()
            })
        };
        let roomy = verdict(inputs)?;
        for buffer in FITTED {
            let (mut too_short, mut enough) = (0, LONGEST);
            while too_short + 1 < enough && roomy.is_some() {
                inputs.lengths[buffer] = (too_short + enough) / 2;
                match verdict(inputs)? == roomy {
                    true => enough = inputs.lengths[buffer],
                    false => too_short = inputs.lengths[buffer],
                }
            }
            // The verdict says nothing of what a guarded access needs.
            let least = match roomy.as_ref().is_some_and(|verdict| verdict.is_proved()) {
                true => 0,
                false => [0, 7, 8, 40, 200, 600][rng.usize(..6)],
            };
            inputs.lengths[buffer] = enough.max(least);
        }
        Ok(roomy.is_some())
    }

    fn allocate(&self, inputs: &Inputs) -> Result<Allocations> {
        let [a, b, c, d, e] = [OUT, ITEMS, IN, TABLE, SINK].map(|buffer| {
            self.queue
                .upload(&self.surrounded(inputs, buffer, &inputs.data(buffer)))
        });
        Ok([a?, b?, c?, d?, e?])
    }

    /// Where a view lies in its allocation. One that starts at 0 has no canaries before it, since
    /// only such views reach the plain entry point.
    fn view(&self, inputs: &Inputs, buffer: usize) -> std::ops::Range<usize> {
        let start = match inputs.starts[buffer] {
            0 => 0,
            start => self.margin + start,
        };
        start..start + inputs.ints(buffer)
    }

    /// The allocation of a view that holds `data`. With no margin, every other one ends with its
    /// view, so that Oclgrind sees a read past the end.
    fn surrounded(&self, inputs: &Inputs, buffer: usize, data: &[i32]) -> Vec<i32> {
        let after = if inputs.starts[buffer].is_multiple_of(8) {
            0
        } else {
            4
        };
        let before = self.view(inputs, buffer).start;
        [
            &vec![CANARY; before],
            data,
            &vec![CANARY; self.margin + after],
        ]
        .concat()
    }

    fn with_call<T>(
        &self,
        inputs: &Inputs,
        [out, items, input, table, sink]: &mut Allocations,
        then: impl FnOnce(&mut clasp::Call<'_>) -> T,
    ) -> Result<T> {
        let view = |buffer| self.view(inputs, buffer);
        let (mut out, mut items) = (out.slice_mut(view(OUT))?, items.slice_mut(view(ITEMS))?);
        let (input, table) = (input.slice(view(IN))?, table.slice(view(TABLE))?);
        let mut sink = sink.slice_mut(view(SINK))?;
        let (same, mut out) = out.in_place();
        let mut call = (self.program.kernel("random")?)
            .arg("out", &mut *out)
            .untyped_arg("items", &mut *items)
            .arg("in", if inputs.is_in_place { &*same } else { &*input })
            .arg("table", &*table)
            .arg("sink", &mut *sink);
        for (name, bytes) in inputs.scalars() {
            call = call.bytes_arg(name, &bytes);
        }
        if self.kernel.has_groups {
            call = call.arg("scratch", Local::<i32>::new(inputs.lengths[SCRATCH]));
        }
        Ok(then(&mut call))
    }

    pub fn launch(&self, inputs: &Inputs) -> Result<Seen> {
        let (queue, grid) = (self.queue, inputs.items.grid());
        let mut allocations = self.allocate(inputs)?;
        let result = self.with_call(inputs, &mut allocations, |call| {
            let verdict = call.verdict(queue, grid)?;
            call.launch(queue, grid)?;
            queue.finish().map(|()| verdict)
        })?;

        let error = result
            .as_ref()
            .err()
            .map_or(String::new(), Error::to_string);
        let mut is_excused = self.kernel.is_reckless;
        let outcome = match result {
            Ok(verdict) if verdict.is_proved() => Outcome::Proved,
            Ok(_) => Outcome::Guarded,
            Err(Error::Violation(violation)) => {
                // Oclgrind gives each private array 2^32 bytes of addresses, and each buffer 2^48.
                let name = violation.argument().unwrap_or_default();
                let is_private =
                    !(self.program.kernel("random")?.parameter_names()).any(|known| known == name);
                let bits = if is_private { 30 } else { 40 };
                is_excused |= violation.kind() != ViolationKind::Barrier
                    && (violation.index()).is_some_and(|at| at.unsigned_abs() >> bits != 0);
                if violation.ran() {
                    Outcome::Faulted
                } else {
                    Outcome::Rejected
                }
            }
            Err(Error::Grid { .. }) if self.kernel.is_heavy || self.kernel.is_far => {
                Outcome::BeyondLimits
            }
            Err(other) => return Err(other.into()),
        };
        let (mut spilled, mut views) = (Vec::new(), Vec::new());
        for (buffer, allocation) in allocations.iter().enumerate() {
            queue.clear_fault(allocation)?;
            let found = queue.download(allocation)?;
            let view = found[self.view(inputs, buffer)].to_vec();
            let has_changed = matches!(buffer, IN | TABLE) && view != inputs.data(buffer);
            if has_changed || found != self.surrounded(inputs, buffer, &view) {
                spilled.push(BUFFERS[buffer]);
            }
            views.push(view);
        }
        Ok(Seen {
            outcome,
            error: error.replace('\n', " "),
            is_excused,
            spilled,
            views,
        })
    }
}

/// The lengths that differ between launches.
const FITTED: [usize; 5] = [OUT, ITEMS, IN, TABLE, SCRATCH];
