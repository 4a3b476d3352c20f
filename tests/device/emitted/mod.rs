//! The texts that the driver compiles: they mean what the source does, and the twin's checks hold.

mod barriers;
mod checks;
mod meaning;

use clasp::{Error, Grid, Program, Queue, Result, Violation};

/// What a kernel did.
struct Run {
    out: Vec<i32>,
    is_proved: bool,
    fault: Option<Violation>,
}

/// Runs `__kernel void test(__global int *out, __global const int *in)` on eight zeros and `input`.
///
/// Both are views, so that no start is zero.
fn run(prelude: &str, body: &str, input: &[i32], grid: Grid) -> Result<Run> {
    let queue = Queue::new()?;
    let source = format!(
        "{prelude}\n__kernel void test(__global int *out, __global const int *in) {{\n{body}\n}}"
    );
    let program = Program::from_source(&queue, &source)?;
    let mut arena = queue.upload(&[&[-1; 4][..], &[0; 8], &[-1; 4], input].concat())?;
    let (mut around, input) = arena.split_at_mut(16)?;
    let is_proved = {
        let mut out = around.slice_mut(4..12)?;
        let mut call = program
            .kernel("test")?
            .arg("out", &mut *out)
            .arg("in", &*input);
        call.launch(&queue, grid)?;
        call.verdict(&queue, grid)?.is_proved()
    };
    let fault = match queue.finish() {
        Err(Error::Violation(violation)) => Some(*violation),
        other => other.map(|()| None)?,
    };
    queue.clear_fault(&around)?;
    let around = queue.download(&around)?;
    assert_eq!(
        [&around[..4], &around[12..]],
        [[-1; 4]; 2],
        "written outside the view"
    );
    Ok(Run {
        out: around[4..12].to_vec(),
        is_proved,
        fault,
    })
}
