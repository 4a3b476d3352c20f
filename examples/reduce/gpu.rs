//! A sum on the device. The benchmark runs this same code.

use clasp::{Buffer, Grid, Local, Queue, Result, Slice, Verdict, kernel};

#[kernel(path = "reduce/reduce.cl", generic(T = [f32, f64, u32]))]
pub struct Sum<T>;

const GROUP: usize = 256;
/// Enough groups to fill a large GPU several times, and few enough for one group to sum their sums.
const MAX_GROUPS: usize = 4096;

/// Room for the sums of the groups, and for their total.
pub struct Reduction<T: SumTypes> {
    sums: Buffer<T>,
    pub total: Buffer<T>,
}

impl<T: SumTypes> Reduction<T> {
    pub fn new(gpu: &Queue, len: usize) -> Result<Self> {
        let groups = len.div_ceil(16 * GROUP).clamp(1, MAX_GROUPS);
        Ok(Self {
            sums: gpu.zeros(groups)?,
            total: gpu.zeros(1)?,
        })
    }

    pub fn launch(&mut self, gpu: &Queue, values: &Slice<T>) -> Result<()> {
        self.each_pass(values, |mut sum, grid| sum.launch(gpu, grid))?;
        Ok(())
    }

    pub fn verdicts(&mut self, gpu: &Queue, values: &Slice<T>) -> Result<[Verdict; 2]> {
        self.each_pass(values, |sum, grid| sum.verdict(gpu, grid))
    }

    fn each_pass<R>(
        &mut self,
        values: &Slice<T>,
        act: impl Fn(Sum<T>, Grid) -> Result<R>,
    ) -> Result<[R; 2]> {
        let pass = |values: &Slice<T>, sums: &mut Slice<T>| {
            let grid = Grid::new(sums.len() * GROUP).local(GROUP);
            act(
                Sum {
                    n: values.len() as u64,
                    values,
                    sums,
                    partial: Local::new(GROUP),
                },
                grid,
            )
        };
        Ok([
            pass(values, &mut self.sums)?,
            pass(&self.sums, &mut self.total)?,
        ])
    }
}
