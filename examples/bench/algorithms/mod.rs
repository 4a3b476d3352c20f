//! `clasp-algorithms` against CUB and Boost.Compute, on the same data.
//!
//! Each time is the wall clock's, for one call until its result is complete. An untimed call goes
//! first, so that nobody pays for taking the device over from another process.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clasp::{Buffer, Queue};
use clasp_algorithms::{define_map, histogram, inclusive_scan, select, sort, sort_by_key, sum};

use crate::harness::{Bench, Comparison, Peer};

#[clasp::kernel(path = "bench/algorithms/data.h")]
mod data {}

define_map! {
    #[kernel(import(data))]
    fn generate(is_skewed: u32, word: &mut Slice<u32>, flag: &mut Slice<u8>) {
        word = word_at(index, is_skewed);
        flag = word & 1;
    }
}

/// Each job, by the name that the peers know, and whether its time depends on the data.
const JOBS: [(&str, bool); 6] = [
    ("sum", false),
    ("scan", false),
    ("select", true),
    ("histogram", true),
    ("sort", true),
    ("sort_by_key", true),
];

struct Input {
    words: Buffer<u32>,
    flags: Buffer<u8>,
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let gpu = &Queue::new()?;
    let nvcc = "nvcc -O3 -arch=native";
    let mut cub = bench.peer("CUB", start(gpu, "cub.cu", include_str!("cub.cu"), nvcc));
    let cpp = "c++ -O2 -Wl,--no-as-needed -lOpenCL";
    let mut boost = bench.peer(
        "Boost.Compute",
        start(gpu, "boost.cpp", include_str!("boost.cpp"), cpp),
    );

    for &power in bench.size(&[10, 16, 22, 26, 28][..], &[10, 16, 22]) {
        for (shape, is_skewed) in [("uniform", false), ("skewed", true)] {
            let mut input = Input {
                words: gpu.scratch(1 << power)?,
                flags: gpu.scratch(1 << power)?,
            };
            generate(gpu, is_skewed.into(), &mut input.words, &mut input.flags)?;
            for (job, _) in JOBS.iter().filter(|(_, varies)| *varies || !is_skewed) {
                let request = &format!("{job} {power} {}", u8::from(is_skewed));
                let mut comparison = Comparison::new(format!("{job}, 2^{power} u32, {shape}"))
                    .rounds(if power < 26 { 15 } else { 5 })
                    .self_timed("clasp", || time(gpu, job, &input));
                if let Some(cub) = &mut cub {
                    comparison = comparison.self_timed("CUB", || cub.time(request));
                }
                if let Some(boost) = boost.as_mut().filter(|_| *job != "histogram") {
                    comparison = comparison.self_timed("Boost.Compute", || boost.time(request));
                }
                bench.run(comparison)?;
            }
        }
    }
    Ok(())
}

fn time(gpu: &Queue, job: &str, Input { words, flags }: &Input) -> Result<Duration> {
    let (mut keys, mut values) = (gpu.scratch(words.len())?, gpu.scratch::<u32>(words.len())?);
    let mut once = || {
        // Sorted keys would scatter faster.
        if job.starts_with("sort") {
            gpu.copy(words, &mut keys)?;
        }
        gpu.finish()?;
        let start = Instant::now();
        match job {
            "sum" => sum(gpu, words).map(drop),
            "scan" => inclusive_scan(gpu, words, &mut keys),
            "select" => select(gpu, words, flags).map(drop),
            "histogram" => histogram(gpu, &*words.cast::<u8>()?, 256).map(drop),
            "sort" => sort(gpu, &mut keys),
            _ => sort_by_key(gpu, &mut keys, &mut values),
        }?;
        gpu.finish()?;
        Ok(start.elapsed())
    };
    once().and_then(|_| once())
}

/// Starts a peer, which is built beside this program unless it is there from the same source.
fn start(gpu: &Queue, file: &str, source: &str, compiler: &str) -> Result<Peer> {
    let source = [include_str!("data.h"), include_str!("serve.hpp"), source].concat();
    let path = std::env::current_exe()?.with_file_name(file);
    let program = path.with_extension("");
    if !(program.exists() && fs::read_to_string(&path).is_ok_and(|built| built == source)) {
        // A program from another source must not outlive a build that fails.
        _ = fs::remove_file(&program);
        fs::write(&path, source)?;
        let mut words = compiler.split(' ');
        let name = words.next().expect("a command has a name");
        let built = Command::new(name)
            .args(words)
            .arg(&path)
            .arg("-o")
            .arg(&program)
            .output();
        let built = built.with_context(|| format!("cannot start {name}"))?;
        let log = String::from_utf8_lossy(&built.stderr);
        ensure!(
            built.status.success(),
            "{}",
            log.lines()
                .find(|line| line.contains("error"))
                .unwrap_or(&log)
        );
    }
    Peer::start(Command::new(program).arg(gpu.device().name()), "sum 10 0")
}
