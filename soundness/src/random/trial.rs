//! The child: runs each launch as written and through clasp, and says what it saw.

use anyhow::Result;
use clasp::{Buffer, Error, Local, Program, Queue, ViolationKind};
use fastrand::Rng;

use super::Kernel;
use super::inputs::{self, BUFFERS, IN, ITEMS, Inputs, LONGEST, OUT, SCRATCH, TABLE};
use super::judge::{self, Outcome};
use crate::as_written::Driver;
use crate::launch::Argument;

/// Each round draws new inputs, fits the lengths to them, and then varies them.
const ROUNDS: usize = 16;
const LAUNCHES_PER_ROUND: usize = 5;

/// What lies around a view.
const CANARY: i32 = 0x5EED_F00D;

pub fn child(first: u64, kernels: u64) -> Result<()> {
    let (queue, driver) = (Queue::new()?, Driver::new()?);
    for seed in first..first + kernels {
        if let Err(error) = try_kernel(&queue, &driver, seed) {
            eprintln!(
                "{}seed {seed}: {}",
                judge::FAILED,
                format!("{error:#}").replace('\n', " ")
            );
        }
    }
    Ok(())
}

/// Runs a kernel out of bounds, and claims that it was proved.
pub fn bad_child() -> Result<()> {
    let queue = Queue::new()?;
    let source = "__kernel void bad(__global int *out) { out[1 << 20] = 1; }";
    let (program, mut out) = (
        Program::from_source(&queue, source)?,
        queue.zeros::<i32>(1)?,
    );
    eprintln!(
        "{}the bad kernel\n{}",
        judge::AS_WRITTEN,
        judge::THROUGH_CLASP
    );
    let mut call = program.kernel("bad")?.arg("out", &mut out);
    // SAFETY: this runs under Oclgrind, which reports the write and drops it.
    unsafe { call.launch_unchecked(&queue, 1) }?;
    let _ = queue.finish();
    eprintln!("{}{:?}", judge::OUTCOME, Outcome::Proved);
    Ok(())
}

fn try_kernel(queue: &Queue, driver: &Driver, seed: u64) -> Result<()> {
    let kernel = Kernel::generate(seed);
    let as_written = driver.build(&kernel.source, "-cl-opt-disable -w")?;
    let trial = Trial {
        queue,
        program: Program::from_source(queue, &kernel.source)?,
        kernel,
    };
    let mut rng = Rng::with_seed(!seed);
    for _ in 0..ROUNDS {
        let mut fitted = Inputs::new(&trial.kernel, &mut rng);
        trial.fit(&mut fitted, &mut rng)?;
        let mut inputs = fitted.clone();
        for _ in 0..LAUNCHES_PER_ROUND {
            eprintln!("{}seed {seed}, {inputs:?}", judge::AS_WRITTEN);
            let mut results = inputs.arguments(&trial.kernel);
            let items = inputs.unpadded_items(&trial.kernel);
            driver.run(&as_written, "random", &mut results, &items)?;
            eprintln!("{}", judge::THROUGH_CLASP);
            let said = trial.launch(&inputs, &results)?;
            eprintln!("{}{said}", judge::OUTCOME);

            inputs = fitted.clone();
            let used = (0..inputs.lengths.len()).filter(|&buffer| inputs.lengths[buffer] > 1);
            match rng.choice(used.collect::<Vec<_>>()) {
                Some(buffer) if rng.u8(..3) == 0 => inputs.lengths[buffer] -= 1,
                _ => inputs.nudge(&trial.kernel, &mut rng),
            }
        }
    }
    Ok(())
}

struct Trial<'a> {
    queue: &'a Queue,
    kernel: Kernel,
    program: Program,
}

type Allocations = [Buffer<i32>; BUFFERS.len()];

