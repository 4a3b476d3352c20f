//! Evidence that a safe launch stays inside its buffers, and changes no valid result.
//!
//! All checks run their kernels in child processes, so that they can set a child's environment,
//! read what its driver prints, and outlive a crash.

mod as_written;
mod barriers;
mod drivers;
mod launch;
mod oclgrind;
mod piglit;
mod races;
mod random;
mod rounding;
mod tally;

use std::path::Path;

use anyhow::{Result, bail};

const USAGE: &str = "usage:
  clasp-soundness piglit DIRECTORY [ONE_IN]    piglit's program tests; with ONE_IN, a sample
  clasp-soundness random FIRST_SEED KERNELS    random kernels, judged by Oclgrind
  clasp-soundness show SEED                    the source of one of them
  clasp-soundness record FILE FIRST_SEED KERNELS LAUNCHES
                                               what Oclgrind makes of so many launches of each
  clasp-soundness replay FILE [SECONDS]        those launches on the default device, between canaries
  clasp-soundness mutate FILE [PASS]...        the same without each safety pass, until a launch fails
  clasp-soundness races FIRST_SEED KERNELS     random kernels with and without races, judged by Oclgrind
  clasp-soundness show-races SEED              the source of one of them
  clasp-soundness rounding FIRST_SEED KERNELS  random arithmetic on the default device, adapted and not
  clasp-soundness unfixed FIRST_SEED KERNELS   the same without the pass `rounding`, until a result differs
  clasp-soundness barriers FIRST_SEED KERNELS  random jumps around barriers, compared with Oclgrind
  clasp-soundness show-barriers SEED           the source of one of them";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["piglit", directory] => piglit::run(Path::new(directory), 1),
        ["piglit", directory, one_in] => piglit::run(Path::new(directory), one_in.parse()?),
        ["random", first, kernels] => random::run(first.parse()?, kernels.parse()?),
        ["record", file, first, kernels, launches] => drivers::record::run(
            Path::new(file),
            first.parse()?,
            kernels.parse()?,
            launches.parse()?,
        ),
        ["replay", file] => drivers::run(Path::new(file), drivers::SECONDS),
        ["replay", file, seconds] => drivers::run(Path::new(file), seconds.parse()?),
        ["mutate", file, ref passes @ ..] => drivers::mutate::run(Path::new(file), passes),
        ["show", seed] => {
            let kernel = random::Kernel::generate(seed.parse()?);
            print!("// Flags: {}\n{}", kernel.flags, kernel.source);
            Ok(())
        }
        ["races", first, kernels] => races::run(first.parse()?, kernels.parse()?),
        ["show-races", seed] => {
            print!("{}", races::kernel(seed.parse()?));
            Ok(())
        }
        [races::CHILD, seed] => races::child(seed.parse()?),
        ["rounding", first, kernels] => rounding::run(first.parse()?, kernels.parse()?),
        ["unfixed", first, kernels] => rounding::run_unfixed(first.parse()?, kernels.parse()?),
        ["barriers", first, kernels] => barriers::run(first.parse()?, kernels.parse()?),
        ["show-barriers", seed] => {
            print!("{}", barriers::kernel(seed.parse()?));
            Ok(())
        }
        [barriers::EXPECTED_CHILD, seed] => barriers::expected_child(seed.parse()?),
        [barriers::FOUND_CHILD, seed, validity] => barriers::found_child(seed.parse()?, validity),
        [piglit::CHILD, way, file, ref tests @ ..] => piglit::child(way, Path::new(file), tests),
        [random::CHILD, first, kernels] => random::child(first.parse()?, kernels.parse()?),
        [drivers::record::CHILD, seed, launches] => {
            drivers::record::child(seed.parse()?, launches.parse()?)
        }
        [drivers::CHILD, seconds] => drivers::replay::child(seconds.parse()?),
        [drivers::CHILD, seconds, pass] => drivers::mutate::child(seconds.parse()?, pass),
        [random::BAD_CHILD] => random::bad_child(),
        _ => bail!(USAGE),
    }
}
