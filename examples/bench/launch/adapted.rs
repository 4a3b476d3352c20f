//! Ordinary kernels once they are hot, beside the same source through the C API, and beside a copy
//! that has `restrict` and its sizes written in.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clasp::{Grid, Program, Queue};

use super::c_api::CApi;
use crate::harness::{Bench, Comparison};

const SOURCE: &str = include_str!("adapted.cl");
const COUNT: i32 = 3;
const ALPHA: f32 = 0.5;
/// These have a work-item for each row, and the others one for each element.
const BY_ROWS: [&str; 3] = ["matrix_vector", "vector_matrix", "deviation"];
/// These do a whole row's work for each element, so a CPU gets smaller matrices for them.
const CUBIC: [&str; 5] = [
    "gemm_in_memory",
    "gemm_in_register",
    "syrk",
    "syr2k",
    "tiled",
];
/// A batch takes about this long, so that the wait at its end counts for little.
const BATCH_TIME: Duration = Duration::from_millis(2);
const ROUNDS: usize = 11;

pub fn run(bench: &mut Bench) -> Result<()> {
    let gpu = &Queue::new()?;
    let (program, api) = (Program::from_source(gpu, SOURCE)?, CApi::new(gpu, SOURCE)?);
    let [side, cubic_side] = bench.size([2000, 2000], [1008, 240]);
    let by_hand = [
        CApi::new(gpu, &specialised(side))?,
        CApi::new(gpu, &specialised(cubic_side))?,
    ];
    let warm_up = Duration::from_millis(bench.size(400, 3000));

    let (len, mut random) = ((side * side * COUNT) as usize, fastrand::Rng::with_seed(1));
    let mut upload = || gpu.upload(&Vec::from_iter((0..len).map(|_| random.f32())));
    let (a, b, c) = (upload()?, upload()?, RefCell::new(gpu.zeros::<f32>(len)?));
    let mut logarithms = Vec::new();
    let (mut longest_call, mut longest_launch) = (Duration::ZERO, (Duration::ZERO, ""));
    for name in program.kernel_names() {
        let is_cubic = CUBIC.contains(&name);
        let n = if is_cubic { cubic_side } else { side };
        let (global, local) = match BY_ROWS.contains(&name) {
            true => ([(n as usize).next_multiple_of(32), 1], [32, 1]),
            false => ([n as usize; 2], [16; 2]),
        };
        let enqueue = |launches: usize| -> Result<()> {
            let c = &mut *c.borrow_mut();
            let call = program.kernel(name)?.arg("a", &a).arg("b", &b).arg("c", c);
            let mut call = call.arg("alpha", ALPHA).arg("n", n).arg("r", COUNT);
            let grid = Grid::new(global).local(local);
            Ok((0..launches).try_for_each(|_| call.launch(gpu, grid))?)
        };
        let ours = |launches| enqueue(launches).and_then(|()| Ok(gpu.finish()?));
        let result = || -> Result<Vec<f32>> {
            gpu.fill(&mut c.borrow_mut(), 1.0)?;
            ours(1)?;
            Ok(gpu.download(&c.borrow())?)
        };
        let (first, start, mut launches) = (result()?, Instant::now(), 0);
        while start.elapsed() < warm_up || launches < 12 {
            let call = Instant::now();
            enqueue(1)?;
            longest_call = longest_call.max(call.elapsed());
            gpu.finish()?;
            longest_launch = longest_launch.max((call.elapsed(), name));
            launches += 1;
        }
        let batch = BATCH_TIME
            .div_duration_f64(start.elapsed() / launches)
            .ceil() as usize;
        ensure!(
            first == result()?,
            "`{name}` gives another result once it is hot"
        );

        let mut comparison = Comparison::new(format!("Hot kernel: {name}, n = {n}"))
            .batch(batch)
            .rounds(ROUNDS)
            .time("clasp", || ours(batch));
        for (contender, api) in [
            ("C API", &api),
            ("specialised by hand", &by_hand[usize::from(is_cubic)]),
        ] {
            let kernel = api.kernel(name)?;
            // SAFETY: these are its parameters, and they outlive the comparison.
            unsafe {
                kernel.set_buffers(0, &[a.as_raw(), b.as_raw(), c.borrow().as_raw()])?;
                kernel.set(3, ALPHA)?;
                kernel.set(4, n)?;
                kernel.set(5, COUNT)?;
            }
            comparison = comparison.time(contender, move || {
                // SAFETY: clasp has just run the same launch without a fault.
                (0..batch).try_for_each(|_| unsafe { kernel.enqueue(global, Some(local)) })?;
                kernel.finish()
            });
        }
        logarithms.push(bench.ratios(comparison)?[0].ln());
    }
    let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
    let (longest_launch, name) = longest_launch;
    bench.note(format!(
        "While their variants were built, the longest call of `launch` took {longest_call:.1?}, \
         and the longest launch with its `finish` {longest_launch:.1?} ({name})."
    ));
    bench.note(format!(
        "Over the hot kernels, the geometric mean of the C API's ratios is {mean:.2}×."
    ));
    Ok(())
}

fn specialised(side: i32) -> String {
    let source = SOURCE.replace("float *", "float *restrict ");
    let source = source.replace("int n, int r)", "int unused_n, int unused_r)");
    format!("#define n {side}\n#define r {COUNT}\n{source}")
}
