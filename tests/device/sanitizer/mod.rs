//! The sanitizer. Most kernels run twice: as they should be, and with a slip that data switches on.
//!
//! Oclgrind would report the slips too, so its run leaves this module out.

mod mistakes;
mod races;
mod reports;

use clasp::{Error, Grid, Program, ProgramOptions, Queue, Result, Violation};

/// It takes one line, so a body starts on the second.
const HEAD: &str = "kernel void k(global const int *x, global int *y, int n) { local int t[64]; \
    int i = get_global_id(0), l = get_local_id(0), slip = x[n];\n";

/// A kernel whose body has `x[i] == i`, zeros in `y`, the local array `t`, `i`, `l` and `slip`.
struct Case {
    queue: Queue,
    program: Program,
    grid: Grid,
}

impl Case {
    /// Two groups of 16.
    fn new(body: &str) -> Result<Self> {
        Self::with("", body, ProgramOptions::new())
    }

    /// `helpers` must take no more than their share of the first line.
    fn with(helpers: &str, body: &str, options: ProgramOptions) -> Result<Self> {
        let queue = Queue::new()?.sanitized()?;
        let options = options
            .name("k.cl")
            .define("SYNC", "barrier(CLK_LOCAL_MEM_FENCE)");
        let source = format!("{helpers} {HEAD}{body}\n}}");
        let program = Program::with_options(&queue, &source, &options)?;
        let grid = Grid::new(32).local(16);
        Ok(Self {
            queue,
            program,
            grid,
        })
    }

    fn over(self, grid: Grid) -> Self {
        Self { grid, ..self }
    }

    fn run(&self, slip: i32) -> Result<Vec<i32>> {
        let x = self.queue.upload(&Vec::from_iter(0..256))?;
        let mut y = self.queue.zeros::<i32>(256)?;
        let call = self.program.kernel("k")?.arg("x", &x).arg("y", &mut y);
        let launched = call.arg("n", slip).launch(&self.queue, self.grid);
        launched.expect("only the run shows a slip");
        self.queue.download(&y)
    }

    /// The report of one slip, which has all these parts.
    #[track_caller]
    fn report(&self, slip: i32, parts: &[&str]) -> Violation {
        let violation = match self.run(slip) {
            Err(Error::Violation(violation)) => *violation,
            other => panic!("slip {slip} gave {other:?}, not {parts:?}"),
        };
        for part in parts {
            assert!(
                violation.to_string().contains(part),
                "no `{part}` in: {violation}"
            );
        }
        violation
    }

    /// The kernel is fine without a slip, and slips 1, 2 and so on have these reports.
    #[track_caller]
    fn slips(&self, reports: &[&[&str]]) -> Result<Vec<i32>> {
        for (slip, parts) in (1..).zip(reports) {
            self.report(slip, parts);
        }
        self.run(0)
    }
}
