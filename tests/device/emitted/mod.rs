//! The texts that the driver compiles: they mean what the source does, and the twin's checks hold.

mod arithmetic;
mod barriers;
mod checks;
mod endless;
mod ids;
mod loops;
mod memory;
mod ordering;
mod poison;
mod proofs;
mod statements;
mod sub_groups;
mod termination;

use clasp::{Device, Error, Grid, Program, ProgramOptions, Queue, Result, Violation};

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
    run_with(&ProgramOptions::new(), prelude, body, input, grid)
}

fn run_with(
    options: &ProgramOptions,
    prelude: &str,
    body: &str,
    input: &[i32],
    grid: Grid,
) -> Result<Run> {
    let queue = Queue::new()?;
    let source = format!(
        "{prelude}\n__kernel void test(__global int *out, __global const int *in) {{\n{body}\n}}"
    );
    // Many of these kernels read unset memory on purpose, which the sanitizer would report.
    let options = options.clone().allow("uninitialized");
    let program = Program::with_options(&queue, &source, &options)?;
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

/// Asserts that `out` starts as `expected`, both in a launch that is proved and in one of the twin.
#[track_caller]
fn gives_on(grid: Grid, prelude: &str, body: &str, input: &[i32], expected: &[i32]) -> Result<()> {
    run(prelude, body, input, grid)?.assert_gives(true, expected, body);
    // An index from memory cannot be proved, so this read brings the twin.
    let last = input.len();
    let body = format!("if (in[in[{last}]] < 0) return;\n{body}");
    gives_guarded_on(
        grid,
        prelude,
        &body,
        &[input, &[last as i32]].concat(),
        expected,
    )
}

/// The same for a kernel that no launch can prove.
#[track_caller]
fn gives_guarded_on(
    grid: Grid,
    prelude: &str,
    body: &str,
    input: &[i32],
    expected: &[i32],
) -> Result<()> {
    run(prelude, body, input, grid)?.assert_gives(false, expected, body);
    Ok(())
}

#[track_caller]
fn gives(prelude: &str, body: &str, input: &[i32], expected: &[i32]) -> Result<()> {
    gives_on(Grid::new(1), prelude, body, input, expected)
}

#[track_caller]
fn gives_guarded(prelude: &str, body: &str, input: &[i32], expected: &[i32]) -> Result<()> {
    gives_guarded_on(Grid::new(1), prelude, body, input, expected)
}

impl Run {
    #[track_caller]
    fn assert_gives(&self, is_proved: bool, expected: &[i32], body: &str) {
        assert!(self.fault.is_none(), "{:?} in {body}", self.fault);
        assert_eq!(self.is_proved, is_proved, "whether this is proved: {body}");
        assert_eq!(&self.out[..expected.len()], expected, "{body}");
    }
}

/// For a kernel with a race or a divergent barrier, which clasp must only keep in bounds.
#[track_caller]
fn require_optimiser() -> Result<()> {
    let is_oclgrind = Device::best()?.name().contains("Oclgrind");
    crate::require(!is_oclgrind, "it reports races and divergent barriers");
    Ok(())
}