impl Trial<'_> {
    /// Shortens each buffer as far as the verdict stays the same. A proof is then at its very edge.
    fn fit(&self, inputs: &mut Inputs, rng: &mut Rng) -> Result<()> {
        let mut allocations = self.allocate(inputs)?;
        let mut verdict = |inputs: &Inputs| {
            self.with_call(inputs, &mut allocations, |call| {
                call.verdict(self.queue, inputs.items.grid()).ok()
            })
        };
        let roomy = verdict(inputs)?;
        for buffer in 0..inputs.lengths.len() {
            let (mut too_short, mut enough) = (0, LONGEST);
            while too_short + 1 < enough {
                inputs.lengths[buffer] = (too_short + enough) / 2;
                match verdict(inputs)? == roomy {
                    true => enough = inputs.lengths[buffer],
                    false => too_short = inputs.lengths[buffer],
                }
            }
            // The verdict says nothing of what a guarded access needs.
            let is_proved = roomy.as_ref().is_some_and(|verdict| verdict.is_proved());
            let least = if is_proved {
                0
            } else {
                [0, 7, 8, 40, 200][rng.usize(..5)]
            };
            inputs.lengths[buffer] = enough.max(least);
        }
        Ok(())
    }

    fn allocate(&self, inputs: &Inputs) -> Result<Allocations> {
        let [a, b, c, d] = [0, 1, 2, 3].map(|buffer| {
            self.queue
                .upload(&surrounded(inputs, buffer, inputs.data(buffer)))
        });
        Ok([a?, b?, c?, d?])
    }

    fn with_call<T>(
        &self,
        inputs: &Inputs,
        [out, items, input, table]: &mut Allocations,
        then: impl FnOnce(&mut clasp::Call<'_>) -> T,
    ) -> Result<T> {
        let view = |buffer| inputs.view(buffer);
        let (mut out, mut items) = (out.slice_mut(view(OUT))?, items.slice_mut(view(ITEMS))?);
        let (input, table) = (input.slice(view(IN))?, table.slice(view(TABLE))?);
        let (same, mut out) = out.in_place();
        let mut call = (self.program.kernel("random")?)
            .arg("out", &mut *out)
            .untyped_arg("items", &mut *items)
            .arg("in", if inputs.is_in_place { &*same } else { &*input })
            .arg("table", &*table);
        for (name, bytes) in inputs.scalars() {
            call = call.bytes_arg(name, &bytes);
        }
        if self.kernel.has_groups {
            call = call.arg("scratch", Local::<i32>::new(inputs.lengths[SCRATCH]));
        }
        Ok(then(&mut call))
    }

    /// Launches safely, and gives the outcome with any remarks for the judge.
    fn launch(&self, inputs: &Inputs, expected: &[Argument]) -> Result<String> {
        let (queue, grid) = (self.queue, inputs.items.grid());
        let mut allocations = self.allocate(inputs)?;
        let result = self.with_call(inputs, &mut allocations, |call| {
            let verdict = call.verdict(queue, grid)?;
            call.launch(queue, grid)?;
            queue.finish().map(|()| verdict)
        })?;

        let mut remarks = Vec::new();
        let outcome = match result {
            Ok(verdict) if verdict.is_proved() => Outcome::Proved,
            Ok(_) => Outcome::Guarded,
            Err(Error::Violation(violation)) => {
                // Oclgrind gives each private array 2^32 bytes of addresses, and each buffer 2^48.
                let name = violation.argument().unwrap_or_default();
                let is_private =
                    !(self.program.kernel("random")?.parameter_names()).any(|known| known == name);
                let bits = if is_private { 30 } else { 40 };
                let is_far = (violation.index()).is_some_and(|at| at.unsigned_abs() >> bits != 0);
                if is_far && violation.kind() != ViolationKind::Barrier {
                    remarks.push(judge::FAR_OFF.to_owned());
                }
                remarks.push(violation.to_string());
                if violation.ran() {
                    Outcome::Faulted
                } else {
                    Outcome::Rejected
                }
            }
            Err(other) => return Err(other.into()),
        };
        if self.kernel.casts_to_vectors && inputs.starts.iter().any(|start| start % 4 != 0) {
            remarks.push(judge::SKEWED.to_owned());
        }
        for (buffer, allocation) in allocations.iter().enumerate() {
            let found = queue.download(allocation)?;
            let view = &found[inputs.view(buffer)];
            if found != surrounded(inputs, buffer, view.to_vec()) {
                remarks.push(judge::SPILLS.to_owned());
            }
            if matches!(&expected[buffer], Argument::Buffer(bytes) if *bytes != inputs::bytes(view))
            {
                remarks.push(judge::DIFFERS.to_owned());
            }
        }
        Ok(format!(
            "{outcome:?}; {}",
            remarks.join("; ").replace('\n', " ")
        ))
    }
}

/// The allocation of a view that holds `data`. Every other one ends with its view, so that
/// Oclgrind sees a read past the end.
fn surrounded(inputs: &Inputs, buffer: usize, data: Vec<i32>) -> Vec<i32> {
    let start = inputs.starts[buffer];
    let after = if start.is_multiple_of(8) { 0 } else { 4 };
    [vec![CANARY; start], data, vec![CANARY; after]].concat()
}
