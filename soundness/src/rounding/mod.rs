//! Shows that a variant gives the same bits as the kernel that it is made of, on the default device.

mod generate;

use anyhow::{Context, Result, bail, ensure};
use clasp::{Buffer, Grid, Program, Queue};
use clasp_backend::{Pass, switch};
use rayon::prelude::*;

const ITEMS: usize = 1 << 14;
const LOCAL: usize = 64;

pub fn run(first: u64, kernels: u64) -> Result<()> {
    let differing = differing(first, kernels)?;
    if let Some((seed, source)) = differing.first() {
        let seeds = Vec::from_iter(differing.iter().map(|(seed, _)| seed));
        bail!("the variants of {seeds:?} give other results. This is {seed}:\n{source}");
    }
    println!("{kernels} kernels give the same results when they are adapted");
    Ok(())
}

/// Shows that the comparison can fail.
pub fn run_unfixed(first: u64, kernels: u64) -> Result<()> {
    switch::disable(&[Pass::Rounding]);
    let count = differing(first, kernels)?.len();
    ensure!(count > 0, "no result differs without the pass");
    println!("without `rounding`, {count} of {kernels} kernels give other results");
    Ok(())
}

/// The seeds and sources of the kernels whose variants differ.
fn differing(first: u64, kernels: u64) -> Result<Vec<(u64, String)>> {
    let has_doubles = Queue::new()?.device().info().supports("cl_khr_fp64");
    let compare = |seed| {
        let (source, number) = generate::kernel(seed, has_doubles);
        let is_same = is_same(seed, &source, number).with_context(|| source.clone())?;
        Ok((!is_same).then_some((seed, source)))
    };
    let outcomes = (first..first + kernels).into_par_iter().map(compare);
    outcomes.filter_map(Result::transpose).collect()
}

fn is_same(seed: u64, source: &str, (ty, words): generate::Number) -> Result<bool> {
    let (queue, mut random) = (Queue::new()?, fastrand::Rng::with_seed(seed));
    let (is_double, len) = (ty == "double", (ITEMS + generate::MARGIN) * words);
    let mut word = || match (is_double, 0.5 + random.f64()) {
        (true, value) => value.to_bits(),
        (false, value) => {
            u64::from((value as f32).to_bits()) << 32
                | u64::from((1.7 * value as f32 % 1.0 + 0.5).to_bits())
        }
    };
    let data: [Vec<u64>; 4] = std::array::from_fn(|_| (0..len / 2).map(|_| word()).collect());
    let integers = [
        ("n", random.i32(6..40)),
        ("r", random.i32(1..5)),
        ("flag", random.i32(0..2)),
    ];

    let program = Program::from_source(&queue, source)?;
    let grid = Grid::new(ITEMS).local(LOCAL);
    let results = || -> Result<Vec<u64>> {
        let [a, b, c, d] = data.each_ref().map(|data| queue.upload(data));
        let [a, b, mut c, mut d]: [Buffer<u64>; 4] = [a?, b?, c?, d?];
        let mut call = program.kernel("k")?.arg("alpha", 0.37_f32);
        for (name, value) in integers {
            call = call.arg(name, value);
        }
        let call = call.untyped_arg("a", &a).untyped_arg("b", &b);
        call.untyped_arg("c", &mut c)
            .untyped_arg("d", &mut d)
            .launch(&queue, grid)?;
        let all = [queue.download(&c)?, queue.download(&d)?].concat();
        Ok(all
            .into_iter()
            .map(|bits| with_one_nan(bits, is_double))
            .collect())
    };
    let general = results()?;
    let constants = integers.map(|(name, value)| (name, value.into()));
    program
        .kernel("k")?
        .prepared()
        .with_variant(grid, &constants)?;
    Ok(general == results()?)
}

/// OpenCL does not say which NaN an operation gives.
fn with_one_nan(bits: u64, is_double: bool) -> u64 {
    let half = |bits: u32| {
        u64::from(if f32::from_bits(bits).is_nan() {
            !0
        } else {
            bits
        })
    };
    match is_double {
        true if f64::from_bits(bits).is_nan() => !0,
        true => bits,
        false => half((bits >> 32) as u32) << 32 | half(bits as u32),
    }
}
